//! Turns a refused setting into its place, its cause and the nearest thing that would work.

use std::path::Path;

use super::{Layers, Origin};
use crate::Error;

const CORRECT: &str = "correct the value, or remove the key to use its default";

impl Layers {
    /// `cause` is serde's message about the value at `key`.
    pub(super) fn explain(&self, key: &str, cause: &str) -> Error {
        let mut quoted = cause.split('`').skip(1).step_by(2);
        if cause.starts_with("unknown field") {
            let unknown = quoted.next().unwrap_or_default();
            let parent = key.strip_suffix(unknown).unwrap_or(key).trim_end_matches('.');
            let prefix = if parent.is_empty() { String::new() } else { format!("{parent}.") };
            let mut known: Vec<_> = quoted.collect();
            if parent.is_empty() {
                known.extend(&self.shared_keys);
            }
            let key = format!("{prefix}{unknown}");
            let hint = if !parent.is_empty() && self.shared_keys.contains(&unknown) {
                format!("move `{unknown}` above the first [table] heading")
            } else if let Some(near) = crate::text::nearest(unknown, known.iter().copied()) {
                format!("did you mean `{prefix}{near}`?")
            } else {
                format!("remove it; the keys here are {}", known.join(", "))
            };
            return self.fault(&key, &format!("unknown key `{key}`")).hint(hint);
        }
        let hint = if cause.contains("expected a string") {
            "put the value in double quotes"
        } else if cause.contains("expected a sequence") {
            "write a list, such as [\"a\", \"b\"]"
        } else {
            CORRECT
        };
        self.fault(key, &format!("`{key}`: {cause}")).hint(hint)
    }

    /// Gives an error about one setting the place where that was set.
    pub(crate) fn locate(&self, error: Error) -> Error {
        let Some(key) = error.setting() else { return error };
        let hint = error.next_step().unwrap_or(CORRECT);
        self.fault(key, error.message()).hint(hint)
    }

    /// An error at the flag, variable or line that set `key`.
    pub(crate) fn fault(&self, key: &str, problem: &str) -> Error {
        let key = key.split('[').next().unwrap_or(key);
        let within = |a: &str, b: &str| a == b || a.starts_with(&format!("{b}."));
        let overriding =
            self.overrides.iter().find(|(set, _)| within(set, key) || within(key, set));
        match overriding.map(|(_, (origin, _))| origin) {
            Some(Origin::Flag) => Error::usage(format!("--set: {problem}")),
            Some(Origin::Variable(name)) => Error::attention(format!("{name}: {problem}")),
            None => {
                let line = line_of(&self.text, key).map(|line| format!(", line {line}"));
                let (path, line) = (self.path.display(), line.unwrap_or_default());
                Error::attention(format!("{path}{line}: {problem}"))
            }
        }
    }
}

/// The line is not quoted, since it may hold a key that was pasted there.
pub(super) fn syntax(path: &Path, text: &str, error: &toml::de::Error) -> Error {
    let line = line_at(text, error.span().map_or(0, |span| span.start));
    Error::attention(format!("{}, line {line}: {}", path.display(), error.message().trim()))
        .hint("write each setting once, as key = value, with text in double quotes")
}

fn line_of(text: &str, key: &str) -> Option<usize> {
    let document = toml_edit::Document::parse(text).ok()?;
    let (mut item, mut span) = (document.as_item(), None);
    for part in key.split('.') {
        let Some(table) = item.as_table_like() else { break };
        let (name, _) = table.iter().find(|(name, _)| name.eq_ignore_ascii_case(part))?;
        let (name, inner) = table.get_key_value(name)?;
        (item, span) = (inner, name.span());
    }
    Some(line_at(text, span?.start))
}

fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}
