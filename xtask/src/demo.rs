//! `demo`: one topic through `research`, `xpost` and `reel`, with no account, key or model.

use std::{
    path::{Path, PathBuf},
    process::Stdio,
};

use anyhow::{Context, Result, bail, ensure};

use crate::{
    programs::{self, ESPEAK, FFMPEG, GIT},
    scratch::{Scratch, Tick},
    workspace::{self, Profile},
};

const ENGINES: [&str; 3] = ["research", "xpost", "reel"];

#[derive(clap::Args)]
pub struct Options {
    /// Install the programs that are missing, with apt or Homebrew
    #[arg(long)]
    install: bool,
    /// A folder of your own Markdown or text files
    #[arg(long, value_name = "DIR", requires = "topic")]
    sources: Option<PathBuf>,
    /// What the paper is about
    #[arg(long, value_name = "TEXT")]
    topic: Option<String>,
}

pub fn run(options: &Options) -> Result<()> {
    let samples = workspace::root().join("xtask/demo");
    let sources = options.sources.clone().unwrap_or_else(|| samples.join("sources"));
    let sources =
        sources.canonicalize().with_context(|| format!("cannot open {}", sources.display()))?;
    let topic =
        options.topic.clone().map_or_else(|| workspace::read(&samples.join("topic.txt")), Ok)?;
    ensure!(
        !sources.starts_with(workspace::target()?.join("demo")),
        "each run empties target/demo; keep the sources elsewhere"
    );

    let needs = [GIT, FFMPEG, ESPEAK];
    if options.install {
        programs::install(&needs)?;
    }
    let shortfall = programs::shortfall(&needs);
    match &shortfall {
        Some(shortfall) if GIT.is_missing() => bail!("{shortfall}"),
        Some(shortfall) => eprintln!("warning: {shortfall}"),
        None => {}
    }
    let scratch = Scratch::new("demo", &workspace::build(Profile::Dev, &ENGINES)?)?;

    heading("research: from the sources to a committed paper");
    let folder =
        format!("sources.folder={}", toml::Value::from(sources.to_string_lossy().as_ref()));
    show(&scratch, "research", &["init", "--create-repo", "site", "--set", &folder])?;
    show(&scratch, "research", &["add", "--", topic.trim()])?;
    let slug = work(&scratch, "research")?.subject.context("research named no paper")?;
    let paper = scratch.path(format!("site/content/whitepapers/{slug}.md"));
    if !paper.exists() {
        show(&scratch, "research", &["show", &slug])?;
        bail!("no paper was committed; try a topic that the sources cover");
    }

    heading("xpost: from the committed paper to a scheduled post");
    show(&scratch, "xpost", &["init", "--set", "repo=site"])?;
    let post =
        work(&scratch, "xpost")?.outputs.into_iter().next().context("xpost wrote no post")?;

    heading("reel: from the committed paper to a narrated video");
    let mut init = vec!["init", "--set", "repo=site"];
    if ESPEAK.is_missing() && which::which("say").is_err() {
        init.extend(["--set", "voice=none"]);
    }
    show(&scratch, "reel", &init)?;
    let outputs = if FFMPEG.is_missing() { Vec::new() } else { work(&scratch, "reel")?.outputs };
    let video = outputs.iter().find(|path| path.extension().is_some_and(|e| e == "mp4"));

    print_file("The paper", &paper)?;
    print_file("The post", &post)?;
    for engine in ENGINES {
        print_file(&format!("The log of {engine}"), &scratch.state(engine, "log.md"))?;
    }
    heading("Results");
    println!("Paper  {}\nPost   {}", paper.display(), post.display());
    println!("Reel   {}", video.map_or("not rendered".into(), |path| path.to_string_lossy()));
    shortfall.inspect(|shortfall| println!("\nThe reel needs what is {shortfall}."));
    Ok(())
}

/// Runs a command as a user would see it.
fn show(scratch: &Scratch, engine: &str, args: &[&str]) -> Result<()> {
    workspace::run(&mut scratch.command(engine, args))
}

/// Ticks until the engine is idle, and returns the last tick that worked.
fn work(scratch: &Scratch, engine: &str) -> Result<Tick> {
    let mut worked = None;
    loop {
        eprintln!("$ {engine} tick");
        let output =
            scratch.command(engine, &["tick", "--json"]).stderr(Stdio::inherit()).output()?;
        let tick: Tick = serde_json::from_slice(&output.stdout)
            .with_context(|| format!("{engine} tick crashed"))?;
        ensure!(output.status.success(), "{engine} {}: {}", tick.outcome, tick.detail);
        println!("{}: {}", tick.outcome, tick.detail);
        if tick.outcome != "worked" {
            return worked.with_context(|| format!("{engine} had nothing to do: {}", tick.detail));
        }
        worked = Some(tick);
    }
}

fn heading(text: &str) {
    println!("\n━━ {text} {}\n", "━".repeat(76_usize.saturating_sub(text.chars().count())));
}

fn print_file(title: &str, path: &Path) -> Result<()> {
    heading(title);
    println!("{}", workspace::read(path)?.trim_end());
    Ok(())
}
