//! xpost against twitter-text's own length cases, and in both formats on published papers.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::File,
};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::Data;
use crate::{
    scratch::{self, Tick},
    workspace,
};

/// The suites that describe X's current way of counting.
const SUITES: [&str; 2] =
    ["WeightedTweetsWithDiscountedEmojiCounterTest", "UnicodeDirectionalMarkerCounterTest"];

pub fn lengths(data: &Data) -> Result<String> {
    #[derive(Deserialize)]
    struct Cases {
        tests: BTreeMap<String, serde_json::Value>,
    }
    #[derive(Deserialize)]
    struct Case {
        description: String,
        text: String,
        expected: Count,
    }
    #[derive(Debug, PartialEq, Deserialize)]
    struct Count {
        #[serde(alias = "weightedLength")]
        length: usize,
        valid: bool,
    }

    let mut file: Cases =
        serde_saphyr::from_str(&workspace::read(&data.path("twitter-text-validate.yml"))?)?;
    let scratch = data.scratch("x-length")?;
    let mut passed = 0;
    for suite in SUITES {
        let cases =
            file.tests.remove(suite).with_context(|| format!("there is no suite {suite}"))?;
        for Case { description, text, expected } in serde_json::from_value::<Vec<Case>>(cases)? {
            scratch.write("text", text)?;
            let mut count = scratch.command("xpost", &["count", "--json"]);
            count.stdin(File::open(scratch.path("text"))?);
            let found: Count = serde_json::from_str(&scratch::stdout(count)?)?;
            ensure!(found == expected, "{description}: {found:?}, not {expected:?}");
            passed += 1;
        }
    }
    Ok(format!("{passed} twitter-text cases agree on length and validity"))
}

#[derive(Deserialize)]
struct Listed {
    slug: String,
    eligible: bool,
}

#[derive(Deserialize)]
struct Preview {
    parts: Vec<String>,
    lengths: Vec<usize>,
    quotables: Vec<String>,
}

#[derive(Deserialize)]
struct Queued {
    id: String,
    status: String,
}

/// With six posts a paper, the default calendar fills with no Quotable twice.
pub fn calendar(data: &Data) -> Result<String> {
    const SLOTS: usize = 28;
    let scratch = data.scratch("xpost-calendar")?;
    scratch.commit_papers(data.papers()?)?;
    let link = "site_url=https://example.org/research/{slug}";
    let settings = ["repo=site", "posts_per_paper=6", link].map(|setting| ["--set", setting]);
    scratch.run("xpost", &[&["init"], settings.as_flattened()].concat())?;
    while scratch.json::<Tick>("xpost", &["tick"])?.outcome == "worked" {}
    let queue: Vec<Queued> = scratch.json("xpost", &["queue"])?;
    ensure!(queue.len() == SLOTS, "{} of {SLOTS} slots are filled", queue.len());
    let mut used = BTreeSet::new();
    for Queued { id, .. } in &queue {
        for quote in scratch.json::<Preview>("xpost", &["preview", id])?.quotables {
            ensure!(used.insert(bare(&quote)), "{id} repeats {quote:?}");
        }
    }
    let cleared = queue.iter().filter(|post| post.status == "scheduled").count();
    ensure!(3 * cleared >= 2 * SLOTS, "only {cleared} posts need no approval");
    Ok(format!(
        "{SLOTS} posts with {} Quotables, none twice; {cleared} need no approval",
        used.len()
    ))
}

pub fn posts(data: &Data) -> Result<String> {
    let papers: BTreeMap<String, String> = data.papers()?.into_iter().collect();
    let (mut posts, mut quotes, mut in_range) = (0, 0, 0);
    for (format, limit) in [("thread", 280), ("long", 2_200)] {
        let scratch = data.scratch(&format!("xpost-{format}"))?;
        scratch.commit_papers(papers.clone())?;
        let (format_key, link) =
            (format!("format={format}"), "site_url=https://example.org/{slug}");
        scratch
            .run("xpost", &["init", "--set", "repo=site", "--set", &format_key, "--set", link])?;
        let listed: Vec<Listed> = scratch.json("xpost", &["papers"])?;
        while scratch.json::<Tick>("xpost", &["tick"])?.outcome == "worked" {}
        let queue: Vec<Queued> = scratch.json("xpost", &["queue"])?;
        for Listed { slug, .. } in listed.iter().filter(|paper| paper.eligible) {
            ensure!(queue.iter().any(|post| post.id == *slug), "{slug} has no {format} post");
            let post: Preview = scratch.json("xpost", &["preview", slug])?;
            let paper = papers.get(slug).context("an unknown slug is listed")?;
            check(&post, paper, slug, limit)
                .with_context(|| format!("{slug}, as a {format} post"))?;
            posts += 1;
            quotes += post.quotables.len();
            in_range +=
                usize::from(format == "long" && post.parts.concat().chars().count() >= 1_500);
        }
    }
    ensure!(posts > 0, "no paper is eligible");
    Ok(format!(
        "{posts} posts in two formats, with {quotes} verbatim quotations; {in_range} long ones reach 1,500 characters"
    ))
}

fn check(post: &Preview, paper: &str, slug: &str, limit: usize) -> Result<()> {
    let text = post.parts.join("\n").replace(" …\n… ", " ");
    ensure!(
        post.lengths.iter().all(|length| *length <= limit),
        "its parts weigh {:?}",
        post.lengths
    );
    ensure!((1..=7).contains(&post.quotables.len()), "it has {} Quotables", post.quotables.len());
    ensure!(
        text.ends_with(&format!("https://example.org/{slug}")),
        "it does not end with the link"
    );
    for stray in ["[^", "**", "`", "](", "\"\"", "“\"", "\"”", "““", "  "] {
        ensure!(!text.contains(stray), "it holds {stray:?}");
    }
    let lines: Vec<String> = paper.lines().map(bare).collect();
    for quote in &post.quotables {
        ensure!(text.contains(quote), "it lacks {quote:?}");
        // After the list marker, the paper's line must be the quotation and nothing more.
        let is_item = |line: &String| {
            line.strip_suffix(&bare(quote)).is_some_and(|marker| {
                marker.chars().all(|c| c.is_ascii_digit() || ">-.".contains(c))
            })
        };
        ensure!(lines.iter().any(is_item), "no item of the paper reads {quote:?}");
    }
    Ok(())
}

/// A line without footnote markers, emphasis or spaces, worked out with none of xpost's code.
fn bare(line: &str) -> String {
    let mut pieces = line.split("[^");
    let first = pieces.next();
    let rest = pieces.map(|piece| piece.split_once(']').map_or(piece, |(_, after)| after));
    first
        .into_iter()
        .chain(rest)
        .flat_map(str::chars)
        .filter(|c| !c.is_whitespace() && !"*`\\".contains(*c))
        .collect()
}
