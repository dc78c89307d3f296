//! Sets one card as a stack of lines, each as large as its words deserve and the stage allows.

use std::ops::Range;

use substrate::{Result, pattern};
use unicode_segmentation::UnicodeSegmentation;

use super::sprite::{Rect, Sprite};
use super::typeset::{Setting, Typesetter};
use crate::script::{Script, Tone};

/// Where cards are set. The margin to the safe area holds the highlight and the motion.
pub const STAGE: Rect = Rect { left: 100, top: 462, right: 980, bottom: 1102 };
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
        centred: bool,
    ) -> Result<Self> {
        let setting = Setting::of(&script.text, TRACKING);
        let mut atoms = Vec::new();
        for (word, shown) in words.clone().zip(&script.words[words]) {
            for span in break_points(&script.text, shown.span.clone()) {
                let width = typesetter.shape(&script.text[span.clone()], setting)?.width;
                atoms.push(Atom { word, tone: shown.tone, span, width });
            }
        }
        let lines = arrange(&atoms);
        let mut sizes = sizes(&lines);
        // Advances only predict the ink; accents, swashes and other scripts can reach further.
        loop {
            let mut card = Self::stack(typesetter, script, &lines, &sizes, setting)?;
            let ink = card.area();
            let excess = (ink.width() as f32 / STAGE.width() as f32)
                .max(ink.height() as f32 / STAGE.height() as f32);
            if excess <= 1.0 || sizes.iter().all(|size| *size < 2.0) {
                card.place(centred, setting.right_to_left);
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
        let mut card = Self { rows: Vec::new(), pieces: Vec::new() };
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

    fn place(&mut self, centred: bool, right_to_left: bool) {
        let down = STAGE.top + (STAGE.height() - self.area().bottom) / 2;
        for (index, row) in self.rows.iter_mut().enumerate() {
            let spare = STAGE.width() - row.area.width();
            let shift = (
                STAGE.left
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

/// Cuts a long token after its hyphens and the like, failing that between capitals, failing that anywhere.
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
    let after = |pattern: &'static regex::Regex| {
        move |token: &str| {
            pattern.captures_iter(token).filter_map(|found| Some(found.get(1)?.end())).collect()
        }
    };
    let spans = cut(vec![word], BREAKABLE, &after(pattern!(r"([-–—/_\[=+]+|\pL\.)[\pL\pN$€£]")));
    let spans = cut(spans, 18, &after(pattern!(r"(\p{Ll})\p{Lu}")));
    cut(spans, 24, &|token| {
        let count = token.graphemes(true).count();
        let rows = count.div_ceil(16).min(count.isqrt());
        token.grapheme_indices(true).step_by(count.div_ceil(rows)).map(|(at, _)| at).collect()
    })
}

/// The line breaks that let the words that matter be largest.
fn arrange(atoms: &[Atom]) -> Vec<&[Atom]> {
    let options: Vec<Vec<&[Atom]>> = if atoms.len() <= MOST_TRIED {
        let with_breaks = |breaks: usize| {
            let mut index = 0;
            atoms.split_inclusive(|_| (breaks >> index & 1 == 1, index += 1).0).collect()
        };
        (0..1 << atoms.len().saturating_sub(1)).map(with_breaks).collect()
    } else {
        (1..=atoms.len().isqrt() + 1).map(|each| atoms.chunks(each).collect()).collect()
    };
    let scored = options.into_iter().map(|lines| (merit(&lines), lines));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, lines)| lines).unwrap_or_default()
}

fn merit(lines: &[&[Atom]]) -> f32 {
    let weight = |atom: &Atom| atom.width * [0.3, 1.0, 1.2, 2.0][atom.tone as usize];
    let weights: Vec<f32> = lines.iter().map(|line| line.iter().map(weight).sum()).collect();
    let size: f32 =
        sizes(lines).iter().zip(&weights).map(|(size, weight)| size.ln() * weight).sum();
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
    let loud_small_words = lines.iter().zip(sizes(lines)).filter(shouting).count();
    size / weights.iter().sum::<f32>()
        - 0.04 * lines.len() as f32
        - 0.12 * broken_words as f32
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
fn sizes(lines: &[&[Atom]]) -> Vec<f32> {
    let tone = |line: &[Atom]| line.iter().map(|atom| atom.tone).max().unwrap_or(Tone::Plain);
    let fitting = |line: &[Atom]| STAGE.width() as f32 / width(line);
    let body = lines
        .iter()
        .filter(|line| tone(line) > Tone::Minor)
        .map(|line| fitting(line))
        .fold(230.0, f32::min);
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
            Tone::Plain | Tone::Name => (body * 1.4).min(230.0),
            Tone::Number => (body * 2.4).min(360.0),
        })
    });
    let sizes: Vec<f32> = sizes.collect();
    let shrink =
        (STAGE.height() as f32 / (sizes.iter().sum::<f32>() * (ASCENT + DESCENT))).min(1.0);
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
            "aaaaaaaaaaaaaaa|bbbbbbbbbbbbbbb",
        ] {
            let token = expected.replace('|', "");
            let parts: Vec<&str> =
                break_points(&token, 0..token.len()).into_iter().map(|span| &token[span]).collect();
            assert_eq!(parts.join("|"), expected);
        }
    }
}
