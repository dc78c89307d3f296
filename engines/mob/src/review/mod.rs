//! `session`: one artifact through the four phases. Each step changes the saved review, so that
//! parking needs no code of its own, and neither does a crash.

mod comments;
mod commit;
mod next;
pub mod parked;
mod resolution;
pub mod saved;
mod structure;

use std::{ops::ControlFlow, path::PathBuf};

use saved::{Review, Step};
use serde_json::json;
use substrate::{Context, Error, Event, Reply, Result, files, store};

use crate::{
    console::{Console, Style},
    events::EventKind,
    findings,
    inbox::Inbox,
    room::{
        Room,
        answer::Question,
        comment::{Comment, Opinion},
    },
    story::{
        Story,
        agent::Agent,
        contents::{self, Contents},
        position::{Artifact, Level},
        state::State,
    },
    trace::{Memories, Memory},
};

#[derive(clap::Args)]
pub struct SessionFlags {
    /// concept, arc, Act1, Act1/Ch3, Act1/Ch3/Sc2, that file's path, a title, or next [default: the last unfinished review, else the current position]
    artifact: Option<String>,
    /// Raw notes to arrange, or the text of a scene
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Hear only these editors, such as plot,continuity
    #[arg(long, value_name = "NAMES", value_delimiter = ',', num_args = 1..)]
    agents: Vec<Agent>,
    /// Discard the unfinished review of this artifact
    #[arg(long)]
    restart: bool,
    /// Take the findings of `mob report` as the comments [default artifact: the first scene that has one]
    #[arg(long)]
    from_report: bool,
}

struct Session<'a> {
    cx: &'a Context,
    console: Console<'a>,
    room: Room<'a>,
    memory: Memory,
    /// The comments from outside the room: imported ones, and the report's.
    waiting: Vec<Comment>,
    review: Review,
    /// The saved review as this process last saw it, so that two windows cannot share one.
    saved: Option<Vec<u8>>,
    /// Log lines that go with the next save.
    events: Vec<Event>,
    /// The last phase whose heading was shown.
    phase: usize,
}

enum Flow {
    Next,
    Park,
    /// A ruling was taken back, so the review may be at any step.
    Back,
}

/// The answers that every question of a session takes, beside its own.
#[derive(Clone, Copy)]
enum Choice<T> {
    Own(T),
    Ask,
    Back,
}

pub fn run(cx: &Context, story: &Story, flags: SessionFlags) -> Result<Reply> {
    let memories = Memories::read(story)?;
    let mut waiting = Inbox::open(story, &memories)?;
    let findings = findings::waiting(story, &memories, flags.from_report)?;
    let artifact = match flags.artifact.as_deref() {
        Some("next") => match next::unreviewed(story, &State::read(story)?, None)? {
            None => return Ok(Reply::done("Every scene has been reviewed as it stands.")),
            next => next,
        },
        Some(typed) => Some(contents::resolve(story, typed)?),
        None => None,
    };
    let in_scope = |scene: &Artifact| artifact.is_none_or(|own| contents::is_within(*scene, own));
    let artifact = match findings.iter().map(|one| one.scene).find(in_scope) {
        _ if !flags.from_report => artifact,
        None => {
            return Ok(Reply::done("The report has no finding there that you have not ruled on."));
        }
        first => first,
    };
    let mut session = Session::open(cx, story, &memories, artifact, flags)?;
    waiting.extend(findings.into_iter().filter(|_| session.review.from_report));
    waiting.retain(|one| one.scene == session.review.artifact);
    session.waiting = waiting.into_iter().map(|one| one.comment).collect();
    session.reconcile()?;
    loop {
        session.save()?;
        let flow = match session.review.step {
            Step::MakeOffer => session.make_offer(),
            Step::Structure => session.structure(),
            Step::FetchComments => session.fetch_comments(),
            Step::Comments => session.next_turn(),
            Step::Ledger => session.ledger(),
            Step::Choice => session.choice(),
            Step::Capped => session.capped(),
            Step::FindRelationships => session.find_relationships(),
            Step::Relationships => session.relationships(),
            Step::Commit => return session.commit(),
        };
        if let Flow::Park = flow.map_err(|error| error.about(story.name()))? {
            session.log(EventKind::Parked, "the review waits for the author");
            session.save()?;
            let artifact = session.review.artifact;
            let text =
                format!("Parked, with the canon unchanged. `mob session {artifact}` resumes here.");
            return Reply::new(text, &json!({ "outcome": "parked", "artifact": artifact }));
        }
    }
}

impl<'a> Session<'a> {
    fn open(
        cx: &'a Context,
        story: &'a Story,
        memories: &Memories,
        named: Option<Artifact>,
        flags: SessionFlags,
    ) -> Result<Self> {
        let room = Room::open(story)?;
        let input = flags.input.as_ref().map(|path| files::read_text(path)).transpose()?;
        let input = input.map(|file| file.text);
        let current = room.state.position.artifact();
        let artifact = match named {
            Some(artifact) => artifact,
            None => {
                let same_input =
                    |review: &Review| input.as_ref().is_none_or(|new| *new == review.input);
                let last = Review::unfinished(cx, story)?.into_iter().rfind(same_input);
                last.map_or(current, |review| review.artifact)
            }
        };
        let path = story.path(&Review::path(artifact));
        let saved = files::read_if_present(&path, u64::MAX)?;
        let resumed = saved.as_ref().filter(|_| !flags.restart);
        let resumed = resumed.map(|bytes| store::from_json::<Review>(&path, bytes)).transpose()?;
        let verb = if resumed.is_some() { "Resuming" } else { "Reviewing" };
        let mut review = match resumed {
            Some(review) if input.as_ref().is_some_and(|new| *new != review.input) => {
                return Err(Error::attention(format!(
                    "{artifact} has an unfinished review of other notes"
                ))
                .hint("leave out --input to resume it, or add --restart to discard it"));
            }
            Some(review) => review,
            None => {
                let base = story.text(&artifact.path())?;
                Review::new(&room, artifact, base, input.unwrap_or_default(), cx.now())
            }
        };
        review.opened = cx.now();
        let adds_findings = flags.from_report && !std::mem::replace(&mut review.from_report, true);
        // The cap may have been raised since.
        if review.step == Step::Capped
            || (adds_findings && matches!(review.step, Step::Ledger | Step::Choice))
        {
            review.step = Step::FetchComments;
        }
        if !flags.agents.is_empty() {
            review.only = flags.agents;
        }
        let (console, memory) = (Console::new(cx), memories.of(artifact));
        let mut session = Self {
            cx,
            console,
            room,
            memory,
            waiting: Vec::new(),
            review,
            saved,
            events: Vec::new(),
            phase: 0,
        };
        session.log(EventKind::Session, verb.to_lowercase());
        session.introduce(verb);
        Ok(session)
    }

    fn introduce(&self, verb: &str) {
        let Review { artifact, only, .. } = &self.review;
        let (console, level) = (&self.console, artifact.level());
        console
            .say(Style::Strong, format!("{verb} {} ({level}, {})", artifact.path(), level.noun()));
        let contents = Contents::read(self.room.story).ok().filter(|_| level >= Level::L4);
        match contents.map(|contents| contents.name(*artifact)).filter(|name| *name != artifact.to_string()) {
            Some(name) if level == Level::L4 => console.say(Style::Plain, format!("{name}. The editors read its prose and edit its outline; `mob session {artifact}/Sc1` edits the prose.")),
            Some(name) => console.say(Style::Plain, format!("{name}.")),
            None => {}
        }
        let named = |agent: &Agent| match self.room.model(self.cx, *agent) {
            Some(_) => agent.to_string(),
            None => format!("{agent} (no model)"),
        };
        let present = [Agent::Lead].into_iter().chain(self.room.speakers(level, only));
        let present: Vec<_> = present.map(|agent| named(&agent)).collect();
        console.say(Style::Plain, format!("In the room: {}.", present.join(", ")));
        let skipped = Agent::SPECIALISTS.into_iter().filter_map(|agent| {
            self.room.absence(agent, level, only).map(|reason| format!("{agent} ({reason})"))
        });
        console.say(Style::Faint, format!("Skipped: {}.", skipped.collect::<Vec<_>>().join(", ")));
        if self.room.state.stale().contains(artifact) {
            console.say(Style::Warning, "This is stale: something that it depends on has changed.");
        }
        console.say(
            Style::Faint,
            "Ctrl-C or Ctrl-D parks the review. The canon changes only when you commit. `?` gives help.",
        );
    }

    fn enter(&mut self, phase: usize) {
        if std::mem::replace(&mut self.phase, phase) != phase {
            let names = ["Structure Offer", "Comment Queue", "Resolution Check", "Commit"];
            self.console.heading(format!("Phase {phase}: {}", names[phase - 1]));
        }
    }

    fn go(&mut self, step: Step) -> Result<Flow> {
        self.review.step = step;
        Ok(Flow::Next)
    }

    fn log(&mut self, kind: EventKind, detail: impl std::fmt::Display) {
        let detail = format!("{}: {detail}", self.review.artifact);
        self.events.push(Event::new(kind, self.room.story.name(), detail));
    }

    fn save(&mut self) -> Result<()> {
        let bytes = store::to_json(&self.review)?;
        if self.saved.as_ref() == Some(&bytes) && self.events.is_empty() {
            return Ok(());
        }
        let path = self.room.story.path(&Review::path(self.review.artifact));
        self.cx.update(|tx| {
            self.check_sole(tx)?;
            tx.replace(&path, self.saved.as_deref(), bytes.clone());
            self.events.iter().for_each(|event| tx.log(event.clone()));
            Ok(())
        })?;
        self.events.clear();
        self.saved = Some(bytes);
        Ok(())
    }

    fn check_sole(&self, tx: &substrate::Transaction) -> Result<()> {
        let artifact = self.review.artifact;
        if tx.read(self.room.story.path(&Review::path(artifact)))? == self.saved {
            return Ok(());
        }
        Err(Error::attention(format!("the review of {artifact} has gone on in another window"))
            .hint("continue there, or run `mob session` again"))
    }

    /// The answer with the rest of its line, or where the session goes instead. `unlisted` answers
    /// are taken too, but take no short form from a listed one.
    fn choose<T: Copy>(
        &mut self,
        question: &str,
        listed: &[(&str, T)],
        unlisted: &[(&str, T)],
    ) -> Result<ControlFlow<Flow, (T, String)>> {
        let listed: Vec<_> =
            listed.iter().map(|&(word, answer)| (word, Choice::Own(answer))).collect();
        let others = unlisted.iter().map(|&(word, answer)| (word, Choice::Own(answer)));
        let others: Vec<_> = others.chain([("ask", Choice::Ask), ("back", Choice::Back)]).collect();
        loop {
            match self.console.choose_or(question, &listed, &others)? {
                None => return Ok(ControlFlow::Break(Flow::Park)),
                Some((Choice::Own(answer), rest)) => return Ok(ControlFlow::Continue((answer, rest))),
                Some((Choice::Ask, rest)) => self.ask(rest)?,
                Some((Choice::Back, _)) if self.review.back() => {
                    self.console.say(Style::Faint, "Your last ruling is taken back.");
                    self.log(EventKind::Back, "the last ruling was taken back");
                    return Ok(ControlFlow::Break(Flow::Back));
                }
                Some((Choice::Back, _)) => self.console.say(Style::Warning, "There is no ruling to take back since this review began, or since you last edited its text."),
            }
        }
    }

    /// A question that finds no answer does not end the review.
    fn ask(&mut self, typed: String) -> Result<()> {
        let Some(text) = self.console.long_answer("Your question", typed, "")? else {
            return Ok(());
        };
        let Review { artifact, draft, queue, spending, .. } = &mut self.review;
        let comment = queue.front().and_then(|turn| match &turn.opinion {
            Opinion::Comment(comment) => Some(comment.text.as_str()),
            _ => None,
        });
        let question = Question {
            text: text.trim_matches(['"', '“', '”']),
            to: None,
            staged: Some((*artifact, draft)),
            comment,
        };
        self.console.gap();
        match question.put(&self.cx.lock()?, &self.room, spending) {
            Ok(answer) => answer.show(&self.console),
            Err(error) => self.console.say(Style::Warning, error.to_string()),
        }
        self.console.gap();
        self.log(EventKind::Asked, text);
        self.save()
    }

    /// Lets the author change the staged text in their editor.
    fn edit_draft(&mut self) -> Result<Flow> {
        let edited = self.console.edit(&self.review.draft);
        if let Some(text) =
            edited.filter(|text| *text != self.review.draft && !text.trim().is_empty())
        {
            self.console.diff(&self.review.draft, &text);
            // Going back past this would lose it.
            self.review.earlier.clear();
            self.review.draft = text;
            self.review.own_edits.push(self.review.round);
            self.log(EventKind::Edited, "by the author");
        }
        Ok(Flow::Next)
    }
}
