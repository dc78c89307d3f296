//! YAML as a tree whose values know their lines. Scalars stay as they were typed: `1.10` is
//! `1.10`, and `no` is `no`.

#[cfg(feature = "engine")]
mod faults;

use std::{collections::HashMap, fmt::Display};

use serde_json::Value as Json;
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle};

use super::without_curly_quotes;

const DEEPEST: usize = 64;
/// Aliases copy what they name, so a small file could otherwise fill the memory.
const MOST_COPIED_BYTES: usize = 16 << 20;

/// A value and where it stands.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Node {
    /// What it says.
    pub value: Value,
    /// Its first line, counted from 1.
    pub line: usize,
    /// Its last line, not counting comments below it.
    pub last_line: usize,
}

/// What a [`Node`] says.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Value {
    /// Nothing, `~` or `null`.
    #[default]
    Null,
    /// Any other scalar.
    Text(String),
    /// Items, in order.
    List(Vec<Node>),
    /// Keys with their values, in order. A repeated key is kept.
    Map(Vec<(Node, Node)>),
}

/// What is wrong on one line of a file, and how to put it right.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct Fault {
    /// Counted from 1.
    pub line: usize,
    /// What is wrong.
    pub cause: String,
    /// What to do.
    pub fix: String,
}

impl Fault {
    /// A fault on `line`.
    pub fn new(line: usize, cause: impl Display, fix: impl Display) -> Self {
        Self { line: line.max(1), cause: cause.to_string(), fix: fix.to_string() }
    }
}

/// Reads a file of one document.
pub fn parse(text: &str) -> Result<Node, Fault> {
    parse_below(text, 0)
}

/// Reads YAML that has `above` lines of its file above it.
pub(super) fn parse_below(text: &str, above: usize) -> Result<Node, Fault> {
    let text = &with_plain_spaces(text, above)?;
    let mut open: Vec<(Node, usize, Vec<Node>)> = Vec::new();
    let mut anchors: HashMap<usize, (Value, usize)> = HashMap::new();
    let (mut root, mut copied) = (None, 0);
    for step in Parser::new_from_str(text) {
        let (event, span) =
            step.map_err(|error| syntax(text, error.marker().line(), above, &error.info()))?;
        let line = span.start.line() + above;
        let mut node = Node { value: Value::Null, line, last_line: line };
        let mut anchor = 0;
        match event {
            Event::Scalar { value, style, anchor_id, .. } => {
                let plain = matches!(style, ScalarStyle::Plain { .. });
                if !(plain && matches!(&*value.to_lowercase(), "" | "~" | "null")) {
                    let written = span.byte_range().and_then(|bytes| text.get(bytes));
                    node.last_line += written.unwrap_or("").trim_end().matches('\n').count();
                    node.value = Value::Text(value.into_owned());
                }
                anchor = anchor_id;
            }
            Event::Alias { anchor_id, .. } => {
                let (value, size) = anchors.get(&anchor_id).cloned().unwrap_or_default();
                (node.value, copied) = (value, copied + size);
                if copied > MOST_COPIED_BYTES {
                    return Err(node.fault("aliases repeat too much", "write the values out"));
                }
            }
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                if open.len() >= DEEPEST {
                    return Err(node.fault("it is nested too deeply", "use fewer levels"));
                }
                open.push((node, anchor_id, Vec::new()));
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some((start, anchor_id, children)) = open.pop() else { continue };
                node = start.filled(children, matches!(event, Event::MappingEnd { .. }));
                anchor = anchor_id;
            }
            _ => continue,
        }
        if anchor > 0 {
            anchors.insert(anchor, (node.value.clone(), node.size()));
        }
        match (open.last_mut(), &root) {
            (Some((_, _, siblings)), _) => siblings.push(node),
            (None, None) => root = Some(node),
            (None, Some(_)) if node.value == Value::Null => {}
            (None, Some(_)) => {
                return Err(node.fault("a second document begins", "remove the `---` above it"));
            }
        }
    }
    Ok(root.unwrap_or(Node { value: Value::Null, line: above + 1, last_line: above + 1 }))
}

/// Reads front matter as people type it. A top-level value that is not YAML on its own line, such
/// as a title with a colon, is taken as text. Lines are counted from the opening `---`.
pub(super) fn parse_loosely(text: &str) -> Result<Node, Fault> {
    parse_below(text, 1).or_else(|fault| {
        let lines: Vec<_> = text.lines().collect();
        let entries = lines.chunk_by(|_, next| next.starts_with([' ', '\t']));
        let mend = |entry: &[&str]| match entry[0].split_once(": ") {
            Some((key, value))
                if entry.len() == 1
                    && !value.trim_start().starts_with('*')
                    && parse(entry[0]).is_err() =>
            {
                format!("{key}: {}\n", Json::from(value.trim()))
            }
            _ => entry.join("\n") + "\n",
        };
        parse_below(&entries.map(mend).collect::<String>(), 1).or(Err(fault))
    })
}

/// Text pasted from a page has no-break spaces where YAML wants plain ones.
pub fn with_plain_spaces(text: &str, above: usize) -> Result<String, Fault> {
    let mend = |(index, line): (usize, &str)| {
        let Some((key, value)) = line.split_once(':') else { return Ok(line.to_owned()) };
        let name = key.trim_start_matches([' ', '-']);
        if name.starts_with('\u{a0}')
            && !name.trim_start_matches(['\u{a0}', ' ', '-']).contains(' ')
        {
            let cause = "it is indented with no-break spaces";
            return Err(Fault::new(above + index + 1, cause, "retype the spaces"));
        }
        Ok(match value.strip_prefix('\u{a0}') {
            Some(value) if !name.contains([' ', '"', '\'']) => format!("{key}: {value}"),
            _ => line.to_owned(),
        })
    };
    text.split_inclusive('\n').enumerate().map(mend).collect()
}

fn syntax(text: &str, line: usize, above: usize, cause: &str) -> Fault {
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
    Fault::new(line + above, cause, fix)
}

impl Node {
    fn filled(mut self, mut children: Vec<Node>, is_map: bool) -> Self {
        // The parser places a value that was left out wherever the next token is.
        for at in 0..children.len() {
            if children[at].value == Value::Null {
                let line = at.checked_sub(1).map_or(self.line, |key| children[key].last_line);
                (children[at].line, children[at].last_line) = (line, line);
            }
        }
        self.last_line = children.last().map_or(self.line, |last| last.last_line);
        let mut rest = children.into_iter();
        self.value = match is_map {
            true => Value::Map(std::iter::from_fn(|| rest.next().zip(rest.next())).collect()),
            false => Value::List(rest.collect()),
        };
        self
    }

    fn size(&self) -> usize {
        let own = size_of::<Self>() + self.text().map_or(0, str::len);
        let keys: usize = self.entries().map(|(key, ..)| key.len()).sum();
        own + keys + self.children().map(Self::size).sum::<usize>()
    }

    /// The items of a list, or the values of a map.
    pub fn children(&self) -> impl Iterator<Item = &Node> {
        let items = if let Value::List(items) = &self.value { &items[..] } else { &[] };
        items.iter().chain(self.entries().map(|(.., value)| value))
    }

    /// A fault on this node's line.
    pub fn fault(&self, cause: impl Display, fix: impl Display) -> Fault {
        Fault::new(self.line, cause, fix)
    }

    /// A scalar that is not blank, without the curly quotes that an editor makes of YAML's own.
    pub fn text(&self) -> Option<&str> {
        let Value::Text(text) = &self.value else { return None };
        Some(without_curly_quotes(text)).filter(|text| !text.is_empty())
    }

    /// The items of a list. A lone value is a list of one.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            Value::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    /// Each key of a map, with its line and its value.
    pub fn entries(&self) -> impl Iterator<Item = (&str, usize, &Node)> {
        let pairs = if let Value::Map(pairs) = &self.value { &pairs[..] } else { &[] };
        pairs.iter().map(|(key, value)| (key.text().unwrap_or_default(), key.line, value))
    }

    /// Every value that a key has, in any letter case.
    pub fn values<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a Node> {
        let named = self.entries().filter(move |(name, ..)| name.eq_ignore_ascii_case(key));
        named.map(|(.., value)| value)
    }

    /// The value of a key in any letter case, its own or merged with `<<`, unless it is null.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let merged = || self.values("<<").flat_map(Self::items).find_map(|base| base.get(key));
        self.values(key).next().or_else(merged).filter(|node| node.value != Value::Null)
    }
}

/// The same tree for data that was read another way. It has no lines.
impl From<&Json> for Node {
    fn from(json: &Json) -> Self {
        let pair = |(key, value): (&String, &Json)| ((&Json::from(&**key)).into(), value.into());
        let value = match json {
            Json::Null => Value::Null,
            Json::String(text) => Value::Text(text.clone()),
            Json::Array(items) => Value::List(items.iter().map(Self::from).collect()),
            Json::Object(keys) => Value::Map(keys.iter().map(pair).collect()),
            other => Value::Text(other.to_string()),
        };
        Self { value, ..Self::default() }
    }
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
    fn a_value_knows_its_lines() {
        let root =
            parse_below("r:\n  - a: |\n      x\n      y\n\n  - b:\n# c\nz: 1\n", 10).unwrap();
        let lines = root.get("r").unwrap().items().iter().map(|item| (item.line, item.last_line));
        assert_eq!(lines.collect::<Vec<_>>(), [(12, 14), (16, 16)]);
    }

    #[test]
    fn a_fault_has_its_line_and_a_fix() {
        for (text, line, fix) in [
            ("a:\n\tb: 1\n", 2, "not tabs"),
            ("a: 1\nb: x: y\n", 2, "quotes"),
            ("a:\n\u{a0}\u{a0}b: 1\n", 2, "retype"),
            ("```yaml\na: 1\n```\n", 1, "backticks"),
            ("a: 1\n---\nb: 2\n", 3, "`---`"),
        ] {
            let fault = parse(text).unwrap_err();
            assert!(fault.line == line && fault.fix.contains(fix), "{text}: {fault:?}");
        }
        assert_eq!(parse("a:\n  b: 1\n  B: 3\n").unwrap().repeated_keys()[0].line, 3);
    }

    #[test]
    fn a_loose_reading_takes_a_colon_for_text_and_still_refuses_the_rest() {
        let root = parse_loosely("title: Tides: a survey\ntags:\n  - sea\ndraft: true\n").unwrap();
        assert_eq!(root.get("title").unwrap().text(), Some("Tides: a survey"));
        assert_eq!(root.get("draft").map(|node| (node.text(), node.line)), Some((Some("true"), 5)));
        assert_eq!(parse_loosely("title: Tides\n  draft: true\n").unwrap_err().line, 3);
    }

    #[test]
    fn aliases_cannot_multiply_a_file() {
        let levels = (1..30).map(|n| format!("k{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1));
        let text = format!("k0: &a0 [x]\n{}", levels.collect::<String>());
        assert!(parse(&text).unwrap_err().cause.contains("aliases"));
    }
}
