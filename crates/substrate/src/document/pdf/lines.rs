//! The word boxes that `pdftotext -raw -bbox` prints, as lines in the order in which they were set.
//!
//! Poppler gives a word the height of its font, so heights tell sizes, and often faces, apart.

use std::collections::BTreeMap;

use unicode_normalization::UnicodeNormalization;

use crate::text::{
    is_unspaced,
    prose::{is_citation, subscript, superscript},
};

/// What a document's properties and its pages hold.
#[derive(Default)]
pub struct Layout {
    pub title: String,
    pub author: String,
    pub sheets: Vec<Sheet>,
}

#[derive(Default)]
pub struct Sheet {
    pub lines: Vec<Line>,
    /// The words that run up a margin or an axis.
    pub sideways: String,
}

#[derive(Clone, Default)]
pub struct Word {
    pub text: String,
    pub left: f32,
    pub right: f32,
    pub top: f32,
    pub bottom: f32,
}

/// Words on one baseline. The box is that of the ordinary ones.
#[derive(Clone, Default)]
pub struct Line {
    pub words: Vec<Word>,
    /// With a tab for a gap as wide as that between two cells.
    pub text: String,
    pub left: f32,
    pub right: f32,
    pub top: f32,
    pub size: f32,
}

impl Layout {
    pub fn parse(xhtml: &str) -> Self {
        let (mut layout, mut words) = (Self::default(), Vec::new());
        for line in xhtml.lines().map(str::trim) {
            let between = |start, end| line.strip_prefix(start)?.strip_suffix(end);
            if let Some(word) = between("<word ", "</word>") {
                words.extend(Word::parse(word));
            } else if line == "</page>" {
                layout.sheets.push(Sheet::new(std::mem::take(&mut words)));
            } else if let Some(title) = between("<title>", "</title>") {
                layout.title = unescape(title);
            } else if let Some(author) = between("<meta name=\"Author\" content=\"", "\"/>") {
                layout.author = unescape(author);
            }
        }
        layout
    }
}

fn unescape(text: &str) -> String {
    if !text.contains('&') {
        return text.to_owned();
    }
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&#34;", "\"")];
    let entities = entities.into_iter().chain([("&apos;", "'"), ("&amp;", "&")]);
    entities.fold(text.to_owned(), |text, (entity, c)| text.replace(entity, c))
}

impl Word {
    fn parse(element: &str) -> Option<Self> {
        let (attributes, text) = element.split_once('>')?;
        let mut values = attributes.split('"').skip(1).step_by(2).map(|value| value.parse().ok());
        let [left, top, right, bottom] = [(); 4].map(|()| values.next().flatten());
        let text = unescape(text).replace(char::is_control, "\u{fffd}");
        Some(Self { text, left: left?, top: top?, right: right?, bottom: bottom? })
    }

    pub fn height(&self) -> f32 {
        self.bottom - self.top
    }

    pub fn number(&self) -> Option<u32> {
        self.text.parse().ok()
    }
}

impl Sheet {
    /// From tesseract's table. Its boxes hug the ink of a page that may be askew, so each line is
    /// set level, and in the page's usual size unless it plainly has another.
    pub fn scanned(table: &str) -> Self {
        let word = |row: &str| {
            let cells: Vec<_> = row.split('\t').collect();
            let [left, top, width, height] =
                [6, 7, 8, 9].map(|at| Some(cells.get(at)?.parse::<f32>().ok()? / 4.0));
            let text = cells.get(11).filter(|text| !text.trim().is_empty())?.to_string();
            Some((
                cells[2..5].join(" "),
                Word {
                    text,
                    left: left?,
                    right: left? + width?,
                    top: top?,
                    bottom: top? + height?,
                },
            ))
        };
        let mut words: Vec<_> = table.lines().filter_map(word).collect();
        let height = |line: &[(String, Word)]| {
            line.iter().map(|(_, word)| word.height()).fold(0.0, f32::max)
        };
        let heights =
            words.chunk_by(|a, b| a.0 == b.0).map(|line| (height(line) as i32, line.len()));
        let usual = commonest(heights).0 as f32 + 0.5;
        for line in words.chunk_by_mut(|a, b| a.0 == b.0) {
            let is_usual = line.len() < 3 || (0.6..1.4).contains(&(height(line) / usual));
            let size = if is_usual { usual } else { height(line) };
            let middle = line.iter().map(|(_, word)| word.top + word.bottom).sum::<f32>()
                / (2 * line.len()) as f32;
            line.iter_mut().for_each(|(_, word)| {
                (word.top, word.bottom) = (middle - size / 2.0, middle + size / 2.0)
            });
        }
        Self::new(words.into_iter().map(|(_, word)| word).collect())
    }

    fn new(mut words: Vec<Word>) -> Self {
        let place = |word: &Word| (word.left as i32, word.right as i32);
        let is_tall = |word: &&Word| {
            word.text.chars().count() > 4 && word.height() > 1.6 * (word.right - word.left)
        };
        let upright: Vec<_> = words.iter().filter(is_tall).map(place).collect();
        let sideways = words.extract_if(.., |word| upright.contains(&place(word)));
        let sideways = sideways.map(|word| word.text).collect::<Vec<_>>().join(" ");
        // Some programs make bold by printing twice.
        words.dedup_by(|b, a| a.text == b.text && (a.left - b.left).hypot(a.top - b.top) < 1.0);
        remove_line_numbers(&mut words);

        let mut groups: Vec<Vec<Word>> = Vec::new();
        for word in words {
            match groups.last_mut().filter(|group| continues(group, &word)) {
                Some(group) => group.push(word),
                None => groups.push(vec![word]),
            }
        }
        Self { lines: in_columns(groups).into_iter().map(Line::new).collect(), sideways }
    }
}

fn continues(line: &[Word], word: &Word) -> bool {
    // A word and not a symbol, whose box can reach into the next line.
    let recent = line.iter().rev().take(6).max_by_key(|word| word.text.chars().count().min(3));
    let (Some(level), Some(last)) = (recent, line.last()) else { return false };
    let shared = level.bottom.min(word.bottom) - level.top.max(word.top);
    shared > 0.3 * level.height().min(word.height()) && word.left > last.left - level.height()
}

/// Takes out each column of evenly rising numbers that the text does not cross.
fn remove_line_numbers(words: &mut Vec<Word>) {
    let mut numbers: Vec<_> = words.iter().filter(|word| word.number().is_some()).collect();
    numbers.sort_by(|a, b| a.left.total_cmp(&b.left));
    let mut margins = Vec::new();
    for column in numbers.chunk_by_mut(|a, b| b.left < a.right).filter(|column| column.len() > 3) {
        let span = column[0].left..column.iter().map(|word| word.right).fold(0.0, f32::max);
        column.sort_by(|a, b| a.top.total_cmp(&b.top));
        let rises = |pair: &&[&Word]| {
            [1, 5, 10].iter().any(|step| pair[0].number().map(|n| n + step) == pair[1].number())
        };
        let within = words.iter().filter(|word| word.left < span.end && word.right > span.start);
        if column.windows(2).filter(rises).count() * 3 >= column.len() * 2
            && within.count() <= column.len() + column.len() / 8
        {
            margins.push(span);
        }
    }
    words.retain(|word| word.number().is_none() || !margins.iter().any(|m| m.contains(&word.left)));
}

/// Printer drivers set both columns of a page line by line. This puts the left one first.
fn in_columns(lines: Vec<Vec<Word>>) -> Vec<Vec<Word>> {
    let gutter = |line: &Vec<Word>| {
        let is_gap = |at: &usize| line[*at].left - line[at - 1].right > line[*at].height();
        (5..line.len().saturating_sub(4)).find(is_gap).map(|at| line[at].left.round() as i32)
    };
    let (edge, count) = commonest(lines.iter().filter_map(gutter).map(|edge| (edge, 1)));
    if count < 10 || count * 2 < lines.len() {
        return lines;
    }
    let edge = edge as f32 - 2.0;
    let (mut left, mut right) = (Vec::new(), Vec::new());
    for mut line in lines {
        let cut = line.iter().position(|word| word.right > edge - 4.0);
        if let Some(cut) = cut.filter(|&at| line[at].left > edge) {
            right.push(line.split_off(cut));
        }
        left.extend((!line.is_empty()).then_some(line));
    }
    [left, right].concat()
}

/// The key with the greatest sum of weights, and that sum.
pub fn commonest(weighed: impl Iterator<Item = (i32, usize)>) -> (i32, usize) {
    let mut sums = BTreeMap::new();
    weighed.for_each(|(key, weight)| *sums.entry(key).or_default() += weight);
    sums.into_iter().max_by_key(|(_, sum)| *sum).unwrap_or_default()
}

impl Line {
    pub fn new(words: Vec<Word>) -> Self {
        let letters = |word: &Word| word.text.chars().filter(|c| c.is_alphanumeric()).count();
        let tenths = |word: &Word| (word.height() * 10.0).round() as i32;
        let (usual, _) = commonest(words.iter().map(|word| (tenths(word), letters(word))));
        let model = words.iter().filter(|word| tenths(word) == usual).max_by_key(|w| letters(w));
        let (top, size) = model.map_or((0.0, 1.0), |word| (word.top, word.height().max(1.0)));
        let left = words.first().map_or(0.0, |word| word.left);
        let right = words.iter().map(|word| word.right).fold(left, f32::max);
        let mut line = Self { words, text: String::new(), left, right, top, size };
        line.text = line.spelled(false);
        line
    }

    pub fn is_raised(&self, word: &Word) -> bool {
        let is_mark = !word.text.contains(char::is_alphanumeric);
        let rise = (self.top + self.size - word.bottom) / self.size;
        (word.height() < self.size * 0.9 && rise > 0.2)
            || (is_mark && word.text.contains(['∗', '†', '‡', '⋆']) && word.top < self.top - 1.0)
    }

    /// The text. In a byline, whatever is raised or stands a little apart parts two pieces.
    pub fn spelled(&self, is_byline: bool) -> String {
        let gap = |pair: &[Word]| (pair[1].left - pair[0].right) / self.size;
        let mut spaces: Vec<_> = self.words.windows(2).map(gap).filter(|gap| *gap > 0.09).collect();
        spaces.sort_by(f32::total_cmp);
        // Justified text has wide or narrow spaces, but all alike.
        let usual = spaces
            .get(spaces.len() / 3)
            .filter(|gap| **gap < 1.6 && spaces.len() > 1)
            .map_or(0.0, |gap| *gap);
        let wide =
            if is_byline { f32::max(0.65, usual * 1.6) } else { f32::max(1.05, usual * 2.2) };
        let (mut text, mut at) = (String::new(), 0_usize);
        for run in self.words.chunk_by(|a, b| self.is_raised(a) && self.is_raised(b)) {
            let (first, gap) = (&run[0], at.checked_sub(1).map_or(0.0, |i| gap(&self.words[i..])));
            at += run.len();
            let written: String = run.iter().map(|word| word.text.as_str()).collect();
            let is_small = first.height() < self.size * 0.9;
            if self.is_raised(first) {
                let after = self.words.get(at).map_or("", |word| &word.text);
                if is_byline {
                    text.push('\t');
                } else if written.contains(char::is_alphanumeric) || written.contains(['+', '−'])
                {
                    let is_note =
                        text.is_empty() || is_citation(&text, &written, &format!(" {after}"));
                    text += &if is_note { String::new() } else { superscript(&written) };
                }
            } else if is_small && gap < 0.15 && first.bottom > self.top + self.size * 1.03 {
                text += &subscript(&written);
            } else {
                let is_joined = text.ends_with(is_unspaced) && written.starts_with(is_unspaced);
                match gap {
                    // Justified text stretches most after a stop.
                    gap if gap > wide
                        && (is_byline || gap > usual * 4.5 || !text.ends_with(['.', ':', ','])) =>
                    {
                        text.push('\t')
                    }
                    gap if gap > (usual * 0.55).clamp(0.09, 0.18) && !is_joined => text.push(' '),
                    _ => {}
                }
                text += &written;
            }
        }
        tidy(text.trim())
    }

    pub fn has_size(&self, size: f32, tolerance: f32) -> bool {
        (self.size / size - 1.0).abs() <= tolerance
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.left < other.right && other.left < self.right
    }
}

/// Undoes ligatures, and joins the accents that TeX sets before their letters.
fn tidy(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    let accents =
        [('´', '\u{301}'), ('¨', '\u{308}'), ('˜', '\u{303}'), ('ˆ', '\u{302}'), ('ˇ', '\u{30c}')];
    let (mut tidied, mut chars) = (String::new(), text.chars().peekable());
    while let Some(c) = chars.next() {
        let accent = accents.iter().find(|(apart, _)| *apart == c);
        match accent.and_then(|(_, joined)| Some([chars.next_if(|c| c.is_alphabetic())?, *joined]))
        {
            Some(accented) => tidied.extend(accented),
            None if ('\u{fb00}'..='\u{fb06}').contains(&c) => tidied.extend(c.nfkc()),
            None => tidied.push(c),
        }
    }
    let dotted = |text: String, accent| text.replace(&format!("ı{accent}"), &format!("i{accent}"));
    ('\u{300}'..='\u{308}').fold(tidied, dotted).nfc().collect()
}
