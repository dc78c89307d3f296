//! A site's robots.txt, read as RFC 9309 has it, with the common `Crawl-delay`.

use std::time::Duration;

/// The name by which a site can give rules to this engine.
pub const AGENT: &str = "siblings-research";

#[derive(Debug, Default)]
pub struct Robots {
    /// Each pattern, and whether it allows.
    rules: Vec<(String, bool)>,
    pub delay: Duration,
}

impl Robots {
    pub fn parse(text: &str) -> Self {
        let (mut ours, mut anyones) = (None::<Self>, Self::default());
        let (mut agents, mut in_rules) = (Vec::new(), false);
        for line in text.trim_start_matches('\u{feff}').split(['\n', '\r']) {
            let line = line.split('#').next().unwrap_or_default();
            let Some((key, value)) = line.split_once(':') else { continue };
            let (key, value) = (key.trim().to_lowercase(), value.trim());
            match key.as_str() {
                "user-agent" => {
                    if std::mem::take(&mut in_rules) {
                        agents.clear();
                    }
                    agents.push(value.split('/').next().unwrap_or_default().to_lowercase());
                }
                "allow" | "disallow" | "crawl-delay" => {
                    in_rules = true;
                    if agents.iter().any(|agent| agent == AGENT) {
                        ours.get_or_insert_default().add(&key, value);
                    } else if agents.iter().any(|agent| agent == "*") {
                        anyones.add(&key, value);
                    }
                }
                _ => {}
            }
        }
        ours.unwrap_or(anyones)
    }

    fn add(&mut self, key: &str, value: &str) {
        if key == "crawl-delay" {
            let seconds = value.parse().unwrap_or_default();
            self.delay = Duration::try_from_secs_f64(seconds).unwrap_or_default();
        } else if !value.is_empty() {
            self.rules.push((encoded(value), key == "allow"));
        }
    }

    /// `target` is a path with its query. The longest rule that matches decides, and `Allow` wins a tie.
    pub fn allows(&self, target: &str) -> bool {
        let matching = self.rules.iter().filter(|(pattern, _)| matches(pattern, target));
        matching
            .map(|(pattern, allows)| (pattern.len(), *allows))
            .max()
            .is_none_or(|(_, allows)| allows)
    }
}

/// As the pattern's letters would stand in an address.
fn encoded(pattern: &str) -> String {
    let byte =
        |b: u8| if b.is_ascii_graphic() { char::from(b).into() } else { format!("%{b:02X}") };
    pattern.bytes().map(byte).collect()
}

fn matches(pattern: &str, target: &str) -> bool {
    let open = format!("{pattern}*");
    let pieces: Vec<&str> = pattern.strip_suffix('$').unwrap_or(&open).split('*').collect();
    match pieces.as_slice() {
        [first, middle @ .., last] => target
            .strip_prefix(first)
            .and_then(|rest| {
                middle.iter().try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1))
            })
            .is_some_and(|rest| rest.ends_with(last)),
        whole => whole == [target],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_rule_of_the_right_group_decides() {
        let all = "User-agent: other\nDisallow: /\n\nUser-Agent: x\nuser-agent: *\nDisallow: /a # no\n\
            Allow: /a/b\nDisallow: /*.pdf$\nDisallow: /*?id=\nDisallow: /é\nDisallow: /t\nAllow: /t\nDisallow:\n";
        let named = "User-agent: *\nDisallow: /\nUser-agent: Siblings-Research\nDisallow: /x$\n";
        let cases = [
            (all, "/", true),
            (all, "/a/c", false),
            (all, "/A", true),
            (all, "/a/b/c", true),
            (all, "/f.pdf", false),
            (all, "/f.pdf.html", true),
            (all, "/f?id=1", false),
            (all, "/%C3%A9", false),
            (all, "/t", true),
            (named, "/x", false),
            (named, "/xy", true),
        ];
        for (text, target, allowed) in cases {
            assert_eq!(Robots::parse(text).allows(target), allowed, "{target}");
        }
        let delay = |value| Robots::parse(&format!("User-agent: *\nCrawl-delay: {value}")).delay;
        assert_eq!(["2.5", "-1", "soon"].map(|value| delay(value).as_millis()), [2500, 0, 0]);
    }
}
