//! The commands, flags and keys that the programs really have, asked of the programs.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use clap::CommandFactory;
use substrate::testing::Run;

use super::reader::{self, Reader};

pub const XTASK: &str = "xtask";
/// Like no real key, so that its refusal lists them all and suggests none.
const UNKNOWN: &str = "qqqqqq";

/// Each engine's interface, and that of [`XTASK`].
pub static PROGRAMS: LazyLock<BTreeMap<String, Interface>> = LazyLock::new(|| {
    let reader = Reader::new();
    let engines = reader::engines().into_iter();
    let engines = engines
        .map(|engine| (engine.clone(), Interface::of(&|args| reader.run(&engine, args), &[])));
    engines.chain([(XTASK.to_owned(), Interface::from(&crate::Task::command()))]).collect()
});

/// Runs one engine with some arguments.
type Engine<'a> = &'a dyn Fn(&[&str]) -> Run;

#[derive(Default)]
pub struct Interface {
    pub flags: BTreeSet<String>,
    pub commands: BTreeMap<String, Interface>,
}

impl Interface {
    pub fn of(engine: Engine, path: &[&str]) -> Self {
        let help = engine(&[path, &["-h"]].concat()).ok().stdout;
        let (mut interface, mut heading) = (Self::default(), "");
        for line in help.lines() {
            let entry = line.trim_start();
            let name = entry.split("  ").next().unwrap_or_default();
            match line.len() - entry.len() {
                0 => heading = line,
                2 if heading == "Commands:" && name != "help" => {
                    let inner = Self::of(engine, &[path, &[name]].concat());
                    interface.commands.insert(name.to_owned(), inner);
                }
                2 | 6 if heading.ends_with("ptions:") => interface.flags.extend(flags(name)),
                _ => {}
            }
        }
        interface
    }

    /// Its own flags and those of every command under it.
    pub fn all_flags(&self) -> BTreeSet<&String> {
        self.flags.iter().chain(self.commands.values().flat_map(Self::all_flags)).collect()
    }

    /// What is wrong with `line`, which leaves out the program. Values are not checked.
    pub fn fault(&self, line: &str) -> Option<String> {
        let (mut at, mut may_be_value) = (self, false);
        let ends = |word: &&str| ["--", "#", "&&", "|", ">"].contains(word);
        let words = line.split_whitespace().take_while(|word| !ends(word));
        let mut used = Vec::new();
        for word in words {
            let choices: Option<Vec<_>> = word.split('|').map(|w| at.commands.get(w)).collect();
            let is_name = word.chars().all(|c| c.is_ascii_lowercase() || "-|".contains(c));
            let named: Vec<_> = flags(word).collect();
            match choices {
                Some(choices) => at = choices[0],
                None if named.is_empty() && is_name && !may_be_value && !at.commands.is_empty() => {
                    return Some(format!("there is no command `{word}`"));
                }
                None => {}
            }
            may_be_value = !named.is_empty();
            used.extend(named);
        }
        let known = at.all_flags();
        used.iter().find(|flag| !known.contains(flag)).map(|flag| format!("there is no `{flag}`"))
    }
}

impl From<&clap::Command> for Interface {
    fn from(command: &clap::Command) -> Self {
        let longs = command.get_arguments().filter_map(clap::Arg::get_long).chain(["help"]);
        let shown = command.get_subcommands().filter(|inner| !inner.is_hide_set());
        Self {
            flags: longs.map(|long| format!("--{long}")).collect(),
            commands: shown.map(|inner| (inner.get_name().to_owned(), inner.into())).collect(),
        }
    }
}

pub fn flags(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    let is_flag = |word: &&str| {
        word.starts_with('-') && word.trim_start_matches('-').starts_with(char::is_alphabetic)
    };
    words.filter(is_flag).map(str::to_owned)
}

/// Every dotted key of an engine's `config.toml`. A table of the user's own names is one key.
pub fn keys(engine: Engine) -> BTreeSet<String> {
    let (mut keys, mut open) = (BTreeSet::new(), vec![String::new()]);
    while let Some(prefix) = open.pop() {
        let refusal = engine(&["status", "--set", &format!("{prefix}{UNKNOWN}=1")]);
        match refusal.stderr.split_once("the keys here are ") {
            Some((_, list)) => {
                open.extend(list.trim().split(", ").map(|key| format!("{prefix}{key}.")));
            }
            None => drop(keys.insert(prefix.trim_end_matches('.').to_owned())),
        }
    }
    assert!(keys.contains("tick_minutes"), "the engine no longer lists its keys: {keys:?}");
    keys
}

#[test]
fn an_unknown_command_or_flag_is_found() {
    for (line, sound) in [
        ("--home here timer print|install --format launchd", true),
        ("log -n 5 --follow   # or --not-a-flag", true),
        ("resolve SLUG --sent", true),
        ("timer start", false),
        ("approve --sent", false),
        ("publish", false),
    ] {
        assert_eq!(PROGRAMS["xpost"].fault(line).is_none(), sound, "{line}");
    }
}
