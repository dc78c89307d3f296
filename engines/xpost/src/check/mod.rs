//! The checks that need no model, in the order that they run: length, blocklist, faithful text.

pub mod blocklist;

use substrate::artifact::Paper;
use substrate::pattern;
use substrate::text::{self, Source};

use crate::network::Network;
use crate::post::{Format, Post};
use blocklist::Blocklist;

/// Why a post is refused. Each reason is a clause fit for the log and for the writer.
pub type Reasons = Vec<String>;

/// The longest thread that every publisher takes.
const MOST_PARTS: usize = 25;

/// Checks the length of each part, then the blocklist.
pub fn form(post: &Post, network: &Network, blocklist: &Blocklist) -> Result<(), Reasons> {
    within(post, network, post.format.limit(network))?;
    none_of(post.parts.iter().filter_map(|part| blocklist.find(part)))
}

/// Checks only what the network itself would refuse.
pub fn limits(post: &Post, network: &Network) -> Result<(), Reasons> {
    let long = network.long.filter(|_| post.format == Format::Long);
    within(post, network, long.unwrap_or(network.part))
}

fn within(post: &Post, network: &Network, limit: usize) -> Result<(), Reasons> {
    let (parts, most) = (post.parts.len(), if network.has_threads { MOST_PARTS } else { 1 });
    if !(1..=most).contains(&parts) {
        return Err(vec![format!(
            "it has {parts} parts, and {} takes at most {most}",
            network.name
        )]);
    }
    none_of((1..).zip(&post.parts).filter_map(|(number, part)| {
        let fault = network.fault(part, limit)?;
        let start: String = part.chars().take_while(|c| !c.is_control()).take(30).collect();
        Some(format!("part {number} (“{start}…”) {fault}"))
    }))
}

/// Refuses what a model must not add: links, mentions, hashtags and markup.
pub fn written(prose: &[String], network: &Network) -> Result<(), Reasons> {
    none_of(prose.iter().filter_map(|text| {
        let markup = pattern!(r"\*\*|`|\[\^|\]\(|</?[a-z]+>|(^|\s)#[A-Za-z ]").is_match(text);
        let found =
            network.side_effect(text).or_else(|| markup.then(|| "markup or a hashtag".into()))?;
        Some(format!("“{text}” holds {found}"))
    }))
}

/// Runs the faithful-text check on each sentence of `prose`.
pub fn faithful(prose: &[String], source: &Source) -> Result<(), Reasons> {
    none_of(prose.iter().flat_map(|text| {
        source.check_all(text).into_iter().flat_map(move |(range, check)| {
            let sentence = text.get(range).unwrap_or(text);
            check.findings.into_iter().map(move |finding| format!("in “{sentence}”, {finding}"))
        })
    }))
}

/// What a post says that this version of its paper does not, if anything.
pub fn drift(post: &Post, paper: &Paper) -> Option<String> {
    if let Some(quote) = post.quotes.iter().find(|quote| !paper.contains_quotable(quote)) {
        return Some(format!("the paper no longer has the Quotable “{quote}”"));
    }
    if post.prose.is_empty() {
        return None;
    }
    // Hedges are judged against the closest passage, which an unrelated edit can change.
    let source = whole(paper);
    let checks = post.prose.iter().flat_map(|prose| source.check_all(prose));
    checks.flat_map(|(_, check)| check.findings).find_map(|finding| match finding {
        text::Finding::Number(lost)
        | text::Finding::Name(lost)
        | text::Finding::Quotation(lost) => {
            Some(format!("the paper no longer has “{lost}”, which the post uses"))
        }
        text::Finding::DroppedHedge(_) | text::Finding::ReversedNegation(_) => None,
    })
}

/// A person's edit, as a post.
pub struct Edited {
    pub post: Post,
    /// What the checks hold against it, beside the network's limits. The owner may overrule these.
    pub objections: Reasons,
}

/// Turns a person's edit of `before` into a post, and runs the same checks.
///
/// Lines that they left alone, the paper's link and whole Quotables stand. The rest is prose.
pub fn edited(
    before: &Post,
    parts: Vec<String>,
    paper: &Paper,
    link: Option<&str>,
    network: &Network,
    blocklist: &Blocklist,
) -> Edited {
    let joined = parts.join("\n").replace(" …\n… ", " ");
    let quotables = paper.quotables.iter().map(|quotable| &quotable.text);
    let quotes: Vec<String> =
        quotables.filter(|quote| text::contains_folded(&joined, quote)).cloned().collect();
    let kept = before.parts.join("\n").replace(" …\n… ", " ");
    let mut prose: Vec<String> = Vec::new();
    for line in joined.lines().filter(|line| !kept.lines().any(|old| old == *line)) {
        let rest = quotes
            .iter()
            .map(String::as_str)
            .chain(link)
            .fold(line.to_string(), |rest, known| rest.replace(known, "\n"));
        prose.extend(
            rest.lines()
                .map(str::trim)
                .filter(|text| text.contains(char::is_alphanumeric))
                .map(String::from),
        );
    }
    let mut post = Post { format: before.format, parts, quotes, prose };
    let source = whole(paper);
    let is_marked = !post.quotes.is_empty() || link.is_some_and(|link| joined.contains(link));
    let unmarked = "it needs the paper's link or one whole Quotable, by which a post is recognised";
    let checks = [
        form(&post, network, blocklist),
        none_of((!is_marked).then(|| unmarked.into()).into_iter()),
        faithful(&post.prose, &source).and_then(|()| uncut(before, &post)),
    ];
    let mut objections: Reasons = checks.into_iter().filter_map(Result::err).flatten().collect();
    // A line that was left alone may have lost its backing since.
    let outdated = |quote: &&String| joined.contains(*quote) && !paper.contains_quotable(quote);
    let outdated = before.quotes.iter().filter(outdated);
    objections
        .extend(outdated.map(|quote| format!("the paper no longer has the Quotable “{quote}”")));
    // What the paper never backed cannot drift from it.
    post.prose.retain(|line| faithful(std::slice::from_ref(line), &source).is_ok());
    post.prose.extend(before.prose.iter().filter(|old| joined.contains(old.as_str())).cloned());
    Edited { post, objections }
}

/// Refuses new prose that is a dropped Quotable with a few words changed.
fn uncut(before: &Post, after: &Post) -> Result<(), Reasons> {
    let prose = text::terms(&after.prose.join(" "));
    let mostly_kept = |quote: &&String| {
        let terms = text::terms(quote);
        let pairs = terms.windows(2);
        pairs.filter(|pair| prose.windows(2).any(|other| other == *pair)).count() * 2 > terms.len()
    };
    let dropped = before.quotes.iter().filter(|quote| !after.quotes.contains(quote));
    none_of(dropped.filter(mostly_kept).map(|quote| {
        format!("the Quotable “{quote}” is cut or reworded; keep it whole, or take it out")
    }))
}

fn whole(paper: &Paper) -> Source {
    let subtitle = paper.subtitle.as_deref().unwrap_or("");
    let sources = paper.references.iter().filter_map(|reference| reference.source.as_deref());
    let sources = sources.collect::<Vec<_>>().join("; ");
    Source::new(&format!("{}\n\n{subtitle}\n\nSources: {sources}\n\n{}", paper.title, paper.body()))
}

fn none_of(reasons: impl Iterator<Item = String>) -> Result<(), Reasons> {
    let reasons: Reasons = reasons.collect();
    if reasons.is_empty() { Ok(()) } else { Err(reasons) }
}
