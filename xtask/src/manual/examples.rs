//! The files that the manual shows are accepted, and its schedules are the engines' own.

use serde_json::Value;

use super::{
    kubernetes,
    page::Page,
    reader::{Reader, SLUG, engines},
};
use crate::workspace;

const HOLD: &str = "[[hold]]";

/// The one block of a page that has these words.
fn example(page: &str, words: &str) -> String {
    let mut blocks = Page::named(page).blocks();
    blocks.retain(|block| block.text.contains(words));
    assert_eq!(blocks.len(), 1, "{page} should have one block with {words:?}");
    blocks.remove(0).text
}

#[test]
fn each_example_of_settings_is_accepted() {
    let reader = Reader::new();
    for page in Page::all() {
        let mut meant = engines();
        if let Some(own) = engines().into_iter().find(|engine| page.is_named(engine)) {
            meant = vec![own];
        }
        let blocks = page.blocks().into_iter().filter(|block| block.language == "toml");
        for block in blocks.filter(|block| block.excuse.is_none() && !block.text.contains(HOLD)) {
            let refusal = |engine: &String| {
                reader.sandbox.write(Reader::state(engine, "config.toml"), &block.text);
                // It reads every setting, and uses none.
                let run = reader.run(engine, &["timer", "print"]);
                run.stdout.is_empty().then_some(run.stderr)
            };
            let refusals: Option<String> = meant.iter().map(refusal).collect();
            assert_eq!(refusals, None, "no engine takes this from {}:\n{}", page.path, block.text);
        }
    }
}

#[test]
fn the_paper_is_eligible_until_the_holds_are_committed() {
    let reader = Reader::new();
    let site = reader.sandbox.repo("user/site");
    let listed = || reader.run("xpost", &["papers", "--json", "--set", "repo=site"]).ok().json();
    site.commit_paper(SLUG, example("papers", "## Quotable Findings"));
    assert_eq!((&listed()[0]["eligible"], &listed()[0]["quotables"]), (&true.into(), &1.into()));

    let holds = example("papers", HOLD);
    for hold in holds.parse::<toml::Table>().unwrap()["hold"].as_array().unwrap() {
        site.commit(hold["adr"].as_str().unwrap(), "Wait.\n");
    }
    site.commit("content/coordination/xpost.toml", holds);
    assert!(listed()[0]["reason"].as_str().unwrap().starts_with("held"), "{}", listed());
    reader.run("xpost", &["status", "--check", "--set", "repo=site"]).ok();
}

#[test]
fn the_roadmap_and_the_relationships_are_read() {
    let reader = Reader::new();
    reader
        .sandbox
        .write(Reader::state("research", "roadmap.json"), example("research", "\"topics\""));
    reader.run("research", &["roadmap"]).ok().says("tidal-power").says("seals");

    reader.run("mob", &["new", "tale"]).ok();
    reader.sandbox.write("user/tale/canon/relationships.yaml", example("mob", "rel_vocabulary"));
    reader
        .run("mob", &["--story", "tale", "relationships", "--at", "Act1/Ch3"])
        .ok()
        .says("trusts");
}

#[test]
fn the_timers_page_and_the_cronjobs_have_each_engines_interval_and_timeout() {
    let (reader, timers) = (Reader::new(), Page::named("timers").text);
    let manifest = workspace::read(&workspace::root().join(kubernetes::MANIFEST)).unwrap();
    let manifest: Value = serde_saphyr::from_str(&manifest).unwrap();
    let jobs =
        manifest["items"].as_array().unwrap().iter().filter(|item| item["kind"] == "CronJob");
    let timing = |engine: &str| {
        let print =
            |format| reader.run(engine, &["timer", "print", "--format", format]).ok().stdout;
        let number = |text: &str, before: &str| -> u64 {
            text.split_once(before).unwrap().1.lines().next().unwrap().parse().unwrap()
        };
        reader.run(engine, &["init"]).ok();
        let config = reader.sandbox.read(Reader::state(engine, "config.toml"));
        (number(&config, "# interval_minutes = "), number(&print("systemd"), "TimeoutStartSec="))
    };
    for engine in engines().iter().filter(|engine| timers.contains(&format!("| `{engine}` |"))) {
        let (minutes, timeout) = timing(engine);
        let row = format!("| `{engine}` | {minutes} | {} |", timeout / 60);
        assert!(timers.contains(&row), "docs/timers.md should have {row}");
    }
    for job in jobs {
        let engine = job["metadata"]["name"].as_str().unwrap();
        let ((minutes, timeout), tick) = (timing(engine), &job["spec"]["jobTemplate"]["spec"]);
        assert_eq!(job["spec"]["schedule"], format!("*/{minutes} * * * *"), "{engine}");
        assert_eq!(tick["activeDeadlineSeconds"], timeout, "{engine}");

        let container = &tick["template"]["spec"]["containers"][0];
        assert_eq!(container["args"], serde_json::json!([engine, "tick"]));
        let mut print = reader.command(engine);
        for variable in container["env"].as_array().unwrap() {
            print.env(variable["name"].as_str().unwrap(), variable["value"].as_str().unwrap());
        }
        print.args(["timer", "print"]);
        substrate::testing::Run::of(print, "").ok().says("`repo` comes from SIBLINGS_");
    }
}
