//! The JSON Schema of scenes, made from the parameters' declarations.

use std::sync::LazyLock;

use schemars::generate::SchemaSettings;
use serde_json::Value;

use super::document::Document;

/// Every table is written out in place, so a key's schema is found by following its path.
pub static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<Document>().to_value();
    remove_nulls(&mut schema);
    schema
});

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

/// The words that a key may be set to. Empty if it is no such key.
pub fn words(schema: &Value) -> Vec<&str> {
    let options = schema["oneOf"].as_array().into_iter().flatten();
    options.filter_map(|option| option["const"].as_str()).collect()
}
