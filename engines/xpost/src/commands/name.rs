//! From what a person typed to the id of a post: an id, a slug, a paper's path, or a clear prefix.

use std::collections::BTreeSet;

use substrate::{Error, Result, View, text};

use crate::queue::Queue;

/// Takes a paper's path or file name for its slug, as a shell completes it.
pub fn typed(typed: &str) -> Result<String, &'static str> {
    let path = typed.trim_end_matches('/');
    let name = path.strip_suffix("/index.md").unwrap_or(path).rsplit('/').next().unwrap_or(path);
    let slug = [".md", ".mdx", ".markdown"].iter().find_map(|ending| name.strip_suffix(ending));
    Some(slug.unwrap_or(name).to_owned()).filter(|slug| !slug.is_empty()).ok_or("it names no paper")
}

/// A queued post. A slug stands for its paper's next one.
pub fn queued(cx: &View, typed: &str) -> Result<String> {
    let queue: Queue = cx.load()?;
    if let Some(entry) = queue.entry(typed).or(queue.of_paper(typed).next()) {
        return Ok(entry.id.clone());
    }
    // `gauge-1` must never be taken for the start of `gauge-10`.
    if queue.history(cx)?.posts.contains_key(typed)
        || paper(cx, typed).is_some_and(|slug| slug == typed)
    {
        return Ok(typed.into());
    }
    let posts = queue.posts.iter().map(|entry| (entry.id.as_str(), entry.slug.as_str()));
    Ok(completed(typed, posts)?.unwrap_or(typed).into())
}

/// As [`queued`], but saying `done` twice must not mark the paper's next post, which is not due.
pub fn done(cx: &View, typed: &str) -> Result<String> {
    let (id, queue) = (queued(cx, typed)?, cx.load::<Queue>()?);
    let early = queue.entry(&id).filter(|entry| entry.slot > cx.now());
    let unnamed =
        early.filter(|entry| text::fold_lower(&entry.slug).starts_with(&text::fold_lower(typed)));
    Ok(unnamed.map_or(id.clone(), |entry| entry.slug.clone()))
}

/// Any post or paper, queued or not.
pub fn any(cx: &View, typed: &str) -> Result<String> {
    let queue: Queue = cx.load()?;
    let history = queue.history(cx)?;
    if queue.entry(typed).is_some() || history.posts.contains_key(typed) {
        return Ok(typed.into());
    }
    if let Some(slug) = paper(cx, typed) {
        return Ok(slug);
    }
    let papers =
        cx.papers_despite_holds().ok().flatten().into_iter().flat_map(|shelf| shelf.entries());
    let papers = papers.map(|paper| (paper.slug.as_str(), paper.slug.as_str()));
    let posts = queue.posts.iter().map(|entry| (entry.id.as_str(), entry.slug.as_str()));
    Ok(completed(typed, papers.chain(posts))?.unwrap_or(typed).into())
}

fn paper(cx: &View, typed: &str) -> Option<String> {
    Some(cx.papers_despite_holds().ok()??.require(typed).ok()?.slug.clone())
}

/// The first id that starts with `typed`, if all that do are of one paper.
fn completed<'a>(
    typed: &str,
    posts: impl Iterator<Item = (&'a str, &'a str)>,
) -> Result<Option<&'a str>> {
    let start = text::fold_lower(typed);
    let found: Vec<_> = posts.filter(|(id, _)| text::fold_lower(id).starts_with(&start)).collect();
    let slugs: BTreeSet<&str> = found.iter().map(|(_, slug)| *slug).collect();
    if slugs.len() > 1 {
        let some = slugs.iter().take(5).copied().collect::<Vec<_>>().join(", ");
        let papers = substrate::count(slugs.len(), "paper");
        return Err(Error::usage(format!("`{typed}` starts the names of {papers}: {some}"))
            .hint("type more of it"));
    }
    Ok(found.first().map(|(id, _)| *id))
}
