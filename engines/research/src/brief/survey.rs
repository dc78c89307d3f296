//! How far each source bears on the topic: devoted to it, covering it in part, or not at all.

use super::Topic;
use super::reading::Reading;
use super::zone::Zone;
use crate::source::Source;

/// Fewer sentences than this on the topic are a passing mention.
const MORE_THAN_PASSING: usize = 3;
/// A source of no more sentences than this is taken to have one subject.
const SHORT: usize = 60;
const FEW: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bearing {
    pub role: Role,
    /// For ranking sources; it has no unit.
    pub strength: f64,
    /// How many sentences name the topic.
    pub mentions: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Any of its sentences may be quoted.
    Devoted,
    /// Only sentences that name the topic may be quoted.
    Partial,
    Unrelated,
}

impl Bearing {
    pub fn is_relevant(self) -> bool {
        self.role != Role::Unrelated
    }
}

/// The topic as the sources have it, and one bearing for each source. Only one source is held in
/// parsed form at a time.
pub fn survey(sources: &[Source], topic: &Topic) -> (Topic, Vec<Bearing>) {
    let anchors: Vec<usize> =
        (0..sources.len()).filter(|&at| topic.is_named_by(&sources[at].title)).collect();
    // When few sources have the topic in their titles, later ones often use the name that those gave it.
    let coined = anchors
        .iter()
        .filter(|_| anchors.len() <= FEW)
        .flat_map(|&at| Reading::new(&sources[at], topic).thesis_coinages());
    let widened = topic.clone().with_aliases(coined);
    let read = |source: &Source| {
        if !widened.may_occur_in(&source.text) && !widened.may_occur_in(&source.title) {
            return (Bearing { role: Role::Unrelated, strength: 0.0, mentions: 0 }, String::new());
        }
        let reading = Reading::new(source, &widened);
        let lead = reading.lines.iter().filter(|line| line.zone == Zone::Lead);
        (
            bearing(&reading, &widened),
            lead.map(|line| line.text.as_str()).collect::<Vec<_>>().join(" "),
        )
    };
    let (mut bearings, leads): (Vec<Bearing>, Vec<String>) = sources.iter().map(read).unzip();
    let labels: Vec<&str> = anchors.iter().filter_map(|&at| Some(sources[at].label()?.0)).collect();
    for (source, bearing) in sources.iter().zip(&mut bearings) {
        // The same subject under another name: it continues a source that has the topic in its
        // title, or that source answers it and their titles overlap.
        let (subject, own) = (source.subject(), source.label());
        let continues = || labels.iter().any(|label| names(subject, label));
        let is_answered = || {
            let Some((own, _)) = own.filter(|_| topic.share(&source.title) >= 0.5) else {
                return false;
            };
            anchors.iter().any(|&at| names(&leads[at], own) && titles_overlap(source, &sources[at]))
        };
        if bearing.role != Role::Devoted && (continues() || is_answered()) {
            bearing.role = Role::Devoted;
            bearing.strength += 2.0;
        }
    }
    (widened, bearings)
}

fn bearing(reading: &Reading, topic: &Topic) -> Bearing {
    let stated: Vec<_> = reading.lines.iter().filter(|line| line.zone != Zone::Problem).collect();
    let named: Vec<_> = stated.iter().filter(|line| topic.is_enough(line.share)).collect();
    let (mentions, density) = (named.len(), named.len() as f64 / stated.len().max(1) as f64);
    let in_title = topic.is_named_by(&reading.source.title);
    let in_lead = reading.lead().any(|line| topic.is_enough(line.share));
    let in_thesis =
        reading.thesis.is_some() && reading.lead().take(1).any(|line| topic.is_enough(line.share));
    let in_heading = named.iter().any(|line| reading.is_under(line, topic));
    let is_short = stated.len() <= SHORT;
    let opens_with_it = stated.first().is_some_and(|line| {
        topic.is_named_by(&line.text.split(' ').take(2).collect::<Vec<_>>().join(" "))
    });
    let is_note_on_it =
        is_short && (mentions >= 2 && density >= if in_lead { 0.1 } else { 0.2 } || opens_with_it);
    let role = if in_title && !stated.is_empty()
        || in_thesis && density >= 0.3
        || reading.thesis.is_none() && is_note_on_it
    {
        Role::Devoted
    } else if in_heading
        || in_thesis
        || mentions >= MORE_THAN_PASSING && (density >= 0.02 || mentions > MORE_THAN_PASSING)
    {
        Role::Partial
    } else {
        Role::Unrelated
    };
    let points = [(in_title, 3.0), (in_thesis, 1.5), (in_lead, 1.0), (in_heading, 0.7)];
    let placed = super::quote::total(&points);
    Bearing { role, strength: placed + 0.5 * (mentions as f64).ln_1p() + 2.0 * density, mentions }
}

/// Whether `text` has a source's label, and not a longer one.
fn names(text: &str, label: &str) -> bool {
    text.match_indices(label).any(|(at, _)| !text[at + label.len()..].starts_with(char::is_numeric))
}

fn titles_overlap(one: &Source, other: &Source) -> bool {
    let terms = |source: &Source| substrate::text::terms(source.subject());
    let theirs = terms(other);
    terms(one).iter().filter(|term| theirs.contains(term)).count() >= 2
}
