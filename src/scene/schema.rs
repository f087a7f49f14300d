//! The JSON Schema of scenes, made from the parameters' declarations.

use std::sync::LazyLock;

use schemars::generate::SchemaSettings;
use serde_json::Value;

use super::document::Document;
use crate::particles::units::dimension_named;
use crate::text::exact;

/// Every table is written out in place, so a key's schema is found by following its path.
pub static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<Document>().to_value();
    remove_nulls(&mut schema);
    schema
});

/// The schema for editors. It also allows the text that stands for a count or a quantity.
pub fn published() -> Value {
    fn allow_text(node: &mut Value, has_unit: bool) {
        let has_unit = has_unit || node["unit"].as_str().and_then(dimension_named).is_some();
        if node["type"] == "integer" || node["type"] == "number" && has_unit {
            node["type"] = Value::Array(vec![node["type"].take(), "string".into()]);
        }
        if let Some(items) = node.get_mut("items") {
            allow_text(items, has_unit);
        }
        if let Some(each) = node.get_mut("additionalProperties").filter(|each| each.is_object()) {
            allow_text(each, false);
        }
        let properties = node.get_mut("properties").and_then(Value::as_object_mut);
        properties.into_iter().flatten().for_each(|(_, key)| allow_text(key, false));
    }
    let mut schema = SCHEMA.clone();
    allow_text(&mut schema, false);
    schema
}

/// TOML has no null: a key that is optional is simply left out.
fn remove_nulls(node: &mut Value) {
    match node {
        Value::Array(items) => items.iter_mut().for_each(remove_nulls),
        Value::Object(fields) => {
            if let Some(Value::Array(mut options)) = fields.remove("anyOf")
                && let Value::Object(only) = options.swap_remove(0)
            {
                for (key, value) in only {
                    fields.entry(key).or_insert(value);
                }
            }
            if let Some(Value::Array(types)) = fields.get("type") {
                fields["type"] = types[0].clone();
            }
            fields.retain(|_, value| !value.is_null());
            fields.values_mut().for_each(remove_nulls);
        }
        _ => {}
    }
}

/// A table's keys with their schemas.
pub fn keys(table: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let properties = table["properties"].as_object().into_iter().flatten();
    properties.map(|(key, schema)| (key.as_str(), schema))
}

/// Whether the key with this dotted path can change in a running simulation.
pub fn is_live(key: &str) -> bool {
    let mut along_the_path = key.split('.').scan(&*SCHEMA, |schema, part| {
        *schema = schema.get("items").unwrap_or(&schema["properties"][part]);
        Some(*schema)
    });
    key.starts_with("view.") || along_the_path.any(|schema| schema["live"] == true)
}

/// The paths of the live keys in the top-level table with this name. `N` stands for an index.
pub fn live_keys(name: &str) -> Vec<String> {
    fn within(path: String, schema: &Value) -> Vec<String> {
        match schema.get("items") {
            _ if schema["live"] == true => vec![path],
            Some(items) => within(path + ".N", items),
            None => keys(schema)
                .flat_map(|(key, inner)| within(format!("{path}.{key}"), inner))
                .collect(),
        }
    }
    within(name.into(), &SCHEMA["properties"][name])
}

/// The words that a key may be set to. Empty if it is no such key.
pub fn words(schema: &Value) -> Vec<&str> {
    let options = schema["oneOf"].as_array().into_iter().flatten();
    options.filter_map(|option| option["const"].as_str()).collect()
}

/// What a key may be set to, in words.
pub fn describe(schema: &Value, path: &str) -> String {
    let limit = |name: &str| schema[name].as_f64().filter(|&limit| limit < 1e18).map(exact);
    let range = match (limit("minimum"), limit("exclusiveMinimum"), limit("maximum")) {
        (Some(least), _, Some(most)) => format!(" from {least} to {most}"),
        (Some(least), _, None) => format!(", {least} or more"),
        (_, Some(bound), Some(most)) => format!(" above {bound}, up to {most}"),
        (_, Some(bound), None) => format!(" above {bound}"),
        _ => String::new(),
    };
    let allowed = words(schema);
    match (schema["type"].as_str(), schema["maxItems"].as_u64()) {
        (Some("integer"), _) => format!("a whole number{range}"),
        (Some("number"), _) => {
            let word = schema["or_word"].as_str().map(|word| format!(", or \"{word}\""));
            format!("a number{range}{}", word.unwrap_or_default())
        }
        (Some("boolean"), _) => "true or false".into(),
        (Some("array"), Some(length)) if schema["items"]["type"] == "boolean" => {
            format!("a list of {length}, each true or false")
        }
        (Some("array"), Some(length)) => format!("a list of {length} numbers"),
        (Some("array"), None) if schema["items"]["type"] != "object" => {
            format!("a list in square brackets, each {}", describe(&schema["items"], path))
        }
        (Some("array"), None) => format!("a list of tables, each headed [[{path}]]"),
        (Some("object"), _) if schema["properties"].is_null() => "a table of names".into(),
        (Some("object"), _) => {
            format!(
                "a table of {}",
                keys(schema).map(|(key, _)| key).collect::<Vec<_>>().join(", ")
            )
        }
        _ if allowed.is_empty() => "text in quotes".into(),
        _ => format!("one of \"{}\"", allowed.join("\", \"")),
    }
}

/// A table of a scene, described for people.
pub struct Table {
    /// As it is written in a scene: `[time]`, `[[sph.fluid]]`.
    pub heading: String,
    pub keys: Vec<Key>,
}

pub struct Key {
    pub name: &'static str,
    pub description: String,
    pub default: Option<String>,
    pub unit: Option<&'static str>,
}

/// The top-level table with this name, and then the tables inside it.
pub fn tables(name: &str) -> Vec<Table> {
    let mut tables = Vec::new();
    collect(name, &SCHEMA["properties"][name], &mut tables);
    tables
}

fn collect(path: &str, schema: &'static Value, tables: &mut Vec<Table>) {
    let is_list = schema["type"] == "array";
    let is_named = schema["additionalProperties"].is_object();
    let table = if is_list {
        &schema["items"]
    } else if is_named {
        &schema["additionalProperties"]
    } else {
        schema
    };
    let sentence = |schema: &Value| schema["description"].as_str().unwrap_or("").replace('\n', " ");
    // A box is written on one line, so it counts as a value.
    let is_table = |schema: &Value| {
        [schema, &schema["items"]].iter().any(|s| {
            s["type"] == "object" && s["properties"]["min"].is_null() && s["inline"].is_null()
        })
    };
    let described = keys(table).map(|(name, key)| {
        let options = key["oneOf"].as_array().into_iter().flatten();
        let options = options.filter(|option| option["const"].is_string());
        let options = options.map(|option| format!(" {}: {}", option["const"], sentence(option)));
        let limited = ["minimum", "exclusiveMinimum"].iter().any(|limit| key[limit].is_number());
        let range =
            if limited { format!(" It is {}.", describe(key, name)) } else { String::new() };
        let live = if key["live"] == true { " It is live." } else { "" };
        let default = toml::Value::try_from(&key["default"]).ok().filter(|_| !is_table(key));
        Key {
            name,
            description: sentence(key) + &range + live + &options.collect::<String>(),
            default: default.map(|default| default.to_string()),
            unit: key["unit"].as_str(),
        }
    });
    let heading = if is_list {
        format!("[[{path}]]")
    } else if is_named {
        format!("[{path}.NAME]")
    } else {
        format!("[{path}]")
    };
    tables.push(Table { heading, keys: described.collect() });
    for (name, inner) in keys(table).filter(|(_, inner)| is_table(inner)) {
        collect(&format!("{path}.{name}"), inner, tables);
    }
}
