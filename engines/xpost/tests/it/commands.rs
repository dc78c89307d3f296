//! The operator's commands, with the outbox.

use crate::site::{DAY, Site, paper, quotables};

#[test]
fn preview_shows_what_a_tick_then_queues_and_stores_nothing() {
    let site = Site::new(1, "format = 'long'");
    let preview = site.xpost("preview gauge-1 --json").json();
    assert!(site.queue().is_empty());
    site.settle();
    assert_eq!(site.queue()[0]["parts"], preview["parts"]);
    assert_eq!(site.parts("gauge-1").len(), 1);
    site.attempt("preview guage-1").exits(2).says("did you mean `gauge-1`?");
}

#[test]
fn cancel_and_skip_last_until_retry_and_do_not_wait_for_a_tick() {
    let site = Site::new(3, "");
    site.tick().ok();
    let lock = site.hold_lock();
    for line in ["cancel gauge-3", "skip gauge-2", "pause", "resume"] {
        site.xpost(line);
    }
    drop(lock);
    site.attempt("cancel gauge-1").exits(2).says("no post in the queue");
    site.settle();
    assert_eq!(site.calendar(), ["gauge-1 16T14:00 scheduled"]);
    for slug in ["gauge-3", "gauge-2"] {
        site.xpost(&format!("retry {slug}"));
    }
    assert_eq!(site.settle(), 2);
}

#[test]
fn retry_composes_a_queued_post_again_under_new_settings() {
    let site = Site::new(1, "");
    site.settle();
    site.configure("format = 'long'");
    site.xpost("retry gauge-1");
    site.settle();
    assert_eq!(site.parts("gauge-1").len(), 1);
}

#[test]
fn move_reads_local_time_refuses_a_clash_and_outlasts_news() {
    let site = Site::new(2, "timezone = 'Europe/Madrid'");
    site.settle();
    site.attempt("move gauge-2 2026-05-16T22:00").exits(2).says("is taken");
    site.attempt("move gauge-2 2026-05-15T22:00").exits(2).says("is past");
    site.attempt("move gauge-2 tomorrow").exits(2).says("not a date and time");
    site.xpost("move gauge-2 2026-05-16T14:00");
    site.repo.commit_paper("news", paper(9));
    site.settle();
    let expected = ["gauge-2 16T12:00", "news 16T20:00", "gauge-1 17T12:00"];
    assert_eq!(site.calendar(), expected.map(|post| format!("{post} scheduled")));
}

#[test]
fn posts_whose_slots_fell_in_a_pause_get_new_ones() {
    let site = Site::new(3, "");
    site.tick().ok();
    site.tick().ok();
    site.xpost("pause");
    assert!(!site.state("outbox/gauge-3.txt").exists());
    site.advance(DAY);
    site.tick().ok().says("paused");
    site.xpost("resume");
    assert_eq!(site.calendar(), ["gauge-3 17T14:00 scheduled", "gauge-2 17T22:00 scheduled"]);
    assert!(site.state("outbox/gauge-3.txt").exists());
}

#[test]
fn require_approval_applies_to_queued_posts_and_to_edits() {
    let site = Site::new(2, "");
    site.settle();
    site.configure("require_approval = true");
    site.settle();
    assert!(!site.state("outbox/gauge-2.txt").exists());
    site.xpost("approve --all");
    site.edit("gauge-1", "1i\\\nThe gauge has run without a break.").ok();
    assert_eq!(site.calendar(), ["gauge-2 16T14:00 scheduled", "gauge-1 16T22:00 unapproved"]);
}

#[test]
fn an_edit_is_checked_again_and_a_refused_one_is_kept() {
    let site = Site::new(1, "");
    site.settle();
    let before = site.parts("gauge-1");
    for (script, refusal) in [
        ("s/43.7%/44%/".to_string(), "44%"),
        ("s/may differ by up to/differ by/".into(), "may"),
        ("s/ in rough water//".into(), "cut or reworded"),
        ("1i\\\nRT if you agree".into(), "engagement bait"),
        (format!("1i\\\n{}", "tide ".repeat(50)), "the limit is 280"),
    ] {
        site.edit("gauge-1", &script).exits(1).says(refusal);
        assert_eq!(site.parts("gauge-1"), before);
        site.edit("gauge-1", "").exits(1).says(refusal);
        site.edit("gauge-1", "d").ok().says("unchanged");
    }
    site.edit("gauge-1", "/dredging/d\n1i\\\nThe gauge has run without a break.").ok();
    let text = site.read(site.state("outbox/gauge-1.txt"));
    assert!(text.starts_with("The gauge has run") && !text.contains(&quotables(1)[2]), "{text}");
}

#[test]
fn a_damaged_queue_is_named_and_kept_by_every_command() {
    let site = Site::new(1, "");
    site.settle();
    let path = site.state("queue.json");
    let whole = site.read(&path);
    site.write(&path, &whole[..whole.len() / 2]);
    for line in ["tick", "queue", "pause", "adopt --all", "doctor"] {
        site.attempt(line).exits(1).says("queue.json is damaged");
    }
    assert_eq!(site.read(&path), whole[..whole.len() / 2]);
}
