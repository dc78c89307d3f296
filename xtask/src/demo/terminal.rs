//! What the demo prints: three lines an engine, and where to look.

use std::{
    env,
    io::{self, IsTerminal},
    path::Path,
};

use anyhow::Result;

use super::{Ending, Outcome, Stage, outcome::count, page};

const INDENT: &str = "          ";
/// The room that an 80-column terminal leaves after the indent.
const WIDTH: usize = 69;

pub fn opening(stage: &Stage) -> Result<String> {
    let verb = if stage.is_resumed { "Carrying on with" } else { "Seven engines on" };
    Ok(format!("\n{verb} “{}”, {}.\n\n", stage.plan.topic()?, page::with_models(stage)))
}

/// The start of a line, which shows whose turn it is.
pub fn label(text: &str) -> String {
    styled("1", &format!("{text:0$}", INDENT.len()))
}

pub fn ended(stage: &Stage, outcome: &Outcome, earlier: &[Outcome]) -> String {
    let lines = match &outcome.ending {
        Ending::Made(made) => {
            let path = made.links.first().map(|link| shown(&stage.scratch.path(&link.path)));
            let mut lines = wrapped(&made.headline);
            let details = clipped(&made.taste).into_iter().chain(path);
            lines.extend(details.map(|line| styled("2", &line)));
            lines
        }
        Ending::Waiting(_) if !outcome.requests.is_empty() => {
            let heading = format!("Waits on {}:", count(outcome.requests.len(), "request"));
            let requests = outcome.requests.iter().map(|path| {
                // A reply that has been read is gone.
                let is_stuck = path.with_extension("").with_extension("reply.md").exists();
                shown(path) + if is_stuck { " (its reply looks half saved)" } else { "" }
            });
            [heading].into_iter().chain(requests).collect()
        }
        Ending::Waiting(why) => wrapped(&format!("Waits: {why}")),
        Ending::Skipped(why) => wrapped(&format!("Not run. {why}")),
        Ending::Failed(why) => {
            // One bad setting stops all seven.
            let same = earlier.iter().find(|other| {
                let own = why.replace(outcome.engine, other.engine);
                matches!(&other.ending, Ending::Failed(other) if *other == own || other == why)
            });
            let why = same.map_or(stage.shortened(why), |other| {
                format!("for the same reason as {}.", other.engine)
            });
            wrapped(&format!("FAILED: {why}"))
        }
    };
    lines.join(&format!("\n{INDENT}")) + "\n"
}

pub fn closing(stage: &Stage, outcomes: &[Outcome], page: &Path, waits: bool) -> String {
    let logs = shown(&stage.scratch.state("*", "log.md"));
    let mut text = format!("\n{}{}\n{}{logs}\n", label("Open"), shown(page), label("Logs"));
    if waits {
        text += "\n";
        if outcomes.iter().any(|outcome| !outcome.requests.is_empty()) {
            text += "Save the answer to each ID.request.md beside it as ID.reply.md.\n";
        }
        let folder = page.parent().map(shown).unwrap_or_default();
        text += &format!("Run the same command to carry on, or delete {folder} to start again.\n");
    }
    text
}

fn shown(path: &Path) -> String {
    let here = env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}

/// Words without control characters, since they may be a source's or a model's.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty())
}

fn wrapped(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in words(text) {
        match lines.last_mut() {
            Some(line) if line.chars().count() + word.chars().count() < WIDTH => {
                *line += &format!(" {word}");
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

fn clipped(text: &str) -> Option<String> {
    match wrapped(text).as_slice() {
        [first, _, ..] => Some(format!("{}…", first.trim_end_matches([',', ';', ':', '.']))),
        lines => lines.first().cloned(),
    }
}

fn styled(code: &str, text: &str) -> String {
    let plain = !io::stdout().is_terminal() || env::var_os("NO_COLOR").is_some();
    if plain { text.to_owned() } else { format!("\x1b[{code}m{text}\x1b[0m") }
}
