//! The smallest engine that reads papers. The tests of committed papers run it.

use std::{process::ExitCode, time::Duration};

use substrate::{
    Context, Engine, Locked, NoFlags, Pick, Profile, Reply, Report, Result, Status, View, papers,
};

fn main() -> ExitCode {
    substrate::main::<Reader>()
}

struct Reader(Config);

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Config {
    /// It keeps its reason for being idle.
    #[serde(default)]
    remembers: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the papers
    Papers,
    /// Print a paper's Quotables
    Show { slug: String },
}

impl Engine for Reader {
    const PROFILE: Profile =
        Profile::new("reader", "Names the eligible papers", Duration::from_secs(300)).papers();
    type Config = Config;
    type Flags = NoFlags;
    type InitFlags = NoFlags;
    type Command = Command;
    type Work = String;

    fn new(config: Config, _: NoFlags) -> Result<Self> {
        Ok(Self(config))
    }

    fn pick(&self, cx: &View) -> Result<Pick<String>> {
        if let Some(reason) = cx.still_idle(0) {
            return Ok(Pick::Idle(reason));
        }
        let Some(shelf) = cx.papers()? else { return Ok(Pick::Idle(papers::no_repo(cx))) };
        let slugs: Vec<_> = shelf.eligible().map(|entry| entry.slug.as_str()).collect();
        let reason = format!("eligible: [{}]", slugs.join(" "));
        if self.0.remembers {
            cx.save_idle(0, &reason);
        }
        Ok(Pick::Idle(reason))
    }

    fn work(&self, _: &Locked<'_>, work: String) -> Result<Report> {
        Ok(Report::idle(work))
    }

    fn command(&self, cx: &Context, command: Command) -> Result<Reply> {
        let shelf = cx.require_papers()?;
        match command {
            Command::Papers => Ok(shelf.reply(|_| None)),
            Command::Show { slug } => {
                let paper = shelf.load(shelf.require(&slug)?)?;
                let texts: Vec<_> = paper.quotables.into_iter().map(|item| item.text).collect();
                Reply::new(texts.join("\n"), &texts)
            }
        }
    }

    fn status(&self, cx: &View) -> Result<Status> {
        let mut status = Status::new(0);
        for problem in cx.papers()?.map(papers::Shelf::problems).unwrap_or_default() {
            status.fault(&problem.subject, &problem);
        }
        Ok(status)
    }
}
