//! A custom table's buffers and parameters, checked and with their sizes worked out.

use std::sync::Arc;

use toml::Value;

use super::binding::BUILT_INS;
use super::element::Element;
use super::table::{Custom, Declared};
use crate::formats::Array;
use crate::particles::MAX_PARTICLES;
use crate::text::{choices, parse_count};
use crate::{Error, Result};

/// The buffers that every scene has, in the order in which `Plan::buffers` starts.
pub const COMMON: [&str; 3] = ["position", "velocity", "color"];

/// Names that output files use.
const TAKEN: [&str; 8] = ["id", "x", "y", "z", "vx", "vy", "vz", "mass"];

#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub buffers: Vec<Planned>,
    pub parameters: Vec<Parameter>,
}

#[derive(Clone, Debug)]
pub struct Planned {
    pub name: String,
    pub element: Element,
    /// Its length along each axis. The first varies fastest.
    pub size: Vec<usize>,
    pub is_per_particle: bool,
    pub is_double: bool,
    /// What each component starts as, unless `loaded` gives it.
    pub value: Vec<f64>,
    pub loaded: Option<Arc<Array>>,
}

impl Planned {
    pub fn len(&self) -> usize {
        self.size.iter().product()
    }

    pub fn is_scalar(&self) -> bool {
        self.element.scalar == "float" && self.element.lanes == 1
    }
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub numbers: Vec<f64>,
    /// For the panel.
    pub schema: serde_json::Value,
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

/// A count such as 4096 or "64k", or a list of up to three.
pub fn lengths(value: &Value) -> Option<Vec<usize>> {
    let length = |value: &Value| {
        let text = value.as_str().map_or_else(|| value.to_string(), String::from);
        usize::try_from(parse_count(&text).ok()?).ok().filter(|&length| length > 0)
    };
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let lengths: Vec<_> = items.iter().map(length).collect::<Option<_>>()?;
    let total = lengths.iter().try_fold(1usize, |total, &length| total.checked_mul(length))?;
    ((1..=3).contains(&lengths.len()) && total <= MAX_PARTICLES).then_some(lengths)
}

fn parameter(name: &str, given: &Value) -> Result<Parameter> {
    const FIELDS: [&str; 5] = ["value", "min", "max", "step", "description"];
    let key = format!("custom.parameters.{name}");
    if let Some(field) = given
        .as_table()
        .and_then(|table| table.keys().find(|field| !FIELDS.contains(&field.as_str())))
    {
        return Err(Error::at_key(
            format!("{key}.{field}"),
            format!("unknown key `{key}.{field}`. {}", choices(field, &FIELDS)),
        ));
    }
    let must = |key: String| {
        Error::at_key(
            &key,
            format!("`{key}` must be a number, a list of numbers, or a table with such a `value`"),
        )
    };
    let values = numbers(given.get("value").unwrap_or(given)).ok_or_else(|| must(key.clone()))?;
    let mut schema = serde_json::json!({ "type": "number", "live": true, "description": given.get("description") });
    for (field, keyword) in [("min", "minimum"), ("max", "maximum"), ("step", "multipleOf")] {
        if let Some(limit) = given.get(field) {
            let why =
                || Error::at_key(format!("{key}.{field}"), format!("`{field}` must be a number"));
            schema[keyword] = numbers(limit).ok_or_else(why)?[0].into();
        }
    }
    Ok(Parameter { name: name.into(), numbers: values, schema })
}

impl Custom {
    pub(super) fn particles(&self) -> usize {
        self.count.unwrap_or(0)
    }

    /// The lengths that a buffer's or a pass's `size` stands for.
    pub(super) fn sized(&self, size: &Value, key: &str) -> Result<Vec<usize>> {
        let refuse = |why: &str| Error::at_key(key, why);
        match size.as_str() {
            Some("particles") => Ok(vec![self.particles()]),
            Some("grid") => self.grid.clone().ok_or_else(|| refuse("this scene has no grid; give one, such as custom.grid = [256, 256]")),
            _ => lengths(size).ok_or_else(|| refuse("a size is \"particles\", \"grid\", a length, or a list of two or three, with at most 1,000,000,000 elements in all")),
        }
    }

    /// A buffer's `size`, given or not.
    pub(super) fn size_of(&self, name: &str, declared: &Declared) -> Value {
        let has_particles = self.count.map_or(self.grid.is_none(), |count| count > 0);
        let usual = if has_particles || COMMON.contains(&name) { "particles" } else { "grid" };
        declared.size.clone().unwrap_or(usual.into())
    }

    fn planned(&self, name: &str, declared: &Declared) -> Result<Planned> {
        let key = |field: &str| format!("custom.buffers.{name}.{field}");
        let element = Element::parse(&declared.element).ok_or_else(|| {
            Error::at_key(
                key("type"),
                format!("there is no type \"{}\". {}", declared.element, Element::ON_OFFER),
            )
        })?;
        let size = self.size_of(name, declared);
        let is_per_particle = size.as_str() == Some("particles");
        if COMMON.contains(&name) && (declared.element != "float4" || !is_per_particle) {
            return Err(Error::at_key(
                key("type"),
                format!("`{name}` is built in, as one float4 for each particle"),
            ));
        }
        let value = match declared.value.as_ref().map(numbers) {
            None => vec![f64::from(name == "color"); element.lanes],
            Some(Some(one)) if one.len() == 1 => one.repeat(element.lanes),
            Some(Some(each)) if each.len() == element.lanes => each,
            Some(_) => {
                return Err(Error::at_key(
                    key("value"),
                    format!("give one number, or one for each component of a {}", declared.element),
                ));
            }
        };
        value
            .iter()
            .try_for_each(|&number| element.admit(number))
            .map_err(|why| Error::at_key(key("value"), why))?;
        let (size, loaded) = (self.sized(&size, &key("size"))?, declared.loaded.clone());
        let mut planned = Planned {
            name: name.into(),
            element,
            size,
            is_per_particle,
            is_double: declared.double,
            value,
            loaded,
        };
        if let Some((file, loaded)) = declared.file.as_ref().zip(declared.loaded.as_ref()) {
            let fitted = super::files::fitted(loaded, &planned, file);
            planned.loaded =
                Some(fitted.map_err(|why| {
                    Error::at_key(key("file"), format!("{}: {why}", file.display()))
                })?);
        }
        Ok(planned)
    }

    /// Refuses a name that a kernel could not use, or that something else has.
    fn require_free(&self, name: &str, table: &str) -> Result<()> {
        let is_name = name.starts_with(|c: char| !c.is_ascii_digit())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let is_next = name
            .strip_suffix("_next")
            .and_then(|name| self.buffers.get(name))
            .is_some_and(|buffer| buffer.double);
        let is_taken = match table {
            "buffers" => TAKEN.contains(&name),
            _ => COMMON.contains(&name) || self.buffers.contains_key(name),
        };
        let why = match () {
            () if !is_name => "a name is made of letters, digits and _, as in OpenCL C",
            () if is_taken || is_next || BUILT_INS.iter().any(|(known, _)| *known == name) => {
                "this name is taken, by a built-in, a buffer or an output column"
            }
            () => return Ok(()),
        };
        Err(Error::at_key(format!("custom.{table}.{name}"), format!("`{name}`: {why}")))
    }

    pub(super) fn make_plan(&self) -> Result<Plan> {
        self.buffers.keys().try_for_each(|name| self.require_free(name, "buffers"))?;
        self.parameters.keys().try_for_each(|name| self.require_free(name, "parameters"))?;
        let (usual, own) = (
            Declared::default(),
            self.buffers.keys().map(String::as_str).filter(|name| !COMMON.contains(name)),
        );
        let buffers = COMMON
            .into_iter()
            .chain(own)
            .map(|name| self.planned(name, self.buffers.get(name).unwrap_or(&usual)));
        Ok(Plan {
            buffers: buffers.collect::<Result<_>>()?,
            parameters: self
                .parameters
                .iter()
                .map(|(name, given)| parameter(name, given))
                .collect::<Result<_>>()?,
        })
    }
}

impl Plan {
    /// The place among `buffers` of the one that the scene's `key` names.
    pub fn find(&self, name: &str, key: &str) -> Result<usize> {
        self.buffers.iter().position(|buffer| buffer.name == name).ok_or_else(|| {
            let names: Vec<_> = self.buffers.iter().map(|buffer| buffer.name.as_str()).collect();
            Error::at_key(key, format!("there is no buffer `{name}`. {}", choices(name, &names)))
        })
    }
}
