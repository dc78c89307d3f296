//! Input beyond a limit, by each way in: how soon it is refused, and in how much memory.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    os::unix::fs::PermissionsExt,
    thread,
};

use anyhow::{Context, Result};
use flate2::{Compression, write::GzEncoder};

use super::{Bench, measure, research, tick::paper};
use crate::scratch::{self, Scratch};

/// An engine that took in the whole of any of these inputs would be stopped by this cap.
const CAP_MB: u32 = 256;

/// A way in, and shell lines with the words that each must print. `URL` is the endless server.
const CASES: &[(&str, &[(&str, &str)])] = &[
    (
        "a file of 10 GB",
        &[
            ("research support huge.md", "16 MiB"),
            ("research check huge.md", "16 MiB"),
            ("research --home spoilt roadmap", "16 MiB"),
            ("research tick", "shipped"),
            ("research log", "huge.pdf: it is larger than the 64 MiB"),
            ("xpost --home spoilt tick", "16 MiB"),
            ("reel preview water --set style.font=huge.md", "64 MiB"),
            ("reel preview water --set style.logo=huge.md", "16 MiB"),
            ("soma validate huge.md", "16 MiB"),
            ("sota plan tidal --corpus notes", "huge.md: it is larger than the 16 MiB"),
            ("sota plan tidal --corpus notes", "huge.pdf: it is larger than the 64 MiB"),
            ("mob --story tale import huge.md", "16 MiB"),
            ("mob --story tale import huge.docx", "64 MiB"),
            ("loop --project ferry submit-candidate --candidate huge.md", "16 MiB"),
        ],
    ),
    (
        "an endless device or stdin, or a silent pipe",
        &[
            ("research support /dev/zero", "16 MiB"),
            ("xpost count < /dev/zero", "16 MiB"),
            ("soma validate [[pipe]] --set vault=notes", "a pipe"),
            ("mob --story tale session --input notes/0.md < /dev/zero", "16 MiB"),
            ("loop --project ferry record-evaluation --evaluation notes/pipe.md", "a pipe"),
        ],
    ),
    ("a committed paper of 300 MB", &[("xpost papers", "16 MiB"), ("reel papers", "16 MiB")]),
    (
        "a program that prints for ever",
        &[
            ("xpost preview water --set model=command:yes", "8 MiB"),
            ("reel render water --set voice=command:yes", "64 MiB"),
            ("mob --story tale import small.docx", "64 MiB"),
            ("sota plan tidal --corpus scans", "a million words"),
        ],
    ),
    (
        "an HTTP reply that is huge, endless or compressed",
        &[
            ("soma validate URL/declared", "8 MiB"),
            ("soma validate URL/chunked", "8 MiB"),
            ("soma validate URL/unsized", "8 MiB"),
            ("soma validate URL/gzip", "8 MiB"),
            ("soma tick --set model=files --set 'feeds=[\"URL/chunked\"]'", "8 MiB"),
            ("xpost preview water --set model=openai:m --set model_url=URL/chunked", "8 MiB"),
            ("xpost adopt --set publisher=omnisocials --set omnisocials.url=URL/unsized", "8 MiB"),
            ("reel render water --set voice=openai --set speech.url=URL/chunked", "8 MiB"),
        ],
    ),
    (
        "deep nesting",
        &[
            ("sota plan tidal --corpus deep", "deeper than the limit"),
            ("research --home deep roadmap", "recursion limit"),
            ("mob --story deep check", "nested too deeply"),
            ("xpost --home deep tick", "config.toml, line 1"),
        ],
    ),
];

pub fn run(bench: &mut Bench) -> Result<()> {
    let scratch = bench.scratch("limits")?;
    arrange(&scratch)?;
    let url = serve()?;
    for (way, cases) in CASES {
        let (mut slowest, mut largest) = (0.0, 0.0);
        for (line, words) in *cases {
            let run = measure::capped(&scratch, &line.replace("URL", &url), CAP_MB)?;
            let run = run.says(words).context(*line)?;
            (slowest, largest) = (run.cpu_ms.max(slowest), run.cost.mb.max(largest));
        }
        bench.row(&format!("limits: {way}, slowest of {}", cases.len()), slowest, 1_000.0, "ms");
        bench.row(&format!("limits: {way}, memory"), largest, 120.0, "MB");
    }
    Ok(std::fs::remove_dir_all(scratch.path(""))?)
}

fn arrange(scratch: &Scratch) -> Result<()> {
    let sparse = |path: &str, bytes: u64| -> Result<()> {
        scratch.write(path, "")?;
        Ok(File::create(scratch.path(path))?.set_len(bytes)?)
    };
    for path in "huge.md huge.docx notes/huge.md notes/huge.pdf spoilt/state/xpost/config.toml \
                 spoilt/state/research/roadmap.json"
        .split_whitespace()
    {
        sparse(path, 10_000_000_000)?;
    }
    for number in 0..3 {
        scratch.write(format!("notes/{number}.md"), &research::source(number)[..4_000])?;
    }
    let mut mkfifo = scratch.sealed("mkfifo");
    mkfifo.arg("notes/pipe.md");
    scratch::stdout(mkfifo)?;

    sparse("site/content/whitepapers/vast.md", 300_000_000)?;
    scratch.commit_papers([("water".to_owned(), paper(1, "published"))])?;
    for engine in ["xpost", "reel"] {
        scratch.run(engine, &["init", "--set", "repo=site"])?;
    }
    scratch.run("research", &["init", "--create-repo", "own", "--set", "sources.folder=notes"])?;
    scratch.run("research", &["add", "Tidal power"])?;
    scratch.run("mob", &["new", "tale"])?;
    scratch.run("loop", &["new", "ferry", "--yes"])?;

    scratch.write("small.docx", "PK")?;
    scratch.write("scans/long.pdf", "%PDF-")?;
    for (path, text, mode) in [
        ("bin/pandoc", "#!/bin/sh\nexec yes\n", 0o755),
        ("bin/pdftotext", "#!/bin/sh\nexec yes\n", 0o755),
        ("state/xpost/secrets.env", "OMNISOCIALS_API_KEY=made-up\n", 0o600),
    ] {
        scratch.write(path, text)?;
        std::fs::set_permissions(scratch.path(path), PermissionsExt::from_mode(mode))?;
    }

    let brackets = "[".repeat(1_000_000);
    scratch.write("deep/page.html", "<div>".repeat(1_000_000))?;
    scratch.write("deep/state/research/roadmap.json", &brackets)?;
    scratch.write("deep/state/xpost/config.toml", format!("slots = {brackets}"))?;
    scratch.write("deep/.pipeline-state.yaml", "- ".repeat(500_000))
}

/// A server on loopback whose replies never end. The first part of the path picks their kind.
fn serve() -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}", listener.local_addr()?);
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            thread::spawn(move || flood(&stream));
        }
    });
    Ok(url)
}

fn flood(mut stream: &TcpStream) -> io::Result<()> {
    let mut request = String::new();
    BufReader::new(stream).read_line(&mut request)?;
    let kind = request.split(['/', ' ']).nth(2);
    let text = " ".repeat(0x8000);
    let (header, piece) = match kind {
        Some("declared") => ("content-length: 10000000000", text),
        Some("chunked") => ("transfer-encoding: chunked", format!("8000\r\n{text}\r\n")),
        Some("gzip") => ("content-encoding: gzip", text),
        _ => ("connection: close", text),
    };
    write!(stream, "HTTP/1.1 200 OK\r\ncontent-type: text/html\r\n{header}\r\n\r\n")?;
    let mut body: Box<dyn Write> = match kind {
        Some("gzip") => Box::new(GzEncoder::new(stream, Compression::fast())),
        _ => Box::new(stream),
    };
    loop {
        body.write_all(piece.as_bytes())?;
        body.flush()?;
    }
}
