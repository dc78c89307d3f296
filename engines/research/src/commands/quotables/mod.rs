//! `quotables`: a Quotables section for a paper that has none, from its own cited sentences.

mod choose;

use std::path::{Path, PathBuf};

use serde::Serialize;
use substrate::artifact::Paper;
use substrate::text::TEXT_LIMIT;
use substrate::{Context, Error, Event, Reply, Result, count, files, pattern, printable};

use crate::config::has_writer;
use crate::events::EventKind;
use crate::gates::QUOTABLES;
use crate::prose::{self, Block, Kind};

#[derive(Serialize)]
struct Proposal {
    file: String,
    /// Markdown, with the paper's own markers.
    quotables: Vec<String>,
    written: bool,
    /// Why there are none.
    reason: Option<String>,
}

/// One file's trouble does not stop the rest.
pub fn run(cx: &Context, paths: &[PathBuf], write: bool) -> Result<Reply> {
    let (mut proposals, mut parts, mut codes) = (Vec::new(), Vec::new(), Vec::new());
    for path in paths {
        let file = path.display().to_string();
        let proposed = propose(cx, path, write).unwrap_or_else(|error| {
            codes.push(error.kind().exit_code());
            Err(error.to_string())
        });
        parts.push(match &proposed {
            Ok(found) if write => format!("{file}: added {} Quotables to commit", found.len()),
            Ok(found) => format!("{file}:\n\n{}", section(found)),
            Err(reason) => format!("{file}: {reason}"),
        });
        let (written, reason) = (write && proposed.is_ok(), proposed.clone().err());
        proposals.push(Proposal { file, quotables: proposed.unwrap_or_default(), written, reason });
    }
    // A failure outranks a wait.
    let code = codes.into_iter().min().unwrap_or(0);
    Ok(Reply::new(printable(&parts.join("\n\n")), &proposals)?.exit_code(code))
}

/// The inner error says why a readable paper gets none.
fn propose(cx: &Context, path: &Path, write: bool) -> Result<Result<Vec<String>, String>> {
    let real = path.canonicalize().map_err(|cause| Error::io("read", path, cause))?;
    let bytes = files::read_if_present(&real, TEXT_LIMIT)?.unwrap_or_default();
    let decoded = files::decode_file(path, &bytes)?;
    let slug = path.file_stem().unwrap_or_default().to_string_lossy();
    let paper = Paper::parse(&slug, &decoded.text).map_err(Error::bad_item)?;
    let chosen = choose(cx, &paper)?;
    if let (Ok(quotables), true) = (&chosen, write) {
        let (before, after) = paper.text.split_at(place(&paper));
        let text = format!("{}\n\n{}\n\n{after}", before.trim_end(), section(quotables));
        cx.update(|tx| {
            tx.replace(&real, Some(&bytes), decoded.form.encode(&format!("{}\n", text.trim_end())));
            let detail = format!("{} Quotables in {}", quotables.len(), real.display());
            tx.log(Event::new(EventKind::Added, &slug, detail));
            Ok(())
        })?;
    }
    Ok(chosen)
}

fn section(quotables: &[String]) -> String {
    let items = (1..).zip(quotables).map(|(number, text)| format!("\n{number}. {text}"));
    format!("## Quotable Findings\n{}", items.collect::<String>())
}

/// Before the References, or else before the footnotes that end the paper, or else at its end.
fn place(paper: &Paper) -> usize {
    let body = paper.body();
    let prose = prose::read(body);
    let lists = pattern!(r"(?i)\b(references|bibliography|sources|footnotes)\W*$");
    let heading = prose
        .blocks
        .iter()
        .rfind(|block| matches!(block.kind, Kind::Heading(_)) && lists.is_match(&block.text));
    let notes = prose
        .blocks
        .iter()
        .rev()
        .take_while(|block: &&Block| matches!(block.kind, Kind::Footnote(_)))
        .last();
    let offset = heading.or(notes).map(|block| block.range.start);
    let line_start = |at: usize| body[..at].rfind('\n').map_or(0, |end| end + 1);
    paper.body_start + offset.map_or(body.len(), line_start)
}

fn choose(cx: &Context, paper: &Paper) -> Result<Result<Vec<String>, String>> {
    if !paper.quotables.is_empty() {
        return Ok(Err(format!("it already has {}", count(paper.quotables.len(), "Quotable"))));
    }
    if paper.markers.iter().all(|marker| paper.reference(&marker.id).is_none()) {
        return Ok(Err("none of its sentences cites a reference".to_owned()));
    }
    let (candidates, least) = (choose::candidates(paper), *QUOTABLES.start());
    if candidates.len() < least {
        return Ok(Err(format!(
            "it needs {least} cited sentences that stand alone in 15 to 40 words with a number or a name, and has {}",
            candidates.len()
        )));
    }
    let chosen = if has_writer(cx) {
        choose::by_model(cx, paper, &candidates)?
    } else {
        choose::by_rule(&candidates)
    };
    if chosen.len() >= least {
        return Ok(Ok(chosen));
    }
    let listed: String = chosen.iter().map(|text| format!("\n- {text}")).collect();
    Ok(Err(format!(
        "it needs {least} good sentences and has {}; {} others could be quoted, but are routine or lean on the text around them{listed}",
        chosen.len(),
        candidates.len() - chosen.len()
    )))
}
