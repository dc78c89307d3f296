//! Finds the works on a topic, and refuses too few or too many.

use std::path::PathBuf;

use substrate::{Context, Error, Result, count, print, say};

use crate::{
    config::Config,
    corpus::{Corpus, search::search, topic::is_question},
    paths::shown,
    plan::{WORKS, planner},
    roles,
    text::kebab,
    work::Work,
};

/// Which of the files on a topic to take.
#[derive(clap::Args)]
pub struct Choice {
    /// Keep only the N most relevant works
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(3..=50))]
    top: Option<u8>,
    /// Take every file of the corpus, whatever its wording
    #[arg(long)]
    pub all: bool,
}

/// Only this many of the best files are read again and ranked as works.
const RANKED: usize = 300;

/// The folders named, else `wiki` and `sources`, else this one.
pub fn roots(named: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let usual = ["wiki", "sources"].map(PathBuf::from).into_iter().filter(|dir| dir.is_dir());
    let choices = [named.to_vec(), usual.collect(), vec![".".into()]];
    let root = |dir: PathBuf| match dir.canonicalize() {
        Ok(root) if root.is_dir() => Ok(root),
        _ => Err(Error::usage(format!("the corpus {} is not a folder", dir.display()))
            .hint("give --corpus the folder that holds your sources")),
    };
    choices.into_iter().find(|dirs| !dirs.is_empty()).into_iter().flatten().map(root).collect()
}

/// The works on the topic, the most relevant first.
pub fn works(
    cx: &Context,
    config: &Config,
    corpus: &mut Corpus,
    topic: &str,
    roots: &[PathBuf],
    choice: &Choice,
) -> Result<Vec<Work>> {
    let mut phrases = vec![topic.to_owned()];
    let mut found = search(corpus, &phrases);
    let may_miss = found.about.len() < *WORKS.start() || found.is_bilingual || is_question(topic);
    if choice.all {
        found.about.extend(found.passing.drain(..).chain(found.others.drain(..)));
    } else if may_miss && !corpus.listing.files.is_empty() && cx.model_for(roles::PLANNER).is_some()
    {
        phrases.extend(planner::translations(&cx.lock()?, topic)?);
        say(format!("Searching for: {}", phrases.join("; ")));
        found = search(corpus, &phrases);
    }
    let best = found.about.iter().take(RANKED);
    let sources: Vec<_> = best.flat_map(|page| corpus.sources_of(page)).collect();
    let mut works = corpus.identify(&sources);

    corpus.warnings().iter().for_each(|warning| say(format!("Skipped {warning}")));
    found.passing.retain(|file| !sources.contains(file));
    found.others.retain(|file| !sources.contains(file));
    if !found.passing.is_empty() {
        let names: Vec<_> = found.passing.iter().take(8).map(|file| shown(file)).collect();
        let more = if found.passing.len() > names.len() { ", …" } else { "" };
        let files = count(found.passing.len(), "file");
        say(format!("Left out {files} with only a passing mention: {}{more}", names.join(", ")));
    }
    if !found.others.is_empty() && !works.is_empty() {
        say(format!(
            "Left out {} not on the topic; --all takes every file.",
            count(found.others.len(), "file")
        ));
    }
    works.truncate(choice.top.map_or(usize::MAX, usize::from));
    if works.len() < *WORKS.start() {
        let sources = count(works.len(), "source");
        return Err(Error::attention(format!("Only {sources} found on {topic}. SOTA requires at least 3"))
            .hint(format!(
                "add more material on {topic} to {} first, word the topic as the sources do, or take every file with --all",
                roots.iter().map(|root| shown(root)).collect::<Vec<_>>().join(" or ")
            )));
    }
    if works.len() > *WORKS.end() {
        return Err(too_many(cx, topic, &works, found.about.len()));
    }
    let files: Vec<_> = works.iter().flat_map(|work| work.files.clone()).collect();
    if corpus.learn(cx, config, &kebab(topic), &files)? {
        works = corpus.identify(&files);
    }
    Ok(corpus.complete(works))
}

fn too_many(cx: &Context, topic: &str, works: &[Work], files: usize) -> Error {
    let line = |(rank, work): (usize, &Work)| {
        let file = work.files.first().map(|file| shown(file)).unwrap_or_default();
        format!("{rank:>3}. {} ({file})\n", work.title())
    };
    let ranking: String = (1..).zip(works).take(WORKS.end() + 10).map(line).collect();
    if cx.json() {
        say(ranking.trim_end())
    } else {
        print(&ranking)
    }
    let found = if files > RANKED { count(files, "file") } else { count(works.len(), "work") };
    Error::attention(format!("{found} are on {topic}, and a review takes at most 50 works"))
        .hint("narrow the topic or the corpus, or keep the head of this ranking with --top N")
}
