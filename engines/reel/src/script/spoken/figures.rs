//! Figures in English words, by kind: dates, ranges, ratios, money, scales, units, years and decades.
//!
//! A form that could be read two ways is left as it is written, for the voice to judge.

use regex::Captures;
use substrate::{pattern, text::MONTHS};

use super::lexicon::{self, CENTURIES, DECADES, plural};
use super::numerals::whole;
use crate::script::words::{core, is_currency, is_leading, is_scale};

/// The words on either side of a token. `after` is empty at a pause.
#[derive(Clone, Copy)]
pub struct Around<'a> {
    pub before: &'a str,
    pub after: &'a str,
}

/// `token` with its figures spelt out. Other marks stay.
pub fn spell(token: &str, around: Around) -> String {
    if let Some(said) = date(core(token)).or_else(|| ratio(token, around)) {
        return said;
    }
    let figure = pattern!(
        r"(?x)(?<sign>(?:\b\p{Lu}{1,3})?\p{Sc}|\b[v]|\b)\s?
          (?<amount>\d(?:[\d,.]*\d)?(?:\ to\ \d(?:[\d,.]*\d)?)?)
          (?<letters>\s?°[CF]\b|['’]s\b|\pL+[²³]?)?(?:\s?(?<sign_after>\p{Sc})\B)?"
    );
    let token = ranges(token, around);
    let said = figure.replace_all(&token, |found: &Captures| {
        let part = |name| found.name(name).map_or("", |part| part.as_str().trim());
        let rest = &token[found.get(0).map_or(0, |whole| whole.end())..];
        let (amount, letters) = (part("amount"), part("letters"));
        let said = match [part("sign"), part("sign_after")] {
            ["v", ""] => Some(format!("version {} {letters}", amount.replace('.', " point "))),
            ["", ""] if letters.is_empty() => bare(amount, rest, around),
            ["", ""] => lettered(amount, letters, around),
            [sign, ""] | [_, sign] => money(sign, amount, letters, around),
        };
        said.map_or_else(|| found[0].to_owned(), |said| format!(" {said} "))
    });
    said.into_owned()
}

/// `2025-11-23`.
fn date(token: &str) -> Option<String> {
    let [year, month, day] = token.split('-').collect::<Vec<_>>()[..] else { return None };
    let name = MONTHS.get(month.parse::<usize>().ok()?.checked_sub(1)?)?;
    let is_iso = [year.len(), month.len(), day.len()] == [4, 2, 2];
    is_iso.then_some(format!(
        "{name} {} {}",
        day_of_month(day)?,
        self::year(year).as_deref().unwrap_or(year)
    ))
}

/// `3:1`. With two digits after the colon it may be a time or a verse, unless it is called a ratio.
fn ratio(token: &str, around: Around) -> Option<String> {
    let (left, right) = core(token).split_once(':')?;
    let is_named = [around.before, around.after].contains(&"ratio");
    let is_ratio = left.parse::<f64>().is_ok() && right.parse::<f64>().is_ok();
    let is_clock = right.len() == 2 && !is_named;
    (is_ratio && !is_clock).then(|| format!("{left} to {right}"))
}

/// An en dash between figures is "to". A hyphen is too, if the figures rise and are no part of a name.
fn ranges(token: &str, around: Around) -> String {
    let opens = |text: &str| text.starts_with(|c: char| c.is_ascii_digit() || is_currency(c));
    let closes = |text: &str| {
        text.trim_end_matches(|c| "%×xkKmMbBTn".contains(c)).ends_with(|c: char| c.is_ascii_digit())
    };
    let rises = |from: &str, to: &str| {
        let is_name = core(from).starts_with(char::is_alphabetic)
            || (around.before.len() > 1 && around.before.chars().all(char::is_uppercase));
        let runs_on = to.split('-').skip(1).any(opens);
        let is_padded = to.starts_with('0') && !to.starts_with("0.");
        let values = value(from).zip(value(to));
        !is_name && !runs_on && !is_padded && values.is_some_and(|(from, to)| from < to)
    };
    let dash = token.match_indices(['–', '-']).find(|(at, _)| *at > 0 && closes(&token[..*at]));
    match dash.map(|(at, dash)| (&token[..at], dash, &token[at + dash.len()..])) {
        Some((from, dash, to)) if opens(to) && (dash == "–" || rises(from, to)) => {
            format!("{from} to {to}")
        }
        _ => token.to_owned(),
    }
}

/// The first number in `text`.
fn value(text: &str) -> Option<f64> {
    let digits = text.chars().skip_while(|c| !c.is_ascii_digit());
    let digits = digits.take_while(|c| c.is_ascii_digit() || ".,".contains(*c));
    digits.filter(|c| *c != ',').collect::<String>().parse().ok()
}

fn money(sign: &str, amount: &str, letters: &str, around: Around) -> Option<String> {
    let name = lexicon::currency(sign)?;
    let scale = if letters.is_empty() { "" } else { lexicon::scale(letters)? };
    // A separator keeps "$2025" from being read as a year.
    let amount = match amount.parse::<u32>() {
        Ok(whole @ 1000..=9999) => format!("{},{:03}", whole / 1000, whole % 1000),
        _ => amount.to_owned(),
    };
    // "$5 billion" is said "5 billion dollars": the word after it takes the currency.
    if scale.is_empty() && is_scale(around.after.split('/').next().unwrap_or_default()) {
        return Some(amount);
    }
    let small = match sign {
        "$" | "€" => Some("cents"),
        "£" => Some("pence"),
        _ => None,
    };
    let counted = |amount: &str| if amount == "1" { name.to_owned() } else { named(name, around) };
    Some(match (amount.split_once('.'), small) {
        (Some((whole, part)), Some(small))
            if part.len() == 2 && scale.is_empty() && !whole.contains(' ') =>
        {
            match (whole, part.trim_start_matches('0')) {
                (_, "") => format!("{whole} {}", counted(whole)),
                ("0", part) => format!("{part} {small}"),
                (_, part) => format!("{whole} {} {part} {small}", counted(whole)),
            }
        }
        _ if scale.is_empty() => format!("{amount} {}", counted(&amount)),
        _ => format!("{amount} {scale} {}", named(name, around)),
    })
}

/// Plural, unless the amount follows an article and describes the next word: "a 5 dollar bet".
pub fn named(name: &str, around: Around) -> String {
    let describes = matches!(around.before, "a" | "an" | "A" | "An")
        && !around.after.is_empty()
        && !is_leading(around.after);
    if describes { name.to_owned() } else { plural(name) }
}

/// An amount with letters after it: a decade, a multiple, a scale or a unit.
fn lettered(amount: &str, letters: &str, around: Around) -> Option<String> {
    let scale = lexicon::scale(letters);
    // "3M" is also a company and "4K" a screen, and "Article 12B" is a label.
    let may_be_name = amount.len() == 1
        || (is_label(around.before)
            && !amount.contains('.')
            && (letters == "B" || !counts(around.after)));
    let word = match letters {
        "s" | "'s" | "’s" => return decade(amount, around),
        "x" => "times",
        "bn" | "mn" | "tn" => scale?,
        "K" | "M" | "B" | "T" if !may_be_name => scale?,
        "k" if !may_be_name && amount != "401" => scale?,
        // Of things that are counted it is millions; elsewhere it may be metres.
        "m" if counts(around.after) && !matches!(around.before, "a" | "an") => scale?,
        _ if letters.chars().count() == 1 && letters != "°" => return None,
        _ => {
            let unit = lexicon::unit(letters)?;
            return Some(format!(
                "{amount} {}",
                if amount == "1" { unit } else { named(&unit, around) }
            ));
        }
    };
    Some(format!("{amount} {word}"))
}

fn is_label(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && word.ends_with(char::is_lowercase) && !is_leading(word)
}

/// Whether a word looks like a plural noun.
fn counts(word: &str) -> bool {
    let word = word.split('/').next().unwrap_or_default();
    let is_plural =
        word.len() > 3 && word.ends_with('s') && !word.ends_with("ss") && !is_leading(word);
    is_plural || matches!(word, "people" | "children" | "men" | "women")
}

/// Digits alone: a year or a version needs help, and the voice knows the rest.
fn bare(amount: &str, rest: &str, around: Around) -> Option<String> {
    if amount.matches('.').count() > 1 && !amount.contains(' ') {
        return Some(amount.replace('.', " point "));
    }
    // Python 3.11 is "3 point 11".
    if let Some((major, minor)) = amount.split_once('.')
        && is_label(around.before)
        && minor.len() == 2
        && !minor.starts_with('0')
        && rest.is_empty()
    {
        return Some(format!("{major} point {minor}"));
    }
    let dates =
        matches!(around.before.to_lowercase().as_str(), "in" | "since" | "by" | "until" | "the")
            || around.before.starts_with(|c: char| c.is_uppercase() || c.is_ascii_digit());
    let measures = counts(around.after) || lexicon::unit(around.after).is_some();
    if rest.starts_with(['%', '+', '×']) || (measures && !dates) {
        return None;
    }
    Some(amount.split(" to ").map(year).collect::<Option<Vec<_>>>()?.join(" to "))
}

/// In one breath, since "October 20 24" is heard as a day.
fn year(digits: &str) -> Option<String> {
    let year = digits
        .parse::<u64>()
        .ok()
        .filter(|year| (1500..2100).contains(year) && digits.len() == 4)?;
    let century = whole(year / 100);
    Some(match year % 100 {
        _ if (2000..2010).contains(&year) => whole(year),
        0 => format!("{century}-hundred"),
        rest @ 1..=9 => format!("{century}-oh-{}", whole(rest)),
        rest => format!("{century}-{}", whole(rest)),
    })
}

/// "The 1990s" and "their 80s". Elsewhere `30s` may be seconds.
fn decade(digits: &str, around: Around) -> Option<String> {
    let year = digits.parse::<usize>().ok().filter(|year| year % 10 == 0)?;
    let tens = DECADES.split(' ').nth(year / 10 % 10)?;
    let is_period =
        matches!(around.before, "the" | "their" | "his" | "her" | "early" | "mid" | "late");
    match year {
        2000 => Some("two thousands".into()),
        20..=90 if is_period => Some(tens.into()),
        _ => Some(format!("{} {tens}", CENTURIES.split(' ').nth((year / 100).checked_sub(10)?)?)),
    }
}

/// "23rd".
pub fn day_of_month(digits: &str) -> Option<String> {
    let day = digits.parse::<u8>().ok().filter(|day| (1..=31).contains(day))?;
    let suffix = match day {
        1 | 21 | 31 => "st",
        2 | 22 => "nd",
        3 | 23 => "rd",
        _ => "th",
    };
    Some(format!("{day}{suffix}"))
}
