//! What a tick does: write up the plan that was approved first, or say who must act.

use std::fmt;

use substrate::{Locked, Pick, Report, Result, Stamp, View, quote};

use crate::{
    config::Config,
    corpus::Listing,
    examine::judge::Rulings,
    plan::{self, Place, file::PlanFile},
    reviews::{self, Stage},
    write,
};

/// Writing up one approved plan.
pub struct Work(Place);

impl fmt::Display for Work {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "write the report of {}, the oldest approved plan", self.0.slug())
    }
}

pub fn pick(cx: &View, config: &Config) -> Result<Pick<Work>> {
    let Survey { ready, needs, .. } = Survey::of(cx, config)?;
    Ok(match (ready.into_iter().min(), needs.first()) {
        (Some((_, place)), _) => Pick::Work(Work(place)),
        (None, Some(Need { slug, detail, .. })) => Pick::Idle(format!("{slug}: {detail}")),
        (None, None) => Pick::Idle("no plan is waiting; run `sota plan TOPIC`".to_owned()),
    })
}

pub fn work(cx: &Locked<'_>, config: &Config, Work(place): Work) -> Result<Report> {
    let summary = write::run(cx, &PlanFile::read(&place)?, config)?;
    Ok(Report::worked(place.slug(), summary.lines().join(" "))
        .output(&summary.report)
        .output(summary.bib()))
}

/// All plans, sorted by who must act next.
#[derive(Default)]
pub struct Survey {
    /// With the time of approval.
    pub ready: Vec<(Stamp, Place)>,
    pub needs: Vec<Need>,
    pub written: Vec<Place>,
}

pub struct Need {
    pub slug: String,
    pub detail: String,
    pub is_fault: bool,
}

impl Survey {
    pub fn of(cx: &View, config: &Config) -> Result<Self> {
        let (mut survey, set_aside) = (Self::default(), cx.set_aside()?);
        for (place, stage) in reviews::all(cx)? {
            let (slug, name) = (place.slug().to_owned(), quote(place.slug()));
            let (detail, is_fault) = match stage {
                Stage::Proposed => {
                    (format!("it awaits approval; run `sota approve {name}`"), false)
                }
                Stage::Withdrawn => {
                    (format!("an edit withdrew its approval; run `sota approve {name}`"), false)
                }
                Stage::Blocked(report) => (
                    format!(
                        "{} exists; run `sota update {name}`, or `sota run {name} --force`",
                        report.display()
                    ),
                    false,
                ),
                Stage::Broken(error) => (error.to_string(), true),
                Stage::Approved(at) => {
                    let file = PlanFile::read(&place)?;
                    let aside = set_aside.reason(&slug, &file.digest());
                    let aside = aside
                        .map(|reason| format!("it is set aside: {reason}; run `sota run {name}`"));
                    let Some(detail) = aside.or(hindrance(cx, config, &file)?) else {
                        survey.ready.push((at, place));
                        continue;
                    };
                    (detail, true)
                }
                Stage::Written(written) => {
                    survey.written.push(place);
                    if written.failed.is_empty() {
                        continue;
                    }
                    let failed = written.failed.join(", ");
                    (format!("its report lacks {failed}; run `sota run {name} --force`"), false)
                }
            };
            survey.needs.push(Need { slug, detail, is_fault });
        }
        Ok(survey)
    }
}

/// Why an approved plan must wait. It uses no attempt, and goes on by itself once that has passed.
fn hindrance(cx: &View, config: &Config, file: &PlanFile) -> Result<Option<String>> {
    let (plan, name) = (file.plan()?, quote(file.place.slug()));
    if let Some((_, fault)) = plan::missing(&plan, &Listing::of(cx, &plan.corpus_dirs)).first() {
        return Ok(Some(format!("{}; put it back, or take it out of the plan", fault.cause)));
    }
    Ok(Rulings::of(cx, &file.place)?.distrusts(cx, config).then(|| {
        format!("its judge cannot be trusted; set another, or run `sota run {name}`, with --force to do without")
    }))
}
