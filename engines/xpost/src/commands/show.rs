//! Commands that only show: `papers`, `preview`, `queue` and `count`.

use std::fmt::Write;
use std::io::{self, Read};
use std::path::Path;

use serde::Serialize;
use serde_json::json;
use substrate::{Context, Error, Reply, Result, Stamp, View, files, quote, text::TEXT_LIMIT};

use crate::Xpost;
use crate::check::length;
use crate::compose::writer::WRITER;
use crate::queue::files::{Known, PostFile};
use crate::queue::{Queue, Standing};
use crate::tick::compose;

pub fn papers(xpost: &Xpost, cx: &View) -> Result<Reply> {
    let (queue, known, set_aside) = (cx.load::<Queue>()?, cx.load::<Known>()?, cx.set_aside()?);
    Ok(cx.require_papers()?.reply(|paper| {
        let slug = &paper.slug;
        let queued = queue.entry(slug).map(|entry| {
            let standing = entry.standing(&queue, xpost.require_approval, cx.now());
            format!("{}, {}", standing.word(), xpost.slots.show(entry.slot))
        });
        queued
            .or_else(|| queue.record(slug, &paper.blob).map(|record| record.describe()))
            .or_else(|| set_aside.reason(slug, &paper.blob).map(|why| format!("set aside: {why}")))
            .or_else(|| {
                known
                    .original(&queue, paper)
                    .map(|original| format!("a rename or copy of {original}"))
            })
    }))
}

pub fn preview(xpost: &Xpost, cx: &Context, slug: &str) -> Result<Reply> {
    let queue: Queue = cx.load()?;
    let stored = cx
        .load_at::<PostFile>(PostFile::path(slug))
        .map(|file| file.filter(|_| queue.knows(slug)))?;
    let (post, state) = match (stored, queue.entry(slug)) {
        (Some(file), Some(entry)) => {
            (file.post, format!("queued for {}", xpost.slots.show(entry.slot)))
        }
        (Some(file), None) => {
            (file.post, queue.history.get(slug).map(|record| record.describe()).unwrap_or_default())
        }
        (None, _) => {
            let shelf = cx.require_papers()?;
            let listed = shelf.require(slug)?;
            let paper = shelf.load(listed)?;
            let model = cx.model_for(WRITER);
            let locked = model.as_ref().map(|_| cx.lock()).transpose()?;
            let rejected = |attempt: u32, reasons: &str| {
                substrate::say(format!("Attempt {attempt} was rejected: {reasons}"));
                Ok(())
            };
            let post = compose(xpost, cx, &paper, locked.as_ref(), rejected)?.map_err(|why| {
                Error::bad_item(format!("{slug} can have no post: {why}")).hint(format!(
                    "change the paper or the blocklist, or run `xpost retry {}`",
                    quote(slug)
                ))
            })?;
            let by = model
                .map_or("chosen without a model".into(), |model| format!("written by {model}"));
            let standing = listed
                .ineligible
                .as_ref()
                .map_or("not queued".into(), |why| format!("not eligible ({why})"));
            (post, format!("{by}, {standing}"))
        }
    };
    let lengths: Vec<usize> = post.parts.iter().map(|part| length::weight(part)).collect();
    let mut text = format!("{slug}: {}, {state}\n", post.size());
    for (number, (part, length)) in (1..).zip(post.parts.iter().zip(&lengths)) {
        let _ = write!(
            text,
            "\n--- {number} of {} ({length}/{}) ---\n{part}\n",
            post.parts.len(),
            post.format.limit()
        );
    }
    let caution = post.caution();
    text.extend(caution.iter().map(|caution| format!("\nIt needs `xpost approve`: {caution}.\n")));
    let data = json!({
        "slug": slug, "format": post.format, "parts": post.parts, "lengths": lengths,
        "quotables": post.quotes, "caution": caution,
    });
    Reply::new(text, &data)
}

/// One queued post, as `queue --json` and the calendar page show it.
#[derive(Serialize)]
pub struct Row {
    pub slug: String,
    pub slot_utc: Stamp,
    pub status: Standing,
    pub parts: Vec<String>,
    #[serde(skip)]
    pub title: String,
    #[serde(skip)]
    pub limit: usize,
    /// Why it is not simply scheduled.
    #[serde(skip)]
    pub note: Option<String>,
}

impl Row {
    pub fn all(xpost: &Xpost, cx: &View, queue: &Queue) -> Result<Vec<Self>> {
        let now = cx.now();
        let rows = queue.posts.iter().map(|entry| {
            let file = PostFile::expected(
                cx.load_at(PostFile::path(&entry.slug))?,
                cx.dir(),
                &entry.slug,
            )?;
            let status = entry.standing(queue, xpost.require_approval, now);
            let caution = entry.caution.clone().filter(|_| !entry.approved);
            Ok(Self {
                slug: entry.slug.clone(),
                slot_utc: entry.slot,
                status,
                limit: file.post.format.limit(),
                parts: file.post.parts,
                title: file.title,
                note: entry.problem(now).or_else(|| entry.held.clone()).or(caution),
            })
        });
        rows.collect()
    }
}

pub fn queue(xpost: &Xpost, cx: &View) -> Result<Reply> {
    let rows = Row::all(xpost, cx, &cx.load()?)?;
    let mut text = String::new();
    for Row { slug, slot_utc, status, parts, note, .. } in &rows {
        let size = substrate::count(parts.len(), "part");
        let note = note.as_ref().map(|note| format!("  ({note})")).unwrap_or_default();
        let _ = writeln!(
            text,
            "{}  {:10}  {size:8}  {slug}{note}",
            xpost.slots.show(*slot_utc),
            status.word()
        );
    }
    if rows.is_empty() {
        text.push_str(
            "The queue is empty. `xpost tick` fills it, and `xpost papers` says from what.",
        );
    }
    Reply::new(text, &rows)
}

pub fn count() -> Result<Reply> {
    let (name, mut bytes) = (Path::new("standard input"), Vec::new());
    let read = io::stdin().take(TEXT_LIMIT + 1).read_to_end(&mut bytes);
    read.map_err(|cause| Error::io("read", name, cause))?;
    // Only text that would be sent as it is can be counted, so a byte order mark stays.
    let decoded = files::decode_file(name, &bytes)?;
    let text = String::from_utf8(bytes).unwrap_or(decoded.text);
    let weight = length::weight(&text);
    Reply::new(
        weight,
        &json!({ "length": weight, "valid": length::fault(&text, length::PART).is_none() }),
    )
}
