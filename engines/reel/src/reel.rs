//! The engine with its settings resolved, which every job is handed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use substrate::artifact::Paper;
use substrate::text::{content_words, escape_segment};
use substrate::{Result, View, net};

use crate::config::Config;
use crate::encode;
use crate::library::Library;
use crate::picture::{Aspect, Painter, Theme};
use crate::publish::{Publishing, Slots};
use crate::script::Diction;
use crate::voice::Voice;

/// The engine, with its settings resolved.
pub struct Reel {
    library: Option<PathBuf>,
    language: Option<String>,
    pronounce: BTreeMap<String, String>,
    pub(crate) site_url: Option<String>,
    pub(crate) voice: Voice,
    pub(crate) music: Option<PathBuf>,
    pub(crate) aspect: Aspect,
    pub(crate) theme: Theme,
    pub(crate) publishing: Publishing,
}

impl Reel {
    pub(crate) fn resolve(config: Config) -> Result<Self> {
        config.speech.base()?;
        config.omnisocials.base()?;
        let site_url =
            config.site_url.map(|url| url.trim().to_owned()).filter(|url| !url.is_empty());
        if let Some(url) = &site_url {
            let example = url.replace("{slug}", "a").replace("{page}", "a");
            let unknown = || {
                substrate::Error::attention("only {slug} and {page} are filled in")
                    .hint("correct the name in braces")
            };
            let checked = if example.contains(['{', '}']) {
                Err(unknown())
            } else {
                net::parse_url(&example)
            };
            checked.map_err(|error| error.context("`site_url`").in_setting("site_url"))?;
        }
        Ok(Self {
            library: config.library,
            language: config.language,
            pronounce: config.pronounce,
            site_url,
            voice: match config.voice {
                Voice::Openai(_) => Voice::Openai(config.speech),
                voice => voice,
            },
            music: config.music,
            aspect: config.aspect,
            theme: Theme::new(config.theme, config.aspect, config.style),
            publishing: Publishing {
                publisher: config.publisher,
                omnisocials: config.omnisocials,
                slots: Slots::new(config.slots.as_deref(), config.timezone.as_deref())?,
                require_approval: config.require_approval,
            },
        })
    }

    pub(crate) fn library(&self, cx: &View) -> Library {
        Library::at(cx, self.library.as_deref())
    }

    pub(crate) fn painter(&self, cx: &View) -> Result<Painter<'_>> {
        Painter::new(&self.theme, encode::background(cx, &self.theme)?)
    }

    /// Where a paper can be read.
    pub(crate) fn link(&self, paper: &Paper) -> Option<String> {
        let page: Vec<String> = paper.page().split('/').map(escape_segment).collect();
        Some(
            self.site_url
                .as_ref()?
                .replace("{slug}", &escape_segment(&paper.slug))
                .replace("{page}", &page.join("/")),
        )
    }

    /// English forms are for an English paper in an English voice.
    pub(crate) fn diction(&self, paper: &Paper) -> Diction {
        let stated = ["lang", "language"]
            .iter()
            .find_map(|key| paper.front_matter.text(key))
            .or(self.language.clone());
        let is_english = stated.map_or_else(
            || reads_as_english(paper.body()),
            |tag| tag.trim().to_lowercase().starts_with("en"),
        );
        Diction {
            is_foreign: self.voice.is_foreign() || !is_english,
            pronounce: self.pronounce.clone(),
        }
    }
}

/// A third of English prose is words such as "the" and "of", and a twentieth of other languages'. A few words cannot tell.
fn reads_as_english(text: &str) -> bool {
    let words: Vec<&str> = text
        .split_whitespace()
        .filter(|word| word.chars().all(char::is_alphabetic))
        .take(2000)
        .collect();
    let common = words.iter().filter(|word| content_words(word).is_empty()).count();
    let letters = |is_ascii: bool| {
        text.chars().take(20_000).filter(|c| c.is_alphabetic() && c.is_ascii() == is_ascii).count()
    };
    letters(true) >= letters(false) && (words.len() < 20 || common * 8 >= words.len())
}
