//! The engine's part of `status` and `doctor`.

use std::time::Duration;

use substrate::papers::Shelf;
use substrate::{Check, LiveCheck, Result, Status, View, count, quote};

use crate::library::Record;
use crate::picture::Aspect;
use crate::posts::State;
use crate::publish::{Obstacle, Publisher, Schedule, describe};
use crate::queue::{Passed, Queue};
use crate::reel::Reel;
use crate::voice::{Voice, openai};
use crate::{encode, music};

/// A post that OmniSocials has not finished in this time needs a look.
const OVERDUE: Duration = Duration::from_secs(24 * 3600);

pub fn status(reel: &Reel, cx: &View) -> Result<Status> {
    let queue = Queue::read_even_if_emptied(cx, reel.library(cx))?;
    if let Err(error) = queue.library.check_mounted(&queue.ledger) {
        let mut status = Status::new(0);
        status.fact("Library", error);
        return Ok(status);
    }
    let shelf = cx.papers()?;
    let standing: Vec<_> = shelf
        .iter()
        .flat_map(|shelf| shelf.eligible())
        .map(|entry| (entry, queue.passed(entry)))
        .collect();
    let mut status = Status::new(standing.iter().filter(|(_, passed)| passed.is_none()).count());
    if let Some(entry) = shelf.and_then(|shelf| queue.waiting(shelf, cx.now()).next()) {
        status.fact("Next", &entry.slug);
    }
    let records = queue.library.records()?;
    status.fact(
        "Library",
        format!("{} in {}", count(records.len(), "reel"), queue.library.dir().display()),
    );
    match reel.voice.resolve(cx) {
        Ok(voice) => status.fact("Voice", voice),
        Err(error) => status.fault("", error),
    }
    for (entry, passed) in &standing {
        if let Some(passed @ (Passed::SetAside(_) | Passed::Blocked(_))) = passed {
            status.fault(&entry.slug, passed.explain(&entry.slug));
        }
    }
    for slug in
        queue.library.slugs()?.iter().filter(|slug| queue.ledger.rendered.contains_key(*slug))
    {
        if !records.iter().any(|record| record.slug == *slug)
            && let Err(error) = queue.library.record(slug)
        {
            status.fault(slug, error);
        }
    }
    let Some(shelf) = shelf else { return Ok(status) };
    for problem in shelf.problems() {
        status.fault(problem.subject, format!("{}; {}", problem.message, problem.fix));
    }
    for record in &records {
        if let Some(drift) = drift(shelf, record) {
            status.awaits(&record.slug, drift);
        }
    }
    report_posts(reel, cx, &queue, shelf, &mut status)?;
    Ok(status)
}

fn report_posts(
    reel: &Reel,
    cx: &View,
    queue: &Queue,
    shelf: &Shelf,
    status: &mut Status,
) -> Result<()> {
    let publishing = &reel.publishing;
    let schedule = Schedule::read(publishing, cx)?;
    let mut posted = 0;
    for (slug, post) in &schedule.posts.reels {
        posted += usize::from(matches!(post.state, State::Posted { .. }));
        match post.state {
            State::Unknown { .. } | State::Failed { .. } => {
                status.fault(slug, describe(slug, &post.state))
            }
            State::Posted { refused: Some(_), .. } => {
                status.awaits(slug, describe(slug, &post.state))
            }
            State::Publishing { .. }
                if post.sent.is_some_and(|sent| cx.now().since(sent) > OVERDUE) =>
            {
                let cause = "OmniSocials has not confirmed it in a day".to_owned();
                status.fault(slug, describe(slug, &State::Unknown { cause }));
            }
            _ => {}
        }
    }
    if publishing.publisher == Publisher::None {
        return Ok(());
    }
    let queued = schedule.queued(shelf);
    status.fact(
        "Publisher",
        format!("{}: {posted} posted, {} queued", publishing.publisher, queued.len()),
    );
    if let Err(error) = publishing.check(cx) {
        status.fault("", error);
    }
    let mut slots =
        std::iter::successors(publishing.slots.next(cx.now()), |slot| publishing.slots.next(*slot));
    let due = schedule.due(queue, shelf);
    for (slug, post) in queued {
        match schedule.obstacle(slug, post, queue, shelf) {
            Some(obstacle @ Obstacle::Withheld(_)) => {
                status.fact("Withheld", format!("{slug}: {}", obstacle.explain(slug)))
            }
            Some(obstacle) => status.awaits(slug, obstacle.explain(slug)),
            None if due == Some(slug) => {
                status.fact("Goes out", format!("{slug}, at the next tick"))
            }
            None => slots.next().into_iter().for_each(|slot| {
                status.fact("Goes out", format!("{slug}, {}", publishing.slots.show(slot)))
            }),
        }
    }
    Ok(())
}

/// How a reel's paper has changed since it was rendered.
fn drift(shelf: &Shelf, record: &Record) -> Option<String> {
    let Some(entry) = shelf.find(&record.slug, &record.fingerprint) else {
        return Some(
            "its paper is gone; take the reel down and delete its files, if it should go too"
                .into(),
        );
    };
    if entry.blob == record.blob {
        return None;
    }
    let effect =
        match shelf.load(entry).map_or(record.quotables.len(), |paper| record.lost_from(&paper)) {
            0 => "though not the words that the reel shows".to_owned(),
            lost => format!(
                "and no longer has {lost} of the reel's {}",
                count(record.quotables.len(), "Quotable")
            ),
        };
    Some(format!(
        "its paper has changed, {effect}; `reel render {} --force` renders it again",
        quote(&entry.slug)
    ))
}

pub fn doctor(reel: &Reel, cx: &View) -> Vec<Check> {
    let mut checks = vec![Check::program("ffmpeg"), Check::program("ffprobe")];
    if encode::locate_programs().is_ok() {
        checks.push(Check::of(
            "encoders",
            encode::check_encoders(cx).map(|()| "H.264, AAC and JPEG"),
        ));
    }
    checks.push(match try_voice(&reel.voice, cx) {
        Ok(voice @ Voice::Espeak(_)) if reel.voice == Voice::Auto => Check::warning(
            "voice",
            format!("{voice} works, but sounds robotic"),
            "run `reel voice install kokoro` for a natural one",
        ),
        Ok(voice @ Voice::Say(_)) => Check::warning(
            "voice",
            format!("{voice} works, but Apple's licence forbids sharing what it says, even without profit"),
            "run `reel voice install kokoro` and set `voice = \"auto\"` before you post a reel",
        ),
        Ok(Voice::Openai(endpoint)) if endpoint.is_openai() => {
            Check::warning("voice", format!("OpenAI closes its speech service on {}", openai::CLOSES), openai::ELSEWHERE)
        }
        result => Check::of("voice", result),
    });
    checks.push(Check::of("theme", reel.painter(cx).map(|_| "can be drawn")));
    checks.push(Check::of(
        "library",
        Queue::read(cx, reel.library(cx)).map(|queue| queue.library.dir().display().to_string()),
    ));
    if let Some(music) = &reel.music {
        let heard = music::choose(music, "").and_then(|track| music::read(cx, &track, 30.0));
        checks.push(Check::of("music", heard.map(|_| music.display())));
    }
    let mut papers = cx.papers().ok().flatten().into_iter().flat_map(|shelf| shelf.eligible());
    if let Some(entry) = papers
        .find(|entry| entry.page != entry.slug)
        .filter(|_| reel.site_url.as_ref().is_some_and(|url| url.contains("{slug}")))
    {
        let message = format!("the front matter of {} puts its page at {}", entry.slug, entry.page);
        checks.push(Check::warning(
            "site_url",
            message,
            "use {page} for {slug} if your site follows that",
        ));
    }
    let publisher = &reel.publishing.publisher;
    if *publisher == Publisher::Omnisocials && reel.aspect == Aspect::Wide {
        checks.push(Check::warning(
            "aspect",
            "Shorts takes only upright or square video",
            "set `aspect = \"9:16\"`",
        ));
    }
    if *publisher != Publisher::None {
        checks.push(Check::of("publisher", reel.publishing.check(cx).map(|()| publisher)));
    }
    checks
}

pub fn live_checks<'a>(reel: &'a Reel, cx: &'a View) -> Vec<LiveCheck<'a>> {
    let mut checks = Vec::new();
    if matches!(reel.voice, Voice::Openai(_)) {
        let speak = || reel.voice.try_out(cx, cx.dir()).map(|()| "it speaks".to_owned());
        checks.push(LiveCheck::new("speech", "five characters of speech", speak));
    }
    if reel.publishing.publisher == Publisher::Omnisocials {
        checks.push(LiveCheck::new("omnisocials", "one list of accounts, free", || {
            let accounts = reel.publishing.omnisocials.client(cx)?.accounts()?;
            Ok(format!(
                "reels go to {}",
                accounts.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
            ))
        }));
    }
    checks
}

fn try_voice(voice: &Voice, cx: &View) -> Result<Voice> {
    let voice = voice.resolve(cx)?;
    // A service charges for each word.
    if matches!(voice, Voice::Openai(_)) {
        return Ok(voice);
    }
    let scratch = tempfile::tempdir()
        .map_err(|cause| substrate::Error::io("write to", std::env::temp_dir(), cause))?;
    voice.try_out(cx, scratch.path())?;
    Ok(voice)
}
