//! Carries a shipped paper's manuscript over to sources that were gathered again, so that a refresh
//! changes only what they have changed.

use std::collections::HashSet;

use super::Writer;
use super::manuscript::{Manuscript, Purpose, Sentence, State};
use super::passages::Library;
use crate::dossier::Dossier;
use crate::source::Source;

/// New passages that one section is asked to take in.
const MOST_NEWS: usize = 12;

impl Writer<'_> {
    /// Afterwards the manuscript cites this writer's dossier instead of `old`, and is open for
    /// review and repair.
    pub fn carry_over(&self, manuscript: &mut Manuscript, old: &Dossier) {
        let (old, library) = (Library::new(&old.sources), &self.library);
        let successors = Vec::from_iter(old.sources.iter().map(|one| self.successor(one)));
        let known: HashSet<&str> = old.passages.iter().map(|one| one.text.as_str()).collect();
        let all = Vec::from_iter(0..library.sources.len());
        let mut offered = HashSet::new();
        for (index, section) in manuscript.sections.iter_mut().enumerate() {
            section.sentences_mut().for_each(|one| self.carry(one, &old, &successors));
            let sources = section.sources.iter().filter_map(|&at| *successors.get(at)?);
            (section.sources, section.passages) = (sources.collect(), Vec::new());
            if index > 0 && section.purpose == Purpose::Findings {
                let near = library.hits(&all, &section.queries, 4 * MOST_NEWS);
                let is_new = |at: &usize| !known.contains(library.passages[*at].text.as_str());
                let new = near.into_iter().filter(is_new).filter(|at| offered.insert(*at));
                section.news =
                    new.take(MOST_NEWS).map(|at| library.passages[at].id.clone()).collect();
            }
        }
        (manuscript.round, manuscript.given_up, manuscript.settled) = (0, 0, false);
    }

    /// The same text, or else what is now in the same file or at the same address.
    fn successor(&self, old: &Source) -> Option<usize> {
        let sources = self.library.sources;
        let is_in_its_place = |new: &Source| new.place().is_some() && new.place() == old.place();
        let same = sources.iter().position(|new| new.sha256 == old.sha256);
        same.or_else(|| sources.iter().position(is_in_its_place))
    }

    /// A sentence stays accepted only if each of its passages, and their source's details, still
    /// read the same. Otherwise it cites the nearest passage, and is judged on that.
    fn carry(&self, sentence: &mut Sentence, old: &Library, successors: &[Option<usize>]) {
        let (library, mut is_same, mut lost) = (&self.library, true, None);
        let clauses = sentence.clauses.iter_mut().map(|clause| &mut clause.passages);
        for ids in clauses.chain([&mut sentence.passages]) {
            for at in old.find_all(&std::mem::take(ids)) {
                let (was, source) = (&old.passages[at], &old.sources[old.passages[at].source]);
                let Some(now) = successors[was.source] else {
                    lost = Some(&source.title);
                    continue;
                };
                let kept = library.of_source(now).find(|(_, one)| one.text == was.text);
                is_same &=
                    kept.is_some() && library.sources[now].credentials() == source.credentials();
                let nearest = || library.hits(&[now], std::slice::from_ref(&was.text), 1).pop();
                let found = kept.map(|(at, _)| at).or_else(nearest);
                lost = lost.or(found.is_none().then_some(&source.title));
                ids.extend(found.map(|at| library.passages[at].id.clone()));
            }
        }
        if let Some(title) = lost {
            sentence.fail(format!("its passage of “{title}” is no longer among the sources"));
        } else if !is_same || sentence.fault().is_some() {
            sentence.state = State::Unchecked;
        }
    }
}
