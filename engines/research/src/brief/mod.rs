//! The evidence brief: a paper made only of its sources' own sentences, with no model.
//!
//! The sources are read into [`lines`], less those that their [`stance`] disowns. [`worth`] weighs
//! each, [`quotables`] picks the few that can travel, [`select`] joins those and the best others into
//! passages, and [`themes`] arranges them. Nothing here does I/O.

pub mod grammar;
mod lines;
mod quotables;
mod render;
mod select;
pub mod stance;
#[cfg(test)]
pub mod tests;
mod themes;
mod worth;

use substrate::Result;

use crate::dossier::Dossier;
use crate::gates::Profile;
use crate::gather::{Question, encoder::Nearness};

/// What to write.
pub struct Assignment<'a> {
    pub title: &'a str,
    /// The title, or the same in the sources' words.
    pub topic: &'a str,
    /// The operator's note on what matters, or empty.
    pub note: &'a str,
    pub date: &'a str,
    pub authors: &'a [String],
    pub profile: Profile,
}

/// The paper's Markdown. Thin sources give a thin paper, which the gates then refuse.
pub fn write(assignment: &Assignment, dossier: &Dossier, nearness: Nearness) -> Result<String> {
    let subject = worth::Subject::new(assignment.topic, assignment.note, dossier);
    let read = |(at, source)| lines::read(at, source, &subject.keywords);
    let mut lines = subject.weigh(dossier.sources.iter().enumerate().map(read));
    if let Some(question) = Question::of(assignment.topic, assignment.note) {
        worth::answer(&mut lines, &question, dossier);
    }
    worth::refine(&mut lines, nearness)?;
    let mut quotables = quotables::choose(&lines, assignment.topic, dossier);
    let (summary, body) = select::passages(&lines, &subject.title, &quotables, dossier);
    let printed = || summary.iter().chain(&body).copied().flatten();
    quotables.retain(|quotable| printed().any(|line| std::ptr::eq(line, *quotable)));
    let themes = themes::arrange(body, &lines, dossier);
    Ok(render::paper(assignment, dossier, &summary, &themes, &quotables))
}
