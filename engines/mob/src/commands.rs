//! The commands, and which module carries out each.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use substrate::{Context, Reply, Result};

use crate::{
    check, context, draft, manuscript, markdown,
    review::{self, SessionFlags},
    story::{
        Story, change,
        position::{Act, Level, Moment, Position},
        relationships::Relationships,
        start,
    },
    trace::{self, show::TraceFlags},
};

#[derive(Subcommand)]
pub enum Command {
    /// Start a story
    New {
        /// The story's folder. Files that are there already are kept
        dir: PathBuf,
    },
    /// Review an artifact with the editors, or resume a review
    Session(SessionFlags),
    /// Bring in a manuscript (Markdown, text or .docx) as chapters and scenes
    Import {
        /// In reading order; they go after the story's last chapter
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Work on the canon as a whole
    #[command(subcommand)]
    Canon(CanonCommand),
    /// Join the scenes into one manuscript
    Export {
        /// Where to save it as Markdown [default: standard output]
        file: Option<PathBuf>,
    },
    /// List what the editors would read at the current position
    Context,
    /// Check the state, the relationships and every citation in the canon
    Check,
    /// Move the position
    Goto {
        /// L1 to L5
        level: Level,
        /// A number, or a label such as 2a
        #[arg(long)]
        act: Option<Act>,
        /// The chapter's number
        #[arg(long)]
        chapter: Option<u32>,
        /// The scene's number
        #[arg(long)]
        scene: Option<u32>,
    },
    /// Take back the last commit
    Undo,
    /// List the open questions and the unfinished reviews
    Parked,
    /// Show the record of a review
    Trace(TraceFlags),
    /// Show the relationships as a table
    Relationships {
        /// Only those that hold at a position, such as Act1/Ch3
        #[arg(long, value_name = "POSITION")]
        at: Option<Moment>,
    },
    /// Make ticks leave a story alone; its folder stays as it is
    Remove {
        /// The folder, which need no longer exist
        dir: PathBuf,
    },
}

#[derive(Subcommand)]
pub enum CanonCommand {
    /// Propose outlines, characters, a timeline and relationships from the scenes
    Draft,
}

pub fn run(cx: &Context, given: Option<&Path>, command: Command) -> Result<Reply> {
    let story = || Story::find(given).and_then(|story| cx.register(story.root()).map(|_| story));
    match command {
        Command::New { dir } => start::new(cx, &dir),
        Command::Session(flags) => review::run(cx, &story()?, flags),
        Command::Import { files } => {
            let chapters = manuscript::read(cx, &files)?;
            let fresh = given.filter(|folder| Story::at(folder).is_none());
            let story = fresh.map_or_else(story, |folder| start::create(cx, folder))?;
            manuscript::import(cx, &story, chapters)
        }
        Command::Canon(CanonCommand::Draft) => draft::run(cx, &story()?),
        Command::Export { file } => manuscript::export(cx, &story()?, file.as_deref()),
        Command::Context => context::show(&story()?),
        Command::Check => check::run(&story()?),
        Command::Goto { level, act, chapter, scene } => {
            start::goto(cx, &story()?, Position { level, act, chapter, scene })
        }
        Command::Undo => Ok(Reply::done(format!("Undid {}.", change::undo(cx, &story()?)?))),
        Command::Parked => review::parked::run(cx, &story()?),
        Command::Trace(flags) => trace::show::run(&story()?, &flags),
        Command::Remove { dir } => cx.unregister(&dir),
        Command::Relationships { at } => relationships(&story()?, at),
    }
}

fn relationships(story: &Story, at: Option<Moment>) -> Result<Reply> {
    let all = Relationships::read(story)?;
    let rows: Vec<_> = all.rows.iter().filter(|row| at.is_none_or(|at| row.holds_at(at))).collect();
    let name = |id: &str| all.entity(id).map_or(id, |entity| entity.name()).to_owned();
    let moment = |moment: Option<Moment>| moment.map(String::from).unwrap_or_default();
    let cells = rows.iter().map(|row| {
        let [id, source] = [&row.id, &row.source].map(|text| text.clone().unwrap_or_default());
        let (since, until) = (moment(row.valid_from), moment(row.valid_to));
        [id, name(&row.from), row.rel.clone(), name(&row.to), since, until, source]
    });
    let text = match at {
        _ if !rows.is_empty() => {
            markdown::table(["Id", "From", "Relation", "To", "Since", "Until", "Source"], cells)
        }
        Some(at) => format!("No relationship holds at {at}."),
        None => "No relationship is recorded yet.".to_owned(),
    };
    Reply::new(text, &serde_json::json!({ "relationships": rows }))
}
