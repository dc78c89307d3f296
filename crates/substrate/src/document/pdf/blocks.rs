//! Lines become headings, paragraphs and tables. Labels of figures, formulas and listings are left out.

use super::{
    hyphens::Spelling,
    lines::{Line, Sheet, commonest},
};
use crate::{
    pattern,
    text::{is_unspaced, sentences, word_count},
};

pub struct Block {
    pub kind: Kind,
    /// A table has a line for each row, and tabs between its cells.
    pub text: String,
    pub sheet: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Heading(usize),
    Paragraph,
    Item,
    /// A caption or a footnote.
    Aside,
    Table,
    Reference,
}

/// How the running text is set.
#[derive(Clone, Copy)]
pub struct Body {
    pub size: f32,
    /// From one line's top to the next one's.
    leading: f32,
    /// By what share one size may vary, which is much in a scan.
    pub tolerance: f32,
}

impl Body {
    pub fn of(sheets: &[Sheet]) -> Self {
        let lines = || sheets.iter().flat_map(|sheet| &sheet.lines);
        let long = || lines().filter(|line| word_count(&line.text) > 4);
        let tenths = |length: f32| (length * 10.0).round() as i32;
        let (size, share) = commonest(long().map(|line| (tenths(line.size), 1)));
        let size = (size as f32 / 10.0).max(1.0);
        let tolerance = if share * 4 < long().count() { 0.2 } else { 0.07 };
        let steps = lines().zip(lines().skip(1)).filter(|(a, b)| {
            b.top > a.top + size / 2.0 && a.has_size(size, tolerance) && !ends_sentence(&a.text)
        });
        let (leading, _) =
            commonest(steps.map(|(a, b)| ((b.top - a.top).round() as i32, a.text.len())));
        Self { size, leading: (leading as f32).clamp(size, size * 3.0), tolerance }
    }

    /// The lines that stand together in one size, in order.
    pub fn runs<'a>(&self, lines: &'a [Line]) -> Vec<&'a [Line]> {
        let follows = |a: &Line, b: &Line| {
            let step = (b.top - a.top) / (self.leading * a.size / self.size);
            (0.3..1.3).contains(&step)
                && a.overlaps(b)
                && b.has_size(a.size, self.tolerance.max(0.09))
        };
        lines.chunk_by(follows).collect()
    }
}

/// Whether what stands between two spaces is mostly letters, and not a formula or garble.
pub fn is_word(token: &str) -> bool {
    let letters = token.chars().filter(|c| c.is_alphabetic()).count();
    letters >= 2 && letters * 2 >= token.chars().count() && !token.contains('\u{fffd}')
}

fn is_wordy(text: &str) -> bool {
    let tokens = text.split_whitespace().filter(|token| token.chars().count() > 1);
    let (good, all) =
        tokens.fold((0, 0), |(good, all), t| (good + usize::from(is_word(t)), all + 1));
    good > 0 && good * 10 >= all * 6
}

fn ends_sentence(text: &str) -> bool {
    text.trim_end_matches(['"', '”', '’', ')', '」'])
        .ends_with(['.', '?', '!', ':', '。', '？', '！'])
}

/// Whether these lines are running text.
pub fn is_prose(lines: &[Line]) -> bool {
    let text = lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join(" ");
    let (words, gaps) = (word_count(&text), text.matches('\t').count());
    let is_full = lines.len() > 1 && words >= 4 * lines.len();
    is_wordy(&text)
        && gaps * 10 <= words + 5
        && words >= 3 * lines.len()
        && (is_full || ends_sentence(&text))
}

fn bullet(text: &str) -> Option<&str> {
    text.strip_prefix(['•', '◦', '▪', '●', '■', '\u{f0b7}', '\u{f0a7}'])
        .or(text.strip_prefix("– "))
        .map(str::trim_start)
}

/// The depth of a heading's number, and its words.
fn numbered(text: &str) -> Option<(usize, &str)> {
    let found =
        pattern!(r"^(\d{1,2}(?:\.\d{1,2})*\.?|[IVX]+\.|[A-H](?:\.\d)+\.?|[A-H]\.)\s+(\p{Lu}.*)")
            .captures(text)?;
    let number = found.get(1)?.as_str().trim_end_matches('.');
    let is_letter = number.len() == 1 && ("A"..="H").contains(&number);
    Some((number.split('.').count() + usize::from(is_letter), found.get(2)?.as_str()))
}

/// The words that open a paragraph and that only a gap parts from its first sentence.
fn run_in_heading(line: &Line) -> Option<&str> {
    let (heading, rest) = line.text.split_once('\t')?;
    let is_title =
        word_count(heading) < 7 && is_wordy(heading) && heading.ends_with(char::is_alphanumeric);
    (is_title && [heading, rest].iter().all(|part| part.starts_with(char::is_uppercase)))
        .then_some(heading)
}

fn is_caption(text: &str) -> bool {
    pattern!(r"^(?i:fig(?:ure|ura|\.)?|tab(?:le|la)|algorithm|listing|图|表)\s?[\dIVX]+(?:[.-]\d+)?(?:[:.|]\s|\s+[^\p{Ll}\s(]|$)").is_match(text)
}

/// Whether it opens the terms that a publisher files the paper under.
fn is_keywords(text: &str) -> bool {
    let labels =
        ["keywords", "key words", "index terms", "general terms", "ccs concepts", "palabras clave"];
    let lower = text.to_lowercase().replace(" and phrases", "");
    let rest = labels
        .iter()
        .chain(&["categories and subject descriptors"])
        .find_map(|l| lower.strip_prefix(l));
    text.starts_with(char::is_uppercase)
        && rest.is_some_and(|rest| !rest.trim_start().starts_with(char::is_alphabetic))
}

fn is_reference_list(heading: &str) -> bool {
    let words = heading.replace(|c: char| !c.is_alphabetic(), "").to_lowercase();
    let names =
        ["references", "referencesandnotes", "bibliography", "literaturecited", "workscited"];
    let others = [
        "referencias",
        "bibliografía",
        "références",
        "literatur",
        "literaturverzeichnis",
        "参考文献",
    ];
    names.contains(&words.as_str()) || others.contains(&words.as_str())
}

/// Splits a run where a line was left short, or the next is indented after a full stop.
fn paragraphs(run: &[Line]) -> impl Iterator<Item = (&[Line], bool)> {
    let edge = run.iter().map(|line| line.right).fold(0.0, f32::max);
    let is_short = move |line: &Line, word: f32| edge - line.right > word + line.size * 2.0;
    let goes_on = move |a: &Line, b: &Line| {
        let word = b.words.first().map_or(0.0, |word| word.right - word.left);
        let word = if b.text.starts_with(is_unspaced) { 0.0 } else { word };
        let is_indented = ends_sentence(&a.text) && b.left > a.left + a.size * 0.6;
        let is_heading = !b.has_size(a.size, 0.02) && numbered(&a.text).is_some();
        let is_new = !b.text.starts_with(char::is_lowercase)
            && (is_short(a, word) || is_indented || is_heading);
        let is_row = |line: &Line| line.text.matches('\t').count() > 1;
        (is_row(a) && is_row(b)) || !(is_new || bullet(&b.text).is_some() || is_row(a) != is_row(b))
    };
    run.chunk_by(goes_on)
        .map(move |lines| (lines, lines.last().is_some_and(|l| !is_short(l, l.size * 4.0))))
}

pub fn read(sheets: &[Sheet], body: &Body, spelling: &Spelling) -> Vec<Block> {
    let mut reader = Reader {
        body,
        spelling,
        blocks: Vec::new(),
        open: None,
        headings: Vec::new(),
        references: None,
    };
    for (index, sheet) in sheets.iter().enumerate() {
        reader.sheet(index, &sheet.lines);
    }
    reader.blocks
}

struct Reader<'a> {
    body: &'a Body,
    spelling: &'a Spelling,
    blocks: Vec<Block>,
    /// The paragraph that a column's end or a figure may have cut off.
    open: Option<usize>,
    /// Lines that are headings if text follows them.
    headings: Vec<Block>,
    /// The size of the reference list's heading, while in that list.
    references: Option<f32>,
}

impl Reader<'_> {
    fn sheet(&mut self, sheet: usize, all: &[Line]) {
        let Body { size, tolerance, .. } = *self.body;
        let has_table = all
            .iter()
            .any(|line| line.text.to_lowercase().starts_with("tab") && is_caption(&line.text));
        for run in self.body.runs(all) {
            if self.references.is_some_and(|size| !self.ends_references(run, size)) {
                self.list(sheet, run);
                continue;
            }
            self.references = None;
            let mut done = 0;
            for (lines, is_full) in paragraphs(run) {
                done += lines.len();
                let text = self.spelling.join(lines.iter().map(|line| line.text.as_str()));
                let (first, block) = (&lines[0], |kind, text| Block { kind, text, sheet });
                let is_body = first.has_size(size, tolerance);
                let is_above_body = |other: &Line| {
                    other.top > first.top
                        && other.overlaps(first)
                        && other.has_size(size, tolerance)
                        && word_count(&other.text) > 4
                };
                let rows = lines.iter().filter(|line| line.text.contains('\t')).count();
                if is_reference_list(&text) {
                    (self.references, self.open) = (Some(first.size), None);
                    self.list(sheet, &run[done..]);
                    break;
                } else if text.contains(".....") || text.contains(". . . . .") {
                    // A table of contents.
                    self.headings.clear();
                } else if is_keywords(&text)
                    || self.headings.last().is_some_and(|h| is_keywords(&h.text))
                {
                    // Under a heading of their own, the next paragraph holds them.
                    let is_heading = self.heading_level(lines, &text, run.len()).is_some();
                    self.headings = Vec::from_iter(
                        (is_heading && is_keywords(&text)).then(|| block(Kind::Heading(4), text)),
                    );
                } else if is_caption(&first.text) {
                    self.blocks.push(block(Kind::Aside, text));
                } else if let Some(level) = self.heading_level(lines, &text, run.len()) {
                    self.headings.push(block(Kind::Heading(level), text));
                } else if let Some(item) = bullet(&text).filter(|item| is_wordy(item)) {
                    self.push(block(Kind::Item, item.to_owned()), is_full);
                } else if rows == lines.len()
                    && (has_table || (rows > 2 && is_body))
                    && text.contains(char::is_alphabetic)
                    && first.size > size * 0.6
                {
                    self.table(block(
                        Kind::Table,
                        lines.iter().map(|l| l.text.as_str()).collect::<Vec<_>>().join("\n"),
                    ));
                } else if !(is_prose(lines) || is_body && self.is_fragment(lines, &text, all)) {
                    self.headings.clear();
                } else if first.size > size * (1.0 - tolerance)
                    || (first.size > size * 0.75
                        && (!self.headings.is_empty() || all.iter().any(is_above_body))
                        && lines.len() > 1)
                {
                    let heading = run_in_heading(first)
                        .and_then(|heading| Some((heading, text.strip_prefix(heading)?)));
                    self.headings.extend(
                        heading.map(|(heading, _)| block(Kind::Heading(4), heading.to_owned())),
                    );
                    self.push(
                        block(
                            Kind::Paragraph,
                            heading.map_or(&*text, |(_, rest)| rest.trim()).to_owned(),
                        ),
                        is_full,
                    );
                } else if !self.blocks.iter().all(|block| block.sheet == sheet)
                    && !all.iter().any(is_above_body)
                {
                    // On the first page, small print is about rights, funds and addresses.
                    self.blocks.push(block(Kind::Aside, text));
                }
            }
        }
    }

    /// Whether a line too short to judge ends the open paragraph, or starts one at a column's foot.
    fn is_fragment(&self, lines: &[Line], text: &str, all: &[Line]) -> bool {
        let ends_open =
            self.open.is_some() && text.starts_with(char::is_lowercase) && ends_sentence(text);
        let is_flush = |other: &&Line| (other.right - lines[0].right).abs() < 1.0;
        let fills_column = word_count(text) > 5 && all.iter().filter(is_flush).count() > 5;
        lines.len() == 1
            && !lines[0].text.contains('\t')
            && is_wordy(text)
            && (ends_open || fills_column)
    }

    fn heading_level(&self, lines: &[Line], text: &str, run: usize) -> Option<usize> {
        let (first, Body { size, tolerance, .. }) = (&lines[0], *self.body);
        let (depth, words) =
            numbered(text).map_or((None, text), |(depth, words)| (Some(depth), words));
        let is_large = first.size > size * (1.0 + tolerance);
        let is_alone = run == lines.len() && (lines.len() == 1 || depth.is_some());
        let is_other_face = !first.has_size(size, 0.002) && tolerance < 0.1;
        let stands_out = is_large
            || depth.is_some()
            || !words.contains(char::is_lowercase)
            || is_alone
            || is_other_face;
        let is_title = lines.len() <= 2 + usize::from(is_large)
            && word_count(words) <= if is_large || depth.is_some() { 16 } else { 7 }
            && words.starts_with(|c: char| c.is_uppercase() || is_unspaced(c))
            && !words.ends_with(['.', ',', ';', ':', '-', '。'])
            && !words.contains(['=', '@'])
            && first.text.rfind('\t').is_none_or(|at| at < 3 || depth.is_some() && at < 10)
            && is_wordy(words);
        (stands_out && is_title && first.size > size * 0.78).then(|| {
            depth.unwrap_or(if is_large || !words.contains(char::is_lowercase) { 1 } else { 4 })
        })
    }

    fn push(&mut self, mut block: Block, is_full: bool) {
        let is_sequel = block.text.starts_with(char::is_lowercase);
        // Between the halves of a sentence, a line that looked like a heading was a label.
        let is_cut = |at: &usize| {
            is_sequel || (self.headings.is_empty() && !ends_sentence(&self.blocks[*at].text))
        };
        let open = self.open.filter(|at| block.kind == Kind::Paragraph && is_cut(at));
        let headings = std::mem::take(&mut self.headings);
        if let Some(at) = open {
            // A sentence belongs to the page on which it starts.
            let same_page = self.blocks[at].sheet == block.sheet;
            let end = sentences(&block.text)
                .first()
                .filter(|_| !same_page)
                .map_or(block.text.len(), |first| first.end);
            let rest = block.text.split_off(end).trim().to_owned();
            self.blocks[at].text = self.spelling.join([&*self.blocks[at].text, &block.text]);
            if rest.is_empty() {
                self.open = is_full.then_some(at);
                return;
            }
            block.text = rest;
        } else if !is_sequel {
            let last = headings.len().saturating_sub(1);
            let is_sure =
                |(at, heading): &(usize, Block)| *at == last || numbered(&heading.text).is_some();
            self.blocks.extend(
                headings.into_iter().enumerate().filter(is_sure).map(|(_, heading)| heading),
            );
        }
        self.open = is_full.then_some(self.blocks.len());
        self.blocks.push(block);
    }

    fn table(&mut self, rows: Block) {
        self.blocks
            .extend(self.headings.drain(..).filter(|heading| numbered(&heading.text).is_some()));
        match self
            .blocks
            .last_mut()
            .filter(|last| last.kind == Kind::Table && last.sheet == rows.sheet)
        {
            Some(table) => table.text += &format!("\n{}", rows.text),
            None => self.blocks.push(rows),
        }
    }

    /// An appendix has a heading as large as the list's own, and no entry has that shape.
    fn ends_references(&self, run: &[Line], size: f32) -> bool {
        let text = self.spelling.join(run.iter().map(|line| line.text.as_str()));
        let is_larger = size > self.body.size * (1.0 + self.body.tolerance);
        let is_named = text.to_lowercase().starts_with("append") || numbered(&text).is_some();
        run[0].size > size * 0.97
            && (is_larger || is_named)
            && self.heading_level(run, &text, run.len()).is_some()
    }

    /// An entry starts with its number, or else further left than the line after or before it.
    fn list(&mut self, sheet: usize, run: &[Line]) {
        self.headings.clear();
        let has_mark = |text: &str| {
            let mark = text.split_whitespace().next().unwrap_or_default();
            (mark.starts_with('[') && mark.ends_with(']') && !mark.contains("line"))
                || mark.strip_suffix('.').is_some_and(|number| number.parse::<u8>().is_ok())
        };
        let margin = run.iter().map(|line| line.left).fold(f32::MAX, f32::min);
        let is_flush = |line: &Line| line.left < margin + line.size * 0.4;
        let hangs = !run.iter().all(is_flush);
        for (at, line) in run.iter().enumerate() {
            let last = self.blocks.last_mut().filter(|last| last.kind == Kind::Reference);
            let is_new = |last: &&mut Block| match has_mark(&last.text) {
                true => has_mark(&line.text),
                false => {
                    if hangs {
                        is_flush(line)
                    } else {
                        at == 0
                    }
                }
            };
            match last.filter(|last| !is_new(last)) {
                Some(last) => last.text = self.spelling.join([&*last.text, &line.text]),
                None => self.blocks.push(Block {
                    kind: Kind::Reference,
                    text: line.text.replace('\t', " "),
                    sheet,
                }),
            }
        }
    }
}
