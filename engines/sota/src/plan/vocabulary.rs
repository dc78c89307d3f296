//! The noun phrases that a corpus keeps using, and how much each work makes of each.
//!
//! There is no tagger. A run of content words counts as a noun phrase if it often follows an
//! article or a preposition and often stands complete, with no further content word after it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use substrate::{
    pattern,
    text::{Language, is_in, unaccented},
};

use crate::work::Work;

const LONGEST: usize = 3;

/// What a mention is worth in a title, an abstract and a heading, against one in the text.
const IN_TITLE: f64 = 15.0;
const IN_OPENING: f64 = 3.0;
const IN_HEADING: f64 = 3.0;

const LEAD_INS: &str = "a an the of for in on with about between their its our each these such
    from by el la los las un una del de en con para por sobre sus";

/// Words of academic prose that name no theme, alone or at either end of a phrase.
const EMPTY: &str = "abstract al allow appendix author based better case chapter cf conclusion
    current currently described different discussion e eg et example existing fig figure find
    first following future given good guide manual however ie important include including instead introduction like
    make motivation need new note number often one overview paper part particular possible present
    previous proposal propose proposed provide rationale related result said second section see
    set several show similar simple specific summary table thing three two use used using various
    way well work artículo caso conclusión dos ejemplo figura forma introducción parte resultado
    resumen sección tabla trabajo tres uso vez";

/// Words too general to be a theme alone, though they can be part of one.
const GENERAL: &str = "alternative analysis approach behavior behaviour change code data day
    default definition experiment feature form function idea implementation information issue item
    level line method model name object order output performance point problem process reference
    rule score size specification study support system task term test text time type user value
    version word year año análisis datos estudio método modelo problema proceso sistema tiempo valor";

/// A phrase, with its uses by the work's place in the corpus.
#[derive(Default)]
pub struct Phrase {
    pub stems: Vec<String>,
    /// Mentions in each work, with those in titles and headings counting for more.
    pub weight: BTreeMap<usize, f64>,
    /// The works that have it in their title or a heading.
    pub headed: BTreeSet<usize>,
    /// The works that have it in their opening.
    pub announced: BTreeSet<usize>,
    /// The passages that use it, numbered through the corpus.
    pub passages: BTreeSet<usize>,
    spellings: BTreeMap<String, u32>,
    uses: u32,
    led_in: u32,
    complete: u32,
    /// How often it is neither the start nor the end of a longer run.
    alone: u32,
}

impl Phrase {
    /// Its commonest spelling, in the plural if that is common too.
    pub fn text(&self) -> String {
        let score =
            |(text, uses): &(&String, &u32)| **uses * if text.ends_with('s') { 4 } else { 1 };
        self.spellings.iter().max_by_key(score).map(|(text, _)| text.clone()).unwrap_or_default()
    }

    /// From 0 to 1: how surely it is a whole noun phrase.
    pub fn wholeness(&self) -> f64 {
        let share = |count: u32, usual: f64| {
            (f64::from(count) / f64::from(self.uses.max(1)) / usual).min(1.0)
        };
        share(self.led_in, 0.25) * share(self.complete, 0.4) * share(self.alone, 0.25)
    }

    /// Whether it is written as a name, such as an acronym.
    pub fn is_name(&self) -> bool {
        self.stems.len() == 1 && self.text().chars().skip(1).any(char::is_uppercase)
    }
}

pub fn is_general(stem: &str) -> bool {
    is_in(GENERAL, stem)
}

/// The phrases that at least two works use.
pub fn phrases(works: &[Work]) -> Vec<Phrase> {
    let mut counter = Counter::default();
    let mut number = 0;
    for (index, work) in works.iter().enumerate() {
        counter.add(
            work.details.title.as_deref().unwrap_or(""),
            work.language,
            index,
            Spot::Label(IN_TITLE),
        );
        let headings: BTreeSet<_> =
            work.passages.iter().flat_map(|p| p.heading.split(" > ")).collect();
        for heading in headings {
            counter.add(heading, work.language, index, Spot::Label(IN_HEADING));
        }
        for passage in work.opening().take(2) {
            counter.add(&passage.text, work.language, index, Spot::Opening);
        }
        for passage in work.opening() {
            number += 1;
            counter.add(&passage.text, work.language, index, Spot::Passage(number));
        }
    }
    let mut phrases: Vec<_> = counter.phrases.into_values().collect();
    phrases.retain(|phrase| phrase.weight.len() >= 2 && phrase.uses >= 2);
    phrases.sort_by(|a, b| a.stems.cmp(&b.stems));
    phrases
}

#[derive(Clone, Copy)]
enum Spot {
    Label(f64),
    Opening,
    Passage(usize),
}

#[derive(Default)]
struct Counter {
    phrases: HashMap<Vec<String>, Phrase>,
    tokens: HashMap<String, Token>,
}

#[derive(Clone)]
struct Token {
    stem: String,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Content,
    General,
    LeadIn,
    /// The "de" inside a Spanish noun phrase, which is a lead-in too.
    Joiner,
    Break,
}

impl Counter {
    fn add(&mut self, text: &str, language: Language, work: usize, spot: Spot) {
        let found = pattern!(r"[\p{L}\d_]+(?:[-'’][\p{L}\d_]+)*|[^\s`]").find_iter(text);
        let words: Vec<_> = found.map(|word| word.as_str()).collect();
        let tokens: Vec<_> = words.iter().map(|word| self.token(word, language)).collect();
        let role = |at: usize| tokens.get(at).map_or(Role::Break, |token| token.role);
        let is_content = |at: usize| matches!(role(at), Role::Content | Role::General);
        for start in (0..tokens.len()).filter(|&at| is_content(at)) {
            let before = start.checked_sub(1).map_or(Role::Break, role);
            let within = (start..start + LONGEST)
                .take_while(|&at| is_content(at) || role(at) == Role::Joiner);
            for last in within.filter(|&at| is_content(at)) {
                if (start..=last).all(|at| role(at) != Role::Content) {
                    continue;
                }
                let stems: Vec<_> =
                    tokens[start..=last].iter().map(|token| token.stem.clone()).collect();
                let phrase = self.phrases.entry(stems).or_insert_with_key(|stems| Phrase {
                    stems: stems.clone(),
                    ..Phrase::default()
                });
                let number = match spot {
                    Spot::Passage(number) => number,
                    Spot::Opening => {
                        *phrase.weight.entry(work).or_default() += IN_OPENING;
                        phrase.announced.insert(work);
                        continue;
                    }
                    Spot::Label(worth) => {
                        *phrase.weight.entry(work).or_default() += worth;
                        phrase.headed.insert(work);
                        continue;
                    }
                };
                *phrase.weight.entry(work).or_default() += 1.0;
                phrase.passages.insert(number);
                *phrase.spellings.entry(words[start..=last].join(" ")).or_default() += 1;
                // It may be only part of a label, as in "RFC 2119" or "Series B".
                let is_numbered = words
                    .get(last + 1)
                    .is_some_and(|next| pattern!(r"^(?:\d|[A-Z]$|[IVX]+$)").is_match(next));
                let is_complete = !is_content(last + 1) && !is_numbered;
                phrase.uses += 1;
                phrase.led_in += u32::from(matches!(before, Role::LeadIn | Role::Joiner));
                phrase.complete += u32::from(is_complete);
                phrase.alone +=
                    u32::from(is_complete && !matches!(before, Role::Content | Role::General));
            }
        }
    }

    fn token(&mut self, word: &str, language: Language) -> Token {
        if let Some(token) = self.tokens.get(word) {
            return token.clone();
        }
        let lower = word.to_lowercase();
        let singulars = [Some(&*lower), lower.strip_suffix('s'), lower.strip_suffix("es")];
        let is_among = |list| singulars.iter().flatten().any(|word| is_in(list, word));
        let role = match lower.as_str() {
            "de" if language == Language::Spanish => Role::Joiner,
            word if is_in(LEAD_INS, word) => Role::LeadIn,
            word if language.is_stop_word(word) || is_among(EMPTY) => Role::Break,
            word if !word.starts_with(char::is_alphabetic) || word.contains(['\'', '’']) => {
                Role::Break
            }
            word if word.chars().count() < 2 => Role::Break,
            _ if is_among(GENERAL) => Role::General,
            _ => Role::Content,
        };
        let token = Token { stem: singular(&unaccented(&lower), language), role };
        self.tokens.insert(word.to_owned(), token.clone());
        token
    }
}

/// A full stemmer would make one theme of "generics" and "general".
fn singular(word: &str, language: Language) -> String {
    let plural = match language {
        Language::English => pattern!(r"^(.{2,})(ies)$|^(.+(?:ss|x|ch|sh|ias))es$|^(.{2,}[^su])s$"),
        Language::Spanish => pattern!(r"^(.{2,})(ies)$|^(.{2,}[dlnr])es$|^(.{2,}[aeo])s$"),
    };
    match plural.captures(word).filter(|_| !word.ends_with("ias") || language == Language::Spanish)
    {
        Some(found) if found.get(2).is_some() => format!("{}y", &found[1]),
        Some(found) => found.get(3).or(found.get(4)).map_or(word, |stem| stem.as_str()).to_owned(),
        None => word.to_owned(),
    }
}
