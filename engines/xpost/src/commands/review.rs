//! `review`: shows each waiting post, and asks what to do with it. No lock is held meanwhile.

use std::io::{self, Write};

use substrate::{Context, Error, Result, count};

use super::{decide, edit, show, undo};
use crate::Xpost;
use crate::queue::files::PostFile;
use crate::queue::{Entry, Queue};

const CHOICES: &str =
    "[a]pprove, [e]dit, [f]orce an edit, [m]ove, [s]kip for now, [c]ancel, [u]ndo, [q]uit";

pub fn review(xpost: &Xpost, cx: &Context) -> Result<String> {
    if cx.json() {
        return Err(Error::usage("`review` asks a person, so it has no --json")
            .hint("use `xpost queue --json`, then `approve`, `edit` or `move`"));
    }
    let waiting = || {
        let mut posts = cx.load::<Queue>()?.posts;
        posts.retain(|entry| {
            entry.ending.is_none() && entry.awaits_approval(xpost.require_approval)
        });
        Ok::<Vec<Entry>, Error>(posts)
    };
    let mut skipped: Vec<String> = Vec::new();
    // A post stays on the screen until it is decided, wherever it is moved to.
    let mut current = String::new();
    loop {
        let mut posts = waiting()?;
        posts.retain(|entry| !skipped.contains(&entry.id));
        let Some(entry) = posts.iter().find(|entry| entry.id == current).or(posts.first()) else {
            break;
        };
        current.clone_from(&entry.id);
        let id = &entry.id;
        let post = PostFile::load(cx, id)?.post;
        let why = entry
            .reason_to_wait()
            .map(|why| format!("\nIt waits because {why}."))
            .unwrap_or_default();
        substrate::print(&format!(
            "\n{id}, for {} ({} to review)\n{}{why}",
            xpost.slots.show(entry.slot),
            posts.len(),
            show::parts(xpost, &post)
        ));
        let Some(answer) = ask(CHOICES)? else { break };
        let (word, rest) = answer.split_once(' ').unwrap_or((&answer, ""));
        let said = match word.to_lowercase().as_str() {
            "a" | "approve" => decide::approve(xpost, cx, vec![id.clone()], false),
            "e" | "edit" => edit::edit(xpost, cx, id, false),
            "f" | "force" => edit::edit(xpost, cx, id, true),
            "m" | "move" if !rest.is_empty() => decide::move_post(xpost, cx, id, rest),
            "m" | "move" => match ask("To when, such as 2026-05-16 14:00")? {
                Some(time) => decide::move_post(xpost, cx, id, &time),
                None => break,
            },
            "s" | "skip" => {
                skipped.push(id.clone());
                continue;
            }
            "c" | "cancel" => decide::cancel(xpost, cx, id),
            "u" | "undo" => {
                current.clear();
                undo::undo(xpost, cx)
            }
            "q" | "quit" => break,
            _ => Ok("Type one of the letters.".into()),
        };
        substrate::print(&said.unwrap_or_else(|error| error.to_string()));
    }
    Ok(match waiting()?.len() {
        0 => "No post waits for you.".into(),
        left => format!("{} still to approve.", count(left, "post")),
    })
}

/// One line from the person, or `None` when their input has ended.
fn ask(question: &str) -> Result<Option<String>> {
    let mut line = String::new();
    let asked = write!(io::stdout(), "{question}: ").and_then(|()| io::stdout().flush());
    let read = asked.and_then(|()| io::stdin().read_line(&mut line));
    let read = read.map_err(|cause| Error::io("read", "standard input", cause))?;
    Ok((read > 0).then(|| line.trim().to_owned()))
}
