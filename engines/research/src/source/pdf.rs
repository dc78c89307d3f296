//! A PDF's text, through `pdftotext`.

use substrate::text::contains_folded;
use substrate::{View, pattern};
use unicode_normalization::UnicodeNormalization;

use super::document::{self, Format};
use super::{Source, short_line};

pub const LIMIT: u64 = 64 << 20;
/// With fewer words than this on the average page, the pages are pictures.
const LEAST_WORDS: usize = 10;

impl Source {
    /// The error says why it has no usable text.
    pub fn from_pdf(cx: &View, name: &str, bytes: Vec<u8>) -> Result<Self, String> {
        let program = cx.program("pdftotext").args(["-htmlmeta", "-enc", "UTF-8", "-", "-"]);
        let run = program.stdin(bytes).output_limit(16 << 20).output();
        let output = run.map_err(|error| error.to_string())?.stdout_if_ok().map_err(|error| {
            let state = if error.message().contains("password") { "encrypted" } else { "broken" };
            format!("the PDF is {state} ({})", error.message())
        })?;
        let output = String::from_utf8_lossy(&output);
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
        let title = stated(pattern!(r"<title>(.*)</title>"));
        let source = Self { title: title.unwrap_or(source.title), ..source };
        Ok(match stated(pattern!(r#"<meta name="Author" content="(.*)"/>"#)) {
            Some(author) => source.by([author]),
            None => source,
        })
    }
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
    text.trim_start().to_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_sentence_runs_on_across_a_page() {
        let pages = "\nIt \u{fb02}ows for 6\nhours and\n\n12\n\n\u{c}then ebbs.\n\u{c}";
        assert_eq!(super::running_text(pages), "It flows for 6\nhours and\nthen ebbs.\n");
    }
}
