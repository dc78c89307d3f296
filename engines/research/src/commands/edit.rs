//! Commands that change the roadmap. None takes `tick.lock`, so each returns at once.

use substrate::{Context, Error, Event, Reply, Result, files, model, printable};

use crate::config::{Config, has_writer};
use crate::events::EventKind;
use crate::progress::{PaperDir, Phase, Progress};
use crate::roadmap::{Entry, Roadmap, Slug, Status};

pub fn reject(cx: &Context, name: &str) -> Result<Reply> {
    cx.update(|tx| {
        let mut roadmap = Roadmap::load(cx)?;
        let Entry { slug, status, .. } = roadmap.require(name)?.clone();
        if status == Status::Rejected {
            return Ok(Reply::done(format!("{slug} was already rejected.")));
        }
        model::finish_calls(tx, slug.as_str())?;
        if PaperDir::of(cx, &slug).drop_refresh(tx) && status != Status::Shipped {
            roadmap.change(&slug, |entry| (entry.status, entry.reason) = (Status::Shipped, None));
            tx.log(Event::new(
                EventKind::Rejected,
                &slug,
                "its revision; the shipped paper stands",
            ));
            roadmap.save(tx)?;
            return Ok(Reply::done(format!(
                "Dropped the revision of {slug}. The shipped paper stands."
            )));
        }
        roadmap.change(&slug, |entry| (entry.status, entry.reason) = (Status::Rejected, None));
        tx.log(Event::new(EventKind::Rejected, &slug, format!("its status was {status}")));
        roadmap.save(tx)?;
        let kept = if status == Status::Shipped {
            " The repository is as it was; only you can remove a paper there."
        } else {
            ""
        };
        Ok(Reply::done(format!("Rejected {slug}.{kept}")))
    })
}

pub fn retry(cx: &Context, name: &str) -> Result<Reply> {
    cx.update(|tx| {
        let mut roadmap = Roadmap::load(cx)?;
        let Entry { slug, status, .. } = roadmap.require(name)?.clone();
        if status == Status::Shipped {
            return Err(Error::usage(format!(
                "{slug} has shipped, and a paper is never overwritten"
            ))
            .hint(format!("revise it with `research refresh {slug}`, or add the topic again with another --slug")));
        }
        roadmap.change(&slug, |entry| {
            (entry.status, entry.reason, entry.needs_model) =
                (Status::Backlog, None, has_writer(cx))
        });
        tx.log(Event::new(EventKind::Retried, &slug, format!("its status was {status}")));
        roadmap.save(tx)?;
        Ok(Reply::done(format!(
            "{slug} is in the backlog, and will be gathered and written afresh."
        )))
    })
}

pub fn approve(cx: &Context, config: &Config, name: &str, force: bool) -> Result<Reply> {
    let entry = Roadmap::load(cx)?.require(name)?.clone();
    let (slug, dir) = (&entry.slug, PaperDir::of(cx, &entry.slug));
    if entry.status == Status::Proposed {
        return accept_topic(cx, slug);
    }
    // A draft that a tick may still rewrite cannot be approved.
    let ready = |status| match (status, dir.progress(cx)?) {
        (Status::InFlight | Status::Blocked, progress @ Progress { phase: Phase::Ship, .. })
        | (Status::Blocked, progress @ Progress { phase: Phase::Verify, .. }) => Ok(progress),
        _ => Err(Error::usage(format!(
            "{slug} has no finished draft that waits: its status is {status}"
        ))
        .hint(format!("see where it stands with `research show {slug}`"))),
    };
    ready(entry.status)?;
    let (text, dossier) = (dir.draft()?, dir.dossier(cx)?);
    let rules = config.rules(cx, Some((entry.profile, &dossier)));
    let verified =
        config.site().verify(cx, slug.as_str(), &text, &rules, force)?.map_err(|report| {
            let path = dir.draft_path();
            let way = format!("ship it as it stands with `research approve {slug} --force`, ");
            Error::attention(format!(
                "the draft of {slug} fails its gates ({})",
                report.first_faults()
            ))
            .hint(format!(
                "correct {}, {}or have it written afresh with `research retry {slug}`",
                path.display(),
                if force { "" } else { &way }
            ))
        })?;
    let (hash, report) = (files::digest(&text), verified.report().clone());
    let overruled = match report.first_faults() {
        faults if faults.is_empty() => faults,
        faults => format!(", overruling {faults}"),
    };
    cx.update(|tx| {
        let mut roadmap = Roadmap::load(cx)?;
        let progress = ready(roadmap.require(name)?.status)?;
        let how = if force { ", by force" } else { "" };
        let detail = format!("the draft with SHA-256 {}{how}{overruled}", &hash[..12]);
        tx.log(Event::new(EventKind::Approved, slug, detail));
        let (approved, report) = (Some(hash), Some(report));
        dir.save(
            tx,
            &Progress { phase: Phase::Ship, approved, report, forced: force, ..progress },
        )?;
        tx.reset_attempts(slug.as_str())?;
        roadmap.change(slug, |entry| (entry.status, entry.reason) = (Status::InFlight, None));
        // Saving the roadmap, even unchanged, wakes `watch`.
        roadmap.save(tx)
    })?;
    Ok(Reply::done(printable(&format!("Approved {slug}{overruled}. The next tick ships it."))))
}

fn accept_topic(cx: &Context, slug: &Slug) -> Result<Reply> {
    cx.update(|tx| {
        let mut roadmap = Roadmap::load(cx)?;
        roadmap.change(slug, |entry| entry.status = Status::Backlog);
        tx.log(Event::new(EventKind::Approved, slug, "the proposed topic joins the backlog"));
        roadmap.save(tx)
    })?;
    Ok(Reply::done(format!("Approved {slug}. It is in the backlog.")))
}
