//! `calendar`: one self-contained page that shows each queued post as it will look.

use minijinja::Environment;
use serde::Serialize;
use serde_json::json;
use substrate::{Context, Error, Reply, Result, Stamp, count, quote};

use super::show::Row;
use crate::network::links;
use crate::placing::Calendar;
use crate::publish::Timing;
use crate::queue::{Queue, Standing};
use crate::{Xpost, post};

const FILE: &str = "calendar.html";

pub fn write(xpost: &Xpost, cx: &Context) -> Result<Reply> {
    let queue: Queue = cx.load()?;
    let rows = Row::all(xpost, cx, &queue)?;
    let html = render(xpost, &queue, &rows, cx.now()).map_err(|cause| {
        Error::attention(format!("cannot lay out the calendar page: {cause}"))
            .hint("use `xpost queue` instead")
    })?;
    cx.update(|tx| {
        tx.write(FILE, html);
        Ok(())
    })?;
    let path = cx.dir().join(FILE);
    Reply::new(path.display(), &json!({ "path": path, "posts": rows.len() }))
}

#[derive(Serialize)]
struct Day {
    weekday: String,
    date: String,
    today: bool,
    slots: Vec<Slot>,
}

#[derive(Serialize)]
struct Slot {
    time: String,
    /// `free`, `taken`, or the post's status.
    status: String,
    post: Option<Card>,
}

#[derive(Serialize)]
struct Card {
    id: usize,
    title: String,
    slug: String,
    note: Option<String>,
    command: Option<String>,
    limit: usize,
    whole: String,
    parts: Vec<Part>,
}

#[derive(Serialize)]
struct Part {
    length: usize,
    text: String,
    /// The text in pieces, each marked as a link or not.
    spans: Vec<(bool, String)>,
}

fn render(
    xpost: &Xpost,
    queue: &Queue,
    rows: &[Row],
    now: Stamp,
) -> Result<String, minijinja::Error> {
    let slots = &xpost.slots;
    let slot =
        |at: Stamp, status, post| (at, Slot { time: slots.format(at, "%H:%M"), status, post });
    let mut all: Vec<_> = rows
        .iter()
        .enumerate()
        .map(|(id, row)| slot(row.slot_utc, row.status.to_string(), Some(card(xpost, id, row))))
        .collect();
    all.extend(Calendar { xpost, queue, now }.open().map(|at| slot(at, "free".into(), None)));
    all.extend(
        queue.taken.iter().filter(|at| **at > now).map(|at| slot(*at, "taken".into(), None)),
    );
    all.sort_by_key(|(at, _)| *at);

    let mut days: Vec<(String, Day)> = Vec::new();
    for (at, slot) in all {
        let key = slots.format(at, "%F");
        match days.last_mut().filter(|(last, _)| *last == key) {
            Some((_, day)) => day.slots.push(slot),
            None => {
                let today = key == slots.format(now, "%F");
                days.push((
                    key,
                    Day {
                        weekday: slots.format(at, "%a"),
                        date: slots.format(at, "%-d %b"),
                        today,
                        slots: vec![slot],
                    },
                ));
            }
        }
    }
    let page = json!({
        "days": days.into_iter().map(|(_, day)| day).collect::<Vec<_>>(),
        "posts": count(rows.len(), "post"),
        "publisher": xpost.publisher.name(),
        "account": queue.adopted.as_ref().map(|adoption| &adoption.account.username),
        "paused": queue.paused.is_some(),
        "zone": slots.format(now, "%:Q"),
        "written": slots.show(now),
    });
    // The name's extension turns HTML escaping on.
    Environment::new().render_named_str(
        FILE,
        include_str!("../../templates/calendar.html"),
        minijinja::value::Serde(page),
    )
}

fn card(xpost: &Xpost, id: usize, row: &Row) -> Card {
    let command = match row.status {
        Standing::Unapproved => Some("approve"),
        Standing::Due if xpost.publisher.timing() == Timing::ByHand => Some("done"),
        _ => None,
    };
    let part = |text: &String| Part {
        length: xpost.network.length(text),
        text: text.clone(),
        spans: spans(text),
    };
    Card {
        id,
        title: row.title.clone(),
        slug: row.id.clone(),
        note: row.note.clone(),
        command: command.map(|command| format!("xpost {command} {}", quote(&row.id))),
        limit: row.limit,
        whole: post::render(&row.parts).trim_end().into(),
        parts: row.parts.iter().map(part).collect(),
    }
}

fn spans(text: &str) -> Vec<(bool, String)> {
    let (mut spans, mut from) = (Vec::new(), 0);
    for link in links(text) {
        spans.extend([(false, text[from..link.start].into()), (true, text[link.clone()].into())]);
        from = link.end;
    }
    spans.push((false, text[from..].into()));
    spans
}
