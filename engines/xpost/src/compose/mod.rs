//! From a paper to the text of a post. Everything here but `writer` and `reviewer` is pure.

mod clarity;
mod long;
mod rank;
mod reviewer;
mod thread;
mod writer;

use substrate::Error;
use substrate::artifact::Paper;

use crate::check::blocklist::Blocklist;
use crate::check::{self, Reasons};
use crate::network::{LONGEST_WORD, Network};
use crate::post::{Format, Post};
use clarity::Flaw;
use rank::Candidate;
pub use reviewer::REVIEWER;
pub use writer::{ATTEMPTS, WRITER, write};

/// The most Quotables in one post.
const MOST_QUOTES: usize = 7;

/// Why a paper gets no post.
#[derive(Debug, thiserror::Error)]
pub enum NoPost {
    #[error("the paper has no Quotables")]
    NoQuotables,
    #[error("no Quotable can be used; in number {number}, {why}")]
    Unusable { number: usize, why: String },
    #[error("its findings have all been used, as in {0}")]
    Repeats(String),
    #[error("no unused Quotable is strong enough to be a post by itself")]
    NoFinding,
    #[error("{}", .0.join("; "))]
    Refused(Reasons),
    #[error("{ATTEMPTS} drafts were rejected, the last because {}", .0.join("; "))]
    Rejected(Reasons),
    #[error("the reviewer cannot be trusted: asked twice, it passed the false claim “{0}”")]
    Untrusted(String),
    /// A model refused the paper, and would again.
    #[error(transparent)]
    Declined(Error),
}

/// A new post.
#[derive(Debug)]
pub struct Composed {
    pub post: Post,
    /// Why a person must approve it whatever the settings say.
    pub caution: Option<String>,
}

/// What the operator's settings and earlier posts ask of a post.
pub struct Rules<'a> {
    pub network: Network,
    pub format: Format,
    pub blocklist: &'a Blocklist,
    pub link: Option<String>,
    /// If single findings follow, how many have a Quotable already. A thread leaves them some.
    pub sequels: Option<usize>,
    /// The post that has this finding already, if any does.
    pub posted_in: &'a dyn Fn(&str) -> Option<String>,
}

impl Rules<'_> {
    /// Whether a title or a name can be posted as it is.
    fn is_safe(&self, text: &str) -> bool {
        text.len() <= LONGEST_WORD
            && self.network.is_inert(text)
            && self.blocklist.find(text).is_none()
    }
}

/// One paper, made ready for composing.
pub struct Material<'a> {
    paper: &'a Paper,
    rules: Rules<'a>,
    /// The Quotables that may be used, in the paper's order. Never empty.
    candidates: Vec<Candidate>,
}

impl<'a> Material<'a> {
    pub fn new(paper: &'a Paper, rules: Rules<'a>) -> Result<Self, NoPost> {
        Ok(Self { paper, candidates: rank::candidates(paper, &rules)?, rules })
    }

    /// The paper's first post as code alone makes it: the strongest Quotable, then a few others.
    pub fn plain_post(&self) -> Result<Composed, NoPost> {
        let outline = match self.rules.format {
            Format::Thread => thread::choose(self),
            Format::Long => long::choose(self),
        };
        let is_split = |quote: &Candidate| {
            self.rules.format == Format::Thread && quote.length > self.rules.network.part
        };
        let opener = outline.findings.first().map(|finding| finding.quote);
        let flaw =
            opener.and_then(|quote| quote.flaw.or(is_split(quote).then_some(Flaw::Overlong)));
        let weakness = flaw.map(|flaw| format!("no Quotable makes a good opener: the best {flaw}"));
        self.checked(self.lay_out(&outline), weakness)
    }

    /// A later post: the strongest unused finding, with the paper's title and link. One with a
    /// small flaw comes only after the others, and needs approval.
    pub fn single_finding(&self) -> Result<Composed, NoPost> {
        let network = &self.rules.network;
        let fitting = self.candidates.iter().filter(|quote| quote.length <= network.part);
        let passable =
            fitting.filter(|quote| quote.flaw.is_none_or(|flaw| flaw >= Flaw::Abbreviation));
        let (strong, flawed): (Vec<_>, Vec<_>) = passable.partition(|quote| quote.flaw.is_none());
        let ranked = rank::ranked(if strong.is_empty() { flawed } else { strong }, MOST_QUOTES);
        let mut endings = self.sign_offs(false);
        // The title tells a stranger what the finding is about, so it is not given up for room.
        endings.truncate(self.titles().len().max(1));
        let in_one = |quote: &'_ Candidate| {
            let sourced = quote.source.iter().map(|line| format!("{}\n\n{line}", quote.text));
            let bodies: Vec<String> = sourced.chain([quote.text.clone()]).collect();
            let whole = |body: &String| {
                endings.iter().map(|end| format!("{body}\n\n{end}")).collect::<Vec<_>>()
            };
            bodies.iter().flat_map(whole).find(|text| network.fits(text))
        };
        // The link goes in a reply only when no good finding leaves room for it.
        let single = ranked.iter().find_map(|quote| Some((*quote, vec![in_one(quote)?])));
        let (quote, parts) = match (single, ranked.first()) {
            (Some(single), _) => single,
            (None, Some(&quote)) => (quote, thread::parts(self, &Outline::plain(&[quote]))),
            (None, None) => return Err(NoPost::NoFinding),
        };
        let quotes = vec![quote.quote.clone()];
        let weakness = quote.flaw.map(|flaw| format!("the best unused Quotable {flaw}"));
        self.checked(Post { format: Format::Thread, parts, quotes, prose: Vec::new() }, weakness)
    }

    fn checked(&self, post: Post, weakness: Option<String>) -> Result<Composed, NoPost> {
        let Rules { network, blocklist, .. } = &self.rules;
        check::form(&post, network, blocklist).map_err(NoPost::Refused)?;
        Ok(Composed { caution: post.side_effect(network).or(weakness), post })
    }

    fn lay_out(&self, outline: &Outline) -> Post {
        let parts = match self.rules.format {
            Format::Thread => thread::parts(self, outline),
            Format::Long => vec![long::text(self, outline)],
        };
        let lead_ins = outline.findings.iter().filter_map(|finding| finding.lead_in.as_ref());
        Post {
            format: self.rules.format,
            parts,
            quotes: outline.findings.iter().map(|finding| finding.quote.quote.clone()).collect(),
            prose: outline.hook.iter().chain(lead_ins).chain(&outline.close).cloned().collect(),
        }
    }

    /// The title, then the part of it before a colon: those that are safe to post.
    fn titles(&self) -> Vec<&str> {
        let title = self.paper.title.as_str();
        let short = title.split_once(": ").map(|(head, _)| head);
        [Some(title), short]
            .into_iter()
            .flatten()
            .filter(|title| self.rules.is_safe(title))
            .collect()
    }

    /// Ways to say, under the opening Quotable, which paper this is; the fullest first.
    fn credits(&self) -> Vec<String> {
        self.titles().into_iter().map(|title| format!("From {}", quoted(title))).collect()
    }

    /// Ways to end the post, the fullest first. The subtitle stands in for a written close.
    fn sign_offs(&self, with_subtitle: bool) -> Vec<String> {
        let subtitle =
            self.paper.subtitle.as_deref().filter(|text| with_subtitle && self.rules.is_safe(text));
        let mut names: Vec<String> = self.titles().into_iter().map(String::from).collect();
        if let (Some(title), Some(subtitle)) = (names.first(), subtitle) {
            names.insert(0, format!("{title}\n\n{subtitle}"));
        }
        let names = names.into_iter();
        match &self.rules.link {
            Some(link) => names
                .map(|name| format!("Full paper: {name}\n{link}"))
                .chain([format!("Full paper: {link}")])
                .collect(),
            None => names.map(|name| format!("From the paper: {name}")).collect(),
        }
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
