//! BibTeX values, as the words that LaTeX would print.

use biblatex::{Bibliography, Chunk, Chunks, ChunksExt, Spanned};
use unicode_normalization::UnicodeNormalization;

use super::person::{Person, is_organisation};
use crate::{
    pattern,
    text::{
        is_in, one_line,
        prose::{subscript, superscript},
    },
};

/// LaTeX's names for the characters that titles take from mathematics.
const SYMBOLS: &str = "αalpha βbeta γgamma δdelta εepsilon ζzeta ηeta θtheta ιiota κkappa
    λlambda μmu νnu ξxi πpi ρrho σsigma τtau υupsilon φphi χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta
    ΛLambda ΞXi ΠPi ΣSigma ΦPhi ΨPsi ΩOmega ×times ±pm ≤leq ≥geq ≠neq ≈approx ∼sim ∞infty
    →rightarrow ←leftarrow ⇒Rightarrow ∈in ·cdot ℓell √surd ∑sum ∀forall ∃exists ⊆subseteq ∪cup
    ∩cap ∗ast ′prime ⟨langle ⟩rangle ∂partial ∅emptyset ●bullet ○circ";

/// Each symbol with its name.
pub fn symbols() -> impl Iterator<Item = (char, &'static str)> {
    SYMBOLS.split_whitespace().filter_map(|entry| {
        let mut chars = entry.chars();
        Some((chars.next()?, chars.as_str()))
    })
}

/// With accents and escapes resolved, by the library.
fn chunks(value: &str) -> Chunks {
    let dotless = value.replace("\\i ", "i").replace("\\i}", "i}").replace("\\i{}", "i");
    let parsed = Bibliography::parse(&format!("@misc{{k, title = {{{dotless}}}}}"));
    let chunks = parsed.ok().and_then(|one| Some(one.iter().next()?.get("title")?.to_vec()));
    chunks.unwrap_or_else(|| vec![Spanned::zero(Chunk::Normal(value.to_owned()))])
}

/// What a reader of the printed bibliography sees.
pub fn plain(value: &str) -> String {
    if !value.contains(['\\', '{', '$', '<', '~']) && !value.contains("--") {
        return one_line(value);
    }
    let shown = chunks(value).into_iter().map(|chunk| match chunk.v {
        Chunk::Math(math) => format!("${math}$"),
        other => other.get().to_owned(),
    });
    without_commands(&shown.collect::<String>())
}

/// Reference managers leave both LaTeX and HTML in a title.
pub fn without_commands(text: &str) -> String {
    let script =
        pattern!(r"(?:\\text|<)su([bp])(?:er)?(?:script\{|>)([^{}<]*)(?:\}|</su.>)|\$([^$]*)\$");
    let text = script.replace_all(text, |found: &regex::Captures| match found.get(3) {
        Some(math) => format!("{{{}}}", in_math(math.as_str())),
        None if &found[1] == "b" => subscript(&found[2]),
        None => superscript(&found[2]),
    });
    let command = pattern!(r"\\([A-Za-z]+)(\{| ?)|[{}]|</?(?:[ibu]|em|strong|span|scp?)\b[^>]*>");
    let text = command.replace_all(&text, |found: &regex::Captures| {
        let name = found.get(1).map_or("", |name| name.as_str());
        let symbol = symbols()
            .find(|(_, known)| *known == name.trim_start_matches("text").trim_start_matches("var"));
        let is_style = found.get(2).is_none_or(|next| next.as_str() == "{")
            || is_in("it em bf sc rm tt sl sf relax", name)
            || name.ends_with("shape");
        match symbol {
            Some((symbol, _)) => symbol.to_string(),
            None if is_style => String::new(),
            None => format!("{name}{}", &found[2]),
        }
    });
    one_line(&text.replace('~', " ").replace("``", "“").replace("''", "”")).nfc().collect()
}

fn in_math(math: &str) -> String {
    let Some((before, rest)) = math.split_once(['^', '_']) else { return math.to_owned() };
    let first = rest.chars().next().map_or(0, char::len_utf8);
    let (script, after) = rest
        .strip_prefix('{')
        .and_then(|group| group.split_once('}'))
        .unwrap_or(rest.split_at(first));
    let moved =
        if math[before.len()..].starts_with('^') { superscript(script) } else { subscript(script) };
    format!("{before}{moved}{}", in_math(after))
}

/// The people of an `author` or `editor` field.
pub fn people(value: &str) -> Vec<Person> {
    let people = chunks(value).parse::<Vec<biblatex::Person>>().unwrap_or_default();
    let person = |p: biblatex::Person| {
        let family = without_commands(&format!("{} {} {}", p.prefix, p.name, p.suffix));
        let person = Person { given: without_commands(&p.given_name), family };
        if is_organisation(&person.full()) {
            Person { given: String::new(), family: person.full() }
        } else {
            person
        }
    };
    people.into_iter().map(person).filter(|person| !person.family.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_give_what_they_print() {
        for (value, printed) in [
            (r"{{\textit{Mytilus edulis}}} in {{H}}{\textsubscript{2}}O", "Mytilus edulis in H₂O"),
            (r"The {$\alpha$}-tide at $10^{3}$~m$^2$", "The α-tide at 10³ m²"),
            (
                r#"<i>Fucus</i> and <span class="nocase">pH</span> in m<sup>3</sup>"#,
                "Fucus and pH in m³",
            ),
            (r"A $\beta$ tide", "A β tide"),
            (r"{\em Tides} \& {M}ud, 1900--1910", "Tides & Mud, 1900–1910"),
            (r#"Mar{\'\i}a, Nu{\~n}ez, Lo\"{\i}c, D\'\i az"#, "María, Nuñez, Loïc, Díaz"),
        ] {
            assert_eq!(plain(value), printed);
        }
    }
}
