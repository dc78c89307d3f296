//! How well a sentence of a finished paper would do alone, by rules for English.

use std::collections::BTreeSet;

use substrate::pattern;
use substrate::text::{content_words, month_number, names, terms};

use crate::brief::{
    Footing, figures, footing, has_quantity, is_first_person, opens_with_bare_definite, total,
};
use crate::prose::{code_spans, plain, without_code, word_count};

/// What a reader of the paper knows at a sentence, and a reader of the Quotable does not.
pub struct Setting<'a> {
    /// The earlier text of its paragraph, but for a label in bold.
    pub before: &'a str,
    /// The abbreviations that the paper has to explain.
    pub jargon: &'a BTreeSet<String>,
    pub in_summary: bool,
    pub in_list: bool,
}

/// `None` if it is not a whole statement, or plainly leans on its neighbours.
pub fn appeal(text: &str, setting: &Setting) -> Option<f64> {
    let bare = without_code(text);
    if footing(text, true) != Footing::Alone || !is_statement(&bare) || stutters(&bare) {
        return None;
    }
    let (figures, named) = (figures(text), names(&plain(text)));
    let merits = [
        (figures > 0, 0.6),
        (has_quantity(&bare), 1.0),
        (pattern!(r"\b(19|20)[0-9]{2}\b").is_match(&bare), 0.3),
        (!named.is_empty(), 0.4),
        (names_subject(&bare), 0.4),
        (reports(&bare), 0.5),
        (contrasts(&bare), 0.5),
        (pattern!(r"^[^,:;]{2,70} (is|are) (an?|the) ").is_match(&bare), 0.4),
        (setting.before.is_empty() && !setting.in_list, 0.6),
        (setting.in_summary, 0.4),
    ];
    let faults = [
        (is_first_person(&outside_quotes(&bare)), 1.0),
        (
            pattern!(r"\b(also|again|additional|further|another|other|different|second|later)\b")
                .is_match(&bare),
            0.7,
        ),
        (
            pattern!(r"\b([Aa]ll|[Tt]he) (two|three|four|five|six|seven|eight|nine|ten)\b")
                .is_match(&bare),
            1.5,
        ),
        // "Stock fell by 8%" leaves out whose.
        (opens_with_bare_definite(text) || !names_subject(&bare), 1.0),
        (setting.in_list, 0.8),
        (figures > 5, 0.8),
        (bare.matches(", ").count() > 3, 0.6),
        (bare.contains(';'), 0.5),
        (bare.matches('(').count() > 1 || pattern!(r"\((\S+ ){5}[^)]*\)").is_match(&bare), 0.7),
        (pattern!(r"[→§=≥≤]| [+/] ").is_match(&bare), 1.0),
        (2 * word_count(&outside_quotes(&bare)) < word_count(&bare), 0.7),
    ];
    let unexplained = abbreviations(&bare)
        .filter(|short| setting.jargon.contains(*short) && !explained(&bare).contains(*short));
    let (definites, known) = (bare_definites(&outside_quotes(&bare)), terms(setting.before));
    let is_named_before =
        |phrase: &&String| terms(phrase).first().is_some_and(|head| known.contains(head));
    let counted = [
        (definites.iter().filter(|phrase| is_shell(phrase)).count(), 2.0),
        (definites.iter().filter(is_named_before).count(), 0.8),
        (BTreeSet::from_iter(unexplained).len(), 0.6),
        (BTreeSet::from_iter(abbreviations(&bare)).len().saturating_sub(2), 0.3),
        (code_spans(text).count(), 0.4),
    ];
    let cost: f64 = counted.iter().map(|(count, each)| *count as f64 * each).sum();
    Some(total(&merits) - total(&faults) - cost)
}

/// The abbreviations that a text spells out, as "a relief valve (RV)" or "RV (relief valve)" does.
pub fn explained(text: &str) -> BTreeSet<String> {
    let spelled = pattern!(r"\w \(([A-Z]{2,6})s?\)|\b([A-Z]{2,6})s? \(\p{L}\p{Ll}[^()]* [^()]*\)");
    let short = |found: regex::Captures| Some(found.get(1).or(found.get(2))?.as_str().to_owned());
    spelled.captures_iter(text).filter_map(short).collect()
}

fn abbreviations(text: &str) -> impl Iterator<Item = &str> {
    let found = pattern!(r"\b[A-Z]{2,6}s?\b").find_iter(text);
    found.map(|short| short.as_str().trim_end_matches('s'))
}

/// Not an order, a label with its contents, a numbered entry, or a figure or date with no subject.
fn is_statement(bare: &str) -> bool {
    let label = bare.split_once(": ").map(|(label, _)| label);
    let has_verb = |text: &str| {
        pattern!(r"\b(is|are|was|were|has|have|had|can|will|would|may|must|found|\p{Ll}{2,}ed)\b")
            .is_match(text)
    };
    let is_order = pattern!(r"^\p{Lu}\p{Ll}+ (the|an?|your|every|each) ").is_match(bare)
        && !pattern!(r"^(\w+ing|\w+ly|Even|Half|All|Today|Once|Despite)\b").is_match(bare)
        && !content_words(bare.split(' ').next().unwrap_or_default()).is_empty();
    let is_adrift = pattern!(
        r"^([A-Z]?[0-9]+ [—–] |(\w+ )?[0-9.]+% (?:[^o]|o[^f])|\p{Lu}\p{Ll}+ [0-9]{1,2}([-–][0-9]+)? \p{Ll})"
    );
    bare.trim_end_matches(['"', '”']).ends_with('.')
        && label.is_none_or(|label| has_verb(label) || word_count(label) > 6)
        && !is_order
        && !is_adrift.is_match(bare)
}

/// Whether it says early whom it is about. A month or a quarter is no one.
fn names_subject(bare: &str) -> bool {
    let opening: String = bare.split_inclusive(' ').take(8).collect();
    let is_time = |name: &str| {
        month_number(name).is_some() || pattern!(r"^([QH][1-4]|FY|[YQM]o[YQM])").is_match(name)
    };
    pattern!(r"^An? ").is_match(bare) || names(&opening).iter().any(|name| !is_time(&name.text))
}

/// A lead-in that says what its quotation then says again.
fn stutters(bare: &str) -> bool {
    let (words, mut seen) = (content_words(bare), BTreeSet::new());
    !words.windows(3).all(|run| seen.insert(run))
}

/// Something happened or was found.
fn reports(bare: &str) -> bool {
    pattern!(
        r"^(\S+ ){1,10}?(\p{Ll}{3,}ed|found|finds|shows?|reports?|hit|cut|cost|rose|fell|grew|took|paid|won|lost|built|ran|became) (an?|the|that|its|from|to|\p{Lu}|[0-9$€£])"
    )
    .is_match(bare)
}

fn contrasts(bare: &str) -> bool {
    pattern!(r"\b(the (first|only)|than|from \S*[0-9].* to|but|not|never|only|before|while|vs|versus|despite)\b")
        .is_match(bare)
}

/// Each phrase such as "the tidal gate" that does not say which one it means, as "the gate of the
/// dock" and "the oldest gate" do, and that the sentence has not brought in itself.
fn bare_definites(bare: &str) -> Vec<String> {
    let says_which =
        pattern!(r"\b(of|for|that|which|who|between|behind|first|only|most|\w{3,}est)\b");
    let phrase = |article: regex::Match| {
        let mut words = Vec::new();
        for word in bare[article.end()..].split(' ').take(4) {
            words.push(word);
            if content_words(word).is_empty() || word.ends_with([',', '.', ':', ';']) {
                break;
            }
        }
        let (phrase, earlier) = (words.join(" "), terms(&bare[..article.start()]));
        let is_new = terms(&phrase).first().is_none_or(|head| !earlier.contains(head));
        (phrase.starts_with(char::is_lowercase) && is_new && !says_which.is_match(&phrase))
            .then_some(phrase)
    };
    pattern!(r"\b[Tt]he ").find_iter(bare).filter_map(phrase).collect()
}

/// A noun that means nothing until the reader is told which.
fn is_shell(phrase: &str) -> bool {
    pattern!(
        r"(?x) ^(\w+\ )?(approach|strategy|pattern|incident|problem|issue|attack|failure|result|case|gap|shift|move
        |change|trend|finding|lesson|answer|response|fix|rule|framework|spec|architecture|draft|paper|author|study
        |report|analysis|company|team|deal|platform|product|thesis|point|reason|difference|implication|consequence
        |picture|same|list|announcement|crisis|project|question)s?\b"
    )
    .is_match(phrase)
}

fn outside_quotes(bare: &str) -> String {
    pattern!(r#""[^"]*"|“[^”]*”"#).replace_all(bare, "“”").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_fault_costs_a_sentence_its_place() {
        let jargon = explained("Each dock has a mean turnaround (MT) and an RV (relief valve).");
        assert_eq!(Vec::from_iter(&jargon), ["MT", "RV"]);
        let setting =
            Setting { before: "A gate stuck.", jargon: &jargon, in_summary: false, in_list: false };
        let good = appeal("Maersk cut waiting in Rotterdam by 40% in 2024.", &setting).unwrap();
        for worse in [
            "Maersk cut waiting in Rotterdam by 40% in 2024 with the approach.",
            "Maersk cut waiting in Rotterdam by 40% in 2024 at the gate.",
            "Maersk cut waiting and MT in Rotterdam by 40% in 2024.",
            "Maersk also cut waiting in Rotterdam by 40% in 2024.",
            "Waiting fell by 40% in March 2024 to reach its usual level in Rotterdam.",
            "Maersk operates cranes in Rotterdam.",
        ] {
            assert!(appeal(worse, &setting).unwrap() < good - 0.5, "{worse}");
        }
        for unfit in [
            "It cut waiting in Rotterdam by 40%.",
            "Book a berth in Rotterdam 2 days ahead.",
            "Maersk's one standing rule in port: no ship waits.",
            "F1 — Maersk cut waiting in Rotterdam by 40%.",
            "Roughly 40% wait at anchor in Rotterdam.",
            "Maersk cranes lift boxes, or “Maersk cranes lift boxes all day”.",
        ] {
            assert_eq!(appeal(unfit, &setting), None, "{unfit}");
        }
    }
}
