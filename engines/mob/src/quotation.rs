//! Finding a model's words in the author's text, however either of them types a quote or a dash.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use substrate::text;

/// A text prepared for searching, which maps each match back to the original bytes.
pub struct Haystack<'a> {
    text: &'a str,
    folded: String,
    /// For each byte of `folded`, the start of the character that it came from.
    origins: Vec<usize>,
    leeway: Leeway,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leeway {
    /// Quotation marks, dashes and spacing may differ.
    Typography,
    /// So may letter case and Markdown's marks.
    Markup,
}

impl<'a> Haystack<'a> {
    pub fn new(text: &'a str, leeway: Leeway) -> Self {
        let (mut folded, mut origins) = (String::new(), Vec::new());
        for (at, c) in text.char_indices() {
            match c {
                '*' | '_' | '`' | '>' | '\\' if leeway == Leeway::Markup => {}
                _ if c.is_whitespace() && folded.ends_with(' ') => {}
                _ if c.is_whitespace() => folded.push(' '),
                _ if leeway == Leeway::Markup && c.is_ascii() => {
                    folded.push(c.to_ascii_lowercase())
                }
                _ if c.is_ascii() => folded.push(c),
                _ if leeway == Leeway::Markup => folded += &text::fold_lower(&c.to_string()),
                _ => folded += &text::fold(&c.to_string()),
            }
            origins.resize(folded.len(), at);
        }
        Self { text, folded, origins, leeway }
    }

    /// Every place where `words` stand, but for those inside a longer word.
    pub fn find(&self, words: &str) -> Vec<Range<usize>> {
        let needle = Haystack::new(words, self.leeway).folded;
        let needle = needle.trim();
        if needle.is_empty() {
            return Vec::new();
        }
        let in_word = |c: char| c.is_alphanumeric() && c < '\u{e00}';
        let splits =
            |at| self.folded[..at].ends_with(in_word) && self.folded[at..].starts_with(in_word);
        let matches = self.folded.match_indices(needle).map(|(at, _)| at..at + needle.len());
        let whole = matches.filter(|found| !splits(found.start) && !splits(found.end));
        let original = |found: Range<usize>| {
            let last = self.origins[found.end - 1];
            self.origins[found.start]..self.text.ceil_char_boundary(last + 1)
        };
        whole.map(original).collect()
    }
}

/// One replacement in the artifact.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Edit {
    /// Words copied exactly from the artifact, without line numbers, and occurring only once.
    pub find: String,
    /// What stands there instead. To add text, repeat the words found and continue.
    pub replace: String,
    /// Whether every occurrence is meant, as when a name is respelled.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[schemars(skip)]
    pub everywhere: bool,
}

impl Edit {
    pub fn new(find: impl Into<String>, replace: impl Into<String>) -> Self {
        Self { find: find.into(), replace: replace.into(), everywhere: false }
    }

    fn apply(&self, text: &str) -> Result<String, String> {
        let places = Haystack::new(text, Leeway::Typography).find(&self.find);
        let find = &self.find;
        match places.len() {
            0 => return Err(format!("the artifact does not have the words {find:?}")),
            n if n > 1 && !self.everywhere => {
                return Err(format!(
                    "the words {find:?} occur {n} times; quote more of the passage"
                ));
            }
            _ => {}
        }
        // The match leaves out the white space round `find`, so the replacement must too.
        let lead = &find[..find.len() - find.trim_start().len()];
        let new = self.replace.strip_prefix(lead).unwrap_or(&self.replace);
        let new = new.strip_suffix(&find[find.trim_end().len()..]).unwrap_or(new);
        let new = in_style_of(text, &substrate::printable(new));
        let mut text = text.to_owned();
        for place in places.into_iter().rev() {
            text.replace_range(if new.is_empty() { cut(&text, place) } else { place }, &new);
        }
        Ok(text)
    }
}

/// `text` after all of `edits`, or why one does not apply.
pub fn apply(edits: &[Edit], text: &str) -> Result<String, String> {
    edits.iter().try_fold(text.to_owned(), |text, edit| edit.apply(&text))
}

/// What to remove so that cutting some words leaves no double space and no empty paragraph.
fn cut(text: &str, Range { start, end }: Range<usize>) -> Range<usize> {
    let (before, after) = (&text[..start], &text[end..]);
    let opens_line = before.is_empty() || before.ends_with('\n');
    let gap = |blank: char| after.len() - after.trim_start_matches(blank).len();
    match after.chars().next() {
        Some('\n') if before.is_empty() || before.ends_with("\n\n") => start..end + gap('\n'),
        Some('\n') if opens_line => start..end + 1,
        Some(' ') if opens_line || before.ends_with(' ') => start..end + gap(' '),
        Some('\n') | None => before.trim_end_matches(' ').len()..end,
        Some(_) => start..end,
    }
}

/// Curls the quotation marks of `new` if the author's are all curly.
fn in_style_of(text: &str, new: &str) -> String {
    let curly = |straight: char, curled: char| text.contains(curled) && !text.contains(straight);
    let (singles, doubles) = (curly('\'', '’'), curly('"', '”'));
    let mut styled = String::new();
    for (at, c) in new.char_indices() {
        let opens = styled.chars().last().is_none_or(|c| c.is_whitespace() || "([—“‘".contains(c))
            && new[at + c.len_utf8()..].starts_with(|c: char| !c.is_whitespace());
        styled.push(match c {
            '\'' if singles => ['’', '‘'][usize::from(opens)],
            '"' if doubles => ['”', '“'][usize::from(opens)],
            _ => c,
        });
    }
    styled
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_lands_on_the_authors_own_bytes() {
        for (text, find, replace, after) in [
            ("“It’s late\u{2060}—go.” Now.", "\"It's late—go.\"", "\"Don't.\"", "“Don’t.” Now."),
            ("one\ntwo three", "one two", "1 2", "1 2 three"),
            ("a very cold day", "very", "", "a cold day"),
            ("One.\n\nTwo.\n\nThree.\n", "Two.", "", "One.\n\nThree.\n"),
            ("- one\n- two\n- three\n", "- two\n", "", "- one\n- three\n"),
            ("One. Two.\n", "Two.", "", "One.\n"),
            ("a cold day", " cold ", " warm ", "a warm day"),
            ("the ferryman, the ferry", "the ferry", "a boat", "the ferryman, a boat"),
            ("渡し船が来た", "船", "舟", "渡し舟が来た"),
        ] {
            assert_eq!(apply(&[Edit::new(find, replace)], text).as_deref(), Ok(after));
        }
    }

    #[test]
    fn an_edit_needs_exactly_one_place() {
        for (find, cause) in [("fog", "2 times"), ("rain", "does not have"), (" ", "does not have")]
        {
            assert!(apply(&[Edit::new(find, "x")], "fog on fog").unwrap_err().contains(cause));
        }
    }
}
