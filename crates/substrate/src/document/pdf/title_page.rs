//! Title, authors and imprint, from where the words stand on the opening pages.
//!
//! The title is the largest text above the body, and the authors are the names under it. A PDF's
//! own properties are often wrong, so they count only where the page shows the same words.

use super::{
    blocks::{Body, is_prose},
    hyphens::Spelling,
    lines::{Layout, Line, Sheet},
    margins::Margins,
};
use crate::{
    document::{
        details::Details,
        imprint::{Imprint, is_venue, opens_text},
        person::{self, Person},
    },
    text::{bare_words, contains_folded, unaccented, word_count},
};

/// A cover, its back and a title page may stand before the text.
const OPENING_SHEETS: usize = 3;

/// Reads the details, and takes the lines that gave them out of the sheets.
pub fn take(layout: &mut Layout, margins: &[Margins], body: &Body, spelling: &Spelling) -> Details {
    let (mut found, mut imprint) = (Details::default(), Imprint::default());
    for (sheet, margins) in layout.sheets.iter_mut().zip(margins).take(OPENING_SHEETS) {
        let page = TitlePage::new(sheet, body);
        let title = page.title(body);
        let text = |lines: &[&Line]| spelling.join(lines.iter().map(|line| line.text.as_str()));
        let name = title.as_ref().map(|range| text(&page.head[range.clone()]));
        let is_plain =
            title.as_ref().is_some_and(|range| page.head[range.start].size < body.size * 1.08);
        let repeats = |name: &String| {
            found
                .title
                .as_ref()
                .is_some_and(|known| contains_folded(known, name) || contains_folded(name, known))
        };
        let is_settled = found.title.is_some() && !found.authors.is_empty();
        if is_settled && (is_plain || !name.as_ref().is_some_and(repeats)) {
            continue;
        }
        let (above, under) = title.map_or((&page.head[..0], &page.head[..]), |at| {
            (&page.head[..at.start], &page.head[at.end..])
        });
        let (authors, authors_unsure) = if name.is_some() {
            authors(under, &layout.author, page.starts_text)
        } else {
            Default::default()
        };
        // Words of the text's own size are a title only over names, and surely so only on a title page.
        let title = name.filter(|_| !is_plain || !authors.is_empty());
        let is_heading =
            authors.is_empty() && title.as_ref().is_some_and(|title| word_count(title) < 3);
        let title_unsure = is_heading || (is_plain && (page.has_text || authors_unsure));
        let read = Details { title, title_unsure, authors, authors_unsure, ..Details::default() };
        // The text's own first page knows better than a cover.
        found = if read.authors.is_empty() { found.or(read) } else { read.or(found) };

        imprint.margin.extend(above.iter().map(|line| line.text.replace('\t', " ")));
        imprint.margin.extend(margins.heads.iter().cloned().chain([sheet.sideways.clone()]));
        imprint.margin.extend(page.foot.iter().map(|line| line.text.replace('\t', " ")));
        imprint.byline.extend(under.iter().map(|line| line.text.replace('\t', " ")));
        let is_printed = |value: &str| value.len() > 3 && contains_folded(&text(&page.head), value);
        if found.title.is_none() && is_printed(&layout.title) {
            found.title = Some(layout.title.clone());
        }
        if found.authors.is_empty()
            && found.title.is_some()
            && is_printed(&layout.author)
            && layout.author.contains(' ')
        {
            found.authors = person::list(&layout.author);
        }
        let (has_text, has_title) = (page.has_text, found.title.is_some());
        let head = page.head.iter().filter(|_| has_title);
        let taken: Vec<_> = head.chain(&page.foot).map(|line| (line.top, line.left)).collect();
        sheet.lines.retain(|line| !taken.contains(&(line.top, line.left)));
        if has_text {
            break;
        }
    }
    imprint
        .margin
        .extend(margins.iter().take(OPENING_SHEETS).flat_map(|sheet| sheet.heads.clone()));
    let is_garbled = |word: &str| {
        let inner = word.trim_matches(|c: char| !c.is_alphanumeric());
        word.contains('\u{fffd}')
            || inner.contains(|c: char| c.is_ascii_punctuation() && !"-'/.,:&+()".contains(c))
    };
    found.title_unsure |=
        found.title.as_ref().is_some_and(|title| title.split(' ').any(is_garbled));
    found.or(imprint.read())
}

struct TitlePage<'a> {
    /// What stands above the text, from the top down.
    head: Vec<&'a Line>,
    /// The small print and the lone lines under it.
    foot: Vec<&'a Line>,
    /// An abstract or a paragraph follows the head.
    starts_text: bool,
    /// So much that no other title page can follow.
    has_text: bool,
}

impl<'a> TitlePage<'a> {
    fn new(sheet: &'a Sheet, body: &Body) -> Self {
        let is_text = |run: &&[Line]| {
            let lower = |line: &Line| {
                line.text.split(' ').filter(|w| w.starts_with(char::is_lowercase)).count()
            };
            let words: usize = run.iter().map(|line| word_count(&line.text)).sum();
            let is_cased = run.iter().any(|line| line.text.contains(char::is_lowercase));
            (run.len() > 3
                || (run[0].has_size(body.size, body.tolerance)
                    && run.iter().any(|l| l.text.ends_with(['.', '。']))))
                && run[0].size < body.size * 1.25
                && is_prose(run)
                && (run.iter().map(lower).sum::<usize>() * 2 > words || !is_cased)
        };
        let runs: Vec<_> = body.runs(&sheet.lines).into_iter().filter(is_text).collect();
        // Names or a notice may share a run with the text's first line, or look like text.
        let openers: Vec<_> = sheet.lines.iter().filter(|line| opens_text(&line.text)).collect();
        let first = runs.iter().filter(|run| run.len() > 3 || openers.is_empty()).flat_map(|run| {
            run.iter().find(|line| {
                word_count(&line.text) > 5
                    && !is_venue(&line.text)
                    && !person::has_names(&line.text)
            })
        });
        let starts: Vec<_> = first.chain(openers.iter().copied()).collect();
        // A title may stand in the left column alone.
        let margin = starts.iter().map(|line| line.left).fold(f32::MAX, f32::min);
        let start = starts
            .iter()
            .filter(|line| line.left < margin + 200.0)
            .map(|line| line.top)
            .reduce(f32::min);
        let is_in_head = |line: &&Line| {
            let is_under = |first: &&Line| first.overlaps(line) && line.top > first.top - 2.0;
            start.is_none_or(|top| line.top < top - 2.0) && !starts.iter().any(is_under)
        };
        let mut head: Vec<_> = sheet.lines.iter().filter(is_in_head).collect();
        if let Some(title) = head.iter().copied().max_by(|a, b| a.size.total_cmp(&b.size)) {
            let is_beside = |line: &&Line| {
                line.left > title.right
                    && (line.top - title.top).abs() < title.size * 2.0
                    && word_count(&line.text) > 5
            };
            let column = sheet.lines.iter().find(is_beside);
            head.retain(|line| {
                column.is_none_or(|column| !line.overlaps(column) || line.overlaps(title))
            });
        }
        head.sort_by(|a, b| a.top.total_cmp(&b.top));
        head.chunk_by_mut(|a, b| b.top - a.top < 3.0)
            .for_each(|row| row.sort_by(|a, b| a.left.total_cmp(&b.left)));

        let is_under_text = |line: &&Line| {
            let mut body_lines = runs
                .iter()
                .filter(|run| run[0].has_size(body.size, body.tolerance))
                .flat_map(|run| *run);
            let is_lower = |other: &Line| other.top >= line.top && other.overlaps(line);
            let is_small_print = line.size < body.size * (1.0 - body.tolerance) && line.top > 480.0;
            let is_apart = is_small_print || is_venue(&line.text);
            start.is_some_and(|top| line.top > top) && is_apart && !body_lines.any(is_lower)
        };
        let foot = sheet.lines.iter().filter(is_under_text).collect();
        Self {
            head,
            foot,
            starts_text: start.is_some(),
            has_text: runs.iter().map(|run| run.len()).sum::<usize>() > 5,
        }
    }

    /// The places in the head of the title's lines, if some text stands out as one.
    fn title(&self, body: &Body) -> Option<std::ops::Range<usize>> {
        let is_letterhead =
            |line: &Line| person::is_institution(&line.text) && word_count(&line.text) < 7;
        let may_be = |line: &Line| {
            let is_above = |other: &&Line| {
                (0.0..line.size * 1.2).contains(&(line.top - other.top))
                    && other.has_size(line.size, 0.01)
            };
            line.text.matches(char::is_alphabetic).count() > 3
                && !line.text.contains('@')
                && !is_venue(&line.text)
                && !self.head.iter().copied().filter(|other| is_above(other)).any(is_letterhead)
        };
        let above_by =
            self.head.iter().take(20).take_while(|line| !line.text.eq_ignore_ascii_case("by"));
        let tallest =
            above_by.filter(|line| may_be(line)).map(|line| line.size).fold(0.0, f32::max);
        let is_tall = |line: &Line| {
            line.size > tallest * (1.0 - body.tolerance) && line.text.contains(char::is_alphabetic)
        };
        let start = self.head.iter().position(|line| is_tall(line) && may_be(line))?;
        let follows = |pair: &&[&Line]| {
            let is_close = pair[1].top - pair[0].top < tallest * 2.3 && pair[0].overlaps(pair[1]);
            // A subtitle is smaller, but larger than the text, or is announced by a colon.
            let is_subtitle = (pair[0].text.ends_with(':')
                || pair[1].size > body.size * 1.3
                || pair[0].size == pair[1].size)
                && !person::has_names(&pair[1].spelled(true))
                && may_be(pair[1])
                && word_count(&pair[1].text) > 2;
            // In one size throughout, only spacing and the names end a title.
            let is_plain = tallest < body.size * 1.08;
            let is_apart = is_plain
                && (pair[1].top - pair[0].top > tallest * 1.5 || person::has_names(&pair[1].text));
            let is_signed = pair[1].text.eq_ignore_ascii_case("by");
            is_close && !is_apart && !is_signed && (is_tall(pair[1]) || is_subtitle)
        };
        let end = start + 1 + self.head[start..].windows(2).take_while(follows).count();
        let words: usize = self.head[start..end].iter().map(|line| word_count(&line.text)).sum();
        (words <= 40 && !opens_text(&self.head[start].text)).then_some(start..end)
    }
}

/// The authors, and whether there is room for doubt. `listed` is the PDF's Author property.
fn authors(lines: &[&Line], listed: &str, is_paper: bool) -> (Vec<Person>, bool) {
    let addresses = lines
        .iter()
        .filter(|line| line.text.contains('@'))
        .flat_map(|line| line.text.split_whitespace());
    let mailboxes: String =
        addresses.map(|word| unaccented(word.split('@').next().unwrap_or(word))).collect();
    let listed_words = unaccented(listed);
    let is_confirmed = |person: &Person| {
        let family = unaccented(&person.family);
        let family = bare_words(&family).last().unwrap_or_default();
        bare_words(&listed_words).any(|word| word == family)
            || (family.len() > 3 && mailboxes.contains(family))
    };

    let (mut people, mut unsure) = (Vec::<Person>::new(), false);
    let mut bylines = Vec::<&Line>::new();
    for (at, line) in lines.iter().enumerate() {
        let (names, is_whole) = person::in_byline(&line.spelled(true));
        let first = bylines.first();
        if names.is_empty() || first.is_some_and(|first| !line.has_size(first.size, 0.04)) {
            continue;
        }
        // An address has the shape of a name too, but stands right under an affiliation.
        let above =
            lines[..at].iter().rfind(|other| other.overlaps(line) && other.top < line.top - 3.0);
        let is_in_address = above.is_some_and(|above| {
            let is_close = line.top - above.top < line.size * 1.75;
            is_close
                && !bylines.iter().any(|byline| std::ptr::eq(*byline, *above))
                && (first.is_some() || person::is_institution(&above.text))
        });
        let is_beside = bylines.iter().any(|byline| (byline.top - line.top).abs() < 3.0);
        let above_runs_on = above
            .is_some_and(|above| above.text.ends_with([',', '&']) || above.text.ends_with("and"));
        let is_same_face = first.is_some_and(|first| line.has_size(first.size, 0.002));
        let below =
            lines[at..].iter().find(|other| other.overlaps(line) && other.top > line.top + 3.0);
        let is_affiliated = below
            .is_some_and(|below| person::is_organisation(&below.text) || below.text.contains('@'));
        let is_sure = first.is_none()
            || is_beside
            || names.iter().any(is_confirmed)
            || (is_same_face
                && (above_runs_on || names.len() > 1 || is_affiliated || bylines.len() == at));
        let is_new_row = is_same_face
            && is_affiliated
            && above.is_some_and(|above| !above.has_size(line.size, 0.002));
        if is_in_address && !is_beside && !is_new_row && !names.iter().any(is_confirmed) {
            continue;
        }
        unsure |= !is_whole || !is_sure;
        if is_sure {
            bylines.push(line);
            names.into_iter().for_each(|name| {
                if !people.contains(&name) {
                    people.push(name)
                }
            });
        }
    }
    let confirmed = people.iter().filter(|person| is_confirmed(person)).count();
    let on_file = person::list(listed).len();
    let is_agreed = on_file == people.len() && confirmed * 10 >= people.len() * 8;
    let is_signed = |line: &&Line| {
        line.text.contains('@')
            || person::is_organisation(&line.text)
            || line.text.to_lowercase().split(' ').next() == Some("by")
    };
    // Capitalised words under a title, with little to say that they are people.
    let is_bare = confirmed == 0 && !lines.iter().any(is_signed) && !(is_paper && people.len() > 1);
    let is_short = confirmed > 0 && on_file > people.len();
    let unsure = !people.is_empty() && !is_agreed && (unsure || is_short || is_bare);
    (people, unsure)
}
