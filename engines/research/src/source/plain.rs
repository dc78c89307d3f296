//! Plain text becomes Markdown: short lines that stand alone are headings, and the rest is literal.

use substrate::pattern;

use crate::prose::{markdown, word_count};

pub fn to_markdown(text: &str) -> String {
    let is_rule = |line: &str| pattern!(r"^[-=~*_]{3,}$").is_match(line);
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let mut out = String::with_capacity(text.len());
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| !is_rule(line)) {
        let before = index.checked_sub(1).and_then(|at| lines.get(at)).copied().unwrap_or_default();
        let after = lines.get(index + 1).copied().unwrap_or_default();
        let set_apart =
            (before.is_empty() || is_rule(before)) && !after.starts_with(char::is_lowercase);
        let name = line.trim_start_matches(['#', ' ']);
        if let Some(bullet) = pattern!(r"^(?:[-*•–]|[0-9]{1,2}[.)])\s+").find(line) {
            out.push_str(&format!("- {}\n", markdown(&line[bullet.end()..])));
        } else if set_apart && is_heading(name, after.is_empty() || is_rule(after)) {
            let rank = if out.trim().is_empty() { "#" } else { "##" };
            out.push_str(&format!("{rank} {}\n\n", markdown(&unshouted(name))));
        } else {
            // Some editors keep a paragraph on one line, with no blank line after it.
            let gap =
                if line.len() > 160 && line.ends_with(['.', '!', '?']) { "\n\n" } else { "\n" };
            out.push_str(&format!("{}{gap}", markdown(line)));
        }
    }
    out
}

fn is_heading(line: &str, alone: bool) -> bool {
    line.starts_with(char::is_uppercase)
        && word_count(line) <= if alone { 12 } else { 6 }
        && !line.ends_with(['.', ',', ';', '!', '"', '”'])
        && !line.contains(". ")
}

/// "TIDE TABLES" gives "Tide tables"; a lone acronym stays.
fn unshouted(heading: &str) -> String {
    if heading.len() <= 5 || heading.contains(char::is_lowercase) {
        return heading.to_owned();
    }
    heading.chars().take(1).chain(heading.chars().skip(1).flat_map(char::to_lowercase)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn structure_is_recognised_and_the_rest_is_literal() {
        let text = "TIDE TABLES\n===========\n\n    An indented line with 2*3 in it\nthat wraps.\n\nNeaps\n• Low <range>.\n";
        assert_eq!(
            to_markdown(text),
            "# Tide tables\n\n\nAn indented line with 2\\*3 in it\nthat wraps.\n\n## Neaps\n\n- Low \\<range>.\n"
        );
    }
}
