//! Files as people save them, and input beyond the limits.

use substrate::testing::{Sandbox, saved_forms};

use crate::home::{BINARY, Home, NOTES, PAPER};

#[test]
fn a_roadmap_and_claims_read_alike_however_they_were_saved() {
    let roadmap = "{\"Topics\": [\n{\"TITLE\": \"The café’s tides\", \"Priority\": \"7\"}\n]}\n";
    let claims = "{\"Claim\": \"The café’s pier rose 5%.\", \"EVIDENCE\": \"The café's pier rose 5%.\"}\n\n\
                  {\"claim\": \"It rose 6%.\", \"evidence\": [\"It rose 5%.\"]}\n";
    let sandbox = Sandbox::new(BINARY);
    for ((form, roadmap), (_, claims)) in saved_forms(roadmap).into_iter().zip(saved_forms(claims))
    {
        sandbox.write(sandbox.state("roadmap.json"), roadmap);
        let topic = sandbox.run(&["roadmap", "--json"]).ok().json()[0].clone();
        assert_eq!(
            (&topic["title"], &topic["priority"]),
            (&"The café’s tides".into(), &7.into()),
            "{form}"
        );
        sandbox.write("mes thèses.jsonl", claims);
        let rulings = sandbox.run(&["support", "mes thèses.jsonl", "--json"]).ok().json();
        assert_eq!([&rulings[0]["supported"], &rulings[1]["supported"]], [true, false], "{form}");
    }
}

#[test]
fn leftovers_and_pipes_are_passed_over_and_what_cannot_be_read_is_named() {
    let home = Home::new();
    std::fs::rename(home.path(NOTES[0].0), home.path("notes/Fundy, mare\u{301}e haute.MD"))
        .unwrap();
    home.write(NOTES[1].0, NOTES[1].1.replace("# ", "#\u{a0}"));
    home.litter("notes", "rance.md");
    home.pipe("notes/pipe.md");
    home.oversized("notes/huge.pdf");
    home.write("notes/rich.txt", r"{\rtf1\ansi Tides rise.}");
    home.write("notes/deep.html", "<div>".repeat(100_000));
    home.ships();
    let clean = Home::new();
    clean.ships();
    let paper = |home: &Home| home.read(home.site.path().join(PAPER));
    assert_eq!(paper(&home), paper(&clean));
    let skipped = home.events("skipped");
    let causes = [("deep.html", "limit of 512"), ("huge.pdf", "64 MiB"), ("rich.txt", "rich text")];
    assert_eq!(skipped.len(), causes.len(), "{skipped:?}");
    for (file, cause) in causes {
        let names = |detail: &str| detail.contains(file) && detail.contains(cause);
        assert!(skipped.iter().any(|entry| names(&entry.detail)), "{file}: {skipped:?}");
    }
}

#[test]
fn a_refused_value_exits_2_from_a_flag() {
    let sandbox = Sandbox::new(BINARY);
    for setting in ["tiers.secondary=['a/b']", "sources.arxiv_url=nowhere"] {
        sandbox.run(&["init", "--set", setting]).exits(2).says("--set: ");
    }
}
