//! Keys from the environment or `secrets.env`.

use std::{
    collections::{BTreeMap, BTreeSet},
    env, fs,
    os::unix::fs::PermissionsExt,
    path::Path,
    sync::{Mutex, PoisonError},
};

use crate::{Error, Result, Secret, files, pattern, quote};

pub(crate) const FILE: &str = "secrets.env";

#[derive(Default)]
pub(crate) struct Secrets {
    saved: BTreeMap<String, Secret>,
    /// Names that were asked for and that the file alone would answer differently.
    shell_only: Mutex<BTreeSet<String>>,
}

impl Secrets {
    pub(crate) fn load(dir: &Path) -> Result<Self> {
        let path = dir.join(FILE);
        let Some(file) = files::read_text_if_present(&path)? else {
            return Ok(Self::default());
        };
        let metadata = fs::metadata(&path).map_err(|cause| Error::io("read", &path, cause))?;
        if metadata.permissions().mode() & 0o077 != 0 {
            return Err(Error::attention(format!("{} is open to other users", path.display()))
                .hint(format!("run `chmod 600 {}`", quote(&path))));
        }
        let saved = parse(&file.text).map_err(|line| {
            Error::attention(format!("{}, line {line}: expected NAME=value", path.display()))
                .hint("correct or remove that line")
        })?;
        Ok(Self { saved, shell_only: Mutex::default() })
    }

    pub(crate) fn get(&self, name: &str) -> Option<Secret> {
        let saved = self.saved.get(&name.to_uppercase());
        let Some(value) = env::var(name).ok().filter(|value| !value.trim().is_empty()) else {
            return saved.cloned();
        };
        let secret = Secret::new(value.trim());
        if saved != Some(&secret) {
            self.shell_only.lock().unwrap_or_else(PoisonError::into_inner).insert(name.to_owned());
        }
        Some(secret)
    }

    pub(crate) fn is_saved(&self, name: &str) -> bool {
        self.saved.contains_key(name)
    }

    pub(crate) fn shell_only(&self) -> BTreeSet<String> {
        self.shell_only.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

/// The assignments of a file, or the number of the first line that is not one.
fn parse(text: &str) -> Result<BTreeMap<String, Secret>, usize> {
    let mut saved = BTreeMap::new();
    for (index, line) in text.lines().enumerate() {
        let line = line.trim();
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let (_, [name, value]) =
            pattern!(r"^(?:export[ \t]+)?([A-Za-z_][A-Za-z0-9_]*)\s*=\s*(.*)$")
                .captures(line)
                .ok_or(index + 1)?
                .extract();
        let value = unquote(value).ok_or(index + 1)?;
        if !value.is_empty() {
            saved.insert(name.to_uppercase(), Secret::new(value));
        }
    }
    Ok(saved)
}

fn unquote(value: &str) -> Option<&str> {
    for (open, close) in [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')] {
        if let Some(rest) = value.strip_prefix(open) {
            let (inner, after) = rest.split_once(close)?;
            let after = after.trim_start();
            return (after.is_empty() || after.starts_with('#')).then_some(inner);
        }
    }
    let comment = value.find(" #").or_else(|| value.find("\t#"));
    Some(value[..comment.unwrap_or(value.len())].trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_reads_the_same_however_it_is_typed() {
        for line in [
            "API_KEY=k#1=value",
            "export API_KEY = \"k#1=value\" # work account",
            "# note\n\napi_key='k#1=value'",
            "API_KEY=“k#1=value”",
            "  API_KEY=k#1=value  # note",
        ] {
            assert_eq!(parse(line).unwrap()["API_KEY"].expose(), "k#1=value", "{line}");
        }
        assert_eq!(crate::redact("refused k#1=value."), "refused [secret].");
    }

    #[test]
    fn fuzz_secrets() {
        crate::testing::fuzz(&["# note\nexport A = \"b\" # c\nD=“e”\nF=g #h"], |text| {
            drop(parse(text))
        });
    }

    #[test]
    fn a_bad_line_is_named_by_number_only() {
        assert_eq!(parse("A=1\npasted-key").unwrap_err(), 2);
        assert_eq!(parse("A=\"unclosed").unwrap_err(), 1);
    }
}
