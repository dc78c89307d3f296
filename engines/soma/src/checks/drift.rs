//! Whether TI reported on something other than what it was asked about.

use std::collections::BTreeSet;

use substrate::{net::Url, text::terms};

use crate::text::{urls, without_urls};

const ENOUGH: usize = 3;

/// The number of shared words, if they are too few.
pub fn between(input: &str, found: &str) -> Option<usize> {
    let (input, found) = (words(input), words(found));
    let shared = input.intersection(&found).count();
    (shared < ENOUGH.min(input.len()).min(found.len())).then_some(shared)
}

/// Distinct content words as their stems. Of a URL, only the path counts.
fn words(text: &str) -> BTreeSet<String> {
    let paths = urls(text)
        .filter_map(|url| Url::parse(url).ok())
        .map(|url| url.path().trim_end_matches(".html").replace("%20", " "));
    paths.chain([without_urls(text)]).flat_map(|text| terms(&text)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_distinct_content_words_are_needed_or_all_of_the_shorter_side() {
        for (input, found, drift) in [
            ("Claude for Small Business launch", "Anthropic Claude Sonnet 4 release", Some(1)),
            ("Anthropic Claude Sonnet 4 released", "Anthropic Claude Sonnet 4 release", None),
            ("The state of the art in the fjords", "The rise of the bots in the city", Some(0)),
            ("Ferry, ferry, ferry fares rise sharply", "Ferry strike hits Bergen", Some(1)),
            ("Bergen ferry fares rise sharply", "Bergen ferry strike ends", Some(2)),
            ("Bergen ferry fares rise sharply", "Ferry fares", None),
            ("https://example.org/2026/bergen-ferry-fares.html", "Bergen raises ferry fares", None),
            ("https://bergen-ferry-fares.example/oslo/tram/news", "Bergen ferry fares", Some(0)),
        ] {
            assert_eq!(between(input, found), drift, "{input} / {found}");
        }
    }
}
