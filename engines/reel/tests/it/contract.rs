//! The tick contract. The sweeps render at every write point, so the paper is one word and the encoder pretends.

use substrate::testing::Scenario;

substrate::contract_tests!(Scenario::new(crate::BINARY, |sandbox| {
    let repo = sandbox.repo("site");
    repo.commit_paper("tides", "# Tides\n\n## Quotables\n\n- Ebb.\n");
    sandbox.config(format!("{}voice = \"none\"\n", repo.setting()));
    crate::pretend_to_encode(sandbox);
}));
