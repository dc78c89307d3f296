//! `mob` reads a story with slips in it, reviews its last scene and sends the edits to Word. The demo
//! plays the author.

use std::{
    fs,
    io::{Read, Write},
    process::Stdio,
};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::{
    demo::{
        Stage,
        exhibit::{Exhibit, Note, Scene, Span},
        outcome::{Made, count},
        stage::refusal,
    },
    programs::PANDOC,
    workspace,
};

const STORY: &str = "story";
const SCENE: &str = "canon/acts/act-1/ch2/sc1-draft.md";
const WORD_FILE: &str = "story/edited.docx";
/// The scene as the editors found it.
const BEFORE: &str = "story/scene-before.md";

pub fn play(stage: &mut Stage) -> Result<Made> {
    #[derive(Deserialize)]
    struct Trace {
        phases: Phases,
    }
    #[derive(Deserialize)]
    struct Phases {
        comments: Vec<Note>,
    }

    let scene = stage.scratch.path(STORY).join(SCENE);
    stage.once("import", |stage| {
        stage.init(&[])?;
        super::copy(stage, "story", STORY)?;
        stage.run(&["--story", STORY, "import", "story/manuscript.md"])?;
        stage.scratch.write(BEFORE, workspace::read(&scene)?)
    })?;
    stage.once("report", |stage| stage.run(&["--story", STORY, "report"]).map(drop))?;
    stage.once("session", session)?;
    let mut links = vec![stage.link("The report on the book", "story/report.html")?];
    if !PANDOC.is_missing() {
        stage.once("export", |stage| {
            stage.run(&["--story", STORY, "export", "--track-changes", WORD_FILE]).map(drop)
        })?;
        links.push(stage.link("Tracked changes for Word", WORD_FILE)?);
    }
    let Trace { phases: Phases { comments: notes } } = stage.json(&["--story", STORY, "trace"])?;
    let page = stage.run(&["--story", STORY, "trace", "--format", "html"])?;
    stage.scratch.write("story/review.html", page)?;

    let quotes = notes.iter().map(|note| {
        let own = note.evidence.iter().find(|cited| cited.source.starts_with(SCENE));
        own.map(|cited| cited.quote.as_str()).or(note.edits.first().map(|edit| edit.find.as_str()))
    });
    let before = workspace::read(&stage.scratch.path(BEFORE))?;
    let prose: Vec<_> = before.lines().filter(|line| !line.starts_with('#')).collect();
    let spans = marked(prose.join("\n").trim(), quotes);
    let accepted = notes.iter().filter(|note| note.resolution == "accepted").count();
    links.extend([
        stage.link("The review", "story/review.html")?,
        stage.link("The session", "story/session.txt")?,
        stage.link("The story", "story/manuscript.md")?,
        stage.link("The scene now", scene)?,
    ]);
    Ok(Made {
        headline: format!(
            "Read the book, made {} on a scene, and committed {}.",
            count(notes.len(), "note"),
            count(accepted, "change")
        ),
        taste: notes.iter().map(|note| note.summary.as_str()).collect::<Vec<_>>().join("; "),
        links,
        exhibit: Exhibit::Scene(Scene { spans, notes }),
    })
}

/// Runs or resumes the review, and answers each question as it comes.
fn session(stage: &mut Stage) -> Result<()> {
    let (args, errors) = (["--story", STORY, "session"], tempfile::NamedTempFile::new()?);
    stage.note(&args);
    let mut command = stage.command(&args);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(errors.reopen()?);
    let mut child = command.spawn().context("cannot run mob")?;
    let (mut input, mut output) = (child.stdin.take(), child.stdout.take().context("no pipe")?);

    let (mut said, mut answered, mut chunk) = (Vec::new(), 0, vec![0; 1 << 16]);
    while let length @ 1.. = output.read(&mut chunk)? {
        said.extend(&chunk[..length]);
        // Only a question leaves its line open.
        if said.ends_with(b" ") {
            match (answer(&String::from_utf8_lossy(&said[answered..])), &mut input) {
                (Some(word), Some(input)) => writeln!(input, "{word}")?,
                _ => input = None,
            }
            answered = said.len();
        }
    }
    let transcript = stage.scratch.path("story/session.txt");
    // The BOM tells a browser that it is UTF-8.
    let earlier = fs::read(&transcript).unwrap_or_else(|_| "\u{feff}".into());
    workspace::write(&transcript, [earlier, said].concat())?;
    let status = child.wait()?;
    ensure!(status.success(), refusal(status, &fs::read(errors.path())?));
    ensure!(input.is_some(), "the demo has no answer to the last question in story/session.txt");
    Ok(())
}

/// The author accepts an edit whose citations hold, parks any other note, and commits once a
/// round changes nothing.
fn answer(since_last: &str) -> Option<&'static str> {
    let choices = since_last.trim_end().strip_suffix(']')?.rsplit_once('[')?.1;
    let offers = |word: &str| choices.split(" / ").any(|choice| choice == word);
    if offers("revise") {
        let is_sound = since_last.contains("Edit at line") && !offers("override");
        return Some(if is_sound { "accept" } else { "park" });
    }
    ["all", "accept", "yes", "another", "commit", "reject"].into_iter().find(|word| offers(word))
}

/// Cuts a text where each quotation starts and ends.
fn marked<'a>(text: &str, quotes: impl Iterator<Item = Option<&'a str>>) -> Vec<Span> {
    let places = quotes.zip(1..).filter_map(|(quote, number)| {
        let quote = quote.filter(|quote| !quote.is_empty())?;
        text.find(quote).map(|start| (number, start..start + quote.len()))
    });
    let places: Vec<_> = places.collect();
    let edges = places.iter().flat_map(|(_, place)| [place.start, place.end]);
    let mut cuts: Vec<_> = edges.chain([0, text.len()]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let spans = cuts.iter().zip(cuts.iter().skip(1)).map(|(&start, &end)| {
        let ending = places.iter().filter(|(_, place)| place.end == end);
        Span {
            text: text[start..end].to_owned(),
            is_cited: places.iter().any(|(_, place)| place.contains(&start)),
            ends: ending.map(|(number, _)| *number).collect(),
        }
    });
    spans.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_author_takes_only_an_edit_whose_citations_hold() {
        let ruling = "Your ruling? [accept / reject / revise / park / edit";
        for (said, expected) in [
            (format!("Edit at line 3\n{ruling}] "), Some("accept")),
            (format!("Edit at line 3\n{ruling} / override] "), Some("park")),
            (format!("{ruling}] "), Some("park")),
            ("Record it? [accept / reject / all] ".into(), Some("all")),
            ("[advisory] Record it? [override / reject] ".into(), Some("reject")),
            ("Ready to commit? [yes / no / another / commit] ".into(), Some("yes")),
            ("Round limit reached. [commit / park / override] ".into(), Some("commit")),
            ("Your note: ".into(), None),
        ] {
            assert_eq!(answer(&said), expected, "{said}");
        }
    }

    #[test]
    fn overlapping_quotations_keep_every_word() {
        let quotes = [Some("é b"), None, Some("b c"), Some("absent")];
        let spans = marked("a é b c d", quotes.into_iter());
        let shown = spans.iter().map(|span| match span.is_cited {
            true => format!("<{}>{:?}", span.text, span.ends),
            false => span.text.clone(),
        });
        assert_eq!(shown.collect::<String>(), "a <é >[]<b>[1]< c>[3] d");
    }
}
