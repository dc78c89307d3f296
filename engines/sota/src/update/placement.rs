//! The plan with the corpus as it is now: removed files out, and new works where they belong.

use std::path::PathBuf;

use serde_json::{Map, Value, json};
use substrate::{Context, Result, say, text::listed};

use crate::{
    config::Config,
    corpus::{Corpus, search::search},
    edition::{Changes, Edition},
    paths::{resolve, shown},
    plan::{self, Checked, Listed, Plan, file::PlanFile, planner},
    roles,
    work::Work,
    write::extract,
};

/// The model is shown this many new files whatever their wording.
const MOST_UNFILTERED: usize = 20;
/// Without a model, a work goes under no more dimensions than this.
const MOST_DIMENSIONS: usize = 2;

pub struct Placement {
    pub file: PlanFile,
    pub checked: Checked,
    pub changes: Changes,
    renamed: Vec<(PathBuf, PathBuf)>,
    /// The file of each new work, with the places of its dimensions.
    pub placed: Vec<(PathBuf, Vec<usize>)>,
    left_out: Vec<PathBuf>,
}

pub fn propose(
    cx: &Context,
    config: &Config,
    unit: &str,
    file: &PlanFile,
    edition: &mut Edition,
    all: bool,
) -> Result<Placement> {
    let old = file.plan()?;
    let mut corpus = Corpus::open(cx, &old.location())?;
    let mut changes = edition.changes(&old, &corpus.listing);
    let renamed = edition.follow_renames(&mut changes);
    let mut plan = without_missing(&old, &corpus, &renamed);
    let known: Vec<_> =
        Checked::with_faults(cx, plan.clone())?.0.works.into_iter().flat_map(|w| w.files).collect();

    let mut candidates = if all { corpus.listing.files.clone() } else { changes.new.clone() };
    candidates.retain(|file| !known.contains(file) && *file != plan.destination);
    let (takes_all, has_model) = (all || edition.takes_all, cx.model_for(roles::PLANNER).is_some());
    let mut left_out = Vec::new();
    if !takes_all && candidates.len() > if has_model { MOST_UNFILTERED } else { 0 } {
        let about = search(&mut corpus, std::slice::from_ref(&plan.topic)).about;
        left_out.extend(candidates.extract_if(.., |file| !about.contains(file)));
    }
    let mut new: Vec<_> = candidates.iter().flat_map(|page| corpus.sources_of(page)).collect();
    new.retain(|file| !known.contains(file));
    corpus.learn(cx, config, unit, &[&new[..], &changes.changed].concat())?;
    corpus.warnings().iter().for_each(|warning| say(format!("Skipped {warning}")));
    edition.consider(&corpus.listing.files);

    let works = corpus.identify(&[&known[..], &new].concat());
    let (versions, works): (Vec<_>, Vec<_>) =
        works.into_iter().partition(|w| w.files.iter().any(|f| known.contains(f)));
    for work in versions {
        let names: Vec<_> = work
            .files
            .iter()
            .filter(|file| new.contains(file))
            .map(|file| plan.listed(file))
            .collect();
        plan.pages.extend(names);
        // Its published form takes the place of a preprint.
        changes.changed.extend(work.files.first().filter(|file| new.contains(file)).cloned());
    }
    let works = corpus.complete(works);
    let places = match has_model && !works.is_empty() {
        true => planner::place(&cx.lock()?, unit, &plan, &works.iter().collect::<Vec<_>>())?,
        false => works.iter().map(|work| by_wording(work, &plan)).collect(),
    };
    let mut placed = Vec::new();
    for (work, mut places) in works.iter().zip(places) {
        if places.is_empty() && all {
            places = by_wording(work, &plan);
        }
        places.sort_unstable();
        places.dedup();
        if places.is_empty() {
            left_out.extend(work.files.iter().cloned());
            continue;
        }
        let names: Vec<_> = work.files.iter().map(|file| plan.listed(file)).collect();
        places.iter().for_each(|&at| plan.dimensions[at].sources.extend(names.first().cloned()));
        plan.pages.extend(names);
        placed.extend(work.files.first().map(|file| (file.clone(), places)));
    }

    // The faults are told by the lines of the file as it stands.
    let checked = Checked::new(cx, plan)?;
    let file = file.with_sources(&old, &checked.plan, &checked.works)?;
    Ok(Placement { file, checked, changes, renamed, placed, left_out })
}

/// The plan without the names that lead nowhere, but for those of files that have moved.
fn without_missing(old: &Plan, corpus: &Corpus, renamed: &[(PathBuf, PathBuf)]) -> Plan {
    // With no file at all, the disk is not mounted, and the plan's faults will say so.
    let missing = plan::missing(old, &corpus.listing)
        .into_iter()
        .filter(|_| !corpus.listing.files.is_empty());
    let missing: Vec<_> = missing.map(|(name, _)| name).collect();
    let now = |name: &Listed| {
        let moved = renamed.iter().find(|(from, _)| *from == resolve(&old.base(), &name.name));
        moved
            .map(|(_, to)| old.listed(to))
            .or_else(|| (!missing.contains(&name)).then(|| name.clone()))
    };
    let mut plan = old.clone();
    plan.pages = old.pages.iter().filter_map(now).collect();
    plan.dimensions.iter_mut().for_each(|d| d.sources = d.sources.iter().filter_map(now).collect());
    plan
}

/// The dimensions whose words the work uses most.
fn by_wording(work: &Work, plan: &Plan) -> Vec<usize> {
    let shares = plan.dimensions.iter().map(|dimension| extract::share(work, dimension));
    let mut shares: Vec<_> = shares.enumerate().filter(|(_, share)| *share > 0.0).collect();
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    let floor = shares.first().map_or(0.0, |(_, best)| best / 3.0);
    shares
        .into_iter()
        .take(MOST_DIMENSIONS)
        .filter(|(_, share)| *share >= floor)
        .map(|(at, _)| at)
        .collect()
}

impl Placement {
    /// A line for each file.
    pub fn text(&self) -> String {
        let dimensions = &self.checked.plan.dimensions;
        let placed = self.placed.iter().map(|(file, places)| {
            let names: Vec<_> = places
                .iter()
                .map(|&at| format!("{} ({})", dimensions[at].id, dimensions[at].name))
                .collect();
            let work = self.checked.works.iter().find(|work| work.files.contains(file));
            let gaps = work.map(|work| work.details.gaps()).filter(|gaps| !gaps.is_empty());
            let gaps = gaps
                .map(|gaps| format!(" Its {} is not known.", listed(&gaps, "or")))
                .unwrap_or_default();
            let title = work.map(Work::title).unwrap_or_default();
            format!("New: {}, “{title}”, under {}.{gaps}\n", shown(file), listed(&names, "and"))
        });
        let line = |what: &str, file: &PathBuf| format!("{what}: {}.\n", shown(file));
        let left_out = (!self.left_out.is_empty()).then(|| {
            let names: Vec<_> = self.left_out.iter().map(|file| shown(file)).collect();
            format!("Left out, as on none of the dimensions: {}. To take one, add it to the plan by hand.\n", names.join(", "))
        });
        placed
            .chain(self.changes.changed.iter().map(|file| line("Changed", file)))
            .chain(self.changes.removed.iter().map(|file| line("Removed", file)))
            .chain(
                self.renamed
                    .iter()
                    .map(|(from, to)| format!("Renamed: {} to {}.\n", shown(from), shown(to))),
            )
            .chain(left_out)
            .collect()
    }

    pub fn json(&self) -> Map<String, Value> {
        let plan = &self.checked.plan;
        let names =
            |files: &[PathBuf]| files.iter().map(|file| plan.listed(file).name).collect::<Value>();
        let placed = self.placed.iter().map(|(file, places)| {
            let ids: Vec<_> = places.iter().map(|&at| &plan.dimensions[at].id).collect();
            json!({"file": plan.listed(file).name, "dimensions": ids})
        });
        let lists = [
            ("new", placed.collect()),
            ("changed", names(&self.changes.changed)),
            ("removed", names(&self.changes.removed)),
            ("left_out", names(&self.left_out)),
        ];
        lists.into_iter().map(|(key, list)| (key.to_owned(), list)).collect()
    }
}
