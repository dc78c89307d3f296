//! `new`: writes the standard layout.

use std::{
    env, fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use serde_json::json;
use substrate::{
    Context, Error, Event, Reply, Result, Transaction, files, model::fill, quote, say,
    text::bare_words,
};

use super::{answers::Answers, creator, evaluator};
use crate::{
    briefs::Hashes,
    candidate::{self, Candidate},
    evaluation,
    events::EventKind,
    finalizer::{Finalizer, Origin},
    overview,
    project::{self, CRITERIA, CRITERIA_TEMPLATE, INPUT, INPUT_TEMPLATE},
    rules::{self, Rules},
};

const DOCUMENTS: &[(&str, &str)] = &[
    ("LOOP.md", include_str!("../../templates/LOOP.md")),
    ("creator/automation.md", include_str!("../../templates/creator.md")),
    ("evaluator/automation.md", include_str!("../../templates/evaluator.md")),
    ("candidates/README.md", include_str!("../../templates/candidates.md")),
    ("evaluations/README.md", include_str!("../../templates/evaluations.md")),
    ("state/README.md", include_str!("../../templates/state.md")),
];

#[derive(clap::Args)]
pub struct Flags {
    /// The loop's folder. Files that are there already, such as input.md, are kept
    dir: PathBuf,
    /// Start from a text that you have, and improve on it
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    #[command(flatten)]
    answers: Answers,
}

pub fn run(cx: &Context, Flags { dir, from, answers }: Flags) -> Result<Reply> {
    if dir.join(rules::FILE).exists() {
        return Err(Error::attention(format!("{} is a loop already", dir.display()))
            .hint(format!("edit its loop.toml, or register it with `loop add {}`", quote(&dir))));
    }
    let original = from.as_deref().map(read_original).transpose()?;
    let absolute = fs::canonicalize(&dir).or_else(|_| std::path::absolute(&dir));
    let absolute = absolute.map_err(|cause| Error::io("open", &dir, cause))?;
    let name = absolute.file_name().unwrap_or_default().to_string_lossy();
    let mut rules =
        answers.rules(Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or("loop"))?;
    rules.allow_mutation = original.is_some();

    for inner in [project::PENDING, project::ARCHIVE] {
        fs::create_dir_all(dir.join(inner)).map_err(|cause| Error::io("create", &dir, cause))?;
    }
    let folder = fs::canonicalize(&dir).map_err(|cause| Error::io("open", &dir, cause))?;
    let slug = slug(&rules.name);
    let (wrapper, tests) = (format!("bin/{slug}_loop"), format!("tests/test_{slug}_loop"));
    let files = layout(&rules, &wrapper, &tests);
    let write = |change: &mut Transaction, are_rules: bool| {
        let chosen = files.iter().filter(|(path, _)| (path == rules::FILE) == are_rules);
        for (path, text) in chosen.filter(|(path, _)| !folder.join(path).exists()) {
            change.replace(folder.join(path), None, text.as_str());
        }
        Ok(())
    };
    cx.update(|change| write(change, false))?;
    for script in [&wrapper, &tests].map(|script| folder.join(script)) {
        fs::set_permissions(&script, fs::Permissions::from_mode(0o755))
            .map_err(|cause| Error::io("set the mode of", &script, cause))?;
    }
    let original = original.map(|text| Candidate::new(&text, &rules.structure));
    // `loop.toml` makes the folder a loop. Until it is there, a `new` that was cut short can be run again.
    cx.update(|change| {
        change.log(Event::new(EventKind::Created, &rules.name, folder.display()));
        write(change, true)
    })?;
    cx.register(&folder)?;
    let locked = cx.lock()?;
    let mut finalizer = Finalizer::open(&locked, &folder)?;
    if let Some(original) = original {
        if let Some(fault) = &original.fault {
            say(format!("warning: your text will be revised, but cannot itself win: {fault}"));
        }
        finalizer.submit(original, finalizer.project.hashes.clone(), Origin::Owner)?;
    }
    finalizer.commit()?;
    let data = json!({ "loop_name": rules.name, "project": folder.to_string_lossy() });
    Reply::new(welcome(&dir, &wrapper, &tests), &data)
}

fn read_original(path: &Path) -> Result<String> {
    let text = files::read_text(path)?.text;
    if text.trim().is_empty() {
        return Err(Error::usage(format!("{} is empty", path.display()))
            .hint("save the text to start from in it; nothing was written"));
    }
    Ok(text)
}

/// Every file of a new loop but those that the finalizer writes.
fn layout(rules: &Rules, wrapper: &str, tests: &str) -> Vec<(String, String)> {
    let program = env::current_exe().map_or_else(|_| "loop".to_owned(), quote);
    let values =
        [("name", rules.name.as_str()), ("noun", &rules.noun), ("cli", wrapper), ("tests", tests)];
    let documents =
        DOCUMENTS.iter().map(|(path, text)| (*path, fill(text, &values).unwrap_or_default()));
    let unstamped = Hashes { input: String::new(), criteria: String::new() };
    let in_creator = |name| format!("{}/{name}", creator::WORKSPACE);
    let in_evaluator = |name| format!("{}/{name}", evaluator::WORKSPACE);
    let unprepared = |role| format!("Run `{wrapper} prepare-{role}` to fill this workspace.\n");
    let wrapper_text = format!(
        "#!/bin/sh\n# Runs `loop` on this folder, wherever it has been moved.\nprogram={program}\n\
         [ -x \"$program\" ] || program=loop\nexec \"$program\" --project \"$(dirname \"$0\")/..\" \"$@\"\n"
    );
    let tests_text = format!(
        "#!/bin/sh\n# Tries the seven commands on a scratch copy of this loop.\n\
         exec \"$(dirname \"$0\")/../{wrapper}\" selftest \"$@\"\n"
    );
    [
        (INPUT, INPUT_TEMPLATE.to_owned()),
        (CRITERIA, CRITERIA_TEMPLATE.to_owned()),
        (overview::TEMPLATE_FILE, overview::TEMPLATE.to_owned()),
        (wrapper, wrapper_text),
        (tests, tests_text),
        (&in_creator(INPUT), unprepared("creator")),
        (&in_creator(creator::TEMPLATE), candidate::template(&rules.structure)),
        (&in_evaluator(CRITERIA), unprepared("evaluator")),
        (&in_evaluator(evaluator::CANDIDATE), unprepared("evaluator")),
        (evaluator::TEMPLATE, evaluation::template("", &unstamped, &rules.scoring)),
        (rules::FILE, rules.to_toml()),
    ]
    .into_iter()
    .chain(documents)
    .map(|(path, text)| (path.to_owned(), text))
    .collect()
}

/// The name as part of a file name that needs no quoting.
fn slug(name: &str) -> String {
    let name = name.to_lowercase();
    let words: Vec<_> = bare_words(&name).collect();
    if words.is_empty() { "my".to_owned() } else { words.join("_").chars().take(50).collect() }
}

fn welcome(dir: &Path, wrapper: &str, tests: &str) -> String {
    let at = |name: &str| quote(dir.join(name));
    format!(
        "Created the loop {}, and registered it.\n\n  \
         Guide     {}\n  Commands  {}\n  Roles     {} and {}\n  Overview  {}\n\n\
         Next:\n  1. Write {} and {}.\n  2. Run {}. Nothing has been tested yet.\n  \
         3. Run {} run --rounds 5 with a model (`loop doctor` shows how to set one), or play by hand.\n\n\
         No timer is installed yet by this command. `loop timer install` sets one up for all loops.",
        quote(dir),
        at("LOOP.md"),
        at(wrapper),
        at("creator/automation.md"),
        at("evaluator/automation.md"),
        at(project::PAGE),
        at(INPUT),
        at(CRITERIA),
        at(tests),
        at(wrapper),
    )
}
