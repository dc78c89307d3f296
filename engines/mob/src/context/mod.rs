//! What the editors are given to read for an artifact, within a number of tokens.

mod page;
pub mod passages;

use std::{cmp::Reverse, collections::BTreeSet};

pub use page::{Page, numbered};
use serde::Serialize;
use substrate::{Error, Reply, Result, files, grouped};

use crate::story::{
    Story, is_readme,
    position::{Artifact, Level},
    relationships, slug,
    state::{self, State},
};

/// At L5, one part in this many of the tokens is kept for passages of earlier scenes.
const PASSAGE_SHARE: usize = 4;
/// How many matches are considered for each passage of a draft, and for each search of a question.
const MATCHES: (usize, usize) = (4, 16);

#[derive(Debug, Serialize)]
pub struct Reading {
    /// The artifact itself is last.
    pub files: Vec<Page>,
    pub tokens: usize,
    pub hash: String,
    pub left_out: Vec<LeftOut>,
}

#[derive(Debug, Serialize)]
pub struct LeftOut {
    pub file: String,
    pub reason: String,
}

impl Reading {
    pub fn gather(
        story: &Story,
        state: &State,
        artifact: Artifact,
        draft: &str,
        limit: usize,
    ) -> Result<Self> {
        let own = Page::new(artifact.path(), numbered(draft, 1), false);
        let mut room = limit.checked_sub(own.tokens).ok_or_else(|| {
            let (tokens, limit) = (grouped(own.tokens as u64), grouped(limit as u64));
            Error::attention(format!("{} alone is {tokens} tokens, and {limit} fit", own.file))
                .hint(format!(
                    "split it, or raise `max_context_tokens` in {} and the model's `context_tokens`",
                    state::FILE
                ))
        })?;
        let artifacts = story.artifacts();
        let earlier = artifacts.iter().filter(|a| a.level() == Level::L5 && **a < artifact);
        let earlier: Vec<_> = earlier.map(|scene| scene.path()).collect();
        let share = limit / PASSAGE_SHARE;
        let reserved = if earlier.is_empty() { 0 } else { share.min(room / 2) };
        room -= reserved;

        let (mut files, mut left_out, mut pool) = (Vec::new(), Vec::new(), Vec::new());
        let mut seen = BTreeSet::from([artifact.path()]);
        for file in wanted(story, state, artifact, draft, &artifacts) {
            if is_readme(&file) || !story.path(&file).is_file() || !seen.insert(file.clone()) {
                continue;
            }
            if !story.is_inside(&file, ".") && !story.is_inside(&file, "canon") {
                left_out.push(LeftOut { file, reason: "outside the story".to_owned() });
                continue;
            }
            let text = story.text(&file)?;
            let page = Page::new(file, numbered(&text, 1), false);
            if page.tokens <= room {
                room -= page.tokens;
                files.push(page);
            } else {
                let reason = format!("its {} tokens do not fit", grouped(page.tokens as u64));
                left_out.push(LeftOut { file: page.file.clone(), reason });
                pool.push((page.file, text));
            }
        }
        let scenes = earlier.into_iter().filter(|file| !seen.contains(file));
        let scenes = scenes.map(|file| story.text(&file).map(|text| (file, text)));
        let scenes = scenes.collect::<Result<Vec<_>>>()?;
        match whole(&scenes, room + reserved) {
            Some(pages) => {
                room = room + reserved - pages.iter().map(|page| page.tokens).sum::<usize>();
                files.extend(pages);
            }
            None => {
                room += reserved;
                pool.extend_from_slice(&scenes);
            }
        }
        let leads_in = pool.last().is_some_and(|last| Some(last) == scenes.last());
        files.extend(passages::choose(
            &pool,
            leads_in,
            (&passages::queries(draft), MATCHES.0),
            room.min(share),
        ));
        files.push(own);
        Ok(Self::of(files, left_out))
    }

    /// All of the canon and the book if they fit. Otherwise the files in `first` and the passages
    /// that `searches` find. `staged` is an artifact as a review has it.
    pub fn for_question(
        story: &Story,
        staged: Option<(Artifact, &str)>,
        first: &[String],
        searches: &[&str],
        mut room: usize,
    ) -> Result<Self> {
        let own = staged.map(|(artifact, text)| (artifact.path(), text.to_owned()));
        let paths = story.pages("canon").into_iter().chain([relationships::FILE.to_owned()]);
        let paths = paths.filter(|path| {
            story.is_inside(path, "canon") && own.as_ref().is_none_or(|(own, _)| own != path)
        });
        let mut pool = paths
            .map(|path| story.text(&path).map(|text| (path, text)))
            .collect::<Result<Vec<_>>>()?;
        pool.extend(own);
        if let Some(files) = whole(&pool, room) {
            return Ok(Self::of(files, Vec::new()));
        }
        let mut files = Vec::new();
        pool.retain(|(path, text)| {
            let page =
                first.contains(path).then(|| Page::new(path.clone(), numbered(text, 1), false));
            let Some(page) = page.filter(|page| page.tokens <= room * 2 / 3) else { return true };
            room -= page.tokens;
            files.push(page);
            false
        });
        files.extend(passages::choose(&pool, false, (searches, MATCHES.1), room));
        Ok(Self::of(files, Vec::new()))
    }

    fn of(files: Vec<Page>, left_out: Vec<LeftOut>) -> Self {
        let all: String = files.iter().flat_map(|p| [&*p.file, "\n", &*p.numbered]).collect();
        let tokens = files.iter().map(|page| page.tokens).sum();
        Self { files, tokens, hash: files::digest(all), left_out }
    }

    /// Everything but the artifact.
    pub fn canon(&self) -> &[Page] {
        self.files.split_last().map_or(&[], |(_, canon)| canon)
    }

    /// The canon as a prompt shows it.
    pub fn fenced(&self) -> String {
        self.canon().iter().map(Page::fenced).collect::<Vec<_>>().join("\n\n")
    }

    pub fn omissions(&self) -> Option<String> {
        let items = self.left_out.iter().map(|item| format!("{} ({})", item.file, item.reason));
        (!self.left_out.is_empty()).then(|| items.collect::<Vec<_>>().join(", "))
    }
}

/// Each of these paths and texts as a page, if they all fit.
fn whole(texts: &[(String, String)], mut room: usize) -> Option<Vec<Page>> {
    let page = |(file, text): &(String, String)| {
        let page = Page::new(file.clone(), numbered(text, 1), false);
        room = room.checked_sub(page.tokens)?;
        Some(page)
    };
    texts.iter().map(page).collect()
}

/// The files of the level table and the manifest, the most needed first.
fn wanted(
    story: &Story,
    state: &State,
    artifact: Artifact,
    draft: &str,
    all: &[Artifact],
) -> Vec<String> {
    let (level, at) = (artifact.level(), artifact.position());
    let from = |least: Level, files: Vec<String>| if level >= least { files } else { Vec::new() };
    let peers = |level: Level| {
        let is_peer = |a: &&Artifact| {
            a.level() == level && (level == Level::L3 || a.position().act == at.act)
        };
        let mut peers: Vec<_> = all.iter().filter(is_peer).collect();
        let chapter = at.chapter.unwrap_or(0);
        peers.sort_by_key(|peer| peer.position().chapter.map(|own| own.abs_diff(chapter)));
        from(level, peers.into_iter().map(|peer| peer.path()).collect())
    };
    let lower = draft.to_lowercase();
    let pages = |least: Level, folder: &str| {
        let mut pages = from(least, story.pages(folder));
        pages.sort_by_cached_key(|page| {
            let name = slug(page.rsplit('/').next().unwrap_or_default());
            let words = name.split('-').filter(|word| word.len() > 3);
            Reverse(words.map(|word| lower.matches(word).count()).sum::<usize>())
        });
        pages
    };
    let listed = state.manifest.iter().flat_map(|entry| {
        let entry = entry.replace('\\', "/");
        let entry =
            entry.trim_start_matches("./").trim_end_matches("*.md").trim_end_matches(['*', '/']);
        if !entry.is_empty() && story.path(entry).is_dir() && story.is_inside(entry, ".") {
            story.pages(entry)
        } else {
            vec![entry.to_owned()]
        }
    });
    [
        ["CLAUDE.md", "canon/preferences.md", "canon/index.md"].map(str::to_owned).to_vec(),
        all.iter()
            .filter(|scene| level == Level::L4 && scene.parent() == Some(artifact))
            .map(|scene| scene.path())
            .collect(),
        artifact.ancestors().map(Artifact::path).collect(),
        vec![relationships::FILE.to_owned()],
        listed.collect(),
        from(Level::L3, vec!["canon/timeline.md".to_owned()]),
        pages(Level::L4, "canon/characters"),
        pages(Level::L3, "canon/world"),
        pages(Level::L2, "canon/themes"),
        pages(Level::L5, "canon/style-samples"),
        peers(Level::L4),
        peers(Level::L3),
    ]
    .concat()
}

/// The `context` command.
pub fn show(story: &Story) -> Result<Reply> {
    let state = State::read(story)?;
    let (artifact, limit) = (state.position.artifact(), state.max_context_tokens);
    let file = story.file(&artifact.path())?;
    let mut reading = Reading::gather(story, &state, artifact, &file.text, limit)?;
    if !file.exists() {
        reading.tokens -= reading.files.pop().map_or(0, |page| page.tokens);
    }
    let mut text = format!("Context at {}\n", state.position);
    for Page { file, tokens, partial, .. } in &reading.files {
        let part = if *partial { " (passages)" } else { "" };
        text += &format!("{:>9}  {file}{part}\n", grouped(*tokens as u64));
    }
    let (tokens, limit) = (grouped(reading.tokens as u64), grouped(limit as u64));
    text += &format!("{tokens:>9}  of {limit} tokens; hash {}\n", &reading.hash[..12]);
    for LeftOut { file, reason } in &reading.left_out {
        text += &format!("Left out: {file}: {reason}\n");
    }
    Reply::new(text, &reading)
}
