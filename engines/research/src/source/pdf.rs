//! A PDF as a source: its pages become running text with headings.

use substrate::document::{Format, Pdf, is_imprint, opening_title};
use substrate::{Stamp, pattern};

use super::document::{self, from_file_name};
use super::{Source, short_line};

impl Source {
    pub fn from_pdf(name: &str, pdf: Pdf, now: Stamp) -> Result<Self, String> {
        let source = document::read(name, &running_text(&pdf.text), Format::Text, now)?;
        let title = opening_title(&pdf.text).unwrap_or_else(|| from_file_name(name));
        let title = Some(short_line(&title)).filter(|title| !title.is_empty());
        Ok(Self { title: title.unwrap_or(source.title), ..source }.with(pdf.details))
    }
}

/// Without the page numbers and breaks that fall inside sentences.
fn running_text(pages: &str) -> String {
    let text = pattern!(r"\s*(\n[0-9]{1,4}\s*)?\x0c").replace_all(pages, "\n");
    let lines: Vec<&str> = text.trim_start().lines().filter(|line| !is_imprint(line)).collect();
    let laid_out = |(at, line): (usize, &&str)| {
        let before = at.checked_sub(1).map_or("", |at| lines[at]);
        match heading(before, line, lines.get(at + 1).unwrap_or(&"")) {
            Some(words) => format!("\n{words}\n\n"),
            // A comment in a listing, which plain text would take for a heading.
            None if line.starts_with("# ") => "\n".to_owned(),
            None if line.ends_with('.') && 4 * line.len() < 3 * before.len() => {
                format!("{line}\n\n")
            }
            None => format!("{line}\n"),
        }
    };
    lines.iter().enumerate().map(laid_out).collect()
}

/// A PDF's text marks no heading, so one is a short line between whole sentences, or a usual name.
fn heading<'a>(before: &str, line: &'a str, after: &str) -> Option<&'a str> {
    let words = pattern!(r"^(?:[0-9]{1,2}(?:\.[0-9]{1,2})*\.? +)?(\p{Lu}[^.,;:=]{2,45})$");
    let words = words.captures(line)?.get(1)?.as_str();
    let is_usual =
        pattern!(r"(?i)^(abstract|introduction|conclusions?|references)$").is_match(words);
    let stands_apart = (before.is_empty() || before.ends_with('.'))
        && after.starts_with(char::is_uppercase)
        && words.split(' ').count() <= 5
        && 3 * line.len() < 2 * after.len();
    (is_usual || stands_apart).then_some(words)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_sentence_runs_on_across_a_page() {
        let pages = "\nIt flows for 6\nhours and\n\n12\n\n\u{c}then ebbs.\n\u{c}";
        assert_eq!(super::running_text(pages), "It flows for 6\nhours and\nthen ebbs.\n");
    }

    #[test]
    fn headings_are_set_apart_and_the_lines_of_a_column_are_not() {
        let page = "Tides\nAbstract\nIt ebbs.\n2.1 Neaps\nNeaps are the least tides.\nThe port of New\nYork has two.\n";
        assert_eq!(
            super::running_text(page),
            "\nTides\n\n\nAbstract\n\nIt ebbs.\n\nNeaps\n\nNeaps are the least tides.\nThe port of New\nYork has two.\n"
        );
    }
}
