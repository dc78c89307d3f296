//! The shared contract test.

use substrate::testing::Scenario;

substrate::contract_tests!(Scenario::new(crate::BINARY, |sandbox| {
    crate::add_corpus(sandbox);
    sandbox.run(&["plan", "tides"]).ok();
    sandbox.run(&["approve"]).ok();
}));
