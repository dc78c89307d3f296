//! A paper written by a model: its [`findings`], an [`outline`], a [`draft`] and a pass to [`revise`]
//! it, then [`review`] and [`repair`] in rounds, and [`confirm`] before it ships.
//!
//! The model gives sentences and the ids of [`passages`], and never Markdown. Code keeps them in
//! a [`Manuscript`] and [`render`]s the paper, so a footnote can only be a source of the dossier.

mod carry;
mod confirm;
mod draft;
mod findings;
mod manuscript;
mod outline;
mod passages;
mod render;
mod repair;
mod reply;
mod review;
mod revise;

use substrate::model::{Prompt, Request, fence};
use substrate::{Locked, Result};

use crate::config::Config;
use crate::dossier::Dossier;
use crate::roadmap::Entry;
pub use findings::Notebook;
pub use manuscript::{Cut, Form, Manuscript};
use manuscript::{Purpose, Section};
use passages::Library;

pub const ROLE: &str = crate::config::WRITER;
/// Rounds of repair that a paper gets.
pub const ROUNDS: u32 = 3;
/// In tokens: a section of 1,200 words with its table, as JSON.
const LONG_REPLY: usize = 8_192;
const STYLE: Prompt = Prompt::new("style.md", include_str!("../../prompts/style.md"));

/// The model at work on one paper.
pub struct Writer<'a> {
    cx: &'a Locked<'a>,
    config: &'a Config,
    entry: &'a Entry,
    library: Library<'a>,
}

impl<'a> Writer<'a> {
    pub fn new(
        cx: &'a Locked<'a>,
        config: &'a Config,
        entry: &'a Entry,
        dossier: &'a Dossier,
    ) -> Self {
        Self { cx, config, entry, library: Library::new(&dossier.sources) }
    }

    fn request(&self, text: String) -> Request {
        Request::new(self.entry.slug.as_str(), ROLE, text).tries(3)
    }

    /// A request about one section, with as many of the `wanted` passages as fit.
    fn section_request(
        &self,
        prompt: &Prompt,
        manuscript: &Manuscript,
        section: &Section,
        values: &[(&str, &str)],
        wanted: &[usize],
    ) -> Result<Request> {
        let (plan, style) = (self.plan(manuscript), self.cx.prompt(&STYLE, &[])?);
        let build = |passages: &str| -> Result<Request> {
            let common = [("plan", &*plan), ("heading", &section.heading), ("passages", passages)];
            let text = self.cx.prompt(prompt, &[&common, values].concat())?;
            Ok(self
                .request(text)
                .system(&style)
                .label(&section.heading)
                .max_output_tokens(LONG_REPLY))
        };
        let room = self.cx.room(&build("")?)?;
        let fit = substrate::model::fit(
            wanted.iter().map(|&at| self.library.exhibit(at).to_string()),
            room,
        );
        let shown: Vec<usize> = fit.kept.iter().map(|&at| wanted[at]).collect();
        let request = build(&self.library.show(&shown))?;
        Ok(fit.note().into_iter().fold(request, Request::left_out))
    }

    fn plan(&self, manuscript: &Manuscript) -> String {
        let sections = manuscript.sections.iter().skip(1);
        let lines: String =
            sections.map(|section| format!("\n- {}: {}", section.heading, section.aim)).collect();
        let title = manuscript.line(Form::Title).unwrap_or(&self.entry.title);
        let thesis = &manuscript.thesis;
        fence("The paper's plan", &format!("Title: {title}\nThesis: {thesis}\nSections:{lines}"))
    }
}
