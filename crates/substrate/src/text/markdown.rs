//! Markdown as a reader sees it: no markup, citation markers or control characters, and otherwise verbatim.

use std::collections::HashSet;

use pulldown_cmark::{BrokenLink, CowStr, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::words::is_in;
use crate::pattern;

/// The text on one line, without markup or footnote markers.
pub fn display_text(markdown: &str) -> String {
    Dialect::default().render(markdown.trim()).text
}

/// What the rest of a document says about how to read one piece of it.
#[derive(Default)]
pub(crate) struct Dialect {
    /// `[1]` and `[2, 5]` are citation markers.
    pub numbered: bool,
    /// The labels of its link definitions, in lower case.
    pub labels: HashSet<String>,
}

/// Display text, and what was taken out of it.
#[derive(Default)]
pub(crate) struct Rendered {
    pub text: String,
    /// The ids of the citation markers; those that stand together form one group.
    pub cited: Vec<Vec<String>>,
    /// The target of the first link.
    pub link: Option<String>,
    pub code: bool,
}

/// Stands for a marker until the spaces and commas around it are settled.
const MARKER: char = '\0';

impl Rendered {
    fn cite(&mut self, ids: Vec<String>) {
        let stacked = self.text.trim_end_matches([' ', ',', ';']).ends_with(MARKER);
        match self.cited.last_mut() {
            Some(group) if stacked => group.extend(ids),
            _ => self.cited.push(ids),
        }
        self.text.push(MARKER);
    }
}

impl Dialect {
    /// Renders one line, in which a leading `#`, `>` or `2024.` is only text.
    pub fn inline(&self, line: &str) -> Rendered {
        let mut rendered = self.render(&format!("x {line}"));
        rendered.text = rendered.text.get(1..).unwrap_or("").trim().to_owned();
        rendered
    }

    pub fn render(&self, markdown: &str) -> Rendered {
        let defined = |link: BrokenLink<'_>| {
            let label = link.reference.to_lowercase();
            let cites = link.link_type == LinkType::Shortcut && label.parse::<u32>().is_ok();
            (!cites && self.labels.contains(&label)).then(|| (CowStr::from(""), CowStr::from("")))
        };
        // Strikethrough stays off: in prose, a tilde means "about".
        let options = Options::ENABLE_OLD_FOOTNOTES | Options::ENABLE_TABLES;
        let mut out = Rendered::default();
        let mut prose = String::new();
        for event in Parser::new_with_broken_link_callback(markdown, options, Some(defined)) {
            match event {
                Event::Text(text) => prose.push_str(&text),
                Event::Code(code) => {
                    self.flush(&mut prose, &mut out);
                    out.text.extend(code.chars().filter(|c| *c != MARKER));
                    out.code = true;
                }
                Event::FootnoteReference(id) => {
                    self.flush(&mut prose, &mut out);
                    out.cite(vec![id.into_string()]);
                }
                Event::Html(html) | Event::InlineHtml(html) => prose.push_str(&without_tags(&html)),
                Event::Start(Tag::Link { dest_url, .. }) if dest_url.starts_with("http") => {
                    out.link.get_or_insert(dest_url.into_string());
                }
                Event::Start(Tag::List(_)) | Event::SoftBreak | Event::HardBreak => prose.push(' '),
                Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image) => {}
                Event::End(_) => prose.push(' '),
                _ => {}
            }
        }
        self.flush(&mut prose, &mut out);
        out.text = tidy(&out.text);
        out
    }

    fn flush(&self, prose: &mut String, out: &mut Rendered) {
        let mut from = 0;
        prose.retain(|c| c != MARKER);
        if self.numbered {
            for (range, ids) in numbered_markers(prose) {
                out.text.push_str(&prose[from..range.start]);
                out.cite(ids);
                from = range.end;
            }
        }
        out.text.push_str(&prose[from..]);
        prose.clear();
    }
}

/// Each `[3]`, `[2, 5]` or `[2-4]` with the ids it cites. `[0, 1024]` is not a marker.
pub(crate) fn numbered_markers(
    text: &str,
) -> impl Iterator<Item = (std::ops::Range<usize>, Vec<String>)> {
    let markers = pattern!(r"\[([1-9][0-9]{0,2}(?: ?[,;–-] ?[1-9][0-9]{0,2})*)\]");
    markers.captures_iter(text).filter_map(|found| {
        let mut ids = Vec::new();
        for part in found[1].split([',', ';']) {
            let (first, last) = part.split_once(['-', '–']).unwrap_or((part, part));
            let (first, last): (u32, u32) = (first.trim().parse().ok()?, last.trim().parse().ok()?);
            last.checked_sub(first).filter(|span| *span < 20)?;
            ids.extend((first..=last).map(|id| id.to_string()));
        }
        Some((found.get(0)?.range(), ids))
    })
}

/// Drops comments and real HTML tags. `<slug>` and `Vec<T>` are text.
fn without_tags(html: &str) -> String {
    const INLINE: &str = "a abbr b cite code em i img ins kbd mark small span strong sub sup u";
    const BLOCK: &str = "blockquote br details div hr li ol p summary table td th tr ul";
    let tags = pattern!(r"(?s)<!--.*?-->|</?([a-z]+)(?:\s[^<>]*)?/?>");
    let replace = |tag: &regex::Captures<'_>| match tag.get(1).map(|name| name.as_str()) {
        Some(name) if is_in(BLOCK, name) => " ".to_owned(),
        Some(name) if !is_in(INLINE, name) => tag[0].to_owned(),
        _ => String::new(),
    };
    tags.replace_all(html, replace).into_owned()
}

/// Removes each run of markers with the spaces, commas and brackets that were there for it.
fn tidy(text: &str) -> String {
    let runs = pattern!(r"[ \t]*\(\x00(?:[ ,;]*\x00)*\)|[ \t]*\x00(?:[ ,;]*\x00)*");
    let text = runs.replace_all(text, |run: &regex::Captures<'_>| {
        let rest = run.get(0).map_or("", |run| &text[run.end()..]);
        if rest.starts_with(char::is_alphanumeric) { " " } else { "" }
    });
    let text = text.replace(|c: char| c.is_control() && !c.is_ascii_whitespace(), "");
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_goes_and_the_rest_is_verbatim() {
        for (markdown, text) in [
            ("**$4B[^1] left**, *fast*.[^2] [^a-b]", "$4B left, fast."),
            ("Tides [^1], [^2] rise ([^3]), then fall [^4].", "Tides rise, then fall."),
            (
                "See [the map](https://x.org/a_(b)) or <https://y.org>.",
                "See the map or https://y.org.",
            ),
            ("`a[^1] * b` — 2× → § € ≈ \"so\" -- it's", "a[^1] * b — 2× → § € ≈ \"so\" -- it's"),
            ("~40 boats (~5 sank) cost $3 or $4", "~40 boats (~5 sank) cost $3 or $4"),
            ("R&amp;D<br>in <b>Vec<T></b><!-- x --> of <slug>", "R&D in Vec<T> of <slug>"),
            ("# Title\n\n- one\n  - two\n\n> snake_case\\*", "Title one two snake_case*"),
        ] {
            assert_eq!(display_text(markdown), text);
        }
    }

    #[test]
    fn a_document_may_have_numbered_markers_and_link_labels() {
        let dialect = Dialect { numbered: true, labels: ["map".into()].into() };
        let line = dialect.inline("1984. [It][map] spans [0, 1024] `a[1]`[2][4-5], so [7, 9].");
        assert_eq!(line.text, "1984. It spans [0, 1024] a[1], so.");
        assert_eq!(line.cited, [&["2", "4", "5"][..], &["7", "9"]]);
    }
}
