//! Whether an English sentence survives being quoted, and the few edits that help it to.

use substrate::pattern;
use substrate::text::{Language, terms};

use crate::prose::{without_code, word_count};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Footing {
    /// Makes sense by itself.
    Alone,
    /// Makes sense straight after the sentence before it.
    Follows,
    /// A fragment, or leans on an example, a figure or another section.
    Unfit,
}

/// Judges a sentence. `opens_paragraph` allows "The bridge…", which otherwise points back.
pub fn footing(text: &str, opens_paragraph: bool) -> Footing {
    let bare = without_code(text);
    if !is_whole(&bare) || points_elsewhere(&bare) {
        Footing::Unfit
    } else if points_back(&bare) || !opens_paragraph && opens_with_bare_definite(&bare) {
        Footing::Follows
    } else {
        Footing::Alone
    }
}

fn is_whole(bare: &str) -> bool {
    let count = |c: char| bare.matches(c).count();
    let balanced = count('(') == count(')') && count('“') == count('”') && count('"') % 2 == 0;
    let words = word_count(bare);
    let small_words = pattern!(
        r"(?i)\b(an?|the|of|to|in|on|at|by|for|from|with|as|that|than|is|are|was|were|be|ha[sd]|have|can|may|must|will|should|not|no|its?|their|when|if)\b"
    );
    balanced
        && (5..=60).contains(&words)
        && pattern!(r#"^(?:[\p{Lu}0-9\["“]|\p{Ll}+[0-9\p{Lu}])"#).is_match(bare)
        && pattern!(r#"[^.][.!]["”’)]?$"#).is_match(bare)
        && !pattern!(r"(?i)\b(e\.g|i\.e|vs|cf)\.$").is_match(bare)
        // Lists and notes in telegraph style have few of the words that hold a sentence together.
        && (words < 10 || small_words.find_iter(bare).count() * 8 >= words)
        && count(';') < 2
        && !pattern!(r"://|www\.|[→←↔⇒|{}=\\\x{fffd}]|<\p{L}|\[\[|\$\$| \+ .* \+ |^[\w -]{1,24}: |^(Analogous|Similar|Equivalent|Same|Useful|Used|Based) [^,]*$").is_match(bare)
}

fn points_elsewhere(bare: &str) -> bool {
    let pointer = pattern!(
        r"(?xi) \b(the|as|see|described|shown|discussed|mentioned|noted|outlined|listed|defined|given|explained|specified)
                \ (above|below|earlier|previously|later\ (in|on))\b
        | \b(above|below)(\ (is|are|was|were|shows?|should|would|will|can|and|in|for)\b|[,.;:)])
        | \b(the|these|in)\ following\b | \bas\ follows\b | \blike\ (this|so)\b | \bhere\b | \baforementioned\b | \b(we|as)\ (mentioned|noted|saw)\b | \bwe(\ shall|\ will|[\x27’]ll)\ see\b
        | \b(this|that|these|the|next|previous|preceding|later|earlier|following)
            \ (\w+\ )?(sub)?(sections?|chapters?|examples?|snippets?|listings?|appendix)\b
        | \b(this|the)\ (table|figure|diagram|code)\ (shows|lists|illustrates)
        | \b(figure|fig\.|table|section|appendix|part|chapter)\ ([0-9]+|(?-i:[IVX]+|[A-Z]))\b
        | ^(for\ (example|instance),\ )?(consider|suppose|imagine|assume|recall|see|let|let['’]s|examples?|read|click|please|thanks)\b | \(see\b | \bsee\ also\b"
    );
    pointer.is_match(bare) || pattern!(r"(^|\p{Ll} |, )(I|[Mm]y|me)[ '’]").is_match(bare)
}

fn points_back(bare: &str) -> bool {
    let opener = pattern!(
        r"(?xi) ^(this|that|these|those|such|its?|they|their|them|he|she|his|her|and|but|or|nor|so|yet|then|thus|hence
        |however|therefore|instead|also|again|otherwise|similarly|likewise|conversely|nevertheless|nonetheless|still|now
        |moreover|furthermore|additionally|consequently|meanwhile|finally|lastly|next|later|subsequently|afterwards|rather|indeed
        |alternatively|specifically|accordingly|together|another|others?|same|neither|either|which|because\ of\ th\w+|doing\ so
        |(first|second|third|fourth)(ly)?,?|in\ (addition|particular|contrast|turn|other\ words|fact|short|both|either|each\ case|all\ other)
        |by\ (contrast|comparison)|on\ the\ other\ hand|as\ (a\ result|a\ consequence|such)|for\ (example|instance)|at\ the\ same\ time
        |(both|each|all|none|one|some|most|many)\ (of\ (them|which)|is|are|was|were|has|have|can|will|\w+ed)|both\ \w+\ (is|are|will|can)
        |\w+\ (days|weeks|months|years)\ (later|earlier))\b"
    );
    // In "It is an error to…", "it" stands for nothing.
    let empty_it = pattern!(r"(?i)\bit (is|was) (not )?(an? )?\w+ (to|for|that)\b");
    let inside = pattern!(
        r"(?xi) \b(this|these)\b | \bthose[.,] | \bsuch\ (an?\ |[b-z]|a[^s]) | \b(do|does|doing|did)\ so\b
        | \bthe\ (latter|former|same\ (way|reason|rules?|applies)|other\ (one|two)|second|rest|(two|three)(\ (?-i:[a-z])\w*|[.,]))(\b|$)
        | \b(in|for|of|near|at|from|on|to|by|after|before|with|despite|exactly)\ that\ | \b(as\ well|too|either|instead)[.,]
        | \bthe\ (new|proposed|old)\ (?-i:[a-z])\w+(\ [a-z]|[.,]) | \S\ both(\ and\b|[.,]) | ^(akin|similar|like|unlike|as\ with|as\ of|in|by|on|at|after|before)\b[^,]{0,30},\ (it|they)\b | ^(as\ of|in|by|since)\ (\w+\ )?[0-9]{4}\ (it|they)\b
        | ^(\S+\ ){1,2}(it|its|they|them|their|he|she|his|her)\b"
    );
    // "Those of the north" says which; "those gates" does not.
    let after_those = pattern!(r"\bthose (\w+)").captures_iter(bare);
    let says_which = pattern!(r"^(of|in|on|at|for|from|with|around|that|which|who|whose|\w+ed)$");
    let dangles = after_those.into_iter().any(|found| !says_which.is_match(&found[1]));
    let person = pattern!(r"\b(he|him|his|she|her)\b").find(bare);
    let is_nameless =
        person.is_some_and(|pronoun| substrate::text::names(&bare[..pronoun.end()]).is_empty());
    let is_thing = pattern!(r"^It (is|was) (not )?(used|meant|designed|intended|applied|added|limited|equal|equivalent|similar) ").is_match(bare);
    let bare = empty_it.replace_all(bare, "One must");
    dangles || is_thing || is_nameless || opener.is_match(&bare) || inside.is_match(&bare)
}

/// "The choice was hard" needs an earlier choice; "The choice of port was hard" does not.
pub fn opens_with_bare_definite(text: &str) -> bool {
    let bare = without_code(text);
    let settled = pattern!(r"^The ([^\s,]+ ){0,2}?(\p{Lu}|(of|on|in|for|at|from|between|that)\b)");
    bare.starts_with("The ") && !settled.is_match(&bare)
}

/// Whether each "this bridge" or "these rules" in `text` has its noun in `before`.
pub fn is_resolved_by(text: &str, before: &str) -> bool {
    let known = terms(before);
    let demonstrative = pattern!(r"(?i)(?:\w\W+(?:this|those|such)|\bthese) (\w+)( \w+)?");
    demonstrative.captures_iter(text).all(|found| {
        let (Some(word), Some(whole)) = (found.get(1), found.get(0)) else { return false };
        let earlier = terms(&text[..word.start()]);
        let is_known = |term: &String| known.contains(term) || earlier.contains(term);
        Language::English.is_stop_word(word.as_str())
            || terms(&text[word.start()..whole.end()]).iter().any(is_known)
    })
}

/// Whether a list item only completes its lead-in, as "Opening the gates at night." does.
pub fn is_listed_fragment(text: &str) -> bool {
    let opening = text.split(", ").next().unwrap_or(text);
    pattern!(r"^(\p{Lu}\p{Ll}+ing|An?|To) ").is_match(text)
        && !pattern!(r"\b(is|are|was|were|has|have|will|can|cannot|may|must|should|does|do)\b")
            .is_match(if text.starts_with("To ") { text } else { opening })
}

/// Whether a sentence turns to something else, rather than saying more about the last one's subject.
pub fn is_new_subject(text: &str) -> bool {
    !pattern!(r"^(Its?|They|Their|This|These)\b").is_match(text)
}

/// Whether a sentence takes back part of the one before it, which would mislead without it.
pub fn qualifies(text: &str) -> bool {
    pattern!(r"^(However|But|Yet|Nevertheless|Instead|Otherwise|The (only )?exception)\b")
        .is_match(text)
}

/// Whether a sentence of a proposal describes the trouble that it sets out to end, or a road not taken.
pub fn states_problem(text: &str) -> bool {
    pattern!(
        r"(?xi) \b(currently|today|at\ present|presently|until\ now|so\ far|historically|unfortunately|status\ quo
        |current\ \w+|no\ (\w+\ )?(way|means|mechanism)\ (to|of|for)|workarounds?|erratic|misbehav\w+|previously|work\ around|cumbersome|awkward|verbose|limiting
        |(difficult|hard|impossible)\ to|problems?|problematic|shortcomings?|lacks?
        |(was|were)\ (considered|rejected|proposed|suggested)|we\ (could|considered)|one\ (could|might)|an\ alternative\ (would|is|approach)|suggested
        |(earlier|previous|original|initial)\ (draft|version|proposal)s?|future\ \w+\ (may|might|could))\b"
    )
    .is_match(&pattern!(r"previously[- ](known|\w+ed \w)").replace_all(&without_code(text), ""))
}

/// Whether a sentence of a proposal is about the paperwork: what the text covers, who will do what.
pub fn is_housekeeping(text: &str) -> bool {
    pattern!(
        r"(?xi) \b(documentation|documented|introductions?\ to|tutorials?|teach\w*|taught|backport\w*|sketch|survey|discuss\w*|thread
        |implementation\ detail|the\ implementation|we\ (plan|will|expect|hope|believe|recommend)|will\ (have|need)\ to\ (be|change)
        |(is|be|if)\ (accepted|approved)|(is|be|if)\ implemented(\ [^a]\w*|[,.])|for\ now|the\ reason\ is|out.of.scope|is\ structured|for\ more\ (details|information))\b
        | \b(proposes|defines|provides|introduces|describes)\ (two|three|several|some|new)\ (ways|contexts|changes)
        | \bdefines\ semantics | ^(the|a)\ (first|second|last|final|further)\ "
    )
    .is_match(&without_code(text))
}

/// Drops an opening word that only links to the sentence before: "Moreover, ships…" gives "Ships…".
pub fn without_connective(text: &str) -> Option<String> {
    let connective = pattern!(
        r"^(?:(?:Therefore|Thus|Hence|Moreover|Furthermore|Additionally|In addition|Also|Finally|Lastly|Importantly|Notably),|Additionally|Note that) "
    );
    let rest = &text[connective.find(text)?.end()..];
    let mut chars = rest.chars();
    let first = chars.next()?;
    let is_name =
        rest.split(' ').next()?.chars().skip(1).any(|c| c.is_uppercase() || c.is_numeric());
    Some(if is_name { rest.to_owned() } else { first.to_uppercase().chain(chars).collect() })
}

/// Ends a complete statement with a stop where it ended with a colon before an illustration.
pub fn with_stop_for_colon(text: &str) -> Option<String> {
    let pointer = pattern!(
        r", (as (shown|illustrated|demonstrated|seen) (below|here|(in|by) [\w ]+)|like (this|so))$"
    );
    let statement = &*pointer.replace(text.strip_suffix(':')?, "");
    let unfinished = pattern!(
        r"(?xi) \b(is|are|be|as|to|of|by|with|like|that|so|example|instance|using|use|include|includes|write|written|form|forms|way|ways
        |cases?|then|and|or|means|becomes|if|when|from|into|in|for|syntax|signature|(?-i:code)|error|results?|follows?)$
        | \b(for\ (example|instance)|e\.g\.|such\ as|we|you|two\ \w+\ (ways|forms)|could|would)\b | ^(if|given|when|with|for|to|in)\b[^,]*$"
    );
    let bare = without_code(statement);
    (word_count(&bare) >= 8 && !unfinished.is_match(&bare)).then(|| format!("{statement}."))
}

/// Cuts a closing aside that only points elsewhere: "…is steel (see Materials)."
pub fn without_closing_aside(text: &str) -> Option<String> {
    let aside =
        pattern!(r" \((?:[Ss]ee|(?:as )?(?:described|discussed|shown)) [^()`]*\)\.$").find(text)?;
    Some(format!("{}.", &text[..aside.start()]))
}

/// Cuts a last clause that only points back: "…adds a valve to solve these problems."
pub fn without_closing_pointer(text: &str) -> Option<String> {
    let clause = pattern!(
        r",? (?:in order )?(?:to|that|which) \w+ (?:\w+ )?(?:this|these|those|such)(?: [\w-]+){0,4}\.$"
    );
    let statement = &text[..clause.find(text)?.start()];
    (word_count(statement) >= 5).then(|| format!("{statement}."))
}

#[cfg(test)]
mod tests {
    use super::Footing::*;
    use super::*;

    #[test]
    fn sentences_are_judged_by_what_they_lean_on() {
        let cases = [
            ("The Severn has a tidal range of 15 metres.", Alone),
            ("The mouth of the river is wide.", Alone),
            ("Gulls fly above the surface at 5 degrees below zero.", Alone),
            ("It is an error to open both gates at once.", Alone),
            ("Fish such as salmon pass through the sluice.", Alone),
            ("`this.x` is read by the pump at the start.", Alone),
            ("The choice was made in a hurry.", Follows),
            ("It is used to hold the gate open.", Follows),
            ("It opened in 1966 to great acclaim.", Follows),
            ("However, the silt soon came back to the basin.", Follows),
            ("Engineers solved these problems with a dredger.", Follows),
            ("Had it failed, the town would have flooded.", Follows),
            ("Both are made of the same steel.", Follows),
            ("At dawn the keeper took his lamp to the wall.", Follows),
            ("Boats avoid those rocks at low tide.", Follows),
            ("Tides here are like those of the north.", Unfit),
            ("Neap tides are like those of the north.", Alone),
            ("Analogous to the gates of the old dock.", Unfit),
            ("The gate is opened as follows:", Unfit),
            ("The gate shown below is made of steel.", Unfit),
            ("Output is listed in Table 3 for each year.", Unfit),
            ("Consider a basin with two gates.", Unfit),
            ("Why would anyone build a barrage?", Unfit),
            ("means that the gate is closed at night.", Unfit),
            ("Then I walked out along the wall.", Unfit),
            (
                "Turbines, sluices, locks, cranes, pumps, cables, roads, lamps, fences, signs.",
                Unfit,
            ),
            ("The wall (built of granite is long.", Unfit),
        ];
        for (text, expected) in cases {
            assert_eq!(footing(text, false), expected, "{text}");
        }
        assert_eq!(footing("The choice was made in a hurry.", true), Alone);
    }

    #[test]
    fn edits_remove_words_and_never_add_any() {
        type Edit = fn(&str) -> Option<String>;
        let cases: [(Edit, &str, Option<&str>); 9] = [
            (without_closing_aside, "The gate is steel (see below).", Some("The gate is steel.")),
            (without_connective, "Moreover, ships may pass.", Some("Ships may pass.")),
            (without_connective, "Also, iPhones may ring.", Some("iPhones may ring.")),
            (without_connective, "However, ships may pass.", None),
            (
                with_stop_for_colon,
                "A `Gate` is used to mark a channel that may be closed at night:",
                Some("A `Gate` is used to mark a channel that may be closed at night."),
            ),
            (
                with_stop_for_colon,
                "A gate that may be closed at night by the keeper is written as:",
                None,
            ),
            (
                with_stop_for_colon,
                "If the gate may be closed at night by the keeper on duty:",
                None,
            ),
            (
                without_closing_pointer,
                "This RFC adds a relief valve, to solve these problems.",
                Some("This RFC adds a relief valve."),
            ),
            (without_closing_pointer, "This RFC adds a relief valve to protect the pump.", None),
        ];
        for (edit, text, expected) in cases {
            assert_eq!(edit(text).as_deref(), expected, "{text}");
        }
    }

    #[test]
    fn a_demonstrative_needs_its_noun_nearby() {
        assert!(is_resolved_by("These gates are steel.", "The wall has six gates."));
        assert!(!is_resolved_by("Boats avoid these rocks.", "The wall has six gates."));
    }
}
