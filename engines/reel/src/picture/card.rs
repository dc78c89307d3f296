//! Sets one card as a stack of lines, each as large as its words deserve and the stage allows.

use std::ops::Range;

use substrate::{Result, pattern};
use unicode_segmentation::UnicodeSegmentation;

use super::sprite::{Rect, Sprite};
use super::typeset::{Setting, Typesetter};
use crate::script::{Script, Tone, is_year};

const TRACKING: f32 = -0.002;
/// A line's room above and below its baseline, in ems.
const ASCENT: f32 = 0.87;
const DESCENT: f32 = 0.23;
/// A token of more characters than this may be broken across lines.
const BREAKABLE: usize = 13;
/// Up to this many pieces, every arrangement is tried.
const MOST_TRIED: usize = 9;

/// A card, drawn and placed.
pub struct Card {
    pub words: Range<usize>,
    pub rows: Vec<Row>,
    pub pieces: Vec<Piece>,
}

/// One line of a card.
pub struct Row {
    /// As wide as its ink and as high as its line.
    pub area: Rect,
    pub size: f32,
}

/// A word, or the part of a broken word that is on one line.
pub struct Piece {
    pub word: usize,
    /// The bytes of the text that it shows.
    pub span: Range<usize>,
    pub row: usize,
    pub sprite: Sprite,
}

/// A stretch of a word that is never broken.
#[derive(Clone)]
struct Atom {
    word: usize,
    tone: Tone,
    span: Range<usize>,
    /// In ems.
    width: f32,
}

impl Card {
    pub fn set(
        typesetter: &mut Typesetter,
        script: &Script,
        words: Range<usize>,
        stage: Rect,
        centred: bool,
    ) -> Result<Self> {
        let setting = Setting::of(&script.text, TRACKING);
        let mut atoms = Vec::new();
        for (word, shown) in words.clone().zip(&script.words[words.clone()]) {
            // A year dates a finding, and is not to be larger than its figure.
            let tone =
                if is_year(&script.text[shown.span.clone()]) { Tone::Name } else { shown.tone };
            for span in break_points(&script.text, shown.span.clone()) {
                let width = typesetter.shape(&script.text[span.clone()], setting)?.width;
                atoms.push(Atom { word, tone, span, width });
            }
        }
        let lines = arrange(&atoms, stage);
        let mut sizes = sizes(&lines, stage);
        // Advances only predict the ink; accents, swashes and other scripts can reach further.
        loop {
            let mut card = Self::stack(typesetter, script, &lines, &sizes, setting)?;
            let ink = card.area();
            let excess = (ink.width() as f32 / stage.width() as f32)
                .max(ink.height() as f32 / stage.height() as f32);
            if excess <= 1.0 || sizes.iter().all(|size| *size < 2.0) {
                card.words = words;
                card.place(stage, centred, setting.right_to_left);
                return Ok(card);
            }
            sizes.iter_mut().for_each(|size| *size *= 0.99 / excess);
        }
    }

    pub fn area(&self) -> Rect {
        Rect::round(self.rows.iter().map(|row| row.area))
    }

    /// Draws the lines one under another, from the origin.
    fn stack(
        typesetter: &mut Typesetter,
        script: &Script,
        lines: &[&[Atom]],
        sizes: &[f32],
        setting: Setting,
    ) -> Result<Self> {
        let mut card = Self { words: 0..0, rows: Vec::new(), pieces: Vec::new() };
        for (row, (atoms, &size)) in lines.iter().zip(sizes).enumerate() {
            let whole = extent(atoms);
            let text = &script.text[whole.clone()];
            let line = typesetter.shape(text, setting)?;
            let mut pieces = Vec::new();
            for atoms in atoms.chunk_by(|a, b| a.word == b.word) {
                let span = extent(atoms);
                let sprite = typesetter.draw(
                    text,
                    &line,
                    span.start - whole.start..span.end - whole.start,
                    size,
                )?;
                pieces.push(Piece { word: atoms[0].word, span, row, sprite });
            }
            let ink = Rect::round(pieces.iter().map(|piece| piece.sprite.area));
            let area = Rect {
                top: ink.top.min(-(size * ASCENT) as i32),
                bottom: ink.bottom.max((size * DESCENT) as i32),
                ..ink
            };
            let shift =
                (-area.left, card.rows.last().map_or(0, |above| above.area.bottom) - area.top);
            pieces
                .iter_mut()
                .for_each(|piece| piece.sprite.area = piece.sprite.area.shifted(shift));
            card.pieces.extend(pieces);
            card.rows.push(Row { area: area.shifted(shift), size });
        }
        Ok(card)
    }

    fn place(&mut self, stage: Rect, centred: bool, right_to_left: bool) {
        let down = stage.top + (stage.height() - self.area().bottom) / 2;
        for (index, row) in self.rows.iter_mut().enumerate() {
            let spare = stage.width() - row.area.width();
            let shift = (
                stage.left
                    + if centred {
                        spare / 2
                    } else if right_to_left {
                        spare
                    } else {
                        0
                    },
                down,
            );
            row.area = row.area.shifted(shift);
            for piece in self.pieces.iter_mut().filter(|piece| piece.row == index) {
                piece.sprite.area = piece.sprite.area.shifted(shift);
            }
        }
    }
}

fn extent(atoms: &[Atom]) -> Range<usize> {
    atoms.first().map_or(0, |atom| atom.span.start)..atoms.last().map_or(0, |atom| atom.span.end)
}

/// Cuts a long token after its hyphens and the like, failing that between capitals. One with no such joint shrinks.
fn break_points(text: &str, word: Range<usize>) -> Vec<Range<usize>> {
    let cut = |spans: Vec<Range<usize>>, longer_than: usize, ends: &dyn Fn(&str) -> Vec<usize>| {
        let mut parts = Vec::new();
        for span in spans {
            let token = &text[span.clone()];
            let ends =
                if token.graphemes(true).count() > longer_than { ends(token) } else { Vec::new() };
            let mut start = span.start;
            for end in ends.into_iter().map(|end| span.start + end) {
                if end - start >= 3 && span.end - end >= 3 {
                    parts.push(start..end);
                    start = end;
                }
            }
            parts.push(start..span.end);
        }
        parts
    };
    let spans = cut(vec![word], BREAKABLE, &|token| {
        let joints = pattern!(r"([-–—/_\[=+]+|\pL\.)[\pL\pN$€£]").captures_iter(token);
        joints.filter_map(|found| Some(found.get(1)?.end())).collect()
    });
    cut(spans, 18, &|token| {
        let capitals = token.match_indices(char::is_uppercase).map(|(at, _)| at);
        capitals.filter(|at| token[..*at].ends_with(char::is_lowercase)).collect()
    })
}

/// The line breaks that let the words that matter be largest.
fn arrange(atoms: &[Atom], stage: Rect) -> Vec<&[Atom]> {
    let options: Vec<Vec<&[Atom]>> = if atoms.len() <= MOST_TRIED {
        let with_breaks = |breaks: usize| {
            let mut index = 0;
            atoms.split_inclusive(|_| (breaks >> index & 1 == 1, index += 1).0).collect()
        };
        (0..1 << atoms.len().saturating_sub(1)).map(with_breaks).collect()
    } else {
        // A figure among the first words gets the first line to itself.
        let figure = atoms.iter().take(3).rposition(|atom| atom.tone == Tone::Number);
        let (lead, rest) = atoms.split_at(
            figure.filter(|at| atoms[at + 1].tone != Tone::Number).map_or(0, |at| at + 1),
        );
        let measures = (4..40).map(|quarters| width(rest) * 4.0 / quarters as f32);
        let lines = |measure| {
            [lead].into_iter().filter(|lead| !lead.is_empty()).chain(fill(rest, measure)).collect()
        };
        measures.map(lines).collect()
    };
    let scored = options.into_iter().map(|lines| (merit(&lines, stage), lines));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, lines)| lines).unwrap_or_default()
}

/// Lines of at most `measure` ems.
fn fill(atoms: &[Atom], measure: f32) -> Vec<&[Atom]> {
    let (mut lines, mut start) = (Vec::new(), 0);
    for end in 1..atoms.len() {
        if width(&atoms[start..=end]) > measure {
            lines.push(&atoms[std::mem::replace(&mut start, end)..end]);
        }
    }
    lines.push(&atoms[start..]);
    lines
}

fn merit(lines: &[&[Atom]], stage: Rect) -> f32 {
    let weight = |atom: &Atom| atom.width * [0.3, 1.0, 1.2, 2.0][atom.tone as usize];
    let weights: Vec<f32> = lines.iter().map(|line| line.iter().map(weight).sum()).collect();
    let size: f32 =
        sizes(lines, stage).iter().zip(&weights).map(|(size, weight)| size.ln() * weight).sum();
    let broken_words = lines
        .windows(2)
        .filter(|pair| pair[0].last().map(|atom| atom.word) == Some(pair[1][0].word))
        .count();
    let stranded_marks = lines
        .iter()
        .skip(1)
        .filter(|line| (width(line) < 1.1 && line[0].tone == Tone::Minor) || is_initial(&line[0]))
        .count();
    let shouting = |(line, size): &(&&[Atom], f32)| {
        *size > 200.0 && line.len() > 1 && line.iter().any(|atom| atom.tone == Tone::Minor)
    };
    let loud_small_words = lines.iter().zip(sizes(lines, stage)).filter(shouting).count();
    // "$5" is not to stand on a line without its "billion".
    let split_figures = lines
        .windows(2)
        .filter(|pair| {
            pair[0].last().is_some_and(|atom| atom.tone == Tone::Number)
                && pair[1][0].tone == Tone::Number
        })
        .count();
    size / weights.iter().sum::<f32>()
        - 0.04 * lines.len() as f32
        - 0.12 * broken_words as f32
        - 0.1 * split_figures as f32
        - 0.3 * stranded_marks as f32
        - 0.15 * loud_small_words as f32
}

/// As in "Series A", which belongs on the line of the word before it.
fn is_initial(atom: &Atom) -> bool {
    atom.tone == Tone::Name && atom.span.len() == 1
}

fn width(line: &[Atom]) -> f32 {
    let spaces = line.windows(2).filter(|pair| pair[0].span.end < pair[1].span.start).count();
    line.iter().map(|atom| atom.width).sum::<f32>() + 0.28 * spaces as f32
}

/// Numbers may fill the width, small words step back, and the other lines stay near one size.
fn sizes(lines: &[&[Atom]], stage: Rect) -> Vec<f32> {
    let tone = |line: &[Atom]| line.iter().map(|atom| atom.tone).max().unwrap_or(Tone::Plain);
    let fitting = |line: &[Atom]| stage.width() as f32 / width(line);
    let largest = if stage.width() > 1200 { 270.0 } else { 230.0 };
    let body = lines
        .iter()
        .filter(|line| tone(line) > Tone::Minor)
        .map(|line| fitting(line))
        .fold(largest, f32::min);
    let only_minor = lines.iter().all(|line| tone(line) == Tone::Minor);
    let sizes = lines.iter().map(|line| {
        // The lines of a broken word share one size.
        let shares_word = |other: &&&[Atom]| {
            other.iter().any(|atom| line.iter().any(|own| own.word == atom.word))
        };
        let fits =
            lines.iter().filter(shares_word).map(|other| fitting(other)).fold(f32::MAX, f32::min);
        fits.min(match tone(line) {
            Tone::Minor if only_minor => 170.0,
            Tone::Minor => (body * 0.8).min(124.0),
            Tone::Plain | Tone::Name => (body * 1.4).min(largest),
            Tone::Number => (body * 2.4).min(360.0),
        })
    });
    let sizes: Vec<f32> = sizes.collect();
    let shrink =
        (stage.height() as f32 / (sizes.iter().sum::<f32>() * (ASCENT + DESCENT))).min(1.0);
    sizes.iter().map(|size| size * shrink).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_tokens_break_at_their_joints() {
        for expected in [
            "well-known",
            "ocean-|energy/|tide_|tables",
            "typing.|NotRequired[|Movie]",
            "1,234,567,890.25",
            "Tidal|Stream|Generator|Array",
            "Donaudampfschifffahrtsgesellschaftskapitän",
        ] {
            let token = expected.replace('|', "");
            let parts: Vec<&str> =
                break_points(&token, 0..token.len()).into_iter().map(|span| &token[span]).collect();
            assert_eq!(parts.join("|"), expected);
        }
    }
}
