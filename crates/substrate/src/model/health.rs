//! What `doctor`, `init` and `status` say about models.

use super::budget::{Ledger, dollars};
use super::client::line_to_add;
use super::journal::{self, REPLY, REQUEST};
use super::provider::{self, Route};
use super::settings::Endpoint;
use super::{Client, Model, Request};
use crate::{Check, Instance, Result, grouped};

/// The shared keys, for a new `config.toml`.
pub(crate) fn template(roles: &[&str]) -> String {
    let Some(last) = roles.last() else { return String::new() };
    include_str!("config.toml").replace("{roles}", &roles.join(", ")).replace("{role}", last)
}

/// Checks each model in use, without asking it anything.
pub(crate) fn checks(cx: &Client) -> Vec<Check> {
    let endpoints = endpoints(cx);
    if endpoints.is_empty() && !cx.roles.is_empty() {
        return vec![Check::warning("model", "none is set, so none is used", line_to_add(cx))];
    }
    let mut checks = Vec::new();
    for (endpoint, roles) in &endpoints {
        let place =
            endpoint.url.as_ref().map(|url| format!(" at {}", url.origin().ascii_serialization()));
        let about =
            format!("{}{}, for {}", endpoint.model, place.unwrap_or_default(), roles.join(", "));
        checks.push(match examine(cx, endpoint) {
            Ok(None) => Check::ok("model", about),
            Ok(Some((doubt, fix))) => Check::warning("model", format!("{about}: {doubt}"), fix),
            Err(error) => Check::failed("model", &error.context(about)),
        });
        if let Some(name) = endpoint.model.program()
            && let Ok(path) = provider::program_path(cx, &endpoint.model)
        {
            let path = path.to_string_lossy();
            checks.push(Check::program(if name.contains('/') { &path } else { name }));
        }
    }
    checks
}

fn examine(cx: &Client, endpoint: &Endpoint) -> Result<Option<(String, &'static str)>> {
    if endpoint.model == Model::Files {
        return Ok(None);
    }
    cx.settings.check_priced(endpoint)?;
    match Route::open(cx, endpoint)? {
        Route::Http(server) => provider::ping(endpoint, &server),
        Route::Program(_) => Ok(None),
    }
}

/// A small question for each model in use, and the most that asking it can cost.
pub(crate) fn trials(cx: &Client, unit: &str) -> Vec<(Request, String)> {
    let asked = endpoints(cx).into_iter().filter(|(endpoint, _)| endpoint.model != Model::Files);
    let trial = |(endpoint, roles): (Endpoint, Vec<&str>)| {
        let request = Request::new(unit, *roles.first()?, "What is 2 + 3?").max_output_tokens(500);
        let request = request.schema(super::schema::of::<Trial>()).tries(1).no_retries();
        let most = cx.most(&request).ok()?;
        let price = most.usd.map(|usd| format!(", {}", dollars(usd))).unwrap_or_default();
        let (model, tokens) = (endpoint.model, grouped(most.tokens()));
        Some((request, format!("one call to {model}, at most {tokens} tokens{price}")))
    };
    asked.filter_map(trial).collect()
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
pub(crate) struct Trial {
    pub sum: i64,
}

/// The models and their roles, for an engine that has any role.
pub(crate) fn in_use(cx: &Client) -> Option<String> {
    let models = endpoints(cx).into_iter().map(|(endpoint, roles)| match roles.len() {
        all if all == cx.roles.len() => endpoint.model.to_string(),
        _ => format!("{} for {}", endpoint.model, roles.join(", ")),
    });
    let models = models.reduce(|a, b| format!("{a}; {b}")).unwrap_or("none".to_owned());
    (!cx.roles.is_empty()).then_some(models)
}

pub(crate) fn spent_today(cx: &Client) -> Result<String> {
    let (spent, budget) = (cx.load::<Ledger>()?.on(&cx.now().day()), cx.settings.budget);
    let mut text = format!("{} of {}", grouped(spent.tokens), grouped(budget.tokens_per_day));
    if spent.usd > 0.0 || budget.usd_per_day.is_some() {
        text += &format!(", {}", dollars(spent.usd));
        text.extend(budget.usd_per_day.map(|limit| format!(" of {}", dollars(limit.0))));
    }
    Ok(text)
}

/// What to do about each request that waits for a person.
pub(crate) fn open_requests(cx: &Instance) -> Result<Vec<String>> {
    let names = journal::names(cx.dir(), "")?;
    let ids = names.iter().filter_map(|name| name.strip_suffix(REQUEST));
    let open = ids.filter(|id| names.binary_search(&format!("{id}{REPLY}")).is_err());
    let path = |id| cx.dir().join(journal::path(id, REQUEST));
    Ok(open.map(|id| format!("answer {} in {id}{REPLY}, beside it", path(id).display())).collect())
}

/// The replies that would let waiting work go on, for `watch`.
pub(crate) fn awaited(cx: &Instance) -> Vec<std::path::PathBuf> {
    let names = journal::names(cx.dir(), "").unwrap_or_default();
    let ids = names.iter().filter_map(|name| name.strip_suffix(REQUEST));
    ids.map(|id| cx.dir().join(journal::path(id, REPLY))).collect()
}

/// How to choose a model, for an engine that can use one and has none.
pub(crate) fn advice(cx: &Client) -> Option<String> {
    (!cx.roles.is_empty() && endpoints(cx).is_empty()).then(|| line_to_add(cx))
}

/// Each distinct endpoint, with the roles that use it.
fn endpoints(cx: &Client) -> Vec<(Endpoint, Vec<&'static str>)> {
    let mut found: Vec<(Endpoint, Vec<_>)> = Vec::new();
    for &role in cx.roles {
        let Some(endpoint) = cx.settings.endpoint(role, None) else { continue };
        match found.iter_mut().find(|(other, _)| other.is_same_as(&endpoint)) {
            Some((_, roles)) => roles.push(role),
            None => found.push((endpoint, vec![role])),
        }
    }
    found
}
