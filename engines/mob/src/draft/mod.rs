//! `canon draft`: proposing a canon from the scenes, page by page, for the author to accept.

mod endings;
mod pages;
mod survey;

use serde_json::json;
use substrate::{Context, Error, Event, Locked, Reply, Result, count, model};
use survey::Survey;

use crate::{
    book::reader::Reader,
    console::{Console, Style},
    events::EventKind,
    findings::Finding,
    markdown,
    room::{Room, spending::Spending},
    story::{File, Story, change::Change, contents::Contents, fingerprint, position::Artifact},
};

#[derive(Clone, Copy)]
enum Answer {
    Accept,
    Reject,
    Edit,
    All,
    Park,
}

const ANSWERS: [(&str, Answer); 5] = [
    ("accept", Answer::Accept),
    ("reject", Answer::Reject),
    ("edit", Answer::Edit),
    ("all", Answer::All),
    ("park", Answer::Park),
];

struct Proposed {
    pages: Vec<Page>,
    /// The number of pages that the story has already.
    kept: usize,
    discarded: usize,
    contradictions: Vec<Finding>,
}

struct Page {
    file: File,
    text: String,
    /// A table, for a file whose text would be hard to read.
    preview: Option<String>,
}

pub fn run(cx: &Context, story: &Story) -> Result<Reply> {
    let room = Room::open(story)?;
    let scenes = story.scenes()?;
    if scenes.iter().all(|(_, text)| text.trim().is_empty()) {
        return Err(Error::attention(format!(
            "{} has no scene to draft a canon from",
            story.root().display()
        ))
        .hint("bring in a manuscript with `mob import FILE…`"));
    }
    let mut spending = Spending::new(format!("{}/canon/{}", story.id(), fingerprint(&scenes[0].1)));
    let proposed = propose(&cx.lock()?, &room, &mut spending, &scenes);
    let Proposed { pages, kept, discarded, contradictions } =
        proposed.map_err(|error| error.about(story.name()))?;

    let console = Console::new(cx);
    console.say(Style::Strong, format!("The Lead Editor proposes {}.", count(pages.len(), "file")));
    let (discarded, kept) = (count(discarded, "note"), count(kept, "file"));
    console
        .say(Style::Faint, format!("Discarded {discarded} with no such words in the manuscript."));
    console.say(Style::Faint, format!("Left alone {kept} that the story has."));
    for Finding { summary, text, passages, .. } in &contradictions {
        console.gap();
        console
            .say(Style::Warning, format!("Contradiction, so neither side is recorded: {summary}"));
        console.say(Style::Plain, text);
        for passage in passages {
            console.say(Style::Source, format!("  {}: “{}”", passage.source(), passage.quote));
        }
    }
    let accepted = put_to_author(&console, pages)?;
    if accepted.is_empty() {
        return Reply::new(
            "Nothing was accepted, so the canon is unchanged.",
            &json!({ "outputs": [], "contradictions": contradictions }),
        );
    }

    let summary = format!("the canon draft of {}", count(accepted.len(), "file"));
    let mut change = Change::commit(story, summary.clone());
    accepted.iter().for_each(|page| change.write(&page.file, &page.text));
    change.write(&room.state.file, &room.state.raised(room.state.position)?);
    let outputs = change.paths();
    change.apply(cx, |tx| {
        tx.log(Event::new(
            EventKind::Committed,
            story.name(),
            format!("{summary}; {discarded} discarded"),
        ));
        model::finish_calls(tx, &spending.unit)
    })?;
    let text = format!("Committed {summary}. `mob canon draft` offers any others again.");
    Reply::new(text, &json!({ "outputs": outputs, "contradictions": contradictions }))
}

fn propose(
    cx: &Locked,
    room: &Room,
    spending: &mut Spending,
    scenes: &[(Artifact, String)],
) -> Result<Proposed> {
    let mut survey = Survey::take(cx, room, spending, scenes)?;
    let mut reader = Reader::new(cx, room, spending);
    let contradictions =
        survey.set_aside_contradictions(&mut reader, &Contents::read(room.story)?)?;
    reader.missed.iter().for_each(|what| substrate::say(format!("Not checked: {what}.")));
    let survey = &survey;
    let (mut pages, mut kept) = (Vec::new(), 0);
    for (path, text) in pages::pages(survey) {
        match room.story.file(&path)? {
            file if file.text.trim().is_empty() => pages.push(Page { file, text, preview: None }),
            _ => kept += 1,
        }
    }
    let known = &room.relationships;
    let (cast, mut rows) = pages::relationships(survey, known);
    endings::mark(cx, room, spending, &mut rows)?;
    if !cast.is_empty() || !rows.is_empty() {
        let names: Vec<_> = cast.iter().map(|(entity, _)| entity.name()).collect();
        let cells = rows.iter().enumerate().map(|(index, row)| {
            let id = Some(known.new_id(index));
            let end = rows.iter().find(|later| later.supersedes == id);
            let until = end.map(|later| later.valid_from.to_string()).unwrap_or_default();
            [row.to_string(), row.valid_from.to_string(), until, row.source.clone()]
        });
        let table = markdown::table(["Relationship", "Since", "Until", "Source"], cells);
        let preview = Some(format!("New entities: {}.\n\n{table}", names.join(", ")));
        pages.push(Page { file: known.file.clone(), text: known.with(&cast, &rows)?, preview });
    }
    Ok(Proposed { pages, kept, discarded: survey.discarded, contradictions })
}

/// Those that the author accepts before parking or the end of input.
fn put_to_author(console: &Console, pages: Vec<Page>) -> Result<Vec<Page>> {
    let (total, mut accepted, mut pages) = (pages.len(), Vec::new(), pages.into_iter());
    let mut number = 0;
    while let Some(mut page) = pages.next() {
        number += 1;
        console.heading(format!("{} ({number} of {total})", page.file.relative));
        console.document(page.preview.as_ref().unwrap_or(&page.text));
        loop {
            match console.choose("Add this to the canon?", &ANSWERS)?.map(|(answer, _)| answer) {
                Some(Answer::Edit) => {
                    page.text = console.edit(&page.text).unwrap_or(page.text);
                    continue;
                }
                Some(Answer::Accept) => accepted.push(page),
                Some(Answer::All) => accepted.extend([page].into_iter().chain(pages.by_ref())),
                Some(Answer::Reject) => {}
                Some(Answer::Park) | None => return Ok(accepted),
            }
            break;
        }
    }
    Ok(accepted)
}
