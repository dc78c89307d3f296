//! An owner's edits, against a new writing that moves, changes and renumbers.

use super::*;

const BASE: &str = "---\ndate: 2026-01-01\nsubtitle: From 2\n---\n\n## Sea\n\nTides rise.[^1] Tides fall.[^1] The bay is deep.[^2]\n\n\
    ## Quotables\n\n1. Tides rise.[^1]\n2. The bay is deep.[^2]\n\n## References\n\n[^1]: Moon.\n\n[^2]: Bay.\n";
const NEW: &str = "---\ndate: 2026-09-09\nsubtitle: From 3\n---\n\n## Sea\n\nSeals swim.[^1] The bay is deep.[^2]\n\n\
    Tides rise.[^3] Tides fall.[^3]\n\n## Quotables\n\n1. Tides fall.[^3]\n2. Seals swim.[^1]\n\n\
    ## References\n\n[^1]: Seals.\n\n[^2]: Bay, revised.\n\n[^3]: Moon.\n";

fn merged(owned: &str) -> String {
    merge(BASE, owned, NEW, &HashMap::from([("Bay, revised.".into(), "Bay.".into())])).merged
}

#[test]
fn without_edits_it_is_the_new_writing_with_the_old_date_and_numbers() {
    let expected = "---\ndate: 2026-01-01\nsubtitle: From 3\n---\n\n## Sea\n\nSeals swim.[^3] The bay is deep.[^2]\n\n\
        Tides rise.[^1] Tides fall.[^1]\n\n## Quotables\n\n1. Tides fall.[^1]\n2. Seals swim.[^3]\n\n\
        ## References\n\n[^1]: Moon.\n\n[^2]: Bay, revised.\n\n[^3]: Seals.\n";
    assert_eq!(merged(BASE), expected);
    assert!(diff(BASE, expected).contains("\n+Seals swim.[^3]\n"));
}

#[test]
fn each_kind_of_edit_is_kept() {
    for (from, to, expected) in [
        ("Tides fall.[^1] ", "", "Tides rise.[^1]\n\n## Quotables\n\n1. Seals swim.[^3]\n\n"),
        ("Tides fall.", "Tides ebb.", "\n\nTides rise.[^1] Tides ebb.[^1]\n\n"),
        ("Sea\n\nTides rise.[^1] ", "Sea\n\n", "deep.[^2]\n\nTides fall.[^1]\n"),
        ("## Sea", "## Ocean\n\nI like it.", "---\n\n## Ocean\n\nI like it.\n\nSeals swim."),
        ("From 2", "Mine\ntags: [sea]", "subtitle: Mine\ntags: [sea]\n---"),
        (": Moon.", ": The Moon, 1999.", "[^1]: The Moon, 1999.\n\n[^2]"),
        ("Tides fall.", "Tides\nfall.", "Tides rise.[^1] Tides\nfall.[^1]\n"),
        ("[^2]", "[^bay]", "Seals swim.[^2] The bay is deep.[^bay]\n"),
    ] {
        let merged = merged(&BASE.replace(from, to));
        assert!(merged.contains(expected), "{from} to {to}:\n{merged}");
    }
}

#[test]
fn the_same_writing_leaves_the_owners_paper_as_it_is() {
    let owned = BASE
        .replace("## Sea\n", "## Sea\n\n| A | B |\n|---|---|\n| One. Two | 3[^own] |\n\n```\nx = 1\n\n  y = 2\n```\n")
        .replace("Tides fall.[^1] ", "\n\n- So I say.\n- Twice.\n\n")
        + "\n[^own]: My log.\n";
    assert_eq!(merge(BASE, &owned, BASE, &HashMap::new()).merged, owned);
}

#[test]
fn fuzz_pieces_hold_every_word() {
    substrate::testing::fuzz(&[BASE, NEW], |text| {
        let letters = |text: &str| String::from_iter(text.matches(char::is_alphabetic));
        assert_eq!(letters(&pieces::join(pieces::cut(text))), letters(text));
        merge(BASE, text, NEW, &HashMap::new());
    });
}
