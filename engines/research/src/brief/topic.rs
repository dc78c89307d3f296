//! What a topic's title asks for, and how much of it a piece of text names.

use substrate::pattern;
use substrate::text::{Language, fold, fold_lower};

/// Words that say what kind of paper is wanted, not what it is about.
const FRAMING: &[&str] = &[
    "basics",
    "brief",
    "evolution",
    "explained",
    "guide",
    "history",
    "introduction",
    "mission",
    "missions",
    "notes",
    "overview",
    "primer",
    "programme",
    "project",
    "review",
    "state",
    "story",
    "survey",
    "understanding",
    "versus",
    "vs",
    "work",
    "works",
];

/// The words of a topic must stand within this many words each of one another.
const NEAR: usize = 4;

#[derive(Debug, Clone)]
pub struct Topic {
    terms: Vec<Term>,
    /// Names that the sources have coined for the topic, any of which names all of it.
    aliases: Vec<String>,
}

#[derive(Debug, Clone)]
struct Term {
    /// In lower case, as typed.
    word: String,
    stem: String,
    /// The letters that every form of the word begins with.
    opening: String,
    /// The pieces of a compound name: `ParamSpec` is also named by "parameter specification".
    parts: Vec<String>,
}

impl Topic {
    pub fn new(title: &str) -> Self {
        let title = fold(title);
        let all: Vec<&str> = words(&title).collect();
        let keep = |test: &dyn Fn(&str) -> bool| -> Vec<&str> {
            all.iter().copied().filter(|word| test(&word.to_lowercase())).collect()
        };
        let content = |word: &str| word != "s" && !Language::English.is_stop_word(word);
        let choices =
            [keep(&|word| content(word) && !FRAMING.contains(&word)), keep(&content), all.clone()];
        let chosen = choices.into_iter().find(|words| !words.is_empty()).unwrap_or_default();
        Self { terms: chosen.into_iter().map(Term::new).collect(), aliases: Vec::new() }
    }

    /// Adds those of `names` that are compounds, and so unlikely to mean anything else.
    pub fn with_aliases(mut self, names: impl IntoIterator<Item = String>) -> Self {
        self.aliases.extend(
            names
                .into_iter()
                .filter(|name| !parts(name).is_empty())
                .map(|name| name.to_lowercase()),
        );
        self
    }

    /// The share of the topic's words that `text` names, from 0 to 1.
    pub fn share(&self, text: &str) -> f64 {
        if !self.may_occur_in(text) {
            return 0.0;
        }
        let tokens = tokens(&fold(text));
        if tokens.iter().any(|token| {
            self.aliases
                .iter()
                .any(|alias| token.strip_suffix('s').unwrap_or(token) == alias || token == alias)
        }) {
            return 1.0;
        }
        let places: Vec<Vec<usize>> = self.terms.iter().map(|term| term.places(&tokens)).collect();
        let reach = NEAR * self.terms.len();
        let named_from = |start: &usize| {
            places
                .iter()
                .filter(|found| {
                    found
                        .get(found.partition_point(|at| at < start))
                        .is_some_and(|at| *at < start + reach)
                })
                .count()
        };
        places.iter().flatten().map(named_from).max().unwrap_or(0) as f64
            / self.terms.len().max(1) as f64
    }

    /// Whether `text` names the topic: all of a short one, most of a long one.
    pub fn is_named_by(&self, text: &str) -> bool {
        self.is_enough(self.share(text))
    }

    pub fn is_enough(&self, share: f64) -> bool {
        share >= if self.terms.len() <= 2 { 1.0 } else { 0.6 }
    }

    /// A quick test that rules out most of a large folder before anything is parsed.
    pub fn may_occur_in(&self, text: &str) -> bool {
        let text = fold_lower(text);
        self.terms
            .iter()
            .map(|term| &term.opening)
            .chain(&self.aliases)
            .any(|word| text.contains(word))
    }

    /// The topic's words that `text` lacks, for saying why nothing was found.
    pub fn words_missing_from(&self, text: &str) -> Vec<String> {
        let text = fold_lower(text);
        let missing = self.terms.iter().filter(|term| !text.contains(&term.opening));
        missing.map(|term| term.word.clone()).collect()
    }
}

impl Term {
    fn new(word: &str) -> Self {
        let (parts, word) = (parts(word), word.to_lowercase());
        let stem = Language::English.stem(&word).to_string();
        let letters = parts.first().unwrap_or(&word).chars().zip(stem.chars());
        let shared: String = letters.take_while(|(a, b)| a == b).map(|(c, _)| c).collect();
        // The stem of "batteries" ends in a letter that "battery" lacks.
        let opening = shared.strip_suffix('i').unwrap_or(&shared).to_owned();
        Self { word, stem, opening, parts }
    }

    fn places(&self, tokens: &[String]) -> Vec<usize> {
        let same = |token: &String| {
            *token == self.word
                || token.strip_suffix('s') == Some(&self.word)
                || token.starts_with(&self.opening) && Language::English.stem(token) == self.stem
        };
        let spelled_out = |rest: &[String]| {
            (1..=rest.len()).contains(&self.parts.len())
                && rest.iter().zip(&self.parts).all(|(token, part)| token.starts_with(part))
        };
        // "Data class" for "dataclasses".
        let split = |rest: &[String]| matches!(rest, [first, second, ..] if first.len() > 2 && self.word.starts_with(first) && same(&format!("{first}{second}")));
        (0..tokens.len())
            .filter(|&at| same(&tokens[at]) || spelled_out(&tokens[at..]) || split(&tokens[at..]))
            .collect()
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    // The signs of "C++" and "C#" belong to the word; those of "+5" and "#tag" do not.
    let pieces = text.split(|c: char| !c.is_alphanumeric() && c != '+' && c != '#');
    pieces.map(|word| word.trim_start_matches(['+', '#'])).filter(|word| !word.is_empty())
}

/// The words in lower case, each compound name followed by its pieces.
fn tokens(text: &str) -> Vec<String> {
    words(text).flat_map(|word| std::iter::once(word.to_lowercase()).chain(parts(word))).collect()
}

/// `TypeVarTuple` gives `type`, `var` and `tuple`; an ordinary word gives nothing.
fn parts(word: &str) -> Vec<String> {
    let compound = word.bytes().skip(1).any(|b| b.is_ascii_uppercase())
        && pattern!(r"^[A-Z][a-z]{2,}(?:[A-Z][a-z]+)+$").is_match(word);
    if !compound {
        return Vec::new();
    }
    pattern!(r"[A-Z][a-z]+").find_iter(word).map(|part| part.as_str().to_lowercase()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_topic_is_named_in_any_of_its_forms() {
        let cases = [
            ("HashMap", "Two `std::HashMap`s are equal.", true),
            ("HashMap", "Hashed maps are unordered.", true),
            ("HashMap", "A map has no hash.", false),
            ("hash maps", "A `HashMap` is unordered.", true),
            ("The history of tidal power", "Tidal powers vary.", true),
            ("The history of tidal power", "Tidal history is long.", false),
            ("How batteries age", "A battery ages in the heat.", true),
            ("Crème brûlée", "CRÈME BRÛLÉE is a custard.", true),
            ("C++", "C is older.", false),
            (
                "tidal power",
                "Tidal flats are where the birds feed, far from any power line.",
                false,
            ),
            ("History", "History repeats.", true),
            ("!!!", "Anything at all.", false),
        ];
        for (title, text, named) in cases {
            let topic = Topic::new(title);
            assert_eq!(topic.is_named_by(text), named, "{title}: {text}");
        }
    }
}
