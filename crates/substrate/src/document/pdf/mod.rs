//! PDFs, read by their layout: poppler gives each word's box, and `tesseract` those of a scan.

mod blocks;
mod hyphens;
mod lines;
mod margins;
#[cfg(test)]
mod tests;
mod title_page;

use std::time::Duration;

pub use blocks::is_word;
use blocks::{Block, Body, Kind};
use hyphens::Spelling;
use lines::{Layout, Sheet};
use serde::{Deserialize, Serialize};

use super::{details::Details, error::ReadError};
use crate::{
    system::child::{self, Ending, Program},
    text::{escape_markdown, is_unspaced},
};

/// With fewer words than this on the average page, the pages are pictures.
const LEAST_WORDS: usize = 5;
/// A page of a scan takes seconds.
const MOST_SCANNED: usize = 100;
/// A word's box takes about a hundred bytes, so this is a million words.
const BOXES_LIMIT: usize = 96 << 20;

#[derive(Serialize, Deserialize)]
pub struct Pdf {
    /// Markdown. Captions and footnotes are block quotes.
    pub text: String,
    pub pages: Vec<PageStart>,
    pub details: Details,
    /// All that the opening pages show.
    pub title_page: String,
    /// The entries of its reference list.
    pub references: Vec<String>,
}

/// Where a page of a PDF begins in its text. A sentence belongs to the page on which it starts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PageStart {
    /// The byte offset.
    pub at: usize,
    /// Its place in the file, from 1.
    pub sheet: usize,
    /// The number that it bears, if the document prints any.
    pub printed: Option<String>,
}

type Programs<'a> = &'a dyn Fn(&str) -> Program;

impl Pdf {
    pub fn read(program: Programs, bytes: &[u8]) -> Result<Self, ReadError> {
        let mut layout = boxes(program, bytes)?;
        if !has_text(&layout) {
            if child::locate("tesseract").is_err() || layout.sheets.len() > MOST_SCANNED {
                return Err(ReadError::Scan);
            }
            for (number, sheet) in (1..).zip(&mut layout.sheets) {
                *sheet = recognise(program, bytes, number)?;
            }
        }
        if has_text(&layout) { Ok(Self::of(layout)) } else { Err(ReadError::Scan) }
    }

    fn of(mut layout: Layout) -> Self {
        let opening = layout.sheets.iter().take(3).flat_map(|sheet| &sheet.lines);
        let title_page =
            opening.take(130).map(|line| format!("{}\n", line.spelled(true))).collect();
        let margins = margins::take(&mut layout.sheets);
        let body = Body::of(&layout.sheets);
        let lines = layout.sheets.iter().flat_map(|sheet| &sheet.lines);
        let spelling = Spelling::of(lines.map(|line| line.text.as_str()));
        let details = title_page::take(&mut layout, &margins, &body, &spelling);

        let (mut text, mut pages, mut references) = (String::new(), Vec::new(), Vec::new());
        for block in blocks::read(&layout.sheets, &body, &spelling) {
            if block.kind == Kind::Reference {
                references.push(block.text);
                continue;
            }
            let (sheet, printed) = (block.sheet + 1, margins[block.sheet].printed.clone());
            if pages.last().is_none_or(|last: &PageStart| last.sheet != sheet) {
                pages.push(PageStart { at: text.len(), sheet, printed });
            }
            text += &(markdown(&block) + "\n\n");
        }
        Self { text, pages, details, title_page, references }
    }
}

fn markdown(Block { kind, text, .. }: &Block) -> String {
    match kind {
        Kind::Heading(level) => {
            format!("{} {}", "#".repeat(1 + level.min(&5)), escape_markdown(text))
        }
        Kind::Item => format!("- {}", escape_markdown(text)),
        Kind::Aside => format!("> {}", escape_markdown(text)),
        Kind::Paragraph | Kind::Reference => escape_markdown(text),
        Kind::Table => {
            let width = text.lines().map(|row| row.split('\t').count()).max().unwrap_or(1);
            let row = |row: &str| {
                let cells =
                    row.split('\t').map(escape_markdown).chain(std::iter::repeat(String::new()));
                format!("| {} |", cells.take(width).collect::<Vec<_>>().join(" | "))
            };
            let mut rows: Vec<_> = text.lines().map(row).collect();
            rows.insert(1, format!("|{}", "---|".repeat(width)));
            rows.join("\n")
        }
    }
}

fn has_text(layout: &Layout) -> bool {
    let words = layout.sheets.iter().flat_map(|sheet| &sheet.lines).flat_map(|line| &line.words);
    let weight = |text: &str| usize::from(is_word(text)).max(text.matches(is_unspaced).count());
    words.map(|word| weight(&word.text)).sum::<usize>() >= LEAST_WORDS * layout.sheets.len().max(1)
}

fn boxes(program: Programs, pdf: &[u8]) -> Result<Layout, ReadError> {
    let pdftotext = program("pdftotext").args(["-raw", "-bbox", "-enc", "UTF-8", "-", "-"]);
    let finished = pdftotext.stdin(pdf).output_limit(BOXES_LIMIT).output()?;
    if let Ending::Overflowed(_) = finished.ending {
        return Err(ReadError::TooMuchText);
    }
    let xhtml =
        finished.stdout_if_ok().map_err(|cause| match cause.message().contains("password") {
            true => ReadError::Encrypted(cause),
            false => ReadError::Broken(cause),
        })?;
    Ok(Layout::parse(&String::from_utf8_lossy(&xhtml)))
}

/// One sheet of a scan, at four pixels to the point.
fn recognise(program: Programs, pdf: &[u8], sheet: usize) -> Result<Sheet, ReadError> {
    let sheet = sheet.to_string();
    let flags = ["-gray", "-scale-to", "3168", "-f", &sheet, "-l", &sheet, "-"];
    let picture = program("pdftoppm").args(flags).stdin(pdf).run()?;
    let tesseract = program("tesseract").args(["-", "-", "--dpi", "288", "tsv"]);
    let tesseract = tesseract.env("OMP_THREAD_LIMIT", "1").timeout(Duration::from_secs(180));
    Ok(Sheet::scanned(&String::from_utf8_lossy(&tesseract.stdin(picture).run()?)))
}
