//! Reading the manuscript chapter by chapter, and keeping only the notes that it bears out.

use std::{collections::BTreeMap, fmt};

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::{
    Error, Locked, Result,
    model::{Prompt, fence},
    text,
};

use crate::{
    book::{
        compare,
        parts::{Part, parts},
        reader::{CAST, Groups, Reader},
    },
    findings::{Finding, Passage},
    markdown,
    room::{
        Room,
        proposal::Kind,
        spending::{Call, Replies, Spending},
    },
    story::{agent::Agent, contents::Contents, position::Artifact, relationships::Entity, slug},
};

const SURVEY: Prompt = Prompt::new("survey.md", include_str!("../../prompts/survey.md"));
/// A longer chapter is read in parts, so that its notes are no thinner than a short one's.
const PART_TOKENS: usize = 14_000;

/// The notes on one chapter, or on one part of a long one.
#[derive(Deserialize, JsonSchema)]
pub struct Notes {
    /// What the story would lack without this chapter.
    pub intent: Note,
    /// What is at stake, and from what to what it turns.
    pub value_shift: Note,
    /// The earlier event or choice that brings the chapter about.
    pub cause: Note,
    /// In order: where, who is there, and what happens.
    pub scenes: Vec<Note>,
    pub facts: Vec<Fact>,
    /// Things whose date, day, hour or duration the text gives.
    pub events: Vec<Dated>,
    pub relationships: Vec<Tie>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Note {
    pub text: String,
    pub quote: String,
    /// Where code found the quote.
    #[serde(skip)]
    pub passage: Option<Passage>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Fact {
    /// The name of the person, place, object or group.
    pub about: String,
    pub kind: Kind,
    pub note: Note,
}

#[derive(Deserialize, JsonSchema)]
pub struct Dated {
    /// As exactly as the text says.
    pub when: String,
    pub note: Note,
}

#[derive(Deserialize, JsonSchema)]
pub struct Tie {
    pub from: String,
    pub rel: String,
    pub to: String,
    pub note: Note,
}

pub struct Survey {
    pub chapters: Vec<(Artifact, Notes)>,
    pub cast: Vec<Entity>,
    /// The notes whose quotes are not in the text.
    pub discarded: usize,
}

impl Survey {
    pub fn take(
        cx: &Locked,
        room: &Room,
        spending: &mut Spending,
        scenes: &[(Artifact, String)],
    ) -> Result<Self> {
        let (unit, brief) = (spending.unit.clone(), room.brief(cx, Agent::Lead)?);
        let call = |prompt: &Prompt, values: &[(&str, &str)]| {
            let call = room.call(cx, &unit, Agent::Lead, cx.prompt(prompt, values)?);
            let call = call.ok_or_else(|| {
                let unset = cx.require_model(Agent::Lead.role()).err();
                unset.unwrap_or_else(|| {
                    Error::attention("this story gives `lead_editor` no model").hint("give it one")
                })
            })?;
            Result::<Call>::Ok(call.with(|request| request.system(&brief).max_output_tokens(5_000)))
        };
        let survey = |text: &str| call(&SURVEY, &[("verbs", &room.verbs()), ("chapter", text)]);
        let parts = parts(scenes, cx.room(&survey("")?.request)?.min(PART_TOKENS));
        let calls = parts.iter().map(|part| {
            let call = survey(&fence(&part.chapter.to_string(), &part.text()))?;
            Ok(call.with(|request| request.label(part.chapter.to_string())))
        });
        let calls = calls.collect::<Result<Vec<_>>>()?;
        let cap = room.state.rules.budget_cap_usd;
        let Replies::Given(replies) = spending.ask(cx, cap, &calls, |_, notes: Notes| Ok(notes))?
        else {
            return Err(Error::attention(
                "reading the manuscript could cost more than `budget_cap_usd`",
            )
            .hint("raise it in .pipeline-state.yaml"));
        };
        let mut survey = Self { chapters: Vec::new(), cast: Vec::new(), discarded: 0 };
        for (part, reply) in parts.iter().zip(replies) {
            let mut notes = reply.map_err(|reason| {
                Error::bad_item(format!("{}: {reason}", part.chapter))
                    .hint("set a stronger model as `roles.lead_editor.model`")
            })?;
            survey.discarded += notes.verify(part);
            survey.chapters.push((part.chapter, notes));
        }

        let names = survey.names();
        let list = names.iter().map(|(name, (kind, notes))| {
            format!("- {name} ({}): {}\n", kind.word(), notes.join(" "))
        });
        let call = call(&CAST, &[("names", &fence("The names", &list.collect::<String>()))])?;
        let groups = spending.ask_one(cx, cap, call, |Groups { groups }| Ok(groups))?;
        let groups =
            groups.inspect_err(|why| substrate::say(format!("Names were not merged: {why}.")));
        let book: String = scenes.iter().map(|(_, scene)| text::fold_lower(scene)).collect();
        survey.cast = cast(&names, groups.unwrap_or_default(), &book);
        Ok(survey)
    }

    /// Takes out both sides of each contradiction, since only the author knows which is true.
    pub fn set_aside_contradictions(
        &mut self,
        reader: &mut Reader,
        contents: &Contents,
    ) -> Result<Vec<Finding>> {
        let name = |about: &str| self.entity(about).map_or(about, Entity::name).to_owned();
        let notes = self.chapters.iter().flat_map(|(_, notes)| {
            let events =
                notes.events.iter().map(|event| ("Dates and times".to_owned(), &event.note));
            notes.facts.iter().map(|fact| (name(&fact.about), &fact.note)).chain(events)
        });
        let facts = notes.filter_map(|(about, note)| {
            Some(compare::Fact {
                about: vec![about],
                aspect: "facts",
                text: note.text.clone(),
                passage: note.passage.clone()?,
            })
        });
        let found = compare::contradictions(reader, contents, &facts.collect::<Vec<_>>())?;
        let mut numbers = 0..;
        let mut stands = || {
            numbers
                .next()
                .is_some_and(|number| found.iter().all(|one| !one.facts.contains(&number)))
        };
        for (_, notes) in &mut self.chapters {
            notes.facts.retain(|_| stands());
            notes.events.retain(|_| stands());
        }
        Ok(found
            .into_iter()
            .map(|one| one.finding)
            .filter(|finding| !finding.passages.is_empty())
            .collect())
    }

    /// Each name that a note is about, with its kind and the first notes on it.
    fn names(&self) -> BTreeMap<String, (Kind, Vec<&str>)> {
        let mut names: BTreeMap<String, (Kind, Vec<&str>)> = BTreeMap::new();
        let notes = || self.chapters.iter().map(|(_, notes)| notes);
        let facts = notes().flat_map(|n| &n.facts).map(|fact| (&fact.about, fact.kind, &fact.note));
        let ties = notes().flat_map(|n| &n.relationships).flat_map(|tie| {
            let kind = if tie.rel.ends_with("_at") { Kind::Place } else { Kind::Character };
            [(&tie.from, Kind::Character, &tie.note), (&tie.to, kind, &tie.note)]
        });
        for (name, kind, note) in facts.chain(ties).filter(|(name, ..)| !slug(name).is_empty()) {
            let (_, notes) = names.entry(markdown::one_line(name)).or_insert((kind, Vec::new()));
            notes.extend(Some(note.text.as_str()).filter(|_| notes.len() < 2));
        }
        names
    }

    pub fn entity(&self, name: &str) -> Option<&Entity> {
        self.cast.iter().find(|entity| entity.answers_to(name))
    }
}

/// One entity for each group, then one for each name that is left. No name is invented.
fn cast(
    names: &BTreeMap<String, (Kind, Vec<&str>)>,
    groups: Vec<Vec<String>>,
    book: &str,
) -> Vec<Entity> {
    let mut cast: Vec<Entity> = Vec::new();
    for mut group in groups.into_iter().chain(names.keys().map(|name| vec![name.clone()])) {
        group.retain(|name| {
            let real = names.contains_key(name) || book.contains(&text::fold_lower(name));
            real && !slug(name).is_empty() && !cast.iter().any(|entity| entity.answers_to(name))
        });
        group.dedup();
        if let Some((kind, _)) = group.iter().find_map(|name| names.get(name)) {
            cast.push(Entity::new(kind.word(), group));
        }
    }
    cast
}

impl Notes {
    /// Finds each note's line, and drops and counts those that have none.
    fn verify(&mut self, part: &Part) -> usize {
        let (find, mut discarded) = (part.finder(), 0);
        let mut holds = |note: &mut Note| {
            note.passage = find(&note.quote);
            discarded += usize::from(note.passage.is_none());
            note.passage.is_some()
        };
        for note in [&mut self.intent, &mut self.value_shift, &mut self.cause] {
            holds(note);
        }
        self.scenes.retain_mut(&mut holds);
        self.facts.retain_mut(|fact| holds(&mut fact.note));
        self.events.retain_mut(|event| holds(&mut event.note));
        self.relationships.retain_mut(|tie| holds(&mut tie.note));
        discarded
    }
}

/// The note with its citation, in the form that `check` reads; nothing if it has none.
impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(passage) = &self.passage else { return Ok(()) };
        let text = markdown::inline(&substrate::printable(&self.text));
        write!(
            f,
            "{} ({}: “{}”)",
            text.trim_start_matches('#'),
            passage.source(),
            text::one_line(&passage.quote)
        )
    }
}
