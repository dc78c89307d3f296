//! Phases 3 and 4: the bibliography, converted citations, and the files of a finished review.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use serde::Serialize;
use substrate::{
    Result, Stamp, Transaction, count, grouped,
    text::{word_count, yaml_scalar},
};

use super::{
    assembler::Frame,
    checks::Finding,
    drafts::{EXTRACTIVE, Outcome, Section},
};
use crate::{
    cite::{Style, bibliography::Bibliography, convert, scan},
    paths::shown,
    plan::{Checked, Plan, file::corpus_dir},
    text::escape,
    wording,
};

pub struct Output {
    report: String,
    bib: String,
    checks: Option<String>,
    /// The files of the cache folder, by name.
    cache: Vec<(String, String)>,
    pub summary: Summary,
}

#[derive(Serialize)]
pub struct Summary {
    pub report: PathBuf,
    pub words: usize,
    pub dimensions: Vec<String>,
    /// The ids of failed dimensions, and `assembly` if that failed.
    pub failures: Vec<String>,
    pub findings: usize,
    pub references: usize,
    pub incomplete_references: usize,
}

pub fn build(
    checked: &Checked,
    sections: &[Section],
    frame: &Frame,
    style: Style,
    now: Stamp,
) -> Output {
    let (plan, wording) = (&checked.plan, wording::of(&checked.plan.language));
    let texts =
        sections.iter().filter_map(Section::text).chain([&*frame.introduction, &frame.matrix]);
    let bibliography =
        Bibliography::new(&checked.works, &texts.flat_map(scan::forms).collect::<Vec<_>>());
    let map = bibliography.map();
    let converted = |text: &str| convert(text, &map, style).text;

    let writers: BTreeSet<_> = sections.iter().map(|section| section.writer.as_str()).collect();
    let writer = writers.into_iter().collect::<Vec<_>>().join(", ");
    let title = if writer == EXTRACTIVE { wording.map_title } else { wording.title };
    let [title, introduction, matrix, references] = match &frame.headings {
        Some(h) => [&h.state_of_the_art, &h.introduction, &h.comparison_matrix, &h.references]
            .map(|h| escape(h)),
        None => {
            [title, wording.introduction, wording.matrix, wording.references].map(str::to_owned)
        }
    };

    let mut blocks = vec![format!("# {title} — {}", escape(&plan.topic))];
    let mut cache = vec![("citation-map.tsv".to_owned(), bibliography.map_file())];
    let mut framing = |blocks: &mut Vec<String>, heading: &str, text: &str, name: &str| {
        blocks.push(format!("## {heading}\n\n{}", converted(text)));
        cache.push((name.to_owned(), converted(text) + "\n"));
    };
    match frame.failure {
        Some(_) => blocks.push(wording.assembly_failed.to_owned()),
        None => framing(&mut blocks, &introduction, &frame.introduction, "introduction.md"),
    }
    let mut section_files = Vec::new();
    for (number, (dimension, section)) in (1..).zip(plan.dimensions.iter().zip(sections)) {
        let body = section.text().map_or_else(|| format!("*{}*", wording.stub), converted);
        blocks.push(format!("## {number}. {}\n\n{body}", escape(&dimension.name)));
        section_files.push((dimension.file_name(), section.file(dimension, &body)));
    }
    if frame.failure.is_none() {
        framing(&mut blocks, &matrix, &frame.matrix, "matrix.md");
    }
    cache.extend(section_files);
    blocks.push(format!("## {references}\n\n{}", bibliography.markdown(style, wording)));
    let body = blocks.join("\n\n") + "\n";

    let failed =
        plan.dimensions.iter().zip(sections).filter(|(_, section)| section.text().is_none());
    let failed: Vec<_> = failed.map(|(dimension, _)| dimension.id.clone()).collect();
    let front = front_matter(plan, &failed, frame.failure.is_some(), &writer, style, now);
    let (findings, checks) = checks_file(plan, sections, frame);
    let summary = Summary {
        report: plan.destination.clone(),
        words: word_count(&body),
        dimensions: plan.dimensions.iter().map(|d| format!("{}={}", d.id, d.name)).collect(),
        failures: failed
            .into_iter()
            .chain(frame.failure.as_ref().map(|_| "assembly".to_owned()))
            .collect(),
        findings,
        references: bibliography.len(),
        incomplete_references: bibliography.incomplete(),
    };
    Output {
        report: format!("{front}\n{body}"),
        bib: bibliography.bib_file(wording),
        checks,
        cache,
        summary,
    }
}

fn front_matter(
    plan: &Plan,
    failed: &[String],
    assembly_failed: bool,
    writer: &str,
    style: Style,
    now: Stamp,
) -> String {
    let name = |path: &Path| yaml_scalar(&path.file_name().unwrap_or_default().to_string_lossy());
    let dimensions =
        plan.dimensions.iter().map(|d| format!("  - {}: {}\n", d.id, yaml_scalar(&d.name)));
    let for_citeproc = format!(
        "bibliography: {}\nlink-citations: true\n",
        name(&companion(&plan.destination, "bib"))
    );
    format!(
        "---\ntype: sota-report\nslug: {}\ngenerated_at: {now}\ntopic: {}\nlanguage: {}\ncorpus_dir: {}\n\
         corpus_pages_n: {}\ndimensions:\n{}phases_executed: [0, 1, 2]\nphase1_failures: [{}]\n\
         phase2_failures: {assembly_failed}\noutput_destination: {}\nwriter: {}\ncitation_style: {}\n{}---\n",
        yaml_scalar(plan.place.slug()),
        yaml_scalar(&plan.topic),
        yaml_scalar(&plan.language),
        corpus_dir(plan, plan.destination.parent().unwrap_or(plan.place.folder())),
        plan.pages.len(),
        dimensions.collect::<String>(),
        failed.join(", "),
        name(&plan.destination),
        yaml_scalar(writer),
        style.name(),
        if style == Style::Keys { &for_citeproc } else { "" },
    )
}

/// The number of findings, and the file that lists them with any failures.
fn checks_file(plan: &Plan, sections: &[Section], frame: &Frame) -> (usize, Option<String>) {
    let sections = plan.dimensions.iter().zip(sections).map(|(dimension, section)| {
        let heading = format!("{} — {}", dimension.id, escape(&dimension.name));
        match &section.outcome {
            Outcome::Written { findings, .. } => (heading, findings.as_slice(), None),
            Outcome::Failed(reason) => (heading, &[][..], Some(reason)),
        }
    });
    let framing =
        ("Introduction and matrix".to_owned(), frame.findings.as_slice(), frame.failure.as_ref());
    let item = |finding: &Finding| {
        let sentence = Some(&finding.sentence).filter(|sentence| !sentence.is_empty());
        let sentence = sentence.map(|text| format!("\n  > {}", super::tidy::inline(text)));
        format!(
            "- **{}**: {}{}\n",
            finding.label(),
            escape(&finding.detail),
            sentence.unwrap_or_default()
        )
    };
    let (mut total, mut text) = (0, String::new());
    for (heading, findings, failure) in sections.chain([framing]) {
        total += findings.len();
        let failure = failure.map(|reason| format!("- **Failed**: {}\n", escape(reason)));
        let items: String = failure.into_iter().chain(findings.iter().map(item)).collect();
        if !items.is_empty() {
            text += &format!("\n## {heading}\n\n{items}");
        }
    }
    let file = format!(
        "---\ntype: sota-artifact\nphase: checks\n---\n\n# Checks — {}\n\nThese remained after the writer \
         was asked to correct them. The checks compare words, not meanings, so read each sentence \
         against its source.\n{text}",
        escape(&plan.topic)
    );
    (total, (!text.is_empty()).then_some(file))
}

/// The path of a file that goes with a report. A report that the user named may stand beside
/// their own `.bib` or `.tex` of that name, so its companions are marked as ours.
pub fn companion(report: &Path, extension: &str) -> PathBuf {
    let is_ours =
        report.file_name().is_some_and(|name| name.to_string_lossy().starts_with("sota-"));
    report.with_extension(if is_ours { extension.to_owned() } else { format!("sota.{extension}") })
}

impl Output {
    /// `replaced` is the report that the user agreed to lose.
    pub fn save(
        &self,
        change: &mut Transaction,
        plan: &Plan,
        replaced: Option<&[u8]>,
    ) -> Result<()> {
        let cache = plan.place.cache();
        for entry in std::fs::read_dir(&cache).into_iter().flatten().flatten() {
            if crate::commands::is_convertible(&entry.path()) {
                change.remove(entry.path());
            }
        }
        self.cache.iter().for_each(|(name, text)| change.write(cache.join(name), text.as_str()));
        change.write(companion(&plan.destination, "bib"), self.bib.as_str());
        let checks = companion(&plan.destination, "checks.md");
        match &self.checks {
            Some(text) => change.write(checks, text.as_str()),
            None if change.read(&checks)?.is_some() => change.remove(checks),
            None => {}
        }
        change.replace(&plan.destination, replaced, self.report.as_str());
        Ok(())
    }
}

impl Summary {
    pub fn bib(&self) -> PathBuf {
        companion(&self.report, "bib")
    }

    pub fn lines(&self) -> Vec<String> {
        let failures =
            if self.failures.is_empty() { "none".to_owned() } else { self.failures.join(", ") };
        let mut checks = format!("Checks: {}", count(self.findings, "finding"));
        if self.findings > 0 || !self.failures.is_empty() {
            checks += &format!("; see {}", shown(&companion(&self.report, "checks.md")));
        }
        let incomplete = match self.incomplete_references {
            0 => String::new(),
            some => format!(", {some} with incomplete metadata"),
        };
        vec![
            format!("Wrote {} ({} words).", shown(&self.report), grouped(self.words as u64)),
            format!(
                "Dimensions: {} ({} total).",
                self.dimensions.join(", "),
                self.dimensions.len()
            ),
            format!("References: {}{incomplete}.", self.references),
            format!("Phase failures: {failures}. {checks}."),
        ]
    }
}
