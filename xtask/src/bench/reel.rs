//! A render beside the usual way to make such a video: the same cards as subtitles, burnt in by ffmpeg with libass.
//!
//! The baseline has no sound. Our time is the whole command, with its silent track, poster and library.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{Bench, measure};
use crate::scratch::{self, Scratch};
use crate::workspace;

const PAPER: &str = "# Power from the tides\n\n## Quotables\n\n\
    - The Rance tidal power station opened in Brittany in 1966, and its 24 turbines reach a peak of 240 megawatts.\n\
    - Sihwa Lake in South Korea became the largest tidal plant in 2011, with a capacity of 254 megawatts.\n\
    - Sea water is about 800 times as dense as air, so a slow current can drive a small rotor with great force.\n\
    - Tides follow the Moon and the Sun, which lets operators predict their output many years in advance.\n\
    - The Bay of Fundy has the largest tidal range in the world, at about 16 metres between low and high water.\n";
const RENDER: &[&str] = &["render", "tides", "--force", "--quotables", "1,2,3,4,5"];
const REEL: &str = "state/reel/reels/tides.mp4";

pub fn run(bench: &mut Bench) -> Result<()> {
    let scratch = bench.scratch("reel")?;
    scratch.commit_papers([("tides".to_owned(), PAPER)])?;
    scratch.run("reel", &["init", "--set", "repo=site", "--set", "voice=none"])?;
    let own_mb = render_losslessly(&scratch)?;
    let record: Value =
        serde_json::from_str(&workspace::read(&scratch.state("reel", "reels/tides.json"))?)?;
    let seconds = record["duration"].as_f64().context("the record has no duration")?;
    scratch.write("cards.ass", subtitles(&record))?;
    let font = workspace::root().join("engines/reel/fonts/InterDisplay-ExtraBold.otf");
    scratch.write("fonts/cards.otf", std::fs::read(font)?)?;

    let drawn = format!(
        "-f lavfi -i color=black:s=1080x1920:r=30:d={seconds},ass=cards.ass:fontsdir=fonts"
    );
    let libass = ffmpeg(
        &scratch,
        &format!("-v error {drawn} -c:v libx264 -preset veryfast -pix_fmt yuv420p libass.mp4"),
    );
    let ours = bench.median(3, |_| Ok(measure::cost(&scratch.command("reel", RENDER))?.0))?;
    let baseline = bench.median(3, |_| Ok(measure::cost(&libass)?.0))?;
    let what = format!(
        "reel: time against ffmpeg with libass ({:.1} s and {:.1} s for {seconds:.0} s of video)",
        ours.ms / 1e3,
        baseline.ms / 1e3
    );
    bench.row(&what, ours.ms / baseline.ms, 0.25, "×");

    let our_psnr = luma_psnr(&scratch, &format!("-i {REEL} -i lossless.mp4"))?;
    let their_psnr = luma_psnr(&scratch, &format!("-i libass.mp4 {drawn}"))?;
    let what =
        format!("reel: luma PSNR below that baseline's ({our_psnr:.1} and {their_psnr:.1} dB)");
    bench.row(&what, their_psnr - our_psnr, 0.0, "dB");

    // Speech would add 96 kbit/s where the silent track adds almost nothing.
    let megabytes = scratch.path(REEL).metadata()?.len() as f64 / 1e6;
    bench.row(
        "reel: size of a minute, allowing for speech",
        megabytes * 60.0 / seconds + 0.72,
        10.0,
        "MB",
    );
    bench.row("reel: memory while encoding, with ffmpeg", ours.mb + own_mb, 300.0, "MB");
    let preview = bench
        .median(5, |_| Ok(measure::cost(&scratch.command("reel", &["preview", "tides"]))?.0))?;
    bench.row("reel: a preview", preview.ms, 1_000.0, "ms");
    Ok(())
}

/// Makes `lossless.mp4`, the frames as drawn, through an `ffmpeg` that changes the quantiser to 0.
/// Returns the engine's own resident megabytes as that ffmpeg ends.
fn render_losslessly(scratch: &Scratch) -> Result<f64> {
    let shim = "#!/bin/sh\nPATH=${PATH#*:}\n\
        ffmpeg $(echo \"$*\" | sed 's/-qp [0-9]*/-qp 0/') && ps -o rss= -p $PPID > \"$HOME/rss\"\n";
    scratch.write("shim/ffmpeg", shim)?;
    std::fs::set_permissions(scratch.path("shim/ffmpeg"), PermissionsExt::from_mode(0o755))?;
    let mut render = scratch.command("reel", RENDER);
    render.env("PATH", format!("{}:{}", scratch.path("shim").display(), std::env::var("PATH")?));
    scratch::stdout(render)?;
    std::fs::copy(scratch.path(REEL), scratch.path("lossless.mp4"))?;
    Ok(workspace::read(&scratch.path("user/rss"))?.trim().parse::<f64>()? * 1024.0 / 1e6)
}

/// The cards in large type, each moving and fading in, with its words lit in turn.
fn subtitles(record: &Value) -> String {
    let mut script = "[Script Info]\nScriptType: v4.00+\nPlayResX: 1080\nPlayResY: 1920\n\n[V4+ Styles]\n\
        Format: Name, Fontname, Fontsize, PrimaryColour, SecondaryColour, Bold, Alignment, MarginL, MarginR\n\
        Style: Card,Inter Display,230,&H00FFFFFF,&H00808080,1,4,100,100\n\n[Events]\nFormat: Start, End, Style, Text\n"
        .to_owned();
    // The opening and the end card.
    let last =
        record["quotables"].as_array().and_then(|all| all.last()?["cards"].as_array()?.last());
    let titles = [
        ("opening", 0.into(), record["quotables"][0]["cards"][0]["start"].clone()),
        ("title", last.map_or(Value::Null, |card| card["end"].clone()), record["duration"].clone()),
    ]
    .map(|(key, start, end)| json!({ "text": record[key], "start": start, "end": end }));
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    for card in
        list(&record["quotables"]).iter().flat_map(|quoted| list(&quoted["cards"])).chain(titles)
    {
        let [start, end] = ["start", "end"].map(|key| card[key].as_f64().unwrap_or_default());
        let words: Vec<&str> = card["text"].as_str().unwrap_or_default().split(' ').collect();
        let each = (end - start) * 100.0 / words.len() as f64;
        let text: String = words.iter().map(|word| format!("{{\\k{each:.0}}}{word} ")).collect();
        let [start, end] =
            [start, end].map(|at| format!("0:{:02}:{:05.2}", at as u32 / 60, at % 60.0));
        script.push_str(&format!(
            "Dialogue: {start},{end},Card,{{\\move(100,900,100,782,0,300)\\fad(130,100)}}{text}\n"
        ));
    }
    script
}

fn ffmpeg(scratch: &Scratch, arguments: &str) -> Command {
    let mut command = scratch.sealed("ffmpeg");
    command.args(["-y", "-nostats"]).args(arguments.split(' '));
    command
}

/// Of the first input against the second, frame by frame.
fn luma_psnr(scratch: &Scratch, inputs: &str) -> Result<f64> {
    let filter = "[0:v]settb=1/30,setpts=N[a];[1:v]settb=1/30,setpts=N[b];[a][b]psnr";
    let output = ffmpeg(scratch, &format!("{inputs} -an -lavfi {filter} -f null -")).output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "ffmpeg could not compare the videos: {said}");
    let figure = said.split("PSNR y:").nth(1).and_then(|rest| rest.split(' ').next()?.parse().ok());
    figure.with_context(|| format!("ffmpeg printed no PSNR: {said}"))
}
