//! Reading trees, blobs and history from one commit.

use std::collections::HashMap;

use crate::text::{Date, TEXT_LIMIT};
use crate::{Error, Result};

/// A way to run git in one repository, with literal pathspecs and with times in UTC.
pub(crate) trait Git: Send + Sync {
    /// The output of a command that succeeded.
    fn run(&self, args: &[&str], input: &str) -> Result<Vec<u8>>;

    /// The error for a repository that cannot be read.
    fn unreadable(&self, cause: &str) -> Error;

    /// The error for an object that the repository should have and lacks.
    fn missing(&self, id: &str) -> Error {
        self.unreadable(&format!("the object {id} is missing"))
    }
}

/// An entry of a tree.
pub(super) struct Node {
    pub path: String,
    pub id: String,
    pub kind: NodeKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NodeKind {
    File,
    Folder,
    /// A symbolic link or a submodule.
    Link,
}

/// The entries at these paths. A path that ends in `/` gives what is in it.
pub(super) fn list(git: &dyn Git, commit: &str, paths: &[&str]) -> Result<Vec<Node>> {
    tree(git, &[&[commit, "--"], paths].concat())
}

/// Every file and link under a folder, however deep.
pub(super) fn files(git: &dyn Git, commit: &str, folder: &str) -> Result<Vec<Node>> {
    tree(git, &["-r", commit, "--", folder])
}

fn tree(git: &dyn Git, args: &[&str]) -> Result<Vec<Node>> {
    let output = git.run(&[&["ls-tree", "-z", "--full-tree"], args].concat(), "")?;
    let node = |record: &str| {
        let (facts, path) = record.split_once('\t')?;
        let kind = match facts.get(..3)? {
            "100" => NodeKind::File,
            "040" => NodeKind::Folder,
            _ => NodeKind::Link,
        };
        Some(Node { path: path.to_owned(), id: facts.rsplit(' ').next()?.to_owned(), kind })
    };
    Ok(String::from_utf8_lossy(&output).split('\0').filter_map(node).collect())
}

/// Hands over each blob, or `None` for one over the text limit, which is never read.
/// They come in batches, so that memory does not grow with their number.
pub(super) fn read_blobs(
    git: &dyn Git,
    ids: &[&str],
    mut each: impl FnMut(&str, Option<&[u8]>),
) -> Result<()> {
    if ids.is_empty() {
        return Ok(());
    }
    let sizes =
        git.run(&["cat-file", "--buffer", "--batch-check=%(objectsize)"], &ids.join("\n"))?;
    let sizes = String::from_utf8_lossy(&sizes);
    let mut sizes = sizes.lines().map(|size| size.parse::<usize>().ok());
    let mut batches: Vec<Vec<(&str, usize)>> = Vec::new();
    let mut room = 0;
    for &id in ids {
        let size = sizes.next().flatten().ok_or_else(|| git.missing(id))?;
        match batches.last_mut() {
            _ if size as u64 > TEXT_LIMIT => each(id, None),
            Some(batch) if size <= room => {
                batch.push((id, size));
                room -= size;
            }
            _ => {
                batches.push(vec![(id, size)]);
                room = BATCH_BYTES.saturating_sub(size);
            }
        }
    }
    for batch in batches {
        let input: Vec<_> = batch.iter().map(|(id, _)| *id).collect();
        let output =
            git.run(&["cat-file", "--buffer", "--batch=%(objectname)"], &input.join("\n"))?;
        let mut rest = output.as_slice();
        for (id, size) in batch {
            let record = rest.strip_prefix(id.as_bytes()).and_then(|rest| rest.strip_prefix(b"\n"));
            let split =
                record.and_then(|record| Some((record.get(..size)?, record.get(size + 1..)?)));
            let (blob, after) = split.ok_or_else(|| git.missing(id))?;
            each(id, Some(blob));
            rest = after;
        }
    }
    Ok(())
}

const BATCH_BYTES: usize = 4 << 20;

/// When each file under `folder` was last added, by its path.
pub(super) fn dates_added(
    git: &dyn Git,
    commit: &str,
    folder: &str,
) -> Result<HashMap<String, Date>> {
    let format = ["--name-only", "--format=/%cd", "--date=format-local:%Y-%m-%dT%H:%M"];
    let output = log(git, commit, &[&["--diff-filter=A"], &format[..]].concat(), &[folder])?;
    let mut dates = HashMap::new();
    let mut date = None;
    for field in output.split('\0').map(|field| field.trim_start_matches('\n')) {
        match (field.strip_prefix('/'), &date) {
            (Some(text), _) => date = Date::parse(text),
            (None, Some(date)) => drop(dates.entry(field.to_owned()).or_insert(*date)),
            (None, None) => {}
        }
    }
    Ok(dates)
}

/// The blob that the last of these files to go had when it was deleted or renamed.
pub(super) fn last_blob(git: &dyn Git, commit: &str, paths: &[&str]) -> Result<Option<String>> {
    let options = ["-1", "--full-history", "--diff-filter=D", "--raw", "--no-abbrev", "--format="];
    let output = log(git, commit, &options, paths)?;
    let record = output.trim_start_matches(['\0', '\n']).strip_prefix(":100");
    Ok(record.and_then(|record| record.split(' ').nth(2)).map(str::to_owned))
}

/// `git log`, whatever the user's settings for it.
fn log(git: &dyn Git, commit: &str, options: &[&str], paths: &[&str]) -> Result<String> {
    let fixed = ["log", "-z", "--root", "--no-renames", "--no-follow", "--no-show-signature"];
    let output = git.run(&[&fixed, options, &["--no-color", commit, "--"], paths].concat(), "")?;
    Ok(String::from_utf8_lossy(&output).into_owned())
}
