//! Finding a model's words in the author's text, however either of them types a quote or a dash.

use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use substrate::text;

/// A text prepared for searching, which maps each match back to the original bytes.
pub struct Haystack {
    folded: String,
    /// For each byte of `folded`, the bytes of the letter that it came from. No file has 4 GB.
    origins: Vec<Range<u32>>,
    leeway: Leeway,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leeway {
    /// Quotation marks, dashes and spacing may differ.
    Typography,
    /// So may letter case and Markdown's marks.
    Markup,
}

impl Haystack {
    pub fn new(text: &str, leeway: Leeway) -> Self {
        let (mut folded, mut origins) = (String::new(), Vec::new());
        let mut chars = text.char_indices().peekable();
        while let Some((at, c)) = chars.next() {
            while !c.is_whitespace() && chars.next_if(|(_, next)| is_mark(*next)).is_some() {}
            let letter = &text[at..chars.peek().map_or(text.len(), |(end, _)| *end)];
            match c {
                '*' | '_' | '`' | '>' | '\\' if leeway == Leeway::Markup => {}
                _ if c.is_whitespace() && folded.ends_with(' ') => {}
                _ if c.is_whitespace() => folded.push(' '),
                _ if leeway == Leeway::Markup && letter.len() == 1 => {
                    folded.push(c.to_ascii_lowercase())
                }
                _ if letter.len() == 1 => folded.push(c),
                _ if leeway == Leeway::Markup => folded += &text::fold_lower(letter),
                _ => folded += &text::fold(letter),
            }
            origins.resize(folded.len(), at as u32..(at + letter.len()) as u32);
        }
        Self { folded, origins, leeway }
    }

    /// Every place where `words` stand, but for those inside a longer word.
    pub fn find(&self, words: &str) -> Vec<Range<usize>> {
        self.touching(words, 0..usize::MAX).collect()
    }

    /// Those of the places that overlap `scope`. Only that part of the text is searched.
    pub fn touching(&self, words: &str, scope: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let needle = Self::new(words, self.leeway).folded.trim().to_owned();
        let folded_at =
            |byte| self.origins.partition_point(|origin| (origin.start as usize) < byte);
        let reach = needle.len().saturating_sub(1);
        let mut from = self.folded.ceil_char_boundary(folded_at(scope.start).saturating_sub(reach));
        let to = self.folded.floor_char_boundary(folded_at(scope.end) + reach);
        let matches = std::iter::from_fn(move || {
            let start = from + self.folded.get(from..to)?.find(&needle)?;
            from = start + needle.len();
            (!needle.is_empty()).then_some(start..from)
        });
        let in_word = |c: char| c.is_alphanumeric() && c < '\u{e00}';
        let splits = move |at| {
            self.folded[..at].ends_with(in_word) && self.folded[at..].starts_with(in_word)
        };
        matches.filter(move |found| !splits(found.start) && !splits(found.end)).map(|found| {
            self.origins[found.start].start as usize..self.origins[found.end - 1].end as usize
        })
    }
}

/// Whether a character completes the letter before it, as where macOS stores `é` as two.
pub fn is_mark(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}' | '\u{1160}'..='\u{11ff}' | '\u{3099}' | '\u{309a}')
}

/// Punctuation that follows a word with no space.
const CLINGING: [char; 11] = [',', '.', ';', ':', '!', '?', '…', '—', '-', ')', '”'];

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

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("the artifact does not have the words {0:?}")]
    Absent(String),
    #[error("the words {0:?} occur {1} times; quote more of the passage")]
    Ambiguous(String, usize),
}

impl Edit {
    pub fn new(find: impl Into<String>, replace: impl Into<String>) -> Self {
        Self { find: find.into(), replace: replace.into(), everywhere: false }
    }

    /// The edit that puts `new` at `place`, with just enough of the words round it to be unique.
    pub fn at(text: &str, place: Range<usize>, new: &str) -> Self {
        let haystack = Haystack::new(text, Leeway::Typography);
        let mut edit = Self::new("", "");
        for reach in [0, 1, 2, 4, 8, 32, 128, usize::MAX] {
            edit = Self::around(text, 0..text.len(), place.clone(), new, reach);
            // `apply` takes white space at either end, and an empty replacement, as hints.
            let is_exact = [&edit.find, &edit.replace]
                .iter()
                .all(|side| !side.is_empty() && side.trim().len() == side.len());
            if is_exact
                && edit.find.contains(char::is_alphanumeric)
                && haystack.find(&edit.find).len() == 1
            {
                break;
            }
        }
        edit
    }

    /// The edit that puts `new` at `place`, with a few words on each side from the same paragraph.
    pub fn in_line(text: &str, place: Range<usize>, new: &str) -> Self {
        let start = text[..place.start].rfind('\n').map_or(0, |at| at + 1);
        let end = text[place.end..].find('\n').map_or(text.len(), |at| place.end + at);
        Self::around(text, start..end, place, new, 5)
    }

    fn around(
        text: &str,
        within: Range<usize>,
        place: Range<usize>,
        new: &str,
        reach: usize,
    ) -> Self {
        let (before, after) = (&text[within.start..place.start], &text[place.end..within.end]);
        let starts: Vec<_> = text::words(before).map(|(at, _)| at).chain([before.len()]).collect();
        let ends = [0].into_iter().chain(text::words(after).map(|(at, word)| at + word.len()));
        let before = &before[starts.iter().rev().nth(reach).copied().unwrap_or(0)..];
        let after = &after[..ends.into_iter().nth(reach).unwrap_or(after.len())];
        Self::new(format!("{before}{}{after}", &text[place]), format!("{before}{new}{after}"))
    }

    fn apply(&self, text: &str) -> Result<String, EditError> {
        let places = Haystack::new(text, Leeway::Typography).find(&self.find);
        let find = &self.find;
        match places.len() {
            0 => return Err(EditError::Absent(find.clone())),
            n if n > 1 && !self.everywhere => return Err(EditError::Ambiguous(find.clone(), n)),
            _ => {}
        }
        // The match leaves out the white space round `find`, so the replacement must too.
        let lead = &find[..find.len() - find.trim_start().len()];
        let new = self.replace.strip_prefix(lead).unwrap_or(&self.replace);
        let new = new.strip_suffix(&find[find.trim_end().len()..]).unwrap_or(new);
        let new = in_style_of(text, &substrate::printable(new));
        // But punctuation that takes the place of that space stands against its neighbour.
        let joins_before = find.starts_with(' ') && self.replace.starts_with(CLINGING);
        let joins_after = find.ends_with(' ') && self.replace.ends_with(['—', '-']);
        let mut text = text.to_owned();
        for mut place in places.into_iter().rev() {
            if joins_before {
                place.start = text[..place.start].trim_end_matches(' ').len();
            }
            if joins_after {
                place.end = text.len() - text[place.end..].trim_start_matches(' ').len();
            }
            text.replace_range(if new.is_empty() { cut(&text, place) } else { place }, &new);
        }
        Ok(text)
    }
}

/// `text` after all of `edits`, or why one does not apply.
pub fn apply(edits: &[Edit], text: &str) -> Result<String, EditError> {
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
            ("a cold day", " cold ", "warm", "a warm day"),
            ("the chair and laid it", " and laid", ", laid", "the chair, laid it"),
            ("late, so go", ", so ", "—", "late—go"),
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
            assert!(
                apply(&[Edit::new(find, "x")], "fog on fog")
                    .unwrap_err()
                    .to_string()
                    .contains(cause)
            );
        }
    }
}
