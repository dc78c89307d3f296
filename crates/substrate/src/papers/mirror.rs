//! This engine's own bare copy of a remote branch, so that fetching never writes to the
//! operator's repository.
//!
//! It is a cache. It counts as made only while it has a `HEAD`, and is otherwise made again.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::reading::{Reading, quiet_git};
use crate::artifact::Snapshot;
use crate::store::Lock;
use crate::{Error, ErrorKind, Instance, Program, Result, Stamp, files};

const INTERVAL: Duration = Duration::from_secs(5 * 60);
const TIMEOUT: Duration = Duration::from_secs(5 * 60);
const RECORD: &str = "fetched.json";

/// The branch to mirror.
pub(super) struct Origin<'a> {
    /// A URL, or the name of a remote of `known_to`.
    pub remote: &'a str,
    pub branch_ref: String,
    pub known_to: Option<Checkout<'a>>,
    /// Where `known_to` last saw the branch. It moves when the operator pushes or pulls.
    pub tracking: &'a str,
}

/// The operator's own repository, which knows the remote and how to reach it.
#[derive(Clone, Copy)]
pub(super) struct Checkout<'a> {
    pub dir: &'a Path,
    pub branch: &'a str,
}

impl Checkout<'_> {
    pub fn git_dir(self) -> PathBuf {
        Some(self.dir.join(".git")).filter(|dir| dir.exists()).unwrap_or(self.dir.to_owned())
    }

    /// Changes when the branch may have been given another upstream. A linked work tree has none.
    pub fn config_digest(self) -> Option<String> {
        let config = fs::read(self.git_dir().join("config")).ok()?;
        let branch = format!("{} {}\n", self.dir.display(), self.branch);
        Some(files::digest([branch.as_bytes(), &config].concat()))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fetch {
    WhenDue,
    Now,
}

/// The last fetch that succeeded.
#[derive(Serialize, Deserialize)]
struct Fetched {
    /// A digest of the [`Origin`].
    origin: String,
    at: Stamp,
    /// `None` if the remote has no such branch.
    commit: Option<String>,
    upstream: Option<Upstream>,
}

/// Which remote branch was the upstream, for as long as the repository's config stays the same.
#[derive(Serialize, Deserialize)]
struct Upstream {
    config: String,
    remote: String,
    branch_ref: String,
}

impl Fetched {
    fn load(cx: &Instance) -> Option<Self> {
        serde_json::from_slice(&cx.load_cache(RECORD)?).ok().filter(|_| exists(&dir(cx)))
    }

    fn save(&self, cx: &Instance) {
        cx.save_cache(RECORD, &serde_json::to_vec(self).unwrap_or_default());
    }

    fn is_fresh(&self, cx: &Instance) -> bool {
        (self.at..self.at.plus(INTERVAL)).contains(&cx.now())
    }
}

pub(super) fn dir(cx: &Instance) -> PathBuf {
    cx.dir().join("cache/mirror.git")
}

pub(super) fn exists(dir: &Path) -> bool {
    dir.join("HEAD").is_file()
}

/// Git in the operator's repository.
pub(super) fn git_in(cx: &Instance, dir: &Path) -> Program {
    // Without a ceiling, git would take a plain folder for the repository that contains it.
    let git = quiet_git(cx);
    git.env("GIT_CEILING_DIRECTORIES", dir.parent().unwrap_or(dir)).arg("-C").arg(dir)
}

/// Git in the mirror at `dir`.
pub(super) fn git(cx: &Instance, dir: &Path) -> Program {
    let settings =
        ["core.hooksPath=/dev/null", "gc.autoDetach=false", "maintenance.autoDetach=false"];
    let settings = settings.into_iter().flat_map(|setting| ["-c", setting]);
    quiet_git(cx).arg("--git-dir").arg(dir).args(settings)
}

/// The remote branch as last fetched. A dry run that must fetch does so into a temporary folder.
pub(super) fn snapshot(cx: &Instance, origin: &Origin<'_>, fetch: Fetch) -> Result<Snapshot> {
    let (mut dir, mut scratch) = (dir(cx), None);
    let commit = match recent(cx, origin, fetch) {
        Some(fetched) => fetched.commit,
        None if cx.read_only() => {
            let folder =
                tempfile::tempdir().map_err(|e| Error::io("create", std::env::temp_dir(), e))?;
            let kept = std::mem::replace(&mut dir, folder.path().join("mirror.git"));
            scratch = Some(folder);
            make(cx, &dir)?;
            if let Some(objects) = kept.join("objects").to_str().filter(|_| exists(&kept)) {
                let list = dir.join("objects/info/alternates");
                fs::write(&list, objects).map_err(|cause| Error::io("write", &list, cause))?;
            }
            download(cx, &dir, origin)?
        }
        None => sync(cx, origin, fetch)?,
    };
    let name = origin.branch_ref.trim_start_matches("refs/heads/");
    let commit = commit.ok_or_else(|| {
        Error::outage(format!("{} has no branch `{name}`", origin.describe()))
            .hint("push that branch, or set `branch` in config.toml")
    })?;
    let branch = origin.known_to.map_or(name.to_owned(), |_| format!("{}/{name}", origin.remote));
    let mirror_head = (!cx.read_only()).then(|| dir.join("HEAD"));
    Ok(Reading { branch, git: git(cx, &dir), mirror_head, _scratch: scratch }.at(commit))
}

/// Fetches into the mirror, first healing whatever a kill or a full disk left of it.
pub(super) fn sync(cx: &Instance, origin: &Origin<'_>, fetch: Fetch) -> Result<Option<String>> {
    let dir = dir(cx);
    let lock = dir.with_extension("lock");
    crate::store::durable::create_folder_of(&lock)?;
    let _lock = Lock::wait(&lock)?;
    if let Some(fetched) = recent(cx, origin, fetch) {
        return Ok(fetched.commit);
    }
    let remade = !exists(&dir);
    if remade {
        make(cx, &dir)?;
    }
    remove_leftovers(&dir);
    let commit = download(cx, &dir, origin).or_else(|error| {
        let check = ["fsck", "--connectivity-only", "--no-dangling", "--no-progress"];
        if remade || git(cx, &dir).args(check).timeout(TIMEOUT).output()?.ok() {
            return Err(error);
        }
        make(cx, &dir)?;
        download(cx, &dir, origin)
    })?;
    let upstream = origin.known_to.and_then(Checkout::config_digest).map(|config| Upstream {
        config,
        remote: origin.remote.to_owned(),
        branch_ref: origin.branch_ref.clone(),
    });
    let fetched = Fetched { origin: origin.digest(), at: cx.now(), commit, upstream };
    fetched.save(cx);
    Ok(fetched.commit)
}

/// The last fetch, unless another is due.
fn recent(cx: &Instance, origin: &Origin<'_>, fetch: Fetch) -> Option<Fetched> {
    let fetched = Fetched::load(cx)?;
    let usable = fetched.origin == origin.digest() && fetched.commit.is_some();
    (fetch == Fetch::WhenDue && fetched.is_fresh(cx) && usable).then_some(fetched)
}

/// When a fetch of a repository's upstream is due, asks the remote whether it would bring
/// anything. If not, that one git command is all that an idle tick runs.
pub(super) fn unmoved_upstream(cx: &Instance, repository: &Checkout<'_>) -> Option<Snapshot> {
    let mut fetched = Fetched::load(cx).filter(|fetched| !fetched.is_fresh(cx))?;
    let Upstream { config, remote, branch_ref } = fetched.upstream.as_ref()?;
    let commit = fetched.commit.clone()?;
    if *config != repository.config_digest()? {
        return None;
    }
    let ask = git_in(cx, repository.dir).args(["ls-remote", "--", remote, branch_ref]);
    let answer = String::from_utf8(ask.run().ok()?).ok()?;
    if !answer.lines().any(|line| line == format!("{commit}\t{branch_ref}")) {
        return None;
    }
    let branch = format!("{remote}/{}", branch_ref.trim_start_matches("refs/heads/"));
    fetched.at = cx.now();
    fetched.save(cx);
    let mirror_head = (!cx.read_only()).then(|| dir(cx).join("HEAD"));
    Some(Reading { branch, git: git(cx, &dir(cx)), mirror_head, _scratch: None }.at(commit))
}

/// Replaces `dir` with an empty repository, which appears whole or not at all.
fn make(cx: &Instance, dir: &Path) -> Result<()> {
    let staged = dir.with_extension("new");
    if !cx.read_only() {
        let _ = fs::remove_file(dir.with_file_name(RECORD));
    }
    let _ = fs::remove_file(dir.join("HEAD"));
    for old in [dir, &staged].into_iter().filter(|old| old.exists()) {
        fs::remove_dir_all(old).map_err(|cause| Error::io("remove", old, cause))?;
    }
    let init = quiet_git(cx).args(["init", "--quiet", "--bare", "--template="]);
    init.arg(&staged).run().map_err(|error| error.context("cannot make a mirror"))?;
    fs::rename(&staged, dir).map_err(|cause| Error::io("create", dir, cause))
}

/// Removes the lock files and half-received packs of a git that was killed. Only the holder of
/// the mirror's lock changes its refs, so none of them is in use.
fn remove_leftovers(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        if name.ends_with(".lock") || name.starts_with("tmp_pack_") {
            let _ = fs::remove_file(entry.path());
        }
        // The folders of loose objects have two-letter names, and are many.
        let loose = name.len() == 2 && folder.ends_with("objects");
        if !loose && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            remove_leftovers(&entry.path());
        }
    }
}

/// Each fetch onto a full disk would leave one more.
fn remove_half_objects(dir: &Path) {
    let list = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
    for entry in list(dir.join("objects")).flat_map(|folder| list(folder.path())) {
        if entry.file_name().to_string_lossy().starts_with("tmp_obj_") {
            let _ = fs::remove_file(entry.path());
        }
    }
}

/// The branch's commit after a fetch, or `None` if the remote has no such branch.
fn download(cx: &Instance, dir: &Path, origin: &Origin<'_>) -> Result<Option<String>> {
    let branch = &origin.branch_ref;
    let mut fetch = git(cx, dir).timeout(TIMEOUT);
    if let Some(repository) = origin.known_to {
        fetch = with_remote_settings(cx, fetch, &repository)?;
    }
    let options = "--quiet --no-tags --no-prune --no-recurse-submodules --no-write-fetch-head \
        --update-shallow --refmap=";
    let fetch = fetch.arg("fetch").args(options.split_whitespace());
    let finished = fetch.args(["--", origin.remote, &format!("+{branch}:{branch}")]).output()?;
    if finished.stderr.contains("couldn't find remote ref") {
        git(cx, dir).args(["update-ref", "-d", branch]).run()?;
        return Ok(None);
    }
    if !finished.ok() {
        let error = finished.error().context(format!("cannot fetch from {}", origin.describe()));
        if finished.disk_was_full() {
            remove_half_objects(dir);
        }
        let opt_out = origin.known_to.map_or("", |_| ", or set `barrier = \"local\"`");
        return Err(error.with_kind(ErrorKind::Outage).hint(format!(
            "the next tick tries again; if it lasts, see that `git fetch` works there without \
             a prompt{opt_out}"
        )));
    }
    // Reading git's own file keeps an idle tick to the one command above.
    let loose = fs::read_to_string(dir.join(branch)).ok().filter(|id| id.len() > 40);
    let id = match loose {
        Some(id) => id.into_bytes(),
        None => git(cx, dir).args(["show-ref", "--verify", "--hash", branch]).run()?,
    };
    Ok(Some(String::from_utf8_lossy(&id).trim().to_owned()))
}

/// Lends the fetch the operator's settings for reaching remotes. They may hold a token, so they
/// travel in the environment. It runs in their repository, from which a relative URL starts.
fn with_remote_settings(
    cx: &Instance,
    mut fetch: Program,
    repository: &Checkout<'_>,
) -> Result<Program> {
    const KEYS: &str =
        r"^(remote\..*\.(url|uploadpack|proxy)|(credential|http|ssh|url)\..*|core\.sshcommand)$";
    let config = ["config", "--local", "--includes", "--null", "--get-regexp", KEYS];
    let listed = git_in(cx, repository.dir).args(config).output()?.stdout;
    let listed = String::from_utf8_lossy(&listed);
    let settings: Vec<_> = listed.split_terminator('\0').collect();
    for (index, setting) in settings.iter().enumerate() {
        let (key, value) = setting.split_once('\n').unwrap_or((setting, "true"));
        fetch = fetch.env(format!("GIT_CONFIG_KEY_{index}"), key);
        fetch = fetch.env(format!("GIT_CONFIG_VALUE_{index}"), value);
    }
    Ok(fetch.env("GIT_CONFIG_COUNT", settings.len().to_string()).dir(repository.dir))
}

impl Origin<'_> {
    fn digest(&self) -> String {
        let place = self.known_to.map(|checkout| checkout.dir);
        files::digest(format!("{place:?} {} {} {}", self.remote, self.branch_ref, self.tracking))
    }

    fn describe(&self) -> String {
        match self.known_to {
            Some(repository) => {
                format!("the remote `{}` of {}", self.remote, repository.dir.display())
            }
            None => self.remote.to_owned(),
        }
    }
}
