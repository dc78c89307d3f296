//! When a fault has passed, the work goes on with no command typed.

use std::time::Duration;

use substrate::testing::Sandbox;

use crate::ticks::with_step;

const HOUR: Duration = Duration::from_secs(60 * 60);

fn with_items(script: &str, more: &[&str]) -> Sandbox {
    let sandbox = with_step(script);
    more.iter().for_each(|item| drop(sandbox.run(&["add", item]).ok()));
    sandbox
}

#[test]
fn a_failure_that_strikes_every_item_is_an_outage() {
    let sandbox =
        with_items("echo \"no encoder for $ITEM in job $$\" >&2; exit 1", &["second", "third"]);
    let codes: Vec<_> = (0..9).map(|_| sandbox.tick().code.unwrap()).collect();
    assert_eq!(codes, [1, 1, 1, 75, 75, 75, 75, 75, 75]);
    sandbox.run(&["status", "--check"]).ok().says("several items fail alike");

    sandbox.script("step", "true");
    assert_eq!(sandbox.settle(), 3);
    sandbox.run(&["status", "--check"]).ok();
}

#[test]
fn two_bad_items_hold_up_no_other_and_are_tried_ever_less_often() {
    let script = "case $ITEM in good) ;; *) echo >> \"$HOME/tries\"; exit 1;; esac";
    let sandbox = with_items(script, &["second", "good"]);
    (0..4).for_each(|_| drop(sandbox.tick()));
    assert_eq!(sandbox.tick().ok().json()["subject"], "good");
    for _ in 0..60 {
        sandbox.advance(2 * HOUR);
        sandbox.tick().exits(75);
    }
    let tries = sandbox.read("user/tries").lines().count();
    assert!((20..40).contains(&tries), "{tries}");
    sandbox.run(&["status", "--check"]).exits(1).says("has had to wait");
}

#[test]
fn an_item_that_was_set_aside_gets_four_more_tries_over_a_fortnight() {
    let sandbox = with_step("exit 1");
    (0..3).for_each(|_| drop(sandbox.tick().exits(1)));
    let tried_on = |_: &u32| {
        sandbox.advance(24 * HOUR);
        sandbox.tick().code == Some(1)
    };
    assert_eq!(Vec::from_iter((1..40).filter(tried_on)), [1, 3, 7, 15]);
    assert_eq!(sandbox.read("user/told").lines().count(), 1);

    sandbox.run(&["retry", "first"]).ok();
    (0..3).for_each(|_| drop(sandbox.tick().exits(1)));
    sandbox.script("step", "true");
    sandbox.advance(24 * HOUR);
    assert_eq!(sandbox.settle(), 1);
}

#[test]
fn a_clock_that_has_leapt_and_come_back_is_still_watched() {
    let sandbox = with_step("true");
    let now = sandbox.now();
    for time in [now, now.plus(365 * 24 * HOUR), now.plus(3 * HOUR)] {
        sandbox.set_now(time);
        sandbox.run(&["add", &time.unix().to_string()]).ok();
        sandbox.settle();
    }
    sandbox.set_now(now.plus(HOUR));
    sandbox.run(&["add", "early"]).ok();
    sandbox.tick().exits(75).says("the clock is earlier");
}

#[test]
fn what_an_earlier_release_set_aside_stays_so() {
    let sandbox = with_items("exit 1", &["second", "third"]);
    let item = r#"{"revision": "", "count": 3, "reason": "`step` failed with exit code 1"}"#;
    sandbox.write(
        sandbox.state("attempts.json"),
        format!(r#"{{"version": 1, "items": {{"first": {item}}}}}"#),
    );
    let codes: Vec<_> = (0..4).map(|_| sandbox.tick().code.unwrap()).collect();
    assert_eq!(codes, [1, 1, 1, 75]);
    sandbox.script("step", "true");
    sandbox.advance(48 * HOUR);
    assert_eq!(sandbox.settle(), 2);
    sandbox.run(&["status", "--check"]).exits(1).says("probe retry first");
}

#[test]
fn kills_with_an_outage_between_them_do_not_add_up() {
    let sandbox = with_step("true");
    for script in ["kill -9 $PPID", "kill -9 $PPID", "exit 75"].repeat(2) {
        sandbox.script("step", script);
        assert_ne!(sandbox.tick().code, Some(0));
    }
    sandbox.script("step", "true");
    assert_eq!(sandbox.settle(), 1);
}

#[test]
fn a_clock_that_stays_behind_is_trusted_after_a_day() {
    let sandbox = with_step("true");
    let now = sandbox.now();
    sandbox.advance(48 * HOUR);
    sandbox.settle();
    sandbox.set_now(now);
    sandbox.run(&["add", "second"]).ok();
    for _ in 0..2 {
        sandbox.tick().exits(75).says("the clock is earlier");
        sandbox.advance(12 * HOUR);
    }
    assert_eq!(sandbox.settle(), 1);
    assert!(sandbox.events("clock").last().unwrap().detail.ends_with("is trusted now"));
}

#[test]
fn no_crash_loses_a_message() {
    for point in 1.. {
        let sandbox = with_step("true");
        sandbox.forbid("step");
        let Some(_) = sandbox.run_failing(&["tick"], "kill", point) else {
            return assert!(point > 10);
        };
        (0..2).for_each(|_| drop(sandbox.tick().exits(1)));
        let told = sandbox.read("user/told").matches("is not on PATH").count();
        assert!(matches!(told, 1 | 2), "{told} messages after a kill at write {point}");
    }
}

#[test]
fn a_mailer_may_send_in_the_background() {
    let sandbox = with_step("true");
    sandbox.forbid("step");
    sandbox.script(
        "tell",
        "text=$(cat); (sleep 0.5; echo \"$text\" > \"$HOME/told\") > /dev/null 2>&1 &",
    );
    sandbox.tick().exits(1);
    assert!(sandbox.read("user/told").contains("is not on PATH"));
}
