//! Title and authors from where the words stand on a PDF's first page.
//!
//! The title is the tallest text near the top, and the authors are the names under it. A PDF's
//! own properties are often wrong, so they count only where the page shows the same words.

use super::{
    Details,
    imprint::{imprint, is_imprint, opens_text},
    pdf::tidy,
    person::{self, Person},
};
use crate::{
    pattern,
    text::{bare_words, contains_folded, one_line, unaccented, word_count},
};

struct Word {
    text: String,
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
}

/// Words on one line across the page. Two spaces stand for a gap or a footnote mark.
struct Row {
    text: String,
    top: f64,
    height: f64,
}

/// Reads the output of `pdftotext -bbox`.
pub fn read(xhtml: &str) -> Details {
    let rows = rows(&boxes(xhtml));
    let start = rows.iter().position(|row| row.text.split("  ").any(opens_text));
    let head = &rows[..start.unwrap_or(rows.len()).min(30)];
    let lines = |rows: &'_ [Row]| -> Vec<String> {
        rows.iter().map(|row| row.text.replace("  ", " ")).collect()
    };
    let (head_lines, foot_lines) = (lines(head), lines(&rows[rows.len().saturating_sub(4)..]));
    let stamp = stamp(xhtml);
    let head_lines: Vec<_> = head_lines.iter().chain(&stamp).map(String::as_str).collect();
    let foot_lines: Vec<_> = foot_lines.iter().map(String::as_str).collect();
    let imprint = imprint(&head_lines, &foot_lines);

    let property = |tag: &regex::Regex| {
        tag.captures(xhtml).map(|found| one_line(&unescape(&found[1]))).unwrap_or_default()
    };
    let named = property(pattern!(r"<title>(.*)</title>"));
    let listed = property(pattern!(r#"<meta name="Author" content="([^"]*)""#));
    let page = lines(&rows).join(" ");
    let is_printed = |value: &str| value.len() > 3 && contains_folded(&page, value);
    let named = Some(named).filter(|title| is_printed(title) && !is_imprint(title));

    let found = title(head, &rows);
    let (mut authors, authors_unsure) = found
        .as_ref()
        .map(|(_, under)| authors(under, &listed, start.is_some()))
        .unwrap_or_default();
    if authors.is_empty() && named.is_some() && is_printed(&listed) {
        authors = person::list(&listed);
    }
    Details { title: found.map(|(title, _)| title).or(named), authors, authors_unsure, ..imprint }
}

fn boxes(xhtml: &str) -> Vec<Word> {
    let word =
        pattern!(r#"<word xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</word>"#);
    let parsed = word.captures_iter(xhtml).filter_map(|found| {
        let [left, top, right, bottom] = [1, 2, 3, 4].map(|at| found[at].parse::<f64>().ok());
        let text = tidy(&unescape(&found[5]));
        Some(Word { text, left: left?, right: right?, top: top?, bottom: bottom? })
    });
    let words: Vec<_> = parsed.collect();
    // A preprint server's stamp runs up the margin.
    let stamp = words.iter().find(|word| word.text.starts_with("arXiv:") && word.is_upright());
    let margin = stamp.map_or(f64::MIN, |stamp| stamp.right + 1.0);
    words.into_iter().filter(|word| word.right > margin).collect()
}

fn stamp(xhtml: &str) -> Option<String> {
    let text = pattern!(r"<[^>]*>\s*").replace_all(xhtml, " ");
    let stamp = pattern!(r"arXiv:\S+\s+\[[^\]]+\]\s+\d+\s+\w+\s+\d{4}").find(&text)?;
    Some(stamp.as_str().to_owned())
}

impl Word {
    fn height(&self) -> f64 {
        self.bottom - self.top
    }

    fn is_upright(&self) -> bool {
        self.height() > self.right - self.left
    }
}

fn unescape(text: &str) -> String {
    let entities = [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&#34;", "\""),
        ("&apos;", "'"),
        ("&amp;", "&"),
    ];
    entities.iter().fold(text.to_owned(), |text, (entity, c)| text.replace(entity, c))
}

fn rows(words: &[Word]) -> Vec<Row> {
    let mut by_size: Vec<_> = words.iter().collect();
    // Ordinary words fix the lines, and marks and symbols then join the nearest.
    let is_mark = |word: &Word| !pattern!(r"^\p{L}[\p{L}'’-]+[,.:;?]?$").is_match(&word.text);
    by_size.sort_by(|a, b| is_mark(a).cmp(&is_mark(b)).then(b.height().total_cmp(&a.height())));
    let mut lines: Vec<Vec<&Word>> = Vec::new();
    for word in by_size {
        let middle = f64::midpoint(word.top, word.bottom);
        match lines.iter_mut().find(|line| (line[0].top..line[0].bottom).contains(&middle)) {
            Some(line) => line.push(word),
            None => lines.push(vec![word]),
        }
    }
    let mut rows: Vec<_> = lines.into_iter().map(row).collect();
    rows.retain(|row| row.text.contains(char::is_alphabetic) || row.text.len() > 8);
    rows.sort_by(|a, b| a.top.total_cmp(&b.top));
    rows
}

fn row(mut line: Vec<&Word>) -> Row {
    // A symbol from a mathematical font can be twice as tall as the text beside it.
    let typical = line.iter().take(3).max_by_key(|word| word.text.len()).unwrap_or(&line[0]);
    let (top, bottom, height) = (typical.top, typical.bottom, typical.height());
    line.sort_by(|a, b| a.left.total_cmp(&b.left));
    let (mut text, mut edge) = (String::new(), f64::MIN);
    for word in line {
        let is_raised = word.height() < height * 0.8 && word.bottom < bottom - height * 0.25;
        if is_raised {
            edge = f64::MIN;
            continue;
        }
        text += match (word.left - edge) / height {
            gap if gap > 0.65 => "  ",
            gap if gap > 0.1 => " ",
            _ => "",
        };
        text += &word.text;
        edge = word.right;
    }
    Row { text: text.trim().to_owned(), top, height }
}

/// The title, if some text stands out as one, and the rows under it.
fn title<'a>(head: &'a [Row], page: &[Row]) -> Option<(String, &'a [Row])> {
    let mut heights: Vec<_> = page.iter().map(|row| row.height).collect();
    heights.sort_by(f64::total_cmp);
    let usual = *heights.get(heights.len() / 2)?;
    let may_be_title =
        |row: &Row| row.text.len() > 3 && !row.text.contains('@') && !is_imprint(&row.text);
    let candidates = head.iter().take(12).filter(|row| may_be_title(row));
    let tallest = candidates.map(|row| row.height).fold(0.0, f64::max);
    let is_tall = |row: &Row| row.height > tallest * 0.95 && may_be_title(row);
    let start = head.iter().position(is_tall).filter(|_| tallest > usual * 1.12)?;
    let mut title = String::new();
    let mut end = start;
    while let Some(row) = head.get(end).filter(|row| is_tall(row)) {
        if end > start && row.top - head[end - 1].top > tallest * 2.0 {
            break;
        }
        title += if title.is_empty() || title.ends_with('-') { "" } else { " " };
        title += &row.text.replace("  ", " ");
        end += 1;
    }
    let title = title.trim_end_matches(['*', '∗', '†', ' ']).to_owned();
    (word_count(&title) <= 40 && !opens_text(&title)).then_some((title, &head[end..]))
}

/// The authors, and whether there is room for doubt. `listed` is the PDF's Author property.
fn authors(rows: &[Row], listed: &str, is_paper: bool) -> (Vec<Person>, bool) {
    let addresses = rows.iter().filter(|row| row.text.contains('@'));
    let addresses: String = addresses.map(|row| unaccented(&row.text)).collect();
    let mailboxes = pattern!(r"@\S+").replace_all(&addresses, " ");
    let listed_words = unaccented(listed);
    let is_confirmed = |person: &Person| {
        let family = unaccented(&person.family);
        let family = bare_words(&family).last().unwrap_or_default();
        bare_words(&listed_words).any(|word| word == family)
            || (family.len() > 3 && mailboxes.contains(family))
    };

    let (mut people, mut unsure) = (Vec::<Person>::new(), false);
    let (mut height, mut runs_on, mut in_byline) = (None::<f64>, true, true);
    for (index, row) in rows.iter().enumerate() {
        if height.is_some_and(|height| (row.height / height - 1.0).abs() > 0.05) {
            in_byline = false;
            continue;
        }
        let pieces = person::byline_pieces(&row.text);
        let names = pieces.iter().filter(|piece| person::is_name(piece));
        let names: Vec<_> = names.filter_map(|name| Person::parse(name)).collect();
        let is_whole = names.len() == pieces.len();
        if names.is_empty() || row.text.contains('@') {
            // A subtitle may stand above the names, but so may names that were not recognised.
            unsure |= in_byline && runs_on;
            in_byline &= people.is_empty() && index < 2;
            runs_on &= in_byline;
            continue;
        }
        let any_confirmed = names.iter().any(is_confirmed);
        if in_byline && (people.is_empty() || (is_whole && runs_on)) {
            unsure |= !is_whole;
            height = Some(row.height);
            people.extend(names);
            runs_on = pattern!(r"(?:,|\band|&)$").is_match(&row.text);
        } else if is_whole && any_confirmed && !people.is_empty() {
            people.extend(names);
            runs_on = false;
        } else {
            // An address has the shape of a name, and so has a second row of authors.
            unsure |= is_whole;
            in_byline = false;
        }
    }
    let on_file = person::list(listed);
    let confirmed = people.iter().filter(|person| is_confirmed(person)).count();
    let is_agreed = on_file.len() == people.len() && confirmed * 10 >= people.len() * 8;
    let is_short = confirmed > 0 && on_file.len() > people.len();
    let has_affiliation =
        !addresses.is_empty() || rows.iter().any(|r| person::is_organisation(&r.text));
    if confirmed == 0 && !(is_paper && has_affiliation) {
        // Capitalised words under a title, and nothing to say that they are people.
        return (Vec::new(), false);
    }
    // Some fonts have raised letters of full height, which run into the name before them.
    let marks =
        rows.iter().filter_map(|row| pattern!(r"^([a-h]) ?\p{Lu}").captures(&row.text)?.get(1));
    let marks: Vec<_> = marks.map(|mark| mark.as_str()).collect();
    let may_hold_mark = |person: &Person| {
        !is_confirmed(person) && marks.iter().any(|mark| person.family.ends_with(mark))
    };
    let unsure = people.iter().any(may_hold_mark) || (!is_agreed && (unsure || is_short));
    (people, unsure)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Lines as `(height, text)`, where `|` is a gap and `^` opens a footnote mark.
    fn page(head: &[(f64, &str)]) -> Details {
        read(&xhtml(head))
    }

    fn xhtml(head: &[(f64, &str)]) -> String {
        let body = [(10.0, "Abstract")].into_iter().chain([(10.0, "the tide comes in"); 9]);
        let mut xhtml = String::new();
        for (line, (height, text)) in (0..).zip(head.iter().copied().chain(body)) {
            let top = f64::from(line) * 18.0;
            for (place, word) in (0..).zip(text.split(' ')).filter(|(_, word)| *word != "|") {
                let left = f64::from(place) * 33.0;
                let bottom = top + if word.starts_with('^') { height * 0.6 } else { height };
                xhtml += &format!(
                    r#"<word xMin="{left}" yMin="{top}" xMax="{}" yMax="{bottom}">{word}</word>"#,
                    left + 30.0
                );
            }
        }
        xhtml
    }

    #[test]
    fn authors_are_right_or_marked() {
        let institute = (11.0, "Harbour Institute");
        for (under, expected, unsure) in [
            (vec![(11.0, "Irene Adler | John H. Watson"), institute], "Adler Watson", false),
            (vec![(11.0, "Irene Adler ^a John Watson ^b"), institute], "Adler Watson", false),
            (
                vec![(11.0, "Irene Adler,"), (11.0, "and Mary Morstan"), institute],
                "Adler Morstan",
                false,
            ),
            (vec![(11.0, "Irene Adler"), institute, (11.0, "Baker Row")], "Adler", true),
            (
                vec![
                    (11.0, "Irene Adler"),
                    institute,
                    (11.0, "Mary Morstan"),
                    (9.0, "morstan@example.org"),
                ],
                "Adler Morstan",
                false,
            ),
            (vec![(11.0, "Irene Adler John Watson"), institute], "", true),
            (vec![(11.0, "Spring Floods")], "", true),
            (
                vec![(11.0, "Irene Adler"), (11.0, "Baker Row | Deep Harbour"), institute],
                "Adler",
                true,
            ),
            (vec![(11.0, "Irene Adlera"), (8.0, "a Harbour Institute")], "Adlera", true),
        ] {
            let read = page(&[vec![(15.0, "Tides of the"), (15.0, "North Sea")], under].concat());
            let families: Vec<_> = read.authors.iter().map(|p| p.family.as_str()).collect();
            assert_eq!(read.title.as_deref(), Some("Tides of the North Sea"));
            assert_eq!(
                (families.join(" ").as_str(), read.sure_authors().is_empty()),
                (expected, unsure)
            );
        }
    }

    #[test]
    fn properties_count_only_where_the_page_agrees() {
        let words = xhtml(&[(10.0, "Tide Tables"), (10.0, "Harbour Board")]);
        for (title, author, expected) in [
            ("Tide Tables", "Harbour Board", (true, 1)),
            ("Tide Tables", "Irene Adler", (true, 0)),
            ("Template", "Harbour Board", (false, 0)),
        ] {
            let read = read(&format!(
                "<title>{title}</title>\n<meta name=\"Author\" content=\"{author}\"/>{words}"
            ));
            assert_eq!((read.title.is_some(), read.sure_authors().len()), expected);
        }
    }

    #[test]
    fn a_page_on_which_nothing_stands_out_has_no_title() {
        assert_eq!(page(&[(10.0, "Dear Sir"), (10.0, "Irene Adler")]), Details::default());
    }
}
