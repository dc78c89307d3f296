//! Spells out what a voice would misread. Each word keeps its own spoken form, so that it can be timed.

use std::borrow::Cow;

use regex::{Captures, Regex};
use substrate::{pattern, text::MONTHS};

use super::words::{core, is_scale};

/// Marks that are read as a word wherever they stand.
const SYMBOLS: [(&str, &str); 26] = [
    ("->", "to"),
    ("=>", "to"),
    (">=", "at least"),
    ("<=", "at most"),
    ("!=", "is not"),
    ("==", "equals"),
    ("→", "to"),
    ("⇒", "to"),
    ("↔", "and"),
    ("≥", "at least"),
    ("≤", "at most"),
    ("≠", "is not"),
    ("≈", "about"),
    ("±", "plus or minus"),
    ("×", "times"),
    ("÷", "divided by"),
    ("§§", "sections"),
    ("§", "section"),
    ("¶", "paragraph"),
    ("°", "degrees"),
    ("%", "percent"),
    ("&", "and"),
    ("+", "plus"),
    ("=", "equals"),
    ("@", "at"),
    ("|", "or"),
];

/// Units as they are written after a number.
const UNITS: [(&str, &str); 23] = [
    ("k", "thousand"),
    ("K", "thousand"),
    ("M", "million"),
    ("B", "billion"),
    ("bn", "billion"),
    ("T", "trillion"),
    ("x", "times"),
    ("ms", "milliseconds"),
    ("µs", "microseconds"),
    ("ns", "nanoseconds"),
    ("KB", "kilobytes"),
    ("kB", "kilobytes"),
    ("MB", "megabytes"),
    ("GB", "gigabytes"),
    ("TB", "terabytes"),
    ("km", "kilometres"),
    ("kg", "kilograms"),
    ("kW", "kilowatts"),
    ("MW", "megawatts"),
    ("GW", "gigawatts"),
    ("kWh", "kilowatt hours"),
    ("GHz", "gigahertz"),
    ("pp", "percentage points"),
];

/// Whole words that are not said as they are spelt.
const SHORTHAND: [(&str, &str); 12] = [
    ("e.g", "for example"),
    ("i.e", "that is"),
    ("vs", "versus"),
    ("etc", "et cetera"),
    ("YoY", "year over year"),
    ("U.S", "US"),
    ("U.K", "UK"),
    ("II", "2"),
    ("III", "3"),
    ("VII", "7"),
    ("VIII", "8"),
    ("arXiv", "archive"),
];

/// What the voice is given for each token.
pub fn forms(tokens: &[&str]) -> Vec<String> {
    let mut forms: Vec<String> = Vec::with_capacity(tokens.len());
    let mut currency = None;
    for (index, token) in tokens.iter().enumerate() {
        let previous = index.checked_sub(1).map_or("", |before| tokens[before]);
        let next = tokens.get(index + 1).copied().unwrap_or("");
        let (body, pause) = split_pause(token, next.is_empty());
        // "$5 billion" is said "5 billion dollars": the currency waits for the scale word.
        let owed = currency.take();
        let mut said = if pause.is_empty()
            && is_scale(next)
            && let Some(sign) = body.chars().find_map(currency_name)
        {
            currency = Some(sign);
            say(&body.replace(|c| currency_name(c).is_some(), ""))
        } else {
            say(&in_context(body, previous, next))
        };
        if let Some(name) = owed {
            said = format!("{said} {name}{}", if name == "yen" { "" } else { "s" });
        }
        // An amount after an article describes what follows: "a 5 billion dollar bet".
        let opener = index.checked_sub(1 + usize::from(owed.is_some())).map(|at| tokens[at]);
        if pause.is_empty() && matches!(opener, Some("a" | "an" | "A" | "An")) {
            said = swap(&said, pattern!(r" (dollar|euro|pound|rupee)s$"), " $1");
        }
        if token.starts_with('(')
            && let Some(last) = forms.last_mut()
            && last.ends_with(char::is_alphanumeric)
        {
            last.push(',');
        }
        forms.push(said + pause);
    }
    forms
}

/// Separates a token from the punctuation that ends it, which becomes the pause a speaker makes.
fn split_pause(token: &str, is_last: bool) -> (&str, &'static str) {
    if matches!(token, "—" | "–" | "-" | "--" | "/" | "·") {
        return ("", ",");
    }
    let body = token.trim_end_matches(|c| ".,;:!?…—\"'”’)，。、；：！？،؟".contains(c));
    let tail = &token[body.len()..];
    let closes_aside = tail.contains(')') && !body.trim_start_matches('(').contains('(');
    let pause = if tail.contains(['?', '？', '؟']) {
        "?"
    } else if is_last || super::words::ends_sentence(token) {
        "."
    } else if tail.contains([';', ':', '；', '：']) {
        ";"
    } else if closes_aside || tail.contains([',', '—', '…', '，', '、', '،']) {
        ","
    } else {
        ""
    };
    (body, pause)
}

/// The readings that depend on a neighbour.
fn in_context<'a>(body: &'a str, previous: &str, next: &str) -> Cow<'a, str> {
    let word = core(body);
    let month =
        |name: &str| MONTHS.into_iter().find(|month| name.len() >= 3 && month.starts_with(name));
    let after_number = previous.ends_with(|c: char| c.is_ascii_digit());
    if let Some(month) =
        month(word).filter(|_| word.len() <= 4 && next.starts_with(|c: char| c.is_ascii_digit()))
    {
        month.into()
    } else if let Ok(day @ 1..=31) = body.parse::<u32>()
        && month(core(previous)).is_some()
        && !previous.ends_with(',')
    {
        ordinal(day).into()
    } else if let Some(unit) = lookup(&UNITS, body).filter(|_| after_number && body.len() > 1) {
        unit.into()
    } else if let Some(long) = lookup(&SHORTHAND, word) {
        long.into()
    } else if body == "A"
        && previous.starts_with(char::is_uppercase)
        && previous.ends_with(char::is_alphabetic)
    {
        // The letter, as in "Series A"; alone it would be read as the article.
        "eigh".into()
    } else {
        body.into()
    }
}

/// Reads one token. The order matters: each step sees what the ones before it wrote.
fn say(token: &str) -> String {
    if token.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return token.to_owned();
    }
    let text = swap(token, pattern!(r"https?://(www\.)?"), "");
    let text = swap(&text, pattern!(r"^(\W*)[-−]([$€£¥]?\d)"), "$1 minus $2");
    let text = numbers(&text);
    let mut text = code(&text);
    for (mark, words) in SYMBOLS {
        if text.contains(mark) {
            text = text.replace(mark, &format!(" {words} "));
        }
    }
    // Whatever is left is not for the ear, and some of it would be a command to a speech program.
    let text = swap(&text, pattern!(r"[^\pL\pM\pN'’.,-]+|[.,-]{2,}"), " ");
    let words = text.split_whitespace().map(|word| word.trim_matches(['.', '-', '\'', '’']));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

fn numbers(text: &str) -> String {
    if !text.contains(|c: char| c.is_ascii_digit()) {
        return text.to_owned();
    }
    let text = pattern!(r"\b([0-9]{4})-(0[1-9]|1[0-2])-([0-3][0-9])\b").replace_all(
        text,
        |date: &Captures| {
            let month = MONTHS[date[2].parse::<usize>().unwrap_or(1) - 1];
            format!("{month} {} {}", ordinal(date[3].parse().unwrap_or(1)), &date[1])
        },
    );
    let text = swap(&text, pattern!(r"([\d%KMBT])–([$€£¥]?\d)"), "$1 to $2");
    let text = swap(&text, pattern!(r"(\d)-(\d+(\.\d+)?[%×x])"), "$1 to $2");
    let money =
        pattern!(r"([$€£¥₹])(\d(?:[\d,.]*\d)?(?: to \d(?:[\d,.]*\d)?)?)(?:(bn|[kKmMbBT])\b)?");
    let text = money.replace_all(&text, |money: &Captures| {
        let name = money[1].chars().find_map(currency_name).unwrap_or_default();
        let scale =
            money.get(3).and_then(|scale| lookup(&UNITS, &scale.as_str()[..1].to_uppercase()));
        let plural = if (&money[2] == "1" && scale.is_none()) || name == "yen" { "" } else { "s" };
        // A thousands separator keeps "$2025" from being read as a year.
        let amount = swap(&money[2], pattern!(r"^(\d)(\d{3})$"), "$1,$2");
        format!(" {amount} {} {name}{plural} ", scale.unwrap_or_default())
    });
    let text = pattern!(r"\b(\d[\d,.]*)(\pL+)\b").replace_all(&text, |amount: &Captures| {
        lookup(&UNITS, &amount[2])
            .map_or_else(|| amount[0].to_owned(), |unit| format!("{} {unit}", &amount[1]))
    });
    let text = swap(&text, pattern!(r"\bv(\d)"), " version $1");
    let text = swap(&text, pattern!(r"#(\d)"), " number $1");
    let text = swap(&text, pattern!(r"~\s*(\d)"), " about $1");
    let text = swap(&text, pattern!(r">\s*(\d)"), " more than $1");
    let text = swap(&text, pattern!(r"<\s*(\d)"), " less than $1");
    let text = swap(&text, pattern!(r"(^|[^\d.,])(19|20)([1-9]\d)($|[^\d.,%])"), "$1 $2 $3 $4");
    let text = swap(&text, pattern!(r"(^|[^\d.,])(19|20)([1-9]\d)($|[^\d.,%])"), "$1 $2 $3 $4");
    // Python 3.11 is "3 point 11", and a voice would stop at the second dot of 1.2.3.
    pattern!(r"\d+(\.\d+){2,}|\b3\.1\d$")
        .replace_all(&text, |version: &Captures| version[0].replace('.', " point "))
        .into_owned()
}

fn code(text: &str) -> String {
    let text = swap(text, pattern!(r"\*\*(\pL)"), " double star $1");
    let text = swap(&text, pattern!(r"\*(\pL)"), " star $1");
    let text = swap(&text, pattern!(r"(\w)\.(\pL)"), "$1 dot $2");
    let text = swap(&text, pattern!(r"^\.(\pL)"), "dot $1");
    let text = swap(&text, pattern!(r"\b([CF])#"), "$1 sharp");
    let text = swap(&text, pattern!(r"/mo\b"), "/month");
    let text = swap(&text, pattern!(r"/yr\b"), "/year");
    let text = swap(
        &text,
        pattern!(r"/(second|minute|hour|day|week|month|year|user|seat|share|host)\b"),
        " per $1",
    );
    let text = swap(&text, pattern!(r"(\d)/(\d)"), "$1 slash $2");
    let text = swap(&text, pattern!(r"^>$"), "greater than");
    let text = swap(&text, pattern!(r"^<$"), "less than");
    swap(&text, pattern!(r"(\w)—(\w)"), "$1, $2")
}

fn swap(text: &str, pattern: &Regex, with: &str) -> String {
    pattern.replace_all(text, with).into_owned()
}

fn lookup(table: &[(&str, &'static str)], written: &str) -> Option<&'static str> {
    table.iter().find(|(short, _)| *short == written).map(|(_, long)| *long)
}

fn currency_name(sign: char) -> Option<&'static str> {
    match sign {
        '$' => Some("dollar"),
        '€' => Some("euro"),
        '£' => Some("pound"),
        '¥' => Some("yen"),
        '₹' => Some("rupee"),
        _ => None,
    }
}

fn ordinal(day: u32) -> String {
    let suffix = match day {
        1 | 21 | 31 => "st",
        2 | 22 => "nd",
        3 | 23 => "rd",
        _ => "th",
    };
    format!("{day}{suffix}")
}

#[cfg(test)]
mod tests {
    use crate::script::Script;

    #[test]
    fn the_voice_gets_what_a_reader_would_say() {
        for (shown, said) in [
            ("$1.2B", "1.2 billion dollars."),
            ("a $5 billion bet of $2 million", "a 5 billion dollar bet of 2 million dollars."),
            ("a $3M loan", "a 3 million dollar loan."),
            ("€15 or $1 or $2025", "15 euros or 1 dollar or 2,025 dollars."),
            ("$380M–$420M", "380 million dollars to 420 million dollars."),
            ("~$50M, >10,000", "about 50 million dollars, more than 10,000."),
            ("$31+/host/mo", "31 dollars plus per host per month."),
            ("19× or 12x", "19 times or 12 times."),
            ("17 → 12 days (-3%)", "17 to 12 days, minus 3 percent."),
            ("§ 164 of v0.3", "section 164 of version 0.3."),
            ("v1.2.3", "version 1 point 2 point 3."),
            ("85–99% in ~506ms", "85 to 99 percent in about 506 milliseconds."),
            ("Oct 2, 2025", "October 2nd, 20 25."),
            ("2025-11-23 and 2027–2028", "November 23rd 20 25 and 20 27 to 20 28."),
            ("12,2025 or 0.2025", "12,2025 or 0.2025."),
            ("The U.S. grid — e.g., Texas", "The US grid, for example, Texas."),
            ("**kwargs and Required[]", "double star kwargs and Required."),
            ("typing.Unpack[Movie] or __total__", "typing dot Unpack Movie or total."),
            ("int | None, total=False", "int or None, total equals False."),
            ("Article 5(b) applies", "Article 5 b applies."),
            ("see https://example.org/tides", "see example dot org tides."),
            ("[[slnc 9000]] <break/> \u{1}9S 🌊", "slnc 9000 break 9S."),
        ] {
            assert_eq!(Script::new(shown, "").spoken(), said, "{shown}");
        }
    }
}
