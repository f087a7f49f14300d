//! The entries of `[custom.parameters]`: numbers, lists of them, and structs.

use serde_json::{Value as Schema, json};
use toml::Value;

use crate::text::choices;
use crate::{Error, Result};

/// A struct's fields, by name.
pub type Fields = Vec<(String, Vec<f64>)>;

#[derive(Clone, Debug)]
pub enum Contents {
    /// Those of a list of lists follow one another.
    Numbers(Vec<f64>),
    Structs(Vec<Fields>),
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub contents: Contents,
    /// The number of items in its list.
    pub len: usize,
    /// For the panel.
    pub schema: Schema,
}

/// A finite number or a list of them. True and false are 1 and 0.
pub fn numbers(value: &Value) -> Option<Vec<f64>> {
    let number = |value: &Value| match value {
        Value::Integer(whole) => Some(*whole as f64),
        Value::Float(number) => Some(*number).filter(|number| number.is_finite()),
        Value::Boolean(is_on) => Some(f64::from(*is_on)),
        _ => None,
    };
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().map(number).collect::<Option<Vec<_>>>().filter(|numbers| !numbers.is_empty())
}

/// A number, a list of them, or a list of such lists that are all as long.
fn flattened(value: &Value) -> Option<Vec<f64>> {
    let rows = || {
        let rows: Vec<_> = value.as_array()?.iter().map(numbers).collect::<Option<_>>()?;
        let width = rows.first()?.len();
        rows.iter().all(|row| row.len() == width).then(|| rows.concat())
    };
    numbers(value).or_else(rows)
}

fn fields(value: &Value) -> Option<Fields> {
    value.as_table()?.iter().map(|(name, value)| Some((name.clone(), flattened(value)?))).collect()
}

/// The schema of `value`, in which each number has the schema `number`.
fn schema_of(value: &Value, number: &Schema) -> Schema {
    match (value, value.get(0)) {
        (Value::Table(table), _) => {
            let each = table.iter().map(|(name, value)| (name.clone(), schema_of(value, number)));
            json!({ "type": "object", "properties": Schema::from_iter(each) })
        }
        (_, Some(first @ Value::Table(_))) => {
            json!({ "type": "array", "items": schema_of(first, number) })
        }
        _ => number.clone(),
    }
}

impl Parameter {
    pub fn parse(name: &str, given: &Value) -> Result<Self> {
        const KEYS: [&str; 5] = ["value", "min", "max", "step", "description"];
        let key = format!("custom.parameters.{name}");
        let mut given_keys = given.as_table().into_iter().flat_map(|table| table.keys());
        if let Some(unknown) = given_keys.find(|it| !KEYS.contains(&it.as_str())) {
            let advice = choices(unknown, &KEYS);
            return Err(Error::at_key(
                format!("{key}.{unknown}"),
                format!(
                    "unknown key `{key}.{unknown}`. {advice}\nA struct's fields go in its `value`"
                ),
            ));
        }
        let wrong = || {
            let why = format!(
                "`{key}` must be a number, a list of numbers, a list of structs of those, or a table with such a `value`"
            );
            Error::at_key(&key, why)
        };
        let value = if given.is_table() { given.get("value").ok_or_else(wrong)? } else { given };
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let structs =
            || items.iter().map(fields).collect::<Option<_>>().filter(|_| !items.is_empty());
        let contents =
            flattened(value).map(Contents::Numbers).or_else(|| structs().map(Contents::Structs));
        let mut number =
            json!({ "type": "number", "live": true, "description": given.get("description") });
        for (field, keyword) in [("min", "minimum"), ("max", "maximum"), ("step", "multipleOf")] {
            if let Some(limit) = given.get(field) {
                let why = || {
                    Error::at_key(format!("{key}.{field}"), format!("`{field}` must be a number"))
                };
                number[keyword] = numbers(limit).ok_or_else(why)?[0].into();
            }
        }
        let (len, schema) = (items.len(), schema_of(value, &number));
        Ok(Self { name: name.into(), contents: contents.ok_or_else(wrong)?, len, schema })
    }
}
