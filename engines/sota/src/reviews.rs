//! What the engine knows of each plan: revised how often, approved as what, and written up or not.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use substrate::{
    Context, Error, ErrorKind, Result, Stamp, Stored, Transaction, Versioned, View, files, quote,
};

use crate::{
    cite::Style,
    paths::{report_at, shown},
    plan::{Place, file::PlanFile},
    text::kebab,
};

#[derive(Default, Serialize, Deserialize)]
pub struct Reviews {
    plans: BTreeMap<PathBuf, Review>,
}

impl Versioned for Reviews {
    const VERSION: u32 = 1;
}

impl Stored for Reviews {
    const FILE: &'static str = "reviews.json";
}

/// Digests tie each fact to one text of the plan, so an edit withdraws it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Review {
    /// The plan as `plan` wrote it, which a new proposal may replace.
    pub proposed: Option<String>,
    /// What the user has asked `revise` for.
    pub revisions: Vec<String>,
    pub approval: Option<Approval>,
    /// The digest of the report that a forced run, still unfinished, may replace.
    pub replacing: Option<String>,
    /// The dimension that an unfinished `run --only` is writing again.
    pub redoing: Option<String>,
    pub written: Option<Written>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Approval {
    pub plan: String,
    pub at: Stamp,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Written {
    pub plan: String,
    pub style: Style,
    pub failed: Vec<String>,
}

pub enum Stage {
    Proposed,
    /// Edited since it was approved.
    Withdrawn,
    Approved(Stamp),
    /// Approved, but a report stands in the way.
    Blocked(PathBuf),
    Written(Written),
    Broken(Error),
}

impl Stage {
    pub fn has_report(&self) -> bool {
        matches!(self, Self::Written(_) | Self::Blocked(_))
    }
}

pub fn no_report(path: &Path, place: &Place) -> Error {
    Error::attention(format!("there is no report at {}", shown(path)))
        .hint(format!("write it with `sota run {}`", quote(place.slug())))
}

/// After an unusable reply, the same command must ask anew rather than meet that reply again.
pub fn allow_another_try<T>(cx: &Context, unit: &str, result: Result<T>) -> Result<T> {
    match result {
        Err(error) if error.kind() == ErrorKind::BadItem => {
            cx.ask_afresh(unit)?;
            Err(error.hint("run the command again, or set a stronger model"))
        }
        result => result,
    }
}

impl Reviews {
    pub fn get(&self, place: &Place) -> Review {
        self.plans.get(place.path()).cloned().unwrap_or_default()
    }

    pub fn change(
        change: &mut Transaction,
        place: &Place,
        edit: impl FnOnce(&mut Review),
    ) -> Result<()> {
        let mut reviews: Self = change.load()?;
        edit(reviews.plans.entry(place.path().to_owned()).or_default());
        change.save(&reviews)
    }
}

impl Review {
    pub fn is_approved(&self, digest: &str) -> bool {
        self.approval.as_ref().is_some_and(|approval| approval.plan == digest)
    }

    pub fn not_approved(&self, place: &Place) -> Error {
        let state = match self.approval {
            Some(_) => "was edited after it was approved, which withdrew the approval",
            None => "is not approved",
        };
        Error::attention(format!("the plan {} {state}", shown(place.path())))
            .hint(format!("read it, then run `sota approve {}`", quote(place.slug())))
    }

    pub fn stage(&self, place: &Place) -> Stage {
        self.try_stage(place).unwrap_or_else(Stage::Broken)
    }

    fn try_stage(&self, place: &Place) -> Result<Stage> {
        let file = PlanFile::read(place)?;
        let digest = file.digest();
        if let Some(written) =
            self.written.as_ref().filter(|w| w.plan == digest && self.replacing.is_none())
        {
            return Ok(Stage::Written(written.clone()));
        }
        let report = file.plan()?.destination;
        Ok(match &self.approval {
            None => Stage::Proposed,
            Some(approval) if approval.plan != digest => Stage::Withdrawn,
            Some(approval) => match report_at(&report)?.map(files::digest) {
                Some(existing) if self.replacing.as_ref() != Some(&existing) => {
                    Stage::Blocked(report)
                }
                _ => Stage::Approved(approval.at),
            },
        })
    }
}

/// Every plan in the registered folders, with its stage.
pub fn all(cx: &View) -> Result<Vec<(Place, Stage)>> {
    staged(cx, &cx.folders()?)
}

fn staged(cx: &View, folders: &[PathBuf]) -> Result<Vec<(Place, Stage)>> {
    let reviews: Reviews = cx.load()?;
    let files = folders.iter().flat_map(std::fs::read_dir).flatten().flatten();
    let places: BTreeSet<_> = files.filter_map(|entry| Place::of(entry.path())).collect();
    let with_stage = |place: Place| {
        let stage = reviews.get(&place).stage(&place);
        (place, stage)
    };
    Ok(places.into_iter().map(with_stage).collect())
}

/// The plan that a command means. `name` is a slug, its start, or the path of a plan. Of several,
/// it is the one under this folder, and of those the one that `fits` the command.
pub fn choose(cx: &View, name: Option<&str>, fits: impl Fn(&Stage) -> bool) -> Result<Place> {
    if let Some(place) = name.and_then(|name| Place::of(Path::new(name).canonicalize().ok()?)) {
        return Ok(place);
    }
    let here: Vec<_> = ["sota", "."].iter().flat_map(std::fs::canonicalize).collect();
    let mut plans = staged(cx, &[cx.folders()?, here.clone()].concat())?;
    let slugs = |plans: &[(Place, Stage)]| {
        let is_shared =
            |place: &Place| plans.iter().filter(|(p, _)| p.slug() == place.slug()).count() > 1;
        let name = |place: &Place| {
            if is_shared(place) { shown(place.path()) } else { place.slug().to_owned() }
        };
        plans.iter().map(|(place, _)| name(place)).collect::<Vec<_>>().join(", ")
    };
    if plans.is_empty() {
        return Err(Error::attention("there is no plan yet").hint("run `sota plan TOPIC`"));
    }
    let narrow = |plans: &mut Vec<(Place, Stage)>, keep: &dyn Fn(&(Place, Stage)) -> bool| {
        let any = plans.iter().any(keep);
        plans.retain(|plan| !any || keep(plan));
        any
    };
    // `--out` may have put a project's plan in any folder under it.
    let is_here =
        |(place, _): &(Place, Stage)| here.iter().any(|dir| place.path().starts_with(dir));
    if let Some(name) = name {
        let start = kebab(name);
        let found = narrow(&mut plans, &|(place, _)| place.slug() == name)
            || narrow(&mut plans, &|(place, _)| {
                !start.is_empty() && place.slug().starts_with(&start)
            });
        if !found {
            return Err(Error::usage(format!("no plan is named `{name}`"))
                .hint(format!("name one of: {}", slugs(&plans))));
        }
    }
    narrow(&mut plans, &is_here);
    narrow(&mut plans, &|(_, stage)| fits(stage));
    match &plans[..] {
        [(place, _)] => Ok(place.clone()),
        _ => {
            Err(Error::usage("more than one plan fits")
                .hint(format!("name one of: {}", slugs(&plans))))
        }
    }
}
