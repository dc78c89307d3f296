//! One value from a flag, a variable or an engine's `init`.

use std::{path::Path, str::FromStr};

use toml::Value;

use crate::{Profile, Result, papers::is_url, store::home};

/// One `KEY=VALUE`.
#[derive(Debug, Clone, PartialEq)]
pub struct Setting {
    pub(in crate::tick) path: Vec<String>,
    pub(in crate::tick) value: Value,
}

impl Setting {
    /// A dotted key with a string value.
    pub fn text(key: &str, value: impl Into<String>) -> Self {
        Self {
            path: key.split('.').map(str::to_owned).collect(),
            value: Value::String(value.into()),
        }
    }

    pub(in crate::tick) fn key(&self) -> String {
        self.path.join(".")
    }

    /// A path that is typed in a shell starts at the current folder.
    pub(in crate::tick) fn resolve_paths(&mut self, profile: &Profile) -> Result<()> {
        resolve_paths(profile, &self.key(), &mut self.value, &home::current_dir()?)
    }

    pub(in crate::tick) fn toml_key(&self) -> String {
        let parts = self.path.iter().map(|part| toml_edit::Key::new(part).to_string());
        parts.collect::<Vec<_>>().join(".")
    }
}

impl std::fmt::Display for Setting {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}={}", self.toml_key(), self.value)
    }
}

impl FromStr for Setting {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE")?;
        let path = toml_edit::Key::parse(key.trim()).map_err(|_| "expected KEY=VALUE")?;
        let value = match value.trim().parse() {
            // No setting is a date, but a branch or a slot may look like one.
            Ok(Value::Datetime(_)) | Err(_) => Value::String(value.to_owned()),
            Ok(value) => value,
        };
        Ok(Self { path: path.iter().map(|part| lower_key(part)).collect(), value })
    }
}

/// Keys that are data, such as a host or a model's name, keep their case.
pub(crate) fn lower_key(key: &str) -> String {
    let word = key.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    if word { key.to_ascii_lowercase() } else { key.to_owned() }
}

/// Makes the paths at or under `key` absolute.
pub(crate) fn resolve_paths(
    profile: &Profile,
    key: &str,
    value: &mut Value,
    base: &Path,
) -> Result<()> {
    match value {
        Value::String(text) if !text.is_empty() => {
            let repo = profile.papers && key == "repo" && !is_url(text);
            if repo || profile.path_keys.contains(&key) {
                *text = home::resolve(base, Path::new(text))?.to_string_lossy().into_owned();
            }
            Ok(())
        }
        Value::Array(items) => {
            items.iter_mut().try_for_each(|item| resolve_paths(profile, key, item, base))
        }
        Value::Table(table) => table.iter_mut().try_for_each(|(inner, item)| {
            resolve_paths(profile, &format!("{key}.{inner}"), item, base)
        }),
        _ => Ok(()),
    }
}
