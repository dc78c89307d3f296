//! Taking a run through its steps: TI, HW, scores, winners, CR, scores, logs.

use substrate::{Error, ErrorKind, Event, Locked, Result, Transaction, model::Model, say};

use super::{
    Answer, Author, Run,
    agents::{
        self,
        scorer::{self, Rated},
    },
    reading, record,
    report::Ended,
    start::{cancelled, still_open},
};
use crate::{
    agent::{Agent, CALLS, Miss, MissKind},
    config::{Agents, Config},
    events::EventKind,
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
    let mut driver = Driver { cx, config, vault, run, unlogged: Vec::new() };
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
        let judged =
            called.and_then(|text| reading::answer(&self.run, self.config, agent, text, author));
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
                self.run.scores_in(agent, &text).filter(|_| agent != Agent::Ti);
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
            Ok(Rated::default())
        };
        match called {
            Ok(Rated { scores, reasons, unsupported }) => {
                if !unsupported.is_empty() && self.send_back(agent, unsupported) {
                    return self.write(|change, run, _| change.save_at(Run::path(&run.id), run));
                }
                self.run.turn_mut(agent).reasons = reasons;
                self.unlogged.push(Event::new(
                    EventKind::Scored,
                    &self.run.id,
                    format!("{agent}, {scores}"),
                ));
                self.run.turn_mut(agent).scores = Some(scores);
            }
            Err(miss) => {
                let is_last = self.run.turn(agent).scorer_misses.len() + 1 >= CALLS;
                if is_last && miss.kind.is_the_services() {
                    // An outage must not leave the run unscored for good.
                    agents::probe(self.cx, &self.run.id, scorer::ROLE)?;
                }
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

    /// Notes the claims that the scorer found in no source. Tells whether the spare call is there
    /// to mend them.
    fn send_back(&mut self, agent: Agent, unsupported: Vec<String>) -> bool {
        let (turn, found) = (self.run.turn_mut(agent), unsupported.join("; "));
        let Some(answer) = &mut turn.answer else { return false };
        answer.problems.add_faults(unsupported);
        if turn.misses.is_empty() && answer.author == Author::BuiltIn {
            turn.misses.push(MissKind::Flawed.because(&found));
            turn.draft = turn.answer.take();
            self.warn(EventKind::Retried, format!("{agent} retry 1/1 — {found}"));
            return true;
        }
        self.warn(EventKind::Flagged, format!("{agent} — {found}"));
        false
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
