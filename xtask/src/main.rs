//! Development tasks, run as `cargo xtask TASK`. They drive the real binaries and depend on no
//! crate of the workspace; only their tests borrow the sandbox.

mod bench;
mod bluesky;
mod check;
mod conformance;
mod demo;
mod dist;
mod install;
mod live;
mod manual;
#[cfg(test)]
mod month;
mod new_engine;
mod nli;
mod programs;
mod scratch;
mod scripts;
mod sdk;
mod server;
mod tidy;
#[cfg(test)]
mod together;
mod topics;
#[cfg(test)]
mod upgrade;
mod wice;
mod workspace;

use std::{path::PathBuf, process::ExitCode};

use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask", about = "Development tasks for Siblings")]
enum Task {
    /// Run all seven engines on a little material, and make a page of the results
    Demo(demo::Options),
    /// Run rustfmt, clippy, cargo check and the tests
    Test {
        /// Install the programs that the tests need
        #[arg(long)]
        install: bool,
    },
    /// Check the rules of the workspace, such as the independence of the engines
    Tidy,
    /// Check the engines against a folder of outside data
    Conformance(conformance::Options),
    /// Measure speed and memory against their targets
    Bench(bench::Options),
    /// Run all that is too slow for CI
    ReleaseCheck(check::ReleaseOptions),
    /// Make one archive of the engines, with completions, man pages, licences and checksums
    Dist,
    /// Run xpost through a real Ollama and a real llama-server
    Live(live::Options),
    /// Add a working engine that reads committed papers
    NewEngine {
        /// Lower-case letters, digits and hyphens
        name: String,
    },
    #[command(hide = true)]
    Measure {
        report: PathBuf,
        #[arg(last = true, required = true)]
        command: Vec<std::ffi::OsString>,
    },
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Demo(options) => match demo::run(&options) {
            Ok(code) => return code,
            Err(error) => Err(error),
        },
        Task::Test { install } => check::test(install),
        Task::Tidy => tidy::run(&workspace::root()),
        Task::Conformance(options) => conformance::run(&options),
        Task::Bench(options) => bench::run(&options),
        Task::ReleaseCheck(options) => check::release(&options),
        Task::Dist => dist::make().map(drop),
        Task::Live(options) => live::run(&options),
        Task::NewEngine { name } => new_engine::run(&name),
        Task::Measure { report, command } => return bench::measure::wrap(&report, &command),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
