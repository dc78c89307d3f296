//! The smallest engine with a queue and steps. The tests of the tick contract run it.

use std::{process::ExitCode, time::Duration};

use serde::{Deserialize, Serialize};
use substrate::{
    Check, CommandLine, Context, Engine, ErrorKind, Event, LiveCheck, Locked, NoFlags, Pick,
    Profile, Reply, Report, Result, Status, Stored, Versioned, View,
};

fn main() -> ExitCode {
    substrate::main::<Probe>()
}

struct Probe(Config);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Config {
    /// Run at each step. Exit code 75 is an outage, and any other failure is the item's.
    step: Option<CommandLine>,
    /// The name of a secret that the work needs.
    key: Option<String>,
    out: Output,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Output {
    folder: std::path::PathBuf,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Queue an item
    Add { item: String },
    /// Give an item its attempts back
    Retry { item: String },
}

#[derive(Default, Serialize, Deserialize)]
struct Queue {
    items: Vec<Item>,
}

#[derive(Serialize, Deserialize)]
struct Item {
    name: String,
    steps_done: u32,
}

impl Versioned for Queue {
    const VERSION: u32 = 1;
}

impl Stored for Queue {
    const FILE: &'static str = "queue.json";
}

const STEPS: u32 = 2;

impl Engine for Probe {
    const PROFILE: Profile =
        Profile::new("probe", "Works through a queue", Duration::from_secs(300))
            .config_template("# Where finished items go.\n# out.folder = \"done\"")
            .path_keys(&["out.folder"]);
    type Config = Config;
    type Flags = NoFlags;
    type InitFlags = NoFlags;
    type Command = Command;
    type Work = Finish;

    fn new(config: Config, _: NoFlags) -> Result<Self> {
        Ok(Self(config))
    }

    fn pick(&self, cx: &View) -> Result<Pick<Finish>> {
        let set_aside = cx.set_aside()?;
        let mut items = cx.load::<Queue>()?.items.into_iter();
        Ok(match items.find(|item| set_aside.reason(&item.name, "").is_none()) {
            Some(item) => Pick::Work(Finish(item)),
            None => Pick::Idle("nothing is queued; run `probe add ITEM`".to_owned()),
        })
    }

    fn work(&self, cx: &Locked<'_>, Finish(item): Finish) -> Result<Report> {
        cx.check_clock()?;
        let output = cx.dir().join(&self.0.out.folder).join(&item.name).with_extension("txt");
        for step in item.steps_done + 1..=STEPS {
            cx.checkpoint()?;
            cx.attempt(&item.name, "", || {
                self.run_step(cx, &item.name)?;
                cx.update(|change| {
                    let mut queue: Queue = change.load()?;
                    queue
                        .items
                        .iter_mut()
                        .filter(|i| i.name == item.name)
                        .for_each(|i| i.steps_done = step);
                    queue.items.retain(|item| item.steps_done < STEPS);
                    change.append(&output, format!("step {step}\n"));
                    change.log(Event::new("stepped", &item.name, step));
                    change.save(&queue)
                })
            })?;
        }
        Ok(Report::worked(item.name, "finished").output(output))
    }

    fn command(&self, cx: &Context, command: Command) -> Result<Reply> {
        cx.update(|change| match command {
            Command::Add { item } => {
                let mut queue: Queue = change.load()?;
                change.log(Event::new("added", &item, ""));
                queue.items.push(Item { name: item, steps_done: 0 });
                change.save(&queue)
            }
            Command::Retry { item } => change.reset_attempts(&item).map(drop),
        })?;
        Ok(Reply::done("Done."))
    }

    fn status(&self, cx: &View) -> Result<Status> {
        let (queue, set_aside) = (cx.load::<Queue>()?, cx.set_aside()?);
        let mut status = Status::new(queue.items.len());
        for Item { name, .. } in &queue.items {
            if let Some(reason) = set_aside.reason(name, "") {
                status.fault(name, format!("{reason}; run `probe retry {name}`"));
            }
        }
        Ok(status)
    }

    fn doctor(&self, cx: &View) -> Vec<Check> {
        let program = self.0.step.iter().map(|step| Check::program(&step.program));
        let key =
            self.0.key.iter().map(|key| Check::of(key, cx.require_secret(key).map(|_| "set")));
        program.chain(key).collect()
    }

    fn live_checks<'a>(&'a self, cx: &'a View) -> Vec<LiveCheck<'a>> {
        let call = || self.run_step(cx, "").map(|()| "it ran".to_owned());
        self.0.step.iter().map(|_| LiveCheck::new("step", "one run, free", call)).collect()
    }

    fn inputs(&self, cx: &View) -> Vec<std::path::PathBuf> {
        vec![cx.dir().join(Queue::FILE)]
    }
}

impl Probe {
    fn run_step(&self, cx: &View, item: &str) -> Result<()> {
        let Some(step) = &self.0.step else { return Ok(()) };
        let finished = cx.command(step).env("ITEM", item).output()?;
        match finished.ending {
            substrate::Ending::Exited(0) => Ok(()),
            substrate::Ending::Exited(75) => Err(finished.error().with_kind(ErrorKind::Outage)),
            _ => Err(finished.error().with_kind(ErrorKind::BadItem)),
        }
    }
}

struct Finish(Item);

impl std::fmt::Display for Finish {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "finish {}", self.0.name)
    }
}
