//! Quotables counts in published papers, against those of an independent script.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};

use super::Data;
use crate::workspace;

#[derive(serde::Deserialize)]
struct Listed {
    slug: String,
    quotables: usize,
}

pub fn check(data: &Data) -> Result<String> {
    let table = workspace::read(&data.path("papers-quotables.tsv"))?;
    let row = |line: &str| {
        let (slug, count) = line.split_once('\t')?;
        Some((slug.to_owned(), count.trim().parse().ok()?))
    };
    let expected: Option<BTreeMap<String, usize>> = table.lines().skip(1).map(row).collect();
    let expected =
        expected.context("papers-quotables.tsv has a row that is not a slug and a count")?;

    let scratch = data.scratch("papers")?;
    for (form, mark, line_end) in
        [("as published", "", "\n"), ("with a BOM and CRLF", "\u{feff}", "\r\n")]
    {
        let saved = |(slug, text): (String, String)| {
            (slug, format!("{mark}{}", text.replace('\n', line_end)))
        };
        scratch.commit_papers(data.papers()?.into_iter().map(saved))?;
        let listed: Vec<Listed> = scratch.json("xpost", &["papers", "--set", "repo=site"])?;
        let found: BTreeMap<_, _> =
            listed.into_iter().map(|paper| (paper.slug, paper.quotables)).collect();
        ensure!(found == expected, "{form}, the counts are {found:?}, not {expected:?}");
    }
    let total: usize = expected.values().sum();
    Ok(format!("{total} Quotables in {} papers, also with a BOM and CRLF", expected.len()))
}
