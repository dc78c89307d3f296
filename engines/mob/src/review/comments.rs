//! Phase 2: each editor's comment in turn, and the author's ruling on it.

use std::ops::ControlFlow;

use substrate::{Result, grouped};

use super::{
    Flow, Session,
    saved::{Step, Turn},
};
use crate::{
    citation::Citation,
    console::{Line, Style},
    events::EventKind,
    quotation::{self, Edit},
    room::{
        comment::{Comment, Exchange, Opinion, Origin, Resolution, Ruling},
        opinions::Task,
    },
    story::agent::Agent,
    trace::{Loaded, Unchecked},
};

const MOST_EXCHANGES: usize = 2;

#[derive(Clone, Copy)]
enum Answer {
    Accept,
    Override,
    Reject,
    Revise,
    Park,
    Edit,
    All,
}

impl Session<'_> {
    pub(super) fn fetch_comments(&mut self) -> Result<Flow> {
        self.enter(2);
        let number = self.review.round + 1;
        let carried =
            self.memory.carried().filter(|_| number == 1).map(|Ruling { comment, .. }| Turn {
                carried: true,
                ..Turn::new(comment.agent, Opinion::Comment(comment.clone()))
            });
        let carried = carried.collect::<Vec<_>>().into_iter();
        let is_new = |comment: &&Comment| {
            !self.review.rulings.iter().any(|ruling| comment.repeats(&ruling.comment))
        };
        let waiting: Vec<_> = self
            .waiting
            .iter()
            .filter(is_new)
            .map(|c| Turn::new(c.agent, Opinion::Comment(c.clone())))
            .collect();
        if !waiting.is_empty() {
            let comments = substrate::count(waiting.len(), "comment");
            self.console.say(Style::Faint, format!("Round {number} has {comments} from outside the room. In another round the editors read the text."));
            (self.review.queue, self.review.round) = (carried.chain(waiting).collect(), number);
            self.review.silent.clear();
            return self.go(Step::Comments);
        }
        let (round, mut spending) =
            (self.review.in_round(&self.room, &self.memory, number), self.review.spending.clone());
        let replies = round.ask(&self.cx.lock()?, &mut spending, &round.speakers, Task::Comment)?;
        let Some((opinions, reading)) = replies else { return self.go(Step::Capped) };

        let tokens = grouped(reading.tokens as u64);
        let files = substrate::count(reading.files.len(), "file");
        self.console.say(
            Style::Faint,
            format!("Round {number}. The editors have read {files}, {tokens} tokens."),
        );
        if let Some(omitted) = reading.omissions() {
            self.console.say(Style::Warning, format!("Left out: {omitted}."));
        }
        let fresh =
            round.speakers.iter().zip(opinions).map(|(agent, opinion)| Turn::new(*agent, opinion));
        let queue = carried.chain(fresh).collect();
        let review = &mut self.review;
        (review.queue, review.round, review.spending) = (queue, number, spending);
        review.context =
            reading.files.into_iter().map(|p| Loaded { file: p.file, tokens: p.tokens }).collect();
        review.silent.clear();
        self.go(Step::Comments)
    }

    /// Takes the first turn of the queue to its end.
    pub(super) fn next_turn(&mut self) -> Result<Flow> {
        let Some(agent) = self.review.queue.front().map(Turn::speaker) else {
            return self.go(Step::Ledger);
        };
        self.enter(2);
        self.console.gap();
        self.console.say(Style::Speaker, format!("--- Now speaking as {agent} ---"));
        let waiting = self.review.queue.len();
        while let Some(turn) =
            self.review.queue.front().filter(|_| self.review.queue.len() == waiting)
        {
            if let flow @ (Flow::Park | Flow::Back) = self.advance(turn.clone())? {
                return Ok(flow);
            }
            self.save()?;
        }
        self.console.say(Style::Speaker, format!("--- End {agent} ---"));
        Ok(Flow::Next)
    }

    fn advance(&mut self, turn: Turn) -> Result<Flow> {
        let comment = match &turn.opinion {
            Opinion::Comment(comment) => comment,
            Opinion::Pass(reason) => return self.silence(turn.agent, "passed", reason),
            Opinion::Unchecked(reason) => {
                let (round, agent) = (self.review.round, turn.agent);
                self.review.unchecked.push(Unchecked { round, agent, reason: reason.clone() });
                return self.silence(agent, "unchecked", reason);
            }
        };
        if turn.unanswered {
            return self.ask_again(&turn, comment, Task::Revise(comment, &turn.exchanges));
        }
        let round = self.review.in_round(&self.room, &self.memory, self.review.round);
        if !turn.carried
            && comment.id().is_none()
            && turn.exchanges.is_empty()
            && round.was_raised(comment)
        {
            return self.silence(
                turn.agent,
                "passed",
                "It repeated a comment that you have ruled on.",
            );
        }
        // The canon may have changed since a parked comment was checked.
        let holds = |c: &Citation| {
            let path = c.source.split('#').next().unwrap_or_default();
            c.excerpt().is_err() || round.canon().cite(path, &c.quote).excerpt().is_ok()
        };
        let outdated = turn.carried && !comment.citations.iter().all(holds);
        match quotation::apply(&comment.edits, &self.review.draft) {
            Ok(edited) if !outdated || comment.id().is_some() => {
                self.present(&turn, comment, edited)
            }
            // Nobody is here to make it afresh.
            Err(_) if comment.id().is_some() => {
                self.console.say(
                    Style::Faint,
                    "The text has changed under this comment, so it has no edit now.",
                );
                let opinion = Opinion::Comment(Comment { edits: Vec::new(), ..comment.clone() });
                self.replace(Turn { opinion, ..turn.clone() })
            }
            _ => {
                self.console.say(
                    Style::Faint,
                    "The text has changed under this comment; asking for it afresh.",
                );
                self.ask_again(&turn, comment, Task::Refresh(comment))
            }
        }
    }

    fn ask_again(&mut self, turn: &Turn, comment: &Comment, task: Task) -> Result<Flow> {
        let mut spending = self.review.spending.clone();
        let round = self.review.in_round(&self.room, &self.memory, self.review.round);
        let replies = round.ask(&self.cx.lock()?, &mut spending, &[turn.agent], task)?;
        self.review.spending = spending;
        let capped = || Opinion::Unchecked("the budget cap is reached".to_owned());
        let opinion = replies.and_then(|(mut opinions, _)| opinions.pop()).unwrap_or_else(capped);
        let opinion = match (opinion, task) {
            (Opinion::Unchecked(reason), Task::Refresh(_)) => {
                return self.rule(
                    comment,
                    Resolution::Deferred,
                    format!("not refreshed: {reason}"),
                );
            }
            (Opinion::Unchecked(reason), _) => {
                self.console
                    .say(Style::Warning, format!("No answer: {reason}. The comment stands."));
                turn.opinion.clone()
            }
            (Opinion::Pass(reason), Task::Revise(..)) => {
                return self.rule(comment, Resolution::Rejected, format!("withdrawn: {reason}"));
            }
            (Opinion::Comment(new), _) if comment.id().is_some() => {
                Opinion::Comment(Comment { origin: comment.origin.clone(), ..new })
            }
            (opinion, _) => opinion,
        };
        self.replace(Turn { opinion, unanswered: false, carried: false, ..turn.clone() })
    }

    fn present(&mut self, turn: &Turn, comment: &Comment, edited: String) -> Result<Flow> {
        self.show(turn, comment, &edited);
        let mut answers = vec![
            ("accept", Answer::Accept),
            ("reject", Answer::Reject),
            ("revise", Answer::Revise),
            ("park", Answer::Park),
            ("edit", Answer::Edit),
        ];
        answers.extend(comment.is_advisory().then_some(("override", Answer::Override)));
        let all = [("all", Answer::All)];
        let all = if is_tracked_change(comment) { &all[..] } else { &[] };
        loop {
            let (answer, rest) = match self.choose("Your ruling?", &answers, all)? {
                ControlFlow::Continue(answer) => answer,
                ControlFlow::Break(flow) => return Ok(flow),
            };
            let rules = match answer {
                Answer::Accept => !comment.is_advisory(),
                Answer::Revise => turn.exchanges.len() >= MOST_EXCHANGES,
                other => !matches!(other, Answer::Edit),
            };
            if rules {
                self.review.remember();
            }
            match answer {
                Answer::All => return self.accept_all(&comment.speaker()),
                Answer::Revise if matches!(comment.origin, Origin::Imported { .. }) => self.console.say(
                    Style::Warning,
                    "Nobody is here to answer. `park NOTE` keeps your reply for the next Word file, and `edit` opens the text.",
                ),
                Answer::Accept if comment.is_advisory() => self.console.say(
                    Style::Warning,
                    "An advisory comment changes the canon only if you answer `override`.",
                ),
                Answer::Accept | Answer::Override => {
                    self.review.draft = edited;
                    return self.rule(comment, Resolution::Accepted, rest);
                }
                Answer::Reject => return self.rule(comment, Resolution::Rejected, rest),
                Answer::Park => return self.rule(comment, Resolution::Deferred, rest),
                Answer::Edit => return self.edit_draft(),
                Answer::Revise if turn.exchanges.len() >= MOST_EXCHANGES => {
                    let note = format!("unresolved after two exchanges. {rest}");
                    return self.rule(comment, Resolution::Deferred, note.trim().to_owned());
                }
                Answer::Revise => {
                    if let Some(reply) = self.console.long_answer("Your reply", rest, "")? {
                        return self.revise(turn.clone(), comment, reply.trim());
                    }
                }
            }
        }
    }

    /// Accepts each of one person's tracked changes that applies, and leaves the rest in the queue.
    fn accept_all(&mut self, speaker: &str) -> Result<Flow> {
        let (before, mut rest) = (self.review.rulings.len(), std::collections::VecDeque::new());
        for turn in std::mem::take(&mut self.review.queue) {
            if let Opinion::Comment(comment) = &turn.opinion
                && is_tracked_change(comment)
                && comment.speaker() == speaker
                && let Ok(edited) = quotation::apply(&comment.edits, &self.review.draft)
            {
                let (round, resolution) = (self.review.round, Resolution::Accepted);
                self.review.draft = edited;
                self.review.rulings.push(Ruling {
                    round,
                    comment: comment.clone(),
                    resolution,
                    note: String::new(),
                    exchanges: Vec::new(),
                });
            } else {
                rest.push_back(turn);
            }
        }
        self.review.queue = rest;
        let outcome =
            format!("Staged {}.", substrate::count(self.review.rulings.len() - before, "change"));
        self.console.say(Style::Faint, &outcome);
        self.log(EventKind::Ruled, format!("{speaker}: {outcome}"));
        Ok(Flow::Next)
    }

    /// Without a model there is nobody to answer, so the reply is taken as the new wording.
    fn revise(&mut self, mut turn: Turn, comment: &Comment, reply: &str) -> Result<Flow> {
        turn.exchanges.push(Exchange { comment: comment.text.clone(), reply: reply.to_owned() });
        self.log(EventKind::Revise, format!("{}: {reply}", turn.agent));
        match &comment.origin {
            _ if self.room.model(self.cx, turn.agent).is_some() => turn.unanswered = true,
            Origin::Code { blank: Some(Edit { find, replace, .. }) } => {
                let edits = vec![Edit::new(find, format!("{replace}{reply}"))];
                turn.opinion = Opinion::Comment(Comment { edits, ..comment.clone() });
            }
            _ => self
                .console
                .say(Style::Warning, "No model is set to answer. `edit` opens the text."),
        }
        self.replace(turn)
    }

    fn show(&self, turn: &Turn, comment: &Comment, edited: &str) {
        let by_code = matches!(comment.origin, Origin::Code { .. });
        let tags = [
            (comment.is_advisory(), "[advisory] "),
            (by_code, "[found by code, no model] "),
            (matches!(comment.origin, Origin::Report { .. }), "[from the report] "),
            (turn.carried, "[parked earlier] "),
        ];
        let tags: String =
            tags.into_iter().filter_map(|(applies, tag)| applies.then_some(tag)).collect();
        let console = &self.console;
        console.line(0, &Line::of(Style::Warning, tags).then(Style::Strong, &comment.summary));
        console.say(Style::Plain, &comment.text);
        console.gap();
        comment.citations.iter().for_each(|citation| console.citation(citation));
        console.gap();
        console.diff(&self.review.draft, edited);
        if let Origin::Code { blank: Some(Edit { find, replace, .. }) } = &comment.origin
            && comment.edits.is_empty()
        {
            let place = if replace.is_empty() {
                format!("in place of: {find}")
            } else {
                "there.".to_owned()
            };
            console.line(
                2,
                &Line::of(Style::Faint, format!("`revise WORDS` puts your words {place}")),
            );
        }
        console.gap();
    }

    fn rule(&mut self, comment: &Comment, resolution: Resolution, note: String) -> Result<Flow> {
        let exchanges =
            self.review.queue.pop_front().map(|turn| turn.exchanges).unwrap_or_default();
        let ruling = Ruling {
            round: self.review.round,
            comment: comment.clone(),
            resolution,
            note,
            exchanges,
        };
        let outcome = match resolution {
            _ if ruling.is_override() => "Staged, by your override.",
            _ if ruling.is_delta() => "Staged.",
            Resolution::Accepted => "Noted; it has no edit to stage.",
            Resolution::Rejected => "Rejected; it will not come back.",
            Resolution::Deferred => "Parked until the next review of this artifact.",
        };
        let note =
            if ruling.note.is_empty() { String::new() } else { format!(" ({})", ruling.note) };
        self.console.say(Style::Faint, format!("{outcome}{note}"));
        self.log(
            EventKind::Ruled,
            format!("{}: {}. {outcome}{note}", comment.speaker(), comment.summary),
        );
        self.review.rulings.push(ruling);
        Ok(Flow::Next)
    }

    fn silence(&mut self, agent: Agent, how: &str, reason: &str) -> Result<Flow> {
        self.console.say(Style::Plain, format!("[{how}] {reason}"));
        self.review.silent.push((agent, how.to_owned()));
        self.review.queue.pop_front();
        Ok(Flow::Next)
    }

    fn replace(&mut self, turn: Turn) -> Result<Flow> {
        self.review.queue.pop_front();
        self.review.queue.push_front(turn);
        Ok(Flow::Next)
    }
}

fn is_tracked_change(comment: &Comment) -> bool {
    matches!(comment.origin, Origin::Imported { .. }) && !comment.edits.is_empty()
}
