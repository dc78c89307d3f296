//! A kill or a full disk at any write, from composing a post to its publication.

use substrate::testing::{Scenario, ScriptedModel};

use crate::mock::{Kind, Live};
use crate::site::{BINARY, HOUR, MINUTE, Site, may};
use crate::writer::careful;

#[test]
fn a_kill_at_any_write_schedules_the_post_once() {
    sweep(Kind::OmniSocials, "", Tick::Composing, "kill", 3);
}

#[test]
fn a_kill_at_any_write_posts_each_part_once() {
    sweep(Kind::X, "", Tick::Publishing, "kill", 3);
}

#[test]
#[ignore = "release-check"]
fn sweep_a_models_post_through_each_live_publisher() {
    let model = careful();
    for kind in [Kind::Bluesky, Kind::Mastodon, Kind::OmniSocials, Kind::X] {
        for tick in [Tick::Composing, Tick::Publishing] {
            for fault in ["kill", "full"] {
                sweep(kind, &model.config(), tick, fault, 1);
            }
        }
    }
}

#[test]
#[ignore = "release-check"]
fn sweep_a_models_post_through_the_outbox() {
    let site = |sandbox: &_| -> (Site, ScriptedModel) {
        let model = careful();
        (Site::within(sandbox, 1, &model.config()), model)
    };
    Scenario::new(BINARY, site).sweep();
    let queued = Scenario::new(BINARY, move |sandbox| (site(sandbox), sandbox.settle()));
    queued.command("done gauge-1", "", "published").sweep();
    let done = Scenario::new(BINARY, move |sandbox| {
        (site(sandbox), sandbox.settle(), sandbox.run(&["done", "gauge-1"]))
    });
    done.command("undo", "", "undone").sweep();
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Tick {
    Composing,
    /// The one at the post's slot.
    Publishing,
}

/// The shared sweep restores only files, so here each write gets a new service. The judge is what
/// the public saw, and how many posts the service was asked to create.
fn sweep(kind: Kind, settings: &str, tick: Tick, fault: &str, step: usize) {
    let story = |point: usize| {
        let live = Live::new(kind, 1, settings);
        live.xpost("adopt --all");
        let mut struck = None;
        let mut run = |this: Tick, gap| {
            if this == tick {
                struck = live.run_failing(&["tick"], fault, point);
            } else {
                live.tick().ok();
            }
            (0..2).filter(|_| this == tick).for_each(|_| drop(live.tick_after(gap).ok()));
        };
        run(Tick::Composing, 10 * MINUTE);
        live.go_to(may("16T14:05"));
        run(Tick::Publishing, 2 * HOUR);
        let public = live.world().public.clone();
        let public: Vec<_> = public.into_iter().map(|post| (post.parts, post.reply_to)).collect();
        let logged = ["called", "published"].map(|event| live.events(event).len());
        (struck, (public, live.count("POST"), logged))
    };
    let (_, undisturbed) = story(usize::MAX);
    assert_eq!(undisturbed.0.iter().flat_map(|(parts, _)| parts).count(), 4);
    for point in (1..).step_by(step) {
        let (Some(run), result) = story(point) else { return assert!(point > 10) };
        assert_eq!(result, undisturbed, "{kind:?}, {tick:?}, {fault} at write {point}: {run}");
    }
}
