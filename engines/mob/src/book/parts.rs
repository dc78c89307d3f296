//! The book in parts that a model can read, and finding its quotations in them.

use std::ops::Range;

use substrate::model::estimate_tokens;

use crate::{
    citation,
    findings::Passage,
    markdown,
    quotation::{Haystack, Leeway},
    story::position::Artifact,
};

/// A chapter, or some lines of a long one.
pub struct Part<'a> {
    pub chapter: Artifact,
    /// Each scene, its whole text, and the bytes of it that are in this part.
    runs: Vec<(Artifact, &'a str, Range<usize>)>,
}

pub fn parts(scenes: &[(Artifact, String)], limit: usize) -> Vec<Part<'_>> {
    let mut parts = Vec::<Part>::new();
    for chapter in scenes.chunk_by(|a, b| a.0.parent() == b.0.parent()) {
        let Some(artifact) = chapter[0].0.parent() else { continue };
        // Parts of about one size leave no last scrap, to be read with nothing round it.
        let lines = chapter.iter().flat_map(|(_, text)| markdown::lines(text));
        let whole: usize = lines.map(|(_, line)| estimate_tokens(line)).sum();
        let share = whole / whole.div_ceil(limit.max(1)).max(1);
        let mut tokens = None;
        for (scene, text) in chapter {
            for (at, line) in markdown::lines(text) {
                let (size, end) = (estimate_tokens(line), at + line.len());
                tokens = tokens
                    .filter(|so_far| *so_far <= share && so_far + size <= limit)
                    .map(|so_far| so_far + size);
                if tokens.is_none() {
                    parts.push(Part { chapter: artifact, runs: Vec::new() });
                    tokens = Some(size);
                }
                let Some(Part { runs, .. }) = parts.last_mut() else { continue };
                match runs.last_mut().filter(|(own, ..)| own == scene) {
                    Some((.., run)) => run.end = end,
                    None => runs.push((*scene, text, at..end)),
                }
            }
        }
    }
    parts
}

impl Part<'_> {
    pub fn text(&self) -> String {
        self.runs
            .iter()
            .map(|(_, text, run)| &text[run.clone()])
            .collect::<Vec<_>>()
            .join("\n* * *\n\n")
    }

    /// A function that gives the passage in which a quotation first stands.
    pub fn finder(&self) -> impl Fn(&str) -> Option<Passage> {
        let haystacks = self
            .runs
            .iter()
            .map(|(_, text, run)| Haystack::new(&text[run.clone()], Leeway::Markup));
        let haystacks: Vec<_> = haystacks.collect();
        move |quote| {
            self.runs.iter().zip(&haystacks).find_map(|((scene, text, run), haystack)| {
                let place = citation::first_place(haystack, quote).ok()?;
                Some(Passage::new(*scene, text, run.start + place.start..run.start + place.end))
            })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chapter_just_too_long_is_read_in_halves() {
        let line = "The tide came in.\n";
        let scenes = [("Act1/Ch1/Sc1".parse().unwrap(), line.repeat(21))];
        let parts = parts(&scenes, 20 * estimate_tokens(line));
        let lines: Vec<_> = parts.iter().map(|part| part.text().lines().count()).collect();
        assert_eq!(lines, [11, 10]);
    }
}
