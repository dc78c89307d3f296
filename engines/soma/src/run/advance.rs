//! Taking a run through its steps: TI, HW, scores, winners, CR, scores, logs.

use std::cell::OnceCell;

use substrate::{Error, ErrorKind, Event, Locked, Result, Transaction, model::Model, say};

use super::{
    Answer, Author, Run,
    agents::{self, scorer},
    record,
    report::Ended,
    start::{cancelled, still_open},
};
use crate::{
    agent::{Agent, CALLS, Miss, MissKind},
    checks::{Checker, Problems},
    config::{Agents, Config},
    events::EventKind,
    platform::Scores,
    queue::Queue,
    reply,
    text::clip,
    vault::Vault,
};

/// Goes on until the run is complete or an agent has failed. An error leaves it open.
pub fn advance(cx: &Locked<'_>, config: &Config, run: Run) -> Result<Ended> {
    let (id, vault) = (run.id.clone(), Vault::at(cx, run.vault.as_deref()));
    let ready = agents::require(cx, config, run.trend.scope).and_then(|()| vault.open(cx));
    let _lock =
        ready.and_then(|()| cx.lock_folder(vault.root())).map_err(|error| error.about(&id))?;
    let mut driver =
        Driver { cx, config, vault, run, checker: OnceCell::new(), unlogged: Vec::new() };
    loop {
        let step = next_step(&driver.run);
        if cx.load::<Queue>()?.run(&id).is_none() {
            return Err(cancelled(&id));
        }
        let result = match step {
            Step::Ask(agent) => {
                cx.checkpoint().and_then(|()| cx.attempt(&id, "", || driver.ask(agent)))
            }
            Step::Score(agent) => driver.score(agent),
            Step::Winners => driver.write(record::winners),
            Step::Close => driver.write(record::close),
        };
        let Driver { run, vault, .. } = &driver;
        match (result, step) {
            (Ok(()), Step::Close) => return Ok(Ended::new(run, vault, None)),
            (Ok(()), _) => {}
            (Err(error), Step::Winners | Step::Close) if error.kind() == ErrorKind::Attention => {
                return Ok(Ended::new(run, vault, Some(error)));
            }
            (Err(error), _) => return Err(error.about(&id)),
        }
    }
}

#[derive(Clone, Copy)]
enum Step {
    Ask(Agent),
    Score(Agent),
    Winners,
    Close,
}

fn next_step(run: &Run) -> Step {
    for &agent in run.trend.scope.agents() {
        let turn = run.turn(agent);
        match agent {
            _ if turn.has_failed() => break,
            _ if turn.answer.is_none() => return Step::Ask(agent),
            Agent::Hw | Agent::Cr if turn.scores.is_none() => return Step::Score(agent),
            Agent::Hw if run.winners.is_none() => return Step::Winners,
            _ => {}
        }
    }
    Step::Close
}

struct Driver<'a> {
    cx: &'a Locked<'a>,
    config: &'a Config,
    vault: Vault,
    run: Run,
    /// Made after TI has answered, whose reply may be evidence.
    checker: OnceCell<Checker<'a>>,
    /// Events that go into the log with the next change.
    unlogged: Vec<Event>,
}

impl Driver<'_> {
    /// Uses one call, or none if the server has already done this agent's work.
    fn ask(&mut self, agent: Agent) -> Result<()> {
        let earlier = agent.previous().map(|previous| self.run.reply(previous));
        let (called, author) = match earlier.filter(|reply| reply::holds_work_of(agent, reply)) {
            Some(reply) => (Ok(reply.to_owned()), Author::Chain),
            None => {
                say(format!("{agent} — {}", agent.name()));
                let is_ours = self.config.agents == Agents::BuiltIn;
                let author = if is_ours { Author::BuiltIn } else { Author::AgentStudio };
                (agents::call(self.cx, self.config, &self.run, agent)?, author)
            }
        };
        let said = called.as_ref().ok().cloned();
        let judged = called.and_then(|text| self.judge(agent, text, author));
        self.settle(agent, judged);

        let turn = self.run.turn(agent);
        let note = turn.answer.as_ref().map(|answer| answer.text.clone()).or(said);
        let note = note.filter(|_| match self.vault.check_temp() {
            Ok(()) => true,
            Err(error) => {
                self.warn(EventKind::Skipped, format!("{agent}'s temp note: {}", error.message()));
                false
            }
        });
        self.write(|change, run, vault| {
            note.iter().for_each(|text| vault.write_temp_note(change, &run.id, agent, text));
            change.save_at(Run::path(&run.id), run)
        })?;
        let turn = self.run.turn(agent);
        if turn.answer.is_none() && turn.draft.is_none() && !turn.has_failed() {
            self.pause(agent.role());
        }
        Ok(())
    }

    /// Reads a reply and checks it.
    fn judge(&self, agent: Agent, text: String, author: Author) -> Result<Answer, Miss> {
        if let Some(reason) = reply::abort_reason(&text) {
            return Err(MissKind::Sentinel.because(reason));
        }
        if reply::is_broken_json(&text) {
            return Err(MissKind::Flawed.because("its JSON is not valid"));
        }
        let checker = || {
            let new = || {
                Checker::new(
                    self.run.evidence(),
                    &self.run.started.day(),
                    &self.config.banned_phrases,
                )
            };
            self.checker.get_or_init(new)
        };
        let (is_empty, problems) = match agent {
            Agent::Ti => (reply::Finding::read(&text).title.is_none(), Problems::default()),
            Agent::Hw => {
                let hooks = reply::hooks(&text);
                (hooks.is_empty(), checker().hooks(&hooks, &text))
            }
            Agent::Cr => {
                let posts = reply::posts(&text);
                (posts.is_empty(), checker().posts(&posts, &text))
            }
        };
        // An outside agent may have a layout that only the next one understands.
        if is_empty && author == Author::BuiltIn && reply::scores(agent, &text).is_none() {
            let wanted = ["trend", "hooks", "posts"][agent as usize];
            return Err(MissKind::Flawed.because(format!("no {wanted} could be found in it")));
        }
        Ok(Answer { text, author, problems })
    }

    /// Decides what a call's result means for the turn.
    fn settle(&mut self, agent: Agent, judged: Result<Answer, Miss>) {
        let turn = self.run.turn_mut(agent);
        let miss = match judged {
            Ok(answer) if turn.misses.is_empty() && is_worth_mending(agent, &answer) => {
                let miss = MissKind::Flawed.because(answer.problems.all().join("; "));
                turn.draft = Some(answer);
                Some(miss)
            }
            Ok(answer) => {
                let better = turn
                    .draft
                    .take()
                    .filter(|draft| draft.problems.weight() < answer.problems.weight());
                turn.answer = Some(better.unwrap_or(answer));
                None
            }
            Err(miss) => {
                turn.answer = turn.draft.take();
                Some(miss)
            }
        };
        if let Some(miss) = miss {
            turn.misses.push(miss.clone());
            if turn.misses.len() < CALLS {
                self.warn(EventKind::Retried, format!("{agent} retry 1/1 — {}", miss.reason));
            } else {
                self.warn(EventKind::GaveUp, format!("{agent}'s second call — {}", miss.reason));
            }
        }
        if let Some(Answer { text, author, problems }) = self.run.turn(agent).answer.clone() {
            self.run.turn_mut(agent).scores =
                reply::scores(agent, &text).filter(|_| agent != Agent::Ti);
            let how =
                if author == Author::Chain { ", inside the previous agent's reply" } else { "" };
            let size = substrate::count(text.chars().count(), "character");
            self.unlogged.push(Event::new(
                EventKind::Answered,
                &self.run.id,
                format!("{agent}, {size}{how}"),
            ));
            if !problems.all().is_empty() {
                self.warn(EventKind::Flagged, format!("{agent} — {}", problems.all().join("; ")));
            }
            if let Some(shared) = (agent == Agent::Ti).then(|| self.run.drift()).flatten() {
                let (input, found) = (clip(&self.run.trend.text, 60), self.run.title());
                let shared = substrate::count(shared, "word");
                self.warn(EventKind::Drifted, format!("DRIFT DETECTED — the input \"{input}\" and the trend \"{found}\" share {shared}"));
            }
        }
    }

    /// Scores are saved by the step that follows; until then the call's receipt holds them.
    fn score(&mut self, agent: Agent) -> Result<()> {
        let is_possible = self.cx.model_for(scorer::ROLE).is_some()
            && self.run.turn(agent).scorer_misses.len() < CALLS
            && !scorer::hooks(&self.run, agent).is_empty();
        let called = if is_possible {
            self.cx.checkpoint()?;
            say(format!("Scoring {agent}'s hooks"));
            scorer::call(self.cx, self.config, &self.run, agent)?
        } else {
            Ok(Scores::default())
        };
        match called {
            Ok(scores) => {
                self.unlogged.push(Event::new(
                    EventKind::Scored,
                    &self.run.id,
                    format!("{agent}, {scores}"),
                ));
                self.run.turn_mut(agent).scores = Some(scores);
            }
            Err(miss) => {
                let is_last = self.run.turn(agent).scorer_misses.len() + 1 >= CALLS;
                self.warn(
                    if is_last { EventKind::GaveUp } else { EventKind::Retried },
                    format!("scoring {agent} — {}", miss.reason),
                );
                self.run.turn_mut(agent).scorer_misses.push(miss);
                self.write(|change, run, _| change.save_at(Run::path(&run.id), run))?;
                if !is_last {
                    self.pause(scorer::ROLE);
                }
            }
        }
        Ok(())
    }

    /// One all-or-nothing change to the run, the vault and the log. If it fails, the run in
    /// memory stays as it was.
    fn write(
        &mut self,
        edit: impl FnOnce(&mut Transaction, &mut Run, &Vault) -> Result<()>,
    ) -> Result<()> {
        let mut run = self.run.clone();
        self.cx.update(|change| {
            still_open(change, &run.id)?;
            self.unlogged.drain(..).for_each(|event| change.log(event));
            edit(change, &mut run, &self.vault).map_err(|error: Error| error.about(&run.id))
        })?;
        self.run = run;
        Ok(())
    }

    fn warn(&mut self, kind: EventKind, detail: String) {
        say(format!("⚠️ {detail}"));
        self.unlogged.push(Event::new(kind, &self.run.id, detail));
    }

    /// The wait before a retry. A person who answers through files needs none.
    fn pause(&self, role: &str) {
        let is_model = role == scorer::ROLE || self.config.agents == Agents::BuiltIn;
        if !(is_model && self.cx.model_for(role) == Some(Model::Files)) {
            std::thread::sleep(self.config.retry_wait_seconds.0);
        }
    }
}

/// Only our own prompts can be told what to mend, and a reply that scores itself is taken as it is.
fn is_worth_mending(agent: Agent, answer: &Answer) -> bool {
    answer.author == Author::BuiltIn
        && !answer.problems.all().is_empty()
        && reply::scores(agent, &answer.text).is_none()
}
