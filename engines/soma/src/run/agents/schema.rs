//! The JSON that the built-in agents are asked for. Replies are read more loosely than this.

use serde_json::{Value, json};

use crate::{
    agent::Agent,
    platform::{Pattern, Platform},
};

pub fn of(agent: Agent) -> Value {
    let text = || json!({"type": "string"});
    match agent {
        Agent::Ti => object([
            ("status", one_of(["OK", "BLOCKED"])),
            ("reason", text()),
            ("trend", object([("title", text()), ("source_url", text())])),
            ("what_happened", text()),
            ("facts", list(text())),
            ("caveats", list(text())),
            ("audience", text()),
            ("angle_suggested", text()),
            ("confidence", one_of(["1 star", "2 stars", "3 stars"])),
        ]),
        Agent::Hw => {
            let pattern = one_of(Pattern::ALL.map(|pattern| format!("{pattern:?}")));
            let hook = [
                ("platform", platform()),
                ("pattern_id", pattern),
                ("rests_on", text()),
                ("hook_text", text()),
            ];
            object([("hooks", list(object(hook)))])
        }
        Agent::Cr => {
            let forms = [
                object([("post", text()), ("first_comment", text())]),
                object([("thread", list(text()))]),
                object([("title", text()), ("script", text()), ("description", text())]),
                object([("caption", text()), ("slides", list(text()))]),
                object([("script", text()), ("caption", text())]),
            ];
            let post = object([
                ("platform", platform()),
                ("hook_text", text()),
                ("full_post", json!({ "anyOf": forms })),
                ("quality_flags", list(text())),
            ]);
            object([("posts", list(post))])
        }
    }
}

pub fn scorer() -> Value {
    let mark = || json!({"type": "integer", "minimum": 1, "maximum": 5});
    let rating = object([
        ("platform", platform()),
        ("weakness", json!({"type": "string"})),
        ("pattern_interrupt", mark()),
        ("specificity", mark()),
        ("platform_fit", mark()),
        ("urgency", mark()),
    ]);
    object([("ratings", list(rating))])
}

fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    let required = Value::from_iter(fields.iter().map(|(name, _)| *name));
    json!({"type": "object", "properties": Value::from_iter(fields), "required": required})
}

fn list(item: Value) -> Value {
    json!({"type": "array", "items": item})
}

fn one_of(names: impl IntoIterator<Item: Into<Value>>) -> Value {
    json!({"type": "string", "enum": Value::from_iter(names)})
}

fn platform() -> Value {
    one_of(Platform::ALL.map(|platform| platform.to_string()))
}
