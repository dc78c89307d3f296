//! What code can tell about a draft: its shape, its citations, its tone and its faithfulness.

use std::fmt;

use serde::{Deserialize, Serialize};
use substrate::{
    pattern,
    text::{self, Language, Source, contains_folded, one_line, word_count},
};

use crate::{
    cite::{normal_form, scan},
    plan::Checked,
    text::{escape, outside_code},
    work::Work,
};

/// The aim is 400 to 700 words; only a clear miss is worth another call.
const WORDS: std::ops::RangeInclusive<usize> = 300..=850;

/// A paraphrase shares less wording than a quotation does. Below this, it shares next to none.
const LEAST_COVER: f64 = 0.2;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: Kind,
    pub detail: String,
    /// Empty for a finding about the whole text.
    pub sentence: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    UnknownCitation,
    Uncited,
    Prescriptive,
    Unfaithful,
    Shape,
}

impl Finding {
    pub fn new(kind: Kind, detail: impl fmt::Display, sentence: &str) -> Self {
        Self { kind, detail: detail.to_string(), sentence: one_line(sentence) }
    }

    pub fn label(&self) -> &'static str {
        match self.kind {
            Kind::UnknownCitation => "Unknown citation",
            Kind::Uncited => "Uncited",
            Kind::Prescriptive => "Prescriptive",
            Kind::Unfaithful => "Not found in the source",
            Kind::Shape => "Shape",
        }
    }
}

/// The findings as a list for a model.
pub fn listed(findings: &[Finding]) -> String {
    let item = |finding: &Finding| match finding.sentence.as_str() {
        "" => format!("- {}: {}\n", finding.label(), finding.detail),
        sentence => format!("- {}: {}\n  In: {sentence}\n", finding.label(), finding.detail),
    };
    findings.iter().take(40).map(item).collect()
}

pub struct Checker<'a> {
    /// The works that may be cited.
    works: Vec<&'a Work>,
    /// `None` if the report's language is not built in.
    language: Option<Language>,
    /// What needs no citation: the plan's own words, and any that the caller adds.
    given: Source,
}

impl<'a> Checker<'a> {
    pub fn new(checked: &Checked, works: Vec<&'a Work>, more: &str) -> Self {
        let plan = &checked.plan;
        let dimensions = plan
            .dimensions
            .iter()
            .map(|d| format!("{}. {}. {}.", d.name, d.axis, d.terms.join(", ")));
        let given = [plan.topic.clone(), more.to_owned()].into_iter().chain(dimensions);
        let given: Vec<_> = given.map(|text| escape(&text)).collect();
        Self::with(works, crate::wording::language(&plan.language), &given.join("\n\n"))
    }

    fn with(works: Vec<&'a Work>, language: Option<Language>, given: &str) -> Self {
        Self { works, language, given: Source::in_language(language.unwrap_or_default(), given) }
    }

    pub fn work(&self, form: &str) -> Option<&'a Work> {
        self.works.iter().find(|work| normal_form(&work.form) == normal_form(form)).copied()
    }

    pub fn section(&self, text: &str) -> Vec<Finding> {
        let parts: Vec<_> = pattern!(r"(?m)^### .*$").split(text).collect();
        let words = word_count(&without_citations(text));
        let shape = [
            (parts[0].trim().is_empty(), "it does not open with a framing paragraph".to_owned()),
            (
                parts.len() < 3,
                "it needs a ### heading for each pole and one for the summary".to_owned(),
            ),
            (!WORDS.contains(&words), format!("it has {words} words, and the aim is 400–700")),
        ];
        let shape = shape.into_iter().filter(|(is_wrong, _)| *is_wrong);
        let mut findings: Vec<_> =
            shape.map(|(_, detail)| Finding::new(Kind::Shape, detail, "")).collect();
        for heading in text.lines().filter(|line| line.starts_with("### ")) {
            findings.extend(self.cited_works(heading).1.into_iter().chain(prescriptive(heading)));
        }
        for (at, part) in parts.iter().enumerate() {
            let is_frame = parts.len() > 2 && (at == 0 || at + 1 == parts.len());
            findings.extend(self.prose(part, is_frame));
        }
        findings
    }

    /// In a frame, which introduces or sums up, general sentences need no citation. Elsewhere
    /// only one that leads into cited sentences can do without.
    pub fn prose(&self, text: &str, is_frame: bool) -> Vec<Finding> {
        let mut findings = Vec::new();
        for paragraph in text.split("\n\n") {
            let sentences = self.sentences(paragraph);
            let has_citation = !scan::forms(paragraph).is_empty();
            for (at, sentence) in sentences.into_iter().enumerate() {
                let (cited, unknown) = self.cited_works(sentence);
                let claim = without_citations(sentence);
                if !cited.is_empty() {
                    findings.extend(
                        self.unfaithful(&claim, &cited)
                            .into_iter()
                            .map(|detail| Finding::new(Kind::Unfaithful, detail, sentence)),
                    );
                } else if unknown.is_empty() {
                    let may_be_general = is_frame || (at == 0 && has_citation);
                    let detail = match self.particular(&claim) {
                        Some(word) => Some(format!("it names \"{word}\" and cites nothing")),
                        None => (!may_be_general)
                            .then(|| "it makes a claim and cites nothing".to_owned()),
                    };
                    findings
                        .extend(detail.map(|detail| Finding::new(Kind::Uncited, detail, sentence)));
                }
                findings.extend(unknown.into_iter().chain(prescriptive(sentence)));
            }
        }
        findings
    }

    /// Split where no citation can mislead, as "n.d." or "p. 4" would. A citation after a full
    /// stop stays with the sentence before it.
    fn sentences<'t>(&self, paragraph: &'t str) -> Vec<&'t str> {
        let mut masked = paragraph.to_owned();
        for bracket in scan::brackets(paragraph, |_| false) {
            masked.replace_range(
                bracket.range.clone(),
                &format!("[{}]", "1".repeat(bracket.range.len() - 2)),
            );
        }
        let ranges = self.language.unwrap_or_default().sentences(&masked);
        ranges.into_iter().filter_map(|range| paragraph.get(range)).collect()
    }

    /// The works that a sentence cites, and a finding for each reference that leads to none.
    fn cited_works(&self, sentence: &str) -> (Vec<&'a Work>, Vec<Finding>) {
        let (mut cited, mut unknown) = (Vec::new(), Vec::new());
        for part in
            scan::brackets(sentence, |_| false).into_iter().flat_map(|bracket| bracket.parts)
        {
            let Some(work) = part.form.as_deref().and_then(|form| self.work(form)) else {
                unknown.push(format!("[{}] is not one of the keys given", part.text));
                continue;
            };
            let page =
                part.locator.as_deref().and_then(|text| pattern!(r"^pp?\. ?(\d+)").captures(text));
            let has = |page: &str| {
                work.passages
                    .iter()
                    .any(|p| p.page.as_ref().is_some_and(|p| p.printed.as_deref() == Some(page)))
            };
            if let Some(page) = page.filter(|page| !has(&page[1])) {
                unknown.push(format!("[{}] has no page {}", work.form, &page[1]));
            }
            cited.push(work);
        }
        let other = pattern!(
            r"\B\[(?:\\\^\w+|[1-9]\d?|\\@[^\]]+)\]|\(\p{Lu}[^()]{1,40}[ ,] ?(?:19|20)\d\d[a-z]?\)|https?://\S+"
        );
        let rest = pattern!(r"`[^`]*`").replace_all(&without_citations(sentence), "").into_owned();
        let in_source = |found: &str| {
            cited
                .iter()
                .flat_map(|work| &work.passages)
                .any(|p| found.len() > 6 && p.text.contains(found.trim_end_matches('.')))
        };
        let others =
            other.find_iter(&rest).map(|found| found.as_str()).filter(|found| !in_source(found));
        unknown.extend(others.map(|found| format!("{found} is not a citation by key")));
        let finding = |detail| Finding::new(Kind::UnknownCitation, detail, sentence);
        (cited, unknown.into_iter().map(finding).collect())
    }

    /// A figure, name or quotation that the plan does not itself supply.
    fn particular(&self, claim: &str) -> Option<String> {
        let names = text::names(claim);
        let is_name = |found: &str| names.iter().any(|name| name.text.contains(found));
        self.given.check(claim).findings.into_iter().find_map(|finding| match finding {
            text::Finding::Number(number) => number.contains(char::is_numeric).then_some(number),
            text::Finding::Name(name) if self.language.is_some() && is_name(&name) => Some(name),
            text::Finding::Quotation(words) => Some(words),
            _ => None,
        })
    }

    /// How a claim departs from all the works that it cites, taken together.
    fn unfaithful(&self, claim: &str, cited: &[&Work]) -> Vec<String> {
        // Wording can be compared only within one language. In another, every sentence would seem
        // to open with a name that the source lacks.
        let is_comparable = cited.iter().all(|work| Some(work.language) == self.language);
        let opener = pattern!(r"^\W*\p{Lu}\p{Ll}*\b").find(claim).filter(|_| !is_comparable);
        let (opener, rest) = claim.split_at(opener.map_or(0, |opener| opener.end()));
        let claim = &(opener.to_lowercase() + rest);
        let checks: Vec<_> = cited.iter().map(|work| work.source().check(claim)).collect();
        let Some(best) = checks.iter().max_by(|a, b| a.score.total_cmp(&b.score)) else {
            return vec![];
        };

        let given = self.given.check(claim).findings;
        let counts = |finding: &&text::Finding| {
            let in_none = checks.iter().all(|check| check.findings.contains(finding));
            match finding {
                // A count in words is usually the writer's own, as in "two proposals".
                text::Finding::Number(number) => in_none && number.contains(char::is_numeric),
                text::Finding::Name(_) => {
                    in_none && self.language.is_some() && given.contains(finding)
                }
                text::Finding::Quotation(_) => in_none,
                // Stance means something only against a passage that the claim restates.
                text::Finding::DroppedHedge(_) | text::Finding::ReversedNegation(_)
                    if best.score < text::Check::SUPPORTED =>
                {
                    false
                }
                text::Finding::DroppedHedge(_) | text::Finding::ReversedNegation(_) => {
                    is_comparable
                }
            }
        };
        let mut found: Vec<_> =
            best.findings.iter().filter(counts).map(ToString::to_string).collect();
        let identifiers =
            pattern!(r"`([^`]+)`").captures_iter(claim).filter_map(|code| code.get(1));
        let identifiers = identifiers.flat_map(|code| pattern!(r"\w{3,}").find_iter(code.as_str()));
        for identifier in identifiers.map(|found| found.as_str()) {
            let is_new = !found.iter().any(|detail| detail.contains(identifier));
            if is_new && !cited.iter().any(|work| mentions(work, identifier)) {
                found.push(format!("the identifier \"{identifier}\" is not in the source"));
            }
        }
        let cover: f64 = checks.iter().map(|check| check.score).sum();
        if is_comparable && cover < LEAST_COVER {
            found.push("hardly any of its wording is in the cited work".to_owned());
        }
        found
    }
}

fn mentions(work: &Work, identifier: &str) -> bool {
    let texts =
        work.passages.iter().flat_map(|p| [&p.text, &p.heading].into_iter().chain(&p.example));
    texts.into_iter().any(|text| text.contains(identifier))
        || contains_folded(&work.title(), identifier)
}

pub fn without_citations(text: &str) -> String {
    let mut rest = text.to_owned();
    for bracket in scan::brackets(text, |_| false).into_iter().rev() {
        rest.replace_range(
            text[..bracket.range.start].trim_end_matches(' ').len()..bracket.range.end,
            "",
        );
    }
    rest
}

/// Advice or a ranking in the writer's own voice.
pub fn prescriptive(sentence: &str) -> Option<Finding> {
    let advice = pattern!(
        r"(?xi)\b(?:(?:we|i)\ (?:\w+ly\ )?(?:recommend|suggest|advise)|it\ is\ (?:recommended|advisable|best|preferable)
        |(?:is|are|remains?)\ (?:\w+ly\ )?(?:the\ (?:best|worst|ideal|most\ promising)|superior|inferior|preferable)
        |the\ best\ (?:approach|choice|option|method|solution|way)|the\ way\ to\ go
        |(?:one|you|we|researchers|practitioners|developers|users|future\ work)\ (?:should|ought\ to)
        |should\ be\ (?:preferred|adopted|avoided|chosen)
        |recomendamos|aconsejamos|se\ (?:recomienda|aconseja)|es\ (?:recomendable|aconsejable|preferible|superior)
        |(?:es|son)\ (?:el|la|los|las)\ (?:mejor|peor)(?:es)?|(?:el|la)\ mejor\ (?:enfoque|opción|método|solución)
        |(?:se\ debería|deberíamos)\ \w+)\b"
    );
    let reported = pattern!(
        r"(?i)\b(?:argu|claim|conclud|contend|report|state[sd]|according to|sostien|afirm|concluy|argument[ae]n?\b|según)"
    );
    let unquoted = outside_code(sentence, |plain| {
        pattern!(r#""[^"]*"|“[^”]*”|«[^»]*»"#).replace_all(plain, "").into_owned()
    });
    let found = advice.find(&unquoted)?;
    let is_attributed =
        reported.is_match(&unquoted[..found.start()]) && !scan::forms(sentence).is_empty();
    let detail = format!("\"{}\" advises or ranks; describe instead", found.as_str());
    (!is_attributed).then(|| Finding::new(Kind::Prescriptive, detail, sentence))
}

#[cfg(test)]
mod tests {
    use super::{Kind::*, *};

    fn kinds(language: Language, text: &str, is_frame: bool) -> Vec<Kind> {
        let works = [
            Work::sample(
                "Adler n.d.",
                "The Dover gauge may drift by 4 mm in a year. Call `level()` to reset it.",
            ),
            Work::sample("Watson 1891", "Radar gauges at Calais need no stilling well."),
        ];
        let checker = Checker::with(works.iter().collect(), Some(language), "Tides in Europe");
        checker.prose(text, is_frame).iter().map(|finding| finding.kind).collect()
    }

    #[test]
    fn each_kind_of_fault_is_found_and_sound_prose_passes() {
        for (text, expected) in [
            ("Gauges differ. The Dover gauge may drift by 4 mm [Adler n.d.].", &[][..]),
            (
                "The Dover gauge may drift. [Adler n.d.] Radar gauges need no well. [Watson 1891]",
                &[],
            ),
            ("Gauges at Dover and Calais may drift or use radar [Adler n.d.; Watson 1891].", &[]),
            ("The Dover gauge may drift by 9 mm [Adler n.d.].", &[Unfaithful]),
            ("The Dover gauge drifts by 4 mm in a year [Adler n.d.].", &[Unfaithful]),
            ("The Calais gauge may drift [Adler n.d.].", &[Unfaithful]),
            ("Call `flush()` to reset the gauge [Adler n.d.].", &[Unfaithful]),
            ("Herring spawn among kelp during winter [Adler n.d.].", &[Unfaithful]),
            ("Gauges drift [Invented 2099].", &[UnknownCitation]),
            ("Gauges drift (Invented, 2099).", &[UnknownCitation]),
            ("The gauge may drift [Adler n.d., p. 7].", &[UnknownCitation]),
            ("Gauges drift.", &[Uncited]),
            ("The gauge may drift [Adler n.d.]. It then floods.", &[Uncited]),
            ("Radar gauges are the best [Watson 1891].", &[Prescriptive]),
        ] {
            assert_eq!(kinds(Language::English, text, false), expected, "{text}");
        }
    }

    #[test]
    fn a_frame_may_generalise_but_not_state_particulars() {
        assert_eq!(kinds(Language::English, "Deferral in Europe differs in two ways.", true), []);
        assert_eq!(kinds(Language::English, "Gauges drift by 4 mm.", true), [Uncited]);
    }

    #[test]
    fn a_translation_is_held_to_names_and_figures_only() {
        let kinds = |text| kinds(Language::Spanish, text, false);
        assert_eq!(kinds("El mareógrafo de Dover puede desviarse 4 mm [Adler n.d.]."), []);
        assert_eq!(kinds("Descarta Dover la deriva [Adler n.d.]."), []);
        assert_eq!(kinds("El mareógrafo puede desviarse 9 mm [Adler n.d.]."), [Unfaithful]);
        assert_eq!(kinds("Se recomienda el radar [Watson 1891]."), [Prescriptive]);
    }
}
