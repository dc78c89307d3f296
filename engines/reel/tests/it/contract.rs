//! The tick contract. The sweeps render and post at every write point, so the papers are tiny, and in CI the
//! encoder pretends.

use serde_json::json;
use substrate::testing::{Scenario, ScriptedModel};

use crate::omnisocials;

substrate::contract_tests!(Scenario::new(crate::BINARY, |sandbox| {
    let repo = sandbox.repo("site");
    repo.commit_paper("tides", "# Tides\n\n## Quotables\n\n- Ebb.\n");
    let service = omnisocials::service(sandbox, omnisocials::plainly);
    sandbox.config(format!(
        "{}voice = \"none\"\n{}",
        repo.setting(),
        omnisocials::settings(&service)
    ));
    crate::pretend_to_encode(sandbox);
    service
}));

#[test]
#[ignore = "release-check"]
fn sweep_a_selection_and_a_real_render() {
    Scenario::new(crate::BINARY, |sandbox| {
        ["ffmpeg", "ffprobe", "espeak-ng"].iter().for_each(|program| sandbox.allow(program));
        let model = ScriptedModel::start(|_| json!({"ids": [4, 1, 3]}).into());
        let repo = sandbox.repo("site");
        repo.commit_paper("tides", crate::paper("Tides", &["Ebb.", "Up.", "Out.", "In."]));
        repo.add_remote("remote.git");
        sandbox.config(model.config() + &repo.setting());
        model
    })
    .sweep();
}
