//! Files that hold the same work, such as a preprint and its published form, count once.

use std::{collections::BTreeSet, path::PathBuf};

use substrate::{
    document::Details,
    files,
    text::{is_in, unaccented},
};

use crate::work::Work;

pub struct Version {
    file: PathBuf,
    details: Details,
    title: Vec<String>,
    first_author: Option<String>,
    is_preprint: bool,
    digest: String,
}

/// The works, in the order of their first files. Each leads with its published version.
pub fn works(versions: Vec<Version>) -> Vec<Work> {
    let mut groups: Vec<Vec<Version>> = Vec::new();
    for version in versions {
        match groups.iter_mut().find(|group| group.iter().all(|other| other.is(&version))) {
            Some(group) => group.push(version),
            None => groups.push(vec![version]),
        }
    }
    let work = |mut group: Vec<Version>| {
        group.sort_by_key(|v| (v.is_preprint, v.details.gaps().len(), v.file.clone()));
        let files = group.iter().map(|version| version.file.clone()).collect();
        let mut versions = group.into_iter().map(|version| version.details);
        let first = versions.next().unwrap_or_default();
        // A preprint's standing is not that of the published work.
        let details = versions.fold(first, |all, more| all.or(Details { status: None, ..more }));
        Work::new(files, details)
    };
    groups.into_iter().map(work).collect()
}

impl Version {
    pub fn new(file: PathBuf, details: Details, body: &str) -> Self {
        let title = details.title_words().into_iter();
        let is_noise = |word: &String| is_in("preprint arxiv pdf v1 v2 v3 v4", word);
        Self {
            file,
            title: title.filter(|word| !is_noise(word)).collect(),
            first_author: details.authors.first().map(|person| unaccented(&person.family)),
            is_preprint: details.is_preprint(),
            digest: files::digest(body.trim()),
            details,
        }
    }

    fn is(&self, other: &Self) -> bool {
        let (a, b) = (&self.details, &other.details);
        if a.has_identifier_of(b) {
            return true;
        }
        let same_author = self.first_author.as_ref().zip(other.first_author.as_ref());
        let same_author = same_author.map(|(a, b)| a == b);
        if same_author == Some(false) {
            return false;
        }
        if self.digest == other.digest {
            return self.title == other.title || self.title.is_empty() || other.title.is_empty();
        }
        let one_is_preprint = self.is_preprint != other.is_preprint;
        let differ = a.year().zip(b.year()).is_some_and(|(a, b)| a != b)
            || (a.doi.is_some() && b.doi.is_some());
        if differ && !one_is_preprint {
            return false;
        }
        if self.title == other.title {
            // A short title, such as "Notes", says little.
            return self.title.len() >= if same_author.is_some() { 2 } else { 4 };
        }
        one_is_preprint && same_author.is_some() && self.is_retitled(other)
    }

    /// Publishers change a word or two, but "Part 2" is another paper.
    fn is_retitled(&self, other: &Self) -> bool {
        let [a, b] = [self, other].map(|version| BTreeSet::from_iter(&version.title));
        let is_number = |word: &&String| word.chars().all(|c| c.is_numeric() || "ivx".contains(c));
        a.intersection(&b).count() * 10 >= a.union(&b).count().max(1) * 7
            && !a.symmetric_difference(&b).any(is_number)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use substrate::document::person;

    fn version(title: &str, author: &str, year: u16, url: &str) -> Version {
        let details = Details {
            title: Some(title.to_owned()),
            authors: person::list(author),
            date: Some(substrate::text::Date::of_year(year)),
            url: Some(url.to_owned()),
            ..Details::default()
        };
        Version::new(url.into(), details, url)
    }

    #[test]
    fn a_preprint_merges_into_its_published_form_and_nothing_else_does() {
        let title = "Tides of the North Sea";
        let works = works(vec![
            version("The tides of the North Sea, revisited", "I. Adler", 2019, "arxiv"),
            version(title, "Irene Adler", 2020, "journal"),
            version(title, "John Watson", 2020, "another author"),
            version(title, "Irene Adler", 2010, "another year"),
            version("Tides of the North Sea II", "Irene Adler", 2021, "arxiv sequel"),
        ]);
        assert_eq!(works[0].files, ["journal", "arxiv"].map(PathBuf::from));
        assert_eq!((works.len(), works[0].details.year()), (4, Some(2020)));
    }
}
