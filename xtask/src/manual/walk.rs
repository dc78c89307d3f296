//! Runs the `sh` blocks of each page in order, in one shell, in a new home.
//!
//! A line must exit 0, unless its comment says `exits N`. It must also get somewhere: an idle tick
//! or a parked review fails, unless the comment has that word.

use std::{
    io::{BufRead, BufReader, Write},
    os::unix::process::CommandExt,
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use anyhow::{Context, Result, ensure};

use super::{page::Page, reader::Reader};

/// What a command prints when it has done nothing, and the word that expects it.
const STANDSTILLS: [(&str, &str); 3] =
    [(" idle: ", "idle"), ("\"outcome\":\"idle\"", "idle"), ("Parked, ", "park")];
/// Only so that a command which never ends, such as `watch`, fails the test.
const PATIENCE: Duration = Duration::from_secs(300);

fn follow(page: &Page) -> Result<()> {
    let commands = page.commands();
    if commands.is_empty() {
        return Ok(());
    }
    let reader = Reader::at_work();
    let mut shell = reader.command("sh");
    shell.env("STEP", reader.sandbox.path("step")).process_group(0);
    let mut shell = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut keyboard, screen) = (shell.stdin.take().unwrap(), shell.stdout.take().unwrap());
    let (sender, codes) = mpsc::channel();
    thread::spawn(move || BufReader::new(screen).lines().try_for_each(|code| sender.send(code)));

    let followed = commands.iter().try_for_each(|line| {
        reader.sandbox.write("step.sh", reader.fill(line) + "\n");
        reader.sandbox.write("step.in", Reader::answers(line));
        writeln!(keyboard, r#". "$STEP.sh" <"$STEP.in" >"$STEP.out" 2>&1; echo $?"#)?;
        let code = codes.recv_timeout(PATIENCE).context("it did not come back");
        let output = reader.sandbox.read("step.out");
        println!("{}$ {line}\n{output}", page.path);
        code.and_then(|code| judge(line, code?.parse()?, &output))
            .map_err(|fault| anyhow::anyhow!("{}: `{line}`: {fault}\n{output}", page.path))
    });
    let group = format!("-{}", shell.id());
    Command::new("sh").args(["-c", "kill -9 \"$0\" 2>/dev/null", &group]).status()?;
    shell.wait()?;
    followed
}

fn judge(line: &str, code: u8, output: &str) -> Result<()> {
    let comment = line.split_once(" # ").map_or("", |(_, comment)| comment);
    let stated = comment
        .split_once("exits ")
        .and_then(|(_, rest)| rest.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u8>().ok());
    let expected = stated.unwrap_or(0);
    ensure!(code == expected, "it exits {code}, not {expected}");
    for (sign, word) in STANDSTILLS {
        ensure!(!output.contains(sign) || comment.contains(word), "it did nothing");
    }
    Ok(())
}

#[test]
fn every_page_can_be_followed() {
    let pages = Page::all();
    let faults: Vec<_> = thread::scope(|scope| {
        let walks: Vec<_> = pages.iter().map(|page| scope.spawn(|| follow(page))).collect();
        let faults = walks.into_iter().filter_map(|walk| walk.join().unwrap().err());
        faults.map(|fault| fault.to_string()).collect()
    });
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn no_commands_hide_under_another_label() {
    for page in Page::all() {
        for block in page.blocks() {
            let is_shell = ["bash", "zsh", "shell", "console"].contains(&block.language.as_str());
            assert!(!is_shell, "{}: label this `sh`, or `text`:\n{}", page.path, block.text);
        }
    }
}

#[test]
fn a_wrong_page_fails_unless_it_says_so() {
    for (before, line, fault) in [
        ("", "xpost tock", Some("exits 2, not 0")),
        ("", "xpost tock   # exits 2", None),
        ("", "xpost status   # exits 75", Some("exits 0, not 75")),
        ("", "xpost tick", Some("it did nothing")),
        ("", "xpost tick --json", Some("it did nothing")),
        ("", "curl --version", Some("exits 127")),
        ("<!-- not run: it is wrong -->\n", "xpost tock", None),
        ("<!-- not run: -->\n", "xpost tock", Some("exits 2")),
        ("<!-- not run: it is wrong -->\n\nAnd then:\n\n", "xpost tock", Some("exits 2")),
    ] {
        let page =
            Page { path: "page.md".to_owned(), text: format!("{before}```sh\n{line}\n```\n") };
        match (follow(&page), fault) {
            (Ok(()), None) => {}
            (Err(error), Some(fault)) if error.to_string().contains(fault) => {}
            (result, _) => panic!("{}gave {result:?}", page.text),
        }
    }
}
