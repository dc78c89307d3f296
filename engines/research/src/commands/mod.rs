//! The commands beside the shared ones.

mod add;
mod edit;
mod export;
mod inspect;
mod quotables;
mod refresh;
mod show;
mod support;

use std::path::PathBuf;

use substrate::{Context, Reply, Result};

use crate::config::Config;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Put a topic on the roadmap
    Add(add::Add),
    /// List the topics, in the order of work
    Roadmap,
    /// Show a paper's phase, every source that was considered, its gate report and draft
    Show {
        /// The topic, as `roadmap` names it
        slug: String,
    },
    /// Let a finished paper ship, or a proposed topic start
    Approve {
        /// The topic, as `roadmap` names it
        slug: String,
        /// Ship the draft as it stands, whatever the gates and the judge say
        #[arg(long)]
        force: bool,
    },
    /// Drop a topic, and any unshipped work on it
    Reject {
        /// The topic, as `roadmap` names it
        slug: String,
    },
    /// Put a topic back in the backlog, to be gathered and written afresh
    Retry {
        /// The topic, as `roadmap` names it
        slug: String,
    },
    /// Gather a shipped paper's sources again and revise it, keeping your edits, for your approval
    Refresh {
        /// The topic, as `roadmap` names it
        slug: String,
    },
    /// Run the gates on any paper; exits 1 if one fails
    Check {
        /// A paper in Markdown
        file: PathBuf,
    },
    /// Judge each line of a JSON Lines file of `claim` and `evidence`
    Support {
        /// One object a line; `evidence` is a string or a list of them
        file: PathBuf,
    },
    /// Propose a Quotables section from a paper's own cited sentences
    Quotables {
        /// Papers that have no Quotables
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Add the section to each file, for you to commit
        #[arg(long)]
        write: bool,
    },
    /// Write a paper as one HTML file in which each claim opens its evidence
    Export {
        /// The topic, as `roadmap` names it
        slug: String,
    },
}

pub fn run(cx: &Context, config: &Config, command: Command) -> Result<Reply> {
    match command {
        Command::Add(topic) => add::run(cx, config, topic),
        Command::Roadmap => show::roadmap(cx, config),
        Command::Show { slug } => show::show(cx, config, &slug),
        Command::Approve { slug, force } => edit::approve(cx, config, &slug, force),
        Command::Reject { slug } => edit::reject(cx, &slug),
        Command::Retry { slug } => edit::retry(cx, &slug),
        Command::Refresh { slug } => refresh::run(cx, &slug),
        Command::Check { file } => inspect::check(cx, config, &file),
        Command::Support { file } => support::run(cx, config, &file),
        Command::Quotables { files, write } => quotables::run(cx, &files, write),
        Command::Export { slug } => export::run(cx, config, &slug),
    }
}
