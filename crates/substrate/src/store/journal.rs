//! Makes a [`Transaction`] all or nothing. The caller holds the write lock.
//!
//! | On disk           | Meaning                          | Recovery                    |
//! |-------------------|----------------------------------|-----------------------------|
//! | `change.prepared` | new contents are being staged    | delete them and the file    |
//! | `change.json`     | the change is decided            | finish its steps, delete it |
//!
//! The rename from the first name to the second is the commit.

use std::{
    fs::{self, File, OpenOptions},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use super::{
    Event, Transaction, Versioned,
    durable::{Op, create_folder_of, flush, folder_of, perform, staged_path},
    from_json,
    log::{self, Actor, Tail},
    to_json,
    transaction::{Edit, Expect},
};
use crate::{Error, Result, Stamp, files, store::EventKind};

const PREPARED: &str = "change.prepared";
const DECIDED: &str = "change.json";

#[derive(Serialize, Deserialize)]
struct Journal {
    steps: Vec<Step>,
}

impl Versioned for Journal {
    const VERSION: u32 = 1;
}

/// Paths inside the state folder are relative to it, so that a moved home still recovers.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "step")]
enum Step {
    Write { path: PathBuf, expect: Expect },
    Move { from: PathBuf, path: PathBuf },
    Append { path: PathBuf, at: u64, bytes: Vec<u8> },
    Remove { path: PathBuf },
}

pub(crate) fn commit(mut change: Transaction, now: Stamp, actor: Actor) -> Result<()> {
    let dir = change.dir.clone();
    if !change.events.is_empty() {
        let lines: String = change.events.iter().map(|event| event.line(now, actor)).collect();
        let gap = if Tail::read(&dir.join(log::FILE))?.unfinished { "\n" } else { "" };
        change.append(log::FILE, format!("{gap}{lines}"));
    }
    if change.edits.is_empty() {
        return Ok(());
    }
    let steps = change.edits.iter().map(|(path, edit)| plan(&dir, path, edit));
    let journal = Journal { steps: steps.collect::<Result<_>>()? };
    if let Err(error) = prepare(&dir, &journal, &change) {
        let _ = abandon(&dir, &journal);
        return Err(error);
    }
    for conflict in finish(&dir, &journal, false)? {
        let mut note = Transaction::new(&dir, now);
        note.log(conflict);
        commit(note, now, actor)?;
    }
    Ok(())
}

pub(crate) fn needs_recovery(dir: &Path) -> bool {
    dir.join(PREPARED).exists() || dir.join(DECIDED).exists()
}

/// Finishes or abandons the change that a crash left, and logs a finished one.
pub(crate) fn recover(dir: &Path, now: Stamp, actor: Actor) -> Result<()> {
    let (prepared, decided) = (dir.join(PREPARED), dir.join(DECIDED));
    if let Some(bytes) = files::read_if_present(&prepared, u64::MAX)? {
        // Nothing is staged until this file is whole.
        abandon(dir, &from_json(&prepared, &bytes).unwrap_or(Journal { steps: Vec::new() }))?;
    }
    let Some(bytes) = files::read_if_present(&decided, u64::MAX)? else {
        return Ok(());
    };
    let conflicts = finish(dir, &from_json(&decided, &bytes)?, true).map_err(|error| {
        error.context(format!("the interrupted change in {} is unfinished", decided.display()))
    })?;
    let mut note = Transaction::new(dir, now);
    note.log(Event::new(
        EventKind::Recovered,
        "",
        "finished a change that an earlier run had begun",
    ));
    note.events.extend(conflicts);
    commit(note, now, actor)
}

fn plan(dir: &Path, path: &Path, edit: &Edit) -> Result<Step> {
    let relative = |path: &Path| path.strip_prefix(dir).unwrap_or(path).to_owned();
    Ok(match edit {
        Edit::Write(_, expect) => {
            // Replace the file that a link points to, not the link.
            let real = path.is_symlink().then(|| fs::canonicalize(path).ok()).flatten();
            Step::Write { path: relative(real.as_deref().unwrap_or(path)), expect: expect.clone() }
        }
        Edit::MoveFrom(from) => {
            fs::metadata(from).map_err(|cause| Error::io("save", from, cause))?;
            Step::Move { from: relative(from), path: relative(path) }
        }
        Edit::Append(bytes) => {
            let at = fs::metadata(path).map_or(0, |file| file.len());
            Step::Append { path: relative(path), at, bytes: bytes.clone() }
        }
        Edit::Remove => Step::Remove { path: relative(path) },
    })
}

/// Does all that can fail for lack of space or permission, then decides.
fn prepare(dir: &Path, journal: &Journal, change: &Transaction) -> Result<()> {
    let prepared = dir.join(PREPARED);
    perform(&prepared, Op::Create(&to_json(journal)?))?;
    let mut written = vec![prepared.clone()];
    for (step, (_, edit)) in journal.steps.iter().zip(&change.edits) {
        let (Step::Write { path, .. } | Step::Move { path, .. } | Step::Append { path, .. }) = step
        else {
            continue;
        };
        let path = dir.join(path);
        let failed = |cause| Error::io("write", &path, cause);
        create_folder_of(&path)?;
        if path.is_dir() {
            return Err(failed(std::io::ErrorKind::IsADirectory.into()));
        }
        match edit {
            Edit::Write(bytes, _) => {
                let staged = staged_path(&path);
                perform(&staged, Op::Create(bytes))?;
                if let Ok(old) = fs::metadata(&path) {
                    let _ = fs::set_permissions(&staged, old.permissions());
                }
                written.extend([folder_of(&staged), staged]);
            }
            Edit::Append(_) if !path.exists() => {
                File::create_new(&path).map_err(failed)?;
                written.push(folder_of(&path));
            }
            Edit::Append(_) => drop(OpenOptions::new().append(true).open(&path).map_err(failed)?),
            Edit::MoveFrom(from) => written.extend([folder_of(from), from.clone()]),
            Edit::Remove => {}
        }
    }
    flush(written)?;
    for step in &journal.steps {
        if let Step::Write { path, expect } = step
            && !expect.holds(&dir.join(path))?
        {
            let path = dir.join(path);
            return Err(Error::attention(format!("{} was changed meanwhile", path.display()))
                .hint("nothing was written; run the command again"));
        }
    }
    perform(&dir.join(DECIDED), Op::RenameFrom(&prepared))?;
    flush([dir.to_owned()])
}

fn abandon(dir: &Path, journal: &Journal) -> Result<()> {
    for step in &journal.steps {
        if let Step::Write { path, .. } = step
            && let staged = staged_path(&dir.join(path))
            && staged.exists()
        {
            perform(&staged, Op::Remove)?;
        }
    }
    perform(&dir.join(PREPARED), Op::Remove)
}

/// Each step can be repeated. Returns an event for each file that a person changed first.
fn finish(dir: &Path, journal: &Journal, again: bool) -> Result<Vec<Event>> {
    let mut conflicts = Vec::new();
    for step in &journal.steps {
        match step {
            Step::Write { path, expect } => {
                let path = dir.join(path);
                let staged = staged_path(&path);
                if is_moved(&staged)? {
                    continue;
                }
                if expect.holds(&path)? {
                    perform(&path, Op::RenameFrom(&staged))?;
                    continue;
                }
                let beside = path.with_added_extension("unsaved");
                perform(&beside, Op::RenameFrom(&staged))?;
                let (path, beside) = (path.display(), beside.display());
                let detail = format!("{path} was edited meanwhile and is kept; ours is {beside}");
                crate::say(&detail);
                conflicts.push(Event::new(EventKind::Conflict, "", detail));
            }
            Step::Move { from, path } if !is_moved(&dir.join(from))? => {
                perform(&dir.join(path), Op::RenameFrom(&dir.join(from)))?;
            }
            Step::Move { .. } => {}
            Step::Append { path, at, bytes } => {
                let path = dir.join(path);
                let mut rest = &bytes[..];
                if again && let Some(present) = files::read_if_present(&path, u64::MAX)? {
                    rest = still_to_append(&present, *at, bytes);
                }
                perform(&path, Op::Append(rest))?;
            }
            Step::Remove { path } => perform(&dir.join(path), Op::Remove)?,
        }
    }
    flush(journal.steps.iter().map(|step| match step {
        Step::Append { path, .. } => dir.join(path),
        Step::Write { path, .. } | Step::Move { path, .. } | Step::Remove { path } => {
            folder_of(&dir.join(path))
        }
    }))?;
    perform(&dir.join(DECIDED), Op::Remove)?;
    Ok(conflicts)
}

/// A missing source was renamed already, unless its whole folder is away.
fn is_moved(source: &Path) -> Result<bool> {
    match source.parent() {
        Some(folder) if !folder.is_dir() => {
            Err(Error::attention(format!("the folder {} is missing", folder.display()))
                .hint("mount or restore it; if it is gone for good, create it empty"))
        }
        _ => Ok(!source.exists()),
    }
}

/// The part of `bytes` that a file lacks, given its length `at` before the append began.
fn still_to_append<'a>(present: &[u8], at: u64, bytes: &'a [u8]) -> &'a [u8] {
    let since = usize::try_from(at).ok().and_then(|at| present.get(at..));
    if let Some(rest) = since.and_then(|since| bytes.strip_prefix(since)) {
        return rest;
    }
    // More was added, or someone edited the file, so the offset says nothing.
    let whole = bytes.is_empty() || present.windows(bytes.len()).any(|part| part == bytes);
    if whole { &[] } else { bytes }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decided(dir: &Path, change: &Transaction) {
        let steps = change.edits.iter().map(|(path, edit)| plan(dir, path, edit).unwrap());
        prepare(dir, &Journal { steps: steps.collect() }, change).unwrap();
    }

    #[test]
    fn an_append_is_completed_once() {
        for (present, rest) in [
            ("old\n", "new\n"),
            ("old\nne", "w\n"),
            ("old\nnew\n", ""),
            ("old\nnew\nlater\n", ""),
            ("o\nnew\n", ""),
            ("old\ntyped\n", "new\n"),
            ("", "new\n"),
        ] {
            assert_eq!(
                still_to_append(present.as_bytes(), 4, b"new\n"),
                rest.as_bytes(),
                "{present}"
            );
        }
    }

    #[test]
    fn a_file_edited_before_the_commit_refuses_the_whole_change() {
        let dir = tempfile::tempdir().unwrap();
        fs::write(dir.path().join("plan.md"), "theirs").unwrap();
        let mut change = Transaction::new(dir.path(), Stamp::default());
        change.write("other.md", "new");
        change.replace("plan.md", Some(b"old"), "ours");
        let error = commit(change, Stamp::default(), Actor::Operator).unwrap_err();
        assert!(error.message().ends_with("plan.md was changed meanwhile"), "{error}");
        assert_eq!(fs::read_dir(dir.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_file_edited_between_crash_and_recovery_is_kept_even_in_a_moved_home() {
        let root = tempfile::tempdir().unwrap();
        let (before, dir) = (root.path().join("before"), root.path().join("after"));
        fs::create_dir(&before).unwrap();
        let mut change = Transaction::new(&before, Stamp::default());
        change.replace("plan.md", None, "ours");
        change.write("other.md", "new");
        decided(&before, &change);
        fs::rename(&before, &dir).unwrap();
        fs::write(dir.join("plan.md"), "theirs").unwrap();

        recover(&dir, Stamp::default(), Actor::Operator).unwrap();
        let read = |name: &str| fs::read_to_string(dir.join(name)).unwrap();
        assert_eq!(
            [read("plan.md"), read("plan.md.unsaved"), read("other.md")],
            ["theirs", "ours", "new"]
        );
        assert!(read("log.md").contains("| conflict |"));
        assert!(!needs_recovery(&dir));
    }
}
