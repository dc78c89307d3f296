//! The engine's own commands.

mod approve;
mod check;
mod convert;
mod gather;
mod propose;
mod run;

use std::path::PathBuf;

use substrate::{Context, Reply, Result};

use crate::{config::Config, export, table, update};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Find the works on a topic and propose the dimensions of their review
    Plan(propose::Flags),
    /// Change a plan in your own words (needs a model; three times at most)
    Revise {
        /// What to change, such as "drop D4, add one on cost"; the plan's slug may come first
        #[arg(value_name = "[SLUG] REQUEST", required = true, num_args = 1..=2)]
        words: Vec<String>,
    },
    /// Check a plan and allow its review to be written
    Approve {
        /// The plan; it may be left out when only one fits
        slug: Option<String>,
    },
    /// Write the review of an approved plan
    Run(run::Flags),
    /// Add new sources to a written review, and keep your edits
    Update(update::Flags),
    /// Hold a chapter that you have edited to its sources
    Check(check::Flags),
    /// Tabulate the works under your own columns, with a quotation behind each cell
    Table(table::Flags),
    /// Replace [Author Year] with numbered links in a cache folder's sections
    ConvertCitations {
        /// The folder with dimension-D*.md, introduction.md and matrix.md
        #[arg(long, value_name = "DIR")]
        cache_dir: PathBuf,
        /// Lines of a form, a tab and a number
        #[arg(long, value_name = "FILE")]
        citation_map: PathBuf,
        /// Say what would change, and write nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Save a report in another format, beside it
    Export(export::Flags),
    /// Make ticks leave a folder of plans alone; it stays as it is
    Remove {
        /// The folder, which need no longer exist
        dir: PathBuf,
    },
}

pub fn run(cx: &Context, config: &Config, command: Command) -> Result<Reply> {
    match command {
        Command::Plan(flags) => propose::plan(cx, config, &flags),
        Command::Revise { words } => approve::revise_command(cx, &words),
        Command::Approve { slug } => approve::approve_command(cx, slug.as_deref()),
        Command::Run(flags) => run::run(cx, &flags, config),
        Command::Update(flags) => update::run(cx, config, &flags),
        Command::Check(flags) => check::run(cx, config, &flags),
        Command::Table(flags) => table::run(cx, config, &flags),
        Command::ConvertCitations { cache_dir, citation_map, dry_run } => {
            convert::run(cx, &cache_dir, &citation_map, dry_run, config.citation_style)
        }
        Command::Remove { dir } => cx.unregister(&dir),
        Command::Export(flags) => export::run(cx, &flags),
    }
}
