//! What a tick does: settle or send a reel if one is due, and otherwise render the next paper.

use std::{collections::BTreeMap, fmt};

use substrate::papers::{self, Entry, Ineligible, Shelf};
use substrate::{Locked, Pick, Report, Result, View, count};

use crate::publish::Schedule;
use crate::queue::{Passed, Queue};
use crate::reel::Reel;
use crate::render::{Renderer, Wishes};

/// The steps that are open, in order. The first that gets anywhere is the tick's work.
pub struct Work {
    settle: Vec<String>,
    send: Option<String>,
    render: Option<Entry>,
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.settle.first(), &self.send, &self.render) {
            (Some(slug), ..) => write!(f, "find out whether {slug} was posted"),
            (_, Some(slug), _) => write!(f, "post {slug}, whose slot has come"),
            (.., entry) => {
                let slug = entry.as_ref().map_or("nothing", |entry| &entry.slug);
                write!(f, "render {slug}, the newest paper with Quotables and no reel")
            }
        }
    }
}

pub fn pick(reel: &Reel, cx: &View) -> Result<Pick<Work>> {
    let Some(shelf) = cx.papers()? else {
        return Ok(Pick::Idle(papers::no_repo(cx)));
    };
    let queue = Queue::read(cx, reel.library(cx))?;
    let schedule = Schedule::read(&reel.publishing, cx)?;
    let work = Work {
        settle: schedule.unsettled().cloned().collect(),
        send: schedule.due(&queue, shelf).cloned(),
        render: queue.waiting(shelf, cx.now()).next().cloned(),
    };
    if work.settle.is_empty() && work.send.is_none() && work.render.is_none() {
        let queued = match schedule.queued(shelf).len() {
            0 => String::new(),
            reels => format!("; {} queued to post, see `reel status`", count(reels, "reel")),
        };
        return Ok(Pick::Idle(why_nothing_to_render(&queue, shelf) + &queued));
    }
    Ok(Pick::Work(work))
}

pub fn work(reel: &Reel, cx: &Locked<'_>, work: Work) -> Result<Report> {
    let queue = Queue::read(cx, reel.library(cx))?;
    let settled = work.settle.iter().map(|slug| reel.publishing.settle(cx, &queue, slug));
    let sent = work.send.iter().map(|slug| reel.publishing.send(cx, &queue.library, slug));
    let fault = match settled.chain(sent).find_map(Result::transpose) {
        Some(Ok(report)) => return Ok(report),
        Some(Err(error)) => Some(error),
        None => None,
    };
    // A publisher that is down does not hold up rendering.
    let rendered = work.render.map(|entry| {
        let renderer = Renderer::open(reel, cx, queue)?;
        cx.attempt(&entry.slug, &entry.blob, || renderer.render(&entry, &Wishes::default()))
    });
    match fault {
        Some(error) => Err(error),
        None => rendered.unwrap_or_else(|| {
            Ok(Report::idle(format!("{} is not yet out at OmniSocials", work.settle.join(", "))))
        }),
    }
}

fn why_nothing_to_render(queue: &Queue, shelf: &Shelf) -> String {
    let mut tally: BTreeMap<&str, usize> = BTreeMap::new();
    for entry in shelf.entries() {
        let group = match &entry.ineligible {
            Some(reason) => ineligible_group(reason),
            None => match queue.passed(entry) {
                None | Some(Passed::Rendered(_)) => "rendered",
                Some(Passed::Skipped) => "skipped",
                Some(Passed::SetAside(_)) => "set aside",
                Some(Passed::Blocked(_)) => "with a file in the way",
            },
        };
        *tally.entry(group).or_default() += 1;
    }
    if tally.is_empty() {
        return "no papers on the branch; commit one with a Quotables section".into();
    }
    let groups: Vec<String> =
        tally.iter().map(|(group, papers)| format!("{papers} {group}")).collect();
    let papers = count(shelf.entries().len(), "paper");
    format!(
        "nothing to render among {papers} ({}); `reel papers` gives each reason",
        groups.join(", ")
    )
}

fn ineligible_group(reason: &Ineligible) -> &'static str {
    match reason {
        Ineligible::Malformed(_) => "malformed",
        Ineligible::Held(_) => "held",
        Ineligible::Draft => "in draft",
        Ineligible::Retracted => "retracted",
        Ineligible::NoQuotables => "without Quotables",
    }
}
