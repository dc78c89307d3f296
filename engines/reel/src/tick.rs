//! What a tick does: render the first paper that awaits its reel.

use std::{collections::BTreeMap, fmt};

use substrate::{
    Locked, Pick, Report, Result, View, count,
    papers::{self, Entry, Ineligible, Shelf},
};

use crate::{
    queue::{Passed, Queue},
    reel::Reel,
    render,
};

pub struct Work(Entry);

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "render {}, the first paper with Quotables and no reel", self.0.slug)
    }
}

pub fn pick(reel: &Reel, cx: &View) -> Result<Pick<Work>> {
    let Some(shelf) = cx.papers()? else {
        return Ok(Pick::Idle(papers::no_repo(cx)));
    };
    Ok(first_unrendered(&Queue::read(cx, reel.library(cx)?)?, shelf))
}

pub fn work(reel: &Reel, cx: &Locked<'_>, Work(entry): Work) -> Result<Report> {
    let renderer = render::Renderer::open(reel, cx)?;
    cx.attempt(&entry.slug, &entry.blob, || renderer.render(&entry, &[]))
}

fn first_unrendered(queue: &Queue, shelf: &Shelf) -> Pick<Work> {
    let mut tally: BTreeMap<&str, usize> = BTreeMap::new();
    for entry in shelf.entries() {
        let group = match &entry.ineligible {
            Some(reason) => ineligible_group(reason),
            None => match queue.passed(entry) {
                None => return Pick::Work(Work(entry.clone())),
                Some(Passed::Rendered(_)) => "rendered",
                Some(Passed::Skipped) => "skipped",
                Some(Passed::SetAside(_)) => "set aside",
                Some(Passed::Blocked(_)) => "with a file in the way",
            },
        };
        *tally.entry(group).or_default() += 1;
    }
    if tally.is_empty() {
        return Pick::Idle("no papers on the branch; commit one with a Quotables section".into());
    }
    let groups: Vec<String> =
        tally.iter().map(|(group, papers)| format!("{papers} {group}")).collect();
    let papers = count(shelf.entries().len(), "paper");
    Pick::Idle(format!(
        "nothing to render among {papers} ({}); `reel papers` gives each reason",
        groups.join(", ")
    ))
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
