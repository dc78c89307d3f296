//! `demo`: all seven engines on a little material, and one page of what they made.

mod acts;
mod exhibit;
mod markdown;
mod outcome;
mod page;
mod settings;
mod stage;
mod terminal;
#[cfg(test)]
mod tests;

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result, bail, ensure};

use crate::{
    programs::{self, ESPEAK, FFMPEG, GIT},
    workspace::{self, Profile},
};
pub use {
    acts::ACTS,
    outcome::{Ending, Outcome},
    settings::Settings,
    stage::Stage,
};

/// The engines' exit code for work that has to wait.
const WAITING: u8 = 75;

#[derive(clap::Args)]
pub struct Options {
    /// Install the programs that are missing, with apt or Homebrew
    #[arg(long)]
    install: bool,
    /// A folder of your own sources, for the paper and the review
    #[arg(long, value_name = "DIR", requires = "topic")]
    sources: Option<PathBuf>,
    /// What the paper and the review are about
    #[arg(long, value_name = "TEXT")]
    topic: Option<String>,
    /// The model of every engine, such as anthropic:NAME, ollama:NAME or files
    #[arg(long, value_name = "MODEL")]
    model: Option<String>,
    /// A setting for every engine, or for one as in reel.theme=paper; repeatable. Give paths in full
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Run the engines in this folder instead of building them
    #[arg(long, value_name = "DIR")]
    bin: Option<PathBuf>,
}

/// What a demo is asked to do. An unfinished one is carried on only for the same plan.
#[derive(Debug)]
pub struct Plan {
    sources: PathBuf,
    /// `None` for the demo's own, which every one of its sources is about.
    topic: Option<String>,
    settings: Settings,
}

impl Plan {
    /// They are searched with the encoder, which is downloaded. The demo's own need no network.
    fn has_own_sources(&self) -> bool {
        self.sources.canonicalize().ok() != sample("sources").canonicalize().ok()
    }

    pub fn of_samples(settings: Settings) -> Self {
        Self { sources: sample("sources"), topic: None, settings }
    }

    fn topic(&self) -> Result<String> {
        let topic = self.topic.clone().map_or_else(|| workspace::read(&sample("topic.txt")), Ok)?;
        Ok(topic.trim().to_owned())
    }
}

fn sample(relative: &str) -> PathBuf {
    workspace::root().join("xtask/demo").join(relative)
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let model = options.model.iter().map(|model| format!("model={model}"));
    let plan = Plan {
        sources: existing(&options.sources.clone().unwrap_or_else(|| sample("sources")))?,
        topic: options.topic.clone(),
        settings: Settings::parse(model.chain(options.set.iter().cloned()))?,
    };
    ensure!(
        !plan.sources.starts_with(existing(&workspace::target()?)?.join("demo")),
        "each run empties target/demo; keep the sources elsewhere"
    );

    let needs = [GIT, FFMPEG, ESPEAK];
    if options.install {
        programs::install(&needs)?;
    }
    let shortfall = programs::shortfall(&needs);
    if let Some(shortfall) = shortfall.as_ref().filter(|_| GIT.is_missing()) {
        bail!("{shortfall}");
    }
    let binaries = match &options.bin {
        Some(folder) => existing(folder)?,
        None => workspace::build(Profile::Dev, &ACTS.map(|act| act.engine))?,
    };

    let outcomes = perform(&mut Stage::open("demo", &binaries, plan)?, print)?;
    shortfall.inspect(|shortfall| print(&format!("\nThe reel needs what is {shortfall}.\n")));
    let any = |is: fn(&Ending) -> bool| outcomes.iter().any(|outcome| is(&outcome.ending));
    Ok(if any(|ending| matches!(ending, Ending::Waiting(_))) {
        ExitCode::from(WAITING)
    } else if any(|ending| matches!(ending, Ending::Failed(_))) {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}

/// Takes each engine as far as it can go, whatever becomes of the others, and writes the page.
pub fn perform(stage: &mut Stage, say: fn(&str)) -> Result<Vec<Outcome>> {
    say(&terminal::opening(stage)?);
    let mut outcomes = Vec::new();
    for act in &ACTS {
        say(&terminal::label(act.engine));
        let outcome = stage.play(act.engine, act.play)?;
        say(&terminal::ended(stage, &outcome, &outcomes));
        outcomes.push(outcome);
    }
    let page = page::write(stage, &outcomes)?;
    let waits = outcomes.iter().any(|outcome| matches!(outcome.ending, Ending::Waiting(_)));
    if !waits {
        stage.close()?;
    }
    say(&terminal::closing(stage, &outcomes, &page, waits));
    Ok(outcomes)
}

/// Shows text at once. A closed pipe does not stop the work.
pub fn print(text: &str) {
    let mut out = io::stdout();
    let _ = out.write_all(text.as_bytes()).and_then(|()| out.flush());
}

fn existing(path: &Path) -> Result<PathBuf> {
    path.canonicalize().with_context(|| format!("cannot open {}", path.display()))
}
