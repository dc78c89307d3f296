//! Which Quotables may be posted, and which of them make the strongest post.

use std::collections::BTreeSet;

use substrate::artifact::{Credit, Paper, Quotable};
use substrate::text;

use super::clarity::{Audience, Flaw};
use super::{NoPost, Rules};
use crate::gist::opens_with_source;

/// Longer than this, a Quotable would crowd out a long post or take a thread past 25 parts.
const LONGEST_QUOTE: usize = 1_200;
/// How many of a paper's Quotables are weighed.
const MOST_WEIGHED: usize = 500;

/// A Quotable that may go into a post.
#[derive(Debug)]
pub struct Candidate {
    /// Its place among the paper's Quotables, from 1.
    pub number: usize,
    /// Its words alone.
    pub quote: String,
    /// As it is posted: a quotation is followed by its speaker.
    pub text: String,
    /// The length of `text` by the network's count.
    pub length: usize,
    /// The line that names its source, which is added where there is room.
    pub source: Option<String>,
    pub score: f64,
    pub flaw: Option<Flaw>,
}

/// The paper's usable Quotables, or why it has none.
///
/// Those that the network would act on are passed over, unless nothing else is left.
pub fn candidates(paper: &Paper, rules: &Rules) -> Result<Vec<Candidate>, NoPost> {
    let topic = format!("{} {}", paper.title, paper.subtitle.as_deref().unwrap_or(""));
    let audience = Audience::of(paper);
    let mut refusal = NoPost::NoQuotables;
    let mut seen = BTreeSet::new();
    let mut usable = Vec::new();
    let distinct = paper.quotables.iter().filter(|one| seen.insert(text::fold_lower(&one.text)));
    for quotable in distinct.take(MOST_WEIGHED) {
        let fault = rules.network.fault(&quotable.text, LONGEST_QUOTE);
        let fault = fault.map(|fault| format!("it {fault}"));
        if let Some(why) = fault.or_else(|| rules.blocklist.find(&quotable.text)) {
            refusal = NoPost::Unusable { number: quotable.number, why };
        } else if let Some(post) = (rules.posted_in)(&quotable.text) {
            refusal = NoPost::Repeats(post);
        } else {
            usable.push(Candidate::new(quotable, &topic, &audience, rules));
        }
    }
    let (inert, active): (Vec<_>, Vec<_>) =
        usable.into_iter().partition(|candidate| rules.network.is_inert(&candidate.text));
    [inert, active].into_iter().find(|found| !found.is_empty()).ok_or(refusal)
}

/// At most `most` of `pool`, the strongest first, and none that repeats another.
pub fn ranked<'a>(
    pool: impl IntoIterator<Item = &'a Candidate>,
    most: usize,
) -> Vec<&'a Candidate> {
    let pool: Vec<&Candidate> = pool.into_iter().collect();
    let order = text::varied(pool.iter().map(|one| (one.quote.as_str(), one.score)), most);
    order.into_iter().map(|place| pool[place]).collect()
}

/// Moves the best opening to the front. `handicap` marks down those that suit the format less.
pub fn lead(chosen: &mut [&Candidate], handicap: impl Fn(&Candidate) -> f64) {
    let merit = |at: &usize| {
        let quote = chosen[*at];
        quote.score
            - handicap(quote)
            - match quote.flaw {
                None => 0.0,
                Some(Flaw::Slight | Flaw::Abbreviation | Flaw::Remark) => 5.0,
                Some(_) => 15.0,
            }
    };
    if let Some(best) = (0..chosen.len()).rev().max_by(|a, b| merit(a).total_cmp(&merit(b))) {
        chosen.swap(0, best);
    }
}

impl Candidate {
    fn new(quotable: &Quotable, topic: &str, audience: &Audience, rules: &Rules) -> Self {
        let appeal = text::appeal(&quotable.text, topic);
        let (text, source) = match &quotable.credit {
            Credit::Speaker(name) => (format!("{}\n— {name}", quotable.text), None),
            Credit::Source(name) if rules.is_safe(name) => {
                (quotable.text.clone(), Some(format!("Source: {name}")))
            }
            _ => (quotable.text.clone(), None),
        };
        Self {
            number: quotable.number,
            quote: quotable.text.clone(),
            length: rules.network.length(&text),
            text,
            source,
            // A source at the start makes a reader wait for the finding.
            score: appeal.score - if opens_with_source(&quotable.text) { 1.0 } else { 0.0 },
            flaw: audience.flaw(quotable, appeal),
        }
    }

    /// Whether it can follow an opener.
    pub fn is_sound(&self) -> bool {
        self.flaw.is_none_or(|flaw| flaw == Flaw::Slight)
    }
}
