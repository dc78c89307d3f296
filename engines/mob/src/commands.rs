//! The commands, and which module carries out each.

use std::path::{Path, PathBuf};

use clap::Subcommand;
use substrate::{Context, Error, Event, Reply, Result, model};

use crate::{
    check,
    console::Console,
    contents, context, draft,
    events::EventKind,
    manuscript::{self, export::ExportFlags},
    markdown, report,
    review::{self, SessionFlags},
    room::{Room, answer::Question, spending::Spending},
    story::{
        Story,
        agent::Agent,
        change,
        contents::resolve,
        fingerprint,
        position::{Act, Moment, Position},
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
    /// Bring in a manuscript as chapters and scenes, or a later draft of it
    Import {
        /// Markdown, text, .docx, .odt, .rtf or .epub files, or a folder of them
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Take a later draft without asking
        #[arg(long)]
        yes: bool,
    },
    /// List the chapters and scenes, with their titles, lengths and reviews
    Contents,
    /// Read the whole book for contradictions, dropped threads, slips and pacing
    Report,
    /// Put a question about the book to the editors
    Ask {
        /// The question, in quotes
        #[arg(required = true)]
        question: Vec<String>,
        /// The editor to ask, such as plot [default: the one whose field it is]
        #[arg(long, value_name = "NAME")]
        agent: Option<Agent>,
    },
    /// Work on the canon as a whole
    #[command(subcommand)]
    Canon(CanonCommand),
    /// Join the scenes into one manuscript
    Export(ExportFlags),
    /// List what the editors would read at the current position
    Context,
    /// Check the state, the relationships and every citation in the canon
    Check {
        /// Move the citations whose words have moved
        #[arg(long)]
        fix: bool,
    },
    /// Move the position
    Goto {
        /// L1 to L5, or an artifact by its name or its title
        level: String,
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
        /// Only those that hold at a position, such as Act1/Ch3 or a chapter's title
        #[arg(long, value_name = "POSITION")]
        at: Option<String>,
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
        Command::Import { files, yes } => {
            let draft = manuscript::read(cx, &files)?;
            let fresh = given.filter(|folder| Story::at(folder).is_none());
            let story = fresh.map_or_else(story, |folder| start::create(cx, folder))?;
            manuscript::import::run(cx, &story, draft, yes)
        }
        Command::Contents => contents::run(cx, &story()?),
        Command::Report => report::run(cx, &story()?),
        Command::Ask { question, agent } => ask(cx, &story()?, &question.join(" "), agent),
        Command::Canon(CanonCommand::Draft) => draft::run(cx, &story()?),
        Command::Export(flags) => manuscript::export::run(cx, &story()?, &flags),
        Command::Context => context::show(&story()?),
        Command::Check { fix } => check::run(cx, &story()?, fix),
        Command::Goto { level, act, chapter, scene } => {
            let story = story()?;
            let named = match level.parse() {
                Ok(level) => Position { level, ..Position::default() },
                Err(_) => resolve(&story, &level)?.position(),
            };
            let (act, chapter, scene) =
                (act.or(named.act), chapter.or(named.chapter), scene.or(named.scene));
            start::goto(cx, &story, Position { level: named.level, act, chapter, scene })
        }
        Command::Undo => Ok(Reply::done(format!("Undid {}.", change::undo(cx, &story()?)?))),
        Command::Parked => review::parked::run(cx, &story()?),
        Command::Trace(flags) => trace::show::run(&story()?, &flags),
        Command::Remove { dir } => cx.unregister(&dir),
        Command::Relationships { at } => relationships(&story()?, at),
    }
}

fn ask(cx: &Context, story: &Story, text: &str, to: Option<Agent>) -> Result<Reply> {
    if text.trim().is_empty() {
        return Err(
            Error::usage("the question is empty").hint("write it in quotes after `mob ask`")
        );
    }
    let mut spending = Spending::new(format!("{}/ask/{}", story.id(), fingerprint(text)));
    let question = Question { text, to, staged: None, comment: None };
    let answer = question.put(&cx.lock()?, &Room::open(story)?, &mut spending)?;
    cx.update(|tx| {
        tx.log(Event::new(EventKind::Asked, story.name(), text));
        model::finish_calls(tx, &spending.unit)
    })?;
    if cx.json() {
        return Reply::new("", &answer);
    }
    answer.show(&Console::new(cx));
    Ok(Reply::silent())
}

fn relationships(story: &Story, at: Option<String>) -> Result<Reply> {
    let at = at
        .map(|at| at.parse::<Moment>().or_else(|_| resolve(story, &at).map(|own| own.moment())))
        .transpose()?;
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
