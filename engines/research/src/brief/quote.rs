//! The sentences of one source that may be quoted, edited for quoting and scored.

use std::collections::{BTreeSet, HashMap};

use substrate::pattern;
use substrate::text::{numbers, terms};

use super::reading::{Line, Reading, proposing, self_reference};
use super::survey::Role;
use super::wording::{self, Footing};
use super::zone::Zone;
use super::{Assignment, weights::Weights};
use crate::prose::{Kind, code_spans, plain, without_code, word_count};

/// One sentence as a brief would print it.
#[derive(Debug, Clone)]
pub struct Quote {
    /// Its place in [`Reading::lines`].
    pub line: usize,
    pub text: String,
    /// It may open a passage; otherwise it may only follow the line before it.
    pub opens: bool,
    /// It lost a closing clause, so it says what the source adds but not what for.
    pub cut: bool,
    /// It names the source in place of "this paper".
    pub names_source: bool,
    /// It says what something is or does.
    pub defines: bool,
    pub on_topic: bool,
    pub words: usize,
    pub terms: BTreeSet<String>,
    pub score: f64,
}

/// The quotable sentences of a source, by line.
pub fn quotes(
    reading: &Reading,
    role: Role,
    weights: &Weights,
    assignment: &Assignment,
) -> HashMap<usize, Quote> {
    let judge = Judge { reading, role, weights, assignment, examples: example_names(reading) };
    let quote = |(index, line)| Some((index, judge.quote(index, line)?));
    reading.lines.iter().enumerate().filter_map(quote).collect()
}

struct Judge<'a> {
    reading: &'a Reading<'a>,
    role: Role,
    weights: &'a Weights,
    assignment: &'a Assignment,
    examples: BTreeSet<String>,
}

impl Judge<'_> {
    fn quote(&self, index: usize, line: &Line) -> Option<Quote> {
        let block = self.reading.block(line);
        let announces = self.reading.thesis.is_some() && proposing().is_match(&line.text);
        if line.flawed || self.uses_example(&line.text) || !self.is_finding(index, line, announces)
        {
            return None;
        }
        let mut text = wording::without_connective(&line.text).unwrap_or_else(|| line.text.clone());
        let leads_on = text.ends_with(':');
        if leads_on {
            // A list after a colon completes the sentence; code after one only illustrates it.
            let stands = block.before_code || self.reading.thesis == Some(index);
            text = wording::with_stop_for_colon(&text).filter(|_| stands)?;
        }
        let names_source = self_reference().is_match(&text);
        if names_source {
            text = self_reference()
                .replace_all(&text, regex::NoExpand(&self.reading.source.short_name()?))
                .into_owned();
        }
        let shorter = wording::without_closing_pointer(&text).filter(|_| announces);
        let cut = shorter.is_some();
        let text = shorter.unwrap_or(text);
        let opens = match wording::footing(&text, line.opens_block && !block.after_code) {
            Footing::Unfit => return None,
            Footing::Alone => true,
            Footing::Follows => false,
        };
        let on_topic = self.assignment.topic.is_enough(line.share);
        let mut quote = Quote {
            line: index,
            opens: opens && (on_topic || self.role == Role::Devoted),
            cut,
            names_source,
            defines: defines(&text),
            on_topic,
            words: word_count(&text),
            terms: terms(&plain(&text)).into_iter().collect(),
            score: 0.0,
            text,
        };
        quote.score = self.worth(&quote, line, announces) - self.drawbacks(&quote, line, leads_on);
        Some(quote)
    }

    /// A proposal also describes the trouble that it ends and the options that it drops.
    fn is_finding(&self, index: usize, line: &Line, announces: bool) -> bool {
        let Some(thesis) = self.reading.thesis else {
            return line.zone != Zone::Problem;
        };
        match line.zone {
            _ if index == thesis => true,
            _ if wording::states_problem(&line.text) => false,
            Zone::Lead => index > thesis,
            Zone::Problem => announces,
            Zone::Rationale => {
                announces || self.weights.names_coinage(&line.text) && !is_hypothetical(&line.text)
            }
            Zone::Body | Zone::Conclusion | Zone::Aside => true,
        }
    }

    fn uses_example(&self, text: &str) -> bool {
        code_spans(text).any(|span| {
            let is_placeholder = pattern!(r#"^['"]?[A-Za-z][0-9]?['"]?$"#).is_match(span);
            is_placeholder || identifiers(span).any(|name| self.examples.contains(name))
        })
    }

    fn worth(&self, quote: &Quote, line: &Line, announces: bool) -> f64 {
        let block = self.reading.block(line);
        let opens_section =
            line.block == 0 || self.reading.prose.blocks[line.block - 1].heading != block.heading;
        let steer = self.assignment.steer.intersection(&quote.terms).count().min(3);
        let points = [
            (line.zone == Zone::Lead, 1.2),
            (line.zone == Zone::Conclusion, 0.8),
            (announces, 1.0),
            (quote.defines, 0.6),
            (line.opens_block && block.kind == Kind::Paragraph, 0.4),
            (line.opens_block && opens_section, 0.6),
            (self.weights.names_coinage(&quote.text), 0.5),
            (self.reading.thesis.is_none() && figures(&quote.text) > 0, 0.5),
            (
                self.role == Role::Partial && self.reading.is_under(line, &self.assignment.topic),
                0.6,
            ),
            (self.role == Role::Partial && self.is_subject(&quote.text), 0.8),
        ];
        total(&points)
            + 0.8 * line.share
            + self.weights.centrality(&quote.terms)
            + 0.6 * steer as f64
    }

    /// Whether the topic comes early enough to be what the sentence is about.
    fn is_subject(&self, text: &str) -> bool {
        self.assignment.topic.is_named_by(&text.split(' ').take(8).collect::<Vec<_>>().join(" "))
    }

    fn drawbacks(&self, quote: &Quote, line: &Line, leads_on: bool) -> f64 {
        let block = self.reading.block(line);
        let bare = without_code(&quote.text);
        let code: usize = code_spans(&quote.text).map(str::len).sum();
        let depth =
            self.reading.prose.trail(block.heading).filter(|heading| heading.level > 1).count();
        let points = [
            (leads_on, 0.3),
            (block.kind == Kind::Item && line.zone != Zone::Lead, 0.6),
            (block.after_code && line.opens_block, 0.3),
            (line.zone == Zone::Rationale, 0.3),
            (depth > 2, 0.4),
            (quote.words < 10, 0.6),
            (quote.words > 42, 0.6),
            (is_first_person(&bare), 0.5),
            (self.reading.thesis.is_some() && is_hypothetical(&bare), 0.6),
            (pattern!(r"\b(also|other|again|still)\b").is_match(&bare), 0.3),
            (bare.matches('(').count() > 1, 0.4),
            (code_spans(&quote.text).count() > 4, 0.5),
            // What a converter leaves of a cross-reference, such as `term:gate`.
            (code_spans(&quote.text).any(|span| pattern!(r"^[a-z]+:[a-z]").is_match(span)), 1.5),
        ];
        total(&points) + 2.5 * (code as f64 / quote.text.len() as f64 - 0.2).max(0.0)
    }
}

pub fn total(points: &[(bool, f64)]) -> f64 {
    points.iter().filter(|(earned, _)| *earned).map(|(_, points)| points).sum()
}

/// How many quantities and dates a sentence has, leaving out the numbers in names such as "Apollo 11".
pub fn figures(text: &str) -> usize {
    let bare = without_code(text);
    let in_name = |at: usize| pattern!(r"\b\p{Lu}\w{2,}[ -]$").is_match(&bare[..at]);
    let is_year = |text: &str| pattern!(r"^(1[5-9]|20)[0-9]{2}$").is_match(text);
    let found = numbers(&bare);
    found
        .iter()
        .filter(|n| {
            n.text.contains(char::is_numeric) && (is_year(&n.text) || !in_name(n.range.start))
        })
        .count()
}

pub fn is_first_person(bare: &str) -> bool {
    pattern!(r"\b([Ww]e|[Oo]ur|us|[Yy]our?)\b").is_match(bare)
}

fn is_hypothetical(text: &str) -> bool {
    pattern!(r"\b(would|could|might)\b").is_match(text)
}

fn defines(text: &str) -> bool {
    pattern!(
        r"(?x) ^(\S+\ ){1,7}?((is|are|can\ be)\ used\ (to|for|as)|is\ an?\ (?:[^e]|e[^r])|are\ (an?|the)\ |represents?|denotes?|means|refers\ to
        |indicates?|allows?|enables?|lets)"
    )
    .is_match(&without_code(text))
}

pub fn identifiers(code: &str) -> impl Iterator<Item = &str> {
    pattern!(r"[A-Za-z_][A-Za-z0-9_]*").find_iter(code).map(|name| name.as_str())
}

/// Names that the source's code examples make up, which mean nothing without the example.
fn example_names(reading: &Reading) -> BTreeSet<String> {
    let declared = pattern!(
        r"(?m)\b(?:class|def|fn|func|function|struct|enum|interface|let|var|const) +([A-Za-z]\w*)|^[ >]*([A-Za-z]\w*) *(?::[^=\n]+)?= |^ *([A-Za-z]\w*): \S"
    );
    let subjects = reading.prose.headings.iter().map(|heading| heading.text.as_str());
    let lead =
        reading.lead().filter(|line| !line.text.ends_with(':')).map(|line| line.text.as_str());
    let real: BTreeSet<&str> =
        subjects.chain(lead).chain([reading.source.title.as_str()]).flat_map(identifiers).collect();
    let names = declared
        .captures_iter(&reading.prose.code)
        .filter_map(|found| found.iter().skip(1).flatten().next());
    names.map(|name| name.as_str()).filter(|name| !real.contains(name)).map(str::to_owned).collect()
}
