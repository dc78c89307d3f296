//! The citation map: each `Author Year` form and the reference that it stands for.

use std::collections::BTreeMap;

use substrate::text::fold_lower;

#[derive(Debug, Default)]
pub struct CitationMap(BTreeMap<String, Target>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Target {
    pub number: u32,
    /// Its BibTeX key, which a map file does not hold.
    pub key: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum MapError {
    #[error("line {0} is not a form, a tab and a number")]
    Syntax(usize),
    #[error("line {0} gives [{1}] a second number")]
    Repeated(usize, String),
}

impl CitationMap {
    /// Reads lines of a form, a tab and a number.
    pub fn parse(text: &str) -> Result<Self, MapError> {
        let mut map = Self::default();
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let (form, reference) = line.split_once('\t').ok_or(MapError::Syntax(number))?;
            let form = form.trim_matches(['"', '[', ']', ' ']).to_owned();
            let reference = reference.trim().trim_matches('"').parse();
            let reference = reference.map_err(|_| MapError::Syntax(number))?;
            if map.get(&form).is_some_and(|earlier| earlier.number != reference) {
                return Err(MapError::Repeated(number, form));
            }
            map.insert(&form, Target { number: reference, key: None });
        }
        Ok(map)
    }

    pub fn insert(&mut self, form: &str, target: Target) {
        self.0.insert(normal_form(form), target);
    }

    pub fn get(&self, form: &str) -> Option<&Target> {
        self.0.get(&normal_form(form))
    }
}

/// A form without what does not change its meaning: case, Unicode form, spacing and commas.
pub fn normal_form(form: &str) -> String {
    fold_lower(&form.replace(',', " "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_line_is_refused_by_number() {
        for (text, fault) in [
            ("# Forms\n\nAdler 1891 1", "line 3 is not a form"),
            ("Adler 1891\tone", "line 1 is not a form"),
            ("Adler 1891\t1\n[Adler 1891]\t2", "line 2 gives [Adler 1891] a second"),
        ] {
            assert!(CitationMap::parse(text).unwrap_err().to_string().starts_with(fault), "{text}");
        }
    }
}
