//! The `judge` role: does the cited passage say what the claim says?
//!
//! Rulings are stored by claim, so a sentence is judged again only when it, the one before it or
//! its evidence changes.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use substrate::{
    Error, ErrorKind, Event, Locked, Result, Transaction, Versioned, View, files,
    model::{self, Prompt, Request, estimate_tokens, fence},
    say,
};

use super::{
    Examined,
    claim::{Claim, Exhibit},
    controls,
    finding::{Claims, Finding, Kind},
};
use crate::{config::Config, events::Logged, plan::Place, roles, text::shorten};

const PROMPT: Prompt = Prompt::new("judge.md", include_str!("../../prompts/judge.md"));
/// More than this in one request gets less care.
const MOST_CLAIMS: usize = 30;
const MOST_TOKENS: usize = 30_000;

/// What is stored for one plan.
#[derive(Default, Serialize, Deserialize)]
pub struct Rulings {
    /// By the digest of their claims.
    rulings: BTreeMap<String, Ruling>,
    /// The model that failed its controls, until a person acts or another is set.
    distrusted: Option<String>,
    /// The model that the owner has chosen to do without, until the work is finished.
    overruled: Option<String>,
}

impl Versioned for Rulings {
    const VERSION: u32 = 1;
}

#[derive(Clone, Serialize, Deserialize)]
struct Ruling {
    judge: String,
    objection: Option<String>,
    /// The digests of the passages that it rests on.
    passages: Vec<String>,
    /// The digests of the controls in its call.
    controls: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Reply {
    rulings: Vec<Said>,
}

#[derive(Deserialize, JsonSchema)]
struct Said {
    /// The claim's number.
    claim: usize,
    /// The passages that decide it, such as "E3".
    #[serde(default)]
    passages: Vec<String>,
    #[serde(default)]
    reason: String,
    supported: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("claim {0} needs exactly one ruling")]
struct Unruled(usize);

impl Rulings {
    pub fn of(cx: &View, place: &Place) -> Result<Self> {
        Ok(cx.load_at(place.stored("rulings"))?.unwrap_or_default())
    }

    fn change(change: &mut Transaction, place: &Place, edit: impl FnOnce(&mut Self)) -> Result<()> {
        let mut stored = change.load_at(place.stored("rulings"))?.unwrap_or_default();
        edit(&mut stored);
        change.save_at(place.stored("rulings"), &stored)
    }

    /// Whether the judge that is set has failed its controls.
    pub fn distrusts(&self, cx: &View, config: &Config) -> bool {
        config.judge_controls && self.distrusted.is_some() && self.distrusted == model_of(cx)
    }

    /// The passages on which a judge let the claim pass, if one has.
    pub fn backing<'a>(&self, claim: &Claim<'a>) -> Vec<Exhibit<'a>> {
        let ruling = self.rulings.get(&claim.digest()).filter(|ruling| ruling.objection.is_none());
        ruling.map(|ruling| ruling.named(claim)).unwrap_or_default()
    }
}

impl Ruling {
    fn named<'a>(&self, claim: &Claim<'a>) -> Vec<Exhibit<'a>> {
        claim.evidence.iter().filter(|one| self.passages.contains(&one.digest())).copied().collect()
    }

    /// A finding for each citation whose support the judge found on other pages only.
    fn wrong_pages(&self, claim: &Claim) -> Vec<Finding> {
        let named = self.named(claim);
        let wrong =
            claim.cited.iter().filter(|cited| !cited.sheets.is_empty()).filter_map(|cited| {
                let own: Vec<_> = named.iter().filter(|one| one.work == cited.work).collect();
                let is_cited = |one: &&Exhibit| {
                    claim.cited.iter().any(|c| c.work == one.work && c.is_of(one.passage))
                };
                let page =
                    own.first().filter(|_| !own.iter().any(is_cited))?.passage.page.as_ref()?;
                let (form, given) = (&cited.work.form, cited.locator.as_ref()?);
                let detail = format!("[{form}] says this on {}, not on {given}", page.locator());
                Some(Finding::new(Kind::WrongPage, detail, &claim.sentence))
            });
        wrong.collect()
    }
}

fn model_of(cx: &View) -> Option<String> {
    cx.model_for(roles::JUDGE).map(|model| model.to_string())
}

/// Its calls are a unit of their own, so that asking them afresh costs no draft.
fn unit(place: &Place) -> String {
    format!("{}-judge", place.slug())
}

/// A person has typed a command: a distrusted judge is tried again, or with `force` is done without.
pub fn reopen(cx: &Locked, place: &Place, force: bool) -> Result<()> {
    let Some(distrusted) = Rulings::of(cx, place)?.distrusted else { return Ok(()) };
    cx.update(|change| {
        let overruled =
            Some(distrusted).filter(|model| force && Some(model) == model_of(cx).as_ref());
        if let Some(model) = &overruled {
            change.log(Event::new(
                Logged::Overruled,
                place.slug(),
                format!("--force: going on without the judge {model}"),
            ));
        }
        Rulings::change(change, place, |stored| {
            (stored.distrusted, stored.overruled) = (None, overruled)
        })
    })
}

pub struct Judge<'a> {
    cx: &'a Locked<'a>,
    place: &'a Place,
    /// `None` if there is none to ask.
    model: Option<String>,
    has_controls: bool,
}

impl<'a> Judge<'a> {
    pub fn new(cx: &'a Locked<'a>, place: &'a Place, config: &Config) -> Result<Self> {
        let overruled = Rulings::of(cx, place)?.overruled;
        let model = model_of(cx).filter(|model| Some(model) != overruled.as_ref());
        Ok(Self { cx, place, model, has_controls: config.judge_controls })
    }

    /// For the change that ends the work.
    pub fn finish(&self, change: &mut Transaction) -> Result<()> {
        let stored = change.load_at::<Rulings>(self.place.stored("rulings"))?;
        if stored.is_some_and(|stored| stored.overruled.is_some()) {
            Rulings::change(change, self.place, |stored| stored.overruled = None)?;
        }
        model::finish_calls(change, &unit(self.place))
    }

    /// Adds the rulings to each text's findings. Without a ruling, code's guesses count.
    pub fn examine(&self, texts: &mut [&mut Examined]) -> Result<()> {
        let rulings = self.rulings(texts)?;
        for Examined { findings, claims, rejected, coverage } in
            texts.iter_mut().map(|text| &mut **text)
        {
            for (at, claim) in claims.iter().enumerate() {
                let cells = usize::from(claim.cell.is_some());
                let one = Claims { sentences: 1 - cells, cells };
                let Some(ruling) = rulings.get(&claim.digest()) else {
                    coverage.unjudged.add(one);
                    let guesses = claim.guesses.iter();
                    findings.extend(
                        guesses.map(|guess| Finding::new(Kind::Unfaithful, guess, &claim.sentence)),
                    );
                    continue;
                };
                coverage.judged.add(one);
                coverage.controls.extend(ruling.controls.iter().cloned());
                match &ruling.objection {
                    Some(reason) => {
                        let cell =
                            claim.cell.map(|_| format!("{} ", claim.text)).unwrap_or_default();
                        findings.push(Finding::new(
                            Kind::Unsupported,
                            cell + reason,
                            &claim.sentence,
                        ));
                        rejected.push(at);
                    }
                    None => findings.extend(ruling.wrong_pages(claim)),
                }
            }
        }
        Ok(())
    }

    fn rulings(&self, texts: &[&mut Examined]) -> Result<BTreeMap<String, Ruling>> {
        let Some(model) = &self.model else { return Ok(BTreeMap::new()) };
        let mut known = Rulings::of(self.cx, self.place)?.rulings;
        known.retain(|_, ruling| {
            ruling.judge == *model && !(self.has_controls && ruling.controls.is_empty())
        });

        // The rest of the room is for the controls. A batch holds one text's claims alone, so that
        // it is the same whichever other texts are ready.
        let room = self.cx.room(&self.request(&[])?.0)?.min(MOST_TOKENS) * 4 / 5;
        let (mut batches, mut seen) = (Vec::new(), BTreeSet::new());
        for text in texts {
            let open = text.claims.iter().map(|claim| (claim.digest(), claim));
            let open = open
                .filter(|(digest, _)| !known.contains_key(digest) && seen.insert(digest.clone()));
            batches.extend(Batch::all(open, room));
        }
        let mut new = BTreeMap::new();
        for draw in 0..2 {
            batches = self.ask(batches, draw, model, &mut new)?;
        }
        if !new.is_empty() {
            known.extend(new.clone());
            self.cx.update(|change| {
                Rulings::change(change, self.place, |stored| stored.rulings.extend(new))
            })?;
        }
        Ok(known)
    }

    /// Returns the batches whose call passed a control, and whose rulings are therefore discarded.
    fn ask<'b>(
        &self,
        batches: Vec<Batch<'b>>,
        draw: u32,
        model: &str,
        rulings: &mut BTreeMap<String, Ruling>,
    ) -> Result<Vec<Batch<'b>>> {
        let mixed = Vec::from_iter(batches.iter().map(|batch| match self.has_controls {
            true => controls::mix(&batch.claims, draw),
            false => batch.claims.iter().map(|claim| (claim.clone(), false)).collect(),
        }));
        let asked = mixed.iter().map(|claims| self.request(claims)).collect::<Result<Vec<_>>>()?;
        let requests: Vec<_> =
            asked.iter().map(|(request, _)| request.clone().sample(draw)).collect();
        let answers = self.cx.ask_all_checked(&requests, |at, mut reply: Reply| {
            reply.rulings.sort_by_key(|said| said.claim);
            let is_ruled =
                |n: &usize| reply.rulings.iter().filter(|said| said.claim == *n).count() == 1;
            let numbers = 1..=mixed[at].len();
            numbers.clone().find(|n| !is_ruled(n)).map_or(Ok(()), |n| Err(Unruled(n)))?;
            reply.rulings.retain(|said| numbers.contains(&said.claim));
            Ok::<_, Unruled>(reply.rulings)
        });
        let answers = answers.into_iter().map(|answer| match answer {
            Err(error) if error.kind() == ErrorKind::BadItem => {
                say(format!("Some claims were not judged: {}", error.message()));
                Ok(Vec::new())
            }
            answer => answer.map(|answer| answer.value),
        });
        let answers = model::all(answers.collect())?;

        let mut discarded = Vec::new();
        for (((batch, mixed), (_, shown)), said) in
            batches.into_iter().zip(&mixed).zip(&asked).zip(answers)
        {
            let (tests, real): (Vec<_>, Vec<_>) =
                mixed.iter().zip(said).partition(|((_, is_control), _)| *is_control);
            if let Some(((passed, _), _)) = tests.iter().find(|(_, said)| said.supported) {
                if draw > 0 {
                    return Err(self.distrust(model, passed)?);
                }
                discarded.push(batch);
                continue;
            }
            let controls = tests
                .iter()
                .map(|((control, _), _)| files::digest(control.digest())[..8].to_owned());
            let controls: Vec<_> = controls.collect();
            for (digest, (_, said)) in batch.digests.into_iter().zip(real) {
                let named = said.passages.iter().filter_map(|name| {
                    let number: usize =
                        name.trim_matches(|c: char| !c.is_numeric()).parse().ok()?;
                    Some(shown.get(number.checked_sub(1)?)?.digest())
                });
                let (judge, passages) = (model.to_owned(), named.collect());
                let objection = (!said.supported).then_some(said.reason);
                rulings.insert(
                    digest,
                    Ruling { judge, objection, passages, controls: controls.clone() },
                );
            }
        }
        Ok(discarded)
    }

    fn distrust(&self, model: &str, passed: &Claim) -> Result<Error> {
        let message = format!(
            "this judge cannot be trusted: in two calls {model} passed a claim that code had made false, such as “{}”",
            shorten(&passed.text, 30)
        );
        self.cx.update(|change| {
            change.log(Event::new(Logged::Distrusted, self.place.slug(), &message));
            Rulings::change(change, self.place, |stored| {
                stored.distrusted = Some(model.to_owned())
            })?;
            model::ask_afresh(change, &unit(self.place))
        })?;
        Ok(Error::attention(message).hint(
            "give the role `judge` a stronger model, or repeat the command; with --force it goes on unjudged",
        ))
    }

    /// The request, and the passages in the order of their names.
    fn request<'b>(&self, claims: &[(Claim<'b>, bool)]) -> Result<(Request, Vec<Exhibit<'b>>)> {
        let (mut shown, mut works, mut lines) = (Vec::new(), BTreeSet::new(), Vec::new());
        for (number, (claim, _)) in (1..).zip(claims) {
            let names = claim.evidence.iter().map(|exhibit| {
                let known = shown.iter().position(|other| other == exhibit);
                shown.extend(known.is_none().then_some(*exhibit));
                format!("E{}", known.map_or(shown.len(), |at| at + 1))
            });
            let names = names.collect::<Vec<_>>().join(", ");
            let cited = claim.cited.iter().map(|cited| {
                works.insert(format!("[{}] {}", cited.work.form, cited.work.description()));
                let place =
                    cited.locator.as_ref().map(|text| format!(", {text}")).unwrap_or_default();
                format!("[{}{place}]", cited.work.form)
            });
            let cited = cited.collect::<Vec<_>>().join(" ");
            let kind = if claim.cell.is_some() { ", a cell of a table" } else { "" };
            lines.push(format!(
                "\nClaim {number}{kind}: {}\n  Cites {cited}. Evidence: {names}.",
                claim.text
            ));
            lines.extend(
                (!claim.context.is_empty()).then(|| format!("  It follows: {}", claim.context)),
            );
            lines.extend(
                claim.guesses.iter().map(|guess| format!("  A word check wonders: {guess}")),
            );
        }
        let passages = (1..).zip(&shown).map(|(number, exhibit)| format!("E{number} {exhibit}"));
        let values = [
            ("works", &*fence("The works", &Vec::from_iter(works).join("\n"))),
            ("evidence", &fence("The evidence", &passages.collect::<Vec<_>>().join("\n\n"))),
            ("claims", &fence("The claims", lines.join("\n").trim_start())),
        ];
        let request =
            Request::new(unit(self.place), roles::JUDGE, self.cx.prompt(&PROMPT, &values)?);
        Ok((request.about(self.place.slug()).tries(3), shown))
    }
}

/// The claims of one call. Each may have lost evidence for which a small model has no room.
#[derive(Default)]
struct Batch<'a> {
    claims: Vec<Claim<'a>>,
    /// Of each claim as it was.
    digests: Vec<String>,
}

impl<'a> Batch<'a> {
    fn all<'c>(claims: impl Iterator<Item = (String, &'c Claim<'a>)>, room: usize) -> Vec<Self>
    where
        'a: 'c,
    {
        let mut batches = Vec::<Self>::new();
        for (digest, claim) in claims {
            let mut claim = claim.clone();
            while claim.evidence.len() > 1 && tokens([&claim].into_iter()) > room / 2 {
                claim.evidence.pop();
            }
            let fits = |batch: &Self| {
                batch.claims.len() < MOST_CLAIMS
                    && tokens(batch.claims.iter().chain([&claim])) <= room
            };
            if !batches.last().is_some_and(fits) {
                batches.push(Self::default());
            }
            if let Some(batch) = batches.last_mut() {
                batch.claims.push(claim);
                batch.digests.push(digest);
            }
        }
        batches
    }
}

/// What several claims share is shown once, and so counted once.
fn tokens<'a, 'b: 'a>(claims: impl Iterator<Item = &'a Claim<'b>>) -> usize {
    let texts = claims.flat_map(|claim| {
        let works = claim.cited.iter().map(|cited| cited.work.description());
        let own = format!("{} {} {}", claim.text, claim.context, claim.guesses.join(" "));
        claim.evidence.iter().map(ToString::to_string).chain(works).chain([own])
    });
    BTreeSet::from_iter(texts).iter().map(|text| estimate_tokens(text) + 15).sum()
}
