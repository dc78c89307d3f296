//! PDFs, through `pdftotext`: their text page by page, and the numbers printed on the pages.

use std::{
    collections::{BTreeMap, HashSet},
    path::Path,
};

use serde::{Deserialize, Serialize};
use substrate::{View, files, pattern};
use unicode_normalization::UnicodeNormalization;

use super::{opening, title_page};
use crate::{
    text::{word_count, words},
    work::{Metadata, passage::reads_as_prose},
};

const LIMIT: u64 = 64 << 20;

/// Part of each cache file's name, so that a better reader does not meet old results.
const READER: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Pdf {
    /// The pages, with a form feed between them.
    pub text: String,
    pub metadata: Metadata,
    pub first_page: u32,
}

pub fn read(cx: &View, path: &Path) -> Result<Pdf, String> {
    let file = std::fs::metadata(path).map_err(|cause| cause.to_string())?;
    if file.len() > LIMIT {
        return Err("it is larger than the 64 MiB limit for a PDF".to_owned());
    }
    let version = format!("{READER} {path:?} {} {:?}", file.len(), file.modified().ok());
    let name = format!("pdf-{}.json", &files::digest(version)[..24]);
    if let Some(pdf) = cx.load_cache(&name).and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
        return Ok(pdf);
    }
    let pdf = extract(cx, path)?;
    cx.save_cache(&name, &serde_json::to_vec(&pdf).unwrap_or_default());
    Ok(pdf)
}

fn extract(cx: &View, path: &Path) -> Result<Pdf, String> {
    let run = |flags: &[&str]| {
        let program = cx.program("pdftotext").args(flags).args(["-enc", "UTF-8"]).arg(path);
        let output = program.arg("-").output_limit(32 << 20).run();
        output.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).map_err(
            |error| match error.to_string() {
                cause if cause.contains("failed with exit code") => {
                    "`pdftotext` cannot open it, as with a damaged or locked file; get another copy"
                        .to_owned()
                }
                cause => cause,
            },
        )
    };
    // Content order keeps columns apart and hyphens visible, but some producers' words run together.
    let mut text = run(&["-raw"])?;
    if text.split_whitespace().filter(|word| word.len() > 24).count() * 50 > word_count(&text) {
        text = run(&[])?;
    }
    let text = tidy(&text);
    let pages: Vec<_> = text.trim_end_matches('\u{c}').split('\u{c}').collect();
    let legible: usize = text.lines().filter(|line| reads_as_prose(line)).map(word_count).sum();
    if legible < 20.max(pages.len() * 8) {
        return Err("it has no readable text, as with a scan; run OCR on it".to_owned());
    }
    let metadata = title_page::read(&run(&["-bbox", "-l", "1"])?);
    let first_page = first_page_number(&pages);
    let pages = without_margins(&pages, first_page);
    Ok(Pdf { text: rejoin_words(&pages.join("\u{c}")), metadata, first_page })
}

/// Undoes ligatures, and joins the accents that TeX sets beside their letters.
pub fn tidy(text: &str) -> String {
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
                    || opening::is_imprint(line))
        };
        page.lines().filter(|line| !is_furniture(line.trim())).collect::<Vec<_>>().join("\n")
    };
    (first_page..).zip(pages).map(clean).collect()
}

/// Mends words that a line end broke. The hyphen stays where the rest of the text suggests so.
fn rejoin_words(text: &str) -> String {
    let broken = pattern!(r"(\p{L}+)[-\u{ad}]\n(\p{L}+)(\S*) ?");
    let whole = broken.replace_all(text, " ").to_lowercase();
    let known: HashSet<_> = words(&whole).collect();
    let mended = broken.replace_all(text, |found: &regex::Captures| {
        let (left, right) = (found[1].to_lowercase(), found[2].to_lowercase());
        let is_word = |part: &str| part.len() > 3 && known.contains(part);
        let is_compound = !known.contains(format!("{left}{right}").as_str())
            && ((is_word(&left) && is_word(&right)) || whole.contains(&format!("{left}-{right}")));
        format!("{}{}{}{} ", &found[1], if is_compound { "-" } else { "" }, &found[2], &found[3])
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
