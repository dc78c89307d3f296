//! Phase 1: the structure offer, and the author's answer to it.

use std::ops::ControlFlow;

use substrate::{Result, count};

use super::{Flow, Session, saved::Step};
use crate::{console::Style, events::EventKind, room::offer, trace::StructureAnswer};

#[derive(Clone, Copy)]
enum Answer {
    Accept,
    Adjust,
    Override,
    Skip,
}

const ANSWERS: [(&str, Answer); 4] = [
    ("accept", Answer::Accept),
    ("adjust", Answer::Adjust),
    ("override", Answer::Override),
    ("skip", Answer::Skip),
];

impl Session<'_> {
    pub(super) fn make_offer(&mut self) -> Result<Flow> {
        let mut spending = self.review.spending.clone();
        let offer =
            offer::make(&self.cx.lock()?, &self.room, &mut spending, &self.review.material())?;
        let review = &mut self.review;
        review.structure.previous =
            review.structure.adjustments.last().map(|_| review.offer.text.clone());
        (review.offer, review.spending) = (offer, spending);
        self.go(Step::Structure)
    }

    pub(super) fn structure(&mut self) -> Result<Flow> {
        self.enter(1);
        self.show_offer();
        let (answer, text) = loop {
            let (answer, rest) = match self.choose("Take this structure?", &ANSWERS, &[])? {
                ControlFlow::Continue(answer) => answer,
                ControlFlow::Break(flow) => return Ok(flow),
            };
            let review = &mut self.review;
            match answer {
                Answer::Accept => break (StructureAnswer::Accept, review.offer.text.clone()),
                Answer::Adjust => {
                    if let Some(note) = self.console.long_answer("Your note", rest, "")? {
                        review.structure.adjustments.push(note.trim().to_owned());
                        self.log(EventKind::Adjusted, note);
                        return self.go(Step::MakeOffer);
                    }
                }
                Answer::Override => {
                    if let Some(text) =
                        self.console.long_answer("Your text", rest, &review.offer.text)?
                    {
                        break (StructureAnswer::Override, format!("{}\n", text.trim_end()));
                    }
                }
                Answer::Skip => {
                    match [&review.base, &review.input].into_iter().find(|t| !t.trim().is_empty()) {
                        Some(text) => break (StructureAnswer::Skip, text.clone()),
                        None => self.console.say(Style::Warning, "There is no text to keep yet."),
                    }
                }
            }
        };
        let review = &mut self.review;
        (review.draft, review.structure.answer, review.structure.previous) =
            (text, Some(answer), None);
        self.log(EventKind::Structured, answer.word());
        self.go(Step::FetchComments)
    }

    fn show_offer(&self) {
        let (review, console) = (&self.review, &self.console);
        let text = &review.offer.text;
        console.say(Style::Plain, &review.offer.basis);
        match &review.structure.previous {
            Some(previous) => console.diff(previous, text),
            None if *text == review.base || *text == review.input => {
                console.say(
                    Style::Faint,
                    format!("{}.", count(substrate::text::word_count(text), "word")),
                );
                if !review.base.is_empty() {
                    console.diff(&review.base, text);
                }
            }
            None => console.document(text),
        }
    }
}
