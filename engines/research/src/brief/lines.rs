//! The sentences of one source that could be quoted, each with what its place says about it.

use std::collections::{BTreeSet, HashMap};
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use substrate::pattern;
use substrate::text::{is_self_contained, names, terms};

use super::grammar::{self, is_order};
use super::stance;
use crate::gates::unfinished;
use crate::prose::{self, Block, Kind, Prose, Style, is_whole, plain, without_code, word_count};
use crate::source::Source;

/// The paragraphs in which a source may say what it brings.
const LEAD: usize = 5;
const WORDS: RangeInclusive<usize> = 6..=60;

pub type Terms = BTreeSet<String>;

/// One sentence as a brief would print it.
pub struct Line {
    /// Its source's place in the dossier.
    pub source: usize,
    /// Its block, and its place among the block's sentences.
    pub place: (usize, usize),
    pub text: String,
    pub terms: Terms,
    pub words: usize,
    pub paragraph: Rc<Paragraph>,
    /// It needs no sentence before it.
    pub stands_alone: bool,
    /// It speaks of "the" something that its paragraph has brought in, or of a name from an example.
    pub recalls: bool,
    /// The terms of what it defines, by its grammar or by putting it in bold.
    pub defined: Terms,
    /// It is its source's own voice, and is printed as a quotation with the speaker.
    pub is_voiced: bool,
    /// In it the source says what it is about.
    pub is_thesis: bool,
    /// From about 0 to 1, once [`super::worth`] has weighed it.
    pub relevance: f64,
    pub worth: f64,
    /// From 0 to 1: how well it does with nothing before it.
    pub independence: f64,
    /// From 0 to 1, if the title asks why.
    pub answer: Option<f64>,
    /// With the topic, if there is an encoder.
    pub cosine: Option<f64>,
}

pub struct Paragraph {
    /// The headings above it, innermost first, and last the source's title.
    pub headings: Vec<String>,
    /// Only the topic's keywords, in it or its headings: each of its lines is weighed by them.
    pub terms: Terms,
    /// How many blocks are before it under its heading.
    pub depth: usize,
    /// It is in a list, or follows a listing.
    pub is_detail: bool,
    /// It sets an example up, or works through one.
    pub is_example: bool,
}

pub fn read(at: usize, source: &Source, keywords: &HashMap<String, f64>) -> Vec<Line> {
    let prose = prose::read(&source.text);
    let split = |block: &Block| if block.is_prose() { block.sentences() } else { Vec::new() };
    let split: Vec<Vec<Range<usize>>> = prose.blocks.iter().map(split).collect();
    let texts = |block: usize| {
        let ranges = split.get(block).into_iter().flatten();
        Vec::from_iter(ranges.map(|range| &prose.blocks[block].text[range.clone()]))
    };
    // Before a source says what it brings, it describes the world without it.
    let lead = (0..split.len()).filter(|&block| !split[block].is_empty()).take(LEAD);
    let thesis = lead
        .filter_map(|block| Some((block, texts(block).iter().position(|text| is_thesis(text))?)))
        .next();
    let (mut lines, title) = (Vec::new(), plain(&source.title));
    // The last paragraph, if it set up an example.
    let mut example: Option<usize> = None;
    // For each name, whether an example brought it in.
    let mut is_made_up: HashMap<String, bool> = HashMap::new();
    for (number, block) in
        prose.blocks.iter().enumerate().filter(|(number, _)| is_own(&prose, *number))
    {
        let (next, texts) = (texts(number + 1), texts(number));
        let upheld = stance::upheld(&texts, next.first().copied());
        let own_terms: Vec<Vec<String>> = texts.iter().map(|text| terms(&plain(text))).collect();
        let trail = prose.trail(number).filter(|heading| plain(&heading.text) != title);
        let mut headings: Vec<String> =
            trail.map(|heading| unnumbered(&heading.text).to_owned()).collect();
        headings.push(source.subject().to_owned());
        let is_step =
            |text: &&str| word_count(text) <= 2 && text.contains(|c: char| c.is_ascii_digit());
        let sets_up = texts.first().is_some_and(is_step) || texts.iter().any(|text| is_order(text));
        let above = plain(&headings.join(" "));
        let all_terms = own_terms.iter().flatten().cloned().chain(terms(&above));
        let paragraph = Rc::new(Paragraph {
            terms: all_terms.filter(|term| keywords.contains_key(term)).collect(),
            headings,
            depth: number - block.heading.map_or(0, |heading| heading + 1),
            is_detail: block.depth > 0
                || prose.blocks[..number]
                    .last()
                    .is_some_and(|before| matches!(before.kind, Kind::Code(_))),
            is_example: sets_up || example.is_some_and(|start| start + 1 == number),
        });
        example = sets_up.then_some(number);
        let (mut marks, mut said) = (0, Terms::new());
        for (place, (range, own)) in split[number].iter().zip(&own_terms).enumerate() {
            let (text, marks_before) = (texts[place], marks);
            marks += without_code(text).matches(['"', '“', '”']).count();
            let of_examples = names(text).into_iter().filter(|name| {
                let is_new = paragraph.is_example && !above.contains(&name.text);
                *is_made_up.entry(name.text.clone()).or_insert(is_new)
            });
            let has_made_up = of_examples.count() > 0;
            let is_in_speech = marks_before % 2 == 1 || marks % 2 == 1;
            if !is_in_speech
                && thesis.is_none_or(|thesis| thesis <= (number, place))
                && upheld[place]
                && is_whole(block, range)
                && is_statement(text)
                && grammar::may_follow(text)
            {
                let named = with_name(text, source);
                let neutral = self_reference().replace_all(text, "Someone");
                let defined = defined(block, range);
                let is_recalled =
                    place > 0 && defined.is_empty() && grammar::definite_subject(text).is_some();
                let was_said = |(_, noun): &(usize, String)| said.contains(noun);
                lines.push(Line {
                    source: at,
                    place: (number, place),
                    terms: own.iter().cloned().collect(),
                    recalls: has_made_up || grammar::unidentified(text).iter().any(was_said),
                    words: word_count(text),
                    paragraph: Rc::clone(&paragraph),
                    stands_alone: grammar::stands_alone(&neutral) && !is_recalled
                        || thesis == Some((number, place)) && is_self_contained(&neutral),
                    defined,
                    is_voiced: stance::is_voiced(text)
                        || self_reference().is_match(text) && named.is_none(),
                    is_thesis: thesis == Some((number, place)),
                    relevance: 0.0,
                    worth: 0.0,
                    independence: 0.0,
                    answer: None,
                    cosine: None,
                    text: named.unwrap_or_else(|| text.to_owned()),
                });
            }
            said.extend(own.iter().cloned());
        }
    }
    lines
}

/// "2.1 Tides" gives "Tides", and a heading that opens with a year stays.
fn unnumbered(heading: &str) -> &str {
    let is_number = |word: &str| {
        word.split_terminator('.').all(|part| part.parse::<u8>().is_ok_and(|n| n < 30))
    };
    heading.split_once(' ').filter(|(first, _)| is_number(first)).map_or(heading, |(_, rest)| rest)
}

/// Whether a block is running text that the source stands by. A colon hands the next paragraph
/// over to whoever is quoted, and a list to whatever is listed.
fn is_own(prose: &Prose, at: usize) -> bool {
    let block = &prose.blocks[at];
    let lead =
        prose.blocks[..at].iter().rev().take(50).find(|other| block.depth == 0 || other.depth == 0);
    let is_handed_over = lead.is_some_and(|lead| {
        lead.is_prose()
            && lead.text.ends_with(':')
            && (block.depth == 0 || stance::refutes(&lead.text))
    });
    block.is_prose() && !block.quoted && !is_handed_over && !stance::is_set_aside(prose, at)
}

/// A whole sentence of ordinary length that states something, and is mostly words.
fn is_statement(text: &str) -> bool {
    let bare = without_code(text);
    let letters = bare.chars().filter(|c| c.is_alphabetic() || *c == ' ').count();
    WORDS.contains(&word_count(text))
        && text.starts_with(|c: char| c == '`' || c.is_alphanumeric() && !c.is_lowercase())
        && text.trim_end_matches(['"', '”', '’', ')', '」']).ends_with(['.', '。'])
        && bare.matches('(').count() == bare.matches(')').count()
        && !bare.contains(['[', ']', '=', '|', '{', '<', '\\', '@', '…'])
        && !bare.contains("://")
        // A heading that has run into its paragraph.
        && !pattern!(r" \p{Ll}+ (An?|The|We|In) \p{Ll}").is_match(&bare)
        && 10 * letters >= 7 * bare.chars().count()
        && !is_order(text)
        && unfinished(text).is_none()
}

fn defined(block: &Block, sentence: &Range<usize>) -> Terms {
    let defining = pattern!(
        r"^((?:[^\s,]+ ){1,5}?)(?:(?:is|are|was) (?:an?|the|defined|used to) |refers? to |means |occurs when )|(?:called|known as) ((?:\S+ ?){1,4})$"
    );
    let found = defining.captures(&block.text[sentence.clone()]);
    let by_grammar = found.and_then(|found| found.get(1).or(found.get(2)));
    let is_term = |span: &&substrate::text::prose::Span| {
        span.style == Style::Strong && word_count(&block.text[span.range.clone()]) <= 5
    };
    let in_bold =
        prose::spans(block, sentence).find(is_term).map(|it| &block.text[it.range.clone()]);
    by_grammar.map(|found| found.as_str()).or(in_bold).into_iter().flat_map(terms).collect()
}

fn is_thesis(text: &str) -> bool {
    pattern!(r"\b([Ww]e|[Tt]his \w+)( \w+)? (propose|present|introduce|add|define|specif(y|ie)|describe)s?\b").is_match(text)
}

fn self_reference() -> &'static regex::Regex {
    pattern!(
        r"\b[Tt]his (?:paper|document|proposal|report|article|post|study|work|guide|[A-Z]{3,4})\b"
    )
}

/// The sentence with the source's number where it speaks of itself: "RFC 9110 defines" for "This
/// RFC defines".
fn with_name(text: &str, source: &Source) -> Option<String> {
    let ((label, _), found) = (source.label()?, self_reference().find(text)?);
    let noun = &found.as_str()["this ".len()..];
    (!noun.ends_with(char::is_uppercase) || label.starts_with(noun))
        .then(|| self_reference().replace_all(text, regex::NoExpand(label)).into_owned())
}
