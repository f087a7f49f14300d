//! Checking a scene's values against the schema, so that an error can name its key and say what would be
//! valid.

use serde_json::Value as Schema;
use toml::Value;

use super::schema::{SCHEMA, describe, keys, words};
use crate::particles::units::{Dimension, Quantity, System, dimension_named};
use crate::text::{choices, parse_count};
use crate::{Error, Result};

pub fn join(path: &str, key: impl std::fmt::Display) -> String {
    if path.is_empty() { key.to_string() } else { format!("{path}.{key}") }
}

/// The units in which a value's numbers are to be expressed.
#[derive(Clone, Copy, Default)]
pub struct UnitContext {
    pub system: Option<System>,
    /// A list's declaration gives the dimension of its items.
    pub dimension: Option<Dimension>,
}

/// Checks `value`, and turns counts such as `"100k"` and quantities such as `"200 km/s"` into numbers.
pub fn conform(value: &mut Value, schema: &Schema, path: &str, context: UnitContext) -> Result<()> {
    if schema["free"] == true || value.as_str().is_some_and(|word| schema["or_word"] == word) {
        return Ok(());
    }
    let mut options = schema["oneOf"].as_array().into_iter().flatten();
    if let Some(list) = options.find(|option| option["type"] == "array" && value.is_array()) {
        return conform(value, list, path, context);
    }
    let dimension = schema["unit"].as_str().map_or(context.dimension, dimension_named);
    let context = UnitContext { dimension, ..context };
    if let (Some(quantity), Some(dimension)) = (value.as_str().and_then(Quantity::parse), dimension)
    {
        let number = quantity.value(context.system, dimension);
        *value = number.map_err(|why| Error::at_key(path, format!("`{path}`: {why}")))?.into();
    }
    let shown = value.clone();
    let wrong = || {
        let mut found = match &shown {
            Value::Table(_) => "a table".into(),
            Value::Array(items) if items.iter().any(Value::is_table) => "a list of tables".into(),
            other => other.to_string(),
        };
        found.truncate(found.char_indices().nth(60).map_or(found.len(), |(end, _)| end));
        Err(Error::at_key(
            path,
            format!("`{path}` must be {}, not {found}", describe(schema, path)),
        ))
    };
    let allowed = words(schema);
    match (schema["type"].as_str().unwrap_or("string"), &mut *value) {
        ("object", Value::Table(table)) => {
            for (key, value) in table.iter_mut() {
                match inner(schema, key) {
                    Some(schema) => conform(value, schema, &join(path, key), context)?,
                    None => return Err(unknown_key(schema, path, key)),
                }
            }
            let mut required =
                schema["required"].as_array().into_iter().flatten().flat_map(Schema::as_str);
            match required.find(|key| !table.contains_key(*key)) {
                Some(key) => Err(Error::at_key(path, format!("`{path}` needs the key `{key}`"))),
                None => Ok(()),
            }
        }
        ("array", Value::Array(items))
            if schema["maxItems"].as_u64().is_none_or(|n| n == items.len() as u64) =>
        {
            let mut items = items.iter_mut().enumerate();
            items.try_for_each(|(index, item)| {
                conform(item, &schema["items"], &join(path, index), context)
            })
        }
        ("integer", Value::Integer(whole)) if is_in_range(*whole as f64, schema) => Ok(()),
        ("integer", Value::Float(_) | Value::String(_)) => {
            let text = shown.as_str().map_or_else(|| shown.to_string(), String::from);
            match parse_count(&text).ok().and_then(|count| i64::try_from(count).ok()) {
                Some(count) if is_in_range(count as f64, schema) => {
                    *value = Value::Integer(count);
                    Ok(())
                }
                _ => wrong(),
            }
        }
        ("number", Value::Integer(whole)) if is_in_range(*whole as f64, schema) => Ok(()),
        ("number", Value::Float(number)) if is_in_range(*number, schema) => Ok(()),
        ("boolean", Value::Boolean(_)) => Ok(()),
        ("string", Value::String(word))
            if allowed.is_empty() || allowed.contains(&word.as_str()) =>
        {
            Ok(())
        }
        ("string", Value::String(word)) => Err(Error::at_key(
            path,
            format!("`{path}` cannot be \"{word}\". {}", choices(word, &allowed)),
        )),
        _ => wrong(),
    }
}

/// The schema of a key in a table.
pub fn inner<'a>(table: &'a Schema, key: &str) -> Option<&'a Schema> {
    let any = || table.get("additionalProperties").filter(|schema| schema.is_object());
    table["properties"].get(key).or_else(any).or((table["free"] == true).then_some(table))
}

fn is_in_range(number: f64, schema: &Schema) -> bool {
    let limit = |name: &str| schema[name].as_f64();
    number.is_finite()
        && limit("minimum").is_none_or(|least| number >= least)
        && limit("exclusiveMinimum").is_none_or(|bound| number > bound)
        && limit("maximum").is_none_or(|most| number <= most)
}

pub fn unknown_key(table: &Schema, path: &str, key: &str) -> Error {
    let known: Vec<_> = keys(table).map(|(key, _)| key).collect();
    // A key written under the wrong heading is as common as a misspelt one.
    let family = path.split('.').next();
    let tables = keys(&SCHEMA).filter(|(name, _)| {
        ["time", "view"].contains(name) || path.is_empty() || family == Some(name)
    });
    let proper_place = tables
        .flat_map(|(name, table)| keys(table).map(move |(k, _)| (name, k)))
        .find(|(_, k)| *k == key);
    let advice = match proper_place {
        Some((name, _)) => format!("Did you mean `{name}.{key}`?"),
        None if SCHEMA["properties"].get(key).is_some() => {
            "It belongs at the top level of the scene".into()
        }
        None => choices(key, &known),
    };
    Error::at_key(join(path, key), format!("unknown key `{}`. {advice}", join(path, key)))
}
