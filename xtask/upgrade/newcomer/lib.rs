//! Writes a digest of each committed paper. Every item of this library is internal.

use std::{fmt, num::NonZeroUsize, time::Duration};

use serde::{Deserialize, Serialize};
use substrate::{
    Context, Engine, Event, Locked, NoFlags, Pick, Profile, Reply, Report, Result, Status, Stored,
    Versioned, View,
    artifact::{Fingerprint, Paper},
    papers::{Entry, Shelf},
};

const NAME: &str = "newcomer";
const ABOUT: &str = "Writes a digest of each committed paper";
const CONFIG: &str = "\
# The most Quotables in one digest.
# quotables = 3
";

pub struct Sibling(Config);

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    quotables: NonZeroUsize,
}

impl Default for Config {
    fn default() -> Self {
        Self { quotables: NonZeroUsize::MIN.saturating_add(2) }
    }
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// List every paper, with why it is or is not eligible
    Papers,
    /// Try again a paper that was set aside
    Retry { slug: String },
}

impl Engine for Sibling {
    const PROFILE: Profile =
        Profile::new(NAME, ABOUT, Duration::from_secs(15 * 60)).config_template(CONFIG).papers();
    type Config = Config;
    type Flags = NoFlags;
    type InitFlags = NoFlags;
    type Command = Command;
    type Work = Digest;

    fn new(config: Config, _: NoFlags) -> Result<Self> {
        Ok(Self(config))
    }

    fn pick(&self, cx: &View) -> Result<Pick<Digest>> {
        let Some(shelf) = cx.papers()? else {
            return Ok(Pick::Idle(format!("no `repo` is set; run `{NAME} init --set repo=DIR`")));
        };
        let set_aside = cx.set_aside()?;
        let mut waiting = waiting(cx, shelf)?.into_iter();
        Ok(match waiting.find(|entry| set_aside.reason(&entry.slug, &entry.blob).is_none()) {
            Some(entry) => Pick::Work(Digest(entry.clone())),
            None => Pick::Idle(format!("no paper needs a digest; `{NAME} papers` says why")),
        })
    }

    fn work(&self, cx: &Locked<'_>, Digest(entry): Digest) -> Result<Report> {
        let shelf = cx.require_papers()?;
        let path = cx.dir().join("digests").join(format!("{}.md", entry.slug));
        cx.attempt(&entry.slug, &entry.blob, || {
            let text = self.compose(&shelf.load(&entry)?);
            // The file, the record of it and the log line are saved together or not at all.
            cx.update(|change| {
                let mut history: History = change.load()?;
                let (slug, fingerprint) = (entry.slug.clone(), entry.fingerprint.clone());
                history.done.push(Done { slug, fingerprint });
                change.save(&history)?;
                change.write(&path, text);
                let detail = format!("paper at {}", shelf.short_commit());
                change.log(Event::new("digested", &entry.slug, detail));
                Ok(())
            })
        })?;
        Ok(Report::worked(entry.slug, "wrote its digest").output(path))
    }

    fn command(&self, cx: &Context, command: Command) -> Result<Reply> {
        let shelf = cx.require_papers()?;
        match command {
            Command::Papers => {
                let history: History = cx.load()?;
                Ok(shelf.reply(|entry| history.has(entry).then(|| "digested".to_owned())))
            }
            Command::Retry { slug } => {
                shelf.require(&slug)?;
                cx.update(|change| {
                    change.log(Event::new("retried", &slug, "its attempts start again"));
                    change.reset_attempts(&slug)
                })?;
                Ok(Reply::done(format!("The next tick may try {slug} again.")))
            }
        }
    }

    fn status(&self, cx: &View) -> Result<Status> {
        let Some(shelf) = cx.papers()? else { return Ok(Status::new(0)) };
        let (waiting, set_aside) = (waiting(cx, shelf)?, cx.set_aside()?);
        let mut status = Status::new(waiting.len());
        for Entry { slug, blob, .. } in waiting {
            if let Some(reason) = set_aside.reason(slug, blob) {
                status.fault(slug, format!("{reason}. Next: run `{NAME} retry {slug}`"));
            }
        }
        for problem in shelf.problems() {
            status.fault(problem.subject, problem.message);
        }
        Ok(status)
    }
}

impl Sibling {
    fn compose(&self, paper: &Paper) -> String {
        let quotables = paper.quotables.iter().take(self.0.quotables.get());
        let list: String = quotables.map(|quotable| format!("- {}\n", quotable.text)).collect();
        format!("# {}\n\n{list}", paper.title)
    }
}

/// The eligible papers that have no digest yet.
fn waiting<'a>(cx: &View, shelf: &'a Shelf) -> Result<Vec<&'a Entry>> {
    let history: History = cx.load()?;
    Ok(shelf.eligible().filter(|entry| !history.has(entry)).collect())
}

pub struct Digest(Entry);

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "write a digest of {}, the first paper without one", self.0.slug)
    }
}

#[derive(Default, Serialize, Deserialize)]
struct History {
    done: Vec<Done>,
}

/// The fingerprint lets a renamed or copied paper be recognised.
#[derive(Serialize, Deserialize)]
struct Done {
    slug: String,
    fingerprint: Fingerprint,
}

impl History {
    fn has(&self, entry: &Entry) -> bool {
        self.done.iter().any(|done| entry.is(&done.slug, &done.fingerprint))
    }
}

impl Versioned for History {
    const VERSION: u32 = 1;
}

impl Stored for History {
    const FILE: &'static str = "history.json";
}
