//! The X publisher, against its mock.

use crate::mock::Fault::{ActsThenFails, LostReply, Status};
use crate::mock::{Kind::X, Live};
use crate::site::{DAY, HOUR, MINUTE, may, quotables};

/// Checks that the account shows exactly these parts, each a reply to the one before.
#[track_caller]
fn assert_thread(live: &Live, parts: &[String]) {
    let public = live.world().public.clone();
    assert_eq!(public.iter().map(|post| post.parts[0].clone()).collect::<Vec<_>>(), parts);
    assert!(public.windows(2).all(|pair| pair[1].reply_to.as_ref() == Some(&pair[0].id)));
}

#[test]
fn a_thread_goes_out_when_its_slot_comes_and_not_before() {
    let live = Live::running(X, 1);
    let (parts, asked) = (live.parts("gauge-1"), live.server.requests().len());
    live.tick_at(may("16T13:59")).ok();
    assert_eq!(live.server.requests().len(), asked);
    live.tick_after(MINUTE).ok().says("https://x.com/i/status/1000");
    assert_thread(&live, &parts);
    live.xpost("doctor").says("@harbour");
}

#[test]
fn a_thread_resumes_at_the_part_where_it_stopped() {
    for (part, fault, lag) in [
        (1, LostReply, 8),
        (2, ActsThenFails, 8),
        (2, Status(503), 0),
        (3, Status(429), 0),
        (4, LostReply, 0),
        // Longer than two listings can wait, so only the duplicate answer prevents a repeat.
        (2, LostReply, 25),
        (4, LostReply, 25),
    ] {
        let live = Live::running(X, 1);
        let parts = live.parts("gauge-1");
        live.world().lag = lag * MINUTE;
        live.world().fail_once("POST", part, fault);
        live.tick_at(may("16T14:00")).exits(75);
        live.tick_after(5 * MINUTE).exits(if fault == Status(429) { 75 } else { 0 });
        live.tick_after(10 * MINUTE).ok();
        live.tick_after(20 * MINUTE).ok();
        assert_thread(&live, &parts);
        assert!(live.queue().is_empty(), "{fault:?} at part {part}");
    }
}

#[test]
fn what_the_service_cannot_settle_a_person_does() {
    let live = Live::running(X, 1);
    let parts = live.parts("gauge-1");
    live.world().lag = 30 * DAY;
    live.world().fail_once("POST", 2, LostReply);
    live.tick_at(may("16T14:00")).exits(75);
    for _ in 0..3 {
        live.tick_after(10 * MINUTE).ok();
    }
    live.attempt("status --check").exits(1).says("xpost resolve gauge-1");
    live.tick_after(2 * DAY).exits(1);
    live.attempt("resolve gauge-1").exits(2);
    live.xpost("resolve gauge-1 --sent --id 1001");
    live.tick().ok();
    assert_thread(&live, &parts);
}

#[test]
fn a_thread_that_the_spending_cap_stops_goes_on_once_it_is_lifted() {
    let live = Live::running(X, 1);
    let parts = live.parts("gauge-1");
    live.xpost("adopt").says("$0.20 for one with a link");
    live.world().fail_once("POST", 3, Status(403));
    live.tick_at(may("16T14:00")).exits(1).says("raise the spending cap");
    live.tick_after(DAY).ok();
    assert_thread(&live, &parts);
}

#[test]
fn one_post_missed_in_sleep_goes_out_at_once_and_the_rest_take_slots() {
    let live = Live::running(X, 3);
    let threads = || live.world().public.iter().filter(|post| post.reply_to.is_none()).count();
    for (time, expected) in
        [("20T01:00", 1), ("20T13:59", 1), ("20T14:00", 2), ("20T22:00", 2), ("21T14:00", 3)]
    {
        live.tick_at(may(time)).ok();
        assert_eq!(threads(), expected, "{time}");
    }
}

#[test]
fn nothing_is_sent_while_the_clock_is_behind() {
    let live = Live::running(X, 1);
    live.xpost("unapprove gauge-1");
    live.tick_at(may("21T12:00")).ok();
    live.xpost("approve gauge-1");
    live.set_now(may("20T18:00"));
    live.tick().exits(75).says("the clock is earlier");
    assert_eq!(live.count("POST"), 0);
}

#[test]
fn a_refused_post_waits_for_retry_and_a_bad_key_stops_everything() {
    let live = Live::running(X, 2);
    live.world().fail_once("POST", 1, Status(401));
    live.tick_at(may("16T14:00")).exits(1).says("X_ACCESS_TOKEN").says("the queue is kept");
    live.world().fail_once("POST", 1, Status(400));
    live.tick().exits(1).says("xpost retry gauge-2");
    live.tick_at(may("16T22:00")).ok();
    assert_eq!(live.calendar(), ["gauge-2 16T14:00 failed"]);
    live.xpost("retry gauge-2");
    live.tick_after(3 * HOUR).ok();
    assert_eq!((live.queue().len(), live.world().public.len()), (0, 8));
}

#[test]
fn posts_carried_over_from_the_outbox_wait_and_one_posted_by_hand_is_dropped() {
    let live = Live::new(X, 2, "");
    live.xpost("tick --set publisher=outbox");
    live.xpost("tick --set publisher=outbox");
    live.xpost("adopt --all").says("waiting for `xpost approve` (2)");
    live.tick_at(may("16T23:00")).ok();
    assert!(live.count("POST") == 0 && !live.state("outbox/gauge-2.txt").exists());

    live.world().add("published", may("16T22:30"), vec![quotables(2)[1].clone()], None);
    live.xpost("approve gauge-2 gauge-1");
    live.tick().ok();
    assert_eq!(live.reason("gauge-2"), "already at the service as post 1000");
    live.tick_at(may("17T14:00")).ok();
    assert_eq!(live.count("POST"), 4);
}

#[test]
fn a_pause_between_two_parts_stops_the_thread_there() {
    let live = Live::running(X, 1);
    let parts = live.parts("gauge-1");
    live.go_to(may("16T14:00"));
    let (mut pause, mut posts) = (live.command(&["pause"]), 0);
    live.world().faults = Box::new(move |request| {
        posts += usize::from(request.method == "POST");
        assert!(request.method != "POST" || posts != 2 || pause.output().unwrap().status.success());
        None
    });
    live.tick().ok();
    assert_thread(&live, &parts[..2]);
    live.xpost("resume");
    live.tick().ok();
    assert_thread(&live, &parts);
}
