//! What code can tell about a text: its shape, its citations, and the words that its sources lack.

use std::{collections::BTreeMap, ops::RangeInclusive};

use substrate::{
    pattern,
    text::{self, Language, Source, contains_folded, word_count},
};

use super::{
    Examined,
    advice::prescriptive,
    claim::{Cited, Claim, Exhibit, words_of},
    finding::{Finding, Kind},
};
use crate::{
    chapter::{self, Block},
    cite::{
        marks::{self, Id},
        normal_form,
    },
    plan::{Checked, Plan, span},
    text::escape,
    wording,
    work::Work,
};

/// A paraphrase shares less wording than a quotation does. Below this, it shares next to none.
const LEAST_COVER: f64 = 0.2;

/// Who speaks in a text, which decides what needs a citation.
#[derive(Clone, Copy, PartialEq)]
pub enum Voice {
    /// A model, in the body of a section. Only a sentence that leads into cited ones can do without.
    Body,
    /// A model, introducing or summing up. General sentences need none.
    Frame,
    /// The user, who may say what they please. Only what they cite is checked.
    Owner,
}

pub struct Checker<'a> {
    /// The works that may be cited.
    works: Vec<&'a Work>,
    /// All works of the review.
    all: &'a [Work],
    /// What a chapter's numbers and keys stand for.
    references: BTreeMap<Id, &'a Work>,
    /// `None` if the report's language is not built in.
    language: Option<Language>,
    /// What needs no citation: the plan's own words, and any that the caller adds.
    given: Source,
}

impl<'a> Checker<'a> {
    pub fn new(checked: &'a Checked, works: Vec<&'a Work>, more: &str) -> Self {
        let plan = &checked.plan;
        let dimensions = plan
            .dimensions
            .iter()
            .map(|d| format!("{}. {}. {}.", d.name, d.axis, d.terms.join(", ")));
        let given = [plan.topic.clone(), more.to_owned()].into_iter().chain(plan.question.clone());
        let given: Vec<_> = given.chain(dimensions).map(|text| escape(&text)).collect();
        let given = Source::in_language(plan.grammar(), &given.join("\n\n"));
        let language = wording::language(&plan.language);
        Self { works, all: &checked.works, references: BTreeMap::new(), language, given }
    }

    /// For a finished chapter, in which any work may be cited.
    pub fn of_chapter(checked: &'a Checked, references: BTreeMap<Id, &'a Work>) -> Self {
        Self { references, ..Self::new(checked, checked.works.iter().collect(), "") }
    }

    pub fn work(&self, id: &Id) -> Option<&'a Work> {
        let Id::Form(form) = id else { return self.references.get(id).copied() };
        self.works.iter().find(|work| normal_form(&work.form) == normal_form(form)).copied()
    }

    /// The works that a text cites, with repeats.
    pub fn works_in(&self, text: &str) -> Vec<&'a Work> {
        marks::all(text)
            .iter()
            .flat_map(|mark| &mark.citations)
            .filter_map(|c| self.work(&c.id))
            .collect()
    }

    /// A dimension's section, which aims at so many words.
    pub fn section(&self, text: &str, aim: &RangeInclusive<usize>) -> Examined<'a> {
        let mut parts = vec![String::new()];
        let mut examined = Examined::default();
        for line in text.split_inclusive('\n') {
            match parts.last_mut().filter(|_| !line.starts_with("### ")) {
                Some(part) => *part += line,
                None => {
                    parts.push(String::new());
                    examined
                        .findings
                        .extend(self.cited(line).1.into_iter().chain(prescriptive(line)));
                }
            }
        }
        // Only a clear miss is worth another call.
        let (words, enough) =
            (word_count(&marks::without(text)), aim.start() * 3 / 4..=aim.end() * 5 / 4);
        let shape = [
            (parts[0].trim().is_empty(), "it does not open with a framing paragraph".to_owned()),
            (
                parts.len() < 3,
                "it needs a ### heading for each pole and one for the summary".to_owned(),
            ),
            (
                !enough.contains(&words),
                format!("it has {words} words, and the aim is {}", span(aim)),
            ),
        ];
        let shape = shape.into_iter().filter(|(is_wrong, _)| *is_wrong);
        examined.findings.extend(shape.map(|(_, detail)| Finding::new(Kind::Shape, detail, "")));
        for (at, part) in parts.iter().enumerate() {
            let is_frame = parts.len() > 2 && (at == 0 || at + 1 == parts.len());
            examined.extend(self.prose(part, if is_frame { Voice::Frame } else { Voice::Body }));
        }
        examined
    }

    /// Every sentence outside tables.
    pub fn prose(&self, text: &str, voice: Voice) -> Examined<'a> {
        let mut examined = Examined::default();
        for block in
            chapter::blocks(text).iter().filter(|b| !matches!(b.kind, chapter::Kind::Row(_)))
        {
            let has_citation = !marks::all(&text[block.range.clone()]).is_empty();
            let mut before = "";
            for range in block.sentences(text, self.language.unwrap_or_default()) {
                let leads_in = before.is_empty() && has_citation && voice == Voice::Body;
                let sentence = &text[range];
                examined.extend(self.sentence(
                    sentence,
                    before,
                    if leads_in { Voice::Frame } else { voice },
                ));
                before = sentence;
            }
        }
        examined
    }

    pub fn sentence(&self, sentence: &str, before: &str, voice: Voice) -> Examined<'a> {
        let (cited, unknown) = self.cited(sentence);
        let mut examined = Examined { findings: unknown, ..Examined::default() };
        if voice != Voice::Owner {
            examined
                .findings
                .extend(stray_references(sentence, &cited).chain(prescriptive(sentence)));
        }
        if !cited.is_empty() {
            let mut claim = Claim::new(sentence, before, cited, self.language);
            let sure = self.compare(&mut claim).into_iter();
            examined
                .findings
                .extend(sure.map(|detail| Finding::new(Kind::Unfaithful, detail, sentence)));
            examined.claims.push(claim);
        } else if examined.findings.iter().all(|finding| finding.kind != Kind::UnknownCitation) {
            examined.coverage.uncited += 1;
            let detail = match (voice, self.particular(&words_of(sentence))) {
                (Voice::Owner, _) | (Voice::Frame, None) => None,
                (_, Some(word)) => Some(format!("it names \"{word}\" and cites nothing")),
                (Voice::Body, None) => Some("it makes a claim and cites nothing".to_owned()),
            };
            examined
                .findings
                .extend(detail.map(|detail| Finding::new(Kind::Uncited, detail, sentence)));
        }
        examined
    }

    /// A finished chapter: its sentences, and the cells of each row that opens with a citation.
    pub fn chapter(&self, text: &str, plan: &Plan) -> Examined<'a> {
        let mut examined = self.prose(text, Voice::Owner);
        let parts = chapter::parts(text);
        let sections = (1..).zip(&plan.dimensions).map(|(number, dimension)| {
            chapter::part_named(&parts, &dimension.name, Some(number))
                .map_or("", |part| &text[part.range.clone()])
        });
        let (sections, mut header) =
            (Vec::from_iter(sections.map(|text| self.claims(text))), Vec::new());
        for (row, Block { kind, range }) in chapter::blocks(text).into_iter().enumerate() {
            match kind {
                chapter::Kind::Header(cells) => header = cells,
                chapter::Kind::Row(cells) => {
                    examined.extend(self.row(&text[range], row, &header, &cells, plan, &sections));
                }
                _ => {}
            }
        }
        examined
    }

    /// The cited sentences of a text with their evidence, unchecked.
    pub fn claims(&self, text: &str) -> Vec<Claim<'a>> {
        let mut claims = Vec::new();
        for block in
            chapter::blocks(text).iter().filter(|b| !matches!(b.kind, chapter::Kind::Row(_)))
        {
            let mut before = "";
            for sentence in block
                .sentences(text, self.language.unwrap_or_default())
                .into_iter()
                .map(|at| &text[at])
            {
                let cited = Some(self.cited(sentence).0).filter(|cited| !cited.is_empty());
                claims
                    .extend(cited.map(|cited| Claim::new(sentence, before, cited, self.language)));
                before = sentence;
            }
        }
        claims
    }

    /// A cell is held to the passages behind what its column's section says of the row's works.
    pub fn row(
        &self,
        line: &str,
        row: usize,
        header: &[String],
        cells: &[String],
        plan: &Plan,
        sections: &[Vec<Claim<'a>>],
    ) -> Examined<'a> {
        let Some((name, rest)) = cells.split_first() else { return Examined::default() };
        let (cited, findings) = self.cited(name);
        let works: Vec<_> = cited.iter().map(|cited| cited.work).collect();
        let is_matrix = header.len() == plan.dimensions.len() + 1;
        let mut examined = Examined { findings, ..Examined::default() };
        for (column, cell) in
            rest.iter().enumerate().filter(|(_, cell)| cell.contains(char::is_alphanumeric))
        {
            if works.is_empty() || !marks::all(cell).is_empty() {
                examined.extend(self.sentence(cell, name, Voice::Owner));
                continue;
            }
            let heading = header.get(column + 1).map_or("", String::as_str);
            let axis =
                plan.dimensions.get(column).filter(|_| is_matrix).map(|d| format!(" ({})", d.axis));
            let text = format!(
                "{}, under “{heading}”{}: “{cell}”.",
                words_of(name),
                axis.unwrap_or_default()
            );
            let said = sections.get(column).filter(|_| is_matrix).map_or(&[][..], Vec::as_slice);
            let evidence = works.iter().flat_map(|&work| {
                let behind = said
                    .iter()
                    .flat_map(|claim| claim.evidence.iter().filter(|e| e.work == work).take(2));
                let direct = work.backing(&format!("{cell} {heading}"), 3, |_| true);
                [behind.take(6).copied().collect(), Exhibit::all(work, direct)]
            });
            examined.claims.push(Claim::of_cell(
                line,
                text,
                (row, column),
                &works,
                evidence.collect(),
            ));
        }
        examined
    }

    /// What a sentence cites, and a finding for each work or page that is not there.
    fn cited(&self, sentence: &str) -> (Vec<Cited<'a>>, Vec<Finding>) {
        let (mut cited, mut unknown) = (Vec::new(), Vec::new());
        for citation in marks::all(sentence).into_iter().flat_map(|mark| mark.citations) {
            let Some(work) = self.work(&citation.id) else {
                unknown.push(match citation.id {
                    Id::Form(_) => format!("{} is not one of the keys given", citation.id),
                    _ => format!(
                        "{} leads to no work of the plan, so it was not checked",
                        citation.id
                    ),
                });
                continue;
            };
            let sheets = citation.locator.as_deref().and_then(|locator| work.sheets(locator));
            if let (Some(locator), Some([])) = (&citation.locator, sheets.as_deref()) {
                unknown.push(format!("[{}] has no {locator}", work.form));
            }
            cited.push(Cited {
                work,
                locator: citation.locator,
                sheets: sheets.unwrap_or_default(),
            });
        }
        (
            cited,
            unknown
                .into_iter()
                .map(|detail| Finding::new(Kind::UnknownCitation, detail, sentence))
                .collect(),
        )
    }

    /// A figure, name or quotation that the plan does not itself supply.
    fn particular(&self, claim: &str) -> Option<String> {
        let names = text::names(claim);
        let is_name = |found: &str| names.iter().any(|name| name.text.contains(found));
        // A name that most of the works use belongs to their subject, and to none of them.
        let is_common = |name: &str| {
            self.all.iter().filter(|work| mentions(work, name)).count() * 2 > self.all.len()
        };
        self.given.check(claim).findings.into_iter().find_map(|finding| match finding {
            text::Finding::Number(number) => number.contains(char::is_numeric).then_some(number),
            text::Finding::Name(name)
                if self.language.is_some() && is_name(&name) && !is_common(&name) =>
            {
                Some(name)
            }
            text::Finding::Quotation(words) => Some(words),
            _ => None,
        })
    }

    /// How a claim surely departs from all the works that it cites. Mere guesses go into the claim.
    fn compare(&self, claim: &mut Claim) -> Vec<String> {
        // Wording can be compared only within one language. In another, every sentence would seem
        // to open with a name that the source lacks.
        let is_comparable =
            claim.cited.iter().all(|cited| Some(cited.work.language) == self.language);
        let (opener, rest) = claim.text.split_once(' ').unwrap_or((&claim.text, ""));
        let is_plain = !is_comparable && opener.matches(char::is_uppercase).count() < 2;
        let text =
            if is_plain { format!("{} {rest}", opener.to_lowercase()) } else { claim.text.clone() };
        let checks: Vec<_> =
            claim.cited.iter().map(|cited| cited.work.source().check(&text)).collect();
        let Some(best) = checks.iter().max_by(|a, b| a.score.total_cmp(&b.score)) else {
            return Vec::new();
        };

        let (given, mut sure) = (self.given.check(&text).findings, Vec::new());
        for finding in &best.findings {
            let in_none = checks.iter().all(|check| check.findings.contains(finding));
            let is_veto = checks.iter().all(|check| check.vetoes.contains(finding));
            let (counts, is_sure) = match finding {
                // A count in words is usually the writer's own, as in "two proposals".
                text::Finding::Number(number) => {
                    (in_none && number.contains(char::is_numeric), is_veto)
                }
                // A review may well set the cited work against another by name.
                text::Finding::Name(name) => (
                    in_none && self.language.is_some() && given.contains(finding),
                    is_veto && !self.all.iter().any(|work| mentions(work, name)),
                ),
                text::Finding::Quotation(_) => (in_none, is_veto),
                // Stance means something only against a passage that the claim restates.
                _ => (is_comparable && best.score >= text::Check::SUPPORTED, false),
            };
            if is_sure { &mut sure } else { &mut claim.guesses }
                .extend(counts.then(|| finding.to_string()));
        }
        let code = text.split('`').skip(1).step_by(2);
        let identifiers =
            code.flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && c != '_'));
        for identifier in identifiers.filter(|identifier| identifier.len() > 2) {
            let is_new =
                !sure.iter().chain(&claim.guesses).any(|detail| detail.contains(identifier));
            if is_new && !claim.cited.iter().any(|cited| mentions(cited.work, identifier)) {
                sure.push(format!("the identifier \"{identifier}\" is not in the source"));
            }
        }
        if is_comparable && checks.iter().map(|check| check.score).sum::<f64>() < LEAST_COVER {
            claim.guesses.push("hardly any of its wording is in the cited work".to_owned());
        }
        sure
    }
}

/// A model's own way of citing, which no bibliography backs.
fn stray_references(sentence: &str, cited: &[Cited]) -> impl Iterator<Item = Finding> {
    let stray = pattern!(
        r"\B\[(?:\\\^\w+|[1-9]\d?|\\@[^\]]+)\]|\(\p{Lu}[^()]{1,40}[ ,] ?(?:19|20)\d\d[a-z]?\)|https?://\S+"
    );
    let rest: String = marks::without(sentence).split('`').step_by(2).collect();
    let in_source = |found: &str| {
        found.len() > 6 && cited.iter().any(|c| mentions(c.work, found.trim_end_matches('.')))
    };
    let found =
        stray.find_iter(&rest).map(|found| found.as_str()).filter(|found| !in_source(found));
    let details: Vec<_> = found.map(|found| format!("{found} is not a citation by key")).collect();
    details.into_iter().map(move |detail| Finding::new(Kind::UnknownCitation, detail, sentence))
}

fn mentions(work: &Work, words: &str) -> bool {
    let mut texts =
        work.passages.iter().flat_map(|p| [&p.text, &p.heading].into_iter().chain(&p.example));
    texts.any(|text| text.contains(words)) || contains_folded(&work.description(), words)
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
        let checker = Checker {
            works: works.iter().collect(),
            all: &works,
            references: BTreeMap::new(),
            language: Some(language),
            given: Source::in_language(language, "Tides in Europe"),
        };
        let examined = checker.prose(text, if is_frame { Voice::Frame } else { Voice::Body });
        let guesses = examined.claims.iter().flat_map(|claim| &claim.guesses).map(|_| Unfaithful);
        examined.findings.iter().map(|finding| finding.kind).chain(guesses).collect()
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
