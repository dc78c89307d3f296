//! `table`: a row for each work under the user's own columns, with a quotation behind each cell.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use substrate::{
    Context, Error, ErrorKind, Event, Locked, Reply, Result, count,
    model::{self, Prompt, Request, fence},
    say,
    text::{contains_folded, one_line, word_count},
};

use crate::{
    config::Config,
    edition::Edition,
    events::Logged,
    examine::{Claim, Coverage, Examined, Exhibit, Finding, Judge, Kind, judge},
    paths::{companion, shown},
    plan::{Checked, Dimension, Plan, file::PlanFile},
    reviews, roles,
    text::escape,
    wording,
    work::{Passage, Work},
    write::{
        drafts::Task,
        evidence::{self, Evidence},
        extract, frame, has_writer,
        rounds::{self, Brief, Draft, Unusable},
    },
};

const PROMPT: Prompt = Prompt::new("tabulator.md", include_str!("../prompts/tabulator.md"));
/// How much of a work its row is filled from: so much for each column, and once more.
const TOKENS_FOR_A_COLUMN: usize = 2_000;

#[derive(clap::Args)]
pub struct Flags {
    /// What to find in each work, such as "sample size"
    #[arg(value_name = "COLUMN", required = true, num_args = 1..=12)]
    columns: Vec<String>,
    /// The plan whose works are the rows; it may be left out when only one fits
    #[arg(long, value_name = "SLUG")]
    plan: Option<String>,
    /// Go on without a judge that has failed its controls
    #[arg(long)]
    force: bool,
}

#[derive(Serialize)]
struct Cell {
    value: String,
    quotation: String,
    /// Its page, or else its heading.
    place: String,
}

type Row = Vec<Option<Cell>>;

pub fn run(cx: &Context, config: &Config, flags: &Flags) -> Result<Reply> {
    let columns: Vec<_> = flags.columns.iter().map(|column| one_line(column)).collect();
    if columns.iter().any(|column| !column.contains(char::is_alphanumeric)) {
        return Err(Error::usage("a column has no words")
            .hint("name each: `sota table \"sample size\" method`"));
    }
    let place = reviews::choose(cx, flags.plan.as_deref(), |_| true)?;
    let checked = Checked::as_it_is(cx, PlanFile::read(&place)?.plan()?)?;
    let (plan, unit, cx) = (&checked.plan, format!("{}-table", place.slug()), &cx.lock()?);
    let mut works: Vec<_> = checked.works.iter().collect();
    works.sort_by_key(|work| work.form.to_lowercase());

    judge::reopen(cx, &place, flags.force)?;
    let (judge, mut coverage) = (Judge::new(cx, &place, config)?, Coverage::default());
    let rows = if has_writer(cx) {
        let briefs = works.iter().map(|work| Tabulator::new(cx, &checked, &unit, work, &columns));
        filled(cx, &judge, &briefs.collect::<Result<Vec<_>>>()?, &mut coverage)?
    } else {
        let rows: Vec<Row> = works
            .iter()
            .map(|work| columns.iter().map(|column| quoted(work, column)).collect())
            .collect();
        coverage.quoted = rows.iter().flatten().flatten().count();
        rows
    };

    let paths = ["table.md", "table.csv"].map(|ending| companion(&plan.destination, ending));
    let texts = [markdown(plan, &columns, &works, &rows), csv(&columns, &works, &rows)];
    let cells = rows.iter().flatten().flatten().count();
    let size = format!(
        "{}, {cells} of {} filled",
        count(rows.len(), "work"),
        count(rows.len() * columns.len(), "cell")
    );
    let mut edition = Edition::of(cx, &place)?;
    let kept = cx.update(|change| {
        let mut kept = String::new();
        for (path, text) in paths.iter().zip(&texts) {
            let copy = edition.write(change, &place, path, text.as_bytes(), cx.now())?;
            kept.extend(copy.map(|copy| format!(" Your version is kept as {}.", shown(&copy))));
        }
        edition.save(change, &place)?;
        change.log(Event::new(
            Logged::Tabulated,
            place.slug(),
            format!("{}: {size}", columns.join("; ")),
        ));
        judge.finish(change)?;
        model::finish_calls(change, &unit).map(|()| kept)
    })?;
    let rows = works
        .iter()
        .zip(&rows)
        .map(|(work, cells)| json!({"citation": work.form, "key": work.key, "cells": cells}));
    let json = json!({
        "markdown": paths[0].to_string_lossy(), "csv": paths[1].to_string_lossy(),
        "columns": columns, "rows": rows.collect::<Vec<_>>(), "checked": coverage.json(),
    });
    Reply::new(
        format!("Wrote {} and {}: {size}.{kept}\n{coverage}", shown(&paths[0]), shown(&paths[1])),
        &json,
    )
}

impl Cell {
    fn new(value: &str, quotation: &str, passage: &Passage) -> Self {
        let heading =
            || Some(passage.place()).filter(|_| !passage.heading.is_empty()).unwrap_or_default();
        let place = passage.page.as_ref().map_or_else(heading, |page| page.locator());
        Self { value: one_line(value), quotation: one_line(quotation), place }
    }
}

/// Without a model, a cell is the work's best sentence that has the column's words.
fn quoted(work: &Work, column: &str) -> Option<Cell> {
    let dimension = Dimension {
        name: column.to_owned(),
        terms: vec![column.to_owned()],
        ..Dimension::default()
    };
    let found = extract::best_quotation(work, &dimension)?;
    let (wanted, terms) = (work.language.terms(column), work.language.terms(found.text));
    let has_most =
        wanted.iter().filter(|term| terms.contains(term)).count() * 3 >= wanted.len() * 2;
    has_most.then(|| Cell::new(&format!("“{}”", found.text), found.text, found.passage))
}

/// Each brief's row. What the checks still object to is left empty, and named.
fn filled(
    cx: &Locked,
    judge: &Judge,
    briefs: &[Tabulator],
    coverage: &mut Coverage,
) -> Result<Vec<Row>> {
    let drafts = rounds::write(cx, judge, briefs, &|| Ok(()))?.into_iter().zip(briefs).map(
        |(draft, brief)| match draft {
            Err(error) if error.kind() == ErrorKind::BadItem => {
                let examined = Examined {
                    findings: vec![Finding::new(Kind::Shape, error.message(), "")],
                    ..Examined::default()
                };
                Ok(Draft { value: brief.columns.iter().map(|_| None).collect(), examined })
            }
            draft => draft,
        },
    );
    let rows = model::all(drafts.collect())?.into_iter().zip(briefs).map(
        |(Draft { value, examined }, brief)| {
            examined.findings.iter().for_each(|finding| {
                say(format!("Left empty for {}: {}", brief.work.form, finding.detail))
            });
            coverage.add(&examined.coverage);
            value
                .into_iter()
                .enumerate()
                .map(|(at, cell)| cell.filter(|_| !examined.rejects(0, at)))
                .collect()
        },
    );
    Ok(rows.collect())
}

#[derive(Deserialize, JsonSchema)]
struct Cells {
    /// One for each column, in order.
    cells: Vec<Said>,
}

#[derive(Deserialize, JsonSchema)]
struct Said {
    quotation: String,
    value: String,
}

struct Tabulator<'a> {
    plan: &'a Plan,
    unit: &'a str,
    work: &'a Work,
    columns: &'a [String],
    evidence: Evidence,
}

impl<'a> Tabulator<'a> {
    fn new(
        cx: &Locked,
        checked: &'a Checked,
        unit: &'a str,
        work: &'a Work,
        columns: &'a [String],
    ) -> Result<Self> {
        let mut brief =
            Self { plan: &checked.plan, unit, work, columns, evidence: Evidence::default() };
        let room = rounds::room(cx, &brief.request(cx, "")?)?
            .min(TOKENS_FOR_A_COLUMN * (columns.len() + 1));
        let dimension = Dimension { terms: columns.to_vec(), ..Dimension::default() };
        brief.evidence = evidence::gather(&Task::new(checked, dimension, vec![work], None), room);
        Ok(brief)
    }
}

impl<'a> Brief<'a> for Tabulator<'a> {
    type Reply = Cells;
    type Value = Row;

    fn request(&self, cx: &Locked, task: &str) -> Result<Request> {
        let columns: String = (1..)
            .zip(self.columns)
            .map(|(number, column)| format!("{number}. {column}\n"))
            .collect();
        let request = Request::new(
            self.unit,
            roles::SYNTHESIZER,
            format!("{}\n\n{task}", fence("The columns", &columns)),
        )
        .system(cx.prompt(
            &PROMPT,
            &[("topic", &self.plan.subject()), ("language", &self.plan.language)],
        )?)
        .shared(&self.evidence.text);
        let request = request.about(self.plan.place.slug()).label(&self.work.form);
        Ok(self.evidence.left_out.iter().fold(request, Request::left_out))
    }

    fn read(&self, Cells { cells }: Cells) -> Result<Draft<'a, Row>, Unusable> {
        if cells.len() != self.columns.len() {
            return Err(Unusable::Width(self.columns.len()));
        }
        let (work, mut examined) = (self.work, Examined::default());
        let cell = |(at, (Said { value, quotation }, column)): (usize, (Said, &String))| {
            let quotation = Some(quotation.trim_matches(['“', '”', '"', '…', ' ']))
                .filter(|_| value.contains(char::is_alphanumeric))?;
            let found = work
                .passages
                .iter()
                .find(|p| word_count(quotation) > 2 && contains_folded(&p.text, quotation));
            let Some(passage) = found else {
                let detail = format!(
                    "the quotation for “{column}” is not a clause of the work, word for word"
                );
                examined.findings.push(Finding::new(Kind::Unfaithful, detail, quotation));
                return None;
            };
            let (text, evidence) = (
                format!("This work, under “{column}”: “{value}”."),
                vec![
                    vec![Exhibit { work, passage }],
                    Exhibit::all(work, work.backing(&value, 2, |_| true)),
                ],
            );
            examined.claims.push(Claim::of_cell("", text, (0, at), &[work], evidence));
            Some(Cell::new(&value, quotation, passage))
        };
        let value = cells.into_iter().zip(self.columns).enumerate().map(cell).collect();
        Ok(Draft { value, examined })
    }
}

fn markdown(plan: &Plan, columns: &[String], works: &[&Work], rows: &[Row]) -> String {
    let placed = |text: &str, cell: &Cell| match cell.place.as_str() {
        "" => escape(text),
        place => escape(&format!("{text} ({place})")),
    };
    let header =
        [wording::of(&plan.language).work].into_iter().chain(columns.iter().map(String::as_str));
    let (mut lines, mut quotations) = (Vec::new(), String::new());
    for (work, row) in works.iter().zip(rows) {
        let cells = row.iter().map(|cell| {
            cell.as_ref().map_or(frame::EMPTY_CELL.to_owned(), |cell| placed(&cell.value, cell))
        });
        lines.push([escape(&work.form)].into_iter().chain(cells).collect());
        let filled =
            columns.iter().zip(row).filter_map(|(column, cell)| Some((column, cell.as_ref()?)));
        let items = filled.map(|(column, cell)| {
            format!(
                "\n- **{}**: {}",
                escape(column),
                placed(&format!("“{}”", cell.quotation), cell)
            )
        });
        quotations += &format!(
            "\n## {} — {}\n{}\n",
            escape(&work.form),
            escape(&work.title()),
            items.collect::<String>()
        );
    }
    let table = frame::table(&header.map(escape).collect::<Vec<_>>(), &lines);
    format!(
        "---\ntype: sota-artifact\nphase: table\n---\n\n# {}\n\n{table}\n{quotations}",
        escape(&plan.topic)
    )
}

/// With the mark by which a spreadsheet knows UTF-8, and no field that it would take for a formula.
fn csv(columns: &[String], works: &[&Work], rows: &[Row]) -> String {
    let field = |text: String| {
        let is_formula = text.starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
        format!("\"{}{}\"", if is_formula { "'" } else { "" }, text.replace('"', "\"\""))
    };
    let line =
        |fields: Vec<String>| fields.into_iter().map(field).collect::<Vec<_>>().join(",") + "\r\n";
    let names = columns
        .iter()
        .flat_map(|column| ["", ": quotation", ": page"].map(|part| format!("{column}{part}")));
    let header = ["work", "key", "title"].map(str::to_owned).into_iter().chain(names).collect();
    let lines = works.iter().zip(rows).map(|(work, row)| {
        let cells = row.iter().flat_map(|cell| match cell {
            Some(Cell { value, quotation, place }) => [value, quotation, place].map(String::clone),
            None => Default::default(),
        });
        line([work.form.clone(), work.key.clone(), work.title()].into_iter().chain(cells).collect())
    });
    format!("\u{feff}{}{}", line(header), lines.collect::<String>())
}
