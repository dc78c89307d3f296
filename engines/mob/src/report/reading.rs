//! A model's reading of the book: notes on each chapter, then what they show when taken together.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use substrate::{
    Result,
    model::{Prompt, fence},
    text::one_line,
};

use super::threads::{self, Thread};
use crate::{
    book::{
        compare::{self, Fact},
        parts::parts,
        reader::Reader,
    },
    findings::Finding,
    story::{agent::Agent, contents::Contents, position::Artifact},
};

const FACTS: Prompt = Prompt::new("facts.md", include_str!("../../prompts/facts.md"));
/// A longer chapter is read in parts, so that its notes are no thinner than a short one's.
const PART_TOKENS: usize = 10_000;
const REPLY_TOKENS: usize = 9_000;
/// The subject under which every date is compared as well.
const CALENDAR: &str = "Dates and times";

#[derive(Serialize, Deserialize, JsonSchema)]
struct ChapterNotes {
    facts: Vec<Noted>,
    /// Questions and promises that a reader now expects the book to come back to.
    opens: Vec<Opened>,
    /// Each earlier question that this text answers or takes up, in one sentence.
    closes: Vec<String>,
    /// What happens, in up to 80 words.
    summary: String,
    /// From 1, at rest, to 5, a climax.
    #[schemars(range(min = 1, max = 5))]
    tension: u8,
    /// One sentence on how it moves, and where it drags or rushes if it does.
    pace: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Noted {
    /// The one to three people, places, objects or events that it is about.
    about: Vec<String>,
    aspect: Aspect,
    fact: String,
    quote: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
enum Aspect {
    Appearance,
    Identity,
    Kinship,
    History,
    Whereabouts,
    Possession,
    Knowledge,
    Time,
    Quantity,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Opened {
    question: String,
    quote: String,
}

#[derive(Default)]
pub struct BookReading {
    pub findings: Vec<Finding>,
    /// Each chapter's tension, and how it moves.
    pub pace: BTreeMap<Artifact, (u8, String)>,
    pub facts: usize,
    /// The notes whose quotations are not in their chapter.
    pub discarded: usize,
}

pub fn read(
    reader: &mut Reader,
    contents: &Contents,
    scenes: &[(Artifact, String)],
) -> Result<BookReading> {
    let cx = reader.cx;
    let prompt = |text: &str| cx.prompt(&FACTS, &[("chapter", &fence("The chapter", text))]);
    let parts = parts(scenes, reader.room(&prompt("")?, REPLY_TOKENS, PART_TOKENS)?.max(500));
    let queries = parts.iter().map(|part| {
        Ok((format!("Reading {}", contents.name(part.chapter)), prompt(&part.text())?))
    });
    let replies = reader.ask::<ChapterNotes>(
        Agent::Continuity,
        &queries.collect::<Result<Vec<_>>>()?,
        REPLY_TOKENS,
    )?;
    let is_whole = replies.iter().all(Option::is_some);

    let (mut reading, mut facts) = (BookReading::default(), Vec::new());
    let (mut threads, mut synopsis) = (Vec::new(), Vec::new());
    for (part, notes) in parts.iter().zip(replies).filter_map(|(part, notes)| Some((part, notes?)))
    {
        let (find, before) = (part.finder(), facts.len() + threads.len());
        let noted = notes.facts.len() + notes.opens.len();
        facts.extend(notes.facts.into_iter().filter_map(|Noted { about, aspect, fact, quote }| {
            let about = about
                .iter()
                .map(|name| one_line(name))
                .chain((aspect == Aspect::Time).then(|| CALENDAR.to_owned()));
            Some(Fact {
                about: about.collect(),
                aspect: aspect.into(),
                text: fact,
                passage: find(&quote)?,
            })
        }));
        threads.extend(
            notes.opens.into_iter().filter_map(|one| {
                Some(Thread { passage: find(&one.quote)?, question: one.question })
            }),
        );
        reading.discarded += before + noted - facts.len() - threads.len();
        synopsis.push((part.chapter, format!("{} {}", notes.summary, notes.closes.join(" "))));
        let (tension, pace) = reading.pace.entry(part.chapter).or_default();
        (*tension, *pace) =
            (notes.tension.max(*tension), one_line(&format!("{pace} {}", notes.pace)));
    }

    let mut names: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for fact in &facts {
        fact.about
            .iter()
            .filter(|name| *name != CALENDAR)
            .for_each(|name| names.entry(name).or_default().push(&fact.text));
    }
    // Neither waits for the other, so that a person who answers by hand gets both together.
    let same = reader.same_names(&names);
    let dropped = if is_whole {
        threads::dropped(reader, contents, &synopsis, &threads)
    } else {
        Ok(Vec::new())
    };
    let same = same?;
    for name in facts.iter_mut().flat_map(|fact| &mut fact.about) {
        *name = same.get(name).unwrap_or(name).clone();
    }
    let contradictions =
        compare::contradictions(reader, contents, &facts)?.into_iter().map(|one| one.finding);
    reading.findings =
        contradictions.filter(|finding| !finding.passages.is_empty()).chain(dropped?).collect();
    if !is_whole {
        reader.missed.push("Dropped threads: they can be told only from the whole book".to_owned());
    }
    reading.facts = facts.len();
    Ok(reading)
}
