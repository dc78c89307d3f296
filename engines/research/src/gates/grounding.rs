//! What code can tell of a sentence and the sources that it cites, clause by clause.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use substrate::text::{self, Check, Finding, Number, fold_lower, numbers};

use crate::prose::{self, Kind, markdown, plain};
use crate::source::Source;

/// In characters. A table or a listing can read as one very long sentence.
const LONGEST_QUOTED: usize = 500;
/// The share of a clause's wording below which one of its several sources seems to back none of it.
const LEAST_SHARE: f64 = 0.25;

/// A source that is prepared for checks when the first is made.
pub struct Ground<'a> {
    pub source: &'a Source,
    evidence: OnceLock<text::Source>,
    /// Each sentence of its own, and that sentence folded.
    sentences: OnceLock<Vec<(String, String)>>,
}

/// The words that a marker covers, or several markers that stand together.
pub struct Clause<'a> {
    pub text: &'a str,
    /// Each source, after the name that a fault gives it.
    pub grounds: Vec<(String, &'a Ground<'a>)>,
}

/// What is wrong with a sentence, or may be.
#[derive(Debug, Default)]
pub struct Doubts {
    /// Code is sure of these.
    pub vetoes: Vec<String>,
    /// Guesses about wording, hedges and negation.
    pub notes: Vec<String>,
}

impl Doubts {
    /// Where no judge will read the notes, they are vetoes too.
    pub fn fault(&self, is_strict: bool) -> Option<&String> {
        self.vetoes.first().or(self.notes.first().filter(|_| is_strict))
    }
}

/// A figure must be in its own clause's sources, or follow from two others of the sentence. A name
/// may come from any source of the sentence, as a subject does that carries over.
pub fn examine(clauses: &[Clause]) -> Doubts {
    let figures: Vec<Number> = clauses.iter().flat_map(|clause| numbers(clause.text)).collect();
    let (mut doubts, mut lacking, mut checked) = (Doubts::default(), Vec::new(), Vec::new());
    for clause in clauses {
        let checks = Vec::from_iter(clause.grounds.iter().map(|(_, one)| one.check(clause.text)));
        let Some(best) = checks.iter().max_by(|a, b| a.score.total_cmp(&b.score)) else { continue };
        let mut findings = best.findings.clone();
        findings.retain(|finding| match finding {
            Finding::DroppedHedge(_) | Finding::ReversedNegation(_) => true,
            _ => checks.iter().all(|check| check.findings.contains(finding)),
        });
        lacking.extend(findings.iter().cloned());
        checked.push((clause, checks, findings));
    }
    let mut cited = figures.clone();
    cited.retain(|figure| !lacking.contains(&Finding::Number(figure.text.clone())));
    for (clause, checks, findings) in checked {
        let names = Vec::from_iter(clause.grounds.iter().map(|(name, _)| name.as_str())).join(", ");
        let is_explained = |finding: &&Finding| match finding {
            Finding::Number(text) => figures.iter().filter(|one| one.text == *text).any(|figure| {
                follows(figure, &cited) || clause.grounds.iter().any(|(_, one)| one.counts(figure))
            }),
            Finding::Name(_) => (clauses.iter().flat_map(|other| &other.grounds))
                .any(|(_, one)| !one.check(clause.text).findings.contains(finding)),
            _ => false,
        };
        for finding in findings.iter().filter(|finding| !is_explained(finding)) {
            let is_sure = checks.iter().all(|check| check.vetoes.contains(finding));
            let list = if is_sure { &mut doubts.vetoes } else { &mut doubts.notes };
            list.push(format!("against {names}, {finding}"));
        }
        let is_loose = checks.iter().map(|check| check.score).sum::<f64>() < Check::SUPPORTED;
        for ((name, _), check) in clause.grounds.iter().zip(checks) {
            if is_loose || check.score < LEAST_SHARE {
                let closest = quoted(check.passages.into_iter().take(1).collect());
                let closest =
                    (!closest.is_empty()).then(|| format!("; the closest is “{closest}”"));
                doubts.notes.push(format!(
                    "against {name}, no passage says this in words close enough{}",
                    closest.unwrap_or_default()
                ));
            }
        }
    }
    doubts
}

/// Whether a figure is the difference, sum or ratio of two of `cited`, to the digits that it shows.
fn follows(figure: &Number, cited: &[Number]) -> bool {
    let value = |number: &Number| number.value.parse::<f64>().unwrap_or(f64::NAN);
    let step = match figure.value.split_once('.') {
        Some((_, decimals)) => 0.1f64.powi(decimals.len() as i32),
        // Trailing zeros may be rounding, down to two significant digits.
        None => {
            let digits = figure.value.trim_end_matches('0').len().max(2);
            10f64.powi(figure.value.len().saturating_sub(digits) as i32)
        }
    };
    let is_year =
        |number: &Number| number.text.len() == 4 && (1000.0..2200.0).contains(&value(number));
    let results = |a: &Number, b: &Number| {
        let (x, y) = (value(a), value(b));
        match (figure.unit.as_deref(), a.unit.as_deref()) {
            (Some("year"), None) if is_year(a) && is_year(b) => vec![x - y],
            _ if is_year(a) || is_year(b) => Vec::new(),
            (Some("x"), _) => vec![x / y],
            (Some("%"), Some("%")) => vec![x + y, 100.0 * (x - y).abs() / y],
            (Some("%"), _) => vec![100.0 * x / y, 100.0 * (x - y).abs() / y],
            (Some("pp"), Some("%")) => vec![x - y],
            (ours, theirs) if ours == theirs => vec![x - y, x + y],
            _ => Vec::new(),
        }
    };
    let pairs = cited.iter().flat_map(|a| cited.iter().map(move |b| (a, b)));
    (pairs.filter(|(a, b)| a.unit == b.unit && !std::ptr::eq(*a, *b)))
        .flat_map(|(a, b)| results(a, b))
        .any(|result| (result - value(figure)).abs() <= step / 2.0)
}

impl<'a> Ground<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, evidence: OnceLock::new(), sentences: OnceLock::new() }
    }

    /// The faithful-text check of running text. The source's metadata is part of what it says.
    pub fn check(&self, text: &str) -> Check {
        let source = self.source;
        let evidence =
            || text::Source::new(&format!("{}\n\n{}", source.credentials(), source.text));
        self.evidence.get_or_init(evidence).check(&markdown(text))
    }

    /// Whether a bare figure is the length of one of its lists, or of a run of its headings.
    fn counts(&self, figure: &Number) -> bool {
        let page = prose::read(&self.source.text);
        let mut members: Vec<_> = (page.blocks.iter())
            .filter(|block| matches!(block.kind, Kind::Item(_) | Kind::Heading(_)))
            .map(|block| (block.heading, block.depth))
            .collect();
        members.sort_unstable();
        let lengths = BTreeSet::from_iter(members.chunk_by(PartialEq::eq).map(<[_]>::len));
        figure.unit.is_none() && figure.value.parse().is_ok_and(|count| lengths.contains(&count))
    }

    /// The sentence of the source that holds these words, but for the source's own name.
    pub fn original_of(&self, quotation: &str) -> Option<&str> {
        let mut words = quotation.trim_end_matches('.').to_owned();
        let label = self.source.label().map(|(label, _)| label.to_owned());
        for name in self.source.short_name().into_iter().chain(label) {
            words = words.replace(&name, "\0");
        }
        let pieces = Vec::from_iter(words.split('\0').map(|piece| fold_lower(&plain(piece))));
        let holds = |folded: &str| {
            let mut rest = Some(folded);
            for piece in &pieces {
                rest = rest.and_then(|rest| Some(rest.split_once(piece.as_str())?.1));
            }
            rest.is_some()
        };
        let sentences = self.sentences.get_or_init(|| own_sentences(self.source));
        sentences.iter().find(|(_, folded)| holds(folded)).map(|(text, _)| text.as_str())
    }
}

/// What a source quotes is not its own word.
fn own_sentences(source: &Source) -> Vec<(String, String)> {
    let mut sentences = Vec::new();
    let is_own =
        |one: &&prose::Block| !one.quoted && !matches!(one.kind, Kind::Code(_) | Kind::Heading(_));
    for block in prose::read(&source.text).blocks.iter().filter(is_own) {
        let texts = block.sentences().into_iter().map(|range| plain(&block.text[range]));
        sentences.extend(texts.map(|text| (text.clone(), fold_lower(&text))));
    }
    sentences
}

/// Sentences of a source, in its order, as one passage.
pub fn quoted(mut sentences: Vec<text::Passage>) -> String {
    sentences.sort_by_key(|sentence| sentence.range.start);
    sentences.dedup();
    let short = |sentence: &text::Passage| match sentence.text.char_indices().nth(LONGEST_QUOTED) {
        Some((end, _)) => format!("{}…", &sentence.text[..end]),
        None => sentence.text.clone(),
    };
    sentences.iter().map(short).collect::<Vec<_>>().join(" … ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::tests::source;

    /// Clauses are split at `|`, and each opens with the digits of its sources.
    fn doubts(sentence: &str) -> Doubts {
        let sources = [
            "---\nurl: https://portwatch.test/a\n---\nAldby handled 2,400 ships in 2016. Its dues may rise.\n\n- Tugs\n- Pilots\n- Lights\n- Buoys",
            "Brinholm handled 800 ships in 2019.",
        ]
        .map(source);
        let grounds = sources.each_ref().map(Ground::new);
        let clauses = sentence.split('|').map(|clause| {
            let (digits, text) = clause.split_once(' ').unwrap();
            let ground = |digit| (format!("S{digit}"), &grounds[usize::from(digit == '2')]);
            Clause { text, grounds: digits.chars().map(ground).collect() }
        });
        examine(&clauses.collect::<Vec<_>>())
    }

    #[test]
    fn each_marker_answers_for_its_own_clause() {
        for (sentence, veto) in [
            ("1 Aldby handled 2,400 ships,|2 and Brinholm 800.", None),
            ("12 Aldby handled 2,400 ships and Brinholm 800.", None),
            ("2 Aldby handled 2,400 ships,|1 and Brinholm 800.", Some("S2, the number \"2,400\"")),
            ("1 Aldby handled 2,400 ships,|2 and rival Calmouth 800.", Some("\"Calmouth\"")),
            ("1 According to Portwatch, Aldby handled 2,400 ships.", None),
            ("1 Aldby lists 4 services.", None),
            ("1 Aldby lists 7 services.", Some("\"7\"")),
        ] {
            let found = doubts(sentence).vetoes;
            assert_eq!(found.is_empty(), veto.is_none(), "{sentence}: {found:?}");
            assert!(veto.is_none_or(|words| found[0].contains(words)), "{found:?}");
        }
    }

    #[test]
    fn arithmetic_on_cited_figures_is_checked() {
        for (result, is_right) in [
            ("1,600 fewer", true),
            ("1,500 fewer", false),
            ("3,200 in all", true),
            ("33% of that", true),
            ("67% fewer", true),
            ("40% of that", false),
            ("3 times fewer", true),
            ("4 times fewer", false),
            ("3 years later", true),
            ("3 months later", false),
        ] {
            let sentence = format!(
                "1 Aldby handled 2,400 ships in 2016,|2 and Brinholm 800 in 2019, {result}."
            );
            assert_eq!(doubts(&sentence).vetoes.is_empty(), is_right, "{result}");
        }
    }

    #[test]
    fn a_guess_is_a_fault_only_where_no_judge_reads_it() {
        for sentence in ["1 Its dues rise.", "12 Its dues may rise.", "2 Traffic there is modest."]
        {
            let found = doubts(sentence);
            assert!(found.fault(false).is_none() && found.fault(true).is_some(), "{found:?}");
        }
    }
}
