//! Composing with a model: the writer's brief, the checks on its draft, and the reviewer's verdicts.

use std::fmt::Write;

use schemars::JsonSchema;
use serde::Deserialize;
use substrate::model::{self, Prompt, Request, fence};
use substrate::text::{self, Source};
use substrate::{ErrorKind, Locked, Result};

use super::{
    Candidate, FEWEST_QUOTES, Finding, Format, MOST_QUOTES, Material, Outline, Post, long, rank,
};
use crate::check::length::{LONG_LEAST, LONG_MOST, PART, weight};
use crate::check::{self, Reasons};

pub const WRITER: &str = "writer";
pub const REVIEWER: &str = "reviewer";
/// Drafts that a paper gets before it is unpostable.
pub const ATTEMPTS: u32 = 3;

const WRITER_PROMPT: Prompt = Prompt::new("writer.md", include_str!("../../prompts/writer.md"));
const REVIEWER_PROMPT: Prompt =
    Prompt::new("reviewer.md", include_str!("../../prompts/reviewer.md"));

/// The most Quotables that the writer chooses from.
const OFFERED: usize = 30;
/// How much of the paper's opening the writer sees, in bytes.
const OPENING: usize = 5_000;
/// Tokens kept free for the reviewer's copy of the post, and for the reasons of failed attempts.
const RESERVE: usize = 1_200;

/// Asks for drafts until one passes every check. The inner error lists why each failed.
///
/// Stored replies are reused, so running this again after a kill, an outage or a wait replays the
/// attempts already made at no cost and carries on. `rejected` hears of each failed attempt.
pub fn write(
    cx: &Locked,
    material: &Material,
    mut rejected: impl FnMut(u32, &str) -> Result<()>,
) -> Result<Result<Post, String>> {
    cx.require_model(REVIEWER)?;
    let brief = Brief::new(cx, material)?;
    let mut feedback = String::new();
    let mut reasons = String::new();
    for attempt in 1..=ATTEMPTS {
        cx.checkpoint()?;
        let request = brief.request(&feedback).attempt(attempt);
        let (reply, outcome) = match usable(cx.ask::<Draft>(&request))? {
            Ok(answer) => match brief.check(&answer.value) {
                Ok(post) => (answer.text, brief.review(cx, post, attempt)?),
                Err(reasons) => (answer.text, Err(reasons)),
            },
            Err(reasons) => (String::new(), Err(reasons)),
        };
        match outcome {
            Ok(post) => return Ok(Ok(post)),
            Err(found) => {
                reasons = found.join("; ");
                rejected(attempt, &reasons)?;
                feedback = feedback_on(&reply, &found);
            }
        }
    }
    Ok(Err(format!("{ATTEMPTS} drafts were rejected, the last because {reasons}")))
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

/// The reviewer's reply.
#[derive(Deserialize, JsonSchema)]
struct Review {
    /// One entry for each claim.
    claims: Vec<Judgement>,
}

#[derive(Deserialize, JsonSchema)]
struct Judgement {
    /// The claim's number.
    id: usize,
    /// One sentence on what supports the claim, or what goes beyond the paper.
    reason: String,
    verdict: Verdict,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Ok,
    Drift,
    Invent,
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
        let how_many = match material.format {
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
            offered.iter().map(|quote| listing(material.format, quote)).collect();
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
            offered.iter().map(|quote| listing(material.format, quote)).collect();
        let shown = format!(
            "{}\n\n{}",
            fence("The paper's title and opening", &opening),
            fence("Its Quotables", &listed.join("\n\n"))
        );
        let quotes =
            offered.iter().flat_map(|quote| [Some(&quote.text), quote.sources.first()]).flatten();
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
        let outline = self.outline(draft).map_err(|reason| vec![reason])?;
        let post = self.material.lay_out(&outline);
        self.check_reach(&post)?;
        check::form(&post, self.material.blocklist)?;
        check::written(&post.prose)?;
        check::faithful(&post.prose, &self.source)?;
        Ok(post)
    }

    fn outline(&self, draft: &Draft) -> Result<Outline<'a>, String> {
        let prose = |text: &str| Some(text.trim().to_string()).filter(|text| !text.is_empty());
        if !(1..=MOST_QUOTES).contains(&draft.findings.len()) {
            return Err(format!(
                "it chooses {} Quotables, not 1 to {MOST_QUOTES}",
                draft.findings.len()
            ));
        }
        let mut findings: Vec<Finding> = Vec::new();
        for Choice { id, lead_in } in &draft.findings {
            let quote = self.offered.iter().find(|quote| quote.number == *id);
            let quote =
                quote.ok_or_else(|| format!("Quotable {id} is not one of those offered"))?;
            if findings.iter().any(|finding| finding.quote.number == *id) {
                return Err(format!("Quotable {id} is chosen twice"));
            }
            findings.push(Finding { lead_in: prose(lead_in), quote });
        }
        let hook = prose(&draft.hook).ok_or("the hook is empty")?;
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

    fn review(&self, cx: &Locked, post: Post, attempt: u32) -> Result<Result<Post, Reasons>> {
        let claims: Vec<&str> = post
            .prose
            .iter()
            .flat_map(|prose| {
                text::sentences(prose).into_iter().filter_map(|range| prose.get(range))
            })
            .collect();
        let numbered: Vec<String> =
            (1..).zip(&claims).map(|(id, claim)| format!("{id}. {claim}")).collect();
        let question = format!(
            "{}\n\n{}",
            fence("The post", &post.parts.join("\n\n---\n\n")),
            fence("The claims to judge", &numbered.join("\n"))
        );
        let request = Request::new(&self.material.paper.slug, REVIEWER, question)
            .system(cx.prompt(&REVIEWER_PROMPT, &[])?)
            .shared(&self.shown)
            .attempt(attempt);
        let answer = cx.ask_checked(&request, |review: Review| objections(&claims, &review));
        Ok(match usable(answer)? {
            Ok(answer) if answer.value.is_empty() => Ok(post),
            Ok(answer) => Err(answer.value),
            Err(reasons) => {
                Err(reasons.iter().map(|why| format!("the post is unchecked: {why}")).collect())
            }
        })
    }
}

/// What the reviewer holds against the claims. A review that skips one is no review.
fn objections(claims: &[&str], review: &Review) -> Result<Reasons, String> {
    let judged = |id: &usize| review.claims.iter().any(|judgement| judgement.id == *id);
    if let Some(id) = (1..=claims.len()).find(|id| !judged(id)) {
        return Err(format!("claim {id} has no verdict"));
    }
    let objection = |judgement: &Judgement| {
        let fault = match judgement.verdict {
            Verdict::Ok => return None,
            Verdict::Drift => "drifts from the paper",
            Verdict::Invent => "is not in the paper",
        };
        let claim = claims.get(judgement.id.wrapping_sub(1)).unwrap_or(&"a claim");
        Some(format!("the reviewer finds that “{claim}” {fault}: {}", judgement.reason))
    };
    Ok(review.claims.iter().filter_map(objection).collect())
}

/// Separates a bad reply, which uses an attempt, from every fault that does not.
fn usable<T>(answer: Result<T>) -> Result<Result<T, Reasons>> {
    match answer {
        Err(error) if error.kind() == ErrorKind::BadItem => Ok(Err(vec![error.to_string()])),
        other => other.map(Ok),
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
    let fits = |quote: &&Candidate| quote.weight <= PART;
    let enough = material.format == Format::Thread
        && material.candidates.iter().filter(fits).count() > FEWEST_QUOTES;
    rank::ranked(material.candidates.iter().filter(|quote| !enough || fits(quote)), OFFERED)
}

/// One Quotable as the writer sees it, with the figure that it needs to plan the length.
fn listing(format: Format, quote: &Candidate) -> String {
    let source = quote.sources.first();
    let taken = quote.weight + source.map_or(0, |line| weight(line) + 2);
    let note = match (format, PART.saturating_sub(taken + 2)) {
        (Format::Long, _) => format!("takes {} characters", taken + 6),
        (Format::Thread, ..30) => "no room for a lead-in".into(),
        (Format::Thread, room) => format!("room for a lead-in of {room} characters"),
    };
    let source = source.map(|line| format!("\n{line}")).unwrap_or_default();
    format!("Quotable {} ({note})\n{}{source}", quote.number, quote.text)
}

fn limits(material: &Material) -> String {
    let sign_off = material.sign_offs(false).first().map_or(0, |ending| weight(ending) + 2);
    match material.format {
        Format::Thread => format!(
            "The post is a thread. The hook is its first part: aim under 200 characters, and never \
             pass {PART}. Each finding is a part. The close shares the last part with the title and \
             link, so keep it within {} characters.",
            PART.saturating_sub(sign_off).clamp(100, 200)
        ),
        Format::Long => format!(
            "This is one long post, of which X shows the first {PART} characters before \"Show \
             more\", so the hook must fit in those. Your words and the chosen Quotables together \
             must come to at most {} characters{}.",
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
    let body = body.replace("\r\n", "\n");
    let is_prose = |block: &&str| {
        !block.starts_with(['#', '|', '>', '`', '<', '!']) && !block.starts_with("[^")
    };
    let paragraphs = body
        .split("\n\n")
        .map(str::trim)
        .take_while(|block| !opens_quotables(block))
        .filter(is_prose);
    paragraphs
        .map(text::display_text)
        .filter(|paragraph| paragraph.contains(char::is_alphabetic))
        .take_while(|paragraph| {
            size += paragraph.len();
            size <= OPENING
        })
        .collect()
}

fn opens_quotables(block: &str) -> bool {
    substrate::pattern!(r"(?i-u)^#+ *(quotable|references)").is_match(block)
}
