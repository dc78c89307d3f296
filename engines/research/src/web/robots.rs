//! A site's robots.txt, as it applies to this engine.

use std::time::Duration;

use substrate::{Error, Result, pattern};
use texting_robots::Robot;

/// The name by which a site can give rules to this engine.
pub const AGENT: &str = "siblings-research";
/// RFC 9309 lets a reader stop here.
const MOST_BYTES: usize = 500 * 1024;

pub struct Robots(Robot);

impl Robots {
    pub fn parse(text: &str) -> Result<Self> {
        let text = &text[..text.floor_char_boundary(MOST_BYTES)];
        // The parser reads an empty `Disallow` as `Allow: /`, which would undo a `Disallow: /`.
        let text =
            pattern!(r"(?imR)^[ \t]*disallow[ \t]*:[ \t]*(#.*)?$").replace_all(text, "Allow:");
        Robot::new(AGENT, text.as_bytes()).map(Self).map_err(Error::bad_item)
    }

    /// `target` is a path with its query.
    pub fn allows(&self, target: &str) -> bool {
        self.0.allowed(target)
    }

    pub fn delay(&self) -> Duration {
        Duration::try_from_secs_f32(self.0.delay.unwrap_or(0.0)).unwrap_or(Duration::MAX)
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
            ("User-agent: *\r\nDisallow:\r\nDisallow: /\r\n", "/a", false),
            ("User-agent: *\nDisallow:\nUser-agent: other\nDisallow: /\n", "/a", true),
        ];
        for (text, target, allowed) in cases {
            assert_eq!(Robots::parse(text).unwrap().allows(target), allowed, "{target}");
        }
        let delay =
            |value| Robots::parse(&format!("User-agent: *\nCrawl-delay: {value}")).unwrap().delay();
        assert_eq!(["2.5", "-1", "soon"].map(|value| delay(value).as_millis()), [2500, 0, 0]);
    }
}
