//! The commands beside the shared ones.

mod posting;

use std::path::PathBuf;

use serde::Serialize;
use substrate::papers::{Entry, Ineligible};
use substrate::{Context, Error, Event, Reply, Result, count, model, quote};

use crate::events::EventKind;
use crate::ledger::Ledger;
use crate::library::{Quoted, to_millisecond};
use crate::queue::Queue;
use crate::reel::Reel;
use crate::render::{Renderer, Wishes};
use crate::voice::{Speech, Voice, kokoro, piper};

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
    /// Put a paper that was set aside or skipped, or a reel that was refused, back in the queue
    Retry {
        /// The paper's file name, without .md
        slug: String,
    },
    /// Keep ticks from rendering a paper or posting its reel
    Skip {
        /// The paper's file name, without .md
        slug: String,
    },
    /// Let a reel go out at the next free slot, even one from before the publisher was on
    Approve {
        /// The paper's file name, without .md
        slug: String,
    },
    /// Mark a reel as posted by hand, so that it is never sent
    Done {
        /// The paper's file name, without .md
        slug: String,
        /// Where it was posted, for the gallery; may be repeated
        #[arg(long)]
        url: Vec<String>,
    },
    /// Say whether a reel with an unknown outcome was posted
    #[command(group = clap::ArgGroup::new("outcome").required(true))]
    Resolve {
        /// The paper's file name, without .md
        slug: String,
        /// It is out
        #[arg(long, group = "outcome")]
        sent: bool,
        /// It is not out, so send it again; this also undoes `done`
        #[arg(long, group = "outcome")]
        not_sent: bool,
    },
    /// Set up a natural voice
    #[command(subcommand)]
    Voice(VoiceCommand),
}

#[derive(Debug, clap::Args)]
pub struct Target {
    /// The paper's file name, without .md
    slug: String,
    #[command(flatten)]
    wishes: Wishes,
}

#[derive(Debug, clap::Subcommand)]
pub enum VoiceCommand {
    /// Download a voice into the state folder (needs python3)
    Install {
        #[arg(value_enum, default_value = "piper")]
        name: Installable,
        /// Take Kokoro's files from this folder where it has them, and the rest from the model hub
        #[arg(long, value_name = "FOLDER")]
        from: Option<PathBuf>,
    },
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Installable {
    /// The most natural; 650 MB
    Kokoro,
    /// Smaller, and several times as fast
    Piper,
}

pub fn run(reel: &Reel, cx: &Context, command: Command) -> Result<Reply> {
    match command {
        Command::Papers => {
            let queue = Queue::read(cx, reel.library(cx))?;
            Ok(cx
                .require_papers()?
                .reply(|entry| queue.passed(entry).map(|passed| passed.explain(&entry.slug))))
        }
        Command::Render { paper, force } => render(reel, cx, &paper, force),
        Command::Preview(paper) => preview(reel, cx, paper),
        Command::Retry { slug } => retry(reel, cx, cx.require_papers()?.require(&slug)?),
        Command::Skip { slug } => skip(cx, cx.require_papers()?.require(&slug)?),
        Command::Voice(VoiceCommand::Install { name, from }) => install_voice(reel, cx, name, from),
        Command::Approve { slug } => posting::approve(reel, cx, &slug),
        Command::Done { slug, url } => posting::done(reel, cx, &slug, url),
        Command::Resolve { slug, sent, .. } => posting::resolve(reel, cx, &slug, sent),
    }
}

fn render(reel: &Reel, cx: &Context, target: &Target, force: bool) -> Result<Reply> {
    let cx = cx.lock()?;
    let entry = cx.require_papers()?.require(&target.slug)?;
    if let Some(reason) = &entry.ineligible {
        return Err(refusal(entry, reason));
    }
    let read = if force { Queue::read_even_if_emptied } else { Queue::read };
    let queue = read(&cx, reel.library(&cx))?;
    if let Some(slug) = queue.reel_of(entry).filter(|_| !force) {
        let video = queue.library.path(&slug, "mp4");
        return Err(Error::attention(format!(
            "{} already has a reel, {}",
            entry.slug,
            video.display()
        ))
        .hint("add --force to render it again"));
    }
    let rendered = Renderer::open(reel, &cx, queue)?.render(entry, &target.wishes);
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
    opening: &'a str,
    quotables: Vec<Quoted>,
}

fn preview(reel: &Reel, cx: &Context, target: Target) -> Result<Reply> {
    let shelf = cx.require_papers()?;
    let entry = shelf.require(&target.slug)?;
    let paper = shelf.load(entry)?;
    if paper.quotables.is_empty() {
        return Err(refusal(entry, &Ineligible::NoQuotables));
    }
    let film = target.wishes.plan(reel, &paper).film(|script| Ok(Speech::silent(script)))?;
    let png = reel.painter(cx)?.contact_sheet(&film)?;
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
        "\nIt opens on: {}\nThose marked * make {cards}, about {:.0} seconds:\n  {}",
        film.opening.script.text,
        film.seconds(),
        sheet.display()
    ));
    Reply::new(
        text,
        &Preview {
            slug: &entry.slug,
            sheet,
            duration: to_millisecond(film.seconds()),
            opening: &film.opening.script.text,
            quotables,
        },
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
    let queue = Queue::read(cx, reel.library(cx))?;
    if let Some(reel) = queue.reel_of(entry) {
        if posting::retry(cx, &queue, &reel)? {
            return Ok(Reply::done(format!("{slug} is queued to be posted again")));
        } else if changed {
            return Ok(Reply::done(format!("{slug} is rendered, and no longer held back")));
        }
    }
    let passed = queue.passed(entry).map(|passed| passed.explain(slug));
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

fn install_voice(
    reel: &Reel,
    cx: &Context,
    name: Installable,
    from: Option<PathBuf>,
) -> Result<Reply> {
    let cx = cx.lock()?;
    let (name, voice) = match (name, from) {
        (Installable::Kokoro, from) => {
            kokoro::install(&cx, reel.voice.kokoro_name(), from.as_deref())?;
            ("Kokoro", reel.voice.kokoro_name())
        }
        (Installable::Piper, None) => piper::install(&cx).map(|()| ("Piper", piper::VOICE))?,
        (Installable::Piper, Some(_)) => {
            return Err(Error::usage("`--from` is for Kokoro")
                .hint("run `reel voice install kokoro --from FOLDER`"));
        }
    };
    let setting = name.to_lowercase();
    cx.log(Event::new(EventKind::Installed, &setting, format!("with the voice {voice}")))?;
    Ok(Reply::done(match (reel.voice.resolve(&cx), name) {
        (Ok(Voice::Kokoro(_)), "Kokoro") | (Ok(Voice::Piper), "Piper") => {
            format!("{name} is set up, and narrates from the next reel on")
        }
        _ => format!("{name} is set up; set `voice = \"{setting}\"` to use it"),
    }))
}
