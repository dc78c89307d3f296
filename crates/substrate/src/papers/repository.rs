//! Where the repository is, how git is run in it, and which commit is the one to read.

use std::path::{Path, PathBuf};

use super::mirror::{self, Checkout, Fetch, Origin};
use super::reading::Reading;
use crate::artifact::{PaperSettings, Snapshot};
use crate::{Error, ErrorKind, Instance, Program, Result};

/// The operator's repository, or for a URL this engine's mirror of it.
#[derive(Clone, Debug)]
pub struct Repository {
    dir: PathBuf,
    url: Option<String>,
    branch: String,
    folder: String,
}

impl Repository {
    /// The configured repository, located but not yet fetched or read.
    pub(super) fn locate(cx: &Instance, settings: &PaperSettings) -> Result<Option<Self>> {
        let Some(repo) = &settings.repo else { return Ok(None) };
        let url = is_url(repo).then(|| repo.clone());
        let dir = match url {
            Some(_) => mirror::dir(cx),
            None => Path::new(repo).canonicalize().map_err(|cause| {
                Error::outage(format!("cannot open the repository {repo}: {cause}"))
                    .hint("check that its disk is mounted, or correct `repo` in config.toml")
            })?,
        };
        let (branch, folder) = (settings.branch.clone(), settings.papers.clone());
        Ok(Some(Self { dir, url, branch, folder }))
    }

    /// `git`, pointed at [`Self::dir`]. It never prompts, and its messages are in English.
    pub fn git(&self, cx: &Instance) -> Result<Program> {
        if self.is_mirror() {
            return Ok(mirror::git(cx, &self.dir));
        }
        Ok(mirror::git_in(cx, &self.dir))
    }

    /// Whether `repo` is a URL.
    pub fn is_mirror(&self) -> bool {
        self.url.is_some()
    }

    /// A work tree or a bare repository. A mirror exists only after [`Self::refresh`].
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// `repo`, if it is a URL.
    pub fn url(&self) -> Option<&str> {
        self.url.as_deref()
    }

    /// The branch's short name.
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
    pub fn refresh(&self, cx: &Instance) -> Result<()> {
        match &self.url {
            Some(url) if !cx.read_only() => {
                mirror::sync(cx, &self.origin(url), Fetch::Now).map(drop)
            }
            _ => Ok(()),
        }
    }

    /// The commit of the local or mirrored branch, or `None` if there is no such branch yet.
    pub fn tip(&self, cx: &Instance) -> Result<Option<String>> {
        if self.is_mirror() && !mirror::exists(&self.dir) {
            return Ok(None);
        }
        let refs = self.refs(cx, &[&self.branch_ref()])?;
        Ok(refs.into_iter().find(|found| found.name == self.branch_ref()).map(|found| found.commit))
    }

    /// The commit whose papers count. With nothing new, this takes one git command at most.
    /// If `barred`, only what is pushed counts.
    pub(super) fn snapshot(&self, cx: &Instance, barred: bool, fetch: Fetch) -> Result<Snapshot> {
        if let Some(url) = &self.url {
            return mirror::snapshot(cx, &self.origin(url), fetch);
        }
        if barred
            && fetch == Fetch::WhenDue
            && let Some(snapshot) = mirror::unmoved_upstream(cx, &self.checkout())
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
                known_to: Some(self.checkout()),
                tracking: named(&local.upstream).map_or("", |tracking| &tracking.commit),
            };
            return mirror::snapshot(cx, &origin, fetch);
        }
        let (commit, branch) = (local.commit.clone(), self.branch.clone());
        Ok(Reading { branch, git: self.git(cx)?, mirror_head: None, _scratch: None }.at(commit))
    }

    /// Where the branch and its upstream are recorded, however git stores its refs.
    pub(super) fn ref_paths(&self, cx: &Instance) -> Vec<PathBuf> {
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

    pub(super) fn checkout(&self) -> Checkout<'_> {
        Checkout { dir: &self.dir, branch: &self.branch }
    }

    fn origin<'a>(&self, url: &'a str) -> Origin<'a> {
        Origin { remote: url, branch_ref: self.branch_ref(), known_to: None, tracking: "" }
    }

    fn refs(&self, cx: &Instance, patterns: &[&str]) -> Result<Vec<Ref>> {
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

/// Git's own rule: a colon before any slash makes a URL, as in `https://…` and `host:path`.
pub fn is_url(repo: &str) -> bool {
    repo.split('/').next().is_some_and(|first| first.contains(':'))
}

/// A ref. The last three are empty unless it is a branch with an upstream.
struct Ref {
    name: String,
    commit: String,
    upstream: String,
    remote_ref: String,
    remote: String,
}
