//! Whom a Quotable may be credited to, and by what name: right, or absent.

use std::sync::Arc;

use super::Reference;
use crate::pattern;
use crate::text::prose::Marker;
use crate::text::{contains_folded, display_text, inline_text, is_in, names, sentences};

/// What must stand beside a Quotable that is shown away from its paper.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Credit {
    /// Nothing: it names its source itself, or some of its words are the author's own.
    #[default]
    None,
    /// This source's markers cover every word. The name may look like a link (`Booking.com`).
    Source(String),
    /// It is a quotation, and must never be shown without this name.
    Speaker(String),
    /// It is a quotation whose speaker cannot be told, so it would pass for the author's words.
    UnknownSpeaker,
}

impl Credit {
    /// The name to show, if there is one.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Source(name) | Self::Speaker(name) => Some(name),
            Self::None | Self::UnknownSpeaker => None,
        }
    }
}

/// The credit for a Quotable's display `text`. `find` gives a marker's reference, and `signed` is
/// the Markdown after a dash below it.
///
/// A marker covers the words before it, back to the previous marker or its sentence's start.
pub(super) fn credit(
    text: &str,
    markers: &[Marker],
    find: impl Fn(&Marker) -> Option<Arc<Reference>>,
    signed: Option<&str>,
) -> Credit {
    let signed = signed.map(inline_text);
    if let Some(speaker) = signed.as_deref().map(str::trim).filter(|speaker| !speaker.is_empty()) {
        return Credit::Speaker(speaker.to_owned());
    }
    let source = |marker: &Marker| find(marker)?.source.clone();
    let mut cited = markers.iter().filter_map(source);
    // Markers that stand together are one citation.
    let shared = cited.clone().find(|name| {
        let mut citations = markers.chunk_by(|a, b| a.at == b.at);
        citations.all(|together| together.iter().filter_map(source).any(|other| other == *name))
    });
    let is_named = cited.any(|name| contains_folded(text, &name));
    // Every second piece is inside quotation marks.
    let own: Vec<&str> = text.split(['"', '“', '”', '«', '»']).step_by(2).collect();
    let letters = |text: &str| text.matches(char::is_alphanumeric).count();
    let own = own.join(" ");
    if 4 * letters(&own) < letters(text) && names(&format!("by {own}")).is_empty() {
        return shared.map_or(Credit::UnknownSpeaker, Credit::Speaker);
    }
    let is_covered = |end: usize| {
        let between = |at: usize| text.get(at.min(end)..at.max(end));
        markers.iter().any(|one| between(one.at).is_some_and(|gap| letters(gap) == 0))
    };
    let is_attributed = is_named || text.starts_with("Per ") || text.starts_with("According to ");
    match shared {
        Some(name) if !is_attributed && sentences(text).iter().all(|one| is_covered(one.end)) => {
            Credit::Source(name)
        }
        _ => Credit::None,
    }
}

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
    // `owner/repository` is an address, where `Acme/Institute` names two parties.
    if byline.split_once('/').is_some_and(|(owner, _)| !owner.contains(char::is_uppercase)) {
        return None;
    }
    let mut parties: Vec<_> = byline.split(['/', '|', '+', '—', '–']).filter_map(party).collect();
    let hosts = |name: &&String| confirmed(name, host).is_some();
    // A user name is nobody to a reader, unless it is the site's name too.
    parties
        .retain(|name| hosts(&name) || !name.bytes().all(|c| c.is_ascii_lowercase() || c == b'-'));
    let own = parties.iter().filter(|name| !only_carries(name));
    own.clone().find(hosts).or(own.clone().next()).or(parties.first()).cloned()
}

/// A wire service or a hosting site, which passes on what others wrote.
fn only_carries(name: &str) -> bool {
    let name = name.to_lowercase();
    name.ends_with("wire") || is_in("medium github gitlab arxiv substack youtube dev.to", &name)
}

fn party(text: &str) -> Option<String> {
    let text = text.trim();
    let (first, others) = text.split_once(", ").unwrap_or((text, ""));
    let first = first.strip_suffix(" et al.").or(first.strip_suffix(" et al")).unwrap_or(first);
    let channel = pattern!(
        r"(?xi)(?:\s+(?:official|corporate|blogs?|devblogs|docs|documentation|newsroom|press\ release|
        investor\ (?:relations|news)|IR|fact\ sheet|profile|(?:web)?site|YouTube|Medium|on\ GitHub|Inc|Ltd|LLC|PBC)\.?)+$"
    );
    let name = channel.replace(first.trim(), "");
    let last = name.rsplit([' ', '.']).nth(1).filter(|_| name.ends_with('.'));
    let abbreviated = last.is_some_and(|last| last.chars().count() == 1 || is_in("Co Jr", last));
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

    /// In `marked`, `^` stands for a marker that cites NOAA and `°` for one that cites SHOM.
    fn credit_of(marked: &str, signed: Option<&str>) -> Credit {
        let notes = "[^1]: NOAA, *Tides*\n[^2]: SHOM, *Tides*";
        let references = super::super::Paper::parse("p", notes).unwrap().references;
        let line = marked.replace('^', "[^1]").replace('°', "[^2]");
        let block = crate::text::prose::Block::inline(&line, &Default::default());
        let find = |at: &Marker| references.iter().find(|it| it.id == at.id).cloned().map(Arc::new);
        credit(&block.text, &block.markers, find, signed)
    }

    #[test]
    fn a_source_is_credited_only_for_the_words_that_its_markers_cover() {
        let source = || Credit::Source("NOAA".into());
        for (marked, expected) in [
            ("Tides rose 3 m at Brest^.", source()),
            ("Tides rose 3 m^ at Brest.^ Then they fell.^", source()),
            ("Tides rose 3 m^; the real danger is complacency.", Credit::None),
            ("Sea walls are a waste. Tides rose 3 m at Brest.^", Credit::None),
            ("Tides rose at Brest^ and fell at Dover°.", Credit::None),
            ("NOAA saw tides rise 3 m at Brest.^", Credit::None),
            ("Tides rose 3 m at Brest.", Credit::None),
        ] {
            assert_eq!(credit_of(marked, None), expected, "{marked}");
        }
    }

    #[test]
    fn a_quotation_keeps_its_speaker() {
        let speaker = |name: &str| Credit::Speaker(name.into());
        assert_eq!(credit_of("The sea always wins.^", Some("A pilot")), speaker("A pilot"));
        assert_eq!(credit_of("“We were wrong. The sea wins.”^", None), speaker("NOAA"));
        assert_eq!(
            credit_of("\"We were wrong about the sea,\" he said.", None),
            Credit::UnknownSpeaker
        );
        assert_eq!(
            credit_of("“We were wrong about the sea and the wall,” Maersk said.", None),
            Credit::None
        );
    }

    #[test]
    fn names_are_right_or_absent() {
        for (reference, host, name) in [
            ("jsmith, *Tides*", "example.org", None),
            ("example, *Tides*", "example.org", Some("example")),
            ("NOAA. \"Tides.\" 2020.", "", Some("NOAA")),
            ("Met Office Blog — “Storms”", "", Some("Met Office")),
            ("The Royal Society (2019 (revised)), *Tides*.", "", Some("The Royal Society")),
            (
                "John Watson / The Strand (1901), *The Hound*",
                "www.thestrand.co.uk",
                Some("The Strand"),
            ),
            ("Oak/PLA. \"Survey.\" Oak Press Release, 2025.", "oak.example", Some("Oak")),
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
