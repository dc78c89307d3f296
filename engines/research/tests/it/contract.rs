//! The tick contract, with one paper taken from the backlog to its commit.

use substrate::testing::Scenario;

use crate::desk::{BINARY, arrange};

substrate::contract_tests!(Scenario::new(BINARY, arrange));
