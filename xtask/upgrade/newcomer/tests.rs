//! The real binary, in a sealed environment.

use substrate::testing::{Repo, Sandbox, Scenario};

use super::BINARY;

const PAPER: &str = "\
# Tides

## Quotables

1. Most coasts have **two** high tides in each lunar day of 24 hours and 50 minutes.
";

fn one_paper(sandbox: &Sandbox) -> Repo {
    let repo = sandbox.repo("site");
    repo.commit_paper("tides", PAPER);
    sandbox.config(repo.setting());
    repo
}

substrate::contract_tests!(Scenario::new(*BINARY, one_paper));

#[test]
fn a_paper_gets_one_digest_even_if_it_is_copied() {
    let sandbox = Sandbox::new(*BINARY);
    let repo = one_paper(&sandbox);
    assert_eq!(sandbox.settle(), 1);
    let digest = sandbox.read(sandbox.state("digests/tides.md"));
    assert!(digest.starts_with("# Tides\n\n- Most coasts have two high tides"), "{digest}");

    repo.commit_paper("tides-again", PAPER);
    assert_eq!(sandbox.settle(), 0);
}
