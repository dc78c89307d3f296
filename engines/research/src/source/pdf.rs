//! A PDF's text, through `pdftotext`.

use std::collections::HashSet;

use substrate::text::contains_folded;
use substrate::{View, pattern};
use unicode_normalization::UnicodeNormalization;

use super::document::{self, Format};
use super::{Source, short_line};
use crate::prose::word_count;

pub const LIMIT: u64 = 64 << 20;
/// With fewer words than this on the average page, the pages are pictures.
const LEAST_WORDS: usize = 10;

impl Source {
    /// The error says why it has no usable text.
    pub fn from_pdf(cx: &View, name: &str, bytes: Vec<u8>) -> Result<Self, String> {
        // Content order keeps columns apart and hyphens visible, but with some producers it loses spaces.
        let mut output = extract(cx, &["-raw"], &bytes)?;
        if 50 * pattern!(r"\p{L}{25,}").find_iter(&output).count() > word_count(&output) {
            output = extract(cx, &[], &bytes)?;
        }
        let (head, body) = output.split_once("<pre>").unwrap_or_default();
        let body = unescaped(body.rsplit_once("</pre>").unwrap_or_default().0);
        let words = pattern!(r"\p{L}{2,}").find_iter(&body).count();
        if words < LEAST_WORDS * body.matches('\u{c}').count().max(1) {
            return Err("the PDF has no text, as with a scan; run OCR on it".to_owned());
        }
        // A PDF's properties are often left over from a template, so the first page must agree.
        let first_page = body.split('\u{c}').next().unwrap_or_default();
        let stated = |property: &regex::Regex| {
            let value = short_line(&unescaped(&property.captures(head)?[1]));
            (value.len() > 3 && contains_folded(first_page, &value)).then_some(value)
        };
        let source = document::read(name, &running_text(&body), Format::Text, cx.now())?;
        let title = stated(pattern!(r"<title>(.*)</title>")).filter(|title| !is_imprint(title));
        let Some(title) = title else {
            return Ok(Self { title: opening_title(first_page).unwrap_or(source.title), ..source });
        };
        let source = Self { title, ..source };
        Ok(match stated(pattern!(r#"<meta name="Author" content="(.*)"/>"#)) {
            Some(author) => source.by([author]),
            None => source,
        })
    }
}

fn extract(cx: &View, flags: &[&str], bytes: &[u8]) -> Result<String, String> {
    let program =
        cx.program("pdftotext").args(flags).args(["-htmlmeta", "-enc", "UTF-8", "-", "-"]);
    let run = program.stdin(bytes).output_limit(16 << 20).output();
    let output = run.map_err(|error| error.to_string())?.stdout_if_ok().map_err(|error| {
        let state = if error.message().contains("password") { "encrypted" } else { "broken" };
        format!("the PDF is {state} ({})", error.message())
    })?;
    Ok(String::from_utf8_lossy(&output).into_owned())
}

/// A hyphen at the end of a line goes, unless the text shows that it joins two words.
fn unbroken(text: &str) -> String {
    let broken = pattern!(r"([\p{L}-]*\p{L})-\n([\p{L}-]+)");
    let rest = broken.replace_all(text, " ").to_lowercase();
    let words: HashSet<&str> = rest.split(|c: char| !c.is_alphabetic()).collect();
    let mend = |found: &regex::Captures| {
        let has = |word: &str| word.len() > 2 && words.contains(word.to_lowercase().as_str());
        let (left, right) = (&found[1], &found[2]);
        let joined = format!("{left}{right}");
        let is_compound = joined.contains('-') || !has(&joined) && has(left) && has(right);
        if is_compound { format!("{left}-{right}") } else { joined }
    };
    broken.replace_all(text, mend).into_owned()
}

/// The page's first line, and its second if that reads as more of a title and not as names.
fn opening_title(page: &str) -> Option<String> {
    let mut lines = page.lines().map(str::trim).filter(|line| line.len() > 3 && !is_imprint(line));
    let first = lines.next().filter(|line| word_count(line) <= 16 && !line.ends_with('.'))?;
    let runs_on = |second: &&str| {
        first.ends_with(':')
            || pattern!(r"\b(of|for|in|on|with|to|the|an?|and)\b")
                .is_match(first.rsplit(' ').next().unwrap_or_default())
            || pattern!(r"^(of|for|in|on|with|to|using|via) ").is_match(second)
    };
    let second = lines.next().filter(runs_on).unwrap_or_default();
    Some(short_line(&format!("{first} {second}")))
}

/// The name of a volume, which is printed on a paper's first page and is not its title.
fn is_imprint(line: &str) -> bool {
    pattern!(r"^(Proceedings|Transactions|Journal) of |©|\bc\W{1,4}[12][0-9]{3} \p{Lu}")
        .is_match(line)
}

fn unescaped(text: &str) -> String {
    [("&lt;", "<"), ("&gt;", ">"), ("&#34;", "\""), ("&quot;", "\""), ("&amp;", "&")]
        .iter()
        .fold(text.to_owned(), |text, (entity, sign)| text.replace(entity, sign))
}

/// Without ligatures, or the page numbers and breaks that fall inside sentences.
fn running_text(pages: &str) -> String {
    let text = pattern!(r"\s*(\n[0-9]{1,4}\s*)?\x0c").replace_all(pages, "\n");
    let text = pattern!(r"[\u{fb00}-\u{fb06}]")
        .replace_all(&text, |found: &regex::Captures| found[0].nfkc().collect::<String>());
    let text = unbroken(&text);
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
        let pages = "\nIt \u{fb02}ows for 6\nhours and\n\n12\n\n\u{c}then ebbs.\n\u{c}";
        assert_eq!(super::running_text(pages), "It flows for 6\nhours and\nthen ebbs.\n");
    }

    #[test]
    fn a_title_is_the_top_of_the_page_without_the_volume_or_the_authors() {
        let title = |page| super::opening_title(page).unwrap_or_default();
        assert_eq!(
            title("Proceedings of a Meeting\nTides:\nA Survey\nHarbour Board"),
            "Tides: A Survey"
        );
        assert_eq!(title("Tides of Fundy\nHarbour Board"), "Tides of Fundy");
        assert_eq!(title("The tide is out.\n"), "");
    }

    #[test]
    fn only_a_hyphen_that_breaks_a_word_is_dropped() {
        let text = "A state-\nof-the-art, long-\nrange mea-\nsure of long range.";
        assert_eq!(super::unbroken(text), "A state-of-the-art, long-range measure of long range.");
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
