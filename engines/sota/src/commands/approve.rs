//! `approve` and `revise`: the user's two answers to a proposal.

use serde_json::Value;
use substrate::{Context, Error, Event, Reply, Result, count, model, quote, say};

use crate::{
    events::Logged,
    paths::shown,
    plan::{Checked, Place, file::PlanFile, planner, show},
    reviews::{self, Approval, Reviews, Stage},
    roles,
    write::has_writer,
};

const MOST_REVISIONS: usize = 3;

fn is_open(stage: &Stage) -> bool {
    matches!(stage, Stage::Proposed | Stage::Withdrawn | Stage::Broken(_))
}

pub fn approve_command(cx: &Context, slug: Option<&str>) -> Result<Reply> {
    approve(cx, &reviews::choose(cx, slug, is_open)?)
}

pub fn approve(cx: &Context, place: &Place) -> Result<Reply> {
    let file = PlanFile::read(place)?;
    let checked = Checked::new(cx, file.plan()?)?;
    checked.warnings.iter().for_each(|warning| say(format!("Skipped {warning}")));
    cx.register(place.folder())?;
    let (dimensions, works) = (checked.plan.dimensions.len(), checked.works.len());
    let size = format!("{}, {}", count(dimensions, "dimension"), count(works, "work"));
    cx.update(|change| {
        if !change.load::<Reviews>()?.get(place).is_approved(&file.digest()) {
            let approval = Approval { plan: file.digest(), at: cx.now() };
            Reviews::change(change, place, |review| review.approval = Some(approval))?;
            change.log(Event::new(Logged::Approved, place.slug(), &size));
        }
        change.reset_attempts(place.slug())
    })?;
    let name = quote(place.slug());
    let next = if checked.plan.destination.exists() {
        format!(
            "A report exists: `sota update {name}` adds to it, and `sota run {name} --force` replaces it."
        )
    } else {
        format!("Next: `sota run {name}`, or let the next tick write it.")
    };
    Ok(Reply::done(format!("Approved {}: {size}. {next}", place.slug())))
}

/// `words` is the request, with a slug before or after it if there are two.
pub fn revise_command(cx: &Context, words: &[String]) -> Result<Reply> {
    let (slug, wish) = match words {
        [wish, slug] if wish.contains(' ') && !slug.contains(' ') => {
            (Some(slug.as_str()), wish.as_str())
        }
        [slug, wish] => (Some(slug.as_str()), wish.as_str()),
        _ => (None, words.first().map_or("", String::as_str)),
    };
    if wish.trim().is_empty() {
        return Err(Error::usage("the request is empty")
            .hint("say what to change: `sota revise \"drop D4\"`"));
    }
    let (text, json) = revise(cx, &reviews::choose(cx, slug, is_open)?, wish)?;
    Reply::new(text, &json)
}

pub fn check_revisions_left(cx: &Context, place: &Place) -> Result<()> {
    let asked = cx.load::<Reviews>()?.get(place).revisions;
    if asked.len() < MOST_REVISIONS {
        return Ok(());
    }
    let message = format!(
        "no agreement on the plan after {MOST_REVISIONS} revisions (\"{}\")",
        asked.join("\"; \"")
    );
    cx.log(Event::new(Logged::NoAgreement, place.slug(), &message))?;
    Err(Error::attention(message)
        .hint(format!("edit {} by hand, or approve it as it is", shown(place.path()))))
}

/// The revised plan, as text and as JSON.
pub fn revise(cx: &Context, place: &Place, wish: &str) -> Result<(String, Value)> {
    cx.require_model(roles::PLANNER).map_err(|error| {
        let next = format!(
            "edit {} by hand, or {}",
            shown(place.path()),
            error.next_step().unwrap_or_default()
        );
        error.hint(next)
    })?;
    let locked = cx.lock()?;
    check_revisions_left(cx, place)?;
    let file = PlanFile::read(place)?;
    let (checked, _) = Checked::with_faults(cx, file.plan()?)?;
    let (plan, note) =
        reviews::allow_another_try(cx, place.slug(), planner::revise(&locked, &checked, wish))?;
    let bytes = file.revised(&checked.plan, &plan, &checked.works)?.bytes;
    let is_changed = bytes != file.bytes;
    cx.register(place.folder())?;
    cx.update(|change| {
        // A question that changes nothing is not a modification.
        if is_changed {
            change.replace(place.path(), Some(&file.bytes), bytes);
            Reviews::change(change, place, |review| review.revisions.push(wish.to_owned()))?;
        }
        change.log(Event::new(
            if is_changed { Logged::Revised } else { Logged::Unchanged },
            place.slug(),
            wish,
        ));
        model::finish_calls(change, place.slug())
    })?;
    let left = MOST_REVISIONS.saturating_sub(cx.load::<Reviews>()?.get(place).revisions.len());
    let shown_plan = if is_changed {
        show::text(&plan, &checked.works, has_writer(cx))
    } else {
        "The plan is unchanged.\n".to_owned()
    };
    let text = format!(
        "{shown_plan}\n{note}\n{} left. Next: `sota approve {}`.",
        count(left, "revision"),
        quote(place.slug())
    );
    Ok((text, show::json(&plan, &checked.works)))
}
