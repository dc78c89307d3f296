//! Turns Markdown events into [`Prose`].

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, TextMergeWithOffset};
use substrate::pattern;

use super::{Block, Heading, Kind, Prose};

pub(super) fn prose(body: &str) -> Prose {
    // The old footnote syntax also reports markers that have no definition.
    let options =
        Options::ENABLE_OLD_FOOTNOTES | Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    let mut reader = Reader::default();
    for (event, range) in
        TextMergeWithOffset::new(Parser::new_ext(body, options).into_offset_iter())
    {
        reader.read(event, range.start);
    }
    reader.finish_block();
    reader.prose
}

#[derive(Default)]
struct Reader {
    prose: Prose,
    block: Block,
    containers: Vec<Kind>,
    heading: Option<usize>,
    /// Where in the block the last bold text began.
    bold_from: usize,
    in_code: bool,
    after_code: bool,
}

impl Reader {
    fn read(&mut self, event: Event, offset: usize) {
        if self.block.text.is_empty() {
            self.block.offset = offset;
        }
        match event {
            Event::Start(tag) => self.open(&tag),
            Event::End(tag) => self.close(tag, offset),
            Event::Text(text) if self.in_code => self.prose.code.push_str(&text),
            Event::Text(text) => self.push_cited(&text),
            Event::InlineHtml(html) => {
                self.flaw();
                self.push(&html);
            }
            Event::Code(code) => {
                self.block.text.push('`');
                self.push(code.trim());
                self.block.text.push('`');
            }
            Event::FootnoteReference(id) => self.mark(&id),
            Event::SoftBreak | Event::HardBreak => self.push(" "),
            _ => {}
        }
    }

    fn open(&mut self, tag: &Tag) {
        let container = match tag {
            Tag::Item => Kind::Item,
            Tag::BlockQuote(_) => Kind::Quote,
            Tag::TableCell => Kind::Cell,
            Tag::FootnoteDefinition(_) => Kind::Footnote,
            Tag::Paragraph | Tag::Heading { .. } => return self.finish_block(),
            Tag::Image { .. } | Tag::Strikethrough => return self.flaw(),
            Tag::Link { dest_url, .. } if dest_url.starts_with('#') => return self.flaw(),
            Tag::Strong => return self.bold_from = self.block.text.len(),
            Tag::CodeBlock(_) => return self.open_code(),
            _ => return,
        };
        self.finish_block();
        self.containers.push(container);
    }

    /// Whether the block so far is a short heading in bold, run into its paragraph.
    fn is_label(&self) -> bool {
        self.bold_from == 0
            && self.block.text.ends_with(['.', ':'])
            && super::word_count(&self.block.text) <= 12
    }

    fn open_code(&mut self) {
        self.finish_block();
        self.fill_headings();
        if let Some(last) = self.prose.blocks.last_mut() {
            last.before_code |= last.heading == self.heading;
        }
        (self.in_code, self.after_code) = (true, true);
    }

    fn close(&mut self, tag: TagEnd, offset: usize) {
        match tag {
            TagEnd::Paragraph => self.finish_block(),
            TagEnd::Strong if self.is_label() => self.block.flaws.insert(0, 0),
            TagEnd::CodeBlock => self.in_code = false,
            TagEnd::Heading(level) => self.finish_heading(level as usize, offset),
            TagEnd::Item
            | TagEnd::BlockQuote(_)
            | TagEnd::TableCell
            | TagEnd::FootnoteDefinition => {
                self.finish_block();
                self.containers.pop();
            }
            _ => {}
        }
    }

    /// Adds text that may hold numbered citations such as `[3]` or `[1, 2]`.
    fn push_cited(&mut self, text: &str) {
        let mut from = 0;
        for citation in pattern!(r"\[[0-9]{1,3}(?:, ?[0-9]{1,3})*\]").find_iter(text) {
            self.push(&text[from..citation.start()]);
            for id in citation.as_str().trim_matches(['[', ']']).split(',') {
                self.mark(id.trim());
            }
            from = citation.end();
        }
        self.push(&text[from..]);
    }

    fn push(&mut self, text: &str) {
        for c in text.chars() {
            match c {
                // Backticks are reserved for marking code.
                '`' => {
                    self.flaw();
                    self.block.text.push('\'');
                }
                c if c.is_whitespace() => {
                    if !self.block.text.is_empty() && !self.block.text.ends_with(' ') {
                        self.block.text.push(' ');
                    }
                }
                '\u{ad}'
                | '\u{200b}'
                | '\u{feff}'
                | '\u{202a}'..='\u{202e}'
                | '\u{2066}'..='\u{2069}' => {}
                c if c.is_control() => {}
                c => self.block.text.push(c),
            }
        }
    }

    fn mark(&mut self, id: &str) {
        self.trim();
        self.block.markers.push((self.block.text.len(), id.to_owned()));
    }

    fn flaw(&mut self) {
        self.block.flaws.push(self.block.text.len());
    }

    fn trim(&mut self) {
        self.block.text.truncate(self.block.text.trim_end().len());
    }

    fn fill_headings(&mut self) {
        let mut at = self.heading;
        while let Some(heading) = at.and_then(|index| self.prose.headings.get_mut(index)) {
            heading.filled = true;
            at = heading.parent;
        }
    }

    fn finish_block(&mut self) {
        self.trim();
        let block = std::mem::take(&mut self.block);
        if block.text.is_empty() {
            return;
        }
        self.fill_headings();
        let outer =
            [Kind::Footnote, Kind::Quote].into_iter().find(|kind| self.containers.contains(kind));
        self.prose.blocks.push(Block {
            kind: outer.or(self.containers.last().copied()).unwrap_or_default(),
            heading: self.heading,
            after_code: std::mem::take(&mut self.after_code),
            ..block
        });
    }

    fn finish_heading(&mut self, level: usize, offset: usize) {
        self.trim();
        let text = std::mem::take(&mut self.block).text;
        let mut parent = self.heading;
        while let Some(above) = parent.and_then(|index| self.prose.headings.get(index)) {
            if above.level < level {
                break;
            }
            parent = above.parent;
        }
        self.heading = Some(self.prose.headings.len());
        self.after_code = false;
        self.prose.top_headings += usize::from(level == 1);
        self.prose.headings.push(Heading { level, text, parent, offset, filled: false });
    }
}
