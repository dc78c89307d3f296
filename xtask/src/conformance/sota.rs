//! Evidence maps of real corpora through real pandoc, and the metadata of published PDFs.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::Data;
use crate::{
    scratch::{self, Scratch},
    workspace,
};

/// How each title starts and ends, the first and last author, their number, and the year.
pub(super) const PAPERS: [(&str, &str, &str, &str, usize, u64); 10] = [
    ("Discriminative Joint", "Retelling Assessment", "Maider Lehr", "Brian Roark", 4, 2013),
    ("SPECTER: Document", "informed Transformers", "Arman Cohan", "Daniel S. Weld", 5, 2020),
    ("A Statistical", "Syntax and Semantics", "Ruifang Ge", "Raymond J. Mooney", 2, 2005),
    ("Sparse Information", "to the Rescue", "Doug Downey", "Oren Etzioni", 3, 2007),
    ("Beyond Accuracy", "with CheckList", "Marco Tulio Ribeiro", "Sameer Singh", 4, 2020),
    ("Efficient Parsing", "Dependency Structures", "Bernd Bohnet", "Bernd Bohnet", 1, 2009),
    ("Neural Machine", "Subword Units", "Rico Sennrich", "Alexandra Birch", 3, 2016),
    ("Construction of", "Semantic Scholar", "Waleed Ammar", "Oren Etzioni", 23, 2018),
    ("How to make", "distributional semantics", "Georgiana Dinu", "Marco Baroni", 2, 2014),
    ("Joint Feature", "Training in SMT", "Patrick Simianer", "Chris Dyer", 3, 2012),
];

#[derive(Deserialize)]
struct Plan {
    slug: String,
    works: Vec<Work>,
    dimensions: Vec<Value>,
}

#[derive(Debug, Deserialize)]
struct Work {
    files: Vec<String>,
    title: Option<String>,
    authors: Vec<String>,
    year: Option<u64>,
    missing: Vec<String>,
}

pub fn typing(data: &Data) -> Result<String> {
    let scratch = data.scratch("sota")?;
    let plan = plan(data, &scratch, "Python typing", "python-typing")?;
    ensure!(plan.works.len() == 46, "{} of the 46 PEPs were found", plan.works.len());
    ensure!(plan.works.iter().all(|work| work.missing.is_empty()), "a PEP lacks metadata");
    let links = resolved_links(&scratch, &plan)?;
    Ok(format!(
        "46 works in {} dimensions; {links} citation links resolve in pandoc",
        plan.dimensions.len()
    ))
}

pub fn pdfs(data: &Data) -> Result<String> {
    let scratch = data.scratch("sota-pdfs")?;
    let plan = plan(data, &scratch, "natural language processing", "pdfs")?;
    let mut right = 0;
    for (number, (start, end, first, last, authors, year)) in (1..).zip(PAPERS) {
        let file = format!("download-{number}.pdf");
        let work = plan.works.iter().find(|work| work.files.contains(&file));
        let work = work.with_context(|| format!("{file} was left out"))?;
        let ends = work.authors.first().zip(work.authors.last());
        let fields = [
            (
                "title",
                work.title.as_ref().is_some_and(|t| t.starts_with(start) && t.ends_with(end)),
            ),
            (
                "author",
                work.authors.len() == authors && ends.is_some_and(|(a, b)| a == first && b == last),
            ),
            ("year", work.year == Some(year)),
        ];
        for (field, is_right) in fields {
            ensure!(
                is_right || work.missing.iter().any(|gap| gap == field),
                "wrong {field}, unmarked: {work:?}"
            );
        }
        right += usize::from(work.missing.is_empty());
    }
    let links = resolved_links(&scratch, &plan)?;
    Ok(format!(
        "{right} of 10 have the right title, authors and year, none a wrong one; {links} links resolve"
    ))
}

/// Twenty PDFs in many layouts, against `pdfs-varied.tsv`, with no bibliography, model or network.
pub fn varied(data: &Data) -> Result<String> {
    let (scratch, corpus) = (data.scratch("sota-varied")?, data.path("pdfs-varied"));
    let plan: Plan = scratch
        .json("sota", &["plan", "computing", "--all", "--corpus", &corpus.to_string_lossy()])?;
    let letters = |text: &str| -> String {
        text.to_lowercase().nfkd().filter(|c| c.is_alphanumeric()).collect()
    };
    let (labels, mut right) = (workspace::read(&data.path("pdfs-varied.tsv"))?, 0);
    for row in labels.lines().skip(1).map(|row| Vec::from_iter(row.split('\t'))) {
        let work = plan.works.iter().find(|work| work.files[0] == row[0]);
        let work =
            work.with_context(|| format!("{} was left out; is tesseract installed?", row[0]))?;
        let first = row[2].split(';').next().map(letters);
        let fields = [
            ("title", work.title.as_deref().map(letters) == Some(letters(row[1]))),
            ("author", work.authors.first().map(|name| letters(name)) == first),
            ("year", work.year == row[3].parse().ok()),
        ];
        for (field, is_right) in fields {
            ensure!(
                is_right || work.missing.iter().any(|gap| gap == field),
                "wrong {field}, unmarked: {work:?}"
            );
        }
        right += usize::from(fields.iter().all(|(_, is_right)| *is_right));
    }
    ensure!(right >= 17, "only {right} have the right title, first author and year");
    Ok(format!(
        "{right} of {} have the right title, first author and year, none a wrong one unmarked",
        plan.works.len()
    ))
}

fn plan(data: &Data, scratch: &Scratch, topic: &str, corpus: &str) -> Result<Plan> {
    scratch.json("sota", &["plan", topic, "--corpus", &data.path(corpus).to_string_lossy()])
}

/// Writes the map in each style, and counts the citation links that pandoc makes of them.
fn resolved_links(scratch: &Scratch, plan: &Plan) -> Result<usize> {
    scratch.run("sota", &["approve"])?;
    let (report, mut links) = (format!("sota-{}.md", plan.slug), 0);
    for style in ["pandoc", "portable", "keys"] {
        scratch.run("sota", &["run", "--force", "--set", &format!("citation_style={style}")])?;
        let text = workspace::read(&scratch.path("sota").join(&report))?;
        ensure!(text.contains("\nwriter: extractive\n"), "the map is not labelled");
        let mut pandoc = scratch.sealed("pandoc");
        pandoc.current_dir(scratch.path("sota")).args([
            "--citeproc",
            "--fail-if-warnings",
            &report,
        ]);
        let html = scratch::stdout(pandoc)?;
        let targets =
            html.split("href=\"#").skip(1).filter_map(|rest| Some(rest.split_once('"')?.0));
        let targets: Vec<_> = targets.filter(|target| !target.starts_with("fnref")).collect();
        let quotations = text.matches("\n> “").count();
        ensure!(quotations >= 8 && targets.len() >= quotations, "{style}: a quotation has no link");
        for target in &targets {
            ensure!(html.contains(&format!("id=\"{target}\"")), "{style}: #{target} leads nowhere");
        }
        links += targets.len();
    }
    Ok(links)
}
