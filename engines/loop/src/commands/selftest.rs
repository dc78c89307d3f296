//! `selftest`: runs this program's own commands on a scratch copy of a loop's settings and page.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};
use substrate::{Context, Error, Finished, Reply, Result, View, files, pattern};

use super::{change, creator, evaluator};
use crate::{
    candidate::Candidate,
    events::EventKind,
    journal::Fact,
    overview,
    project::{self, CRITERIA, INPUT, INPUT_TEMPLATE, Project},
    rules::{self, Rules},
    summary,
};

/// Text that would end the page's data element, or be taken for a token, if it were not escaped.
const MARKUP: &str = "</script><!--<script>__OVERVIEW_DATA_JSON__";

type Check = fn(&mut Rehearsal<'_>) -> Result<bool>;

/// In order: each builds on what the earlier ones left.
const CHECKS: &[(&str, Check)] = &[
    ("a malformed candidate is rejected", |it| {
        it.run(&["prepare-creator"])?;
        Ok(it.refuses("submit-candidate", "--candidate", "\n")?
            && it.state()?["counts"]["invalid"] == 1)
    }),
    ("the pending queue starts with the oldest", |it| {
        (0..6).try_for_each(|_| it.submit())?;
        Ok(it.run(&["next-pending-candidate"])?["candidate_id"] == it.ids[0])
    }),
    ("each workspace holds only its own files", |it| {
        it.form = it.run(&["prepare-evaluator"])?;
        Ok(it.listing(creator::WORKSPACE) == [creator::TEMPLATE, INPUT]
            && it.listing(evaluator::WORKSPACE) == [evaluator::CANDIDATE, CRITERIA])
    }),
    ("a malformed evaluation is rejected", |it| {
        let too_high = it.evaluation(&it.ids[0], i64::from(it.rules.scoring.scale.max) + 1);
        it.refuses("record-evaluation", "--evaluation", &too_high)
    }),
    ("an evaluation of an unknown candidate is rejected", |it| {
        let unknown = it.evaluation("cand-000000000000", it.rules.scoring.scale.max.into());
        it.refuses("record-evaluation", "--evaluation", &unknown)
    }),
    ("the first score wins, and the queue advances", |it| {
        Ok(it.score(0, it.rules.scoring.scale.min)? == it.ids[0]
            && it.run(&["next-pending-candidate"])?["candidate_id"] == it.ids[1])
    }),
    ("stale work cannot replace the winner", |it| {
        let current = it.form["criteria_hash"].take();
        it.form["criteria_hash"] = files::digest("").into();
        let winner = it.score(1, it.rules.scoring.scale.max)?;
        it.form["criteria_hash"] = current;
        // Under an unwritten brief no leader is queued again, so every loop counts alike.
        let input = it.read(INPUT)?;
        it.write(INPUT, if input.trim().is_empty() { INPUT_TEMPLATE } else { "" })?;
        it.run(&["prepare-creator"])?;
        it.write(INPUT, &input)?;
        it.submit()?;
        Ok(winner == it.ids[0] && it.score(6, it.rules.scoring.scale.max)? == it.ids[0])
    }),
    ("a strictly higher score promotes", |it| {
        Ok(it.score(1, it.rules.scoring.scale.max)? == it.ids[1])
    }),
    ("a tied or lower score keeps the winner", |it| {
        let scale = it.rules.scoring.scale;
        Ok(it.score(2, scale.max)? == it.ids[1] && it.score(3, scale.min)? == it.ids[1])
    }),
    ("an edit clears the winner, and undoing it brings the winner back", |it| {
        let criteria = it.edit(CRITERIA)?;
        let cleared = it.state()?["winner_id"].is_null();
        it.write(CRITERIA, &criteria)?;
        Ok(cleared && it.state()?["winner_id"] == it.ids[1])
    }),
    ("the state file can be rebuilt", |it| {
        let before = it.read(summary::FILE)?;
        let path = it.folder.join(summary::FILE);
        fs::remove_file(&path).map_err(|cause| Error::io("remove", &path, cause))?;
        it.run(&["render-overview"])?;
        Ok(it.read(summary::FILE)? == before)
    }),
    ("the overview's tokens are replaced, and its data cannot break out", |it| {
        let (data, rest) = it.page()?;
        Ok(data["candidates"][2]["rationale_excerpt"] == MARKUP
            && !rest.contains("__LOOP_TITLE__")
            && !rest.contains("__OVERVIEW_DATA_JSON__"))
    }),
    ("the overview has the winner, hashes, scores, verdicts and every status", |it| {
        let data = it.page()?.0;
        let winner = &data["candidates"][2];
        Ok(data["winner_id"] == it.ids[1]
            && data["input_hash"] == it.form["input_hash"]
            && data["criteria_hash"] == it.form["criteria_hash"]
            && data["counts"] == json!({ "pending": 2, "evaluated": 4, "invalid": 1, "stale": 1 })
            && winner["score"] == it.rules.scoring.scale.max
            && winner["verdict"] == "accept")
    }),
    ("the overview keeps its search, sort, list, detail, metadata and narrow layout", |it| {
        let page = it.page()?.1.replace('\'', "\"");
        let ids = ["search", "sortControl", "candidateList", "detail", "loopInfo"];
        Ok(ids.iter().all(|id| page.contains(&format!("id=\"{id}\""))) && page.contains("@media"))
    }),
];

pub fn run(cx: &Context, folder: &Path) -> Result<Reply> {
    let project = Project::open(folder)?;
    overview::template(&project)?;
    {
        let locked = cx.lock()?;
        let mut rehearsal = Rehearsal::new(cx, &project, locked.scratch()?)?;
        for (name, check) in CHECKS {
            let failed = format!("the self-test of {} failed at “{name}”", project.name());
            if !check(&mut rehearsal).map_err(|error| error.context(&failed))? {
                return Err(Error::attention(failed).hint(format!(
                    "if {} was edited, correct or delete it; the scratch copy is {}",
                    overview::TEMPLATE_FILE,
                    rehearsal.folder.display()
                )));
            }
        }
        locked.scratch()?;
    }
    change(cx, folder, |finalizer| {
        finalizer.note(Fact::SelftestPassed)?;
        finalizer.log(EventKind::Tested, format!("all {} checks passed", CHECKS.len()));
        finalizer.commit()
    })?;
    let names: Vec<_> = CHECKS.iter().map(|(name, _)| *name).collect();
    let mut text: String = names.iter().map(|name| format!("ok  {name}\n")).collect();
    text += &format!("\nAll {} checks passed, without a model or a browser.", names.len());
    if let Some(advice) = project.unwritten() {
        text += &format!("\nTicks leave the loop idle until you {advice}.");
    }
    Reply::new(text, &json!({ "passed": names }))
}

struct Rehearsal<'a> {
    cx: &'a View,
    rules: Rules,
    /// Both the copy of the loop and its home.
    folder: PathBuf,
    ids: Vec<String>,
    /// What `prepare-evaluator` printed.
    form: Value,
}

impl<'a> Rehearsal<'a> {
    fn new(cx: &'a View, project: &Project, folder: PathBuf) -> Result<Self> {
        for name in [rules::FILE, INPUT, CRITERIA, overview::TEMPLATE_FILE] {
            let source = project.path(name);
            if let Some(bytes) = files::read_if_present(&source, substrate::text::TEXT_LIMIT)? {
                fs::write(folder.join(name), bytes)
                    .map_err(|cause| Error::io("copy", source, cause))?;
            }
        }
        Ok(Self { cx, rules: project.rules.clone(), folder, ids: Vec::new(), form: Value::Null })
    }

    fn attempt(&self, args: &[&str]) -> Result<Finished> {
        let program =
            env::current_exe().map_err(|cause| Error::io("find", "this program", cause))?;
        let places = ["--home", ".", "--project", ".", "--json"];
        self.cx.program(program).dir(&self.folder).args(places).args(args).output()
    }

    fn run(&self, args: &[&str]) -> Result<Value> {
        Ok(serde_json::from_slice(&self.attempt(args)?.stdout_if_ok()?).unwrap_or_default())
    }

    fn refuses(&self, command: &str, flag: &str, text: &str) -> Result<bool> {
        self.write("handed-in", text)?;
        Ok(self.attempt(&[command, flag, "handed-in"])?.ending == substrate::Ending::Exited(1))
    }

    fn state(&self) -> Result<Value> {
        self.run(&["show-state"])
    }

    /// Submits the shortest text that the structure allows, with a letter of its own.
    fn submit(&mut self) -> Result<()> {
        let structure = &self.rules.structure;
        let word = char::from(b'a' + self.ids.len() as u8);
        let sections =
            structure.headings.iter().map(|heading| format!("## {heading}\n\n{word}\n\n"));
        let more = (structure.min_words.max(1) as usize).saturating_sub(structure.headings.len());
        let text = sections.collect::<String>() + &format!("{word}\n").repeat(more);
        if let Some(fault) = Candidate::new(&text, structure).fault {
            return Err(Error::attention(format!(
                "even the shortest candidate is invalid: {fault}"
            ))
            .hint("use plain headings in loop.toml, and limits that leave room for them"));
        }
        self.write("handed-in", &text)?;
        let submitted = self.run(&["submit-candidate", "--candidate", "handed-in"])?;
        self.ids.push(submitted["candidate_id"].as_str().unwrap_or_default().to_owned());
        Ok(())
    }

    fn evaluation(&self, id: &str, score: i64) -> String {
        let dimensions = self.rules.scoring.dimensions.iter();
        let raw: serde_json::Map<_, _> =
            dimensions.map(|d| (d.name.clone(), score.into())).collect();
        let evaluation = json!({
            "candidate_id": id,
            "input_hash": self.form["input_hash"],
            "criteria_hash": self.form["criteria_hash"],
            "raw_scores": raw,
            "final_score": score,
            "verdict": "accept",
            "rationale": MARKUP,
        });
        evaluation.to_string()
    }

    /// Scores the candidate that was submitted at `index`, and returns the winner's id.
    fn score(&self, index: usize, score: i32) -> Result<Value> {
        self.write("handed-in", &self.evaluation(&self.ids[index], score.into()))?;
        Ok(self.run(&["record-evaluation", "--evaluation", "handed-in"])?["winner_id"].take())
    }

    /// The page's data, and the page without it.
    fn page(&self) -> Result<(Value, String)> {
        let page = self.read(project::PAGE)?;
        let element = pattern!(r#"<script[^>]*id=["']overview-data["'][^>]*>([^<]*)</script>"#);
        let data = element.captures(&page).and_then(|found| serde_json::from_str(&found[1]).ok());
        Ok((data.unwrap_or_default(), element.replace(&page, "").into_owned()))
    }

    fn listing(&self, folder: &str) -> Vec<String> {
        let files = fs::read_dir(self.folder.join(folder)).into_iter().flatten().flatten();
        let mut names: Vec<_> = files.map(|file| file.file_name().display().to_string()).collect();
        names.sort();
        names
    }

    /// Changes a file, and returns what it held.
    fn edit(&self, name: &str) -> Result<String> {
        let text = self.read(name)?;
        self.write(name, &format!("{text}\nEdited.\n")).map(|()| text)
    }

    fn read(&self, name: &str) -> Result<String> {
        Ok(files::read_text(&self.folder.join(name))?.text)
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.folder.join(name);
        fs::write(&path, text).map_err(|cause| Error::io("write", path, cause))
    }
}
