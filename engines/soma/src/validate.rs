//! Whether a trend is worth a run, judged from its wording alone.

use std::{collections::BTreeSet, fmt};

use serde::Serialize;
use substrate::{
    Stamp, pattern,
    text::{self, Date, fold_lower},
};

use crate::{
    source::Source,
    text::{clip, without_urls},
    trend::Trend,
    vault::Niche,
};

/// How much of a page or a note is read: its lead says what happened.
const LEAD: usize = 600;

#[derive(Debug, Serialize)]
pub struct Validation {
    pub status: Grade,
    /// Out of 8.
    pub score: u8,
    specificity: Mark,
    /// Left out when no niche is set.
    niche: Option<Mark>,
    freshness: Mark,
    actionability: Mark,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Grade {
    #[serde(rename = "FAIL")]
    Fail,
    #[serde(rename = "WARN-")]
    Weak,
    #[serde(rename = "WARN+")]
    Fair,
    #[serde(rename = "PASS")]
    Pass,
}

#[derive(Debug, Serialize)]
struct Mark {
    score: u8,
    reason: String,
}

fn mark(score: u8, reason: impl fmt::Display) -> Mark {
    Mark { score, reason: reason.to_string() }
}

impl Validation {
    /// `lead` is the note, item or page that the trend stands on.
    pub fn of(trend: &Trend, lead: Option<&Source>, niche: &Niche, now: Stamp) -> Self {
        let opening = lead.map(|lead| format!("{}.\n\n{}", lead.title, clip(&lead.text, LEAD)));
        let text = without_urls(&format!("{}\n\n{}", trend.text, opening.unwrap_or_default()));
        let lower = fold_lower(&text);
        let (specificity, actionability) = (specificity(&text, &lower), actionability(&lower));
        let freshness = freshness(&lower, lead.and_then(|lead| lead.published), now);
        let niche = niche.primary.is_some().then(|| fit(&without_urls(&trend.text), lead, niche));
        let sum = specificity.score + freshness.score + actionability.score;
        let score = niche.as_ref().map_or((sum * 8 + 3) / 6, |niche| sum + niche.score);
        let status = match score {
            7.. => Grade::Pass,
            6 => Grade::Fair,
            4..=5 => Grade::Weak,
            _ => Grade::Fail,
        };
        Self { status, score, specificity, niche, freshness, actionability }
    }

    /// Out of 2, which any subject has when no niche is set.
    pub fn niche_score(&self) -> u8 {
        self.niche.as_ref().map_or(2, |mark| mark.score)
    }

    pub fn freshness_score(&self) -> u8 {
        self.freshness.score
    }

    /// The niche's reason, and that of the weakest other mark.
    pub fn reasons(&self) -> String {
        let others = [&self.freshness, &self.actionability, &self.specificity];
        let marks = self.niche.iter().chain(others.into_iter().min_by_key(|mark| mark.score));
        marks.map(|mark| mark.reason.as_str()).collect::<Vec<_>>().join("; ")
    }

    pub fn summary(&self) -> String {
        format!("{} {}/8", ["FAIL", "WARN-", "WARN+", "PASS"][self.status as usize], self.score)
    }
}

impl fmt::Display for Validation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.summary())?;
        for (name, mark) in [
            ("Specificity", Some(&self.specificity)),
            ("Niche", self.niche.as_ref()),
            ("Freshness", Some(&self.freshness)),
            ("Actionability", Some(&self.actionability)),
        ] {
            match mark {
                Some(Mark { score, reason }) => write!(f, "\n  {name:13}  {score}/2  {reason}")?,
                None => write!(
                    f,
                    "\n  {name:13}  n/a  no `Primary niche:` in system/config.md; the rest is scaled"
                )?,
            }
        }
        Ok(())
    }
}

fn specificity(text: &str, lower: &str) -> Mark {
    // A headline often opens with its only name, which then looks like any other first word.
    let opener =
        pattern!(r"^\s*(\p{Lu}\p{L}+) (?:v?[0-9]|(?:[a-z]+ed|[a-z]+s|cut|won) )").captures(text);
    let opener = opener.map(|found| found[1].to_owned()).filter(|word| {
        !text::content_words(word).is_empty()
            && !word.ends_with("ing")
            && (is_event(lower) || text.contains(char::is_numeric))
    });
    // In A Headline Like This every word looks like a name, so ordinary lines speak first.
    let mut lines: Vec<_> = text.lines().collect();
    lines.sort_by_key(|line| {
        !line.split(' ').any(|word| word.len() > 4 && word.starts_with(char::is_lowercase))
    });
    let names = lines.into_iter().flat_map(text::names).map(|name| name.text);
    // "AI" and "CEOs" are kinds of thing, not names.
    let mut names = names.filter(|name| {
        !["AI", "IT", "HR", "ML", "LLM", "CEO"].contains(&name.trim_end_matches('s'))
    });
    let Some(name) = names.next().or(opener) else {
        return mark(0, "names no product, organisation, person or place");
    };
    if text.contains(char::is_numeric) || !text::numbers(text).is_empty() {
        return mark(2, format!("names {name}, with a version, figure or date"));
    }
    mark(1, format!("names {name}; add a version, figure or date"))
}

/// Each topic of the niche counts by how much of it is named, and by where: news says what it is
/// about in its headline and its first sentence, and the rest may mention anything.
fn fit(typed: &str, lead: Option<&Source>, niche: &Niche) -> Mark {
    let first_and_rest = |text: &str| {
        let end = text::sentences(text).into_iter().next().map_or(0, |first| first.end);
        (text[..end].to_owned(), text[end..].to_owned())
    };
    let (title, body) = lead.map_or(("", ""), |lead| (&lead.title, clip(&lead.text, LEAD)));
    let (headline, more) = first_and_rest(typed);
    let (first, rest) =
        first_and_rest(&format!("{} {}", more.trim(), body.trim_start_matches(title)));
    // A word of the headline that the text does not bear out may be meant in another sense.
    let on_top = if body.trim_start_matches(title).trim().is_empty() { 2.0 } else { 1.25 };
    let places = [(format!("{headline} {title}"), on_top), (first, 1.0), (rest, 1.0 / 3.0)];
    let places = places.map(|(text, weight)| (text::terms(&text), weight));
    let weigh = |topic: &str| {
        let stems = text::terms(topic);
        // "Readers" and "bookshops" bear on "reading" and "books".
        let is_in = |stem: &String, terms: &[String]| {
            terms
                .iter()
                .any(|term| term == stem || (stem.len() >= 4 && term.starts_with(stem.as_str())))
        };
        let weight = |stem| {
            places.iter().filter(|(terms, _)| is_in(stem, terms)).map(|at| at.1).sum::<f64>()
        };
        stems.iter().map(weight).sum::<f64>() / stems.len().max(1) as f64
    };
    let primary = niche.primary.as_deref().unwrap_or_default();
    let topics = primary.split([',', ';', '/', '&']).flat_map(|part| part.split(" and "));
    let mut counted = BTreeSet::new();
    let topics = topics.chain(niche.keywords.iter().map(String::as_str));
    let topics = topics.filter(|topic| counted.insert(text::terms(topic)));
    let named: Vec<_> =
        topics.map(|topic| (topic.trim(), weigh(topic))).filter(|it| it.1 > 0.0).collect();
    let names = named.iter().map(|(topic, _)| *topic).take(3).collect::<Vec<_>>().join(", ");
    match named.iter().map(|(_, weight)| weight).sum::<f64>() {
        1.5.. => mark(2, format!("is about {names}")),
        0.9.. => mark(1, format!("touches on {names}")),
        _ if !named.is_empty() => mark(0, format!("mentions {names} only in passing")),
        _ => mark(0, format!("shares no word with \"{primary}\" or its keywords")),
    }
}

fn freshness(lower: &str, published: Option<Stamp>, now: Stamp) -> Mark {
    let days = |then: Stamp| now.since(then).as_secs() / 86_400;
    let by_age = |then: Stamp| match days(then) {
        0..=3 => mark(2, format!("dated {}", then.day())),
        age @ 4..=14 => mark(1, format!("{age} days old")),
        age => mark(0, format!("{age} days old")),
    };
    if let Some(published) = published {
        return by_age(published);
    }
    let recent = pattern!(
        r"(?-u)\b(?:today|yesterday|tonight|this (?:morning|week)|hours? ago|breaking:|just (?:[a-z]+ed|cut|won|out)\b)"
    );
    if let Some(words) = recent.find(lower) {
        return mark(2, format!("says \"{}\"", words.as_str()));
    }
    let this_year = clip(&now.day(), 4).to_owned();
    let (past, coming): (Vec<_>, Vec<_>) =
        days_named(lower, this_year.parse().unwrap_or_default(), now).partition(|day| *day <= now);
    let coming = coming.into_iter().min().map(|day| {
        let is_soon = day.since(now).as_secs() <= 14 * 86_400;
        mark(1 + u8::from(is_soon), format!("is coming on {}", day.day()))
    });
    let dated = coming.into_iter().chain(past.into_iter().max().map(by_age));
    if let Some(mark) = dated.max_by_key(|mark| mark.score) {
        return mark;
    }
    let years = pattern!(r"(?-u)\b(?:19|20)[0-9]{2}\b").find_iter(lower).map(|year| year.as_str());
    match years.max() {
        Some(year) if *year < *this_year => mark(0, format!("its latest year is {year}")),
        Some(_) => mark(1, "gives a year but no day"),
        None if is_event(lower) || lower.split(' ').any(|word| word == "new") => {
            mark(1, "reads as news; say when it happened")
        }
        None => mark(0, "nothing says that it is recent"),
    }
}

/// The days that a text names. One without a year is the nearest such day, past or coming.
fn days_named(text: &str, this_year: u16, now: Stamp) -> impl Iterator<Item = Stamp> {
    let years = [this_year.saturating_sub(1), this_year, this_year + 1];
    let mut days = years.map(|year| Date::all_in(text, year)).concat();
    days.retain(|date| date.day.is_some());
    days.sort_by_key(|date| date.unix().abs_diff(now.unix()));
    let mut taken = BTreeSet::new();
    days.retain(|date| taken.insert((date.month, date.day)));
    days.into_iter().map(|date| Stamp::from_unix(date.unix()))
}

fn is_event(lower: &str) -> bool {
    event(lower).is_some()
}

/// A word for something that happened or can be used, in any field.
fn event(lower: &str) -> Option<&str> {
    let words = pattern!(
        r"(?x-u)\b(?:(?:releas|announc|introduc|approv|acquir|rais|updat|deprecat|propos|open-sourc|declar)(?:e|es|ed)
        |(?:launch|unveil|publish|recall|discover|report|confirm|adopt|sign|ship|patch|benchmark)(?:s|es|ed|ped)?
        |tools?|study|survey|trial|dataset|guidelines?|ruling|rules|ruled|law|regulation|bans?|banned|cuts?
        |finds|found|wins|won|opens|opened|passes|passed|adds|added|results|record|available|is\ out|rolls\ out)\b"
    );
    words.find(lower).map(|word| word.as_str())
}

fn actionability(lower: &str) -> Mark {
    let opinion = pattern!(
        r"(?x-u)^why\b|\b(?:i\ (?:think|feel|believe)|opinion|hot\ take|thoughts\ on|the\ future\ of|overrated
        |underrated|is\ dead|rumou?rs?|should)\b"
    );
    let has_figure = text::numbers(lower).iter().any(|number| number.unit.is_some());
    match (event(lower), opinion.find(lower).map(|words| words.as_str())) {
        (Some(word), None) => mark(2, format!("reports something concrete (\"{word}\")")),
        (Some(_), Some(words)) => mark(1, format!("mixes news with opinion (\"{words}\")")),
        (None, Some(words)) => mark(0, format!("is an opinion (\"{words}\")")),
        (None, None) if has_figure => mark(1, "has a figure, but no release, tool or result"),
        (None, None) => mark(0, "names no release, tool or result"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trend::Scope;

    #[test]
    fn any_subject_is_scored() {
        for (text, niche, expected) in [
            (
                "Anthropic released Claude Sonnet 4 today, an AI agent model",
                Some("AI agents"),
                "PASS 8/8",
            ),
            ("Anthropic released Claude Sonnet 4 today", Some("AI agents"), "WARN+ 6/8"),
            ("Anthropic released Claude Sonnet 4 today", Some("coding tools"), "WARN+ 6/8"),
            ("Anthropic released Claude Sonnet 4", Some("Claude, agents"), "PASS 7/8"),
            ("Anthropic released Claude Sonnet 4", None, "PASS 7/8"),
            ("Norway bans trawling in 12 fjords on 15 May", None, "PASS 8/8"),
            ("Norway bans trawling in 12 fjords on May 2nd, 2026", None, "PASS 7/8"),
            ("Norway banned trawling in 12 fjords on 2025-05-15", None, "WARN- 5/8"),
            ("Norway bans trawling in 12 fjords from 20 May", None, "PASS 8/8"),
            ("Norway bans trawling in 12 fjords from 3 September", None, "PASS 7/8"),
            ("The Bank of England cut rates in 2020", Some("gardening"), "WARN- 4/8"),
            ("I think AI is going to be big some day", None, "FAIL 0/8"),
            ("Why remote work is overrated", Some("remote work"), "FAIL 2/8"),
        ] {
            let trend = Trend { text: text.to_owned(), scope: Scope::Full, body: None };
            let niche = Niche { primary: niche.map(str::to_owned), keywords: Vec::new() };
            let result =
                Validation::of(&trend, None, &niche, "2026-05-16T09:00:00Z".parse().unwrap());
            assert_eq!(result.summary(), expected, "{text}\n{result}");
        }
    }

    #[test]
    fn the_niche_is_what_a_story_is_about_and_not_what_it_mentions() {
        let keywords = ["seeds", "compost", "soil"].map(str::to_owned).into();
        let niche = Niche { primary: Some("gardening and garden design".to_owned()), keywords };
        for (title, text, expected) in [
            ("Seed prices double", "", 2),
            ("Top seeds fall at the Open", "Rain made the courts slick.", 1),
            ("Rail strike called off", "Drivers took the offer. Talks were held in a garden.", 0),
            ("Why peat has to go", "Gardeners find that compost does as well.", 2),
            ("Council budget passes", "It funds roads, schools and soil tests.", 1),
        ] {
            let lead = Source::new(title, None, None, text);
            assert_eq!(fit(title, Some(&lead), &niche).score, expected, "{title}");
        }
    }

    #[test]
    fn a_day_in_january_is_coming_at_the_end_of_december() {
        let mark =
            freshness("the fair opens on 5 january", None, "2026-12-28T09:00:00Z".parse().unwrap());
        assert_eq!((mark.score, mark.reason.as_str()), (2, "is coming on 2027-01-05"));
    }
}
