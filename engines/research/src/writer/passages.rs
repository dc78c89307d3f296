//! The dossier cut into passages that a model can cite by id, and searched.
//!
//! Stored manuscripts cite these ids, so where a text is cut must not change.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use substrate::model::fence;
use substrate::pattern;
use substrate::text::{Language, Ranker};

use crate::gates::Ground;
use crate::judge::Exhibit;
use crate::prose::{one_line, word_count};
use crate::source::Source;

/// A passage takes in the next paragraph until it has this many words.
const ENOUGH_WORDS: usize = 90;
/// A longer paragraph is cut between sentences.
const MOST_BYTES: usize = 2_000;

pub struct Library<'a> {
    pub sources: &'a [Source],
    /// One for each source.
    pub grounds: Vec<Ground<'a>>,
    /// In the order of the dossier.
    pub passages: Vec<Passage>,
    /// Built at the first search.
    ranker: OnceLock<Ranker>,
}

pub struct Passage {
    /// Such as `S3.12`.
    pub id: String,
    pub source: usize,
    /// The headings above it, outermost first.
    pub trail: String,
    pub text: String,
}

impl<'a> Library<'a> {
    pub fn new(sources: &'a [Source]) -> Self {
        let mut passages = Vec::new();
        for (source, Source { text, .. }) in sources.iter().enumerate() {
            passages.extend((1..).zip(cut(text)).map(|(number, (trail, text))| Passage {
                id: format!("S{}.{number}", source + 1),
                source,
                trail,
                text,
            }));
        }
        Self {
            sources,
            grounds: sources.iter().map(Ground::new).collect(),
            passages,
            ranker: OnceLock::new(),
        }
    }

    pub fn find(&self, id: &str) -> Option<usize> {
        self.passages.iter().position(|passage| passage.id == id)
    }

    /// Those of these passages that exist.
    pub fn find_all<'i>(&self, ids: impl IntoIterator<Item = &'i String>) -> Vec<usize> {
        ids.into_iter().filter_map(|id| self.find(id)).collect()
    }

    pub fn sources_of<'i>(&self, ids: impl IntoIterator<Item = &'i String>) -> BTreeSet<usize> {
        self.find_all(ids).into_iter().map(|at| self.passages[at].source).collect()
    }

    /// The source with an id such as `S3`.
    pub fn source(&self, id: &str) -> Option<usize> {
        let number: usize = id.trim().trim_start_matches(['S', 's']).parse().ok()?;
        number.checked_sub(1).filter(|at| *at < self.sources.len())
    }

    pub fn of_source(&self, source: usize) -> impl Iterator<Item = (usize, &Passage)> {
        self.passages.iter().enumerate().filter(move |(_, passage)| passage.source == source)
    }

    /// The passage in which a source says what it is about.
    pub fn lead(&self, source: usize) -> Option<usize> {
        let is_abstract = |passage: &Passage| {
            ["abstract", "summary"].iter().any(|word| passage.trail.to_lowercase().ends_with(word))
        };
        let first = |test: &dyn Fn(&Passage) -> bool| {
            self.of_source(source).find(|(_, passage)| test(passage)).map(|(at, _)| at)
        };
        first(&is_abstract)
            .or_else(|| first(&|passage| word_count(&passage.text) >= 15))
            .or_else(|| first(&|_| true))
    }

    /// Up to `most` passages of these sources: each one's lead, then the queries' [`Self::hits`].
    pub fn search(&self, sources: &[usize], queries: &[String], most: usize) -> Vec<usize> {
        let leads = sources.iter().filter_map(|&source| self.lead(source));
        let (all, mut seen) = (leads.chain(self.hits(sources, queries, most)), BTreeSet::new());
        all.filter(|at| seen.insert(*at)).take(most.max(sources.len())).collect()
    }

    /// The best passages of these sources for each query in turn, so that none crowds out another.
    pub fn hits(&self, sources: &[usize], queries: &[String], most: usize) -> Vec<usize> {
        let ranker = self.ranker.get_or_init(|| {
            let texts = self.passages.iter().map(|one| format!("{} {}", one.trail, one.text));
            Ranker::new(Language::English, texts)
        });
        let best = |query: &String| -> Vec<usize> {
            let ranked = ranker.rank(query, ranker.len()).into_iter().map(|hit| hit.index);
            ranked.filter(|&at| sources.contains(&self.passages[at].source)).take(most).collect()
        };
        let hits: Vec<Vec<usize>> = queries.iter().map(best).collect();
        let in_turn =
            (0..most).flat_map(|rank| hits.iter().filter_map(move |hits| hits.get(rank).copied()));
        let mut seen = BTreeSet::new();
        in_turn.filter(|at| seen.insert(*at)).take(most).collect()
    }

    pub fn exhibit(&self, at: usize) -> Exhibit<'a> {
        let Passage { source, trail, text, .. } = &self.passages[at];
        Exhibit { source: Some(&self.sources[*source]), trail: trail.clone(), text: text.clone() }
    }

    /// Passages for a prompt, source by source and in their own order.
    pub fn show(&self, passages: &[usize]) -> String {
        let ordered: BTreeSet<usize> = passages.iter().copied().collect();
        let ordered: Vec<&Passage> = ordered.into_iter().map(|at| &self.passages[at]).collect();
        let of_source = |passages: &[&Passage]| {
            let source = passages[0].source;
            let texts = passages
                .iter()
                .map(|Passage { id, trail, text, .. }| format!("\n\n[{id}] {trail}\n{text}"));
            let text = self.sources[source].credentials() + &texts.collect::<String>();
            fence(&format!("Source S{}", source + 1), &text)
        };
        ordered
            .chunk_by(|a, b| a.source == b.source)
            .map(of_source)
            .collect::<Vec<_>>()
            .join("\n\n")
    }
}

/// Each passage of a Markdown text, after its headings. Code stays with the words that lead to it.
fn cut(markdown: &str) -> Vec<(String, String)> {
    let mut passages: Vec<(String, String)> = Vec::new();
    let mut headings: Vec<(usize, String)> = Vec::new();
    for paragraph in paragraphs(markdown) {
        if let Some(found) = pattern!(r"^(#{1,6}) +(.*)$").captures(paragraph) {
            headings.retain(|(level, _)| *level < found[1].len());
            headings.push((found[1].len(), one_line(&found[2])));
            continue;
        }
        let trail = headings.iter().map(|(_, text)| &**text).collect::<Vec<_>>().join(" > ");
        let is_code = paragraph.starts_with(['\t', ' ']) || paragraph.starts_with("```");
        let goes_on = paragraph.starts_with(char::is_lowercase);
        for piece in pieces(paragraph) {
            match passages.last_mut() {
                Some((under, text))
                    if *under == trail
                        && text.len() + piece.len() <= MOST_BYTES
                        && (is_code
                            || goes_on
                            || text.ends_with(':')
                            || word_count(text) < ENOUGH_WORDS) =>
                {
                    text.extend(["\n\n", piece]);
                }
                _ => passages.push((trail.clone(), piece.to_owned())),
            }
        }
    }
    passages
}

/// Split at blank lines and headings, outside fenced code.
fn paragraphs(markdown: &str) -> Vec<&str> {
    let (mut found, mut start, mut at, mut fenced) = (Vec::new(), 0, 0, false);
    for line in markdown.split_inclusive('\n') {
        fenced ^= line.trim_start().starts_with("```");
        if !fenced && (line.trim().is_empty() || pattern!(r"^#{1,6} ").is_match(line)) {
            found.extend([&markdown[start..at], line]);
            start = at + line.len();
        }
        at += line.len();
    }
    found.push(&markdown[start..]);
    found.into_iter().map(str::trim_end).filter(|text| !text.is_empty()).collect()
}

fn pieces(mut paragraph: &str) -> Vec<&str> {
    let mut found = Vec::new();
    while paragraph.len() > MOST_BYTES {
        let head = &paragraph[..paragraph.floor_char_boundary(MOST_BYTES)];
        let stop = [". ", "\n", " "].into_iter().find_map(|gap| head.rfind(gap));
        let (piece, rest) = paragraph.split_at(stop.map_or(head.len(), |at| at + 1));
        found.push(piece);
        paragraph = rest.trim_start();
    }
    found.push(paragraph);
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passages_keep_their_headings_and_their_code() {
        let text = "# A\n## B\nLike so:\n\n```\n# not a heading\n\nx\n```\n## C\n\nDone.\n";
        let expected =
            [("A > B", "Like so:\n\n```\n# not a heading\n\nx\n```"), ("A > C", "Done.")];
        assert_eq!(cut(text), expected.map(|(trail, text)| (trail.to_owned(), text.to_owned())));
    }

    #[test]
    fn no_passage_is_too_long_and_no_word_is_lost() {
        for text in ["The tide turns. ".repeat(400), "é".repeat(3_000)] {
            let passages = cut(&text);
            assert!(passages.iter().all(|(_, text)| text.len() <= MOST_BYTES));
            let joined: String = passages.into_iter().map(|(_, text)| text).collect();
            assert_eq!(joined.replace([' ', '\n'], ""), text.replace(' ', ""));
        }
    }
}
