//! The shared contract test. Its sweep kills a run at each write, and compares the whole vault.

use substrate::testing::{Scenario, ScriptedModel};

use crate::fixture::*;

substrate::contract_tests!(Scenario::new(SOMA, |sandbox| {
    // CR's banned phrase brings the amendment into the sweep.
    let model = ScriptedModel::start(|asked| match asked.role.as_str() {
        "cr" => scored(posts("A game-changer."), "LI:18 X:17 YT:16 IG:15 TT:14").into(),
        _ => sound(asked),
    });
    sandbox.config(model.config());
    sandbox.put(HW_LOG, "# Mine\n\n## Entries\n\n*No entries yet*");
    sandbox.run(&["add", INPUT]).ok();
    model
}));
