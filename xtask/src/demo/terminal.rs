//! What the demo prints: three lines an engine, and where to look.

use std::{
    env,
    io::{self, IsTerminal, Write},
    path::Path,
};

use anyhow::Result;

use super::{Ending, Outcome, Stage, outcome::count, page};

const INDENT: &str = "          ";
/// The room that an 80-column terminal leaves after the indent.
const WIDTH: usize = 69;

pub fn opening(stage: &Stage) -> Result<()> {
    let verb = if stage.is_resumed { "Carrying on with" } else { "Seven engines on" };
    println!("\n{verb} “{}”, {}.\n", stage.plan.topic()?, page::with_models(stage));
    Ok(())
}

/// Leaves the line open, to show whose turn it is.
pub fn starting(engine: &str) {
    print!("{}", styled("1", &format!("{engine:0$}", INDENT.len())));
    let _ = io::stdout().flush();
}

pub fn ended(stage: &Stage, outcome: &Outcome, earlier: &[Outcome]) {
    let lines = match &outcome.ending {
        Ending::Made(made) => {
            let path = made.links.first().map(|link| shown(&stage.scratch.path(&link.path)));
            let mut lines = wrapped(&made.headline);
            lines.push(styled("2", &clipped(&made.taste)));
            lines.extend(path.map(|path| styled("2", &path)));
            lines
        }
        Ending::Waiting(_) if !outcome.requests.is_empty() => {
            let heading = format!("Waits on {}:", count(outcome.requests.len(), "request"));
            [heading].into_iter().chain(outcome.requests.iter().map(|path| shown(path))).collect()
        }
        Ending::Waiting(why) => wrapped(&format!("Waits: {why}")),
        Ending::Skipped(why) => wrapped(&format!("Not run. {why}")),
        Ending::Failed(why) => {
            // One bad setting or missing key stops all seven.
            let same = earlier.iter().find(|other| {
                let own = why.replace(outcome.engine, other.engine);
                matches!(&other.ending, Ending::Failed(other) if *other == own || other == why)
            });
            let why = same.map_or(stage.shortened(why), |other| format!("as {}.", other.engine));
            wrapped(&format!("FAILED: {why}"))
        }
    };
    println!("{}", lines.join(&format!("\n{INDENT}")));
}

pub fn closing(stage: &Stage, outcomes: &[Outcome], page: &Path, waits: bool) {
    println!("\n{}{}", styled("1", "Open      "), shown(page));
    println!("{}{}", styled("1", "Logs      "), shown(&stage.scratch.state("*", "log.md")));
    if outcomes.iter().any(|outcome| !outcome.requests.is_empty()) {
        println!("\nSave the answer to each ID.request.md beside it as ID.reply.md.");
    }
    if waits {
        let folder = page.parent().map(shown).unwrap_or_default();
        println!("Run the same command to carry on, or delete {folder} to start again.");
    }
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

fn clipped(text: &str) -> String {
    match wrapped(text).as_slice() {
        [first, _, ..] => format!("{}…", first.trim_end_matches([',', ';', ':', '.'])),
        lines => lines.concat(),
    }
}

fn styled(code: &str, text: &str) -> String {
    let plain = !io::stdout().is_terminal() || env::var_os("NO_COLOR").is_some();
    if plain { text.to_owned() } else { format!("\x1b[{code}m{text}\x1b[0m") }
}
