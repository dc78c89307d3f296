//! The shared contract test.

use substrate::testing::{Scenario, ScriptedModel};

substrate::contract_tests!(Scenario::new(crate::BINARY, |sandbox| {
    crate::add_corpus(sandbox);
    sandbox.run(&["plan", "tides"]).ok();
    sandbox.run(&["approve"]).ok();
}));

/// A corpus and a model, after these commands.
fn after(commands: &'static [&'static [&'static str]]) -> Scenario {
    Scenario::new(crate::BINARY, move |sandbox| {
        let model = ScriptedModel::start(crate::sound_reply);
        crate::add_corpus(sandbox);
        sandbox.config(model.config());
        sandbox.allow("pandoc");
        commands.iter().for_each(|command| drop(sandbox.run(command).ok()));
        model
    })
}

#[test]
#[ignore = "release-check"]
fn sweep_a_models_review_from_its_plan_to_its_export() {
    const PLAN: &[&str] = &["plan", "tides"];
    after(&[]).command("plan tides", "", "proposed").sweep();
    after(&[PLAN]).command("approve", "", "approved").sweep();
    after(&[PLAN, &["approve"]]).sweep();
    after(&[PLAN, &["approve"], &["run"]]).command("export --to latex", "", "exported").sweep();
    let grown = Scenario::new(crate::BINARY, |sandbox| {
        crate::add_corpus(sandbox);
        [PLAN, &["approve"], &["run"]]
            .into_iter()
            .for_each(|command| drop(sandbox.run(command).ok()));
        sandbox.write("sources/late.md", format!("# Tides again\n\n{}", crate::body(4)));
    });
    grown.command("update", "", "updated").volatile(&["editions"]).sweep();
}
