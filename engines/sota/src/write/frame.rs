//! What stands round the sections: the introduction and the matrix.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::examine::{Coverage, Finding};

pub const MOST_ROWS: usize = 20;
pub const EMPTY_CELL: &str = "—";

#[derive(Default)]
pub struct Frame {
    pub introduction: String,
    pub matrix: String,
    pub headings: Option<Headings>,
    pub findings: Vec<Finding>,
    pub coverage: Coverage,
    /// Why there is no introduction and no matrix.
    pub failure: Option<String>,
}

/// The report's fixed headings, for a language that is not built in.
#[derive(Deserialize, JsonSchema)]
pub struct Headings {
    pub state_of_the_art: String,
    pub introduction: String,
    pub comparison_matrix: String,
    pub approach: String,
    #[serde(default)]
    pub disagreements_and_gaps: String,
    pub references: String,
}

/// A pipe table of Markdown cells. Pandoc takes the columns' widths from the dashes.
pub fn table(header: &[String], rows: &[Vec<String>]) -> String {
    let dashes = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.get(column)).chain(header.get(column));
        let longest = cells.flat_map(|cell| cell.split(' ')).map(|word| word.chars().count()).max();
        "-".repeat(longest.unwrap_or(0).clamp(if column == 0 { 15 } else { 6 }, 20) + 4)
    };
    let rule = format!("|{}|", (0..header.len()).map(dashes).collect::<Vec<_>>().join("|"));
    let lines = [line(header), rule].into_iter().chain(rows.iter().map(|row| line(row)));
    lines.collect::<Vec<_>>().join("\n")
}

/// One row of such a table.
pub fn line(cells: &[String]) -> String {
    let cells: Vec<_> = cells.iter().map(|cell| in_cell(cell)).collect();
    format!("| {} |", cells.join(" | "))
}

pub fn in_cell(text: &str) -> String {
    text.replace("\\|", "|").replace('|', "\\|")
}
