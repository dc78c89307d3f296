//! Finds the home, the folder that holds `state/<engine>/`.

use std::{
    env, fs,
    path::{Component, Path, PathBuf},
};

use crate::{Error, Result};

pub(crate) fn find(flag: Option<&Path>, engine: &str) -> Result<PathBuf> {
    let named = env::var_os("SIBLINGS_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    if let Some(home) = flag.or(named.as_deref()) {
        let home = resolve(&current_dir()?, home)?;
        return Ok(fs::canonicalize(&home).unwrap_or(home));
    }
    match current_dir()?.ancestors().find(|folder| state_dir(folder, engine).is_dir()) {
        Some(home) => Ok(home.to_owned()),
        None => default(),
    }
}

pub(crate) fn state_dir(home: &Path, engine: &str) -> PathBuf {
    home.join("state").join(engine)
}

pub(crate) fn default() -> Result<PathBuf> {
    let home = user_home()?.join(".local/share/siblings");
    Ok(fs::canonicalize(&home).unwrap_or(home))
}

pub(crate) fn user_home() -> Result<PathBuf> {
    env::home_dir().filter(|home| home.is_absolute()).ok_or_else(|| {
        Error::attention("this user has no home folder").hint("set HOME, or pass --home DIR")
    })
}

pub(crate) fn current_dir() -> Result<PathBuf> {
    env::current_dir().map_err(|cause| Error::io("read", "the current folder", cause))
}

/// `path` made absolute against `base`, with `~` expanded. A `..` is removed only where the
/// folder before it is no link, so that the result names the same place.
pub(crate) fn resolve(base: &Path, path: &Path) -> Result<PathBuf> {
    let joined = match path.strip_prefix("~") {
        Ok(rest) => user_home()?.join(rest),
        Err(_) => base.join(path),
    };
    let mut tidy = PathBuf::new();
    for part in joined.components() {
        if part == Component::ParentDir && tidy.file_name().is_some() && !tidy.is_symlink() {
            tidy.pop();
        } else {
            tidy.push(part);
        }
    }
    Ok(tidy)
}
