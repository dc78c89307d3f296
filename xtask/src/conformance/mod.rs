//! `conformance DIR`: the real binaries against outside data that the project does not ship.

mod mob;
mod papers;
mod reel;
mod research;
mod sota;
mod xpost;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::{
    scratch::Scratch,
    workspace::{self, Profile},
};

/// A name, the engines that it runs, and the check, which returns what it found in one line.
type Check = (&'static str, &'static [&'static str], fn(&Data) -> Result<String>);

const CHECKS: &[Check] = &[
    ("papers", &["xpost"], papers::check),
    ("x-length", &["xpost"], xpost::lengths),
    ("xpost", &["xpost"], xpost::posts),
    ("xpost-calendar", &["xpost"], xpost::calendar),
    ("reel", &["reel"], reel::check),
    ("research", &["research"], research::check),
    ("research-pdfs", &["research"], research::pdfs),
    ("sota", &["sota"], sota::typing),
    ("sota-pdfs", &["sota"], sota::pdfs),
    ("sota-varied", &["sota"], sota::varied),
    ("mob", &["mob"], mob::check),
];

#[derive(clap::Args)]
pub struct Options {
    /// The data; docs/development.md lists what it holds
    dir: PathBuf,
    /// Run only this check; repeatable
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
}

pub fn run(options: &Options) -> Result<()> {
    let dir = options
        .dir
        .canonicalize()
        .with_context(|| format!("cannot open {}", options.dir.display()))?;
    let chosen =
        |check: &&Check| options.only.is_empty() || options.only.iter().any(|n| n == check.0);
    let checks: Vec<_> = CHECKS.iter().filter(chosen).collect();
    ensure!(!checks.is_empty(), "no check is named {:?}", options.only);
    let engines: Vec<_> = checks.iter().flat_map(|check| check.1).copied().collect();
    let data = Data { dir, binaries: workspace::build(Profile::Dev, &engines)? };
    let mut failed = 0;
    for (name, _, check) in &checks {
        match check(&data) {
            Ok(found) => println!("ok      {name}: {found}"),
            Err(error) => {
                failed += 1;
                println!("FAILED  {name}: {error:#}");
            }
        }
    }
    println!("conformance: {} passed, {failed} failed", checks.len() - failed);
    ensure!(failed == 0, "conformance failed");
    Ok(())
}

pub struct Data {
    dir: PathBuf,
    binaries: PathBuf,
}

impl Data {
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.dir.join(relative)
    }

    pub fn scratch(&self, name: &str) -> Result<Scratch> {
        Scratch::new(&format!("conformance/{name}"), &self.binaries)
    }

    /// The slug and text of each paper in `papers/`, ready for [`Scratch::commit_papers`].
    pub fn papers(&self) -> Result<Vec<(String, String)>> {
        let paper = |path: PathBuf| {
            Ok((
                path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
                workspace::read(&path)?,
            ))
        };
        workspace::entries(&self.path("papers"))?.into_iter().map(paper).collect()
    }
}
