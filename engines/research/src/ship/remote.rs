//! Fetching and pushing. A paper is committed on the remote's own tip, never on the operator's
//! branch, so a push publishes the paper and none of their unpushed commits.

use std::{fmt, time::Duration};

use substrate::papers::{Repository, is_url};
use substrate::{Error, ErrorKind, Finished, Program, Result, View, net, pattern, redact};

use super::checkout::Advance;
use super::git::Git;
use super::no_branch;

const TIMEOUT: Duration = Duration::from_secs(3 * 60);

pub enum Remote {
    /// `repo` is a URL, with a mirror in the state folder.
    Mirrored(String),
    /// The upstream of a branch in the operator's repository.
    Upstream { name: String, branch_ref: String, tracking_ref: String },
}

impl Remote {
    pub fn upstream_of(git: &Git, repository: &Repository) -> Result<Self> {
        let format = "--format=%(upstream:remotename)%00%(upstream:remoteref)%00%(upstream)";
        match git
            .text(&["for-each-ref", "--count=1", format, &repository.branch_ref()])?
            .split('\0')
            .collect::<Vec<_>>()[..]
        {
            [name, branch_ref, tracking_ref] if tracking_ref.starts_with("refs/remotes/") => {
                Ok(Self::Upstream {
                    name: name.to_owned(),
                    branch_ref: branch_ref.to_owned(),
                    tracking_ref: tracking_ref.to_owned(),
                })
            }
            _ => Err(Error::attention(format!(
                "`push` is set, but {} has no upstream in {}",
                repository.branch(),
                repository.dir().display()
            ))
            .hint(format!(
                "run `git push -u origin {}` there once, or set `push = false`",
                repository.branch()
            ))),
        }
    }

    /// Judged by where git would really push, after any rewriting that its settings ask for.
    pub fn is_on_this_machine(&self, cx: &View, git: &Git) -> Result<bool> {
        let urls = match self {
            Self::Upstream { name, .. } => {
                git.text(&["remote", "get-url", "--push", "--all", "--", name])?
            }
            Self::Mirrored(url) => {
                let rules = ["config", "--get-regexp", r"^url\..*insteadof$"];
                let rules =
                    Git::new(cx.program("git").dir(cx.dir())).answer(&rules)?.unwrap_or_default();
                let rewritten = rules.lines().filter_map(|rule| {
                    let (key, prefix) = rule.strip_prefix("url.")?.split_once(' ')?;
                    Some(format!("{}{}", key.rsplit_once('.')?.0, url.strip_prefix(prefix)?))
                });
                rewritten.chain([url.clone()]).collect::<Vec<_>>().join("\n")
            }
        };
        Ok(urls.lines().all(is_local_url))
    }

    /// The remote branch's tip now; `None` only if the remote is empty.
    pub fn fetch(&self, cx: &View, git: &Git, repository: &Repository) -> Result<Option<String>> {
        let Self::Upstream { name, branch_ref, tracking_ref } = self else {
            repository.refresh(cx)?;
            let tip = repository.tip(cx)?;
            if tip.is_none()
                && !self
                    .reach(git.command(&["ls-remote", "--heads", "--", self.name()]))?
                    .stdout
                    .is_empty()
            {
                return Err(no_branch(self.name(), repository.branch()));
            }
            return Ok(tip);
        };
        let options = [
            "fetch",
            "--quiet",
            "--no-tags",
            "--no-prune",
            "--no-recurse-submodules",
            "--no-write-fetch-head",
            "--",
        ];
        self.reach(git.command(&options).args([name, &format!("+{branch_ref}:{tracking_ref}")]))?;
        git.text(&["rev-parse", "--verify", tracking_ref]).map(Some)
    }

    /// Never forced. After any failure the remote is asked what became of it.
    pub fn push(
        &self,
        cx: &View,
        git: &Git,
        repository: &Repository,
        tip: Option<&str>,
        commit: &str,
    ) -> Result<Advance> {
        cx.check_clock()?;
        let pushed = self.pushing(git, repository, commit, &[]).timeout(TIMEOUT).output()?;
        if pushed.ok() {
            // Only so that `status` finds the paper in the mirror at once.
            let _ = repository.refresh(cx);
            return Ok(Advance::Done);
        }
        match self.fetch(cx, git, repository)? {
            Some(now) if git.is_ancestor(commit, &now)? => Ok(Advance::Done),
            now if now.as_deref() != tip => Ok(Advance::Moved),
            _ => Err(self.refusal(&pushed)),
        }
    }

    /// A push that changes nothing, which still needs the right to push.
    pub fn probe(&self, cx: &View, git: &Git, repository: &Repository) -> Result<()> {
        let Some(tip) = self.fetch(cx, git, repository)? else { return Ok(()) };
        let tried = self
            .pushing(git, repository, &tip, &["--dry-run", "--no-verify"])
            .timeout(TIMEOUT)
            .output()?;
        if tried.ok() { Ok(()) } else { Err(self.refusal(&tried)) }
    }

    fn pushing(
        &self,
        git: &Git,
        repository: &Repository,
        commit: &str,
        options: &[&str],
    ) -> Program {
        let branch_ref = match self {
            Self::Mirrored(_) => repository.branch_ref(),
            Self::Upstream { branch_ref, .. } => branch_ref.clone(),
        };
        let push =
            git.command(&["push", "--no-follow-tags", "--recurse-submodules=no"]).args(options);
        push.args(["--", self.name(), &format!("{commit}:{branch_ref}")])
    }

    /// The remote answers fetches, so a failed push is a refusal unless it looks like a passing fault.
    fn refusal(&self, pushed: &Finished) -> Error {
        // A server gives its own reason first, and git's last lines only say that it refused.
        let reason = pushed
            .stderr
            .lines()
            .filter_map(|line| line.strip_prefix("remote:"))
            .map(str::trim)
            .find(|line| !line.is_empty());
        let reason =
            reason.map(|line| format!(", which says “{:.200}”", redact(line))).unwrap_or_default();
        let error = pushed.error().context(format!("cannot push to {self}{reason}"));
        let passing = pattern!(
            r"(?i)could not resolve|connection|timed out|hung up|error: (5\d\d|429)|HTTP 5\d\d|cannot lock ref|failed to lock"
        );
        if error.kind() == ErrorKind::Outage || passing.is_match(&pushed.stderr) {
            return error
                .with_kind(ErrorKind::Outage)
                .hint("the paper is kept, and the next tick tries again");
        }
        error.hint("see that this user may push to the branch without a prompt; the paper is kept")
    }

    fn reach(&self, command: Program) -> Result<Finished> {
        let finished = command.timeout(TIMEOUT).output()?;
        if finished.ok() {
            return Ok(finished);
        }
        let error = finished.error().context(format!("cannot fetch from {self}"));
        Err(if finished.disk_was_full() {
            error
        } else {
            error.with_kind(ErrorKind::Outage).hint("the next tick tries again; if it lasts, see that `git fetch` works without a prompt")
        })
    }

    fn name(&self) -> &str {
        match self {
            Self::Mirrored(name) | Self::Upstream { name, .. } => name,
        }
    }
}

impl fmt::Display for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Mirrored(url) => f.write_str(url),
            Self::Upstream { tracking_ref, .. } => {
                f.write_str(tracking_ref.trim_start_matches("refs/remotes/"))
            }
        }
    }
}

/// Whether a remote is on this machine: a path, a `file://` URL or a loopback address.
fn is_local_url(remote: &str) -> bool {
    if !is_url(remote) || remote.starts_with("file://") {
        return true;
    }
    // `host:path` is ssh. Any scheme is read as http, for which hosts are parsed as addresses.
    let rest = remote.split_once("://").map_or(remote.split(':').next(), |(_, rest)| Some(rest));
    let url = rest.and_then(|rest| url::Url::parse(&format!("http://{rest}")).ok());
    url.is_some_and(|url| net::is_loopback(&url))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_local() {
        for (remote, local) in [
            ("../site.git", true),
            ("/srv/a:b.git", true),
            ("file:///srv/site.git", true),
            ("git://127.0.0.1:9418/site.git", true),
            ("git@localhost:site.git", true),
            ("git@example.org:site.git", false),
            ("https://localhost@example.org/site.git", false),
        ] {
            assert_eq!(is_local_url(remote), local, "{remote}");
        }
    }
}
