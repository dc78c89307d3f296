//! Sends each queued reel once. The intent is saved first, and an unknown outcome is never tried again unasked.

pub mod omnisocials;
mod schedule;
mod slots;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use substrate::child::{Ending, locate};
use substrate::{
    CommandLine, Context, Error, ErrorKind, Event, Locked, Report, Result, View, fail_point, files,
    net, quote,
};

pub use schedule::{Obstacle, Schedule};
pub use slots::Slots;

use crate::events::EventKind;
use crate::library::{Captions, LARGEST, Library, Record, web_address};
use crate::posts::{Posts, State};
use crate::queue::Queue;
use omnisocials::{Client, Standing};

/// What a command exits with when it has posted nothing and wants to be run again.
const TRY_LATER: i32 = 75;

/// The settings for sending.
pub struct Publishing {
    pub publisher: Publisher,
    pub omnisocials: omnisocials::Settings,
    pub slots: Slots,
    pub require_approval: bool,
}

/// The `publisher` key.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, strum::Display)]
#[serde(try_from = "String")]
#[strum(serialize_all = "lowercase")]
pub enum Publisher {
    #[default]
    None,
    Omnisocials,
    Command(CommandLine),
}

/// What a command gets on stdin.
#[derive(Serialize)]
struct Delivery {
    version: u32,
    #[serde(flatten)]
    record: Record,
    video: PathBuf,
    poster: PathBuf,
    subtitles: PathBuf,
    captions: Captions,
    /// The clock was set with `--now`.
    rehearsal: bool,
}

impl Publishing {
    /// Fails if the publisher lacks its program or its key. Nothing is sent.
    pub fn check(&self, cx: &View) -> Result<()> {
        match &self.publisher {
            Publisher::None => Ok(()),
            Publisher::Omnisocials => self.omnisocials.client(cx).map(drop),
            Publisher::Command(line) => locate(&cx.program_path(line).to_string_lossy()).map(drop),
        }
    }

    /// Sends a queued reel. `None` if the owner took it out of the queue meanwhile.
    pub fn send(&self, cx: &Locked, library: &Library, slug: &str) -> Result<Option<Report>> {
        self.check(cx)?;
        cx.check_clock()?;
        let Some(record) = library.record(slug)? else { return Ok(None) };
        let (captions, video) = (library.captions(&record)?, library.path(slug, "mp4"));
        let Publisher::Command(line) = &self.publisher else {
            let client = self.client(cx)?;
            let video = files::read(&video, LARGEST)?;
            let draft = match client.draft(&video, &captions, record.voice != "none") {
                Err(error) if error.kind() == ErrorKind::BadItem => {
                    let refused = State::Failed { cause: error.message().to_owned() };
                    if !begin(cx, slug, refused.clone())? {
                        return Ok(None);
                    }
                    return conclude(cx, library, slug, refused);
                }
                draft => draft?,
            };
            if !begin(cx, slug, State::Publishing { draft: draft.clone() })? {
                return Ok(None);
            }
            return publish(cx, library, &client, slug, &draft);
        };
        let [poster, subtitles] = ["jpg", "srt"].map(|extension| library.path(slug, extension));
        let rehearsal = cx.refuse_rehearsal("post").is_err();
        let delivery =
            Delivery { version: 1, record, video, poster, subtitles, captions, rehearsal };
        let input = serde_json::to_string(&delivery)
            .map_err(|cause| Error::attention(format!("cannot describe {slug}: {cause}")))?;
        if !begin(cx, slug, State::Running)? {
            return Ok(None);
        }
        let finished = cx
            .command(line)
            .dir(cx.home())
            .timeout(omnisocials::UPLOAD)
            .stdin(input + "\n")
            .output();
        fail_point("ran the publisher")?;
        let state = match finished {
            Ok(finished) if finished.ok() => {
                let said = String::from_utf8_lossy(&finished.stdout);
                let urls =
                    said.split_whitespace().filter_map(|word| web_address(Some(word))).take(10);
                State::Posted {
                    at: cx.now(),
                    urls: urls.map(str::to_owned).collect(),
                    refused: None,
                }
            }
            Ok(finished) if !matches!(finished.ending, Ending::Exited(TRY_LATER)) => {
                State::Unknown { cause: finished.error().message().to_owned() }
            }
            unsent => {
                conclude(cx, library, slug, State::Queued)?;
                return Err(unsent?
                    .error()
                    .with_kind(ErrorKind::Outage)
                    .hint("the next tick tries again")
                    .about(slug));
            }
        };
        conclude(cx, library, slug, state)
    }

    /// Learns the outcome of an earlier sending. `None` if there is none yet.
    pub fn settle(&self, cx: &Locked, queue: &Queue, slug: &str) -> Result<Option<Report>> {
        let schedule = Schedule::read(self, cx)?;
        let Some(post) = schedule.posts.reels.get(slug) else { return Ok(None) };
        let draft = match &post.state {
            State::Publishing { draft } => draft,
            State::Running => {
                let cause = "reel was stopped while the publisher ran".to_owned();
                return conclude(cx, &queue.library, slug, State::Unknown { cause });
            }
            _ => return Ok(None),
        };
        let client = self.client(cx)?;
        match client.standing(draft)? {
            // The draft is kept, since a request to publish it may still be on its way.
            Standing::Draft
                if schedule.obstacle(slug, post, queue, cx.require_papers()?).is_some() =>
            {
                Ok(None)
            }
            Standing::Draft => {
                cx.check_clock()?;
                cx.update(|change| {
                    let mut posts: Posts = change.load()?;
                    posts
                        .reels
                        .entry(slug.to_owned())
                        .and_modify(|post| post.sent = Some(cx.now()));
                    change.save(&posts)
                })?;
                publish(cx, &queue.library, &client, slug, draft)
            }
            standing => follow(cx, &queue.library, slug, standing),
        }
    }

    fn client(&self, cx: &View) -> Result<Client<'_>> {
        let client = self.omnisocials.client(cx)?;
        if !net::is_loopback(&client.base) {
            cx.refuse_rehearsal("post through OmniSocials")?;
        }
        Ok(client)
    }
}

/// Saves the intent, if the reel is still queued.
fn begin(cx: &Context, slug: &str, intent: State) -> Result<bool> {
    cx.update(|change| {
        let mut posts: Posts = change.load()?;
        let Some(post) = posts.reels.get_mut(slug).filter(|post| post.state == State::Queued)
        else {
            return Ok(false);
        };
        (post.state, post.sent) = (intent, Some(cx.now()));
        change.save(&posts).map(|()| true)
    })
}

fn publish(
    cx: &Context,
    library: &Library,
    client: &Client,
    slug: &str,
    draft: &str,
) -> Result<Option<Report>> {
    let published = client.publish(draft);
    fail_point("published a draft")?;
    // Whatever the reply, only the post's own status is believed.
    match (published, client.standing(draft)?) {
        (Err(error), Standing::Draft) if error.kind() == ErrorKind::BadItem => {
            conclude(cx, library, slug, State::Failed { cause: error.message().to_owned() })
        }
        (Err(error), Standing::Draft) => Err(error.about(slug)),
        (_, standing) => {
            let report = follow(cx, library, slug, standing)?;
            Ok(report.or_else(|| {
                Some(Report::worked(slug, "handed to OmniSocials; a later tick confirms it"))
            }))
        }
    }
}

fn follow(
    cx: &Context,
    library: &Library,
    slug: &str,
    standing: Standing,
) -> Result<Option<Report>> {
    let state = match standing {
        Standing::Draft | Standing::UnderWay => return Ok(None),
        Standing::Posted { urls, refused } => State::Posted { at: cx.now(), urls, refused },
        Standing::Failed(cause) => State::Failed { cause },
        Standing::Gone => State::Unknown { cause: "its post was deleted at OmniSocials".into() },
    };
    conclude(cx, library, slug, state)
}

/// Saves the outcome with its log line, and shows it in the gallery. One that needs a person is an error.
fn conclude(cx: &Context, library: &Library, slug: &str, state: State) -> Result<Option<Report>> {
    let detail = describe(slug, &state);
    let kind = match state {
        State::Posted { .. } => Some(EventKind::Posted),
        State::Failed { .. } => Some(EventKind::NotPosted),
        State::Unknown { .. } => Some(EventKind::InDoubt),
        _ => None,
    };
    let needs_person = matches!(state, State::Failed { .. } | State::Unknown { .. });
    cx.update(|change| {
        let mut posts: Posts = change.load()?;
        posts.reels.entry(slug.to_owned()).and_modify(|post| post.set(state));
        change.save(&posts)?;
        if let Some(kind) = kind {
            change.log(Event::new(kind, slug, &detail));
        }
        library.refresh_gallery(change)
    })?;
    if needs_person {
        return Err(Error::attention(format!("{slug}: {detail}")).about(slug).logged());
    }
    Ok(Some(Report::worked(slug, detail)))
}

/// A state in words, with the next step where it is a person's.
pub fn describe(slug: &str, state: &State) -> String {
    let slug = quote(slug);
    match state {
        State::Unsent => "not posted".into(),
        State::Queued => "queued".into(),
        State::Running | State::Publishing { .. } => "being posted".into(),
        State::Unknown { cause } => format!(
            "it may have been posted: {cause}; look, then run `reel resolve {slug} --sent` or `--not-sent`"
        ),
        State::Failed { cause } => {
            format!("not posted: {cause}; `reel retry {slug}` queues it again")
        }
        State::Posted { refused: Some(refused), .. } => {
            format!(
                "posted, but not everywhere: {refused}; retry the rest at OmniSocials, then run `reel done {slug}`"
            )
        }
        State::Posted { urls, .. } if urls.is_empty() => "posted".into(),
        State::Posted { urls, .. } => format!("posted at {}", urls.join(" and ")),
    }
}

impl TryFrom<String> for Publisher {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let (kind, rest) = text.split_once(':').unwrap_or((&text, ""));
        match (kind.trim().to_lowercase().as_str(), rest.trim()) {
            ("none", "") => Ok(Self::None),
            ("omnisocials", "") => Ok(Self::Omnisocials),
            ("command", line) => {
                Ok(Self::Command(line.to_owned().try_into().map_err(Error::usage)?))
            }
            _ => Err(Error::usage(format!("{text:?} is not none, omnisocials or command:PROGRAM"))),
        }
    }
}
