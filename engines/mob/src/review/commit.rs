//! Phase 4: writing the artifact, the relationships, the state and the trace, all or none.

use serde_json::json;
use substrate::{Error, Event, Reply, Result, count, model, store};

use super::{
    Session, next,
    saved::{Review, Step},
};
use crate::{
    console::Style,
    events::EventKind,
    quotation,
    story::{
        File,
        change::{Change, SET_ASIDE},
        fingerprint,
        position::Artifact,
    },
    trace::{self, Committed, Cost, Phases, Recorded, Trace},
};

impl Session<'_> {
    pub(super) fn commit(mut self) -> Result<Reply> {
        self.enter(4);
        let Review { artifact, base, draft, .. } = &self.review;
        let (story, state, known) = (self.room.story, &self.room.state, &self.room.relationships);
        let file = story.file(&artifact.path())?;
        if file.text != *base {
            return Err(changed_meanwhile(&file));
        }
        for read in [&state.file, &known.file] {
            if story.file(&read.relative)?.bytes != read.bytes {
                return Err(changed_meanwhile(read));
            }
        }

        let mut stale = story.artifacts();
        stale.retain(|later| later.depends_on(*artifact) && !state.has_reviewed(*artifact, draft));
        let rows = self.review.relationships.iter().map(|proposal| proposal.row.clone());
        let rows: Vec<_> = rows.filter(|row| !known.has(row)).collect();
        let position = state.position.after(*artifact);
        // Rulings on comments from outside the room are no reading by the editors.
        let is_read = !self.review.context.is_empty()
            || self.review.rulings.iter().all(|r| r.comment.id().is_none());

        let mut change = Change::commit(story, format!("the review of {}", artifact.path()));
        change.write(&file, draft);
        if !rows.is_empty() {
            change.write(&known.file, &known.with(&[], &rows)?);
        }
        change.write(&state.file, &state.reviewed(*artifact, is_read.then_some(draft), &stale)?);
        let trace = self.trace(change.paths(), &stale);
        let version = trace.phases.commit.canon_version;
        let trace_file = story.file(&trace::free_path(story, self.cx.now()))?;
        change.write(&trace_file, &String::from_utf8_lossy(&store::to_json(&trace)?));

        let written = change.paths();
        let deltas = self.review.rulings.iter().filter(|ruling| ruling.is_delta()).count();
        let summary = format!(
            "{artifact} as canon version {version}, with {} and {}",
            count(deltas, "accepted change"),
            count(rows.len(), "new relationship")
        );
        change.apply(self.cx, |tx| {
            self.check_sole(tx)?;
            tx.remove(story.path(&Review::path(*artifact)));
            tx.log(Event::new(EventKind::Committed, story.name(), &summary));
            model::finish_calls(tx, &self.review.spending.unit)
        })?;

        let mut text = format!("Committed {summary}.\n  {}\n", written.join("\n  "));
        if !stale.is_empty() {
            let names: Vec<_> = stale.iter().take(8).map(Artifact::to_string).collect();
            let more =
                if stale.len() > names.len() { ", and more that `mob check` lists" } else { "" };
            text += &format!("Now stale: {}{more}.\n", names.join(", "));
        }
        let (next, advice) = next::after(story, *artifact, self.review.from_report)?;
        text += &format!("The position is {position}. Next: {advice}.");
        let data = json!({ "outcome": "committed", "artifact": artifact, "outputs": written, "stale": stale, "next": next });
        Reply::new(text, &data)
    }

    fn trace(&self, files: Vec<String>, stale: &[Artifact]) -> Trace {
        let (review, state) = (&self.review, &self.room.state);
        let relationships = review.relationships.iter().map(|proposal| Recorded {
            relationship: proposal.row.to_string(),
            source: proposal.row.source.clone(),
            overridden: proposal.citation.excerpt().is_err(),
        });
        let commit = Committed {
            canon_version: state.canon_version.saturating_add(1),
            files,
            position: state.position.after(review.artifact).to_string(),
            rounds: review.round,
            governance: review.governance.clone(),
            author_edits: review.own_edits.len(),
            relationships: relationships.collect(),
            stale: stale.to_vec(),
        };
        // With no round, the questions that were parked have not come up, and stay open.
        let still_open = self.memory.parked.iter().filter(|_| review.round == 0);
        let comments = still_open.chain(&review.rulings).cloned().map(Into::into).collect();
        let by_agent =
            review.spending.by_agent.iter().map(|(agent, usage)| (*agent, (*usage).into()));
        Trace {
            timestamp: self.cx.now(),
            step: review.artifact.to_string(),
            artifact: review.artifact,
            level: review.artifact.level(),
            mode: state.mode.clone(),
            context_loaded: review.context.clone(),
            cost: Cost { total_usd: review.spending.usd(), by_agent: by_agent.collect() },
            phases: Phases {
                structure: review.structure.clone(),
                comments,
                unchecked: review.unchecked.clone(),
                commit,
            },
        }
    }

    /// Brings a resumed review up to date with an artifact that the author has edited since.
    pub(super) fn reconcile(&mut self) -> Result<()> {
        let story = self.room.story;
        let file = story.file(&self.review.artifact.path())?;
        let review = &mut self.review;
        if file.text == review.base {
            return Ok(());
        }
        if review.structure.answer.is_none() {
            let fresh = Review::new(
                &self.room,
                review.artifact,
                file.text,
                review.input.clone(),
                review.opened,
            );
            *review =
                Review { only: review.only.clone(), from_report: review.from_report, ..fresh };
            return Ok(());
        }
        self.console.heading(format!("You have edited {} since this review began.", file.relative));
        self.console.diff(&review.base, &file.text);
        let question = "Carry the accepted edits over to your new text?";
        let Some((true, _)) = self.console.choose(question, &[("carry", true), ("park", false)])?
        else {
            return Err(changed_meanwhile(&file));
        };
        let (mut old, mut new) = (review.base.clone(), file.text.clone());
        let mut lost = false;
        for ruling in review.rulings.iter_mut().filter(|ruling| ruling.is_delta()) {
            old = quotation::apply(&ruling.comment.edits, &old).unwrap_or(old);
            match quotation::apply(&ruling.comment.edits, &new) {
                Ok(text) => new = text,
                Err(_) => {
                    self.console.say(
                        Style::Warning,
                        format!("No longer applies: {}", ruling.comment.summary),
                    );
                    ruling.note = "its edit no longer applied to the author's new text".to_owned();
                    ruling.comment.edits.clear();
                    lost = true;
                }
            }
        }
        if lost || old != review.draft {
            let name = fingerprint(&review.draft);
            let kept = story.path(&format!("{SET_ASIDE}/{}-{name}.md", review.artifact.slug()));
            self.cx.update(|tx| {
                tx.write(&kept, review.draft.clone());
                Ok(())
            })?;
            self.console.say(
                Style::Warning,
                format!("The text that was staged is kept in {}.", kept.display()),
            );
        }
        (review.base, review.draft) = (file.text, new);
        review.earlier.clear();
        if matches!(review.step, Step::FindRelationships | Step::Relationships | Step::Commit) {
            review.proposals.clear();
            review.step = Step::Choice;
        }
        self.log(EventKind::Carried, "accepted edits moved to the author's new text");
        Ok(())
    }
}

fn changed_meanwhile(file: &File) -> Error {
    Error::attention(format!(
        "{} was changed during the review, so nothing was written",
        file.path.display()
    ))
    .hint("run `mob session` again to go on from your version, or add --restart to begin anew")
}
