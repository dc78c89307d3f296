//! A seeded fuzzer that mutates sample texts. It needs no other toolchain, and sees no coverage.

use std::{
    env,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use fastrand::Rng;
use rustix::time::{ClockId, clock_gettime};

/// Processor seconds on one input. A guard, not a measure: inputs are a few kilobytes at most.
const HANG: i64 = 60;
const LONGEST: usize = 4_000;
/// What has broken parsers before, between bars: letters whose length changes with their case,
/// other scripts' digits and spaces, figures that overflow, and marks that open or close.
const AWKWARD: &str = "İ|ẞ|K|é|e\u{301}|漢|。|😀|٣|²|½|\u{a0}|\u{feff}|\u{200b}|\u{2028}|\r|\t|\0|\n|\n\n|    |\
    99999999999999999999999|0|-|“|’|\"|'|`|\\|[|]|(|)|{|}|<|>|*|_|^|%|&|#|:|,|.|=|$|@|/";

/// Feeds `target` mutations of `samples`, and fails if it panics or hangs. It tries 200 in an
/// ordinary test run, and otherwise goes on for `SIBLINGS_FUZZ_SECONDS` of processor time, so that
/// a busy machine tries no fewer. Name the test `fuzz_…`.
pub fn fuzz(samples: &[&str], target: impl Fn(&str)) {
    let seconds = env::var("SIBLINGS_FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    let mut rng = Rng::with_seed(env::var("SIMULATION_SEED").map_or(1, |n| n.parse().unwrap()));
    let (inputs, watched) = mpsc::channel::<String>();
    thread::spawn(move || {
        let used = || clock_gettime(ClockId::ProcessCPUTime).tv_sec;
        let (mut input, mut since) = (String::new(), used());
        loop {
            match watched.recv_timeout(Duration::from_secs(10)) {
                Ok(next) => (input, since) = (next, used()),
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) if used() - since < HANG => {}
                Err(RecvTimeoutError::Timeout) => {
                    crate::say(format!("this input hangs: {input:?}"));
                    std::process::abort();
                }
            }
        }
    });
    let fails = |input: &str| {
        inputs.send(input.to_owned()).unwrap();
        catch_unwind(AssertUnwindSafe(|| target(input))).is_err()
    };
    let used = || clock_gettime(ClockId::ThreadCPUTime).tv_sec;
    let (until, mut tried, mut text) = (used() + seconds, 0, String::new());
    while tried < 200 || used() < until {
        if tried % 8 == 0 {
            text = samples[rng.usize(..samples.len())].to_owned();
        }
        (0..rng.u32(1..4)).for_each(|_| mutate(&mut rng, &mut text, samples));
        assert!(!fails(&text), "this input panics: {:?}", shrunk(text, fails));
        tried += 1;
    }
    println!("{}: {tried} inputs", thread::current().name().unwrap_or("fuzz"));
}

fn mutate(rng: &mut Rng, text: &mut String, samples: &[&str]) {
    let part = |rng: &mut Rng, text: &str| {
        let (start, longest) = (rng.usize(..=text.len()), 1 << rng.u32(..8));
        text.floor_char_boundary(start)..text.floor_char_boundary(start + rng.usize(..=longest))
    };
    let (place, sample) = (part(rng, text), samples[rng.usize(..samples.len())]);
    let new = match rng.u32(..10) {
        0..2 => String::new(),
        2..5 => sample[part(rng, sample)].to_owned(),
        5 => text[place.clone()].repeat(rng.usize(2..200)),
        _ => rng.choice(Vec::from_iter(AWKWARD.split('|'))).unwrap().to_owned(),
    };
    let end = if rng.bool() { place.start } else { place.end };
    text.replace_range(place.start..end, &new);
    let length = if rng.u32(..30) == 0 { place.end } else { LONGEST };
    text.truncate(text.floor_char_boundary(length));
}

/// The input without every part that it can lose and still fail.
fn shrunk(mut text: String, fails: impl Fn(&str) -> bool) -> String {
    for size in [512, 64, 8, 1] {
        for at in (0..text.len()).step_by(size).rev() {
            let mut shorter = text.clone();
            shorter.replace_range(
                text.floor_char_boundary(at)..text.ceil_char_boundary(at + size),
                "",
            );
            if fails(&shorter) {
                text = shorter;
            }
        }
    }
    text
}
