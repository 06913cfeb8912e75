//! The definition as a JSON Schema (draft 7), for editors.

use serde_json::{Map, Value, json};

use super::{Bounds, Fallback, Key, Kind, SCENE, Table};

/// A JSON Schema of scene files, with which editors complete and check them.
pub fn schema() -> String {
    let mut schema = json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": "Impel scene" });
    extend(&mut schema, table(&SCENE));
    format!("{schema:#}\n")
}

fn extend(object: &mut Value, more: Value) {
    if let (Value::Object(object), Value::Object(more)) = (object, more) {
        object.extend(more);
    }
}

fn table(table: &Table) -> Value {
    let mut properties = Map::new();
    for key in table.keys {
        let schema = property(key);
        let merged = match properties.remove(key.name) {
            Some(other) => json!({ "anyOf": [other, schema] }),
            None => schema,
        };
        properties.insert(key.name.to_owned(), merged);
    }
    let mut schema = json!({ "type": "object", "properties": properties, "additionalProperties": false });
    let required = |table_type| -> Vec<&str> {
        let keys = table.keys.iter().filter(|key| key.belongs_to(table_type));
        keys.filter(|key| matches!(key.fallback, Fallback::Required)).map(|key| key.name).collect()
    };
    if !required("").is_empty() {
        schema["required"] = json!(required(""));
    }
    if let Some(Key { kind: Kind::Word(types), .. }) = table.keys.iter().find(|key| key.name == "type") {
        let case = |&table_type: &&'static str| {
            let names: Vec<&str> = table.keys.iter().filter(|key| key.belongs_to(table_type)).map(|k| k.name).collect();
            json!({
                "if": { "properties": { "type": { "const": table_type } }, "required": ["type"] },
                "then": { "propertyNames": { "enum": names }, "required": required(table_type) },
            })
        };
        schema["allOf"] = types.iter().map(case).collect();
    }
    schema
}

fn property(key: &Key) -> Value {
    let mut schema = json!({ "description": key.doc });
    extend(&mut schema, kind(&key.kind, key.bounds));
    if let Fallback::Is(toml) = key.fallback
        && let Ok(default) = serde_json::from_str(&toml.replace('\'', "\""))
    {
        schema["default"] = default;
    }
    schema
}

fn kind(of: &Kind, bounds: Bounds) -> Value {
    match of {
        Kind::Text | Kind::Color | Kind::Name => json!({ "type": "string" }),
        Kind::Flag => json!({ "type": "boolean" }),
        Kind::Integer => json!({ "type": "integer" }),
        Kind::Number => number("number", bounds),
        Kind::Whole => number("integer", bounds),
        Kind::Vector => {
            json!({ "type": ["array", "string"], "items": number("number", bounds), "minItems": 2, "maxItems": 3 })
        }
        Kind::Condition => json!({ "type": ["boolean", "string"] }),
        Kind::Word(words) => json!({ "enum": words }),
        Kind::List(item) => json!({ "type": "array", "items": kind(item, bounds) }),
        Kind::Map(value) => json!({ "type": "object", "additionalProperties": kind(value, bounds) }),
        Kind::Table(inner) => table(inner),
        Kind::Either(kinds) => json!({ "anyOf": kinds.iter().map(|one| kind(one, bounds)).collect::<Vec<_>>() }),
    }
}

/// A string in a number's place is a quantity or a formula.
fn number(json_type: &str, bounds: Bounds) -> Value {
    let mut schema = json!({ "type": [json_type, "string"] });
    let limits = match bounds {
        Bounds::Any => json!({}),
        Bounds::AtLeast(least) => json!({ "minimum": least }),
        Bounds::Positive => json!({ "exclusiveMinimum": 0 }),
        Bounds::Between(least, most) | Bounds::Whole(least, most) => json!({ "minimum": least, "maximum": most }),
    };
    extend(&mut schema, limits);
    schema
}
