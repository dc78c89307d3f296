//! How any model's text comes to be: drafted, checked, and where need be corrected once.

use substrate::{
    ErrorKind, Locked, Result,
    model::{Answer, Prompt, Request, Shape, fence},
};

use crate::examine::{self, Examined, Judge};

const CORRECTIONS: Prompt =
    Prompt::new("corrections.md", include_str!("../../prompts/corrections.md"));

/// Kept free in the first request, for the draft and the findings that the second adds.
const CORRECTION_TOKENS: usize = 4_000;

/// One text to be written.
pub trait Brief<'a> {
    type Reply: Shape;
    type Value;

    /// `task` ends the request: it asks for the draft, or for its corrections.
    fn request(&self, cx: &Locked, task: &str) -> Result<Request>;

    fn read(&self, reply: Self::Reply) -> Result<Draft<'a, Self::Value>, Unusable>;
}

pub struct Draft<'a, V> {
    pub value: V,
    pub examined: Examined<'a>,
}

type Answers<'a, V> = Vec<Result<Answer<Draft<'a, V>>>>;

/// Why a reply is asked for again at once.
#[derive(Debug, thiserror::Error)]
pub enum Unusable {
    #[error("it cites none of the works by its key in square brackets")]
    Uncited,
    #[error("every list of columns or cells needs exactly {0} items")]
    Width(usize),
    #[error("it needs an introduction, and rows whose `works` are the keys given")]
    Empty,
    #[error("there is no {0}{1}")]
    Unknown(char, usize),
    #[error("S{0} is the researcher's, and cannot be changed")]
    Owners(usize),
}

/// The tokens that a request has for its evidence.
pub fn room(cx: &Locked, request: &Request) -> Result<usize> {
    cx.room(request).map(|room| room - CORRECTION_TOKENS.min(room / 2))
}

/// Each brief's draft, or why there is none. `may_go_on` is asked before each further round.
pub fn write<'a, B: Brief<'a>>(
    cx: &Locked,
    judge: &Judge,
    briefs: &[B],
    may_go_on: &dyn Fn() -> Result<()>,
) -> Result<Vec<Result<Draft<'a, B::Value>>>> {
    let ask = |asked: Vec<(&B, Request)>| -> Result<Answers<'a, B::Value>> {
        let (briefs, requests): (Vec<_>, Vec<_>) = asked.into_iter().unzip();
        let mut answers = cx.ask_all_checked(&requests, |at, reply| briefs[at].read(reply));
        may_go_on()?;
        let texts = answers.iter_mut().flatten().map(|answer| &mut answer.value.examined);
        if let Err(error) = judge.examine(&mut texts.collect::<Vec<_>>()) {
            answers
                .iter_mut()
                .filter(|answer| answer.is_ok())
                .for_each(|answer| *answer = Err(error.clone()));
        }
        Ok(answers)
    };
    let first = briefs.iter().map(|brief| Ok((brief, brief.request(cx, "Write your reply now.")?)));
    let mut answers = ask(first.collect::<Result<_>>()?)?;

    let (mut flawed, mut second) = (Vec::new(), Vec::new());
    for (at, answer) in answers.iter().enumerate() {
        let Ok(Answer { text, value: Draft { examined, .. }, .. }) = answer else { continue };
        if !examined.findings.is_empty() {
            let findings = fence("The findings", &examine::listed(&examined.findings));
            let task = cx.prompt(
                &CORRECTIONS,
                &[("draft", &fence("Your draft", text)), ("findings", &findings)],
            )?;
            second.push((&briefs[at], briefs[at].request(cx, &task)?.tries(1)));
            flawed.push(at);
        }
    }
    let faults = |answer: &Answer<Draft<'a, B::Value>>| {
        (answer.value.examined.rejected.len(), answer.value.examined.findings.len())
    };
    for (at, answer) in flawed.into_iter().zip(ask(second)?) {
        match (&answers[at], answer) {
            (Ok(first), Ok(second)) if faults(&second) > faults(first) => {}
            (_, Err(error)) if error.kind() == ErrorKind::BadItem => {}
            (_, answer) => answers[at] = answer,
        }
    }
    Ok(answers.into_iter().map(|answer| answer.map(|answer| answer.value)).collect())
}
