//! The tick: having the first round's comments ready, and the report where a story asks for that.
//! It writes nothing else in any story.
//!
//! It asks just what a session would ask, so the session finds the replies among the receipts.

use std::{collections::BTreeMap, fmt, path::PathBuf};

use serde::{Deserialize, Serialize};
use substrate::{Event, Locked, Pick, Report, Result, Stored, Versioned, View, count, model};

use crate::{
    events::EventKind,
    report,
    review::saved::Review,
    room::{Room, comment::Opinion, offer, opinions::Task},
    story::{Story, fingerprint, position::Artifact},
    trace::Memories,
};

#[derive(Default, Serialize, Deserialize)]
struct Prepared {
    stories: BTreeMap<String, Ready>,
}

impl Versioned for Prepared {
    const VERSION: u32 = 1;
}

impl Stored for Prepared {
    const FILE: &'static str = "prepared.json";
}

#[derive(Serialize, Deserialize)]
struct Ready {
    revision: String,
    unit: String,
    summary: String,
}

pub struct Work {
    story: Story,
    /// The artifact to prepare comments on, with its text. With none, the work is the report.
    artifact: Option<(Artifact, String)>,
    revision: String,
}

impl Work {
    /// What has changed.
    pub fn subject(&self) -> String {
        self.artifact.as_ref().map_or("the book".to_owned(), |(artifact, _)| artifact.to_string())
    }
}

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let task = if self.artifact.is_some() { "prepare comments" } else { "report" };
        write!(f, "{task} on {} of {}, which has changed", self.subject(), self.story.name())
    }
}

pub enum StoryStatus {
    Due(Work),
    AuthorsTurn(String),
    Quiet(String),
    Broken(String),
}

pub fn survey(cx: &View, folders: &[PathBuf]) -> Result<Vec<(String, StoryStatus)>> {
    let (prepared, set_aside) = (cx.load::<Prepared>()?, cx.set_aside()?);
    let state = |story: Story| -> Result<StoryStatus> {
        let room = Room::open(&story)?;
        if let Some(revision) = report::due(cx, &room)? {
            return Ok(match set_aside.reason(&story.name(), &revision) {
                Some(reason) => {
                    StoryStatus::Broken(format!("it is set aside: {reason}; run `mob report`"))
                }
                None => StoryStatus::Due(Work { story, artifact: None, revision }),
            });
        }
        let (position, artifact) = (room.state.position, room.state.position.artifact());
        if let Some(review) = Review::unfinished(cx, &story)?.pop() {
            let detail =
                format!("the review of {} is unfinished; run `mob session`", review.artifact);
            return Ok(StoryStatus::AuthorsTurn(detail));
        }
        let text = story.text(&artifact.path())?;
        if text.trim().is_empty() {
            return Ok(StoryStatus::Quiet(format!(
                "{position} is not written yet; run `mob session`"
            )));
        }
        if room.state.has_reviewed(artifact, &text) {
            return Ok(StoryStatus::Quiet(format!("{position} has not changed since its review")));
        }
        let speakers = room.speakers(artifact.level(), &[]).into_iter();
        let models: String =
            speakers.map(|agent| room.model(cx, agent).unwrap_or_default().to_string()).collect();
        let revision = fingerprint(&format!("{artifact}\n{models}\n{text}"));
        let ready = prepared.stories.get(&story.id()).filter(|ready| ready.revision == revision);
        Ok(match (ready, set_aside.reason(&story.name(), &revision)) {
            (Some(ready), _) => {
                StoryStatus::AuthorsTurn(format!("{}; run `mob session`", ready.summary))
            }
            (None, Some(reason)) => {
                StoryStatus::Broken(format!("it is set aside: {reason}; run `mob session`"))
            }
            (None, None) => {
                StoryStatus::Due(Work { story, artifact: Some((artifact, text)), revision })
            }
        })
    };
    let look = |folder: &PathBuf| match Story::at(folder) {
        Some(story) => {
            (story.name(), state(story).unwrap_or_else(|e| StoryStatus::Broken(e.to_string())))
        }
        None => {
            let name = folder.file_name().unwrap_or_default().display().to_string();
            (name, StoryStatus::Broken(cx.gone("story", folder).to_string()))
        }
    };
    Ok(folders.iter().map(look).collect())
}

pub fn pick(cx: &View, folders: &[PathBuf]) -> Result<Pick<Work>> {
    let (mut due, mut reasons) = (Vec::new(), Vec::new());
    for (name, state) in survey(cx, folders)? {
        match state {
            StoryStatus::Due(work) => due.push(work),
            StoryStatus::AuthorsTurn(why) | StoryStatus::Quiet(why) | StoryStatus::Broken(why) => {
                reasons.push(format!("{name}: {why}"));
            }
        }
    }
    if !due.is_empty() {
        // Taking turns keeps a story that cannot be finished from holding up the others.
        let half_hours = usize::try_from(cx.now().unix() / 1_800).unwrap_or(0);
        return Ok(Pick::Work(due.swap_remove(half_hours % due.len())));
    }
    let none = "there is no story yet; start one with `mob new DIR`".to_owned();
    Ok(Pick::Idle(if reasons.is_empty() { none } else { reasons.join(". ") }))
}

impl Work {
    pub fn run(self, cx: &Locked<'_>) -> Result<Report> {
        cx.register(self.story.root())?;
        let name = self.story.name();
        cx.attempt(&name, &self.revision, || {
            let Some((artifact, text)) = self.artifact.clone() else {
                return Ok(Report::worked(&name, report::refresh(cx, &self.story)?));
            };
            let room = Room::open(&self.story)?;
            let mut review = Review::new(&room, artifact, text, String::new(), cx.now());
            let mut spending = review.spending.clone();
            review.draft = offer::make(cx, &room, &mut spending, &review.material())?.text;
            let round = review.in_round(&room, &Memories::read(&self.story)?.of(artifact), 1);
            let summary = match round.ask(cx, &mut spending, &round.speakers, Task::Comment)? {
                Some((opinions, _)) => summary(&opinions, artifact),
                None => format!("a round on {} could pass `budget_cap_usd`", artifact),
            };
            cx.update(|tx| {
                let mut prepared: Prepared = tx.load()?;
                let (revision, unit) = (self.revision.clone(), spending.unit.clone());
                let ready = Ready { revision, unit, summary: summary.clone() };
                let former = prepared.stories.insert(self.story.id(), ready);
                if let Some(former) = former.filter(|former| former.unit != spending.unit) {
                    model::finish_calls(tx, &former.unit)?;
                }
                tx.log(Event::new(EventKind::Prepared, &name, &summary));
                tx.save(&prepared)
            })?;
            Ok(Report::worked(&name, summary))
        })
    }
}

fn summary(opinions: &[Opinion], artifact: Artifact) -> String {
    let comments = opinions.iter().filter(|opinion| matches!(opinion, Opinion::Comment(_))).count();
    let ready = format!("{} ready on {artifact}", count(comments, "comment"));
    match opinions.iter().filter(|opinion| matches!(opinion, Opinion::Unchecked(_))).count() {
        0 => ready,
        unchecked => format!("{ready}, and no usable reply from {}", count(unchecked, "editor")),
    }
}
