//! `pick`: the owner's choice, which stands beside the scored winner and is what gets revised.

use serde_json::json;
use substrate::{Error, Reply, Result};

use crate::{
    events::EventKind,
    finalizer::Finalizer,
    journal::Fact,
    standing::{Entry, Standing},
};

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Flags {
    /// A candidate's id as the overview shows it, or its first digits
    id: Option<String>,
    /// Withdraw the choice, so that revisions start from the winner again
    #[arg(long)]
    none: bool,
}

pub fn run(finalizer: &mut Finalizer<'_>, flags: &Flags) -> Result<Reply> {
    let project = &finalizer.project;
    let entry = flags.id.as_deref().map(|typed| find(&project.standing, typed)).transpose()?;
    entry.map(|entry| project.text_of(entry)).transpose()?;
    let candidate_id = entry.map(|entry| entry.id().to_owned());
    let (detail, text) = match entry.map(Entry::described) {
        Some(what) => (what.clone(), format!("Picked {what}. Revisions now start from it.")),
        None => ("none".to_owned(), "Nothing is picked.".to_owned()),
    };
    let data = json!({ "picked_id": candidate_id });
    if project.standing.picked().map(Entry::id) != candidate_id.as_deref() {
        finalizer.log(EventKind::Picked, detail);
        finalizer.note(Fact::Picked { candidate_id })?;
    }
    finalizer.commit_if_behind()?;
    Reply::new(text, &data)
}

fn find<'a>(standing: &'a Standing, typed: &str) -> Result<&'a Entry> {
    let start = format!("cand-{}", typed.trim().to_lowercase().trim_start_matches("cand-"));
    let mut ids: Vec<_> =
        standing.entries.iter().map(Entry::id).filter(|id| id.starts_with(&start)).collect();
    ids.sort_unstable();
    ids.dedup();
    let refuse =
        |cause| Error::usage(format!("`{typed}` {cause}")).hint("copy its id from overview.html");
    match ids[..] {
        [_, _, ..] => Err(refuse(format!("could be any of {} candidates", ids.len()))),
        _ => (ids.first().and_then(|id| standing.foremost(id)))
            .ok_or_else(|| refuse("is an unknown candidate".to_owned())),
    }
}
