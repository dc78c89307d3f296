//! Each log alone tells its engine's story: every output, fault and recovery, and little else.

use std::collections::{BTreeMap, BTreeSet};

use substrate::{Stamp, pattern};

use super::{DAY, ENGINES, HOUR, Life, Tick, operator, weather::Trouble, work};

/// The most lines that a day's ticks may write when they are not interrupted and do no work.
const MOST_QUIET_LINES: usize = 10;

#[derive(Debug, Default)]
struct Line {
    at: Stamp,
    is_operators: bool,
    event: String,
    subject: String,
    detail: String,
}

pub fn assert_told(life: &Life) {
    for engine in ENGINES {
        let lines = read(life, engine);
        let ticks: Vec<_> = life.ticks_of(engine).collect();
        outputs(life, engine, &lines);
        calls(life, engine, &lines);
        faults(&ticks, &lines);
        quiet_days(&ticks);
        messages(life, engine, &lines);
    }
}

fn read(life: &Life, engine: &str) -> Vec<Line> {
    let (log, mut last_tick) = (life.of(engine).log(), 0);
    // The fail point can stop a write halfway, as a power cut may.
    let killed = life.ticks_of(engine).filter(|tick| tick.struck == Some("kill") && tick.wrote > 0);
    let may_be_torn: Vec<_> = killed.map(|tick| tick.log_lines).collect();
    let lines = (1..).zip(log.lines()).map(|(number, line)| {
        let form =
            pattern!(r"^- (\S+) \| (?:operator|tick (\d+)) \| ([^|]+) \| ([^|]+) \| ([^|]+)$");
        let Some(fields) = form.captures(line) else {
            assert!(may_be_torn.contains(&number), "{engine} logged {line}");
            return Line::default();
        };
        let tick = fields.get(2).map_or(last_tick, |number| number.as_str().parse().unwrap());
        assert!(tick >= last_tick, "{engine}'s ticks run backwards at {line}");
        last_tick = tick;
        let mut words = line.split(|c: char| !c.is_alphanumeric());
        assert!(!words.any(|word| word != engine && ENGINES.contains(&word)), "{engine}: {line}");
        let [event, subject, detail] = [3, 4, 5].map(|at| fields[at].to_owned());
        Line {
            at: fields[1].parse().unwrap(),
            is_operators: fields.get(2).is_none(),
            event,
            subject,
            detail,
        }
    });
    lines.collect()
}

/// Each thing that the outside world has is the subject of one line, and no other is claimed.
fn outputs(life: &Life, engine: &str, lines: &[Line]) {
    let stems = |folder: &str, ending: &str| -> Vec<String> {
        let files = work::files(life, folder, ending).into_iter();
        files.map(|path| path.file_stem().unwrap().to_string_lossy().into_owned()).collect()
    };
    let slugs = |towns: &[String]| towns.iter().map(|town| town.to_lowercase()).collect();
    let (events, marks): (&[&str], Vec<String>) = match engine {
        "research" => {
            let commits =
                operator::remote(life).git(&["log", "--format=%h", "main", "--", "content"]);
            (&["shipped"], commits.lines().map(str::to_owned).collect())
        }
        "xpost" => (&["scheduled", "approved", "published"], slugs(&life.operator.topics)),
        "reel" => (&["rendered"], stems("home/library", ".mp4")),
        "soma" => (&["started", "completed"], stems("home/vault/soma/runs", ".md")),
        "sota" => (&["proposed", "approved", "wrote"], slugs(&life.operator.reviews)),
        "mob" => {
            let traces = operator::STORIES.map(|story| {
                (1..=operator::traces(life, story)).map(move |n| format!("{story} Act1/Ch1/Sc{n}"))
            });
            (&["committed"], traces.into_iter().flatten().collect())
        }
        _ => {
            let archives = operator::CONTESTS.map(|name| format!("{name}/candidates/archive"));
            let files = archives.iter().flat_map(|archive| stems(archive, ".md"));
            (
                &["submitted or requeued", "evaluated or promoted"],
                files.map(|stem| stem[7..].to_owned()).collect(),
            )
        }
    };
    for event in events {
        let told: Vec<_> = lines
            .iter()
            .filter(|line| event.split(" or ").any(|event| line.event == event))
            .collect();
        assert_eq!(told.len(), marks.len(), "{engine} {event} {marks:?}: {told:#?}");
        for mark in &marks {
            let has = |line: &&Line| {
                let text = format!("{} {}", line.subject, line.detail);
                mark.split(' ').all(|word| text.contains(word))
            };
            assert!(told.iter().any(has), "{engine} never {event} {mark}");
        }
    }
}

/// Every reply that was paid for has its line, unless a crash took it.
fn calls(life: &Life, engine: &str, lines: &[Line]) {
    let logged = lines.iter().filter(|line| line.event == "called").count();
    life.world.with_replies(engine, |by_prompt| {
        let replies = || by_prompt.values().flatten();
        let (paid, kept) = (replies().count(), replies().filter(|reply| !reply.excused).count());
        assert!((kept..=paid).contains(&logged), "{engine} logged {logged} of {paid} calls");
    });
}

fn faults(ticks: &[&Tick], lines: &[Line]) {
    for (at, tick) in ticks.iter().enumerate() {
        let (so_far, later) = lines.split_at(tick.log_lines);
        let own = &so_far[so_far.len() - tick.wrote..];
        if let Some(number) = tick.cut_short {
            let name = format!("tick {number},");
            let tells = |line: &Line| line.event == "interrupted" && line.detail.contains(&name);
            assert!(later.iter().any(tells), "no line says that this was interrupted: {tick:?}");
        }
        if tick.struck.is_some() {
            continue;
        }
        if tick.outcome != "worked" {
            // A tick that fails for its own item logs that in its own words.
            let recent = so_far.iter().filter(|line| tick.at.since(line.at) < DAY);
            let mut reasons =
                recent.filter(|line| line.event == tick.outcome || tick.outcome == "failed");
            let explains =
                |line: &Line| tick.outcome != "waiting" || names_cause(line, tick.trouble);
            assert!(reasons.any(explains), "no line of the last day explains {tick:?}");
        }
        let is_early = |line: &Line| {
            line.event == "notified"
                && line.detail.contains("cannot fetch")
                && !line.detail.contains("every tick since")
        };
        assert!(!own.iter().any(is_early), "a short outage needs nobody: {own:#?}");
        let Some(last) = at.checked_sub(1).map(|at| ticks[at]).filter(|last| last.struck.is_none())
        else {
            continue;
        };
        let has = |event: &str| own.iter().any(|line| line.event == event);
        assert!(
            last.outcome != "waiting" || tick.outcome == "waiting" || tick.wrote > 0,
            "{tick:?}"
        );
        assert!(tick.outcome != "worked" || tick.wrote > 0, "work without a line: {tick:?}");
        assert!(tick.at >= last.at || has("clock"), "the clock went back unremarked: {tick:?}");
        let slept = tick.at.since(last.at) > DAY + HOUR && last.trouble != Some(Trouble::ClockBack);
        assert!(!slept || has("woke"), "a gap is unexplained before {tick:?}");
    }
}

/// A budget stays spent after its weather has passed, and any weather may have a stray refusal.
fn names_cause(line: &Line, trouble: Option<Trouble>) -> bool {
    let causes: &[&str] = match trouble {
        Some(Trouble::ModelDown) => &["502", "503"],
        Some(Trouble::RemoteDown) => &["cannot fetch"],
        Some(Trouble::ClockBack) => &["the clock is earlier"],
        Some(Trouble::EmptyReplies) => &["with nothing"],
        Some(Trouble::Unmounted) => &["mount", "is gone", "is empty"],
        Some(Trouble::RefLocked) => &["main.lock", "429"],
        _ => &["429"],
    };
    causes.iter().chain(&["budget is spent"]).any(|cause| line.detail.contains(cause))
}

fn quiet_days(ticks: &[&Tick]) {
    let mut days = BTreeMap::<String, usize>::new();
    for pair in ticks.windows(2) {
        let is_quiet = |tick: &&Tick| {
            tick.struck.is_none()
                && tick.replies == 0
                && matches!(&*tick.outcome, "idle" | "waiting")
        };
        if pair.iter().all(is_quiet) {
            *days.entry(pair[1].at.day()).or_default() += pair[1].wrote;
        }
    }
    days.retain(|_, lines| *lines > MOST_QUIET_LINES);
    assert!(days.is_empty(), "{} logged too much on {days:?}", ticks[0].engine);
}

/// Every message arrived, and a need is announced again only after the operator has acted.
fn messages(life: &Life, engine: &str, lines: &[Line]) {
    let (mut told, mail) = (BTreeSet::new(), life.home().read("home/told.txt"));
    let arrived = mail.lines().filter(|line| line.starts_with(&format!("{engine}: "))).count();
    assert!(arrived >= lines.iter().filter(|line| line.event == "notified").count(), "{engine}");
    // A need is new again when its work has been out of sight.
    let hides =
        |tick: &&Tick| matches!(tick.trouble, Some(Trouble::Unmounted | Trouble::ForcedPush));
    let hidden: Vec<_> = life.ticks_of(engine).filter(hides).map(|tick| tick.log_lines).collect();
    for (number, line) in lines.iter().enumerate() {
        if line.is_operators || line.event == "edited" || hidden.contains(&number) {
            told.clear();
        }
        assert!(line.event != "notified" || told.insert(&line.detail), "{engine} nags: {line:?}");
    }
}
