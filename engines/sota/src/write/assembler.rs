//! The `assembler` role: the introduction and the matrix, from the finished sections.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::{
    ErrorKind, Locked, Result,
    model::{Prompt, Request, estimate_tokens, fence},
    text::{one_line, word_count},
};

use super::{
    checks::{self, Checker, Finding, Kind},
    drafts::{EXTRACTIVE, Section},
    extract, synthesizer, tidy,
};
use crate::{
    cite::scan,
    plan::Checked,
    text::{escape, shorten},
    wording,
};

pub const ROLE: &str = "assembler";
pub const MOST_ROWS: usize = 20;
const FEWEST_ROWS: usize = 8;
pub const EMPTY_CELL: &str = "—";

const ASSEMBLER: Prompt = Prompt::new("assembler.md", include_str!("../../prompts/assembler.md"));

/// What stands round the sections.
#[derive(Default)]
pub struct Frame {
    pub introduction: String,
    pub matrix: String,
    pub headings: Option<Headings>,
    pub findings: Vec<Finding>,
    /// Why there is no introduction and no matrix.
    pub failure: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Assembly {
    /// Markdown paragraphs.
    introduction: String,
    columns: Vec<String>,
    rows: Vec<Row>,
    headings: Option<Headings>,
}

#[derive(Deserialize, JsonSchema)]
struct Row {
    approach: String,
    works: Vec<String>,
    cells: Vec<String>,
}

/// The report's fixed headings, for a language that is not built in.
#[derive(Deserialize, JsonSchema)]
pub struct Headings {
    pub state_of_the_art: String,
    pub introduction: String,
    pub comparison_matrix: String,
    pub approach: String,
    pub references: String,
}

/// Phase 2. An unusable reply is recorded in the frame; an outage is an error.
pub fn frame(cx: &Locked, checked: &Checked, sections: &[Section]) -> Result<Frame> {
    if cx.model_for(ROLE).is_none() || sections.iter().all(|section| section.writer == EXTRACTIVE) {
        return Ok(extract::frame(checked, sections));
    }
    let assembler = Assembler::new(checked, sections);
    let first = match cx.ask_checked(&assembler.request(cx, "Write them.")?, |r| assembler.read(r))
    {
        Err(error) if error.kind() == ErrorKind::BadItem => {
            return Ok(Frame { failure: Some(error.to_string()), ..Frame::default() });
        }
        answer => answer?,
    };
    if first.value.findings.is_empty() {
        return Ok(first.value);
    }
    let again = synthesizer::corrections(cx, &first.text, &first.value.findings)?;
    match cx.ask_checked(&assembler.request(cx, &again)?.tries(1), |reply| assembler.read(reply)) {
        Ok(second) if second.value.findings.len() <= first.value.findings.len() => Ok(second.value),
        Err(error) if error.kind() != ErrorKind::BadItem => Err(error),
        _ => Ok(first.value),
    }
}

struct Assembler<'a> {
    checked: &'a Checked,
    sections: &'a [Section],
    /// The forms that each section cites.
    cited: Vec<BTreeSet<&'a str>>,
    works: usize,
    years: String,
    checker: Checker<'a>,
}

impl<'a> Assembler<'a> {
    fn new(checked: &'a Checked, sections: &'a [Section]) -> Self {
        let cited: Vec<BTreeSet<_>> = sections
            .iter()
            .map(|section| {
                checked
                    .cited_in(section.text().unwrap_or_default())
                    .map(|w| w.form.as_str())
                    .collect()
            })
            .collect();
        let is_cited = |form: &str| cited.iter().any(|forms| forms.contains(form));
        let works: Vec<_> = checked.works.iter().filter(|work| is_cited(&work.form)).collect();
        let years: BTreeSet<_> = works.iter().filter_map(|work| work.details.year()).collect();
        let years = match (years.first(), years.last()) {
            (Some(first), Some(last)) if first < last => format!(", dated from {first} to {last}"),
            _ => String::new(),
        };
        // The introduction may use the scope, and name what the titles and the sections name.
        let titles: Vec<_> = works.iter().map(|work| work.title()).collect();
        let texts = sections.iter().filter_map(Section::text);
        let names = texts.flat_map(substrate::text::names).map(|name| name.text);
        let names =
            names.filter(|name| !name.contains(char::is_numeric)).collect::<Vec<_>>().join(", ");
        let titles = titles.join(". ").replace(char::is_numeric, "");
        let given =
            format!("{} works{years}. Section 1, 2, 3, 4, 5, 6, 7. {titles}. {names}", works.len());
        Self {
            checked,
            sections,
            cited,
            works: works.len(),
            years,
            checker: Checker::new(checked, works, &given),
        }
    }

    fn fewest_rows(&self) -> usize {
        FEWEST_ROWS.min(self.works)
    }

    fn request(&self, cx: &Locked, task: &str) -> Result<Request> {
        let plan = &self.checked.plan;
        let headings = match crate::wording::language(&plan.language) {
            Some(_) => "Set `headings` to null.",
            None => "In `headings`, give each key's words in the chapter's language.",
        };
        let rows = format!("{} to {MOST_ROWS}", self.fewest_rows());
        let system = cx.prompt(
            &ASSEMBLER,
            &[
                ("topic", &plan.topic),
                ("language", &plan.language),
                ("works", &self.works.to_string()),
                ("years", &self.years),
                ("rows", &rows),
                ("headings", headings),
            ],
        )?;
        let request =
            Request::new(plan.place.slug(), ROLE, task).system(system).max_output_tokens(6_000);
        let room = cx.room(&request)?.saturating_sub(500);
        let fits = |&words: &usize| estimate_tokens(&self.material(words)) <= room;
        Ok(match [usize::MAX, 500, 300].into_iter().find(fits).unwrap_or(150) {
            usize::MAX => request.shared(self.material(usize::MAX)),
            words => request
                .shared(self.material(words))
                .left_out(format!("all but {words} words of each section")),
        })
    }

    /// The works and the sections, each cut to `words` if it is longer.
    fn material(&self, words: usize) -> String {
        let works =
            self.checked.works.iter().filter(|work| self.checker.work(&work.form).is_some());
        let works = works.map(|work| {
            let status = work.details.status.as_ref().map(|status| format!(" ({status})"));
            format!("[{}] {}{}\n", work.form, work.title(), status.unwrap_or_default())
        });
        let dimensions = (1..).zip(&self.checked.plan.dimensions).zip(self.sections);
        let sections = dimensions.map(|((number, dimension), section)| {
            let text = section.text().unwrap_or("(This section could not be written.)");
            let text =
                if word_count(text) > words { shorten(text, words) } else { text.to_owned() };
            fence(
                &format!("Section {number}"),
                &format!("{}\nAxis: {}\n\n{text}", dimension.name, dimension.axis),
            )
        });
        let blocks =
            std::iter::once(fence("The cited works", &works.collect::<String>())).chain(sections);
        blocks.collect::<Vec<_>>().join("\n\n")
    }

    fn read(&self, assembly: Assembly) -> Result<Frame, String> {
        let width = self.sections.len();
        if assembly.columns.len() != width
            || assembly.rows.iter().any(|row| row.cells.len() != width)
        {
            return Err(format!("`columns` and every row's `cells` need exactly {width} items"));
        }
        let introduction = tidy::prose(&assembly.introduction);
        let introduction =
            substrate::pattern!(r"(?m)^### .*\n*").replace_all(&introduction, "").into_owned();
        let mut findings = self.checker.prose(&introduction, true);
        // The sentence that gives the scope speaks of all the works, and cites none.
        let is_scope =
            |sentence: &str| sentence.split(' ').any(|word| word == self.works.to_string());
        findings.retain(|finding| finding.kind != Kind::Uncited || !is_scope(&finding.sentence));
        let rows: Vec<_> =
            assembly.rows.iter().filter_map(|row| self.row(row, &mut findings)).collect();
        if introduction.is_empty() || rows.is_empty() {
            return Err(
                "it needs an introduction, and rows whose `works` are the keys given".to_owned()
            );
        }
        if !(self.fewest_rows()..=MOST_ROWS).contains(&rows.len()) {
            let detail = format!(
                "the matrix has {} rows, not {} to {MOST_ROWS}",
                rows.len(),
                self.fewest_rows()
            );
            findings.push(Finding::new(Kind::Shape, detail, ""));
        }
        for header in assembly.columns.iter().filter(|header| word_count(header) > 3) {
            findings.push(Finding::new(
                Kind::Shape,
                "a column's header needs one or two words",
                header,
            ));
        }
        let language = &self.checked.plan.language;
        let headings = assembly.headings.filter(|_| crate::wording::language(language).is_none());
        let corner =
            headings.as_ref().map_or(wording::of(language).approach, |given| &given.approach);
        let header = std::iter::once(corner).chain(assembly.columns.iter().map(String::as_str));
        let mut matrix =
            table(&header.map(escape).collect::<Vec<_>>(), &rows[..rows.len().min(MOST_ROWS)]);
        if headings.is_none() && rows.iter().flatten().any(|cell| cell == EMPTY_CELL) {
            matrix += &format!("\n\n{}", wording::of(language).legend);
        }
        Ok(Frame { introduction, matrix, headings, findings, failure: None })
    }

    /// A row's cells. One that no section backs is emptied, and a row with no known work is dropped.
    fn row(&self, row: &Row, findings: &mut Vec<Finding>) -> Option<Vec<String>> {
        let cell = |text: &str| tidy::inline(&checks::without_citations(&one_line(text)));
        let mut forms = Vec::new();
        for key in row.works.iter().flat_map(|keys| keys.split(';')) {
            let key = key.trim_matches(['[', ']', ' ']);
            let form = scan::forms(&format!("[{key}]")).pop().unwrap_or_default();
            match self.checker.work(&form) {
                Some(work) => forms.push(work.form.as_str()),
                None => {
                    let detail = format!("[{key}] is not one of the keys given, and was left out");
                    findings.push(Finding::new(Kind::UnknownCitation, detail, &row.approach));
                }
            }
        }
        let mut cells = vec![format!("{} [{}]", cell(&row.approach), forms.join("; "))];
        for (text, cited) in row.cells.iter().zip(&self.cited) {
            let is_backed = forms.iter().any(|form| cited.contains(form));
            findings.extend(checks::prescriptive(text));
            cells.push(
                Some(cell(text))
                    .filter(|text| is_backed && !text.is_empty())
                    .unwrap_or(EMPTY_CELL.into()),
            );
        }
        (!forms.is_empty()).then_some(cells)
    }
}

/// A pipe table of Markdown cells. Pandoc takes the columns' widths from the dashes.
pub fn table(header: &[String], rows: &[Vec<String>]) -> String {
    let line = |cells: &[String]| {
        let cells: Vec<_> =
            cells.iter().map(|cell| cell.replace("\\|", "|").replace('|', "\\|")).collect();
        format!("| {} |", cells.join(" | "))
    };
    let dashes = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.get(column)).chain(header.get(column));
        let longest = cells.flat_map(|cell| cell.split(' ')).map(|word| word.chars().count()).max();
        "-".repeat(longest.unwrap_or(0).clamp(if column == 0 { 15 } else { 6 }, 20) + 4)
    };
    let rule = format!("|{}|", (0..header.len()).map(dashes).collect::<Vec<_>>().join("|"));
    let lines = [line(header), rule].into_iter().chain(rows.iter().map(|row| line(row)));
    lines.collect::<Vec<_>>().join("\n")
}
