//! JSON schemas: derived from a type, narrowed to what providers enforce, and checked for ranges.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

/// The schema of `T` as it is shown in the prompt.
pub(super) fn of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.to_value()
}

/// The schema in the subset that both Anthropic and OpenAI enforce: closed objects, every
/// property required, no bounds. `None` if it cannot be said there (maps, recursion, tuples),
/// in which case the prompt alone describes it.
pub(super) fn strict(schema: &Value) -> Option<Value> {
    (schema["type"] == "object").then(|| narrow(schema))?
}

fn narrow(schema: &Value) -> Option<Value> {
    let mut narrowed = Map::new();
    for (key, value) in schema.as_object()? {
        let (key, value) = match key.as_str() {
            "type" | "description" | "enum" | "const" => (key.as_str(), value.clone()),
            "items" => ("items", narrow(value)?),
            "anyOf" | "oneOf" => {
                ("anyOf", value.as_array()?.iter().map(narrow).collect::<Option<_>>()?)
            }
            "properties" => {
                let fields = value.as_object()?.iter();
                let fields = fields.map(|(name, field)| Some((name.clone(), narrow(field)?)));
                ("properties", Value::Object(fields.collect::<Option<_>>()?))
            }
            "additionalProperties" if value != false => return None,
            "$ref" | "allOf" | "prefixItems" | "patternProperties" => return None,
            _ => continue,
        };
        narrowed.insert(key.to_owned(), value);
    }
    if let Some(Value::Object(fields)) = narrowed.get("properties") {
        narrowed.insert("required".to_owned(), fields.keys().cloned().collect());
        narrowed.insert("additionalProperties".to_owned(), json!(false));
    } else if schema["type"] == "object" {
        return None;
    }
    let typed = ["type", "anyOf", "enum", "const"].iter().any(|key| narrowed.contains_key(*key));
    typed.then_some(Value::Object(narrowed))
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("`{path}` is {size}{unit}; the {side} is {bound}")]
pub(super) struct OutOfBounds {
    path: String,
    size: f64,
    unit: &'static str,
    side: &'static str,
    bound: f64,
}

/// Checks the bounds that deserialising does not: those of numbers, and the lengths of lists
/// and strings.
pub(super) fn check_bounds(schema: &Value, value: &Value, path: &str) -> Result<(), OutOfBounds> {
    let within = |size: f64, low: &str, high: &str, unit| {
        let outside =
            |side, bound| Err(OutOfBounds { path: path.to_owned(), size, unit, side, bound });
        match (schema[low].as_f64(), schema[high].as_f64()) {
            (Some(low), _) if size < low => outside("minimum", low),
            (_, Some(high)) if size > high => outside("maximum", high),
            _ => Ok(()),
        }
    };
    match value {
        Value::Number(number) => within(number.as_f64().unwrap_or(0.0), "minimum", "maximum", ""),
        Value::String(text) => {
            within(text.chars().count() as f64, "minLength", "maxLength", " characters long")
        }
        Value::Array(items) => {
            within(items.len() as f64, "minItems", "maxItems", " items long")?;
            items.iter().enumerate().try_for_each(|(index, item)| {
                check_bounds(&schema["items"], item, &format!("{path}[{index}]"))
            })
        }
        Value::Object(fields) => fields.iter().try_for_each(|(name, field)| {
            let schema = schema["properties"].get(name).unwrap_or(&schema["additionalProperties"]);
            check_bounds(schema, field, format!("{path}.{name}").trim_start_matches('.'))
        }),
        Value::Null | Value::Bool(_) => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(JsonSchema, serde::Serialize)]
    struct Review {
        #[schemars(length(min = 1))]
        marks: Vec<Mark>,
        note: Option<String>,
    }

    #[derive(JsonSchema, serde::Serialize)]
    struct Mark {
        /// Higher is better.
        #[schemars(range(min = 1, max = 5))]
        minimum: u8,
    }

    #[test]
    fn a_strict_schema_is_closed_and_has_no_bounds() {
        let mark = json!({
            "type": "object", "required": ["minimum"], "additionalProperties": false,
            "properties": {"minimum": {"type": "integer", "description": "Higher is better."}},
        });
        let review = json!({
            "type": "object", "required": ["marks", "note"], "additionalProperties": false,
            "properties": {
                "marks": {"type": "array", "items": mark}, "note": {"type": ["string", "null"]},
            },
        });
        assert_eq!(strict(&of::<Review>()), Some(review));
    }

    #[test]
    fn maps_and_lists_are_left_to_the_prompt() {
        assert_eq!(strict(&of::<std::collections::BTreeMap<String, u8>>()), None);
        assert_eq!(strict(&of::<Vec<u8>>()), None);
    }

    #[test]
    fn a_value_out_of_range_is_named() {
        let check = |marks: &[u8]| {
            let marks = marks.iter().map(|&minimum| Mark { minimum }).collect();
            check_bounds(&of::<Review>(), &json!(Review { marks, note: None }), "")
        };
        assert_eq!(check(&[1, 5]), Ok(()));
        assert_eq!(
            check(&[1, 6]).unwrap_err().to_string(),
            "`marks[1].minimum` is 6; the maximum is 5"
        );
        assert_eq!(
            check(&[]).unwrap_err().to_string(),
            "`marks` is 0 items long; the minimum is 1"
        );
    }
}
