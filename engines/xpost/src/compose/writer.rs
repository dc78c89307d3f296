//! Composing with a model: the writer's brief, and the checks on its draft.

use std::fmt::Write;

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::model::{self, Prompt, Request, fence};
use substrate::text::Source;
use substrate::text::prose::{Kind, Prose};
use substrate::{ErrorKind, Locked, Result};

use super::reviewer::{self, REVIEWER, Review};
use super::{
    Candidate, Composed, Finding, MOST_QUOTES, Material, NoPost, Outline, Rules, long, rank,
};
use crate::check::{self, Reasons};
use crate::post::{Format, LONG_LEAST, LONG_MOST, Post};

pub const WRITER: &str = "writer";
/// Drafts that a paper gets before it is unpostable.
pub const ATTEMPTS: u32 = 3;

const WRITER_PROMPT: Prompt = Prompt::new("writer.md", include_str!("../../prompts/writer.md"));

/// With no more Quotables than this that fit a part, a thread is offered longer ones too.
const FEWEST_QUOTES: usize = 3;
/// The most Quotables that the writer chooses from.
const OFFERED: usize = 30;
/// How much of the paper's opening the writer sees, in bytes.
const OPENING: usize = 5_000;
/// Tokens kept free for the reviewer's copy of the post, and for the reasons of failed attempts.
const RESERVE: usize = 1_200;

/// Asks for drafts until one passes every check. `controls` tests the reviewer as well.
///
/// Stored replies are reused, so running this again after a kill, an outage or a wait replays the
/// attempts already made at no cost and carries on. `rejected` is told of each failed attempt.
pub fn write(
    cx: &Locked,
    material: &Material,
    controls: bool,
    mut rejected: impl FnMut(u32, &str) -> Result<()>,
) -> Result<Result<Composed, NoPost>> {
    cx.require_model(REVIEWER)?;
    let brief = Brief::new(cx, material)?;
    let mut feedback = String::new();
    let mut reasons = Reasons::new();
    for attempt in 1..=ATTEMPTS {
        cx.checkpoint()?;
        let (reply, checked) = match cx.ask::<Draft>(&brief.request(&feedback).attempt(attempt)) {
            Ok(answer) => (answer.text, brief.check(&answer.value)),
            Err(error) if error.is_refusal() => return Ok(Err(NoPost::Declined(error))),
            // A bad reply uses an attempt; an outage does not.
            Err(error) if error.kind() == ErrorKind::BadItem => {
                (String::new(), Err(vec![error.to_string()]))
            }
            Err(error) => return Err(error),
        };
        reasons = match checked {
            Err(reasons) => reasons,
            Ok(post) => {
                let slug = &material.paper.slug;
                match reviewer::review(cx, slug, &brief.shown, &post, attempt, controls)? {
                    Review::Passed => return Ok(material.checked(post, None)),
                    Review::Untrusted(claim) => return Ok(Err(NoPost::Untrusted(claim))),
                    Review::Declined(error) => return Ok(Err(NoPost::Declined(error))),
                    Review::Failed(reasons) => reasons,
                }
            }
        };
        rejected(attempt, &reasons.join("; "))?;
        feedback = feedback_on(&reply, &reasons);
    }
    Ok(Err(NoPost::Rejected(reasons)))
}

/// The writer's reply.
#[derive(Deserialize, JsonSchema)]
struct Draft {
    /// The opening words of the post.
    hook: String,
    /// The chosen Quotables, in the order that they will appear.
    findings: Vec<Choice>,
    /// The last sentence, shown above the paper's title and link.
    close: String,
}

#[derive(Deserialize, JsonSchema)]
struct Choice {
    /// The Quotable's number.
    id: usize,
    /// One short sentence shown above it, or "" for none.
    lead_in: String,
}

/// What the writer is shown. Its prose is checked against this and no more: in a whole paper,
/// almost any rounded number occurs somewhere.
struct Brief<'a> {
    material: &'a Material<'a>,
    offered: Vec<&'a Candidate>,
    system: String,
    shown: String,
    source: Source,
    left_out: Option<String>,
}

impl<'a> Brief<'a> {
    fn new(cx: &Locked, material: &'a Material) -> Result<Self> {
        let paper = material.paper;
        let how_many = match material.rules.format {
            Format::Thread if material.rules.sequels.is_some() => {
                "Choose about three, since the others will be posted singly later."
            }
            Format::Thread => "Four or five strong ones beat seven, which is the most allowed.",
            Format::Long => "Choose as many as the length needs, and at most seven.",
        };
        let system =
            cx.prompt(&WRITER_PROMPT, &[("how_many", how_many), ("limits", &limits(material))])?;
        let heading = [Some(&paper.title), paper.subtitle.as_ref()].into_iter().flatten().cloned();
        let heading = heading.collect::<Vec<_>>().join("\n\n");

        let mut offered = offer(material);
        let opening = opening(paper.body());
        let room = cx.room(&base_request(material, &system, &heading))?.saturating_sub(RESERVE);
        let listed: Vec<String> =
            offered.iter().map(|quote| listing(&material.rules, quote)).collect();
        let fit = model::fit(listed.iter().chain(&opening), room);
        let count = offered.len();
        offered = offered
            .into_iter()
            .enumerate()
            .filter(|(at, _)| *at == 0 || fit.kept.contains(at))
            .map(|(_, quote)| quote)
            .collect();
        offered.sort_by_key(|quote| quote.number);
        let opening = opening.iter().enumerate().filter(|(at, _)| fit.kept.contains(&(at + count)));
        let opening =
            opening.fold(heading, |text, (_, paragraph)| format!("{text}\n\n{paragraph}"));

        let listed: Vec<String> =
            offered.iter().map(|quote| listing(&material.rules, quote)).collect();
        let shown = format!(
            "{}\n\n{}",
            fence("The paper's title and opening", &opening),
            fence("Its Quotables", &listed.join("\n\n"))
        );
        let quotes =
            offered.iter().flat_map(|quote| [Some(&quote.text), quote.source.as_ref()]).flatten();
        let source = Source::new(&quotes.fold(opening, |text, quote| format!("{text}\n\n{quote}")));
        Ok(Self { material, offered, system, shown, source, left_out: fit.note() })
    }

    fn request(&self, feedback: &str) -> Request {
        let request =
            base_request(self.material, &self.system, &format!("Write the post.{feedback}"));
        let request = request.shared(&self.shown);
        match &self.left_out {
            Some(note) => request.left_out(note),
            None => request,
        }
    }

    /// Builds the post and runs the checks that need no model.
    fn check(&self, draft: &Draft) -> Result<Post, Reasons> {
        let Rules { network, blocklist, .. } = &self.material.rules;
        let post = self.material.lay_out(&self.outline(draft)?);
        self.check_reach(&post)?;
        check::form(&post, network, blocklist)?;
        check::written(&post.prose, network)?;
        check::faithful(&post.prose, &self.source)?;
        Ok(post)
    }

    fn outline(&self, draft: &Draft) -> Result<Outline<'a>, Reasons> {
        let prose = |text: &str| Some(text.trim().to_string()).filter(|text| !text.is_empty());
        if !(1..=MOST_QUOTES).contains(&draft.findings.len()) {
            let chosen = draft.findings.len();
            return Err(vec![format!("it chooses {chosen} Quotables, not 1 to {MOST_QUOTES}")]);
        }
        let mut findings: Vec<Finding> = Vec::new();
        for Choice { id, lead_in } in &draft.findings {
            let quote = self.offered.iter().find(|quote| quote.number == *id);
            let quote =
                quote.ok_or_else(|| vec![format!("Quotable {id} is not one of those offered")])?;
            if findings.iter().any(|finding| finding.quote.number == *id) {
                return Err(vec![format!("Quotable {id} is chosen twice")]);
            }
            findings.push(Finding { lead_in: prose(lead_in), quote });
        }
        let hook = prose(&draft.hook).ok_or_else(|| vec!["the hook is empty".to_owned()])?;
        Ok(Outline { hook: Some(hook), findings, close: prose(&draft.close) })
    }

    /// A long post may be short only if the paper's Quotables cannot fill one.
    fn check_reach(&self, post: &Post) -> Result<(), Reasons> {
        let characters = post.parts.concat().chars().count();
        if post.format == Format::Long && characters < LONG_LEAST && can_fill_long(self.material) {
            return Err(vec![format!(
                "the post has {characters} characters and needs {LONG_LEAST}: choose more or longer Quotables"
            )]);
        }
        Ok(())
    }
}

fn base_request(material: &Material, system: &str, text: &str) -> Request {
    Request::new(&material.paper.slug, WRITER, text).system(system).tries(1)
}

fn feedback_on(reply: &str, reasons: &[String]) -> String {
    let mut text =
        String::from("\n\nYour last draft was rejected. Fix every fault, and keep what was good.");
    if !reply.is_empty() {
        let _ = write!(text, "\n\n{}", fence("Your last draft", reply));
    }
    let _ = write!(text, "\n\n{}", fence("The faults", &reasons.join("\n")));
    text
}

/// The Quotables to choose from, the strongest first. A thread gets long ones only if few fit.
fn offer<'a>(material: &'a Material) -> Vec<&'a Candidate> {
    let Rules { network, format, .. } = &material.rules;
    let fits = |quote: &&Candidate| quote.length <= network.part;
    let enough = *format == Format::Thread
        && material.candidates.iter().filter(fits).count() > FEWEST_QUOTES;
    rank::ranked(material.candidates.iter().filter(|quote| !enough || fits(quote)), OFFERED)
}

/// One Quotable as the writer sees it, with the figure that it needs to plan the length.
fn listing(Rules { network, format, .. }: &Rules, quote: &Candidate) -> String {
    let source = quote.source.as_ref();
    let taken = quote.length + source.map_or(0, |line| network.length(line) + 2);
    let note = match (format, network.part.saturating_sub(taken + 2)) {
        (Format::Long, _) => format!("takes {} characters", taken + 6),
        (Format::Thread, ..30) => "no room for a lead-in".into(),
        (Format::Thread, room) => format!("room for a lead-in of {room} characters"),
    };
    let source = source.map(|line| format!("\n{line}")).unwrap_or_default();
    format!("Quotable {} ({note})\n{}{source}", quote.number, quote.text)
}

fn limits(material: &Material) -> String {
    let Rules { network, format, .. } = &material.rules;
    let sign_off = material.sign_offs(false).first().map_or(0, |end| network.length(end) + 2);
    match format {
        Format::Thread => format!(
            "The post is a thread. The hook is its first part: aim under 200 characters, and never \
             pass {}. Each finding is a part. The close shares the last part with the title and \
             link, so keep it within {} characters.",
            network.part,
            network.part.saturating_sub(sign_off).clamp(60, 200)
        ),
        Format::Long => format!(
            "This is one long post, of which {} shows the first {} characters before \"Show \
             more\", so the hook must fit in those. Your words and the chosen Quotables together \
             must come to at most {} characters{}.",
            network.name,
            long::ABOVE_THE_FOLD,
            LONG_MOST.saturating_sub(sign_off + 30),
            match can_fill_long(material) {
                true => format!(", and at least {}", LONG_LEAST.saturating_sub(sign_off) + 50),
                false => "; the paper has few Quotables, so do not pad".into(),
            }
        ),
    }
}

fn can_fill_long(material: &Material) -> bool {
    long::text(material, &long::choose(material)).chars().count() >= LONG_LEAST
}

/// The paper's first paragraphs of prose, where its summary is.
fn opening(body: &str) -> Vec<String> {
    let mut size = 0;
    let blocks = Prose::markdown(body).blocks.into_iter().take_while(|block| {
        let heading = matches!(block.kind, Kind::Heading(_)).then(|| block.text.to_lowercase());
        !heading.is_some_and(|text| text.starts_with("quotable") || text.starts_with("references"))
    });
    let prose = blocks.filter(|block| block.is_prose() && !block.quoted).map(|block| block.text);
    let within = |paragraph: &String| {
        size += paragraph.len();
        size <= OPENING
    };
    prose.take_while(within).collect()
}
