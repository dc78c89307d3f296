//! Phases 3 and 4: the bibliography, converted citations, and the files of a finished review.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use serde::Serialize;
use substrate::{
    Result, Stamp, Transaction, count, grouped,
    text::{one_line, word_count, yaml_scalar},
};

use super::{
    drafts::{EXTRACTIVE, Outcome, Section, Task},
    frame::Frame,
    tidy,
};
use crate::{
    cite::{Style, bibliography::Bibliography, convert, is_convertible, scan},
    edition::Edition,
    examine::{Coverage, Finding},
    paths::{companion, shown},
    plan::{Checked, Plan, file::corpus_dir, lacking},
    text::escape,
    wording,
};

pub struct Output<'a> {
    report: String,
    pub bibliography: Bibliography<'a>,
    remarks: Vec<Remarks<'a>>,
    /// The files of the cache folder, by name.
    cache: Vec<(String, String)>,
    summary: Summary,
}

/// What the checks say of one part of a report.
pub struct Remarks<'a> {
    pub heading: String,
    pub findings: &'a [Finding],
    pub failure: Option<&'a String>,
}

#[derive(Clone, Serialize)]
pub struct Summary {
    pub report: PathBuf,
    pub words: usize,
    pub dimensions: Vec<String>,
    /// The ids of failed sections, and `assembly` if that failed.
    pub failures: Vec<String>,
    pub findings: usize,
    #[serde(serialize_with = "as_counts")]
    pub checked: Coverage,
    pub references: usize,
    pub incomplete_references: usize,
    /// Copies of the edited files that were replaced.
    pub kept: Vec<PathBuf>,
}

fn as_counts<S: serde::Serializer>(coverage: &Coverage, out: S) -> Result<S::Ok, S::Error> {
    coverage.json().serialize(out)
}

/// `sections` are those of the `tasks`: one for each dimension, and the closing one.
pub fn build<'a>(
    checked: &'a Checked,
    tasks: &[Task],
    sections: &'a [Section],
    frame: &'a Frame,
    style: Style,
    now: Stamp,
) -> Output<'a> {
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
    let mut headings =
        [title, wording.introduction, wording.matrix, wording.closing, wording.references]
            .map(str::to_owned);
    if let Some(h) = &frame.headings {
        let given = [
            &h.state_of_the_art,
            &h.introduction,
            &h.comparison_matrix,
            &h.disagreements_and_gaps,
            &h.references,
        ];
        let given = headings.iter_mut().zip(given).filter(|(_, given)| !given.is_empty());
        given.for_each(|(heading, given)| *heading = escape(given));
    }
    let [title, introduction, matrix, closing, references] = headings;

    let mut blocks = vec![format!("# {title} — {}", escape(&plan.topic))];
    let mut cache = vec![("citation-map.tsv".to_owned(), bibliography.map_file())];
    let framing = [
        (&introduction, &frame.introduction, "introduction.md"),
        (&matrix, &frame.matrix, "matrix.md"),
    ];
    let [opening, comparison] = framing.map(|(heading, text, name)| {
        cache.extend(frame.failure.is_none().then(|| (name.to_owned(), converted(text) + "\n")));
        frame.failure.is_none().then(|| format!("## {heading}\n\n{}", converted(text)))
    });
    blocks.push(opening.unwrap_or_else(|| wording.assembly_failed.to_owned()));
    let (mut remarks, mut failed, mut coverage) = (Vec::new(), Vec::new(), frame.coverage.clone());
    for (number, (task, section)) in (1..).zip(tasks.iter().zip(sections)) {
        let (dimension, name) = (&task.dimension, escape(&task.dimension.name));
        let body = section.text().map_or_else(|| format!("*{}*", wording.stub), converted);
        if task.is_closing() {
            blocks.extend(comparison.clone());
            blocks.extend((!body.is_empty()).then(|| format!("## {closing}\n\n{body}")));
        } else {
            blocks.push(format!("## {number}. {name}\n\n{body}"));
        }
        cache.push((dimension.file_name(), section.file(dimension, &body)));
        let heading = if task.is_closing() { name } else { format!("{} — {name}", dimension.id) };
        remarks.push(match &section.outcome {
            Outcome::Written { findings, coverage: own, .. } => {
                coverage.add(own);
                Remarks { heading, findings, failure: None }
            }
            Outcome::Failed(reason) => {
                failed.push(dimension.id.clone());
                Remarks { heading, findings: &[], failure: Some(reason) }
            }
        });
    }
    let (heading, failure) = ("Introduction and matrix".to_owned(), frame.failure.as_ref());
    remarks.push(Remarks { heading, findings: &frame.findings, failure });
    blocks.push(format!("## {references}\n\n{}", bibliography.markdown(style, wording)));
    let body = blocks.join("\n\n") + "\n";

    let front = front_matter(plan, &failed, failure.is_some(), &writer, style, now);
    let summary = Summary {
        report: plan.destination.clone(),
        words: word_count(&body),
        dimensions: plan.dimensions.iter().map(|d| format!("{}={}", d.id, d.name)).collect(),
        failures: failed.into_iter().chain(failure.map(|_| "assembly".to_owned())).collect(),
        findings: remarks.iter().map(|part| part.findings.len()).sum(),
        checked: coverage,
        references: bibliography.0.len(),
        incomplete_references: bibliography.incomplete().count(),
        kept: Vec::new(),
    };
    Output { report: format!("{front}\n{body}"), bibliography, remarks, cache, summary }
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
        style,
        if style == Style::Keys { &for_citeproc } else { "" },
    )
}

/// Writes the list of findings and that of lacking works, or removes one that would be empty.
pub fn save_lists(change: &mut Transaction, checked: &Checked, remarks: &[Remarks]) -> Result<()> {
    let (plan, wording) = (&checked.plan, wording::of(&checked.plan.language));
    let item = |Finding { kind, detail, sentence }: &Finding| {
        let sentence =
            (!sentence.is_empty()).then(|| format!("\n  > {}", tidy::inline(&one_line(sentence))));
        format!("- **{kind}**: {}{}\n", escape(detail), sentence.unwrap_or_default())
    };
    let parts = remarks.iter().map(|Remarks { heading, findings, failure }| {
        let failure = failure.map(|reason| format!("- **Failed**: {}\n", escape(reason)));
        (heading.as_str(), failure.into_iter().chain(findings.iter().map(item)).collect::<String>())
    });
    let disagreements = checked.works.iter().flat_map(|work| {
        work.disagreements
            .iter()
            .map(|note| format!("- {}: {}\n", escape(&work.file_name()), escape(note)))
    });
    let parts = parts
        .chain([("Bibliography", disagreements.collect())])
        .filter(|(_, items)| !items.is_empty());
    let findings: String =
        parts.map(|(heading, items)| format!("\n## {heading}\n\n{items}")).collect();
    let findings = (!findings.is_empty()).then(|| {
        format!("Read each sentence against its source, mend it, and run `sota check`.\n{findings}")
    });
    for (kind, title, text) in [
        ("checks", "Checks", findings),
        ("lacking", wording.plan.lacking, lacking::markdown(&checked.works, wording)),
    ] {
        let (path, topic) =
            (companion(&plan.destination, &format!("{kind}.md")), escape(&plan.topic));
        match text {
            Some(text) => change.write(
                path,
                format!(
                    "---\ntype: sota-artifact\nphase: {kind}\n---\n\n# {title} — {topic}\n\n{text}"
                ),
            ),
            None if change.read(&path)?.is_some() => change.remove(path),
            None => {}
        }
    }
    Ok(())
}

/// The last line of a run: what the checks found, and what they did and did not see.
pub fn checks_line(report: &Path, findings: usize, is_listed: bool, coverage: &Coverage) -> String {
    let list = is_listed.then(|| format!("; see {}", shown(&companion(report, "checks.md"))));
    format!("Checks: {}{}. {coverage}", count(findings, "finding"), list.unwrap_or_default())
}

impl Output<'_> {
    /// `replaced` is the report that the user agreed to replace.
    pub fn save(
        &self,
        change: &mut Transaction,
        checked: &Checked,
        mut edition: Edition,
        replaced: Option<&[u8]>,
        now: Stamp,
    ) -> Result<Summary> {
        let (plan, cache) = (&checked.plan, checked.plan.place.cache());
        let old =
            std::fs::read_dir(&cache).into_iter().flatten().flatten().map(|entry| entry.path());
        old.filter(|path| is_convertible(path)).for_each(|path| change.remove(path));
        self.cache.iter().for_each(|(name, text)| change.write(cache.join(name), text.as_str()));
        save_lists(change, checked, &self.remarks)?;

        let bib = self.bibliography.bib_file(wording::of(&plan.language));
        let kept = [
            edition.replace(
                change,
                &plan.place,
                &plan.destination,
                replaced,
                self.report.as_bytes(),
                now,
            ),
            edition.write(change, &plan.place, &self.summary.bib(), bib.as_bytes(), now)?,
        ];
        edition.own(&self.report, None, plan.grammar());
        edition.save(change, &plan.place)?;
        Ok(Summary { kept: kept.into_iter().flatten().collect(), ..self.summary.clone() })
    }
}

impl Summary {
    pub fn bib(&self) -> PathBuf {
        companion(&self.report, "bib")
    }

    pub fn lines(&self) -> Vec<String> {
        let failures =
            if self.failures.is_empty() { "none".to_owned() } else { self.failures.join(", ") };
        let is_listed = self.findings > 0 || !self.failures.is_empty();
        let checks = checks_line(&self.report, self.findings, is_listed, &self.checked);
        let incomplete = match self.incomplete_references {
            0 => String::new(),
            some => format!(", {some} with incomplete metadata"),
        };
        let kept: String = self
            .kept
            .iter()
            .map(|copy| format!(" Your version is kept as {}.", shown(copy)))
            .collect();
        vec![
            format!("Wrote {} ({} words).{kept}", shown(&self.report), grouped(self.words as u64)),
            format!(
                "Dimensions: {} ({} total).",
                self.dimensions.join(", "),
                self.dimensions.len()
            ),
            format!("References: {}{incomplete}.", self.references),
            format!("Phase failures: {failures}. {checks}"),
        ]
    }
}
