//! Picking, slots and the outbox, and what a changing repository does to them.

use crate::site::{DAY, HOUR, Site, may, paper, path, quotables};

#[test]
fn the_newest_paper_gets_the_first_slot_and_stays_due_until_done() {
    let site = Site::new(3, "");
    let report = site.tick().ok().json();
    assert_eq!(report["subject"], "gauge-3");
    let [first, second, third] = quotables(3);
    let expected = format!(
        "{first}\n\nSource: NOAA\n\nFrom “Tides at gauge 3”\n\n---\n\n{second}\n\n---\n\n\
         {third}\n\n---\n\nFull paper: Tides at gauge 3\nhttps://example.org/papers/gauge-3\n"
    );
    assert_eq!(site.read(report["outputs"][0].as_str().unwrap()), expected);
    assert_eq!(site.settle(), 2);
    site.xpost("status").says("Sun 2026-05-17 22:00 UTC, the first slot that no paper fills");

    site.advance(DAY);
    site.tick().ok().says("2 posts due in the outbox");
    site.xpost("status --check").says("xpost done gauge-3");
    site.xpost("done content/whitepapers/gauge-3.md");
    assert_eq!(site.calendar(), ["gauge-2 16T22:00 due", "gauge-1 17T14:00 scheduled"]);
    assert!(!site.state("outbox/gauge-3.txt").exists());
    assert_eq!((site.settle(), site.reason("gauge-3").as_str()), (0, "published on 2026-05-17"));
    site.attempt("retry gauge-3").exits(2).says("nothing is posted twice");
    assert_eq!(site.repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_full_calendar_is_idle_but_news_takes_a_backlog_slot() {
    let site = Site::new(3, "horizon_days = 1");
    assert_eq!(site.settle(), 2);
    site.tick().says("the calendar is full, with 1 paper to follow");
    site.repo.commit_paper("news", paper(8));
    site.settle();
    site.repo.commit_paper("more-news", paper(9));
    site.settle();
    let expected = ["news 16T14:00", "more-news 16T22:00", "gauge-3 17T14:00", "gauge-2 17T22:00"];
    assert_eq!(site.calendar(), expected.map(|post| format!("{post} scheduled")));
}

#[test]
fn a_deleted_or_edited_paper_cancels_its_post() {
    let site = Site::new(4, "");
    site.settle();
    site.delete("gauge-4");
    site.repo.commit_paper("gauge-3", paper(3).replace("43.7%", "41.2%"));
    site.repo.commit_paper("gauge-2", paper(2).replace("without a break", "for a century"));
    site.repo.commit_paper("gauge-1", paper(1).replace("title:", "draft: true\ntitle:"));
    site.settle();
    let cancelled: Vec<_> =
        site.events("cancelled").into_iter().map(|event| event.subject).collect();
    assert_eq!(cancelled, ["gauge-4", "gauge-3", "gauge-1"]);
    assert_eq!(site.calendar(), ["gauge-3 16T14:00 scheduled", "gauge-2 17T14:00 scheduled"]);
    assert!(site.read(site.state("outbox/gauge-3.txt")).contains("41.2%"));
    assert!(!site.state("outbox/gauge-4.txt").exists());
}

#[test]
fn a_rename_or_copy_inherits_history_and_skips() {
    let site = Site::new(3, "");
    site.xpost("skip gauge-1");
    site.settle();
    site.xpost("done gauge-3");
    site.repo.write(&path("copy-2"), paper(2));
    for n in [1, 3] {
        site.rename(&format!("gauge-{n}"), &format!("renamed-{n}"));
    }
    assert_eq!(site.reason("renamed-1"), "a rename or copy of gauge-1");
    site.settle();
    assert_eq!(site.calendar(), ["gauge-2 16T22:00 scheduled"]);
    assert!(
        site.read(site.state("drift-flags.md")).contains("now renamed-3, so the link may be dead")
    );

    site.delete("gauge-2");
    site.settle();
    assert!(
        site.parts("copy-2").concat().contains("/papers/copy-2"),
        "an unsent post follows its paper"
    );
}

#[test]
fn a_published_post_that_its_paper_no_longer_backs_is_flagged_once() {
    let site = Site::new(2, "");
    site.settle();
    site.xpost("done gauge-1");
    site.xpost("done gauge-2");
    site.delete("gauge-1");
    for ending in ["", "\nAn afterthought.\n"] {
        site.repo.commit_paper("gauge-2", paper(2).replace("12 mm", "9 mm") + ending);
        site.settle();
    }
    let flags = site.read(site.state("drift-flags.md"));
    let flags: Vec<_> = flags.lines().filter(|line| line.starts_with("- ")).collect();
    assert!(
        matches!(flags[..], [a, b] if a.contains("was deleted") && b.contains("up to 12 mm")),
        "{flags:?}"
    );
    site.xpost("status").says("2 drift flags");
    assert!(site.queue().is_empty());
}

#[test]
fn holds_and_a_malformed_paper_empty_the_outbox_until_they_end() {
    let site = Site::new(2, "");
    site.settle();
    let filed =
        || ["gauge-2", "gauge-1"].map(|slug| site.state(format!("outbox/{slug}.txt")).exists());
    site.hold("gauge-2", may("16T10:00"));
    site.repo.commit_paper("gauge-1", paper(1).replace("title: ", "title: [oops\n"));
    site.settle();
    assert_eq!(filed(), [false, false]);
    site.attempt("status --check").exits(1).says("malformed");

    site.advance(HOUR);
    site.repo.commit_paper("gauge-1", paper(1));
    site.settle();
    assert_eq!(filed(), [true, true]);

    site.break_holds();
    site.tick().exits(1).says("xpost.toml is broken");
    assert_eq!(filed(), [false, false]);
}

#[test]
fn an_unreadable_repository_is_an_outage_that_cancels_nothing() {
    let site = Site::new(1, "");
    site.settle();
    site.attempt("tick --set branch=gone").exits(75).says("gone");
    assert_eq!(site.calendar(), ["gauge-1 16T14:00 scheduled"]);
}

#[test]
fn a_post_in_which_x_would_find_a_link_needs_approval() {
    let site = Site::new(0, "");
    site.repo.commit_paper(
        "linked",
        "# Links\n\n## Quotables\n\n- Tides.com lists 400 gauges along the coast.\n",
    );
    site.tick().ok().says("a link (Tides.com)");
    assert_eq!(site.calendar(), ["linked 16T14:00 unapproved"]);
    assert!(!site.state("outbox/linked.txt").exists());
    site.xpost("approve linked");
    assert!(site.state("outbox/linked.txt").exists());
}

#[test]
fn a_paper_that_the_blocklist_empties_is_named_and_the_rest_go_on() {
    let site = Site::new(2, "");
    site.xpost("init");
    let list = site.state("blocklist.toml");
    let entry = "\n[[block]]\npattern = 'gauge 2'\ncategory = 'legal'\nreason = 'in dispute'\ntier = 'loose'\n";
    site.write(&list, format!("\u{feff}{}{entry}", site.read(&list)).replace('\n', "\r\n"));
    site.tick().exits(1).says("blocked as legal: in dispute");
    assert_eq!(site.settle(), 1);

    site.write(&list, "[[block]]\npattern = '('");
    site.xpost("retry gauge-2");
    site.tick().exits(1).says("blocklist.toml");
    std::fs::remove_file(list).unwrap();
    assert_eq!(site.settle(), 1);
}

#[test]
fn an_idle_tick_runs_git_at_most_once_and_opens_neither_history_nor_post() {
    let site = Site::new(2, "");
    site.settle();
    site.xpost("done gauge-2");
    let git = std::fs::read_link(site.path("bin/git")).unwrap();
    site.script("git", &format!("echo run >> \"$HOME/git-runs\"\nexec '{}' \"$@\"", git.display()));
    site.settle();
    std::fs::remove_file(site.path("user/git-runs")).ok();
    for unread in ["history.json", "fingerprints.json", "posts/gauge-1.json", "posts/gauge-2.json"]
    {
        site.write(site.state(unread), "damaged");
    }
    assert_eq!(site.tick().ok().outcome(), "idle");
    assert!(
        std::fs::read_to_string(site.path("user/git-runs")).unwrap_or_default().lines().count()
            <= 1
    );
}
