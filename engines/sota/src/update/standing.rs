//! The report as the user left it: whose each sentence is, and which sections the changes touch.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::{say, text::one_line};

use super::placement::Placement;
use crate::{
    chapter::{self, Block, Edit, Kind, Part},
    cite::marks,
    edition::Edition,
    examine::{Checker, Examined, Voice},
    plan::Checked,
    wording,
    work::Work,
    write::{drafts::Task, rounds::Unusable, tidy},
};

pub struct Standing<'a> {
    pub text: &'a str,
    pub checked: &'a Checked,
    pub edition: &'a Edition,
    pub checker: Checker<'a>,
    pub blocks: Vec<Block>,
    pub parts: Vec<Part<'a>>,
    placement: &'a Placement,
}

/// A section to revise. Its task has only the works that are new to it, or have changed.
pub struct Revision<'a> {
    pub task: Task<'a>,
    pub range: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Sound,
    /// The user wrote or changed it.
    Owners,
    SourceChanged,
    SourceRemoved,
}

#[derive(Deserialize, JsonSchema)]
pub struct Rewrite {
    /// Its number: 3 for S3.
    sentence: usize,
    /// Empty to remove it.
    text: String,
}

impl<'a> Standing<'a> {
    pub fn new(text: &'a str, placement: &'a Placement, edition: &'a Edition) -> Self {
        let checked = &placement.checked;
        let checker = Checker::of_chapter(checked, edition.references(text, &checked.works));
        Self {
            text,
            checked,
            edition,
            checker,
            blocks: chapter::blocks(text),
            parts: chapter::parts(text),
            placement,
        }
    }

    pub fn has_changed(&self, work: &Work) -> bool {
        work.files.first().is_some_and(|file| self.placement.changes.changed.contains(file))
    }

    pub fn state(&self, sentence: &Range<usize>) -> State {
        let sentence = &self.text[sentence.clone()];
        let citations = marks::all(sentence).into_iter().flat_map(|mark| mark.citations);
        // A name in brackets that no work has was never a citation.
        let citations = citations.filter(|citation| !matches!(citation.id, marks::Id::Form(_)));
        let works: Option<Vec<_>> =
            citations.map(|citation| self.checker.work(&citation.id)).collect();
        match works {
            _ if !self.edition.owns(sentence) => State::Owners,
            None => State::SourceRemoved,
            Some(works) if works.iter().any(|work| self.has_changed(work)) => State::SourceChanged,
            Some(_) => State::Sound,
        }
    }

    pub fn blocks_in(&self, range: &Range<usize>) -> impl Iterator<Item = &Block> {
        let range = range.clone();
        self.blocks.iter().filter(move |block| range.contains(&block.range.start))
    }

    pub fn sentences_in(&self, range: &Range<usize>) -> Vec<Range<usize>> {
        self.blocks_in(range)
            .flat_map(|block| block.sentences(self.text, self.checked.plan.grammar()))
            .collect()
    }

    /// Where a section stands. In a language that is not built in, the closing one follows the matrix.
    fn range_of(&self, task: &Task, number: usize) -> Option<Range<usize>> {
        let named = chapter::part_named(
            &self.parts,
            &task.dimension.name,
            (!task.is_closing()).then_some(number),
        );
        let after_matrix = || {
            let has_table =
                |part: &&Part| self.blocks_in(&part.range).any(|b| matches!(b.kind, Kind::Row(_)));
            let is_foreign =
                task.is_closing() && wording::language(&self.checked.plan.language).is_none();
            let next =
                self.parts.iter().skip_while(|part| !has_table(part)).nth(1).filter(|_| is_foreign);
            next.filter(|part| !self.checker.works_in(&self.text[part.range.clone()]).is_empty())
        };
        named.or_else(after_matrix).map(|part| part.range.clone())
    }

    pub fn revisions(&self, tasks: Vec<Task<'a>>) -> Vec<Revision<'a>> {
        let mut revisions = Vec::new();
        for (at, mut task) in tasks.into_iter().enumerate() {
            let range = self.range_of(&task, at + 1);
            let text = range.clone().map_or("", |range| &self.text[range]);
            let (cited, is_closing, id) =
                (self.checker.works_in(text), task.is_closing(), task.dimension.id.clone());
            let is_new = |work: &Work| {
                let mut was = work.files.iter().filter_map(|file| self.edition.sources.get(file));
                let mut placed =
                    self.placement.placed.iter().filter(|(file, _)| work.files.contains(file));
                // With no edition to say what the user has added to the plan, only this update's works are.
                match self.edition.sources.is_empty() {
                    true => placed.any(|(_, places)| is_closing || places.contains(&at)),
                    false => !was.any(|source| is_closing || source.dimensions.contains(&id)),
                }
            };
            task.works.retain(|work| {
                if cited.contains(work) { self.has_changed(work) } else { is_new(work) }
            });
            let Some(range) = range else {
                if !task.works.is_empty() && !is_closing {
                    say(format!(
                        "The report has no section “{}”, so nothing was added to it.",
                        task.dimension.name
                    ));
                }
                continue;
            };
            let states: Vec<_> =
                self.sentences_in(&range).iter().map(|at| self.state(at)).collect();
            if !task.works.is_empty() || states.contains(&State::SourceRemoved) {
                revisions.push(Revision { task, range });
            }
        }
        revisions
    }

    /// A text of the report with its works cited by name, as a model knows them.
    pub fn by_name(&self, text: &str) -> String {
        let body = &text[..marks::items(text).first().map_or(text.len(), |item| item.range.start)];
        marks::rewrite(body, |mark, _| {
            let names = mark.citations.iter().map(|citation| {
                citation.naming(
                    self.checker
                        .work(&citation.id)
                        .map_or("a source that is gone", |work| &work.form),
                )
            });
            Some(format!("[{}]", names.collect::<Vec<_>>().join("; ")))
        })
    }

    /// Some of the report for a model, with its blocks and sentences numbered.
    pub fn numbered(&self, range: &Range<usize>) -> String {
        let (mut lines, mut numbers) = (Vec::new(), 1..);
        for (number, block) in (1..).zip(self.blocks_in(range)) {
            lines.push(match block.kind {
                Kind::Heading(_) => format!("\nP{number} ### {}", &self.text[block.range.clone()]),
                _ => format!("\nP{number}"),
            });
            for (sentence, number) in
                block.sentences(self.text, self.checked.plan.grammar()).iter().zip(&mut numbers)
            {
                let note = match self.state(sentence) {
                    State::Sound => "",
                    State::Owners => " (the researcher's)",
                    State::SourceChanged => " (source changed)",
                    State::SourceRemoved => " (source removed)",
                };
                lines.push(format!(
                    "  S{number}{note}: {}",
                    one_line(&self.by_name(&self.text[sentence.clone()]))
                ));
            }
        }
        lines.join("\n").trim_start().to_owned()
    }

    /// The edits that a model asks for among the sentences of [`Self::numbered`].
    pub fn rewritten(
        &self,
        range: &Range<usize>,
        rewrites: &[Rewrite],
        checker: &Checker<'a>,
        examined: &mut Examined<'a>,
    ) -> Result<Vec<Edit>, Unusable> {
        let (sentences, mut edits) = (self.sentences_in(range), Vec::new());
        for Rewrite { sentence: number, text } in rewrites {
            let at = number
                .checked_sub(1)
                .and_then(|at| sentences.get(at))
                .ok_or(Unusable::Unknown('S', *number))?;
            if self.state(at) == State::Owners {
                return Err(Unusable::Owners(*number));
            }
            let text = tidy::inline(&one_line(text));
            if text.is_empty() {
                edits.push(Edit::remove(self.text, at));
            } else if text != one_line(&self.by_name(&self.text[at.clone()])) {
                // The sentence before it in its paragraph, if there is one.
                let is_near =
                    |before: &&Range<usize>| !self.text[before.end..at.start].contains("\n\n");
                let before = sentences[..number - 1]
                    .last()
                    .filter(is_near)
                    .map_or("", |at| &self.text[at.clone()]);
                examined.extend(checker.sentence(&text, before, Voice::Frame));
                edits.push(Edit { range: at.clone(), text });
            }
        }
        Ok(edits)
    }

    /// Removes the engine's sentences and rows that rest on removed works alone and have no edit.
    pub fn without_removed(&self, edits: &[Edit]) -> Vec<Edit> {
        let is_edited = |at: &Range<usize>| {
            edits.iter().any(|e| e.range.start < at.end && at.start < e.range.end)
        };
        let mut gone = self.sentences_in(&(0..self.text.len()));
        gone.retain(|at| {
            self.state(at) == State::SourceRemoved
                && self.checker.works_in(&self.text[at.clone()]).is_empty()
                && !is_edited(at)
        });
        // Neighbours go as one, so that no space is left between them.
        let runs = gone.chunk_by(|a, b| self.text[a.end..b.start].trim_matches(' ').is_empty());
        runs.map(|run| Edit::remove(self.text, &(run[0].start..run[run.len() - 1].end))).collect()
    }
}
