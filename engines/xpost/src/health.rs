//! The engine's part of `status` and `doctor`.

use std::time::Duration;

use substrate::papers::Shelf;
use substrate::{Check, Error, LiveCheck, Result, Status, View, count, files, quote};

use crate::check::blocklist::Blocklist;
use crate::compose::{REVIEWER, WRITER};
use crate::placing::Calendar;
use crate::publish::Timing;
use crate::queue::{Entry, History, Outcome, Queue, Standing};
use crate::tick::{DRIFT_FLAGS, account_problem, publisher_problem, sequels, unposted};
use crate::{Xpost, paths};

/// A service that has not published a post this long after its time is stuck.
const OVERDUE: Duration = Duration::from_secs(6 * 60 * 60);

pub fn status(xpost: &Xpost, cx: &View) -> Result<Status> {
    let queue: Queue = cx.load()?;
    let (history, shelf) = (queue.history(cx)?, cx.papers());
    let waiting = shelf
        .clone()
        .ok()
        .flatten()
        .map(|shelf| unposted(cx, &queue, &history, shelf))
        .transpose()?
        .map_or(0, |papers| papers.len());
    let handed_over = |entry: &&Entry| entry.filed().is_some() || entry.copy().is_some();
    let mut status =
        Status::new(waiting + queue.posts.len() - queue.posts.iter().filter(handed_over).count());
    status.fact(
        "Calendar",
        format!("{}, and {} to compose", count(queue.posts.len(), "post"), count(waiting, "paper")),
    );
    let account =
        queue.adopted.as_ref().map(|adoption| format!(", as @{}", adoption.account.username));
    status.fact("Publisher", format!("{}{}", xpost.publisher.name(), account.unwrap_or_default()));
    if let Some(since) = queue.paused {
        status.fact("Paused", format!("since {}; `xpost resume` ends it", xpost.slots.show(since)));
    }
    if let Some(next) = queue.posts.iter().find(|entry| xpost.is_cleared(&queue, entry)) {
        status.fact("Next post", format!("{}, {}", next.id, xpost.slots.show(next.slot)));
    }
    let out = history.posts.values().filter(|record| record.is_out());
    let (findings, papers): (Vec<_>, Vec<_>) = out.partition(|record| record.finding_of.is_some());
    let findings = (!findings.is_empty())
        .then(|| format!(", and {}", count(findings.len(), "single finding")));
    status.fact("Published", count(papers.len(), "paper") + &findings.unwrap_or_default());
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
            let most = xpost.posts_per_paper;
            let calendar = Calendar { xpost, queue: &queue, now: cx.now() };
            let findings = sequels(calendar, &history, shelf).into_iter();
            let findings: usize = findings.map(|next| most + 1 - next.number).sum();

            if let Some(slot) = calendar.free().nth(waiting * most + findings) {
                let how = match most {
                    1 => {
                        "the first slot that no paper fills; a higher `posts_per_paper` fills more"
                    }
                    _ => "at the latest, if every paper has findings enough",
                };
                status.fact("Runs dry", format!("{}, {how}", xpost.slots.show(slot)));
            }
            paper_needs(cx, &history, shelf, &mut status)?;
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
    let (id, typed, now) = (&entry.id, quote(&entry.id), cx.now());
    if let Some(problem) = entry.problem(now) {
        return status.fault(id, problem);
    }
    match (entry.standing(queue.paused.is_some(), xpost.require_approval, now), entry.copy()) {
        (Standing::Unapproved, _) => {
            let why = entry.reason_to_wait().map(|why| format!("{why}; ")).unwrap_or_default();
            status.awaits(
                id,
                format!("{why}read `xpost preview {typed}`, then run `xpost approve {typed}`"),
            );
        }
        (Standing::Due, None) if entry.filed().is_some() => {
            let file = cx.dir().join(paths::outbox(id));
            status
                .awaits(id, format!("due; post {}, then run `xpost done {typed}`", file.display()));
        }
        (Standing::Due, Some(copy))
            if now.since(copy.slot) > OVERDUE && entry.look_at.is_some() =>
        {
            status.fault(
                id,
                format!(
                    "the service has not published post {}, due at {}; look at it there",
                    copy.id, copy.slot
                ),
            );
        }
        (Standing::Held, _)
            if cx.papers().is_ok_and(|shelf| {
                shelf.is_some_and(|shelf| shelf.entry(&entry.slug).is_none())
            }) =>
        {
            status.awaits(id, entry.held.as_deref().unwrap_or_default());
        }
        _ => {}
    }
}

fn paper_needs(cx: &View, history: &History, shelf: &Shelf, status: &mut Status) -> Result<()> {
    for problem in shelf.problems() {
        status.fault(&problem.subject, &problem);
    }
    let set_aside = cx.set_aside()?;
    for paper in shelf.eligible() {
        let record = history.standing(&paper.slug, &paper.blob);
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
            queue
                .clone()
                .and_then(|queue| queue.history(cx).map(|_| count(queue.posts.len(), "post"))),
        ),
        Check::of(
            "blocklist",
            Blocklist::load(cx.dir(), xpost.blocklist).map(|_| "every pattern is valid"),
        ),
        match &xpost.site_url {
            Some(template) => site_url(cx, template),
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

pub fn live_checks<'a>(xpost: &'a Xpost, cx: &'a View) -> Vec<LiveCheck<'a>> {
    let publisher = &xpost.publisher;
    if publisher.timing() == Timing::ByHand {
        return Vec::new();
    }
    let cost = format!("a login and a read of the newest posts, {}", publisher.price_of_reading());
    vec![LiveCheck::new(publisher.name(), cost, move || {
        let Some(service) = publisher.connect(cx)? else { return Ok("no service".into()) };
        service.try_reading()?;
        Ok(format!("read the posts of @{}", service.account().username))
    })]
}

/// A site generator that honours `slug:` in the front matter puts the page where `{slug}` is not.
fn site_url(cx: &View, template: &str) -> Check {
    let papers = cx.papers().ok().flatten().into_iter().flat_map(Shelf::eligible);
    let mut moved = papers.filter(|paper| paper.page != paper.slug && !template.contains("{page}"));
    match moved.next() {
        Some(paper) => Check::warning(
            "site_url",
            format!(
                "{{slug}} gives {}, but its front matter calls its page {}",
                paper.slug, paper.page
            ),
            "if your site goes by the front matter, write {page} in place of {slug}",
        ),
        None => Check::ok("site_url", template),
    }
}

/// Tries the keys with one request that changes nothing.
fn publisher(xpost: &Xpost, cx: &View, queue: &Queue) -> Result<String> {
    let service = xpost.publisher.connect(cx)?;
    publisher_problem(xpost, queue).map_or(Ok(()), Err)?;
    let Some(service) = service else {
        return Ok(format!("outbox, at {}", cx.dir().join("outbox").display()));
    };
    account_problem(queue, service.account()).map_or(Ok(()), Err)?;
    service.check_connection()?;
    Ok(format!("{}, as @{}", xpost.publisher.name(), service.account().username))
}
