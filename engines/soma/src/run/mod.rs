//! A run as it is saved, and what follows from it.
//!
//! [`start`] saves one, [`advance`] takes it through its steps, and [`record`] writes its rows
//! and its [`note`]. The [`report`] is a function of the saved run alone.

pub mod advance;
pub mod agents;
mod note;
mod reading;
mod record;
pub mod redo;
pub mod report;
pub mod start;

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};
use substrate::{Error, Result, Stamp, Versioned, View};

use crate::{
    agent::{Agent, CALLS, Miss},
    checks::{self, Checker, Problems, drift},
    config::{Config, Platforms},
    platform::{Platform, Scores},
    reply::{self, Finding, Hooks, Post, Posts},
    source::{self, Source},
    text::clip,
    trend::Trend,
    vault::House,
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Run {
    pub id: String,
    pub started: Stamp,
    pub trend: Trend,
    /// Unset for the vault in the state folder.
    pub vault: Option<PathBuf>,
    pub sources: Vec<Source>,
    pub house: House,
    #[serde(default)]
    pub platforms: Platforms,
    /// How often a tick has resumed it after finding that the service answers.
    #[serde(default)]
    healed: u32,
    /// Set while one of its posts is written again.
    #[serde(skip)]
    wish: Option<Wish>,
    /// Of TI, HW and CR.
    turns: [Turn; 3],
    /// Set once the winners-log has had its turn.
    winners: Option<Vec<Platform>>,
}

/// What the owner wants of a post.
#[derive(Debug, Clone)]
struct Wish {
    words: String,
    /// As it stands in the note. There is none if the run left that platform out.
    post: Option<Post>,
}

/// One agent's part of a run.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Turn {
    pub misses: Vec<Miss>,
    /// A first reply with problems, kept in case the second is no better.
    pub draft: Option<Answer>,
    answer: Option<Answer>,
    pub scorer_misses: Vec<Miss>,
    /// Unset until scoring is over; empty if it gave nothing.
    scores: Option<Scores>,
    /// The scorer's word on each platform.
    #[serde(default)]
    reasons: BTreeMap<Platform, String>,
    /// The last row that this turn wrote to its evo-log.
    row: Option<Row>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Answer {
    pub text: String,
    author: Author,
    problems: Problems,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Author {
    BuiltIn,
    AgentStudio,
    /// It came inside the previous agent's reply.
    Chain,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Row {
    Failure,
    Result,
}

impl Versioned for Run {
    const VERSION: u32 = 1;
}

/// The ended runs whose sources are kept for `redo`.
const KEPT: usize = 100;
/// A run that fails this often while its service answers other calls is at fault itself.
const MOST_HEALED: u32 = 3;

impl Turn {
    fn has_failed(&self) -> bool {
        self.answer.is_none() && self.misses.len() >= CALLS
    }

    fn was_retried(&self) -> bool {
        !self.misses.is_empty()
    }
}

impl Run {
    pub fn path(id: &str) -> String {
        format!("runs/{id}.json")
    }

    fn kept_path(id: &str) -> String {
        format!("finished/{id}.json")
    }

    /// `id` must be one that the queue lists.
    pub fn load(cx: &View, id: &str) -> Result<Self> {
        cx.load_at(Self::path(id))?.ok_or_else(|| {
            Error::attention(format!("{} is missing", cx.dir().join(Self::path(id)).display()))
                .hint(format!("restore it, or run `soma cancel {id}`"))
        })
    }

    pub fn turn(&self, agent: Agent) -> &Turn {
        &self.turns[agent as usize]
    }

    fn turn_mut(&mut self, agent: Agent) -> &mut Turn {
        &mut self.turns[agent as usize]
    }

    /// Empty until the agent has answered.
    pub fn reply(&self, agent: Agent) -> &str {
        self.turn(agent).answer.as_ref().map_or("", |answer| &answer.text)
    }

    /// Those of a reply that are for this run's platforms.
    fn hooks_in(&self, reply: &str) -> Hooks {
        self.only_ours(reply::hooks(reply))
    }

    fn posts_in(&self, reply: &str) -> Posts {
        self.only_ours(reply::posts(reply))
    }

    /// The scores that a reply gives itself.
    fn scores_in(&self, agent: Agent, reply: &str) -> Option<Scores> {
        Some(Scores(self.only_ours(reply::scores(agent, reply)?.0))).filter(|it| !it.is_empty())
    }

    fn only_ours<T>(&self, mut each: BTreeMap<Platform, T>) -> BTreeMap<Platform, T> {
        each.retain(|platform, _| self.platforms.0.contains(platform));
        each
    }

    fn hooks(&self) -> Hooks {
        self.hooks_in(self.reply(Agent::Hw))
    }

    fn posts(&self) -> Posts {
        self.posts_in(self.reply(Agent::Cr))
    }

    /// As `4/5`.
    fn share(&self, written: usize) -> String {
        format!("{written}/{}", self.platforms.0.len())
    }

    fn checker<'a>(&self, config: &'a Config) -> Checker<'a> {
        Checker::new(
            self.evidence(),
            &self.started.day(),
            &config.banned_phrases,
            &self.platforms.0,
        )
    }

    pub fn problems(&self, agent: Agent) -> Problems {
        self.turn(agent).answer.as_ref().map(|answer| answer.problems.clone()).unwrap_or_default()
    }

    fn scores(&self, agent: Agent) -> Scores {
        self.turn(agent).scores.clone().unwrap_or_default()
    }

    /// The agent that used both its calls in vain, and why its last one failed.
    fn failure(&self) -> Option<(Agent, &Miss)> {
        let agent = Agent::ALL.into_iter().find(|agent| self.turn(*agent).has_failed())?;
        Some((agent, self.turn(agent).misses.last()?))
    }

    /// The agent whose service failed, if that is why the run did.
    pub fn struck_by_outage(&self) -> Option<Agent> {
        let (agent, miss) = self.failure()?;
        (miss.kind.is_the_services() && self.healed < MOST_HEALED).then_some(agent)
    }

    /// An agent that is not told the date misjudges what is fresh.
    pub fn dated(&self, message: &str) -> String {
        format!("Today is {}. {message}", self.started.day())
    }

    /// Whether TI is an outside agent, which may know more than it was given.
    pub fn searched(&self) -> bool {
        self.turn(Agent::Ti)
            .answer
            .as_ref()
            .is_some_and(|answer| answer.author == Author::AgentStudio)
    }

    /// All the text that a statistic may come from.
    fn evidence(&self) -> String {
        let mut texts = vec![self.trend.text.clone()];
        for Source { title, url, published, text, .. } in &self.sources {
            let day = published.map(Stamp::day).unwrap_or_default();
            texts
                .push(format!("{title} ; {day} ; {} ; {text}", url.as_deref().unwrap_or_default()));
        }
        texts.extend(self.wish.as_ref().map(|wish| wish.words.clone()));
        texts.extend(self.searched().then(|| reply::research_in(self.reply(Agent::Ti))));
        texts.join(" ;\n\n")
    }

    /// What TI found, with no more stars than a built-in TI's sources can bear.
    fn finding(&self) -> Finding {
        let mut finding = Finding::read(self.reply(Agent::Ti));
        if !self.searched() {
            finding.stars =
                finding.stars.map(|said| said.min(source::stars(&self.sources, self.started)));
        }
        finding
    }

    /// The trend's name in every row.
    fn title(&self) -> String {
        clip(&self.finding().title.unwrap_or_else(|| self.trend.text.clone()), 300).to_owned()
    }

    fn confidence(&self) -> String {
        self.finding().stars.map_or("n/a".to_owned(), |stars| "⭐".repeat(stars.into()))
    }

    fn angle(&self) -> String {
        self.finding().angle.unwrap_or("n/a".to_owned())
    }

    /// The words that TI's title shares with the input, if too few. A bare link may have a path
    /// that says nothing, so its page's title can vouch for it.
    fn drift(&self) -> Option<usize> {
        let title = self.title();
        let page = self
            .sources
            .first()
            .filter(|page| self.trend.is_only_links() && !page.title.is_empty());
        let is_vouched = page.is_some_and(|page| drift::between(&page.title, &title).is_none());
        drift::between(&self.trend.whole(), &title).filter(|_| !is_vouched)
    }

    fn is_tainted(&self, agent: Agent) -> bool {
        !self.problems(agent).violations.is_empty()
    }

    /// The flags field of HW's or CR's row.
    fn flags(&self, agent: Agent) -> String {
        let (unscored, tainted) = (self.scores(agent).is_empty(), self.is_tainted(agent));
        let flags: &[_] = if agent == Agent::Hw {
            let single = checks::is_single_hook(&self.hooks());
            &[(unscored, "UNSCORED"), (single, "SINGLE_HOOK_BUG"), (tainted, "QUALITY_VIOLATION")]
        } else {
            &[
                (unscored || !self.problems(agent).faults.is_empty(), "WARN"),
                (tainted, "QUALITY_VIOLATIONS"),
            ]
        };
        let raised: Vec<_> = flags.iter().filter(|(is, _)| *is).map(|(_, flag)| *flag).collect();
        if raised.is_empty() { "none".to_owned() } else { raised.join(", ") }
    }

    fn degraded(&self) -> Vec<String> {
        self.scores(Agent::Hw).degraded_in(&self.scores(Agent::Cr))
    }

    /// The notes field of CR's row.
    fn notes(&self) -> String {
        let problems = self.problems(Agent::Cr);
        let fallen: Vec<_> =
            self.degraded().iter().map(|fall| format!("score fell on {fall}")).collect();
        let mut notes = problems.all();
        notes.extend(self.scores(Agent::Cr).is_empty().then_some("no scores"));
        notes.extend(fallen.iter().map(String::as_str));
        match notes.as_slice() {
            [] => "✅ CLEAN RUN".to_owned(),
            [first, second, _, _, ..] => format!("{first}; {second}; and {} more", notes.len() - 2),
            _ => notes.join("; "),
        }
    }
}
