//! Text as X counts it: its weighted length, and the links that X would find in it.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use crate::pattern;

/// What any link counts, since X shortens them all.
const LINK: usize = 23;
/// A longer address, or one with a longer part between two dots of its host, is only text.
const LONGEST_LINK: usize = 4_096;
const LONGEST_LABEL: usize = 63;

/// X's weighted length: most scripts count 1, an ideograph or a whole emoji 2, and any link 23.
pub fn x_length(text: &str) -> usize {
    let text: String = text.nfc().collect();
    let (mut total, mut from) = (0, 0);
    for link in x_links(&text) {
        total += weight(&text[from..link.start]) + LINK;
        from = link.end;
    }
    total + weight(&text[from..])
}

fn weight(text: &str) -> usize {
    let narrow = |c| matches!(c, '\0'..='\u{10FF}' | '\u{2000}'..='\u{200D}' | '\u{2010}'..='\u{201F}' | '\u{2032}'..='\u{2037}');
    let pictured = |c| matches!(c, '\u{FE0F}' | '\u{20E3}' | '\u{1F000}'..='\u{1FAFF}');
    let of_grapheme = |grapheme: &str| match grapheme.contains(pictured) {
        true => 2,
        false => grapheme.chars().map(|c| if narrow(c) { 1 } else { 2 }).sum(),
    };
    if text.is_ascii() { text.len() } else { text.graphemes(true).map(of_grapheme).sum() }
}

/// Where X would make a link. It needs no scheme: `Booking.com` and `AGENTS.md` are links.
pub fn x_links(text: &str) -> Vec<Range<usize>> {
    let hosts = pattern!(
        r"(?x) (?<scheme>(?i-u:https?://)) [\w-]+ (?:\.[\w-]+)+
        | [0-9A-Za-zÀ-ÖØ-öø-ɏ] [0-9A-Za-zÀ-ÖØ-öø-ɏ_-]* (?:\.[0-9A-Za-zÀ-ÖØ-öø-ɏ_-]+)+"
    );
    let mut links = Vec::new();
    let mut from = 0;
    while let Some(found) =
        text[from..].contains('.').then(|| hosts.captures_at(text, from)).flatten()
    {
        let Range { start, end } = found.get_match().range();
        let host = found.name("scheme").map_or(start, |scheme| scheme.end());
        let before = &text[..start];
        let glued = before.ends_with(|c: char| c.is_ascii_alphanumeric() || "@＠$#＃".contains(c))
            || (host == start && before.ends_with(['-', '_', '.', '/']));
        from = end;
        let Some(length) = host_length(&text[host..end]).filter(|_| !glued) else { continue };
        let rest = &text[host + length..];
        let end = host + length + tail_length(rest);
        if !rest.starts_with(['@', '+']) && end - start <= LONGEST_LINK {
            links.push(start..end);
            from = end;
        }
    }
    links
}

/// The length of the longest start of `dotted` that is a host under a real top-level domain.
fn host_length(dotted: &str) -> Option<usize> {
    let ascii = |label: &str| url::Host::parse(&format!("{label}.x")).map(|host| host.to_string());
    let is_domain = |label: &str| {
        ascii(label).is_ok_and(|host| host.strip_suffix(".x").is_some_and(tld::exist))
    };
    let fits = |label: &str| ascii(label).is_ok_and(|host| host.len() <= LONGEST_LABEL + 2);
    let labels: Vec<&str> = dotted.split('.').collect();
    let sound = labels.iter().take_while(|label| fits(label)).count();
    (1..labels.len().min(sound + 1)).rev().find_map(|last| {
        // Unspaced scripts run on from the host.
        let latin = labels[last].split(|c: char| !c.is_ascii() || c == '_').next()?;
        let domain = [labels[last], latin].into_iter().find(|label| is_domain(label))?;
        let before: usize = labels[..last].iter().map(|label| label.len() + 1).sum();
        (!labels[last - 1].contains('_')).then_some(before + domain.len())
    })
}

/// The length of the port, path and query that open `rest`, without the sentence's punctuation.
fn tail_length(rest: &str) -> usize {
    let tail = pattern!(
        r"(?x) ^(?::[0-9]+)?
        (?: / (?: [!$%&'*+,./:;=@\[\]|~–]* (?: [0-9A-Za-zÀ-ɏЀ-ӿ=_\#/+-] | \([!-'*-;=?-~]+\) ) )* )?
        (?: \? [!\#-;=?-\[\]_a-z|~]* [0-9A-Za-z_&=\#/-] )?"
    );
    if rest.starts_with([':', '/', '?']) { tail.find(rest).map_or(0, |tail| tail.end()) } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn weights_follow_the_published_rules() {
        for (text, expected) in [
            ("plain words", 11),
            ("see example.com", 27),
            ("https://example.org/a/very/long/path/that/is/shortened", 23),
            ("a — b", 5),
            ("wait…", 6),
            ("潮汐", 4),
            ("👩‍🔬 🇵🇹 2️⃣", 8),
            ("cafe\u{301}", 4),
            ("v1.2 at 3.5%", 12),
        ] {
            assert_eq!(x_length(text), expected, "{text}");
        }
    }

    #[test]
    fn links_end_where_the_sentence_goes_on() {
        for (text, expected) in [
            ("Booking.com grew; read AGENTS.md.", "Booking.com AGENTS.md"),
            ("(see https://example.org/a_(b)?c=d), or", "https://example.org/a_(b)?c=d"),
            ("At http://example.org:8080/tides/.", "http://example.org:8080/tides/"),
            ("詳細はexample.jpです", "example.jp"),
            ("example.org.Afterwards", "example.org"),
            ("ada@example.org, Node.js, e.g. U.S. $7.5M, docs/intro.md", ""),
        ] {
            let found: Vec<_> = x_links(text).into_iter().map(|link| &text[link]).collect();
            assert_eq!(found.join(" "), expected);
        }
    }
}
