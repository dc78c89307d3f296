//! The `assembler` role: the introduction and the matrix, from the finished sections.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::{
    ErrorKind, Locked, Result,
    model::{self, Prompt, Request, estimate_tokens, fence},
    text::{one_line, word_count},
};

use super::{
    frame::{self, EMPTY_CELL, Frame, Headings, MOST_ROWS},
    rounds::{self, Brief, Draft, Unusable},
    tidy,
};
use crate::{
    cite::{
        marks::{self, Id},
        scan,
    },
    examine::{Checker, Claim, Examined, Finding, Judge, Kind, Voice, prescriptive},
    plan::Checked,
    roles,
    text::{escape, shorten},
    wording,
    work::Work,
};

const FEWEST_ROWS: usize = 8;

const ASSEMBLER: Prompt = Prompt::new("assembler.md", include_str!("../../prompts/assembler.md"));

#[derive(Deserialize, JsonSchema)]
pub struct Assembly {
    /// Markdown paragraphs.
    introduction: String,
    columns: Vec<String>,
    rows: Vec<Row>,
    headings: Option<Headings>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Row {
    approach: String,
    works: Vec<String>,
    cells: Vec<String>,
}

/// An assembly whose text is safe to print.
pub struct Tidied {
    introduction: String,
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    headings: Option<Headings>,
}

/// Phase 2. An unusable reply is recorded in the frame; an outage is an error.
pub fn frame(cx: &Locked, judge: &Judge, checked: &Checked, sections: &[&str]) -> Result<Frame> {
    let briefs = [Assembler::new(checked, sections)];
    let Draft { value, examined } = match model::all(rounds::write(cx, judge, &briefs, &|| Ok(()))?)
    {
        Ok(mut drafts) => drafts.remove(0),
        Err(error) if error.kind() == ErrorKind::BadItem => {
            return Ok(Frame { failure: Some(error.to_string()), ..Frame::default() });
        }
        Err(error) => return Err(error),
    };
    let (Tidied { introduction, header, rows, headings }, wording) =
        (value, wording::of(&checked.plan.language));
    let rows = without_rejected(rows, &examined);
    let mut matrix = frame::table(&header, &rows);
    if headings.is_none() && rows.iter().flatten().any(|cell| cell == EMPTY_CELL) {
        matrix += &format!("\n\n{}", wording.legend);
    }
    let introduction = examined.flagged(&introduction, wording.unsupported);
    let Examined { mut findings, coverage, .. } = examined;
    let of_cells =
        findings.iter_mut().filter(|f| f.kind == Kind::Unsupported && f.sentence.starts_with('|'));
    of_cells.for_each(|finding| finding.detail += " The cell was left empty.");
    Ok(Frame { introduction, matrix, headings, findings, coverage, failure: None })
}

/// The rows, with each cell emptied that the judge rejected.
pub fn without_rejected(mut rows: Vec<Vec<String>>, examined: &Examined) -> Vec<Vec<String>> {
    for (row, cells) in rows.iter_mut().enumerate() {
        let rejected =
            cells.iter_mut().skip(1).enumerate().filter(|(at, _)| examined.rejects(row, *at));
        rejected.for_each(|(_, cell)| *cell = EMPTY_CELL.to_owned());
    }
    rows
}

pub struct Assembler<'a> {
    checked: &'a Checked,
    /// The text of each dimension, with works cited by name. Empty for one that failed.
    sections: &'a [&'a str],
    claims: Vec<Vec<Claim<'a>>>,
    /// Those that the sections cite.
    pub works: Vec<&'a Work>,
    /// Such as ", dated from 1990 to 1999".
    pub years: String,
    pub checker: Checker<'a>,
}

impl<'a> Assembler<'a> {
    pub fn new(checked: &'a Checked, sections: &'a [&'a str]) -> Self {
        let works: Vec<_> = checked.cited_in(&sections.join("\n\n")).collect();
        let years: BTreeSet<_> = works.iter().filter_map(|work| work.details.year()).collect();
        let years = match (years.first(), years.last()) {
            (Some(first), Some(last)) if first < last => {
                let some = if works.iter().all(|work| work.details.date.is_some()) {
                    ""
                } else {
                    " where they bear a date"
                };
                format!(", dated from {first} to {last}{some}")
            }
            _ => String::new(),
        };
        // The introduction may use the scope, and name what the titles and the sections name.
        let titles: Vec<_> = works.iter().map(|work| work.title()).collect();
        let names = sections.iter().copied().flat_map(substrate::text::names).map(|name| name.text);
        let names =
            names.filter(|name| !name.contains(char::is_numeric)).collect::<Vec<_>>().join(", ");
        let titles = titles.join(". ").replace(char::is_numeric, "");
        let given =
            format!("{} works{years}. Section 1, 2, 3, 4, 5, 6, 7. {titles}. {names}", works.len());
        let checker = Checker::new(checked, works.clone(), &given);
        let claims = sections.iter().map(|text| checker.claims(text)).collect();
        Self { checked, sections, claims, works, years, checker }
    }

    fn fewest_rows(&self) -> usize {
        FEWEST_ROWS.min(self.works.len())
    }

    /// The request with as much of the sections as fits.
    pub fn with_material(&self, cx: &Locked, request: Request) -> Result<Request> {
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
        let works = self.works.iter().map(|work| {
            let status = work.details.status.as_ref().map(|status| format!(" ({status})"));
            format!("[{}] {}{}\n", work.form, work.title(), status.unwrap_or_default())
        });
        let dimensions = (1..).zip(&self.checked.plan.dimensions).zip(self.sections);
        let sections = dimensions.map(|((number, dimension), &text)| {
            let text = if text.is_empty() { "(This section could not be written.)" } else { text };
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

    /// The rows' cells. One that no section backs is emptied, and a row with no known work is dropped.
    pub fn rows(
        &self,
        rows: &[Row],
        header: &[String],
        examined: &mut Examined<'a>,
    ) -> Result<Vec<Vec<String>>, Unusable> {
        let cell = |text: &str| frame::in_cell(&tidy::inline(&marks::without(&one_line(text))));
        let mut all = Vec::new();
        for row in rows {
            if row.cells.len() != self.sections.len() {
                return Err(Unusable::Width(self.sections.len()));
            }
            let mut works = Vec::new();
            for key in row.works.iter().flat_map(|keys| keys.split(';')) {
                let key = key.trim_matches(['[', ']', ' ']);
                let form = scan::forms(&format!("[{key}]")).pop().unwrap_or_default();
                match self.checker.work(&Id::Form(form)) {
                    Some(work) => works.push(work),
                    None => {
                        let detail =
                            format!("[{key}] is not one of the keys given, and was left out");
                        examined.findings.push(Finding::new(
                            Kind::UnknownCitation,
                            detail,
                            &row.approach,
                        ));
                    }
                }
            }
            let forms: Vec<_> = works.iter().map(|work| work.form.as_str()).collect();
            let mut cells = vec![format!("{} [{}]", cell(&row.approach), forms.join("; "))];
            for (text, claims) in row.cells.iter().zip(&self.claims) {
                let is_backed =
                    claims.iter().flat_map(|claim| &claim.cited).any(|c| works.contains(&c.work));
                examined.findings.extend(prescriptive(text));
                cells.push(
                    Some(cell(text))
                        .filter(|text| is_backed && !text.is_empty())
                        .unwrap_or(EMPTY_CELL.into()),
                );
            }
            if !works.is_empty() {
                let (line, plan) = (frame::line(&cells), &self.checked.plan);
                examined.extend(self.checker.row(
                    &line,
                    all.len(),
                    header,
                    &cells,
                    plan,
                    &self.claims,
                ));
                all.push(cells);
            }
        }
        Ok(all)
    }
}

impl<'a> Brief<'a> for Assembler<'a> {
    type Reply = Assembly;
    type Value = Tidied;

    fn request(&self, cx: &Locked, task: &str) -> Result<Request> {
        let plan = &self.checked.plan;
        let headings = match wording::language(&plan.language) {
            Some(_) => "Set `headings` to null.",
            None => "In `headings`, give each key's words in the chapter's language.",
        };
        let values = [
            ("topic", &*plan.subject()),
            ("language", &plan.language),
            ("works", &self.works.len().to_string()),
            ("years", &self.years),
            ("rows", &format!("{} to {MOST_ROWS}", self.fewest_rows())),
            ("headings", headings),
        ];
        let request = Request::new(plan.place.slug(), roles::ASSEMBLER, task);
        self.with_material(
            cx,
            request.system(cx.prompt(&ASSEMBLER, &values)?).max_output_tokens(6_000),
        )
    }

    fn read(&self, assembly: Assembly) -> Result<Draft<'a, Tidied>, Unusable> {
        if assembly.columns.len() != self.sections.len() {
            return Err(Unusable::Width(self.sections.len()));
        }
        let introduction = tidy::prose(&assembly.introduction);
        let paragraphs = introduction.split("\n\n").filter(|block| !block.starts_with("### "));
        let introduction = paragraphs.collect::<Vec<_>>().join("\n\n");
        let mut examined = self.checker.prose(&introduction, Voice::Frame);
        // The sentence that gives the scope speaks of all the works, and cites none.
        let is_scope =
            |sentence: &str| sentence.split(' ').any(|word| word == self.works.len().to_string());
        examined
            .findings
            .retain(|finding| finding.kind != Kind::Uncited || !is_scope(&finding.sentence));

        let language = &self.checked.plan.language;
        let headings = assembly.headings.filter(|_| wording::language(language).is_none());
        let corner =
            headings.as_ref().map_or(wording::of(language).approach, |given| &given.approach);
        let header = std::iter::once(corner).chain(assembly.columns.iter().map(String::as_str));
        let header: Vec<_> = header.map(escape).collect();
        let rows = self.rows(
            &assembly.rows[..assembly.rows.len().min(MOST_ROWS)],
            &header,
            &mut examined,
        )?;
        if introduction.is_empty() || rows.is_empty() {
            return Err(Unusable::Empty);
        }
        if rows.len() < self.fewest_rows() || assembly.rows.len() > MOST_ROWS {
            let detail = format!("the matrix needs {} to {MOST_ROWS} rows", self.fewest_rows());
            examined.findings.push(Finding::new(Kind::Shape, detail, ""));
        }
        let long = assembly.columns.iter().filter(|header| word_count(header) > 3);
        examined.findings.extend(
            long.map(|h| Finding::new(Kind::Shape, "a column's header needs one or two words", h)),
        );
        Ok(Draft { value: Tidied { introduction, header, rows, headings }, examined })
    }
}
