//! Finds the works on a topic, and refuses too few or too many.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use substrate::{Context, Error, Result, count, print, say, text::Language};

use super::propose::Flags;
use crate::{
    corpus::{
        Corpus,
        topic::{self, Phrase, Relevance},
    },
    paths::shown,
    plan::{WORKS, planner},
    text::language_of,
    work::Work,
};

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

/// The works on the topic, the most relevant first, and a line for each file that was skipped.
pub fn works(
    cx: &Context,
    topic: &str,
    roots: &[PathBuf],
    out: &Path,
    flags: &Flags,
) -> Result<(Vec<Work>, Vec<String>)> {
    let mut corpus = Corpus::open(cx, roots, out);
    let mut phrases = vec![topic.to_owned()];
    let mut found = Found::search(&mut corpus, &phrases, flags.all);
    let may_miss = found.about.len() < *WORKS.start() || found.is_bilingual;
    if may_miss && !flags.all && !corpus.files.is_empty() && cx.model_for(planner::ROLE).is_some() {
        phrases.extend(planner::translations(&cx.lock()?, topic)?);
        say(format!("Searching for: {}", phrases.join("; ")));
        found = Found::search(&mut corpus, &phrases, false);
    }
    let best = found.about.iter().take(RANKED);
    let sources: Vec<_> = best.flat_map(|page| corpus.sources_of(page)).collect();
    let mut works = corpus.identify(&sources);

    let skipped = corpus.warnings();
    skipped.iter().for_each(|warning| say(format!("Skipped {warning}")));
    found.passing.retain(|file| !sources.contains(file));
    if !found.passing.is_empty() {
        let names: Vec<_> = found.passing.iter().take(8).map(|file| shown(file)).collect();
        let more = if found.passing.len() > names.len() { ", …" } else { "" };
        let files = count(found.passing.len(), "file");
        say(format!("Left out {files} with only a passing mention: {}{more}", names.join(", ")));
    }
    works.truncate(flags.top.map_or(usize::MAX, usize::from));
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
    Ok((corpus.complete(works), skipped))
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

struct Found {
    /// The most relevant first.
    about: Vec<PathBuf>,
    passing: Vec<PathBuf>,
    is_bilingual: bool,
}

impl Found {
    fn search(corpus: &mut Corpus, phrases: &[String], keep_all: bool) -> Self {
        let phrases: Vec<_> = phrases.iter().filter_map(|phrase| Phrase::new(phrase)).collect();
        let measures = corpus.survey(|document| {
            let mentions: Vec<_> = phrases.iter().map(|phrase| phrase.mentions(document)).collect();
            (mentions, language_of(&document.text))
        });
        let mut best = BTreeMap::new();
        for phrase in 0..phrases.len() {
            let mentions: Vec<_> =
                measures.iter().map(|(_, (mentions, _))| &mentions[phrase]).collect();
            for (at, relevance) in topic::relevance(&mentions).into_iter().enumerate() {
                let known = best.entry(at).or_insert(Relevance::None);
                if relevance > *known {
                    *known = relevance;
                }
            }
        }
        let (mut about, mut passing) = (Vec::new(), Vec::new());
        for (at, (file, _)) in measures.iter().enumerate() {
            match best.get(&at) {
                Some(Relevance::About(score)) => about.push((*score, file.clone())),
                _ if keep_all => about.push((0.0, file.clone())),
                Some(Relevance::Passing) => passing.push(file.clone()),
                _ => {}
            }
        }
        about.sort_by(|a, b| b.0.total_cmp(&a.0));
        let has = |language| measures.iter().any(|(_, (_, other))| *other == language);
        Self {
            about: about.into_iter().map(|(_, file)| file).collect(),
            passing,
            is_bilingual: has(Language::English) && has(Language::Spanish),
        }
    }
}
