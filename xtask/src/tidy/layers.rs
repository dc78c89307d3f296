//! Imports run one way: down the layers of `substrate`, and in no circle in any crate.
//!
//! A cycle is a circle of imports among the modules that share a parent, each taken together with
//! its own submodules. A module and its submodules are one unit, and may use each other.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::modules::{Crate, Import, ModulePath};

/// Each layer's modules, and what they may import beside one another.
const LAYERS: &[(&[&str], &[&str])] = &[
    (&["system"], &[]),
    (&["text", "files"], &["system::error"]),
    (&["artifact"], &["system", "text", "files"]),
    (&["document"], &["system", "text", "files"]),
    (&["store"], &["system", "text", "files"]),
    (&["model"], &["system", "text", "files", "store"]),
    (&["papers"], &["system", "text", "files", "artifact", "store"]),
    (&["tick"], &["system", "text", "files", "artifact", "document", "store", "model", "papers"]),
];

pub(super) fn upward_imports(substrate: &Crate) -> BTreeSet<String> {
    let mut problems = BTreeSet::new();
    for Import { from, to, item } in substrate.imports() {
        let (Some(top), file) = (from.first(), substrate.modules[from].file.display()) else {
            continue;
        };
        let Some((own, below)) = LAYERS.iter().find(|(own, _)| own.contains(&top.as_str())) else {
            problems.insert(format!("the module `{top}` of substrate is in no layer"));
            continue;
        };
        let to = to.join("::");
        if !own.iter().chain(*below).any(|name| format!("{to}::").starts_with(&format!("{name}::")))
        {
            problems.insert(format!("{file} imports `{item}` from `{to}`, which `{top}` may not"));
        }
    }
    problems
}

/// The shortest circle through each module that is in one, with an import for each step.
pub(super) fn cycles(of: &Crate) -> BTreeSet<String> {
    let mut edges: BTreeMap<ModulePath, BTreeMap<ModulePath, String>> = BTreeMap::new();
    for Import { from, to, item } in of.imports() {
        if let Some(fork) = from.iter().zip(&to).position(|(a, b)| a != b) {
            let step = format!("{} imports `{item}` from {}", from.join("::"), to.join("::"));
            let targets = edges.entry(from[..=fork].to_vec()).or_default();
            targets.entry(to[..=fork].to_vec()).or_insert(step);
        }
    }
    let circle_through = |start: &ModulePath| {
        let mut routes = VecDeque::from([(start, Vec::<&str>::new())]);
        let mut seen = BTreeSet::new();
        while let Some((at, steps)) = routes.pop_front() {
            for (next, step) in edges.get(at).into_iter().flatten() {
                let mut steps = [&steps[..], &[step.as_str()]].concat();
                if next == start {
                    // The same circle reads the same from wherever it was entered.
                    let first = (0..steps.len()).min_by_key(|&index| steps[index])?;
                    steps.rotate_left(first);
                    return Some(steps.join("; "));
                }
                if seen.insert(next) {
                    routes.push_back((next, steps));
                }
            }
        }
        None
    };
    edges.keys().filter_map(circle_through).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tidy::Tree;

    fn crate_of(files: &[(&str, &str)]) -> Crate {
        let files =
            files.iter().map(|(name, text)| (format!("src/{name}").into(), text.to_string()));
        Crate::read(&Tree { files: files.collect(), ..Tree::default() }, "src".as_ref()).unwrap()
    }

    #[test]
    fn a_cycle_is_found_however_the_import_is_written() {
        let found = |in_b: &str| {
            cycles(&crate_of(&[
                ("lib.rs", "mod a; pub(crate) mod b; pub use a::{Ant as Renamed};"),
                ("a/mod.rs", "mod legs; pub use legs::Ant; struct Nest;"),
                ("a/legs.rs", "use super::Nest; use crate::b::Bee; pub struct Ant;"),
                ("b.rs", in_b),
            ]))
        };
        let expected = "a::legs imports `Bee` from b; b imports `Ant` from a::legs";
        assert_eq!(Vec::from_iter(found("use crate::{x::y, a::{Ant}};")), [expected]);
        for import in [
            "use super::Renamed;",
            "use crate::a::*;",
            "fn f(ant: crate::a::Ant) {}",
            "fn f() { format!(\"{}\", crate::a::Ant::new()) }",
        ] {
            assert_eq!(found(import).len(), 1, "{import}");
        }
        for harmless in [
            "use std::{fmt, a::Ant}; fn f(a: other::a::Ant) {}",
            "/// See [`crate::a::Ant`].\nconst S: &str = \"crate::a::Ant\";",
            "#[cfg(test)] use crate::a::Ant;",
            "struct Bee;\n#[cfg(test)]\nmod tests {\n use crate::a::Ant;\n}",
        ] {
            assert_eq!(found(harmless), BTreeSet::new(), "{harmless}");
        }
    }

    #[test]
    fn a_layer_imports_only_what_its_row_names() {
        let found = |file: &str, text: &str| {
            let root = "mod system; mod text; mod store; mod tick; pub use tick::View;";
            let files = [
                (file, text),
                ("lib.rs", root),
                ("system/mod.rs", "pub mod error; pub mod net;"),
                ("system/error.rs", ""),
                ("system/net.rs", ""),
                ("text.rs", "#[macro_export] macro_rules! pattern { () => {} }"),
                ("store.rs", ""),
                ("tick.rs", ""),
            ];
            upward_imports(&crate_of(&files)).len()
        };
        assert_eq!(found("store.rs", "use crate::View;"), 1);
        assert_eq!(found("store.rs", "use crate::{pattern, system::net::Url};"), 0);
        assert_eq!(found("system/net.rs", "use crate::pattern;"), 1);
        assert_eq!(found("text.rs", "use crate::system::{error::Error, net::Url};"), 1);
    }
}
