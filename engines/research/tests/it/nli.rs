//! The `nli` judge in a paper's life. Those tests that run a model use a toy.

use serde_json::{Value, json};

use crate::home::{EVIDENCE, Home};

fn evidence(home: &Home) -> Value {
    serde_json::from_str(&home.read(home.site.path().join(EVIDENCE))).unwrap()
}

#[test]
fn a_brief_only_quotes_and_so_needs_no_judge() {
    let home = Home::new();
    home.set("judge=nli");
    home.set("nli.folder=nowhere");
    home.run(&["doctor"]).ok();
    home.ships();
    assert_eq!(evidence(&home)["judge"], json!("lexical"));
}

#[test]
fn a_name_that_could_leave_the_state_folder_is_refused() {
    let home = Home::new();
    home.run(&["status", "--set", "nli.model=../../x"]).says("owner/name");
    home.run(&["status", "--set", "nli.model=a/b", "--set", "nli.folder=c"]).says("remove one");
}

mod with_a_model {
    use substrate::testing::Server;

    use super::*;
    use crate::author::{FUNDY, cite, hire, reply};
    use crate::home::papers_committed;

    const AGREES: [f32; 2] = [9.0, 0.0];
    const DENIES: [f32; 2] = [0.0, 9.0];

    /// Installs a RoBERTa in which all is zero but the bias of its answer.
    fn toy(home: &Home, answer: [f32; 2]) {
        let config = json!({
            "architectures": ["RobertaForSequenceClassification"],
            "id2label": { "0": "entailment", "1": "contradiction" },
            "num_hidden_layers": 1, "num_attention_heads": 1, "max_position_embeddings": 256,
            "layer_norm_eps": 1e-5, "pad_token_id": 1,
        });
        let words = json!({ "type": "WordLevel", "vocab": { "?": 0 }, "unk_token": "?" });
        let tables = ["word", "position", "token_type"]
            .map(|of| (format!("roberta.embeddings.{of}_embeddings.weight"), vec![256, 2]));
        let parts = "attention.self.query attention.self.key attention.self.value output.dense \
            attention.output.dense attention.output.LayerNorm intermediate.dense output.LayerNorm";
        let parts = parts.split(' ').map(|part| format!("roberta.encoder.layer.0.{part}"));
        let rest = ["roberta.embeddings.LayerNorm", "classifier.dense", "classifier.out_proj"];
        let parts = parts.chain(rest.map(String::from)).flat_map(|name| {
            let shape = if name.ends_with("Norm") { vec![2] } else { vec![2, 2] };
            [(format!("{name}.weight"), shape), (format!("{name}.bias"), vec![2])]
        });
        let (mut header, mut end) = (json!({}), 0);
        for (name, shape) in tables.into_iter().chain(parts) {
            let start = end;
            end += 4 * shape.iter().product::<usize>();
            header[name] = json!({ "dtype": "F32", "shape": shape, "data_offsets": [start, end] });
        }
        let header = header.to_string().into_bytes();
        let (size, answer) = ((header.len() as u64).to_le_bytes(), answer.map(f32::to_le_bytes));
        let weights = [&size[..], &header, &vec![0; end - 8], answer.as_flattened()].concat();
        home.write("toy/model.safetensors", weights);
        home.write("toy/config.json", config.to_string());
        home.write("toy/tokenizer.json", json!({ "model": words }).to_string());
        home.set("judge=nli");
        home.set("nli.folder=toy");
    }

    #[test]
    fn objections_go_to_the_writer_and_the_evidence_names_the_model() {
        let home = Home::new();
        toy(&home, DENIES);
        let model = hire(&home, |asked| reply(asked, &[]));
        home.tick().exits(1).says("is blocked");
        let objection =
            "the evidence contradicts it, saying “The Bay of Fundy. The tides of the Bay";
        assert!(model.asked().iter().any(|asked| asked.prompt.contains(objection)));

        toy(&home, AGREES);
        home.run(&["retry", "tides"]).ok();
        home.ships();
        let evidence = evidence(&home);
        assert_eq!((&evidence["judge"], model.count("judge")), (&json!("nli"), 0));
        assert!(evidence["judge_model"].as_str().unwrap().starts_with("toy@"));
    }

    #[test]
    fn it_can_second_a_model_judge() {
        let home = Home::new();
        toy(&home, DENIES);
        home.set("judge=model");
        home.set("second_judge=nli");
        let _model = hire(&home, |asked| reply(asked, &[]));
        home.tick().exits(1).says("is blocked");
        toy(&home, AGREES);
        home.set("judge=model");
        home.run(&["retry", "tides"]).ok();
        home.ships();
        let evidence = evidence(&home);
        assert_eq!(evidence["judge"], "model");
        assert!(evidence["second_judge_model"].as_str().unwrap().starts_with("toy@"));
    }

    #[test]
    fn a_paper_waits_for_a_missing_or_broken_model() {
        let (home, hub) = (Home::new(), Server::refusing());
        let _model = hire(&home, |asked| reply(asked, &[]));
        let url = format!("nli.hub_url={}", hub.url());
        home.run(&["tick", "--set", "judge=nli", "--set", &url]).exits(75).says("cannot download");
        toy(&home, AGREES);
        let weights = std::fs::read(home.path("toy/model.safetensors")).unwrap();
        for (file, content, cause) in [
            ("config.json", &br#"{"architectures": ["Gpt"]}"#[..], "its architecture is Gpt"),
            ("tokenizer.json", b"{", "tokenizer.json is unreadable"),
            ("model.safetensors", &weights[..weights.len() - 1], "cut short"),
            ("model.safetensors", b"version https://git-lfs", "not in the safetensors format"),
        ] {
            home.write(format!("toy/{file}"), content);
            home.tick().exits(1).says(cause);
            home.run(&["doctor"]).exits(1).says(cause);
            toy(&home, AGREES);
        }
        assert_eq!(papers_committed(&home.site), 0);
        home.ships();
    }

    #[test]
    fn judging_that_meets_the_deadline_goes_on_where_it_stopped() {
        let home = Home::new();
        toy(&home, AGREES);
        home.set("tick_minutes=0");
        let reworded =
            |n| cite(&FUNDY.replace("rise", &format!("rise{}", " up".repeat(n))), "S1.1");
        let extra = Vec::from_iter((1..=40).map(reworded));
        let _model = hire(&home, move |asked| reply(asked, &extra));
        let mut answered = Vec::new();
        while papers_committed(&home.site) == 0 {
            home.tick().ok();
            let memory = std::fs::read_to_string(home.state("cache/nli.json")).unwrap_or_default();
            answered.push(memory.matches("entailment").count());
            assert!(answered.len() < 20, "{answered:?}");
        }
        assert!(
            answered.is_sorted() && answered.iter().any(|pairs| (1..40).contains(pairs)),
            "{answered:?}"
        );
    }

    #[test]
    fn a_sentence_edited_by_hand_goes_before_the_judge() {
        let home = Home::new();
        toy(&home, AGREES);
        home.set("require_approval=true");
        let _model = hire(&home, |asked| reply(asked, &[]));
        home.tick().ok().says("awaits you");
        let draft = home.state("papers/tides/draft.md");
        let edit = "matters. Water sloshes along the bay because each tide arrives.[^2]";
        home.write(&draft, home.read(&draft).replace("matters.", edit));
        home.run(&["approve", "tides"]).ok();
        toy(&home, DENIES);
        home.tick().exits(1).says("the judge rejects “Water sloshes");
    }
}
