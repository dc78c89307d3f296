//! YAML as a tree that remembers where each value stands, so that a fault has a line and a
//! change can leave the rest of the file alone. Scalars stay as they were typed.

mod patch;

use std::{collections::HashMap, fmt::Display, ops::Range, path::Path, str::FromStr};

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, Span, StructureStyle};
use substrate::{Error, pattern, text::without_curly_quotes};

pub use patch::patch;

const DEEPEST: usize = 64;
/// Aliases copy what they name, so a small file could otherwise fill the memory.
const MOST_COPIED_BYTES: usize = 16 << 20;

#[derive(Debug, Clone, Default)]
pub struct Node {
    value: Value,
    /// The bytes of the value, without any comment after it.
    pub span: Range<usize>,
    pub line: usize,
    column: usize,
    flow: bool,
}

#[derive(Debug, Clone, Default)]
enum Value {
    #[default]
    Null,
    Text(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

/// What is wrong on one line, and how to put it right.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fault {
    pub line: usize,
    pub cause: String,
    pub fix: String,
}

impl Fault {
    pub fn new(line: usize, cause: impl Display, fix: impl Display) -> Self {
        Self { line, cause: cause.to_string(), fix: fix.to_string() }
    }

    pub fn in_file(self, path: &Path) -> Error {
        Error::attention(format!("{}, line {}: {}", path.display(), self.line, self.cause))
            .hint(format!("{}; the file was left untouched", self.fix))
    }
}

pub fn parse(text: &str) -> Result<Node, Fault> {
    // Text pasted from a page has no-break spaces. Two spaces are as many bytes, so spans hold.
    let text = &*pattern!(r"(?m)^([ -]*[\w./-]+:)\u{a0}").replace_all(text, "$1  ");
    if let Some(found) = pattern!(r"(?m)^[ -]*\u{a0}[\s-]*[\w./-]+:").find(text) {
        let line = crate::markdown::line_at(text, found.start());
        return Err(Fault::new(line, "it is indented with no-break spaces", "retype the spaces"));
    }
    let mut open: Vec<(Node, usize, Vec<Node>)> = Vec::new();
    let mut anchors: HashMap<usize, (Node, usize)> = HashMap::new();
    let (mut root, mut copied) = (None::<Node>, 0);
    for step in Parser::new_from_str(text) {
        let (event, span) =
            step.map_err(|error| syntax(text, error.marker().line(), &error.info()))?;
        let mut node = Node::at(&span, text);
        let anchor = match event {
            Event::Scalar { value, style, anchor_id, .. } => {
                let null = matches!(style, ScalarStyle::Plain { .. })
                    && matches!(&*value.to_lowercase(), "" | "~" | "null");
                if !null {
                    node.value = Value::Text(value.into_owned());
                }
                anchor_id
            }
            Event::Alias { anchor_id, .. } => {
                if let Some((named, size)) = anchors.get(&anchor_id) {
                    copied += size;
                    if copied > MOST_COPIED_BYTES {
                        return Err(node.fault("aliases repeat too much", "write the values out"));
                    }
                    node.value = named.value.clone();
                }
                0
            }
            Event::SequenceStart { style, anchor_id, .. }
            | Event::MappingStart { style, anchor_id, .. } => {
                if open.len() >= DEEPEST {
                    return Err(node.fault("it is nested too deeply", "use fewer levels"));
                }
                node.flow = style == StructureStyle::Flow;
                open.push((node, anchor_id, Vec::new()));
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some((start, anchor, children)) = open.pop() else { continue };
                let is_map = matches!(event, Event::MappingEnd { .. });
                node = start.closed(node.span.start, is_map, children, text)?;
                anchor
            }
            _ => continue,
        };
        if anchor > 0 {
            anchors.insert(anchor, (node.clone(), node.size()));
        }
        match (open.last_mut(), &root) {
            (Some((_, _, siblings)), _) => siblings.push(node),
            (None, None) => root = Some(node),
            (None, Some(_)) if node.is_null() => {}
            (None, Some(_)) => {
                return Err(node.fault("a second document begins", "remove the `---` above it"));
            }
        }
    }
    Ok(root.unwrap_or_default())
}

fn syntax(text: &str, line: usize, cause: &str) -> Fault {
    let written = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
    let fix = if written.trim_start_matches(' ').starts_with('\t') {
        "indent with spaces, not tabs"
    } else if written.starts_with("```") {
        "remove the lines of backticks"
    } else if cause.contains("quot") {
        "close the quotation mark that opens on or above that line"
    } else if cause.contains("flow") || cause.contains("bracket") {
        "close the [ or { that opens on or above that line"
    } else {
        "line it up with its neighbours, and put quotes round a value that holds a colon"
    };
    Fault::new(line, cause, fix)
}

impl Node {
    fn at(span: &Span, text: &str) -> Self {
        let Range { start, end } = span.byte_range().unwrap_or_default();
        let end = start + text.get(start..end).map_or(0, |written| written.trim_end().len());
        Self {
            span: start..end,
            line: span.start.line(),
            column: span.start.col(),
            ..Self::default()
        }
    }

    /// Fills a collection whose closing event is at the byte `closer`.
    fn closed(
        mut self,
        closer: usize,
        is_map: bool,
        children: Vec<Node>,
        text: &str,
    ) -> Result<Self, Fault> {
        self.value =
            if is_map { Value::Map(pairs(children, text)?) } else { Value::List(children) };
        let bracketed = self.flow && text.get(closer..).is_some_and(|t| t.starts_with([']', '}']));
        self.span.end =
            if bracketed { closer + 1 } else { self.last_end().unwrap_or(self.span.end) };
        Ok(self)
    }

    fn last_end(&self) -> Option<usize> {
        match &self.value {
            Value::List(items) => items.last().map(|item| item.span.end),
            Value::Map(pairs) => pairs.last().map(|(_, value)| value.span.end),
            Value::Null | Value::Text(_) => None,
        }
    }

    fn size(&self) -> usize {
        size_of::<Self>()
            + match &self.value {
                Value::Null => 0,
                Value::Text(text) => text.len(),
                Value::List(items) => items.iter().map(Self::size).sum(),
                Value::Map(pairs) => pairs.iter().map(|(k, v)| k.size() + v.size()).sum(),
            }
    }

    pub fn fault(&self, cause: impl Display, fix: impl Display) -> Fault {
        Fault::new(self.line.max(1), cause, fix)
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    /// A scalar, without the curly quotes that a word processor makes of YAML's own.
    pub fn text(&self) -> Option<&str> {
        let Value::Text(text) = &self.value else { return None };
        Some(without_curly_quotes(text))
    }

    /// The value of a key in any letter case, unless it is null.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let merged = || self.pair("<<")?.1.get(key);
        self.pair(key).map(|(_, value)| value).or_else(merged).filter(|value| !value.is_null())
    }

    fn pair(&self, key: &str) -> Option<&(Node, Node)> {
        let Value::Map(pairs) = &self.value else { return None };
        pairs.iter().find(|(name, _)| name.text().is_some_and(|n| n.eq_ignore_ascii_case(key)))
    }

    /// The keys and values of what must be a map. `name` is what to call it.
    pub fn entries(&self, name: &str) -> Result<Vec<(&str, &Node)>, Fault> {
        match &self.value {
            Value::Map(pairs) => {
                Ok(pairs.iter().map(|(k, v)| (k.text().unwrap_or_default(), v)).collect())
            }
            Value::Null => Ok(Vec::new()),
            Value::List(items) if items.is_empty() => Ok(Vec::new()),
            _ => Err(self.fault(
                format!("{name} is not a set of keys"),
                "write it as `key: value` lines, with a space after each colon",
            )),
        }
    }

    /// The map under `key`, if there is one.
    pub fn section(&self, key: &str) -> Result<Option<&Node>, Fault> {
        self.get(key).map(|node| node.entries(&format!("`{key}`")).map(|_| node)).transpose()
    }

    /// The items of what must be a list.
    pub fn items(&self, name: &str) -> Result<&[Node], Fault> {
        match &self.value {
            Value::List(items) => Ok(items),
            Value::Map(pairs) if pairs.is_empty() => Ok(&[]),
            _ => Err(self.fault(format!("{name} is not a list"), "begin each item with `- `")),
        }
    }

    /// Every scalar value at or below this node.
    pub fn texts(&self) -> Vec<String> {
        match &self.value {
            Value::List(items) => items.iter().flat_map(Self::texts).collect(),
            Value::Map(pairs) => pairs.iter().flat_map(|(_, value)| value.texts()).collect(),
            Value::Null | Value::Text(_) => self.text().map(str::to_owned).into_iter().collect(),
        }
    }

    /// The value of `key`, which should be like `example`.
    pub fn read<T: FromStr>(&self, key: &str, example: &str) -> Result<Option<T>, Fault> {
        let Some(node) = self.get(key).filter(|node| node.text() != Some("")) else {
            return Ok(None);
        };
        node.text().and_then(|text| text.parse().ok()).map(Some).ok_or_else(|| {
            let found = node.text().map_or("a list or a map".to_owned(), |t| format!("`{t}`"));
            node.fault(format!("`{key}` cannot be {found}"), format!("write {example}"))
        })
    }
}

fn pairs(children: Vec<Node>, text: &str) -> Result<Vec<(Node, Node)>, Fault> {
    let (mut pairs, mut seen) = (Vec::new(), HashMap::new());
    let mut children = children.into_iter();
    while let (Some(key), Some(mut value)) = (children.next(), children.next()) {
        let name = key.text().unwrap_or_default();
        if let Some(first) = seen.insert(name.to_ascii_lowercase(), key.line) {
            let cause = format!("`{name}` is already set on line {first}");
            return Err(key.fault(cause, "keep one of the two"));
        }
        // The parser places a value that was left out wherever the next token is.
        let written = text.get(value.span.clone()).unwrap_or_default().to_lowercase();
        if value.is_null() && !matches!(&*written, "~" | "null") {
            let rest = text.get(key.span.end..).unwrap_or_default();
            let after = rest.trim_start_matches(' ').strip_prefix(':').unwrap_or(rest);
            let at = text.len() - after.len();
            (value.span, value.line) = (at..at, key.line);
        }
        pairs.push((key, value));
    }
    Ok(pairs)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_stay_as_typed_under_keys_in_any_case() {
        let root =
            parse("base: &b {x: 1.10}\nAnswer:\u{a0}no\nname: “Ines”\nmore:\n  <<: *b\n").unwrap();
        assert_eq!(root.get("answer").unwrap().text(), Some("no"));
        assert_eq!(root.get("name").unwrap().text(), Some("Ines"));
        assert_eq!(root.get("more").unwrap().get("x").unwrap().text(), Some("1.10"));
    }

    #[test]
    fn a_fault_has_its_line_and_a_fix() {
        for (text, line, fix) in [
            ("a:\n\tb: 1\n", 2, "not tabs"),
            ("a: 1\nb: x: y\n", 2, "quotes"),
            ("a:\n\u{a0}\u{a0}b: 1\n", 2, "retype"),
            ("```yaml\na: 1\n```\n", 1, "backticks"),
            ("a: 1\nb: 2\nA: 3\n", 3, "keep one"),
            ("a: 1\n---\nb: 2\n", 3, "`---`"),
        ] {
            let fault = parse(text).unwrap_err();
            assert!(fault.line == line && fault.fix.contains(fix), "{text}: {fault:?}");
        }
    }

    #[test]
    fn aliases_cannot_multiply_a_file() {
        let levels = (1..30).map(|n| format!("k{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1));
        let text = format!("k0: &a0 [x]\n{}", levels.collect::<String>());
        assert!(parse(&text).unwrap_err().cause.contains("aliases"));
    }
}
