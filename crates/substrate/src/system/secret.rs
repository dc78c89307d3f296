//! Keys, and their removal from anything shown or stored.

use std::{
    collections::BTreeSet,
    ops::Range,
    sync::{Mutex, PoisonError},
};

/// Shorter values are ordinary words and numbers, which must stay readable in the log.
const SHORTEST_HIDDEN: usize = 6;

static HIDDEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// A key. It has no `Display`, and [`redact`] knows it.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret(String);

impl Secret {
    pub(crate) fn new(value: &str) -> Self {
        if value.len() >= SHORTEST_HIDDEN {
            HIDDEN.lock().unwrap_or_else(PoisonError::into_inner).insert(value.to_owned());
        }
        Self(value.to_owned())
    }

    /// The key itself, to send.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Debug for Secret {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("[secret]")
    }
}

/// `text` without any secret that this process has read, and without the credentials of any
/// address in it. The log and the terminal always go through this; use it on outside text that is
/// stored anywhere else.
pub fn redact(text: &str) -> String {
    let text = without_keys(text);
    if !text.contains("://") {
        return text;
    }
    let mut safe = String::new();
    for word in text.split_inclusive(ends_address) {
        let mut done = 0;
        for range in credentials(word.trim_end_matches(ends_address)) {
            safe.extend([&word[done..range.start], "[secret]"]);
            done = range.end;
        }
        safe.push_str(&word[done..]);
    }
    safe
}

/// Has [`redact`] hide, wherever they appear, the credentials of the addresses in a setting. There
/// any long run of letters and digits after the host counts too, as in a private feed's path.
pub(crate) fn hide_credentials_in(setting: &str) {
    for word in setting.split(ends_address) {
        let Some((_, path)) = word.split_once("://").and_then(|(_, rest)| rest.split_once('/'))
        else {
            continue;
        };
        let is_token = |part: &&str| {
            let longest = part.split(['-', '_']).max_by_key(|run| run.len()).unwrap_or("");
            let mixed = part.contains(char::is_numeric) && part.contains(char::is_alphabetic);
            mixed
                && (longest.len() >= 20 || (part.len() >= 32 && longest.contains(char::is_numeric)))
        };
        let tokens = path.split(['/', '?', '&', '=', '.', '#', ':']).filter(is_token);
        let named = credentials(word).into_iter().map(|range| &word[range]);
        tokens
            .chain(named.filter(|value| value.contains(char::is_numeric)))
            .for_each(|token| drop(Secret::new(token)));
    }
}

fn ends_address(c: char) -> bool {
    c.is_whitespace() || "\"'`<>\\()|".contains(c)
}

/// Where an address has a login, or a parameter that is named like a key. In order.
fn credentials(word: &str) -> Vec<Range<usize>> {
    const NAMES: [&str; 11] = [
        "token",
        "key",
        "secret",
        "password",
        "pass",
        "pwd",
        "auth",
        "sig",
        "signature",
        "credential",
        "session",
    ];
    let Some(start) = word.find("://").map(|at| at + 3) else { return Vec::new() };
    let host_end = word[start..].find(['/', '?', '#']).map_or(word.len(), |at| start + at);
    let login = word[start..host_end].rfind('@').map(|at| start..start + at);
    // Over HTTP a user's name alone is usually a token; in `ssh://git@host` it is not.
    let is_web = word[..start].contains("http");
    let mut found =
        Vec::from_iter(login.filter(|login| is_web || word[login.clone()].contains(':')));
    let mut at = host_end;
    for pair in word[host_end..].trim_end_matches(['.', ',', ':', ';']).split(['?', '&', '#']) {
        if let Some((name, value)) = pair.split_once('=')
            && value.len() >= SHORTEST_HIDDEN
            && NAMES.iter().any(|sign| name.to_ascii_lowercase().ends_with(sign))
        {
            found.push(at + name.len() + 1..at + pair.len());
        }
        at += pair.len() + 1;
    }
    found
}

/// `text` without any secret that this process has read. A model's prompts and replies get only
/// this, since a signed link in a source must stay whole.
pub(crate) fn without_keys(text: &str) -> String {
    let hidden = HIDDEN.lock().unwrap_or_else(PoisonError::into_inner);
    let mut present: Vec<_> = hidden.iter().filter(|key| text.contains(key.as_str())).collect();
    present.sort_by_key(|key| std::cmp::Reverse(key.len()));
    present.into_iter().fold(text.to_owned(), |text, key| text.replace(key, "[secret]"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_loses_its_credentials_and_nothing_else() {
        for (text, safe) in [
            (
                "at https://a.example/rss?id=7&Access_Token=abcdefgh&n=1.",
                "at https://a.example/rss?id=7&Access_Token=[secret]&n=1.",
            ),
            (
                r#"["http://a.example?apiKey=é-é-é-é","b"]"#,
                r#"["http://a.example?apiKey=[secret]","b"]"#,
            ),
            ("https://ghp_x@a.example/r.git: refused", "https://[secret]@a.example/r.git: refused"),
            ("ftp://me:pw@a.example/#sig=abcdefgh", "ftp://[secret]@a.example/#sig=[secret]"),
        ] {
            assert_eq!([redact(text), redact(safe)], [safe; 2]);
        }
        for harmless in
            ["ssh://git@a.example/r", "https://a.example/@me?v=dQw4w9WgXcQ&key=C", "token=abcdefgh"]
        {
            assert_eq!(redact(harmless), harmless);
        }
    }

    #[test]
    fn a_token_in_a_settings_address_is_hidden_wherever_it_appears() {
        hide_credentials_in(
            "https://a.example/the-best-of-2026-in-harbour-news-weekly/9f86d081884c7d659a2feaa0.xml?u=1b4e28ba-2fa1-11d2-883f-0016d3cca427",
        );
        let echoed = "the-best-of-2026-in-harbour-news-weekly: no 9f86d081884c7d659a2feaa0 for 1b4e28ba-2fa1-11d2-883f-0016d3cca427";
        assert_eq!(
            redact(echoed),
            "the-best-of-2026-in-harbour-news-weekly: no [secret] for [secret]"
        );
    }
}
