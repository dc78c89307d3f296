//! `bench`: speed and memory of the real binaries, each figure beside its target.

mod limits;
mod looping;
pub mod measure;
mod mob;
mod mock;
mod model;
mod nli;
mod reel;
mod research;
mod scaling;
mod shapes;
mod soma;
mod sota;
mod tick;
mod xpost;

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::{
    scratch::Scratch,
    workspace::{self, Profile},
};

/// A name, the engines that it runs, and the benchmark.
type Suite = (&'static str, &'static [&'static str], fn(&mut Bench) -> Result<()>);

const ALL: &[&str] = &workspace::ENGINES;

const SUITES: &[Suite] = &[
    ("tick", &["research", "xpost", "reel"], tick::run),
    ("model", &["xpost"], model::run),
    ("xpost", &["xpost"], xpost::run),
    ("reel", &["reel"], reel::run),
    ("research", &["research"], research::run),
    ("research-encoder", &["research"], research::with_encoder),
    ("soma", &["soma"], soma::run),
    ("sota", &["sota"], sota::run),
    ("mob", &["mob"], mob::run),
    ("loop", &["loop"], looping::run),
    ("limits", ALL, limits::run),
    ("scaling", ALL, scaling::run),
    // Last, because it replaces `research` with a build that has the feature.
    ("nli", &[], nli::run),
];

#[derive(Default, clap::Args)]
pub struct Options {
    /// Run only this benchmark; repeatable
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Use the dev profile and one run, to try a benchmark out; targets are not enforced
    #[arg(long)]
    dev: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let names: Vec<_> = SUITES.iter().map(|suite| suite.0).collect();
    for name in &options.only {
        ensure!(names.contains(&name.as_str()), "no benchmark `{name}`; there are {names:?}");
    }
    let chosen =
        |suite: &&Suite| options.only.is_empty() || options.only.iter().any(|n| n == suite.0);
    let engines: Vec<_> = SUITES.iter().filter(chosen).flat_map(|suite| suite.1).copied().collect();
    let profile = if options.dev { Profile::Dev } else { Profile::Release };
    let binaries =
        if engines.is_empty() { PathBuf::new() } else { workspace::build(profile, &engines)? };
    let mut bench = Bench { binaries, dev: options.dev, missed: 0 };
    println!("| What | Measured | Target | |\n|---|---|---|---|");
    for (_, _, suite) in SUITES.iter().filter(chosen) {
        suite(&mut bench)?;
    }
    ensure!(bench.missed == 0 || options.dev, "targets missed: {}", bench.missed);
    Ok(())
}

pub struct Bench {
    binaries: PathBuf,
    dev: bool,
    missed: usize,
}

impl Bench {
    pub fn scratch(&self, name: &str) -> Result<Scratch> {
        Scratch::new(&format!("bench/{name}"), &self.binaries)
    }

    /// The medians of `runs` samples. `sample` prepares one and calls [`measure::cost`].
    pub fn median(
        &self,
        runs: usize,
        sample: impl FnMut(usize) -> Result<measure::Cost>,
    ) -> Result<measure::Cost> {
        let samples =
            (0..if self.dev { 1 } else { runs }).map(sample).collect::<Result<Vec<_>>>()?;
        let of = |figure: fn(&measure::Cost) -> f64| {
            measure::median(samples.iter().map(figure).collect())
        };
        Ok(measure::Cost { ms: of(|cost| cost.ms), mb: of(|cost| cost.mb) })
    }

    /// Prints a row of the table. The target is `at_most`.
    pub fn row(&mut self, what: &str, measured: f64, at_most: f64, unit: &str) {
        let met = measured <= at_most;
        self.missed += usize::from(!met);
        let decimals = if measured < 10.0 { 2 } else { usize::from(measured < 100.0) };
        let verdict = if met { "met" } else { "MISSED" };
        println!("| {what} | {measured:.decimals$} {unit} | {at_most} {unit} | {verdict} |");
    }
}
