//! Markdown, and the HTML inside it, as elements for the builder.

use std::cell::LazyCell;

use pulldown_cmark::{self as cmark, CodeBlockKind, CowStr, Event, LinkType, Parser, Tag};

use super::builder::{BLOCKS, Builder, VOID};
use super::site::{self, Rewritten};
use super::{Options, Prose};
use crate::pattern;
use crate::text::plain::is_in;

pub(super) fn read(markdown: &str, options: &Options) -> Prose {
    let plain = Rewritten::new(markdown, options.mdx);
    let source = plain.text.as_str();
    let defined = |link: cmark::BrokenLink<'_>| {
        let is_defined = options.labels.contains(&link.reference.to_lowercase());
        is_defined.then(|| (CowStr::from(""), CowStr::from("")))
    };
    let parser = Parser::new_with_broken_link_callback(source, site::SYNTAX, Some(defined));
    let closed = LazyCell::new(|| site::closed_tags(source));
    let mut out = Builder::new(options);
    // The elements that Markdown's own syntax has opened, and the HTML block under way.
    let (mut open, mut block) = (Vec::new(), String::new());
    for (event, range) in parser.into_offset_iter() {
        out.at = plain.origin(range.start)..plain.origin(range.end);
        let (before, written, after) =
            (&source[..range.start], &source[range.clone()], &source[range.end..]);
        match event {
            Event::Start(Tag::HtmlBlock) => {}
            Event::Html(line) => block += &line,
            Event::End(cmark::TagEnd::HtmlBlock) => {
                html(&mut out, &std::mem::take(&mut block), &|name| closed.contains(name));
            }
            Event::InlineHtml(tag) => html(&mut out, &tag, &|name| closed.contains(name)),
            // In "5~10 or 20~30", a tilde strikes nothing out.
            Event::Start(Tag::Strikethrough)
                if !written.starts_with("~~")
                    && (before.ends_with(char::is_alphanumeric)
                        || after.starts_with(char::is_alphanumeric)) =>
            {
                out.text("~");
                open.push("~");
            }
            // `[1]` cites, even where `[1]: https://…` makes a link of it.
            Event::Start(Tag::Link {
                link_type: LinkType::Shortcut | LinkType::Reference, ..
            }) if options.numbered && !written.contains(char::is_alphabetic) => {
                out.text(written);
                out.open("template", &|_| None);
                open.push("template");
            }
            Event::Start(tag) => {
                let (name, value) = element(&tag, open.last() == Some(&"thead"));
                if name == "template" {
                    out.open("img", &|_| None);
                }
                let attribute =
                    |key: &str| value.clone().filter(|_| is_in("href id lang start", key));
                out.open(name, &attribute);
                open.push(name);
            }
            Event::End(_) => match open.pop() {
                Some("~") => out.text("~"),
                name => out.close(name.unwrap_or_default()),
            },
            Event::Text(text) if before.ends_with('\\') && text.starts_with('[') => {
                out.text("[");
                // Converters write a citation as `\[1\]`; `\[1]` is how one is kept from being one.
                let inside =
                    source[range.start + 1..].trim_start_matches(|c| !"[]\\\n".contains(c));
                if !inside.starts_with('\\') {
                    out.seal();
                }
                out.text(&text[1..]);
            }
            Event::Text(text) => out.text(&text),
            Event::Code(code) => {
                out.open("code", &|_| None);
                out.text(code.trim());
                out.close("code");
            }
            Event::FootnoteReference(id) => out.mark(vec![id.into_string()]),
            Event::SoftBreak => out.text("\n"),
            Event::HardBreak => out.text(" "),
            Event::Rule => out.open("hr", &|_| None),
            _ => {}
        }
    }
    out.finish()
}

/// The element that a piece of Markdown becomes, and the value of its one attribute.
fn element(tag: &Tag<'_>, in_head: bool) -> (&'static str, Option<String>) {
    match tag {
        Tag::Heading { level, .. } => {
            (["h1", "h2", "h3", "h4", "h5", "h6"][*level as usize - 1], None)
        }
        Tag::BlockQuote(_) => ("blockquote", None),
        Tag::CodeBlock(CodeBlockKind::Fenced(info)) => ("pre", Some(info.to_string())),
        Tag::CodeBlock(_) => ("pre", None),
        Tag::List(Some(first)) => ("ol", Some(first.to_string())),
        Tag::List(None) => ("ul", None),
        Tag::Item => ("li", None),
        Tag::FootnoteDefinition(id) => ("footnote", Some(id.to_string())),
        Tag::Table(_) => ("table", None),
        Tag::TableHead => ("thead", None),
        Tag::TableRow => ("tr", None),
        Tag::TableCell => (if in_head { "th" } else { "td" }, None),
        Tag::Emphasis => ("em", None),
        Tag::Strong => ("strong", None),
        Tag::Strikethrough => ("del", None),
        Tag::Link { dest_url, .. } => ("a", Some(dest_url.to_string())),
        // The page shows the picture and not its description.
        Tag::Image { .. } => ("template", None),
        _ => ("p", None),
    }
}

/// Reads tags, entities and the text between them. `<slug>` and `Vec<T>` are text, since nothing
/// closes them.
fn html(out: &mut Builder, html: &str, is_closed: &dyn Fn(&str) -> bool) {
    let pieces = pattern!(
        r#"<!--(?s:.*?)(?:-->|\z)|<[!?][^<>]*>|&#?[A-Za-z0-9]+;|</?[A-Za-z][A-Za-z0-9:-]*(?:\s(?:='[^']*'|"[^"]*"|[^<>"])*)?/?>"#
    );
    let mut from = 0;
    for piece in pieces.find_iter(html) {
        out.text(&html[from..piece.start()]);
        from = piece.end();
        let tag = piece.as_str();
        let inner = tag.trim_start_matches(['<', '/']);
        let name = inner.split(|c: char| c.is_whitespace() || "/>".contains(c)).next();
        let name = name.unwrap_or_default().to_ascii_lowercase();
        if tag.starts_with('&') {
            for event in Parser::new(tag) {
                if let Event::Text(text) = event {
                    out.text(&text);
                }
            }
        } else if tag.starts_with("</") {
            out.close(&name);
        } else if is_closed(&name)
            || is_in(VOID, &name)
            || is_in("b em font i small span strong u", &name)
            || is_in(BLOCKS, &name)
            || tag.contains('=')
        {
            out.open(&name, &|key| attribute(tag, key));
            if tag.ends_with("/>") {
                out.close(&name);
            }
        } else if !name.starts_with(['!', '?']) && !tag.ends_with("/>") {
            out.text(tag);
        }
    }
    out.text(&html[from..]);
}

fn attribute(tag: &str, key: &str) -> Option<String> {
    let attributes = pattern!(r#"\s([A-Za-z-]+)(?:\s*=\s*("[^"]*"|'[^']*'|[^\s>]+))?"#);
    let found = attributes.captures_iter(tag).find(|found| found[1].eq_ignore_ascii_case(key))?;
    Some(found.get(2).map_or("", |value| value.as_str().trim_matches(['"', '\''])).to_owned())
}
