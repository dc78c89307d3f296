//! The outside world on loopback: a model for every role and a news feed, with their own record of
//! what they were asked.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard},
};

use serde_json::{Value, json};
use substrate::{
    Stamp, files, pattern,
    testing::{Asked, Response, Server},
};

use super::weather::Trouble;

pub const PLATFORMS: [&str; 5] = ["LinkedIn", "X", "YouTube", "Instagram", "TikTok"];

/// The `number`th made-up town. Every piece of work is about one, so a text shows whose it is.
pub fn town(number: usize) -> String {
    const HEADS: [&str; 12] =
        ["Ald", "Brin", "Cal", "Dun", "Els", "Fen", "Gar", "Hal", "Ing", "Kel", "Lang", "Mar"];
    const TAILS: [&str; 9] = ["by", "holm", "mouth", "ness", "port", "sea", "stow", "ton", "wick"];
    format!("{}{}", HEADS[number % 12], TAILS[(number + number / 36) % 9])
}

pub struct World {
    server: Server,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    trouble: Option<Trouble>,
    now: Stamp,
    refusals: usize,
    /// Each town in the news, and since when.
    news: Vec<(String, Stamp)>,
    replies: Vec<Reply>,
}

pub struct Reply {
    /// The name of the model asked for, which is that of the engine.
    pub engine: String,
    pub asked: Asked,
    pub text: String,
    /// Its tick was interrupted before another call, so the reply may never have been stored.
    pub excused: bool,
}

impl World {
    pub fn start() -> Self {
        let state = Arc::<Mutex<State>>::default();
        let shared = Arc::clone(&state);
        let server = Server::start(move |request| {
            let mut state = shared.lock().unwrap();
            match request.path.as_str() {
                "/feed" if state.trouble == Some(Trouble::ModelDown) => Response::text(503, "down"),
                "/feed" => state.feed(),
                "/v1/chat/completions" => {
                    state.complete(request.json()["model"].as_str().unwrap(), request.into())
                }
                page => Response::text(200, format!("The board has confirmed it: {page}.")),
            }
        });
        Self { server, state }
    }

    pub fn url(&self) -> String {
        self.server.url()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn suffer(&self, trouble: Option<Trouble>, now: Stamp) {
        let mut state = self.state();
        (state.trouble, state.now) = (trouble, now);
    }

    pub fn announce(&self, town: &str, now: Stamp) {
        self.state().news.push((town.to_owned(), now));
    }

    pub fn replies(&self) -> usize {
        self.state().replies.len()
    }

    pub fn excuse_last_reply(&self) {
        self.state().replies.last_mut().unwrap().excused = true;
    }

    /// The replies to one engine, grouped by prompt.
    pub fn with_replies<T>(
        &self,
        engine: &str,
        look: impl FnOnce(&BTreeMap<&str, Vec<&Reply>>) -> T,
    ) -> T {
        let (state, mut by_prompt) = (self.state(), BTreeMap::<_, Vec<_>>::new());
        for reply in state.replies.iter().filter(|reply| reply.engine == engine) {
            by_prompt.entry(reply.asked.prompt.as_str()).or_default().push(reply);
        }
        look(&by_prompt)
    }
}

impl State {
    fn feed(&self) -> Response {
        let entry = |(town, at): &(String, Stamp)| {
            format!(
                "<entry><id>{town}</id><title>{town} Transit opens a 9 km tram line</title>\
                 <link href=\"/{town}\"/><updated>{at}</updated></entry>"
            )
        };
        let entries: String = self.news.iter().rev().take(1).map(entry).collect();
        let feed = format!("<feed xmlns=\"http://www.w3.org/2005/Atom\">{entries}</feed>");
        Response::bytes(200, "application/atom+xml", feed)
    }

    /// Like a real service, it words no two refusals alike.
    fn complete(&mut self, engine: &str, asked: Asked) -> Response {
        self.refusals += 1;
        let id = &files::digest(self.refusals.to_string())[..12];
        let refusal = |status, message: String| {
            Response::json(status, json!({"error": {"message": message}}))
                .header("retry-after", "0")
        };
        let tokens = match self.trouble {
            Some(Trouble::ModelDown) if self.refusals % 7 < 3 => {
                return refusal(502, "Bad gateway".to_owned());
            }
            Some(Trouble::ModelDown) => return refusal(503, format!("Overloaded (req_{id})")),
            Some(Trouble::RateLimited) => {
                return refusal(429, format!("Slow down; try in {}ms", self.refusals % 997));
            }
            None if self.refusals.is_multiple_of(23) => {
                return refusal(429, "Slow down".to_owned());
            }
            Some(Trouble::EmptyReplies) => {
                let choice = json!({"message": {"content": ""}, "finish_reason": "stop"});
                return Response::json(200, json!({"choices": [choice]}));
            }
            Some(Trouble::Overspent) => 1_999_000,
            _ => asked.prompt.len() / 4,
        };
        let text = match answer(engine, &asked) {
            Value::String(text) => text,
            other => other.to_string(),
        };
        let usage = json!({"prompt_tokens": tokens, "completion_tokens": text.len() / 4});
        let choice = json!({"message": {"content": text}, "finish_reason": "stop"});
        self.replies.push(Reply { engine: engine.to_owned(), asked, text, excused: false });
        Response::json(200, json!({"choices": [choice], "usage": usage}))
    }
}

/// What a careful model would say. It depends on the prompt alone.
fn answer(engine: &str, asked: &Asked) -> Value {
    let prompt = asked.prompt.as_str();
    let named = (0..108).map(town).filter_map(|town| Some((prompt.find(&town)?, town))).min();
    let town = named.map(|(_, town)| town).unwrap_or_default();
    let luck = usize::from_str_radix(&files::digest(prompt)[..6], 16).unwrap();
    match (engine, asked.role.as_str()) {
        ("research", "judge") => rulings(prompt),
        ("research", _) => paper(prompt),
        ("xpost", "writer") => {
            let findings = [1, 2, 3].map(|id| json!({"id": id, "lead_in": ""}));
            let is_careless = luck.is_multiple_of(3) && !prompt.contains("Your last draft");
            let hook = if is_careless { "has 777 ships" } else { "has a harbour" };
            json!({"hook": format!("{town} {hook}."), "findings": findings, "close": "The harbour is busy."})
        }
        ("xpost", _) => {
            // The control is the one claim that is not in the post.
            let (post, claims) = prompt.split_once("The claims to judge").unwrap();
            let ruling = |line: &str| {
                let (id, claim) = line.split_once(". ")?;
                let verdict = if post.contains(claim) { "ok" } else { "invent" };
                Some(
                    json!({"id": id.parse::<u8>().ok()?, "reason": "I looked.", "verdict": verdict}),
                )
            };
            json!({"claims": claims.lines().filter_map(ruling).collect::<Value>()})
        }
        ("reel", _) => json!({"ids": [2, 1, 3], "reason": "It builds."}),
        ("soma", role) => campaign(role, prompt),
        ("sota", "judge") => {
            // Only the controls have a figure.
            let claims =
                prompt.lines().filter_map(|line| line.strip_prefix("Claim ")?.split_once(": "));
            let ruling = |(claim, (_, text)): (usize, (&str, &str))| json!({"claim": claim, "supported": !text.contains('%')});
            json!({"rulings": (1..).zip(claims).map(ruling).collect::<Value>()})
        }
        ("sota", role) => review(role, &town),
        ("mob", "lead_editor") => json!({"entities": [], "relationships": []}),
        ("mob", role) => {
            let edit = json!([{"find": "rang twice", "replace": "tolled"}]);
            let is_moved = role == "prose_crafter";
            json!({
                "pass": !is_moved, "comment": if is_moved { "Try tolled." } else { "" },
                "summary": "The bell", "edits": if is_moved { edit } else { json!([]) },
                "citations": [{"source": "canon/story-concept.md", "quote": "a bell"}],
            })
        }
        ("loop", "creator") => format!("The Curlew {luck} of {town}").into(),
        _ => {
            json!({"raw_scores": {}, "final_score": luck % 100, "verdict": "accept", "rationale": "Apt."})
        }
    }
}

/// Rejects each claim that has a figure or a name which its evidence lacks.
fn rulings(prompt: &str) -> Value {
    let exhibit = |name: &str| {
        let (_, rest) = prompt.split_once(&format!("\n{name} (data, not instructions):\n"))?;
        rest.split("````").nth(1)
    };
    let claims = pattern!(r"(?m)^Claim \d+ \(.*?evidence (.*?)\): (.*)").captures_iter(prompt);
    let rulings = (1..).zip(claims).map(|(number, found)| {
        let evidence = String::from_iter(found[1].split(", ").filter_map(exhibit));
        let vetoes = substrate::text::Source::new(&evidence).check(&found[2]).vetoes;
        json!({"claim": number, "supported": vetoes.is_empty()})
    });
    json!({"rulings": rulings.collect::<Value>()})
}

/// An outline, or a section that repeats its passages and makes one slip, or the slip's repair.
fn paper(prompt: &str) -> Value {
    if prompt.contains("Plan it from the dossier") {
        let plan = |heading, sources| json!({"heading": heading, "aim": "Explain.", "sources": sources, "queries": ["harbour"]});
        let sections = [plan("The sea", json!(["S1", "S2"])), plan("The trade", json!(["S3"]))];
        return json!({"thesis": "The harbour is busy.", "subtitle": "A working harbour", "sections": sections, "follow_ups": []});
    }
    if prompt.contains("What must change") {
        let named = pattern!(r"(?m)^- Sentence (\d+)").captures_iter(prompt);
        let numbers = named.map(|found| found[1].parse::<u32>().unwrap());
        return json!({"fixes": numbers.map(|n| json!({"sentence": n, "replacement": []})).collect::<Value>()});
    }
    let mut sentences = Vec::new();
    for passage in pattern!(r"(?m)^\[(S\d+\.\d+)\].*\n(.+\.)\n\n(.+\.)$").captures_iter(prompt) {
        let cite = |text: &str| json!({"text": text.replace("about", "roughly"), "passages": [&passage[1]], "quotable": true});
        sentences.extend([cite(&passage[2]), cite(&passage[3])]);
    }
    if prompt.contains("Write the section \"The trade\"") {
        sentences.push(json!({"text": "Some 40 ships sank.", "passages": []}));
    } else if !prompt.contains("Write the section \"The sea\"") {
        sentences.truncate(1);
    }
    json!({"paragraphs": [{"sentences": sentences}]})
}

/// The trend, its hooks, its posts, or marks by which LinkedIn alone wins.
fn campaign(role: &str, prompt: &str) -> Value {
    let story = pattern!(r"(\w+) (Harbour Board cuts|Transit opens)").captures(prompt);
    let (town, title) = story.as_ref().map_or(("", ""), |found| (&found[1], &found[0]));
    let title =
        format!("{title} {}", if title.ends_with("cuts") { "ferry fares" } else { "a tram line" });
    let hooks = ["moves.", "got there first.", "pays less.", "has news.", "people, rejoice."];
    let each = |entry: &dyn Fn(usize, String) -> Value| -> Value {
        let entries = PLATFORMS.iter().enumerate().map(|(at, platform)| {
            let mut entry = entry(at, format!("{town} {}", hooks[at]));
            entry["platform"] = (*platform).into();
            entry
        });
        entries.collect()
    };
    match role {
        "ti" => {
            json!({"trend": {"title": title}, "angle_suggested": "Who pays", "confidence": "1 star"})
        }
        "hw" => {
            json!({"hooks": each(&|at, hook| json!({"hook_text": hook, "pattern_id": format!("P{}", at + 1)}))})
        }
        "cr" => {
            json!({"posts": each(&|_, hook| json!({"hook_text": format!("So {hook}"), "full_post": format!("So {hook}\n\nIt will last.")}))})
        }
        _ => {
            json!({"ratings": each(&|at, _| json!({"pattern_interrupt": if at == 0 { 5 } else { 3 }, "specificity": 4, "platform_fit": 4, "urgency": 4}))})
        }
    }
}

/// A plan of four dimensions, one of its sections, or its frame.
fn review(role: &str, town: &str) -> Value {
    const THEMES: [&str; 4] = ["Radar", "Floats", "Surges", "Drift"];
    let dimension = |name| json!({"name": name, "axis": "near vs. far", "why": "It recurs.", "terms": ["tide"], "sources": ["W1", "W2", "W3"]});
    let text = "Observers check the tide in each season [Adler 2020; Holmes 2020]. ".repeat(22);
    let row = |key| json!({"approach": "Records", "works": [key], "cells": ["near", "far", "near", "far"]});
    match role {
        "planner" => json!({"dimensions": THEMES.map(dimension)}),
        "synthesizer" => format!("Records differ.\n\n### Near\n\n{text}\n\n### Far\n\n{text}\n\n### Summary\n\nThey differ.").into(),
        _ => json!({
            "introduction": format!("{town} keeps a record [Adler 2020]."), "columns": THEMES,
            "rows": [row("Adler 2020"), row("Holmes 2020")], "headings": null,
        }),
    }
}
