//! `adopt`: a person sees what the account already has, and says which papers are still to post.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde::Serialize;
use substrate::papers::{self, Ineligible, Shelf};
use substrate::store::Stored;
use substrate::{Context, Reply, Result, Stamp, count};

use super::decide::end_findings;
use crate::events::EventKind;
use crate::post::{Format, Post};
use crate::publish::{self, Account, Marks, Remote, State, Timing};
use crate::queue::files::{Known, PostFile, Seen};
use crate::queue::undo::Undo;
use crate::queue::{
    Adoption, Change, Copy, CopyState, Delivery, Entry, History, Outcome, Queue, Sent, Stage,
    Version, post_id,
};
use crate::tick::already_there;
use crate::{Xpost, check};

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
    price: Option<&'static str>,
}

/// A post on the account that is about a paper.
struct Claim<'a> {
    /// The id that xpost would have given it.
    id: String,
    paper: &'a papers::Entry,
    remote: &'a Remote,
    quotes: Vec<String>,
}

pub fn adopt(xpost: &Xpost, cx: &Context, choice: &Adopt) -> Result<Reply> {
    let _tick = cx.lock()?;
    let (queue, shelf) = (cx.load::<Queue>()?, cx.require_papers()?);
    let (history, publisher) = (queue.history(cx)?, xpost.publisher.name());
    if queue.adopted.as_ref().is_some_and(|adoption| adoption.publisher != publisher) {
        queue.refuse_leaving()?;
    }
    let service = xpost.publisher.connect(cx)?;
    let listing =
        service.as_ref().map(|service| service.list(None)).transpose()?.unwrap_or_default();
    let account = service.as_ref().map(|service| service.account());
    let adoption =
        account.map(|account| Adoption { publisher: publisher.into(), account: account.clone() });
    let identity = |adoption: &Adoption| (adoption.publisher.clone(), adoption.account.id.clone());
    let is_new = adoption.as_ref().map(identity) != queue.adopted.as_ref().map(identity);

    let ours = cx.load::<Seen>()?.ours;
    let claims = claims(xpost, shelf, (&queue, &history), &listing, &ours)?;
    let known: Known = cx.load()?;
    let mut summary = Summary {
        adopted: choice.is_chosen(),
        account,
        posts_at_service: listing.len(),
        price: xpost.publisher.price(),
        ..Summary::default()
    };
    for paper in shelf.entries() {
        let slug = paper.slug.as_str();
        let settled = || {
            history.standing(slug, &paper.blob).is_some()
                || known.original(&queue, &history, paper).is_some()
        };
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
            change.note_backlog(shelf);
            // What was decided for the queue as it stood cannot be taken back across this.
            change.tx.remove(Undo::FILE);
            claims.iter().try_for_each(|claim| record(change, claim))?;
            summary.skipped.iter().try_for_each(|slug| skip(change, shelf.require(slug)?))?;
            // A paper that is left out gets no single findings either, even if its thread is out.
            let is_out = |slug: &String| {
                change.history.posts.get(slug).is_some_and(|record| record.is_out())
            };
            let left_out = shelf.entries().iter().filter(|paper| choice.excludes(paper));
            let closed: Vec<_> = left_out.map(|paper| paper.slug.clone()).filter(is_out).collect();
            change.history.closed.extend(closed);
            if account.is_some() {
                change.absorb(&listing)?;
                // The list may have lagged behind a post made just before the state was lost.
                change.queue.next_listing = Some(change.now.plus(Entry::SECOND_LOOK));
            }
            let [there, skipped, to_post] =
                [&summary.already_there, &summary.skipped, &summary.to_post].map(Vec::len);
            change.log(
                EventKind::Adopted,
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
    (queue, history): (&Queue, &History),
    listing: &'a [Remote],
    ours: &BTreeSet<String>,
) -> Result<Vec<Claim<'a>>> {
    let mut threads = publish::threads(listing);
    threads.retain(|(remote, _)| !ours.contains(&remote.id));
    // A post that is already out must win over one that could be taken over and sent.
    threads.sort_by_key(|(remote, _)| (remote.state == State::Scheduled, remote.at));
    let mut claims = Vec::new();
    for paper in shelf.entries().iter().filter(|paper| paper.quotables > 0 && !threads.is_empty()) {
        let posted = history.posts.get(&paper.slug).is_some_and(|record| record.is_out());
        if posted || queue.entry(&paper.slug).is_some_and(|entry| !entry.is_unsent()) {
            continue;
        }
        let text = shelf.load(paper)?;
        let marks = Marks::of(&text, xpost.link(paper).as_deref());
        let mut posts: Vec<Claim> = Vec::new();
        for (remote, trace) in threads.iter().filter(|(_, trace)| marks.are_on(trace)) {
            let quotes = marks.quotes_in(trace).map(String::from);
            let number = posts.len() + 1;
            match posts.last_mut().filter(|_| number > xpost.posts_per_paper) {
                // Posts beyond the paper's share only keep their findings from going out again.
                Some(post) => {
                    post.quotes.extend(quotes.filter(|_| post.remote.state != State::Scheduled));
                }
                None => {
                    let id = post_id(&paper.slug, number);
                    posts.push(Claim { id, paper, remote, quotes: quotes.collect() });
                }
            }
        }
        claims.extend(posts);
    }
    Ok(claims)
}

/// Moves the queue to another account. Its posts may have been pasted by hand, so each waits.
fn switch(change: &mut Change, adoption: Option<Adoption>, listing: &[Remote]) -> Result<()> {
    let from = change.queue.adopted.as_ref().map_or("the outbox".into(), |old| {
        format!("@{} on {}", old.account.username, old.publisher)
    });
    change.queue.leave_service();
    let posts = change.queue.posts.iter().filter(|_| adoption.is_some());
    for id in posts.map(|entry| entry.id.clone()).collect::<Vec<_>>() {
        let fits = check::limits(&change.post(&id)?.post, &change.xpost.network);
        let entry = change.entry(&id)?;
        if entry.copy().is_some_and(|copy| listing.iter().any(|remote| remote.id == copy.id)) {
            continue;
        }
        if entry.copy().is_some() || !entry.is_unsent() {
            entry.delivery = Delivery::None;
            entry.stage =
                Stage::Undecided(format!("it was given to {from}, which can no longer be asked"));
        }
        let misfit =
            fits.err().map(|why| format!(", and needs `edit` or `retry`: {}", why.join("; ")));
        entry.caution =
            Some(format!("it was carried over from {from}{}", misfit.unwrap_or_default()));
        entry.approved = false;
    }
    change.queue.adopted = adoption;
    let ours = change.tx.load::<Seen>()?.ours;
    change.tx.save(&Seen { ours, ..Seen::default() })
}

/// Takes over a post that is still scheduled, so that a pause or a hold can withdraw it. Any
/// other only settles its paper.
fn record(change: &mut Change, Claim { id, paper, remote, quotes }: &Claim) -> Result<()> {
    let (xpost, there) = (change.xpost, &remote.id);
    let is_latest = |at: &Stamp| change.queue.recent.last().is_none_or(|last| last.at < *at);
    if let Some(at) =
        remote.at.filter(|at| xpost.publisher.timing() == Timing::AtSlot && is_latest(at))
    {
        change.queue.note_sent(Sent { id: id.clone(), at, late: true });
    }
    if let Some(entry) = change.queue.entry_mut(id) {
        if !entry.is_finding() {
            entry.end(Some(Outcome::Found(there.clone())), already_there(there));
        }
        return Ok(());
    }
    let is_free = !change.queue.posts.iter().filter_map(Entry::copy).any(|copy| copy.id == *there);
    let can_take =
        remote.state == State::Scheduled && remote.plain && is_free && is_postable(paper);
    let Some(slot) = remote.at.filter(|_| can_take) else {
        change.log(EventKind::Found, id, already_there(there));
        change.known()?.quoted.insert(id.clone(), Known::gists(quotes));
        let record = change.settle(id, paper, Outcome::Found(there.clone()))?;
        record.at = remote.at.unwrap_or(record.at);
        return Ok(());
    };
    let mut entry = Entry::new(id, &paper.slug, slot, Version::of(&paper.blob));
    (entry.approved, entry.late) = (true, !xpost.slots.contains(slot));
    entry.yields = entry.is_finding() || change.history.is_backlog(id);
    entry.delivery = Delivery::Copy(Copy {
        id: there.clone(),
        slot,
        revision: entry.revision,
        state: CopyState::Scheduled,
        missing_since: None,
    });
    change.history.posts.remove(id);
    change.queue.posts.push(entry);
    let fits = remote.parts.iter().all(|part| xpost.network.fits(part));
    let format = if fits { Format::Thread } else { Format::Long };
    let post =
        Post { format, parts: remote.parts.clone(), quotes: quotes.clone(), prose: Vec::new() };
    change.log(
        EventKind::TakenOver,
        id,
        format!("post {there}, scheduled for {}", xpost.slots.show(slot)),
    );
    change.own(std::slice::from_ref(there))?;
    change.remember(paper)?;
    let (title, link) = (paper.title.clone(), xpost.link(paper));
    change.save_post(id, &PostFile { title, subtitle: None, link, post, flagged: None })
}

fn skip(change: &mut Change, paper: &papers::Entry) -> Result<()> {
    let why = "left out at adoption";
    if let Some(entry) = change.queue.entry_mut(&paper.slug) {
        entry.end(Some(Outcome::Skipped), why);
        return end_findings(change, &paper.slug, &Outcome::Skipped);
    }
    change.log(EventKind::Skipped, &paper.slug, why);
    change.settle(&paper.slug, paper, Outcome::Skipped).map(drop)
}

impl Summary<'_> {
    fn place(&self, xpost: &Xpost) -> String {
        self.account.map_or("the outbox".into(), |account| {
            format!(
                "@{} on {}, which has {}",
                account.username,
                xpost.publisher.name(),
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
        if xpost.posts_per_paper > 1 {
            let most = xpost.posts_per_paper;
            let _ = writeln!(
                text,
                "\nA paper gets up to {most} posts, even one that is already there, unless you leave it out."
            );
        }
        text.extend(self.price.map(|price| format!("\n{price}\n")));
        text + match self.adopted {
            true => "\nAdopted. The next tick goes on from here.",
            false => {
                "\nNothing has changed. Run `xpost adopt` with --all, --new-only or --except-status STATUS."
            }
        }
    }
}
