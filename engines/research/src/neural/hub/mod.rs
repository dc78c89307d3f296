//! Downloads a model by name.
//!
//! A file grows as `NAME.part`, range by range, so a download resumes wherever it stopped. It gets
//! its name only when its checksum is right, and is checked again whenever it is loaded.

mod manifest;
#[cfg(test)]
mod tests;

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use substrate::net::{self, Method, Request, Response, Url};
use substrate::{Error, Progress, Result};

use super::folder::{self, CONFIG, FILES, Folder};
use super::settings::Name;
use super::task::Task;
use manifest::{Checksum, Listing, Manifest};

const MEGABYTE: u64 = 1_000_000;
const RANGE: u64 = 8 * MEGABYTE;
/// For one range, which asks for 27 KB a second.
const TIMEOUT: Duration = Duration::from_secs(300);
const LARGEST_FILE: u64 = 4_000 * MEGABYTE;
const REDIRECTS: usize = 5;
const RETRIES: u32 = 2;
const NEWEST: &str = "main";

/// One model, the hub that has it, and the folder that keeps it.
pub struct Hub<'a> {
    pub task: Task,
    pub url: Url,
    pub name: &'a Name,
    pub folder: &'a Path,
}

impl Hub<'_> {
    /// Whether the model seems to be here, going by sizes alone.
    pub fn is_fetched(&self) -> bool {
        Manifest::known(self.task, self.name, self.folder).is_some_and(|manifest| {
            let mut files = FILES.iter().zip(&manifest.files);
            files.all(|(file, listing)| listing.has_size_of(&self.folder.join(file)))
        })
    }

    /// The model, and whether any of it had to be downloaded. An error from `checkpoint`, which is
    /// called after each range, stops the download.
    pub fn fetch(&self, checkpoint: &dyn Fn() -> Result<()>) -> Result<(Folder, bool)> {
        let manifest = Manifest::known(self.task, self.name, self.folder)
            .map_or_else(|| self.describe(), Ok)?;
        let (name, mut downloaded) = (self.name.to_string(), false);
        for (file, listing) in FILES.into_iter().zip(&manifest.files) {
            if !listing.matches(&self.folder.join(file))? {
                self.download(&manifest.revision, file, listing, checkpoint)?;
                downloaded = true;
            }
            if file == CONFIG {
                folder::card(self.task, self.folder, &name)?;
            }
        }
        let card = folder::card(self.task, self.folder, &name)?;
        let name = format!("{name}@{:.12}", manifest.revision);
        Ok((Folder { task: self.task, path: self.folder.to_owned(), card, name }, downloaded))
    }

    /// Asks for the newest version, and records it.
    fn describe(&self) -> Result<Manifest> {
        let mut revision = NEWEST.to_owned();
        let mut list = |file: &str| {
            let replies = self.ask(&revision, file, &|url| Request::new(Method::HEAD, url))?;
            // The hub's own headers are on its redirect, and those of a store of files follow.
            let first = |name: &str| replies.iter().find_map(|reply| reply.header(name));
            let commit = first("x-repo-commit")
                .filter(|id| id.len() == 40 && id.bytes().all(|digit| digit.is_ascii_hexdigit()));
            let checksum = first("x-linked-etag").or_else(|| first("etag"));
            let size = first("x-linked-size").or_else(|| replies.last()?.header("content-length"));
            match (commit, checksum.and_then(Checksum::from_etag), size.map(str::parse)) {
                (.., Some(Ok(size @ LARGEST_FILE..))) => Err(self
                    .task
                    .unsupported(self.name, format!("its {file} has {} MB", size / MEGABYTE))),
                (Some(commit), Some(checksum), Some(Ok(size))) => {
                    commit.clone_into(&mut revision);
                    Ok(Listing { size, checksum })
                }
                _ => Err(self.failed(file, "the hub gives no commit, size or checksum for it")),
            }
        };
        let [config, tokenizer, weights] = FILES;
        let files = [list(config)?, list(tokenizer)?, list(weights)?];
        let manifest = Manifest { revision, files };
        self.create_folder()?;
        manifest.save(self.folder)?;
        Ok(manifest)
    }

    fn download(
        &self,
        revision: &str,
        file: &str,
        listing: &Listing,
        checkpoint: &dyn Fn() -> Result<()>,
    ) -> Result<()> {
        self.create_folder()?;
        let (size, path) = (listing.size, self.folder.join(format!("{file}.part")));
        let unwritable = |cause| Error::io("write", &path, cause);
        let mut part =
            OpenOptions::new().create(true).append(true).open(&path).map_err(unwritable)?;
        let mut have = part.metadata().map_err(unwritable)?.len();
        let progress = (size >= MEGABYTE).then(|| {
            let label =
                format!("Downloading the {}'s {file}, {} MB", self.task.noun(), size / MEGABYTE);
            Progress::new(label, size / MEGABYTE)
        });
        let mut shown = 0;
        while have < size {
            if let Some(progress) = &progress {
                progress.advance((have / MEGABYTE).saturating_sub(shown));
                shown = shown.max(have / MEGABYTE);
            }
            let range = format!("bytes={have}-{}", size.min(have + RANGE) - 1);
            let limit = usize::try_from(size.max(RANGE)).unwrap_or(usize::MAX);
            let get = |url| Request::get(url).header("range", &range).limit(limit).timeout(TIMEOUT);
            match self.ask(revision, file, &get)?.pop() {
                Some(reply) if reply.status == 206 && !reply.body.is_empty() => {
                    part.write_all(&reply.body).map_err(unwritable)?;
                    have += reply.body.len() as u64;
                    checkpoint()?;
                }
                // A mirror that knows no ranges sends it all.
                whole => {
                    let body = whole.map(|reply| reply.body).unwrap_or_default();
                    part.set_len(0).and_then(|()| part.write_all(&body)).map_err(unwritable)?;
                    break;
                }
            }
        }
        if !listing.matches(&path)? {
            Manifest::forget(self.folder);
            fs::remove_file(&path).map_err(|cause| Error::io("remove", &path, cause))?;
            return Err(self.failed(file, "what arrived has the wrong checksum, and was deleted"));
        }
        part.sync_all().and_then(|()| fs::rename(&path, self.folder.join(file))).map_err(unwritable)
    }

    /// Each reply on the way to the file. The last is a success.
    fn ask(
        &self,
        revision: &str,
        file: &str,
        request: &dyn Fn(Url) -> Request,
    ) -> Result<Vec<Response>> {
        let mut url = net::join(&self.url, &format!("{}/resolve/{revision}/{file}", self.name));
        let mut replies = Vec::new();
        while replies.len() <= REDIRECTS {
            let reply = send(self.task, &request(url.clone()))
                .map_err(|error| error.context(format!("cannot download {}", self.name)))?;
            match reply.redirect() {
                Some(next) if next.scheme() == "https" || next.scheme() == url.scheme() => {
                    url = next
                }
                Some(_) => return Err(self.failed(file, "it redirects to an insecure address")),
                None if reply.is_success() => {
                    return Ok(replies.into_iter().chain([reply]).collect());
                }
                // A mirror may keep only the newest version. The checksum says whether it is the same.
                None if reply.status == 404 && revision != NEWEST => {
                    return self.ask(NEWEST, file, request);
                }
                None => {
                    let (hub, status) = (self.url.origin().ascii_serialization(), reply.status);
                    let cause = format!("{hub} has no such public file (HTTP {status})");
                    return Err(self.failed(file, &cause));
                }
            }
            replies.push(reply);
        }
        Err(self.failed(file, "it redirects too often"))
    }

    fn create_folder(&self) -> Result<()> {
        fs::create_dir_all(self.folder).map_err(|cause| Error::io("create", self.folder, cause))
    }

    fn failed(&self, file: &str, cause: &str) -> Error {
        self.task.undelivered(format!("cannot download {file} of {}: {cause}", self.name), false)
    }
}

/// Tries again after a fault that may pass, and calls one that lasts an outage.
fn send(task: Task, request: &Request) -> Result<Response> {
    let mut retry = 0;
    loop {
        let (cause, wait) = match request.send() {
            Ok(reply) if !matches!(reply.status, 408 | 429 | 500..) => return Ok(reply),
            Ok(reply) => (
                format!("the hub answers HTTP {}", reply.status),
                net::backoff(retry, reply.retry_after()),
            ),
            Err(failure) if failure.kind == net::FailureKind::Lost => {
                (failure.to_string(), net::backoff(retry, None))
            }
            Err(failure) => (failure.to_string(), None),
        };
        match wait.filter(|_| retry < RETRIES) {
            Some(wait) => std::thread::sleep(wait),
            None => return Err(task.undelivered(cause, true)),
        }
        retry += 1;
    }
}
