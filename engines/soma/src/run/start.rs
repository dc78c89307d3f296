//! Opening a run, reopening one that failed, and calling one off.

use std::time::Duration;

use substrate::{Context, Error, Event, Locked, Result, Stamp, Transaction, model, say};

use super::{Run, Turn, agents};
use crate::{
    agent::Agent,
    config::{Agents, Config},
    events::EventKind,
    gather::Gathered,
    queue::{Open, Queue, Seen},
    text::clip,
    trend::Trend,
    validate::Validation,
    vault::Vault,
};

/// A trend with all that its run will need from outside.
pub struct Prepared {
    pub trend: Trend,
    pub vault: Vault,
    pub gathered: Gathered,
    pub validation: Validation,
}

impl Prepared {
    pub fn new(trend: Trend, vault: Vault, gathered: Gathered, now: Stamp) -> Result<Self> {
        gathered
            .missed
            .iter()
            .for_each(|error| say(format!("warning: going on without a source: {error}")));
        let validation = Validation::of(&trend, gathered.sources.first(), &vault.niche()?, now);
        Ok(Self { trend, vault, gathered, validation })
    }

    /// Saves the run, and logs its `origin`. `claim` makes the caller's own change to the queue in
    /// the same step.
    pub fn open(
        self,
        cx: &Locked<'_>,
        config: &Config,
        origin: &str,
        claim: impl FnOnce(&mut Queue) -> Result<()>,
    ) -> Result<Run> {
        let Self { trend, vault, gathered, validation } = self;
        let (house, started) = (vault.house()?, cx.now());
        cx.update(|change| {
            let (mut queue, mut seen): (Queue, Seen) = (change.load()?, change.load()?);
            claim(&mut queue)?;
            let id = unused_id(started, |id| {
                queue.run(id).is_some() || queue.has_ended(id) || vault.knows(id)
            });
            let sources = gathered.sources;
            let detail = format!(
                "from {origin}, scope {}, input {}, {}: {}",
                trend.scope,
                validation.summary(),
                substrate::count(sources.len(), "source"),
                clip(&trend.text, 200)
            );
            change.log(Event::new(EventKind::Started, &id, detail));
            gathered
                .missed
                .iter()
                .for_each(|error| change.log(Event::new(EventKind::Skipped, &id, error)));
            if !sources.is_empty() {
                sources.iter().for_each(|source| seen.add(source));
                change.save(&seen)?;
            }
            queue.runs.push(Open { id: id.clone(), failure: None, is_passing: false });
            let (vault, turns) = (vault.setting(), Default::default());
            let run = Run {
                id,
                started,
                trend,
                vault,
                sources,
                house,
                platforms: config.platforms.clone(),
                healed: 0,
                wish: None,
                turns,
                winners: None,
            };
            change.save_at(Run::path(&run.id), &run)?;
            change.save(&queue).map(|()| run)
        })
    }
}

/// `YYYY-MM-DD-HHMMSS`, of the first second from `time` on that no run has.
fn unused_id(mut time: Stamp, is_taken: impl Fn(&str) -> bool) -> String {
    loop {
        let id = time.to_string().replace('T', "-").replace([':', 'Z'], "");
        let next = time.plus(Duration::from_secs(1));
        if !is_taken(&id) || next == time {
            return id;
        }
        time = next;
    }
}

/// Reopens a run that an outage stopped, unless the outage lasts.
pub fn heal(cx: &Locked<'_>, config: &Config, mut run: Run) -> Result<Run> {
    if let Some(agent) = run.struck_by_outage().filter(|_| config.agents == Agents::BuiltIn) {
        agents::probe(cx, &run.id, agent.role())?;
        run.healed += 1;
    }
    reopen(cx, run)
}

/// Gives a failed agent two new calls. The temp notes, which the operator may have corrected,
/// replace the saved replies of the agents before it.
pub fn reopen(cx: &Locked<'_>, mut run: Run) -> Result<Run> {
    let vault = Vault::at(cx, run.vault.as_deref());
    let failed = run.failure().map(|(agent, _)| agent);
    let mut edited = Vec::new();
    for agent in Agent::ALL.into_iter().filter(|_| failed.is_some()) {
        let noted = vault.read_temp_note(&run.id, agent)?.filter(|text| !text.is_empty());
        if let (Some(text), Some(answer)) = (noted, &mut run.turn_mut(agent).answer)
            && text != answer.text.replace("\r\n", "\n").trim()
        {
            answer.text = text;
            edited.push(format!("; {agent}'s temp note was edited, and is used"));
        }
    }
    if let Some(agent) = failed {
        *run.turn_mut(agent) = Turn { row: run.turn(agent).row, ..Turn::default() };
    }
    cx.update(|change| {
        let mut queue = still_open(change, &run.id)?;
        if change.reset_attempts(&run.id)? || failed.is_some() {
            let place = failed.map_or("where it stopped".to_owned(), |agent| format!("at {agent}"));
            change.log(Event::new(
                EventKind::Resumed,
                &run.id,
                format!("{place}{}", edited.concat()),
            ));
        }
        if failed.is_some() {
            model::ask_afresh(change, &run.id)?;
            queue.set_failure(&run.id, None, false);
            change.save_at(Run::path(&run.id), &run)?;
            change.save(&queue)?;
        }
        Ok(())
    })?;
    Ok(run)
}

/// Forgets a queued trend or an open run, and tells whether there was one. The vault is not touched.
pub fn cancel(cx: &Context, id: &str) -> Result<bool> {
    cx.update(|change| {
        let mut queue: Queue = change.load()?;
        if queue.run(id).is_some() {
            queue.end(id);
            change.remove(Run::path(id));
            model::finish_calls(change, id)?;
        } else if queue.trends.extract_if(.., |queued| queued.id == id).count() == 0 {
            return Ok(false);
        }
        change.reset_attempts(id)?;
        change.log(Event::new(EventKind::Cancelled, id, "by the operator"));
        change.save(&queue).map(|()| true)
    })
}

/// The queue, unless the run has been cancelled meanwhile.
pub fn still_open(change: &Transaction, id: &str) -> Result<Queue> {
    let queue: Queue = change.load()?;
    if queue.run(id).is_some() { Ok(queue) } else { Err(cancelled(id)) }
}

/// Ends a tick or a command early, and without fault.
pub fn cancelled(id: &str) -> Error {
    Error::new(substrate::ErrorKind::Deadline, format!("{id} was cancelled meanwhile"))
}
