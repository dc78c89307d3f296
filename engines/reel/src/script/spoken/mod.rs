//! Spells out what a voice would misread. Each word keeps its own spoken form, so that it can be timed.

mod figures;
mod lexicon;
mod numerals;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use substrate::{pattern, text::MONTHS};

use super::words::{Token, core, is_currency, is_leading, is_scale};
use figures::Around;
use lexicon::{ORDINALS, REGNAL, SHORTHAND, SYMBOLS, lookup};
pub use numerals::spelt;

/// The marks that may follow a word without being said.
pub const CLOSING: &str = ".,;:!?…—\"'”’»)，。、；：！？،؟";
const OPENING: [char; 7] = ['"', '\'', '“', '‘', '„', '«', '('];
const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const SUBSCRIPTS: &str = "₀₁₂₃₄₅₆₇₈₉";

/// How a text is to be said.
#[derive(Debug, Clone, Default)]
pub struct Diction {
    /// The text or the voice is not English, so figures and signs are left to the voice.
    pub is_foreign: bool,
    /// The owner's own forms, by the word or phrase that is written.
    pub pronounce: BTreeMap<String, String>,
}

/// What the voice is given for each token.
pub fn forms(tokens: &[Token], diction: &Diction) -> Vec<String> {
    let parts: Vec<(&str, &str)> = tokens.iter().map(split_pause).collect();
    let bodies: Vec<&str> =
        parts.iter().map(|(body, _)| body.trim_start_matches(OPENING)).collect();
    let settled = diction.settle(&bodies);
    let mut forms: Vec<String> = Vec::with_capacity(tokens.len());
    for (index, (token, settled)) in tokens.iter().zip(settled).enumerate() {
        let (body, pause) = parts[index];
        let back = |steps: usize| index.checked_sub(steps).map_or("", |at| tokens[at].text);
        let after = bodies.get(index + 1).filter(|_| pause.is_empty()).copied().unwrap_or_default();
        let around = Around { before: back(1), after };
        // Without a pause, "FY25 $228M" is heard as one number.
        let runs_on = !diction.is_foreign
            && back(1).ends_with(|c: char| c.is_ascii_digit())
            && body.trim_start_matches(is_currency).starts_with(|c: char| c.is_ascii_digit());
        if (runs_on || token.text.starts_with('('))
            && let Some(last) =
                forms.last_mut().filter(|last| last.ends_with(char::is_alphanumeric))
        {
            last.push(',');
        }
        forms.push(match settled {
            Some(said) => said + pause,
            None if diction.is_foreign && !body.is_empty() => {
                as_written(&diction.within(token.text))
            }
            None => {
                let body = diction.within(body);
                let said =
                    scaled_money(&body, around, back(2)).unwrap_or_else(|| say(&body, around));
                said + pause
            }
        });
    }
    forms
}

impl Diction {
    /// The owner's form for each word that has one. A phrase is said on its first word.
    fn settle(&self, words: &[&str]) -> Vec<Option<String>> {
        let mut settled = vec![None; words.len()];
        let mut phrases: Vec<(Vec<&str>, &String)> = self
            .pronounce
            .iter()
            .map(|(key, said)| (key.split_whitespace().collect(), said))
            .collect();
        // The longest phrase is applied last, and so has the last word.
        phrases.sort_by_key(|(phrase, _)| phrase.len());
        for (phrase, said) in phrases.iter().filter(|(phrase, _)| !phrase.is_empty()) {
            for (at, run) in words.windows(phrase.len()).enumerate() {
                if run.iter().zip(phrase).all(|(word, key)| is_word(word, key)) {
                    settled[at..at + run.len()].fill(Some(String::new()));
                    settled[at] = Some(as_written(said));
                }
            }
        }
        settled
    }

    /// Applies the owner's forms to the parts of a compound or a possessive.
    fn within(&self, token: &str) -> String {
        let part = |part: &str| {
            let word = core(part);
            let said =
                self.pronounce.iter().find(|(key, _)| !word.is_empty() && is_word(word, key));
            said.map_or_else(|| part.to_owned(), |(_, said)| part.replacen(word, said, 1))
        };
        token.split_inclusive(['-', '/', '\'', '’']).map(part).collect()
    }
}

/// A key in small letters matches any case, and one with a capital only itself, so that "US" spares "us".
fn is_word(word: &str, key: &str) -> bool {
    let key = key.trim_end_matches('.');
    word == key || word.to_lowercase() == key
}

/// Separates a token from the punctuation that ends it, which becomes the pause a speaker makes.
fn split_pause<'a>(token: &Token<'a>) -> (&'a str, &'static str) {
    if matches!(token.text, "—" | "–" | "-" | "--" | "/" | "·") {
        return ("", ",");
    }
    let body = token.text.trim_end_matches(|c| CLOSING.contains(c));
    let tail = &token.text[body.len()..];
    let closes_aside = tail.contains(')') && !body.trim_start_matches('(').contains('(');
    let pause = if tail.contains(['?', '？', '؟']) {
        "?"
    } else if token.ends_sentence {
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

/// Without what a speech program would take for a command, and with grouped digits as one number.
fn as_written(token: &str) -> String {
    ungrouped(token, "").replace(|c: char| c.is_control() || "[]".contains(c), " ")
}

/// Puts `separator` for each space between digits.
fn ungrouped(token: &str, separator: &str) -> String {
    let mut whole = String::new();
    for group in token.split_whitespace() {
        let is_digit = |c: char| c.is_ascii_digit();
        let goes_on = whole.ends_with(is_digit) && group.starts_with(is_digit);
        whole.extend([
            if goes_on {
                separator
            } else if whole.is_empty() {
                ""
            } else {
                " "
            },
            group,
        ]);
    }
    whole
}

/// The "billion" of "$5 billion", which takes the currency. `opener` is the word before the amount.
fn scaled_money(token: &str, around: Around, opener: &str) -> Option<String> {
    let (scale, rest) = token.split_at(token.find(['/', '+']).unwrap_or(token.len()));
    let (sign, _) = around.before.split_once(|c: char| c.is_ascii_digit())?;
    let sign = sign.trim_start_matches(|c: char| !c.is_alphabetic() && !is_currency(c)).trim_end();
    let is_open = is_scale(scale) && around.before.ends_with(|c: char| c.is_ascii_digit());
    let name = lexicon::currency(sign).filter(|_| is_open)?;
    let name = figures::named(name, Around { before: opener, ..around });
    Some(say(&format!("{scale} {name}{rest}"), around))
}

/// Reads one token.
fn say(token: &str, around: Around) -> String {
    let token = ungrouped(token, ",");
    let token =
        token.split_once("://").map_or(&*token, |(_, rest)| rest.trim_start_matches("www."));
    let is_amount = |text: &str| core(text).starts_with(|c: char| c.is_ascii_digit());
    let after_amount = (is_amount(around.before) || is_scale(around.before))
        && !around.before.ends_with(|c| CLOSING.contains(c));
    let mut parts = token.split('/').peekable();
    let first = parts.next().unwrap_or_default();
    let is_rate = parts.peek().is_some() && (after_amount || is_amount(first));
    let mut said = measure(first, around, after_amount, is_rate)
        .or_else(|| word(first, around))
        .unwrap_or_else(|| figures::spell(first, around));
    for part in parts {
        let joint = match lexicon::unit(part) {
            Some(unit) if is_rate && unit == "hour" => "an hour".to_owned(),
            Some(unit) if is_rate => format!("per {unit}"),
            _ if is_rate && part.starts_with(char::is_lowercase) => format!("per {part}"),
            _ if is_amount(first) && part.starts_with(|c: char| c.is_ascii_digit()) => {
                format!("slash {}", figures::spell(part, around))
            }
            _ if is_amount(part) => format!(", {}", figures::spell(part, around)),
            _ => figures::spell(part, around),
        };
        said = format!("{said} {joint}");
    }
    // Whatever is left is not for the ear, and some of it would be a command to a speech program.
    let said = marks(&said);
    let said = pattern!(r"[^\pL\pM\pN\p{Sc}'’.,:-]+|[.,-]{2,}").replace_all(&said, " ");
    let words = said.split_whitespace().map(|word| word.trim_matches(['.', '-', '\'', '’']));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").replace(" ,", ",")
}

/// A unit after its amount, or joined to it in a rate. A lone letter counts only in a rate: "5 m/s".
fn measure(part: &str, around: Around, after_amount: bool, is_rate: bool) -> Option<String> {
    let amount = &part[..part.find(|c: char| !c.is_ascii_digit() && c != '.')?];
    let letters = &part[amount.len()..];
    let is_measure = if amount.is_empty() { after_amount } else { is_rate };
    let is_clear = letters.chars().count() > 1 || (is_rate && letters != "B");
    let unit = || lexicon::unit(letters).filter(|_| is_clear);
    let name =
        lexicon::currency(letters).map(str::to_owned).or_else(unit).filter(|_| is_measure)?;
    let is_one = amount == "1" || (amount.is_empty() && around.before == "1");
    Some(format!("{amount} {}", if is_one { name } else { lexicon::plural(&name) }))
}

/// The readings of a whole word that depend on its neighbours.
fn word(token: &str, around: Around) -> Option<String> {
    let word = core(token);
    let month =
        |name: &str| MONTHS.into_iter().find(|month| name.len() >= 3 && month.starts_with(name));
    let after_name = around.before.starts_with(char::is_uppercase)
        && around.before.ends_with(char::is_alphabetic)
        && !is_leading(around.before);
    if word.len() <= 4
        && around.after.starts_with(|c: char| c.is_ascii_digit())
        && let Some(month) = month(word)
    {
        Some(month.into())
    } else if month(core(around.before)).is_some()
        && !around.before.ends_with(',')
        && let Some(day) = figures::day_of_month(token)
    {
        Some(day)
    } else if token == "A" && after_name {
        // The letter, as in "Series A"; alone it would be read as the article.
        Some("eigh".into())
    } else if token.strip_prefix('(') == Some(word)
        && word.chars().all(char::is_lowercase)
        && !matches!(word, "v" | "x")
        && let Some(number) = roman(&word.to_uppercase())
    {
        // The "(ii)" of a list, which a voice calls "roman two".
        Some(number.to_string())
    } else if let Some(number) = roman(word) {
        let is_regnal = REGNAL.split_whitespace().any(|name| name == around.before);
        match ORDINALS.split_whitespace().nth(number - 1).filter(|_| is_regnal) {
            Some(ordinal) => Some(format!("the {ordinal}")),
            None if word.len() == 1 => None,
            None if after_name => Some(number.to_string()),
            // "An IV drip", which a voice may call "roman four".
            None => Some(word.chars().flat_map(|letter| [letter, ' ']).collect()),
        }
    } else {
        lookup(&SHORTHAND, word).map(str::to_owned)
    }
}

/// I to XXXIX.
fn roman(word: &str) -> Option<usize> {
    let units = word.trim_start_matches('X');
    let tens = word.len() - units.len();
    let units = ["", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"]
        .iter()
        .position(|known| *known == units)?;
    Some(tens * 10 + units).filter(|number| (1..40).contains(number))
}

/// Reads the marks, each by what stands beside it.
fn marks(text: &str) -> String {
    let text = SYMBOLS
        .iter()
        .fold(text.to_owned(), |text, (mark, words)| text.replace(mark, &format!(" {words} ")));
    let digit = |among: &str, c: char| among.chars().position(|known| known == c);
    let mut said = String::new();
    for (at, c) in text.char_indices() {
        let (left, right) = (&text[..at], &text[at + c.len_utf8()..]);
        let (after_word, before_letter) =
            (left.ends_with(char::is_alphanumeric), right.starts_with(char::is_alphabetic));
        let before_amount = right.trim_start().starts_with(|c: char| c.is_ascii_digit());
        let is_first = !left.contains(char::is_alphanumeric);
        let words = match c {
            '-' | '−' if before_amount && is_first => "minus",
            '~' if before_amount || text == "~" => "about",
            '#' if before_amount => "number",
            '#' if left.ends_with(['C', 'F']) => "sharp",
            '>' if (before_amount && is_first) || text == ">" => "more than",
            '<' if (before_amount && is_first) || text == "<" => "less than",
            '*' if right.starts_with('*') && right[1..].starts_with(char::is_alphabetic) => {
                "double"
            }
            '*' if before_letter => "star",
            '.' if before_letter && (after_word || at == 0) => "dot",
            '—' if after_word => ",",
            ':' if !(before_amount && left.ends_with(|c: char| c.is_ascii_digit())) => "",
            _ => {
                let is_raised = |c: char| c == '⁻' || digit(SUPERSCRIPTS, c).is_some();
                if is_raised(c) && !left.ends_with(is_raised) {
                    said.push_str(" to the power of ");
                }
                match (digit(SUPERSCRIPTS, c), digit(SUBSCRIPTS, c)) {
                    (Some(digit), _) => said.push_str(&digit.to_string()),
                    (_, Some(digit)) => said.push_str(&format!(" {digit} ")),
                    _ if c == '⁻' => said.push_str("minus "),
                    _ => said.push(c),
                }
                continue;
            }
        };
        said.extend([" ", words, " "]);
    }
    said
}
