//! A reel before it is drawn: the chosen Quotables on one timeline with their sound.

use std::ops::Range;

use substrate::artifact::Quotable;
use substrate::{Error, Result};

use crate::script::{Script, rejoins};
use crate::voice::{Sound, Span, Speech};

pub const FPS: i32 = 30;
/// Seconds of quiet before the first word, between Quotables, and after the last word.
const LEAD: f64 = 0.2;
const GAP: f64 = 0.4;
const TAIL: f64 = 0.6;

pub struct Film {
    pub title: String,
    pub passages: Vec<Passage>,
    /// Exactly as long as the picture.
    pub sound: Sound,
}

/// One Quotable, timed from the start of the film.
pub struct Passage {
    /// Its place in the paper, from 1.
    pub number: usize,
    pub script: Script,
    pub source: Option<Source>,
    /// When each word of the script is heard.
    pub words: Vec<Span>,
}

/// Whom a Quotable is credited to.
#[derive(Debug, Clone, PartialEq)]
pub struct Source {
    pub name: String,
    pub url: Option<String>,
}

/// A Quotable and its speech, not yet placed in a film.
pub struct Take {
    pub number: usize,
    pub script: Script,
    pub source: Option<Source>,
    pub speech: Speech,
}

impl Film {
    /// Fails if any Quotable's cards are not exactly its text.
    pub fn assemble(title: &str, takes: Vec<Take>) -> Result<Self> {
        let rate = takes.first().map_or(48_000, |take| take.speech.sound.rate);
        let mut sound = Sound::silence(rate, LEAD);
        let mut passages = Vec::new();
        for Take { number, script, source, speech } in takes {
            if script.cards.is_empty()
                || !rejoins(&script.text, script.cards.iter().map(|card| script.slice(card)))
            {
                return Err(Error::bad_item(format!(
                    "the cards of Quotable {number} do not rejoin into its text"
                ))
                .hint(
                    "choose others with `reel render SLUG --quotables`, and report this as a bug",
                ));
            }
            if speech.sound.rate != rate {
                return Err(Error::attention(
                    "the voice changed its sample rate between Quotables",
                )
                .hint("make it speak at one rate"));
            }
            if !passages.is_empty() {
                sound.samples.extend(Sound::silence(rate, GAP).samples);
            }
            let start = sound.seconds();
            let words = speech
                .words
                .iter()
                .map(|word| Span { start: start + word.start, end: start + word.end });
            passages.push(Passage { number, script, source, words: words.collect() });
            sound.samples.extend(speech.sound.samples);
        }
        let frames = ((sound.seconds() + TAIL) * f64::from(FPS)).round();
        sound.samples.resize((frames / f64::from(FPS) * f64::from(rate)).round() as usize, 0.0);
        sound.normalise();
        Ok(Self { title: title.to_owned(), passages, sound })
    }

    /// How long a film of speeches this long would be.
    pub fn length_of(speeches: impl IntoIterator<Item = f64>) -> f64 {
        LEAD + TAIL - GAP + speeches.into_iter().map(|seconds| seconds + GAP).sum::<f64>()
    }

    pub fn frames(&self) -> i32 {
        (self.sound.seconds() * f64::from(FPS)).round() as i32
    }

    pub fn seconds(&self) -> f64 {
        f64::from(self.frames()) / f64::from(FPS)
    }
}

impl Passage {
    pub fn start(&self) -> f64 {
        self.words.first().map_or(0.0, |word| word.start)
    }

    /// From the first of these words until the word after them, or the end of the speech.
    pub fn span(&self, words: &Range<usize>) -> Span {
        let end = self.words.last().map_or(0.0, |word| word.end);
        let start_of = |word: usize| self.words.get(word).map_or(end, |word| word.start);
        Span { start: start_of(words.start), end: start_of(words.end) }
    }
}

impl Source {
    /// `None` unless the Quotable is to be credited.
    pub fn of(quotable: &Quotable) -> Option<Self> {
        let url = quotable.references.first().and_then(|reference| reference.url.clone());
        Some(Self { name: quotable.source()?.to_owned(), url })
    }

    /// The host of its address.
    pub fn site(&self) -> Option<String> {
        let url = substrate::net::parse_url(self.url.as_deref()?).ok()?;
        Some(url.host_str()?.trim_start_matches("www.").to_owned())
    }
}
