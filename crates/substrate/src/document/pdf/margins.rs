//! Running heads and printed page numbers: what returns at one height, page after page.

use std::collections::{BTreeMap, BTreeSet};

use super::lines::{Line, Sheet};

/// What stood in a sheet's margins.
#[derive(Default)]
pub struct Margins {
    /// The number that the page bears, or would bear if it were not the first of a part.
    pub printed: Option<String>,
    /// The running heads, without that number.
    pub heads: Vec<String>,
}

/// How sheets become pages: the style of the numbers, and the first sheet's.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Numbering {
    is_roman: bool,
    /// As in "12:3", page 3 of article 12.
    prefix: String,
    first: i64,
}

/// A word that may be a page number.
struct Candidate {
    sheet: usize,
    line: usize,
    numbering: Numbering,
}

/// Removes the margins' lines from the sheets.
pub fn take(sheets: &mut [Sheet]) -> Vec<Margins> {
    let edges: Vec<_> = sheets.iter().map(|sheet| edge_lines(&sheet.lines)).collect();
    let lines = || {
        let places = edges.iter().enumerate().flat_map(|(s, all)| all.iter().map(move |&l| (s, l)));
        places.map(|(sheet, at)| (sheet, at, &sheets[sheet].lines[at]))
    };
    let candidates = lines().flat_map(|(sheet, line, whole)| {
        numberings(whole, sheet).map(move |numbering| Candidate { sheet, line, numbering })
    });
    let numbers = page_numbers(sheets, &candidates.collect::<Vec<_>>());

    let wording = |line: &Line| line.text.replace(|c: char| !c.is_alphabetic(), "");
    let mut places = BTreeMap::<_, Vec<f32>>::new();
    lines().for_each(|(_, _, line)| places.entry(wording(line)).or_default().push(line.top));
    let is_level = |a: f32, b: f32| (a - b).abs() < 4.0;
    let returns = |line: &Line| {
        let tops = places.get(&wording(line)).into_iter().flatten();
        let times = tops.filter(|top| is_level(**top, line.top)).count();
        wording(line).len() > 3 && times >= if sheets.len() > 5 { 3 } else { 2 }
    };
    let is_numbered = |sheet: usize, line: &Line| {
        let place = numbers[sheet].as_ref().and_then(|(_, line)| *line);
        place.is_some_and(|at| is_level(sheets[sheet].lines[at].top, line.top))
    };
    let (sure, others): (Vec<_>, Vec<_>) =
        lines().partition(|(sheet, _, line)| returns(line) || is_numbered(*sheet, line));
    // A head that names the section changes, but stands where the others do.
    let is_in_band = |(_, _, line): &&(usize, usize, &Line)| {
        let level = |all: &[(usize, usize, &Line)]| {
            all.iter().filter(|(_, _, other)| is_level(other.top, line.top)).count()
        };
        level(&sure) >= level(&others).max(3)
    };
    let furniture = sure.iter().chain(others.iter().filter(is_in_band));
    let furniture: BTreeSet<_> = furniture.map(|(sheet, at, _)| (*sheet, *at)).collect();

    let take = |(index, (sheet, number)): (usize, (&mut Sheet, Option<(String, _)>))| {
        let printed = number.map(|(printed, _)| printed);
        let mut places = 0..;
        let is_head =
            |_: &mut Line| places.next().is_some_and(|at| furniture.contains(&(index, at)));
        let heads = sheet.lines.extract_if(.., is_head).map(|line| {
            let cells = line.text.split('\t').filter(|cell| Some(*cell) != printed.as_deref());
            cells.collect::<Vec<_>>().join(" ")
        });
        Margins { heads: heads.collect(), printed }
    };
    sheets.iter_mut().zip(numbers).enumerate().map(take).collect()
}

/// The places of the lines above the first gap from the top, and below the first from the foot.
fn edge_lines(lines: &[Line]) -> Vec<usize> {
    let mut order: Vec<_> = (0..lines.len()).collect();
    order.sort_by(|&a, &b| lines[a].top.total_cmp(&lines[b].top));
    let rows: Vec<_> = order.chunk_by(|&a, &b| lines[b].top - lines[a].top < 4.0).collect();
    let outer = |at: &usize| *at < 2 || at + 3 >= rows.len();
    (0..rows.len()).filter(outer).flat_map(|at| rows[at]).copied().collect()
}

/// What the numbers at the ends of a line's cells would say of the first sheet.
fn numberings(line: &Line, sheet: usize) -> impl Iterator<Item = Numbering> {
    let cells = line.text.split('\t').flat_map(|cell| {
        let words: Vec<_> =
            cell.split([' ', '|']).filter(|w| w.contains(char::is_alphanumeric)).collect();
        let ends = [0, words.len().saturating_sub(1), words.len().saturating_sub(3).min(1)];
        ends.into_iter().filter_map(move |at| words.get(at).copied())
    });
    cells.filter_map(move |word| {
        let word = word.trim_matches(['-', '–', '[', ']']);
        let (prefix, digits) = word.split_at(word.find(':').map_or(0, |colon| colon + 1));
        let arabic = digits.parse::<u32>().ok().filter(|&n| n < 1_000_000).map(i64::from);
        let number = arabic.or_else(|| (1..40).find(|&n| word.len() < 8 && roman(n) == word))?;
        let first = number - sheet as i64;
        Some(Numbering { is_roman: arabic.is_none(), prefix: prefix.to_owned(), first })
    })
}

fn roman(number: i64) -> String {
    let units = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"];
    "x".repeat(number as usize / 10) + units[number as usize % 10]
}

/// Each sheet's number, and the line that prints it.
fn page_numbers(sheets: &[Sheet], all: &[Candidate]) -> Vec<Option<(String, Option<usize>)>> {
    let top = |found: &Candidate| sheets[found.sheet].lines[found.line].top;
    let mut runs = BTreeMap::<_, Vec<&Candidate>>::new();
    all.iter().for_each(|found| runs.entry(&found.numbering).or_default().push(found));
    let mut runs: Vec<_> = runs.into_values().collect();
    for run in &mut runs {
        let support = |one: &Candidate| {
            run.iter().filter(|other| (top(other) - top(one)).abs() < 12.0).count()
        };
        // A first page often has its number at the foot, and alone.
        let is_alone = |one: &Candidate| sheets[one.sheet].lines[one.line].words.len() == 1;
        let mut kept: Vec<_> = run
            .iter()
            .copied()
            .filter(|one| is_alone(one) || support(one) * 3 > run.len())
            .collect();
        kept.sort_by_key(|one| (one.sheet, !is_alone(one), usize::MAX - support(one)));
        kept.dedup_by_key(|one| one.sheet);
        *run = kept;
    }
    // Footnotes and sections count up too, but not on most pages of a stretch.
    let least = (sheets.len() / 2).clamp(2, 4);
    runs.retain(|run| {
        let is_labelled = |one: &&Candidate| {
            let line = &sheets[one.sheet].lines[one.line];
            line.words.len() == 2
                && line.words[0].text.eq_ignore_ascii_case("page")
                && one.numbering.first == 1
        };
        (run.len() >= least || run.iter().any(is_labelled))
            && run.len() * 2 > run[run.len() - 1].sheet - run[0].sheet
    });
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));

    let mut numbers = vec![None; sheets.len()];
    let mut give = |numbering: &Numbering, sheet: usize, line| {
        let number = numbering.first + sheet as i64;
        if number > 0 && numbers[sheet].is_none() {
            let written = if numbering.is_roman { roman(number) } else { number.to_string() };
            numbers[sheet] = Some((format!("{}{written}", numbering.prefix), line));
        }
    };
    for run in &runs {
        run.iter().for_each(|one| give(&one.numbering, one.sheet, Some(one.line)));
        (run[0].sheet..run[run.len() - 1].sheet).for_each(|at| give(&run[0].numbering, at, None));
    }
    for run in &runs {
        (run[0].sheet.saturating_sub(2)..run[0].sheet)
            .for_each(|at| give(&run[0].numbering, at, None));
        // An article may end further on in its issue.
        let last = run[run.len() - 1];
        let is_sequel = |one: &&Candidate| {
            one.sheet == last.sheet + 1
                && (1..100).contains(&(one.numbering.first - last.numbering.first))
                && (top(one) - top(last)).abs() < 12.0
        };
        let is_late = |one: &&Candidate| one.numbering.first > 100;
        all.iter()
            .filter(is_sequel)
            .max_by_key(|one| (is_late(one), one.numbering.first))
            .into_iter()
            .for_each(|one| {
                give(&one.numbering, one.sheet, Some(one.line));
            });
    }
    numbers
}
