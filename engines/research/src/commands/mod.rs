//! The commands beside the shared ones.

mod edit;
mod export;
mod inspect;
mod quotables;
mod support;

use std::path::PathBuf;

use substrate::{Context, Reply, Result};

use crate::config::Config;
use crate::gates::Profile;
use crate::roadmap::{DEFAULT_PRIORITY, Slug, Tier};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Put a topic on the roadmap
    Add(Add),
    /// List the topics, in the order of work
    Roadmap,
    /// Show a paper's phase, sources, gate report and draft
    Show {
        /// The topic, as `roadmap` names it
        slug: String,
    },
    /// Let a finished paper ship, or a proposed topic start
    Approve {
        /// The topic, as `roadmap` names it
        slug: String,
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

#[derive(Debug, clap::Args)]
pub struct Add {
    /// The paper's title. Its words are what the sources are searched for
    title: String,
    /// The paper's file name, without .md [default: made from the title]
    #[arg(long)]
    slug: Option<Slug>,
    /// S is written first, C last
    #[arg(long, default_value_t, ignore_case = true)]
    tier: Tier,
    /// Within a tier, the lowest number is written first
    #[arg(long, value_name = "N", default_value_t = DEFAULT_PRIORITY, allow_negative_numbers = true)]
    priority: i64,
    /// What matters most in the topic; it steers the search and the writing
    #[arg(long, value_name = "TEXT")]
    brief: Option<String>,
    /// A page or PDF to fetch as a source; may be repeated
    #[arg(long = "url", value_name = "URL")]
    urls: Vec<String>,
    /// How many sources of which standing the paper must cite
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    profile: Profile,
}

pub fn run(cx: &Context, config: &Config, command: Command) -> Result<Reply> {
    match command {
        Command::Add(topic) => edit::add(cx, config, topic),
        Command::Roadmap => inspect::roadmap(cx, config),
        Command::Show { slug } => inspect::show(cx, config, &slug),
        Command::Approve { slug } => edit::approve(cx, config, &slug),
        Command::Reject { slug } => edit::reject(cx, &slug),
        Command::Retry { slug } => edit::retry(cx, &slug),
        Command::Check { file } => inspect::check(cx, config, &file),
        Command::Support { file } => support::run(cx, config, &file),
        Command::Quotables { files, write } => quotables::run(cx, &files, write),
        Command::Export { slug } => export::run(cx, config, &slug),
    }
}
