//! What the lines of a first page say: where and when it appeared, and where its text begins.

use super::Details;
use crate::{
    pattern,
    text::{one_line, word_count},
};

/// The year, venue and identifiers. `head` is what stands above the text, `foot` the page's last
/// lines, where a bare date could be anything.
pub fn imprint(head: &[&str], foot: &[&str]) -> Details {
    let all = || head.iter().chain(foot).map(|line| line.trim());
    let labelled = pattern!(
        r"(?i)^(?:published(?: on| online)?|publication date|date|year|fecha|publicado|año)\s*:\s*(.{4,40})$|^(?:published|publicado)(?: on| online| el)? (.{4,30})$"
    );
    let labelled = all().filter_map(|line| labelled.captures(line));
    let labelled = labelled.filter_map(|found| year_in(&found[0])).next();

    let lines: Vec<_> = all().collect();
    let is_venue =
        |line: &&str| is_imprint(line) && !pattern!(r"^(?:arXiv|©|Copyright)").is_match(line);
    // A venue's line often runs on, and the copyright notice after it may give another year.
    let venue =
        lines.iter().position(is_venue).map(|at| lines[at..lines.len().min(at + 2)].join(" "));
    let cited = venue.as_deref().and_then(|venue| {
        pattern!(r"^(.{10,200}?),? (?:pages|pp\.) (\d+) ?[–-]+ ?(\d+)").captures(venue)
    });
    let venue_year = venue.as_deref().and_then(|venue| {
        year_in(&pattern!(r"\d+ ?[–-]+ ?\d+|(?i:vol(?:ume)?\.?) \d+").replace_all(venue, ""))
    });

    let stamp = pattern!(r"^arXiv:(\d{4}\.\d{4,5})(?:v\d+)?\s+\[[^\]]+\]\s+(\d.*)");
    let stamp = all().find_map(|line| stamp.captures(line));
    let date = pattern!(
        r"(?xi)^(?:\d{4}-\d\d-\d\d|(?:\d{1,2}\ (?:de\ )?)?
        (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|ene|abr|ago|dic)[a-z]{0,7}\.?\ 
        (?:\d{1,2},?\ |de\ )?\d{4})$"
    );
    let bare = head.iter().find(|line| date.is_match(line.trim())).and_then(|line| year_in(line));
    let copyright = pattern!(r"^(?:Copyright )?(?:©|\(c\)|Copyright) ?(\d{4})(?:[ .,]|$)");
    let copyright = all().find_map(|line| year_in(&copyright.captures(line)?[1]));
    let doi = pattern!(r"(?i)^(?:doi\b|https?://(?:dx\.)?doi\.org/)");
    Details {
        year: (labelled.or(venue_year))
            .or_else(|| year_in(&stamp.as_ref()?[2]))
            .or(bare)
            .or(copyright),
        venue: cited.as_ref().map(|found| found[1].to_owned()),
        pages: cited.as_ref().map(|found| format!("{}–{}", &found[2], &found[3])),
        arxiv: stamp.as_ref().map(|found| found[1].to_owned()),
        doi: all().filter(|line| doi.is_match(line)).find_map(doi_in),
        ..Details::default()
    }
}

/// Whether a line says where or when the document appeared.
pub fn is_imprint(line: &str) -> bool {
    let imprint = pattern!(
        r"^(?:arXiv:\d|Proceedings of|Findings of|Transactions of|Journal of|Published (?:as|in|at)|©|Copyright\b)|\(\w+ (?:19|20)\d\d\), \p{Lu}.*\.$"
    );
    imprint.is_match(line)
}

/// Whether the title page ends and the text begins at this line.
pub fn opens_text(line: &str) -> bool {
    let opener = pattern!(
        r"(?i)^[#*\s]*(?:(?:1|I)\.?\s+)?(?:abstract|summary|introduction|resumen|introducción)\b(?:[\s*]*$|[*\s]*[.:—–-])"
    );
    opener.is_match(line)
}

/// The first line of plain text and those that plainly continue it, unless they are a sentence.
pub fn opening_title(opening: &str) -> Option<String> {
    let mut lines =
        opening.lines().map(str::trim).skip_while(|line| line.is_empty() || is_imprint(line));
    let mut title = lines.next()?.to_owned();
    for line in lines.take(2) {
        let is_open =
            pattern!(r"(?:[:-]| \p{Ll}{1,3}| (?:using|with|from|through))$").is_match(&title);
        if line.is_empty() || !(is_open || line.starts_with(char::is_lowercase)) {
            break;
        }
        title = format!("{title} {line}");
    }
    let is_sentence =
        word_count(&title) > 22 || title.ends_with(['.', ',']) || title.contains(". ");
    (!is_sentence).then(|| one_line(&title))
}

/// The year of a date in any common form.
pub fn year_in(date: &str) -> Option<u16> {
    let year = pattern!(r"(?:^|\D)(1[5-9]\d\d|20\d\d)(?:[01]\d[0-3]\d)?(?:\D|$)");
    year.captures(date)?[1].parse().ok()
}

pub fn doi_in(text: &str) -> Option<String> {
    let doi = pattern!(r#"\b10\.\d{4,9}/[^\s"<>{}\\]+"#).find(text)?;
    Some(doi.as_str().trim_end_matches(['.', ',', ';']).to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_is_the_top_of_the_page_without_the_volume_or_the_authors() {
        let title = |page| opening_title(page).unwrap_or_default();
        assert_eq!(
            title("Proceedings of a Meeting\nTides:\nA Survey\nHarbour Board"),
            "Tides: A Survey"
        );
        assert_eq!(title("Tides of Fundy\nHarbour Board"), "Tides of Fundy");
        assert_eq!(title("The tide is out.\n"), "");
    }
}
