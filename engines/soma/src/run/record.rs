//! The two steps that write rows: the winners after HW, and the evo-logs at the end.

use substrate::{Event, Result, Transaction, count, model, say};

use super::{Author, KEPT, Row, Run, note};
use crate::{
    agent::Agent,
    checks::limits,
    events::EventKind,
    platform::{Pattern, WINNING},
    queue::Queue,
    reply,
    text::clip,
    vault::{Log, Vault, row},
};

pub fn winners(change: &mut Transaction, run: &mut Run, vault: &Vault) -> Result<()> {
    let (day, title, hooks) = (run.started.day(), run.title(), run.hooks());
    let is_at_its_word = run.scores_in(Agent::Hw, run.reply(Agent::Hw)).is_some();
    // Winners are shown to HW as examples, so one that our scorer liked must also fit.
    let fits = |platform| {
        is_at_its_word
            || hooks.get(&platform).is_some_and(|hook| limits::hook(platform, &hook.text).is_none())
    };
    let is_tainted = run.is_tainted(Agent::Hw);
    let scores = run.scores(Agent::Hw);
    let won: Vec<_> = scores
        .iter()
        .filter(|&(platform, score)| !is_tainted && score >= WINNING && fits(platform))
        .collect();
    let rows = won.iter().map(|(platform, score)| {
        let hook = hooks.get(platform);
        let text = hook.map_or("[hook text not found in output]", |hook| &hook.text);
        let pattern = Pattern::label(hook.and_then(|hook| hook.pattern));
        row(&[&day, &title, &platform.to_string(), text, &format!("{score}/20"), &pattern])
    });
    vault.append(change, Log::Winners, &rows.collect::<Vec<_>>())?;
    if is_tainted {
        let detail = "Winners-log skipped — HW QUALITY_VIOLATION flag. Hooks are tainted.";
        say(format!("⏭️ {detail}"));
        change.log(Event::new(EventKind::Skipped, &run.id, detail));
    } else {
        change.log(Event::new(
            EventKind::WinnersLogged,
            &run.id,
            format!("{} at {WINNING} or more", count(won.len(), "hook")),
        ));
    }
    run.winners = Some(won.into_iter().map(|(platform, _)| platform).collect());
    change.save_at(Run::path(&run.id), run)
}

/// Writes each row that is not yet there. A complete run also gets its note and is forgotten;
/// a failed one keeps its temp notes and waits.
pub fn close(change: &mut Transaction, run: &mut Run, vault: &Vault) -> Result<()> {
    if run.is_tainted(Agent::Cr) && run.winners.as_ref().is_some_and(|won| !won.is_empty()) {
        let said = "CR detected quality violations after winners were logged. Review winners from this run before use.";
        let fields = [
            &format!("⚠️ {}", run.started.day()),
            "QUALITY_VIOLATION AMENDMENT",
            &format!("run {}", run.id),
            said,
        ];
        vault.append(change, Log::Winners, &[row(&fields)])?;
        change.log(Event::new(EventKind::Amended, &run.id, said));
    }
    for agent in Agent::ALL {
        let turn = run.turn(agent);
        let due = if turn.has_failed() {
            Some(Row::Failure)
        } else {
            turn.answer.as_ref().map(|_| Row::Result)
        };
        if due.is_some() && due != turn.row {
            let fields = fields(run, agent);
            vault.append(
                change,
                Log::Evo(agent),
                &[row(&fields.iter().map(String::as_str).collect::<Vec<_>>())],
            )?;
            run.turn_mut(agent).row = due;
        }
    }
    let mut queue: Queue = change.load()?;
    model::finish_calls(change, &run.id)?;
    if let Some((agent, miss)) = run.failure() {
        let failure = format!("{agent} failed twice: {}", miss.reason);
        change.log(Event::new(
            EventKind::Failed,
            &run.id,
            format!("{failure}; the temp notes are kept"),
        ));
        queue.set_failure(&run.id, Some(failure), run.struck_by_outage().is_some());
        change.save_at(Run::path(&run.id), run)?;
    } else {
        let path = vault.run_note(&run.id);
        change.write(&path, note::of(run));
        if let Err(error) = vault.remove_temp_notes(change, &run.id) {
            change.log(Event::new(
                EventKind::Skipped,
                &run.id,
                format!("removing the temp notes: {}", error.message()),
            ));
        }
        let degraded = run.degraded();
        if !degraded.is_empty() {
            say(format!("⚠️ SCORE DEGRADATION DETECTED — {}", degraded.join(", ")));
            change.log(Event::new(EventKind::Degraded, &run.id, degraded.join(", ")));
        }
        change.log(Event::new(
            EventKind::Completed,
            &run.id,
            format!("{}, in {}", run.title(), path.display()),
        ));
        queue.end(&run.id);
        change.remove(Run::path(&run.id));
        change.save_at(Run::kept_path(&run.id), run)?;
        for old in queue.ended_before(KEPT).iter().map(|id| Run::kept_path(id)) {
            if change.read(&old)?.is_some() {
                change.remove(old);
            }
        }
    }
    change.save(&queue)
}

/// The fields of an agent's row in its evo-log.
fn fields(run: &Run, agent: Agent) -> Vec<String> {
    let (turn, none) = (run.turn(agent), || "n/a".to_owned());
    let input = format!("INPUT:{}", clip(&run.trend.text, 60));
    let scores = run.scores(agent);
    let mut fields = vec![run.started.day()];
    match (agent, turn.misses.last().filter(|_| turn.has_failed())) {
        (Agent::Ti, Some(_)) => {
            fields.extend([input, "FAILED".into(), none(), none(), "no".into()])
        }
        (Agent::Ti, None) => {
            let drift = if run.drift().is_some() { " [DRIFT from input]" } else { "" };
            let triggered = if hook_writer_ran(run) { "yes" } else { "no" };
            fields.extend([
                input,
                run.title() + drift,
                run.confidence(),
                run.angle(),
                triggered.into(),
            ]);
        }
        (Agent::Hw, Some(_)) => {
            fields.extend([run.title(), run.share(0), none(), none(), none(), "FAILED".into()])
        }
        (Agent::Hw, None) => {
            let written = run.hooks().len().max(scores.0.len());
            let platforms = if written == run.platforms.0.len() {
                format!("all-{written} (platform-specific)")
            } else {
                run.share(written)
            };
            let (winner, best) = scores
                .best()
                .map_or((none(), none()), |(p, score)| (p.to_string(), format!("{score}/20")));
            fields.extend([
                run.title(),
                platforms,
                scores.to_string(),
                winner,
                best,
                run.flags(agent),
            ]);
        }
        (Agent::Cr, Some(miss)) => {
            fields.extend([
                run.title(),
                run.share(0),
                none(),
                "FAILED".into(),
                clip(&miss.reason, 200).into(),
            ]);
        }
        (Agent::Cr, None) => {
            let completed = run.share(run.posts().len());
            fields.extend([
                run.title(),
                completed,
                scores.to_string(),
                run.flags(agent),
                run.notes(),
            ]);
            fields.extend((!run.degraded().is_empty()).then(|| "⚠️ SCORE_DEGRADED".into()));
        }
    }
    fields.extend((agent != Agent::Ti && turn.was_retried()).then(|| "RETRY:1".into()));
    fields
}

/// By our call, or by the server's own chain.
fn hook_writer_ran(run: &Run) -> bool {
    let chained = run.turn(Agent::Ti).answer.as_ref().is_some_and(|answer| {
        answer.author == Author::AgentStudio && reply::holds_work_of(Agent::Hw, &answer.text)
    });
    chained || run.turn(Agent::Hw).answer.is_some() || run.turn(Agent::Hw).has_failed()
}
