//! Reading only what was pushed, through the engine's own mirror.

use std::{collections::BTreeMap, fs, path::Path, time::Duration};

use substrate::testing::{Repo, Sandbox};

use super::{eligible, git_commands, paper, reader};

const FIVE_MINUTES: Duration = Duration::from_secs(300);

/// A reader of a checkout, with one paper pushed to its remote.
fn pushed() -> (Sandbox, Repo, Repo) {
    let (sandbox, repo) = reader();
    repo.commit_paper("tides", paper("Tides"));
    let remote = repo.add_remote("remote.git");
    (sandbox, repo, remote)
}

fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut all = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            all.extend(files(&path));
        } else {
            all.insert(path.display().to_string(), fs::read(path).unwrap());
        }
    }
    all
}

#[test]
fn a_paper_appears_when_it_is_pushed() {
    let (sandbox, repo, _) = pushed();
    repo.git(&["remote", "set-url", "origin", "../remote.git"]);
    repo.commit_paper("winds", paper("Winds"));
    assert_eq!(eligible(&sandbox), "tides");
    sandbox.run(&["show", "winds", "--set", "barrier=local"]).ok();

    repo.git(&["push", "--quiet"]);
    assert_eq!(eligible(&sandbox), "tides winds");
    assert_eq!(git_commands(&sandbox).len(), 1);
}

#[test]
fn a_push_from_elsewhere_is_fetched_without_touching_the_checkout() {
    let (sandbox, repo, _) = pushed();
    assert_eq!(eligible(&sandbox), "tides");
    repo.git(&["clone", "--quiet", "../remote.git", "../other"]);
    let other = Repo::at(&sandbox, "other");
    other.commit_paper("winds", paper("Winds"));
    other.git(&["push", "--quiet"]);
    let before = files(repo.path());

    assert_eq!(eligible(&sandbox), "tides");
    sandbox.advance(FIVE_MINUTES);
    assert_eq!(eligible(&sandbox), "tides winds");
    assert!(files(repo.path()) == before);

    other.git(&["push", "--quiet", "--force", "origin", "HEAD~:main"]);
    sandbox.advance(FIVE_MINUTES);
    assert_eq!(eligible(&sandbox), "tides");
}

#[test]
fn an_idle_tick_asks_the_upstream_in_one_command_until_it_is_another() {
    let (sandbox, repo, _) = pushed();
    assert_eq!(eligible(&sandbox), "tides");
    repo.commit_paper("winds", paper("Winds"));
    sandbox.advance(FIVE_MINUTES);
    let commands = git_commands(&sandbox);
    assert!(matches!(&commands[..], [only] if only.contains("ls-remote")), "{commands:?}");

    repo.git(&["branch", "--unset-upstream"]);
    sandbox.advance(FIVE_MINUTES);
    assert_eq!(eligible(&sandbox), "tides winds");
}

#[test]
fn a_url_is_mirrored_and_an_idle_tick_only_fetches() {
    let (sandbox, _, remote) = pushed();
    sandbox.config(format!("repo = '{}'", remote.url()));
    sandbox.run(&["show", "tides"]).ok().says("Tides rose.");
    assert_eq!(git_commands(&sandbox).len(), 0);
    sandbox.advance(FIVE_MINUTES);
    assert_eq!(git_commands(&sandbox).len(), 1);
    sandbox.run(&["papers", "--set", "branch=trunk"]).exits(75).says("has no branch `trunk`");
}

#[test]
fn a_failed_fetch_is_an_outage() {
    let (sandbox, _, remote) = pushed();
    assert_eq!(eligible(&sandbox), "tides");
    fs::rename(remote.path(), sandbox.path("away")).unwrap();
    sandbox.run(&["doctor"]).exits(1).says("cannot fetch from the remote `origin`");
    sandbox.advance(FIVE_MINUTES);
    sandbox.tick().exits(75).says("cannot fetch").says("barrier");

    fs::rename(sandbox.path("away"), remote.path()).unwrap();
    assert_eq!(eligible(&sandbox), "tides");
}

#[test]
fn a_fetch_onto_a_full_disk_says_so_and_leaves_nothing() {
    let (sandbox, repo, _) = pushed();
    sandbox.tick().ok();
    repo.commit_paper("winds", paper("Winds"));
    repo.git(&["push", "--quiet"]);
    let git = fs::read_link(sandbox.path("bin/git")).unwrap();
    for said in ["write error. Out of diskspace", "couldn't write 'refs/heads/main.lock'"] {
        let half = sandbox.write(sandbox.state("cache/mirror.git/objects/8f/tmp_obj_1eQKRa"), "");
        let fail = format!("case \"$*\" in *' fetch '*) echo \"{said}\" >&2; exit 128;; esac");
        sandbox.script("git", &format!("{fail}\nexec '{}' \"$@\"", git.display()));
        sandbox.tick().exits(1).says("free some disk space");
        assert!(!half.exists());
    }
}

#[test]
fn a_dry_run_sees_what_a_tick_would_and_changes_nothing() {
    let (sandbox, repo, _) = pushed();
    for slug in ["first", "second"] {
        repo.commit_paper(slug, paper(slug));
        repo.git(&["push", "--quiet"]);
        let before = files(sandbox.root());
        sandbox.run(&["tick", "--dry-run"]).ok().says(slug);
        assert!(files(sandbox.root()) == before);
        sandbox.tick().ok();
    }
}

#[test]
fn a_mirror_heals_after_a_kill() {
    let damages: [fn(&Path); 4] = [
        |mirror| fs::write(mirror.join("refs/heads/main.lock"), "").unwrap(),
        |mirror| fs::rename(mirror, mirror.with_extension("new")).unwrap(),
        |mirror| fs::write(mirror.join("refs/heads/main"), "").unwrap(),
        |mirror| {
            files(&mirror.join("objects")).keys().for_each(|path| fs::remove_file(path).unwrap())
        },
    ];
    let (sandbox, repo, _) = pushed();
    sandbox.tick().ok();
    for (number, damage) in damages.into_iter().enumerate() {
        damage(&sandbox.state("cache/mirror.git"));
        let slug = format!("paper-{number}");
        repo.commit_paper(&slug, paper(&slug));
        repo.git(&["push", "--quiet"]);
        sandbox.run(&["show", &slug]).ok();
        sandbox.run(&["show", "tides"]).ok();
    }

    damages[3](&sandbox.state("cache/mirror.git"));
    sandbox.run(&["show", "tides"]).exits(75).says("makes a new mirror");
    sandbox.run(&["show", "tides"]).ok();
}
