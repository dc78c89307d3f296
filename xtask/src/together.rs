//! Tests of several engines at once. They run the binaries that `cargo test --workspace` builds.

use std::fs::{self, File};

use crate::{
    scratch::{Scratch, Tick},
    workspace,
};

const PUBLISHERS: [&str; 3] = ["research", "xpost", "reel"];
const NOW: &str = "2026-05-16T09:00:00Z";
const LATER: &str = "2026-05-16T10:00:00Z";
const PAPER: &str =
    "# Tides\n\n## Quotables\n\n1. Most coasts have 2 high tides in each lunar day.\n";

fn scratch(name: &str) -> Scratch {
    let binaries = workspace::target().unwrap().join("debug");
    Scratch::new(&format!("together/{name}"), &binaries).unwrap()
}

/// Sets an engine up in `home`; `research` also gets the demo's sources and topic.
fn init(scratch: &Scratch, engine: &str, home: &str, repo: &str) {
    let demo = workspace::root().join("xtask/demo");
    let run =
        |args: &[&str]| scratch.run(engine, &[&["--home", home, "--now", NOW], args].concat());
    run(&["init", "--set", &format!("repo={repo}")]).unwrap();
    if engine == "research" {
        let folder = format!("sources.folder={}", demo.join("sources").display());
        run(&["init", "--set", &folder, "--set", "encoder.model=none"]).unwrap();
        let topic = workspace::read(&demo.join("topic.txt")).unwrap();
        run(&["add", topic.trim(), "--slug", "voyage"]).unwrap();
    }
    if engine == "reel" {
        run(&["init", "--set", "voice=none"]).unwrap();
    }
}

/// The exit code and report of one tick.
fn tick(scratch: &Scratch, engine: &str, home: &str, now: &str) -> (i32, Tick) {
    let mut tick = scratch.command(engine, &["tick", "--json", "--home", home, "--now", now]);
    let output = tick.output().unwrap();
    (output.status.code().unwrap(), serde_json::from_slice(&output.stdout).unwrap())
}

#[test]
fn three_homes_that_share_only_a_remote_do_the_main_job_through_an_outage() {
    let scratch = scratch("remote");
    let (remote, away) = (scratch.path("remote.git"), scratch.path("away.git"));
    scratch.write("site/README.md", "A site.\n").unwrap();
    scratch.commit_papers::<&str>([]).unwrap();
    scratch.git(&["clone", "--quiet", "--bare", ".", "../remote.git"]).unwrap();
    fs::remove_dir_all(scratch.path("site")).unwrap();
    for engine in PUBLISHERS {
        init(&scratch, engine, engine, &format!("file://{}", remote.display()));
    }

    fs::rename(&remote, &away).unwrap();
    for engine in PUBLISHERS.repeat(4) {
        let (code, report) = tick(&scratch, engine, engine, NOW);
        assert_eq!((code, report.outcome.as_str()), (75, "waiting"), "{engine}: {report:?}");
    }
    fs::rename(&away, &remote).unwrap();

    for engine in PUBLISHERS {
        let (_, report) = tick(&scratch, engine, engine, LATER);
        assert_eq!(
            (report.outcome.as_str(), report.subject.as_deref()),
            ("worked", Some("voyage"))
        );
        assert_eq!(tick(&scratch, engine, engine, LATER).1.outcome, "idle");
        assert_eq!(workspace::entries(&scratch.path(engine).join("state")).unwrap().len(), 1);
    }
    assert!(scratch.path("reel/state/reel/reels/voyage.mp4").exists());
    assert_eq!(workspace::files(&scratch.path("xpost/state/xpost/outbox")).unwrap().len(), 1);
    let mut count = scratch.sealed("git");
    count.args(["-C", "remote.git", "rev-list", "--count", "main"]);
    assert_eq!(crate::scratch::stdout(count).unwrap().trim(), "2");
}

#[test]
fn with_one_engine_damaged_or_locked_the_others_run() {
    for (stricken, damage) in PUBLISHERS.into_iter().flat_map(|e| [(e, true), (e, false)]) {
        let scratch = scratch(&format!("{stricken}-{damage}"));
        scratch.commit_papers([("a-tide".to_owned(), PAPER)]).unwrap();
        PUBLISHERS.iter().for_each(|engine| init(&scratch, engine, ".", "site"));

        let lock = File::create(scratch.state(stricken, "tick.lock")).unwrap();
        if damage {
            let mut files = workspace::files(&scratch.state(stricken, "")).unwrap();
            files.push(scratch.state(stricken, "tick.json"));
            files.iter().for_each(|file| fs::write(file, "{ damaged").unwrap());
        } else {
            lock.lock().unwrap();
        }
        for engine in PUBLISHERS {
            let expected = match (engine == stricken, damage) {
                (true, true) => "failed",
                (true, false) => "busy",
                (false, _) => "worked",
            };
            let (_, report) = tick(&scratch, engine, ".", NOW);
            assert_eq!(report.outcome, expected, "{engine} with {stricken} stricken: {report:?}");
            let log = workspace::read(&scratch.state(engine, "log.md")).unwrap();
            let others = PUBLISHERS.iter().filter(|other| **other != engine);
            assert!(others.map(|other| format!("`{other} ")).all(|name| !log.contains(&name)));
        }
    }
}

#[test]
fn a_missing_repository_branch_or_git_is_named_and_the_work_is_kept() {
    let scratch = scratch("missing");
    scratch.commit_papers([("a-tide".to_owned(), PAPER)]).unwrap();
    for engine in PUBLISHERS {
        init(&scratch, engine, ".", "site");
        for (flag, path, cause) in [
            ("repo=nowhere", None, "nowhere"),
            ("branch=trunk", None, "trunk"),
            ("branch=main", Some("/nonexistent"), "`git` is not on PATH"),
        ] {
            let mut tick =
                scratch.command(engine, &["tick", "--json", "--now", NOW, "--set", flag]);
            let output = tick.envs(path.map(|path| ("PATH", path))).output().unwrap();
            let Tick { detail, .. } = serde_json::from_slice(&output.stdout).unwrap();
            assert!(!output.status.success(), "{engine} {flag}: {detail}");
            assert!(detail.contains(cause) && detail.contains("Next: "), "{engine}: {detail}");
        }
        assert_eq!(tick(&scratch, engine, ".", NOW).1.outcome, "worked");
    }
}
