//! `canon draft`: proposing a canon from the scenes, page by page, for the author to accept.

mod pages;
mod survey;

use serde_json::json;
use substrate::{Context, Error, Event, Reply, Result, count, model};
use survey::Survey;

use crate::{
    console::{Console, Style},
    manuscript, markdown,
    room::{Room, purse::Purse},
    story::{File, Story, change::Change, fingerprint},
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

struct Page {
    file: File,
    text: String,
    /// A table, for a file whose text would be hard to read.
    preview: Option<String>,
}

pub fn run(cx: &Context, story: &Story) -> Result<Reply> {
    let room = Room::open(story)?;
    let scenes = manuscript::scenes(story)?;
    if scenes.iter().all(|(_, text)| text.trim().is_empty()) {
        return Err(Error::attention(format!(
            "{} has no scene to draft a canon from",
            story.root().display()
        ))
        .hint("bring in a manuscript with `mob import FILE…`"));
    }
    let mut purse = Purse::new(format!("{}/canon/{}", story.id(), fingerprint(&scenes[0].1)));
    let survey =
        Survey::take(&cx.lock()?, &room, &mut purse, &scenes).map_err(|e| e.about(story.name()))?;
    let (pages, kept) = proposals(&room, &survey)?;

    let console = Console::new(cx);
    console.say(Style::Strong, format!("The Lead Editor proposes {}.", count(pages.len(), "file")));
    let (discarded, kept) = (count(survey.discarded, "note"), count(kept, "file"));
    console.say(Style::Faint, format!("Discarded {discarded} whose quotation is not in the manuscript. Left alone {kept} that you have."));
    let accepted = put_to_author(&console, pages)?;
    if accepted.is_empty() {
        return Reply::new(
            "Nothing was accepted, so the canon is unchanged.",
            &json!({ "outputs": [] }),
        );
    }

    let summary = format!("the canon draft of {}", count(accepted.len(), "file"));
    let mut change = Change::commit(story, summary.clone());
    accepted.iter().for_each(|page| change.write(&page.file, &page.text));
    change.write(&room.state.file, &room.state.raised(room.state.position)?);
    let outputs = change.paths();
    change.apply(cx, |tx| {
        tx.log(Event::new("committed", story.name(), format!("{summary}; {discarded} discarded")));
        model::finish_calls(tx, &purse.unit)
    })?;
    let text = format!("Committed {summary}. `mob canon draft` offers any others again.");
    Reply::new(text, &json!({ "outputs": outputs }))
}

/// The pages that the story lacks, and the number that it has.
fn proposals(room: &Room, survey: &Survey) -> Result<(Vec<Page>, usize)> {
    let (mut pages, mut kept) = (Vec::new(), 0);
    for (path, text) in pages::pages(survey) {
        match room.story.file(&path)? {
            file if file.text.trim().is_empty() => pages.push(Page { file, text, preview: None }),
            _ => kept += 1,
        }
    }
    let known = &room.relationships;
    let (cast, rows) = pages::relationships(survey, known);
    if !cast.is_empty() || !rows.is_empty() {
        let names: Vec<_> = cast.iter().map(|(entity, _)| entity.name()).collect();
        let cells = rows
            .iter()
            .map(|row| [row.to_string(), row.valid_from.to_string(), row.source.clone()]);
        let table = markdown::table(["Relationship", "Since", "Source"], cells);
        let preview = Some(format!("New entities: {}.\n\n{table}", names.join(", ")));
        pages.push(Page { file: known.file.clone(), text: known.with(&cast, &rows)?, preview });
    }
    Ok((pages, kept))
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
