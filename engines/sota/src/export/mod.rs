//! `export`: a report, as the user may have edited it, in another format.

mod html;
mod report;

use std::{path::Path, time::Duration};

use serde_json::json;
use substrate::{Context, Error, Event, Reply, Result, child, files, pattern, quote, say};

use crate::{
    paths::shown,
    plan::file::PlanFile,
    reviews::{self, Stage},
};
use report::Report;

const STYLE: &str = include_str!("../../templates/report.css");

/// Programs that pandoc can make a PDF with, those that know Unicode first.
const PDF_ENGINES: [&str; 6] =
    ["xelatex", "lualatex", "tectonic", "weasyprint", "typst", "pdflatex"];

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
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

pub fn run(cx: &Context, slug: Option<&str>, format: Format) -> Result<Reply> {
    let place =
        reviews::choose(cx, slug, |stage| matches!(stage, Stage::Written(_) | Stage::Blocked(_)))?;
    // The report outlives its corpus, without which the plan no longer reads.
    let source =
        PlanFile::read(&place)?.plan().map_or_else(|_| place.beside("md"), |plan| plan.destination);
    let text = files::read_text_if_present(&source)?.ok_or_else(|| {
        Error::attention(format!("there is no report at {}", shown(&source)))
            .hint(format!("write it with `sota run {}`", quote(place.slug())))
    })?;
    let report = Report::parse(&text.text, &source);
    let bytes = match format {
        Format::Html => html::page(&report)?.into_bytes(),
        _ => through_pandoc(cx, &report, format, source.parent().unwrap_or(place.folder()))?,
    };
    let target = crate::write::companion(&source, format.extension());
    cx.update(|change| {
        change.write(&target, bytes);
        change.log(Event::new("exported", place.slug(), target.display()));
        Ok(())
    })?;
    Reply::new(format!("Wrote {}.", shown(&target)), &json!({ "output": target.to_string_lossy() }))
}

/// `folder` is where the figures that the user has added are looked for.
fn through_pandoc(cx: &Context, report: &Report, format: Format, folder: &Path) -> Result<Vec<u8>> {
    child::locate("pandoc")?;
    let failed = |cause| Error::io("write in", std::env::temp_dir(), cause);
    let scratch = tempfile::tempdir().map_err(failed)?;
    let output = Path::new("report").with_extension(format.extension());
    let mut pandoc = cx
        .program("pandoc")
        .dir(scratch.path())
        .args(["--from", "markdown-raw_tex-raw_html-yaml_metadata_block"])
        .args(["--standalone", "--shift-heading-level-by=-1", "--output"])
        .arg(&output)
        .arg("--resource-path")
        .arg(folder)
        .arg(format!("--metadata=lang:{}", report.language))
        .timeout(Duration::from_secs(300));
    let mut text = with_room_for_the_matrix(&report.for_pandoc());
    if let Some(bib) = &report.bib {
        // LaTeX keeps the keys, for the thesis that it is pasted into.
        pandoc = if format == Format::Latex {
            text = report::without_last_section(&text).to_owned();
            pandoc.arg("--natbib").arg("--bibliography").arg(bib.file_name().unwrap_or_default())
        } else {
            pandoc.args(["--citeproc", "--metadata=link-citations", "--bibliography"]).arg(bib)
        };
    }
    if matches!(format, Format::Pdf | Format::Latex) {
        pandoc = pandoc.arg("--variable=geometry:margin=2.2cm");
    }
    if format == Format::Pdf {
        let engine = PDF_ENGINES.into_iter().find(|name| child::locate(name).is_ok()).ok_or_else(|| {
            Error::attention(format!("pandoc needs a PDF engine, and none of {} is on PATH", PDF_ENGINES.join(", ")))
                .hint("install one, such as with `apt install weasyprint` or `brew install tectonic`; or export to html and print that")
        })?;
        pandoc = pandoc.arg(format!("--pdf-engine={engine}"));
        if engine == "weasyprint" {
            std::fs::write(scratch.path().join("style.html"), format!("<style>{STYLE}</style>"))
                .map_err(failed)?;
            pandoc =
                pandoc.args(["--include-in-header=style.html", "--metadata=document-css:false"]);
        }
    }
    let finished = pandoc.stdin(text).output()?;
    finished
        .stderr
        .lines()
        .filter(|line| finished.ok() && line.starts_with("[WARNING]"))
        .for_each(say);
    finished.stdout_if_ok()?;
    let output = scratch.path().join(output);
    std::fs::read(&output).map_err(|cause| Error::io("read", &output, cause))
}

/// Gives a section with a wide table a page turned sideways in Word, and smaller type in LaTeX.
fn with_room_for_the_matrix(text: &str) -> String {
    let word_section = |page: &str| {
        format!("```{{=openxml}}\n<w:p><w:pPr><w:sectPr>{page}</w:sectPr></w:pPr></w:p>\n```")
    };
    let sideways = word_section(
        "<w:pgSz w:w=\"15840\" w:h=\"12240\" w:orient=\"landscape\"/><w:pgMar w:top=\"720\" \
         w:right=\"720\" w:bottom=\"720\" w:left=\"720\" w:header=\"0\" w:footer=\"0\" w:gutter=\"0\"/>",
    );
    let section = pattern!(r"(?m)^(## .*\n)\n((?:(?:\|[^|\n]*){6,}\|\n)+)((?:\n[^#\n].*\n)?)");
    let roomy = section.replace_all(text, |found: &regex::Captures| {
        let (upright, heading, table, legend) = (word_section(""), &found[1], &found[2], &found[3]);
        format!(
            "{upright}\n\n{heading}\n```{{=latex}}\n\\begingroup\\scriptsize\n```\n\n{table}\n\
             ```{{=latex}}\n\\endgroup\n```\n{legend}\n{sideways}\n"
        )
    });
    roomy.into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_wide_matrix_is_turned_and_its_legend_goes_with_it() {
        let report = |columns| {
            format!("## Matrix\n\n{0}|\n{0}|\n\nLegend.\n\n## Notes\n", "| a ".repeat(columns))
        };
        assert_eq!(with_room_for_the_matrix(&report(5)), report(5));
        let wide = with_room_for_the_matrix(&report(8));
        let places =
            ["## Matrix", "scriptsize", "| a", "endgroup", "Legend", "landscape", "## Notes"];
        assert!(places.map(|part| wide.find(part).unwrap()).is_sorted(), "{wide}");
    }
}
