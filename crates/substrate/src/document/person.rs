//! Authors' names: reading a list of them, and telling a name from an affiliation.

use serde::{Deserialize, Serialize};

use crate::{
    pattern,
    text::{bare_words, capitalised, is_in, one_line, unaccented},
};

/// An organisation has only a family name.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Person {
    /// Names or initials.
    pub given: String,
    /// With its particles.
    pub family: String,
}

const PARTICLES: &str = "van von de del della der den di da dos du la le las los ter ten bin al el";

const ORGANISATIONS: &str = "academy administration agency ai association authority bank board
    bureau center centre centro commission committee company computer consortium corp corporation
    council dept division editorial engineering foundation fundacion gmbh google government group
    hospital inc informatics international lab labs llc ltd microsoft ministerio ministry museum
    national observatory office organisation organization press program programme project research
    school science sciences service society staff survey systems team tech technologies technology
    trust union";

const NOT_NAMES: &str = "a abstract an analysis anonymous appendix article author authors chapter
    conference contents copyright draft edition for from guide in introduction journal keywords
    manual notes of on overview page paper part preprint proceedings report resumen review section
    series street study summary table the this to version volume with working workshop january
    february september october november december";

impl Person {
    /// From "Given Family" or "Family, Given".
    pub fn parse(name: &str) -> Option<Self> {
        let name =
            one_line(&pattern!(r"<[^>]*>|\([^)]*\)|\S+@\S+|\[\[|\]\]").replace_all(name, ""));
        let name = name.trim_matches([',', ';', ' ', '"']);
        let placeholders = "unknown n/a na none null anon anonymous desconocido";
        if !name.contains(char::is_alphabetic) || is_in(placeholders, &name.to_lowercase()) {
            return None;
        }
        // Title pages often print names in capitals.
        let is_shouted =
            |word: &str| word.len() > 3 && !word.contains(|c: char| c.is_lowercase() || c == '.');
        let name = match name.rsplit_once(' ') {
            Some((_, last))
                if (is_shouted(last) || !name.contains(char::is_lowercase))
                    && !is_initials(last)
                    && !is_organisation(name) =>
            {
                let words = name.split_inclusive([' ', '-', '.', '\'', '’']);
                words.map(|word| capitalised(&word.to_lowercase())).collect()
            }
            _ => name.to_owned(),
        };
        let parts: Vec<_> = name.split(' ').collect();
        let (given, family) = if is_organisation(&name) {
            (String::new(), name.clone())
        } else if let Some((family, given)) = name.split_once(',') {
            (given.trim().to_owned(), family.trim().to_owned())
        } else if let [family, initials] = parts[..]
            && is_initials(initials)
        {
            (initials.to_owned(), family.to_owned())
        } else {
            let has_suffix = parts.len() > 2 && is_suffix(parts[parts.len() - 1]);
            let last = parts.len() - 1 - usize::from(has_suffix);
            // "Van" and "Al" are given names too, but only as the first.
            let plain =
                |at: usize| if at == 0 { parts[at].to_owned() } else { unaccented(parts[at]) };
            let start = (0..last).find(|&at| is_in(PARTICLES, &plain(at))).unwrap_or(last);
            (parts[..start].join(" "), parts[start..].join(" "))
        };
        Some(Self { given, family })
    }

    /// Stands for the authors that "et al." leaves out.
    pub fn others() -> Self {
        Self { given: String::new(), family: "others".to_owned() }
    }

    /// "Given Family".
    pub fn full(&self) -> String {
        format!("{} {}", self.given, self.family).trim().to_owned()
    }
}

/// "S", "JH" or "J. H.".
fn is_initials(text: &str) -> bool {
    let letters = text.matches(char::is_alphabetic).count();
    (1..=2.max(text.matches('.').count())).contains(&letters)
        && text.chars().all(|c| c.is_uppercase() || ". -".contains(c))
}

fn is_suffix(word: &str) -> bool {
    is_in("Jr Sr II III", word.trim_end_matches('.'))
}

/// The people in one field, however they are separated.
pub fn list(field: &str) -> Vec<Person> {
    let field = without_by(field).trim();
    let shortened =
        ["et al.", "et al", "and others"].iter().find_map(|end| field.strip_suffix(end));
    let mut people = Vec::new();
    for group in shortened.unwrap_or(field).split(';') {
        let pieces: Vec<_> = group.split(" and ").flat_map(|part| part.split(" & ")).collect();
        if is_organisation(group) && !pieces.iter().any(|piece| is_name(piece.trim())) {
            people.extend(Person::parse(group));
        } else {
            people.extend(pieces.into_iter().flat_map(split_at_commas));
        }
    }
    if shortened.is_some() && !people.is_empty() {
        people.push(Person::others());
    }
    people
}

/// A comma parts two people, or one person's family and given names.
fn split_at_commas(text: &str) -> Vec<Person> {
    let parts: Vec<_> = text.split(',').map(str::trim).filter(|part| !part.is_empty()).collect();
    let is_whole = |part: &&str| {
        part.split(' ').filter(|word| !is_in(PARTICLES, word)).count() > 1 && !is_initials(part)
    };
    let has_initials = parts.iter().skip(1).step_by(2).all(|part| part.ends_with('.'));
    if parts.iter().all(is_whole) || parts.len() % 2 == 1 || (parts.len() > 2 && !has_initials) {
        parts.iter().flat_map(|part| part.split(" y ")).filter_map(Person::parse).collect()
    } else {
        parts.chunks(2).filter_map(|pair| Person::parse(&pair.join(", "))).collect()
    }
}

/// The people in a printed line, and whether it holds nothing else but their affiliations.
pub fn in_byline(line: &str) -> (Vec<Person>, bool) {
    let separator = pattern!(r"[,·•|\t\d*∗†‡§¶◦⋆♠♣♦♥✉¹²³⁴⁵]+|(?:^|\s+)(?:and|AND|&|y)(?:\s|$)");
    let (mut people, mut is_whole) = (Vec::new(), true);
    for group in without_by(line).split(';') {
        // What follows an institution is its address.
        let pieces = separator
            .split(group)
            .map(one_line)
            .filter(|piece| piece.len() > 1 && !is_suffix(piece));
        for piece in pieces.take_while(|piece| !is_organisation(piece) && !piece.contains('@')) {
            is_whole &= is_name(&piece);
            people.extend(Person::parse(&piece).filter(|_| is_name(&piece)));
        }
    }
    (people, is_whole)
}

/// Whether a line names people, and nothing else but their affiliations.
pub fn has_names(line: &str) -> bool {
    matches!(in_byline(line), (people, true) if !people.is_empty())
}

fn without_by(line: &str) -> &str {
    ["By ", "by ", "Por ", "por "].iter().find_map(|by| line.strip_prefix(by)).unwrap_or(line)
}

/// Whether a piece of a title page has the shape of a person's name.
fn is_name(piece: &str) -> bool {
    let parts: Vec<_> = piece.split(' ').filter(|part| !is_in(PARTICLES, part)).collect();
    let is_shaped = |part: &&str| {
        part.starts_with(char::is_uppercase)
            && part.chars().all(|c| c.is_alphabetic() || "'’.-".contains(c))
            && !part.split('-').any(|half| half.len() > 4 && half.starts_with(char::is_lowercase))
    };
    let spelled = parts.iter().filter(|part| !is_initials(part));
    (2..=4).contains(&parts.len())
        && parts.iter().all(is_shaped)
        && (1..=3).contains(&spelled.clone().count())
        && parts.last().is_some_and(|last| !last.ends_with('.') || is_suffix(last))
        && !spelled.into_iter().any(|part| is_in(NOT_NAMES, &unaccented(part)))
        && !is_organisation(piece)
}

/// Whether a name is that of a body, and so not one to take apart.
pub fn is_organisation(text: &str) -> bool {
    // "Ai" is also a family name.
    let is_listed = |word| is_in(ORGANISATIONS, word) && (word != "ai" || text.contains("AI"));
    is_institution(text) || bare_words(&unaccented(text)).any(is_listed)
}

/// Whether a line names a university or a part of one, as the head of a thesis does.
pub fn is_institution(text: &str) -> bool {
    let starts = ["universi", "institut", "depart", "facul", "college", "laborator"];
    bare_words(&unaccented(text)).any(|word| starts.iter().any(|start| word.starts_with(start)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_are_split_however_they_are_written() {
        for (field, expected) in [
            ("Sherlock Holmes", "Holmes, Sherlock"),
            ("Holmes, Sherlock", "Holmes, Sherlock"),
            ("Holmes S", "Holmes, S"),
            ("SHERLOCK HOLMES; Irene ADLER; NASA", "Holmes, Sherlock|Adler, Irene|NASA"),
            ("Sherlock Holmes, John H. Watson", "Holmes, Sherlock|Watson, John H."),
            ("Holmes, S., Watson, J. H., & Adler, I.", "Holmes, S.|Watson, J. H.|Adler, I."),
            ("Holmes, Sherlock and Watson, John", "Holmes, Sherlock|Watson, John"),
            ("Abraham van Helsing; Jean-Luc Picard", "van Helsing, Abraham|Picard, Jean-Luc"),
            ("van Helsing, Abraham", "van Helsing, Abraham"),
            ("Cruella De Vil; Al Czervik", "De Vil, Cruella|Czervik, Al"),
            ("Alonso Quijano y Sancho Panza", "Quijano, Alonso|Panza, Sancho"),
            ("Irene Adler <irene@example.org> et al.", "Adler, Irene|others"),
            ("Department of Ports and Harbours", "Department of Ports and Harbours"),
            ("By Harbour Board", "Harbour Board"),
            ("unknown", ""),
        ] {
            let parts = |p: &Person| format!("{}, {}", p.family, p.given);
            let people: Vec<_> =
                list(field).iter().map(|p| parts(p).trim_end_matches(", ").to_owned()).collect();
            assert_eq!(people.join("|"), expected, "{field}");
        }
    }

    #[test]
    fn affiliations_and_headings_are_not_names() {
        for name in ["John H. Watson", "Abraham van Helsing", "Arsène Lupin", "S. Holmes"] {
            assert!(is_name(name), "{name}");
        }
        for other in ["Miskatonic University", "Technical Report", "Holmes", "Tides are high"] {
            assert!(!is_name(other), "{other}");
        }
    }
}
