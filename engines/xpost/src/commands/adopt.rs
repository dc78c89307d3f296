//! `adopt`: a person sees what the account already has, and says which papers are still to post.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde::Serialize;
use substrate::papers::{self, Ineligible, Shelf};
use substrate::{Context, Error, Reply, Result, count};

use crate::Xpost;
use crate::check::length;
use crate::compose::{Format, Post};
use crate::config::Publisher;
use crate::publish::{self, Marks, Remote, Service, State};
use crate::queue::files::{Known, PostFile, Seen};
use crate::queue::{
    Account, Adoption, Change, Copy, CopyState, Entry, Outcome, Queue, Sent, Stage, Version,
};
use crate::tick::absorb;

#[derive(Debug, clap::Args)]
#[group(multiple = false)]
pub struct Adopt {
    /// Post every paper that the account does not have
    #[arg(long)]
    all: bool,
    /// Post only papers that are committed from now on
    #[arg(long)]
    new_only: bool,
    /// As --all, but not papers with this status in their front matter (repeatable)
    #[arg(long, value_name = "STATUS")]
    except_status: Vec<String>,
}

impl Adopt {
    fn is_chosen(&self) -> bool {
        self.all || self.new_only || !self.except_status.is_empty()
    }

    fn excludes(&self, paper: &papers::Entry) -> bool {
        let marked = |status: &String| {
            self.except_status
                .iter()
                .any(|except| except.trim().eq_ignore_ascii_case(status.trim()))
        };
        (self.new_only && is_postable(paper)) || paper.status.as_ref().is_some_and(marked)
    }
}

/// What adoption does, or would do.
#[derive(Default, Serialize)]
struct Summary<'a> {
    adopted: bool,
    account: Option<&'a Account>,
    posts_at_service: usize,
    already_there: Vec<&'a str>,
    skipped: Vec<&'a str>,
    to_post: Vec<&'a str>,
    need_approval: Vec<&'a str>,
}

/// A paper that the account has a post about.
struct Claim<'a> {
    paper: &'a papers::Entry,
    remote: &'a Remote,
    quotes: Vec<String>,
}

pub fn adopt(xpost: &Xpost, cx: &Context, choice: &Adopt) -> Result<Reply> {
    let _tick = cx.lock()?;
    let (queue, shelf) = (cx.load::<Queue>()?, cx.require_papers()?);
    if queue.adopted.as_ref().is_some_and(|adoption| adoption.publisher != xpost.publisher) {
        queue.refuse_leaving()?;
    }
    let service = Service::connect(xpost, cx).map_err(Error::from)?;
    let listing = service
        .as_ref()
        .map(|service| service.list(None))
        .transpose()
        .map_err(Error::from)?
        .unwrap_or_default();
    let account = service.as_ref().map(Service::account);
    let adoption =
        account.map(|account| Adoption { publisher: xpost.publisher, account: account.clone() });
    let identity = |adoption: &Adoption| (adoption.publisher, adoption.account.id.clone());
    let is_new = adoption.as_ref().map(identity) != queue.adopted.as_ref().map(identity);

    let ours = cx.load::<Seen>()?.ours;
    let claims = claims(xpost, shelf, &queue, &listing, &ours)?;
    let known: Known = cx.load()?;
    let mut summary = Summary {
        adopted: choice.is_chosen(),
        account,
        posts_at_service: listing.len(),
        ..Summary::default()
    };
    for paper in shelf.entries() {
        let slug = paper.slug.as_str();
        let settled =
            || queue.record(slug, &paper.blob).is_some() || known.original(&queue, paper).is_some();
        match queue.entry(slug) {
            _ if claims.iter().any(|claim| claim.paper.slug == slug) => {
                summary.already_there.push(slug)
            }
            Some(_) if !choice.new_only && choice.excludes(paper) => summary.skipped.push(slug),
            Some(entry) if is_new && account.is_some() && entry.ending.is_none() => {
                summary.need_approval.push(slug)
            }
            Some(_) => {}
            None if settled() => {}
            None if choice.excludes(paper) => summary.skipped.push(slug),
            None if is_postable(paper) => summary.to_post.push(slug),
            None => {}
        }
    }

    if summary.adopted {
        xpost.change(cx, |change| {
            if is_new {
                switch(change, adoption.clone(), &listing)?;
            }
            change
                .queue
                .backlog
                .get_or_insert_with(|| shelf.eligible().map(|paper| paper.slug.clone()).collect());
            claims.iter().try_for_each(|claim| record(xpost, change, claim))?;
            summary.skipped.iter().try_for_each(|slug| skip(change, shelf.require(slug)?))?;
            if account.is_some() {
                absorb(xpost, change, &listing)?;
                // The list may have lagged behind a post made just before the state was lost.
                change.queue.next_listing = Some(change.now.plus(Entry::SECOND_LOOK));
            }
            let [there, skipped, to_post] =
                [&summary.already_there, &summary.skipped, &summary.to_post].map(Vec::len);
            change.log(
                "adopted",
                "",
                format!(
                    "{}: {there} already there, {skipped} skipped, {to_post} to post",
                    summary.place(xpost)
                ),
            );
            Ok(())
        })?;
    }
    Reply::new(summary.text(xpost, shelf), &summary)
}

/// Whether the paper would get a post, now or when its hold ends.
fn is_postable(paper: &papers::Entry) -> bool {
    paper.quotables > 0 && matches!(paper.ineligible, None | Some(Ineligible::Held(_)))
}

/// Matches the account's posts to the papers that are not yet known to be there.
fn claims<'a>(
    xpost: &Xpost,
    shelf: &'a Shelf,
    queue: &Queue,
    listing: &'a [Remote],
    ours: &BTreeSet<String>,
) -> Result<Vec<Claim<'a>>> {
    let mut traces = publish::traces(listing);
    traces.retain(|(remote, _)| !ours.contains(&remote.id));
    // A post that is already out must win over one that could be taken over and sent.
    traces.sort_by_key(|(remote, _)| remote.state == State::Scheduled);
    let mut claims = Vec::new();
    for paper in shelf.entries().iter().filter(|paper| paper.quotables > 0 && !traces.is_empty()) {
        let posted = queue
            .history
            .get(&paper.slug)
            .is_some_and(|record| matches!(record.outcome, Outcome::Published | Outcome::Found(_)));
        if posted || queue.entry(&paper.slug).is_some_and(|entry| !entry.is_unsent()) {
            continue;
        }
        let text = shelf.load(paper)?;
        let marks = Marks::of(&text, xpost.link(&paper.slug).as_deref());
        if let Some((remote, trace)) = traces.iter().find(|(_, trace)| marks.are_on(trace)) {
            claims.push(Claim {
                paper,
                remote,
                quotes: marks.quotes_in(trace).map(String::from).collect(),
            });
        }
    }
    Ok(claims)
}

/// Moves the queue to another account. Its posts may have been pasted by hand, so each waits.
fn switch(change: &mut Change, adoption: Option<Adoption>, listing: &[Remote]) -> Result<()> {
    let from = change.queue.adopted.as_ref().map_or("the outbox".into(), |old| {
        format!("@{} on {}", old.account.username, old.publisher)
    });
    change.queue.leave_service();
    for entry in change.queue.posts.iter_mut().filter(|_| adoption.is_some()) {
        if entry.copy.as_ref().is_some_and(|copy| listing.iter().any(|remote| remote.id == copy.id))
        {
            continue;
        }
        if entry.copy.take().is_some() || !entry.is_unsent() {
            entry.sent.clear();
            entry.stage =
                Stage::Undecided(format!("it was given to {from}, which can no longer be asked"));
        }
        (entry.approved, entry.caution) = (false, Some(format!("it was carried over from {from}")));
    }
    change.queue.adopted = adoption;
    let ours = change.tx.load::<Seen>()?.ours;
    change.tx.save(&Seen { ours, ..Seen::default() })
}

/// Takes over a post that is still scheduled, so that a pause or a hold can withdraw it. Any
/// other only settles its paper.
fn record(
    xpost: &Xpost,
    change: &mut Change,
    Claim { paper, remote, quotes }: &Claim,
) -> Result<()> {
    let (slug, id) = (&paper.slug, &remote.id);
    let why = format!("post {id} at the service already has its link or one of its Quotables");
    if let Some(at) = remote.at.filter(|at| {
        xpost.publisher == Publisher::X
            && change.queue.last_sent.as_ref().is_none_or(|last| last.at < *at)
    }) {
        change.queue.last_sent = Some(Sent { slug: slug.clone(), at, late: true });
    }
    if let Some(entry) = change.queue.entry_mut(slug) {
        entry.end(Some(Outcome::Found(id.clone())), why);
        return Ok(());
    }
    let free = !change
        .queue
        .posts
        .iter()
        .any(|entry| entry.copy.as_ref().is_some_and(|copy| copy.id == *id));
    let Some(slot) = remote
        .at
        .filter(|_| remote.state == State::Scheduled && remote.plain && free && is_postable(paper))
    else {
        change.log("found", slug, why);
        return change.settle(paper, Outcome::Found(id.clone()));
    };
    let mut entry = Entry::new(slug, slot, Version::of(&paper.blob));
    (entry.approved, entry.late) = (true, !xpost.slots.contains(slot));
    entry.copy = Some(Copy {
        id: id.clone(),
        slot,
        revision: entry.revision,
        state: CopyState::Scheduled,
        missing_since: None,
    });
    change.queue.history.remove(slug);
    change.queue.posts.push(entry);
    let fits = remote.parts.iter().all(|part| length::weight(part) <= Format::Thread.limit());
    let format = if fits { Format::Thread } else { Format::Long };
    let post =
        Post { format, parts: remote.parts.clone(), quotes: quotes.clone(), prose: Vec::new() };
    change.log("taken over", slug, format!("post {id}, scheduled for {}", xpost.slots.show(slot)));
    change.own(id)?;
    change.remember(paper)?;
    change.save_post(slug, &PostFile { title: paper.title.clone(), post, flagged: None })
}

fn skip(change: &mut Change, paper: &papers::Entry) -> Result<()> {
    let why = "left out at adoption";
    if let Some(entry) = change.queue.entry_mut(&paper.slug) {
        entry.end(Some(Outcome::Skipped), why);
        return Ok(());
    }
    change.log("skipped", &paper.slug, why);
    change.settle(paper, Outcome::Skipped)
}

impl Summary<'_> {
    fn place(&self, xpost: &Xpost) -> String {
        self.account.map_or("the outbox".into(), |account| {
            format!(
                "@{} on {}, which has {}",
                account.username,
                xpost.publisher,
                count(self.posts_at_service, "post")
            )
        })
    }

    fn text(&self, xpost: &Xpost, shelf: &Shelf) -> String {
        let mut text = format!("Publisher: {}\n", self.place(xpost));
        for (heading, slugs) in [
            ("Already there", &self.already_there),
            ("Skipped", &self.skipped),
            ("Queued, and waiting for `xpost approve`", &self.need_approval),
            (if self.adopted { "To post" } else { "Would be posted" }, &self.to_post),
        ] {
            if !slugs.is_empty() {
                let _ = writeln!(text, "\n{heading} ({}):", slugs.len());
            }
            for slug in slugs {
                let status = shelf.entry(slug).and_then(|paper| paper.status.as_ref());
                let _ = writeln!(
                    text,
                    "  {slug}{}",
                    status.map(|status| format!("  (status: {status})")).unwrap_or_default()
                );
            }
        }
        text + match self.adopted {
            true => "\nAdopted. The next tick goes on from here.",
            false => {
                "\nNothing has changed. Run `xpost adopt` with --all, --new-only or --except-status STATUS."
            }
        }
    }
}
