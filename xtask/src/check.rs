//! `test`, which CI runs, and `release-check`, which has all that is too slow for it.

use anyhow::{Result, bail};

use crate::{
    bench, live, new_engine, programs,
    workspace::{cargo, run},
};

const MONTH: &str = "month::thirty_days";

pub fn test(install: bool) -> Result<()> {
    provide_programs(programs::FOR_TESTS, install)?;
    for (command, component) in [("fmt", "rustfmt"), ("clippy", "clippy")] {
        if install && !cargo(&[command, "--version"]).output()?.status.success() {
            run(std::process::Command::new("rustup").args(["component", "add", component]))?;
        }
    }
    run(&mut cargo(&["fmt", "--all", "--check"]))?;
    crate::scripts::check()?;
    let lint = ["clippy", "--workspace", "--locked", "--all-targets", "--all-features"];
    run(cargo(&lint).args(["--", "--deny", "warnings"]))?;
    run(&mut cargo(&["check", "--workspace", "--locked"]))?;
    run(&mut cargo(&["check", "--locked", "-p", "siblings-substrate", "--no-default-features"]))?;
    run(&mut cargo(&["test", "--workspace", "--locked", "--no-fail-fast"]))
}

#[derive(clap::Args)]
pub struct ReleaseOptions {
    /// Install the programs that the checks need
    #[arg(long)]
    install: bool,
    /// Run only this part; repeatable
    #[arg(long, value_name = "PART")]
    only: Vec<Part>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// The tests, with the long simulations and a full disk at every write
    LongTests,
    /// A simulated month of all seven engines, with outages and kills
    Month,
    /// A new engine passes the tidy and contract tests
    NewEngine,
    /// `cargo install` from git and from packages gives engines that need no checkout
    Install,
    /// The archive that `dist` makes has the right sums, and engines that need no checkout
    Archive,
    /// The manual's CronJobs pass a real Kubernetes API server
    Kubernetes,
    /// Recorded requests pass the makers' SDK types, and X's signatures pass oauthlib
    Sdk,
    /// Ten minutes of mutated input for each parser
    Fuzz,
    /// `xpost` posts threads to Bluesky's own server, on loopback
    Bluesky,
    /// Real model servers
    Live,
    /// The `nli` judge with real models, which it downloads
    Nli,
    /// `research` finds and briefs the chapters of a textbook in SIBLINGS_DATA
    Topics,
    /// Speed and memory
    Bench,
}

pub fn release(options: &ReleaseOptions) -> Result<()> {
    provide_programs(programs::FOR_TESTS, options.install)?;
    let all = <Part as clap::ValueEnum>::value_variants();
    for part in if options.only.is_empty() { all } else { &options.only } {
        match part {
            Part::LongTests => {
                provide_programs(programs::FOR_LONG_TESTS, options.install)?;
                let mut tests = cargo(&["test", "--workspace", "--", "--include-ignored"]);
                for in_another_part in [MONTH, crate::bluesky::TESTS, crate::nli::MODEL_TESTS] {
                    tests.args(["--skip", in_another_part]);
                }
                run(tests.env("SIBLINGS_SWEEP", "all"))?;
            }
            Part::Month => {
                run(&mut cargo(&["test", "--workspace", "--", "--ignored", "--nocapture", MONTH]))?;
            }
            Part::NewEngine => new_engine::try_in_a_copy()?,
            Part::Install => crate::install::check()?,
            Part::Archive => crate::install::check_archive()?,
            Part::Kubernetes => crate::manual::kubernetes::run(options.install)?,
            Part::Sdk => crate::sdk::check()?,
            Part::Fuzz => {
                const SECONDS: &str = "SIBLINGS_FUZZ_SECONDS";
                let mut tests = cargo(&["test", "--workspace", "--", "--show-output", "fuzz_"]);
                run(tests.env(SECONDS, std::env::var(SECONDS).as_deref().unwrap_or("600")))?;
            }
            Part::Bluesky => crate::bluesky::check(options.install)?,
            Part::Live => live::run(&live::Options { install: options.install })?,
            Part::Nli => crate::nli::check()?,
            Part::Topics
                if options.only.is_empty() && std::env::var_os("SIBLINGS_DATA").is_none() =>
            {
                println!("SIBLINGS_DATA is not set, so `topics` was not run.");
            }
            Part::Topics => crate::topics::check()?,
            Part::Bench => bench::run(&bench::Options::default())?,
        }
    }
    Ok(())
}

fn provide_programs(needs: &[programs::Need], install: bool) -> Result<()> {
    match programs::shortfall(needs) {
        Some(_) if install => programs::install(needs),
        Some(shortfall) => bail!(shortfall),
        None => Ok(()),
    }
}
