//! The gate on meaning: each cited sentence says only what each source that it cites says.

use std::collections::HashMap;

use substrate::text::{self, fold_lower};

use super::{Draft, Fault, Outcome, excerpt};
use crate::evidence::{Claim, Support, Verdict};
use crate::prose::{self, Kind, markdown, plain};
use crate::source::Source;

/// In characters. A table or a listing can read as one very long sentence.
const LONGEST_QUOTED: usize = 500;

/// A source prepared for the faithful-text check. Its title, date and status are part of what it says.
pub fn evidence_of(source: &Source) -> text::Source {
    text::Source::new(&format!("{}\n\n{}", source.introduction(), source.text))
}

pub(super) fn faithful(draft: &Draft) -> (Outcome, Vec<Claim>) {
    let Some(sources) = &draft.sources else {
        return (Outcome::without_dossier(), Vec::new());
    };
    let extractive = draft.field("writer").as_deref() == Some(super::EXTRACTIVE);
    let witnesses: HashMap<&str, Witness> =
        sources.iter().map(|(id, source)| (*id, Witness::new(source))).collect();
    let (mut faults, mut claims) = (Vec::new(), Vec::new());
    // The Quotables gate holds those sentences to the body's words and citations.
    for sentence in draft
        .sentences
        .iter()
        .filter(|sentence| !sentence.in_quotables && !sentence.cites.is_empty())
    {
        let mut support = Vec::new();
        for (id, witness) in
            sentence.cites.iter().filter_map(|id| Some((id, witnesses.get(id.as_str())?)))
        {
            match witness.hear(&sentence.text, extractive) {
                Ok((verdict, passage)) => {
                    support.push(Support { source: id.clone(), passage, verdict })
                }
                Err(why) => faults.push(Fault::at(
                    sentence.line,
                    format!("{} against reference {id}: {why}", excerpt(&sentence.text)),
                )),
            }
        }
        claims.push(Claim { text: plain(&sentence.text), line: sentence.line, support });
    }
    (Outcome::of(faults, format!("{} cited sentences", claims.len())), claims)
}

/// Sentences of a source, in its order, as one passage.
pub fn quoted(mut sentences: Vec<text::Passage>) -> String {
    sentences.sort_by_key(|sentence| sentence.range.start);
    let short = |sentence: &text::Passage| match sentence.text.char_indices().nth(LONGEST_QUOTED) {
        Some((end, _)) => format!("{}…", &sentence.text[..end]),
        None => sentence.text.clone(),
    };
    sentences.iter().map(short).collect::<Vec<_>>().join(" … ")
}

/// A source, ready to be asked about claims.
pub struct Witness {
    evidence: text::Source,
    short_name: Option<String>,
    label: Option<String>,
    /// Each sentence, and its folded form.
    sentences: Vec<(String, String)>,
}

impl Witness {
    pub fn new(source: &Source) -> Self {
        let mut sentences = Vec::new();
        let blocks = prose::read(&source.text).blocks;
        // What a source quotes is not its own word.
        for block in blocks.iter().filter(|block| {
            !block.quoted && !matches!(block.kind, Kind::Code(_) | Kind::Heading(_))
        }) {
            let texts = block.sentences().into_iter().map(|range| plain(&block.text[range]));
            sentences.extend(texts.map(|text| (text.clone(), fold_lower(&text))));
        }
        Self {
            evidence: evidence_of(source),
            short_name: source.short_name(),
            label: source.label().map(|(label, _)| label.to_owned()),
            sentences,
        }
    }

    /// The verdict and the supporting passage, or why there is none.
    pub fn hear(&self, sentence: &str, must_quote: bool) -> Result<(Verdict, String), String> {
        // A brief puts a source's own voice in quotation marks.
        let bare = sentence.strip_prefix('“').and_then(|rest| rest.strip_suffix('”'));
        let sentence = bare.filter(|bare| self.original_of(bare).is_some()).unwrap_or(sentence);
        let check = self.evidence.check(&markdown(sentence));
        if let Some(finding) = check.findings.first() {
            return Err(finding.to_string());
        }
        if let Some(original) = self.original_of(sentence) {
            return Ok((Verdict::Quoted, original.to_owned()));
        }
        if must_quote {
            return Err(
                "it is not a quotation, though the paper says `writer: extractive`".to_owned()
            );
        }
        if check.is_supported() {
            Ok((Verdict::Supported, quoted(check.passages)))
        } else {
            let closest = quoted(check.passages.into_iter().take(1).collect());
            let closest = (!closest.is_empty()).then(|| format!("; the closest is “{closest}”"));
            Err(format!(
                "no passage of the source says this in words close enough{}",
                closest.unwrap_or_default()
            ))
        }
    }

    /// The sentence of the source that holds these words, but for its name where it speaks of itself.
    fn original_of(&self, quotation: &str) -> Option<&str> {
        let words = quotation.trim_end_matches('.');
        let words =
            self.short_name.as_ref().map_or(words.to_owned(), |name| words.replace(name, "\0"));
        let words = self.label.as_ref().map_or(words.clone(), |label| words.replace(label, "\0"));
        let pieces: Vec<String> =
            words.split('\0').map(|piece| fold_lower(&plain(piece))).collect();
        let holds = |folded: &str| {
            pieces
                .iter()
                .try_fold(folded, |rest, piece| Some(rest.split_once(piece.as_str())?.1))
                .is_some()
        };
        self.sentences.iter().find(|(_, folded)| holds(folded)).map(|(text, _)| text.as_str())
    }
}
