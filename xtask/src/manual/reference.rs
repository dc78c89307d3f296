//! The manual names every command, flag and key, and none that does not exist.

use std::collections::BTreeSet;

use super::{
    interface::{self, Interface, PROGRAMS, XTASK},
    page::{Page, Span},
    reader::{Reader, engines},
};

/// The sections that follow a page's guide.
const REFERENCE: [&str; 4] = ["Commands", "Settings", "Files", "Recovery"];
/// The pages on what all engines share.
const SHARED: [&str; 4] = ["ticks", "timers", "papers", "models"];
const TASKS: [&str; 2] = ["development", "demo"];

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

/// The inline code of the pages that describe a program.
fn spans_for(program: &str) -> Vec<Span> {
    let pages = if program == XTASK { TASKS.to_vec() } else { [&[program], &SHARED[..]].concat() };
    let pages = pages.into_iter().chain((program == "research").then_some("whitepapers"));
    pages.flat_map(|name| Page::named(name).spans()).collect()
}

#[test]
fn each_engine_has_a_page_of_the_same_shape() {
    for engine in engines() {
        let page = Page::named(&engine);
        let headings: Vec<_> = page.text.lines().filter_map(|l| l.strip_prefix("## ")).collect();
        assert!(
            headings[1..].windows(4).any(|run| run == REFERENCE) && headings.ends_with(&["Limits"]),
            "{} should have a guide, then {REFERENCE:?}, and end with Limits: {headings:?}",
            page.path
        );
    }
}

#[test]
fn every_command_and_flag_on_a_page_exists() {
    let mut faults = Vec::new();
    for page in Page::all().into_iter().chain(super::skills::all().map(|(_, skill)| skill)) {
        let is_own = |name| page.is_named(name) || page.path == super::skills::path(name);
        let own: Vec<_> = PROGRAMS.iter().filter(|(name, _)| is_own(name)).collect();
        let meant = if own.is_empty() { PROGRAMS.iter().collect() } else { own };
        let meant: Vec<_> = meant.into_iter().map(|(_, interface)| interface).collect();
        let inline = page.spans().into_iter();
        let inline = inline.map(|span| (span.code, span.listed_as.as_deref() == Some("Command")));
        let blocks = page.blocks().into_iter().filter(|block| block.language == "sh");
        let lines = blocks.flat_map(|block| block.commands()).map(|line| (line, false));
        for (code, is_listed) in inline.chain(lines) {
            let fault = fault(&code, is_listed, &meant);
            faults.extend(fault.map(|fault| format!("{}: `{code}`: {fault}", page.path)));
        }
    }
    assert_none(&faults);
}

/// Code that names no program is taken for one of `meant`, if it looks like a command of theirs.
fn fault(code: &str, is_listed: bool, meant: &[&Interface]) -> Option<String> {
    let code = code.strip_prefix("cargo ").filter(|rest| rest.starts_with(XTASK)).unwrap_or(code);
    let (first, rest) = code.split_once(' ').unwrap_or((code, ""));
    if let Some(program) = PROGRAMS.get(first) {
        return program.fault(rest);
    }
    if first.starts_with("--") {
        let knowing = || meant.iter().copied().chain([&PROGRAMS[XTASK]]);
        let is_known = |flag: &String| knowing().any(|program| program.all_flags().contains(flag));
        let unknown = interface::flags(code).find(|flag| !is_known(flag));
        return unknown.map(|flag| format!("there is no `{flag}`"));
    }
    let line = if first == "<engine>" { rest } else { code };
    let is_command = is_listed || line != code;
    let takers = meant.iter().filter(|program| is_command || program.commands.contains_key(first));
    takers.map(|program| program.fault(line)).collect::<Option<Vec<_>>>()?.pop()
}

#[test]
fn every_command_and_flag_is_on_a_page() {
    let mut faults = Vec::new();
    for (name, program) in PROGRAMS.iter() {
        let spans = spans_for(name);
        let listed = spans.iter().filter(|span| span.listed_as.as_deref() == Some("Command"));
        let listed: Vec<_> =
            listed.map(|span| span.code.trim_start_matches("cargo xtask ")).collect();
        for (command, interface) in &program.commands {
            let mut paths: Vec<_> =
                interface.commands.keys().map(|inner| format!("{command} {inner}")).collect();
            paths.push(command.clone());
            paths.retain(|path| {
                !listed.iter().any(|row| format!("{row} ").starts_with(&format!("{path} ")))
            });
            faults.extend(paths.iter().map(|path| format!("no table lists `{name} {path}`")));
        }
        let named: BTreeSet<_> = spans.iter().flat_map(|s| interface::flags(&s.code)).collect();
        let usual = |flag: &str| ["--help", "--version"].contains(&flag) || !flag.starts_with("--");
        let flags = program.all_flags().into_iter();
        let missing = flags.filter(|flag| !usual(flag) && !named.contains(*flag));
        faults.extend(missing.map(|flag| format!("no page names `{flag}` of {name}")));
    }
    assert_none(&faults);
}

/// The keys that a new settings file sets or offers in a comment.
fn offered(template: &str) -> Vec<&str> {
    let lines = template.lines().map(|line| line.trim_start_matches("# "));
    let keys = lines.filter_map(|line| Some(line.split_once(" = ")?.0));
    keys.filter(|key| !key.contains(' ')).collect()
}

/// Whether `name` is `key`, or something in the table `key`.
fn is_within(name: &str, key: &str) -> bool {
    name.strip_prefix(key).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

#[test]
fn the_pages_and_the_files_that_init_writes_have_exactly_the_real_keys() {
    let (reader, mut faults) = (Reader::new(), Vec::new());
    reader.run("loop", &["new", "ideas", "--yes", "--scale", "1..5, wit=2"]).ok();
    reader.run("mob", &["new", "tale"]).ok();
    for engine in engines() {
        let mut keys = interface::keys(&|args| reader.run(&engine, args));
        reader.run(&engine, &["init"]).ok();
        let template = reader.sandbox.read(Reader::state(&engine, "config.toml"));
        let offered = offered(&template);
        for key in keys.iter().filter(|key| !offered.iter().any(|name| is_within(name, key))) {
            faults.push(format!("`{engine} init` does not offer `{key}`"));
        }
        for name in offered.iter().filter(|name| !keys.iter().any(|key| is_within(name, key))) {
            faults.push(format!("`{engine} init` offers `{name}`, which is no key"));
        }

        keys.extend(keys_of_a_folder(&reader, &engine));
        let spans = spans_for(&engine);
        let in_settings = spans
            .iter()
            .filter(|span| span.section == "Settings" || span.listed_as.as_deref() == Some("Key"));
        let named: Vec<_> = in_settings.map(|span| span.code.as_str()).collect();
        for key in keys.iter().filter(|key| !named.iter().any(|name| is_within(name, key))) {
            faults.push(format!("no page describes `{key}` of {engine}"));
        }
        for Span { code, section, listed_as } in Page::named(&engine).spans() {
            let is_real = keys.iter().any(|key| is_within(&code, key));
            if section == "Settings" && listed_as.as_deref() == Some("Key") && !is_real {
                faults.push(format!("docs/{engine}.md describes `{code}`, which is no key"));
            }
        }
    }
    assert_none(&faults);
}

/// The top-level keys of the settings that a loop or a story keeps in its own folder.
fn keys_of_a_folder(reader: &Reader, engine: &str) -> Vec<String> {
    match engine {
        "loop" => {
            let rules = reader.sandbox.read("user/ideas/loop.toml");
            offered(&rules).into_iter().map(str::to_owned).collect()
        }
        "mob" => {
            let state = reader.sandbox.read("user/tale/.pipeline-state.yaml");
            let state: serde_json::Map<_, _> = serde_saphyr::from_str(&state).unwrap();
            // The first commit adds this one.
            state.keys().cloned().chain(["nodes".to_owned()]).collect()
        }
        _ => Vec::new(),
    }
}
