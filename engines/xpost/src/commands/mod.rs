//! The operator's commands.

mod adopt;
mod decide;
mod edit;
mod show;

use substrate::{Context, Reply, Result};

use crate::{Xpost, calendar};
pub use show::Row;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// List the committed papers, with why each can or cannot be posted
    Papers,
    /// Show a paper's post: the queued one, or else the one it would get
    Preview {
        /// The paper's file name, without .md
        #[arg(value_parser = slug)]
        slug: String,
    },
    /// List the posts that are still to go out
    Queue,
    /// Write a page that shows each queued post as it will look
    Calendar,
    /// Let posts that wait for approval go out
    Approve {
        /// The papers whose posts you have read
        #[arg(value_name = "SLUG", value_parser = slug, required_unless_present = "all")]
        slugs: Vec<String>,
        /// Approve every post that waits
        #[arg(long, conflicts_with = "slugs")]
        all: bool,
    },
    /// Edit a queued post in $EDITOR; the checks run again
    Edit {
        /// The paper whose post to edit
        #[arg(value_parser = slug)]
        slug: String,
    },
    /// Give a queued post another time
    Move {
        /// The paper whose post to move
        #[arg(value_parser = slug)]
        slug: String,
        /// "2026-05-16 14:00" in the calendar's time zone, or an RFC 3339 time
        time: String,
    },
    /// Take a post out of the queue; its paper gets no other until `retry`
    Cancel {
        /// The paper whose post to cancel
        #[arg(value_parser = slug)]
        slug: String,
    },
    /// Never post a paper, whether or not it is queued, until `retry`
    Skip {
        /// The paper to leave out
        #[arg(value_parser = slug)]
        slug: String,
    },
    /// Send a failed post again, or compose anew for a paper that is not published
    Retry {
        /// The paper to try again
        #[arg(value_parser = slug)]
        slug: String,
    },
    /// Record that you have posted from the outbox
    Done {
        /// The paper whose post is now public
        #[arg(value_parser = slug)]
        slug: String,
    },
    /// Say what became of a post whose outcome is unknown
    Resolve(decide::Resolve),
    /// See what an account already has, then let the live publisher start
    Adopt(adopt::Adopt),
    /// Stop composing and sending, and withdraw what is scheduled
    Pause,
    /// End a pause
    Resume,
    /// Print the length of standard input by X's count
    #[command(hide = true)]
    Count,
}

pub fn run(xpost: &Xpost, cx: &Context, command: Command) -> Result<Reply> {
    match command {
        Command::Papers => show::papers(xpost, cx),
        Command::Preview { slug } => show::preview(xpost, cx, &slug),
        Command::Queue => show::queue(xpost, cx),
        Command::Count => show::count(),
        Command::Calendar => calendar::write(xpost, cx),
        Command::Approve { slugs, all } => decide::approve(xpost, cx, slugs, all),
        Command::Edit { slug } => edit::edit(xpost, cx, &slug),
        Command::Move { slug, time } => decide::move_post(xpost, cx, &slug, &time),
        Command::Cancel { slug } => decide::cancel(xpost, cx, &slug),
        Command::Skip { slug } => decide::skip(xpost, cx, &slug),
        Command::Retry { slug } => decide::retry(xpost, cx, &slug),
        Command::Done { slug } => decide::done(xpost, cx, &slug),
        Command::Resolve(resolve) => decide::resolve(xpost, cx, &resolve),
        Command::Adopt(adopt) => adopt::adopt(xpost, cx, &adopt),
        Command::Pause => decide::pause(xpost, cx),
        Command::Resume => decide::resume(xpost, cx),
    }
}

/// Takes a paper's path or file name for its slug, as a shell completes it.
fn slug(typed: &str) -> Result<String, &'static str> {
    let name = typed.rsplit('/').next().unwrap_or(typed);
    let slug = name.strip_suffix(".md").unwrap_or(name);
    if slug.is_empty() { Err("it names no paper") } else { Ok(slug.into()) }
}
