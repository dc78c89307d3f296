//! A source read for one topic: its sentences, the part that each stands in, and its thesis.

use regex::Regex;
use substrate::pattern;

use super::Topic;
use super::quote::identifiers;
use super::zone::{self, Zone};
use crate::prose::{Block, Kind, Prose, code_spans, without_code};
use crate::source::Source;

pub struct Reading<'a> {
    pub source: &'a Source,
    pub prose: Prose,
    /// Every sentence outside asides, tables and what the source quotes from others, in order.
    pub lines: Vec<Line>,
    /// The line of the lead in which the source says what it proposes.
    pub thesis: Option<usize>,
}

pub struct Line {
    pub text: String,
    pub block: usize,
    pub opens_block: bool,
    /// Where in `text` its first flaw is, as in [`Block::flaws`].
    pub flaw: Option<usize>,
    pub zone: Zone,
    /// How much of the topic it names.
    pub share: f64,
}

impl<'a> Reading<'a> {
    pub fn new(source: &'a Source, topic: &Topic) -> Self {
        let prose = Prose::parse(&source.text);
        let blocks = || prose.blocks.iter().zip(zone::zones(&prose, false));
        let proposal =
            blocks().any(|(block, zone)| zone == Zone::Lead && proposing().is_match(&block.text));
        let mut lines = Vec::new();
        for (index, (block, zone)) in
            prose.blocks.iter().zip(zone::zones(&prose, proposal)).enumerate()
        {
            let before = index.checked_sub(1).map(|before| &prose.blocks[before]);
            if zone == Zone::Aside
                || !matches!(block.kind, Kind::Paragraph | Kind::Item)
                || before.is_some_and(introduces_quotation)
            {
                continue;
            }
            let mut ranges = block.sentences();
            // Lines that follow each other in a block must do so in the source.
            let quoted = first_in_quotation(&block.text, &ranges);
            ranges.truncate(quoted.unwrap_or(ranges.len()));
            lines.extend(ranges.iter().enumerate().map(|(place, range)| Line {
                text: block.text[range.clone()].to_owned(),
                block: index,
                opens_block: place == 0,
                flaw: block.flaw_in(range).map(|at| at.saturating_sub(range.start)),
                zone,
                share: topic.share(&block.text[range.clone()]),
            }));
        }
        let thesis = lines
            .iter()
            .position(|line| line.zone == Zone::Lead && proposing().is_match(&line.text));
        Self { source, prose, lines, thesis }
    }

    pub fn block(&self, line: &Line) -> &Block {
        &self.prose.blocks[line.block]
    }

    /// The lead from the thesis on. What comes before a thesis describes the world without it.
    pub fn lead(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter().skip(self.thesis.unwrap_or(0)).filter(|line| line.zone == Zone::Lead)
    }

    /// The names in code that the thesis announces.
    pub fn thesis_coinages(&self) -> Vec<String> {
        self.thesis.map(|at| self.lines[at].coinages().collect()).unwrap_or_default()
    }

    /// Whether a heading above the line, other than the title, names the topic.
    pub fn is_under(&self, line: &Line, topic: &Topic) -> bool {
        let titled = self.prose.is_title(0);
        let mut trail = self.prose.trail(self.block(line).heading);
        trail.any(|heading| !(titled && heading.level == 1) && topic.is_named_by(&heading.text))
    }
}

impl Line {
    /// The names in code after "we introduce"; of `module.Name[Argument]`, the name.
    pub fn coinages(&self) -> impl Iterator<Item = String> {
        let outside_code = |end: &usize| self.text[..*end].matches('`').count().is_multiple_of(2);
        let announced = proposing().find(&self.text).map(|verb| verb.end()).filter(outside_code);
        let spans = announced.into_iter().flat_map(|end| code_spans(&self.text[end..]));
        spans.filter_map(|span| {
            Some(identifiers(span.split(['[', '(', '=', ':']).next()?).last()?.to_owned())
        })
    }
}

/// Whether the next block is another's words, though it is not marked so.
fn introduces_quotation(block: &Block) -> bool {
    !block.before_code
        && pattern!(r"\b([Qq]uoting\b.*|says|said|states|stated|writes|wrote|puts? it|reads):$")
            .is_match(&block.text)
}

/// The first sentence that starts while a quotation is open.
fn first_in_quotation(text: &str, sentences: &[std::ops::Range<usize>]) -> Option<usize> {
    let (mut from, mut straight, mut curly) = (0, 0, 0);
    sentences.iter().position(|sentence| {
        let bare =
            without_code(&text[std::mem::replace(&mut from, sentence.start)..sentence.start]);
        let count = |mark| bare.matches(mark).count().cast_signed();
        (straight, curly) = (straight + count('"'), curly + count('“') - count('”'));
        straight % 2 == 1 || curly > 0
    })
}

/// "This paper", "this RFC" and the like.
pub fn self_reference() -> &'static Regex {
    pattern!(
        r"\b[Tt]h(?:is|e present) (?:paper|whitepaper|document|proposal|report|article|note|study|essay|memo|guide|[A-Z]{3,4})\b"
    )
}

/// A source saying what it brings.
pub fn proposing() -> &'static Regex {
    pattern!(
        r"(?x) (?: \b[Tt]his\ (?:paper|document|proposal|[A-Z]{3,4})(?:,?\ we)? | \b[Ww]e ) (?:\ also|\ therefore|\ thus)?
            \ (?:proposes?|introduces?|adds?|specif(?:y|ies))\b
        | \b[Tt]his\ (?:proposal|[A-Z]{3,4})\ (?:aims\ to\ \w+|defines|refines|extends|supplements|provides)\b
        | \bIt\ is\ proposed\b"
    )
}
