//! The note that keeps a run's work in the vault, with each piece in a block of its own to copy.

use substrate::{
    model::parse_json,
    text::{capitalised, code_block, one_line, yaml_quoted},
};

use super::Run;
use crate::{
    agent::Agent,
    platform::{Pattern, Platform},
    reply::{Brief, Part, Post},
    text::clip,
    vault::escaped,
};

pub fn of(run: &Run) -> String {
    let (title, scope) = (run.title(), run.trend.scope);
    let quoted = yaml_quoted(&substrate::printable(&title));
    let mut blocks = vec![
        format!(
            "---\nversion: 1\nrun: \"{}\"\ndate: {}\nscope: {scope}\ntrend: {quoted}\naliases: [{quoted}]\n---",
            run.id,
            run.started.day()
        ),
        format!("# {}", escaped(&title)),
        facts(run),
    ];
    let (hooks, posts) = (run.hooks(), run.posts());
    let problems = run.problems(scope.agents().last().copied().unwrap_or(Agent::Ti));
    let mut problems = problems.all();
    let mut sections = Vec::new();
    for &platform in &run.platforms.0 {
        if hooks.contains_key(&platform) || posts.contains_key(&platform) {
            let label = format!("{platform}: ");
            let own: Vec<_> = problems.extract_if(.., |it| it.starts_with(&label)).collect();
            sections.push(section(run, platform, &own));
        }
    }
    blocks.push(warning(&problems));
    blocks.extend(sections);
    // The temp notes are about to go, and with them the only other copy.
    let is_unread = [true, hooks.is_empty(), posts.is_empty()];
    for &agent in scope.agents().iter().filter(|agent| is_unread[**agent as usize]) {
        let reply = run.reply(agent);
        let brief = parse_json(reply).ok().filter(|_| agent == Agent::Ti).map(|it| brief(&it));
        blocks.push(format!(
            "## {}\n\n{}",
            agent.name(),
            brief.unwrap_or_else(|| code_block(reply))
        ));
    }
    joined(blocks) + "\n"
}

/// One platform's post, or its hook, with what the scorer and the checks said of it.
pub fn section(run: &Run, platform: Platform, problems: &[&str]) -> String {
    let (hook, post) = (run.hooks().remove(&platform), run.posts().remove(&platform));
    let mut blocks = vec![
        format!("## {platform}"),
        standing(run, platform, hook.as_ref().and_then(|hook| hook.pattern)),
    ];
    let reasons = [(Agent::Hw, "The hook's weakness"), (Agent::Cr, "To improve the post")];
    let reasons = reasons.map(|(agent, label)| {
        let reason = run.turn(agent).reasons.get(&platform).filter(|reason| !reason.is_empty());
        reason.map(|reason| format!("- {label}: {}\n", escaped(reason)))
    });
    blocks.extend([reasons.into_iter().flatten().collect(), warning(problems)]);
    blocks.extend(match post {
        Some(post) => Some(parts(&post)),
        None => hook.map(|hook| format!("**Hook**\n{}", code_block(&hook.text))),
    });
    joined(blocks)
}

fn parts(post: &Post) -> String {
    let block =
        |part: &Part| format!("**{}**\n{}", capitalised(&part.name), code_block(&part.text));
    joined(post.parts.iter().map(block).collect())
}

fn warning(problems: &[&str]) -> String {
    let lines: String =
        problems.iter().map(|problem| format!("\n> - {}", escaped(problem))).collect();
    if lines.is_empty() {
        lines
    } else {
        format!("> [!warning] See to these before posting{lines}")
    }
}

fn brief(brief: &Brief) -> String {
    let text = |text: &str| escaped(&one_line(text));
    let list = |heading: &str, items: &[String]| {
        let lines: String = items.iter().map(|item| format!("\n- {}", text(item))).collect();
        if lines.is_empty() { lines } else { format!("### {heading}\n{lines}") }
    };
    let lead = |label: &str, said: &str| {
        if said.trim().is_empty() { String::new() } else { format!("**{label}** {}", text(said)) }
    };
    joined(vec![
        lead("What happened.", &brief.what_happened),
        lead("Who should care.", &brief.audience),
        list("Facts", &brief.facts),
        list("Caveats", &brief.caveats),
    ])
}

fn joined(blocks: Vec<String>) -> String {
    let blocks = blocks.iter().map(|block| block.trim_end()).filter(|block| !block.is_empty());
    blocks.collect::<Vec<_>>().join("\n\n")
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
        let names = [Some(source.title.clone()), source.author.clone(), source.publisher.clone()];
        format!(
            "- Source: {}{link}",
            escaped(&names.into_iter().flatten().collect::<Vec<_>>().join(", "))
        )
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
