//! The words of every source, counted. A long source is counted in parts, so that one chapter of a
//! book can be found.

use std::collections::HashMap;

use substrate::text::{Language, content_words};

use crate::prose::{self, Kind, plain};
use crate::source::Source;

/// A source of more bytes than this is cut into parts of about a third as many.
const LONG: usize = 75_000;
/// More than the encoder reads.
const OPENING_BYTES: usize = 900;
/// How many uses in the text a word of the title is worth.
const IN_TITLE: f32 = 4.0;

/// A stem, by its place in [`Index::stems`].
pub type Term = u32;

#[derive(Default)]
pub struct Index {
    pub parts: Vec<Part>,
    pub stems: Vec<String>,
    /// For each term, how many parts have it.
    spread: Vec<u32>,
    by_stem: HashMap<String, Term>,
    by_word: HashMap<String, Term>,
}

pub struct Part {
    /// Its source's place among those that were indexed.
    pub source: usize,
    /// The title and the first lines.
    pub opening: String,
    /// In content words.
    pub length: f64,
    /// In order of term.
    pub counts: Vec<(Term, Count)>,
}

#[derive(Default, Clone, Copy)]
pub struct Count {
    pub in_text: f32,
    /// In the title and the headings, where length does not thin a word out.
    pub prominent: f32,
}

impl Index {
    pub fn new(sources: &[Source]) -> Self {
        let mut index = Self::default();
        for (at, source) in sources.iter().enumerate() {
            index.add(at, source);
        }
        index
    }

    fn add(&mut self, at: usize, source: &Source) {
        let prose = prose::read(&source.text);
        let parts = if source.text.len() > LONG { 3 * source.text.len() / LONG } else { 1 };
        let blocks = prose.blocks.chunks(prose.blocks.len().div_ceil(parts).max(1));
        for (number, blocks) in blocks.enumerate() {
            let mut counts: HashMap<Term, Count> = HashMap::new();
            let mut length = 0.0;
            let mut opening = format!("{}.", plain(&source.title));
            for term in self.terms(&source.title) {
                counts.entry(term).or_default().prominent += IN_TITLE;
            }
            for block in blocks {
                let is_heading = matches!(block.kind, Kind::Heading(_));
                if is_heading && plain(&block.text) == plain(&source.title)
                    || matches!(block.kind, Kind::Code(_))
                {
                    continue;
                }
                for term in self.terms(&block.text) {
                    let count = counts.entry(term).or_default();
                    *if is_heading { &mut count.prominent } else { &mut count.in_text } += 1.0;
                    length += 1.0;
                }
                // In a part of a book, a heading does the work of the title.
                if opening.len() < OPENING_BYTES && (block.is_prose() || is_heading && number > 0) {
                    opening.push_str(&format!(" {}", plain(&block.text)));
                }
            }
            let opening = opening[..opening.floor_char_boundary(OPENING_BYTES)].to_owned();
            let mut counts = Vec::from_iter(counts);
            counts.sort_unstable_by_key(|(term, _)| *term);
            counts.iter().for_each(|(term, _)| self.spread[*term as usize] += 1);
            self.parts.push(Part { source: at, opening, length, counts });
        }
    }

    fn terms(&mut self, text: &str) -> Vec<Term> {
        let term = |word| {
            *self.by_word.entry(word).or_insert_with_key(|word| {
                *self.by_stem.entry(Language::English.stem(word)).or_insert_with_key(|stem| {
                    self.stems.push(stem.clone());
                    self.spread.push(0);
                    self.stems.len() as Term - 1
                })
            })
        };
        content_words(text).into_iter().map(term).collect()
    }

    /// How many parts have a term.
    pub fn spread(&self, term: Term) -> usize {
        self.spread[term as usize] as usize
    }

    /// The inverse document frequency of what `having` parts have. It is always above zero.
    pub fn rarity(&self, having: usize) -> f64 {
        (((self.parts.len() - having) as f64 + 0.5) / (having as f64 + 0.5)).ln_1p()
    }

    pub fn mean_length(&self) -> f64 {
        let all: f64 = self.parts.iter().map(|part| part.length).sum();
        all.max(1.0) / self.parts.len().max(1) as f64
    }
}

impl Part {
    /// How often it has any of the weighted `forms`, as if it were `length` words long.
    pub fn uses(&self, forms: &[(Term, f64)], length: f64) -> f64 {
        let thinning = 0.25 + 0.75 * self.length / length;
        let of_form = |(form, weight): &(Term, f64)| {
            let at = self.counts.binary_search_by_key(form, |(term, _)| *term).ok()?;
            let Count { in_text, prominent } = self.counts[at].1;
            Some(weight * (f64::from(in_text) / thinning + f64::from(prominent)))
        };
        forms.iter().filter_map(of_form).sum()
    }
}
