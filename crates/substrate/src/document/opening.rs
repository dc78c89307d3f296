//! What the first lines of Markdown or plain text say of it, and plain text as Markdown.

use super::{
    details::{Details, web_address},
    imprint::{Imprint, is_venue, opens_text},
    person,
};
use crate::{
    pattern,
    text::{Date, contains_folded, escape_markdown, inline_text, word_count},
};

/// Takes lines such as "Date: 4 March 2021" out of the first ten.
pub fn take_header(body: &str) -> (Details, String) {
    let labelled = pattern!(
        r"(?i)^[\s*_-]*(title|título|authors?|autora?|autores|by|date|fecha|published|created|status|url)[*_]*:[*_]*\s+(\S.{0,200})$"
    );
    let (mut details, mut rest) = (Details::default(), String::with_capacity(body.len()));
    let mut lines = body.split_inclusive('\n');
    for line in lines.by_ref().take(10) {
        let Some(found) = labelled.captures(line.trim_end()) else {
            rest += line;
            continue;
        };
        let value = inline_text(&found[2]);
        match found[1].to_lowercase().as_str() {
            "title" | "título" => details.title = Some(value),
            "date" | "fecha" | "published" => details.date = Date::find(&value),
            "status" => details.status = Some(value),
            "url" => details.url = web_address(&found[2]),
            "created" => details.date = details.date.or(Date::find(&value)),
            _ => details.authors.extend(person::list(&value)),
        }
    }
    rest.extend(lines);
    (details, rest)
}

/// The opening heading, a byline and an imprint, only where they plainly stand.
pub fn read(markdown: &str) -> Details {
    let start = &markdown[..markdown.floor_char_boundary(2_500)];
    let raw: Vec<_> =
        start.lines().map(str::trim).filter(|line| !line.is_empty()).take(25).collect();
    let is_heading = |at: &usize| {
        raw[*at].starts_with("# ") || raw.get(at + 1).is_some_and(|next| next.starts_with("==="))
    };
    let heading =
        (0..raw.len()).take_while(|&at| at < 6 && !raw[at].starts_with("```")).find(is_heading);
    let plain = |line: &str| inline_text(line.trim_matches(['#', ' ', '\u{a0}', '>']));
    let title =
        heading.map(|at| plain(raw[at])).filter(|title| !title.is_empty() && !opens_text(title));

    let lines = raw.iter().take_while(|line| line.len() < 400).map(|line| plain(line));
    let is_title = |line: &String| title.as_ref().is_some_and(|title| contains_folded(title, line));
    let byline: Vec<_> =
        lines.take_while(|line| !opens_text(line)).filter(|line| !is_title(line)).collect();
    let is_signed =
        |line: &&String| ["by ", "por "].iter().any(|by| line.to_lowercase().starts_with(by));
    let signed = byline.iter().take(10).filter(is_signed).find(|line| person::has_names(line));
    // A subtitle has the shape of a name too, so a bare line needs an affiliation under it.
    let mut rest = byline.iter().filter(|line| line.len() > 3 && !is_venue(line)).peekable();
    let bare = std::iter::from_fn(|| rest.next_if(|line| person::has_names(line)));
    let bare: Vec<_> = bare.flat_map(|line| person::in_byline(line).0).collect();
    let is_affiliation = |line: &String| {
        word_count(line) < 20 && (line.contains('@') || person::is_organisation(line))
    };
    let (authors, authors_unsure) = match signed {
        Some(line) => (person::in_byline(line).0, false),
        None if rest.next().is_some_and(is_affiliation) => {
            (bare, rest.take(12).any(|line| person::has_names(line)))
        }
        None if bare.len() > 1 => (bare, true),
        None => (Vec::new(), false),
    };
    // A year alone on a line could be a heading, unless a byline stands above it.
    let is_short =
        |line: &String| word_count(line) < 25 && !(line.len() == 4 && authors.is_empty());
    let is_imprint = |line: &String| is_venue(line) || word_count(line) < 7;
    let byline: Vec<_> =
        byline.iter().filter(|line| is_short(line) && is_imprint(line)).cloned().collect();
    let margin = byline.iter().filter(|line| is_venue(line)).cloned().collect();
    Details { title, authors, authors_unsure, ..Imprint { margin, byline }.read() }
}

/// Short lines that stand alone are headings, and the rest is literal.
pub fn text_to_markdown(text: &str) -> String {
    let is_rule = |line: &str| line.len() > 2 && line.chars().all(|c| "-=~*_".contains(c));
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let mut out = String::with_capacity(text.len());
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| !is_rule(line)) {
        let before = index.checked_sub(1).map_or("", |at| lines[at]);
        let after = lines.get(index + 1).copied().unwrap_or_default();
        let set_apart =
            (before.is_empty() || is_rule(before)) && !after.starts_with(char::is_lowercase);
        let name = line.trim_start_matches(['#', ' ']);
        let (mark, item) = line.split_once([' ', '\t']).unwrap_or_default();
        let is_number = mark.len() < 4
            && mark.strip_suffix(['.', ')']).is_some_and(|n| n.parse::<u8>().is_ok());
        if is_number || ["-", "*", "•", "–"].contains(&mark) {
            out += &format!("- {}\n", escape_markdown(item.trim_start()));
        } else if set_apart
            && is_heading(name, after.is_empty() || is_rule(after) || out.trim().is_empty())
        {
            let rank = if out.trim().is_empty() { "#" } else { "##" };
            out += &format!("{rank} {}\n\n", escape_markdown(&unshouted(name)));
        } else {
            // Some editors keep a paragraph on one line, with no blank line after it.
            let is_whole = line.len() > 160 && line.ends_with(['.', '!', '?', '。']);
            out += &format!("{}{}", escape_markdown(line), if is_whole { "\n\n" } else { "\n" });
        }
    }
    out
}

fn is_heading(line: &str, alone: bool) -> bool {
    line.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase())
        && word_count(line) <= if alone { 16 } else { 6 }
        && !line.ends_with(['.', ',', ';', '!', '"', '”', '。'])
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
    fn only_what_the_opening_states_is_taken() {
        for (opening, authors, year) in [
            (
                "**Authors:** Irene Adler, John Watson\nPublished: 4 May 1891",
                "Adler Watson",
                Some(1891),
            ),
            ("By Irene Adler\n1921", "Adler", Some(1921)),
            ("By Irene Adler\n\nMarch 3, 1891", "Adler", Some(1891)),
            ("Sea Tides\nIrene Adler1,2 and John Watson∗\nHarbour Institute", "Adler Watson", None),
            (
                "arXiv:2101.00001v2 [physics.ao-ph] 3 Feb 2021\nIrene Adler\ni@example.org",
                "Adler",
                Some(2021),
            ),
            ("Proceedings of Tides, pages 1715–1925, Dover, 2016.\n© 2015", "", Some(2016)),
            ("Coastal Flooding\n\nIn 1953 the sea rose, as Irene Adler wrote.", "", None),
            ("By the time of the 1953 flood it was late.\nRetrieved: 2024-01-02", "", None),
            ("## Abstract\n\nIrene Adler\nHarbour Institute", "", None),
        ] {
            let (header, rest) = take_header(&format!("# Sea *tides*\n\n{opening}\n"));
            let read = header.or(read(&rest));
            let families: Vec<_> = read.authors.iter().map(|p| p.family.as_str()).collect();
            assert_eq!((families.join(" ").as_str(), read.year()), (authors, year), "{opening}");
            assert_eq!((read.title.as_deref(), read.authors_unsure), (Some("Sea tides"), false));
        }
        assert!(read("# Tides\n\nSpring Floods and Neap Ebbs\n\nText.").authors_unsure);
    }

    #[test]
    fn the_structure_of_plain_text_is_recognised_and_the_rest_is_literal() {
        let text = "TIDE TABLES\n===========\n\n    An indented line with 2*3 in it\nthat wraps.\n\nNeaps\n• Low <range>.\n";
        let prose = crate::text::prose::Prose::markdown(&text_to_markdown(text));
        assert_eq!(
            prose.text().trim(),
            "Tide tables\n\nAn indented line with 2*3 in it that wraps.\n\nNeaps\n\nLow <range>."
        );
        assert_eq!(prose.blocks.iter().filter(|block| block.heading.is_some()).count(), 3);
    }
}
