//! The noun phrases that a corpus keeps using, and how much each work makes of each.
//!
//! There is no tagger. A run of content words counts as a noun phrase if it often follows an
//! article or a preposition and often stands complete, with no further content word after it.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    ops::Range,
};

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
    let (mut lexicon, mut texts, mut numbers) = (Lexicon::default(), Vec::new(), 1..);
    for (index, work) in works.iter().enumerate() {
        let headings: BTreeSet<_> =
            work.passages.iter().flat_map(|p| p.heading.split(" > ")).collect();
        let spots = (work.details.title.iter().map(|title| (&**title, Spot::Label(IN_TITLE))))
            .chain(headings.into_iter().map(|heading| (heading, Spot::Label(IN_HEADING))))
            .chain(work.opening().take(2).map(|passage| (&*passage.text, Spot::Opening)))
            .chain(
                work.opening()
                    .zip(&mut numbers)
                    .map(|(p, number)| (&*p.text, Spot::Passage(number))),
            );
        texts.extend(spots.map(|(text, spot)| (index, spot, lexicon.tokens(text, work.language))));
    }
    // Most phrases are one work's alone, and counting those would take most of the memory.
    let (mut first_users, mut shared) = (HashMap::new(), HashMap::new());
    for (work, _, tokens) in &texts {
        for (key, run) in runs(tokens) {
            if first_users.entry(key).or_insert(work) != &work {
                shared.entry(key).or_insert_with(|| Phrase {
                    stems: tokens[run]
                        .iter()
                        .map(|token| lexicon.stems[token.stem].clone())
                        .collect(),
                    ..Phrase::default()
                });
            }
        }
    }
    for (work, spot, tokens) in &texts {
        for (key, run) in runs(tokens) {
            shared.entry(key).and_modify(|phrase| phrase.count(*work, *spot, tokens, run));
        }
    }
    let mut phrases: Vec<_> = shared.into_values().filter(|phrase| phrase.uses >= 2).collect();
    phrases.sort_by(|a, b| a.stems.cmp(&b.stems));
    phrases
}

/// Each run of tokens that may be a phrase, with its stems' numbers.
fn runs<'a>(tokens: &'a [Token]) -> impl Iterator<Item = ([usize; LONGEST], Range<usize>)> + 'a {
    let from = move |start: usize| {
        let within = (start..tokens.len().min(start + LONGEST))
            .take_while(|&at| tokens[at].role.is_content() || tokens[at].role == Role::Joiner);
        within.filter(|&last| tokens[last].role.is_content()).map(move |last| start..last + 1)
    };
    let all = (0..tokens.len()).filter(|&at| tokens[at].role.is_content()).flat_map(from);
    all.filter(|run| tokens[run.clone()].iter().any(|token| token.role == Role::Content)).map(
        |run| {
            (
                std::array::from_fn(|at| {
                    tokens[run.clone()].get(at).map_or(usize::MAX, |token| token.stem)
                }),
                run,
            )
        },
    )
}

#[derive(Clone, Copy)]
enum Spot {
    Label(f64),
    Opening,
    Passage(usize),
}

#[derive(Default)]
struct Lexicon<'a> {
    tokens: HashMap<&'a str, Token<'a>>,
    stems: Vec<String>,
    numbers: HashMap<String, usize>,
}

#[derive(Clone, Copy)]
struct Token<'a> {
    word: &'a str,
    /// Its place in the lexicon.
    stem: usize,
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

impl Role {
    fn is_content(self) -> bool {
        matches!(self, Self::Content | Self::General)
    }
}

impl Phrase {
    fn count(&mut self, work: usize, spot: Spot, tokens: &[Token], run: Range<usize>) {
        let weight = self.weight.entry(work).or_default();
        match spot {
            Spot::Opening => {
                *weight += IN_OPENING;
                self.announced.insert(work);
            }
            Spot::Label(worth) => {
                *weight += worth;
                self.headed.insert(work);
            }
            Spot::Passage(number) => {
                *weight += 1.0;
                self.passages.insert(number);
                let words: Vec<_> = tokens[run.clone()].iter().map(|token| token.word).collect();
                *self.spellings.entry(words.join(" ")).or_default() += 1;
                // It may be only part of a label, as in "RFC 2119" or "Series B".
                let is_label = |word: &str| {
                    word.starts_with(char::is_numeric)
                        || word
                            .chars()
                            .all(|c| "IVX".contains(c) || word.len() == 1 && c.is_uppercase())
                };
                let is_complete = tokens
                    .get(run.end)
                    .is_none_or(|next| !next.role.is_content() && !is_label(next.word));
                let before = tokens[..run.start].last().map_or(Role::Break, |token| token.role);
                self.uses += 1;
                self.led_in += u32::from(matches!(before, Role::LeadIn | Role::Joiner));
                self.complete += u32::from(is_complete);
                self.alone += u32::from(is_complete && !before.is_content());
            }
        }
    }
}

impl<'a> Lexicon<'a> {
    fn tokens(&mut self, text: &'a str, language: Language) -> Vec<Token<'a>> {
        let words = pattern!(r"[\p{L}\d_]+(?:[-'’][\p{L}\d_]+)*|[^\s`]").find_iter(text);
        words.map(|word| self.token(word.as_str(), language)).collect()
    }

    fn token(&mut self, word: &'a str, language: Language) -> Token<'a> {
        if let Some(token) = self.tokens.get(word) {
            return *token;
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
        let stem = *self.numbers.entry(singular(&unaccented(&lower), language)).or_insert_with_key(
            |stem| {
                self.stems.push(stem.clone());
                self.stems.len() - 1
            },
        );
        let token = Token { word, stem, role };
        self.tokens.insert(word, token);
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
