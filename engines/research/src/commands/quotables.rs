//! `quotables`: a Quotables section for a paper that has none, from its own cited sentences.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;
use substrate::artifact::Paper;
use substrate::text::{TEXT_LIMIT, terms};
use substrate::{Context, Error, Event, Reply, Result, count, files, pattern, printable};

use crate::brief::standalone_appeal;
use crate::gates::{QUOTABLES, quotable_fault};
use crate::prose::{Block, Kind, Prose, markdown};

/// Beyond the fewest that the rule allows, only strong sentences are added, up to this many.
const ENOUGH: usize = 8;
const STRONG: f64 = 1.5;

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
    let (mut proposals, mut parts, mut failed) = (Vec::new(), Vec::new(), false);
    for path in paths {
        let file = path.display().to_string();
        let proposed = propose(cx, path, write).unwrap_or_else(|error| {
            failed = true;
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
    Ok(Reply::new(printable(&parts.join("\n\n")), &proposals)?.exit_code(failed.into()))
}

/// The inner error says why a readable paper gets none.
fn propose(cx: &Context, path: &Path, write: bool) -> Result<Result<Vec<String>, String>> {
    let real = path.canonicalize().map_err(|cause| Error::io("read", path, cause))?;
    let bytes = files::read_if_present(&real, TEXT_LIMIT)?.unwrap_or_default();
    let decoded = files::decode_file(path, &bytes)?;
    let slug = path.file_stem().unwrap_or_default().to_string_lossy();
    let paper = Paper::parse(&slug, &decoded.text).map_err(Error::bad_item)?;
    let chosen = choose(&paper);
    if let (Ok(quotables), true) = (&chosen, write) {
        let (before, after) = paper.text.split_at(place(&paper));
        let text = format!("{}\n\n{}\n\n{after}", before.trim_end(), section(quotables));
        cx.update(|tx| {
            tx.replace(&real, Some(&bytes), decoded.form.encode(&format!("{}\n", text.trim_end())));
            let detail = format!("{} Quotables in {}", quotables.len(), real.display());
            tx.log(Event::new("added", &slug, detail));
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
    let prose = Prose::parse(body);
    let lists = pattern!(r"(?i)\b(references|bibliography|sources|footnotes)\W*$");
    let heading = prose.headings.iter().rfind(|heading| lists.is_match(&heading.text));
    let notes = prose.blocks.iter().rev().take_while(|block| block.kind == Kind::Footnote).last();
    let offset = heading.map(|heading| heading.offset).or(notes.map(|block| block.offset));
    let line_start = |at: usize| body[..at].rfind('\n').map_or(0, |end| end + 1);
    paper.body_start + offset.map_or(body.len(), line_start)
}

struct Candidate {
    markdown: String,
    appeal: f64,
    heading: Option<usize>,
    terms: BTreeSet<String>,
}

fn choose(paper: &Paper) -> Result<Vec<String>, String> {
    if !paper.quotables.is_empty() {
        return Err(format!("it already has {}", count(paper.quotables.len(), "Quotable")));
    }
    let prose = Prose::parse(paper.body());
    let is_body = |block: &&Block| matches!(block.kind, Kind::Paragraph | Kind::Item);
    let of_block = |block| candidates(paper, block);
    let mut pool: Vec<(usize, Candidate)> =
        prose.blocks.iter().filter(is_body).flat_map(of_block).enumerate().collect();
    pool.sort_by(|(_, a), (_, b)| b.appeal.total_cmp(&a.appeal));
    let mut chosen: Vec<&(usize, Candidate)> = Vec::new();
    // At first each section gives one sentence at most.
    for spread in [true, false] {
        for entry @ (_, one) in &pool {
            let clashes = |(_, other): &&(usize, Candidate)| {
                spread && other.heading == one.heading
                    || 5 * other.terms.intersection(&one.terms).count() >= 2 * one.terms.len()
            };
            let most = if spread && one.appeal >= STRONG { ENOUGH } else { *QUOTABLES.start() };
            if chosen.len() < most && !chosen.iter().any(clashes) {
                chosen.push(entry);
            }
        }
    }
    if chosen.len() < *QUOTABLES.start() {
        let defined = paper.markers.iter().filter(|marker| paper.reference(&marker.id).is_some());
        return Err(match defined.count() {
            0 => "none of its sentences cites a reference".to_owned(),
            _ => format!(
                "it needs {} cited sentences that stand alone in 15 to 40 words with a number or a name, and has {}",
                QUOTABLES.start(),
                chosen.len()
            ),
        });
    }
    chosen.sort_by_key(|(place, _)| *place);
    Ok(chosen.into_iter().map(|(_, one)| one.markdown.clone()).collect())
}

fn candidates(paper: &Paper, block: &Block) -> Vec<Candidate> {
    let marker = |id: &String| {
        let caret = if paper.text.contains(&format!("[^{id}]")) { "^" } else { "" };
        paper.reference(id).map(|_| format!("[{caret}{id}]"))
    };
    let candidate = |range: std::ops::Range<usize>| {
        let text = &block.text[range.clone()];
        let markers: String = block.markers_in(&range).iter().map(marker).collect::<Option<_>>()?;
        let is_flawed = block.flaws.iter().any(|at| range.contains(at));
        if markers.is_empty() || is_flawed || quotable_fault(&markdown(text)).is_some() {
            return None;
        }
        Some(Candidate {
            markdown: markdown(text) + &markers,
            appeal: standalone_appeal(text, range.start == 0)?,
            heading: block.heading,
            terms: terms(text).into_iter().collect(),
        })
    };
    block.sentences().into_iter().filter_map(candidate).collect()
}
