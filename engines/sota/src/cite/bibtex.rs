//! Writing BibTeX entries. The user's own is copied as it was typed.

use substrate::document::{Details, latex::symbols, person::Person};

/// The user's entry, or a new one, with each field that it lacks and `details` or `more` has.
pub fn entry(key: &str, details: &Details, more: &[(&str, String)]) -> String {
    let in_proceedings = details.venue.as_ref().map(|venue| venue.contains("Proceedings"));
    let kind = match (&details.entry, in_proceedings) {
        (Some(own), _) => own.kind.as_str(),
        (None, Some(true)) => "inproceedings",
        (None, Some(false)) => "article",
        (None, None) => "misc",
    };
    let venue = match kind {
        "article" => "journal",
        "misc" | "online" => "howpublished",
        _ => "booktitle",
    };
    let kept = |text: &str| format!("{{{}}}", escape(&text.replace('`', "")));
    let own = details.entry.clone().map(|own| own.details()).unwrap_or_default();
    let lacked =
        |value: &Option<String>, own: &Option<String>| value.clone().filter(|_| own.is_none());
    let has_names = own.authors.is_empty() && !details.authors.is_empty();
    let known = [
        (
            if details.is_edited { "editor" } else { "author" },
            has_names.then(|| names(&details.authors)),
        ),
        ("title", lacked(&details.title, &own.title).as_deref().map(kept)),
        ("year", details.year().filter(|_| own.date.is_none()).map(|year| year.to_string())),
        (venue, lacked(&details.venue, &own.venue).as_deref().map(kept)),
        ("publisher", lacked(&details.publisher, &own.publisher).as_deref().map(escape)),
        ("pages", details.pages.as_ref().map(|pages| escape(&pages.replace('–', "--")))),
        ("doi", details.doi.clone()),
        ("url", details.url.clone()),
    ];
    let typed = details
        .entry
        .iter()
        .flat_map(|own| &own.fields)
        .filter(|(_, value)| !value.trim().is_empty());
    let mut fields: Vec<_> = typed.map(|(name, value)| (name.as_str(), value.clone())).collect();
    let added = known.into_iter().filter_map(|(name, value)| Some((name, value?)));
    for (name, value) in added.chain(more.iter().cloned()) {
        if fields.iter().all(|(other, _)| *other != name) {
            fields.push((name, value));
        }
    }
    let lines = fields.iter().map(|(name, value)| format!("  {name} = {{{value}}},\n"));
    format!("@{kind}{{{key},\n{}}}\n", lines.collect::<String>())
}

/// Plain text as a BibTeX value.
pub fn escape(text: &str) -> String {
    let escaped = text.chars().map(|c| match c {
        '&' | '%' | '$' | '#' | '_' => format!("\\{c}"),
        // BibTeX counts braces even after a backslash.
        '{' => "\\textbraceleft{}".to_owned(),
        '}' => "\\textbraceright{}".to_owned(),
        '\\' => "\\textbackslash{}".to_owned(),
        '~' => "\\textasciitilde{}".to_owned(),
        '^' => "\\textasciicircum{}".to_owned(),
        '−' => "{$-$}".to_owned(),
        c => match symbols().find(|(symbol, _)| *symbol == c) {
            Some((_, name)) => format!("{{$\\{name}$}}"),
            None => c.to_string(),
        },
    });
    escaped.collect()
}

/// People as a BibTeX value.
pub fn names(people: &[Person]) -> String {
    let name = |person: &Person| match (escape(&person.family), escape(&person.given)) {
        (family, _) if *person == Person::others() => family,
        (family, given) if given.is_empty() => format!("{{{family}}}"),
        (family, given) => format!("{family}, {given}"),
    };
    people.iter().map(name).collect::<Vec<_>>().join(" and ")
}

#[cfg(test)]
mod tests {
    use substrate::document::Library;

    use super::*;

    #[test]
    fn an_entry_of_the_users_keeps_its_latex_and_gains_what_it_lacks() {
        let typed = "@article{my:key,\n  title = {{\\emph{Fucus}} and {$\\beta$}},\n  author = {Garc{\\'\\i}a, J.},\n  mine = {kept},\n";
        let mut library = Library::default();
        library.add(&format!("{typed}}}"));
        let details = Details { doi: Some("10.1000/x".into()), ..library.entries()[0].clone() };
        assert_eq!(entry("my:key", &details, &[]), format!("{typed}  doi = {{10.1000/x}},\n}}\n"));
    }
}
