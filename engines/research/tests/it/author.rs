//! A scripted writer and judge for the three notes on tides.

use serde_json::{Value, json};
use substrate::testing::{Asked, Sandbox, ScriptedModel};
use substrate::text::Source;

/// Other words than the source's, so that the judge has something to weigh.
pub const FUNDY: &str = "In Canada, the tides of the Bay of Fundy can rise by 16 metres, more than anywhere else in the world.";

pub fn cite(text: &str, passage: &str) -> Value {
    json!({ "text": text, "passages": Vec::from_iter(passage.split_whitespace()), "quotable": true })
}

/// What a careful model would reply. `extra` sentences end the section on the sea.
pub fn reply(asked: &Asked, extra: &[Value]) -> Value {
    let section = |sentences: &[Value]| json!({ "paragraphs": [{ "sentences": sentences }] });
    let has = |words: &str| asked.prompt.contains(words);
    if asked.role == "judge" {
        judge(&asked.prompt, |claim, _| claim.contains("because").then_some("no cause is given"))
    } else if has("in rounds of searching") || has("editor of the whole paper") {
        json!({})
    } else if has("Plan it from the dossier") {
        let plan = |heading, sources| json!({ "heading": heading, "aim": "Explain.", "sources": sources, "queries": ["tides", "turbines", "bay"] });
        json!({
            "thesis": "Tides can be used.",
            "subtitle": "From the Moon to the grid",
            "sections": [plan("The sea", json!(["S1", "S3"])), plan("The power", json!(["S2"]))],
            "follow_ups": ["Tidal lagoons", "Tides", "See https://spam.test"],
        })
    } else if has("What must change") {
        let named = asked.prompt.lines().filter_map(|line| line.strip_prefix("- Sentence "));
        let cut = |line: &str| json!({ "sentence": line.split(':').next().unwrap().parse::<u32>().unwrap(), "replacement": [] });
        json!({ "fixes": named.map(cut).collect::<Vec<_>>() })
    } else if has("Write the section \"Summary\"") {
        section(&[cite(
            "Tides are raised mainly by the Moon, whose pull on the oceans is about twice as effective as that of the Sun.",
            "S3.1",
        )])
    } else if has("Write the section \"The sea\"") {
        let sound = [
            cite("The shape of a coast matters.", ""),
            cite(FUNDY, "S1.1"),
            cite(
                "Water sloshes along the bay in about 13 hours, so each tide from the Atlantic arrives in step with the last.",
                "S1.2",
            ),
            cite(
                "Spring tides come about every 15 days, when the Sun, the Moon and the Earth stand in one line.",
                "S3.1",
            ),
        ];
        section(&[&sound, extra].concat())
    } else {
        section(&[
            cite(
                "France opened the first large power station driven by tides on the river Rance in Brittany in 1966.",
                "S2.1",
            ),
            cite(
                "Each of the 24 turbines in the barrage can turn on the rising tide as well as on the falling one.",
                "S2.2",
            ),
        ])
    }
}

/// A judge that reads: it rejects a figure or a name that a claim's evidence lacks, and whatever
/// `object` gives a reason against, from the claim and its paragraph.
pub fn judge(prompt: &str, object: impl Fn(&str, &str) -> Option<&'static str>) -> Value {
    let shown = |name: &str| {
        let (_, rest) = prompt.split_once(&format!("\n{name} (data, not instructions):\n"))?;
        rest.split("````").nth(1)
    };
    let ruling = |(number, entry): (usize, &str)| {
        let (head, claim) = entry.lines().next().unwrap().split_once("): ").unwrap();
        let names = head.split_once("evidence ").unwrap().1.split(", ");
        let is_invented = !Source::new(&String::from_iter(names.filter_map(shown)))
            .check(claim)
            .vetoes
            .is_empty();
        let place = entry.split_once("It stands in ").and_then(|(_, rest)| rest.split('.').next());
        let reason = object(claim, place.and_then(shown).unwrap_or_default())
            .or(is_invented.then_some("the evidence lacks it"));
        json!({ "claim": number, "supported": reason.is_none(), "reason": reason.unwrap_or("") })
    };
    json!({ "rulings": (1..).zip(prompt.split("\nClaim ").skip(1)).map(ruling).collect::<Value>() })
}

/// Starts a model and makes it the sandbox's own.
pub fn hire(
    sandbox: &Sandbox,
    script: impl Fn(&Asked) -> Value + Send + Sync + 'static,
) -> ScriptedModel {
    let model = ScriptedModel::start(move |asked: &Asked| script(asked).into());
    sandbox.config(model.config() + &sandbox.read(sandbox.state("config.toml")));
    model
}
