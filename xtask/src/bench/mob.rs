//! The context, the report and a later draft of a very long story, and how long an author waits for
//! a round.

use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::{Bench, measure, mock::MockModel};
use crate::{scratch::Scratch, workspace};

const CHAPTERS: usize = 50;
const SCENES: usize = 4;
const SCENE_WORDS: usize = 2_500;
const PASS: &str =
    r#"{"pass": true, "comment": "", "summary": "Sound", "citations": [], "edits": []}"#;

#[derive(Deserialize)]
struct Context {
    files: Vec<serde_json::Value>,
}

pub fn run(bench: &mut Bench) -> Result<()> {
    let scratch = bench.scratch("mob")?;
    story(&scratch)?;
    let cost = bench.median(11, |_| {
        let context = scratch.command("mob", &["--story", "epic", "--json", "context"]);
        let (cost, stdout) = measure::cost(&context)?;
        let Context { files } = serde_json::from_str(&stdout)?;
        ensure!(files.iter().any(|page| page["partial"] == true), "no passage was chosen");
        Ok(cost)
    })?;
    let what = "mob: context for the last scene of 500,000 words";
    bench.row(what, cost.ms, 300.0, "ms");
    bench.row(&format!("{what}, memory"), cost.mb, 100.0, "MB");

    let model = MockModel::start(Duration::from_secs(1), |_, _| PASS.to_owned())?;
    scratch.run("mob", &["--story", "epic", "goto", "L4"])?;
    let cost = bench.median(5, |run| {
        scratch.write(format!("epic/canon/acts/act-1/ch{CHAPTERS}-outline.md"), outline(run))?;
        let mut tick = scratch.command("mob", &["tick"]);
        tick.args(model.args());
        let (before, (cost, _)) = (model.calls(), measure::cost(&tick)?);
        ensure!(model.calls() - before == 4, "the round did not hear four editors");
        Ok(cost)
    })?;
    bench.row("mob: a round of four editors, each call taking one second", cost.ms, 1_300.0, "ms");
    whole_book(bench, &scratch)
}

/// The book is given a cast, and its second draft has a word changed in every scene.
fn whole_book(bench: &mut Bench, scratch: &Scratch) -> Result<()> {
    let book = workspace::read(&scratch.path("book.md"))?.replace(" pramo", " Pramo");
    scratch.write("book.md", &book)?;
    scratch.run("mob", &["--story", "saga", "import", "book.md"])?;
    scratch.write(
        "book.md",
        book.replace("* * *\n\n“", "* * *\n\n“So ").replace(".”\n\n* * *", " again.”\n\n* * *"),
    )?;
    let timed = |args: &[&str], says: &str| {
        let (cost, stdout) =
            measure::cost(&scratch.command("mob", &[&["--story", "saga"], args].concat()))?;
        ensure!(stdout.contains(says), "{args:?} did not say {says:?}");
        Ok(cost)
    };
    let report = bench.median(3, |_| timed(&["report"], "misspelled name"))?;
    let import = bench.median(3, |_| {
        let cost = timed(&["import", "book.md"], &format!("Changed: Chapter {CHAPTERS}"))?;
        scratch.run("mob", &["--story", "saga", "undo"]).map(|_| cost)
    })?;
    for (what, cost) in [("a report with no model on", report), ("a second import of", import)] {
        let what = format!("mob: {what} 500,000 words");
        bench.row(&what, cost.ms, 5_000.0, "ms");
        bench.row(&format!("{what}, memory"), cost.mb, 200.0, "MB");
    }
    Ok(())
}

/// Imports a manuscript, and gives it outlines and characters.
fn story(scratch: &Scratch) -> Result<()> {
    let mut book = String::new();
    for chapter in 1..=CHAPTERS {
        let scenes = (0..SCENES).map(|scene| prose(chapter * SCENES + scene, SCENE_WORDS));
        book +=
            &format!("## Chapter {chapter}\n\n{}", scenes.collect::<Vec<_>>().join("* * *\n\n"));
        scratch.write(format!("epic/canon/acts/act-1/ch{chapter}-outline.md"), outline(chapter))?;
        scratch
            .write(format!("epic/canon/characters/{chapter}.md"), prose(1_000 + chapter, 200))?;
    }
    scratch.write("book.md", book)?;
    scratch.run("mob", &["--story", "epic", "import", "book.md"]).map(drop)
}

fn outline(seed: usize) -> String {
    let headings = ["Intent", "Value shift", "Cause", "Characters", "Scenes"].into_iter().zip(0..);
    headings
        .map(|(title, n)| format!("## {title}\n\n{}", prose(2_000 + 5 * seed + n, 50)))
        .collect()
}

/// Paragraphs of fifty words with curly quotes. As in a novel, half the words are everyday ones,
/// and the rest follow Zipf's law over a vocabulary of 20,000.
pub fn prose(seed: usize, words: usize) -> String {
    const EVERYDAY: [&str; 8] = ["the", "and", "of", "she", "was", "didn’t", "in", "to"];
    const SYLLABLES: [&str; 12] =
        ["ba", "den", "fi", "gor", "hal", "ki", "lum", "mo", "nes", "pra", "sil", "tu"];
    let mut random = fastrand::Rng::with_seed(seed as u64);
    let mut word = || -> String {
        if random.bool() {
            return EVERYDAY[random.usize(..EVERYDAY.len())].to_owned();
        }
        let rank = 20_000_f64.powf(random.f64()) as usize + SYLLABLES.len();
        let digits = std::iter::successors(Some(rank), |rest| Some(rest / 12).filter(|r| *r > 0));
        digits.map(|digit| SYLLABLES[digit % 12]).collect()
    };
    let mut paragraph = || (0..50).map(|_| word()).collect::<Vec<_>>().join(" ");
    (0..words / 50).map(|_| format!("“{}.”\n\n", paragraph())).collect()
}
