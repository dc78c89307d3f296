//! The block of keys that may open a Markdown file: YAML between `---` lines, TOML between `+++`
//! lines, or a JSON object.

#[cfg(feature = "engine")]
mod notes;

#[cfg(feature = "engine")]
pub use notes::split;
use serde_json::Value as Json;

use crate::pattern;
use crate::text::retyped::straight_toml;
use crate::text::yaml::{self, Node, Value};

/// The top-level keys, with every value as it was typed: `1.10` stays `1.10`, and `no` stays `no`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FrontMatter {
    root: Node,
    /// The fault that was read past, such as an unquoted colon in a title.
    pub mended: Option<FrontMatterError>,
}

/// Why front matter cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FrontMatterError {
    /// It breaks the rules of its language.
    #[error("the front matter is not valid {language} at line {line}: {cause}")]
    Syntax {
        /// YAML, TOML or JSON.
        language: &'static str,
        /// Counted from the line that opens it.
        line: usize,
        /// In the parser's words.
        cause: String,
    },
    /// It lacks this closing line.
    #[error("the front matter has no closing `{0}` line")]
    Unclosed(&'static str),
}

/// A file's front matter and body. Broken front matter is an error, since it may say `draft`.
pub fn read(text: &str) -> Result<(FrontMatter, &str), FrontMatterError> {
    let (block, body) = find(text)?;
    Ok((block.map(FrontMatter::parse).transpose()?.unwrap_or_default(), body))
}

fn find(text: &str) -> Result<(Option<&str>, &str), FrontMatterError> {
    let start = text.trim_start_matches('\u{feff}').trim_start();
    if is_json(start) {
        let mut values = serde_json::Deserializer::from_str(start).into_iter::<Json>();
        values.next().transpose().map_err(|cause| broken("JSON", cause.line(), cause))?;
        let (block, body) = start.split_at(values.byte_offset());
        return Ok((Some(block), body.strip_prefix('\n').unwrap_or(body)));
    }
    let (first, rest) = start.split_once('\n').unwrap_or_default();
    let fence = match first.trim_end() {
        "---" | "---yaml" | "---toml" | "---json" => "---",
        "+++" => "+++",
        _ => return Ok((None, text)),
    };
    let takes = |sign| sign == ':' || first.trim_end() != "---";
    let has_key = |line: &str| separator(line).is_some_and(takes) || is_json(line);
    let (mut at, mut keys) = (0, false);
    for line in rest.split_inclusive('\n') {
        if [fence, "..."].contains(&line.trim_end()) {
            // An opening `---` with no keys is a rule.
            if keys || rest[..at].trim().is_empty() {
                return Ok((Some(&rest[..at]), &rest[at + line.len()..]));
            }
            break;
        }
        keys |= has_key(line);
        at += line.len();
    }
    if (fence == "+++" && keys) || rest.lines().next().is_some_and(has_key) {
        return Err(FrontMatterError::Unclosed(fence));
    }
    Ok((None, text))
}

fn is_json(text: &str) -> bool {
    text.strip_prefix('{').is_some_and(|rest| separator(rest).is_some())
        && text[1..].trim_start().starts_with('"')
}

/// The `:` or `=` after the key that opens a line.
fn separator(line: &str) -> Option<char> {
    let at = line.find([':', '='])?;
    let key = line[..at].trim().trim_matches(['"', '\'']);
    let is_plain = !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    line[at..].chars().next().filter(|_| is_plain && !line[at + 1..].starts_with("//"))
}

fn broken(language: &'static str, line: usize, cause: impl ToString) -> FrontMatterError {
    FrontMatterError::Syntax { language, line, cause: cause.to_string() }
}

impl FrontMatter {
    /// Parses what stands between the fences, in the language of its first key.
    pub fn parse(block: &str) -> Result<Self, FrontMatterError> {
        let in_yaml = |fault: yaml::Fault| broken("YAML", fault.line, fault.cause);
        let (root, mended) = if block.lines().find_map(separator) == Some('=') {
            let block = straight_toml(block);
            let table = block.parse().map_err(|cause: toml::de::Error| {
                let before = cause.span().and_then(|span| block.get(..span.start)).unwrap_or("");
                broken("TOML", before.matches('\n').count() + 2, cause.message())
            })?;
            (Node::from(&from_toml(toml::Value::Table(table))), None)
        } else if let Ok(json @ Json::Object(_)) = serde_json::from_str(block) {
            (Node::from(&json), None)
        } else {
            match yaml::parse_below(block, 1) {
                Ok(root) => (root, None),
                Err(fault) if is_loose_text(block.lines().nth(fault.line.saturating_sub(2))) => {
                    (yaml::parse_loosely(block).map_err(in_yaml)?, Some(in_yaml(fault)))
                }
                Err(fault) => return Err(in_yaml(fault)),
            }
        };
        match root.value {
            Value::Map(_) | Value::Null => Ok(Self { root, mended }),
            _ => Err(broken("YAML", 2, "it is not a list of `key: value` lines")),
        }
    }

    /// The value of a key on one line, with wikilinks as their words. An empty one counts as none.
    pub fn text(&self, key: &str) -> Option<String> {
        self.root.values(key).find_map(|value| shown(&typed(value)?))
    }

    /// The items under a key. A lone value is a list of one, and a map stands for its `name`.
    pub fn list(&self, key: &str) -> Vec<String> {
        self.items(key).filter_map(|item| shown(&item)).collect()
    }

    fn items(&self, key: &str) -> impl Iterator<Item = String> {
        self.root.values(key).flat_map(|value| match typed(value) {
            Some(lone) => vec![lone],
            None => {
                let name = |item: &Node| typed(item).or_else(|| typed(item.get("name")?));
                value.items().iter().filter_map(name).collect()
            }
        })
    }
}

/// Whether a line's fault is that its words lack quotes, and not that something is left open.
fn is_loose_text(line: Option<&str>) -> bool {
    let value = line.and_then(|line| line.split_once(':')).map_or("", |(_, value)| value.trim());
    let is_open = |(open, close)| value.matches(open).count() > value.matches(close).count();
    let quotes = value.matches('"').count();
    !value.is_empty()
        && quotes.is_multiple_of(2)
        && ![('[', ']'), ('{', '}')].into_iter().any(is_open)
}

/// A scalar, or an unquoted wikilink, which YAML takes for a list in a list.
fn typed(node: &Node) -> Option<String> {
    if let Value::List(outer) = &node.value
        && let [Node { value: Value::List(inner), .. }] = &outer[..]
        && let Some(parts) = inner.iter().map(Node::text).collect::<Option<Vec<_>>>()
    {
        return Some(format!("[[{}]]", parts.join(", ")));
    }
    node.text().map(str::to_owned)
}

fn shown(value: &str) -> Option<String> {
    let words = |link: &regex::Captures<'_>| link[1].rsplit('|').next().unwrap_or("").to_owned();
    let shown = wikilinks().replace_all(value, words);
    Some(shown.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|line| !line.is_empty())
}

fn wikilinks() -> &'static regex::Regex {
    pattern!(r"\[\[([^\[\]\n]+)\]\]")
}

fn from_toml(value: toml::Value) -> Json {
    match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Array(items) => items.into_iter().map(from_toml).collect(),
        toml::Value::Table(keys) => keys.into_iter().map(|(k, v)| (k, from_toml(v))).collect(),
        toml::Value::Datetime(time) => time.to_string().into(),
        other => other.to_string().into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_language_gives_the_same_keys() {
        for block in [
            "---\nTitle: Neaps: a survey\ndate: 2026-05-06\ndraft: true\nby:\n- Ana\n- name: Bo\n---",
            "+++\n# a: b\ntitle = “Neaps: a survey”\ndate = 2026-05-06\ndraft = true\nby = ['Ana', {name = 'Bo'}]\n+++",
            "{\n \"title\": \"Neaps: a survey\", \"date\": \"2026-05-06\",\n \"draft\": true, \"by\": [\"Ana\", \"Bo\"]\n}",
            "---json\n{\"title\": \"Neaps: a survey\", \"date\": \"2026-05-06\",\n\t\"draft\": true, \"by\": [\"Ana\", \"Bo\"]}\n---",
        ] {
            let text = format!("{block}\nBody.\n");
            let (front, body) = read(&text).unwrap();
            let values = ["title", "date", "draft"].map(|key| front.text(key).unwrap());
            assert_eq!(values, ["Neaps: a survey", "2026-05-06", "true"], "{block}");
            assert_eq!((front.list("by").join("+").as_str(), body), ("Ana+Bo", "Body.\n"));
        }
    }

    #[test]
    fn what_only_looks_like_front_matter_is_body() {
        for text in
            ["---\n\nProse.\n\n---\n", "{{< note >}}\na: b", "{/* a: b */}", "+++\n\nProse."]
        {
            assert_eq!(read(text), Ok((FrontMatter::default(), text)));
        }
    }

    #[test]
    fn a_fault_is_named_with_its_line() {
        for (text, cause) in [
            ("---\na: b\n c: d\n---\n", "not valid YAML at line 3"),
            ("---\ntitle: [Tides\n---\n", "not valid YAML"),
            ("---\nstatus:draft\n---\n", "not a list of `key: value` lines"),
            ("+++\na = 1\ndraft = yes\n+++\n", "not valid TOML at line 3"),
            ("{\n\"draft\": true,\n}\n", "not valid JSON at line 3"),
            ("---\nstatus: draft\n\n# Tides\n", "no closing `---`"),
            ("+++\n\ndraft = true\n", "no closing `+++`"),
        ] {
            let error = read(text).unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }

    #[test]
    fn a_wikilink_gives_its_words_quoted_or_not() {
        for by in
            ["\n- \"[[Ana Sol]]\"\n- [[people/bo|Bo]]", " ['[[Ana Sol]]', '[[people/bo|Bo]]']"]
        {
            let front = FrontMatter::parse(&format!("by:{by}\nin: [[Sea]]")).unwrap();
            assert_eq!(front.list("by"), ["Ana Sol", "Bo"]);
            assert_eq!(front.links("by"), ["Ana Sol", "people/bo|Bo"]);
            assert_eq!(front.text("in").as_deref(), Some("Sea"));
        }
    }
}
