//! Splitting prose, plain or Markdown, into sentences, and telling which can stand alone.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::ops::Range;

use super::Language;
use super::names::is_everyday;
use super::plain::one_line;
use super::words::{is_in, words};
use crate::pattern;

/// [`Language::sentences`] in English.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    Language::English.sentences(text)
}

impl Language {
    /// The byte range of each sentence, with its trailing citation markers and without the
    /// bullet or `#` before it. A wrapped line goes on; a list item or heading starts afresh.
    pub fn sentences(self, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for block in blocks(text) {
            let within = self.split(&text[block.clone()]).into_iter();
            found.extend(within.map(|range| block.start + range.start..block.start + range.end));
        }
        found
    }

    fn split(self, block: &str) -> Vec<Range<usize>> {
        let code = match self {
            Self::English => "en",
            Self::Spanish => "es",
        };
        let masked = mask(block);
        let tail = pattern!(r#"^(?:[*_"”]+|,?\s*\[(?:\^[^\]\s]+|[0-9][0-9, –-]*)\])*"#);
        let mut ends = Vec::new();
        let unstopped = LazyCell::new(|| {
            let is_bare = |(at, word): &(usize, &str)| !masked[at + word.len()..].starts_with('.');
            words(&masked).filter(is_bare).map(|(_, word)| word).collect::<HashSet<_>>()
        });
        for end in stops(code, &masked) {
            let Some(rest) = block.get(end..) else { continue };
            let tail = tail.find(rest).map_or(0, |tail| tail.end());
            if tail == 0
                && let Some(before) = masked.get(..end).and_then(|text| text.strip_suffix('.'))
                && let Some(word) = before.rsplit(|c: char| !c.is_alphanumeric()).next()
                && self.is_abbreviation(word, masked[end..].trim_start())
                && !unstopped.contains(word)
            {
                continue;
            }
            // Only scripts that are written without spaces end a sentence without one.
            if rest[tail..].starts_with(char::is_whitespace)
                || block[..end].ends_with(['。', '！', '？', '」'])
            {
                ends.push(end + tail);
            }
        }
        let mut found = Vec::new();
        let mut from = 0;
        for end in ends.into_iter().chain([block.len()]) {
            let Some(piece) = block.get(from..end) else { continue };
            let sentence = piece.trim_start_matches(|c: char| c.is_whitespace() || c == '>');
            if sentence.contains(char::is_alphanumeric) {
                let start = end - sentence.len();
                found.push(start..start + sentence.trim_end().len());
            }
            from = end;
        }
        found
    }

    /// Whether a word before a stop is cut short, going by its shape and by what follows. It
    /// catches what the splitter's own list lacks. In doubt it says yes, since two sentences
    /// quoted as one are still true, and half of one is not.
    fn is_abbreviation(self, word: &str, after: &str) -> bool {
        let is_vowel = |c: char| "aeiouy".contains(c);
        let lower = word.to_ascii_lowercase();
        let is_short = (2..=6).contains(&word.len()) && word.is_ascii();
        if !is_short || !word[1..].bytes().all(|b| b.is_ascii_lowercase()) {
            return false;
        }
        let Some((_, next)) = words(after).next() else { return false };
        let is_sum = after.trim_start_matches(char::is_uppercase).starts_with('$');
        let is_titled = word.starts_with(char::is_uppercase);
        // No whole word lacks a vowel, or ends as "incl", "Natl" and "govt" do.
        let unspeakable = !lower.contains(is_vowel)
            || matches!(
                lower.as_bytes(),
                [.., b'b'..=b'd' | b'f' | b'p' | b's' | b't', b'l' | b'n' | b'r']
                    | [.., b'v', b't']
            );
        if self.is_stop_word(&lower) || word.starts_with(char::is_numeric) {
            false
        } else if !next.contains(char::is_uppercase) || is_sum {
            // A word is cut after a consonant, and before any ending.
            unspeakable || (!lower.ends_with(is_vowel) && self.stem(&lower) == lower)
        } else if self.is_stop_word(&next.to_lowercase()) {
            false
        } else if is_titled {
            unspeakable || (word.len() <= 3 && !is_everyday(next))
        } else {
            unspeakable && lower.contains(is_vowel)
        }
    }
}

/// Where each sentence of a block ends. The splitter takes quadratic time over some scripts, so a
/// long block goes through it a window at a time, each from the last stop of the one before.
fn stops(language: &str, block: &str) -> Vec<usize> {
    const WINDOW: usize = 8_000;
    /// A stop this near the window's end may be inside a quotation that closes beyond it.
    const MARGIN: usize = 1_000;
    let (mut stops, mut from) = (Vec::new(), 0);
    loop {
        let to = block.floor_char_boundary(from + WINDOW);
        let found = sentencex::get_sentence_boundaries(language, &block[from..to]).into_iter();
        let found = found.map(|found| from + found.start_byte + found.text.trim_end().len());
        if to == block.len() {
            stops.extend(found);
            return stops;
        }
        stops.extend(found.filter(|stop| (from + 1..to - MARGIN).contains(stop)));
        from = match stops.last() {
            Some(&stop) if stop > from => stop,
            _ => block.floor_char_boundary(to - 2 * MARGIN),
        };
    }
}

/// Whether a sentence makes sense away from its neighbours: it opens with no pronoun or
/// connective, and points at no other part of its document.
pub fn is_self_contained(sentence: &str) -> bool {
    let opener = pattern!(
        r"(?xi)^\W*(?:this|these|those|that|it|its|they|their|them|he|she|his|her|such|here|
        both\ (?:are|were|have|of)|each\ of|and|but|or|so|yet|also|however|thus|hence|therefore|
        then|instead|otherwise|moreover|furthermore|additionally|meanwhile|nevertheless|nonetheless|
        consequently|similarly|likewise|conversely|finally|again|another|as\ a\ result|as\ such|
        (?:first|second|third)(?:ly)?,|for\ (?:example|instance|this)|(?:in|by)\ contrast|
        in\ (?:addition,|particular|other\ words|this|that|these|such|turn)|on\ the\ other\ hand|
        the\ (?:former|latter|same|above|other|rest))(?:[\s,:;'’]|$)"
    );
    let pointer = pattern!(
        r"(?x)\b(?i:(?:see|as|shown|described|discussed|noted|mentioned|listed|example|table|the)
        \ (?:above|below)(?:[,.;:)]|$)|as\ follows|aforementioned|the\ (?:former|latter)\b|
        (?:this|previous|next|preceding|following)\ (?:section|chapter|table|figure|example)\b)|
        \b(?:Part\ [IVX]+|(?:Table|Figure|Fig\.)\ [0-9]+|Appendix\ [A-Z])\b|:\s*$"
    );
    let sentence = one_line(sentence);
    !opener.is_match(&sentence) && !pointer.is_match(&sentence) && !opening_leans(&sentence)
}

/// "In both cases, …" and "By 1990, it rose" lean on an earlier sentence. An opening phrase has
/// no subject of its own, as "When Darwin landed, he…" has, that a pronoun could stand for.
fn opening_leans(sentence: &str) -> bool {
    const PREPOSITIONS: &str = "about across after against among around as at before between by
        despite during following for from in like of on over per since through throughout to today
        now under unlike until upon with within without";
    let sentence = sentence.to_lowercase();
    let Some((phrase, rest)) = sentence.split_once(", ") else { return false };
    let phrase: Vec<_> = words(phrase).map(|(_, word)| word).collect();
    let Some((first, others)) = phrase.split_first().filter(|_| phrase.len() <= 8) else {
        return false;
    };
    let is_phrase = is_in(PREPOSITIONS, first) || first.ends_with("ed") || *first == "according";
    let is_clause =
        others.iter().any(|word| word.ends_with("ed") || is_in("is was were had", word));
    let points = others.iter().any(|word| is_in("this these those such both", word));
    let next = words(rest).next().map_or("", |(_, word)| word);
    let is_pronoun = is_in("this that these those it its they their he his she her", next);
    is_phrase && !is_clause && (points || is_pronoun || others.first() == Some(&"that"))
}

/// Paragraphs, list items, headings and table rows: no sentence runs from one into the next.
fn blocks(text: &str) -> Vec<Range<usize>> {
    let lead = pattern!(r"^[\s>]*(?:([-*+•]|[0-9]{1,3}[.)]|\[\^[^\]\s]+\]:|#{1,6})\s+)?");
    let mut blocks: Vec<Range<usize>> = Vec::new();
    let (mut at, mut open) = (0, false);
    for line in text.split_inclusive('\n') {
        let found = lead.captures(line);
        let skip = found.as_ref().map_or(0, |found| found[0].len());
        let bullet = found.as_ref().and_then(|found| found.get(1));
        let rest = &line[skip..];
        let fence = rest.starts_with("```") || rest.starts_with("~~~");
        let rule = rest.trim_matches(['-', '=', '*', '_', ' ', '\r', '\n']).is_empty();
        let alone = rest.starts_with('|') || bullet.is_some_and(|b| b.as_str().starts_with('#'));
        let end = at + line.len();
        match blocks.last_mut() {
            _ if fence || rule => {}
            Some(block) if open && bullet.is_none() && !alone => block.end = end,
            _ => blocks.push(at + skip..end),
        }
        open = !(fence || rule || alone);
        at = end;
    }
    blocks
}

/// A copy of the same length, in which markup can neither end a sentence nor hide its end.
fn mask(block: &str) -> String {
    let markup = pattern!(r"`[^`]+`|\[(?:\^[^\]\s]+|[0-9][0-9, –-]*)\]|\*+|\n[ >]*|\r");
    let blank = |found: &regex::Captures<'_>| match found[0].strip_prefix('`') {
        Some(code) => format!("X{}", "x".repeat(code.len())),
        None => " ".repeat(found[0].len()),
    };
    let masked = markup.replace_all(block, blank);
    // A short quotation stays in its sentence; a speech has sentences of its own.
    let open_up = |found: &regex::Captures<'_>| match &found[0] {
        speech if speech.len() > 300 => speech.replace('"', " ").replace(['“', '”'], "   "),
        quotation => quotation.to_owned(),
    };
    pattern!(r#""[^"]*"|“[^“”]*”"#).replace_all(&masked, open_up).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_very_long_paragraph_splits_as_short_ones_do() {
        let endless = format!("It ran {}out. ", "on and ".repeat(3_000));
        for sentence in
            ["Dr. Ode said “Stop. Now.” and left at 3.5 knots. ", "潮汐发电。", &endless]
        {
            let text = sentence.repeat(50_000 / sentence.len());
            let found: Vec<_> = sentences(&text).into_iter().map(|range| &text[range]).collect();
            assert_eq!(found, vec![sentence.trim(); 50_000 / sentence.len()]);
        }
    }

    #[test]
    fn splits_where_a_reader_would() {
        for expected in [
            &["Dr. Watson paid $1.5M, e.g. in gold.[^1][^2]", "It sank. [3]", "Why?"][..],
            &["**The tide turned.**", "`a. B` stayed[^x].", "See https://x.org/a?B=1 now."],
            &["The U.S. Navy\nsailed on.", "It came back."],
        ] {
            let text = expected.join(" ");
            let found: Vec<_> = sentences(&text).into_iter().map(|at| &text[at]).collect();
            assert_eq!(found, expected);
        }
    }

    #[test]
    fn an_abbreviation_is_known_by_its_shape() {
        for expected in [
            &["Tugs tow an avg. 14 barges, max. 20, for approx. US$90 each.", "Few sink."][..],
            &["The ferry calls at Pt. Reyes, Sta. Cruz and Ft. Ross.", "Crews rest at Oban."],
            &["Fees are €40 incl. VAT at the Natl. Maritime Museum.", "Entry is est. by weight."],
            &["The pier runs for 2 km.", "Anglers like Perth.", "Kelp grew quickly.", "300 died."],
            &["A port is a port.", "12 ships agreed.", "40 did not, said Tom.", "He left."],
        ] {
            let text = expected.join(" ");
            let found: Vec<_> = sentences(&text).into_iter().map(|at| &text[at]).collect();
            assert_eq!(found, expected);
        }
    }

    #[test]
    fn only_a_long_quotation_is_split() {
        let speech = |count| format!("“{}Go.” She went.", "The tide is out. ".repeat(count));
        assert_eq!(sentences(&speech(2)).len(), 2);
        let long = speech(20);
        assert_eq!(&long[sentences(&long)[20].clone()], "Go.”");
    }

    #[test]
    fn blocks_end_sentences() {
        let text = "# Tides\r\nHigh water\r\n\r\n- spring\r\n2. neap\r\n---\r\n> 潮。水。\r\n";
        let found: Vec<_> = sentences(text).into_iter().map(|at| &text[at]).collect();
        assert_eq!(found, ["Tides", "High water", "spring", "neap", "潮。", "水。"]);
    }

    #[test]
    fn dangling_sentences_are_not_self_contained() {
        for (sentence, alone) in [
            ("Italy stayed below 5% for a decade.", true),
            ("So-called neap tides are weak.", true),
            ("\"This makes tides weak.\"", false),
            ("By 2020, that gauge had failed.", false),
            ("As\u{a0}a result, tides are weak.", false),
            ("Throughout the long war, he dredged the port.", false),
            ("Based on this survey, tides are weak.", false),
            ("In both cases, tides are weak.", false),
            ("After Darwin landed, he timed the tide.", true),
            ("In 1990, the gauge failed.", true),
            ("However, tides are weak.", false),
            ("Tides are weak (see above).", false),
            ("Part III explains why tides are weak.", false),
            ("The causes are:", false),
        ] {
            assert_eq!(is_self_contained(sentence), alone, "{sentence}");
        }
    }
}
