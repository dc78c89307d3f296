//! What code can tell of words that cite nothing: headings, links between claims, the paper's own
//! view, and remarks on its evidence.

use std::collections::BTreeMap;

use substrate::text::{self, Finding, Number, has_phrase, names, numbers};
use substrate::{count, pattern};

use super::grounding::Ground;
use crate::prose::without_code;
use crate::source::Source;

/// Opens a paragraph that is the paper's own view.
pub const VIEW_LABEL: &str = "Our view:";
/// Opens a section that is.
pub const VIEW_NOTE: &str = "This section is the paper’s own view, drawn from its findings.";

/// What the metadata of a paper's sources shows, for remarks on the evidence to rest on.
pub fn census(sources: &[&Source]) -> String {
    let mut publishers = BTreeMap::<_, usize>::new();
    for source in sources {
        *publishers.entry(source.publisher().unwrap_or("no named site".to_owned())).or_default() +=
            1;
    }
    let shares = Vec::from_iter(publishers.iter().map(|(name, n)| format!("{n} from {name}")));
    let years = || sources.iter().filter_map(|source| Some(source.date?.in_words()));
    let undated = sources.len() - years().count();
    let each = sources.iter().map(|source| format!("\n- {}", source.credentials()));
    format!(
        "The paper cites {}: {}. Undated: {undated}.{}",
        count(sources.len(), "source"),
        shares.join(", "),
        each.collect::<String>()
    )
}

/// Whether a sentence speaks of the paper's sources, as a caveat does.
pub fn is_remark(sentence: &str) -> bool {
    has_phrase(&sentence.to_lowercase(), "sources")
}

/// Whether it has a figure or a quotation that only a citation could vouch for.
pub fn needs_citation(sentence: &str, census: &str) -> bool {
    let bare = without_code(sentence);
    let known = if is_remark(sentence) { numbers(census) } else { Vec::new() };
    // Small counts in words, as in "two ways", are mostly a writer's signposts.
    let is_figure = |number: &Number| {
        (number.text.contains(char::is_numeric) || number.unit.is_some() || number.value.len() > 1)
            && !known.iter().any(|fact| fact.value == number.value && fact.unit == number.unit)
    };
    numbers(&bare).iter().any(is_figure) || pattern!(r#"["“]\S+( \S+){2,}?["”]"#).is_match(&bare)
}

/// Whether it counts among the sentences of which a profile wants a share cited.
pub fn is_factual(sentence: &str) -> bool {
    !is_remark(sentence) && (needs_citation(sentence, "") || !names(sentence).is_empty())
}

/// A figure, name or quotation that none of the paper's sources has, nor their census.
pub fn invention(words: &str, grounds: &[&Ground], census: &str) -> Option<String> {
    // In a heading with a capital to each word, capitals mark no name.
    let content = text::content_words(words);
    let is_styled = !text::words(words).any(|(_, word)| content.iter().any(|lower| lower == word));
    let mut lacking = text::Source::new(census).check(words).vetoes;
    lacking.retain(|finding| !(is_styled && matches!(finding, Finding::Name(_))));
    for ground in grounds {
        if lacking.is_empty() {
            return None;
        }
        let vetoes = ground.check(words).vetoes;
        lacking.retain(|finding| vetoes.contains(finding));
    }
    match lacking.first()? {
        Finding::Number(text) | Finding::Name(text) | Finding::Quotation(text) => {
            Some(format!("has “{text}”, which no source has"))
        }
        Finding::DroppedHedge(_) | Finding::ReversedNegation(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn capitals_mark_a_name_unless_every_word_has_one() {
        let invents = |words| invention(words, &[], "").is_some();
        assert!(!invents("Visible Winners, Invisible Bills") && !invents("The Cost of a Tide"));
        assert!(invents("The cost that Pfizer hid") && invents("A Rise of 99 Metres"));
    }
}
