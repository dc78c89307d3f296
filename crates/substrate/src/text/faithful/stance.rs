//! Hedges dropped and negations reversed, between a sentence and its closest passage.

use super::Finding;
use crate::pattern;
use crate::text::numbers::is_year;
use crate::text::words::{is_in, without_possessive, words};
use crate::text::{Language, Number};

/// The share of a sentence that a passage must cover before the sentence counts as restating it.
const RESTATES: f64 = 0.4;

/// Compares two folded sentences, of which `passage` covers the share `cover` of `sentence`.
pub(super) fn compare(
    language: Language,
    sentence: &str,
    passage: &str,
    cover: f64,
) -> Vec<Finding> {
    let mut findings = loose_numbers(language, sentence, passage);
    if cover >= RESTATES {
        let (ours, mut theirs) = (clauses(language, sentence), clauses(language, passage));
        // Restated as a ban, "may not" is read as one.
        if ours.iter().any(|clause| clause.negative() && clause.has_any(BANS)) {
            for clause in theirs.iter_mut().filter(|clause| clause.text.contains("may not ")) {
                clause.marks.retain(|mark| mark.word != "may");
            }
        }
        let one_of_several = || unmarked(&theirs, &ours, false).map(|(_, hedge, _)| hedge.word);
        let hedge = dropped_hedge(&ours, &theirs).or_else(one_of_several);
        findings.extend(hedge.map(|hedge| Finding::DroppedHedge(hedge.to_owned())));
        findings.extend(reversed_negation(&ours, &theirs));
    }
    findings
}

/// How a quantity is qualified.
#[derive(Clone, Copy, PartialEq)]
enum Bound {
    About,
    AtMost,
    AtLeast,
}

/// Numbers that the passage only ever qualifies, and the sentence states flatly or the other way.
fn loose_numbers(language: Language, sentence: &str, passage: &str) -> Vec<Finding> {
    let theirs = language.numbers(passage);
    let dropped = |ours: Number| {
        let kept = bound(sentence, &ours).map(|(bound, _)| bound);
        let mut hedge = None;
        for same in theirs.iter().filter(|n| n.value == ours.value && n.unit == ours.unit) {
            let (bound, words) = bound(passage, same)?;
            let flat = kept.is_none() && !is_in("over under +", &words);
            let opposite = kept
                .is_some_and(|kept| kept != bound && kept != Bound::About && bound != Bound::About);
            hedge = Some((flat || opposite).then(|| format!("{words} {}", same.text))?);
        }
        hedge.map(Finding::DroppedHedge)
    };
    language.numbers(sentence).into_iter().filter_map(dropped).collect()
}

fn bound(text: &str, number: &Number) -> Option<(Bound, String)> {
    let qualifier = pattern!(
        r"(?xi)(?:
        ([~≈]|\b(?:about|around|approximately|approx\.|roughly|nearly|almost|circa|close\ to|
            estimated(?:\ at)?|aproximadamente|casi|cerca\ de|unos|unas))|
        ([<≤]|\b(?:up\ to|at\ most|as\ (?:many|much|high)\ as|(?:less|fewer|no\ more)\ than|under|
            hasta|menos\ de))|
        ([>≥]|\b(?:at\ least|(?:more|no\ less|no\ fewer)\ than|over|upwards\ of|exceed(?:s|ed|ing)?|
            más\ de|al\ menos))
        )\ ?(?:an?\ )?$"
    );
    if number.unit.is_none() && is_year(&number.value) {
        return None;
    }
    let before = &text[..number.range.start];
    let before = &before[before.floor_char_boundary(before.len().saturating_sub(40))..];
    let Some(found) = qualifier.captures(before) else {
        let plus = number.text.contains('+') || text[number.range.end..].starts_with('+');
        return plus.then(|| (Bound::AtLeast, "+".to_owned()));
    };
    let bounds = [Bound::About, Bound::AtMost, Bound::AtLeast].into_iter().zip(1..);
    let mut bounds = bounds.filter_map(|(bound, group)| Some((bound, found.get(group)?)));
    bounds.next().map(|(bound, words)| (bound, words.as_str().to_lowercase()))
}

/// A stretch of a sentence over which a negation or a hedge holds.
#[derive(Default)]
struct Clause<'a> {
    text: &'a str,
    terms: Vec<String>,
    /// It opens with its negation, like "not the moon".
    fragment: bool,
    marks: Vec<Mark<'a>>,
}

/// A negation or a hedge, or a word that can stand in for one.
struct Mark<'a> {
    word: &'a str,
    /// How many terms come before it.
    at: usize,
    negates: bool,
    stand_in: bool,
}

const NEGATIONS: &str = "not no never cannot neither nor none nobody nothing without nunca sin ni
    ningún ninguna tampoco";
const NEGATIVE: &str = "absence absent avoid avoided avoiding avoids banned barely bars denied
    denies disallow disallowed disallows except exclude excluded excludes fail failed fails false few
    forbid forbidden forbids free hardly illegal impossible inability instead invalid lack lacked lacking lacks
    infrequently miss misses missing non omit omits omitted omitting optional outside prevent prevented prevents prohibit prohibited prohibits rarely rather
    refuse refused refuses reject rejected rejects scarcely seldom unable unless unlike unlikely yet zero";
const HEDGES: &str = "may might could reportedly allegedly apparently arguably possibly potentially
    probably perhaps presumably purportedly supposedly likely seems seem suggest suggests projected
    rumored rumoured podría podrían quizá quizás posiblemente probablemente supuestamente";
const TENTATIVE: &str =
    "according alleged allow allowed allows appear appeared appears believed can
    chance claimed claims estimate estimated estimates expect expected expects forecast forecasts if
    indicate indicates maybe occasionally optional optionally permits permitted possible potential predicted
    predicts projection projects puede pueden reported reports risk risks said says seemed sometimes
    suggested suggesting tend tends would";
const BANS: &str = "banned disallowed forbid forbidden forbids illegal must prohibited prohibits";

fn clauses(language: Language, sentence: &str) -> Vec<Clause<'_>> {
    let breaks = pattern!(
        r"(?i)[,;:.!?](?:\s|$)|[()]| - | (?:but|while|whereas|because|since|although|though|which|and|so|pero|aunque) "
    );
    breaks.split(sentence).map(|text| clause(language, text)).collect()
}

fn clause(language: Language, text: &str) -> Clause<'_> {
    let mut clause = Clause { text: text.trim(), ..Clause::default() };
    let all: Vec<_> = words(text).map(|(_, word)| (word, word.to_lowercase())).collect();
    for (index, (written, word)) in all.iter().enumerate() {
        let next = all.get(index + 1).map_or("", |(_, next)| next);
        let previous = index.checked_sub(1).map_or("", |at| &all[at].1);
        let at = clause.terms.len();
        let mark = |negates, stand_in| Mark { word: written, at, negates, stand_in };
        let figure = next.starts_with(char::is_numeric);
        if is_in(NEGATIONS, word) || word.ends_with("n't") {
            // "Not only", "no more than 5", "No. 1" and "whether or not" deny nothing,
            // and a "nor" denies no more than its "neither".
            let idiom = is_in("only just merely doubt matter", next)
                || (word == "no" && (figure || is_in("more less fewer later", next)))
                || (*written == "No" && index > 0)
                || (previous == "or" && word == "not")
                || (word == "nor" && clause.has_any("neither") && clause.negation().is_some());
            clause.fragment |= index == 0;
            clause.marks.extend((!idiom).then(|| mark(true, false)));
        } else if is_in(HEDGES, word) || (is_in("expected appears appear", word) && next == "to") {
            let month = *written == "May" && (index > 0 || figure);
            // "Could not" reports a fact.
            clause.marks.extend((!month).then(|| mark(false, word == "could" && next == "not")));
        } else {
            // "Failed to" stands in for a negation; "failed" alone is a claim like any other.
            let negative = is_in(NEGATIVE, word) && !next.is_empty();
            let (negative, tentative) = match (previous, word.as_str(), next) {
                (_, "other", "than") | (_, "decline" | "declines" | "declined", "to") => {
                    (true, false)
                }
                (_, "free" | "subject", "to")
                | ("one" | "an", "option", _)
                | ("some", "cases", _) => (false, true),
                _ => (negative, is_in(TENTATIVE, word)),
            };
            clause.marks.extend(negative.then(|| mark(true, true)));
            clause.marks.extend(tentative.then(|| mark(false, true)));
            let word = without_possessive(word);
            if !language.is_stop_word(word) && (previous, word) != ("no", "longer") {
                clause.terms.push(language.stem(word));
            }
        }
    }
    clause
}

/// The sentence repeats what follows a hedge, and has no hedge of its own.
fn dropped_hedge<'a>(ours: &[Clause<'_>], theirs: &[Clause<'a>]) -> Option<&'a str> {
    if ours.iter().any(|clause| clause.tentative()) {
        return None;
    }
    let said = |term: &&String| ours.iter().any(|clause| clause.terms.contains(term));
    theirs.iter().enumerate().find_map(|(index, clause)| {
        let &Mark { word: hedge, at, .. } = clause.marks(false).find(|mark| !mark.stand_in)?;
        // "Reportedly, …" hedges the next clause.
        let hedged = match &clause.terms[at..] {
            [] if at == 0 => &theirs.get(index + 1)?.terms,
            terms => terms,
        };
        let opening = &hedged[..hedged.len().min(4)];
        let flat = |term: &&String| {
            theirs[..index].iter().any(|c| !c.tentative() && c.terms.contains(term))
        };
        let repeated = opening.iter().filter(said).filter(|term| !flat(term)).count();
        (repeated > 0 && repeated * 2 >= opening.len()).then_some(hedge)
    })
}

fn reversed_negation(ours: &[Clause<'_>], theirs: &[Clause<'_>]) -> Option<Finding> {
    let dropped = theirs.iter().find(|clause| affirmer(clause, theirs, ours).is_some());
    let added = || ours.iter().find_map(|clause| affirmer(clause, ours, theirs));
    let source = (dropped.or_else(added))
        .or_else(|| unmarked(theirs, ours, true).map(|(denial, ..)| denial))
        .or_else(|| unmarked(ours, theirs, true).map(|(.., affirmation)| affirmation))?;
    Some(Finding::ReversedNegation(source.text.to_owned()))
}

/// The clause of `other` that affirms what `denial`, a clause of `own`, denies.
fn affirmer<'a, 'b>(
    denial: &Clause<'_>,
    own: &[Clause<'_>],
    other: &'a [Clause<'b>],
) -> Option<&'a Clause<'b>> {
    let denied = &denial.terms[denial.negation()?..];
    let head = denied.first()?;
    let denies_too = |clause: &Clause<'_>| {
        let scope = &clause.terms[clause.negation().unwrap_or(0)..];
        // "Offers no way to sail" denies what "does not provide a way to sail" does.
        let within = scope.iter().filter(|term| denied.contains(term)).count();
        let moved = clause.negation().is_some() && within * 2 > scope.len();
        clause.negative()
            && (moved || scope.contains(head) || clause.shares(denied) * 2 > denied.len())
    };
    if other.iter().any(denies_too) {
        return None;
    }
    let subject = &denial.terms[..denial.terms.len() - denied.len()];
    let heads = |terms: &[String]| terms.iter().filter(|term| *term == head).count();
    other.iter().filter(|clause| !clause.negative() && !clause.turns(denial)).find(|clause| {
        let shared = clause.shares(&denial.terms);
        // One word in common is chance, unless it is all there is to "it did not work".
        let enough = shared > 1 || (denial.terms.len() == 1 && !denial.fragment);
        let alike = enough && shared * 2 > clause.terms.len().min(denial.terms.len());
        // "No evidence that A causes B" also denies "A causes B", but a "without" or a "when"
        // may be where the denial ends.
        let inside = 5 * clause.shares(denied) >= 4 * clause.terms.len()
            && !denial.has_any("without")
            && !clause.opens_with("when if where since once");
        // Beside "A works, but B does not work", "A works" restates the first clause.
        let restates_another = own.iter().any(|sibling| {
            !sibling.negative()
                && sibling.terms.contains(head)
                && clause.shares(&sibling.terms) >= shared
        });
        // "With no access to the dock" says nothing of any other access.
        let is_aside = denial.has_any("without") || denial.text.contains(" with no ");
        let affirms = heads(&clause.terms) > heads(subject)
            && (!is_aside || clause.shares(denied) >= denied.len().min(2));
        alike && (inside || affirms) && !restates_another
    })
}

/// Where a sentence has several negations or hedges, one can go while others stay. This finds a
/// mark of `from` whose neighbouring terms stand without it in `to`, which has fewer marks.
fn unmarked<'a, 'b>(
    from: &'a [Clause<'b>],
    to: &'a [Clause<'b>],
    negates: bool,
) -> Option<(&'a Clause<'b>, &'a Mark<'b>, &'a Clause<'b>)> {
    let count = |all: &[Clause<'_>]| all.iter().flat_map(|clause| clause.marks(negates)).count();
    if count(to) >= count(from) {
        return None;
    }
    let marks =
        from.iter().flat_map(|clause| clause.marks(negates).map(move |mark| (clause, mark)));
    marks.filter(|(_, mark)| !mark.stand_in).find_map(|(clause, mark)| {
        let end = clause.terms.len().min(mark.at + 2);
        let near = &clause.terms[end.saturating_sub(3)..end];
        if near.len() < 2 || mark.at == end {
            return None;
        }
        let marks_from = |clause: &Clause<'_>, start: usize| {
            let within = start.saturating_sub(1)..start + near.len();
            clause.marks(negates).filter(|mark| within.contains(&mark.at)).count()
        };
        let here = marks_from(clause, end - near.len());
        let has_bare = |other: &&Clause<'_>| {
            let mut windows = other.terms.windows(near.len()).enumerate();
            windows.any(|(start, terms)| terms == near && marks_from(other, start) < here)
        };
        let bare = to
            .iter()
            .find(has_bare)
            .filter(|bare| !(negates && bare.turns(clause)))
            .filter(|_| from.iter().find(has_bare).is_none())?;
        Some((clause, mark, bare))
    })
}

impl<'a> Clause<'a> {
    fn marks(&self, negates: bool) -> impl Iterator<Item = &Mark<'a>> {
        self.marks.iter().filter(move |mark| mark.negates == negates)
    }

    /// How many terms come before its first negation.
    fn negation(&self) -> Option<usize> {
        self.marks(true).find(|mark| !mark.stand_in).map(|mark| mark.at)
    }

    fn negative(&self) -> bool {
        self.marks(true).next().is_some()
    }

    fn tentative(&self) -> bool {
        self.marks(false).next().is_some()
    }

    /// Whether it says what `denial` does without a negation: "unsafe" for "not safe", or
    /// "only after" for "not until".
    fn turns(&self, denial: &Clause<'_>) -> bool {
        let is_opposite = |term: &String| {
            let plain =
                ["un", "in", "im", "non"].iter().find_map(|prefix| term.strip_prefix(prefix));
            let is_denied = plain.is_some_and(|plain| {
                denial.terms[denial.negation().unwrap_or(0)..]
                    .iter()
                    .take(3)
                    .any(|own| own == plain)
            });
            !denial.terms.contains(term) && is_denied && term.len() > 5
        };
        self.terms.iter().any(is_opposite)
            || self.has_any("only")
                && !denial.has_any("only")
                && denial.has_any("until unless except before")
                && !self.has_any("until unless except before")
            || self.has_any("different") && !self.has_any("same") && denial.has_any("same")
            || self.has_any("like same")
                && !self.has_any("different")
                && denial.has_any("different")
            || self.has_any("less") && denial.text.contains(" as ") && !denial.has_any("less")
    }

    fn opens_with(&self, list: &str) -> bool {
        words(self.text).next().is_some_and(|(_, word)| is_in(list, &word.to_lowercase()))
    }

    fn has_any(&self, list: &str) -> bool {
        words(self.text).any(|(_, word)| is_in(list, &word.to_lowercase()))
    }

    /// How many of its terms are among `terms`.
    fn shares(&self, terms: &[String]) -> usize {
        self.terms.iter().filter(|term| terms.contains(term)).count()
    }
}
