//! `run`: writes a report now, or writes all or part of one again.

use substrate::{Context, Error, Event, Reply, Result, files};

use crate::{
    config::Config,
    events::Logged,
    examine::judge,
    paths::report_at,
    plan::file::PlanFile,
    reviews::{self, Reviews, Stage},
    write::{self, Forget},
};

#[derive(clap::Args)]
pub struct Flags {
    /// The plan; it may be left out when only one fits
    slug: Option<String>,
    /// Write this dimension again, and keep the others
    #[arg(long, value_name = "ID")]
    only: Option<String>,
    /// Replace the report, keeping a copy if you have edited it; or do without a distrusted judge
    #[arg(long)]
    force: bool,
}

pub fn run(cx: &Context, flags: &Flags, config: &Config) -> Result<Reply> {
    let fits = |stage: &Stage| match stage {
        Stage::Approved(_) | Stage::Blocked(_) => true,
        Stage::Written(_) => flags.force || flags.only.is_some(),
        _ => false,
    };
    let place = reviews::choose(cx, flags.slug.as_deref(), fits)?;
    let locked = cx.lock()?;
    let file = PlanFile::read(&place)?;
    let (plan, digest) = (file.plan()?, file.digest());
    let review = cx.load::<Reviews>()?.get(&place);
    if !review.is_approved(&digest) {
        return Err(review.not_approved(&place));
    }
    let only = flags.only.as_ref().map(|id| {
        plan.dimensions.iter().find(|dimension| dimension.id.eq_ignore_ascii_case(id)).ok_or_else(
            || {
                let ids: Vec<_> =
                    plan.dimensions.iter().map(|dimension| dimension.id.as_str()).collect();
                Error::usage(format!("the plan has no dimension {id}"))
                    .hint(format!("name one of {}", ids.join(", ")))
            },
        )
    });
    let only = only.transpose()?;
    let existing = report_at(&plan.destination)?.map(files::digest);
    if existing.is_some() && existing != review.replacing && !flags.force {
        return Err(write::needs_force(&plan.destination, place.slug()));
    }

    // The same command resumes a run that had to wait, and must not start it over.
    let redo = only.map(|dimension| dimension.name.clone());
    let is_new_redo = redo.is_some() && redo != review.redoing;
    let is_new_force = existing.is_some() && review.replacing.is_none();
    let forget = match (&redo, &review.written) {
        (Some(name), _) => is_new_redo.then_some(Forget::Named(name)),
        (None, Some(written)) if is_new_force && !written.failed.is_empty() => Some(Forget::Failed),
        // With another plan or style, what is wanted is that change and not new prose.
        (None, Some(written)) if is_new_force => (written.plan == digest
            && written.style == config.citation_style)
            .then_some(Forget::All),
        (None, _) => None,
    };
    cx.update(|change| {
        if let Some(which) = forget {
            write::forget(change, &place, which)?;
            let detail =
                only.map_or("--force".to_owned(), |dimension| format!("--only {}", dimension.id));
            change.log(Event::new(Logged::Rewriting, place.slug(), detail));
        }
        change.reset_attempts(place.slug())?;
        Reviews::change(change, &place, |review| {
            review.replacing = existing;
            review.redoing = redo.clone().or(review.redoing.take());
        })
    })?;
    judge::reopen(&locked, &place, flags.force)?;
    let summary = write::run(&locked, &file, config)?;
    let (text, mut json) = (summary.lines().join("\n"), serde_json::json!(summary));
    json["detail"] = text.as_str().into();
    Reply::new(text, &json)
}
