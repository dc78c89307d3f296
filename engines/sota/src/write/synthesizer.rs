//! The `synthesizer` role: one section for each dimension and the closing one, side by side.

use substrate::{
    Error, ErrorKind, Locked, Result,
    model::{Prompt, Request, Text},
};

use super::{
    drafts::{Outcome, Task},
    evidence::{self, Evidence},
    rounds::{self, Brief, Draft, Unusable},
    tidy,
};
use crate::{
    examine::{Checker, Judge, Voice},
    plan::{Checked, Plan, span},
    roles, wording,
};

const SYNTHESIZER: Prompt =
    Prompt::new("synthesizer.md", include_str!("../../prompts/synthesizer.md"));
const CLOSING: Prompt = Prompt::new("closing.md", include_str!("../../prompts/closing.md"));

/// Each task's outcome, or why it must wait.
pub fn write<'a>(
    cx: &Locked,
    judge: &Judge,
    checked: &'a Checked,
    tasks: &[&'a Task<'a>],
    may_go_on: &dyn Fn() -> Result<()>,
) -> Result<Vec<Result<Outcome>>> {
    let mut briefs = Vec::from_iter(tasks.iter().map(|task| Assignment::new(checked, task)));
    std::thread::scope(|scope| {
        briefs.iter_mut().try_for_each(|brief| {
            let room = rounds::room(cx, &brief.request(cx, "")?)?;
            scope.spawn(move || brief.evidence = evidence::gather(brief.task, room));
            Ok::<_, Error>(())
        })
    })?;
    let drafts = std::thread::scope(|scope| {
        // The works are indexed for checking while the model writes.
        scope
            .spawn(|| tasks.iter().flat_map(|task| &task.works).for_each(|work| _ = work.source()));
        rounds::write(cx, judge, &briefs, may_go_on)
    })?;
    let outcome = |draft: Result<Draft<String>>| match draft {
        Ok(Draft { value, examined }) => Ok(Outcome::Written {
            text: examined.flagged(&value, wording::of(&checked.plan.language).unsupported),
            findings: examined.findings,
            coverage: examined.coverage,
        }),
        Err(error) if error.kind() == ErrorKind::BadItem => Ok(Outcome::Failed(error.to_string())),
        Err(error) => Err(error),
    };
    Ok(drafts.into_iter().map(outcome).collect())
}

struct Assignment<'a> {
    plan: &'a Plan,
    task: &'a Task<'a>,
    evidence: Evidence,
    checker: Checker<'a>,
}

impl<'a> Assignment<'a> {
    /// With no evidence yet.
    fn new(checked: &'a Checked, task: &'a Task<'a>) -> Self {
        let checker = Checker::new(checked, task.works.clone(), "");
        Self { plan: &checked.plan, task, evidence: Evidence::default(), checker }
    }
}

impl<'a> Brief<'a> for Assignment<'a> {
    type Reply = Text;
    type Value = String;

    fn request(&self, cx: &Locked, task: &str) -> Result<Request> {
        let (plan, dimension, aim) = (self.plan, &self.task.dimension, self.plan.section_words());
        let summary = match wording::language(&plan.language) {
            Some(_) => wording::of(&plan.language).summary,
            None => "(\"Summary\", in that language)",
        };
        let others = plan.dimensions.iter().filter(|other| other.id != dimension.id);
        let others = others.map(|other| other.name.as_str()).collect::<Vec<_>>().join("; ");
        let keys = Vec::from_iter(self.task.works.iter().map(|work| format!("[{}]", work.form)))
            .join(", ");
        let (prompt, words, own) = if self.task.is_closing() {
            (
                CLOSING,
                aim.start() / 20 * 10..=aim.end() / 15 * 10,
                "Yours is the closing section.".to_owned(),
            )
        } else {
            let own = format!(
                "Your dimension: {} — {}\nIts axis: {}",
                dimension.id, dimension.name, dimension.axis
            );
            (SYNTHESIZER, aim, own)
        };
        let values = [
            ("topic", &*plan.subject()),
            ("language", &plan.language),
            ("summary", summary),
            ("words", &span(&words)),
        ];
        let user = format!(
            "{own}\nThe keys you may cite: {keys}\nLeft to your colleagues: {others}\n\n{task}"
        );
        let request = Request::new(plan.place.slug(), roles::SYNTHESIZER, user)
            .system(cx.prompt(&prompt, &values)?)
            .shared(&self.evidence.text)
            .label(&dimension.id);
        let request = self.evidence.left_out.iter().fold(request, Request::left_out);
        Ok(if *words.end() > 1_000 {
            request.max_output_tokens(words.end() * 4 + 2_000)
        } else {
            request
        })
    }

    fn read(&self, Text(reply): Text) -> Result<Draft<'a, String>, Unusable> {
        let value = tidy::prose(&reply);
        if self.checker.works_in(&value).is_empty() {
            return Err(Unusable::Uncited);
        }
        let examined = match self.task.is_closing() {
            true => self.checker.prose(&value, Voice::Frame),
            false => self.checker.section(&value, &self.plan.section_words()),
        };
        Ok(Draft { value, examined })
    }
}
