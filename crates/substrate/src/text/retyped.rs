//! TOML after a word processor or a web page has had its way with the quotes and spaces.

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
}
