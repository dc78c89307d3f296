//! Gathers settings from `config.toml`, the environment and `--set`, and remembers their origins.

mod explain;
mod setting;

use std::{
    collections::BTreeMap,
    env,
    path::{Path, PathBuf},
};

use serde::de::DeserializeOwned;
use toml::{Table, Value};

pub use setting::Setting;
pub(super) use setting::lower_key;
use setting::resolve_paths;

use crate::{
    Error, Profile, Result, files, pattern,
    store::home,
    system::secret::hide_credentials_in,
    text::{Decoded, straight_toml},
};

pub(crate) const FILE: &str = "config.toml";

/// Where a value that is not from the file came from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Origin {
    Variable(String),
    Flag,
}

/// All values, before they are given types.
pub(crate) struct Layers {
    path: PathBuf,
    text: String,
    shared_keys: Vec<&'static str>,
    /// What no call of [`Self::take`] has claimed yet.
    rest: Table,
    /// The settings that differ from the file's, by dotted key.
    pub overrides: BTreeMap<String, (Origin, Setting)>,
}

impl Layers {
    pub(crate) fn load(
        profile: &Profile,
        shared_keys: Vec<&'static str>,
        home: &Path,
        flags: &[Setting],
    ) -> Result<Self> {
        let path = home::state_dir(home, profile.name).join(FILE);
        let file = files::read_text_if_present(&path)?.unwrap_or_default();
        let (text, table) = parse(&path, &file)?;
        let mut layers = Self { path, text, shared_keys, rest: table, overrides: BTreeMap::new() };

        for (key, value) in &mut layers.rest {
            resolve_paths(profile, key, value, home)?;
        }
        let flags = flags.iter().map(|setting| (Origin::Flag, setting.clone()));
        for (origin, mut setting) in from_environment(profile).into_iter().chain(flags) {
            setting.resolve_paths(profile)?;
            if set(&mut layers.rest, &setting.path, setting.value.clone()) {
                layers.overrides.insert(setting.key(), (origin, setting));
            }
        }
        for (key, value) in &layers.rest {
            layers.guard_credentials(key, value)?;
        }
        Ok(layers)
    }

    /// Removes these top-level keys and reads them as `T`.
    pub(crate) fn take<T: DeserializeOwned>(&mut self, keys: &[&str]) -> Result<T> {
        let group = keys.iter().filter_map(|key| self.rest.remove_entry(*key)).collect();
        self.typed(group)
    }

    /// Reads every key that is left as `T`.
    pub(crate) fn take_rest<T: DeserializeOwned>(&mut self) -> Result<T> {
        let rest = std::mem::take(&mut self.rest);
        self.typed(rest)
    }

    fn typed<T: DeserializeOwned>(&self, table: Table) -> Result<T> {
        serde_path_to_error::deserialize(Value::Table(table))
            .map_err(|error| self.explain(&error.path().to_string(), error.inner().message()))
    }

    /// Refuses an address with a password, and keeps any other credential out of all output.
    fn guard_credentials(&self, key: &str, value: &Value) -> Result<()> {
        match value {
            Value::String(text) if has_password(text) => Err(self
                .fault(key, &format!("`{key}` is a URL with a password in it"))
                .hint("remove it; use an SSH key, a git credential helper or secrets.env")),
            Value::Array(items) => {
                items.iter().try_for_each(|item| self.guard_credentials(key, item))
            }
            Value::Table(table) => table.iter().try_for_each(|(inner, item)| {
                self.guard_credentials(&format!("{key}.{inner}"), item)
            }),
            other => {
                other.as_str().into_iter().for_each(hide_credentials_in);
                Ok(())
            }
        }
    }
}

fn has_password(text: &str) -> bool {
    text.contains('@') && pattern!(r"://[^/@: ]*:[^/ ]*@").is_match(text)
}

/// The file's text as it was understood, and its values under lower-case keys.
pub(crate) fn parse(path: &Path, file: &Decoded) -> Result<(String, Table)> {
    let text = straight_toml(&file.text).into_owned();
    let table = text.parse().map_err(|error| explain::syntax(path, &text, &error))?;
    let table = lower_keys(path, table)?;
    Ok((text, table))
}

fn lower_keys(path: &Path, table: Table) -> Result<Table> {
    let mut lowered = Table::new();
    for (key, value) in table {
        let value = match value {
            Value::Table(inner) => Value::Table(lower_keys(path, inner)?),
            other => other,
        };
        if lowered.insert(lower_key(&key), value).is_some() {
            let twice = format!("{} sets `{}` twice", path.display(), lower_key(&key));
            return Err(Error::attention(twice).hint("remove one"));
        }
    }
    Ok(lowered)
}

/// `SIBLINGS_MODEL`, then `SIBLINGS_<ENGINE>_<KEY>` with `__` for each dot.
fn from_environment(profile: &Profile) -> Vec<(Origin, Setting)> {
    let prefix = format!("SIBLINGS_{}_", profile.name.to_uppercase().replace('-', "_"));
    let mut found: Vec<_> = env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
        .filter(|(_, value)| !value.is_empty())
        .filter_map(|(name, value)| {
            let general = name == "SIBLINGS_MODEL" && !profile.roles.is_empty();
            let key = if general { "model" } else { name.strip_prefix(&prefix)? };
            let setting: Setting = format!("{}={value}", key.replace("__", ".")).parse().ok()?;
            Some((!general, name, setting))
        })
        .collect();
    found.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
    found.into_iter().map(|(_, name, setting)| (Origin::Variable(name), setting)).collect()
}

/// Sets a value, and tells whether that changed anything.
fn set(table: &mut Table, path: &[String], value: Value) -> bool {
    match path {
        [] => false,
        [key] => table.insert(key.clone(), value.clone()) != Some(value),
        [key, deeper @ ..] => {
            let mut inner = match table.remove(key) {
                Some(Value::Table(inner)) => inner,
                _ => Table::new(),
            };
            let changed = set(&mut inner, deeper, value);
            table.insert(key.clone(), Value::Table(inner));
            changed
        }
    }
}
