//! The smallest engine that uses a model. The tests of the model call run it.

use std::{process::ExitCode, time::Duration};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use substrate::model::{self, Prompt, Request, Text};
use substrate::{
    Context, Engine, Event, Locked, NoFlags, Pick, Profile, Reply, Report, Result, Status, Stored,
    Versioned, View,
};

fn main() -> ExitCode {
    substrate::main::<Asker>()
}

const BRIEF: Prompt = Prompt::new("judge.md", "Rate each aspect of {{topic}}.");

/// Has `judge` score each aspect of a topic side by side, then `writer` sum them up.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Asker {
    aspects: Vec<String>,
    sum_up: bool,
    /// Asks `writer` first, and goes on whether or not that fails.
    warm_up: bool,
    /// Its own attempt number, with which it asks once and no more.
    attempt: Option<u32>,
}

impl Default for Asker {
    fn default() -> Self {
        Self { aspects: vec!["taste".to_owned()], sum_up: false, warm_up: false, attempt: None }
    }
}

#[derive(Deserialize, JsonSchema)]
struct Rating {
    #[schemars(range(min = 1, max = 9))]
    score: u8,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Queue a topic
    Add { topic: String },
    /// Queue a topic, and ask about it afresh
    Retry { topic: String },
}

#[derive(Default, Serialize, Deserialize)]
struct Queue {
    topic: Option<String>,
}

impl Versioned for Queue {
    const VERSION: u32 = 1;
}

impl Stored for Queue {
    const FILE: &'static str = "queue.json";
}

impl Engine for Asker {
    const PROFILE: Profile =
        Profile::new("asker", "Rates topics", Duration::from_secs(300)).roles(&["judge", "writer"]);
    type Config = Self;
    type Flags = NoFlags;
    type InitFlags = NoFlags;
    type Command = Command;
    type Work = String;

    fn new(config: Self, _: NoFlags) -> Result<Self> {
        Ok(config)
    }

    fn pick(&self, cx: &View) -> Result<Pick<String>> {
        let idle = Pick::Idle("nothing is queued; run `asker add TOPIC`".to_owned());
        Ok(cx.load::<Queue>()?.topic.map_or(idle, Pick::Work))
    }

    fn work(&self, cx: &Locked<'_>, topic: String) -> Result<Report> {
        let brief = cx.prompt(&BRIEF, &[("topic", &topic)])?;
        let ask = |aspect| Request::new(&topic, "judge", aspect).system(&brief).shared("Be fair.");
        let counted =
            |request: Request| self.attempt.into_iter().fold(request, |r, n| r.attempt(n).tries(1));
        if self.warm_up {
            let _ = cx.ask::<Text>(&Request::new(&topic, "writer", "Ready?"));
        }
        let requests: Vec<_> = self.aspects.iter().map(ask).map(counted).collect();
        let scores = model::all(cx.ask_all_checked(&requests, |_, rating: Rating| {
            if rating.score == 5 { Err("5 decides nothing".to_owned()) } else { Ok(rating.score) }
        }))?;
        let mut result = format!("{:?}", scores.iter().map(|s| s.value).collect::<Vec<_>>());
        if self.sum_up {
            result = cx.ask::<Text>(&Request::new(&topic, "writer", result).no_retries())?.value.0;
        }
        let tokens = cx.spent_on(&topic)?.tokens();
        cx.update(|change| {
            change.log(Event::new("rated", &topic, format!("{result} for {tokens} tokens")));
            model::finish_calls(change, &topic)?;
            change.save(&Queue::default())
        })?;
        Ok(Report::worked(topic, result))
    }

    fn command(&self, cx: &Context, command: Command) -> Result<Reply> {
        let (Command::Add { topic } | Command::Retry { topic }) = &command;
        cx.update(|change| {
            if matches!(command, Command::Retry { .. }) {
                model::ask_afresh(change, topic)?;
            }
            change.save(&Queue { topic: Some(topic.clone()) })
        })?;
        Ok(Reply::done("Queued."))
    }

    fn status(&self, cx: &View) -> Result<Status> {
        Ok(Status::new(cx.load::<Queue>()?.topic.iter().count()))
    }
}
