//! Writing the review of an approved plan: sections, then assembly, then citations and the file.

pub mod assembler;
pub mod drafts;
pub mod evidence;
pub mod extract;
pub mod frame;
pub mod report;
pub mod rounds;
mod synthesizer;
pub mod tidy;

use std::path::Path;

use drafts::{Drafts, EXTRACTIVE, Outcome, Section, Task};
use report::Summary;
use substrate::{Error, ErrorKind, Event, Locked, Result, files, model, quote, say};

use crate::{
    config::Config,
    edition::Edition,
    events::Logged,
    examine::Judge,
    paths::{report_at, shown},
    plan::{Checked, file::PlanFile},
    reviews::{Reviews, Written},
    roles,
};

pub fn has_writer(cx: &substrate::View) -> bool {
    cx.model_for(roles::SYNTHESIZER).is_some()
}

/// Takes a plan from wherever an earlier run stopped to the finished report.
pub fn run(cx: &Locked, file: &PlanFile, config: &Config) -> Result<Summary> {
    let (place, style) = (&file.place, config.citation_style);
    let _folder = cx.lock_folder(place.folder())?;
    cx.attempt(place.slug(), &file.digest(), || {
        // A plan with a fault of its own uses its attempts, so that those behind it get their turn.
        let its_own = |error: Error| error.with_kind(ErrorKind::BadItem);
        let checked = Checked::new(cx, file.plan()?).map_err(its_own)?;
        checked.warnings.iter().for_each(|warning| say(format!("Skipped {warning}")));
        let folder = checked.plan.destination.parent().unwrap_or(place.folder());
        crate::paths::check_writable(folder).map_err(|error| {
            let plan = shown(place.path());
            its_own(error)
                .hint(format!("set another `output_destination` in {plan}, and approve it again"))
        })?;
        let judge = Judge::new(cx, place, config)?;
        let run = Run { cx, file, checked: &checked, judge: &judge };

        run.may_go_on()?;
        let writer = cx.model_for(roles::SYNTHESIZER).map(|model| model.to_string());
        let tasks = Task::all(&checked, writer.as_deref());
        let sections = run.sections(&tasks)?;
        run.may_go_on()?;
        let dimensions = &sections[..checked.plan.dimensions.len()];
        let is_map = sections.iter().all(|section| section.writer == EXTRACTIVE);
        let frame = if is_map || cx.model_for(roles::ASSEMBLER).is_none() {
            extract::frame(&checked, dimensions)
        } else {
            let texts: Vec<_> = dimensions.iter().map(|s| s.text().unwrap_or_default()).collect();
            assembler::frame(cx, &judge, &checked, &texts)?
        };
        let replaced = run.may_go_on()?;
        let output = report::build(&checked, &tasks, &sections, &frame, style, cx.now());
        let mut edition = Edition::of(cx, place)?;
        edition.describe(&checked, &output.bibliography);
        cx.update(|change| {
            let summary = output.save(change, &checked, edition, replaced.as_deref(), cx.now())?;
            Reviews::change(change, place, |review| {
                (review.replacing, review.redoing) = (None, None);
                let failed = summary.failures.clone();
                review.written = Some(Written { plan: file.digest(), style, failed });
            })?;
            change.log(Event::new(Logged::Wrote, place.slug(), summary.lines().join(" ")));
            judge.finish(change)?;
            model::finish_calls(change, place.slug()).map(|()| summary)
        })
    })
}

/// Forgets written sections, so that the next run writes them anew: all, the failed ones, or one.
pub fn forget(
    change: &mut substrate::Transaction,
    place: &crate::plan::Place,
    which: Forget,
) -> Result<()> {
    let mut drafts = Drafts::load(change, place)?;
    drafts.sections.retain(|section| match which {
        Forget::All => false,
        Forget::Failed => section.text().is_some(),
        Forget::Named(name) => section.dimension != name,
    });
    drafts.save(change, place)?;
    model::ask_afresh(change, place.slug())
}

#[derive(Clone, Copy)]
pub enum Forget<'a> {
    All,
    Failed,
    Named(&'a str),
}

struct Run<'a> {
    cx: &'a Locked<'a>,
    file: &'a PlanFile,
    checked: &'a Checked,
    judge: &'a Judge<'a>,
}

impl Run<'_> {
    /// Checks that the plan is still the approved one, and returns the report that may be replaced.
    fn may_go_on(&self) -> Result<Option<Vec<u8>>> {
        let place = &self.file.place;
        let review = self.cx.load::<Reviews>()?.get(place);
        let digest = self.file.digest();
        if PlanFile::read(place)?.digest() != digest || !review.is_approved(&digest) {
            return Err(review.not_approved(place));
        }
        let destination = &self.checked.plan.destination;
        let existing = report_at(destination)?;
        if existing.as_ref().is_some_and(|bytes| review.replacing != Some(files::digest(bytes))) {
            return Err(needs_force(destination, place.slug()));
        }
        Ok(existing)
    }

    /// Phase 1. It returns only when every dimension has a section or has failed.
    fn sections(&self, tasks: &[Task]) -> Result<Vec<Section>> {
        let (cx, plan) = (self.cx, &self.checked.plan);
        let saved = cx.load_at::<Drafts>(plan.place.stored("drafts"))?.unwrap_or_default();
        let mut sections: Vec<_> = tasks.iter().map(|task| saved.section(task)).collect();
        let open: Vec<_> = (0..tasks.len()).filter(|&at| sections[at].is_none()).collect();
        let open_tasks: Vec<_> = open.iter().map(|&at| &tasks[at]).collect();
        let outcomes = if has_writer(cx) {
            synthesizer::write(cx, self.judge, self.checked, &open_tasks, &|| {
                self.may_go_on().map(drop)
            })?
        } else {
            open_tasks.iter().map(|task| Ok(extract::section(plan, task))).collect()
        };

        let (mut waits, mut events) = (Vec::new(), Vec::new());
        for (at, outcome) in open.into_iter().zip(outcomes) {
            match outcome {
                Ok(outcome) => {
                    events.push(outcome.event(plan.place.slug(), &tasks[at].dimension.id));
                    sections[at] = Some(tasks[at].finish(outcome));
                }
                Err(error) => waits.push(Err::<(), _>(error)),
            }
        }
        let failure = |section: &Option<Section>| match &section.as_ref()?.outcome {
            Outcome::Failed(reason) => Some(reason.clone()),
            Outcome::Written { .. } => None,
        };
        if let Some(reasons) =
            sections[..plan.dimensions.len()].iter().map(failure).collect::<Option<Vec<_>>>()
        {
            cx.update(|change| forget(change, &plan.place, Forget::All))?;
            let first = reasons.first().map_or("", String::as_str);
            return Err(Error::bad_item(format!("every dimension failed; the first: {first}"))
                .hint(format!(
                    "check the model or the plan, then run `sota run {}`",
                    quote(plan.place.slug())
                )));
        }
        if !events.is_empty() {
            cx.update(|change| {
                for (task, section) in tasks.iter().zip(&sections).filter(|_| !waits.is_empty()) {
                    if let Some(section) = section {
                        let text =
                            section.file(&task.dimension, section.text().unwrap_or_default());
                        change.write(plan.place.cache().join(task.dimension.file_name()), text);
                    }
                }
                events.into_iter().for_each(|event| change.log(event));
                Drafts { sections: sections.iter().flatten().cloned().collect() }
                    .save(change, &plan.place)
            })?;
        }
        model::all(waits)?;
        Ok(sections.into_iter().flatten().collect())
    }
}

pub fn needs_force(report: &Path, slug: &str) -> Error {
    Error::attention(format!("the report {} exists", shown(report)))
        .hint(format!("`sota update {0}` adds new sources and keeps your edits; to write it anew, add --force to `sota run {0}`", quote(slug)))
}
