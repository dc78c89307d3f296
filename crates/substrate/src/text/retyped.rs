//! TOML and YAML after a word processor or a web page has had its way with the quotes and spaces.

use std::borrow::Cow;

/// The text as it was meant: unchanged if it is valid, else with straight quotes and plain spaces
/// on each line that cannot be read as it is. Line numbers stay the same.
pub fn straight_toml(text: &str) -> Cow<'_, str> {
    let is_valid = |text: &str| text.parse::<toml::Table>().is_ok();
    let is_sound =
        |text: &str| !text.contains(['“', '”', '„', '‘', '’', '\u{a0}']) || is_valid(text);
    if is_sound(text) {
        return Cow::Borrowed(text);
    }
    let mend = |line: &str| {
        if is_sound(line) {
            return line.to_owned();
        }
        let line = line.replace(['“', '”', '„'], "\"").replace('\u{a0}', " ");
        if line.contains('"') { line } else { line.replace(['‘', '’'], "'") }
    };
    Cow::Owned(text.split_inclusive('\n').map(mend).collect())
}

/// A YAML value without the curly quotes that an editor has made of YAML's own.
pub fn without_curly_quotes(value: &str) -> &str {
    let value = value.trim();
    let inside = |(open, close)| {
        value.strip_prefix(open)?.strip_suffix(close).filter(|inner| !inner.contains(open))
    };
    [('“', '”'), ('‘', '’')].into_iter().find_map(inside).unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_marks_that_stand_for_syntax_are_straightened() {
        for (typed, meant) in [
            ("a = \"“b”\"\n", "a = \"“b”\"\n"),
            ("a = “it’s”\nb = \"“c”\"\n", "a = \"it’s\"\nb = \"“c”\"\n"),
            ("a\u{a0}= [\n  ‘b’,\n  „c“,\n]", "a = [\n  'b',\n  \"c\",\n]"),
        ] {
            assert_eq!(straight_toml(typed), meant);
        }
    }

    #[test]
    fn two_quotations_are_not_one_quoted_value() {
        assert_eq!(without_curly_quotes(" ‘It’s high’ "), "It’s high");
        assert_eq!(without_curly_quotes("“Ebb” and “Flood”"), "“Ebb” and “Flood”");
    }
}
