//! The built-in HTML export: one page that needs no other file and runs nothing.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use substrate::{document::web_address, text::escape_html};

use super::STYLE;

/// `panels` is the HTML that citations open.
pub fn page(markdown: &str, language: &str, panels: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_SMART_PUNCTUATION;
    let (mut events, mut closers) = (Vec::new(), Vec::new());
    let (mut headings, mut heading) = (Vec::<String>::new(), None);
    let raw = |html: String| Event::InlineHtml(html.into());
    for event in Parser::new_ext(markdown, options) {
        if let (Some(heading), Event::Text(text) | Event::Code(text)) = (&mut heading, &event) {
            *heading = format!("{heading}{}", escape_html(text));
        }
        events.push(match event {
            Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
            Event::Start(Tag::Heading { level, classes, attrs, .. })
                if level <= HeadingLevel::H2 =>
            {
                heading = Some(String::new());
                Event::Start(Tag::Heading {
                    level,
                    id: Some(format!("part-{}", headings.len()).into()),
                    classes,
                    attrs,
                })
            }
            Event::End(TagEnd::Heading(_)) => {
                headings.extend(heading.take());
                event
            }
            Event::Start(Tag::Link { dest_url, .. }) => {
                let (open, close) = link(&dest_url);
                closers.push(close);
                raw(open)
            }
            Event::End(TagEnd::Link) => raw(closers.pop().unwrap_or_default().to_owned()),
            other => other,
        });
    }
    let mut body = String::new();
    pulldown_cmark::html::push_html(&mut body, events.into_iter());
    let items = headings
        .iter()
        .enumerate()
        .skip(1)
        .map(|(at, text)| format!("<li><a href=\"#part-{at}\">{text}</a></li>"));
    let body = body
        .replacen("</h1>", &format!("</h1>\n<nav><ul>{}</ul></nav>", items.collect::<String>()), 1)
        .replace("<table>", "<div class=\"wide\"><table>")
        .replace("</table>", "</table></div>");
    format!(
        "<!doctype html>\n<html lang=\"{language}\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>{}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n{body}{panels}</body>\n</html>\n",
        headings.first().map_or("", String::as_str),
    )
}

/// The tags round a link's text. Only citations and web addresses lead anywhere.
fn link(target: &str) -> (String, &'static str) {
    let number = |prefix| target.strip_prefix(prefix)?.parse::<u32>().ok();
    if number("#ref-").or(number("#passage-")).is_some() {
        (format!("<sup><a href=\"{target}\">"), "</a></sup>")
    } else if let Some(number) = number("#entry-") {
        (format!("<span id=\"ref-{number}\">"), "</span>")
    } else if target == "#ref-" {
        ("<sup>".to_owned(), "</sup>")
    } else if let Some(address) = web_address(target) {
        (format!("<a href=\"{}\">", escape_html(&address)), "</a>")
    } else {
        (String::new(), "")
    }
}
