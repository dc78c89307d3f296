//! The evidence map, written without a model: each work's most relevant passage, quoted.

use std::collections::BTreeSet;

use substrate::{
    pattern,
    text::{Language, Ranker, is_self_contained, word_count},
};

use super::{
    drafts::{Outcome, Section, Task},
    frame::{self, EMPTY_CELL, Frame, MOST_ROWS},
};
use crate::{
    cite::bibliography::standing,
    examine::Coverage,
    plan::{Checked, Dimension, Plan},
    text::{escape, shorten},
    wording::{self, Wording, fill},
    work::{Passage, Work, passage::reads_as_prose},
};

/// The length of a quotation that can be read at a glance and still say something.
const WORDS: std::ops::RangeInclusive<usize> = 18..=70;

/// A work in which this share of the passages treats a dimension has it as a main subject.
const CENTRAL: f64 = 0.2;

/// The closing section quotes no more works than this.
const MOST_ADMISSIONS: usize = 12;

pub fn section(plan: &Plan, task: &Task) -> Outcome {
    let wording = wording::of(&plan.language);
    let mut quoted: Vec<_> =
        task.works.iter().filter_map(|work| quote(work, task, wording)).collect();
    quoted.sort_by(|a, b| b.share.total_cmp(&a.share));
    let opening = match (task.is_closing(), quoted.is_empty()) {
        (false, true) => {
            return Outcome::Failed(
                "no passage of its sources has the words of its name, axis or terms".into(),
            );
        }
        (false, false) => format!("{}.", escape(task.dimension.axis.trim_end_matches(['.', '?']))),
        (true, true) => String::new(),
        (true, false) => {
            quoted.truncate(MOST_ADMISSIONS);
            wording.map_closing.to_owned()
        }
    };
    let mut blocks = vec![opening];
    for group in quoted.chunk_by(|a, b| a.heading == b.heading) {
        blocks.extend(group[0].heading.map(|heading| format!("### {heading}")));
        blocks.extend(group.iter().map(|quoted| quoted.text.clone()));
    }
    let coverage = Coverage { quoted: quoted.len(), ..Coverage::default() };
    Outcome::Written { text: blocks.join("\n\n"), findings: Vec::new(), coverage }
}

/// A work's entry in a section of the map.
pub struct Quoted {
    /// The one that it stands under.
    pub heading: Option<&'static str>,
    pub text: String,
    share: f64,
}

pub fn quote(work: &Work, task: &Task, wording: &Wording) -> Option<Quoted> {
    let (Quotation { text, passage }, share, heading) = if task.is_closing() {
        let best = best_admission(work)?;
        let worth = best.worth();
        (best, worth, None)
    } else {
        let share = share(work, &task.dimension);
        let heading = if share >= CENTRAL { wording.map_at_length } else { wording.map_in_part };
        (best_quotation(work, &task.dimension)?, share, Some(heading))
    };
    let page =
        passage.page.as_ref().map(|page| format!(", {}", page.locator())).unwrap_or_default();
    let standing = standing(&work.details).map(|text| format!(" ({text})")).unwrap_or_default();
    let place =
        Some(&passage.heading).filter(|heading| !heading.is_empty() && passage.page.is_none());
    let place = place
        .map(|text| format!(", § {}", escape(&text.replace(" > ", " › "))))
        .unwrap_or_default();
    let (title, text) = (escape(&work.title()), escape(text));
    let text = format!("**{title}**{standing}{place}\n\n> “{text}” [{}{page}]", work.form);
    Some(Quoted { heading, text, share })
}

/// A work's row in the matrix, given whether each dimension quotes it.
pub fn row(work: &Work, plan: &Plan, is_quoted: impl Fn(usize) -> bool) -> Vec<String> {
    let mark = |(at, dimension)| match is_quoted(at) {
        false => EMPTY_CELL,
        true if share(work, dimension) >= CENTRAL => "●",
        true => "○",
    };
    let name = format!("{} [{}]", short(&work.title(), 7), work.form);
    std::iter::once(name)
        .chain(plan.dimensions.iter().enumerate().map(mark).map(str::to_owned))
        .collect()
}

fn short(text: &str, words: usize) -> String {
    escape(&shorten(&text.replace('`', ""), words))
}

/// An introduction that says what the map is, and a matrix of works against dimensions.
pub fn frame(checked: &Checked, sections: &[Section]) -> Frame {
    let (plan, wording) = (&checked.plan, wording::of(&checked.plan.language));
    let cited = sections
        .iter()
        .map(|section| checked.cited_in(section.text().unwrap_or_default()).collect());
    let cited: Vec<Vec<_>> = cited.collect();
    let quoted: Vec<_> =
        checked.works.iter().filter(|w| cited.iter().flatten().any(|c| c == w)).collect();
    let mut rows: Vec<_> =
        quoted.iter().map(|work| row(work, plan, |at| cited[at].contains(work))).collect();
    let spanned = |row: &[String], mark: &str| row.iter().filter(|other| *other == mark).count();
    let works = rows.len();
    rows.sort_by_key(|row| (spanned(row, EMPTY_CELL), spanned(row, "○")));
    rows.truncate(MOST_ROWS);
    rows.sort_by_key(|row| row.iter().position(|mark| mark == "●").unwrap_or(usize::MAX));

    let names = plan.dimensions.iter().map(|dimension| short(&dimension.name, 3));
    let header: Vec<_> = std::iter::once(wording.work.to_owned()).chain(names).collect();
    let table = frame::table(&header, &rows);
    let mut matrix = format!("{table}\n\n{}", wording.map_legend);
    if rows.len() < works {
        matrix +=
            &format!(" {}", fill(wording.map_rows, &[("rows", &rows.len()), ("works", &works)]));
    }
    Frame { introduction: introduction(checked, &quoted), matrix, ..Frame::default() }
}

pub fn introduction(checked: &Checked, quoted: &[&Work]) -> String {
    let (plan, wording) = (&checked.plan, wording::of(&checked.plan.language));
    let unquoted = checked.works.iter().filter(|work| !quoted.contains(work));
    let mut unquoted: Vec<_> =
        unquoted.map(|work| format!("*{}*", escape(&work.title()))).collect();
    unquoted.sort();
    let list =
        (1..).zip(&plan.dimensions).map(|(number, d)| format!("{number}. {}", escape(&d.name)));
    let mut introduction = fill(
        wording.map_introduction,
        &[
            ("works", &quoted.len()),
            ("topic", &escape(&plan.topic)),
            ("count", &plan.dimensions.len()),
            ("dimensions", &list.collect::<Vec<_>>().join("\n")),
        ],
    );
    if !unquoted.is_empty() {
        introduction += "\n\n";
        introduction += &fill(wording.map_left_out, &[("titles", &unquoted.join("; "))]);
    }
    introduction
}

/// The phrases that say a text is on a dimension, as stems: the parts of its name, if the work
/// uses any, and otherwise its terms.
fn cues(work: &Work, dimension: &Dimension) -> Vec<Vec<String>> {
    let parts = dimension
        .name
        .split(',')
        .flat_map(|part| part.split(" and "))
        .flat_map(|part| part.split(" y "));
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
pub fn share(work: &Work, dimension: &Dimension) -> f64 {
    let cues = cues(work, dimension);
    let prose: Vec<_> = work.passages.iter().filter(|passage| passage.is_prose).collect();
    let treating =
        prose.iter().filter(|passage| has_cue(&passage.text, &cues, work.language)).count();
    treating as f64 / prose.len().max(1) as f64
        + f64::from(has_cue(&work.title(), &cues, work.language))
}

pub struct Quotation<'a> {
    pub text: &'a str,
    pub passage: &'a Passage,
}

pub fn best_quotation<'a>(work: &'a Work, dimension: &Dimension) -> Option<Quotation<'a>> {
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

/// Where the authors name a limit or an open question, outside their account of others' work.
fn best_admission(work: &Work) -> Option<Quotation<'_>> {
    let cues = wording::in_language(work.language).admissions.iter();
    let own = work.opening().filter(|passage| !passage.is_under(&["related", "relacionado"]));
    // Stems would take every "limit" for a limitation.
    let admits = |text: &str| cues.clone().any(|cue| text.to_lowercase().contains(cue));
    let all =
        own.filter(|passage| admits(&passage.text)).flat_map(|p| quotations(p, work.language));
    all.filter(|quotation| admits(quotation.text)).max_by(|a, b| a.worth().total_cmp(&b.worth()))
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
        let pointer = pattern!(
            r"(?i)\b(?:above|below|the following|this (?:example|case)|these|for example|et al)\b|https?:|§"
        );
        // What `pdftotext` leaves of mathematics and of footnote marks.
        let formula = pattern!(r"[`=+|{}\p{Greek}]|\p{L}\.\d| \p{Ll}[,.] ");
        let (text, heading) = (self.text, self.passage.heading.to_lowercase());
        let is_under = |starts: &str| starts.split(' ').any(|start| heading.contains(start));
        let is_claim = claim.is_match(text);
        let is_whole = text.starts_with(|c: char| c.is_uppercase() || "`\"“¿".contains(c))
            && text.trim_end_matches(['"', '”', ')']).ends_with(['.', '?', '!']);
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
            (is_under("abstract summary resumen conclusi"), 1.45),
            (is_under("introduc motivation rationale"), 1.1),
        ];
        factors.into_iter().filter(|(applies, _)| *applies).map(|(_, factor)| factor).product()
    }
}
