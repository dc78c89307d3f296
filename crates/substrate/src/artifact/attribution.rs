//! A short author or publisher from the free text of a reference: right, or absent.

use crate::pattern;
use crate::text::display_text;
use crate::text::words::is_in;

/// The name that stands before the title, else the opening words that the address confirms.
pub(super) fn short_name(markdown: &str, url: Option<&str>) -> Option<String> {
    let host = url.and_then(|url| url.split('/').nth(2)).unwrap_or("").to_lowercase();
    let byline = byline(markdown).map(display_text);
    let name = byline.as_deref().and_then(|byline| choose(byline, &host));
    name.or_else(|| confirmed(&display_text(markdown), &host).filter(|name| !only_carries(name)))
}

/// What precedes a title that is marked by quotes, italics or a link, or that follows a date.
fn byline(markdown: &str) -> Option<&str> {
    let titled = pattern!(
        r#"(?x)^(?<byline>(?:\*\*)?[^"“*\[<]+?(?:\*\*)?)
        (?:[.,:]?\s+(?:[—–-]\s+)?(?:["“\[]|[*_][^*\s])
          |\s\([^()]*(?:[12][0-9]{3}|n\.d\.)[^()]*\)[.,:]\s+\p{Lu}\S*\s\S+\s)"#
    );
    let byline = titled.captures(markdown)?.name("byline")?.as_str();
    (!byline.contains("://")).then_some(byline)
}

/// One name from a byline such as `Reporter / Publisher (date)` or `Last, F., and Other, G.`
fn choose(byline: &str, host: &str) -> Option<String> {
    let byline = byline.split(" (").next()?;
    let parties: Vec<_> = pattern!(r" [/|+—–] ").split(byline).filter_map(party).collect();
    let hosts = |name: &&String| confirmed(name, host).is_some();
    let own = parties.iter().filter(|name| !only_carries(name));
    own.clone().find(hosts).or(own.clone().next()).or(parties.first()).cloned()
}

/// A wire service or a hosting site, which passes on what others wrote.
fn only_carries(name: &str) -> bool {
    pattern!(r"(?i)wire$|^(?:medium|github|gitlab|arxiv|substack|youtube|dev\.to)$").is_match(name)
}

fn party(text: &str) -> Option<String> {
    let (first, others) = text.split_once(", ").unwrap_or((text, ""));
    let first = first.strip_suffix(" et al.").or(first.strip_suffix(" et al")).unwrap_or(first);
    let channel = pattern!(
        r"(?xi)(?:\s+(?:official|corporate|blogs?|devblogs|docs|documentation|newsroom|press\ release|
        investor\ (?:relations|news)|IR|fact\ sheet|profile|(?:web)?site|YouTube|Medium|on\ GitHub|Inc|Ltd|LLC|PBC)\.?)+$"
    );
    let name = channel.replace(first.trim(), "");
    let abbreviated = pattern!(r"\b(?:\p{Lu}|Co|Jr)\.$").is_match(&name);
    let name = if abbreviated { &name } else { name.trim_end_matches('.') };
    // After "Last, First" or "Name, Inc." there is nobody else.
    let several = text.contains(" et al")
        || pattern!(r"(?:^|\s)(?:and|&) |, \p{Lu}|^\p{Lu}\p{Ll}+ \p{Lu}\p{Ll}+").is_match(others);
    is_name(name).then(|| if several { format!("{name} et al.") } else { name.to_owned() })
}

/// A few capitalised words that do not name a document, or one word of any case.
fn is_name(name: &str) -> bool {
    const JOINERS: &str = "of for and the on & de del la van von der";
    const DOCUMENTS: &str = "accessed act amendment analysis anonymous article author chapter draft
        form framework guide ibid index issue issues manual order overview page paper personal
        practitioner profile regulation report rfc rule section see source spec specification study
        unknown vendor via whitepaper";
    let words: Vec<_> = name.split(' ').collect();
    let fits = |word: &&str| {
        let cased = word.contains(char::is_uppercase) || words.len() == 1 || is_in(JOINERS, word);
        let plain = word.chars().all(|c| c.is_alphanumeric() || ".&'’-!".contains(c));
        cased && plain && !is_in(DOCUMENTS, &word.to_lowercase())
    };
    name.contains(char::is_alphabetic)
        && (2..=40).contains(&name.chars().count())
        && words.len() <= 6
        && words.iter().all(fits)
        && words.last().is_some_and(|last| !is_in(JOINERS, last))
}

/// The first few words, if together they spell the site's name: `Help Net` for `helpnet.org`.
fn confirmed(text: &str, host: &str) -> Option<String> {
    let squash = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let labels: Vec<_> = host.rsplit('.').collect();
    let shared = labels.get(1).is_some_and(|label| is_in("co com org ac gov", label));
    let depth = if shared && labels.len() > 2 { 2 } else { 1 };
    let site = squash(labels.get(depth)?);
    let with_ending = site.clone() + &labels[..depth].iter().rev().copied().collect::<String>();
    let words: Vec<_> = text.split(' ').take(4).collect();
    let opening = |count| words[..count].join(" ").trim_end_matches([',', '.', ':']).to_owned();
    (1..=words.len()).rev().map(opening).find(|name| {
        let squashed = squash(name);
        is_name(name) && (squashed == site || squashed == with_ending)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_right_or_absent() {
        for (reference, host, name) in [
            ("NOAA. \"Tides.\" 2020.", "", Some("NOAA")),
            ("Met Office Blog — “Storms”", "", Some("Met Office")),
            ("The Royal Society (2019 (revised)), *Tides*.", "", Some("The Royal Society")),
            (
                "John Watson / The Strand (1901), *The Hound*",
                "www.thestrand.co.uk",
                Some("The Strand"),
            ),
            ("Maersk / Business Wire, \"Results\"", "businesswire.com", Some("Maersk")),
            ("Darwin, C. (1859). On the origin of species.", "", Some("Darwin")),
            ("Watson, J., and Crick, F. \"A Structure\"", "", Some("Watson et al.")),
            (
                "U.S. Geological Survey, [Quakes](https://usgs.gov)",
                "",
                Some("U.S. Geological Survey"),
            ),
            ("Nature coverage of the eclipse", "www.nature.com", Some("Nature")),
            ("Annual Tide Tables (2020).", "noaa.gov", None),
            ("Notes on the \"great\" storm", "", None),
            ("\"Tides\", NOAA", "noaa.gov", None),
            ("*Tides* and \"Storms\"", "", None),
            ("rust-lang/rust Issue #1. \"Title\"", "github.com", None),
            ("Medium post on tides", "medium.com", None),
            ("Maersk Form 10-K, \"Risks\"", "sec.gov", None),
            ("RFC 2324, \"Coffee\"", "rfc-editor.org", None),
        ] {
            let url = format!("https://{host}/page");
            assert_eq!(short_name(reference, Some(&url)).as_deref(), name, "{reference}");
        }
    }
}
