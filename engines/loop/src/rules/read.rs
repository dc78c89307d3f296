//! Reads `loop.toml`, and names the line of whatever is wrong with it.

use std::{collections::BTreeSet, path::Path};

use substrate::{
    Error, Result, files,
    text::{fold_lower, nearest, one_line},
};
use toml_edit::{Document, Item, Value};

use super::{Dimension, FILE, Rules, Scale, Selection, VERSION};

const KEYS: &[&str] = &[
    "version",
    "name",
    "noun",
    "headings",
    "min_words",
    "max_words",
    "max_characters",
    "selection",
    "scale",
    "dimensions",
    "samples",
    "allow_mutation",
    "creator_every_minutes",
    "evaluator_every_minutes",
    "max_rounds",
    "target_score",
    "plateau",
];

/// What is wrong with one setting, said after its name.
#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("must be {0}")]
    Form(&'static str),
    #[error("must be a whole number from {0} up")]
    NotWhole(u32),
    #[error("is empty")]
    Empty,
    #[error("is set twice")]
    Twice,
    #[error("is not a setting; did you mean `{0}`?")]
    Misspelled(&'static str),
    #[error("is not a setting; they are {}", KEYS.join(", "))]
    Unknown,
    #[error("holds the setting `{0}`; move that above [dimensions]")]
    Misplaced(String),
    #[error("must give `{0}` a number as its weight")]
    Weight(String),
}

/// What is wrong, and the key where it shows.
type Conflict = (&'static str, String);

impl Rules {
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let text = files::read_text(&path)?.text;
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        Self::parse(&text, &name).map_err(|(line, cause)| {
            Error::attention(format!("{}, line {line}: {cause}", path.display()))
                .hint("correct that line; nothing was changed")
        })
    }

    /// `name` is the default name. An error is a line and its fault.
    pub fn parse(text: &str, name: &str) -> Result<Self, (usize, String)> {
        let line_at = |text: &str, span: Option<std::ops::Range<usize>>| {
            1 + text.bytes().take(span.map_or(0, |span| span.start)).filter(|&b| b == b'\n').count()
        };
        let text = &*substrate::text::straight_toml(text);
        let document = Document::parse(text.to_owned()).map_err(|error| {
            let cause = format!("{}; write each setting once, as key = value", error.message());
            (line_at(text, error.span()), cause)
        })?;
        let line_of = |key: &str| {
            let written = document.iter().find(|(written, _)| written.eq_ignore_ascii_case(key));
            let key = written.and_then(|(written, _)| document.key(written));
            line_at(document.raw(), key.and_then(toml_edit::Key::span))
        };

        let mut rules = Self::named(name);
        let mut seen = BTreeSet::new();
        for (written, item) in document.iter() {
            let key = written.to_lowercase();
            let once = if seen.insert(key.clone()) { Ok(()) } else { Err(Fault::Twice) };
            once.and_then(|()| rules.set(&key, item))
                .map_err(|cause| (line_of(written), format!("`{written}` {cause}")))?;
        }
        rules.check().map_err(|(key, cause)| (line_of(key), format!("`{key}` {cause}")))?;
        Ok(rules)
    }

    fn set(&mut self, key: &str, item: &Item) -> Result<(), Fault> {
        match key {
            "version" if item.as_integer() == Some(VERSION) => {}
            "version" => return Err(Fault::Form("1; a later one needs a newer program")),
            "name" => self.name = words(item.as_value())?,
            "noun" => self.noun = words(item.as_value())?,
            "headings" => {
                let list =
                    item.as_array().ok_or(Fault::Form("a list, such as [\"Title\", \"Body\"]"))?;
                let heading = |value| Ok(words(Some(value))?.trim_matches(['#', ' ']).to_owned());
                self.structure.headings = list.iter().map(heading).collect::<Result<_, Fault>>()?;
            }
            "min_words" => self.structure.min_words = whole(item, 0)?,
            "max_words" => self.structure.max_words = Some(whole(item, 1)?),
            "max_characters" => self.structure.max_characters = whole(item, 1)?,
            "selection" => {
                self.selection = Selection::named(&words(item.as_value())?)
                    .ok_or(Fault::Form("\"single-winner\" or \"shortlist\""))?;
            }
            "scale" => self.scoring.scale = scale(item).ok_or(Fault::Form("like [0, 100]"))?,
            "dimensions" => self.scoring.dimensions = dimensions(item)?,
            "samples" => self.samples = whole(item, 1)?,
            "allow_mutation" => {
                self.allow_mutation =
                    item.as_bool().ok_or(Fault::Form("true or false, unquoted"))?;
            }
            "creator_every_minutes" => self.cadence.creator = whole(item, 0)?,
            "evaluator_every_minutes" => self.cadence.evaluator = whole(item, 0)?,
            "max_rounds" => self.stops.max_rounds = Some(whole(item, 0)?),
            "target_score" => {
                self.stops.target_score = Some(number(item).ok_or(Fault::Form("a number"))?)
            }
            "plateau" => self.stops.plateau = whole(item, 0)?,
            _ => {
                return Err(
                    nearest(key, KEYS.iter().copied()).map_or(Fault::Unknown, Fault::Misspelled)
                );
            }
        }
        Ok(())
    }

    /// Finds settings that are fine alone and cannot hold together.
    pub fn check(&self) -> Result<(), Conflict> {
        let (structure, scale) = (&self.structure, self.scoring.scale);
        let dimensions = &self.scoring.dimensions;
        let weightless = dimensions.iter().find(|d| !(1e-6..=1e6).contains(&d.weight));
        Err(if scale.min >= scale.max {
            ("scale", "must go from a lower score to a higher one".to_owned())
        } else if structure.max_words.is_some_and(|most| most < structure.min_words) {
            ("max_words", format!("is below `min_words`, which is {}", structure.min_words))
        } else if structure.max_characters < structure.min_words {
            ("max_characters", format!("is too few for {} words", structure.min_words))
        } else if !distinct(structure.headings.iter()) {
            ("headings", "must each have a name, and no name twice".to_owned())
        } else if !distinct(dimensions.iter().map(|dimension| &dimension.name)) {
            ("dimensions", "must each have a name, and no name twice".to_owned())
        } else if let Some(Dimension { name, .. }) = weightless {
            ("dimensions", format!("must give `{name}` a weight above 0, and at most a million"))
        } else if self.samples.is_multiple_of(2) || self.samples > 9 {
            ("samples", "must be 1, 3, 5, 7 or 9, so that one of them is the median".to_owned())
        } else if self.stops.target_score.is_some_and(|target| !scale.holds(target)) {
            ("target_score", format!("is outside the scale, {scale}"))
        } else {
            return Ok(());
        })
    }
}

fn distinct<'a>(names: impl Iterator<Item = &'a String>) -> bool {
    let mut seen = BTreeSet::from([String::new()]);
    names.map(|name| fold_lower(name)).all(|name| seen.insert(name))
}

/// One line of text.
fn words(value: Option<&Value>) -> Result<String, Fault> {
    let text = value.and_then(Value::as_str).ok_or(Fault::Form("text in double quotes"))?;
    let text = one_line(text);
    if text.is_empty() { Err(Fault::Empty) } else { Ok(text) }
}

fn whole(item: &Item, least: u32) -> Result<u32, Fault> {
    let number = item.as_integer().and_then(|number| u32::try_from(number).ok());
    number.filter(|number| *number >= least).ok_or(Fault::NotWhole(least))
}

fn number(item: &Item) -> Option<f64> {
    item.as_float().or(item.as_integer().map(|number| number as f64))
}

fn scale(item: &Item) -> Option<Scale> {
    let ends = item.as_array()?.iter().map(|end| i32::try_from(end.as_integer()?).ok());
    match ends.collect::<Option<Vec<_>>>()?[..] {
        [min, max] => Some(Scale { min, max }),
        _ => None,
    }
}

fn dimensions(item: &Item) -> Result<Vec<Dimension>, Fault> {
    let table = item.as_table_like().ok_or(Fault::Form("like { clarity = 2, wit = 1 }"))?;
    let dimension = |(name, weight): (&str, &Item)| {
        if KEYS.contains(&name) {
            return Err(Fault::Misplaced(name.to_owned()));
        }
        let weight = number(weight).ok_or_else(|| Fault::Weight(name.to_owned()))?;
        Ok(Dimension { name: name.trim().to_owned(), weight })
    };
    table.iter().map(dimension).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_fault_is_named_with_its_line() {
        for (text, cause) in [
            ("plateu = 3", "did you mean `plateau`?"),
            ("colour = 3", "they are version, name"),
            ("noun slogan", "key = value"),
            ("version = 2", "newer program"),
            ("noun = 3", "double quotes"),
            ("noun = ' '", "is empty"),
            ("selection = 'best'", "\"shortlist\""),
            ("scale = [0, 5, 10]", "[0, 100]"),
            ("scale = [10, 1]", "lower score"),
            ("samples = 2", "median"),
            ("plateau = -1", "from 0 up"),
            ("target_score = 101", "0 to 100"),
            ("target_score = nan", "0 to 100"),
            ("max_words = 5\nmin_words = 9", "below `min_words`"),
            ("headings = ['Hook', '## hook']", "no name twice"),
            ("dimensions = { wit = 0 }", "`wit` a weight above 0"),
            ("dimensions = { wit = inf }", "`wit` a weight above 0"),
            ("[dimensions]\nwit = 1\nplateau = 9", "move that above"),
            ("allow_mutation = 'yes'", "true or false"),
            ("plateau = 1\nPlateau = 2", "set twice"),
        ] {
            let (line, message) = Rules::parse(&format!("# Mine\n\n{text}"), "x").unwrap_err();
            assert!(line == 3 && message.contains(cause), "{text}: {line} {message}");
        }
    }

    #[test]
    fn letter_case_and_curly_quotes_do_not_matter() {
        let clean = Rules::parse("noun = \"pun\"\nselection = \"shortlist\"", "x").unwrap();
        assert_eq!(Rules::parse("NOUN = “pun”\nSelection = ‘Shortlist’", "x").unwrap(), clean);
    }

    #[test]
    fn the_order_of_dimensions_does_not_change_the_scoring() {
        let of = |text| Rules::parse(text, "x").unwrap().scoring.fingerprint();
        assert_eq!(of("dimensions = { a = 1, b = 2 }"), of("[dimensions]\nB = 2.0\na = 1"));
        assert_ne!(of("dimensions = { a = 1, b = 2 }"), of("dimensions = { a = 2, b = 1 }"));
    }
}
