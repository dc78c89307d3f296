//! Made-up pages, given as the boxes that poppler would print.

use super::*;

const TEXT: &str = "The tide comes in twice a day and then it goes out again";

/// A line's left edge, top, size and words. `|` is a wide gap, `^` raises a word and `_` lowers it.
type Set<'a> = (u16, u16, u8, &'a str);

fn read(sheets: &[Vec<Set>]) -> Pdf {
    let mut xhtml = String::new();
    for lines in sheets {
        for &(left, top, size, text) in lines {
            let (mut left, top, size) = (f32::from(left), f32::from(top), f32::from(size));
            for word in text.split(' ') {
                let (top, height, gap) = match word.chars().next() {
                    Some('^') => (top - 1.0, size * 0.65, -0.3),
                    Some('_') => (top + size * 0.5, size * 0.65, -0.3),
                    _ => (top, size, 0.0),
                };
                let word = word.trim_start_matches(['^', '_']);
                let (from, bottom) = (left + gap * size, top + height);
                let to =
                    from + if word == "|" { size * 2.0 } else { word.len() as f32 * height * 0.4 };
                if word != "|" {
                    xhtml += &format!(
                        "<word xMin=\"{from}\" yMin=\"{top}\" xMax=\"{to}\" yMax=\"{bottom}\">{word}</word>\n"
                    );
                }
                left = to + size * 0.3;
            }
        }
        xhtml += "</page>\n";
    }
    Pdf::of(Layout::parse(&xhtml))
}

fn column<'a>(top: u16, lines: &[&'a str]) -> Vec<Set<'a>> {
    (0..).zip(lines).map(|(at, text)| (72, top + 12 * at, 10, *text)).collect()
}

/// A page that has these lines under a paragraph.
fn text_of(lines: &[&str]) -> String {
    let lead = column(100, &[TEXT, TEXT, TEXT, "as it always did."]);
    let text = read(&[[lead, column(200, lines)].concat()]).text;
    text.split_once("always did.").unwrap().1.trim().to_owned()
}

#[test]
fn powers_stay_raised_and_the_marks_of_notes_go() {
    let lines = [
        "Each pool of 3 m ^2 holds 10 ^9 cells and some CO _2 , as",
        "was found in 1961 ^14 by two divers from the pier. ^3,4 It is so.",
    ];
    assert_eq!(
        text_of(&lines).replace(" ,", ","),
        "Each pool of 3 m² holds 10⁹ cells and some CO₂, as was found in 1961 by two divers from the pier. It is so."
    );
}

#[test]
fn a_hyphen_at_a_lines_end_stays_only_if_it_is_the_words_own() {
    let lines = [
        "Every one of the gauges is replaced within 20-",
        "30 years, and each of them has a weather-",
        "proof case that keeps all of its measure-",
        "ments safe for the people in the har-",
        "bour and for those of the far anti-",
        "Atlantic side.",
    ];
    assert_eq!(
        text_of(&lines),
        "Every one of the gauges is replaced within 20-30 years, and each of them has a weather-proof case that \
         keeps all of its measurements safe for the people in the harbour and for those of the far anti-Atlantic side."
    );
}

#[test]
fn numbers_in_the_margin_are_no_part_of_the_text() {
    let lines = column(
        100,
        &[TEXT, "12 hours later, as the moon passes over the open sea and", TEXT, "for good."],
    );
    let numbers = ["41", "42", "43", "44"];
    let numbered =
        lines.iter().zip(numbers).flat_map(|(line, number)| [(40, line.1, 8, number), *line]);
    assert_eq!(read(&[numbered.collect()]).text, read(&[lines]).text);
}

#[test]
fn a_paper_gives_its_parts_and_printed_pages_and_nothing_from_its_margins() {
    let first = vec![
        (72, 30, 8, "Harbour Letters 12 (1999) 41–43"),
        (72, 80, 17, "Tides of the"),
        (72, 100, 17, "North Sea"),
        (72, 130, 12, "Mary Morstan ^a and ARSENE LUPIN ^b"),
        (72, 145, 9, "Harbour Institute"),
        (72, 156, 9, "New Haven"),
        (72, 180, 12, "1 | Introduction"),
    ];
    let notice = vec![
        (72, 700, 7, "Received 3 May 1997. Copies may be made for any use at all."),
        (300, 760, 9, "41"),
    ];
    let second = vec![
        (72, 30, 8, "42 | Morstan and Lupin"),
        (100, 80, 7, "Height 10 20 30"),
        (120, 100, 10, "Spring Tide"),
        (72, 120, 9, "Figure 1: The tide at the pier."),
    ];
    let table = vec![
        (72, 300, 9, "Table 1: Ranges."),
        (72, 320, 10, "Port | Spring | Neap"),
        (72, 332, 10, "Dover | 5.9 | 3.2"),
    ];
    let third = vec![
        (72, 30, 8, "Tides | 43"),
        (72, 80, 12, "References"),
        (72, 100, 9, "[1] I. Adler. On mud and the"),
        (85, 111, 9, "moon. 1891."),
        (72, 122, 9, "[2] J. Watson. Fog. 1890."),
    ];
    let pdf = read(&[
        [first, column(200, &[TEXT; 6]), notice].concat(),
        [
            second,
            column(
                150,
                &["for good. The sea is then as low as it will be on that day", "at the pier."],
            ),
            table,
        ]
        .concat(),
        third,
    ]);
    let pages: Vec<_> = pdf
        .pages
        .iter()
        .map(|page| (page.sheet, &page.printed, &pdf.text[page.at..][..12]))
        .collect();
    let names: Vec<_> = pdf.details.sure_authors().iter().map(|person| person.full()).collect();
    let details = (&pdf.details.title, names, pdf.details.year());
    insta::assert_snapshot!(format!(
        "{details:?}\n{pages:?}\n{:?}\n\n{}",
        pdf.references,
        pdf.text.replace(TEXT, "…")
    ));
}

#[test]
fn sheets_are_numbered_only_as_they_are_printed() {
    let printed = |numbers: &[&'static str]| {
        let sheet = |number: &&'static str| {
            [column(100, &[TEXT, "as it always did."]), vec![(300, 760, 9, *number)]].concat()
        };
        let mut sheets: Vec<_> = numbers.iter().map(sheet).collect();
        // The same words at one height on every page would be a running head.
        (0..)
            .zip(&mut sheets)
            .for_each(|(at, sheet)| sheet[..2].iter_mut().for_each(|line| line.1 += 30 * at));
        let pages = read(&sheets).pages.into_iter();
        pages.map(|page| page.printed.unwrap_or("-".into())).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(printed(&["", "", "2", "3", "4"]), "- 1 2 3 4");
    assert_eq!(printed(&["ii", "iii", "iv", "7:1", "7:2", "7:3"]), "ii iii iv 7:1 7:2 7:3");
    assert_eq!(printed(&["", "Page 2"]), "1 2");
    assert_eq!(printed(&["1999", "", "3", ""]), "- - - -");
}

#[test]
fn authors_are_right_or_marked() {
    let institute = "Harbour Institute";
    for (under, expected, unsure) in [
        (vec!["Irene Adler | John H. Watson", institute], "Adler Watson", false),
        (vec!["Irene Adler,", "and Mary Morstan", institute], "Adler Morstan", false),
        (vec!["Irene Adler", institute, "Baker Row"], "Adler", false),
        (
            vec!["Irene Adler", institute, "Mary Morstan", "morstan@example.org"],
            "Adler Morstan",
            false,
        ),
        (vec!["Irene Adler, Tide Tables of Old", institute], "Adler", true),
        (vec!["Spring Floods"], "Floods", true),
    ] {
        let head = [
            vec![(72, 60, 15, "Tides of the North Sea")],
            column(100, &under),
            vec![(72, 180, 10, "Abstract")],
        ];
        let read = read(&[[head.concat(), column(200, &[TEXT; 6])].concat()]).details;
        let families: Vec<_> = read.authors.iter().map(|person| person.family.as_str()).collect();
        assert_eq!(
            (families.join(" ").as_str(), read.authors_unsure),
            (expected, unsure),
            "{under:?}"
        );
    }
}

#[test]
fn a_publishers_keywords_are_no_part_of_the_text() {
    assert_eq!(text_of(&["Key words and phrases: tides, mud, the open sea, the moon."]), "");
    assert_ne!(text_of(&["Keywords are what the harbour files all of its reports under."]), "");
}

#[test]
fn a_scan_that_is_askew_gives_level_lines_of_one_size() {
    let rows = (0..3).flat_map(|line| {
        (0..).zip(TEXT.split(' ')).map(move |(at, word)| {
            let (left, top, height) =
                (300 + at * 130, 400 + line * 60 + at * 3, 30 + line * 4 + at % 2 * 8);
            format!("5\t1\t1\t1\t{line}\t{at}\t{left}\t{top}\t110\t{height}\t90\t{word}\n")
        })
    });
    let lines = Sheet::scanned(&rows.collect::<String>()).lines;
    assert!(
        lines.len() == 3
            && lines.iter().all(|line| line.text == TEXT && line.has_size(lines[0].size, 0.01))
    );
}
