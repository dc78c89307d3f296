//! The OmniSocials publisher, against its mock.

use substrate::testing::Server;

use crate::mock::Fault::{ActsThenFails, LostReply, Status};
use crate::mock::{Kind::OmniSocials, Live, Post, SECRETS};
use crate::site::{DAY, HOUR, MINUTE, may, paper, quotables};

/// What the service will publish, as lines such as `gauge-2 16T14:00`.
fn scheduled(live: &Live) -> Vec<String> {
    let posts = live.world().scheduled();
    let line = |post: &Post| {
        format!(
            "{} {}",
            post.parts.concat().rsplit('/').next().unwrap(),
            &post.at.to_string()[8..16]
        )
    };
    posts.iter().map(line).collect()
}

#[test]
fn nothing_is_sent_before_adopt_which_pages_through_what_is_there() {
    let live = Live::new(OmniSocials, 4, "");
    live.repo.commit_paper("gauge-1", paper(1).replace("title:", "status: Scheduled\ntitle:"));
    live.world().add(
        "published",
        may("01T14:00"),
        vec![format!("New: “{}”", quotables(4)[1])],
        None,
    );
    for hour in 0..45 {
        live.world().add(
            "published",
            may("02T00:00").plus(HOUR * hour),
            vec![format!("Tide table {hour}")],
            None,
        );
    }
    live.world().add("scheduled", may("16T14:00"), vec!["someone/else".into()], None);
    live.tick().exits(1).says("xpost adopt");
    let listed = live.xpost("adopt --json").json();
    assert_eq!(
        (&listed["already_there"], listed["to_post"].as_array().unwrap().len()),
        (&serde_json::json!(["gauge-4"]), 3)
    );
    live.tick().exits(1);

    live.xpost("adopt --except-status scheduled");
    live.settle();
    assert_eq!(scheduled(&live), ["else 16T14:00", "gauge-3 16T22:00", "gauge-2 17T14:00"]);
    assert_eq!(live.world().scheduled()[1].parts, live.parts("gauge-3"));

    live.tick_at(may("16T22:01")).ok();
    assert_eq!(live.reason("gauge-3"), "published on 2026-05-16");
    live.tick_after(HOUR).ok();
    let asked = live.count("GET");
    assert_eq!(
        (live.tick_after(55 * MINUTE).outcome().as_str(), live.count("GET")),
        ("idle", asked)
    );
}

#[test]
fn new_only_posts_just_what_is_committed_later() {
    let live = Live::new(OmniSocials, 2, "format = 'long'");
    live.xpost("adopt --new-only");
    live.repo.commit_paper("news", paper(9));
    live.settle();
    assert_eq!(scheduled(&live), ["news 16T14:00"]);
}

#[test]
fn a_lost_reply_is_looked_for_and_absence_needs_two_listings() {
    for (method, fault, creates) in
        [("POST", LostReply, 1), ("POST", Status(500), 2), ("PATCH", ActsThenFails, 1)]
    {
        let live = Live::new(OmniSocials, 1, "");
        live.xpost("adopt --all");
        live.world().lag = 8 * MINUTE;
        live.world().fail_once(method, 1, fault);
        live.tick().exits(75);
        live.tick_after(5 * MINUTE).ok();
        live.tick_after(9 * MINUTE).ok();
        assert_eq!(live.count("POST"), 1, "{fault:?}");
        assert_eq!(
            live.queue()[0]["status"],
            if method == "POST" { "unknown" } else { "scheduled" }
        );
        live.tick_after(MINUTE).ok();
        assert_eq!(
            (live.count("POST"), scheduled(&live)),
            (creates, vec!["gauge-1 16T14:00".into()]),
            "{fault:?}"
        );
    }
}

#[test]
fn pause_and_holds_withdraw_posts_and_bring_them_back() {
    let live = Live::running(OmniSocials, 2);
    let both = ["gauge-2 16T14:00", "gauge-1 16T22:00"];
    live.world().lag = 30 * MINUTE;
    live.xpost("pause").says("still has 2 posts");
    live.attempt("tick --set branch=gone").exits(75);
    assert!(scheduled(&live).is_empty(), "a pause works while the papers cannot be read");
    live.xpost("resume");
    live.tick_after(MINUTE).ok();
    assert_eq!(scheduled(&live), both);

    live.hold("gauge-2", may("16T20:00"));
    live.tick_after(HOUR).ok();
    assert_eq!(scheduled(&live), both[1..]);
    live.tick_at(may("16T20:00")).ok();
    assert_eq!(scheduled(&live), ["gauge-1 16T22:00", "gauge-2 17T01:00"]);

    live.break_holds();
    live.tick().exits(1).says("is broken");
    assert!(scheduled(&live).is_empty());
}

#[test]
fn changes_to_papers_and_posts_reach_the_service() {
    let live = Live::running(OmniSocials, 4);
    live.repo.commit_paper("news", paper(9));
    live.settle();
    live.delete("gauge-3");
    live.xpost("cancel gauge-2");
    live.edit("gauge-1", "/dredging/d").ok();
    live.settle();
    assert_eq!(scheduled(&live), ["news 16T14:00", "gauge-1 17T22:00", "gauge-4 18T14:00"]);
    assert_eq!(live.world().scheduled()[1].parts.len(), 3);
}

#[test]
fn what_people_do_at_the_service_is_respected() {
    let live = Live::running(OmniSocials, 4);
    let ids: Vec<String> = live.world().scheduled().into_iter().map(|post| post.id).collect();
    live.world().change(&ids[0], |post| post.status = "deleted");
    live.world().change(&ids[1], |post| post.at = may("20T10:00"));
    live.world().change(&ids[2], |post| post.status = "failed");
    live.world().add(
        "published",
        may("16T09:30"),
        vec!["See https://example.org/papers/gauge-1".into()],
        None,
    );
    live.tick_after(HOUR).exits(1).says("X rejected the post");
    live.tick_after(10 * MINUTE).ok();
    assert_eq!(live.calendar(), ["gauge-2 17T14:00 failed", "gauge-3 20T10:00 scheduled"]);
    assert!(
        live.reason("gauge-4").starts_with("cancelled")
            && live.reason("gauge-1").starts_with("already")
    );
    live.xpost("retry gauge-2");
    live.settle();
    assert_eq!(scheduled(&live), ["gauge-2 17T14:00", "gauge-3 20T10:00"]);
}

#[test]
fn a_withdrawal_at_the_last_moment_is_left_to_a_person() {
    let live = Live::running(OmniSocials, 1);
    live.go_to(may("16T13:59"));
    live.attempt("move gauge-1 2026-05-20T10:00").exits(2).says("going out");
    live.xpost("pause");
    live.tick().exits(1).says("may have gone out");
    live.xpost("resume");
    live.tick_after(DAY).ok();
    assert!(scheduled(&live).is_empty());
    live.xpost("resolve gauge-1 --not-sent");
    live.settle();
    assert_eq!(scheduled(&live), ["gauge-1 17T14:09"]);
}

#[test]
fn faults_of_the_account_keep_the_queue_and_say_what_to_do() {
    let live = Live::running(OmniSocials, 1);
    live.repo.commit_paper("news", paper(9));
    live.secrets("OMNISOCIALS_API_KEY=omsk_live_wrong");
    live.tick().exits(1).says("put a valid key in OMNISOCIALS_API_KEY");
    live.attempt("doctor").exits(1).says("401");
    live.secrets(SECRETS);
    live.world().account = "78".into();
    live.tick().exits(1).says("the account has changed");
    live.world().account = "77".into();
    live.world().fail_once("POST", 1, Status(402));
    live.tick().exits(1).says("add X credits");
    live.attempt("tick --set publisher=outbox").exits(1).says("cannot leave");

    live.world().fail_once("POST", 1, Status(429));
    live.tick().exits(75).says("the next try is at 2026-05-16T09:15:00Z");
    let asked = live.count("GET");
    live.tick_after(14 * MINUTE).exits(75);
    assert_eq!(live.count("GET"), asked);
    live.tick_after(MINUTE).ok();
    assert_eq!(scheduled(&live), ["news 16T14:00", "gauge-1 16T22:00"]);
    live.xpost("status --check");
    assert!(!live.log().contains("omsk_live"));

    for line in ["pause", "tick", "tick --set publisher=outbox", "resume --set publisher=outbox"] {
        live.xpost(line);
    }
    assert!(scheduled(&live).is_empty() && live.state("outbox/news.txt").exists());
}

#[test]
fn after_lost_state_scheduled_posts_are_taken_over_and_none_repeats() {
    let live = Live::running(OmniSocials, 3);
    live.tick_at(may("16T15:00")).ok();
    live.rename("gauge-3", "renamed");
    live.lose_state("");
    live.xpost("adopt --all");
    live.settle();
    assert_eq!(live.calendar(), ["gauge-2 16T22:00 scheduled", "gauge-1 17T14:00 scheduled"]);
    live.xpost("cancel gauge-2");
    live.settle();
    assert_eq!((live.count("POST"), scheduled(&live)), (3, vec!["gauge-1 17T14:00".into()]));
}

#[test]
fn a_post_that_the_list_still_hid_at_adoption_is_not_repeated() {
    let live = Live::running(OmniSocials, 1);
    live.world().lag = 8 * MINUTE;
    live.lose_state("");
    live.xpost("adopt --all");
    live.settle();
    live.tick_after(10 * MINUTE).ok();
    assert_eq!(scheduled(&live), ["gauge-1 16T14:00"]);
}

#[test]
fn a_post_marked_done_is_withdrawn_and_cannot_be_brought_back() {
    let live = Live::running(OmniSocials, 1);
    live.xpost("done gauge-1");
    live.xpost("cancel gauge-1");
    live.attempt("retry gauge-1").exits(2);
    live.settle();
    assert!(scheduled(&live).is_empty() && live.reason("gauge-1").starts_with("published"));
}

#[test]
fn a_service_that_cannot_be_reached_is_an_outage_and_leaves_nothing_unknown() {
    let live = Live::new(OmniSocials, 1, "");
    live.xpost("adopt --all");
    let down = Server::refusing();
    live.attempt(&format!("tick --set omnisocials.url={}", down.url()))
        .exits(75)
        .says("the next try is at");
    live.tick_after(5 * MINUTE).ok();
    assert_eq!(
        (scheduled(&live).len(), live.events("unknown").len(), live.events("recovered").len()),
        (1, 0, 1)
    );
}

#[test]
fn a_post_is_dated_when_it_went_out_and_not_when_that_was_learned() {
    let live = Live::new(OmniSocials, 1, "");
    live.xpost("adopt --all");
    live.settle();
    live.tick_at(may("25T09:00")).ok();
    assert_eq!(live.reason("gauge-1"), "published on 2026-05-16");
}

#[test]
fn a_post_rejected_at_the_service_is_cancelled() {
    let live = Live::running(OmniSocials, 1);
    live.world().change("1000", |post| post.status = "rejected");
    live.tick_after(HOUR).ok().says("rejected at the service");
    assert!(live.queue().is_empty() && live.reason("gauge-1").starts_with("cancelled"));
}

#[test]
fn each_channel_gets_its_own_format() {
    for (channel, parts) in [("linkedin", 1), ("threads", 4)] {
        let live = Live::new(OmniSocials, 1, &format!("omnisocials.channel = '{channel}'"));
        live.world().channel = channel;
        live.xpost("adopt --all");
        live.settle();
        let post = live.world().scheduled().remove(0);
        assert_eq!((post.parts.len(), post.parts), (parts, live.parts("gauge-1")));
    }
}
