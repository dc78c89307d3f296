//! `check`: whatever in the state, the relationships or the canon's citations does not hold.

use serde::Serialize;
use serde_json::json;
use substrate::{Context, Event, Reply, Result, count, pattern};

use crate::{
    citation::Canon,
    events::EventKind,
    story::{
        Story,
        agent::ROLES,
        change::Change,
        position::{Artifact, Level},
        relationships::{self, Relationships},
        state::{self, State},
    },
    trace::Memories,
};

#[derive(Default, Serialize)]
struct Findings {
    errors: Vec<String>,
    warnings: Vec<String>,
    citations: usize,
    /// The citations that `--fix` has moved.
    fixed: Vec<String>,
    /// With `--fix`, each page that changes, and its new text.
    #[serde(skip)]
    pages: Option<Vec<(String, String)>>,
}

pub fn run(cx: &Context, story: &Story, fix: bool) -> Result<Reply> {
    let mut found = Findings { pages: fix.then(Vec::new), ..Findings::default() };
    let canon = &Canon::new(story, None);
    let results = [
        State::read(story).map(|state| found.state(story, &state)),
        Relationships::read(story).map(|known| found.relationships(canon, &known)),
        Memories::read(story).map(drop),
    ];
    let pages: Vec<_> = story.pages("canon").iter().map(|page| found.page(canon, page)).collect();
    found
        .errors
        .extend(results.into_iter().chain(pages).filter_map(|r| Some(r.err()?.to_string())));

    if let Some(pages) = found.pages.as_ref().filter(|pages| !pages.is_empty()) {
        let summary = format!("the move of {}", count(found.fixed.len(), "citation"));
        let mut change = Change::commit(story, summary.clone());
        for (path, text) in pages {
            change.write(&story.file(path)?, text);
        }
        change.apply(cx, |tx| {
            tx.log(Event::new(EventKind::Fixed, story.name(), &summary));
            Ok(())
        })?;
    }

    let Findings { errors, warnings, citations, fixed, .. } = &found;
    let labelled = |label, lines: &[String]| {
        lines.iter().map(|l| format!("{label}: {l}\n")).collect::<String>()
    };
    let text = format!(
        "{}{}{}Checked the state, the relationships and {}: {}, {}.",
        labelled("fixed", fixed),
        labelled("error", errors),
        labelled("warning", warnings),
        count(*citations, "citation"),
        count(errors.len(), "error"),
        count(warnings.len(), "warning")
    );
    Ok(Reply::new(text, &json!(found))?.exit_code(u8::from(!errors.is_empty())))
}

fn problem(file: &str, line: usize, cause: &str, fix: &str) -> String {
    format!("{file}, line {line}: {cause}. Next: {fix}")
}

impl Findings {
    fn state(&mut self, story: &Story, state: &State) {
        for (line, name) in &state.unknown_agents {
            let fix = format!("use one of {}", ROLES.join(", "));
            self.warnings.push(problem(
                state::FILE,
                *line,
                &format!("`{name}` is no editor"),
                &fix,
            ));
        }
        for stale in state.stale().iter().filter(|stale| story.path(&stale.path()).exists()) {
            self.warnings.push(format!("{} is stale. Next: `mob session {stale}`", stale.path()));
        }
    }

    fn relationships(&mut self, canon: &Canon, known: &Relationships) {
        for row in &known.rows {
            let at = |cause: String, fix: &str| {
                problem(relationships::FILE, *row.lines.start(), &cause, fix)
            };
            // The loose dialect has no ids, and promises less.
            let lapses = if row.id.is_some() { &mut self.errors } else { &mut self.warnings };
            for end in [&row.from, &row.to].into_iter().filter(|end| known.entity(end).is_none()) {
                lapses.push(at(
                    format!("`{end}` is not an entity"),
                    "correct it, or add it under `entities`",
                ));
            }
            if known.verb(&row.rel).is_none() {
                lapses.push(at(
                    format!("`{}` is not a listed verb", row.rel),
                    "correct it, or add it to `rel_vocabulary`",
                ));
            }
            let fix = "give a path under canon/, with a line such as #L12 if you like";
            for source in row.source.iter().flat_map(|listed| sources(listed)) {
                self.citations += 1;
                let cause = canon.lack(source).map(|reason| at(format!("{source}: {reason}"), fix));
                let is_strict = source.starts_with("canon/") || row.id.is_some();
                if is_strict { self.errors.extend(cause) } else { self.warnings.extend(cause) }
            }
            if row.source.is_none() {
                self.warnings.push(at("this relationship has no `source`".to_owned(), fix));
            }
            if row.valid_from.zip(row.valid_to).is_some_and(|(start, end)| end < start) {
                self.errors.push(at(
                    "it ends before it begins".to_owned(),
                    "correct `valid_from` or `valid_to`",
                ));
            }
            for id in [&row.supersedes, &row.superseded_by].into_iter().flatten() {
                if known.row(id).is_none() {
                    self.errors
                        .push(at(format!("there is no relationship {id}"), "correct the id"));
                }
            }
        }
    }

    /// Citations in a page look like `(canon/timeline.md#L4: “the words”)`; the words are optional.
    fn page(&mut self, canon: &Canon, path: &str) -> Result<()> {
        if let Some(meant) = path.parse().ok().map(Artifact::path).filter(|meant| meant != path) {
            self.warnings
                .push(format!("{path} is not read as an artifact. Next: rename it to {meant}"));
        }
        let text = canon.story.text(path)?;
        let cited = pattern!(
            r#"(?x)\((canon/(?:[^\s():\#]+|[^():\#\n]+\.md)(?:\#[^():\n]+)?)
            (?::\s*["“”]([^\n]*?)["”])?\)"#
        );
        let (mut line, mut counted, mut mended, mut copied) = (1, 0, String::new(), 0);
        for found in cited.captures_iter(&text) {
            self.citations += 1;
            let (source, start) = (&found[1], found.get(0).map_or(0, |all| all.start()));
            line += text[std::mem::replace(&mut counted, start)..start].matches('\n').count();
            let at =
                |reason: &str, fix: &str| problem(path, line, &format!("{source}: {reason}"), fix);
            let Some(quote) = found.get(2).map(|quote| quote.as_str()) else {
                self.errors.extend(
                    canon
                        .lack(source)
                        .map(|reason| at(&reason.to_string(), "correct the citation")),
                );
                continue;
            };
            if let Err(reason) = canon.cite(source, quote).excerpt() {
                match (moved(canon, source, quote), &self.pages) {
                    (Some(new), Some(_)) => {
                        self.fixed.push(format!("{path}, line {line}: {source} is now {new}"));
                        mended += &format!("{}{new}", &text[copied..=start]);
                        copied = start + 1 + source.len();
                    }
                    (Some(new), None) => self
                        .warnings
                        .push(at(reason, &format!("cite {new}, as `mob check --fix` would"))),
                    (None, _) => self
                        .errors
                        .push(at(reason, "see whether this note is still true, and correct it")),
                }
            }
        }
        if let Some(pages) = self.pages.as_mut().filter(|_| copied > 0) {
            pages.push((path.to_owned(), mended + &text[copied..]));
        }
        Ok(())
    }
}

/// Where some cited words are now: in the same file, or else in just one other scene.
fn moved(canon: &Canon, source: &str, quote: &str) -> Option<String> {
    let find = |path: &str| {
        Some(canon.cite_line(path, quote)).filter(|c| c.excerpt().is_ok()).map(|c| c.source)
    };
    let path = source.split('#').next().unwrap_or(source);
    find(path).or_else(|| {
        path.parse().ok().filter(|cited: &Artifact| cited.level() == Level::L5)?;
        let scenes = canon.story.artifacts().into_iter().filter(|scene| scene.level() == Level::L5);
        let mut found = scenes.filter_map(|scene| find(&scene.path()));
        found.next().filter(|_| found.next().is_none())
    })
}

/// The files of a `source`, which commas or semicolons may divide. A name may hold a comma too.
fn sources(listed: &str) -> Vec<&str> {
    let (mut sources, mut start) = (Vec::new(), 0);
    for (at, _) in listed.match_indices([',', ';']) {
        let next = listed[at + 1..].split([',', ';']).next().unwrap_or_default();
        if [&listed[start..at], next]
            .iter()
            .all(|part| part.contains(".md") || part.contains(".yaml"))
        {
            sources.push(listed[start..at].trim());
            start = at + 1;
        }
    }
    sources.push(listed[start..].trim());
    sources
}
