//! The `synthesizer` role: one call for each dimension, side by side, and one more for corrections.

use substrate::{
    ErrorKind, Locked, Result,
    model::{Prompt, Request, Text, fence},
};

use super::{
    checks::{self, Checker, Finding},
    drafts::{Outcome, Task},
    evidence, tidy,
};
use crate::{cite::scan, plan::Checked, wording};

pub const ROLE: &str = "synthesizer";

const SYNTHESIZER: Prompt =
    Prompt::new("synthesizer.md", include_str!("../../prompts/synthesizer.md"));
const CORRECTIONS: Prompt =
    Prompt::new("corrections.md", include_str!("../../prompts/corrections.md"));

/// Kept free in the first request, for the draft and the findings that the second adds.
const CORRECTION_TOKENS: usize = 4_000;

/// Each task's outcome, or why it must wait. `may_go_on` is asked between the two rounds.
pub fn write(
    cx: &Locked,
    checked: &Checked,
    tasks: &[&Task],
    may_go_on: impl Fn() -> Result<()>,
) -> Result<Vec<Result<Outcome>>> {
    let briefs =
        tasks.iter().map(|task| Brief::new(cx, checked, task)).collect::<Result<Vec<_>>>()?;
    let first: Vec<_> = briefs.iter().map(|brief| brief.request("Write the section.")).collect();
    let answers = std::thread::scope(|scope| {
        // The works are indexed for checking while the model writes.
        scope
            .spawn(|| tasks.iter().flat_map(|task| &task.works).for_each(|work| _ = work.source()));
        cx.ask_all_checked(&first, |at, Text(reply)| briefs[at].read(&reply))
    });
    let mut drafts: Vec<_> = answers.into_iter().map(|answer| answer.map(|a| a.value)).collect();

    let (mut flawed, mut second) = (Vec::new(), Vec::new());
    for (at, draft) in drafts.iter().enumerate() {
        if let Some(draft) = draft.as_ref().ok().filter(|draft| !draft.findings.is_empty()) {
            second
                .push(briefs[at].request(&corrections(cx, &draft.text, &draft.findings)?).tries(1));
            flawed.push(at);
        }
    }
    may_go_on()?;
    let answers = cx.ask_all_checked(&second, |at, Text(reply)| briefs[flawed[at]].read(&reply));
    for (at, answer) in flawed.into_iter().zip(answers) {
        let before = drafts[at].as_ref().map_or(0, |draft| draft.findings.len());
        match answer {
            Ok(answer) if answer.value.findings.len() > before => {}
            Err(error) if error.kind() == ErrorKind::BadItem => {}
            answer => drafts[at] = answer.map(|answer| answer.value),
        }
    }
    let outcome = |draft: Result<Draft>| match draft {
        Ok(Draft { text, findings }) => Ok(Outcome::Written { text, findings }),
        Err(error) if error.kind() == ErrorKind::BadItem => Ok(Outcome::Failed(error.to_string())),
        Err(error) => Err(error),
    };
    Ok(drafts.into_iter().map(outcome).collect())
}

/// The message that asks for a draft again.
pub fn corrections(cx: &Locked, draft: &str, findings: &[Finding]) -> Result<String> {
    let findings = fence("The findings", &checks::listed(findings));
    cx.prompt(&CORRECTIONS, &[("draft", &fence("Your draft", draft)), ("findings", &findings)])
}

struct Draft {
    text: String,
    findings: Vec<Finding>,
}

/// What both requests for one section share.
struct Brief<'a> {
    unit: &'a str,
    id: &'a str,
    system: String,
    evidence: evidence::Evidence,
    assignment: String,
    checker: Checker<'a>,
}

impl<'a> Brief<'a> {
    fn new(cx: &Locked, checked: &'a Checked, task: &Task<'a>) -> Result<Self> {
        let (plan, dimension) = (&checked.plan, task.dimension);
        let summary = match crate::wording::language(&plan.language) {
            Some(_) => wording::of(&plan.language).summary,
            None => "(\"Summary\", in that language)",
        };
        let values = [("topic", &*plan.topic), ("language", &plan.language), ("summary", summary)];
        let others = plan.dimensions.iter().filter(|other| other.id != dimension.id);
        let keys: Vec<_> = task.works.iter().map(|work| format!("[{}]", work.form)).collect();
        let assignment = format!(
            "Your dimension: {} — {}\nIts axis: {}\nThe keys you may cite: {}\nLeft to your colleagues: {}",
            dimension.id,
            dimension.name,
            dimension.axis,
            keys.join(", "),
            others.map(|other| other.name.as_str()).collect::<Vec<_>>().join("; "),
        );
        let mut brief = Self {
            unit: plan.place.slug(),
            id: &dimension.id,
            system: cx.prompt(&SYNTHESIZER, &values)?,
            evidence: evidence::Evidence { text: String::new(), left_out: None },
            assignment,
            checker: Checker::new(checked, task.works.clone(), ""),
        };
        let room = cx.room(&brief.request(""))?;
        brief.evidence = evidence::gather(task, room - CORRECTION_TOKENS.min(room / 2));
        Ok(brief)
    }

    fn request(&self, task: &str) -> Request {
        let request = Request::new(self.unit, ROLE, format!("{}\n\n{task}", self.assignment))
            .system(&self.system)
            .shared(&self.evidence.text)
            .label(self.id);
        self.evidence.left_out.iter().fold(request, Request::left_out)
    }

    fn read(&self, reply: &str) -> Result<Draft, String> {
        let text = tidy::prose(reply);
        if !scan::forms(&text).iter().any(|form| self.checker.work(form).is_some()) {
            return Err("it cites none of the works by its key in square brackets".to_owned());
        }
        Ok(Draft { findings: self.checker.section(&text), text })
    }
}
