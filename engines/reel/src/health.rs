//! The engine's part of `status` and `doctor`.

use substrate::papers::Shelf;
use substrate::{Check, Result, Status, View};
use substrate::{count, quote};

use crate::encode;
use crate::library::Record;
use crate::picture::Painter;
use crate::queue::{Passed, Queue};
use crate::reel::Reel;
use crate::voice::Voice;

pub fn status(reel: &Reel, cx: &View) -> Result<Status> {
    let queue = Queue::read(cx, reel.library(cx)?)?;
    let shelf = cx.papers()?;
    let standing: Vec<_> = shelf
        .iter()
        .flat_map(|shelf| shelf.eligible())
        .map(|entry| (entry, queue.passed(entry)))
        .collect();
    let waiting: Vec<_> = standing.iter().filter(|(_, passed)| passed.is_none()).collect();
    let mut status = Status::new(waiting.len());
    if let Some((entry, _)) = waiting.first() {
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
    Ok(status)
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
    let paper = shelf.load(entry).ok();
    let is_lost = |text: &str| !paper.as_ref().is_some_and(|paper| paper.contains_quotable(text));
    let effect = match record.quotables.iter().filter(|quoted| is_lost(&quoted.text)).count() {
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
            "run `reel voice install` for a natural one",
        ),
        result => Check::of("voice", result),
    });
    checks.push(Check::of("theme", Painter::new(&reel.theme).map(|_| "can be drawn")));
    checks.push(Check::of(
        "library",
        reel.library(cx).map(|library| library.dir().display().to_string()),
    ));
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
