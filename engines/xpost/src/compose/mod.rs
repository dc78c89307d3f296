//! From a paper to the text of a post. Everything here but `writer` is pure.

mod long;
mod rank;
mod thread;
pub mod writer;

use serde::{Deserialize, Serialize};
use substrate::artifact::Paper;

use crate::check::blocklist::Blocklist;
use crate::check::{self, length};
pub use rank::{Candidate, digest};

/// The most Quotables in one post.
const MOST_QUOTES: usize = 7;
/// A post with fewer strong Quotables than this also takes weaker or longer ones.
const FEWEST_QUOTES: usize = 3;

/// The text of one post, and what it rests on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Post {
    pub format: Format,
    /// One entry for each post on X.
    pub parts: Vec<String>,
    /// The Quotables in it, whole.
    pub quotes: Vec<String>,
    /// What a model or a person wrote around them.
    pub prose: Vec<String>,
}

/// The shape of a post.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Thread,
    Long,
}

impl Format {
    /// The most that one part may weigh.
    pub fn limit(self) -> usize {
        match self {
            Self::Thread => length::PART,
            Self::Long => length::LONG_MOST,
        }
    }
}

impl Post {
    /// Its size for a log line: `6 parts, 1,240 characters`.
    pub fn size(&self) -> String {
        let count: usize = self.parts.iter().map(|part| part.chars().count()).sum();
        let characters = substrate::count(count, "character");
        match self.parts.len() {
            1 => characters,
            parts => format!("{parts} parts, {characters}"),
        }
    }

    /// Why a person must approve it whatever the settings say, if they must.
    pub fn caution(&self) -> Option<String> {
        let effect = self.quotes.iter().find_map(|quote| length::side_effect(quote))?;
        Some(format!("X would find {effect} in a quotation"))
    }
}

/// One paper, made ready for composing under the operator's settings.
pub struct Material<'a> {
    pub paper: &'a Paper,
    pub format: Format,
    pub blocklist: &'a Blocklist,
    link: Option<String>,
    /// The Quotables that may be used, in the paper's order. Never empty.
    candidates: Vec<Candidate>,
}

impl<'a> Material<'a> {
    /// Sorts out the usable Quotables; `posted` holds the [`digest`]s of those in other posts.
    pub fn new(
        paper: &'a Paper,
        format: Format,
        link: Option<String>,
        blocklist: &'a Blocklist,
        posted: &dyn Fn(&str) -> bool,
    ) -> Result<Self, String> {
        let candidates = rank::candidates(paper, blocklist, posted)?;
        Ok(Self { paper, format, blocklist, link, candidates })
    }

    /// The post that code alone makes: the strongest Quotable first, then others in the paper's order.
    pub fn plain_post(&self) -> Result<Post, String> {
        let outline = match self.format {
            Format::Thread => thread::choose(self),
            Format::Long => long::choose(self),
        };
        let post = self.lay_out(&outline);
        check::form(&post, self.blocklist).map_err(|reasons| reasons.join("; "))?;
        Ok(post)
    }

    fn lay_out(&self, outline: &Outline) -> Post {
        let parts = match self.format {
            Format::Thread => thread::parts(self, outline),
            Format::Long => vec![long::text(self, outline)],
        };
        let lead_ins = outline.findings.iter().filter_map(|finding| finding.lead_in.as_ref());
        Post {
            format: self.format,
            parts,
            quotes: outline.findings.iter().map(|finding| finding.quote.text.clone()).collect(),
            prose: outline.hook.iter().chain(lead_ins).chain(&outline.close).cloned().collect(),
        }
    }

    /// The title, then the part of it before a colon: those that are safe to post.
    fn titles(&self) -> Vec<&str> {
        let title = self.paper.title.as_str();
        let short = title.split_once(": ").map(|(head, _)| head);
        [Some(title), short].into_iter().flatten().filter(|title| self.is_safe(title)).collect()
    }

    /// Ways to say, under the opening Quotable, which paper this is; the fullest first.
    fn credits(&self) -> Vec<String> {
        self.titles().into_iter().map(|title| format!("From {}", quoted(title))).collect()
    }

    /// Ways to end the post, the fullest first. The subtitle stands in for a written close.
    fn sign_offs(&self, with_subtitle: bool) -> Vec<String> {
        let subtitle =
            self.paper.subtitle.as_deref().filter(|text| with_subtitle && self.is_safe(text));
        let mut names: Vec<String> = self.titles().into_iter().map(String::from).collect();
        if let (Some(title), Some(subtitle)) = (names.first(), subtitle) {
            names.insert(0, format!("{title}\n\n{subtitle}"));
        }
        let names = names.into_iter();
        match &self.link {
            Some(link) => names
                .map(|name| format!("Full paper: {name}\n{link}"))
                .chain([format!("Full paper: {link}")])
                .collect(),
            None => names.map(|name| format!("From the paper: {name}")).collect(),
        }
    }

    fn is_safe(&self, text: &str) -> bool {
        text.len() <= length::LONGEST_WORD
            && rank::is_inert(text)
            && self.blocklist.find(text).is_none()
    }
}

/// What goes into a post, before it is laid out in a format.
struct Outline<'a> {
    hook: Option<String>,
    findings: Vec<Finding<'a>>,
    close: Option<String>,
}

struct Finding<'a> {
    lead_in: Option<String>,
    quote: &'a Candidate,
}

impl<'a> Outline<'a> {
    /// The first of `chosen` opens the post, and the rest follow in the paper's order.
    fn plain(chosen: &[&'a Candidate]) -> Self {
        let mut findings: Vec<_> =
            chosen.iter().map(|quote| Finding { lead_in: None, quote }).collect();
        if let Some(rest) = findings.get_mut(1..) {
            rest.sort_by_key(|finding| finding.quote.number);
        }
        Self { hook: None, findings, close: None }
    }
}

/// A title in quotation marks, unless it has some of its own.
fn quoted(title: &str) -> String {
    if title.contains(['"', '“', '”', '«', '»']) {
        title.into()
    } else {
        format!("“{title}”")
    }
}

#[cfg(test)]
mod tests;
