//! The commands beside the shared ones.

use std::path::PathBuf;

use serde::Serialize;
use substrate::papers::{Entry, Ineligible};
use substrate::{Context, Error, Event, Reply, Result, model};
use substrate::{count, quote};

use crate::events::EventKind;
use crate::ledger::Ledger;
use crate::library::{Quoted, to_millisecond};
use crate::picture::Painter;
use crate::queue::Queue;
use crate::reel::Reel;
use crate::render::{Choice, Renderer, plan};
use crate::voice::{Speech, Voice, piper};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// List every committed paper, and why it will or will not be rendered
    Papers,
    /// Render one paper's reel now
    Render {
        #[command(flatten)]
        paper: Target,
        /// Replace the reel that the paper already has
        #[arg(long)]
        force: bool,
    },
    /// Draw a contact sheet of a reel's cards and list the paper's Quotables, without a voice or a model
    Preview(Target),
    /// Put a paper that was set aside or skipped back in the queue
    Retry {
        /// The paper's file name, without .md
        slug: String,
    },
    /// Keep ticks from rendering a paper
    Skip {
        /// The paper's file name, without .md
        slug: String,
    },
    /// Set up a natural voice
    #[command(subcommand)]
    Voice(VoiceCommand),
}

#[derive(Debug, clap::Args)]
pub struct Target {
    /// The paper's file name, without .md
    slug: String,
    /// Use exactly these Quotables, in this order; `preview` lists their numbers
    #[arg(long, value_delimiter = ',', value_name = "N,N,…")]
    quotables: Vec<usize>,
}

#[derive(Debug, clap::Subcommand)]
pub enum VoiceCommand {
    /// Download Piper and an English voice into the state folder (needs python3)
    Install,
}

pub fn run(reel: &Reel, cx: &Context, command: Command) -> Result<Reply> {
    match command {
        Command::Papers => {
            let queue = Queue::read(cx, reel.library(cx)?)?;
            Ok(cx
                .require_papers()?
                .reply(|entry| queue.passed(entry).map(|passed| passed.explain(&entry.slug))))
        }
        Command::Render { paper, force } => render(reel, cx, &paper, force),
        Command::Preview(paper) => preview(reel, cx, paper),
        Command::Retry { slug } => retry(reel, cx, cx.require_papers()?.require(&slug)?),
        Command::Skip { slug } => skip(cx, cx.require_papers()?.require(&slug)?),
        Command::Voice(VoiceCommand::Install) => install_voice(reel, cx),
    }
}

fn render(reel: &Reel, cx: &Context, target: &Target, force: bool) -> Result<Reply> {
    let cx = cx.lock()?;
    let entry = cx.require_papers()?.require(&target.slug)?;
    if let Some(reason) = &entry.ineligible {
        return Err(refusal(entry, reason));
    }
    let queue = Queue::read(&cx, reel.library(&cx)?)?;
    if let Some(slug) = queue.reel_of(entry).filter(|_| !force) {
        let video = queue.library.path(&slug, "mp4");
        return Err(Error::attention(format!(
            "{} already has a reel, {}",
            entry.slug,
            video.display()
        ))
        .hint("add --force to render it again"));
    }
    let rendered = Renderer::open(reel, &cx)?.render(entry, &target.quotables);
    cx.scratch()?;
    if let Err(error) = &rendered {
        // The failure itself says more than a failure to log it would.
        let _ = cx.log(Event::new(EventKind::NotRendered, &entry.slug, error));
    }
    rendered?.reply(cx.name())
}

fn refusal(entry: &Entry, reason: &Ineligible) -> Error {
    Error::attention(format!("{} cannot be rendered: {reason}", entry.slug)).hint(match reason {
        Ineligible::Malformed(_) => "correct the paper and commit it",
        Ineligible::Held(_) => "wait for the hold to end, or remove it and commit that",
        Ineligible::Draft | Ineligible::Retracted => {
            "commit it with another status; `reel preview` works on drafts"
        }
        Ineligible::NoQuotables => "add a list under a `## Quotables` heading and commit it",
    })
}

#[derive(Serialize)]
struct Preview<'a> {
    slug: &'a str,
    sheet: PathBuf,
    /// At reading pace.
    duration: f64,
    quotables: Vec<Quoted>,
}

fn preview(reel: &Reel, cx: &Context, target: Target) -> Result<Reply> {
    let shelf = cx.require_papers()?;
    let entry = shelf.require(&target.slug)?;
    let paper = shelf.load(entry)?;
    if paper.quotables.is_empty() {
        return Err(refusal(entry, &Ineligible::NoQuotables));
    }
    let choice =
        if target.quotables.is_empty() { Choice::Code } else { Choice::Operator(target.quotables) };
    let film = plan(&paper, &choice, |script| Ok(Speech::silent(script)))?;
    let png = Painter::new(&reel.theme)?.contact_sheet(&film)?;
    let sheet = cx.dir().join("previews").join(format!("{}.png", entry.slug));
    cx.update(|change| {
        change.write(&sheet, png);
        Ok(())
    })?;

    let quotables: Vec<Quoted> = film.passages.iter().map(Quoted::of).collect();
    let mut text = format!("{}\n\n", paper.title);
    for quotable in &paper.quotables {
        let mark =
            if quotables.iter().any(|shown| shown.number == quotable.number) { '*' } else { ' ' };
        text.push_str(&format!("{mark} {:>2}. {}\n", quotable.number, quotable.text));
    }
    let cards = count(quotables.iter().map(|quoted| quoted.cards.len()).sum(), "card");
    text.push_str(&format!(
        "\nThose marked * make {cards}, about {:.0} seconds:\n  {}",
        film.seconds(),
        sheet.display()
    ));
    Reply::new(
        text,
        &Preview { slug: &entry.slug, sheet, duration: to_millisecond(film.seconds()), quotables },
    )
}

fn retry(reel: &Reel, cx: &Context, entry: &Entry) -> Result<Reply> {
    let slug = &entry.slug;
    let changed = cx.update(|change| {
        let mut ledger: Ledger = change.load()?;
        let was_skipped = ledger.is_skipped(entry);
        if !change.reset_attempts(slug)? && !was_skipped {
            return Ok(false);
        }
        ledger.skipped.retain(|skipped, fingerprint| !entry.is(skipped, fingerprint));
        change.save(&ledger)?;
        model::ask_afresh(change, slug)?;
        change.log(Event::new(
            EventKind::Retried,
            slug,
            if was_skipped { "no longer skipped" } else { "its attempts are reset" },
        ));
        Ok(true)
    })?;
    let passed =
        Queue::read(cx, reel.library(cx)?)?.passed(entry).map(|passed| passed.explain(slug));
    Ok(Reply::done(
        match (entry.ineligible.as_ref().map(ToString::to_string).or(passed), changed) {
            (None, true) => format!("{slug} is back in the queue"),
            (None, false) => format!("{slug} is already in the queue"),
            (Some(reason), _) => format!("{slug} is not in the queue: {reason}"),
        },
    ))
}

fn skip(cx: &Context, entry: &Entry) -> Result<Reply> {
    cx.update(|change| {
        let mut ledger: Ledger = change.load()?;
        if ledger.skipped.insert(entry.slug.clone(), entry.fingerprint.clone()).is_none() {
            change.log(Event::new(EventKind::Skipped, &entry.slug, "by the operator"));
        }
        model::finish_calls(change, &entry.slug)?;
        change.save(&ledger)
    })?;
    Ok(Reply::done(format!(
        "{} is skipped; `reel retry {}` undoes that",
        entry.slug,
        quote(&entry.slug)
    )))
}

fn install_voice(reel: &Reel, cx: &Context) -> Result<Reply> {
    let cx = cx.lock()?;
    piper::install(&cx)?;
    cx.log(Event::new(EventKind::Installed, "piper", format!("with the voice {}", piper::VOICE)))?;
    Ok(Reply::done(match reel.voice {
        Voice::Auto | Voice::Piper => "Piper is set up, and narrates from the next reel on",
        _ => "Piper is set up; set `voice = \"auto\"` to use it",
    }))
}
