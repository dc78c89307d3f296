//! `convert-citations` and its exit codes.

use crate::*;

#[test]
fn it_converts_once_reports_what_is_unmapped_and_keeps_line_ends() {
    let sandbox = Sandbox::new(BINARY);
    let run = |more: &[&str]| {
        sandbox.run(
            &[&["convert-citations", "--cache-dir", "cache", "--citation-map", "map.tsv"], more]
                .concat(),
        )
    };
    run(&[]).exits(2).says("map.tsv");
    sandbox.write("map.tsv", "\u{feff}# Map\r\n\r\n[A 2020]\t1\r\nB 2021\t2");
    run(&[]).exits(2).says("no dimension-D*.md");

    let section = "So [A 2020].\r\nAnd [Foo 2099].\r\n";
    sandbox.write("cache/dimension-D1-x.md", section);
    for name in ["introduction", "matrix", "notes"] {
        sandbox.write(format!("cache/{name}.md"), "| [B 2021] |");
    }
    run(&["--dry-run"]).exits(1).says("Would convert 3 citations in 3 files");
    assert_eq!(sandbox.read("cache/dimension-D1-x.md"), section);

    assert_has(&run(&[]).exits(1).stderr, &["[Foo 2099] in dimension-D1-x.md, line 2"]);
    assert_eq!(sandbox.read("cache/dimension-D1-x.md"), "So ^[1](#ref-1)^.\r\nAnd [Foo 2099].\r\n");
    let others =
        ["introduction", "matrix", "notes"].map(|name| sandbox.read(format!("cache/{name}.md")));
    assert_eq!(others, ["| ^[2](#ref-2)^ |", "| ^[2](#ref-2)^ |", "| [B 2021] |"]);

    sandbox.write("map.tsv", "Foo 2099\t3\n");
    run(&[]).ok().says("Converted 1 citation in 1 file");
    run(&[]).ok().says("Converted 0 citations");
}
