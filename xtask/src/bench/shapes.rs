//! Text of a given size, in the shapes that make careless readers take quadratic time.

use serde_json::json;

/// `piece(1)`, `piece(2)` and so on, until there are `bytes`.
pub fn repeat(bytes: usize, piece: impl Fn(usize) -> String) -> String {
    let mut text = String::new();
    for number in 1.. {
        if text.len() >= bytes {
            break;
        }
        text += &piece(number);
    }
    text
}

/// A name of its own for each number, without digits.
pub fn name(number: usize) -> String {
    const SYLLABLES: [&str; 10] =
        ["ba", "den", "fi", "gor", "hal", "ki", "lum", "mo", "nes", "pra"];
    let digits = number.to_string().into_bytes().into_iter();
    ["O"].into_iter().chain(digits.map(|digit| SYLLABLES[usize::from(digit - b'0')])).collect()
}

pub fn sentence(n: usize) -> String {
    let (name, rise, months) = (name(n), 2 + n % 90, 2 + n % 11);
    format!(
        "Tidal power at the {name} barrage raised the output of basin {n} by {rise}% within {months} months."
    )
}

pub fn paragraphs(bytes: usize) -> String {
    repeat(bytes, |n| sentence(n) + if n % 4 == 0 { "\n\n" } else { " " })
}

pub fn one_line(bytes: usize) -> String {
    repeat(bytes, |n| format!("{} “It may not hold,” said Dr. Ode (twice). ", sentence(n)))
}

pub fn no_stops(bytes: usize) -> String {
    repeat(bytes, |n| format!("tidal power may not raise {} by {n}%, ", name(n)))
}

pub fn unspaced(bytes: usize) -> String {
    repeat(bytes, |n| format!("潮汐发电站{n}号提高了产量。"))
}

pub fn headings(bytes: usize) -> String {
    repeat(bytes, |n| format!("### Tidal power at {}\n\n{}\n\n", name(n), sentence(n)))
}

pub fn html(bytes: usize) -> String {
    let rows = repeat(bytes, |n| format!("<div><h2>{}</h2><p>{}</div>", name(n), sentence(n)));
    format!("<title>Tidal power</title><article>{rows}</article>")
}

/// A paper whose `body` comes before its three Quotables, and `more` after them.
pub fn paper(body: &str, more: &str) -> String {
    let items: String = (1..=3).map(|n| format!("- {}\n", sentence(n))).collect();
    format!("# Tides\n\n{body}\n\n## Quotables\n\n{items}{more}")
}

/// List items or paragraphs, as `lead` makes them, each with a footnote of its own.
pub fn footnoted(bytes: usize, lead: &str) -> String {
    let count = bytes / 170;
    let cited = (0..count).map(|n| format!("{lead}{}[^{n}]\n", sentence(n)));
    let notes =
        (0..count).map(|n| format!("\n[^{n}]: Board, \"Survey {n}\". https://example.org/{n}\n"));
    cited.chain(["\n## References\n".to_owned()]).chain(notes).collect()
}

/// A line for `research support`.
pub fn claim(claim: &str, evidence: &str) -> String {
    format!("{}\n", json!({ "claim": claim, "evidence": evidence }))
}

pub fn bibliography(bytes: usize) -> String {
    let journals = (0..bytes / 1_000).map(|n| format!("@string{{j{n} = \"Journal {n}\"}}\n"));
    let entry = |n| {
        let (name, journal) = (name(n), n % (bytes / 1_000));
        format!(
            "@article{{k{n}, title={{{name}}}, author={{Ode, A}}, journal=j{journal}, file={{{n}.pdf}}}}\n"
        )
    };
    journals.chain([repeat(bytes, entry)]).collect()
}

/// Each row cites the line of `canon/log.md` that has its number.
pub fn relationships(rows: usize) -> String {
    let entities = (0..=rows / 4).map(|n| format!("  e{n}: {{aliases: [{}]}}\n", name(n)));
    let row = |n| {
        let (from, to) = (name(n / 4), n / 5);
        format!("  - {{id: r{n}, from: {from}, to: e{to}, rel: owes, source: canon/log.md#L{n}}}\n")
    };
    let (entities, rows): (String, String) = (entities.collect(), (1..=rows).map(row).collect());
    format!("entities:\n{entities}relationships:\n{rows}")
}
