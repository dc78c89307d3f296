//! The tick contract that every engine keeps.

use substrate::testing::Scenario;

use crate::site::{BINARY, Site};

substrate::contract_tests!(Scenario::new(BINARY, |sandbox| Site::within(sandbox, 2, "")));
