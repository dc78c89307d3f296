//! A question from the author, and a cited answer from the editor whose field it is.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use substrate::{
    Error, Locked, Result,
    model::{Prompt, fence},
    text::Language,
};

use super::{
    Room,
    opinions::Cited,
    spending::{Flaw, Spending},
};
use crate::{
    citation::{Canon, Citation},
    console::{Console, Line, Style},
    context::{Page, Reading},
    story::{
        agent::Agent,
        contents::{Contents, is_within},
        position::Artifact,
    },
};

const ROUTE: Prompt = Prompt::new("route.md", include_str!("../../prompts/route.md"));
const ANSWER: Prompt = Prompt::new("answer.md", include_str!("../../prompts/answer.md"));
/// How many passages stand for an answer when there is no model.
const PASSAGES: usize = 5;

pub struct Question<'a> {
    pub text: &'a str,
    /// The editor that the author has named.
    pub to: Option<Agent>,
    /// The artifact under review, as it is staged.
    pub staged: Option<(Artifact, &'a str)>,
    /// The comment that the author is looking at.
    pub comment: Option<&'a str>,
}

#[derive(Serialize)]
pub struct Answer {
    /// `None` if code found the passages.
    pub agent: Option<Agent>,
    pub answer: String,
    pub citations: Vec<Citation>,
    /// Whether the editor saw chosen passages, and not the whole book.
    pub partial: bool,
    pub advisory: bool,
}

#[derive(Deserialize, JsonSchema)]
struct Route {
    /// A role from the list.
    editor: String,
    /// Up to six searches, each a few words that the book itself would use.
    searches: Vec<String>,
    /// Up to three chapters to read whole, such as Act1/Ch3.
    chapters: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Reply {
    answer: String,
    citations: Vec<Cited>,
}

impl Question<'_> {
    pub fn put(&self, cx: &Locked, room: &Room, spending: &mut Spending) -> Result<Answer> {
        let wanted = Agent::SPECIALISTS.into_iter().chain(self.to.filter(|to| *to == Agent::Lead));
        let able: Vec<_> = wanted
            .filter(|agent| {
                self.to.is_none_or(|to| to == *agent) && room.model(cx, *agent).is_some()
            })
            .collect();
        let (canon, contents) = (Canon::new(room.story, self.staged), Contents::read(room.story)?);
        let Some(&fallback) =
            able.iter().find(|agent| **agent == Agent::Continuity).or(able.first())
        else {
            return self.search(room, &canon);
        };
        let (cap, unit) = (room.state.rules.budget_cap_usd, spending.unit.clone());
        let setting = [
            self.staged
                .map(|(artifact, _)| format!("The author is reviewing {}.", artifact.path())),
            self.comment.map(|comment| fence("The comment before the author", comment)),
            Some(fence("The author's question", self.text)),
        ];
        let question = setting.into_iter().flatten().collect::<Vec<_>>().join("\n\n");
        let titles: String =
            contents.chapters.iter().map(|c| format!("{}: {}\n", c.artifact, c.title)).collect();
        let titles = fence("The chapters", &titles);
        let editors: String =
            able.iter().map(|agent| format!("- `{}`: {}\n", agent.role(), agent.field())).collect();
        let text = cx.prompt(
            &ROUTE,
            &[("editors", &editors), ("chapters", &titles), ("question", &question)],
        )?;
        let call = room
            .call(cx, &unit, Agent::Lead, text.clone())
            .or_else(|| room.call(cx, &unit, fallback, text));
        let route = call
            .map(|call| spending.ask_one(cx, cap, call, |route: Route| Ok(route)))
            .transpose()?
            .and_then(Result::ok);
        let (named, searches, chapters) =
            route.map(|route| (route.editor, route.searches, route.chapters)).unwrap_or_default();
        let agent = named.parse().ok().filter(|agent| able.contains(agent)).unwrap_or(fallback);

        let text = cx.prompt(
            &ANSWER,
            &[("brief", &room.brief(cx, agent)?), ("chapters", &titles), ("question", &question)],
        )?;
        let Some(call) = room.call(cx, &unit, agent, text) else {
            return self.search(room, &canon);
        };
        let call = call.with(|request| request.max_output_tokens(2_000));
        let chapters: Vec<Artifact> =
            chapters.iter().filter_map(|name| name.parse().ok()).collect();
        let whole = contents
            .scenes()
            .map(|scene| scene.artifact)
            .filter(|scene| chapters.iter().any(|c| is_within(*scene, *c)));
        let whole = whole.chain(self.staged.map(|(artifact, _)| artifact)).map(Artifact::path);
        let whole: Vec<_> = whole.chain(["canon/preferences.md".to_owned()]).collect();
        let searches: Vec<_> = searches.iter().map(String::as_str).chain([self.text]).collect();
        let limit = cx.room(&call.request)?.min(room.state.max_context_tokens);
        let reading = Reading::for_question(room.story, self.staged, &whole, &searches, limit)?;
        let pages: Vec<_> = reading.files.iter().map(Page::fenced).collect();
        let check = |reply: Reply| match reply.answer.trim() {
            "" => Err(Flaw::Content("`answer` is empty".into())),
            _ => Ok(reply),
        };
        let reply = spending.ask_one(
            cx,
            cap,
            call.with(|request| request.shared(pages.join("\n\n"))),
            check,
        )?;
        let Reply { answer, citations } = reply.map_err(|why| {
            Error::attention(format!("the {agent} gave no answer: {why}"))
                .hint("ask in other words, or check the model and `budget_cap_usd`")
        })?;
        let citations: Vec<_> =
            citations.iter().map(|cited| canon.cite(&cited.source, &cited.quote)).collect();
        let advisory =
            citations.is_empty() || citations.iter().any(|cited| cited.excerpt().is_err());
        Ok(Answer {
            agent: Some(agent),
            answer,
            citations,
            partial: reading.files.iter().any(|page| page.partial),
            advisory,
        })
    }

    /// The sentences that have most of the question's words.
    fn search(&self, room: &Room, canon: &Canon) -> Result<Answer> {
        let pages = room.story.pages("canon").into_iter();
        let pages = pages
            .map(|path| room.story.text(&path).map(|text| (path, text)))
            .collect::<Result<Vec<_>>>()?;
        let lines = pages
            .iter()
            .flat_map(|(path, text)| text.lines().zip(1..).map(move |(line, n)| (path, n, line)));
        let sentences = lines.flat_map(|(path, n, line)| {
            substrate::text::sentences(line).into_iter().map(move |at| (path, n, &line[at]))
        });
        let sentences: Vec<_> = sentences.collect();
        let ranker = substrate::text::Ranker::new(
            Language::English,
            sentences.iter().map(|(.., sentence)| sentence),
        );
        let found =
            ranker.rank(self.text, 2 * PASSAGES).into_iter().map(|hit| sentences[hit.index]);
        let found =
            found.map(|(path, line, sentence)| canon.cite(&format!("{path}#L{line}"), sentence));
        let citations: Vec<_> =
            found.filter(|cited| cited.excerpt().is_ok()).take(PASSAGES).collect();
        let answer = match citations.is_empty() {
            true => {
                "No editor has a model to answer with, and no passage has the words of your question."
            }
            false => {
                "No editor has a model to answer with. These passages have the most words of your question."
            }
        };
        Ok(Answer {
            agent: None,
            answer: answer.to_owned(),
            citations,
            partial: false,
            advisory: false,
        })
    }
}

impl Answer {
    pub fn show(&self, console: &Console) {
        let speaker = self
            .agent
            .map_or("[found by code, no model] ".to_owned(), |agent| format!("{agent}: "));
        let tag = if self.advisory { "[advisory] " } else { "" };
        console.line(
            0,
            &Line::of(Style::Speaker, speaker)
                .then(Style::Warning, tag)
                .then(Style::Plain, self.answer.trim()),
        );
        console.gap();
        self.citations.iter().for_each(|citation| console.citation(citation));
        if self.partial {
            console.say(Style::Faint, "The book is longer than the editor's context, so it read the passages that bear on this.");
        }
    }
}
