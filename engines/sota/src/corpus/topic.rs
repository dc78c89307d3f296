//! Which documents are about a topic, and which only mention it.

use std::collections::HashMap;

use substrate::{
    document::Document,
    text::{Language, is_in, is_unspaced, unaccented},
};

/// Words of a request that say nothing about its subject.
const FILLER: &str = "approaches methods overview recent review survey techniques enfoques metodos";

/// A topic is too short to show its language, and other Spanish stop words are English nouns.
const SPANISH_GRAMMAR: &str = "al con de del el en entre la las los para por sobre su sus un una y";

/// Two of the topic's words this close are taken to be about the same thing.
const NEAR: usize = 25;

/// The share of the topic, by weight, that a document must treat.
const ENOUGH: f64 = 0.66;

/// One way of saying the topic: the user's own, or a translation.
pub struct Phrase {
    terms: Vec<Term>,
    acronym: Option<String>,
    /// The words that carry its subject.
    words: Vec<String>,
    is_question: bool,
}

struct Term {
    /// What every form of the word starts with.
    prefix: String,
    /// Its stem in English and in Spanish.
    stems: [String; 2],
    /// The words of the phrase that it stands for: two, if it is a pair written as one.
    covers: std::ops::Range<usize>,
}

/// How often a document uses each word of a phrase.
pub struct Mentions {
    counts: Vec<u32>,
    in_labels: Vec<bool>,
    /// Whether it ever has the word in lower case, as no name is.
    in_lower_case: Vec<bool>,
    /// How often two different words of the phrase stand near each other.
    together: u32,
    length: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub enum Relevance {
    None,
    Passing,
    /// Higher is more central.
    About(f64),
}

const LANGUAGES: [Language; 2] = [Language::English, Language::Spanish];

impl Phrase {
    /// `None` if the text has no word to search for.
    pub fn new(text: &str) -> Option<Self> {
        let (is_question, text) = (is_question(text), substrate::text::fold_lower(text));
        let is_grammar =
            |word| Language::English.is_stop_word(word) || is_in(SPANISH_GRAMMAR, word);
        let content = tokens(&text).filter(|word| !is_grammar(word));
        let all: Vec<_> = content.map(unaccented).take(16).collect();
        let mut kept: Vec<_> = all.iter().filter(|word| !is_in(FILLER, word)).collect();
        if kept.is_empty() {
            kept = all.iter().collect();
        }
        let single = kept.iter().enumerate().map(|(at, word)| Term::new(word, at..at + 1));
        let pairs = kept.windows(2).enumerate();
        let joined =
            pairs.map(|(at, pair)| Term::new(&format!("{}{}", pair[0], pair[1]), at..at + 2));
        let acronym =
            (kept.len() >= 3).then(|| kept.iter().filter_map(|w| w.chars().next()).collect());
        let (terms, words) =
            (single.chain(joined).collect(), kept.iter().copied().cloned().collect());
        (!kept.is_empty()).then_some(Self { terms, acronym, words, is_question })
    }

    /// The phrase without the words that only frame its subject, if it has any. Those are the ones
    /// that too few documents dwell on: in a question all of them, and otherwise only if they stand
    /// beside a name or most documents use them in passing. "Quantum tides" must not become "tides".
    pub fn core(&self, documents: &[&Mentions], enough: usize) -> Option<String> {
        let having =
            |test: &dyn Fn(&Mentions) -> bool| documents.iter().filter(|d| test(d)).count();
        let (subject, frame): (Vec<_>, Vec<_>) = (0..self.words.len())
            .partition(|&term| having(&|document| document.strength(term) >= ENOUGH) >= enough);
        let has_name = subject.iter().any(|&term| {
            self.words[term].contains(char::is_lowercase) && having(&|d| d.in_lower_case[term]) == 0
        });
        let least = if has_name { 1 } else { documents.len() / 2 + 1 };
        let only_frames =
            self.is_question || frame.iter().all(|&term| having(&|d| d.has(term)) >= least);
        let words: Vec<_> = subject.iter().map(|&term| self.words[term].as_str()).collect();
        let ending = if self.is_question { "?" } else { "" };
        (only_frames && !subject.is_empty() && !frame.is_empty()).then(|| words.join(" ") + ending)
    }

    pub fn mentions(&self, document: &Document) -> Mentions {
        // A paper's field shows in what it cites, and a PDF's reference list is not in its text.
        let mut mentions = match &document.references[..] {
            [] => self.count(&document.text),
            references => self.count(&format!("{}{}", document.text, references.join("\n"))),
        };
        // In the title and the tags, a single mention is not a passing one.
        let title = document.front.text("title").or_else(|| document.shown.title.clone());
        let tags =
            ["tags", "keywords", "aliases"].into_iter().flat_map(|key| document.front.list(key));
        let labels = title.into_iter().chain(tags).collect::<Vec<_>>().join(" . ");
        mentions.in_labels = self.count(&labels).counts.iter().map(|&n| n > 0).collect();
        let in_lower_case = self.terms.iter().zip(&mentions.counts);
        mentions.in_lower_case =
            in_lower_case.map(|(term, &n)| n > 0 && document.text.contains(&term.prefix)).collect();
        mentions
    }

    fn count(&self, text: &str) -> Mentions {
        let text = unaccented(text);
        let mut counts = vec![0; self.terms.len().div_ceil(2)];
        let (mut together, mut acronyms, mut length) = (0, 0, 0);
        let (mut previous, mut last_hit) = ("", None::<(usize, usize)>);
        let (mut stems, mut may_go_on) = (HashMap::new(), false);
        for word in tokens(&text) {
            length += 1;
            acronyms += u32::from(self.acronym.as_deref() == Some(word));
            // Most words begin like no term, and are not the second half of one.
            let may_open = self.terms.iter().any(|term| term.opens_like(word));
            let terms = if may_open || may_go_on { &self.terms[..] } else { &[] };
            for term in terms.iter().filter(|term| term.matches(previous, word, &mut stems)) {
                counts[term.covers.clone()].iter_mut().for_each(|count| *count += 1);
                let near = last_hit
                    .is_some_and(|(at, other)| other != term.covers.start && length - at <= NEAR);
                together += u32::from(near || term.covers.len() > 1);
                last_hit = Some((length, term.covers.start));
            }
            (previous, may_go_on) = (word, may_open);
        }
        // An acronym counts once the document has spelled it out.
        if together > 0 && counts.iter().all(|&count| count > 0) {
            counts.iter_mut().for_each(|count| *count += acronyms);
            together += acronyms;
        }
        Mentions { counts, in_labels: Vec::new(), in_lower_case: Vec::new(), together, length }
    }
}

pub fn is_question(topic: &str) -> bool {
    topic.trim_end().ends_with(['?', '？'])
}

/// The words. Of a script without spaces, each pair of characters counts as one.
///
/// Every byte of a corpus passes through here, so a word in ASCII is found without decoding it.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let (mut rest, mut is_paired) = (text, false);
    std::iter::from_fn(move || {
        loop {
            let start = rest.bytes().position(|b| !b.is_ascii() || b.is_ascii_alphanumeric())?;
            rest = &rest[start..];
            let ascii = rest.bytes().take_while(u8::is_ascii_alphanumeric).count();
            if rest.as_bytes().get(ascii).is_none_or(u8::is_ascii) {
                let word;
                (word, rest) = rest.split_at(ascii);
                return Some(word);
            }
            let is_paired_letter = |c: &char| c.is_alphanumeric() && is_unspaced(*c);
            let mut chars = rest.chars();
            let (first, second) = (chars.next()?, chars.next().filter(is_paired_letter));
            let (length, step) = if is_paired_letter(&first) {
                (first.len_utf8() + second.map_or(0, char::len_utf8), first.len_utf8())
            } else {
                let end = rest.find(|c: char| !c.is_alphanumeric() || is_unspaced(c));
                let length = end.unwrap_or(rest.len());
                (length, length.max(first.len_utf8()))
            };
            // The last character of a run was in the pair before it.
            let is_repeat = std::mem::replace(&mut is_paired, length > step) && length == step;
            let token = &rest[..length];
            rest = &rest[step..];
            if !is_repeat && !token.is_empty() {
                return Some(token);
            }
        }
    })
}

impl Term {
    fn new(word: &str, covers: std::ops::Range<usize>) -> Self {
        let stems = LANGUAGES.map(|language| stem(language, word));
        let shortest = stems.iter().map(|stem| stem.chars().count()).min().unwrap_or(0);
        let prefix = word.chars().take(shortest.saturating_sub(1).max(3)).collect();
        Self { prefix, stems, covers }
    }

    fn opens_like(&self, word: &str) -> bool {
        self.prefix.bytes().zip(word.bytes()).take(2).all(|(own, other)| own == other)
    }

    /// Whether it is `word`, or `previous` and `word` with a hyphen or space too many.
    fn matches(
        &self,
        previous: &str,
        word: &str,
        known: &mut HashMap<String, [String; 2]>,
    ) -> bool {
        if self.prefix.starts_with(is_unspaced) {
            return word.starts_with(&self.prefix);
        }
        let mut is_form = |form: &str| {
            if !known.contains_key(form) {
                known.insert(form.to_owned(), LANGUAGES.map(|language| stem(language, form)));
            }
            known.get(form).is_some_and(|stems| stems.iter().zip(&self.stems).any(|(a, b)| a == b))
        };
        if word.starts_with(&self.prefix) && is_form(word) {
            return true;
        }
        !previous.is_empty()
            && self.covers.len() == 1
            && word.len() > 3
            && self.prefix.strip_prefix(previous).is_some_and(|rest| word.starts_with(rest))
            && is_form(&format!("{previous}{word}"))
    }
}

/// Accents are gone by now, and the Spanish stemmer needs the one in "-ción".
fn stem(language: Language, word: &str) -> String {
    match word.strip_suffix("cion").filter(|_| language == Language::Spanish) {
        Some(start) => language.stem(&format!("{start}ción")),
        None => language.stem(word),
    }
}

/// Each document's relevance to one phrase. The corpus tells which of its words matter most.
pub fn relevance(phrase: &Phrase, documents: &[&Mentions]) -> Vec<Relevance> {
    // A work that answers a question seldom uses all of its words.
    let enough = if phrase.is_question { 0.5 } else { ENOUGH };
    let terms = documents.first().map_or(0, |first| first.counts.len());
    let total = documents.len() as f64;
    let share = |term: usize| documents.iter().filter(|d| d.has(term)).count() as f64 / total;
    let shares: Vec<_> = (0..terms).map(share).collect();
    // A word that nearly every document of a sizeable corpus has is its setting, which authors
    // take for granted: papers on Python seldom say "Python".
    let is_setting = |term: usize| documents.len() >= 8 && shares[term] >= 0.8;
    // A word that no document has is one way of putting it, unless it is half of the topic.
    let absent = shares.iter().filter(|&&share| share == 0.0).count();
    let weight = |term: usize| match shares[term] {
        0.0 if absent * 2 < terms => 0.5,
        share => 0.5 + (1.0 - share),
    };
    let judge = |document: &&Mentions| {
        let strength = |term: usize| document.strength(term);
        let telling: Vec<_> = (0..terms).filter(|&term| !is_setting(term)).collect();
        let treated = if telling.is_empty() {
            (0..terms).map(strength).fold(0.0, f64::max)
        } else {
            let sum: f64 = telling.iter().map(|&term| weight(term) * strength(term)).sum();
            sum / telling.iter().map(|&term| weight(term)).sum::<f64>()
        };
        let labelled = document.in_labels.iter().filter(|&&is| is).count();
        let is_joined = terms == 1 || telling.is_empty() || document.together > 0 || labelled > 1;
        if treated >= enough && is_joined {
            let density =
                |count: u32| (f64::from(count) * 1e3 / (document.length + 200) as f64).ln_1p();
            let score = (0..terms).map(|term| weight(term) * density(document.counts[term]));
            let score = score.sum::<f64>() / (0..terms).map(weight).sum::<f64>();
            Relevance::About(
                score + density(document.together) + 2.0 * labelled as f64 / terms as f64,
            )
        } else if (0..terms).all(|term| document.has(term)) {
            Relevance::Passing
        } else {
            Relevance::None
        }
    };
    documents.iter().map(judge).collect()
}

impl Mentions {
    fn has(&self, term: usize) -> bool {
        self.counts[term] > 0 || self.in_labels[term]
    }

    /// From 0 to 1. The longer a document, the more often it must use a word to be about it.
    fn strength(&self, term: usize) -> f64 {
        let needed = (2.0 + self.length as f64 / 700.0).min(20.0);
        match (self.in_labels[term], f64::from(self.counts[term])) {
            (true, _) => 1.0,
            (_, count) => (count / needed).min(1.0).powi(2),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use substrate::document::Format;

    fn is_about(topic: &str, text: &str) -> bool {
        let phrase = Phrase::new(topic).unwrap();
        let text = format!("{text}\n\n{}", "Other words fill the page. ".repeat(40));
        let mentions =
            phrase.mentions(&Document::parse("a.md".as_ref(), &text, Format::Markdown).unwrap());
        matches!(relevance(&phrase, &[&mentions])[0], Relevance::About(_))
    }

    #[test]
    fn words_end_at_marks_and_where_the_script_changes() {
        assert_eq!(
            Vec::from_iter(tokens("tide—gauge, 2 maré’s прилив 潮汐发x海 😀・潮力。end")).join(" "),
            "tide gauge 2 maré s прилив 潮汐 汐发 x 海 潮力 end"
        );
    }

    #[test]
    fn forms_of_the_topic_count_and_a_passing_mention_does_not() {
        for (topic, mention) in [
            ("meta-learning", "Metalearning helps. "),
            ("metalearning", "Meta-learning helps. "),
            ("neurosymbolic studies", "A neuro symbolic study. "),
            ("the tide gauges", "Gauging of tides. "),
            ("evaluación de mareas", "Las evaluaciones de la marea. "),
            ("energia", "La energi\u{301}a. "),
            ("潮汐发电", "沿海的潮汐发电站很多。"),
            ("潮力タービン", "この潮力タービンは静かだ。"),
        ] {
            assert!(is_about(topic, &mention.repeat(3)), "{topic}");
            assert!(!is_about(topic, mention), "{topic}");
        }
        assert!(is_about("tides", "---\ntags: [tide]\n---\n"));
        assert!(is_about("mean sea level", "Mean sea level (MSL) rises. MSL falls. MSL again."));
        assert!(!is_about("tide gauges", &"The tide turns. ".repeat(9)));
        assert!(!is_about("art", &"Articles start late. ".repeat(9)));
    }
}
