//! The note that keeps a run's work in the vault, with each piece in a block of its own to copy.

use substrate::text::{capitalised, code_block, yaml_quoted};

use super::Run;
use crate::{
    agent::Agent,
    platform::{Pattern, Platform},
    reply,
    text::clip,
    vault::escaped,
};

pub fn of(run: &Run) -> String {
    let (title, scope) = (run.title(), run.trend.scope);
    let quoted = yaml_quoted(&substrate::printable(&title));
    let mut blocks = vec![
        format!(
            "---\nversion: 1\nrun: \"{}\"\ndate: {}\nscope: {scope}\ntrend: {quoted}\n---",
            run.id,
            run.started.day()
        ),
        format!("# {}", escaped(&title)),
        facts(run),
    ];
    let (hooks, posts) = (reply::hooks(run.reply(Agent::Hw)), reply::posts(run.reply(Agent::Cr)));
    let last = scope.agents().last().copied().unwrap_or(Agent::Ti);
    let problems = run.problems(last);
    if !problems.all().is_empty() {
        let lines = problems.all().into_iter().map(|problem| format!("\n> - {}", escaped(problem)));
        blocks
            .push(format!("> [!warning] See to these before posting{}", lines.collect::<String>()));
    }
    for platform in Platform::ALL {
        let (hook, post) = (hooks.get(&platform), posts.get(&platform));
        if hook.is_none() && post.is_none() {
            continue;
        }
        blocks.push(format!("## {platform}"));
        blocks.push(standing(run, platform, hook.and_then(|hook| hook.pattern)));
        match post {
            Some(post) => blocks.extend(post.parts.iter().map(|part| {
                format!("**{}**\n{}", capitalised(&part.name), code_block(&part.text))
            })),
            None => blocks.extend(hook.map(|hook| format!("**Hook**\n{}", code_block(&hook.text)))),
        }
    }
    // The temp notes are about to go, and with them the only other copy.
    let is_unread = [true, hooks.is_empty(), posts.is_empty()];
    for &agent in scope.agents().iter().filter(|agent| is_unread[**agent as usize]) {
        blocks.push(format!("## {}\n\n{}", agent.name(), code_block(run.reply(agent))));
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

fn facts(run: &Run) -> String {
    let drift = if run.drift().is_some() { " (⚠️ the trend has drifted from it)" } else { "" };
    let mut lines = vec![
        format!("- Input: {}{drift}", escaped(clip(&run.trend.text, 300))),
        format!("- Angle: {}", escaped(&run.angle())),
        format!("- Confidence: {}", run.confidence()),
    ];
    lines.extend(run.sources.iter().map(|source| {
        let link = source.url.as_ref().map(|url| format!(" <{url}>")).unwrap_or_default();
        format!("- Source: {}{link}", escaped(&source.title))
    }));
    lines.join("\n")
}

/// The pattern and the scores of one platform's hook.
fn standing(run: &Run, platform: Platform, pattern: Option<Pattern>) -> String {
    let score =
        |agent, label: &str| Some(format!("{}/20 {label}", run.scores(agent).0.get(&platform)?));
    let parts = [
        pattern.map(|pattern| format!("{pattern:?} {}", pattern.name())),
        score(Agent::Hw, "as a hook"),
        score(Agent::Cr, "in the post"),
        run.winners.iter().flatten().find(|won| **won == platform).map(|_| "winner".to_owned()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}
