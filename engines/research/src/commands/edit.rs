//! Commands that change the roadmap. None takes `tick.lock`, so each returns at once.

use substrate::{Context, Error, Event, Reply, Result, files, model};

use super::Add;
use crate::config::{Config, has_writer};
use crate::gates::{Rules, Verified};
use crate::progress::{Desk, Phase, Progress};
use crate::roadmap::{Entry, Roadmap, Slug, Status, tidy, web_address};

const LONGEST_TITLE: usize = 200;

pub fn add(cx: &Context, config: &Config, topic: Add) -> Result<Reply> {
    let title = tidy(&topic.title);
    if !title.contains(char::is_alphanumeric) || title.chars().count() > LONGEST_TITLE {
        return Err(Error::usage(format!(
            "a title needs a word, and at most {LONGEST_TITLE} characters"
        ))
        .hint("name the topic in a few words, and put the rest in --brief"));
    }
    let entry = Entry {
        slug: topic.slug.unwrap_or_else(|| Slug::from_title(&title)),
        title,
        tier: topic.tier,
        priority: topic.priority,
        status: Status::Backlog,
        profile: topic.profile,
        brief: topic.brief.as_deref().map(tidy),
        urls: topic
            .urls
            .iter()
            .map(|url| web_address(url))
            .collect::<Result<_, _>>()
            .map_err(Error::usage)?,
        needs_model: has_writer(cx),
        added: Some(cx.now()),
        started: None,
        shipped: None,
        reason: None,
    };
    let Entry { slug, title, tier, priority, profile, .. } = &entry;
    cx.update(|tx| {
        let mut roadmap = Roadmap::load(cx)?;
        if let Some(earlier) = roadmap.get(slug) {
            return Err(Error::usage(format!(
                "the roadmap already has `{slug}`, with the status {}",
                earlier.status
            ))
            .hint(format!("see it with `research show {slug}`, or give this one another --slug")));
        }
        roadmap.push(entry.clone());
        tx.log(Event::new(
            "added",
            slug,
            format!("“{title}”, tier {tier}, priority {priority}, profile {profile}"),
        ));
        roadmap.save(tx)
    })?;
    let obstacle = crate::tick::no_repository(cx).or(config.no_sources(Some(&entry)));
    let next = match obstacle {
        Some(error) => format!("But {error}"),
        None if profile.needs_secondary_sources() && entry.urls.is_empty() && config.sources.providers().is_empty() => {
            format!(
                "But the {profile} profile needs secondary sources, and those of a folder are all primary, so it will be blocked."
            )
        }
        None if config.sources.folder.is_none() && !config.sources.providers().is_empty() => {
            "Next: `research tick` searches the web for it. To use your own files instead, run `research init --set sources.folder=DIR`.".to_owned()
        }
        None => "Next: `research tick` writes it.".to_owned(),
    };
    Reply::new(format!("Added {slug}. {next}"), &entry)
}

pub fn reject(cx: &Context, name: &str) -> Result<Reply> {
    cx.update(|tx| {
        let mut roadmap = Roadmap::load(cx)?;
        let Entry { slug, status, .. } = roadmap.require(name)?.clone();
        if status == Status::Rejected {
            return Ok(Reply::done(format!("{slug} was already rejected.")));
        }
        roadmap.change(&slug, |entry| (entry.status, entry.reason) = (Status::Rejected, None));
        model::finish_calls(tx, slug.as_str())?;
        tx.log(Event::new("rejected", &slug, format!("its status was {status}")));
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
        tx.log(Event::new("retried", &slug, format!("its status was {status}")));
        roadmap.save(tx)?;
        Ok(Reply::done(format!(
            "{slug} is in the backlog, and will be gathered and written afresh."
        )))
    })
}

pub fn approve(cx: &Context, config: &Config, name: &str) -> Result<Reply> {
    let entry = Roadmap::load(cx)?.require(name)?.clone();
    let (slug, desk) = (&entry.slug, Desk::of(cx, &entry.slug));
    if entry.status == Status::Proposed {
        return accept_topic(cx, slug);
    }
    let ready = || match desk.progress(cx)? {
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
    let (text, dossier) = (desk.draft()?, desk.dossier(cx)?);
    let rules =
        Rules { profile: Some(entry.profile), dossier: Some(&dossier), tiers: &config.tiers };
    let verified = Verified::new(slug.as_str(), &text, &rules).map_err(|report| {
        Error::attention(format!("the draft of {slug} fails its gates ({})", report.first_faults()))
            .hint(format!(
                "correct {}, or have it written afresh with `research retry {slug}`",
                desk.draft_path().display()
            ))
    })?;
    let hash = files::digest(&text);
    cx.update(|tx| {
        tx.log(Event::new("approved", slug, format!("the draft with SHA-256 {}", &hash[..12])));
        desk.save(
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
        tx.log(Event::new("approved", slug, "the proposed topic joins the backlog"));
        roadmap.save(tx)
    })?;
    Ok(Reply::done(format!("Approved {slug}. It is in the backlog.")))
}
