//! The tick contract, with one paper taken from the backlog to its commit.

use substrate::testing::{Scenario, contract};

use crate::author::{cite, hire, reply};
use crate::desk::{BINARY, arrange};

substrate::contract_tests!(Scenario::new(BINARY, arrange));

/// Each run must log the calls of an undisturbed one, so none that was stored is made again.
#[test]
#[ignore = "release-check"]
fn a_kill_at_any_write_loses_nothing_with_a_model_and_a_repair() {
    contract::a_kill_at_any_write_loses_nothing(&Scenario::new(BINARY, |sandbox| {
        let wrong = [cite("Some 40 ships sank.", "")];
        (arrange(sandbox), hire(sandbox, move |asked| reply(asked, &wrong)))
    }));
}
