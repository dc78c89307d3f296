//! The JSON that the built-in agents are asked for. Replies are read more loosely than this.

use serde_json::{Value, json};

use crate::{
    agent::Agent,
    platform::{Pattern, Platform},
};

pub fn of(agent: Agent, platforms: &[Platform]) -> Value {
    let platform = || one_of(platforms.iter().map(Platform::to_string));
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
            let form = |platform: &Platform| match platform {
                Platform::LinkedIn => object([("post", text()), ("first_comment", text())]),
                Platform::X => object([("thread", list(text()))]),
                Platform::YouTube => {
                    object([("title", text()), ("script", text()), ("description", text())])
                }
                Platform::Instagram => object([("caption", text()), ("slides", list(text()))]),
                Platform::TikTok => object([("script", text()), ("caption", text())]),
                Platform::Bluesky | Platform::Threads | Platform::Facebook => {
                    object([("post", text())])
                }
                Platform::Newsletter => {
                    object([("subject", text()), ("preview", text()), ("body", text())])
                }
            };
            let mut forms: Vec<_> = platforms.iter().map(form).collect();
            forms.dedup();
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

/// Of a post, the claims are checked before it is marked.
pub fn scorer(agent: Agent, platforms: &[Platform]) -> Value {
    let text = || json!({"type": "string"});
    let mark = || json!({"type": "integer", "minimum": 1, "maximum": 5});
    let claims = ("unsupported", list(object([("claim", text()), ("why", text())])));
    let platform = [("platform", one_of(platforms.iter().map(Platform::to_string)))];
    let rating =
        object(platform.into_iter().chain((agent == Agent::Cr).then_some(claims)).chain([
            ("weakness", text()),
            ("pattern_interrupt", mark()),
            ("specificity", mark()),
            ("platform_fit", mark()),
            ("urgency", mark()),
        ]));
    object([("ratings", list(rating))])
}

fn object<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let fields = Vec::from_iter(fields);
    let required = Value::from_iter(fields.iter().map(|(name, _)| *name));
    json!({"type": "object", "properties": Value::from_iter(fields), "required": required})
}

fn list(item: Value) -> Value {
    json!({"type": "array", "items": item})
}

fn one_of(names: impl IntoIterator<Item: Into<Value>>) -> Value {
    json!({"type": "string", "enum": Value::from_iter(names)})
}
