//! `research` on a textbook's chapter titles, with its sections as the folder: what it finds, how
//! much of the authors' summary its briefs hold, and what it refuses.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::scratch::{self, Scratch};
use crate::workspace::{self, Profile};

/// The words of a brief's claims that are searched for the summary's terms.
const OPENING: usize = 1_200;
const OTHER_FIELDS: [&str; 10] = [
    "How stars die",
    "Photosynthesis",
    "The fall of the Roman Republic",
    "Quantum entanglement",
    "Sourdough baking",
    "Plate tectonics",
    "The symphonies of Beethoven",
    "How vaccines train the immune system",
    "Memory safety in systems programming",
    "Training for a marathon",
];
/// A folder, a topic that shares words with it, and whether the folder covers it.
const NEAR_MISSES: [(&str, &str, bool); 4] = [
    ("python-typing", "Rust generics", false),
    ("python-typing", "Python packaging", false),
    ("economics/sources", "Cryptocurrency regulation", false),
    ("python-typing", "Protocols", true),
];

#[derive(Deserialize)]
struct Chapter {
    title: String,
    sources: Vec<String>,
    summary: String,
}

/// What `show --json` prints.
#[derive(Deserialize)]
struct Shown {
    status: String,
    awaits_approval: bool,
    considered: Vec<Considered>,
    draft: Option<String>,
}

#[derive(Deserialize)]
struct Considered {
    title: String,
    place: Option<String>,
    cited: Option<bool>,
}

/// The shares are means over all chapters, in which a blocked one counts zero.
#[derive(Default)]
struct Figures {
    written: usize,
    waiting: usize,
    own_claims: f64,
    sections: f64,
    terms: f64,
    refused: usize,
    misjudged: Vec<&'static str>,
}

pub fn check() -> Result<()> {
    let data = env::var_os("SIBLINGS_DATA").context("name the outside data in SIBLINGS_DATA")?;
    let data = Path::new(&data).canonicalize()?;
    let binaries = workspace::build(Profile::Release, &["research"])?;
    let with_encoder = measure(&data, &binaries, Some(&encoder(&binaries)?))?;
    println!("With the encoder: {with_encoder}");
    println!("By words alone: {}", measure(&data, &binaries, None)?);
    let Figures { written, waiting, own_claims, sections, terms, refused, misjudged } =
        with_encoder;
    ensure!(
        written >= 29 && waiting <= 4 && own_claims >= 0.62 && sections >= 0.68 && terms >= 0.5,
        "the briefs miss a target: 29 written, 4 waiting, 62%, 68% and 50%"
    );
    ensure!(refused == OTHER_FIELDS.len() && misjudged.is_empty(), "coverage was misjudged");
    Ok(())
}

/// The folder of the default encoder, which is downloaded once into `target/encoder/`.
pub fn encoder(binaries: &Path) -> Result<PathBuf> {
    let kept = Scratch::kept("encoder", binaries)?;
    let folder = kept.state("research", "models/sentence-transformers/all-MiniLM-L6-v2");
    if !folder.join("model.safetensors").exists() {
        let scratch = Scratch::new("encoder", binaries)?;
        let sources =
            format!("sources.folder={}", workspace::root().join("xtask/demo/sources").display());
        let online = |args: &[&str]| {
            let mut command = scratch.command("research", args);
            let network = env::vars_os()
                .filter(|(name, _)| crate::nli::NETWORK.iter().any(|wanted| name == wanted));
            command.env_remove(scratch::ENCODER).envs(network);
            scratch::stdout(command)
        };
        online(&["init", "--create-repo", "site", "--set", &sources])?;
        online(&["add", "Voyager"])?;
        online(&["tick"])?;
    }
    Ok(folder)
}

/// A tick on the sources in `folder`.
pub fn tick(scratch: &Scratch, folder: &Path, encoder: Option<&Path>) -> Command {
    let mut command =
        scratch.command("research", &["tick", "--json", "--set", "papers_per_day=999"]);
    for (key, path) in [("sources", Some(folder)), ("encoder", encoder)] {
        command.args(path.map(|path| format!("--set={key}.folder={}", path.display())));
    }
    command
}

fn measure(data: &Path, binaries: &Path, encoder: Option<&Path>) -> Result<Figures> {
    let scratch =
        Scratch::new(if encoder.is_some() { "topics/encoder" } else { "topics/words" }, binaries)?;
    scratch.run("research", &["init", "--create-repo", "site"])?;
    let brief = |folder: &str, title: &str| -> Result<Shown> {
        scratch.run("research", &["add", title])?;
        // A blocked topic exits 1.
        tick(&scratch, &data.join(folder), encoder).output()?;
        scratch.json("research", &["show", title])
    };
    let chapters: Vec<Chapter> =
        serde_json::from_str(&workspace::read(&data.join("economics/topics.json"))?)?;
    let (mut figures, all) = (Figures::default(), chapters.len() as f64);
    for chapter in &chapters {
        let shown = brief("economics/sources", &chapter.title)?;
        let Some(draft) = shown.draft.filter(|_| shown.status != "blocked") else { continue };
        let is_own = |one: &&Considered| {
            one.place.as_ref().is_some_and(|file| chapter.sources.contains(file))
        };
        let cited = Vec::from_iter(
            shown.considered.iter().filter(is_own).filter(|one| one.cited == Some(true)),
        );
        let is_own_note = |note: &str| {
            let reference = draft.lines().find(|line| line.starts_with(&format!("[^{note}]:")));
            cited
                .iter()
                .any(|one| reference.is_some_and(|line| line.contains(&format!("*{}*", one.title))))
        };
        let claims = claims(&draft);
        let words = claims.iter().flat_map(|(text, _)| text.split_whitespace()).take(OPENING);
        let wanted = terms(chapter.summary.split_whitespace());
        let share = |part: usize, whole: usize| part as f64 / whole.max(1) as f64 / all;
        figures.written += 1;
        figures.waiting += usize::from(shown.awaits_approval);
        figures.own_claims +=
            share(claims.iter().filter(|(_, note)| is_own_note(note)).count(), claims.len());
        figures.sections += share(cited.len(), chapter.sources.len());
        figures.terms += share(wanted.intersection(&terms(words)).count(), wanted.len());
    }
    for title in OTHER_FIELDS {
        figures.refused += usize::from(brief("economics/sources", title)?.status == "blocked");
    }
    for (folder, title, is_covered) in NEAR_MISSES {
        let has_shipped = brief(folder, title)?.status == "shipped";
        figures.misjudged.extend((has_shipped != is_covered).then_some(title));
    }
    Ok(figures)
}

/// The text and the footnote of each cited sentence before the Quotables.
fn claims(draft: &str) -> Vec<(&str, &str)> {
    let body = draft.split("\n## Quotable").next().unwrap_or_default();
    let lines = body.lines().filter(|line| !line.starts_with("[^"));
    let mut claims = Vec::new();
    for mut rest in lines {
        while let Some((text, after)) = rest.split_once("[^")
            && let Some((note, after)) = after.split_once(']')
        {
            claims
                .push((text.rsplit(":** ").next().unwrap_or(text).trim_start_matches("- "), note));
            rest = after;
        }
    }
    claims
}

/// The first six letters of each word of five or more.
fn terms<'a>(words: impl Iterator<Item = &'a str>) -> HashSet<String> {
    let words = words.flat_map(|word| word.split(|c: char| !c.is_ascii_alphabetic()));
    words
        .filter(|word| word.len() >= 5)
        .map(|word| word[..word.len().min(6)].to_lowercase())
        .collect()
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { written, waiting, own_claims, sections, terms, refused, misjudged } = self;
        let [own_claims, sections, terms] =
            [own_claims, sections, terms].map(|share| 100.0 * share);
        write!(
            f,
            "{written} briefs, of which {waiting} wait for approval; {own_claims:.0}% of claims cite the chapter, \
             {sections:.0}% of its sections are cited, {terms:.0}% of its summary's terms are found; \
             {refused} of {} topics from other fields refused; near misses misjudged: {misjudged:?}",
            OTHER_FIELDS.len()
        )
    }
}
