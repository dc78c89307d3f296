//! What a sentence's grammar says about it. Only the closed classes of English are looked for:
//! pronouns, determiners, connectives and auxiliaries.

use substrate::pattern;
use substrate::text::{content_words, is_in, is_self_contained, names, terms, words};

use crate::prose::without_code;

/// Whether it needs no sentence before it. A pronoun may stand for a name that comes earlier in it.
pub fn stands_alone(text: &str) -> bool {
    let text = &without_code(text).replace("such as", "as");
    const POINTERS: &str = "this these such here however too again instead rather therefore thus \
        another previous earlier following example instance also likewise";
    let is_named_before = |at: usize| !names(&text[..at]).is_empty() && text[..at].contains(' ');
    let points = |(at, word): (usize, &str)| {
        let word = word.to_lowercase();
        is_in(POINTERS, &word) || is_in("he she him his her", &word) && !is_named_before(at)
    };
    let continues = pattern!(
        r"^(The (first|second|third|last|next|result|new|other)|More \w+ly|Other|Neither [a-z]+|Perhaps|Even|Still|Now|Just as|As \w+ed in)\b|\b(the (above|below)|doing so)\b"
    );
    let is_labelled = text.split(' ').take(4).any(|word| word.ends_with(':'));
    is_self_contained(text) && !is_labelled && !words(text).any(points) && !continues.is_match(text)
}

/// Whether the sentence before it is all that it needs: it does not send the reader elsewhere.
pub fn may_follow(text: &str) -> bool {
    is_self_contained(&format!("Someone says {}", without_code(text)))
}

/// How many of its words may point outside it, or only suppose something.
pub fn doubts(text: &str) -> usize {
    const UNSURE: &str =
        "those both other same similar then now currently above below would might could";
    words(&text.to_lowercase()).filter(|(_, word)| is_in(UNSURE, word)).count()
}

/// Whether it holds at any time and to any reader: it has no "last year", no "that work" and no
/// "it" whose noun is elsewhere.
pub fn travels(text: &str) -> bool {
    let bound = pattern!(
        r"(?x) (?i:\b(last|next)\ (year|month|week)\b | \b(recently|currently|today|now|soon|will\ be)\b)
        | \b(is|are)\ \w+ing\b | \b(of|through|in|for|to|with|from|by)\ that\ \w+[,.]
        | ^(By|To)\ [^,]+,\ it\b | ^(To\ \w+,|One\ ) | \bet\ al\b"
    );
    stands_alone(text) && !bound.is_match(&without_code(text))
}

/// The first year that it names.
pub fn year(text: &str) -> Option<u16> {
    words(text).filter_map(|(_, word)| word.parse().ok()).find(|year| (1_000..2_200).contains(year))
}

/// Whether it tells what happened, and not what is so.
pub fn is_past(text: &str) -> bool {
    let text = text.to_lowercase();
    let has = |list| words(&text).any(|(_, word)| is_in(list, word));
    let has_ending = words(&text).take(5).any(|(_, word)| word.len() > 5 && word.ends_with("ed"));
    !has("is are has have can will may must does do be") && (has("was were had did") || has_ending)
}

/// Whether it opens with a bare verb and its object, as "Consider a firm" and "Let's look" do.
pub fn is_order(text: &str) -> bool {
    let mut words = text.split(' ');
    let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let is_verb = first.chars().all(char::is_alphabetic)
        && !content_words(first).is_empty()
        && !["ing", "ed", "ly", "s"].iter().any(|ending| first.ends_with(ending));
    is_verb && is_in("a an the this that these how what whether we you your first now", second)
        || is_in(
            "Let Let's Let’s Suppose Imagine Consider Remember Recall Notice",
            first.trim_end_matches(','),
        )
}

/// Whether it opens with "The" and a noun that nothing in it identifies, as "of" or a name would.
pub fn recalls(text: &str) -> bool {
    let identifies = |word: &str| {
        is_in("of for that which between in", word) || word.starts_with(|c: char| !c.is_lowercase())
    };
    !definite_subject(text).is_empty() && !text.split(' ').skip(2).take(2).any(identifies)
}

/// The terms of the noun that opens it with "The", which may have been brought in before.
pub fn definite_subject(text: &str) -> Vec<String> {
    let text = without_code(text);
    let after = text.strip_prefix("The ").unwrap_or_default().split(' ');
    after.take(2).take_while(|word| word.starts_with(char::is_lowercase)).flat_map(terms).collect()
}
