//! Files as people save them, and input beyond the limits.

use substrate::testing::{Sandbox, saved_forms};

use crate::fixture::{InVault, SOMA, WINNERS};

#[test]
fn the_vault_reads_alike_however_it_was_saved() {
    let note = "---\nTitle: “Harbour Board cut café fares by 12%”\nPUBLISHED: 2026-05-15\n---\n\n\
                The board announced it to the cafés at the pier.\n";
    let niche = "---\nPrimary Niche: “transport”\nkeywords:\n  - trams\n  - \"cafés\"\n---\n";
    let log = "## WINNERS\n\n2026-05-01 | Fares | X | The café’s fares fell. | 18/20 | P1\n";
    let sandbox = Sandbox::new(SOMA);
    sandbox.litter(sandbox.state("vault/In box"), "Café news.md");
    let [notes, niches, logs] = [note, niche, log].map(saved_forms);
    for ((form, note), ((_, niche), (_, log))) in
        notes.into_iter().zip(niches.into_iter().zip(logs))
    {
        sandbox.put("In box/Cafe\u{301} news.md", note);
        sandbox.put("system/config.md", niche);
        sandbox.put(WINNERS, log);
        let rated = sandbox.run(&["validate", "[[café news]]", "--json"]).ok().json();
        assert_eq!(rated["score"], 8, "{form}: {rated}");
        assert_eq!(rated["niche"]["reason"], "is about cafés", "{form}");
        assert_eq!(rated["freshness"]["reason"], "dated 2026-05-15", "{form}");
        let won = sandbox.run(&["winners", "--json"]).ok().json();
        assert_eq!(won["winners"][0]["hook"], "The café’s fares fell.", "{form}");
    }
}

#[test]
fn a_note_or_a_log_that_cannot_be_read_is_refused_by_name() {
    let sandbox = Sandbox::new(SOMA);
    sandbox.oversized(sandbox.state("vault/huge.md"));
    sandbox.oversized(sandbox.state("vault").join(WINNERS));
    sandbox.pipe(sandbox.state("vault/pipe.md"));
    sandbox.put("rich.md", r"{\rtf1\ansi Harbour Board cut ferry fares}");
    sandbox.put("open.md", "---\ntitle: [Fares\n---\nHarbour Board cut ferry fares.");
    for (args, cause) in [
        (&["validate", "[[huge]]"][..], "huge.md: it is larger than the 16 MiB limit"),
        (&["validate", "[[pipe]]"], "pipe.md: it is a pipe"),
        (&["validate", "[[rich]]"], "rich.md: it is rich text"),
        (&["validate", "[[open]]"], "open.md: the front matter is not valid YAML at line 2"),
        (&["review"], "winners-log.md: it is larger than the 16 MiB limit"),
    ] {
        sandbox.run(args).exits(1).says(cause);
    }
}
