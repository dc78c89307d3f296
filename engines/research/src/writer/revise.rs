//! The pass over the whole paper, which removes repeats, explains terms and mends the joins. It is
//! also how the writer answers the operator's own check.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::Result;
use substrate::model::{Prompt, estimate_tokens, fence};

use super::manuscript::{Cut, Manuscript, Section};
use super::repair::Fix;
use super::reply::sentences;
use super::{STYLE, Writer};

const PROMPT: Prompt = Prompt::new("revise.md", include_str!("../../prompts/revise.md"));

#[derive(Deserialize, JsonSchema)]
struct Revision {
    #[serde(default)]
    edits: Vec<Fix>,
    /// The numbers of the sentences to print as Quotables.
    #[serde(default)]
    quotables: Vec<usize>,
}

impl Writer<'_> {
    /// Returns what it cut, or `None` if the model has no room for the whole paper.
    pub fn revise(
        &self,
        manuscript: &mut Manuscript,
        complaint: Option<&str>,
    ) -> Result<Option<Vec<Cut>>> {
        let mut before = vec![0];
        for section in &manuscript.sections {
            before.push(before[before.len() - 1] + section.sentences().count());
        }
        let sections = manuscript.sections.iter().zip(&before).map(|(one, n)| one.numbered(n + 1));
        let paper = fence("The paper", &Vec::from_iter(sections).join("\n\n"));
        let complaint = complaint.map_or(String::new(), |text| {
            let order = "The paper has been through this pass already. Now the publisher's own check refuses it. Change only what answers that.";
            format!("{order}\n\n{}", fence("What the check printed", text))
        });
        let build = |paper: &str| -> Result<_> {
            let values =
                [("plan", &*self.plan(manuscript)), ("paper", paper), ("complaint", &complaint)];
            let request = self.request(self.cx.prompt(&PROMPT, &values)?).label("whole paper");
            Ok(request.system(self.cx.prompt(&STYLE, &[])?).max_output_tokens(super::LONG_REPLY))
        };
        if estimate_tokens(&paper) > self.cx.room(&build("")?)? {
            return Ok(None);
        }
        let Revision { edits, quotables } =
            self.cx.ask(&build(&paper)?.attempt(manuscript.round))?.value;
        if !quotables.is_empty() {
            let all = manuscript.sections.iter_mut().flat_map(Section::sentences_mut);
            (1..).zip(all).for_each(|(number, one)| one.quotable = quotables.contains(&number));
        }
        let mut edits: HashMap<_, _> =
            edits.into_iter().map(|fix| (fix.sentence, fix.replacement)).collect();
        Ok(Some(manuscript.edit(|section, number, old| {
            let mut new = sentences(edits.remove(&(before[section] + number))?);
            new.iter_mut().for_each(|sentence| sentence.quotable |= old.quotable);
            Some(new)
        })))
    }
}
