//! Finds the words of a text and the part each plays.

use std::ops::Range;

use substrate::text::{is_unspaced, sentences};
use unicode_segmentation::UnicodeSegmentation;

/// What is highlighted at one time: a token between spaces, a figure with its groups and sign, or a short run of unspaced writing.
#[derive(Debug, Clone)]
pub struct Word {
    /// Bytes of the display text.
    pub span: Range<usize>,
    pub tone: Tone,
    pub ends_sentence: bool,
    /// What the voice is given. Empty, or a bare comma, for a mark that is not read out.
    pub spoken: String,
}

/// A word before its tone and its spoken form are known.
pub struct Token<'a> {
    pub text: &'a str,
    pub span: Range<usize>,
    pub ends_sentence: bool,
}

/// The part a word plays, which sets its size and colour.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tone {
    /// An article, a preposition or a lone mark.
    Minor,
    Plain,
    /// A proper name or a code identifier.
    Name,
    Number,
}

/// Words that lean on the word after them.
const LEADING: &str = "a an the of to in on at by for from with as into onto per via than and or but nor \
    that which whose its their our your his her no not over under across between against within without \
    through about after before if when while each every any \
    alongside versus vs despite during among including toward towards upon until since because where";
/// Other words that carry little meaning alone.
const AUXILIARY: &str =
    "is are was were be been it has have had can may will would must should do does this these";
/// These reverse the meaning, so they are never set small.
const NEGATIONS: &str = "no not nor without";
/// Words that complete the number before them.
const SCALES: [&str; 6] = ["hundred", "thousand", "million", "billion", "trillion", "percent"];
/// Characters of unspaced writing that are highlighted together.
const UNSPACED_RUN: usize = 3;

/// The words of a text, in order.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    for span in split(text) {
        match spans.last_mut() {
            Some(last) if is_one_figure(&text[last.clone()], &text[span.clone()]) => {
                last.end = span.end
            }
            _ => spans.push(span),
        }
    }
    let stops: Vec<usize> =
        sentences(text).into_iter().map(|range| range.end).chain([text.trim_end().len()]).collect();
    let token = |span: Range<usize>| Token {
        text: &text[span.clone()],
        ends_sentence: stops.iter().any(|stop| span.start < *stop && *stop <= span.end),
        span,
    };
    spans.into_iter().map(token).collect()
}

/// Whether a space parts two pieces of one figure, as in `3 500 000 €`, `12 %` and `€ 40`.
fn is_one_figure(left: &str, right: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let is_sign = |c: char| is_currency(c) || "%‰".contains(c);
    let last_group = left.rsplit(|c| !is_digit(c)).next().unwrap_or_default();
    let is_whole = !left[..left.len() - last_group.len()]
        .ends_with(|c: char| c.is_alphabetic() || ".,".contains(c));
    let is_group = (1..=3).contains(&last_group.len())
        && is_whole
        && right.chars().take_while(|c| is_digit(*c)).count() == 3;
    let sign_follows =
        left.ends_with(is_digit) && right.starts_with(is_sign) && !right.contains(is_digit);
    let sign_leads =
        left.ends_with(is_currency) && !left.contains(is_digit) && right.starts_with(is_digit);
    is_group || sign_follows || sign_leads
}

pub fn is_currency(c: char) -> bool {
    "$¢£¤¥฿".contains(c) || ('\u{20a0}'..='\u{20cf}').contains(&c)
}

/// Splits at white space, and cuts unspaced writing into short runs that keep their punctuation.
fn split(text: &str) -> Vec<Range<usize>> {
    let mut spans: Vec<Range<usize>> = Vec::new();
    let (mut run, mut closed, mut has_letters) = (0, false, false);
    for (at, cluster) in text.grapheme_indices(true) {
        // A stray accent forms one cluster with the space before it.
        let grapheme = cluster.trim_start();
        let at = at + cluster.len() - grapheme.len();
        if grapheme.is_empty() {
            continue;
        }
        let unspaced = grapheme.starts_with(is_unspaced);
        let letter = grapheme.starts_with(char::is_alphanumeric);
        let cut = letter && has_letters && (closed || run >= UNSPACED_RUN || unspaced != (run > 0));
        match spans.last_mut() {
            Some(span) if span.end == at && !cut => span.end = at + grapheme.len(),
            _ => {
                spans.push(at..at + grapheme.len());
                (run, closed, has_letters) = (0, false, false);
            }
        }
        run += usize::from(unspaced);
        has_letters |= letter;
        closed |= grapheme.starts_with(['，', '。', '、', '；', '：', '！', '？']);
    }
    spans
}

/// The tone of each token.
pub fn tones(tokens: &[Token], context: &str) -> Vec<Tone> {
    let mut tones = Vec::with_capacity(tokens.len());
    for (index, &Token { text: token, .. }) in tokens.iter().enumerate() {
        let word = core(token);
        let opens_sentence = index == 0 || tokens[index - 1].ends_sentence;
        let minor = (is_leading(token) || listed(AUXILIARY, word)) && !listed(NEGATIONS, word);
        let capital = word.starts_with(char::is_uppercase);
        let is_amount = word.starts_with(char::is_numeric)
            || (word.contains(is_currency) && word.contains(char::is_numeric));
        let follows_number = tones.last() == Some(&Tone::Number);
        tones.push(if word.is_empty() {
            Tone::Minor
        } else if is_amount || (follows_number && is_scale(token)) {
            Tone::Number
        } else if looks_like_code(token)
            || word.chars().skip(1).any(|c| c.is_uppercase() || c.is_numeric())
            || (capital && !opens_sentence && word != "I")
        {
            Tone::Name
        } else if minor {
            Tone::Minor
        } else if capital && opens_with_name(token, tokens.get(index + 1), context) {
            Tone::Name
        } else {
            Tone::Plain
        });
    }
    tones
}

/// A sentence's first word is a name if a name goes on after it, or the author only ever capitalises it.
fn opens_with_name(token: &str, next: Option<&Token>, context: &str) -> bool {
    let word = core(token).trim_end_matches("'s").trim_end_matches("’s");
    let goes_on = token.ends_with(char::is_alphabetic)
        && next.is_some_and(|next| next.text.starts_with(char::is_uppercase));
    let mid_sentence = context
        .match_indices(&format!(" {word}"))
        .any(|(at, _)| context[..at].ends_with(|c: char| c.is_lowercase() || c == ','));
    (goes_on || mid_sentence) && !context.contains(&format!(" {} ", word.to_lowercase()))
}

fn looks_like_code(token: &str) -> bool {
    substrate::pattern!(r"\w_|_\w|\w\[|\w\(\)|^\W?[*@]+\w|[a-z]{2}\.[a-zA-Z]{2}|\w=\w|::")
        .is_match(token)
}

/// A token without the punctuation round it.
pub fn core(token: &str) -> &str {
    token.trim_matches(|c: char| !c.is_alphanumeric())
}

/// Whether the token is an article, preposition or conjunction.
pub fn is_leading(token: &str) -> bool {
    listed(LEADING, core(token))
}

pub fn is_year(token: &str) -> bool {
    core(token).parse().is_ok_and(|year| (1900..2100).contains(&year))
        && !token.contains(is_currency)
}

/// Whether the token is a word such as "million".
pub fn is_scale(token: &str) -> bool {
    SCALES.iter().any(|scale| scale.eq_ignore_ascii_case(core(token)))
}

fn listed(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|entry| entry.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unspaced_writing_is_cut_into_runs_that_keep_their_punctuation() {
        let text = "潮汐发电站，2030年建成。";
        let runs: Vec<&str> = split(text).into_iter().map(|span| &text[span]).collect();
        assert_eq!(runs, ["潮汐发", "电站，", "2030", "年建成。"]);
    }

    #[test]
    fn numbers_names_and_code_are_told_from_plain_words() {
        use Tone::{Minor, Name, Number, Plain};
        for (text, context, expected) in [
            ("Tides paid $4 million", "", &[Plain, Plain, Number, Number][..]),
            ("It is not safe", "", &[Minor, Minor, Plain, Plain]),
            ("Orkney leads", "off the coast of Orkney", &[Name, Plain]),
            ("Power leads", "the Power Board sells power daily", &[Plain, Plain]),
            ("The **kwargs of Required[] — x402", "", &[Minor, Name, Minor, Name, Minor, Name]),
        ] {
            assert_eq!(tones(&tokens(text), context), expected, "{text}");
        }
    }
}
