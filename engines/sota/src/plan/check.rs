//! Checks a plan against its corpus. Only a plan that passes can be written up.

use std::{collections::BTreeSet, path::PathBuf};

use substrate::{Result, View, count, say, text::yaml::Fault};

use super::{DIMENSIONS, Dimension, Listed, Plan, WORKS, file::refuse};
use crate::{
    cite::{normal_form, scan},
    corpus::{Corpus, Listing},
    paths::resolve,
    text::kebab,
    work::Work,
};

/// A plan with the works that it names.
pub struct Checked {
    pub plan: Plan,
    pub works: Vec<Work>,
    /// For each dimension, the places of its works in `works`.
    members: Vec<Vec<usize>>,
    pub warnings: Vec<String>,
}

impl Checked {
    pub fn new(cx: &View, plan: Plan) -> Result<Self> {
        match Self::with_faults(cx, plan)? {
            (checked, faults) if faults.is_empty() => Ok(checked),
            (checked, faults) => Err(refuse(&checked.plan.place, &faults)),
        }
    }

    /// For what only reads the works. Any that cannot be read is named.
    pub fn as_it_is(cx: &View, plan: Plan) -> Result<Self> {
        let (checked, faults) = Self::with_faults(cx, plan)?;
        let causes: BTreeSet<_> = faults.into_iter().map(|fault| fault.cause).collect();
        causes.iter().for_each(|cause| say(format!("In the plan, {cause}.")));
        Ok(checked)
    }

    /// For a revision, which may be what mends the faults.
    pub fn with_faults(cx: &View, plan: Plan) -> Result<(Self, Vec<Fault>)> {
        let mut corpus = Corpus::open(cx, &plan.location())?;
        let mut faults = Vec::new();
        let mut files_of = |source: &Listed| {
            let found = locate(&plan, &corpus.listing, source).and_then(|file| {
                let sources = corpus.sources_of(&file);
                let skipped = corpus.skipped.iter().find(|skipped| skipped.path == file);
                let cause = skipped.map_or("it leads to no source", |skipped| &skipped.cause);
                let cause = format!("`{}` cannot be used: {cause}", source.name);
                let fault =
                    Fault::new(source.line, cause, "mend the file, or remove it from the list");
                if sources.is_empty() { Err(fault) } else { Ok(sources) }
            });
            found.map_err(|fault| faults.push(fault)).unwrap_or_default()
        };
        let sources =
            plan.dimensions.iter().map(|d| d.sources.iter().flat_map(&mut files_of).collect());
        let sources: Vec<Vec<PathBuf>> = sources.collect();
        let pages: Vec<_> = plan.pages.iter().flat_map(files_of).collect();

        let works = corpus.identify(&[pages, sources.concat()].concat());
        let places = |files: &Vec<PathBuf>| {
            let mut seen = BTreeSet::new();
            let found =
                files.iter().filter_map(|file| works.iter().position(|w| w.files.contains(file)));
            found.filter(|place| seen.insert(*place)).collect::<Vec<_>>()
        };
        let members: Vec<_> = sources.iter().map(places).collect();
        faults.extend(limits(&plan, &members, works.len()));
        faults.sort_by_key(|fault| fault.line);
        let works = corpus.complete(works);
        Ok((Self { plan, works, members, warnings: corpus.warnings() }, faults))
    }

    /// The works that a text cites.
    pub fn cited_in<'a>(&'a self, text: &str) -> impl Iterator<Item = &'a Work> + use<'a> {
        let forms: BTreeSet<_> = scan::forms(text).iter().map(|form| normal_form(form)).collect();
        self.works.iter().filter(move |work| forms.contains(&normal_form(&work.form)))
    }

    /// The works that some dimension draws on.
    pub fn placed(&self) -> Vec<&Work> {
        let places: BTreeSet<_> = self.members.iter().flatten().collect();
        places.into_iter().map(|&at| &self.works[at]).collect()
    }

    /// Each dimension with its works, in the plan's order.
    pub fn dimensions(&self) -> impl Iterator<Item = (&Dimension, Vec<&Work>)> {
        let works = |places: &Vec<usize>| places.iter().map(|&at| &self.works[at]).collect();
        self.plan.dimensions.iter().zip(self.members.iter().map(works))
    }
}

/// The names that lead to no file, each with its fault.
pub fn missing<'a>(plan: &'a Plan, listing: &Listing) -> Vec<(&'a Listed, Fault)> {
    plan.names().filter_map(|name| Some((name, locate(plan, listing, name).err()?))).collect()
}

fn locate(plan: &Plan, corpus: &Listing, source: &Listed) -> Result<PathBuf, Fault> {
    let name = &source.name;
    let folders = std::iter::once(plan.base()).chain(plan.corpus_dirs.iter().cloned());
    let found = folders.map(|folder| resolve(&folder, name)).find(|file| file.is_file());
    found.or_else(|| corpus.follow(name, plan.place.path())).ok_or_else(|| {
        let names = corpus.files.iter().map(|file| plan.listed(file).name);
        let nearest = names.min_by_key(|other| strsim::levenshtein(other, name));
        let fix = match nearest.filter(|other| strsim::levenshtein(other, name) <= 3) {
            Some(other) => format!("did you mean `{other}`?"),
            None => "correct its name, or remove it from the list".to_owned(),
        };
        Fault::new(source.line, format!("`{name}` is not in the corpus"), fix)
    })
}

fn limits(plan: &Plan, members: &[Vec<usize>], works: usize) -> Vec<Fault> {
    let mut faults = Vec::new();
    let first_line = plan.dimensions.first().map_or(1, |first| first.lines.start);
    if !DIMENSIONS.contains(&plan.dimensions.len()) {
        let cause = format!("the plan has {}", count(plan.dimensions.len(), "dimension"));
        faults.push(Fault::new(first_line, cause, "give it 4 to 7"));
    }
    if !WORKS.contains(&works) {
        let cause = format!("the plan names {}", count(works, "distinct work"));
        faults.push(Fault::new(
            plan.pages.first().map_or(1, |page| page.line),
            cause,
            "name 3 to 50",
        ));
    }
    for (at, (dimension, members)) in plan.dimensions.iter().zip(members).enumerate() {
        let (id, line) = (&dimension.id, dimension.lines.start);
        let earlier = &plan.dimensions[..at];
        if earlier.iter().any(|other| other.id == *id) {
            faults.push(Fault::new(
                line,
                format!("two dimensions are {id}"),
                "give this one another id",
            ));
        }
        if earlier.iter().any(|other| kebab(&other.name) == kebab(&dimension.name)) {
            faults.push(Fault::new(
                line,
                format!("{id} repeats a name"),
                "rename it, or merge the two",
            ));
        }
        if members.len() < 2 {
            let cause = format!("{id} draws on {}", count(members.len(), "distinct work"));
            faults.push(Fault::new(line, cause, "give it at least two sources, or remove it"));
        }
    }
    if plan.destination == plan.place.path() {
        faults.push(Fault::new(1, "`output_destination` is the plan itself", "name another file"));
    }
    faults
}
