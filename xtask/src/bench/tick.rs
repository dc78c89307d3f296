//! What every engine pays: an idle tick, the first scan of a repository, and `watch`.

use std::{
    fs,
    process::{Child, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};

use super::{Bench, measure};
use crate::{
    scratch::{Scratch, Tick},
    workspace,
};

pub fn run(bench: &mut Bench) -> Result<()> {
    for papers in [100, 1_000] {
        let scratch = bench.scratch(&format!("tick-{papers}"))?;
        // Drafts are parsed and indexed like any paper, and leave the engines with nothing to do.
        scratch.commit_papers((0..papers).map(|n| (format!("paper-{n:04}"), paper(n, "draft"))))?;
        for engine in ["research", "xpost", "reel"] {
            scratch.run(engine, &["init", "--set", "repo=site"])?;
            scratch.run(engine, &["tick"])?;
            let cost = bench.median(41, |_| idle_tick(&scratch, engine))?;
            bench.row(&format!("{engine}: idle tick, {papers} papers"), cost.ms, 15.0, "ms");
            bench.row(
                &format!("{engine}: idle tick, {papers} papers, memory"),
                cost.mb,
                15.0,
                "MB",
            );
        }
        if papers == 1_000 {
            let cost = bench.median(5, |_| {
                fs::remove_dir_all(scratch.state("xpost", "cache"))?;
                idle_tick(&scratch, "xpost")
            })?;
            bench.row("first scan of 1,000 papers of 50 KB", cost.ms, 2_000.0, "ms");
            // Its CPU time and memory are read from /proc.
            if cfg!(target_os = "linux") {
                watch(bench, &scratch)?;
            }
        }
    }
    Ok(())
}

fn idle_tick(scratch: &Scratch, engine: &str) -> Result<measure::Cost> {
    let (cost, stdout) = measure::cost(&scratch.command(engine, &["tick", "--json"]))?;
    let tick: Tick = serde_json::from_str(&stdout)?;
    ensure!(tick.outcome == "idle", "{engine} was not idle: {}", tick.detail);
    Ok(cost)
}

fn watch(bench: &mut Bench, scratch: &Scratch) -> Result<()> {
    struct Daemon(Child);
    impl Drop for Daemon {
        fn drop(&mut self) {
            let _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }
    // The shortest interval there is, so that the idle figure includes a tick.
    let mut command = scratch.command("xpost", &["watch", "--set", "interval_minutes=1"]);
    let daemon = Daemon(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?);
    let process = |file: &str| workspace::read(format!("/proc/{}/{file}", daemon.0.id()).as_ref());
    // Its own and its children's time, in hundredths of a second.
    let cpu = || -> Result<f64> {
        let stat = process("stat")?;
        let fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
        fields.skip(11).take(4).map(|field| Ok(field.parse::<f64>()?)).sum()
    };
    sleep(Duration::from_secs(2));
    let (before, span) = (cpu()?, Duration::from_secs(if bench.dev { 2 } else { 60 }));
    sleep(span);
    bench.row("watch: idle, share of a core", (cpu()? - before) / span.as_secs_f64(), 0.1, "%");

    let mut delays = Vec::new();
    for n in 5_000..5_005 {
        let slug = format!("paper-{n}");
        scratch.commit_papers([(slug.clone(), paper(n, "published"))])?;
        let committed = Instant::now();
        while !workspace::read(&scratch.state("xpost", "log.md"))?.contains(&format!("| {slug} |"))
        {
            ensure!(committed.elapsed() < Duration::from_secs(90), "watch never noticed {slug}");
            sleep(Duration::from_millis(5));
        }
        delays.push(committed.elapsed().as_secs_f64() * 1e3);
        sleep(Duration::from_secs(1));
    }
    bench.row("watch: from a commit to its scheduled post", measure::median(delays), 2_000.0, "ms");
    let status = process("status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM")?;
    let kib: f64 = peak.trim().trim_end_matches("kB").trim().parse()?;
    bench.row("watch: memory", kib * 1.024e-3, 15.0, "MB");
    Ok(())
}

/// A paper of 50 KB with sections, markup, 60 references and 12 Quotables of its own.
pub fn paper(number: usize, status: &str) -> String {
    const THINGS: [&str; 7] =
        ["pumps", "valves", "meters", "turbines", "filters", "gates", "sensors"];
    const PLACES: [&str; 5] = ["Lisbon", "Oslo", "Nairobi", "Osaka", "Quito"];
    let sentence = |n: usize| {
        let (thing, place) = (THINGS[(n + number) % 7], PLACES[n % 5]);
        format!(
            "In trial {number}, the {place} plant replaced **{} {thing}** and cut its yearly \
             water losses by {}% within {} months.[^{}]",
            100 + n * 7 + number,
            5 + n % 60,
            2 + n % 11,
            1 + n % 60
        )
    };
    let mut text = format!(
        "---\ntitle: \"Water trial {number}\"\ndate: 2026-05-{:02}\nstatus: {status}\n---\n",
        1 + number % 28
    );
    for n in 0.. {
        if text.len() > 43_000 {
            break;
        }
        let opening = match n {
            _ if n % 40 == 0 => format!("\n\n## Part {}\n\n", 1 + n / 40),
            _ if n % 5 == 0 => "\n\n".to_owned(),
            _ => " ".to_owned(),
        };
        text.extend([opening, sentence(n)]);
    }
    text.push_str("\n\n## Quotable Findings\n\n");
    text.extend((1..=12).map(|n| format!("{n}. {}\n", sentence(n * 3))));
    text.push_str("\n## References\n\n");
    text.extend((1..=60).map(|n| format!("[^{n}]: Water Board, \"Survey {n} of plant losses\", 2026. https://example.org/survey/{n}\n")));
    text
}
