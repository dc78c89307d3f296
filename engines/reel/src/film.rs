//! A reel before it is drawn: its opening, the chosen Quotables and its ending on one timeline with their sound.

use std::ops::Range;

use substrate::artifact::Quotable;
use substrate::{Error, Result};

use crate::script::{Script, rejoins};
use crate::voice::{Sound, Span, Speech};

pub const FPS: i32 = 30;
/// What the end card says, in English only.
pub const INVITATION: &str = "Read the paper";
/// Seconds of quiet before the first word, between passages, and after the last word of the last Quotable.
const LEAD: f64 = 0.2;
const GAP: f64 = 0.4;
const TAIL: f64 = 0.6;
/// The least seconds of the opening, of an end card with an address to read, and of one without.
const OPENING: f64 = 2.2;
const ENDING: f64 = 3.0;
const BARE_ENDING: f64 = 1.5;

pub struct Film {
    pub title: String,
    /// The paper's own address.
    pub link: Option<String>,
    pub opening: Passage,
    pub passages: Vec<Passage>,
    /// What is said over the end card.
    pub closing: Option<Passage>,
    /// When the end card appears, in seconds.
    pub ending: f64,
    /// Exactly as long as the picture.
    pub sound: Sound,
}

/// A text that is spoken whole, timed from the start of the film.
pub struct Passage {
    /// A Quotable's place in the paper, from 1. Other text has 0.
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

/// A text and its speech, not yet placed in a film.
pub struct Take {
    pub number: usize,
    pub script: Script,
    pub source: Option<Source>,
    pub speech: Speech,
}

/// All that a film says, in order.
pub struct Takes {
    pub opening: Take,
    pub quotables: Vec<Take>,
    pub closing: Option<Take>,
}

impl Film {
    /// Fails if any passage's cards are not exactly its text.
    pub fn assemble(title: &str, link: Option<&str>, takes: Takes) -> Result<Self> {
        // Text that is not spoken has a silence of no particular rate.
        let all = takes.quotables.iter().chain([&takes.opening]).chain(&takes.closing);
        let voiced = all.map(|take| &take.speech.sound).find(|sound| !sound.is_silent());
        let mut sound = Sound::silence(voiced.unwrap_or(&takes.opening.speech.sound).rate, LEAD);
        let opening = takes.opening.place(&mut sound)?;
        let mut passages = Vec::new();
        for take in takes.quotables {
            sound.resize((sound.seconds() + GAP).max(OPENING));
            passages.push(take.place(&mut sound)?);
        }
        let ending = sound.seconds() + TAIL;
        sound.resize(ending + LEAD);
        let closing = takes.closing.map(|take| take.place(&mut sound)).transpose()?;
        let end = (sound.seconds() + TAIL)
            .max(ending + if link.is_some() { ENDING } else { BARE_ENDING });
        sound.resize((end * f64::from(FPS)).round() / f64::from(FPS));
        sound.normalise();
        let (title, link) = (title.to_owned(), link.map(str::to_owned));
        Ok(Self { title, link, opening, passages, closing, ending, sound })
    }

    /// How long speeches of these lengths would last between the opening and the end card.
    pub fn length_of(speeches: impl IntoIterator<Item = f64>) -> f64 {
        LEAD + TAIL - GAP + speeches.into_iter().map(|seconds| seconds + GAP).sum::<f64>()
    }

    /// Everything that is said, in order.
    pub fn spoken(&self) -> impl Iterator<Item = &Passage> {
        [&self.opening].into_iter().chain(&self.passages).chain(&self.closing)
    }

    pub fn frames(&self) -> i32 {
        (self.sound.seconds() * f64::from(FPS)).round() as i32
    }

    pub fn seconds(&self) -> f64 {
        f64::from(self.frames()) / f64::from(FPS)
    }
}

impl Take {
    /// Adds its speech to the end of `sound`.
    fn place(self, sound: &mut Sound) -> Result<Passage> {
        let Self { number, script, source, speech } = self;
        if !rejoins(&script.text, script.cards.iter().map(|card| script.slice(card))) {
            return Err(Error::bad_item(format!(
                "the cards of {:?} do not rejoin into it",
                script.text
            ))
            .hint("choose others with `reel render SLUG --quotables`, and report this as a bug"));
        }
        let start = sound.seconds();
        if speech.sound.is_silent() {
            sound.resize(start + speech.sound.seconds());
        } else if speech.sound.rate == sound.rate {
            sound.samples.extend(speech.sound.samples);
        } else {
            return Err(Error::attention("the voice changed its sample rate between Quotables")
                .hint("make it speak at one rate"));
        }
        let words = speech
            .words
            .iter()
            .map(|word| Span { start: start + word.start, end: start + word.end });
        Ok(Passage { number, script, source, words: words.collect() })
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
}

/// The host of an address, as people say it.
pub fn site_of(url: &str) -> Option<String> {
    let url = substrate::net::parse_url(url).ok()?;
    Some(url.host_str()?.trim_start_matches("www.").to_owned())
}
