//! The words by which a Quotable is known in stored fingerprints.
//!
//! They are a stored format, and must never change. So they are read here, apart from the text
//! that is shown, which may come to differ: `10<sup>6</sup>` is shown as 10⁶ and known as `106`.

use std::collections::HashSet;

use pulldown_cmark::{BrokenLink, CowStr, Event, LinkType, Options, Parser, Tag, TagEnd};
use unicode_normalization::UnicodeNormalization;

use crate::pattern;
use crate::text::prose::numbered_markers;
use crate::text::{fold_lower, is_in, is_raised};

/// Stands for a marker until the spaces and commas around it are settled.
const MARKER: &str = "\0";

/// For one line of Markdown, in a paper with these link `labels` that may cite by `numbered`
/// markers. `None` if it has no words.
pub(super) fn of(line: &str, numbered: bool, labels: &HashSet<String>) -> Option<String> {
    let defined = |link: BrokenLink<'_>| {
        let label = link.reference.to_lowercase();
        let cites = link.link_type == LinkType::Shortcut && label.parse::<u32>().is_ok();
        (!cites && labels.contains(&label)).then(|| (CowStr::from(""), CowStr::from("")))
    };
    let (mut text, mut prose) = (String::new(), String::new());
    let mut flush = |prose: &mut String, next: &str| {
        let (prose, mut from) = (std::mem::take(prose).replace(MARKER, ""), 0);
        for (range, _) in numbered_markers(&prose).filter(|_| numbered) {
            text.extend([&prose[from..range.start], MARKER]);
            from = range.end;
        }
        text.extend([&prose[from..], next]);
    };
    let line = format!("x {line}");
    let options = Options::ENABLE_OLD_FOOTNOTES | Options::ENABLE_TABLES;
    for event in Parser::new_with_broken_link_callback(&line, options, Some(defined)) {
        match event {
            Event::Text(words) => prose += &words,
            Event::Code(code) => flush(&mut prose, &code.replace(MARKER, "")),
            Event::FootnoteReference(_) => flush(&mut prose, MARKER),
            Event::Html(html) | Event::InlineHtml(html) => prose += untagged(&html),
            Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link | TagEnd::Image) => {}
            Event::Start(Tag::List(_)) | Event::SoftBreak | Event::HardBreak | Event::End(_) => {
                prose.push(' ')
            }
            _ => {}
        }
    }
    flush(&mut prose, "");
    let runs = pattern!(r"[ \t]*\(\x00(?:[ ,;]*\x00)*\)|[ \t]*\x00(?:[ ,;]*\x00)*");
    let words = runs.replace_all(&text, |run: &regex::Captures<'_>| {
        let rest = run.get(0).map_or("", |run| &text[run.end()..]);
        if rest.starts_with(char::is_alphanumeric) { " " } else { "" }
    });
    let words = words.get(1..)?.replace(|c: char| c.is_control() && !c.is_ascii_whitespace(), "");
    let level = |c: char| if is_raised(c) { c.nfkc().next().unwrap_or(c) } else { c };
    let words: String = words.chars().map(level).collect();
    words.contains(char::is_alphanumeric).then(|| fold_lower(&words))
}

fn untagged(tag: &str) -> &str {
    const INLINE: &str = "a abbr b cite code em i img ins kbd mark small span strong sub sup u";
    const BLOCK: &str = "blockquote br details div hr li ol p summary table td th tr ul";
    let mut names =
        tag.trim_start_matches(['<', '/']).split(|c: char| c.is_whitespace() || "/>".contains(c));
    match names.next().unwrap_or_default() {
        name if is_in(BLOCK, name) => " ",
        name if is_in(INLINE, name) || tag.starts_with("<!--") => "",
        _ => tag,
    }
}
