//! `export`: a report, as the user may have edited it, in another format.

mod html;
mod latex;
mod pandoc;
mod passages;
pub mod report;

use std::path::PathBuf;

use passages::Passages;
use report::Report;
use serde_json::json;
use substrate::{Context, Error, ErrorKind, Event, Reply, Result, files, say};

use crate::{
    edition::Edition,
    events::Logged,
    paths::{companion, shown},
    plan::{Checked, Plan, file::PlanFile},
    reviews::{self, Stage},
};

const STYLE: &str = include_str!("../../templates/report.css");

#[derive(clap::Args)]
pub struct Flags {
    /// The plan; it may be left out when only one fits
    slug: Option<String>,
    /// All but html need pandoc
    #[arg(long, value_name = "FORMAT")]
    to: Format,
    /// Set citations and references in this Citation Style Language file's style (needs pandoc)
    #[arg(long, value_name = "FILE", conflicts_with = "chapter")]
    csl: Option<PathBuf>,
    /// With --to latex: a chapter to \input into a thesis, which cites by your keys
    #[arg(long)]
    chapter: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Html,
    Docx,
    Pdf,
    Latex,
}

impl Format {
    fn extension(self) -> &'static str {
        match self {
            Self::Html => "html",
            Self::Docx => "docx",
            Self::Pdf => "pdf",
            Self::Latex => "tex",
        }
    }
}

pub fn run(cx: &Context, flags: &Flags) -> Result<Reply> {
    if flags.chapter && flags.to != Format::Latex {
        return Err(Error::usage("--chapter is for LaTeX").hint("use it with --to latex"));
    }
    let csl = flags.csl.as_deref().map(files::read_text).transpose();
    let csl =
        csl.map_err(|error| error.with_kind(ErrorKind::Usage).hint("give --csl a .csl file"))?;
    let place = reviews::choose(cx, flags.slug.as_deref(), Stage::has_report)?;
    // The report outlives its corpus, without which the plan no longer reads.
    let plan = PlanFile::read(&place)?.plan().ok();
    let source = plan.as_ref().map_or_else(|| place.beside("md"), |plan| plan.destination.clone());
    let text =
        files::read_text_if_present(&source)?.ok_or_else(|| reviews::no_report(&source, &place))?;
    let report = Report::parse(&text.text, &source);
    let bytes = if flags.to == Format::Html && csl.is_none() {
        page(cx, &report, plan)?.into_bytes()
    } else {
        let (csl, folder) = (
            csl.as_ref().map(|file| file.text.as_str()),
            source.parent().unwrap_or(place.folder()),
        );
        pandoc::Job {
            cx,
            report: &report,
            format: flags.to,
            csl,
            is_chapter: flags.chapter,
            folder,
        }
        .run()?
    };
    let target =
        companion(&source, if flags.chapter { "chapter.tex" } else { flags.to.extension() });
    let kept = cx.update(|change| {
        let mut edition: Edition = change.load_at(place.stored("editions"))?.unwrap_or_default();
        let kept = edition.write(change, &place, &target, &bytes, cx.now())?;
        change.log(Event::new(Logged::Exported, place.slug(), target.display()));
        edition.save(change, &place).map(|()| kept)
    })?;
    let mut text = format!("Wrote {}.", shown(&target));
    text.extend(
        flags
            .chapter
            .then(|| format!(" \\input it, and add {} to your bibliography.", shown(&report.bib))),
    );
    text.extend(kept.map(|copy| format!(" The file that was there is kept as {}.", shown(&copy))));
    Reply::new(text, &json!({ "output": target.to_string_lossy() }))
}

fn page(cx: &Context, report: &Report, plan: Option<Plan>) -> Result<String> {
    let checked = plan.map(|plan| Checked::as_it_is(cx, plan)).transpose()?;
    let mut passages =
        checked.as_ref().map(|checked| Passages::new(cx, checked, &report.body)).transpose()?;
    if passages.is_none() {
        say("The plan or its corpus cannot be read, so citations lead to their references alone.");
    }
    let markdown = report.for_html(|at, citation, number| {
        let panel = passages.as_mut().and_then(|passages| passages.open(at, citation, number));
        panel.map_or_else(|| format!("#ref-{number}"), |id| format!("#{id}"))
    })?;
    Ok(html::page(
        &markdown,
        &report.language,
        &passages.map(|p| p.html.concat()).unwrap_or_default(),
    ))
}
