//! Makes blocks from HTML elements and text, as a browser would show them.

use std::mem::take;
use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::raised::{cited, is_citation, numbered_markers, subscript, superscript};
use super::{Block, Kind, Marker, Options, Prose, Span, Style};
use crate::text::fold::is_raised;
use crate::text::plain::{is_in, is_unspaced};

/// Stands in text for what a template will fill in.
pub(crate) const GAP: char = '\u{fffc}';
/// The scheme that marks a link as a wikilink.
pub(super) const WIKI: &str = "wikilink:";

/// These hold nothing, and have no end tag.
pub(crate) const VOID: &str = "area base br col embed hr img input link meta source track wbr";
pub(super) const BLOCKS: &str = "p li h1 h2 h3 h4 h5 h6 ul ol blockquote pre table tr td th div hr
    address article aside caption center dd details dl dt figcaption figure footer footnote form
    header main nav section summary";
const UNSEEN: &str = "del s strike rt rp rtc script style template noscript head svg iframe button
    select textarea video audio object annotation annotation-xml";

/// The element that one with this `style` looks like.
pub(crate) fn styled_as(style: &str) -> Option<&'static str> {
    let style = style.to_ascii_lowercase().replace(' ', "");
    let looks = [
        ("line-through", "del"),
        ("display:none", "del"),
        ("visibility:hidden", "del"),
        ("vertical-align:super", "sup"),
        ("vertical-align:sub", "sub"),
    ];
    looks.into_iter().find(|(rule, _)| style.contains(rule)).map(|(_, name)| name)
}

/// What an element's content inherits.
#[derive(Clone, Default)]
struct Setting {
    kind: Kind,
    depth: usize,
    quoted: bool,
    unseen: bool,
    code: bool,
    linked: bool,
    in_formula: bool,
}

/// An element whose end is yet to come.
#[derive(Default)]
struct Element {
    name: String,
    setting: Setting,
    style: Option<Style>,
    /// `sup` or `sub`, if it is shown as one.
    shift: Option<&'static str>,
    /// The number of its block, and where in that block's text it starts.
    start: (usize, usize),
    children: usize,
    /// The number of its next item, if it is a numbered list.
    next: Option<u64>,
}

#[derive(Default)]
pub(crate) struct Builder {
    /// Where in the source the next element or text is.
    pub at: Range<usize>,
    numbered: bool,
    backticks: bool,
    blocks: Vec<Block>,
    block: Block,
    open: Vec<Element>,
    heading: Option<usize>,
    /// Where in the source the block under way starts.
    start: Option<usize>,
    /// An item has opened, and no block has stood for it yet.
    item: Option<Kind>,
    /// White space has passed since the last letter.
    space: bool,
    /// Something was left out since the last letter, so a space may be one too many.
    cut: bool,
    /// No marker starts before this place in the text.
    sealed: usize,
    /// Raised text, whose meaning depends on what follows it.
    raised: Option<String>,
}

impl Builder {
    pub fn new(options: &Options) -> Self {
        Self { numbered: options.numbered, backticks: options.backticks, ..Self::default() }
    }

    pub fn finish(mut self) -> Prose {
        self.end_block(false);
        Prose { blocks: self.blocks }
    }

    /// Starts the element `name`, in lower case. One of [`VOID`] needs no end.
    pub fn open(&mut self, name: &str, attribute: &dyn Fn(&str) -> Option<String>) {
        let looks = attribute("style").and_then(|style| styled_as(&style));
        let mut element = Element { name: name.to_owned(), ..Element::default() };
        element.setting = self.setting().clone();
        element.setting.unseen |=
            is_in(UNSEEN, looks.unwrap_or(name)) || attribute("hidden").is_some();
        if !element.setting.unseen {
            element.shift = ["sup", "sub"].into_iter().find(|it| *it == looks.unwrap_or(name));
            if is_in(BLOCKS, name) {
                self.end_block(false);
                self.start.get_or_insert(self.at.start);
            }
            self.begin(&mut element, attribute);
        }
        element.start = (self.blocks.len(), self.block.text.len());
        self.open.push(element);
        if name == "code" && self.backticks {
            self.tick();
        }
        if is_in(VOID, name) {
            self.close(name);
        }
    }

    fn begin(&mut self, element: &mut Element, attribute: &dyn Fn(&str) -> Option<String>) {
        let mut top = Element::default();
        let parent = self.open.last_mut().unwrap_or(&mut top);
        let (place, setting) = (parent.children, &mut element.setting);
        parent.children += 1;
        let written = |name| attribute(name).unwrap_or_default();
        let mut sign = "";
        match (element.name.as_str(), parent.name.as_str()) {
            (_, "msup") if place == 1 => element.shift = Some("sup"),
            (_, "msub") if place == 1 => element.shift = Some("sub"),
            (_, "mfrac") if place == 1 => sign = "/",
            (_, "msqrt" | "mroot" | "msubsup" | "munderover" | "mtable") => sign = "\u{fffc}",
            ("math", _) => setting.in_formula = true,
            ("ol", _) => element.next = Some(written("start").parse().unwrap_or(1)),
            ("li", _) => {
                setting.depth += 1;
                self.item = Some(Kind::Item(parent.next));
                parent.next = parent.next.map(|number| number.saturating_add(1));
            }
            (name @ ("h1" | "h2" | "h3" | "h4" | "h5" | "h6"), _) => {
                setting.kind = Kind::Heading(name[1..].parse().unwrap_or(1));
            }
            (name @ ("td" | "th"), _) => {
                setting.kind = Kind::Cell { column: place, head: name == "th" }
            }
            ("footnote", _) => setting.kind = Kind::Footnote(written("id")),
            ("pre", _) => (setting.kind, setting.code) = (Kind::Code(written("lang")), true),
            ("hr", _) => setting.kind = Kind::Rule,
            ("blockquote", _) => setting.quoted = true,
            ("br", _) => sign = "\n",
            ("q", _) => sign = "“",
            ("img", _) => element.style = Some(Style::Image),
            ("strong" | "b", _) => element.style = Some(Style::Strong),
            ("em" | "i", _) => element.style = Some(Style::Emphasis),
            ("code", _) if !setting.code => {
                (element.style, setting.code) = (Some(Style::Code), true)
            }
            ("a", _) => {
                element.style = attribute("href").map(|to| match to.strip_prefix(WIKI) {
                    Some(note) => Style::WikiLink(note.to_owned()),
                    None => Style::Link(to),
                });
                setting.linked = written("href").contains('#');
                self.open.iter_mut().rev().take(3).filter(|it| it.shift.is_some()).for_each(|it| {
                    it.setting.linked = true;
                });
            }
            _ => {}
        }
        if element.shift.is_some() {
            self.settle("");
        }
        self.text(sign);
    }

    /// Ends the innermost element `name`, and any that were left open inside it.
    pub fn close(&mut self, name: &str) {
        let Some(depth) = self.open.iter().rev().take(512).position(|it| it.name == name) else {
            return;
        };
        for _ in 0..=depth {
            let Some(element) = self.open.last() else { return };
            match element.name.as_str() {
                _ if element.setting.unseen => self.cut = true,
                "q" => self.text("”"),
                "code" if self.backticks => self.tick(),
                name @ ("li" | "ul" | "ol" | "blockquote" | "footnote") => {
                    let ends_item = name == "li";
                    self.end_block(false);
                    self.item = self.item.take().filter(|_| !ends_item);
                    self.start = None;
                }
                name if is_in(BLOCKS, name) => {
                    let is_empty_kept = element.start.0 == self.blocks.len()
                        && is_in("td th hr h1 h2 h3 h4 h5 h6", name);
                    self.block.range.end = self.at.end;
                    self.end_block(is_empty_kept);
                    self.start = None;
                }
                _ => {}
            }
            if let Some(element) = self.open.pop().filter(|it| !it.setting.unseen) {
                self.end_inline(element);
            }
        }
    }

    fn end_inline(&mut self, element: Element) {
        let text = &mut self.block.text;
        let from = if element.start.0 == self.blocks.len() { element.start.1 } else { 0 };
        let from = text.floor_char_boundary(from);
        let start = text.len() - text[from..].trim_start().len();
        let is_bracketed = text[start..].starts_with('[') && text.ends_with(']');
        if element.name == "a" && element.setting.linked && is_bracketed {
            let label = text.split_off(start);
            return self.mark(cited(&label));
        }
        if let Some(style) = element.style {
            self.sealed = if style == Style::Code { text.len() } else { self.sealed };
            self.block.spans.push(Span { range: start..text.len(), style });
        }
        if let Some(shift) = element.shift.filter(|_| start < text.len()) {
            let inner = text.split_off(start);
            let Setting { linked, in_formula, .. } = element.setting;
            match shift {
                "sub" => *text += &subscript(&inner),
                _ if in_formula => *text += &superscript(&inner),
                _ if linked => self.mark(cited(&inner)),
                _ => self.raised = Some(inner),
            }
        }
    }

    /// Adds text, in which white space counts once unless it is in a block of code.
    pub fn text(&mut self, text: &str) {
        let Setting { unseen, code, ref kind, .. } = *self.setting();
        if unseen || text.is_empty() {
            return;
        }
        let is_verbatim = matches!(kind, Kind::Code(_));
        self.start.get_or_insert(self.at.start);
        self.block.range.end = self.at.end;
        if is_verbatim {
            return self
                .block
                .text
                .extend(text.chars().filter(|c| !c.is_control() || c.is_whitespace()));
        }
        let mut rest = text;
        while let Some(c) = rest.chars().next() {
            self.settle(rest);
            let run = rest.len() - rest.trim_start_matches(is_raised).len();
            if run > 0 && !code {
                self.put_space();
                self.raised = Some(rest[..run].nfkc().collect());
                rest = &rest[run..];
            } else {
                rest = &rest[c.len_utf8()..];
                self.letter(c, rest, code);
            }
        }
    }

    fn letter(&mut self, c: char, after: &str, code: bool) {
        let text = &self.block.text;
        let after_marker = self.block.markers.last().is_some_and(|marker| marker.at == text.len());
        match c {
            // Scripts without spaces wrap without them too.
            '\n' if text.ends_with(|c| is_unspaced(c) || "。、，".contains(c))
                && !after.starts_with(' ')
                && after.chars().next().is_none_or(is_unspaced) => {}
            '\u{a0}' | '\u{202f}' if !self.space && !text.is_empty() => self.block.text.push(c),
            _ if c.is_whitespace() => self.space = true,
            '\u{ad}'
            | '\u{200b}'
            | '\u{feff}'
            | '\u{202a}'..='\u{202e}'
            | '\u{2066}'..='\u{2069}' => {}
            _ if c.is_control() => {}
            GAP => {
                let at = text.len() + usize::from(self.space && !text.is_empty());
                self.block.spans.push(Span { range: at..at, style: Style::Gap });
                self.cut = true;
            }
            ')' if after_marker && text.ends_with('(') => self.shorten(text.len() - 1),
            _ => {
                let is_stop = ".,;:!?)".contains(c) && !after.starts_with(char::is_alphanumeric);
                self.space &= !(self.cut && is_stop);
                self.space |= after_marker && c.is_alphanumeric() && !is_unspaced(c);
                self.put_space();
                self.block.text.push(if c == '`' && self.backticks { '\'' } else { c });
                if c == ']' && self.numbered && !code {
                    self.take_numbered();
                }
            }
        }
    }

    fn put_space(&mut self) {
        let text = &mut self.block.text;
        if take(&mut self.space) && text.ends_with(|c: char| !c.is_whitespace()) {
            text.push(' ');
        }
        self.cut = false;
    }

    fn tick(&mut self) {
        if self.open.last().is_some_and(|element| element.style == Some(Style::Code)) {
            self.settle("`");
            self.put_space();
            self.block.text.push('`');
        }
    }

    /// Keeps what has been added so far from opening a marker.
    pub fn seal(&mut self) {
        self.sealed = self.block.text.len();
    }

    /// Turns a `[2, 5]` at the end of the text into markers.
    fn take_numbered(&mut self) {
        let text = &self.block.text;
        let from = text.ceil_char_boundary(self.sealed.max(text.len().saturating_sub(120)));
        let Some(start) = text[from..].rfind('[').map(|at| from + at) else { return };
        let whole = numbered_markers(&text[start..]).find(|(at, _)| start + at.end == text.len());
        if let Some((_, ids)) = whole {
            self.block.text.truncate(start);
            self.mark(ids);
        }
    }

    /// Decides what the raised text that is waiting means.
    fn settle(&mut self, after: &str) {
        let Some(raised) = self.raised.take() else { return };
        let text = &self.block.text;
        let before = &text[text.floor_char_boundary(text.len().saturating_sub(40))..];
        if is_citation(before, &raised, after) {
            self.mark(cited(&raised));
        } else {
            self.block.text += &superscript(&raised);
        }
    }

    /// Adds markers, and takes out the spaces and commas that were there for them.
    pub fn mark(&mut self, ids: Vec<String>) {
        if self.setting().unseen {
            return;
        }
        self.settle("");
        let text = &self.block.text;
        let stacked = text.trim_end_matches([' ', ',', ';']).len();
        let is_stacked = self.block.markers.last().is_some_and(|last| last.at == stacked);
        self.shorten(if is_stacked { stacked } else { text.len() });
        let at = self.block.text.len();
        let ids = ids.into_iter().filter(|id| id.contains(char::is_alphanumeric));
        self.block.markers.extend(ids.map(|id| Marker { at, id }));
        self.space = false;
    }

    /// Cuts the text at `end` and any space before it.
    fn shorten(&mut self, end: usize) {
        let end = self.block.text[..end].trim_end().len();
        self.block.text.truncate(end);
        let later = self.block.markers.iter_mut().rev().take_while(|marker| marker.at > end);
        later.for_each(|marker| marker.at = end);
        for span in self.block.spans.iter_mut().rev().take_while(|span| span.range.end > end) {
            span.range = span.range.start.min(end)..end;
        }
    }

    fn setting(&self) -> &Setting {
        static TOP: Setting = Setting {
            kind: Kind::Paragraph,
            depth: 0,
            quoted: false,
            unseen: false,
            code: false,
            linked: false,
            in_formula: false,
        };
        self.open.last().map_or(&TOP, |element| &element.setting)
    }

    fn end_block(&mut self, even_if_empty: bool) {
        self.settle("");
        let Setting { mut kind, depth, quoted, .. } = self.setting().clone();
        if !matches!(kind, Kind::Code(_)) {
            self.shorten(self.block.text.len());
        }
        let mut block = take(&mut self.block);
        (self.space, self.sealed) = (false, 0);
        if block.text.is_empty() && !even_if_empty {
            return;
        }
        if let Some(item) = self.item.take().filter(|_| kind == Kind::Paragraph) {
            kind = item;
        }
        // Small type is rewritten in place, which may leave a place inside a character.
        let fit = |at: usize| block.text.floor_char_boundary(at);
        block.markers.iter_mut().for_each(|marker| marker.at = fit(marker.at));
        block.spans.retain_mut(|span| {
            span.range = fit(span.range.start)..fit(span.range.end);
            !span.range.is_empty() || matches!(span.style, Style::Image | Style::Gap)
        });
        block.spans.sort_by_key(|span| span.range.start);
        let mut heading = self.heading;
        if let Kind::Heading(level) = kind {
            let is_sibling =
                |it: &&Block| matches!(it.kind, Kind::Heading(other) if other >= level);
            while let Some(sibling) = heading.and_then(|at| self.blocks.get(at)).filter(is_sibling)
            {
                heading = sibling.heading;
            }
            self.heading = Some(self.blocks.len());
        }
        let start = self.start.take().unwrap_or(self.at.start);
        let range = start..block.range.end.max(start);
        self.blocks.push(Block { kind, range, heading, depth, quoted, ..block });
    }
}
