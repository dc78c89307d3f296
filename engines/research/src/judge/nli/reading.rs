//! What the model is shown: a claim or one of its clauses, and the few sentences that bear on it.
//!
//! A small model judges better from those than from a whole passage, and in a third of the time.

use std::collections::BTreeSet;

use substrate::pattern;
use substrate::text::{Language, Ranker, display_text, sentences, terms};

use super::Pair;
use crate::judge::Exhibit;
use crate::prose::{markdown, plain};

/// The most words of evidence in one premise.
const MOST_WORDS: usize = 110;
/// Fewer words than this make no claim of their own.
const CLAUSE_WORDS: usize = 4;

/// Passages of one source, cut into sentences.
pub struct Reading {
    /// The source's title and status, which open every premise.
    head: Option<String>,
    /// Its authors and date, the headings, and then the passages' own, each with its terms.
    sentences: Vec<(String, BTreeSet<String>)>,
    ranker: Ranker,
}

impl Reading {
    pub fn new(exhibits: &[&Exhibit]) -> Self {
        let (mut head, mut found) = (None, Vec::new());
        if let Some(source) = exhibits.first().and_then(|exhibit| exhibit.source) {
            let status = source.status.as_ref().map(|status| format!(" ({status})"));
            head = Some(format!("{}{}.", plain(&source.title), status.unwrap_or_default()));
            let authors = &source.authors[..source.authors.len().min(5)];
            found.extend((!authors.is_empty()).then(|| format!("By {}.", authors.join(", "))));
            found.extend(source.date.map(|date| format!("Written in {}.", date.in_words())));
        }
        for Exhibit { trail, text, .. } in exhibits {
            found.extend((!trail.is_empty()).then(|| format!("{}:", plain(trail))));
            // Without its indent, code is text like any other.
            let lines = |at| Vec::from_iter(str::lines(&text[at]).map(unquoted)).join(" ");
            found.extend(sentences(text).into_iter().map(|at| display_text(&lines(at))));
        }
        let ranker = Ranker::new(Language::English, &found);
        let with_terms = |text: String| (text.clone(), BTreeSet::from_iter(terms(&text)));
        Self { head, sentences: found.into_iter().map(with_terms).collect(), ranker }
    }

    /// The claim, with the fewest sentences that hold its terms, in their own order.
    pub fn pair(&self, claim: &str) -> Pair {
        let claim = display_text(&markdown(claim));
        let mut left = BTreeSet::from_iter(terms(&claim));
        let (mut chosen, mut room) = (BTreeSet::new(), MOST_WORDS);
        loop {
            let gain = |at: usize| -> f64 {
                let shared = left.intersection(&self.sentences[at].1);
                shared.map(|term| 1.0 + self.ranker.weight(term)).sum()
            };
            let words = |at: usize| self.sentences[at].0.split_whitespace().count();
            let fits =
                (0..self.sentences.len()).filter(|&at| chosen.is_empty() || words(at) <= room);
            let gains = fits.rev().map(|at| (at, gain(at))).filter(|(_, gain)| *gain > 0.0);
            let Some((best, _)) = gains.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            left.retain(|term| !self.sentences[best].1.contains(term));
            room = room.saturating_sub(words(best));
            chosen.insert(best);
        }
        let chosen = chosen.into_iter().map(|at| self.sentences[at].0.as_str());
        Pair {
            premise: Vec::from_iter(self.head.as_deref().into_iter().chain(chosen)).join(" "),
            claim,
        }
    }
}

fn unquoted(line: &str) -> &str {
    line.trim_start_matches(['>', ' ', '\t'])
}

/// The parts of a claim that could each be true or false, without the words that join them.
pub fn clauses(claim: &str) -> Vec<&str> {
    let joint = pattern!(
        r"[;:] | [–—] |, (?:and|yet|so|since|though) |,? (?:but|while|whereas|because|although) "
    );
    let is_whole = |text: &str| text.split_whitespace().count() >= CLAUSE_WORDS;
    let (mut found, mut start) = (Vec::new(), 0);
    for joint in joint.find_iter(claim) {
        let (clause, rest) = (&claim[start..joint.start()], &claim[joint.end()..]);
        let is_open = clause.matches('`').count() % 2 == 1
            || clause.matches('(').count() > clause.matches(')').count();
        if is_whole(clause) && is_whole(rest) && !is_open {
            found.push(clause);
            start = joint.end();
        }
    }
    found.push(claim[start..].trim_end_matches('.'));
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::{Origin, Source};

    #[test]
    fn a_premise_has_the_source_and_only_the_sentences_that_add_a_term() {
        let source = Source {
            status: Some("Draft".to_owned()),
            authors: vec!["The Harbour Board".to_owned()],
            ..Source::new(
                Origin::Given,
                "Notes",
                String::new(),
                "2026-01-01T00:00:00Z".parse().unwrap(),
            )
        };
        let text = "> The *quay* is\n> old. Gulls nest there. The quay is long. A [crane](http://a.test) stands on it.";
        let exhibit = Exhibit { source: Some(&source), trail: "Port".into(), text: text.into() };
        let reading = Reading::new(&[&exhibit]);
        let Pair { premise, claim } = reading.pair("A `crane` stands on the old quay.");
        assert_eq!(premise, "Notes (Draft). The quay is old. A crane stands on it.");
        assert_eq!(claim, "A crane stands on the old quay.");
        let premise = reading.pair("The Harbour Board saw gulls in the port.").premise;
        assert_eq!(premise, "Notes (Draft). By The Harbour Board. Port: Gulls nest there.");
    }

    #[test]
    fn a_premise_stays_short_however_much_is_on_the_subject() {
        let names = Vec::from_iter((0..60).map(|n| format!("buoy{n}")));
        let text =
            names.iter().map(|name| format!("Far out to sea lies {name}. ")).collect::<String>();
        let premise = Reading::new(&[&text.into()]).pair(&names.join(" ")).premise;
        assert_eq!(premise.split_whitespace().count(), MOST_WORDS / 6 * 6);
    }

    #[test]
    fn clauses_are_cut_only_where_both_sides_can_stand() {
        for (claim, expected) in [
            ("The tide is out, but the wind is up.", &["The tide is out", "the wind is up"][..]),
            ("It sells rope, tar, sails, and oars.", &["It sells rope, tar, sails, and oars"]),
            (
                "One may now write `x: int = 1` in a class.",
                &["One may now write `x: int = 1` in a class"],
            ),
            (
                "So: it sank at sea because the hull was thin",
                &["So: it sank at sea", "the hull was thin"],
            ),
        ] {
            assert_eq!(clauses(claim), expected);
        }
    }
}
