//! Text that stays text in HTML, YAML, Markdown and links.

use crate::pattern;

/// For an element's content or a quoted attribute.
pub fn escape_html(text: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
    entities.iter().fold(text.to_owned(), |text, (sign, entity)| text.replace(*sign, entity))
}

/// One line of text as Markdown that shows it unchanged, with no more escapes than that takes.
pub fn escape_markdown(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let is_special = match c {
            '\\' | '`' | '*' | '[' | '<' | '~' | '^' | '{' | '|' => true,
            '_' => {
                !(before.ends_with(char::is_alphanumeric)
                    && after.starts_with(char::is_alphanumeric))
            }
            '&' => !after.starts_with(' '),
            '%' | '=' => after.starts_with(c) || before.ends_with(c),
            '#' => at == 0 || after.is_empty(),
            '>' | '-' | '+' => at == 0,
            ':' => at == 0 && after.starts_with(':'),
            '.' | ')' => {
                let is_number = (1..10).contains(&at) && before.bytes().all(|b| b.is_ascii_digit());
                is_number && !after.starts_with(char::is_alphanumeric)
            }
            _ => false,
        };
        match c {
            '•' if at == 0 => out += "&bull;",
            _ if is_special => out.extend(['\\', c]),
            _ => out.push(if c.is_control() { ' ' } else { c }),
        }
    }
    out
}

/// A file name or a slug as one segment of a link.
pub fn escape_segment(name: &str) -> String {
    let escape = |byte: u8| match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'.' | b'_' => {
            char::from(byte).to_string()
        }
        _ => format!("%{byte:02X}"),
    };
    name.bytes().map(escape).collect()
}

/// A fenced Markdown block that its text cannot close.
pub fn code_block(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}text\n{}\n{fence}", text.trim())
}

/// Bare where every YAML reader takes it for this text, and otherwise quoted.
pub fn yaml_scalar(text: &str) -> String {
    let is_bare = pattern!(r"^(?:\p{L}|\.{0,2}/)[\w./()#-]*(?: [\w./()-]+)*$").is_match(text)
        && !pattern!(r"(?i)^(?:y|n|yes|no|on|off|true|false|null)$").is_match(text);
    if is_bare { text.to_owned() } else { yaml_quoted(text) }
}

/// A JSON string, with the characters escaped that JSON allows and YAML does not.
pub fn yaml_quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(c))
        }
        _ => c.to_string(),
    };
    serde_json::Value::from(text).to_string().chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::FrontMatter;

    #[test]
    fn a_yaml_scalar_reads_back() {
        for text in
            ["../a b/c.md#L3", "Tides (1891).", "No", "a: b", "a #b", "1.10", "a\u{9b}\u{ffff}b"]
        {
            let read = FrontMatter::parse(&format!("key: {}", yaml_scalar(text))).unwrap();
            assert_eq!(read.text("key").as_deref(), Some(text));
        }
    }
}
