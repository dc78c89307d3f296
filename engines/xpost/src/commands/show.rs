//! Commands that only show: `papers`, `preview`, `queue` and `count`.

use std::fmt::Write;
use std::io::{self, Read};
use std::path::Path;

use serde::Serialize;
use serde_json::json;
use substrate::papers::Ineligible;
use substrate::text::TEXT_LIMIT;
use substrate::{Context, Error, Reply, Result, Stamp, View, files};

use super::add::compose_now;
use crate::compose::Composed;
use crate::network::Network;
use crate::post::Post;
use crate::queue::files::{Known, PostFile};
use crate::queue::{Queue, Standing};
use crate::tick::{GET_QUOTABLES, Order};
use crate::{Xpost, paths};

/// How many characters of a post's opening `queue` shows.
const OPENER: usize = 110;

pub fn papers(xpost: &Xpost, cx: &View) -> Result<Reply> {
    let (queue, known, set_aside) = (cx.load::<Queue>()?, cx.load::<Known>()?, cx.set_aside()?);
    let (history, shelf) = (queue.history(cx)?, cx.require_papers()?);
    let is_bare =
        |paper: &substrate::papers::Entry| paper.ineligible == Some(Ineligible::NoQuotables);
    if !cx.json() && shelf.entries().iter().any(is_bare) {
        substrate::say(format!("To post a paper that has no Quotables, {GET_QUOTABLES}.\n"));
    }
    Ok(shelf.reply(|paper| {
        let slug = &paper.slug;
        let queued = queue.entry(slug).map(|entry| {
            let standing = entry.standing(queue.paused.is_some(), xpost.require_approval, cx.now());
            format!("{standing}, {}", xpost.slots.show(entry.slot))
        });
        let original = || known.original(&queue, &history, paper);
        let state = queued
            .or_else(|| history.standing(slug, &paper.blob).map(|record| record.describe()))
            .or_else(|| set_aside.reason(slug, &paper.blob).map(|why| format!("set aside: {why}")))
            .or_else(|| original().map(|original| format!("a rename or copy of {original}")))?;
        let out =
            history.of_paper(slug).filter(|(id, record)| *id != slug && record.is_out()).count();
        Some(match queue.of_paper(slug).filter(|entry| entry.is_finding()).count() {
            0 if out == 0 => state,
            queued => format!("{state}; findings: {out} posted, {queued} queued"),
        })
    }))
}

pub fn preview(xpost: &Xpost, cx: &Context, id: &str) -> Result<Reply> {
    let queue: Queue = cx.load()?;
    let history = queue.history(cx)?;
    let stored = cx.load_at::<PostFile>(paths::post(id))?;
    let (slug, post, state, caution) = match (stored, queue.entry(id), history.posts.get(id)) {
        (Some(file), Some(entry), _) => {
            let state = format!("queued for {}", xpost.slots.show(entry.slot));
            (entry.slug.as_str(), file.post, state, entry.reason_to_wait().map(String::from))
        }
        (Some(file), None, Some(record)) => (record.slug(id), file.post, record.describe(), None),
        _ => {
            let shelf = cx.require_papers()?;
            let listed = shelf.require(id)?;
            let order = Order { id, listed, paper: &shelf.load(listed)?, force: false };
            let Composed { post, caution } = compose_now(xpost, cx, &order)?;
            let why = listed.ineligible.as_ref();
            let standing = why.map_or("not queued".into(), |why| format!("not eligible ({why})"));
            (id, post, format!("{}, {standing}", order.origin(cx)), caution)
        }
    };
    let mut text = format!("{id}: {}, {state}\n{}", post.size(), parts(xpost, &post));
    text.extend(caution.iter().map(|caution| format!("\nIt needs `xpost approve`: {caution}.\n")));
    let lengths: Vec<usize> = post.parts.iter().map(|part| xpost.network.length(part)).collect();
    let data = json!({
        "id": id, "slug": slug, "format": post.format, "parts": post.parts, "lengths": lengths,
        "quotables": post.quotes, "caution": caution,
    });
    Reply::new(text, &data)
}

/// Each part under a rule that gives its place and length.
pub fn parts(xpost: &Xpost, post: &Post) -> String {
    let (all, limit) = (post.parts.len(), post.format.limit(&xpost.network));
    let shown = (1..).zip(&post.parts).map(|(number, part)| {
        format!("\n--- {number} of {all} ({}/{limit}) ---\n{part}\n", xpost.network.length(part))
    });
    shown.collect()
}

/// One queued post, as `queue --json` and the calendar page show it.
#[derive(Serialize)]
pub struct Row {
    pub id: String,
    pub slug: String,
    pub slot_utc: Stamp,
    pub status: Standing,
    pub parts: Vec<String>,
    /// Why it is not simply scheduled.
    pub note: Option<String>,
    #[serde(skip)]
    pub title: String,
    #[serde(skip)]
    pub limit: usize,
}

impl Row {
    pub fn all(xpost: &Xpost, cx: &View, queue: &Queue) -> Result<Vec<Self>> {
        let now = cx.now();
        let rows = queue.posts.iter().map(|entry| {
            let PostFile { title, post, .. } = PostFile::load(cx, &entry.id)?;
            let waits = entry.held.as_deref().or(entry.reason_to_wait());
            Ok(Self {
                id: entry.id.clone(),
                slug: entry.slug.clone(),
                slot_utc: entry.slot,
                status: entry.standing(queue.paused.is_some(), xpost.require_approval, now),
                limit: post.format.limit(&xpost.network),
                parts: post.parts,
                title,
                note: entry.problem(now).or(waits.map(String::from)),
            })
        });
        rows.collect()
    }
}

pub fn queue(xpost: &Xpost, cx: &View) -> Result<Reply> {
    let queue: Queue = cx.load()?;
    let rows = Row::all(xpost, cx, &queue)?;
    let mut text = String::new();
    for Row { id, slot_utc, status, parts, note, .. } in &rows {
        let (when, size) = (xpost.slots.show(*slot_utc), substrate::count(parts.len(), "part"));
        let opener = parts.first().and_then(|part| part.lines().next()).unwrap_or_default();
        let cut = if opener.chars().count() > OPENER { "…" } else { "" };
        let _ = writeln!(text, "{when}  {status:10}  {size:8}  {id}\n    {opener:.OPENER$}{cut}");
        text.extend(note.iter().map(|note| format!("    ({note})\n")));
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
    let weight = Network::X.length(&text);
    Reply::new(
        weight,
        &json!({ "length": weight, "valid": Network::X.fault(&text, Network::X.part).is_none() }),
    )
}
