//! The shared contract test.

use substrate::testing::Scenario;

substrate::contract_tests!(Scenario::new(crate::PROBE.to_str().unwrap(), |sandbox| {
    sandbox.run(&["add", "first"]).ok();
    sandbox.run(&["add", "second"]).ok();
}));
