//! The evidence brief: a paper made only of its sources' own sentences, with no model.
//!
//! The sources are read into [`lines`], less those that their [`stance`] disowns. [`worth`] weighs
//! each, [`select`] joins the best into passages, [`themes`] arranges those, and [`quotables`] picks
//! the few that can travel. Nothing here does I/O.

mod grammar;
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
use crate::gather::encoder::Nearness;
pub use lines::is_whole;

/// What to write.
pub struct Assignment<'a> {
    pub title: &'a str,
    /// The operator's note on what matters, or empty.
    pub note: &'a str,
    pub date: &'a str,
    pub authors: &'a [String],
    pub profile: Profile,
}

/// The paper's Markdown. Thin sources give a thin paper, which the gates then refuse.
pub fn write(assignment: &Assignment, dossier: &Dossier, nearness: Nearness) -> Result<String> {
    let subject = worth::Subject::new(assignment.title, assignment.note, dossier);
    let mut lines = subject
        .weigh(dossier.sources.iter().enumerate().map(|(at, source)| lines::read(at, source)));
    worth::refine(&mut lines, nearness)?;
    let (summary, body) = select::passages(&lines, &subject.title, dossier);
    let themes = themes::arrange(body, &lines, dossier);
    let printed = summary.iter().chain(themes.iter().flat_map(|theme| &theme.passages));
    let quotables = quotables::choose(printed.copied().flatten(), assignment.title, dossier);
    Ok(render::paper(assignment, dossier, &summary, &themes, &quotables))
}
