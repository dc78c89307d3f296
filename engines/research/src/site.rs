//! Fits a paper to the operator's site: its front matter, its title, links to its other papers,
//! and the site's own check.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde_json::Value;
use substrate::artifact::{Ineligible, Paper};
use substrate::text::{Language, Ranker, escape_markdown, escape_segment, terms};
use substrate::{CommandLine, Ending, Error, Result, View, printable};

use crate::gates::{Report, Rules, Verified};
use crate::prose::{self, Kind, word_count};

const PLACEHOLDERS: [&str; 6] = ["slug", "title", "subtitle", "description", "date", "words"];
/// Keys that the gates read.
const OWN_KEYS: [&str; 4] = ["title", "subtitle", "profile", "writer"];
const MOST_RELATED: usize = 4;
/// In characters, of what a failed check printed.
const LONGEST_COMPLAINT: usize = 2_000;

/// The settings that describe the site.
pub struct Site<'a> {
    /// A paper's address, with `{slug}` or `{page}`.
    pub url: Option<&'a str>,
    pub front_matter: &'a BTreeMap<String, Value>,
    pub title_heading: bool,
    pub check_command: Option<&'a CommandLine>,
}

impl<'a> Site<'a> {
    pub fn validate(&self) -> Result<()> {
        let wrong = |key: &str, why: String| {
            Err(Error::attention(format!("`{key}` {why}")).in_setting(key))
        };
        if let Some(url) = self.url {
            let has_name = url.contains("{slug}") || url.contains("{page}");
            let has_host =
                |start| substrate::net::parse_url(start).is_ok() && start.matches('/').count() > 2;
            if !has_name || !self.prefix().is_some_and(has_host) {
                let example = "https://example.org/research/{slug}";
                return wrong("site_url", format!("must be an address such as \"{example}\""));
            }
        }
        for (key, value) in self.front_matter {
            let (setting, mut unknown) = (format!("front_matter.{key}"), None);
            if OWN_KEYS.contains(&key.as_str()) {
                return wrong(&setting, "cannot be set, since the gates read that key".to_owned());
            }
            map_texts(value, &mut |text| {
                let names =
                    text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
                let mut names = names.filter(|name| name.chars().all(char::is_alphabetic));
                unknown = unknown
                    .take()
                    .or(names.find(|name| !PLACEHOLDERS.contains(name)).map(str::to_owned));
                Value::Null
            });
            if let Some(name) = unknown {
                let known = PLACEHOLDERS.join("}, {");
                return wrong(&setting, format!("has {{{name}}}, which is not one of {{{known}}}"));
            }
        }
        Ok(())
    }

    /// How the address of each of its papers begins.
    pub fn prefix(&self) -> Option<&'a str> {
        self.url?.split('{').next()
    }

    /// A draft as the engine wrote it, in the form that the site wants.
    pub fn dress(&self, cx: &View, slug: &str, draft: String) -> Result<String> {
        let Ok(paper) = Paper::parse(slug, &draft) else { return Ok(draft) };
        let (head, mut body) = (&draft[..paper.body_start], paper.body().to_owned());
        let mut lines = Vec::from_iter(head.lines().map(str::to_owned));
        let values = values(&paper);
        for (key, value) in self.front_matter {
            let value = map_texts(value, &mut |text| filled(text, &values));
            let is_bare = key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
            let key = if is_bare { key.clone() } else { Value::from(key.as_str()).to_string() };
            lines.retain(|line| !line.starts_with(&format!("{key}: ")));
            let end = lines.iter().rposition(|line| line == "---").unwrap_or_default();
            lines.insert(end, format!("{key}: {value}"));
        }
        if !self.title_heading && body.trim_start().starts_with("# ") {
            body = body.trim_start().split_once('\n').unwrap_or_default().1.to_owned();
        }
        let related = self.related(cx, &paper)?;
        if let Some(at) = body.rfind("\n## References").filter(|_| !related.is_empty()) {
            body.insert_str(at, &format!("\n## Related Research\n\n{}\n", related.join("\n")));
        }
        Ok(format!("{}\n{body}", lines.join("\n")))
    }

    /// List items that link to the published papers whose titles and headings are nearest its own.
    fn related(&self, cx: &View, paper: &Paper) -> Result<Vec<String>> {
        let Some(url) = self.url else { return Ok(Vec::new()) };
        let Some(shelf) = cx.papers()? else { return Ok(Vec::new()) };
        let others = shelf.entries().iter().filter(|entry| {
            entry.slug != paper.slug
                && matches!(entry.ineligible, None | Some(Ineligible::NoQuotables))
        });
        let others =
            Vec::from_iter(others.filter_map(|entry| Some((entry, shelf.load(entry).ok()?))));
        let ranker = Ranker::new(Language::English, others.iter().map(|(_, other)| outline(other)));
        let subject = BTreeSet::from_iter(terms(&outline(paper)));
        let mut hits = ranker.rank(&outline(paper), ranker.len());
        // Headings alone share too many words by chance.
        hits.retain(|hit| {
            let named = BTreeSet::from_iter(terms(&others[hit.index].1.title));
            3 * named.intersection(&subject).count() >= named.len().max(1)
        });
        let link = |(entry, _): &(&substrate::artifact::Entry, Paper)| {
            let url = url.replace("{slug}", &escape_segment(&entry.slug));
            let url = url.replace("{page}", &escape_segment(&entry.page));
            format!("- [{}]({url})", escape_markdown(&entry.title))
        };
        Ok(hits.iter().take(MOST_RELATED).map(|hit| link(&others[hit.index])).collect())
    }

    /// Runs the gates and the site's own check. A `forced` draft fails only if it cannot be read.
    pub fn verify(
        &self,
        cx: &View,
        slug: &str,
        draft: &str,
        rules: &Rules,
        forced: bool,
    ) -> Result<Result<Verified, Report>> {
        let gated = if forced {
            Verified::forced(slug, draft, rules)
        } else {
            Verified::new(slug, draft, rules)
        };
        let verified = match gated {
            Ok(verified) if self.check_command.is_some() => {
                verified.with_site(self.complaint(cx, slug, draft)?)
            }
            other => return Ok(other),
        };
        Ok(if forced || verified.report().all_passed() {
            Ok(verified)
        } else {
            Err(verified.report().clone())
        })
    }

    /// Runs `check_command` on a copy of the draft, in the site's checkout if there is one. Returns
    /// what it printed, if it failed.
    pub fn complaint(&self, cx: &View, slug: &str, draft: &str) -> Result<Option<String>> {
        let Some(line) = self.check_command else { return Ok(None) };
        let folder = tempfile::tempdir()
            .map_err(|cause| Error::io("create a folder in", std::env::temp_dir(), cause))?;
        let file = folder.path().join(format!("{slug}.md"));
        std::fs::write(&file, draft).map_err(|cause| Error::io("write", &file, cause))?;
        let path = file.to_string_lossy();
        let mut args = Vec::from_iter(line.args.iter().map(|arg| arg.replace("{file}", &path)));
        args.extend((args == line.args).then(|| path.to_string()));
        let checkout = cx.repository()?.filter(|repository| !repository.is_mirror());
        let dir = checkout.as_ref().map_or(cx.home(), |repository| repository.dir());
        let in_site = dir.join(&line.program);
        let program = match line.program.contains('/') && in_site.is_file() {
            true => cx.program(in_site).args(args),
            false => cx.command(&CommandLine { program: line.program.clone(), args }),
        };
        let finished = program.dir(dir).timeout(Duration::from_secs(5 * 60)).output()?;
        match finished.ending {
            Ending::Exited(0) => Ok(None),
            // The shell's codes for a program that it cannot run are no fault of the paper.
            Ending::Exited(code @ ..126) => {
                let printed =
                    format!("{}\n{}", String::from_utf8_lossy(&finished.stdout), finished.stderr);
                let printed = printed.replace(&format!("{}/", folder.path().display()), "");
                let printed: String =
                    printable(printed.trim()).chars().take(LONGEST_COMPLAINT).collect();
                Ok(Some(format!("`check_command` exits with {code}: {printed}")))
            }
            _ => Err(finished.error().in_setting("check_command")),
        }
    }
}

fn outline(paper: &Paper) -> String {
    let blocks = prose::read(paper.body()).blocks.into_iter();
    let headings =
        blocks.filter(|block| matches!(block.kind, Kind::Heading(2..))).map(|block| block.text);
    let titles =
        [paper.title.clone(), paper.title.clone(), paper.subtitle.clone().unwrap_or_default()];
    Vec::from_iter(titles.into_iter().chain(headings)).join(". ")
}

/// In the order of [`PLACEHOLDERS`]. The description is the paper's opening, in whole sentences.
fn values(paper: &Paper) -> [String; 6] {
    let page = prose::read(paper.body());
    let opening = page.blocks.iter().find(|block| block.is_prose() && !block.markers.is_empty());
    let description = opening.map_or("", |block| {
        let mut ends = block.sentences().into_iter().map(|sentence| sentence.end);
        let first = ends.next().unwrap_or_default();
        &block.text[..ends.take_while(|end| *end <= 300).last().unwrap_or(first)]
    });
    let text = page.blocks.iter().filter(|block| !matches!(block.kind, Kind::Footnote(_)));
    [
        paper.slug.clone(),
        paper.title.clone(),
        paper.subtitle.clone().unwrap_or_default(),
        prose::plain(description),
        paper.date.as_ref().map(ToString::to_string).unwrap_or_default(),
        text.map(|block| word_count(&block.text)).sum::<usize>().to_string(),
    ]
}

/// In one pass, so that a value that holds a placeholder stays as it is. `{words}` alone is a number.
fn filled(template: &str, values: &[String; 6]) -> Value {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let place = |(name, rest)| Some((PLACEHOLDERS.iter().position(|one| *one == name)?, rest));
        match piece.split_once('}').and_then(place) {
            Some((at, rest)) => text.extend([&values[at], rest]),
            None => text.extend(["{", piece]),
        }
    }
    text.parse::<u64>().ok().filter(|_| template == "{words}").map_or(text.into(), Value::from)
}

fn map_texts(value: &Value, change: &mut impl FnMut(&str) -> Value) -> Value {
    match value {
        Value::String(text) => change(text),
        Value::Array(all) => all.iter().map(|one| map_texts(one, change)).collect(),
        Value::Object(all) => {
            all.iter().map(|(key, one)| (key.clone(), map_texts(one, change))).collect()
        }
        other => other.clone(),
    }
}
