//! The commands beside the shared ones.

mod export;
mod finished;
mod trends;

use std::io::{self, IsTerminal};

use serde_json::json;
use substrate::{
    Context, Error, Event, Locked, Reply, Result,
    net::{self, Url},
    quote, say,
    text::fold,
};

use crate::{
    config::{Agents, Config},
    events::EventKind,
    gather::{Gathered, feeds::Feeds, search::Searcher},
    platform::Pattern,
    queue::Queue,
    review,
    run::{
        Run,
        advance::advance,
        agents,
        start::{self, Prepared},
    },
    text::clip,
    trend::{Scope, Trend},
    validate::{Grade, Validation},
    vault::{Figures, Vault},
};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Turn a trend into hooks and posts now
    Run {
        #[command(flatten)]
        input: Input,
        /// Where to stop [default: full]
        #[arg(long, value_enum, ignore_case = true)]
        scope: Option<Scope>,
        /// Go on despite a weak input, a dead link or dead feeds
        #[arg(long)]
        force: bool,
    },
    /// Queue a trend for the next tick
    Add(Input),
    /// Restart a run at its failed step, from the temp notes
    Resume {
        /// As the report and `status` give it
        run_id: String,
    },
    /// Drop a queued trend, or a run that is unfinished or has failed
    Cancel {
        /// As `status` gives it
        id: String,
    },
    /// Say whether a trend is worth a run, without a model
    Validate(Input),
    /// Rank the feeds' unseen items for the niche, with reasons
    Trends {
        /// How many
        #[arg(short, default_value_t = 15, value_name = "COUNT")]
        n: usize,
    },
    /// List the finished runs by title, newest first
    Runs {
        /// How many
        #[arg(short, default_value_t = 20, value_name = "COUNT")]
        n: usize,
    },
    /// Write one post of a finished run again
    Redo {
        #[command(flatten)]
        post: finished::Named,
        /// What you want changed
        #[arg(required = true)]
        note: Vec<String>,
    },
    /// Write the posts as files for Buffer's bulk upload, one for each platform
    Export(export::Flags),
    /// Record that a post went out, and later how it did
    Posted {
        #[command(flatten)]
        post: finished::Named,
        /// Its address
        #[arg(long, value_name = "URL", value_parser = net::parse_url)]
        url: Option<Url>,
        #[command(flatten)]
        figures: Figures,
    },
    /// Report scores and health from the vault's logs, here and as an HTML page
    Review,
    /// List the latest winning hooks
    Winners {
        /// How many
        #[arg(short, default_value_t = 20, value_name = "COUNT")]
        n: usize,
    },
}

#[derive(Debug, clap::Args)]
pub struct Input {
    /// What happened, a link to it, or a note: a path or [[name]] in the vault
    #[arg(value_name = "TEXT|URL|NOTE", required = true)]
    words: Vec<String>,
}

pub fn run(cx: &Context, config: &Config, command: Command) -> Result<Reply> {
    let vault = Vault::at(cx, config.vault.as_deref());
    let read = |input: Input, scope| Trend::read(&input.words.join(" "), scope, &vault);
    match command {
        Command::Run { input, scope, force } => {
            run_now(cx, config, read(input, scope)?, vault, force)
        }
        Command::Add(input) => add(cx, read(input, None)?, &vault),
        Command::Resume { run_id } => resume(cx, config, &run_id),
        Command::Cancel { id } if start::cancel(cx, &id)? => {
            Ok(Reply::done(format!("Cancelled {id}.")))
        }
        Command::Cancel { id } => Err(unknown(&id)),
        Command::Validate(input) => validate(cx, &read(input, None)?, &vault),
        Command::Trends { n } => trends::run(cx, config, &vault, n),
        Command::Runs { n } => finished::list(cx, &vault, n),
        Command::Redo { post, note } => finished::redo(cx, config, &vault, &post, &note.join(" ")),
        Command::Export(flags) => export::run(cx, &vault, &flags),
        Command::Posted { post, url, figures } => finished::posted(cx, &vault, &post, url, figures),
        Command::Review => review::run(cx, &vault),
        Command::Winners { n } => winners(&vault, n),
    }
}

fn run_now(
    cx: &Context,
    config: &Config,
    trend: Trend,
    vault: Vault,
    force: bool,
) -> Result<Reply> {
    agents::require(cx, config, trend.scope)?;
    vault.open(cx)?;
    // The same command again goes on with its run, as it must when replies come through files.
    let unfinished = || -> Result<Option<Run>> {
        let runs: Result<Vec<_>> =
            cx.load::<Queue>()?.unfinished().map(|id| Run::load(cx, id)).collect();
        Ok(runs?.into_iter().find(|run| run.trend.is(&trend) && run.vault == vault.setting()))
    };
    let locked = cx.lock()?;
    if let Some(run) = unfinished()? {
        say(format!("Going on with run {}", run.id));
        return conclude(&locked, config, run);
    }
    drop(locked);

    let or_force = |error: Error| {
        let hint = error.next_step().map(|step| format!("{step}; ")).unwrap_or_default();
        error.hint(format!("{hint}--force goes on without it"))
    };
    let mut gathered = Gathered::from_links(&trend, force).map_err(or_force)?;
    if trend.is_only_links() && gathered.sources.is_empty() && config.agents == Agents::BuiltIn {
        let cause = gathered.missed.pop().unwrap_or(Error::usage("the input is not a valid URL"));
        return Err(cause.hint("the link is the whole input, so say in words what happened"));
    }
    if config.agents == Agents::BuiltIn {
        let feeds = Feeds::read(&config.feeds);
        feeds.require_one().or_else(|error| if force { Ok(()) } else { Err(or_force(error)) })?;
        gathered.corroborate(&trend, &feeds.items, Searcher::of(cx, config)?.as_ref());
        gathered.missed.extend(feeds.faults);
    }
    let prepared = Prepared::new(trend, vault, gathered, cx.now())?;
    say(format!("VALIDATE — {}", prepared.validation));
    if prepared.validation.status < Grade::Fair && !force && !confirm_weak_input() {
        return Ok(Reply::done("Nothing was run."));
    }
    let locked = cx.lock()?;
    let run = prepared.open(&locked, config, "the command line", |_| Ok(()))?;
    conclude(&locked, config, run)
}

/// Asks on a terminal; elsewhere warns and goes on.
fn confirm_weak_input() -> bool {
    if !(io::stdin().is_terminal() && io::stderr().is_terminal()) {
        say("warning: the input is weak; going on anyway");
        return true;
    }
    say("The input is weak. Run it anyway? [y/N]");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).is_ok()
        && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}

fn conclude(cx: &Locked<'_>, config: &Config, run: Run) -> Result<Reply> {
    let id = run.id.clone();
    let ended = advance(cx, config, run).inspect_err(|error| {
        if error.kind() != substrate::ErrorKind::Deadline {
            say(format!("Run {id} is kept: `soma tick` or `soma resume {id}` goes on with it."));
        }
    })?;
    if let Some(error) = ended.unwritten() {
        // The disk that refused the rows may refuse this too, and the report must still be shown.
        let _ = cx.log(Event::new(EventKind::Failed, &id, error));
    }
    ended.reply(config)
}

fn add(cx: &Context, trend: Trend, vault: &Vault) -> Result<Reply> {
    vault.open(cx)?;
    cx.update(|change| {
        let mut queue: Queue = change.load()?;
        let (id, text) = match queue.trends.iter().find(|queued| queued.trend.is(&trend)) {
            Some(queued) => {
                (queued.id.clone(), format!("That is already queued, as {}.", queued.id))
            }
            None => {
                let id = queue.add(trend.clone(), vault.setting());
                change.log(Event::new(EventKind::Added, &id, clip(&trend.text, 200)));
                change.save(&queue)?;
                let text = format!(
                    "Queued as {id}, {} in line. `soma tick` runs the oldest.",
                    queue.trends.len()
                );
                (id, text)
            }
        };
        Reply::new(text, &json!({ "id": id }))
    })
}

fn resume(cx: &Context, config: &Config, id: &str) -> Result<Reply> {
    let locked = cx.lock()?;
    let queue: Queue = cx.load()?;
    if queue.run(id).is_some() {
        let run = Run::load(cx, id)?;
        agents::require(cx, config, run.trend.scope)?;
        return conclude(&locked, config, start::reopen(&locked, run)?);
    }
    if queue.trends.iter().any(|queued| queued.id == id) {
        cx.update(|change| {
            change.log(Event::new(EventKind::Resumed, id, "it has its attempts back"));
            change.reset_attempts(id)
        })?;
        return Ok(Reply::done(format!("{id} is back in the queue.")));
    }
    if queue.has_ended(id) {
        Ok(Reply::done(format!("Run {id} is already over.")))
    } else {
        Err(unknown(id))
    }
}

fn unknown(id: &str) -> Error {
    Error::usage(format!("there is no open run or queued trend {}", quote(id)))
        .hint("`soma status` lists them")
}

fn validate(cx: &Context, trend: &Trend, vault: &Vault) -> Result<Reply> {
    let pages = if trend.body.is_some() {
        Gathered::default()
    } else {
        Gathered::from_links(trend, !trend.is_only_links())?
    };
    pages.missed.iter().for_each(|error| say(format!("warning: {error}")));
    let validation = Validation::of(
        trend,
        trend.body.as_ref().or(pages.sources.first()),
        &vault.niche()?,
        cx.now(),
    );
    Reply::new(&validation, &validation)
}

fn winners(vault: &Vault, most: usize) -> Result<Reply> {
    let latest: Vec<_> = vault.latest_winners(usize::MAX)?.into_iter().rev().take(most).collect();
    let entries = latest.iter().map(|winner| {
        let amended = if winner.amended { "  ⚠️ amended: review before use" } else { "" };
        let (pattern, trend) = (Pattern::label(winner.pattern), fold(&winner.trend));
        let hook = winner.hook.replace('\n', "\n    ");
        format!(
            "{}  {:9}  {}/20  {pattern}  {trend}{amended}\n    {hook}\n",
            winner.date, winner.platform, winner.score
        )
    });
    let text = if latest.is_empty() {
        "No winners yet: a hook needs 17 of 20. Try `soma run TEXT`.".to_owned()
    } else {
        entries.collect()
    };
    Reply::new(text, &json!({ "winners": latest }))
}
