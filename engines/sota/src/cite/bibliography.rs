//! The bibliography, which code builds from the corpus: forms, numbers, keys and entries.

use std::collections::{BTreeMap, BTreeSet};

use substrate::{
    document::{Details, person::Person, web_address},
    text::{bare_words, capitalised, is_in, unaccented},
};

use super::{CitationMap, Style, Target, bibtex, normal_form};
use crate::{text::escape, wording::Wording, work::Work};

/// Where pandoc puts the references that `[@key]` cites.
pub const PLACE_OF_LIST: &str = "::: {#refs}\n:::";

/// Standings that a reader of the reference should know of.
const NOTABLE: &str = "draft deferred preprint rejected retracted superseded withdrawn";

/// The cited works, each with its number.
pub struct Bibliography<'a>(pub Vec<(u32, &'a Work)>);

impl<'a> Bibliography<'a> {
    /// Sorted by first author. A cited form that no work has is left out.
    pub fn new(works: &'a [Work], cited: &[String]) -> Self {
        let mut all = Self(Vec::new());
        all.extend(works, cited, 1);
        all
    }

    /// Adds the cited works that it lacks, and numbers them from `first`.
    pub fn extend(&mut self, works: &'a [Work], cited: &[String], first: u32) {
        let cited: BTreeSet<_> = cited.iter().map(|form| normal_form(form)).collect();
        let is_new =
            |work: &&Work| cited.contains(&normal_form(&work.form)) && self.number(work).is_none();
        let mut new: Vec<_> = works.iter().filter(is_new).collect();
        new.sort_by_key(|work| (unaccented(&name(work)), work.details.year(), work.form.clone()));
        self.0.extend((first..).zip(new));
    }

    pub fn number(&self, work: &Work) -> Option<u32> {
        self.0.iter().find(|(_, other)| *other == work).map(|(number, _)| *number)
    }

    pub fn incomplete(&self) -> impl Iterator<Item = &Work> {
        self.0.iter().map(|(_, work)| *work).filter(|work| !work.details.gaps().is_empty())
    }

    pub fn map(&self) -> CitationMap {
        let mut map = CitationMap::default();
        for &(number, work) in &self.0 {
            map.insert(&work.form, Target { number, key: Some(work.key.clone()) });
        }
        map
    }

    pub fn map_file(&self) -> String {
        self.0.iter().map(|(number, work)| format!("[{}]\t{number}\n", work.form)).collect()
    }

    /// One item of the list, in a style that has numbers.
    pub fn item(&self, number: u32, work: &Work, style: Style, wording: &Wording) -> String {
        let letter = work.form.rsplit(|c: char| !c.is_ascii_lowercase()).next().unwrap_or("");
        // "2024a" promises a "2024b", which may not have been cited.
        let is_twin = |(_, other): &(u32, &Work)| {
            *other != work
                && other.details.year() == work.details.year()
                && unaccented(&name(other)) == unaccented(&name(work))
        };
        let letter = if self.0.iter().any(is_twin) { letter } else { "" };
        let text = reference(&titled(work), letter, !work.details.gaps().is_empty(), wording);
        match style {
            Style::Portable => format!("[^{number}]: {text}"),
            _ => format!("### {number} {{#ref-{number}}}\n\n{text}"),
        }
    }

    pub fn markdown(&self, style: Style, wording: &Wording) -> String {
        if style == Style::Keys {
            // Citation styles do not print an entry's note, so its gaps are marked here.
            let mark = |work: &Work| format!("\n\n`{}` ({})", work.key, wording.incomplete);
            return format!("{PLACE_OF_LIST}{}", self.incomplete().map(mark).collect::<String>());
        }
        let items = self.0.iter().map(|&(number, work)| self.item(number, work, style, wording));
        items.collect::<Vec<_>>().join("\n\n")
    }

    pub fn bib_file(&self, wording: &Wording) -> String {
        let entries = self.0.iter().map(|(_, work)| {
            let incomplete =
                (!work.details.gaps().is_empty()).then(|| format!("({})", wording.incomplete));
            let notes: Vec<_> = standing(&work.details).into_iter().chain(incomplete).collect();
            let note = (!notes.is_empty()).then(|| ("note", bibtex::escape(&notes.join(" "))));
            bibtex::entry(&work.key, &titled(work), note.as_slice())
        });
        entries.collect::<Vec<_>>().join("\n")
    }
}

fn titled(work: &Work) -> Details {
    Details { title: Some(work.title()), ..work.details.clone() }
}

/// A standing that changes how a work should be read, such as "Withdrawn".
pub fn standing(details: &Details) -> Option<String> {
    details.status.as_deref().filter(|status| is_in(NOTABLE, &unaccented(status))).map(capitalised)
}

/// "Darwin, G. H."
fn with_initials(person: &Person) -> String {
    let initial = |name: &str| {
        let letters = name.split('-').filter_map(|part| part.chars().next());
        letters.map(|letter| format!("{letter}.")).collect::<Vec<_>>().join("-")
    };
    let names = person.given.split([' ', '.']).filter(|name| !name.is_empty());
    match names.map(initial).collect::<Vec<_>>().join(" ") {
        initials if initials.is_empty() => person.family.clone(),
        initials => format!("{}, {initials}", person.family),
    }
}

/// One reference as Markdown. `letter` tells two works of one author and year apart.
pub fn reference(details: &Details, letter: &str, incomplete: bool, wording: &Wording) -> String {
    let name = |person: &Person| {
        if *person == Person::others() { "et al.".to_owned() } else { with_initials(person) }
    };
    let names: Vec<_> = details.authors.iter().map(name).collect();
    let authors = match names.split_last() {
        Some((last, rest)) if !rest.is_empty() && last != "et al." => {
            format!("{}, & {last}", rest.join(", "))
        }
        _ => names.join(", "),
    };
    let editors = if names.len() > 1 { " (Eds.)" } else { " (Ed.)" };
    let authors = if details.is_edited { authors + editors } else { authors };
    let date = match details.year() {
        Some(year) => format!("({year}{letter})."),
        None if letter.is_empty() => format!("({}).", wording.no_date),
        None => format!("({}-{letter}).", wording.no_date),
    };
    let title = escape(details.title.as_deref().unwrap_or_default().trim_end_matches('.'));
    let standing = standing(details).map(|standing| format!(" ({standing})")).unwrap_or_default();
    let stop = if title.ends_with(['?', '!']) && standing.is_empty() { "" } else { "." };
    let title = format!("*{title}*{standing}{stop}");
    let mut parts =
        if authors.is_empty() { vec![title, date] } else { vec![escape(&authors), date, title] };
    let pages =
        details.pages.as_ref().map(|pages| format!(", {}", escape(pages))).unwrap_or_default();
    parts.extend(details.venue.as_ref().map(|venue| format!("{}{pages}.", escape(venue))));
    let publisher = details.publisher.as_ref().filter(|_| details.venue.is_none());
    parts
        .extend(publisher.map(|publisher| format!("{}.", escape(publisher.trim_end_matches('.')))));
    let doi = details.doi.as_ref().map(|doi| format!("https://doi.org/{doi}"));
    let preprint = details.arxiv.as_deref().map(|id| format!("https://arxiv.org/abs/{id}"));
    let address = doi.or_else(|| details.url.clone()).or(preprint);
    parts.extend(address.and_then(|address| web_address(&address)).map(|address| {
        format!("[{}]({})", escape(&address), address.replace('(', "%28").replace(')', "%29"))
    }));
    parts.extend(incomplete.then(|| format!("({})", wording.incomplete)));
    parts.join(" ")
}

/// The first author's family name, or else the first words of the title.
fn name(work: &Work) -> String {
    let title = work.title();
    let title = if work.details.title.is_some() {
        title
    } else {
        title.rsplit_once('.').map_or(&*title, |(stem, _)| stem).replace(['-', '_'], " ")
    };
    let (text, limit) = match work.details.authors.first() {
        Some(author) => (author.family.as_str(), 5),
        None => (title.as_str(), 3),
    };
    // Only what cannot be taken for Markdown, or for a year.
    let pieces = text.split(|c: char| !(c.is_alphanumeric() || "-'’".contains(c)));
    let pieces = pieces.filter(|piece| piece.starts_with(char::is_alphabetic)).take(limit);
    let mut pieces: Vec<_> = pieces.collect();
    while pieces.len() > 1
        && pieces.last().is_some_and(|last| last.len() < 4 && last.starts_with(char::is_lowercase))
    {
        pieces.pop();
    }
    match pieces.join(" ") {
        name if name.is_empty() => "Untitled".to_owned(),
        name if work.details.authors.is_empty() || !name.contains(char::is_uppercase) => {
            capitalised(&name)
        }
        name => name,
    }
}

/// Gives each work its `Author Year`, with a letter where several would share one, and its key.
pub fn assign_forms(works: &mut [Work]) {
    let mut groups = BTreeMap::<_, Vec<&mut Work>>::new();
    for work in works.iter_mut() {
        groups.entry((unaccented(&name(work)), work.details.year())).or_default().push(work);
    }
    for mut group in groups.into_values() {
        group.sort_by_key(|work| (unaccented(&work.title()), work.files.clone()));
        let is_shared = group.len() > 1;
        for (index, work) in group.into_iter().enumerate() {
            let letter = if is_shared { letters(index) } else { String::new() };
            work.form = match work.details.year() {
                Some(year) => format!("{} {year}{letter}", name(work)),
                None if is_shared => format!("{} n.d.-{letter}", name(work)),
                None => format!("{} n.d.", name(work)),
            };
        }
    }
    assign_keys(works);
}

/// a, b, … z, aa, ab, …
fn letters(index: usize) -> String {
    let last = ('a'..='z').nth(index % 26).unwrap_or('a');
    if index < 26 { last.to_string() } else { format!("{}{last}", letters(index / 26 - 1)) }
}

/// A work keeps the key that it has, if any. No two are alike.
fn assign_keys(works: &mut [Work]) {
    let own = |work: &Work| {
        let listed = work.details.entry.as_ref().map(|entry| entry.key.clone());
        [listed, Some(work.key.clone())].into_iter().flatten().find(|key| !key.is_empty())
    };
    let reserved: BTreeSet<_> = works.iter().filter_map(own).collect();
    let mut taken = BTreeSet::new();
    for work in works {
        let made = || bare_words(&unaccented(&work.form)).collect::<String>();
        let (base, is_own) = own(work).map_or_else(|| (made(), false), |key| (key, true));
        work.key = base.clone();
        for number in 2.. {
            if (is_own || !reserved.contains(&work.key)) && taken.insert(work.key.clone()) {
                break;
            }
            work.key = format!("{base}-{number}");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{cite::scan, wording::ENGLISH};
    use substrate::document::person;

    #[test]
    fn given_names_become_initials() {
        let people = person::list("John H. Watson; Jean-Luc Picard; Holmes S; Harbour Board");
        let names: Vec<_> = people.iter().map(with_initials).collect();
        assert_eq!(names, ["Watson, J. H.", "Picard, J.-L.", "Holmes, S.", "Harbour Board"]);
    }

    #[test]
    fn every_work_gets_its_own_form_and_only_cited_ones_are_listed() {
        let work = |author: &str, year, title: Option<&str>| {
            let (authors, title) = (person::list(author), title.map(str::to_owned));
            let file = "2024-01-02-harbour_notes.md".into();
            let date = Option::map(year, substrate::text::Date::of_year);
            Work::new(vec![file], Details { authors, date, title, ..Details::default() })
        };
        let mut works = [
            work("John Watson", Some(2024), Some("Waves")),
            work("John Watson, Irene Adler", Some(2024), Some("Tides")),
            work("Abraham van Helsing", Some(1897), Some("Fog")),
            work("", None, Some("1953; [the] *flood* of")),
            work("", None, None),
            work("", None, None),
        ];
        assign_forms(&mut works);
        let forms = works.iter().map(|work| work.form.as_str()).collect::<Vec<_>>().join("; ");
        assert_eq!(
            forms,
            "Watson 2024b; Watson 2024a; van Helsing 1897; The flood n.d.; \
             Harbour notes n.d.-a; Harbour notes n.d.-b"
        );
        assert_eq!(scan::forms(&format!("[{forms}]")).join("; "), forms);

        let cited = ["Watson 2024a", "Invented 2099", "Harbour notes n.d.-b"].map(String::from);
        let keyed = Bibliography::new(&works, &cited).markdown(Style::Keys, &ENGLISH);
        assert!(keyed.ends_with(":::\n\n`harbournotesndb` (metadata incomplete)"), "{keyed}");
        assert_eq!(
            Bibliography::new(&works, &cited).markdown(Style::Portable, &ENGLISH),
            "[^1]: *2024-01-02-harbour_notes.md*. (n.d.). (metadata incomplete)\n\n\
             [^2]: Watson, J., & Adler, I. (2024). *Tides*."
        );
        let both = ["Watson 2024a", "Watson 2024b"].map(String::from);
        let listed = Bibliography::new(&works, &both).markdown(Style::Portable, &ENGLISH);
        assert!(listed.contains("(2024a). *Tides*") && listed.contains("(2024b). *Waves*"));
    }
}
