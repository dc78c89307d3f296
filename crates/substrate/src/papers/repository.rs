//! Where the repository is, how git is run in it, and which commit is the one to read.

use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::mirror::{self, Fetch, Origin};
use crate::artifact::Git;
use crate::tick::settings::{Barrier, is_url};
use crate::{Error, ErrorKind, Program, Result, View};

/// The operator's repository, or for a URL this engine's mirror of it.
#[derive(Clone, Debug)]
pub struct Repository {
    dir: PathBuf,
    url: Option<String>,
    branch: String,
    folder: String,
}

/// One commit, and the means to read it.
pub(super) struct Snapshot {
    pub commit: String,
    /// The branch that it was taken from, for messages.
    pub branch: String,
    pub git: Program,
    /// The mirror that it is in, if that may be made again when it turns out damaged.
    pub mirror: Option<PathBuf>,
    /// A dry run's mirror, which lasts as long as this does.
    pub _scratch: Option<TempDir>,
}

impl View {
    /// The configured repository, located but not yet fetched or read.
    pub fn repository(&self) -> Result<Option<Repository>> {
        let settings = self.paper_settings();
        let Some(repo) = &settings.repo else { return Ok(None) };
        let url = is_url(repo).then(|| repo.clone());
        let dir = match url {
            Some(_) => mirror::dir(self),
            None => Path::new(repo).canonicalize().map_err(|cause| {
                Error::outage(format!("cannot open the repository {repo}: {cause}"))
                    .hint("check that its disk is mounted, or correct `repo` in config.toml")
            })?,
        };
        let (branch, folder) = (settings.branch.clone(), settings.papers.clone());
        Ok(Some(Repository { dir, url, branch, folder }))
    }
}

impl Repository {
    /// `git`, pointed at [`Self::dir`]. It never prompts, and its messages are in English.
    pub fn git(&self, cx: &View) -> Result<Program> {
        if self.is_mirror() {
            return Ok(mirror::git(cx, &self.dir));
        }
        // Without a ceiling, git would take a plain folder for the repository that contains it.
        let ceiling = self.dir.parent().unwrap_or(&self.dir);
        Ok(git(cx).env("GIT_CEILING_DIRECTORIES", ceiling).arg("-C").arg(&self.dir))
    }

    pub fn is_mirror(&self) -> bool {
        self.url.is_some()
    }

    /// A work tree or a bare repository. A mirror exists only after [`Self::refresh`].
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn url(&self) -> Option<&str> {
        self.url.as_deref()
    }

    pub fn branch(&self) -> &str {
        &self.branch
    }

    /// The branch's full name, which a tag cannot shadow.
    pub fn branch_ref(&self) -> String {
        format!("refs/heads/{}", self.branch)
    }

    /// The papers' folder from the repository's top, without a slash at either end.
    pub fn folder(&self) -> &str {
        &self.folder
    }

    /// For a URL, makes or heals the mirror and fetches now. A dry run leaves it as it is.
    pub fn refresh(&self, cx: &View) -> Result<()> {
        match &self.url {
            Some(url) if !cx.read_only() => {
                mirror::sync(cx, &self.origin(url), Fetch::Now).map(drop)
            }
            _ => Ok(()),
        }
    }

    /// The commit of the local or mirrored branch, or `None` if there is no such branch yet.
    pub fn tip(&self, cx: &View) -> Result<Option<String>> {
        if self.is_mirror() && !mirror::exists(&self.dir) {
            return Ok(None);
        }
        let refs = self.refs(cx, &[&self.branch_ref()])?;
        Ok(refs.into_iter().find(|found| found.name == self.branch_ref()).map(|found| found.commit))
    }

    /// The commit whose papers count. With nothing new, this takes one git command at most.
    pub(super) fn snapshot(&self, cx: &View, fetch: Fetch) -> Result<Snapshot> {
        if let Some(url) = &self.url {
            return mirror::snapshot(cx, &self.origin(url), fetch);
        }
        let barred = cx.paper_settings().barrier == Barrier::Upstream && !cx.profile.writes_papers;
        if barred
            && fetch == Fetch::WhenDue
            && let Some(snapshot) = mirror::unmoved_upstream(cx, self)
        {
            return Ok(snapshot);
        }
        let refs = self.refs(cx, &[&self.branch_ref(), "refs/remotes/"])?;
        let named = |name: &str| refs.iter().find(|found| found.name == name);
        let local = named(&self.branch_ref()).ok_or_else(|| {
            let (dir, branch) = (self.dir.display(), &self.branch);
            Error::outage(format!("the repository {dir} has no branch `{branch}`"))
                .hint("commit to that branch, or set `branch` in config.toml")
        })?;
        if barred && !local.remote.is_empty() {
            let origin = Origin {
                remote: &local.remote,
                branch_ref: local.remote_ref.clone(),
                known_to: Some(self),
                tracking: named(&local.upstream).map_or("", |tracking| &tracking.commit),
            };
            return mirror::snapshot(cx, &origin, fetch);
        }
        let (commit, branch) = (local.commit.clone(), self.branch.clone());
        Ok(Snapshot { commit, branch, git: self.git(cx)?, mirror: None, _scratch: None })
    }

    /// Where the branch and its upstream are recorded, however git stores its refs.
    pub(super) fn ref_paths(&self, cx: &View) -> Vec<PathBuf> {
        if self.is_mirror() {
            return Vec::new();
        }
        let found = self.git(cx).and_then(|git| git.args(["rev-parse", "--git-common-dir"]).run());
        let found =
            found.map(|path| String::from_utf8_lossy(&path).trim_end_matches('\n').to_owned());
        let common = self.dir.join(found.as_deref().unwrap_or(".git"));
        [&self.branch_ref(), "refs/remotes", "packed-refs", "reftable"]
            .map(|p| common.join(p))
            .into()
    }

    /// Changes when the branch may have been given another upstream. A linked work tree has none.
    pub(super) fn config_digest(&self) -> Option<String> {
        let git_dir = Some(self.dir.join(".git")).filter(|dir| dir.exists());
        let config = std::fs::read(git_dir.as_ref().unwrap_or(&self.dir).join("config")).ok()?;
        let branch = format!("{} {}\n", self.dir.display(), self.branch);
        Some(crate::files::digest([branch.as_bytes(), &config].concat()))
    }

    fn origin<'a>(&self, url: &'a str) -> Origin<'a> {
        Origin { remote: url, branch_ref: self.branch_ref(), known_to: None, tracking: "" }
    }

    fn refs(&self, cx: &View, patterns: &[&str]) -> Result<Vec<Ref>> {
        const FORMAT: &str = "--format=%(refname) %(objectname) %(upstream) \
            %(upstream:remoteref) %(upstream:remotename)";
        let listed =
            self.git(cx)?.args(["for-each-ref", FORMAT]).args(patterns).let_finish().output()?;
        if !listed.ok() {
            let place = format!("cannot read the repository {}", self.dir.display());
            // Usual for a checkout that is mounted into a container, and it never passes by itself.
            if listed.stderr.contains("dubious ownership") {
                let trust = "git config --global --add safe.directory";
                return Err(Error::attention(format!("{place}: another user owns it")).hint(
                    format!(
                        "run as that user, or trust it with `{trust} {}`",
                        crate::quote(&self.dir)
                    ),
                ));
            }
            return Err((listed.error().with_kind(ErrorKind::Outage).context(place))
                .hint("set `repo` in config.toml to the top folder of a git repository"));
        }
        let parse = |line: &str| {
            let mut fields = line.splitn(5, ' ').map(str::to_owned);
            let [name, commit, upstream, remote_ref, remote] =
                std::array::from_fn(|_| fields.next().unwrap_or_default());
            Ref { name, commit, upstream, remote_ref, remote }
        };
        Ok(String::from_utf8_lossy(&listed.stdout).lines().map(parse).collect())
    }
}

/// A ref. The last three are empty unless it is a branch with an upstream.
struct Ref {
    name: String,
    commit: String,
    upstream: String,
    remote_ref: String,
    remote: String,
}

pub(super) fn git(cx: &View) -> Program {
    let quiet = [
        ("LC_ALL", "C"),
        ("GIT_TERMINAL_PROMPT", "0"),
        ("GIT_OPTIONAL_LOCKS", "0"),
        ("GIT_LITERAL_PATHSPECS", "1"),
        ("SSH_ASKPASS", "false"),
        ("SSH_ASKPASS_REQUIRE", "force"),
    ];
    quiet.into_iter().fold(cx.program("git"), |git, (key, value)| git.env(key, value))
}

impl Git for Snapshot {
    type Error = Error;

    fn run(&self, args: &[&str], input: &str) -> Result<Vec<u8>> {
        let git = self.git.clone().env("TZ", "UTC").args(args).stdin(input);
        git.output()?.stdout_if_ok().map_err(|error| self.unreadable(error.message()))
    }

    fn missing(&self, id: &str) -> Error {
        self.unreadable(&format!("the object {id} is missing"))
    }
}

impl Snapshot {
    fn unreadable(&self, cause: &str) -> Error {
        let error = Error::outage(format!("cannot read the papers on {}: {cause}", self.branch));
        match &self.mirror {
            Some(dir) => {
                mirror::condemn(dir);
                error.hint("the next tick makes a new mirror")
            }
            None => error.hint("check the repository with `git fsck`"),
        }
    }
}
