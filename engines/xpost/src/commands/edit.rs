//! `edit`: a person rewrites a queued post, and the checks run again. No lock is held meanwhile.

use std::{fs, path::Path};

use substrate::{Context, Error, Reply, Result, files, quote};

use super::decide::{changeable, decide};
use crate::{
    Xpost,
    check::{self, blocklist::Blocklist},
    publish::outbox,
    queue::files::{PostFile, editing},
};

pub fn edit(xpost: &Xpost, cx: &Context, slug: &str) -> Result<Reply> {
    let before =
        xpost.change(cx, |change| changeable(change, slug).and_then(|()| change.post(slug)))?.post;
    let shelf = cx.require_papers()?;
    let paper = shelf.load(shelf.require(slug)?)?;

    // An edit that was refused is still there, and is opened again.
    let name = editing(slug);
    let path = cx.dir().join(&name);
    if !path.exists() {
        cx.update(|tx| {
            tx.write(&name, outbox::render(&before.parts));
            Ok(())
        })?;
    }
    open_editor(cx, &path)?;
    let parts = outbox::parse(&files::read_text(&path)?.text);
    if parts == before.parts || parts.is_empty() {
        fs::remove_file(&path).map_err(|cause| Error::io("remove", &path, cause))?;
        return Ok(Reply::done(format!("{slug}: unchanged")));
    }

    let blocklist = Blocklist::load(cx.dir(), xpost.blocklist)?;
    let again = format!(
        "run `xpost edit {}` to go on from your text, or save it empty to give up",
        quote(slug)
    );
    let post = check::edited(&before, parts, &paper, xpost.link(slug).as_deref(), &blocklist)
        .map_err(|reasons| {
            Error::attention(format!("the edit is refused: {}", reasons.join("; "))).hint(&again)
        })?;
    decide(xpost, cx, |change| {
        changeable(change, slug)?;
        let file = change.post(slug)?;
        if file.post != before {
            return Err(Error::attention(format!(
                "the post for {slug} changed while you edited it"
            ))
            .hint(&again));
        }
        let entry = change.queue.require(slug)?;
        (entry.revision, entry.look_at) = (entry.revision.saturating_add(1), None);
        // What was approved is not what would now go out.
        entry.approved = false;
        entry.caution = entry.caution.take().or_else(|| post.caution());
        let waits = if entry.awaits_approval(xpost.require_approval) {
            "; it waits for `xpost approve`"
        } else {
            ""
        };
        change.log("edited", slug, format!("{}{waits}", post.size()));
        change.tx.remove(&name);
        change.save_post(slug, &PostFile { post, ..file })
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
