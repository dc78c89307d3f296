//! The engine's part of `status` and `doctor`.

use std::time::Duration;

use substrate::papers::Shelf;
use substrate::{Check, Error, Result, Status, View, count, files, quote};

use crate::Xpost;
use crate::check::blocklist::Blocklist;
use crate::compose::writer::{REVIEWER, WRITER};
use crate::publish::{Service, outbox};
use crate::queue::{Entry, Outcome, Queue, Standing};
use crate::tick::{DRIFT_FLAGS, candidates, free_slots, publisher_problem};

/// A service that has not published a post this long after its time is stuck.
const OVERDUE: Duration = Duration::from_secs(6 * 60 * 60);

pub fn status(xpost: &Xpost, cx: &View) -> Result<Status> {
    let queue: Queue = cx.load()?;
    let shelf = cx.papers();
    let waiting = shelf
        .clone()
        .ok()
        .flatten()
        .map(|shelf| candidates(cx, &queue, shelf))
        .transpose()?
        .map_or(0, |papers| papers.len());
    let handed_over = |entry: &&Entry| entry.filed.is_some() || entry.copy.is_some();
    let mut status =
        Status::new(waiting + queue.posts.len() - queue.posts.iter().filter(handed_over).count());
    status.fact(
        "Calendar",
        format!("{}, and {} to compose", count(queue.posts.len(), "post"), count(waiting, "paper")),
    );
    let account =
        queue.adopted.as_ref().map(|adoption| format!(", as @{}", adoption.account.username));
    status.fact("Publisher", format!("{}{}", xpost.publisher, account.unwrap_or_default()));
    if let Some(since) = queue.paused {
        status.fact("Paused", format!("since {}; `xpost resume` ends it", xpost.slots.show(since)));
    }
    if let Some(next) = queue.posts.iter().find(|entry| xpost.is_cleared(&queue, entry)) {
        status.fact("Next post", format!("{}, {}", next.slug, xpost.slots.show(next.slot)));
    }
    let published = queue
        .history
        .values()
        .filter(|record| matches!(record.outcome, Outcome::Published | Outcome::Found(_)));
    status.fact("Published", count(published.count(), "paper"));
    publisher_problem(xpost, &queue).into_iter().for_each(|problem| status.fault("", problem));
    match &queue.trouble {
        Some(trouble) if trouble.needs_person => status.fault("", &trouble.reason),
        Some(trouble) => {
            status.fact("Outage", format!("since {}: {}", trouble.since, trouble.reason))
        }
        None => {}
    }
    queue.posts.iter().for_each(|entry| post_needs(xpost, cx, &queue, entry, &mut status));
    match shelf {
        Ok(Some(shelf)) => {
            if let Some(slot) = free_slots(xpost, &queue, cx.now()).nth(waiting) {
                status.fact(
                    "Runs dry",
                    format!("{}, the first slot that no paper fills", xpost.slots.show(slot)),
                );
            }
            paper_needs(cx, &queue, shelf, &mut status)?;
        }
        Ok(None) => {}
        Err(error) => status.fault("", error),
    }
    let path = cx.dir().join(DRIFT_FLAGS);
    let flags = files::read_text_if_present(&path)?.map_or(0, |file| {
        file.text.lines().filter(|line| line.starts_with("- ") || line.starts_with("* ")).count()
    });
    if flags > 0 {
        status.awaits(
            "",
            format!("{} on published posts; read {}", count(flags, "drift flag"), path.display()),
        );
    }
    Ok(status)
}

fn post_needs(xpost: &Xpost, cx: &View, queue: &Queue, entry: &Entry, status: &mut Status) {
    let (slug, typed, now) = (&entry.slug, quote(&entry.slug), cx.now());
    if let Some(problem) = entry.problem(now) {
        return status.fault(slug, problem);
    }
    match (entry.standing(queue, xpost.require_approval, now), &entry.copy) {
        (Standing::Unapproved, _) => {
            let why = entry.caution.as_ref().map(|why| format!("{why}; ")).unwrap_or_default();
            status.awaits(
                slug,
                format!("{why}read `xpost preview {typed}`, then run `xpost approve {typed}`"),
            );
        }
        (Standing::Due, None) if entry.filed.is_some() => {
            let file = cx.dir().join(outbox::path(slug));
            status.awaits(
                slug,
                format!("due; post {}, then run `xpost done {typed}`", file.display()),
            );
        }
        (Standing::Due, Some(copy))
            if now.since(copy.slot) > OVERDUE && entry.look_at.is_some() =>
        {
            status.fault(
                slug,
                format!(
                    "the service has not published post {}, due at {}; look at it there",
                    copy.id, copy.slot
                ),
            );
        }
        _ => {}
    }
}

fn paper_needs(cx: &View, queue: &Queue, shelf: &Shelf, status: &mut Status) -> Result<()> {
    for problem in shelf.problems() {
        status.fault(&problem.subject, &problem);
    }
    let set_aside = cx.set_aside()?;
    for paper in shelf.eligible() {
        let record = queue.record(&paper.slug, &paper.blob);
        let why = match record.map(|record| &record.outcome) {
            Some(Outcome::Unpostable(why)) => Some(why.as_str()),
            Some(_) => None,
            None => set_aside.reason(&paper.slug, &paper.blob),
        };
        if let Some(why) = why {
            let next =
                format!("change the paper, or run `xpost retry {}` or `skip`", quote(&paper.slug));
            status.fault(&paper.slug, Error::attention(format!("unpostable: {why}")).hint(next));
        }
    }
    Ok(())
}

pub fn doctor(xpost: &Xpost, cx: &View) -> Vec<Check> {
    let queue = cx.load::<Queue>();
    let mut checks = vec![
        Check::of(
            "queue",
            queue.as_ref().map(|queue| count(queue.posts.len(), "post")).map_err(Clone::clone),
        ),
        Check::of(
            "blocklist",
            Blocklist::load(cx.dir(), xpost.blocklist).map(|_| "every pattern is valid"),
        ),
        match &xpost.site_url {
            Some(template) => Check::ok("site_url", template),
            None => Check::warning(
                "site_url",
                "unset, so posts do not link to their papers",
                "set it to a paper's address, with {slug} in it",
            ),
        },
        Check::of("publisher", publisher(xpost, cx, &queue.unwrap_or_default())),
    ];
    if cx.model_for(WRITER).is_some()
        && let Err(error) = cx.require_model(REVIEWER)
    {
        checks.push(Check::failed("reviewer", &error));
    }
    checks
}

/// Tries the keys with one request that changes nothing.
fn publisher(xpost: &Xpost, cx: &View, queue: &Queue) -> Result<String> {
    let service = Service::connect(xpost, cx).map_err(Error::from)?;
    publisher_problem(xpost, queue).map_or(Ok(()), Err)?;
    let Some(service) = service else {
        return Ok(format!("outbox, at {}", cx.dir().join("outbox").display()));
    };
    service.check_account(queue)?;
    service.check_connection()?;
    Ok(format!("{}, as @{}", xpost.publisher, service.account().username))
}
