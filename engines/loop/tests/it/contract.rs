//! The tick contract, over one round.

use serde_json::json;
use substrate::testing::{Asked, Scenario, ScriptedModel};

substrate::contract_tests!(
    Scenario::new(crate::BINARY, |sandbox| {
        let model = ScriptedModel::start(|asked: &Asked| match asked.role.as_str() {
            "creator" => "The Curlew".into(),
            _ => json!({ "raw_scores": {}, "final_score": 70, "verdict": "accept", "rationale": "Apt." })
                .into(),
        });
        sandbox.config(model.config());
        crate::folder::arrange(sandbox, "ferry", "max_rounds = 1\n");
        model
    })
    // A call that a kill cut off keeps its reservation.
    .volatile(&["/budget.json"])
);
