//! Writing one post of a finished run again, as its owner asks. The logs of the run stay as they are.

use std::path::PathBuf;

use substrate::{
    Error, Event, Locked, Result, model, say,
    text::{contains_folded, one_line},
};

use super::{
    Answer, Author, Run, Turn, Wish,
    agents::{self, scorer},
    note, reading,
};
use crate::{
    agent::{Agent, CALLS, MissKind},
    config::{Config, Platforms},
    events::EventKind,
    platform::Platform,
    reply::Post,
    source::Source,
    trend::{Scope, Trend},
    vault::{RunNote, Vault, escaped},
};

pub struct Redone {
    pub post: Option<Post>,
    pub score: Option<u8>,
    pub problems: Vec<String>,
    pub note: PathBuf,
}

/// Nothing is saved before the end: run again, it finds the replies that it has had.
pub fn redo(
    cx: &Locked<'_>,
    config: &Config,
    vault: &Vault,
    old: &RunNote,
    platform: Platform,
    words: &str,
) -> Result<Redone> {
    cx.require_model(Agent::Cr.role())?;
    let _lock = cx.lock_folder(vault.root())?;
    let mut run = reopened(cx, vault, old)?;
    let post = old.section(platform).map(|section| section.post.clone());
    run.platforms = Platforms(vec![platform]);
    run.wish = Some(Wish { words: words.to_owned(), post });
    *run.turn_mut(Agent::Cr) = Turn::default();
    let mut run = write(cx, config, run)?;
    let (hook, post) = (run.hooks().remove(&platform), run.posts().remove(&platform));
    if !hook
        .zip(post.as_ref())
        .is_some_and(|(hook, post)| contains_folded(&post.text(), &hook.text))
    {
        // The old hook's pattern and marks say nothing of the new one.
        (*run.turn_mut(Agent::Hw), run.winners) = (Turn::default(), None);
    }

    let problems = run.problems(Agent::Cr);
    let section = note::section(&run, platform, &problems.all());
    // The owner may have edited the note during the calls.
    let now = vault.run_named(&old.id)?;
    let mut text = now.file.text.clone();
    let asked = escaped(&one_line(words));
    match now.section(platform) {
        Some(earlier) => {
            let range = earlier.range.clone();
            let body =
                text[range.clone()].split_once('\n').map_or("", |(_, body)| body).trim().to_owned();
            text.replace_range(range, &format!("{section}\n\n"));
            text = format!(
                "{}\n\n## Earlier: {platform}\n\nReplaced on {}, for: {asked}\n\n{body}\n",
                text.trim_end(),
                cx.now().day()
            );
        }
        None => text = format!("{}\n\n{section}\n", text.trim_end()),
    }
    cx.update(|change| {
        change.write(&now.path, now.file.form.encode_markdown(&text));
        change.log(Event::new(EventKind::Redone, &run.id, format!("{platform}: {words}")));
        model::finish_calls(change, &run.id)
    })?;
    Ok(Redone {
        post,
        score: run.scores(Agent::Cr).0.get(&platform).copied(),
        problems: problems.all().into_iter().map(str::to_owned).collect(),
        note: now.path,
    })
}

/// The run as it ended, with today's voice. If its sources are no longer kept, its note stands in.
fn reopened(cx: &Locked<'_>, vault: &Vault, note: &RunNote) -> Result<Run> {
    let house = vault.house()?;
    if let Some(run) = cx.load_at::<Run>(Run::kept_path(&note.id))? {
        return Ok(Run { house, started: cx.now(), ..run });
    }
    say("warning: this run's sources are no longer kept, so its note is the only source");
    Ok(Run {
        id: note.id.clone(),
        started: cx.now(),
        trend: Trend { text: note.title.clone(), scope: Scope::Full, body: None },
        vault: vault.setting(),
        sources: vec![Source::new(&note.title, None, None, &note.file.text)],
        house,
        platforms: Platforms::default(),
        healed: 0,
        wish: None,
        turns: Default::default(),
        winners: None,
    })
}

/// CR's two calls, each followed by the scorer's. The reply with the fewer problems stands.
fn write(cx: &Locked<'_>, config: &Config, mut run: Run) -> Result<Run> {
    let weight = |run: &Run| run.problems(Agent::Cr).weight();
    let mut best: Option<Run> = None;
    while run.turn(Agent::Cr).misses.len() < CALLS {
        let reply = agents::call(cx, config, &run, Agent::Cr)?;
        let miss = match reply
            .and_then(|text| reading::answer(&run, config, Agent::Cr, text, Author::BuiltIn))
        {
            Ok(answer) => {
                let scored = scored(cx, config, run.clone(), answer)?;
                let problems = scored.problems(Agent::Cr).all().join("; ");
                run.turn_mut(Agent::Cr).draft.clone_from(&scored.turn(Agent::Cr).answer);
                best = best.filter(|best| weight(best) < weight(&scored)).or(Some(scored));
                if problems.is_empty() {
                    break;
                }
                MissKind::Flawed.because(problems)
            }
            Err(miss) => miss,
        };
        run.turn_mut(Agent::Cr).misses.push(miss);
    }
    if let Some(best) = best {
        return Ok(best);
    }
    cx.ask_afresh(&run.id)?;
    let reason = run.failure().map(|(_, miss)| miss.reason.as_str()).unwrap_or_default();
    Err(Error::bad_item(format!("CR failed twice: {reason}"))
        .hint("the note is unchanged; run it again"))
}

fn scored(cx: &Locked<'_>, config: &Config, mut run: Run, mut answer: Answer) -> Result<Run> {
    run.turn_mut(Agent::Cr).answer = Some(answer.clone());
    if cx.model_for(scorer::ROLE).is_none() {
        return Ok(run);
    }
    match scorer::call(cx, config, &run, Agent::Cr)? {
        Ok(rated) => {
            answer.problems.add_faults(rated.unsupported);
            let turn = run.turn_mut(Agent::Cr);
            (turn.answer, turn.scores, turn.reasons) =
                (Some(answer), Some(rated.scores), rated.reasons);
        }
        Err(miss) => say(format!("warning: the post is not scored or checked: {}", miss.reason)),
    }
    Ok(run)
}
