//! The edits to the introduction, whose scope has changed, and the matrix's rows for new works.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::{
    Locked, Result,
    model::{self, Prompt, Request, fence},
    say,
};

use super::{
    reviser::flagged,
    standing::{Rewrite, Standing, State},
};
use crate::{
    chapter::{self, Edit, Kind},
    examine::{Examined, Judge, Kind as Fault},
    roles, wording,
    work::Work,
    write::{
        assembler::{Assembler, Row, without_rejected},
        extract, frame,
        rounds::{self, Brief, Draft, Unusable},
    },
};

const PROMPT: Prompt =
    Prompt::new("frame-updater.md", include_str!("../../prompts/frame-updater.md"));

#[derive(Deserialize, JsonSchema)]
struct Changes {
    rewrites: Vec<Rewrite>,
    rows: Vec<Row>,
}

struct Matrix {
    header: Vec<String>,
    range: Range<usize>,
}

/// `revised` is the report with its sections revised and its works cited by name.
pub fn edits(
    cx: &Locked,
    judge: &Judge,
    unit: &str,
    standing: &Standing,
    revised: &str,
    is_map: bool,
) -> Result<Vec<Edit>> {
    let (checked, plan) = (standing.checked, &standing.checked.plan);
    let parts = chapter::parts(revised);
    let sections = (1..).zip(&plan.dimensions).map(|(number, dimension)| {
        chapter::part_named(&parts, &dimension.name, Some(number))
            .map_or("", |part| &revised[part.range.clone()])
    });
    let sections: Vec<_> = sections.collect();
    let (was, now) = (
        standing.checker.works_in(standing.text),
        Vec::from_iter(checked.cited_in(&sections.join("\n\n"))),
    );
    let mut new: Vec<_> = now.iter().copied().filter(|work| !was.contains(work)).collect();
    let has_lost = standing
        .sentences_in(&(0..standing.text.len()))
        .iter()
        .any(|at| standing.state(at) == State::SourceRemoved);
    if new.is_empty() && !has_lost {
        return Ok(Vec::new());
    }
    let matrix = matrix(standing);
    if matrix.is_none() && !std::mem::take(&mut new).is_empty() {
        say("The report has no matrix with a column for each dimension, so no row was added.");
    }
    let opening = standing.parts.first().filter(|part| !part.heading.starts_with(char::is_numeric));
    let introduction = opening.map_or(0..0, |part| part.range.clone());

    let (mut edits, rows) = if is_map || cx.model_for(roles::ASSEMBLER).is_none() {
        let row = |work: &&Work| {
            extract::row(work, plan, |at| checked.cited_in(sections[at]).any(|w| w == *work))
        };
        (scope_of_map(standing, &introduction, &now), new.iter().map(row).collect())
    } else {
        let assembler = Assembler::new(checked, &sections);
        let briefs = [Framer {
            unit,
            standing,
            assembler,
            introduction,
            matrix: matrix.as_ref(),
            new: &new,
        }];
        let mut drafts = model::all(rounds::write(cx, judge, &briefs, &|| Ok(()))?)?;
        let Draft { value: (edits, rows), examined } = drafts.remove(0);
        (flagged(standing, edits, &examined), without_rejected(rows, &examined))
    };
    let lines = rows.iter().map(|row| format!("\n{}", frame::line(row)));
    edits.extend(matrix.map(|matrix| Edit::insert(matrix.range.end, lines.collect())));
    Ok(edits)
}

/// The last table that has a column for each dimension.
fn matrix(standing: &Standing) -> Option<Matrix> {
    let tables = standing.blocks.chunk_by(|_, next| matches!(next.kind, Kind::Row(_)));
    tables.rev().find_map(|table| match (&table[0].kind, &table[1..]) {
        (Kind::Header(header), [.., last])
            if header.len() == standing.checked.plan.dimensions.len() + 1 =>
        {
            Some(Matrix { header: header.clone(), range: table[0].range.start..last.range.end })
        }
        _ => None,
    })
}

/// Renews the paragraphs that count and name a map's works, unless the user has changed them.
fn scope_of_map(standing: &Standing, introduction: &Range<usize>, quoted: &[&Work]) -> Vec<Edit> {
    let (fresh, wording) = (
        extract::introduction(standing.checked, quoted),
        wording::of(&standing.checked.plan.language),
    );
    let edit = |sentence: &str| {
        let opening = sentence.split('{').next()?;
        let block = standing
            .blocks_in(introduction)
            .find(|block| standing.text[block.range.clone()].starts_with(opening))?;
        let is_ours =
            standing.sentences_in(&block.range).iter().all(|at| standing.state(at) == State::Sound);
        is_ours.then(|| {
            match fresh.split("\n\n").find(|paragraph| paragraph.starts_with(opening)) {
                Some(text) => Edit { range: block.range.clone(), text: text.to_owned() },
                None => Edit::remove(standing.text, &block.range),
            }
        })
    };
    [wording.map_introduction, wording.map_left_out].into_iter().filter_map(edit).collect()
}

struct Framer<'a> {
    unit: &'a str,
    standing: &'a Standing<'a>,
    assembler: Assembler<'a>,
    introduction: Range<usize>,
    matrix: Option<&'a Matrix>,
    /// The works that need a row.
    new: &'a [&'a Work],
}

impl<'a> Brief<'a> for Framer<'a> {
    type Reply = Changes;
    type Value = (Vec<Edit>, Vec<Vec<String>>);

    fn request(&self, cx: &Locked, task: &str) -> Result<Request> {
        let (standing, plan) = (self.standing, &self.standing.checked.plan);
        let new: Vec<_> = self.new.iter().map(|work| format!("[{}]", work.form)).collect();
        let values = [
            ("topic", &*plan.subject()),
            ("language", &plan.language),
            ("works", &self.assembler.works.len().to_string()),
            ("years", &self.assembler.years),
            ("new", &if new.is_empty() { "none".to_owned() } else { new.join(", ") }),
        ];
        let matrix =
            self.matrix.map(|matrix| standing.by_name(&standing.text[matrix.range.clone()]));
        let introduction = fence("The introduction", &standing.numbered(&self.introduction));
        let user = format!(
            "{introduction}\n\n{}\n\n{task}",
            fence("The matrix", &matrix.unwrap_or_default())
        );
        let request =
            Request::new(self.unit, roles::ASSEMBLER, user).system(cx.prompt(&PROMPT, &values)?);
        self.assembler.with_material(cx, request.about(plan.place.slug()))
    }

    fn read(&self, changes: Changes) -> Result<Draft<'a, Self::Value>, Unusable> {
        let (mut examined, checker) = (Examined::default(), &self.assembler.checker);
        let edits = self.standing.rewritten(
            &self.introduction,
            &changes.rewrites,
            checker,
            &mut examined,
        )?;
        // What is rewritten here gives the scope, and cites nothing.
        examined.findings.retain(|finding| finding.kind != Fault::Uncited);
        let rows = self.matrix.filter(|_| !self.new.is_empty());
        let rows =
            rows.map(|matrix| self.assembler.rows(&changes.rows, &matrix.header, &mut examined));
        Ok(Draft { value: (edits, rows.transpose()?.unwrap_or_default()), examined })
    }
}
