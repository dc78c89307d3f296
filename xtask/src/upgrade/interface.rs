//! Every command, flag and key of the release is still there.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use substrate::testing::Sandbox;

use super::{binary, fixture};
use crate::manual::interface::{self, Interface};

const ENGINES: [&str; 7] = ["loop", "mob", "reel", "research", "soma", "sota", "xpost"];

#[derive(Serialize, Deserialize)]
struct Offer {
    /// Each command's flags, on one line.
    commands: BTreeMap<String, String>,
    keys: BTreeSet<String>,
}

fn offers() -> BTreeMap<String, Offer> {
    let offer = |engine| {
        let sandbox = Sandbox::new(binary(engine));
        let run = |args: &[&str]| sandbox.run(args);
        let (mut commands, mut open) =
            (BTreeMap::new(), vec![(String::from(engine), Interface::of(&run, &[]))]);
        while let Some((path, at)) = open.pop() {
            open.extend(at.commands.into_iter().map(|(name, at)| (format!("{path} {name}"), at)));
            commands.insert(path, Vec::from_iter(at.flags).join(" "));
        }
        (engine.to_owned(), Offer { commands, keys: interface::keys(&run) })
    };
    ENGINES.map(offer).into()
}

#[test]
fn no_command_flag_or_key_is_gone() {
    let (then, now, mut gone) = (fixture("interface", offers), offers(), Vec::new());
    for (engine, then) in then {
        let now = &now[&engine];
        gone.extend(then.keys.difference(&now.keys).map(|key| format!("{engine}'s key {key}")));
        for (command, flags) in then.commands {
            let kept: Vec<_> =
                now.commands.get(&command).iter().flat_map(|f| f.split(' ')).collect();
            let lost = flags.split(' ').filter(|flag| !kept.contains(flag));
            gone.extend(lost.map(|flag| format!("{command} {flag}")));
        }
    }
    assert_eq!(gone, [""; 0]);
}
