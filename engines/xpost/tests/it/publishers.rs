//! The contract that every live publisher keeps, judged by what its mock showed the public.

use crate::mock::Fault::{ActsThenFails, LostReply, Status};
use crate::mock::{Kind, Live, SECRETS};
use crate::site::{DAY, HOUR, MINUTE, may, paper};

macro_rules! for_each_publisher {
    ($($check:ident)*) => {$(
        mod $check {
            use crate::mock::Kind;

            #[test]
            fn bluesky() { super::$check(Kind::Bluesky) }
            #[test]
            fn mastodon() { super::$check(Kind::Mastodon) }
            #[test]
            fn omnisocials() { super::$check(Kind::OmniSocials) }
            #[test]
            fn x() { super::$check(Kind::X) }
        }
    )*};
}

for_each_publisher! {
    a_post_goes_out_whole_at_its_slot_once_adopted
    a_request_with_no_clear_answer_doubles_nothing
    a_fault_of_the_account_keeps_the_queue_and_passes
    lost_state_repeats_no_paper
    after_downtime_no_day_has_more_posts_than_slots
}

fn a_post_goes_out_whole_at_its_slot_once_adopted(kind: Kind) {
    let live = Live::new(kind, 1, "");
    live.tick().exits(1).says("xpost adopt");
    live.xpost("adopt --all").says("@harbour");
    live.xpost("doctor --live").says("read the posts of @harbour");
    assert_eq!(live.count("POST"), 0);
    live.settle();
    let parts = live.parts("gauge-1");
    live.tick_at(may("16T13:59")).ok();
    assert!(live.public().is_empty());
    live.tick_after(MINUTE).ok();
    assert_eq!((live.public(), live.queue().len()), (vec![(may("16T14:00"), parts)], 0));
    live.attempt("retry gauge-1").exits(2).says("nothing is posted twice");
}

fn a_request_with_no_clear_answer_doubles_nothing(kind: Kind) {
    for fault in [LostReply, ActsThenFails, Status(503), Status(429)] {
        let live = Live::new(kind, 1, "");
        live.xpost("adopt --all");
        live.world().lag = 8 * MINUTE;
        live.world().fail_once("POST", 1, fault);
        let times = ["16T09:00", "16T14:00", "16T14:05", "16T14:16", "16T14:30", "16T18:00"];
        let codes = times.map(|time| live.tick_at(may(time)).code.unwrap());
        assert!(codes.contains(&75) && !codes.contains(&1), "{fault:?}: {codes:?}");
        let lengths: Vec<_> = live.public().iter().map(|(_, parts)| parts.len()).collect();
        assert_eq!(lengths, [4], "{fault:?}\n{}", live.log());
    }
}

fn a_fault_of_the_account_keeps_the_queue_and_passes(kind: Kind) {
    let live = Live::running(kind, 1);
    live.repo.commit_paper("news", paper(9));
    live.secrets(SECRETS.replace('=', "=revoked-"));
    live.tick_at(may("16T14:00")).exits(1).says("the queue is kept");
    live.secrets(SECRETS);
    live.world().account = "78".into();
    live.tick().exits(1).says("the account has changed");
    live.world().account = "77".into();
    live.settle();
    live.tick_at(may("16T22:00")).ok();
    assert_eq!(live.public().len(), 2);
    live.xpost("status --check");
    assert!(SECRETS.lines().all(|line| !live.log().contains(line.split_once('=').unwrap().1)));
}

fn lost_state_repeats_no_paper(kind: Kind) {
    let live = Live::running(kind, 2);
    live.tick_at(may("16T14:00")).ok();
    live.go_to(may("16T18:00"));
    live.lose_state("");
    live.xpost("adopt --all");
    live.settle();
    for time in ["16T22:00", "17T14:00", "17T22:00"] {
        live.tick_at(may(time)).ok();
    }
    let times: Vec<_> = live.public().into_iter().map(|(at, _)| at).collect();
    assert_eq!(times, ["16T14:00", "16T22:00"].map(may));
}

fn after_downtime_no_day_has_more_posts_than_slots(kind: Kind) {
    let live = Live::new(kind, 6, "require_approval = true");
    live.xpost("adopt --all");
    live.settle();
    live.go_to(may("16T01:00").plus(10 * DAY));
    live.xpost("approve --all");
    for _ in 0..40 {
        live.tick_after(2 * HOUR - MINUTE).ok();
    }
    let days: Vec<_> = live.public().into_iter().map(|(at, _)| at.day()).collect();
    assert_eq!(days.len(), 6, "{}", live.log());
    assert!(days.windows(3).all(|three| three[0] != three[2]), "{days:?}");
}

#[test]
fn bluesky_gets_a_thread_in_one_request_with_a_facet_and_a_card() {
    let live = Live::running(Kind::Bluesky, 1);
    live.tick_at(may("16T14:00")).ok().says("https://bsky.app/profile/harbour/post/");
    assert_eq!(live.count("POST"), 1);
    let records: Vec<_> = live.world().records.values().map(|record| record.1.clone()).collect();
    insta::assert_snapshot!(format!("{:#}", records[3]));
}

#[test]
fn mastodon_lists_only_the_first_part_and_its_key_outlasts_a_lagging_list() {
    let live = Live::running(Kind::Mastodon, 1);
    let parts = live.parts("gauge-1");
    live.world().lag = 40 * MINUTE;
    live.world().fail_once("POST", 2, LostReply);
    for time in ["16T14:00", "16T14:05", "16T14:15"] {
        live.tick_at(may(time));
    }
    assert_eq!((live.public(), live.count("POST")), (vec![(may("16T14:00"), parts)], 5));
    let world = live.world();
    let listed = world.records.values().filter(|(_, body)| body["visibility"] == "public");
    assert_eq!(listed.map(|(id, _)| id).collect::<Vec<_>>(), ["1000"]);
}
