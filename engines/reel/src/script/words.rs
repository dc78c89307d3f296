//! Finds the words of a text and the part each plays.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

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

/// Splits at white space, and cuts unspaced writing into short runs that keep their punctuation.
pub fn split(text: &str) -> Vec<Range<usize>> {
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

/// Whether a character belongs to writing that has no spaces: Chinese, Japanese, Thai, Lao, Khmer.
pub fn is_unspaced(c: char) -> bool {
    matches!(c as u32, 0x0E00..=0x0EFF | 0x1780..=0x17FF | 0x3040..=0x30FF | 0x3400..=0x9FFF | 0x20000..=0x2FFFF)
}

/// The tone of each token.
pub fn tones(tokens: &[&str], context: &str) -> Vec<Tone> {
    let mut tones = Vec::with_capacity(tokens.len());
    for (index, token) in tokens.iter().enumerate() {
        let word = core(token);
        let opens_sentence = index == 0 || ends_sentence(tokens[index - 1]);
        let minor = (is_leading(token) || listed(AUXILIARY, word)) && !listed(NEGATIONS, word);
        let capital = word.starts_with(char::is_uppercase);
        let follows_number = tones.last() == Some(&Tone::Number);
        tones.push(if word.is_empty() {
            Tone::Minor
        } else if word.starts_with(char::is_numeric) || (follows_number && is_scale(token)) {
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
fn opens_with_name(token: &str, next: Option<&&str>, context: &str) -> bool {
    let word = core(token).trim_end_matches("'s").trim_end_matches("’s");
    let goes_on = token.ends_with(char::is_alphabetic)
        && next.is_some_and(|next| next.starts_with(char::is_uppercase));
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

/// Whether the token is a word such as "million".
pub fn is_scale(token: &str) -> bool {
    SCALES.iter().any(|scale| scale.eq_ignore_ascii_case(core(token)))
}

/// Whether the token closes a sentence, which the full stop of "U.S." or "vs." does not.
pub fn ends_sentence(token: &str) -> bool {
    let bare = token.trim_end_matches(['"', '\'', '”', '’', ')', ']']);
    let abbreviated =
        substrate::pattern!(r"^\W*((\pL\.){2,}|\p{Lu}\.|(vs|Dr|Mr|Mrs|Ms|No|St|Art|al)\.)$");
    bare.ends_with(['.', '!', '?', '。', '！', '？', '؟']) && !abbreviated.is_match(bare)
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
            let tokens: Vec<&str> = text.split(' ').collect();
            assert_eq!(tones(&tokens, context), expected, "{text}");
        }
    }
}
