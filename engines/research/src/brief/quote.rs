//! The sentences of one source that may be quoted, edited for quoting and scored.

use std::collections::{BTreeSet, HashMap};

use substrate::pattern;
use substrate::text::{numbers, terms};

use super::reading::{Line, Reading, proposing, self_reference};
use super::survey::Role;
use super::wording::{self, Footing};
use super::zone::{self, Zone};
use super::{Assignment, weights::Weights};
use crate::prose::{Kind, code_spans, plain, without_code, word_count};

/// About that of a good thesis.
const TESTIMONY_SCORE: f64 = 4.0;

/// One sentence as a brief would print it.
#[derive(Debug, Clone)]
pub struct Quote {
    /// The hash of the source that it is from.
    pub source: String,
    /// Its place in [`Reading::lines`].
    pub line: usize,
    pub text: String,
    /// It may open a passage; otherwise it may only follow the line before it.
    pub opens: bool,
    /// It lost a closing clause, so it says what the source adds but not what for.
    pub cut: bool,
    /// It says, by name, what a source brings.
    pub announces: bool,
    /// It opens its paragraph, so it was written to be read first.
    pub leads: bool,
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
    let on_topic = reading.lines.iter().filter(|line| assignment.topic.is_enough(line.share));
    let blocks_on_topic = on_topic.map(|line| line.block).collect();
    let judge = Judge {
        reading,
        role,
        weights,
        assignment,
        examples: example_names(reading),
        blocks_on_topic,
    };
    let quote = |(index, line)| Some((index, judge.quote(index, line)?));
    reading.lines.iter().enumerate().filter_map(quote).collect()
}

/// A sentence in which another source says what the one labelled `label` brought. Such a line is
/// often the plainest summary there is, and it holds wherever in the other source it stands.
pub fn testimony(witness: &Reading, label: &str, assignment: &Assignment) -> Vec<Quote> {
    let credits = |text: &str| {
        let rest = text.strip_prefix(label).unwrap_or_default();
        pattern!(r"^ (introduce[sd]|adds|added|define[sd]|provide[sd]) ").is_match(rest)
            && !pattern!(r"\b(but|however|only|not)\b").is_match(rest)
    };
    let quote = |(index, line): (usize, &Line)| {
        let text = wording::without_connective(&line.text).unwrap_or_else(|| line.text.clone());
        let on_topic = assignment.topic.is_enough(line.share);
        let fit = on_topic
            && credits(&text)
            && line.flaw.is_none()
            && !wording::states_problem(&text)
            && wording::footing(&text, true) == Footing::Alone;
        fit.then(|| Quote {
            announces: true,
            on_topic,
            score: TESTIMONY_SCORE,
            ..Quote::new(witness, index, text)
        })
    };
    witness.lines.iter().enumerate().filter_map(quote).collect()
}

impl Quote {
    fn new(reading: &Reading, line: usize, text: String) -> Self {
        Self {
            source: reading.source.sha256.clone(),
            line,
            opens: true,
            cut: false,
            announces: false,
            leads: reading.lines[line].opens_block,
            defines: defines(&text),
            on_topic: false,
            words: word_count(&text),
            terms: terms(&plain(&text)).into_iter().collect(),
            score: 0.0,
            text,
        }
    }
}

struct Judge<'a> {
    reading: &'a Reading<'a>,
    role: Role,
    weights: &'a Weights,
    assignment: &'a Assignment,
    examples: BTreeSet<String>,
    blocks_on_topic: BTreeSet<usize>,
}

impl Judge<'_> {
    fn quote(&self, index: usize, line: &Line) -> Option<Quote> {
        let block = self.reading.block(line);
        let announces = self.reading.thesis.is_some() && proposing().is_match(&line.text);
        let kept = wording::without_closing_aside(&line.text).unwrap_or_else(|| line.text.clone());
        if line.flaw.is_some_and(|at| at < kept.len())
            || self.uses_example(&kept)
            || !self.is_finding(index, line, announces)
        {
            return None;
        }
        if block.kind == Kind::Item && line.opens_block && wording::is_listed_fragment(&kept) {
            return None;
        }
        let mut text = wording::without_connective(&kept).unwrap_or(kept);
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
        let opens = match wording::footing(
            &text,
            line.opens_block && (!block.after_code || self.weights.names_coinage(&text)),
        ) {
            Footing::Unfit => return None,
            Footing::Alone => true,
            Footing::Follows => false,
        };
        let on_topic = self.assignment.topic.is_enough(line.share);
        let substantive = announces
            && (self.reading.thesis == Some(index)
                || self.weights.names_coinage(&text)
                || text.contains(" a new "));
        let mut quote = Quote {
            opens: opens && (on_topic || self.is_in_context(line)),
            cut,
            announces: substantive && names_source,
            on_topic,
            ..Quote::new(self.reading, index, text)
        };
        quote.score =
            self.worth(&quote, line, substantive) - self.drawbacks(&quote, line, leads_on);
        Some(quote)
    }

    /// A note that merely dwells on the topic may have paragraphs on anything else, even private ones.
    fn is_in_context(&self, line: &Line) -> bool {
        let topic = &self.assignment.topic;
        self.role == Role::Devoted
            && (self.reading.thesis.is_some()
                || topic.is_named_by(&self.reading.source.title)
                || self.blocks_on_topic.contains(&line.block))
    }

    /// A proposal also describes the trouble that it ends and the options that it drops.
    fn is_finding(&self, index: usize, line: &Line, announces: bool) -> bool {
        let Some(thesis) = self.reading.thesis else {
            return line.zone != Zone::Problem;
        };
        match line.zone {
            _ if index == thesis => true,
            _ if wording::states_problem(&line.text) || wording::is_housekeeping(&line.text) => {
                false
            }
            _ if self.is_about_another(&line.text) => false,
            _ if announces && self.restates_thesis(line) => false,
            Zone::Lead => index > thesis,
            Zone::Problem => announces,
            Zone::Rationale => {
                announces || self.weights.names_coinage(&line.text) && !is_hypothetical(&line.text)
            }
            Zone::Body | Zone::Conclusion | Zone::Aside => true,
        }
    }

    fn restates_thesis(&self, line: &Line) -> bool {
        let (coined, mut names) = (self.reading.thesis_coinages(), line.coinages().peekable());
        pattern!(r" (a|two|three) new ").is_match(&line.text)
            && names.peek().is_some()
            && names.all(|name| coined.contains(&name))
    }

    /// "RFC 12 requires…" in RFC 13 leads up to what RFC 13 changes.
    fn is_about_another(&self, text: &str) -> bool {
        let opening =
            pattern!(r"^(?:(?:With|Under|In|As per) )?([A-Z]{2,6} [0-9]+)\b[ ,]").captures(text);
        opening.zip(self.reading.source.label()).is_some_and(|(found, (own, _))| &found[1] != own)
    }

    fn uses_example(&self, text: &str) -> bool {
        let formulas: BTreeSet<&str> =
            code_spans(text).filter(|span| span.len() > 4).flat_map(identifiers).collect();
        code_spans(text).any(|span| {
            // In "`List[T]`, where `T` is…" the letter is explained.
            let is_placeholder = pattern!(r#"^['"]?[A-Za-z][0-9]?['"]?$|^[A-Z]\."#).is_match(span)
                && !formulas.contains(span);
            // What a converter leaves of a cross-reference or a formula, such as `term:gate`.
            let is_debris = pattern!(r"^[a-z]+:[a-z]|\\").is_match(span);
            is_placeholder
                || is_debris
                || identifiers(span).any(|name| name.len() > 1 && self.examples.contains(name))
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
            (line.opens_block && opens_section, 0.8),
            (self.weights.names_coinage(&quote.text), 0.5),
            (self.weights.names_coinage(&quote.text) && line.opens_block && quote.words <= 18, 0.6),
            (self.reading.thesis.is_none() && figures(&quote.text) > 0, 0.7),
            (
                self.role == Role::Partial && self.reading.is_under(line, &self.assignment.topic),
                0.6,
            ),
            (self.role == Role::Partial && self.is_subject(&quote.text), 0.8),
        ];
        // Where the source's subject is not the topic, being close to it says nothing.
        let centrality =
            if self.role == Role::Devoted { self.weights.centrality(&quote.terms) } else { 0.5 };
        // A proposal puts its essentials first and its corner cases last.
        let earliness = if self.reading.thesis.is_some() {
            1.0 - quote.line as f64 / self.reading.lines.len() as f64
        } else {
            0.3
        };
        total(&points) + earliness + 0.8 * line.share + centrality + 0.6 * steer as f64
    }

    /// Whether the topic comes early enough to be what the sentence is about.
    fn is_subject(&self, text: &str) -> bool {
        self.assignment.topic.is_named_by(&text.split(' ').take(8).collect::<Vec<_>>().join(" "))
    }

    /// Whether the topic is merely one item of a list, as in "wind, tidal and solar".
    fn is_only_listed(&self, text: &str) -> bool {
        let items: Vec<&str> =
            pattern!(r", (?:and |or )?| and | or | — |[()/]").split(text).collect();
        let mut naming =
            items.iter().filter(|item| self.assignment.topic.is_named_by(item)).peekable();
        items.len() >= 4 && naming.peek().is_some() && naming.all(|item| word_count(item) <= 3)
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
            (depth > 2, 0.6),
            // Deep in a document, "the source" and "the caller" are those of the case in hand.
            (depth > 2 && wording::opens_with_bare_definite(&quote.text), 2.0),
            (
                self.reading.thesis.is_some()
                    && self
                        .reading
                        .prose
                        .trail(block.heading)
                        .any(|heading| heading.level > 1 && zone::is_secondary(&heading.text)),
                0.7,
            ),
            (self.role == Role::Partial && self.is_only_listed(&quote.text), 1.2),
            (
                code_spans(&quote.text)
                    .any(|span| span.contains("__") && !self.weights.names_coinage(&quote.text)),
                0.4,
            ),
            (quote.words < 9, 0.6),
            (quote.words > 42, 0.6),
            (is_first_person(&bare), 0.5),
            (self.reading.thesis.is_some() && is_hypothetical(&bare), 0.6),
            (pattern!(r"\b(also|other|again|still)\b").is_match(&bare), 0.3),
            (bare.matches('(').count() > 1, 0.4),
        ];
        let spans = code_spans(&quote.text).count().saturating_sub(2);
        total(&points)
            + 0.15 * spans as f64
            + 2.5 * (code as f64 / quote.text.len() as f64 - 0.2).max(0.0)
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

pub fn is_hypothetical(text: &str) -> bool {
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
