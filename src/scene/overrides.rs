//! Changing a scene's keys without editing it.

use serde_json::Value as Schema;
use toml::Value;

use super::conform::{inner, join, unknown_key};
use super::schema::SCHEMA;
use crate::text::choices;
use crate::{Error, Result};

/// The value that stands for removing a key. No command line can hold a NUL, so no user can give it.
const UNSET: &str = "\0";

/// Changes to make to a scene as it loads.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub(super) settings: Vec<(String, String)>,
    pub(super) count: Option<usize>,
}

impl Overrides {
    /// Sets the key with this dotted path, as `--set` does. The value is TOML, or else bare text.
    pub fn set(mut self, key: &str, value: impl ToString) -> Self {
        self.settings.push((key.trim().into(), value.to_string().trim().into()));
        self
    }

    /// Sets the number of particles, as `-n` does.
    pub fn count(mut self, count: usize) -> Self {
        self.count = Some(count);
        self
    }

    /// Returns a key to its default.
    pub(crate) fn unset(self, key: &str) -> Self {
        self.set(key, UNSET)
    }

    /// These changes and then those. Only the last of a key's values is kept.
    pub(crate) fn then(mut self, later: &Self) -> Self {
        self.settings.retain(|(key, _)| !later.keys().any(|again| again == key));
        self.settings.extend_from_slice(&later.settings);
        Self { count: later.count.or(self.count), ..self }
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &str> {
        self.settings.iter().map(|(key, _)| key.as_str())
    }

    /// Each key and its value, as `--set` takes them.
    pub(crate) fn settings(&self) -> impl Iterator<Item = String> {
        self.settings.iter().map(|(key, value)| format!("{key}={value}"))
    }

    pub(crate) fn changes_only_the_view(&self) -> bool {
        self.count.is_none() && self.keys().all(|key| key.starts_with("view."))
    }

    pub(crate) fn without_count(&self) -> Self {
        Self { count: None, ..self.clone() }
    }

    pub(crate) fn given_count(&self) -> Option<usize> {
        self.count
    }

    pub(crate) fn has_count(&self) -> bool {
        self.count.is_some()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.settings.is_empty() && self.count.is_none()
    }
}

/// Sets one key of `scene`. Tables and lists on the way that it lacks start from their defaults.
pub(super) fn apply(scene: &mut Value, key: &str, text: &str) -> Result<()> {
    if let Some((table, name)) = key.split_once('.').filter(|_| text == UNSET) {
        scene.get_mut(table).and_then(Value::as_table_mut).map(|table| table.remove(name));
        return Ok(());
    }
    let (mut value, mut schema, mut path) = (scene, &*SCHEMA, String::new());
    for part in key.split('.') {
        let refuse = |why: String| Err(Error::at_key(key, why));
        if part.parse::<usize>().is_ok() {
            value = unwrapped(value, schema);
        }
        (value, schema) = match value {
            Value::Table(table) => {
                let Some(inner) = inner(schema, part) else {
                    return refuse(unknown_key(schema, &path, part).to_string());
                };
                // A misspelt parameter would otherwise be a new one, and change nothing.
                if path == "custom.parameters" && !table.is_empty() && !table.contains_key(part) {
                    let names: Vec<_> = table.keys().map(String::as_str).collect();
                    return refuse(format!(
                        "there is no parameter `{part}`. {}",
                        choices(part, &names)
                    ));
                }
                (table.entry(part).or_insert_with(|| starting_value(inner)), inner)
            }
            Value::Array(items) => match part.parse::<usize>() {
                Ok(index) if index <= items.len() => {
                    if index == items.len() {
                        items.push(starting_value(&schema["items"]));
                    }
                    (&mut items[index], schema.get("items").unwrap_or(schema))
                }
                _ => {
                    let count = items.len();
                    return refuse(format!(
                        "`{path}` is a list of {count}, so `{part}` must be an index counted from 0"
                    ));
                }
            },
            _ => return refuse(format!("`{path}` is one value, and has no `{part}` in it")),
        };
        path = join(&path, part);
    }
    let parsed =
        text.parse::<Value>().ok().filter(|parsed| parsed.is_str() || schema["type"] != "string");
    // Rust reads `.5` and `5.`, which people type and TOML forbids.
    let number = || {
        text.parse()
            .ok()
            .filter(|_| schema["type"] == "number" || schema["free"] == true)
            .map(Value::Float)
    };
    let new = parsed.or_else(number).unwrap_or_else(|| text.into());
    let place = if new.is_table() { value } else { unwrapped(value, schema) };
    *place = new;
    Ok(())
}

/// A custom parameter is either a bare value or a table with the key `value`. This gives the value in both
/// cases.
fn unwrapped<'a>(value: &'a mut Value, schema: &Schema) -> &'a mut Value {
    if schema["free"] == true && value.get("value").is_some() { &mut value["value"] } else { value }
}

fn starting_value(schema: &Schema) -> Value {
    match schema["type"].as_str() {
        Some("array") => Value::try_from(&schema["default"]).unwrap_or(Value::Array(Vec::new())),
        Some("object") => Value::Table(toml::Table::new()),
        _ => Value::Boolean(false),
    }
}
