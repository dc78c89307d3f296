//! Phase 3: the ledger, the rules that end a review, and the relationships to record.

use std::ops::ControlFlow;

use substrate::{Result, count};

use super::{Flow, Session, saved::Step};
use crate::{
    console::{Line, Style},
    events::EventKind,
    markdown,
    room::{comment::Ruling, proposal},
    story::relationships::NewRow,
};

#[derive(Clone, Copy)]
enum Answer {
    Go(Step),
    Park,
    Diff,
    Edit,
}

const ANOTHER: (&str, Answer) = ("another", Answer::Go(Step::FetchComments));
const COMMIT: (&str, Answer) = ("commit", Answer::Go(Step::FindRelationships));
const PARK: (&str, Answer) = ("park", Answer::Park);

#[derive(Clone, Copy)]
enum RowAnswer {
    Accept,
    All,
    Override,
    Reject,
}

impl Session<'_> {
    pub(super) fn ledger(&mut self) -> Result<Flow> {
        self.enter(3);
        let review = &self.review;
        let ruled = review.rulings.iter().filter(|ruling| ruling.round == review.round);
        let ruled = ruled.map(|ruling @ Ruling { comment, resolution, .. }| {
            let tag = if comment.is_advisory() { "[advisory] " } else { "" };
            let how = if ruling.is_override() { " by override" } else { "" };
            let outcome = format!("{}{how}", resolution.word());
            (
                comment.agent,
                comment.speaker(),
                format!("{tag}{}", comment.summary),
                outcome,
                comment.cited(),
            )
        });
        let silent = review
            .silent
            .iter()
            .map(|(agent, how)| (*agent, agent.to_string(), "-".into(), how.clone(), "-".into()));
        let mut rows: Vec<_> = ruled.chain(silent).collect();
        rows.sort_by_key(|row| row.0);
        let rows = rows
            .into_iter()
            .map(|(_, speaker, summary, outcome, cited)| [speaker, summary, outcome, cited]);
        self.console.heading(format!("## Round {} Ledger", review.round));
        self.console
            .table(&markdown::table(["Agent", "Comment Summary", "Resolution", "Citations"], rows));
        self.console.gap();

        let (rules, deltas) = (self.room.state.rules, review.deltas());
        if review.round >= rules.max_rounds {
            let answers = [COMMIT, PARK, ("override", ANOTHER.1)];
            self.decide("Round limit reached. Commit, park, or override?", &answers)
        } else if deltas <= rules.diminishing_return_threshold {
            let few = if deltas == 0 {
                "No changes".to_owned()
            } else {
                format!("Only {}", count(deltas, "change"))
            };
            let answers =
                [("yes", COMMIT.1), ("no", Answer::Go(Step::Choice)), ANOTHER, COMMIT, PARK];
            self.decide(&format!("{few} accepted. Ready to commit?"), &answers)
        } else {
            self.choice()
        }
    }

    pub(super) fn choice(&mut self) -> Result<Flow> {
        self.enter(3);
        self.decide("Another round, commit, or park?", &[ANOTHER, COMMIT, PARK])
    }

    pub(super) fn capped(&mut self) -> Result<Flow> {
        self.enter(3);
        let (spent, cap) = (self.review.spending.usd(), self.room.state.rules.budget_cap_usd);
        let cap = cap.map_or("the cap".to_owned(), |cap| format!("`budget_cap_usd` (${cap:.2})"));
        self.console
            .say(Style::Warning, format!("${spent:.2} is spent, and a round could pass {cap}."));
        self.decide("Budget cap reached. Commit or park?", &[COMMIT, PARK])
    }

    fn decide(&mut self, question: &str, answers: &[(&str, Answer)]) -> Result<Flow> {
        let answers = [answers, &[("diff", Answer::Diff), ("edit", Answer::Edit)]].concat();
        let answers: Vec<_> =
            answers.into_iter().map(|(word, answer)| (word, (word, answer))).collect();
        loop {
            let (word, answer) = match self.choose(question, &answers, &[])? {
                ControlFlow::Continue((answer, _)) => answer,
                ControlFlow::Break(flow) => return Ok(flow),
            };
            match answer {
                Answer::Park => return Ok(Flow::Park),
                Answer::Diff if self.review.base.is_empty() => {
                    self.console.document(&self.review.draft)
                }
                Answer::Diff => self.console.diff(&self.review.base, &self.review.draft),
                Answer::Edit => self.edit_draft().and_then(|_| self.save())?,
                Answer::Go(step) => {
                    let decision = format!("Round {}: {question} {word}", self.review.round);
                    self.log(EventKind::Decided, &decision);
                    self.review.governance.push(decision);
                    return self.go(step);
                }
            }
        }
    }

    pub(super) fn find_relationships(&mut self) -> Result<Flow> {
        let review = &mut self.review;
        review.relationships.clear();
        match proposal::find(
            &self.cx.lock()?,
            &self.room,
            &mut review.spending,
            review.artifact,
            &review.draft,
        )? {
            Ok(proposals) => review.proposals = proposals.into(),
            Err(reason) => {
                self.console.say(Style::Warning, format!("Relationships are unchecked: {reason}."))
            }
        }
        self.go(Step::Relationships)
    }

    /// All are shown together, so that one word can accept those that are verified.
    pub(super) fn relationships(&mut self) -> Result<Flow> {
        if !self.review.proposals.is_empty() {
            self.console.heading("Relationship changes");
        }
        for proposal in &self.review.proposals {
            let NewRow { context, valid_from, supersedes, .. } = &proposal.row;
            let ends = supersedes.as_ref().map(|id| format!(", ending {id}")).unwrap_or_default();
            let tag = if proposal.citation.excerpt().is_err() { "[advisory] " } else { "" };
            let line = Line::of(Style::Warning, tag).then(Style::Added, proposal.row.to_string());
            self.console.gap();
            self.console
                .line(0, &line.then(Style::Plain, format!(", from {valid_from}{ends}. {context}")));
            self.console.citation(&proposal.citation);
        }
        self.console.gap();
        let mut all = false;
        while let Some(proposal) = self.review.proposals.front().cloned() {
            let (verified, row) = (proposal.citation.excerpt().is_ok(), &proposal.row);
            let (tag, answers) = match verified {
                true => (
                    "",
                    &[
                        ("accept", RowAnswer::Accept),
                        ("reject", RowAnswer::Reject),
                        ("all", RowAnswer::All),
                    ][..],
                ),
                false => (
                    "[advisory] ",
                    &[("override", RowAnswer::Override), ("reject", RowAnswer::Reject)][..],
                ),
            };
            let mut answer = RowAnswer::Accept;
            if !(all && verified) {
                match self.choose(&format!("{tag}Record “{row}”?"), answers, &[])? {
                    ControlFlow::Continue((given, _)) => answer = given,
                    ControlFlow::Break(flow) => return Ok(flow),
                }
                self.review.remember();
            }
            all |= matches!(answer, RowAnswer::All);
            let accepted = !matches!(answer, RowAnswer::Reject);
            self.log(
                EventKind::Ruled,
                format!("{tag}{row}: {}", if accepted { "accepted" } else { "rejected" }),
            );
            self.review
                .relationships
                .extend(self.review.proposals.pop_front().filter(|_| accepted));
            self.save()?;
        }
        self.go(Step::Commit)
    }
}
