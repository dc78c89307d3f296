//! Each engine's `SKILL.md` is in the Agent Skills format, and is what its `skill` command gives.

use serde::Deserialize;

use super::{
    page::Page,
    reader::{Reader, engines},
};
use crate::workspace;

pub fn path(engine: &str) -> String {
    format!("engines/{engine}/SKILL.md")
}

/// The engines that have a skill, with it.
pub fn all() -> impl Iterator<Item = (String, Page)> {
    engines().into_iter().filter_map(|name| Page::read(&path(&name)).ok().map(|page| (name, page)))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FrontMatter {
    name: String,
    description: String,
    license: String,
    compatibility: String,
}

#[test]
fn each_skill_keeps_to_the_format_and_is_printed_whole() {
    let reader = Reader::new();
    for (engine, skill) in all() {
        let yaml = skill.text.strip_prefix("---\n").unwrap().split_once("\n---\n").unwrap().0;
        let front: FrontMatter = serde_saphyr::from_str(yaml).unwrap();
        assert_eq!((&front.name, &*front.license), (&engine, env!("CARGO_PKG_LICENSE")));
        assert!((1..=1024).contains(&front.description.chars().count()), "{engine}");
        assert!((1..=500).contains(&front.compatibility.chars().count()), "{engine}");
        assert_eq!(reader.run(&engine, &["skill"]).ok().stdout, skill.text);
    }
}

#[test]
fn installing_a_skill_keeps_the_file_that_it_replaces() {
    let reader = Reader::new();
    let installed = reader.sandbox.write("user/skills/loop/SKILL.md", "My own loop skill.\n");
    for _ in 0..2 {
        reader.run("loop", &["skill", "--install", "skills"]).ok();
    }
    let files = workspace::entries(installed.parent().unwrap()).unwrap();
    let texts: Vec<_> = files.iter().map(|file| workspace::read(file).unwrap()).collect();
    assert_eq!(texts, ["My own loop skill.\n", &Page::read(&path("loop")).unwrap().text]);
}
