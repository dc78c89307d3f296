//! Nothing lost or doubled. The judges are the remote, the user's folders and the model's own
//! record, never an engine's state.

use std::path::PathBuf;

use substrate::testing::Repo;

use super::{
    ENGINES, Life,
    operator::{self, CONTESTS, ROUNDS, STORIES},
};
use crate::workspace;

pub fn assert_done_once(life: &Life) {
    papers(life);
    campaigns(life);
    reviews(life);
    scenes(life);
    candidates(life);
    ENGINES.into_iter().for_each(|engine| calls(life, engine));
}

/// Each of `towns` is named by one of `texts`, and there are no other texts.
#[track_caller]
fn assert_one_each(what: &str, towns: &[String], texts: &[String]) {
    for town in towns {
        let naming = texts.iter().filter(|text| names(text, town)).count();
        assert_eq!(naming, 1, "{what} for {town}: {texts:#?}");
    }
    assert!(!towns.is_empty() && texts.len() == towns.len(), "{what} for {towns:?}: {texts:#?}");
}

fn names(text: &str, town: &str) -> bool {
    text.to_lowercase().contains(&town.to_lowercase())
}

pub fn files(life: &Life, folder: &str, ending: &str) -> Vec<PathBuf> {
    let mut files = workspace::files(&life.home().path(folder)).unwrap();
    files.retain(|path| path.to_string_lossy().ends_with(ending));
    files
}

fn texts(life: &Life, folder: &str, ending: &str) -> Vec<String> {
    files(life, folder, ending).iter().map(|path| life.home().read(path)).collect()
}

fn papers(life: &Life) {
    let (topics, remote) = (&life.operator.topics, operator::remote(life));
    let history = remote.git(&["log", "--format=%s", "main", "--", "content"]);
    assert_one_each("commits", topics, &history.lines().map(str::to_owned).collect::<Vec<_>>());
    assert_eq!(remote.git(&["rev-list", "--count", "main"]), (topics.len() + 1).to_string());
    let site = Repo::at(life.home(), "site");
    assert_eq!(site.git(&["rev-parse", "main"]), remote.git(&["rev-parse", "main"]));
    assert_eq!(site.git(&["status", "--porcelain"]), "");

    assert_one_each("posts", topics, &life.operator.pasted);
    assert_eq!(files(life, "home/state/xpost/outbox", ""), [""; 0].map(PathBuf::from));

    let videos = files(life, "home/library", ".mp4");
    let names: Vec<_> = videos.iter().map(|path| path.display().to_string()).collect();
    assert_one_each("videos", topics, &names);
    assert_eq!(files(life, "home/library", "").len(), 6 * topics.len() + 1, "and the gallery");
}

fn campaigns(life: &Life) {
    let notes = texts(life, "home/vault/soma/runs", ".md");
    let was_run = |town: &&String| notes.iter().any(|note| names(note, town));
    let stories = life.operator.trends.iter().chain(life.operator.news.iter().filter(was_run));
    let stories: Vec<_> = stories.cloned().collect();
    assert_one_each("run notes", &stories, &notes);
    let rows = |log: &str| -> Vec<String> {
        let text = life.home().read(format!("home/vault/agents/{log}.md"));
        let rows = text.lines().filter(|row| row.starts_with("2026-"));
        rows.map(str::to_owned).collect()
    };
    // A step that an outage failed has a row for that too.
    let mut failures = 0;
    for agent in ["trend-intelligence", "hook-writer", "content-repurposer"] {
        let mut done = rows(&format!("{agent}/evo-log"));
        failures += done.extract_if(.., |row| row.contains("| FAILED")).count();
        assert_one_each(agent, &stories, &done);
    }
    assert_eq!(failures, life.of("soma").events("gave up").len());
    let mut scored = rows("hook-writer/evo-log");
    scored.retain(|row| !row.contains("UNSCORED") && !row.contains("| FAILED"));
    let mut winners = stories;
    winners.retain(|town| scored.iter().any(|row| names(row, town)));
    assert_one_each("winners", &winners, &rows("hook-writer/winners-log"));
    assert_eq!(files(life, "home/vault/temp", ""), [""; 0].map(PathBuf::from));
}

fn reviews(life: &Life) {
    let mut reports = texts(life, "thesis/sota", ".md");
    reports.retain(|text| text.contains("type: sota-report"));
    assert_one_each("reports", &life.operator.reviews, &reports);
    let is_whole = |text: &String| text.contains("phase1_failures: []\nphase2_failures: false");
    assert!(reports.iter().all(is_whole), "{reports:#?}");
}

fn scenes(life: &Life) {
    for story in STORIES {
        let towns: Vec<_> = life.operator.scenes.iter().filter(|(of, _)| *of == story).collect();
        for (number, (_, town)) in (1..).zip(&towns) {
            let text = life.home().read(operator::scene_path(story, number));
            assert_eq!(text, format!("Odile rowed to {town} at dawn.\n\nThe bell tolled.\n"));
        }
        assert_eq!(operator::traces(life, story), towns.len(), "{story}");
    }
}

/// Each text that the creator wrote is in the archive, with one score for each time that it was
/// queued: once, and perhaps again under a later brief.
fn candidates(life: &Life) {
    let written: Vec<String> = life.world.with_replies("loop", |replies| {
        let firsts = replies.values().map(|replies| replies[0]);
        firsts
            .filter(|reply| reply.asked.role == "creator")
            .map(|reply| reply.text.clone())
            .collect()
    });
    let (mut archived, mut scores) = (Vec::new(), 0);
    for contest in CONTESTS {
        archived.extend(texts(life, &format!("{contest}/candidates/archive"), ".md"));
        scores += files(life, &format!("{contest}/evaluations"), ".json").len();
    }
    let queued = life.operator.briefs.len() * ROUNDS + life.of("loop").events("requeued").len();
    assert_eq!([archived.len(), scores], [queued; 2]);
    archived.sort();
    archived.dedup();
    assert_one_each("candidates", &written, &archived);
}

/// A prompt is paid for again only if a crash took its reply, or a new brief has its
/// candidate judged again.
fn calls(life: &Life, engine: &str) {
    let requeued = life.of(engine).events("requeued");
    life.world.with_replies(engine, |by_prompt| {
        assert!(!by_prompt.is_empty(), "{engine} never asked the model");
        for (prompt, replies) in by_prompt {
            let texts = requeued.iter().filter_map(|entry| entry.detail.split(['“', '”']).nth(1));
            let afresh = texts.filter(|text| prompt.contains(text)).count();
            let lost = replies.iter().filter(|reply| reply.excused).count();
            assert!(
                replies.len() <= 1 + afresh + lost,
                "{engine} paid {} times for: {prompt}",
                replies.len()
            );
        }
    });
}
