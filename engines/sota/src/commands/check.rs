//! `check`: holds a chapter, as the user has edited it, to its sources. It changes nothing.

use std::path::{Path, PathBuf};

use serde_json::json;
use substrate::{
    Context, Error, ErrorKind, Event, Reply, Result, count, files,
    text::{front_matter, one_line},
};

use crate::{
    config::Config,
    edition::Edition,
    events::Logged,
    examine::{Checker, Finding, Judge, judge},
    paths::shown,
    plan::{Checked, file::PlanFile},
    reviews::{self, Stage},
};

#[derive(clap::Args)]
pub struct Flags {
    /// A chapter in Markdown or LaTeX [default: the plan's report]
    file: Option<PathBuf>,
    /// The plan whose works it cites [default: the one that it was written from]
    #[arg(long, value_name = "SLUG")]
    plan: Option<String>,
}

pub fn run(cx: &Context, config: &Config, flags: &Flags) -> Result<Reply> {
    let given = flags.file.as_deref().map(|file| read(cx, file)).transpose()?;
    let own = given.as_deref().and_then(|text| front_matter::read(text).ok()?.0.text("slug"));
    let place = reviews::choose(cx, flags.plan.as_deref().or(own.as_deref()), Stage::has_report)?;
    let checked = Checked::as_it_is(cx, PlanFile::read(&place)?.plan()?)?;
    let file = flags.file.as_ref().unwrap_or(&checked.plan.destination);
    if !file.exists() {
        return Err(reviews::no_report(file, &place));
    }
    let text = given.map_or_else(|| read(cx, file), Ok)?;

    let references = Edition::of(cx, &place)?.references(&text, &checked.works);
    let mut examined = Checker::of_chapter(&checked, references).chapter(&text, &checked.plan);
    if examined.claims.is_empty() && examined.findings.is_empty() {
        return Err(Error::attention(format!(
            "{} cites none of the works of {}",
            shown(file),
            place.slug()
        ))
        .hint("cite them as the report does, by [@key], or by [Author Year]"));
    }
    let cx = &cx.lock()?;
    judge::reopen(cx, &place, false)?;
    let judge = Judge::new(cx, &place, config)?;
    judge.examine(&mut [&mut examined]).map_err(|error| match error.kind() {
        ErrorKind::Attention
            if judge::Rulings::of(cx, &place).is_ok_and(|r| r.distrusts(cx, config)) =>
        {
            error.hint("give the role `judge` a stronger model")
        }
        _ => error,
    })?;

    // The lines of LaTeX are not those of the text that was checked.
    let line = |finding: &Finding| {
        Some(text[..text.find(&finding.sentence)?].matches('\n').count() + 1)
            .filter(|_| !is_latex(file))
    };
    examined.findings.sort_by_key(|finding| text.find(&finding.sentence));
    let last =
        format!("Checks: {}. {}", count(examined.findings.len(), "finding"), examined.coverage);
    cx.update(|change| {
        change.log(Event::new(
            Logged::Checked,
            place.slug(),
            format!("{}. {last}", file.display()),
        ));
        judge.finish(change)
    })?;
    let listed = examined.findings.iter().map(|finding @ Finding { kind, detail, sentence }| {
        let at = line(finding).map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{at}: {kind}: {detail}\n  {}\n", shown(file), one_line(sentence))
    });
    let findings = examined.findings.iter().map(|finding @ Finding { kind, detail, sentence }| {
        json!({"line": line(finding), "kind": kind, "detail": detail, "sentence": sentence})
    });
    let json =
        json!({"findings": findings.collect::<Vec<_>>(), "checked": examined.coverage.json()});
    Ok(Reply::new(listed.collect::<String>() + &last, &json)?
        .exit_code(u8::from(!examined.findings.is_empty())))
}

fn is_latex(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("tex"))
}

/// The chapter as Markdown.
fn read(cx: &Context, file: &Path) -> Result<String> {
    let text = files::read_text(file)
        .map_err(|error| error.hint("name a chapter in Markdown or LaTeX"))?
        .text;
    if !is_latex(file) {
        return Ok(text);
    }
    let to = "--to=markdown-smart-simple_tables-multiline_tables-grid_tables-header_attributes";
    let markdown = cx
        .program("pandoc")
        .args(["--sandbox", "--from=latex", to, "--wrap=none"])
        .stdin(text)
        .run()?;
    Ok(String::from_utf8_lossy(&markdown).into_owned())
}
