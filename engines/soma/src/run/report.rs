//! How a run ended: the report for people, the same as JSON, and the recovery guide.

use std::path::PathBuf;

use serde::Serialize;
use substrate::{Error, Reply, Report, Result, say, text::fold};

use super::Run;
use crate::{
    agent::{Agent, MissKind},
    config::Config,
    platform::{Platform, Scores, WINNING},
    text::clip,
    vault::Vault,
};

const RULE: &str = "══════════════════════════════════════════";
const HEALS: &str = "a tick resumes the run once the service answers";
const SKIPPED: &str = "⏭️ skipped";

pub struct Ended {
    run: Run,
    note: PathBuf,
    has_temp_notes: bool,
    /// The vault refused a step's rows. The run is still open.
    unwritten: Option<Error>,
}

#[derive(Serialize)]
struct Summary<'a> {
    run_id: &'a str,
    outcome: &'static str,
    scope: crate::trend::Scope,
    error: Option<String>,
    trend: Option<String>,
    drift: bool,
    hook_scores: Scores,
    post_scores: Scores,
    winners: &'a [Platform],
    problems: Vec<String>,
    outputs: Vec<&'a PathBuf>,
}

impl Ended {
    pub(super) fn new(run: &Run, vault: &Vault, unwritten: Option<Error>) -> Self {
        let has_temp_notes =
            Agent::ALL.iter().any(|agent| vault.temp_note(&run.id, *agent).exists());
        Self { run: run.clone(), note: vault.run_note(&run.id), has_temp_notes, unwritten }
    }

    /// For `run` and `resume`.
    pub fn reply(&self, config: &Config) -> Result<Reply> {
        let (run, error) = (&self.run, self.error());
        let problems = [Agent::Hw, Agent::Cr].into_iter().flat_map(|agent| {
            run.problems(agent)
                .all()
                .into_iter()
                .map(|problem| format!("{agent}, {problem}"))
                .collect::<Vec<_>>()
        });
        let summary = Summary {
            run_id: &run.id,
            outcome: if error.is_some() { "failed" } else { "worked" },
            scope: run.trend.scope,
            error: error.as_ref().map(Error::to_string),
            trend: self.has_answered(Agent::Ti).then(|| run.title()),
            drift: self.has_answered(Agent::Ti) && run.drift().is_some(),
            hook_scores: run.scores(Agent::Hw),
            post_scores: run.scores(Agent::Cr),
            winners: run.winners.as_deref().unwrap_or_default(),
            problems: problems.collect(),
            outputs: error.is_none().then_some(&self.note).into_iter().collect(),
        };
        Ok(Reply::new(self.text(config, &summary.problems), &summary)?
            .exit_code(u8::from(error.is_some())))
    }

    /// For `tick`, whose result is one line. The report of a failure goes to stderr.
    pub fn report(&self, config: &Config) -> Result<Report> {
        let run = &self.run;
        if let Some(error) = self.error() {
            say(self.text(config, &[]));
            return Err(error.about(&run.id));
        }
        let mut parts = vec![run.title()];
        parts.extend(run.winners.as_ref().map(|won| substrate::count(won.len(), "winner")));
        parts.extend(self.has_answered(Agent::Cr).then(|| run.notes()));
        Ok(Report::worked(&run.id, parts.join(", ")).output(&self.note))
    }

    pub fn unwritten(&self) -> Option<&Error> {
        self.unwritten.as_ref()
    }

    fn error(&self) -> Option<Error> {
        self.unwritten.clone().or_else(|| {
            let (agent, miss) = self.run.failure()?;
            let message = format!("{agent} failed twice: {}", miss.reason);
            Some(match self.run.struck_by_outage() {
                Some(_) => Error::outage(message).hint(HEALS),
                None => Error::bad_item(message)
                    .hint(format!("run `soma resume {}`", self.run.id))
                    .logged(),
            })
        })
    }

    fn has_answered(&self, agent: Agent) -> bool {
        self.run.turn(agent).answer.is_some()
    }

    fn text(&self, config: &Config, problems: &[String]) -> String {
        let (run, has_failed) = (&self.run, self.error().is_some());
        let mut lines = vec![
            if has_failed { "⛔ SOMA RUN — FAILED" } else { "🚀 SOMA RUN — COMPLETE" }.to_owned(),
            RULE.to_owned(),
            format!("Run ID   : {}", run.id),
            format!("Scope    : {}", run.trend.scope),
            format!("Input    : {}", one_line(clip(&run.trend.text, 80))),
            format!("{RULE}\n\nSTEP RESULTS:"),
        ];
        lines.extend(Agent::ALL.map(|agent| self.step(agent)));
        lines.push(format!("\n{RULE}"));
        for agent in Agent::ALL.into_iter().filter(|agent| self.has_answered(*agent)) {
            let facts = self
                .summary(agent)
                .into_iter()
                .map(|(label, value)| format!("  {label:14} : {}\n", one_line(&value)));
            lines.push(format!("{agent} OUTPUT SUMMARY:\n{}", facts.collect::<String>()));
        }
        if self.has_answered(Agent::Ti) {
            lines.push(RULE.to_owned());
        }
        lines.push("LOGGING:".to_owned());
        lines.extend(
            self.logging().into_iter().map(|(label, value)| format!("  {label:13} → {value}")),
        );
        lines.push(format!("{RULE}\n"));
        if !problems.is_empty() {
            lines.push("⚠️ See to these before posting:".to_owned());
            lines.extend(problems.iter().map(|problem| format!("  - {}", one_line(problem))));
            lines.push(String::new());
        }
        if has_failed {
            lines.extend(self.recovery(config));
        } else {
            lines.push(format!("📄 {}", self.note.display()));
            lines.push("✅ Pipeline finished. `soma review` shows the history.".to_owned());
        }
        lines.join("\n")
    }

    fn step(&self, agent: Agent) -> String {
        let turn = self.run.turn(agent);
        let result = match () {
            () if turn.answer.is_some() => "✅ COMPLETED",
            () if turn.has_failed() => "⛔ FAILED",
            () => "⏭️ SKIPPED",
        };
        format!("  {agent}  → {result}{}", if turn.was_retried() { " ⚠️ RETRY:1" } else { "" })
    }

    fn summary(&self, agent: Agent) -> Vec<(&'static str, String)> {
        let (run, scores) = (&self.run, self.run.scores(agent));
        match agent {
            Agent::Ti => vec![
                ("Original input", clip(&run.trend.text, 60).to_owned()),
                ("Trend found", run.title()),
                (
                    "Drift",
                    if run.drift().is_some() { "⚠️ DRIFT DETECTED" } else { "✅ none" }.to_owned(),
                ),
                ("Confidence", run.confidence()),
                ("Angle", run.angle()),
            ],
            Agent::Hw => vec![
                ("Scores", scores.to_string()),
                (
                    "Winner",
                    scores.best().map_or("n/a".to_owned(), |(platform, score)| {
                        format!("{platform} ({score}/20)")
                    }),
                ),
                ("Flags", run.flags(agent)),
            ],
            Agent::Cr => {
                let compared = match run.degraded() {
                    _ if scores.is_empty() || run.scores(Agent::Hw).is_empty() => "n/a".to_owned(),
                    fallen if fallen.is_empty() => "✅ consistent".to_owned(),
                    fallen => format!("⚠️ DEGRADED: {}", fallen.join(", ")),
                };
                vec![
                    ("Platforms", run.share(run.posts().len())),
                    ("Scores", scores.to_string()),
                    ("Flag", run.flags(agent)),
                    ("Score vs HW", compared),
                    ("Notes", run.notes()),
                ]
            }
        }
    }

    fn logging(&self) -> Vec<(String, String)> {
        let run = &self.run;
        let evo_log = |agent: Agent| {
            let state = match run.turn(agent) {
                turn if turn.answer.is_none() && !turn.has_failed() => SKIPPED,
                turn if self.unwritten.is_some() && turn.row != Some(super::Row::Result) => {
                    "⛔ failed"
                }
                _ => "✅ written",
            };
            (format!("{agent} evo-log"), state.to_owned())
        };
        let winners = match run.winners.as_deref() {
            None if self.has_answered(Agent::Hw) => "⛔ failed".to_owned(),
            None => SKIPPED.to_owned(),
            Some([]) if run.is_tainted(Agent::Hw) => format!("{SKIPPED} (quality gate)"),
            Some([]) => format!("⏭️ no hooks ≥{WINNING}"),
            Some(won) => {
                let amended = if run.is_tainted(Agent::Cr) && self.unwritten.is_none() {
                    " ⚠️ amended"
                } else {
                    ""
                };
                format!(
                    "✅ {} {} written{amended}",
                    won.len(),
                    if won.len() == 1 { "entry" } else { "entries" }
                )
            }
        };
        let notes = match (self.has_temp_notes, self.error().is_some()) {
            (true, true) => "📁 preserved for recovery",
            (true, false) => "⚠️ could not be removed",
            (false, true) => "⏭️ none",
            (false, false) => "✅ cleaned up",
        };
        let others =
            [("Winners-log".to_owned(), winners), ("Temp notes".to_owned(), notes.to_owned())];
        Agent::ALL.into_iter().map(evo_log).chain(others).collect()
    }

    fn recovery(&self, config: &Config) -> Vec<String> {
        let id = &self.run.id;
        let (step, reason, cause, action) = match (&self.unwritten, self.run.failure()) {
            (None, Some((agent, miss))) => {
                let (cause, action) = advice(config, id, agent, miss.kind);
                let kind = ["timeout", "error", "abort sentinel", "unusable reply", "refused"]
                    [miss.kind as usize];
                (format!("{agent} FAILED ({kind})"), miss.reason.as_str(), cause, action)
            }
            (error, _) => {
                let action = error.as_ref().and_then(Error::next_step).unwrap_or("check the vault");
                let reason = error.as_ref().map_or("", Error::message);
                (
                    "Log write failed".to_owned(),
                    reason,
                    "The vault is unavailable",
                    action.to_owned(),
                )
            }
        };
        let mut lines = vec![
            "⚠️ Some steps did not finish.\n\nRECOVERY GUIDE:".to_owned(),
            format!("  Failed step  : {step}"),
            format!("  Reason       : {}", one_line(reason)),
            format!("  Likely cause : {cause}"),
            format!("  Action       : {action}"),
            format!("  Then         : `soma resume {id}`, or `soma cancel {id}` to drop the run"),
        ];
        lines.extend(self.run.struck_by_outage().map(|_| format!("  Or wait      : {HEALS}")));
        lines.extend(
            self.has_temp_notes.then(|| {
                format!("\n📁 Temp notes preserved for recovery: temp/soma-run-{id}-*.md")
            }),
        );
        lines
    }
}

/// The likely cause of a failure, and what to do about it.
fn advice(config: &Config, id: &str, agent: Agent, kind: MissKind) -> (&'static str, String) {
    let role = agent.role();
    match (kind, agent.previous()) {
        (MissKind::Timeout, previous) => {
            let [first, second] =
                [0, 1].map(|earlier| config.timeout(Some(agent), earlier).as_secs_f32());
            let cause = if previous.is_none() {
                "A slow model or web search"
            } else {
                "A slow model, or a long reply passed on"
            };
            (
                cause,
                format!(
                    "Try again, or raise `timeout_seconds.{role}`: it is {first} s, and {second} s on the retry"
                ),
            )
        }
        (MissKind::Error | MissKind::Refused, _) => (
            "The agent's server or program is failing",
            "Run `soma doctor`, and check that server".to_owned(),
        ),
        (_, None) => (
            "The input holds no trend, or the agent is misconfigured",
            "Check the input with `soma validate`, and the agent with `soma doctor`".to_owned(),
        ),
        (_, Some(previous)) => (
            "The reply that was passed on is bad",
            format!(
                "Check {previous}'s reply in temp/soma-run-{id}-{}.md; you may correct it there",
                previous.role()
            ),
        ),
    }
}

/// Text from outside must not start a line of the report.
fn one_line(text: &str) -> String {
    if text.contains(['\n', '\r']) { fold(text) } else { text.to_owned() }
}
