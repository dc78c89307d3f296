//! What a tick does: finish an open run, else start the oldest queued trend, else a feed's best item.

use std::{fmt, time::Duration};

use substrate::{Error, ErrorKind, Event, Locked, Pick, Report, Result, View, count};

use crate::{
    config::{Agents, Config},
    events::EventKind,
    gather::{Gathered, feeds::Feeds, search::Searcher},
    queue::{Queue, Queued, Seen},
    ranking,
    run::{
        Run,
        advance::advance,
        agents,
        start::{Prepared, cancelled, heal},
    },
    text::clip,
    trend::Scope,
    vault::Vault,
};

/// After this, an unreachable link is the trend's fault and no longer an outage.
const PATIENCE: Duration = Duration::from_secs(24 * 60 * 60);

pub struct Work(Task);

enum Task {
    Finish(Vec<String>),
    Heal(String),
    Start(Box<Queued>),
    Browse(usize),
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Task::Finish(ids) => {
                write!(f, "go on with run {}, which is unfinished", ids.join(" or "))
            }
            Task::Heal(id) => write!(f, "resume run {id} if its service answers again"),
            Task::Start(queued) => write!(
                f,
                "run {}, the oldest queued trend: {}",
                queued.id,
                clip(&queued.trend.text, 80)
            ),
            Task::Browse(feeds) => write!(
                f,
                "read {} and run the best unseen item, as nothing is queued",
                count(*feeds, "feed")
            ),
        }
    }
}

pub fn pick(cx: &View, config: &Config) -> Result<Pick<Work>> {
    let (queue, set_aside) = (cx.load::<Queue>()?, cx.set_aside()?);
    let is_live = |id: &str| set_aside.reason(id, "").is_none();
    let open: Vec<_> = queue.unfinished().filter(|id| is_live(id)).map(str::to_owned).collect();
    if !open.is_empty() {
        return Ok(Pick::Work(Work(Task::Finish(open))));
    }
    // A new trend would only meet the same outage.
    if let Some(run) = queue.runs.iter().find(|run| run.is_passing && is_live(&run.id)) {
        return Ok(Pick::Work(Work(Task::Heal(run.id.clone()))));
    }
    let is_spent = queue.started_on(&cx.now().day()) >= config.runs_per_day;
    let task = match queue.trends.iter().find(|queued| is_live(&queued.id)) {
        Some(queued) => Task::Start(Box::new(queued.clone())),
        None if !config.feeds.is_empty() => Task::Browse(config.feeds.len()),
        None => {
            return Ok(Pick::Idle(idle("nothing is queued and no `feeds` are set", &queue)));
        }
    };
    if is_spent {
        let most = config.runs_per_day;
        return Ok(Pick::Idle(format!(
            "today's runs are used up (`runs_per_day` is {most}); `soma run TEXT` still works"
        )));
    }
    Ok(Pick::Work(Work(task)))
}

/// With nothing to start, any run that is still open has stopped and waits for a person.
fn idle(reason: &str, queue: &Queue) -> String {
    match queue.runs.first() {
        Some(run) => {
            let stopped = count(queue.runs.len(), "run");
            format!("{reason}, and {stopped} stopped short; run `soma resume {}`", run.id)
        }
        None => format!("{reason}; run `soma add TEXT`"),
    }
}

pub fn work(cx: &Locked<'_>, config: &Config, Work(task): Work) -> Result<Report> {
    let run = match task {
        Task::Finish(ids) => return finish(cx, config, &ids),
        Task::Heal(id) => heal(cx, config, Run::load(cx, &id)?)?,
        Task::Start(queued) => {
            start(cx, config, &queued).map_err(|error| error.about(&queued.id))?
        }
        Task::Browse(_) => match browse(cx, config)? {
            Some(run) => run,
            None => {
                let reason = "no unseen feed item is worth a run (`soma trends` says why)";
                return Ok(Report::idle(idle(reason, &cx.load()?)));
            }
        },
    };
    advance(cx, config, run)?.report(config)
}

/// A run that waits for its reply does not hold up one whose reply has come.
fn finish(cx: &Locked<'_>, config: &Config, ids: &[String]) -> Result<Report> {
    let mut waiting = None;
    for id in ids {
        match advance(cx, config, Run::load(cx, id)?) {
            Err(error) if error.kind() == ErrorKind::Waiting => waiting = waiting.or(Some(error)),
            ended => return ended?.report(config),
        }
    }
    waiting.map_or(Ok(Report::idle("no run is unfinished")), Err)
}

fn start(cx: &Locked<'_>, config: &Config, queued: &Queued) -> Result<Run> {
    let added_to = queued.vault.as_deref().filter(|vault| vault.is_dir());
    let vault = Vault::at(cx, added_to.or(config.vault.as_deref()));
    agents::require(cx, config, queued.trend.scope)?;
    vault.open(cx)?;
    let web = Searcher::of(cx, config)?;
    let mut gathered = cx.attempt(&queued.id, "", || {
        Gathered::from_links(&queued.trend, false)
            .or_else(|error| Err(postpone(cx, queued, error)?))
    })?;
    if config.agents == Agents::BuiltIn {
        let feeds = Feeds::read(&config.feeds);
        gathered.corroborate(&queued.trend, &feeds.items, web.as_ref());
        gathered.missed.extend(feeds.faults);
    }
    Prepared::new(queued.trend.clone(), vault, gathered, cx.now())?.open(
        cx,
        config,
        &queued.id,
        |queue| {
            queue.count_start(&cx.now().day());
            let taken = queue.trends.extract_if(.., |other| other.id == queued.id).count();
            if taken == 0 { Err(cancelled(&queued.id)) } else { Ok(()) }
        },
    )
}

/// Sends a trend with a dead link to the back of the queue, and returns the tick's error.
fn postpone(cx: &Locked<'_>, queued: &Queued, error: Error) -> Result<Error> {
    let since = queued.unreachable_since.map_or(cx.now(), |since| since.min(cx.now()));
    cx.update(|change| {
        let mut queue: Queue = change.load()?;
        let taken: Vec<_> = queue.trends.extract_if(.., |other| other.id == queued.id).collect();
        queue.trends.extend(
            taken.into_iter().map(|taken| Queued { unreachable_since: Some(since), ..taken }),
        );
        change.save(&queue)
    })?;
    Ok(if cx.now().since(since) >= PATIENCE { error.with_kind(ErrorKind::BadItem) } else { error })
}

fn browse(cx: &Locked<'_>, config: &Config) -> Result<Option<Run>> {
    let vault = Vault::at(cx, config.vault.as_deref());
    agents::require(cx, config, Scope::Full)?;
    vault.open(cx)?;
    let web = Searcher::of(cx, config)?.filter(|_| config.agents == Agents::BuiltIn);
    let feeds = Feeds::read(&config.feeds);
    note_dead_feeds(cx, &feeds, &cx.load()?)?;
    feeds.require_one()?;
    let ranked = ranking::rank(cx, &feeds.items, &vault.niche()?)?;
    let Some(best) = ranked.into_iter().find(|candidate| candidate.is_worthy) else {
        return Ok(None);
    };
    let mut gathered = Gathered::from_item(best.item);
    gathered.corroborate(&best.trend, &feeds.items, web.as_ref());
    let origin = format!("a feed ({})", best.reason().trim_end_matches('.'));
    let run =
        Prepared::new(best.trend, vault, gathered, cx.now())?.open(cx, config, &origin, |queue| {
            queue.count_start(&cx.now().day());
            Ok(())
        });
    run.map(Some)
}

/// Logs a feed when it dies and when all are back, not at every tick, and keeps it for `status`.
fn note_dead_feeds(cx: &Locked<'_>, feeds: &Feeds, seen: &Seen) -> Result<()> {
    let dead: Vec<_> = feeds.faults.iter().map(Error::to_string).collect();
    if dead == seen.dead_feeds {
        return Ok(());
    }
    cx.update(|change| {
        let mut seen: Seen = change.load()?;
        for error in dead.iter().filter(|error| !seen.dead_feeds.contains(error)) {
            substrate::say(format!("warning: {error}"));
            change.log(Event::new(EventKind::Skipped, "", error));
        }
        if dead.is_empty() {
            change.log(Event::new(EventKind::Recovered, "", "every feed answers again"));
        }
        seen.dead_feeds = dead;
        change.save(&seen)
    })
}
