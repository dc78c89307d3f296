//! Whether a trend is worth a run, judged from its wording alone.

use std::{collections::BTreeSet, fmt};

use serde::Serialize;
use substrate::{
    Stamp, pattern,
    text::{self, fold_lower},
};

use crate::{
    source::{self, Source},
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
        let niche = niche.primary.is_some().then(|| fit(&text, niche));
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
    let mut names = names
        .filter(|name| name.len() > 4 || !pattern!(r"^(?:AI|IT|HR|ML|LLM|CEO)s?$").is_match(name));
    let Some(name) = names.next().or(opener) else {
        return mark(0, "names no product, organisation, person or place");
    };
    if text.contains(char::is_numeric) || !text::numbers(text).is_empty() {
        return mark(2, format!("names {name}, with a version, figure or date"));
    }
    mark(1, format!("names {name}; add a version, figure or date"))
}

fn fit(text: &str, niche: &Niche) -> Mark {
    let terms: BTreeSet<_> = text::terms(text).into_iter().collect();
    let shared = |topic: &str| {
        let wanted: BTreeSet<_> = text::terms(topic).into_iter().collect();
        (wanted.intersection(&terms).count(), wanted.len())
    };
    let primary = niche.primary.as_deref().unwrap_or_default();
    let mut topics =
        pattern!(r"[,;/&]| and ").split(primary).chain(niche.keywords.iter().map(String::as_str));
    if let Some(topic) =
        topics.find(|topic| matches!(shared(topic), (some, all) if some == all && all > 0))
    {
        return mark(2, format!("mentions {}", topic.trim()));
    }
    match shared(primary).0 {
        0 => mark(0, format!("shares no word with \"{primary}\" or its keywords")),
        1 => mark(1, format!("shares one word with \"{primary}\"")),
        _ => mark(2, format!("is about \"{primary}\"")),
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
    if let Some(latest) = dates(lower, &this_year).into_iter().filter(|date| *date <= now).max() {
        return by_age(latest);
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

/// The days that a text names, as `2026-05-16`, `May 16, 2026` or `16 May`.
fn dates(lower: &str, this_year: &str) -> Vec<Stamp> {
    let written = pattern!(
        r"(?x-u)\b(?:(\d{1,2})(?:st|nd|rd|th)?\ )?
        (jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?
        |oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?(?:\ (\d{1,2})(?:st|nd|rd|th)?\b)?(?:,?\ (\d{4}))?"
    );
    let written = written.captures_iter(lower).filter_map(|found| {
        let (day, month) =
            (found.get(3).or(found.get(1))?.as_str(), text::month_number(&found[2])?);
        let year = found.get(4).map_or(this_year, |year| year.as_str());
        source::stamp(&format!("{year}-{month:02}-{day:0>2}"))
    });
    let numeric = pattern!(r"[0-9]{4}-[0-9]{2}-[0-9]{2}").find_iter(lower);
    numeric.filter_map(|date| source::stamp(date.as_str())).chain(written).collect()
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
}
