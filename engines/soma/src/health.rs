//! The engine's part of `status` and `doctor`.

use substrate::{Check, Error, LiveCheck, Result, Status, View, count, net::shown};

use crate::{
    agent::Agent,
    config::{Agents, Config},
    gather::{feeds::Feeds, search::Searcher},
    queue::{Queue, Seen},
    run::agents::{self, scorer, studio::Endpoint},
    text::clip,
    trend::Scope,
    vault::Vault,
};

pub fn status(cx: &View, config: &Config) -> Result<Status> {
    let (queue, set_aside) = (cx.load::<Queue>()?, cx.set_aside()?);
    let mut status = Status::new(queue.trends.len() + queue.unfinished().count());
    status.fact("Vault", Vault::at(cx, config.vault.as_deref()).root().display());
    status.fact(
        "Runs today",
        format!("{} of {}", queue.started_on(&cx.now().day()), config.runs_per_day),
    );
    queue.unfinished().for_each(|id| status.fact("Unfinished", id));
    for queued in queue.trends.iter().take(10) {
        status.fact(&queued.id, substrate::text::fold(clip(&queued.trend.text, 80)));
    }
    let (passing, runs): (Vec<_>, Vec<_>) = queue.runs.iter().partition(|run| run.is_passing);
    for run in passing {
        status.fact(
            "Waits for its service",
            format!("{}: {}", run.id, run.failure.as_deref().unwrap_or_default()),
        );
    }
    let runs = runs.into_iter().map(|run| (&run.id, run.failure.as_deref()));
    for (id, failure) in runs.chain(queue.trends.iter().map(|queued| (&queued.id, None))) {
        if let Some(reason) = failure.or(set_aside.reason(id, "")) {
            status
                .fault(id, format!("{reason}. Next: run `soma resume {id}` or `soma cancel {id}`"));
        }
    }
    if !config.feeds.is_empty() {
        cx.load::<Seen>()?.dead_feeds.iter().for_each(|error| status.fact("Feed", error));
    }
    Ok(status)
}

pub fn doctor(cx: &View, config: &Config) -> Vec<Check> {
    let vault = Vault::at(cx, config.vault.as_deref());
    let mut checks = vec![Check::of("vault", vault.check(cx).map(|()| vault.root().display()))];
    let kind = if config.agents == Agents::BuiltIn {
        "built-in"
    } else {
        "Agent Studio; its key is set, and is tried by the first run"
    };
    checks.push(Check::of("agents", agents::require(cx, config, Scope::Full).map(|()| kind)));
    if cx.model_for(scorer::ROLE).is_none() {
        let detail = "it has no model, so a reply without scores is UNSCORED and cannot win";
        checks.push(Check::warning("scorer", detail, "set `model` or `roles.scorer.model`"));
    }
    checks.push(match vault.niche().map(|niche| niche.primary) {
        Ok(None) => Check::warning(
            "niche",
            "none is set, so any subject passes",
            "fill in `Primary niche:` in the vault's system/config.md",
        ),
        niche => Check::of("niche", niche.map(Option::unwrap_or_default)),
    });
    if let Some(web) = Searcher::of(cx, config).transpose() {
        checks.push(Check::of(
            "search",
            web.map(|web| format!("{} at {}", config.search, shown(web.url()))),
        ));
    }
    if !config.feeds.is_empty() {
        let feeds = Feeds::read(&config.feeds);
        let is_usable = feeds.require_one().is_ok();
        checks.extend(is_usable.then(|| Check::ok("feeds", count(feeds.items.len(), "item"))));
        let failed = feeds.faults.iter().map(|error| Check::failed("feeds", error));
        checks.extend(failed.map(|check| if is_usable { check.optional() } else { check }));
    }
    checks
}

/// `doctor` has named a service that is not set up.
pub fn live_checks<'a>(cx: &'a View, config: &'a Config) -> Vec<LiveCheck<'a>> {
    let search = Searcher::of(cx, config).ok().flatten().map(|web| {
        LiveCheck::new("search", "one search, at your plan's price", move || {
            Ok(count(web.search("weather forecast")?.len(), "result"))
        })
    });
    let studio =
        Endpoint::of(cx, config, Agent::Hw).ok().filter(|_| config.agents == Agents::AgentStudio);
    let studio = studio.map(|endpoint| {
        LiveCheck::new("Agent Studio", "one short message to HW, at its model's price", move || {
            let reply =
                endpoint.chat("Reply with the word OK.", config.timeout(Some(Agent::Hw), 0))?;
            reply.map(|_| "it answers".to_owned()).map_err(|miss| Error::outage(miss.reason))
        })
    });
    search.into_iter().chain(studio).collect()
}
