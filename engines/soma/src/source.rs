//! One article, note or feed item, and what its age says.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use substrate::{
    Stamp,
    net::Url,
    text::{Date, one_line},
};

use crate::text::clip;

const LONGEST_TEXT: usize = 60_000;
const HOUR: Duration = Duration::from_secs(60 * 60);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    pub title: String,
    pub url: Option<String>,
    pub published: Option<Stamp>,
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub publisher: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author: Option<String>,
}

impl Source {
    pub fn new(title: &str, url: Option<&Url>, published: Option<Stamp>, text: &str) -> Self {
        let title = one_line(title);
        let (title, text) =
            (clip(&title, 300).to_owned(), clip(text.trim(), LONGEST_TEXT).to_owned());
        Self { title, url: url.map(Url::to_string), published, text, publisher: None, author: None }
    }

    pub fn by(self, publisher: Option<&str>, author: Option<&str>) -> Self {
        let name =
            |name: &str| Some(clip(&one_line(name), 200).to_owned()).filter(|n| !n.is_empty());
        Self { publisher: publisher.and_then(name), author: author.and_then(name), ..self }
    }

    /// The name that it gives itself, or else its host.
    pub fn publisher(&self) -> Option<String> {
        let host = || Some(self.link()?.host_str()?.trim_start_matches("www.").to_owned());
        self.publisher.clone().or_else(host)
    }

    pub fn link(&self) -> Option<Url> {
        Url::parse(self.url.as_deref()?).ok()
    }

    /// Whether both are one article. A link's query may be its address or only tracking, so
    /// beside the same path, title and date it does not count.
    pub fn is(&self, other: &Self) -> bool {
        self.identities().iter().zip(other.identities()).any(|(ours, theirs)| *ours == theirs)
    }

    pub fn identities(&self) -> [String; 2] {
        let path = self.link().map(|url| format!("{}{}", url.authority(), url.path()));
        let time = self.published.map(|time| time.to_string());
        let (path, time) = (path.unwrap_or_default(), time.unwrap_or_default());
        [self.address(), format!("{path}\n{time}\n{}", self.title.to_lowercase())]
    }

    /// Its digest is stored, so this must not change.
    fn address(&self) -> String {
        let Some(url) = self.link() else {
            return self.title.to_lowercase();
        };
        let query = url.query().into_iter().flat_map(|query| query.split('&'));
        let query: Vec<_> = query.filter(|pair| !pair.starts_with("utm_")).collect();
        format!("{}{}?{}", url.authority(), url.path().trim_end_matches('/'), query.join("&"))
    }

    /// A date more than a day ahead is a mistake, not news.
    fn is_younger_than(&self, hours: u32, now: Stamp) -> bool {
        self.published
            .is_some_and(|then| now.since(then) < hours * HOUR && then.since(now) <= 24 * HOUR)
    }
}

/// The most stars of confidence that these sources can bear.
pub fn stars(sources: &[Source], now: Stamp) -> u8 {
    let younger =
        |hours| sources.iter().filter(|source| source.is_younger_than(hours, now)).count();
    match (younger(48), younger(72)) {
        (3.., _) => 3,
        (_, 2..) => 2,
        _ => 1,
    }
}

/// A time as pages and notes give it. A day alone is its midnight, UTC.
pub fn stamp(text: &str) -> Option<Stamp> {
    Date::instant(text).map(Stamp::from_unix)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stars_are_counted_from_the_ages_of_the_sources() {
        let now: Stamp = "2026-05-16T09:00:00Z".parse().unwrap();
        let aged = |hours: &i64| {
            Source::new("", None, Some(Stamp::from_unix(now.unix() - hours * 3_600)), "")
        };
        for (ages, expected) in [
            (&[1, 20, 47][..], 3),
            (&[1, 20, 48], 2),
            (&[1, 71], 2),
            (&[1, 72], 1),
            (&[1, -100, -100], 1),
            (&[], 1),
        ] {
            assert_eq!(
                stars(&ages.iter().map(aged).collect::<Vec<_>>(), now),
                expected,
                "{ages:?}"
            );
        }
    }
}
