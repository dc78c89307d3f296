//! The words that go with a reel on each platform: only the paper's own, within that platform's limits.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use serde::Serialize;

use super::record::Record;

#[derive(Debug, Clone, Serialize)]
pub struct Captions {
    pub youtube_title: String,
    pub youtube: String,
    pub tiktok: String,
    pub instagram: String,
}

impl Captions {
    pub fn of(record: &Record) -> Self {
        // YouTube refuses angle brackets.
        let bracketless = |text: String| text.replace('<', "‹").replace('>', "›");
        let caption = within(record, 2200, |text| text.encode_utf16().count());
        Self {
            youtube_title: bracketless(shortened(&inert(&record.title), 100)),
            youtube: bracketless(within(record, 5000, |text| {
                text.len() + 2 * text.matches(['<', '>']).count()
            })),
            tiktok: caption.clone(),
            instagram: caption,
        }
    }

    /// Each with its heading in the note.
    pub fn sections(&mut self) -> [(&'static str, &mut String); 4] {
        [
            ("YouTube Shorts title", &mut self.youtube_title),
            ("YouTube Shorts description", &mut self.youtube),
            ("TikTok caption", &mut self.tiktok),
            ("Instagram caption", &mut self.instagram),
        ]
    }

    /// Takes whatever the note has in the block under each heading, since the owner may have edited it.
    pub fn read_from(&mut self, note: &str) {
        let (mut heading, mut text) = (String::new(), String::new());
        for event in Parser::new(note) {
            match event {
                Event::Start(Tag::Heading { .. } | Tag::CodeBlock(_)) => text.clear(),
                Event::Text(more) => text.push_str(&more),
                Event::End(TagEnd::Heading(_)) => heading = std::mem::take(&mut text),
                Event::End(TagEnd::CodeBlock) => {
                    let heading = std::mem::take(&mut heading);
                    let section = self
                        .sections()
                        .into_iter()
                        .find(|(name, _)| name.eq_ignore_ascii_case(heading.trim()));
                    if let Some((_, caption)) = section {
                        *caption = text.trim().replace("\r\n", "\n");
                    }
                }
                _ => {}
            }
        }
    }
}

/// The lead, the title with its address, and the sources. What does not fit is left out, the address last.
fn within(record: &Record, limit: usize, length: impl Fn(&str) -> usize) -> String {
    let mut sources: Vec<&str> = Vec::new();
    for name in record.quotables.iter().filter_map(|quoted| quoted.source.as_deref()) {
        if !sources.contains(&name) {
            sources.push(name);
        }
    }
    let title = format!("From “{}”", inert(&shortened(&record.title, 300)));
    let paper = record.link.iter().fold(title, |title, link| format!("{title}\n{link}"));
    let fits = |parts: &[&str]| length(&parts.join("\n\n")) <= limit;
    let lead = inert(record.lead());
    let mut parts = if !lead.is_empty() && fits(&[&lead, &paper]) {
        vec![&*lead, &*paper]
    } else {
        vec![&*paper]
    };
    let credits = inert(&format!("Sources: {}", sources.join("; ")));
    if !sources.is_empty() && fits(&[&parts[..], &[&*credits]].concat()) {
        parts.push(&credits);
    }
    parts.join("\n\n")
}

/// A word joiner, which is invisible, keeps `@override` from mentioning someone and `#180` from being a hashtag.
fn inert(text: &str) -> String {
    text.replace(char::is_control, " ").replace('@', "@\u{2060}").replace('#', "#\u{2060}")
}

/// Cut between words to at most `limit` characters.
fn shortened(text: &str, limit: usize) -> String {
    if text.chars().count() <= limit {
        return text.to_owned();
    }
    let head: String = text.chars().take(limit - 1).collect();
    format!(
        "{}…",
        head.rsplit_once(' ').map_or(&*head, |(words, _)| words).trim_end_matches([',', ':', ';'])
    )
}
