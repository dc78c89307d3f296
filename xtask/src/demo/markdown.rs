//! The engines' Markdown as HTML that loads nothing, runs nothing and links nowhere.

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd, html};

fn parser(markdown: &str) -> Parser<'_> {
    let options = Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_OLD_FOOTNOTES
        | Options::ENABLE_TABLES
        | Options::ENABLE_GFM;
    Parser::new_ext(markdown, options)
}

/// Its headings go two levels down, to stand under the page's own.
pub fn to_html(markdown: &str) -> String {
    let lower = |level| HeadingLevel::try_from(level as usize + 2).unwrap_or(HeadingLevel::H6);
    let events = parser(markdown).flat_map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => vec![Event::Text(text)],
        Event::Start(Tag::Link { .. } | Tag::Image { .. })
        | Event::End(TagEnd::Link | TagEnd::Image) => Vec::new(),
        Event::FootnoteReference(id) => {
            vec![Event::Start(Tag::Superscript), Event::Text(id), Event::End(TagEnd::Superscript)]
        }
        Event::Start(Tag::FootnoteDefinition(id)) => {
            vec![Event::Html("<div class=\"reference\">".into()), Event::Text(id)]
        }
        Event::End(TagEnd::FootnoteDefinition) => vec![Event::Html("</div>".into())],
        Event::Start(Tag::Heading { level, id, classes, attrs }) => {
            vec![Event::Start(Tag::Heading { level: lower(level), id, classes, attrs })]
        }
        Event::End(TagEnd::Heading(level)) => vec![Event::End(TagEnd::Heading(lower(level)))],
        event => vec![event],
    });
    let mut page = String::new();
    html::push_html(&mut page, events);
    page
}

/// The title of each second-level heading, and the Markdown under it.
pub fn sections(markdown: &str) -> Vec<(&str, &str)> {
    let headings = parser(markdown).into_offset_iter().filter_map(|(event, place)| {
        matches!(event, Event::Start(Tag::Heading { level: HeadingLevel::H2, .. })).then_some(place)
    });
    let headings: Vec<_> = headings.collect();
    let ends = headings.iter().skip(1).map(|next| next.start).chain([markdown.len()]);
    let sections = headings.iter().zip(ends).map(|(heading, end)| {
        (markdown[heading.clone()].trim_start_matches('#').trim(), &markdown[heading.end..end])
    });
    sections.collect()
}

/// The words of the first paragraph, list item or code block of a kind.
pub fn first(markdown: &str, is_wanted: fn(&Tag) -> bool) -> String {
    let mut events = parser(markdown);
    let end = events.find_map(|event| match event {
        Event::Start(tag) if is_wanted(&tag) => Some(tag.to_end()),
        _ => None,
    });
    let inside = events.take_while(|event| !matches!(event, Event::End(tag) if Some(*tag) == end));
    let words = inside.filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) => Some(text.into_string()),
        Event::SoftBreak | Event::HardBreak => Some(" ".to_owned()),
        _ => None,
    });
    words.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_from_a_source_or_a_model_stays_text() {
        let markdown = "---\na: b\n---\n# T\n\n<script>x</script>\n\n\
                        ![i](http://127.0.0.1/i.png) [l](javascript:x) <b>c</b>[^\"><i>]\n";
        let html = to_html(markdown);
        assert!(html.starts_with("<h3>T</h3>"), "{html}");
        assert!(["<script", "<img", "<a", "<b>", "<i>"].iter().all(|tag| !html.contains(tag)));
    }

    #[test]
    fn a_heading_inside_a_post_opens_no_section() {
        let note = "# T\n\n## X\n\n```\n## not one\n```\n\n## Y\nlast";
        assert_eq!(sections(note), [("X", "\n```\n## not one\n```\n\n"), ("Y", "last")]);
        assert_eq!(first(note, |tag| matches!(tag, Tag::CodeBlock(_))), "## not one\n");
    }
}
