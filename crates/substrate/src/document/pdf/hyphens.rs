//! Joining lines. A hyphen at a line's end stays or goes by how the document spells elsewhere.

use std::collections::BTreeSet;

use crate::text::is_unspaced;

/// Endings that make the second half of a broken word.
const SUFFIXES: &str = "tion sion ment ness ture tive ance ence ical ally ity ous ción";

pub struct Spelling {
    /// In lower case: every word and compound that no line end broke.
    words: BTreeSet<String>,
}

fn is_in_word(c: char) -> bool {
    c.is_alphabetic() || c == '-'
}

fn first_word(line: &str) -> &str {
    line.split(|c| !is_in_word(c)).next().unwrap_or_default()
}

fn last_word(line: &str) -> &str {
    line.rsplit(|c| !is_in_word(c)).next().unwrap_or_default()
}

impl Spelling {
    pub fn of<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let (mut words, mut is_broken) = (BTreeSet::new(), false);
        for line in lines.map(str::to_lowercase) {
            let mut all = line.split(|c| !is_in_word(c));
            if std::mem::replace(&mut is_broken, line.ends_with('-')) {
                all.next();
            }
            if is_broken {
                all.next_back();
            }
            for word in all.flat_map(|word| word.split('-').chain([word])) {
                if !words.contains(word) {
                    words.insert(word.to_owned());
                }
            }
        }
        Self { words }
    }

    pub fn join<'a>(&self, lines: impl IntoIterator<Item = &'a str>) -> String {
        let mut text = String::new();
        for line in lines {
            let before = text.chars().rev().nth(1).unwrap_or(' ');
            if text.ends_with('\u{ad}') || (text.ends_with('-') && self.is_one_word(&text, line)) {
                text.pop();
            } else if text.ends_with(['-', '‐', '–', '—', '/']) && before != ' ' {
                // As in "short- and long-term".
                if text.ends_with('-') && ["and", "or"].contains(&first_word(line)) {
                    text.push(' ');
                }
            } else if !(text.is_empty()
                || text.ends_with(is_unspaced)
                || line.starts_with(is_unspaced))
            {
                text.push(' ');
            }
            text += line;
        }
        text.replace('\t', " ")
    }

    fn is_one_word(&self, text: &str, next: &str) -> bool {
        let (before, after) = (last_word(text).to_lowercase(), first_word(next).to_lowercase());
        let left = before.rsplit('-').nth(1).unwrap_or_default();
        let right = after.split('-').next().unwrap_or_default();
        let has = |word: &str| self.words.contains(word);
        // Enough of a word for its other forms to vouch for it.
        let begins = |start: String| {
            self.words.range(start.clone()..).next().is_some_and(|w| w.starts_with(&start))
        };
        let ends = |end: &str| {
            self.words
                .iter()
                .any(|word| word.len() > end.len() && !word.contains('-') && word.ends_with(end))
        };
        let stub = &right[..right.floor_char_boundary(4)];
        if left.is_empty() || right.is_empty() || has(&format!("{left}-{right}")) {
            return has(&format!("{left}{right}")) && !left.is_empty() && !right.is_empty();
        }
        if begins(format!("{left}{stub}")) {
            return true;
        }
        let is_word = |part: &str| part.len() > 2 && has(part);
        let is_in_chain = before.len() > left.len() + 1 || after.len() > right.len();
        // A short text shows few of its words twice, so there a long half may be a word too.
        let may_be_words = has(left) || has(right) || self.words.len() < 600;
        let is_suffix = ends(right) || SUFFIXES.split(' ').any(|suffix| right.contains(suffix));
        let is_compound = !next.starts_with(char::is_lowercase)
            || (is_word(left) && is_word(right))
            || (is_in_chain && (has(left) || has(right)))
            || (left.len() > 3 && right.len() > 3 && may_be_words && !is_suffix);
        !is_compound
    }
}
