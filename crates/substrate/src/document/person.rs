//! Authors' names: reading a list of them, and telling a name from an affiliation.

use serde::{Deserialize, Serialize};

use crate::{
    pattern,
    text::{bare_words, is_in, one_line, unaccented},
};

/// An organisation has only a family name.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Person {
    pub given: String,
    pub family: String,
}

const PARTICLES: &str = "van von de del della der den di da dos du la le las los ter ten bin al el";

const ORGANISATIONS: &str = "academy administration agency ai association authority bank board
    bureau center centre centro college commission committee company computer consortium corp
    corporation council departamento department dept division editorial engineering facultad
    faculty foundation fundacion gmbh google government group hospital inc informatics institut
    institute instituto international lab laboratories laboratory labs llc ltd microsoft ministerio
    ministry museum national observatory office organisation organization press program programme
    project research school science sciences service society staff survey systems team tech
    technologies technology trust union universidad universidade universita universitat universite
    university";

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
        let placeholder = pattern!(r"(?i)^(?:unknown|n/?a|none|null|anon(?:ymous)?|desconocido)$");
        if !name.contains(char::is_alphabetic) || placeholder.is_match(name) {
            return None;
        }
        // Title pages often print names in capitals.
        let is_shouted = pattern!(r"^\P{Ll}* \P{Ll}*\p{Lu}{3}$| \p{Lu}{4,}$").is_match(name)
            && !is_organisation(name);
        let calmed = pattern!(r"\B\p{Lu}+")
            .replace_all(name, |found: &regex::Captures| found[0].to_lowercase());
        let name = if is_shouted { &calmed } else { name };
        let parts: Vec<_> = name.split(' ').collect();
        let (given, family) = if is_organisation(name) {
            (String::new(), name.to_owned())
        } else if let Some((family, given)) = name.split_once(',') {
            (given.trim().to_owned(), family.trim().to_owned())
        } else if let [family @ .., initials] = &parts[..]
            && family.len() == 1
            && pattern!(r"^(?:\p{Lu}\.?){1,2}$").is_match(initials)
        {
            ((*initials).to_owned(), family.join(" "))
        } else {
            let has_suffix = parts.len() > 2 && pattern!(r" (?:Jr|Sr|II|III)\.?$").is_match(name);
            let last = parts.len() - 1 - usize::from(has_suffix);
            // "Van" and "Al" are given names too, but only as the first.
            let is_particle = |at: usize| {
                is_in(
                    PARTICLES,
                    &if at == 0 { parts[at].to_owned() } else { unaccented(parts[at]) },
                )
            };
            let start = (0..last).find(|&at| is_particle(at)).unwrap_or(last);
            (parts[..start].join(" "), parts[start..].join(" "))
        };
        Some(Self { given, family })
    }

    /// Stands for the authors that "et al." leaves out.
    pub fn others() -> Self {
        Self { given: String::new(), family: "others".to_owned() }
    }

    pub fn full(&self) -> String {
        format!("{} {}", self.given, self.family).trim().to_owned()
    }
}

/// The people in one field, however they are separated.
pub fn list(field: &str) -> Vec<Person> {
    let et_al = pattern!(r"(?i),? (?:et al\.?|and others)\s*$");
    let names = et_al.replace(without_by(field), "");
    let mut people = Vec::new();
    for group in names.split(';') {
        let pieces: Vec<_> = pattern!(r",? (?:and|&) ").split(group).collect();
        let is_one = is_organisation(group) && !pieces.iter().any(|piece| is_name(piece.trim()));
        if is_one {
            people.extend(Person::parse(group));
        } else {
            people.extend(pieces.into_iter().flat_map(split_at_commas));
        }
    }
    if et_al.is_match(field) && !people.is_empty() {
        people.push(Person::others());
    }
    people
}

/// A comma parts two people, or one person's family and given names.
fn split_at_commas(text: &str) -> Vec<Person> {
    let parts: Vec<_> = text.split(',').map(str::trim).filter(|part| !part.is_empty()).collect();
    let is_whole = |part: &&str| {
        part.split(' ').filter(|word| !is_in(PARTICLES, word)).count() > 1
            && !pattern!(r"^(?:\p{Lu}\.[ -]?)+$").is_match(part)
    };
    let has_initials = parts.iter().skip(1).step_by(2).all(|part| part.ends_with('.'));
    if parts.iter().all(is_whole) || parts.len() % 2 == 1 || (parts.len() > 2 && !has_initials) {
        let names = parts.iter().flat_map(|part| pattern!(r" y ").split(part));
        names.filter_map(Person::parse).collect()
    } else {
        parts.chunks(2).filter_map(|pair| Person::parse(&pair.join(", "))).collect()
    }
}

/// The pieces of a printed line of authors, without the marks that point to affiliations.
pub fn byline_pieces(line: &str) -> Vec<String> {
    let pieces = pattern!(r"[,;·•|\d*∗†‡§¶◦⋆♠♣♦♥¹²³⁴⁵]+|(?:^|\s+)(?:and|AND|&|y)(?:\s|$)|\s{2,}");
    pieces.split(without_by(line)).map(one_line).filter(|piece| !piece.is_empty()).collect()
}

fn without_by(line: &str) -> &str {
    ["By ", "by "].iter().find_map(|by| line.strip_prefix(by)).unwrap_or(line)
}

/// Whether a piece of a title page has the shape of a person's name.
pub fn is_name(piece: &str) -> bool {
    let parts: Vec<_> = piece.split(' ').filter(|part| !is_in(PARTICLES, part)).collect();
    let shaped = |part: &&str| pattern!(r"^\p{Lu}[\p{L}\p{M}'’.-]*$").is_match(part);
    let is_initial = |part: &&str| part.ends_with('.') && part.chars().count() <= 5;
    let spelled = parts.iter().filter(|part| !is_initial(part));
    (2..=4).contains(&parts.len())
        && parts.iter().all(shaped)
        && (1..=3).contains(&spelled.clone().count())
        && parts.last().is_some_and(|last| !last.ends_with('.'))
        && !spelled.into_iter().any(|part| is_in(NOT_NAMES, &unaccented(part)))
        && !is_organisation(piece)
        && !pattern!(r"-\p{Ll}{5}").is_match(piece)
}

pub fn is_organisation(text: &str) -> bool {
    let lower = unaccented(text);
    // "Ai" is also a family name.
    bare_words(&lower)
        .any(|word| is_in(ORGANISATIONS, word) && (word != "ai" || text.contains("AI")))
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
