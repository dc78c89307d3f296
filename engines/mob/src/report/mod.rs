//! `report`: reading the whole book. Code looks at names, phrases and lengths; a model, if there is
//! one, at facts, threads and pace.

mod reading;
mod show;
mod slips;
mod threads;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use show::{BookReport, GENERATOR, Pace};
use substrate::{
    Context, Error, Event, Locked, Reply, Result, Versioned, View, count, model, text::front_matter,
};

use crate::{
    book::reader::Reader,
    events::EventKind,
    findings::{self, Saved},
    review::saved::Review,
    room::{Room, spending::Spending},
    story::{FRONT_FILE, Story, agent::Agent, contents::Contents, fingerprint, position::Artifact},
    trace::Memories,
};

const PAGE: &str = "report.html";
const NOTES: &str = ".mob/report-notes.json";

/// The model's replies, so that only what has changed is read again.
#[derive(Default, Serialize, Deserialize)]
struct Notes {
    /// How many readings have come to their end.
    finished: u32,
    /// What a reading that stopped at the budget cap had spent.
    spent: Option<Spending>,
    replies: BTreeMap<String, Value>,
}

impl Versioned for Notes {
    const VERSION: u32 = 1;
}

pub fn run(cx: &Context, story: &Story) -> Result<Reply> {
    let report = make(&cx.lock()?, story).map_err(|error| error.about(story.name()))?;
    let page = story.path(PAGE);
    let next = if report.findings.is_empty() {
        ""
    } else {
        "\nNext: `mob session --from-report` takes them one at a time."
    };
    let text = format!(
        "{}Found {}. The page is {}.{next}",
        report.text(),
        report.summary(),
        page.display()
    );
    let mut data = json!(report);
    data["page"] = json!(page.to_string_lossy());
    Reply::new(text, &data)
}

/// The tick's part. Returns what was found.
pub fn refresh(cx: &Locked, story: &Story) -> Result<String> {
    let report = make(cx, story)?;
    let partly = if report.unchecked.is_empty() { "" } else { ", with parts unchecked" };
    Ok(format!("the report has {}{partly}", report.summary()))
}

/// The book's revision, if ticks are to keep its report and it has none of this text.
pub fn due(cx: &View, room: &Room) -> Result<Option<String>> {
    let scenes = if room.state.rules.keep_report { room.story.scenes()? } else { Vec::new() };
    if scenes.iter().all(|(_, text)| text.trim().is_empty()) {
        return Ok(None);
    }
    let (revision, saved) = (revision(cx, room, &scenes), Saved::read(room.story)?);
    Ok(Some(revision).filter(|revision| saved.is_none_or(|saved| saved.revision != *revision)))
}

fn revision(cx: &View, room: &Room, scenes: &[(Artifact, String)]) -> String {
    let models = [Agent::Continuity, Agent::Plot, Agent::Lead]
        .map(|agent| room.model(cx, agent).unwrap_or_default().to_string());
    let texts: String =
        scenes.iter().map(|(scene, text)| format!("{scene} {}\n", fingerprint(text))).collect();
    fingerprint(&format!("{models:?} {:?}\n{texts}", room.state.rules.budget_cap_usd))
}

fn make(cx: &Locked, story: &Story) -> Result<BookReport> {
    let (room, scenes, contents) = (Room::open(story)?, story.scenes()?, Contents::read(story)?);
    if scenes.iter().all(|(_, text)| text.trim().is_empty()) {
        return Err(Error::attention(format!(
            "{} has no scene to report on",
            story.root().display()
        ))
        .hint("bring in a manuscript with `mob import FILE…`"));
    }
    let page = story.record(PAGE)?;
    if page.exists() && !page.text.contains(GENERATOR) {
        return Err(Error::attention(format!("{} is a file of your own", page.path.display()))
            .hint("rename it"));
    }
    let mut notes: Notes = cx.load_at(story.path(NOTES))?.unwrap_or_default();
    let unit = format!("{}/report/{}", story.id(), notes.finished);
    let mut spending = notes
        .spent
        .take()
        .filter(|spent| spent.unit == unit)
        .unwrap_or_else(|| Spending::new(unit.clone()));
    let mut reader = Reader::new(cx, &room, &mut spending);
    reader.replies = std::mem::take(&mut notes.replies);
    let reading =
        reader.has_model().then(|| reading::read(&mut reader, &contents, &scenes)).transpose()?;
    let Reader { mut replies, used, missed: mut unchecked, is_capped, .. } = reader;

    let (phrases, more) = slips::phrases(&scenes);
    let mut about = Vec::from_iter((more > 0).then(|| {
        format!("Left out {}, less marked than those above.", count(more, "repeated phrase"))
    }));
    match &reading {
        Some(read) => about.push(format!(
            "Compared {}, and discarded {} with no such words in the manuscript.",
            count(read.facts, "fact"),
            count(read.discarded, "note")
        )),
        None => unchecked
            .push("contradictions, dropped threads and tension, which need a model".to_owned()),
    }
    about.extend(is_capped.then(|| {
        "The reading stopped at `budget_cap_usd`. Raise it, and the report goes on from there."
            .to_owned()
    }));
    let (has_model, mut reading) = (reading.is_some(), reading.unwrap_or_default());
    let names = slips::names(&scenes);
    // A model also takes a misspelled name for a contradiction.
    reading.findings.retain(|one| {
        !names.iter().any(|name| {
            one.edits.iter().any(|edit| {
                edit.find.contains(&name.edits[0].find)
                    && edit.replace.contains(&name.edits[0].replace)
            })
        })
    });
    let mut all = [reading.findings, names].concat();
    all.sort_by_key(|one| (one.kind, one.passages[0].scene, one.passages[0].line));
    all.extend(phrases);
    let (memories, unfinished) = (Memories::read(story)?, Review::unfinished(cx, story)?);
    let dismissed =
        findings::dismissed(&memories, unfinished.iter().flat_map(|review| &review.rulings));
    let saved = Saved { revision: revision(cx, &room, &scenes), findings: all };
    let open: Vec<_> =
        saved.findings.iter().filter(|one| !one.is_among(&dismissed)).cloned().collect();
    let title = front_matter::read(&story.text(FRONT_FILE)?)
        .ok()
        .and_then(|(front, _)| front.text("title"));
    let report = BookReport {
        title: title.unwrap_or_else(|| story.name()),
        dismissed: saved.findings.len() - open.len(),
        names: open
            .iter()
            .flat_map(|one| &one.passages)
            .map(|passage| (passage.scene, contents.name(passage.scene)))
            .collect(),
        findings: open,
        pacing: contents
            .chapters
            .iter()
            .map(|chapter| Pace::of(&contents, chapter, reading.pace.remove(&chapter.artifact)))
            .collect(),
        notes: about,
        unchecked,
    };

    let html = report.page()?;
    replies.retain(|key, _| is_capped || used.contains(key));
    let notes = Notes {
        finished: notes.finished + u32::from(!is_capped),
        spent: is_capped.then_some(spending),
        replies,
    };
    cx.update(|tx| {
        if has_model {
            tx.save_at(story.path(NOTES), &notes)?;
        }
        tx.save_at(story.path(findings::FILE), &saved)?;
        tx.write(&page.path, html);
        tx.log(Event::new(EventKind::Reported, story.name(), report.summary()));
        if has_model && !is_capped { model::finish_calls(tx, &unit) } else { Ok(()) }
    })?;
    Ok(report)
}
