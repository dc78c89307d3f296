//! The tick contract, with one paper taken from the backlog to its commit.

use substrate::testing::Scenario;

use crate::author::{cite, hire, reply};
use crate::home::{BINARY, arrange};

substrate::contract_tests!(Scenario::new(BINARY, arrange));

/// Each run must log the calls of an undisturbed one, so none that was stored is made again.
#[test]
#[ignore = "release-check"]
fn sweep_a_models_paper_with_a_repair_and_a_push() {
    Scenario::new(BINARY, |sandbox| {
        let wrong = [cite("Some 40 ships sank.", "")];
        arrange(sandbox).add_remote("remote.git");
        sandbox.run(&["init", "--set", "push=true"]).ok();
        hire(sandbox, move |asked| reply(asked, &wrong))
    })
    .sweep();
}

#[test]
#[ignore = "release-check"]
fn sweep_a_push_from_a_mirror() {
    Scenario::new(BINARY, |sandbox| {
        let remote = arrange(sandbox).add_remote("remote.git");
        sandbox.run(&["init", "--set", &format!("repo={}", remote.url())]).ok();
    })
    .sweep();
}

#[test]
#[ignore = "release-check"]
fn sweep_an_approval() {
    let held = Scenario::new(BINARY, |sandbox| {
        arrange(sandbox);
        sandbox.run(&["init", "--set", "require_approval=true"]).ok();
        sandbox.settle();
    });
    held.command("approve tides", "", "approved").sweep();
}

#[test]
#[ignore = "release-check"]
fn sweep_rounds_of_research_on_the_web() {
    // Pages are cited by their addresses, so every run needs the same server.
    let server = std::sync::Arc::new(crate::rounds::library());
    Scenario::new(BINARY, move |sandbox| {
        arrange(sandbox);
        crate::rounds::search_at(sandbox, &server);
        hire(sandbox, crate::rounds::researcher)
    })
    .sweep();
}
