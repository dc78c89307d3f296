//! `edit`: a person rewrites a queued post, and the checks run again. No lock is held meanwhile.

use std::{fs, path::Path};

use substrate::{Context, Error, Result, files, quote};

use super::decide::{changeable, decide};
use crate::check::{self, Edited, blocklist::Blocklist};
use crate::events::EventKind;
use crate::queue::Version;
use crate::queue::files::PostFile;
use crate::{Xpost, paths, post};

pub fn edit(xpost: &Xpost, cx: &Context, id: &str, force: bool) -> Result<String> {
    let (slug, before) = xpost.change(cx, |change| {
        changeable(change, id)?;
        Ok((change.entry(id)?.slug.clone(), change.post(id)?))
    })?;
    let shelf = cx.require_papers()?;
    let listed = shelf.require(&slug)?;
    let paper = shelf.load(listed)?;

    // An edit that was refused is still there, and is opened again.
    let name = paths::editing(id);
    let path = cx.dir().join(&name);
    if !path.exists() {
        cx.update(|tx| {
            tx.write(&name, post::render(&before.post.parts));
            Ok(())
        })?;
    }
    open_editor(cx, &path)?;
    let parts = post::parse(&files::read_text(&path)?.text);
    if parts == before.post.parts || parts.is_empty() {
        fs::remove_file(&path).map_err(|cause| Error::io("remove", &path, cause))?;
        return Ok(format!("{id}: unchanged"));
    }

    let (network, blocklist) = (&xpost.network, Blocklist::load(cx.dir(), xpost.blocklist)?);
    let link = before.link.clone().or_else(|| xpost.link(listed));
    let Edited { post, objections } =
        check::edited(&before.post, parts, &paper, link.as_deref(), network, &blocklist);
    let again = format!(
        "run `xpost edit {}` to go on from your text, or save it empty to give up",
        quote(id)
    );
    let refused = |reasons: &[String], hint: &str| {
        Error::attention(format!("the edit is refused: {}", reasons.join("; "))).hint(hint)
    };
    check::limits(&post, network).map_err(|reasons| refused(&reasons, &again))?;
    if !objections.is_empty() && !force {
        return Err(refused(&objections, &format!("{again}; add --force to overrule the checks")));
    }
    decide(xpost, cx, &format!("edit {id}"), |change| {
        changeable(change, id)?;
        if change.post(id)?.post != before.post {
            return Err(
                Error::attention(format!("the post {id} changed while you edited it")).hint(&again)
            );
        }
        let entry = change.entry(id)?;
        (entry.revision, entry.edited, entry.look_at) =
            (entry.revision.saturating_add(1), true, None);
        // What was approved is not what would now go out.
        entry.held_back |= entry.unbacked.take().is_some();
        (entry.approved, entry.version) = (false, Version::of(&listed.blob));
        entry.caution = entry.caution.take().or_else(|| post.side_effect(network));
        let waits = entry
            .awaits_approval(xpost.require_approval)
            .then_some("; it waits for `xpost approve`");
        change.log(EventKind::Edited, id, format!("{}{}", post.size(), waits.unwrap_or("")));
        if !objections.is_empty() {
            change.log(
                EventKind::Forced,
                id,
                format!("the operator overrules: {}", objections.join("; ")),
            );
        }
        change.tx.remove(&name);
        change.save_post(id, &PostFile { post, title: paper.title, ..before })
    })
}

fn open_editor(cx: &Context, path: &Path) -> Result<()> {
    let editor = cx.editor()?.unwrap_or_else(|| cx.program("vi"));
    let status = editor.arg(path).interactive()?;
    if status.success() {
        return Ok(());
    }
    Err(Error::attention(format!("the editor ended with {status}, so the post is unchanged"))
        .hint("run `xpost edit` again"))
}
