//! The JSON layout.

use serde::Deserialize;
use serde_json::{Map, Value};
use substrate::model::parse_json;

use super::{Hook, Hooks, Part, Post, Posts, sections};
use crate::platform::{Pattern, Platform};

type Object = Map<String, Value>;

/// The reply's JSON object, if it has one of `keys` or none is asked for.
pub fn object(reply: &str, keys: &[&str]) -> Option<Object> {
    let has_key =
        |object: &Object| keys.is_empty() || keys.iter().any(|key| object.contains_key(*key));
    parse_json::<Object>(reply).ok().filter(has_key)
}

/// What a blocked agent says for itself.
pub fn reason(reply: &str) -> Option<String> {
    text(object(reply, &[])?.get("reason")?)
}

pub fn text(value: &Value) -> Option<String> {
    let text = match value {
        Value::String(text) => text.trim().to_owned(),
        Value::Number(number) => number.to_string(),
        _ => return None,
    };
    Some(text).filter(|text| !text.is_empty())
}

/// From `hooks`, or from `posts` where a chain has left only those.
pub fn hooks(reply: &str) -> Option<Hooks> {
    #[derive(Deserialize)]
    struct Reply {
        hooks: Vec<Value>,
    }
    let entries =
        parse_json::<Reply>(reply).map(|reply| reply.hooks).ok().or_else(|| post_entries(reply))?;
    let hook = |entry: &Value| {
        let pattern = text(&entry["pattern_id"]).or_else(|| text(&entry["pattern"]));
        let pattern = pattern
            .and_then(|id| Pattern::mentioned(&id).or(Pattern::mentioned(&format!("P{id}"))));
        Some((platform(entry)?, Hook { text: text(&entry["hook_text"])?, pattern }))
    };
    Some(entries.iter().rev().filter_map(hook).collect())
}

pub fn posts(reply: &str) -> Option<Posts> {
    let post = |entry: &Value| {
        let (platform, mut parts) = (platform(entry)?, Vec::new());
        match &entry["full_post"] {
            Value::String(whole) => parts = sections::parts(platform, whole),
            other => flatten("post", other, &mut parts),
        }
        let mut flags = Vec::new();
        flatten("", &entry["quality_flags"], &mut flags);
        let flags = flags.into_iter().map(|flag| flag.text).collect();
        (!parts.is_empty())
            .then(|| (platform, Post { hook: text(&entry["hook_text"]), parts, flags }))
    };
    Some(post_entries(reply)?.iter().rev().filter_map(post).collect())
}

fn post_entries(reply: &str) -> Option<Vec<Value>> {
    #[derive(Deserialize)]
    struct Reply {
        posts: Vec<Value>,
    }
    parse_json::<Reply>(reply).ok().map(|reply| reply.posts)
}

fn platform(entry: &Value) -> Option<Platform> {
    Platform::named(entry["platform"].as_str()?)
}

/// Every string in a value, named by its keys. Numbers are counts and positions, not copy.
fn flatten(name: &str, value: &Value, parts: &mut Vec<Part>) {
    match value {
        Value::String(_) => {
            parts.extend(text(value).map(|text| Part { name: name.to_owned(), text }))
        }
        Value::Array(tags) if name.ends_with("tags") => {
            let tags: Vec<_> = tags.iter().filter_map(text).collect();
            flatten(name, &tags.join(if name == "tags" { ", " } else { " " }).into(), parts);
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                flatten(&format!("{name} {}", index + 1), item, parts);
            }
        }
        Value::Object(fields) => {
            for (key, field) in fields.iter().filter(|(key, _)| !is_about_the_copy(key)) {
                let key = key.to_lowercase().replace(|c: char| !c.is_alphanumeric(), " ");
                flatten(&if name == "post" { key } else { format!("{name} {key}") }, field, parts);
            }
        }
        _ => {}
    }
}

/// A key such as `estimated_duration`, whose "45 seconds" is neither copy nor a statistic.
fn is_about_the_copy(key: &str) -> bool {
    let last = key.rsplit('_').next().unwrap_or(key).to_lowercase();
    ["duration", "length", "count", "time", "timing", "timestamp", "format", "type", "scores"]
        .contains(&last.as_str())
}

/// The text of a chained reply's object, without its hooks and posts.
pub fn without_copy(reply: &str) -> Option<String> {
    let mut object = object(reply, &["hooks", "posts"])?;
    object.retain(|key, _| key != "hooks" && key != "posts");
    let mut parts = Vec::new();
    flatten("", &Value::Object(object), &mut parts);
    Some(parts.into_iter().map(|part| part.text + " ;\n").collect())
}
