//! What `doctor`, `init` and `status` say about models.

use super::Model;
use super::budget::{Ledger, dollars};
use super::journal::{self, REPLY, REQUEST};
use super::provider::{self, Route};
use super::settings::Endpoint;
use crate::{Check, Result, Status, View, grouped};

/// The shared keys, for a new `config.toml`.
pub(crate) fn template(roles: &[&str]) -> String {
    let Some(last) = roles.last() else { return String::new() };
    include_str!("config.toml").replace("{roles}", &roles.join(", ")).replace("{role}", last)
}

/// Checks each model in use, without asking it anything.
pub(crate) fn checks(cx: &View) -> Vec<Check> {
    let endpoints = endpoints(cx);
    if endpoints.is_empty() && !cx.profile.roles.is_empty() {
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
            Ok(Some(doubt)) => Check::warning(
                "model",
                format!("{about}: {doubt}"),
                "check `model` and `model_url`",
            ),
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

fn examine(cx: &View, endpoint: &Endpoint) -> Result<Option<String>> {
    if endpoint.model == Model::Files {
        return Ok(None);
    }
    cx.settings.model.check_priced(endpoint)?;
    match Route::open(cx, endpoint)? {
        Route::Http { url, key } => provider::ping(endpoint, &url, key.as_ref()),
        Route::Program(_) => Ok(None),
    }
}

/// Adds the models, today's spending and the requests that wait for a person.
pub(crate) fn describe(cx: &View, status: &mut Status) -> Result<()> {
    if cx.profile.roles.is_empty() {
        return Ok(());
    }
    let models = endpoints(cx).into_iter().map(|(endpoint, roles)| match roles.len() {
        all if all == cx.profile.roles.len() => endpoint.model.to_string(),
        _ => format!("{} for {}", endpoint.model, roles.join(", ")),
    });
    status.fact("Model", models.reduce(|a, b| format!("{a}; {b}")).unwrap_or("none".to_owned()));

    let (spent, budget) = (cx.load::<Ledger>()?.on(&cx.now().day()), cx.settings.model.budget);
    let mut text = format!("{} of {}", grouped(spent.tokens), grouped(budget.tokens_per_day));
    if spent.usd > 0.0 || budget.usd_per_day.is_some() {
        text += &format!(", {}", dollars(spent.usd));
        text.extend(budget.usd_per_day.map(|limit| format!(" of {}", dollars(limit.0))));
    }
    status.fact("Tokens today", text);

    let names = journal::names(cx.dir(), "")?;
    for id in names.iter().filter_map(|name| name.strip_suffix(REQUEST)) {
        if names.binary_search(&format!("{id}{REPLY}")).is_err() {
            let path = cx.dir().join(journal::path(id, REQUEST));
            status.awaits("", format!("answer {} in {id}{REPLY}, beside it", path.display()));
        }
    }
    Ok(())
}

/// The replies that would let waiting work go on, for `watch`.
pub(crate) fn awaited(cx: &View) -> Vec<std::path::PathBuf> {
    let names = journal::names(cx.dir(), "").unwrap_or_default();
    let ids = names.iter().filter_map(|name| name.strip_suffix(REQUEST));
    ids.map(|id| cx.dir().join(journal::path(id, REPLY))).collect()
}

/// How to choose a model, for an engine that can use one and has none.
pub(crate) fn advice(cx: &View) -> Option<String> {
    (!cx.profile.roles.is_empty() && endpoints(cx).is_empty()).then(|| line_to_add(cx))
}

/// Suggests what this machine seems to have. Finding it is no consent to use it.
pub(super) fn line_to_add(cx: &View) -> String {
    let has = |program| crate::child::locate(program).is_ok();
    let is_set = |name| std::env::var_os(name).is_some() || cx.secrets.is_saved(name);
    let example = match () {
        () if is_set("ANTHROPIC_API_KEY") => "anthropic:NAME",
        () if is_set("OPENAI_API_KEY") => "openai:NAME",
        () if has("claude") => "claude-cli",
        () if has("ollama") => "ollama:NAME",
        () => "anthropic:NAME",
    };
    let config = cx.dir().join("config.toml");
    let first =
        if config.exists() { String::new() } else { format!("run `{} init` and ", cx.name()) };
    format!(
        "{first}add a line such as `model = \"{example}\"` to {}, whose comments list the choices",
        config.display()
    )
}

/// Each distinct endpoint, with the roles that use it.
fn endpoints(cx: &View) -> Vec<(Endpoint, Vec<&'static str>)> {
    let mut found: Vec<(Endpoint, Vec<_>)> = Vec::new();
    for &role in cx.profile.roles {
        let Some(endpoint) = cx.settings.model.endpoint(role, None) else { continue };
        match found.iter_mut().find(|(other, _)| other.is_same_as(&endpoint)) {
            Some((_, roles)) => roles.push(role),
            None => found.push((endpoint, vec![role])),
        }
    }
    found
}
