//! A page of the manual, read for its code blocks and the commands in them.

use anyhow::Result;
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::workspace;

/// Written on the line before a block, with the reason after it.
const NOT_RUN: &str = "<!-- not run:";

pub struct Page {
    /// From the top of the workspace.
    pub path: String,
    pub text: String,
}

pub struct Block {
    pub language: String,
    pub text: String,
    /// Why the block is left out of the tests.
    pub excuse: Option<String>,
}

impl Page {
    pub fn read(path: &str) -> Result<Self> {
        Ok(Self { path: path.to_owned(), text: workspace::read(&workspace::root().join(path))? })
    }

    pub fn events(&self) -> Parser<'_> {
        Parser::new_ext(&self.text, Options::ENABLE_TABLES)
    }

    pub fn blocks(&self) -> Vec<Block> {
        let (mut blocks, mut open, mut excuse) = (Vec::new(), None, None);
        for event in self.events() {
            match event {
                Event::Html(html) => {
                    let reason = html.trim().strip_prefix(NOT_RUN);
                    let reason = reason.map(|reason| reason.trim_end_matches("-->").trim());
                    excuse = reason.filter(|reason| !reason.is_empty()).map(str::to_owned);
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
                    let language = language.into_string();
                    open = Some(Block { language, text: String::new(), excuse: excuse.take() });
                }
                Event::Text(text) => match &mut open {
                    Some(block) => block.text += &text,
                    None => excuse = None,
                },
                Event::End(TagEnd::CodeBlock) => blocks.extend(open.take()),
                _ => {}
            }
        }
        blocks
    }

    /// The commands of the `sh` blocks that have no excuse, in order, with their comments.
    pub fn commands(&self) -> Vec<String> {
        let blocks = self.blocks().into_iter();
        let to_run = blocks.filter(|block| block.language == "sh" && block.excuse.is_none());
        to_run.flat_map(|block| block.commands()).collect()
    }
}

impl Block {
    pub fn commands(&self) -> Vec<String> {
        let joined = self.text.replace("\\\n", "");
        let lines = joined.lines().map(str::trim);
        lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(str::to_owned).collect()
    }
}

/// Inline code, and where it stands.
#[cfg(test)]
pub struct Span {
    pub code: String,
    /// The second-level heading above it.
    pub section: String,
    /// The header of its table's first column, if it is in that column.
    pub listed_as: Option<String>,
}

#[cfg(test)]
impl Page {
    pub fn all() -> Vec<Self> {
        let root = workspace::root();
        let mut paths = workspace::files(&root.join("docs")).unwrap();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "md"));
        paths.insert(0, root.join("README.md"));
        let read = |path: &std::path::Path| Self::read(path.to_str().unwrap()).unwrap();
        paths.iter().map(|path| read(path.strip_prefix(&root).unwrap())).collect()
    }

    pub fn named(name: &str) -> Self {
        Self::read(&format!("docs/{name}.md")).unwrap()
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.path == format!("docs/{name}.md")
    }

    pub fn spans(&self) -> Vec<Span> {
        let (mut spans, mut section, mut header) = (Vec::new(), String::new(), String::new());
        let (mut in_heading, mut in_head, mut column) = (false, false, None);
        for event in self.events() {
            match event {
                Event::Start(Tag::Heading { level: pulldown_cmark::HeadingLevel::H2, .. }) => {
                    (section, in_heading) = (String::new(), true);
                }
                Event::End(TagEnd::Heading(_)) => in_heading = false,
                Event::Start(Tag::TableHead) => {
                    (header, in_head, column) = (String::new(), true, Some(0));
                }
                Event::Start(Tag::TableRow) => (in_head, column) = (false, Some(0)),
                Event::End(TagEnd::TableCell) => column = column.map(|column| column + 1),
                Event::End(TagEnd::Table) => (in_head, column) = (false, None),
                Event::Text(text) | Event::Code(text) if in_heading => section += &text,
                Event::Text(text) | Event::Code(text) if in_head && column == Some(0) => {
                    header += &text;
                }
                Event::Code(code) => spans.push(Span {
                    code: code.into_string(),
                    section: section.clone(),
                    listed_as: (column == Some(0)).then(|| header.clone()),
                }),
                _ => {}
            }
        }
        spans
    }
}
