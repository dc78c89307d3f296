//! Each engine's inputs at two sizes: ten times the input may cost twelve times the time and memory.

use anyhow::Result;

use super::{Bench, measure, mob::prose, shapes::*};
use crate::scratch::Scratch;

const KB: usize = 1_000;
const MB: usize = 1_000_000;
/// The largest text that the limit of 16 MiB admits, with room for what goes round it.
const MOST: usize = 16 * MB;
const CAP_MB: u32 = 2_000;

/// What is measured, its larger size in bytes, and what prepares that many bytes of it.
type Case = (&'static str, usize, fn(&Scratch, usize) -> Result<Job>);

/// A shell line, and words that it prints once it has done the work.
type Job = (&'static str, &'static str);

const CASES: &[Case] = &[
    ("xpost: a paper on one line", MOST, |s, n| post(s, paper(&one_line(n), ""))),
    ("xpost: a paper of headings", MOST, |s, n| post(s, paper(&headings(n), ""))),
    ("xpost: Quotables with footnotes", 2 * MB, |s, n| post(s, paper("", &footnoted(n, "- ")))),
    ("xpost: a Quotable without spaces", 8 * MB, |s, n| post(s, paper("", &unspaced(n)))),
    ("xpost: many papers", MB, |s, n| {
        let one = |k| (format!("p{k}"), format!("# {k}\n\n## Quotables\n\n- {}\n", sentence(k)));
        s.commit_papers((0..n / 500).map(one))?;
        Ok(("xpost tick --set repo=site", "scheduled"))
    }),
    ("reel: Quotables with footnotes", 2 * MB, |s, n| {
        s.commit_papers([("p".to_owned(), paper("", &footnoted(n, "- ")))])?;
        Ok(("reel preview p --set repo=site", "cards"))
    }),
    ("research: a source of paragraphs", 2 * MB, |s, n| brief(s, "md", paragraphs(n))),
    ("research: a source on one line", 2 * MB, |s, n| brief(s, "md", one_line(n))),
    ("research: a line with much markup", 2 * MB, |s, n| {
        brief(s, "md", one_line(n).replace("barrage", "**barrage**").replace("basin", "`basin`"))
    }),
    ("research: a source without stops", 2 * MB, |s, n| brief(s, "txt", no_stops(n))),
    ("research: a source of headings", 2 * MB, |s, n| brief(s, "md", headings(n))),
    ("research: a web page", MB, |s, n| brief(s, "html", html(n))),
    ("research: evidence without stops", 2 * MB, |s, n| {
        support(s, claim(&sentence(1), &no_stops(n)))
    }),
    ("research: evidence without spaces", 2 * MB, |s, n| {
        support(s, claim(&sentence(1), &unspaced(n)))
    }),
    ("research: many claims", MB, |s, n| {
        support(s, repeat(n, |k| claim(&sentence(k), &sentence(k + 1))))
    }),
    ("research: checking footnotes", 4 * MB, |s, n| {
        s.write("paper.md", footnoted(n, "\n"))?;
        Ok(("research check paper.md", "each cited"))
    }),
    ("research: a roadmap", 2 * MB, |s, n| {
        let topics = repeat(n, |k| format!("{{\"title\": \"{}\", \"priority\": {k}}},", name(k)));
        s.write("state/research/roadmap.json", format!("[{topics}{{\"title\": \"Last\"}}]"))?;
        Ok(("research roadmap", "last"))
    }),
    ("soma: a note on one line", MOST, |s, n| {
        s.write("note.md", one_line(n))?;
        Ok(("soma validate note.md", "Specificity"))
    }),
    ("soma: a log of winners", MOST, |s, n| {
        let rows =
            repeat(n, |k| format!("2026-01-01 | Tides | X | {} | 18/20 | P1\n", sentence(k)));
        s.write("state/soma/vault/agents/hook-writer/winners-log.md", rows)?;
        Ok(("soma review", "rows from"))
    }),
    ("sota: a source on one line", 2 * MB, |s, n| review(s, "md", one_line(n))),
    ("sota: a source without stops", 2 * MB, |s, n| review(s, "txt", no_stops(n))),
    ("sota: a source of headings", 2 * MB, |s, n| review(s, "md", headings(n))),
    ("sota: a bibliography", 2 * MB, |s, n| review(s, "bib", bibliography(n))),
    ("sota: citations to convert", 4 * MB, |s, n| {
        let count = n / 60;
        let cited = (0..count).map(|k| format!("Tides `rise` and fall [{} 2020]. ", name(k)));
        s.write("cache/matrix.md", cited.collect::<String>())?;
        s.write(
            "map.tsv",
            (0..count).map(|k| format!("{} 2020\t{k}\n", name(k))).collect::<String>(),
        )?;
        Ok(("sota convert-citations --cache-dir cache --citation-map map.tsv", "Converted"))
    }),
    ("mob: importing a long chapter", MOST, |s, n| import(s, prose(1, n / 8))),
    ("mob: importing many scenes", 200 * KB, |s, n| import(s, headings(n))),
    ("mob: reviewing a scene on one line", 500 * KB, |s, n| {
        s.write(".pipeline-state.yaml", "position: {level: L5}\nmax_context_tokens: 1000000\n")?;
        s.write("canon/characters/ode.md", "# Ode\n")?;
        s.write("scene.md", one_line(n))?;
        s.write("answers", "accept\n")?;
        Ok(("mob session --input scene.md < answers", "found by code"))
    }),
    ("mob: relationships and citations", 8 * MB, |s, n| {
        let rows = n / 330;
        let lines = |line: fn(usize) -> String| (1..=rows).map(line).collect::<String>();
        s.write(".pipeline-state.yaml", "position: {level: L1}\n")?;
        s.write("canon/relationships.yaml", relationships(rows))?;
        s.write("canon/log.md", lines(|k| sentence(k) + "\n"))?;
        s.write(
            "canon/timeline.md",
            lines(|k| format!("(canon/log.md#L{k}: “{}”)\n", sentence(k))),
        )?;
        Ok(("mob check", "0 errors"))
    }),
    ("loop: a candidate of headings", MOST, |s, n| candidate(s, headings(n))),
    ("loop: a candidate of nested quotations", 2 * MB, |s, n| {
        candidate(s, ">".repeat(n) + " Tides")
    }),
];

pub fn run(bench: &mut Bench) -> Result<()> {
    for &(what, bytes, prepare) in CASES {
        let bytes = if bench.dev { bytes / 10 } else { bytes };
        let least = |bytes| -> Result<(f64, f64)> {
            let mut least = (f64::INFINITY, f64::INFINITY);
            for _ in 0..if bench.dev { 1 } else { 3 } {
                let scratch = bench.scratch("scaling")?;
                let (line, words) = prepare(&scratch, bytes)?;
                let run = measure::capped(&scratch, line, CAP_MB)?.says(words)?;
                least = (run.cpu_ms.min(least.0), run.cost.mb.min(least.1));
            }
            Ok(least)
        };
        let sizes = least(bytes / 10).and_then(|few| Ok((few, least(bytes)?)));
        // One case that cannot finish is a miss, and the others are still measured.
        let ((few_ms, few_mb), (ms, mb)) = sizes.unwrap_or_else(|error| {
            eprintln!("{what}: {error:#}");
            ((1.0, 1.0), (f64::INFINITY, f64::INFINITY))
        });
        let size = bytes as f64 / MB as f64;
        let what = format!("scaling, {what}: {size} MB in {ms:.0} ms and {mb:.0} MB");
        bench.row(&what, f64::max(ms / few_ms, mb / few_mb), 12.0, "×");
    }
    Ok(())
}

fn post(scratch: &Scratch, paper: String) -> Result<Job> {
    scratch.commit_papers([("p".to_owned(), paper)])?;
    Ok(("xpost tick --set repo=site", "scheduled"))
}

/// Four short sources, and the long one.
fn sources(scratch: &Scratch, ending: &str, text: String) -> Result<()> {
    for number in 0..4 {
        let section = |n| format!("{} The methods have limitations and results.\n\n", sentence(n));
        let body: String = (0..8).map(|n| section(9 * number + n)).collect();
        scratch.write(
            format!("sources/{number}.md"),
            format!("# Tidal power at {}\n\n{body}", name(number)),
        )?;
    }
    scratch.write(format!("sources/tidal power.{ending}"), text)
}

fn brief(scratch: &Scratch, ending: &str, text: String) -> Result<Job> {
    sources(scratch, ending, text)?;
    scratch
        .run("research", &["init", "--create-repo", "site", "--set", "sources.folder=sources"])?;
    scratch.run("research", &["add", "Tidal power"])?;
    Ok(("research tick", "shipped"))
}

fn support(scratch: &Scratch, lines: String) -> Result<Job> {
    scratch.write("claims.jsonl", lines)?;
    Ok(("research support claims.jsonl --set judge=lexical", "supported"))
}

fn review(scratch: &Scratch, ending: &str, text: String) -> Result<Job> {
    sources(scratch, ending, text)?;
    Ok(("sota plan 'tidal power' --all && \"$0\" approve && \"$0\" run", "References: "))
}

fn import(scratch: &Scratch, chapter: String) -> Result<Job> {
    scratch.write("book.md", format!("## Chapter 1\n\n{chapter}"))?;
    Ok(("mob --story tale import book.md", "Imported 1 chapter"))
}

fn candidate(scratch: &Scratch, text: String) -> Result<Job> {
    scratch.run("loop", &["new", "ferry", "--yes"])?;
    scratch.write("ferry/loop.toml", format!("max_characters = {}\n", 2 * MOST))?;
    scratch.write("candidate.md", text)?;
    Ok(("loop --project ferry submit-candidate --candidate candidate.md", "is pending"))
}
