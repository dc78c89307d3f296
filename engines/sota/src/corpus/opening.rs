//! Title, authors and year from the opening lines of a document, only where they plainly stand.

use substrate::{
    document::{
        Format, imprint, is_imprint, opening_title, opens_text,
        person::{self, Person},
        year_in,
    },
    pattern,
    text::{display_text, word_count},
};

use crate::work::Metadata;

pub fn read(body: &str, format: Format) -> Metadata {
    let title = title(body, format);
    let lines = body.lines().map(str::trim).filter(|line| !line.is_empty()).take(25);
    let lines = lines.take_while(|line| line.len() < 400 && !opens_text(line));
    let plain =
        |line: &str| pattern!(r"^[#>\s-]+|\*\*|__|^[*_]|[*_]$").replace_all(line, "").into_owned();
    let lines: Vec<_> = lines.map(plain).collect();
    // Text taken from a PDF repeats the title, perhaps over several lines.
    let is_title = |line: &&String| {
        title.as_ref().is_some_and(|title| substrate::text::contains_folded(title, line))
    };
    let lines: Vec<_> = lines.iter().filter(|line| !is_title(line)).map(String::as_str).collect();
    let (authors, authors_unsure) = authors(&lines);
    // It may also keep its form feeds, and with them the imprint at the foot of its first page.
    let first_page = body.split_once('\u{c}').map_or("", |(page, _)| page);
    let mut foot: Vec<_> =
        first_page.lines().rev().filter(|line| !line.is_empty()).take(3).collect();
    foot.reverse();
    let imprint = imprint(&lines, &foot);
    // A year alone on a line could be a page number, unless a byline stands right above it.
    let signed = lines.windows(2).find_map(|pair| {
        let is_byline = pattern!(r"(?i)^(?:by|por|authors?|autora?|autores)\b").is_match(pair[0]);
        year_in(pair[1]).filter(|_| is_byline && pair[1].len() == 4 && !authors.is_empty())
    });
    Metadata { title, authors, authors_unsure, year: imprint.year.or(signed), ..imprint.into() }
}

pub fn title(body: &str, format: Format) -> Option<String> {
    let opening = &body[..body.floor_char_boundary(1_500)];
    let heading = pattern!(r"(?m)^(?:# +(.+?)[ #]*|(\S.*)\n={3,} *|(?i:title|título): +(.+))$");
    let heading = heading.captures(opening).filter(|found| {
        found.get(0).is_some_and(|whole| !opening[..whole.start()].contains("```"))
    });
    let title = match heading {
        Some(found) => display_text(found.iter().skip(1).flatten().next()?.as_str()),
        None if format == Format::Text => opening_title(opening)?,
        None => return None,
    };
    Some(title).filter(|title| !is_placeholder(title) && !opens_text(title))
}

/// A title from front matter, which tools often leave as Markdown.
pub fn unescaped(title: &str) -> String {
    pattern!(r"\\([[:punct:]])").replace_all(title, "$1").replace("``", "`")
}

pub fn is_placeholder(title: &str) -> bool {
    let placeholder = pattern!(
        r"(?i)^(?:untitled|unknown|sin título|\d{4}\.\d{4,5}(?:v\d+)?|\S+\.(?:pdf|docx?))?$"
    );
    placeholder.is_match(title)
}

/// The authors, and whether there is room for doubt.
fn authors(lines: &[&str]) -> (Vec<Person>, bool) {
    let label = pattern!(r"(?i)^(?:(authors?|autora?|autores|by|por)\s*:|by|por)\s+(.+)$");
    let names = |line: &str| {
        let pieces = person::byline_pieces(line);
        let all = !pieces.is_empty() && pieces.iter().all(|piece| person::is_name(piece));
        all.then(|| pieces.iter().filter_map(|piece| Person::parse(piece)).collect::<Vec<_>>())
    };
    for found in lines.iter().take(10).filter_map(|line| label.captures(line)) {
        let people =
            if found.get(1).is_some() { Some(person::list(&found[2])) } else { names(&found[2]) };
        if let Some(people) = people {
            return (people, false);
        }
    }
    // A subtitle has the shape of a name too, so a bare line needs an affiliation under it.
    let lines: Vec<_> = lines.iter().filter(|line| line.len() > 3 && !is_imprint(line)).collect();
    let found: Vec<_> = lines.iter().map_while(|line| names(line)).collect();
    let is_affiliation = |line: &&&str| {
        word_count(line) < 20 && (line.contains('@') || person::is_organisation(line))
    };
    let rest = &lines[found.len()..];
    let people = found.concat();
    if rest.first().is_some_and(is_affiliation) {
        (people, rest.iter().take(12).any(|line| names(line).is_some()))
    } else if found.first().is_some_and(|first| first.len() > 1) {
        (people, true)
    } else {
        (Vec::new(), false)
    }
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
            ("By Irene Adler\n1891", "Adler", Some(1891)),
            ("1891\nBy Irene Adler", "Adler", None),
            ("By Irene Adler\n\nMarch 3, 1891", "Adler", Some(1891)),
            ("Sea Tides\nIrene Adler1,2 and John Watson∗\nHarbour Institute", "Adler Watson", None),
            (
                "arXiv:2101.00001v2 [physics.ao-ph] 3 Feb 2021\nIrene Adler\ni@example.org",
                "Adler",
                Some(2021),
            ),
            ("Proceedings of Tides, pages 1715–1725,\nDover, 2016. © 2015", "", Some(2016)),
            ("Coastal Flooding\n\nIn 1953 the sea rose, as Irene Adler wrote.", "", None),
            ("By the time of the 1953 flood it was late.\nRetrieved: 2024-01-02", "", None),
            ("## Abstract\n\nDate: 1999\nIrene Adler\nHarbour Institute", "", None),
        ] {
            let read = read(&format!("# Sea tides\n\n{opening}\n"), Format::Markdown);
            let families: Vec<_> = read.authors.iter().map(|p| p.family.as_str()).collect();
            assert_eq!((families.join(" ").as_str(), read.year), (authors, year), "{opening}");
            assert_eq!((read.title.as_deref(), read.authors_unsure), (Some("Sea tides"), false));
        }
    }

    #[test]
    fn plain_text_has_a_wrapped_title_and_an_imprint_at_the_foot() {
        let text = "Reading the Sea with\nRadar-based Gauges\nIrene Adler\nHarbour Institute\nAbstract\nText.\n\
                    Proceedings of Tides 1999, pages 1-9\n\u{c}More.";
        let read = read(text, Format::Text);
        assert_eq!(read.title.as_deref(), Some("Reading the Sea with Radar-based Gauges"));
        assert_eq!((read.authors.len(), read.year), (1, Some(1999)));
        assert_eq!(title("It rained, and the\nsea rose.\n", Format::Text), None);
    }

    #[test]
    fn a_line_that_may_be_a_subtitle_is_marked() {
        let read = read("# Tides\n\nSpring Floods and Neap Ebbs\n\nText.", Format::Markdown);
        assert!(read.gaps().contains(&"author"));
    }
}
