//! Which Quotables may be posted, and which of them make the strongest post.

use std::collections::BTreeSet;

use substrate::artifact::{Paper, Quotable};
use substrate::{files, pattern, text};

use crate::check::blocklist::Blocklist;
use crate::check::length;

/// A Quotable that may go into a post.
#[derive(Debug)]
pub struct Candidate {
    /// Its place among the paper's Quotables, from 1.
    pub number: usize,
    pub text: String,
    /// Its length by X's count.
    pub weight: usize,
    /// Lines that name its sources, the fullest first. Empty if it names them itself.
    pub sources: Vec<String>,
    /// Whether a reader who has not seen the paper can follow it.
    pub stands_alone: bool,
    strength: f64,
    /// The part of its strength that comes from sharing words with the title.
    on_topic: f64,
    terms: BTreeSet<String>,
}

/// The paper's usable Quotables, or why it has none.
///
/// Those that X would act on, and those that another post already has, are passed over unless
/// nothing else is left.
pub fn candidates(
    paper: &Paper,
    blocklist: &Blocklist,
    posted: &dyn Fn(&str) -> bool,
) -> Result<Vec<Candidate>, String> {
    let mut refusal = "the paper has no Quotables".to_string();
    let mut seen = BTreeSet::new();
    let mut usable: Vec<&Quotable> = Vec::new();
    for quotable in paper.quotables.iter().filter(|quotable| seen.insert(digest(&quotable.text))) {
        let fault = length::fault(&quotable.text, LONGEST_QUOTE).map(|fault| format!("it {fault}"));
        match fault.or_else(|| blocklist.find(&quotable.text)) {
            Some(why) => {
                refusal = format!("no Quotable can be used; in number {}, {why}", quotable.number)
            }
            None => usable.push(quotable),
        }
    }
    if usable.is_empty() {
        return Err(refusal);
    }
    prefer(&mut usable, |quotable| is_inert(&quotable.text));
    prefer(&mut usable, |quotable| !posted(&digest(&quotable.text)));
    let topic = [Some(&paper.title), paper.subtitle.as_ref()]
        .into_iter()
        .flatten()
        .flat_map(|text| text::terms(text))
        .collect();
    Ok(usable.into_iter().map(|quotable| Candidate::new(quotable, &topic, blocklist)).collect())
}

/// Longer than this, a Quotable would crowd out a long post or take a thread past 25 parts.
const LONGEST_QUOTE: usize = 1_200;
/// Two Quotables that share this much of their words say the same thing.
const REPEAT: f64 = 0.7;
/// With this much [`clutter`], a Quotable is no longer a sentence.
const TABLE_ROW: f64 = 3.0;

/// Orders `pool` by strength, marking each down for its likeness to those before it.
pub fn ranked<'a>(
    pool: impl IntoIterator<Item = &'a Candidate>,
    most: usize,
) -> Vec<&'a Candidate> {
    let mut pool: Vec<(&Candidate, f64)> =
        pool.into_iter().map(|candidate| (candidate, 0.0)).collect();
    let mut order = Vec::new();
    let merit = |(candidate, likeness): &(&Candidate, f64)| candidate.strength - 5.0 * likeness;
    while order.len() < most {
        // Reversed, so that a tie goes to the earlier Quotable.
        let Some(&(best, _)) = pool.iter().rev().max_by(|a, b| merit(a).total_cmp(&merit(b)))
        else {
            break;
        };
        order.push(best);
        pool.retain_mut(|(candidate, likeness)| {
            *likeness = likeness.max(candidate.likeness(best));
            candidate.number != best.number && *likeness < REPEAT
        });
    }
    order
}

/// Moves the best opening to the front. An opening must also tell a stranger what the subject is,
/// so the topic counts double, and `handicap` marks down those that suit the format less.
pub fn lead(chosen: &mut [&Candidate], handicap: impl Fn(&Candidate) -> f64) {
    let merit = |quote: &Candidate| quote.strength + quote.on_topic - handicap(quote);
    let best =
        chosen.iter().enumerate().rev().max_by(|(_, a), (_, b)| merit(a).total_cmp(&merit(b)));
    if let Some((at, _)) = best {
        chosen.swap(0, at);
    }
}

/// A short stored name for a Quotable's wording.
pub fn digest(quote: &str) -> String {
    files::digest(text::fold_lower(quote)).chars().take(12).collect()
}

/// Whether X would show `text` as it is, and neither charge for it nor notify anyone.
pub fn is_inert(text: &str) -> bool {
    !text.contains(length::is_refused) && length::side_effect(text).is_none()
}

impl Candidate {
    fn new(quotable: &Quotable, topic: &BTreeSet<String>, blocklist: &Blocklist) -> Self {
        // A qualified name such as `std.Vec` is about `Vec`.
        let terms: BTreeSet<String> =
            text::terms(&quotable.text.replace(['.', '_'], " ")).into_iter().collect();
        let on_topic = terms.intersection(topic).count().min(4) as f64 * 0.35;
        let facts = quotable.facts();
        let points = |earned: bool, points: f64| if earned { points } else { 0.0 };
        let text = quotable.text.as_str();
        let clutter = clutter(text, facts.words);
        let self_contained = facts.self_contained && !points_back(text);
        // Authors put their broadest findings first.
        let early = 1.0 / (1.0 + quotable.number as f64 / 4.0);
        let strength = on_topic
            + early
            + points(self_contained, 4.0)
            + points(facts.number, 1.0)
            + points(facts.name, 1.0)
            + points(measures_something(text), 1.5)
            + points(draws_a_contrast(text), 1.0)
            - points(facts.code, 0.75)
            - points(!(12..=40).contains(&facts.words), 1.0)
            - points(opens_with_a_label(text), 1.25)
            - clutter;
        Self {
            number: quotable.number,
            text: quotable.text.clone(),
            weight: length::weight(text),
            sources: source_lines(quotable, blocklist),
            stands_alone: self_contained && clutter < TABLE_ROW,
            strength,
            on_topic,
            terms,
        }
    }

    /// The share of their words that two Quotables have in common.
    fn likeness(&self, other: &Self) -> f64 {
        let shared = self.terms.intersection(&other.terms).count();
        2.0 * shared as f64 / (self.terms.len() + other.terms.len()).max(1) as f64
    }
}

/// A share, a price or a multiple says more than a date or a version number.
fn measures_something(text: &str) -> bool {
    text::numbers(text).iter().any(|number| number.unit.is_some())
}

/// "The catch: …" answers something that the reader has not seen.
fn opens_with_a_label(text: &str) -> bool {
    text.split_whitespace().take(4).any(|word| word.ends_with(':'))
}

/// "By 2020, that gauge…" leans on a sentence that the post will not have.
fn points_back(text: &str) -> bool {
    pattern!(r"^(?:As of|By|In|Since|Per|Today|Now)[^,]{0,40}, (?:this|that|these|those) ")
        .is_match(text)
}

fn draws_a_contrast(text: &str) -> bool {
    pattern!(r"(^Only|[ (](only|but|yet|versus|vs\.?|than|despite|without|not|up from|down from)) ")
        .is_match(text)
}

/// The cost of reading like a table row: many figures, and marks in place of words.
fn clutter(text: &str, words: usize) -> f64 {
    let figures = text::numbers(text).len();
    let marks: usize = [";", " / ", " + ", " = ", "→", "(", "{", "_", "#"]
        .iter()
        .map(|mark| text.matches(mark).count())
        .sum();
    let commas = text.matches(", ").count();
    let dense = figures * 4 > words;
    0.4 * figures.saturating_sub(4) as f64
        + 0.5 * marks as f64
        + 0.3 * commas.saturating_sub(3) as f64
        + f64::from(dense)
}

fn source_lines(quotable: &Quotable, blocklist: &Blocklist) -> Vec<String> {
    let mut names: Vec<&str> = Vec::new();
    for name in quotable.references.iter().filter_map(|reference| reference.source.as_deref()) {
        if !names.contains(&name) && is_inert(name) && blocklist.find(name).is_none() {
            names.push(name);
        }
    }
    let attributed =
        pattern!(r"(?-u)^(Per|According to) |, (per|according to) ").is_match(&quotable.text);
    if attributed || names.first().is_some_and(|name| text::contains_folded(&quotable.text, name)) {
        return Vec::new();
    }
    match names.as_slice() {
        [] => Vec::new(),
        [only] => vec![format!("Source: {only}")],
        [first, second] => {
            vec![format!("Sources: {first}; {second}"), format!("Sources include {first}")]
        }
        [first, second, ..] => {
            vec![format!("Sources include {first}; {second}"), format!("Sources include {first}")]
        }
    }
}

/// Keeps only the items that pass `test`, unless none does.
fn prefer<T>(items: &mut Vec<T>, test: impl Fn(&T) -> bool) {
    let (passed, failed): (Vec<T>, Vec<T>) = std::mem::take(items).into_iter().partition(test);
    *items = if passed.is_empty() { failed } else { passed };
}
