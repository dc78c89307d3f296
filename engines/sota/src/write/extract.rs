//! The evidence map, written without a model: each work's most relevant passage, quoted.

use std::collections::BTreeSet;

use substrate::{
    pattern,
    text::{Language, Ranker, is_self_contained, word_count},
};

use super::{
    assembler::{self, EMPTY_CELL, Frame, MOST_ROWS},
    drafts::{Outcome, Section, Task},
};
use crate::{
    cite::bibliography::standing,
    plan::{Checked, Dimension, Plan},
    text::{escape, shorten},
    wording::{self, fill},
    work::{Passage, Work, passage::reads_as_prose},
};

/// The length of a quotation that can be read at a glance and still say something.
const WORDS: std::ops::RangeInclusive<usize> = 18..=70;

/// A work in which this share of the passages treats a dimension has it as a main subject.
const CENTRAL: f64 = 0.2;

pub fn section(plan: &Plan, task: &Task) -> Outcome {
    let wording = wording::of(&plan.language);
    let quoted = task.works.iter().filter_map(|&work| {
        Some((work, share(work, task.dimension), best_quotation(work, task.dimension)?))
    });
    let mut quoted: Vec<_> = quoted.collect();
    if quoted.is_empty() {
        return Outcome::Failed(
            "no passage of its sources has the words of its name, axis or terms".into(),
        );
    }
    quoted.sort_by(|a, b| b.1.total_cmp(&a.1));
    let axis = escape(task.dimension.axis.trim_end_matches('.'));
    let mut blocks = vec![fill(wording.map_framing, &[("axis", &axis), ("works", &quoted.len())])];
    for group in quoted.chunk_by(|a, b| (a.1 >= CENTRAL) == (b.1 >= CENTRAL)) {
        let heading =
            if group[0].1 >= CENTRAL { wording.map_at_length } else { wording.map_in_part };
        blocks.push(format!("### {heading}"));
        for (work, _, Quotation { text, passage }) in group {
            let page = passage
                .page
                .as_ref()
                .map(|page| format!(", {}", page.locator()))
                .unwrap_or_default();
            let standing =
                standing(&work.details).map(|text| format!(" ({text})")).unwrap_or_default();
            let heading = Some(&passage.heading)
                .filter(|heading| !heading.is_empty() && passage.page.is_none());
            let heading =
                heading.map(|text| format!(", § {}", escape(&text.replace(" > ", " › "))));
            blocks.push(format!(
                "**{}**{standing}{}",
                escape(&work.title()),
                heading.unwrap_or_default()
            ));
            blocks.push(format!("> “{}” [{}{page}]", escape(text), work.form));
        }
    }
    Outcome::Written { text: blocks.join("\n\n"), findings: Vec::new() }
}

/// An introduction that says what the map is, and a matrix of works against dimensions.
pub fn frame(checked: &Checked, sections: &[Section]) -> Frame {
    let (plan, wording) = (&checked.plan, wording::of(&checked.plan.language));
    let cited: Vec<Vec<_>> = sections
        .iter()
        .map(|section| checked.cited_in(section.text().unwrap_or_default()).collect())
        .collect();
    let marks = |work: &Work| -> Vec<&str> {
        let mark = |(dimension, cited): (&Dimension, &Vec<&Work>)| match cited
            .iter()
            .any(|w| w.form == work.form)
        {
            false => EMPTY_CELL,
            true if share(work, dimension) >= CENTRAL => "●",
            true => "○",
        };
        plan.dimensions.iter().zip(&cited).map(mark).collect()
    };
    let spanned = |marks: &[&str], mark: &str| marks.iter().filter(|other| **other == mark).count();
    let mut rows: Vec<_> = checked.works.iter().map(|work| (work, marks(work))).collect();
    let unquoted = rows.extract_if(.., |(_, marks)| spanned(marks, EMPTY_CELL) == marks.len());
    let mut unquoted: Vec<_> =
        unquoted.map(|(work, _)| format!("*{}*", escape(&work.title()))).collect();
    unquoted.sort();
    let works = rows.len();
    rows.sort_by_key(|(_, marks)| (spanned(marks, EMPTY_CELL), spanned(marks, "○")));
    rows.truncate(MOST_ROWS);
    rows.sort_by_key(|(_, marks)| marks.iter().position(|mark| *mark == "●").unwrap_or(usize::MAX));

    let short = |text: &str, words| escape(&shorten(&text.replace('`', ""), words));
    let names = plan.dimensions.iter().map(|dimension| short(&dimension.name, 3));
    let header: Vec<_> = std::iter::once(wording.work.to_owned()).chain(names).collect();
    let row = |(work, marks): &(&Work, Vec<&str>)| {
        let name = format!("{} [{}]", short(&work.title(), 7), work.form);
        std::iter::once(name).chain(marks.iter().map(|mark| (*mark).to_owned())).collect()
    };
    let table = assembler::table(&header, &rows.iter().map(row).collect::<Vec<_>>());
    let mut matrix = format!("{table}\n\n{}", wording.map_legend);
    if rows.len() < works {
        matrix +=
            &format!(" {}", fill(wording.map_rows, &[("rows", &rows.len()), ("works", &works)]));
    }
    let list =
        (1..).zip(&plan.dimensions).map(|(number, d)| format!("{number}. {}", escape(&d.name)));
    let mut introduction = fill(
        wording.map_introduction,
        &[
            ("works", &works),
            ("topic", &escape(&plan.topic)),
            ("count", &plan.dimensions.len()),
            ("dimensions", &list.collect::<Vec<_>>().join("\n")),
        ],
    );
    if !unquoted.is_empty() {
        introduction += "\n\n";
        introduction += &fill(wording.map_left_out, &[("titles", &unquoted.join("; "))]);
    }
    Frame { introduction, matrix, ..Frame::default() }
}

/// The phrases that say a text is on a dimension, as stems: the parts of its name, if the work
/// uses any, and otherwise its terms.
fn cues(work: &Work, dimension: &Dimension) -> Vec<Vec<String>> {
    let parts = pattern!(r",| (?:and|y) ").split(&dimension.name);
    let name: Vec<_> = parts.map(|part| work.language.terms(part)).collect();
    if work.passages.iter().any(|passage| has_cue(&passage.text, &name, work.language)) {
        return name;
    }
    dimension.terms.iter().map(|term| work.language.terms(term)).collect()
}

fn has_cue(text: &str, cues: &[Vec<String>], language: Language) -> bool {
    let terms = language.terms(text);
    cues.iter().any(|cue| !cue.is_empty() && terms.windows(cue.len()).any(|window| window == cue))
}

/// How much of a work is on a dimension: all of it, if the title says so.
fn share(work: &Work, dimension: &Dimension) -> f64 {
    let cues = cues(work, dimension);
    let prose: Vec<_> = work.passages.iter().filter(|passage| passage.is_prose).collect();
    let treating =
        prose.iter().filter(|passage| has_cue(&passage.text, &cues, work.language)).count();
    treating as f64 / prose.len().max(1) as f64
        + f64::from(has_cue(&work.title(), &cues, work.language))
}

struct Quotation<'a> {
    text: &'a str,
    passage: &'a Passage,
}

fn best_quotation<'a>(work: &'a Work, dimension: &Dimension) -> Option<Quotation<'a>> {
    let candidates: Vec<_> =
        work.opening().flat_map(|passage| quotations(passage, work.language)).collect();
    let ranker = Ranker::new(work.language, candidates.iter().map(|candidate| candidate.text));
    let query = if dimension.terms.is_empty() {
        dimension.query()
    } else {
        format!("{} {}", dimension.name, dimension.terms.join(" "))
    };
    let hits = ranker.rank(&query, 200);
    let top = hits.first()?.score;
    let cues = cues(work, dimension);
    let title: BTreeSet<_> = work.language.terms(&work.title()).into_iter().collect();
    let score = |hit: &substrate::text::Hit| {
        let quotation = &candidates[hit.index];
        let terms = work.language.terms(quotation.text);
        let on_title = title.iter().filter(|term| terms.contains(term)).count() as f64;
        let on_cue = if has_cue(quotation.text, &cues, work.language) { 1.0 } else { 0.3 };
        (0.6 + hit.score / top + 0.4 * on_title / title.len().max(1) as f64)
            * on_cue
            * quotation.worth()
    };
    let best =
        hits.iter().rev().map(|hit| (hit.index, score(hit))).max_by(|a, b| a.1.total_cmp(&b.1))?;
    candidates.into_iter().nth(best.0)
}

/// Every run of one to three whole sentences.
fn quotations(passage: &Passage, language: Language) -> Vec<Quotation<'_>> {
    let sentences = language.sentences(&passage.text);
    let runs = (1..=3).flat_map(|length| sentences.windows(length));
    let texts = runs.filter_map(|run| passage.text.get(run.first()?.start..run.last()?.end));
    let texts = texts
        .filter(|text| word_count(text) <= 2 * WORDS.end() && text.matches('`').count() % 2 == 0);
    texts.map(|text| Quotation { text, passage }).collect()
}

impl Quotation<'_> {
    /// How well it would stand alone as the work's own word on a subject.
    fn worth(&self) -> f64 {
        let claim = pattern!(
            r"(?i)\b(?:we (?:propose|present|introduce|show|find|describe|argue)|(?:this|the present) \w+ (?:proposes|introduces|presents|describes|specifies|defines|adds|shows)|proponemos|presentamos|este (?:trabajo|artículo|estudio))\b"
        );
        let summing_up = pattern!(r"(?i)abstract|summary|conclusion|resumen|conclusi");
        let leading_in = pattern!(r"(?i)introduc|motivation|rationale");
        let pointer = pattern!(
            r"(?i)\b(?:above|below|the following|this (?:example|case)|these|for example|et al)\b|https?:|§"
        );
        // What `pdftotext` leaves of mathematics and of footnote marks.
        let formula = pattern!(r"[`=+|{}\p{Greek}]|\p{L}\.\d| \p{Ll}[,.] ");
        let (text, heading) = (self.text, &self.passage.heading);
        let is_claim = claim.is_match(text);
        let is_whole = pattern!(r#"^[\p{Lu}`"“¿].*[.?!]["”)]?$"#).is_match(text);
        let factors = [
            (!WORDS.contains(&word_count(text)), 0.6),
            (!is_whole, 0.3),
            (
                !is_self_contained(text)
                    && claim.find(text).is_none_or(|found| found.start() >= 20),
                0.5,
            ),
            (pointer.is_match(text), 0.7),
            (!reads_as_prose(text), 0.4),
            (self.passage.page.is_some() && formula.is_match(text), 0.4),
            (self.passage.is_aside(), 0.5),
            (is_claim, 1.25),
            (summing_up.is_match(heading), 1.45),
            (leading_in.is_match(heading), 1.1),
        ];
        factors.into_iter().filter(|(applies, _)| *applies).map(|(_, factor)| factor).product()
    }
}
