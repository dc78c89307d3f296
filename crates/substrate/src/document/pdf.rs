//! PDFs, through `pdftotext`: their text page by page, and what their first page says.

use std::{
    collections::{BTreeMap, HashSet},
    path::Path,
};

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::{Details, imprint::is_imprint, title_page};
use crate::{
    Ending, View, pattern,
    text::{TEXT_LIMIT, bare_words, word_count},
};

const LIMIT: u64 = 64 << 20;
/// With fewer words than this on the average page, the pages are pictures.
const LEAST_WORDS: usize = 10;

#[derive(Serialize, Deserialize)]
pub struct Pdf {
    /// The pages, without their numbers and running heads, with a form feed between them.
    pub text: String,
    pub details: Details,
    /// The number that is printed on the first page, or 1.
    pub first_page: u32,
}

impl Pdf {
    /// The error says why the file has no usable text, and does not name it.
    pub fn open(cx: &View, path: &Path) -> Result<Self, String> {
        if std::fs::metadata(path).map_err(|cause| cause.to_string())?.len() > LIMIT {
            return Err("it is larger than the 64 MiB limit for a PDF".to_owned());
        }
        let path = std::path::absolute(path).map_err(|cause| cause.to_string())?;
        Self::extract(cx, &path, &[])
    }

    pub fn from_bytes(cx: &View, bytes: &[u8]) -> Result<Self, String> {
        Self::extract(cx, Path::new("-"), bytes)
    }

    fn extract(cx: &View, file: &Path, stdin: &[u8]) -> Result<Self, String> {
        let run = |flags: &[&str]| {
            let program = cx.program("pdftotext").args(flags).args(["-enc", "UTF-8"]).arg(file);
            let program = program.arg("-").stdin(stdin).output_limit(TEXT_LIMIT as usize);
            let finished = program.output().map_err(|error| error.to_string())?;
            if let Ending::Overflowed(_) = finished.ending {
                return Err("its text is larger than the 16 MiB limit; split it".to_owned());
            }
            let output = finished.stdout_if_ok().map_err(|error| {
                let state =
                    if error.message().contains("password") { "encrypted" } else { "broken" };
                format!("the PDF is {state} ({}); get another copy", error.message())
            })?;
            Ok::<_, String>(String::from_utf8_lossy(&output).into_owned())
        };
        // Content order keeps columns apart and hyphens visible, but some producers' words run together.
        let mut text = run(&["-raw"])?;
        if 50 * pattern!(r"\p{L}{25,}").find_iter(&text).count() > word_count(&text) {
            text = run(&[])?;
        }
        let text = tidy(&text);
        let pages: Vec<_> = text.trim_end_matches('\u{c}').split('\u{c}').collect();
        if text.split_whitespace().filter(|token| is_word(token)).count()
            < LEAST_WORDS * pages.len()
        {
            return Err("it has no readable text, as with a scan; run OCR on it".to_owned());
        }
        let details = title_page::read(&run(&["-bbox", "-l", "1"])?);
        let first_page = first_page_number(&pages);
        let pages = without_margins(&pages, first_page);
        Ok(Self { text: rejoin_words(&pages.join("\u{c}")), details, first_page })
    }
}

/// Whether what stands between two spaces is mostly letters, and not a formula or garble.
pub fn is_word(token: &str) -> bool {
    let letters = token.chars().filter(|c| c.is_alphabetic()).count();
    letters >= 2 && letters * 2 >= token.chars().count() && !token.contains('\u{fffd}')
}

/// Undoes ligatures, and joins the accents that TeX sets beside their letters.
pub(super) fn tidy(text: &str) -> String {
    let text = pattern!(r"[\u{fb00}-\u{fb06}]")
        .replace_all(text, |found: &regex::Captures| found[0].nfkc().collect::<String>());
    let text = pattern!(r"([´¨˜ˆˇ])(\p{L})").replace_all(&text, |found: &regex::Captures| {
        let accent = match &found[1] {
            "´" => '\u{301}',
            "¨" => '\u{308}',
            "˜" => '\u{303}',
            "ˆ" => '\u{302}',
            _ => '\u{30c}',
        };
        format!("{}{accent}", &found[2])
    });
    text.replace("ı\u{301}", "í").nfc().collect()
}

fn margins(page: &str) -> impl Iterator<Item = &str> {
    let lines = || page.lines().map(str::trim).filter(|line| !line.is_empty());
    lines().take(3).chain(lines().rev().take(3))
}

/// The number that most pages' printed numbers count from, or 1.
fn first_page_number(pages: &[&str]) -> u32 {
    let mut votes = BTreeMap::<u32, usize>::new();
    for (index, page) in (0..).zip(pages) {
        let numbers = margins(page).filter_map(|line| line.parse::<u32>().ok());
        let firsts = numbers.filter(|&n| n < 1_000_000).filter_map(|n| n.checked_sub(index));
        firsts.collect::<HashSet<_>>().into_iter().for_each(|n| *votes.entry(n).or_default() += 1);
    }
    let agreed = votes.into_iter().filter(|(_, votes)| *votes >= 2 && votes * 2 > pages.len());
    agreed.max_by_key(|(_, votes)| *votes).map_or(1, |(first, _)| first)
}

/// The pages without their numbers, running heads and imprint.
fn without_margins(pages: &[&str], first_page: u32) -> Vec<String> {
    let mut repeats = BTreeMap::<&str, usize>::new();
    for page in pages {
        let lines: HashSet<_> = margins(page).collect();
        lines.into_iter().for_each(|line| *repeats.entry(line).or_default() += 1);
    }
    let clean = |(number, page): (u32, &&str)| {
        let edge: Vec<_> = margins(page).collect();
        let is_furniture = |line: &str| {
            edge.contains(&line)
                && (line.parse() == Ok(number)
                    || repeats.get(line).is_some_and(|&count| count >= 3)
                    || is_imprint(line)
                    || pattern!(r"(?:©|\bc\W{1,4}) ?[12]\d{3} \p{Lu}").is_match(line))
        };
        page.lines().filter(|line| !is_furniture(line.trim())).collect::<Vec<_>>().join("\n")
    };
    (first_page..).zip(pages).map(clean).collect()
}

/// Mends words that a line end broke. The hyphen stays where the rest of the text suggests so.
fn rejoin_words(text: &str) -> String {
    let broken = pattern!(r"(\p{L}-)?(\p{L}+)[-\u{ad}]\n(\p{L}+)(-\p{L})?");
    let whole = broken.replace_all(text, " ").to_lowercase();
    let compounds = pattern!(r"\p{L}+-\p{L}+").find_iter(&whole).map(|found| found.as_str());
    let known: HashSet<_> = bare_words(&whole).chain(compounds).collect();
    let mended = broken.replace_all(text, |found: &regex::Captures| {
        let [before, left, right, after] =
            [1, 2, 3, 4].map(|at| found.get(at).map_or("", |part| part.as_str()));
        let has = |word: &str| known.contains(word.to_lowercase().as_str());
        let stands_alone = |part: &str| part.len() > 2 && has(part);
        let is_in_chain = !before.is_empty() || !after.is_empty();
        let is_compound = !has(&format!("{left}{right}"))
            && (has(&format!("{left}-{right}"))
                || (stands_alone(left) && stands_alone(right))
                || (is_in_chain && (has(left) || has(right))));
        format!("{before}{left}{}{right}{after}", if is_compound { "-" } else { "" })
    });
    mended.into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn broken_words_are_mended_and_compounds_keep_their_hyphen() {
        let text = "A long gauge, a range of mea-\nsurements, and long-\nrange tides.";
        assert_eq!(
            rejoin_words(text),
            "A long gauge, a range of measurements, and long-range tides."
        );
        let text = "A state-\nof-the-art, long-\nrange mea-\nsure of long range, mea-\nsure-based.";
        assert_eq!(
            rejoin_words(text),
            "A state-of-the-art, long-range measure of long range, measure-based."
        );
        assert_eq!(tidy("It \u{fb02}ows"), "It flows");
        assert_eq!(tidy("e\u{fb03}cient Garc´ıa"), "efficient García");
    }

    #[test]
    fn printed_page_numbers_are_found_and_removed() {
        let pages = ["Tides\nOne\n211", "Tides\n7\nTwo\n212", "Tides\n213\nThree"];
        assert_eq!(first_page_number(&pages), 211);
        assert_eq!(without_margins(&pages, 211), ["One", "7\nTwo", "Three"]);
        assert_eq!(first_page_number(&["One\n1999", "Two"]), 1);
    }
}
