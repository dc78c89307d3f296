//! A crate's modules, and which of them import which.
//!
//! An import is any path in shipped code, in a `use` or not. It is followed through re-exports to
//! the module that defines the item. A method call names no path, so it is not seen.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use anyhow::{Result, anyhow};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::Tree;

/// A path such as `tick::config`, by its parts. The crate's root is the empty one.
pub(super) type ModulePath = Vec<String>;

/// The modules of one crate that a release build can have.
#[derive(Default)]
pub(super) struct Crate {
    pub modules: BTreeMap<ModulePath, Module>,
}

#[derive(Default)]
pub(super) struct Module {
    pub file: PathBuf,
    /// Without its unit tests.
    pub lines: usize,
    /// It is built only with a feature.
    pub is_optional: bool,
    /// Each name that a `use` binds, with its path as written.
    bindings: BTreeMap<String, Vec<String>>,
    paths: BTreeSet<Vec<String>>,
    /// Its `mod NAME;` lines, and whether each needs a feature.
    children: Vec<(String, bool)>,
    exported_macros: Vec<String>,
}

/// One module's use of an item of another.
pub(super) struct Import<'a> {
    pub from: &'a ModulePath,
    pub to: ModulePath,
    pub item: &'a str,
}

impl Crate {
    /// Reads the crate whose sources are in the folder `src`.
    pub fn read(tree: &Tree, src: &Path) -> Result<Self> {
        let text_of = |path: PathBuf| tree.files.iter().find(|(file, _)| *file == path);
        let (mut found, mut macros) = (Self::default(), BTreeMap::new());
        let mut pending = vec![(ModulePath::new(), false)];
        while let Some((path, is_optional)) = pending.pop() {
            let base = src.join(path.join("/"));
            let names = if path.is_empty() { ["lib.rs", "main.rs"] } else { ["mod.rs"; 2] };
            let mut places =
                names.map(|n| base.join(n)).into_iter().chain([base.with_extension("rs")]);
            let Some((file, text)) = places.find_map(text_of) else { continue };
            let text = without_tests(text);
            let lines = text.lines().count();
            let mut module = Module { file: file.clone(), lines, is_optional, ..Module::default() };
            module.scan(text.parse().map_err(|cause| anyhow!("{}: {cause}", file.display()))?);
            let inner = |name: &String| [&path[..], std::slice::from_ref(name)].concat();
            let children = module.children.iter();
            pending.extend(children.map(|(name, needs)| (inner(name), is_optional || *needs)));
            macros.extend(module.exported_macros.iter().map(|name| (name.clone(), inner(name))));
            found.modules.insert(path, module);
        }
        found.modules.entry(Vec::new()).or_default().bindings.extend(macros);
        Ok(found)
    }

    pub fn imports(&self) -> impl Iterator<Item = Import<'_>> {
        self.modules.iter().flat_map(move |(from, module)| {
            module.paths.iter().filter_map(move |path| {
                let to = self.resolve(from, path, 0).filter(|to| to != from)?;
                Some(Import { from, to, item: path.last()? })
            })
        })
    }

    /// The module that `path` names, or that defines the item which it names. `None` for a path
    /// that leads out of the crate.
    fn resolve(&self, from: &ModulePath, path: &[String], depth: usize) -> Option<ModulePath> {
        const MOST_RE_EXPORTS: usize = 8;
        let mut at = from.clone();
        for part in path {
            let child = [&at[..], std::slice::from_ref(part)].concat();
            match part.as_str() {
                "crate" => at.clear(),
                "super" => drop(at.pop()),
                "self" => {}
                _ if self.modules.contains_key(&child) => at = child,
                _ => {
                    let Some(bound) = self.modules.get(&at)?.bindings.get(part) else {
                        return (part != &path[0]).then_some(at);
                    };
                    let target =
                        (depth < MOST_RE_EXPORTS).then(|| self.resolve(&at, bound, depth + 1));
                    at = target??;
                    if at.last() != bound.last() {
                        break;
                    }
                }
            }
        }
        Some(at)
    }
}

/// A file up to its unit tests, which end it.
pub(super) fn without_tests(text: &str) -> &str {
    let is_inline = |at: &usize| text[*at..].lines().nth(2).is_some_and(|line| line.ends_with('{'));
    let start = text.match_indices("\n#[cfg(test)]\nmod ").map(|(at, _)| at).find(is_inline);
    &text[..start.map_or(text.len(), |at| at + 1)]
}

type Tokens = std::iter::Peekable<proc_macro2::token_stream::IntoIter>;

impl Module {
    fn scan(&mut self, stream: TokenStream) {
        let (mut tokens, mut attributes) = (stream.into_iter().peekable(), String::new());
        while let Some(token) = tokens.next() {
            let word = match token {
                TokenTree::Punct(mark) if mark.as_char() == '#' => {
                    attributes.extend(tokens.next().map(|body| body.to_string().replace(' ', "")));
                    continue;
                }
                // The `(crate)` of `pub(crate) mod` stands between an attribute and its item.
                TokenTree::Group(group) => {
                    self.scan(group.stream());
                    continue;
                }
                TokenTree::Ident(word) if word == "pub" => continue,
                TokenTree::Ident(word) => word.to_string(),
                _ => String::new(),
            };
            let attributes = std::mem::take(&mut attributes);
            if ["[cfg(test)]", "[cfg(feature=\"testing\")]"].iter().any(|a| attributes.contains(a))
            {
                tokens.find(|token| is_mark(token, ';') || is_block(token));
            } else if word == "use" {
                self.read_use(&mut tokens, Vec::new());
            } else if word == "mod" {
                let needs_feature = attributes.contains("[cfg(feature=");
                self.children.extend(tokens.next().map(|name| (name.to_string(), needs_feature)));
            } else if attributes.contains("[macro_export]") {
                self.exported_macros.extend(tokens.nth(1).map(|name| name.to_string()));
            } else if let path @ [_, _, ..] = &rest_of_path(&mut tokens, vec![word])[..] {
                self.paths.insert(path.to_vec());
            }
        }
    }

    /// Reads `a::b`, `a::b as c` or `a::{…}`, whose path begins with `start`.
    fn read_use(&mut self, tokens: &mut Tokens, mut start: Vec<String>) {
        start.extend(next_word(tokens));
        let mut path = rest_of_path(tokens, start);
        if let Some(TokenTree::Group(list)) = tokens.next_if(is_block) {
            let mut items = list.stream().into_iter().peekable();
            while items.peek().is_some() {
                self.read_use(&mut items, path.clone());
                items.find(|token| is_mark(token, ','));
            }
            return;
        }
        path.pop_if(|last| last == "self");
        let alias = next_word(tokens).and_then(|_as| next_word(tokens));
        self.bindings.extend(alias.or(path.last().cloned()).map(|name| (name, path.clone())));
        self.paths.insert(path);
    }
}

fn rest_of_path(tokens: &mut Tokens, mut path: Vec<String>) -> Vec<String> {
    while (0..2).all(|_| tokens.next_if(|token| is_mark(token, ':')).is_some()) {
        path.extend(next_word(tokens));
    }
    path
}

fn next_word(tokens: &mut Tokens) -> Option<String> {
    tokens.next_if(|token| matches!(token, TokenTree::Ident(_))).map(|word| word.to_string())
}

fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(found) if found.as_char() == mark)
}

fn is_block(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}
