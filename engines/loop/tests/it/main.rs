//! Tests.
#[test]
fn x() {}
