//! Commands that change the roadmap. None takes `tick.lock`, so each returns at once.

use substrate::{Context, Error, Event, Reply, Result, files, model};

use crate::config::{Config, has_writer};
use crate::events::EventKind;
use crate::gates::{Rules, Verified};
use crate::progress::{PaperDir, Phase, Progress};
use crate::roadmap::{Entry, Roadmap, Slug, Status};

pub fn reject(cx: &Context, name: &str) -> Result<Reply> {
    cx.update(|tx| {
        let mut roadmap = Roadmap::load(cx)?;
        let Entry { slug, status, .. } = roadmap.require(name)?.clone();
        if status == Status::Rejected {
            return Ok(Reply::done(format!("{slug} was already rejected.")));
        }
        roadmap.change(&slug, |entry| (entry.status, entry.reason) = (Status::Rejected, None));
        model::finish_calls(tx, slug.as_str())?;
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
            .hint("add the topic again with another --slug"));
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

pub fn approve(cx: &Context, config: &Config, name: &str) -> Result<Reply> {
    let entry = Roadmap::load(cx)?.require(name)?.clone();
    let (slug, dir) = (&entry.slug, PaperDir::of(cx, &entry.slug));
    if entry.status == Status::Proposed {
        return accept_topic(cx, slug);
    }
    let ready = || match dir.progress(cx)? {
        progress if entry.status == Status::InFlight && progress.phase == Phase::Ship => {
            Ok(progress)
        }
        _ => Err(Error::usage(format!(
            "{slug} has no finished draft that waits: its status is {}",
            entry.status
        ))
        .hint(format!("see where it stands with `research show {slug}`"))),
    };
    ready()?;
    let (text, dossier) = (dir.draft()?, dir.dossier(cx)?);
    let rules =
        Rules { profile: Some(entry.profile), dossier: Some(&dossier), tiers: &config.tiers };
    let verified = Verified::new(slug.as_str(), &text, &rules).map_err(|report| {
        Error::attention(format!("the draft of {slug} fails its gates ({})", report.first_faults()))
            .hint(format!(
                "correct {}, or have it written afresh with `research retry {slug}`",
                dir.draft_path().display()
            ))
    })?;
    let hash = files::digest(&text);
    cx.update(|tx| {
        tx.log(Event::new(
            EventKind::Approved,
            slug,
            format!("the draft with SHA-256 {}", &hash[..12]),
        ));
        dir.save(
            tx,
            &Progress { approved: Some(hash), report: Some(verified.report().clone()), ..ready()? },
        )?;
        // Saving the roadmap, unchanged, wakes `watch`.
        Roadmap::load(cx)?.save(tx)
    })?;
    Ok(Reply::done(format!("Approved {slug}. The next tick ships it.")))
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
