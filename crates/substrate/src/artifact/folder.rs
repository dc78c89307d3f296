//! Which files of the papers folder are papers, and why the others are not.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::git::{Node, NodeKind};

/// Where the paper with a slug may be, after that slug. Of two, the earlier counts.
pub(super) const FORMS: [&str; 6] =
    [".md", ".markdown", ".mdx", "/index.md", "/index.markdown", "/index.mdx"];

/// Why a file or a subfolder is not read as a paper.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum PassedOver {
    /// It would be one, with `all_paper_forms`.
    OtherForm,
    /// Another file has its slug.
    Shadowed,
    /// It is a link, a README or not Markdown.
    NoPaper,
}

/// The papers by slug, and the rest by name. Hidden files and backups are in neither.
pub(super) fn sort<'a>(
    nodes: &'a [Node],
    folder: &str,
    all_forms: bool,
) -> (BTreeMap<&'a str, &'a Node>, BTreeMap<String, PassedOver>) {
    let name = |node: &'a Node| node.path[folder.len()..].trim_start_matches('/');
    let (mut candidates, mut others) = (Vec::new(), BTreeMap::new());
    for node in nodes.iter().filter(|it| !name(it).starts_with('.') && !it.path.ends_with('~')) {
        match slug_and_form(name(node)).filter(|_| node.kind == NodeKind::File) {
            Some((slug, form)) => candidates.push((form, slug, node)),
            None => {
                let top = name(node).split_inclusive('/').next().unwrap_or_default();
                others.insert(top.to_owned(), PassedOver::NoPaper);
            }
        }
    }
    // Git lists `a.md` after `a.MD`, and that one is kept.
    candidates.reverse();
    candidates.sort_by_key(|(form, ..)| *form);
    let mut papers = BTreeMap::new();
    for (form, slug, node) in candidates {
        if FORMS[form].starts_with('/') {
            others.remove(&format!("{slug}/"));
        }
        if papers.contains_key(slug) {
            others.insert(name(node).to_owned(), PassedOver::Shadowed);
        } else if form > 0 && !all_forms {
            others.insert(name(node).to_owned(), PassedOver::OtherForm);
        } else {
            papers.insert(slug, node);
        }
    }
    (papers, others)
}

/// The slug in what a person typed for a paper, which may be its path.
pub(super) fn slug_in(path: &str) -> Option<&str> {
    FORMS.iter().rev().find_map(|form| without(path, form))?.rsplit('/').next()
}

fn slug_and_form(name: &str) -> Option<(&str, usize)> {
    let fits = |(form, ending): (usize, &&str)| {
        let slug = without(name, ending).filter(|slug| !slug.contains('/'))?;
        let stem = slug.split('.').next()?;
        (!stem.is_empty() && !stem.eq_ignore_ascii_case("readme")).then_some((slug, form))
    };
    FORMS.iter().enumerate().find_map(fits)
}

fn without<'a>(name: &'a str, ending: &str) -> Option<&'a str> {
    let (start, end) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
    end.eq_ignore_ascii_case(ending).then_some(start)
}
