//! Finds a topic's sources among those that were read, and makes a dossier of them.
//!
//! The sources' words go into an [`index`], the topic's become a [`query`], [`rank`] fuses them
//! with what the [`encoder`] makes of each source's opening, and [`coverage`] says whether the best
//! are good enough. For a title that asks why, the sources that give a [`cause`] come first.

mod cause;
mod coverage;
pub mod encoder;
mod index;
mod query;
mod rank;
#[cfg(test)]
pub mod tests;

use std::collections::HashSet;

use substrate::text::{listed, terms};
use substrate::{Result, count};

use crate::dossier::{Choice, Considered, Dossier};
use crate::gates::{LEAST_SOURCES, Profile, Tiers};
use crate::prose::{plain, word_count};
use crate::source::{Origin, Source, Standing};
pub use cause::Question;
use coverage::Coverage;
use encoder::Nearness;
use index::Index;

/// The least score of a source for a brief, and the most that it takes unasked.
const FOR_BRIEF: (f64, usize) = (0.55, 7);
/// The same for a title that asks why, whose answers lie scattered.
const FOR_QUESTION: (f64, usize) = (0.35, 14);
/// The same for sources that dwell on the topic's words, when one or two far outrank them.
const FOR_FEW: (f64, usize) = (0.35, 5);
/// For a title that asks why: the sources that are searched for answers, and what those weigh
/// beside the ranking.
const SEARCHED: usize = 200;
const ANSWERS: f64 = 1.5;
/// A model can use a source that is further off, and picks among more.
const FOR_WRITER: f64 = 0.3;
/// Of one tier; more than the largest profile asks for.
const MOST_FOR_WRITER: usize = 80;
/// A source that dwells on the topic's words this much is on the topic, however many are better.
const DWELLS: f64 = 0.35;
/// The least score of a source that makes up the number that a paper needs.
const LEAST_SCORE: f64 = 0.1;

/// What sources are wanted.
pub struct Request<'a> {
    pub title: &'a str,
    /// The operator's note on what matters, or empty.
    pub note: &'a str,
    pub profile: Profile,
    pub for_writer: bool,
    pub tiers: &'a Tiers,
}

/// The documents that were read for one topic.
#[derive(Default)]
pub struct Candidates {
    sources: Vec<Source>,
    /// The hashes of those that the operator asked for.
    required: HashSet<String>,
    /// The hashes of the sources, and the addresses and titles of those from the network.
    seen: HashSet<String>,
    /// The files and addresses that a paper cited before its refresh.
    kept: HashSet<String>,
    /// Copies, and what could not be read.
    left_out: Vec<Considered>,
    /// Titles from which an instruction to a model was removed.
    pub disarmed: Vec<String>,
}

pub struct Gathered {
    pub dossier: Dossier,
    /// Why the topic is not covered, and the nearest sources. The dossier then has none.
    pub refusal: Option<String>,
}

impl Candidates {
    /// A copy of an earlier source is dropped. Two indexes list one work at different addresses,
    /// so among search results a long title marks a copy too.
    pub fn add(&mut self, mut source: Source, is_required: bool) {
        self.disarmed.extend(source.disarm().then(|| source.title.clone()));
        self.required.extend(is_required.then(|| source.sha256.clone()));
        let mut is_new = self.seen.insert(source.sha256.clone());
        if let Some(url) = &source.url {
            is_new &= self.seen.insert(url.clone()) || source.origin != Origin::Search;
        }
        if source.origin == Origin::Search && word_count(&source.title) >= 5 {
            is_new &= self.seen.insert(terms(&source.title).join(" "));
        }
        match is_new {
            true => self.sources.push(source),
            false => self.left_out.push(considered(&source, 0.0, Choice::Copy)),
        }
    }

    /// A source of a paper that is being refreshed stays one. A file or a given page is read
    /// again, and a search result is kept as it was, since a search may not bring it twice.
    pub fn keep(&mut self, source: Source) {
        self.kept.extend(source.place());
        if source.origin == Origin::Search {
            self.add(source, false);
        }
    }

    /// Records a file, page or provider that could not be read, by its name and the cause.
    pub fn skip(&mut self, title: String) {
        self.left_out.push(Considered {
            title,
            place: None,
            source: None,
            score: 0.0,
            choice: Choice::Unread,
        });
    }

    /// Those that are not copies of the `known` ones.
    pub fn beyond(self, known: &[Source]) -> Vec<Source> {
        let mut all = Self::default();
        known.iter().for_each(|source| all.add(source.clone(), false));
        let old = all.sources.len();
        self.sources.into_iter().for_each(|source| all.add(source, false));
        all.sources.split_off(old)
    }

    /// The sources' own word for what the title asks the cause of.
    pub fn name_for(&self, title: &str, nearness: Nearness) -> Result<Option<String>> {
        cause::name(title, &self.sources, nearness)
    }

    pub fn choose(self, request: &Request, nearness: Nearness) -> Result<Gathered> {
        let index = Index::new(&self.sources);
        let [title, note] = [request.title, request.note].map(|text| query::words(&index, text));
        let ranking = rank::rank(&index, &title, &note, nearness)?;
        let subject = coverage::subject(&index, request.title);
        let (mut scores, mut dwells) = (vec![0.0_f64; self.sources.len()], HashSet::new());
        for (part, &score) in index.parts.iter().zip(&ranking.scores) {
            scores[part.source] = scores[part.source].max(score);
            dwells.extend(
                (coverage::dwelling(&index, part, &subject) >= DWELLS).then_some(part.source),
            );
        }
        if let Some(question) = Question::of(request.title, request.note) {
            for at in rank::best_first(&scores).into_iter().take(SEARCHED) {
                scores[at] += ANSWERS * question.weigh(&self.sources[at]);
            }
            scores = rank::scaled(scores);
        }
        let order = rank::best_first(&scores);
        let nearest = order.iter().take(LEAST_SOURCES).filter(|&&at| scores[at] > 0.0);
        let nearest =
            Vec::from_iter(nearest.map(|&at| format!("“{}”", plain(&self.sources[at].title))));
        let with_nearest = |why: String| match nearest.is_empty() {
            true => why,
            false => format!("{why}; nearest: {}", listed(&nearest, "and")),
        };
        // The operator's own choice of sources is worth one step of trust.
        let (refusal, doubt) = match (
            coverage::coverage(&index, &ranking, request.title, request.note),
            self.required.is_empty(),
        ) {
            _ if self.sources.is_empty() => (None, None),
            (Coverage::Uncovered(why), true) => (Some(with_nearest(why)), None),
            (Coverage::Uncovered(why), false) | (Coverage::Doubtful(why), true) => {
                (None, Some(with_nearest(why)))
            }
            (Coverage::Doubtful(_), false) | (Coverage::Covered, _) => (None, None),
        };
        let mut choices = vec![Choice::Far; scores.len()];
        if refusal.is_none() {
            self.admit(
                request,
                order.iter().map(|&at| (at, scores[at], dwells.contains(&at))),
                &mut choices,
            );
        }

        let (mut taken, mut all) = (Vec::new(), Vec::new());
        for ((source, score), choice) in self.sources.into_iter().zip(scores).zip(choices) {
            let is_taken = matches!(choice, Choice::Required | Choice::Kept | Choice::Near);
            all.push(Considered {
                source: is_taken.then_some(taken.len()),
                ..considered(&source, score, choice)
            });
            taken.extend(is_taken.then_some(source));
        }
        all.sort_by(|a, b| b.score.total_cmp(&a.score));
        all.extend(self.left_out);
        let dossier =
            Dossier { considered: all, keywords: ranking.keywords, doubt, ..Dossier::of(taken) };
        Ok(Gathered { dossier, refusal })
    }

    /// Decides on each source, best first, from its score and whether it dwells on the topic's words.
    fn admit(
        &self,
        request: &Request,
        ranked: impl Iterator<Item = (usize, f64, bool)>,
        choices: &mut [Choice],
    ) {
        let (least, room) = match request.for_writer || request.profile != Profile::Brief {
            true => (FOR_WRITER, MOST_FOR_WRITER.min(2 * request.profile.sources_to_seek())),
            false if Question::of(request.title, "").is_some() => FOR_QUESTION,
            false => FOR_BRIEF,
        };
        // Each tier has room of its own, so that a large folder cannot crowd out a quota.
        let (mut of_tier, mut taken, mut best) = ([0; 3], self.required.len(), None);
        for (at, score, dwells) in ranked {
            let source = &self.sources[at];
            let is_required = self.required.contains(&source.sha256);
            if source.standing() == Standing::Abandoned && !is_required {
                choices[at] = Choice::Abandoned;
                continue;
            }
            let score = score / *best.get_or_insert(score.max(f64::EPSILON));
            let is_near =
                score >= least || dwells && (least == FOR_WRITER || self.sources.len() <= room);
            let in_tier = &mut of_tier[request.tiers.of_source(source) as usize];
            choices[at] = if is_required {
                Choice::Required
            } else if source.place().is_some_and(|place| self.kept.contains(&place)) {
                (*in_tier, taken) = (*in_tier + 1, taken + 1);
                Choice::Kept
            } else if is_near && *in_tier < room
                || dwells && score >= FOR_FEW.0 && taken < FOR_FEW.1
                || taken < LEAST_SOURCES && (dwells || score >= LEAST_SCORE)
            {
                (*in_tier, taken) = (*in_tier + 1, taken + 1);
                Choice::Near
            } else if is_near || dwells {
                Choice::Outranked
            } else {
                Choice::Far
            };
        }
    }
}

impl Gathered {
    /// What could not be read, each with its cause.
    pub fn skipped(&self) -> impl Iterator<Item = &str> {
        self.titles(Choice::Unread)
    }

    /// One line for the log.
    pub fn account(&self) -> String {
        let skipped = self.skipped().count();
        let read = self.dossier.considered.len() - skipped;
        let mut parts = vec![format!(
            "{} on the topic in {}",
            count(self.dossier.sources.len(), "source"),
            count(read, "document")
        )];
        for (choice, what) in [
            (Choice::Outranked, "near the topic but outranked"),
            (Choice::Abandoned, "left out as rejected or withdrawn"),
            (Choice::Unread, "skipped, as the log explains"),
        ] {
            let number = self.titles(choice).count();
            parts.extend((number > 0).then(|| format!("{number} {what}")));
        }
        parts.extend(self.dossier.name.iter().map(|name| format!("taken to be about {name}")));
        parts.join("; ")
    }

    fn titles(&self, choice: Choice) -> impl Iterator<Item = &str> {
        let chosen = self.dossier.considered.iter().filter(move |one| one.choice == choice);
        chosen.map(|one| one.title.as_str())
    }
}

fn considered(source: &Source, score: f64, choice: Choice) -> Considered {
    let place = source.place();
    let score = (1e3 * score).round() / 1e3;
    Considered { title: plain(&source.title), place, source: None, score, choice }
}
