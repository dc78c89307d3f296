//! What a topic's title asks for, and how much of it a piece of text names.

use substrate::pattern;
use substrate::text::{Language, fold};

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

#[derive(Debug)]
pub struct Topic {
    terms: Vec<Term>,
}

#[derive(Debug)]
struct Term {
    /// In lower case, as typed.
    word: String,
    stem: String,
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
        Self { terms: chosen.into_iter().map(Term::new).collect() }
    }

    /// The share of the topic's words that `text` names, from 0 to 1.
    pub fn share(&self, text: &str) -> f64 {
        let text = fold(text);
        let tokens = tokens(&text);
        let named = self.terms.iter().filter(|term| term.is_among(&tokens)).count();
        named as f64 / self.terms.len().max(1) as f64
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
        let text = text.to_lowercase();
        self.terms.iter().any(|term| !term.word.is_ascii() || text.contains(term.opening()))
    }

    /// The topic's words that `text` lacks, for saying why nothing was found.
    pub fn words_missing_from(&self, text: &str) -> Vec<String> {
        let text = text.to_lowercase();
        let missing = self.terms.iter().filter(|term| !text.contains(term.opening()));
        missing.map(|term| term.word.clone()).collect()
    }
}

impl Term {
    fn new(word: &str) -> Self {
        let lower = word.to_lowercase();
        Self { stem: Language::English.stem(&lower).to_string(), word: lower, parts: parts(word) }
    }

    /// The letters that every form of the word begins with.
    fn opening(&self) -> &str {
        let first = self.parts.first().unwrap_or(&self.word);
        let shared = first.chars().zip(self.stem.chars()).take_while(|(a, b)| a == b);
        let length: usize = shared.map(|(c, _)| c.len_utf8()).sum();
        &first[..length]
    }

    fn is_among(&self, tokens: &[String]) -> bool {
        let same = |token: &String| {
            *token == self.word
                || token.strip_suffix('s') == Some(&self.word)
                || token.starts_with(self.opening()) && Language::English.stem(token) == self.stem
        };
        let spelled_out = |run: &[String]| {
            run.iter().zip(&self.parts).all(|(token, part)| token.starts_with(part))
        };
        tokens.iter().any(same)
            || !self.parts.is_empty() && tokens.windows(self.parts.len()).any(spelled_out)
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    pattern!(r"[\p{L}\p{N}]+(?:\+\+|#)?").find_iter(text).map(|word| word.as_str())
}

/// The words in lower case, each compound name followed by its pieces.
fn tokens(text: &str) -> Vec<String> {
    words(text).flat_map(|word| std::iter::once(word.to_lowercase()).chain(parts(word))).collect()
}

/// `TypeVarTuple` gives `type`, `var` and `tuple`; an ordinary word gives nothing.
fn parts(word: &str) -> Vec<String> {
    let compound = word.bytes().skip(1).any(|b| b.is_ascii_uppercase())
        && pattern!(r"^(?:[A-Z][a-z]{2,}){2,}$").is_match(word);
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
            ("History", "History repeats.", true),
            ("!!!", "Anything at all.", false),
        ];
        for (title, text, named) in cases {
            let topic = Topic::new(title);
            assert_eq!(topic.is_named_by(text), named, "{title}: {text}");
            assert!(!named || topic.may_occur_in(text), "{title}: {text}");
        }
    }
}
