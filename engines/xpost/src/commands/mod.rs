//! The operator's commands.

mod add;
mod adopt;
mod calendar;
mod decide;
mod edit;
mod name;
mod review;
mod show;
mod undo;

use substrate::{Context, Reply, Result};

use crate::Xpost;

/// A post's id from `queue`, its paper's slug, or the start of either.
#[derive(Debug, clap::Args)]
pub struct Named {
    /// A post's id or its paper's slug, or the start of either
    #[arg(value_parser = name::typed)]
    slug: String,
}

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// List the committed papers, with why each can or cannot be posted
    Papers,
    /// Show a paper's post: the queued one, or else the one it would get
    Preview(Named),
    /// List the posts that are still to go out
    Queue,
    /// Write a page that shows each queued post as it will look
    Calendar,
    /// Walk through the posts that wait for you: approve, edit, move or skip each
    Review,
    /// Let posts that wait for approval go out
    Approve {
        /// The posts that you have read
        #[arg(value_name = "SLUG", value_parser = name::typed, required_unless_present = "all")]
        slugs: Vec<String>,
        /// Approve every post that waits
        #[arg(long, conflicts_with = "slugs")]
        all: bool,
    },
    /// Make a post wait for approval
    Unapprove(Named),
    /// Queue a chosen paper now
    Add {
        #[command(flatten)]
        paper: Named,
        /// "2026-05-16 14:00" in the calendar's time zone, or an RFC 3339 time
        time: Option<String>,
        /// Even if its findings have been posted, or the reviewer fails its controls
        #[arg(long)]
        force: bool,
    },
    /// Edit a queued post in $EDITOR; the checks run again
    Edit {
        #[command(flatten)]
        post: Named,
        /// Overrule every check but the network's own limits
        #[arg(long)]
        force: bool,
    },
    /// Give a queued post another time
    Move {
        #[command(flatten)]
        post: Named,
        /// "2026-05-16 14:00" in the calendar's time zone, or an RFC 3339 time
        time: String,
    },
    /// Take a post out of the queue until `retry`
    Cancel(Named),
    /// Post nothing more of a paper, whether or not it is queued, until `retry`
    Skip(Named),
    /// Send a failed post again, bring back a cancelled one, or compose one anew
    Retry(Named),
    /// Record that you have posted from the outbox
    Done(Named),
    /// Take back your last command, if xpost has sent nothing of its post
    Undo,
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
    let queued = |named: Named| name::queued(cx, &named.slug);
    let any = |named: Named| name::any(cx, &named.slug);
    let said = match command {
        Command::Papers => return show::papers(xpost, cx),
        Command::Preview(named) => return show::preview(xpost, cx, &any(named)?),
        Command::Queue => return show::queue(xpost, cx),
        Command::Count => return show::count(),
        Command::Calendar => return calendar::write(xpost, cx),
        Command::Adopt(adopt) => return adopt::adopt(xpost, cx, &adopt),
        Command::Review => review::review(xpost, cx),
        Command::Approve { slugs, all } => {
            let ids = slugs.iter().map(|typed| name::queued(cx, typed)).collect::<Result<_>>()?;
            decide::approve(xpost, cx, ids, all)
        }
        Command::Unapprove(named) => decide::unapprove(xpost, cx, &queued(named)?),
        Command::Add { paper, time, force } => {
            add::add(xpost, cx, &any(paper)?, time.as_deref(), force)
        }
        Command::Edit { post, force } => edit::edit(xpost, cx, &queued(post)?, force),
        Command::Move { post, time } => decide::move_post(xpost, cx, &queued(post)?, &time),
        Command::Cancel(named) => decide::cancel(xpost, cx, &queued(named)?),
        Command::Skip(named) => decide::skip(xpost, cx, &any(named)?),
        Command::Retry(named) => decide::retry(xpost, cx, &any(named)?),
        Command::Done(named) => decide::done(xpost, cx, &name::done(cx, &named.slug)?),
        Command::Undo => undo::undo(xpost, cx),
        Command::Resolve(resolve) => decide::resolve(xpost, cx, &resolve),
        Command::Pause => decide::pause(xpost, cx),
        Command::Resume => decide::resume(xpost, cx),
    };
    said.map(Reply::done)
}
