//! The logs, and adding rows to them without changing a byte of what is there.

use std::path::PathBuf;

use substrate::{
    Result, Transaction, files,
    text::{Decoded, Form, TEXT_LIMIT, decode},
};

use super::Vault;
use crate::agent::Agent;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Log {
    Evo(Agent),
    Winners,
    Posted,
}

impl Log {
    /// Those that a run writes.
    pub const ALL: [Self; 4] =
        [Self::Evo(Agent::Ti), Self::Evo(Agent::Hw), Self::Evo(Agent::Cr), Self::Winners];

    pub fn path(self) -> &'static str {
        match self {
            Self::Evo(Agent::Ti) => "agents/trend-intelligence/evo-log.md",
            Self::Evo(Agent::Hw) => "agents/hook-writer/evo-log.md",
            Self::Evo(Agent::Cr) => "agents/content-repurposer/evo-log.md",
            Self::Winners => "agents/hook-writer/winners-log.md",
            Self::Posted => "soma/posted-log.md",
        }
    }

    /// The text of a new log, before its first row.
    fn head(self) -> String {
        let legend = match self {
            Self::Evo(Agent::Ti) => {
                "date | original_input | trend_found | confidence | angle_suggested | hook_writer_triggered"
            }
            Self::Evo(Agent::Hw) => {
                "date | trend | platforms | scores | winner_platform | winner_score | flags"
            }
            Self::Evo(Agent::Cr) => "date | trend | platforms_completed | scores | flag | notes",
            Self::Winners => "date | trend | platform | hook_text | score | pattern",
            Self::Posted => {
                "date | run | platform | address | figures | hook_score | post_score | pattern | hook_text"
            }
        };
        let (title, section) = match self {
            Self::Evo(agent) => (format!("{} — Evolution Log", agent.name()), "Entries"),
            Self::Winners => ("Hook Writer — Winners Log".to_owned(), "Winners"),
            Self::Posted => ("Posted".to_owned(), "Entries"),
        };
        format!("# {title}\n\n## Log Format\n\n```\n{legend}\n```\n\n## {section}\n\n")
    }
}

impl Vault {
    pub(super) fn log(&self, log: Log) -> PathBuf {
        self.root.join(log.path())
    }

    /// A log's text. One in no single encoding is read as far as it is UTF-8.
    pub(super) fn read_log(&self, log: Log) -> Result<Decoded> {
        let bytes = files::read_if_present(&self.log(log), TEXT_LIMIT)?.unwrap_or_default();
        let lossy = |_| Decoded {
            text: String::from_utf8_lossy(&bytes).into_owned(),
            form: Form::default(),
        };
        Ok(decode(&bytes).unwrap_or_else(lossy))
    }

    /// Adds rows at the end of a log, in its own encoding and line ends. Once a change for each log.
    pub fn append(&self, change: &mut Transaction, log: Log, rows: &[String]) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        super::writable(&self.log(log), false)?;
        let Decoded { text, form } = self.read_log(log)?;
        let lead = match () {
            () if text.is_empty() => log.head(),
            () if text.ends_with('\n') => String::new(),
            () => "\n".to_owned(),
        };
        change.append(self.log(log), form.encode_markdown(&format!("{lead}{}\n", rows.join("\n"))));
        Ok(())
    }
}

pub fn row(fields: &[&str]) -> String {
    fields.iter().map(|field| escaped(field)).collect::<Vec<_>>().join(" | ")
}

/// Text that can start no row, field, tag, link, embed, code span or comment.
pub fn escaped(text: &str) -> String {
    let text = substrate::printable(
        &text.trim().replace("\r\n", "\n").replace(['\r', '\u{2028}', '\u{2029}'], "\n"),
    );
    let mut safe = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match (c, chars.peek()) {
            ('\n', _) => safe.push_str("\\n"),
            ('|' | '\\' | '`', _)
            | ('<', Some('a'..='z' | 'A'..='Z' | '/' | '!' | '?' | '%'))
            | ('[', Some('['))
            | (']', Some('(' | '['))
            | ('%', Some('%'))
            | ('&', Some('#')) => safe.extend(['\\', c]),
            _ => safe.push(c),
        }
    }
    safe
}

/// The fields of a row, as they were before [`row`] and [`Form::encode_markdown`].
pub(super) fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut field, mut rest) = (Vec::new(), String::new(), line);
    while let Some(at) = rest.find(['|', '\\', '&']) {
        field.push_str(&rest[..at]);
        let (mark, after) = rest[at..].split_at(1);
        let (meant, length) = match (mark, after.chars().next()) {
            ("|", _) => {
                fields.push(std::mem::take(&mut field));
                (None, 0)
            }
            ("\\", Some('n')) => (Some('\n'), 1),
            ("\\", Some(next)) if next.is_ascii_punctuation() => (Some(next), 1),
            ("&", _) => reference(after).map_or((Some('&'), 0), |(c, length)| (Some(c), length)),
            _ => (Some('\\'), 0),
        };
        field.extend(meant);
        rest = &after[length..];
    }
    fields.push(field + rest);
    fields
}

/// The character that `#11088;` stands for, and that text's length.
fn reference(text: &str) -> Option<(char, usize)> {
    let rest = text.strip_prefix('#')?;
    let (digits, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    after.strip_prefix(';')?;
    Some((char::from_u32(digits.parse().ok()?)?, digits.len() + 2))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn markup_stays_text() {
        assert_eq!(
            row(&["a | b\r\nc", "<img src=x> ![[note]] [a](b) `x` %%", "3 < 4 & [ok] 5%"]),
            r"a \| b\nc | \<img src=x> !\[[note]] [a\](b) \`x\` \%% | 3 < 4 & [ok] 5%"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]
        #[test]
        fn any_fields_make_one_line_and_come_back(texts in prop::collection::vec(r"[a|\\n&#5;<\[\]`%⭐\n ]{0,12}", 1..5)) {
            let line = row(&texts.iter().map(String::as_str).collect::<Vec<_>>());
            prop_assert!(!line.contains('\n'));
            let back = fields(&line);
            prop_assert!(back.iter().map(|field| field.trim()).eq(texts.iter().map(|text| text.trim())), "{line}");
        }
    }
}
