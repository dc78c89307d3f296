//! `update`: brings a report into line with its corpus, and leaves every word of the user's alone.
//!
//! A model never returns the user's text. It names what to add and which of the engine's own
//! sentences to change, and code makes those edits. References keep their numbers.

mod framing;
mod placement;
mod references;
mod reviser;
mod standing;

use std::path::PathBuf;

use placement::Placement;
use serde_json::json;
use standing::{Revision, Standing};
use substrate::{
    Context, Error, Event, Locked, Reply, Result, files, model, quote, say, text::front_matter,
};

use crate::{
    chapter::{self, Edit},
    cite::Style,
    config::Config,
    edition::Edition,
    events::Logged,
    examine::{Checker, Coverage, Examined, Judge, judge},
    paths::{companion, report_at, shown},
    plan::{Place, file::PlanFile},
    reviews::{self, Approval, Reviews, Stage, Written},
    roles,
    write::{
        drafts::{EXTRACTIVE, Task},
        report::{self, Remarks},
    },
};

#[derive(clap::Args)]
pub struct Flags {
    /// The plan; it may be left out when only one fits
    slug: Option<String>,
    /// Say where the new works belong, and change neither the plan nor the report
    #[arg(long)]
    dry_run: bool,
    /// Take every file of the corpus that the plan lacks, whatever its wording
    #[arg(long)]
    all: bool,
    /// Go on without a judge that has failed its controls
    #[arg(long)]
    force: bool,
}

/// The name of its model calls, which are apart from those of a run.
fn unit(place: &Place) -> String {
    format!("{}-update", place.slug())
}

pub fn run(cx: &Context, config: &Config, flags: &Flags) -> Result<Reply> {
    let place = reviews::choose(cx, flags.slug.as_deref(), Stage::has_report)?;
    let outcome = propose(cx, config, flags, &place);
    reviews::allow_another_try(cx, &unit(&place), outcome)
}

fn propose(cx: &Context, config: &Config, flags: &Flags, place: &Place) -> Result<Reply> {
    let (file, review) = (PlanFile::read(place)?, cx.load::<Reviews>()?.get(place));
    if !review.is_approved(&file.digest()) {
        return Err(review.not_approved(place));
    }
    let (plan, mut edition) = (file.plan()?, Edition::of(cx, place)?);
    let bytes = report_at(&plan.destination)?
        .ok_or_else(|| reviews::no_report(&plan.destination, place))?;
    let ids = plan.dimensions.iter().map(|dimension| &dimension.id);
    if !edition.dimensions.is_empty() && !ids.eq(&edition.dimensions) {
        return Err(Error::attention("the plan has other dimensions than its report").hint(
            format!(
                "`sota run {} --force` writes it anew, and keeps a copy of your version",
                quote(place.slug())
            ),
        ));
    }
    let placement = placement::propose(cx, config, &unit(place), &file, &mut edition, flags.all)?;
    if flags.dry_run {
        return Reply::new(format!("{}Nothing was changed.", placement.text()), &placement.json());
    }
    let cx = &cx.lock()?;
    let _folder = cx.lock_folder(place.folder())?;
    judge::reopen(cx, place, flags.force)?;
    let style = review.written.as_ref().map_or(config.citation_style, |written| written.style);
    Update { cx, config, file: &file, placement: &placement, bytes: &bytes, style }
        .carry_out(&edition)
}

struct Update<'a> {
    cx: &'a Locked<'a>,
    config: &'a Config,
    /// The plan before the placement.
    file: &'a PlanFile,
    placement: &'a Placement,
    /// The report as the user left it.
    bytes: &'a [u8],
    style: Style,
}

impl Update<'_> {
    fn carry_out(&self, last: &Edition) -> Result<Reply> {
        let (cx, checked) = (self.cx, &self.placement.checked);
        let (plan, place) = (&checked.plan, &checked.plan.place);
        let before = files::decode_file(&plan.destination, self.bytes)?;
        let front = front_matter::read(&before.text).map(|(front, _)| front).unwrap_or_default();
        let style =
            front.text("citation_style").and_then(|name| name.parse().ok()).unwrap_or(self.style);
        let is_map = front.text("writer").is_some_and(|writer| writer == EXTRACTIVE);
        let judge = Judge::new(cx, place, self.config)?;

        let standing = Standing::new(&before.text, self.placement, last);
        let revisions = standing.revisions(Task::all(checked, None));
        let edits = self.edits(&judge, &standing, &revisions, is_map)?;
        let (text, bibliography) = references::finish(&standing, edits, style);
        let bib_path = companion(&plan.destination, "bib");
        let bib = references::bib_file(&bib_path, &text, &bibliography, checked);

        let (mut edition, mut examined) = (last.clone(), Examined::default());
        edition.describe(checked, &bibliography);
        edition.own(&text, Some(&before.text), plan.grammar());
        let is_changed = text != before.text;
        if is_changed {
            examined = Checker::of_chapter(checked, edition.references(&text, &checked.works))
                .chapter(&text, plan);
        }
        if is_map {
            examined.coverage = Coverage { quoted: examined.claims.len(), ..Coverage::default() };
        } else {
            judge.examine(&mut [&mut examined])?;
        }

        let kept = cx.update(|change| {
            let (mut kept, now) = (Vec::<PathBuf>::new(), cx.now());
            if is_changed {
                edition.disown(&plan.destination);
                let bytes = before.form.encode(&text);
                kept.extend(edition.replace(
                    change,
                    place,
                    &plan.destination,
                    Some(self.bytes),
                    &bytes,
                    now,
                ));
                edition.disown(&plan.destination);
                let remarks = Remarks {
                    heading: "The chapter".to_owned(),
                    findings: &examined.findings,
                    failure: None,
                };
                report::save_lists(change, checked, &[remarks])?;
            }
            kept.extend(edition.write(change, place, &bib_path, bib.as_bytes(), now)?);
            edition.save(change, place)?;
            change.replace(place.path(), Some(&self.file.bytes), self.placement.file.bytes.clone());
            Reviews::change(change, place, |review| {
                let (plan, failed) =
                    (self.placement.file.digest(), review.written.take().map(|w| w.failed));
                review.approval = Some(Approval { plan: plan.clone(), at: now });
                review.written = Some(Written { plan, style, failed: failed.unwrap_or_default() });
                (review.replacing, review.redoing) = (None, None);
            })?;
            let event = if is_changed { Logged::Updated } else { Logged::Unchanged };
            change.log(Event::new(event, place.slug(), self.placement.text()));
            judge.finish(change)?;
            model::finish_calls(change, &unit(place)).map(|()| kept)
        })?;

        let name = shown(&plan.destination);
        let diff = similar::TextDiff::from_lines(&before.text, &text);
        let diff = diff.unified_diff().context_radius(1).header(&name, &name).to_string();
        let revised: Vec<_> =
            revisions.iter().map(|revision| revision.task.dimension.id.as_str()).collect();
        let copies: String =
            kept.iter().map(|copy| format!(" The earlier version is {}.", shown(copy))).collect();
        let ending = if is_changed {
            let findings = examined.findings.len();
            let checks =
                report::checks_line(&plan.destination, findings, findings > 0, &examined.coverage);
            format!("\n{diff}\nUpdated {name}.{copies}\n{checks}")
        } else {
            format!("{name} is up to date.{copies}")
        };
        let mut json = self.placement.json();
        json.extend(
            [
                ("report", json!(plan.destination.to_string_lossy())),
                ("revised", json!(revised)),
                ("diff", json!(diff)),
                ("kept", json!(kept)),
                ("findings", json!(examined.findings.len())),
                ("checked", examined.coverage.json()),
            ]
            .map(|(key, value)| (key.to_owned(), value)),
        );
        Reply::new(self.placement.text() + &ending, &json)
    }

    /// With new citations by name, still to be converted.
    fn edits(
        &self,
        judge: &Judge,
        standing: &Standing,
        revisions: &[Revision],
        is_map: bool,
    ) -> Result<Vec<Edit>> {
        let unit = unit(&standing.checked.plan.place);
        let mut edits = if is_map || revisions.is_empty() {
            revisions.iter().flat_map(|revision| reviser::quote(standing, revision)).collect()
        } else {
            self.cx.require_model(roles::SYNTHESIZER)?;
            reviser::write(self.cx, judge, &unit, standing, revisions)?
        };
        let revised = standing.by_name(&chapter::edited(standing.text, &edits));
        for work in revisions.iter().flat_map(|revision| &revision.task.works) {
            if !standing.checked.cited_in(&revised).any(|cited| cited == *work) {
                say(format!("No section cites {} yet.", work.file_name()));
            }
        }
        edits.extend(framing::edits(self.cx, judge, &unit, standing, &revised, is_map)?);
        edits.extend(standing.without_removed(&edits));
        Ok(edits)
    }
}
