//! The exports that pandoc makes.

use std::{path::Path, time::Duration};

use substrate::{Context, Error, Finished, Result, child, files, pattern, say};

use super::{
    Format, STYLE, latex,
    report::{Report, without_list},
};

/// Programs that pandoc can make a PDF with, those that know Unicode first.
const PDF_ENGINES: [&str; 6] =
    ["xelatex", "lualatex", "tectonic", "weasyprint", "typst", "pdflatex"];

pub struct Job<'a> {
    pub cx: &'a Context,
    pub report: &'a Report,
    pub format: Format,
    /// The text of a citation style.
    pub csl: Option<&'a str>,
    pub is_chapter: bool,
    /// Where the figures that the user has added are looked for.
    pub folder: &'a Path,
}

impl Job<'_> {
    pub fn run(&self) -> Result<Vec<u8>> {
        child::locate("pandoc")?;
        if self.format == Format::Pdf {
            return self.pdf();
        }
        let bytes = self.convert(None)?.or_else(Finished::stdout_if_ok)?;
        if self.format != Format::Latex {
            return Ok(bytes);
        }
        let opening = if self.is_chapter { latex::CHAPTER_OPENING } else { "" };
        Ok((opening.to_owned()
            + &latex::spelled(&String::from_utf8_lossy(&bytes), &self.report.language))
            .into())
    }

    /// A TeX installation often has the program of an engine and not its fonts, so each is tried.
    fn pdf(&self) -> Result<Vec<u8>> {
        let mut causes = Vec::new();
        for engine in PDF_ENGINES.into_iter().filter(|name| child::locate(name).is_ok()) {
            match self.convert(Some(engine))? {
                Ok(bytes) => return Ok(bytes),
                Err(failed) => causes.push(format!("with {engine}: {}", cause(&failed))),
            }
        }
        let message = match causes.is_empty() {
            true => format!(
                "pandoc needs a PDF engine, and none of {} is on PATH",
                PDF_ENGINES.join(", ")
            ),
            false => format!("pandoc could not make the PDF\n{}", causes.join("\n")),
        };
        Err(Error::attention(message).hint(
            "install what it lacks, or an engine that knows Unicode, such as with `apt install weasyprint` or `brew install tectonic`; or export to html and print that",
        ))
    }

    /// What pandoc wrote, or how it failed.
    fn convert(&self, engine: Option<&str>) -> Result<Result<Vec<u8>, Finished>> {
        let (report, failed) =
            (self.report, |cause| Error::io("write in", std::env::temp_dir(), cause));
        let scratch = tempfile::tempdir().map_err(failed)?;
        let output = Path::new("report").with_extension(self.format.extension());
        let ids = if self.is_chapter { "-auto_identifiers" } else { "" };
        let mut pandoc = (self.cx.program("pandoc").dir(scratch.path()))
            .arg(format!("--from=markdown-raw_tex-raw_html-yaml_metadata_block{ids}"))
            .args(["--wrap=preserve", "--output"])
            .arg(&output)
            .arg("--resource-path")
            .arg(self.folder)
            .arg(format!("--metadata=lang:{}", report.language))
            .timeout(Duration::from_secs(300));

        let has_keys = report.has_keys || self.is_chapter || self.csl.is_some();
        let mut text = if has_keys { report.by_key()? } else { report.for_pandoc() };
        if has_keys && self.format == Format::Latex && self.csl.is_none() {
            text = without_list(&text);
            pandoc = pandoc
                .args(["--natbib", "--bibliography"])
                .arg(report.bib.file_name().unwrap_or_default());
        } else if has_keys {
            pandoc = pandoc
                .args(["--citeproc", "--metadata=link-citations", "--bibliography"])
                .arg(&report.bib);
        }
        if let Some(csl) = self.csl {
            std::fs::write(scratch.path().join("style.csl"), csl).map_err(failed)?;
            pandoc = pandoc.arg("--csl=style.csl");
        }
        if self.is_chapter {
            text = latex::as_chapter(&text);
            pandoc = pandoc.args(["--top-level-division=chapter", "--no-highlight"]);
        } else {
            text = with_room_for_the_matrix(&text);
            pandoc = pandoc.args([
                "--standalone",
                "--shift-heading-level-by=-1",
                "--variable=geometry:margin=2.2cm",
            ]);
        }
        let header = match engine {
            _ if self.format == Format::Html || engine == Some("weasyprint") => {
                format!("<style>{STYLE}</style>")
            }
            None | Some("typst") => String::new(),
            Some(_) => {
                let bib = files::read_text(&report.bib).map(|file| file.text).unwrap_or_default();
                let symbols: String =
                    substrate::document::latex::symbols().map(|(symbol, _)| symbol).collect();
                latex::declarations(&format!("{text}{bib}{symbols}−"), &report.language)
            }
        };
        if !header.is_empty() {
            std::fs::write(scratch.path().join("header"), header).map_err(failed)?;
            pandoc = pandoc.args(["--include-in-header=header", "--metadata=document-css:false"]);
        }
        let finished =
            pandoc.args(engine.map(|name| format!("--pdf-engine={name}"))).stdin(text).output()?;
        if !finished.ok() {
            return Ok(Err(finished));
        }
        finished.stderr.lines().filter(|line| line.starts_with("[WARNING]")).for_each(say);
        let output = scratch.path().join(output);
        std::fs::read(&output).map(Ok).map_err(|cause| Error::io("read", &output, cause))
    }
}

/// TeX's own error with the line that it met it on, or else how the program ended.
fn cause(failed: &Finished) -> String {
    let lines = failed.stderr.lines().skip_while(|line| !line.starts_with('!')).map(str::trim);
    let (first, mut rest) = (lines.clone().take_while(|line| !line.is_empty()).take(3), lines);
    let place = rest
        .find(|line| line.starts_with("l."))
        .filter(|place| !first.clone().any(|line| line == *place));
    let cause = first.chain(place).collect::<Vec<_>>().join(" ");
    if cause.is_empty() { failed.error().message().to_owned() } else { cause }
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
