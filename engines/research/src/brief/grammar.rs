//! What a sentence's grammar says about it. Only the closed classes of English are looked for:
//! pronouns, determiners, connectives and auxiliaries.

use substrate::pattern;
use substrate::text::{content_words, is_in, is_self_contained, month_number, names, terms, words};

use crate::prose::without_code;

/// Whether it needs no sentence before it. A pronoun may stand for a name that comes earlier in it.
pub fn stands_alone(text: &str) -> bool {
    let text = &without_code(text).replace("such as", "as");
    const POINTERS: &str = "this these such here however again instead rather therefore thus \
        another previous earlier following example instance also likewise";
    let is_named_before = |at: usize| !names(&text[..at]).is_empty() && text[..at].contains(' ');
    let points = |(at, word): (usize, &str)| {
        let word = word.to_lowercase();
        is_in(POINTERS, &word) || is_in("he she him his her", &word) && !is_named_before(at)
    };
    let continues = pattern!(
        r"^(The (first|second|third|last|next|result|new|other)|More \w+ly|Other|One (is|was)|Neither [a-z]+|Perhaps|Even|Still|Now|Just as|As \w+(ed|wn))\b|\b(the (above|below)|doing so)\b|\btoo[,.]"
    );
    // A label, or an opening phrase that says nothing of its own, as "After all" does.
    let is_labelled = text.split(' ').take(4).any(|word| word.ends_with(':'))
        || text.split_once(", ").is_some_and(|(phrase, _)| content_words(phrase).is_empty());
    is_self_contained(text)
        && !(is_labelled
            || words(text).any(points)
            || continues.is_match(text)
            || has_free_pronoun(text))
}

/// Whether its first clause has a pronoun that nothing there can stand for, as in "Ships use it".
fn has_free_pronoun(text: &str) -> bool {
    const JOINS: &str = "that which who when if because and but or so while as to before after";
    let clause = text.split([',', ';', ':', '—']).next().unwrap_or_default().split(' ').skip(1);
    clause.take_while(|word| !is_in(JOINS, word)).any(|word| is_in("it it. they them them.", word))
}

/// Whether the sentence before it is all that it needs: it does not send the reader elsewhere.
pub fn may_follow(text: &str) -> bool {
    let signpost = pattern!(
        r" chapters?\b|\p{Lu}\w+ (will )?(discuss|explore|examine)(e?s)?\b|(discussed|\bas \w+ed) in \p{Lu}\p{Ll}"
    );
    is_self_contained(&format!("Someone says {}", without_code(text))) && !signpost.is_match(text)
}

/// How many of its words may point outside it, or only suppose something.
pub fn doubts(text: &str) -> usize {
    const UNSURE: &str =
        "those both other same similar then now currently above below would might could";
    words(&text.to_lowercase()).filter(|(_, word)| is_in(UNSURE, word)).count()
}

/// Whether it holds at any time and to any reader: it has no "that May", no "a second reason", no
/// "two main causes" that it does not list, no "it" whose noun is elsewhere, and no word or two,
/// such as "Indeed,", to join it to an argument.
pub fn travels(text: &str) -> bool {
    let bound = pattern!(
        r"(?x) \bwill\ (be|have)\b | ^(\S+\ ){1,4}(is|are)\ \w+ing\b | \b(of|through|in|for|to|with|from|by)\ that\ \w+[,.]
        | \b(today|now|those|still|as\ well|the\ same)\b | ^([^\s\d]+\ )?[^\s\d]+,
        | ^(By|For|In|To|With)\ .+,\ it\b | ^(One|There)\  | \bet\ al\b | \bthat\ (year|month|week|day|night)\b
        | \b([Aa]|[Tt]he)\ (\w+\ ){0,3}(second|third|fourth|fifth|final|further)\b
        | \b(two|three|four|five|several)\ (\w+\ ){1,3}\w+s\b[^,:]*$"
    );
    let is_month = |w: &str| w.starts_with(char::is_uppercase) && month_number(w).is_some();
    let is_then = words(text).any(|(at, word)| text[..at].ends_with(" that ") && is_month(word));
    stands_alone(text) && !(is_of_its_day(text) || is_then || bound.is_match(&without_code(text)))
}

/// Whether it tells the time from the day on which it was written.
pub fn is_of_its_day(text: &str) -> bool {
    let span = pattern!(r"(?i)\b(last|next|this|past|recent) (\w+ )?(decade|year|month|week)s?\b");
    span.is_match(text) || pattern!(r"(?i)\b(recently|currently|soon|about to)\b").is_match(text)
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

/// Whether it opens with a bare verb and its object, as "Consider a firm" and "Let's look" do, or
/// tells the reader what to think of after an opening phrase.
pub fn is_order(text: &str) -> bool {
    let invites = pattern!(
        r"(?i)\blet['’]s\b|(^|, |^To .+ and )((then|now|first) )?(let|suppose|imagine|consider|remember|recall|notice|look)\b"
    );
    let mut words = text.split(' ');
    let (first, second) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let is_verb = first.chars().all(char::is_alphabetic)
        && !content_words(first).is_empty()
        && !["ing", "ed", "ly", "s"].iter().any(|ending| first.ends_with(ending));
    is_verb && is_in("a an the this that these how what whether we you your first now", second)
        || invites.is_match(text)
}

/// Each "the" something that the words after it do not identify, as "of" or "that" would: its
/// place, and the term of its noun.
pub fn unidentified(text: &str) -> Vec<(usize, String)> {
    let noun = |found: regex::Captures| {
        let after = Vec::from_iter(found[1].split(' '));
        let length = after.iter().take_while(|word| !content_words(word).is_empty()).count();
        let next = after.get(length + if after.get(length) == Some(&"and") { 2 } else { 0 });
        let is_identified =
            next.is_some_and(|word| is_in("of for that which who between in", word));
        let noun = terms(after[..length.min(2)].last()?).pop()?;
        (!is_identified).then_some((found.get(0)?.start(), noun))
    };
    let phrases = pattern!(r"\b[Tt]he ([a-z-]+(?: [a-z-]+){0,3})");
    phrases.captures_iter(&without_code(text)).filter_map(noun).collect()
}

/// The noun that opens it with such a "The", which may have been brought in before.
pub fn definite_subject(text: &str) -> Option<String> {
    unidentified(text).into_iter().find(|(at, _)| *at == 0).map(|(_, noun)| noun)
}
