//! A page's blocks written as Markdown, which is how it is stored and shown to models.

use crate::text::prose::builder::GAP;
use crate::text::prose::{Block, Kind, Marker, Prose, Span, Style};
use crate::text::{code_block, escape_markdown};

/// Markdown that reads back as the same blocks.
pub(crate) fn to_markdown(prose: &Prose) -> String {
    let (mut out, mut rows) = (String::new(), 0);
    let mut blocks = prose.blocks.iter().peekable();
    let mut indents: Vec<usize> = Vec::new();
    while let Some(block) = blocks.next() {
        let is_item = matches!(block.kind, Kind::Item(_));
        indents.truncate(block.depth - usize::from(is_item && block.depth > 0));
        let margin =
            if block.quoted { "> " } else { "" }.to_owned() + &" ".repeat(indents.iter().sum());
        let text = match &block.kind {
            Kind::Heading(level) => format!("{} {}", "#".repeat(*level), inline(block)),
            Kind::Item(number) => {
                let bullet = number.map_or("- ".to_owned(), |n| format!("{}. ", n % 1_000_000));
                indents.push(bullet.len());
                bullet + &inline(block)
            }
            Kind::Code(_) => code_block(&block.text),
            Kind::Rule => "***".to_owned(),
            Kind::Cell { .. } => {
                let (mut cells, mut last) = (vec![inline(block)], &block.kind);
                let goes_on = |next: &Kind| matches!(next, Kind::Cell { column: 1.., .. });
                while let Some(next) = blocks.next_if(|it| goes_on(&it.kind) || it.kind == *last) {
                    cells.push(inline(next));
                    last = &next.kind;
                }
                // A row of another width starts a table, since cells beyond the head's are lost.
                let is_head = std::mem::replace(&mut rows, cells.len()) != cells.len();
                out.truncate(out.len() - usize::from(!is_head));
                let rule =
                    if is_head { format!("\n|{}", "---|".repeat(rows)) } else { String::new() };
                format!("| {} |{rule}", cells.join(" | "))
            }
            Kind::Paragraph | Kind::Footnote(_) => inline(block),
        };
        rows *= usize::from(matches!(block.kind, Kind::Cell { .. }));
        text.lines().for_each(|line| out.extend([&margin, line, "\n"]));
        out.push('\n');
    }
    out
}

/// A block's text with its code, links, bold words, pictures, gaps and markers.
fn inline(block: &Block) -> String {
    let text = &block.text;
    let mut marks: Vec<_> = (block.markers.iter())
        .map(|Marker { at, id }| {
            (*at..*at, format!("[^{}]", id.replace(['[', ']', '\\', '|'], "")))
        })
        .collect();
    for Span { range, style } in &block.spans {
        let is_apart = !text[..range.start].ends_with(char::is_alphanumeric)
            && !text[range.end..].starts_with(char::is_alphanumeric);
        let words = &text[range.clone()];
        let written = match style {
            Style::Code if !words.contains('`') => format!("`{words}`"),
            Style::Strong if is_apart => format!("**{}**", escape_markdown(words)),
            Style::Link(to) if !words.contains(']') && !text[..range.start].ends_with('!') => {
                let escape = |to: String, c: char| to.replace(c, &format!("%{:02X}", u32::from(c)));
                format!(
                    "[{}]({})",
                    escape_markdown(words),
                    " \n()<>{}|\\".chars().fold(to.clone(), escape)
                )
            }
            Style::Image => "![]()".to_owned(),
            Style::Gap => GAP.to_string(),
            _ => continue,
        };
        marks.push((range.clone(), written));
    }
    marks.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut out, mut from) = (String::new(), 0);
    let plain = |out: &mut String, words: &str| {
        // After a marker, these would make a link or a definition of it.
        out.extend((out.ends_with(']') && words.starts_with(['(', ':'])).then_some('\\'));
        *out += &escape_markdown(words);
    };
    for (range, written) in marks {
        if range.start >= from || range.is_empty() {
            plain(&mut out, text.get(from..range.start).unwrap_or_default());
            out += &written;
            from = from.max(range.end);
        }
    }
    plain(&mut out, &text[from..]);
    out
}
