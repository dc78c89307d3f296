//! `loop` looks for a museum label. Without a model, prewritten rounds go through its commands.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::{
    demo::{
        Stage,
        exhibit::{Exhibit, Ranking},
        outcome::{Made, count},
        sample,
    },
    workspace,
};

const FOLDER: &str = "label";
const ROUNDS_WITH_A_MODEL: usize = 3;

#[derive(Deserialize)]
struct Prewritten {
    round: Vec<Round>,
}

#[derive(Deserialize)]
struct Round {
    candidate: String,
    #[serde(flatten)]
    evaluation: Map<String, Value>,
}

pub fn play(stage: &mut Stage) -> Result<Made> {
    stage.once("new", |stage| {
        stage.init(&[])?;
        super::copy(stage, "label", FOLDER)?;
        let answers = ["--structure", "15-50 words", "--scale", "0..10, pull=3, clarity=2"];
        let new = ["new", FOLDER, "--yes", "--noun", "label", "--selection", "single-winner"];
        stage.run(&[&new[..], &answers].concat()).map(drop)
    })?;
    if stage.has_model() {
        stage.once("selftest", |stage| {
            let rules = stage.scratch.path(FOLDER).join("loop.toml");
            let text = workspace::read(&rules)?;
            workspace::write(&rules, format!("{text}max_rounds = {ROUNDS_WITH_A_MODEL}\n"))?;
            stage.run(&["selftest", "--project", FOLDER]).map(drop)
        })?;
        stage.tick_until_idle()?;
    } else {
        let rounds: Prewritten = toml::from_str(&workspace::read(&sample("label-rounds.toml"))?)?;
        rounds.round.into_iter().try_for_each(|round| play_by_hand(stage, round))?;
    }

    let overview = stage.scratch.path(FOLDER).join("overview.html");
    let page = workspace::read(&overview)?;
    let payload = page.split_once("id=\"overview-data\"").and_then(|(_, rest)| {
        rest.split_once('>').and_then(|(_, rest)| rest.split("</script>").next())
    });
    let ranking: Ranking = serde_json::from_str(payload.context("the overview has no data")?)?;
    let winner = ranking.candidates.iter().find(|candidate| candidate.is_winner);
    let noun = if stage.has_model() { "museum label" } else { "prewritten museum label" };
    let labels = count(ranking.candidates.len(), noun);
    Ok(Made {
        headline: match winner.and_then(|winner| winner.score) {
            Some(score) => format!("Kept the best of {labels}, at {score} of 10."),
            None => format!("Tried {labels}, and none was good enough to keep."),
        },
        taste: winner.map(|winner| winner.title.clone()).unwrap_or_default(),
        links: vec![
            stage.link("Open the overview", overview)?,
            stage.link("The brief", format!("{FOLDER}/input.md"))?,
            stage.link("The criteria", format!("{FOLDER}/criteria.md"))?,
        ],
        exhibit: Exhibit::Ranking(ranking),
    })
}

/// The four commands with which a person or an agent plays both roles.
fn play_by_hand(stage: &mut Stage, round: Round) -> Result<()> {
    #[derive(Deserialize)]
    struct Prepared {
        template_path: PathBuf,
    }

    let candidate = format!("{FOLDER}/creator/workspace/candidate.md");
    stage.run(&["prepare-creator", "--project", FOLDER])?;
    stage.scratch.write(&candidate, round.candidate)?;
    stage.run(&["submit-candidate", "--project", FOLDER, "--candidate", &candidate])?;

    let Prepared { template_path } = stage.json(&["prepare-evaluator", "--project", FOLDER])?;
    let mut form: Map<_, _> = serde_json::from_str(&workspace::read(&template_path)?)?;
    form.extend(round.evaluation);
    form.insert("evaluator".to_owned(), "prewritten for the demo".into());
    let evaluation = format!("{FOLDER}/evaluator/workspace/evaluation.json");
    stage.scratch.write(&evaluation, serde_json::to_vec_pretty(&form)?)?;
    stage.run(&["record-evaluation", "--project", FOLDER, "--evaluation", &evaluation]).map(drop)
}
