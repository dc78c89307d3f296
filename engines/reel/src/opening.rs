//! What the first seconds show when nobody has written a hook: the most striking finding, else the title.

use substrate::artifact::{Paper, Quotable};
use substrate::text::{self, appeal, is_self_contained, numbers, sentences};
use substrate::{Error, Result};

use crate::film::Source;

/// The words that can be taken in at a glance.
pub const MOST_WORDS: usize = 16;
const FEWEST_WORDS: usize = 5;
/// A hook of more characters would be set too small to read.
const LONGEST_HOOK: usize = 200;

/// Reads the owner's hook, which is theirs to answer for and so is checked only for its length.
pub fn hook(text: &str) -> Result<String> {
    let hook = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match hook.chars().count() {
        1..=LONGEST_HOOK => Ok(hook),
        length => {
            Err(Error::usage(format!("a hook has 1 to {LONGEST_HOOK} characters, not {length}")))
        }
    }
}

/// The start of one of `chosen`, word for word, and whom to credit for it.
///
/// The first to be played is the last choice, since the viewer would hear it twice in a row.
pub fn finding(paper: &Paper, chosen: &[&Quotable]) -> Option<(String, Option<Source>)> {
    let teasers = chosen.iter().enumerate().filter_map(|(place, quotable)| {
        let teaser = teaser(quotable)?;
        let is_echo = place == 0
            && quotable
                .text
                .to_lowercase()
                .starts_with(&teaser.trim_end_matches('…').to_lowercase());
        let merit = appeal(&teaser.replace('…', "."), &paper.title).score
            - if place == 0 { 1.5 } else { 0.0 };
        (!is_echo).then_some((merit, teaser, *quotable))
    });
    let (_, teaser, quotable) = teasers.max_by(|a, b| a.0.total_cmp(&b.0))?;
    let attribution =
        split_attribution(&quotable.text).0.map(|name| Source { name: name.to_owned(), url: None });
    Some((teaser, Source::of(quotable).or(attribution)))
}

/// The title, without its subtitle if the whole is too long to say first.
pub fn title(paper: &Paper) -> String {
    let is_short = paper.title.split_whitespace().count() <= MOST_WORDS / 2;
    let main =
        paper.title.split_once(": ").filter(|_| !is_short).map_or(&*paper.title, |(main, _)| main);
    let end = main.match_indices(' ').map(|(at, _)| at).nth(MOST_WORDS);
    let end = end.into_iter().chain(main.char_indices().map(|(at, _)| at).nth(LONGEST_HOOK)).min();
    end.map_or_else(|| main.to_owned(), |end| format!("{}…", &main[..end]))
}

/// The first sentence as far as the clause that holds a share, a price or a multiple, if that is short and loses no hedge.
fn teaser(quotable: &Quotable) -> Option<String> {
    let sentence = &quotable.text[sentences(&quotable.text).first()?.clone()];
    let (_, claim) = split_attribution(sentence);
    let figure = numbers(claim)
        .into_iter()
        .find(|figure| figure.unit.is_some() || figure.value.ends_with("000"))?;
    let breaks = [", ", "; ", ": ", " — ", " – ", " (", " and ", " but ", " while "];
    let ends = breaks
        .iter()
        .flat_map(|mark| claim.match_indices(mark).map(|(at, mark)| (at, mark == " and ")));
    let mut ends: Vec<(usize, bool)> = ends.filter(|(at, _)| *at >= figure.range.end).collect();
    ends.push((claim.len(), false));
    ends.sort_unstable();
    let words = |end: usize| claim[..end].split_whitespace().count();
    // "And" parts two claims only if a figure follows it; elsewhere it may join two nouns.
    let is_clause = |(end, is_and): &(usize, bool)| {
        !is_and || claim[end + " and ".len()..].starts_with(|c: char| !c.is_alphabetic())
    };
    let (end, _) =
        ends.into_iter().filter(is_clause).find(|(end, _)| words(*end) >= FEWEST_WORDS)?;
    let head = &claim[..end];
    let is_closed = [('(', ')'), ('“', '”')]
        .iter()
        .all(|(open, close)| head.matches(*open).count() == head.matches(*close).count())
        && head.matches('"').count().is_multiple_of(2);
    let is_fair = is_self_contained(head) && text::Source::new(sentence).check(head).is_faithful();
    let mut letters = head.chars();
    let first = letters.next()?;
    // "eBay" and "x402" keep their small letter.
    let is_plain = head.split(' ').next()?.chars().all(char::is_lowercase);
    let first = if is_plain { first.to_uppercase().to_string() } else { first.to_string() };
    (words(end) <= MOST_WORDS && is_closed && is_fair)
        .then(|| format!("{first}{}{}", letters.as_str(), if end < claim.len() { "…" } else { "" }))
}

/// "Per the Harbour Office" or "According to Lee", if the sentence opens so, and the rest.
fn split_attribution(sentence: &str) -> (Option<&str>, &str) {
    let is_attributed = ["Per ", "According to "].iter().any(|opener| sentence.starts_with(opener));
    let is_outside =
        |at: &usize| sentence[..*at].matches('(').count() == sentence[..*at].matches(')').count();
    let is_date = |at: &usize| {
        sentence[at + 2..]
            .split([' ', ',', ')'])
            .next()
            .is_some_and(|word| word.len() == 4 && word.parse::<u16>().is_ok())
    };
    let comma =
        sentence.match_indices(", ").map(|(at, _)| at).find(|at| is_outside(at) && !is_date(at));
    comma
        .filter(|_| is_attributed)
        .map_or((None, sentence), |at| (Some(&sentence[..at]), &sentence[at + 2..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn opening(quotables: &[&str]) -> String {
        let items: String = quotables.iter().map(|text| format!("- {text}\n")).collect();
        let text = format!(
            "# Harbour works: what ten years of dredging did to the port\n\n## Quotables\n\n{items}"
        );
        let paper = Paper::parse("harbour", &text).unwrap();
        finding(&paper, &paper.quotables.iter().collect::<Vec<_>>())
            .map_or_else(|| title(&paper), |(text, _)| text)
    }

    #[test]
    fn a_reel_opens_on_a_figure_and_not_on_its_source() {
        for (second, expected) in [
            (
                "Per the Port Survey (May 3, 2025), only 4% of berths take deep ships, and most are silted.",
                "Only 4% of berths take deep ships…",
            ),
            (
                "Dredging the north channel cost $94 million.",
                "Dredging the north channel cost $94 million.",
            ),
            ("The north channel opened in 1966 after a vote.", "Harbour works"),
            ("This cost the town $94 million in all.", "Harbour works"),
        ] {
            assert_eq!(opening(&["The port is old.", second]), expected);
        }
    }

    #[test]
    fn the_same_words_are_not_said_twice_in_a_row() {
        assert_eq!(opening(&["Dredging the north channel cost $94 million."]), "Harbour works");
    }
}
