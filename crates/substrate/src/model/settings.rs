//! The model keys that every engine shares, and where they send a role's calls.

use std::collections::BTreeMap;
use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};
use std::time::Duration;

use serde::Deserialize;

use super::Model;
use super::budget::{Budget, Price};
use crate::net::{self, Url};
use crate::{Error, Result};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ModelSettings {
    model: Model,
    model_url: Option<Address>,
    api_key_env: Option<VariableName>,
    context_tokens: Option<NonZeroU32>,
    max_output_tokens: Option<NonZeroU32>,
    model_timeout_seconds: Option<NonZeroU64>,
    thinking: Option<Thinking>,
    model_retries: Option<u8>,
    parallel_calls: Option<NonZeroUsize>,
    keep_calls_days: Option<u32>,
    roles: BTreeMap<String, Role>,
    pub(super) budget: Budget,
    prices: BTreeMap<String, Price>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Role {
    model: Option<Model>,
    model_url: Option<Address>,
    api_key_env: Option<VariableName>,
    context_tokens: Option<NonZeroU32>,
    max_output_tokens: Option<NonZeroU32>,
    model_timeout_seconds: Option<NonZeroU64>,
    thinking: Option<Thinking>,
}

/// How much a model is to think before it answers. Unset, its provider chooses.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Thinking {
    Off,
    Low,
    Medium,
    High,
}

impl Thinking {
    /// The level's name at a provider that has this name for the lowest.
    pub fn name(self, off: &'static str) -> &'static str {
        if self == Self::Off { off } else { self.into() }
    }
}

/// A model with everything that a call to it needs.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Endpoint {
    pub model: Model,
    /// `None` for a model that is not reached over HTTP.
    pub url: Option<Url>,
    /// The variable whose value is sent to `url`, and nowhere else.
    pub key_name: Option<String>,
    /// It is served by this machine, or by Ollama: one call at a time, and no charge.
    pub local: bool,
    pub context_tokens: usize,
    pub max_output_tokens: Option<usize>,
    pub timeout: Duration,
    pub thinking: Option<Thinking>,
    pub price: Option<Price>,
}

impl Endpoint {
    pub fn is_same_as(&self, other: &Self) -> bool {
        (&self.model, &self.url, &self.key_name) == (&other.model, &other.url, &other.key_name)
    }
}

impl ModelSettings {
    pub(crate) const KEYS: &[&str] = &[
        "model",
        "model_url",
        "api_key_env",
        "context_tokens",
        "max_output_tokens",
        "model_timeout_seconds",
        "thinking",
        "model_retries",
        "parallel_calls",
        "keep_calls_days",
        "roles",
        "budget",
        "prices",
    ];

    /// Refuses a role that the engine does not have.
    pub(crate) fn check_roles(&self, known: &[&str]) -> Result<()> {
        let Some(role) = self.roles.keys().find(|role| !known.contains(&role.as_str())) else {
            return Ok(());
        };
        let hint = match crate::text::nearest(role, known.iter().copied()) {
            Some(nearest) => format!("the nearest is `{nearest}`, out of {}", known.join(", ")),
            None => format!("its roles are {}", known.join(", ")),
        };
        Err(Error::attention(format!("`roles.{role}` names no role of this engine"))
            .in_setting(&format!("roles.{role}"))
            .hint(hint))
    }

    /// Where `role` is answered, or `None` without a model. `instead` replaces the role's model.
    ///
    /// An address belongs to the provider that it was set beside, and a key to its address. So a
    /// role at another provider or address inherits no key.
    pub(crate) fn endpoint(&self, role: &str, instead: Option<&Model>) -> Option<Endpoint> {
        let role = self.roles.get(role).cloned().unwrap_or_default();
        let role_model = role.model.as_ref().unwrap_or(&self.model);
        let model = instead.unwrap_or(role_model);
        if *model == Model::None {
            return None;
        }
        let own = own_address(model);
        let applies = |set_beside: &Model| {
            own.is_some() && own_address(set_beside).is_none_or(|other| Some(other) == own)
        };
        let (mut url, mut key_name) = (None, None);
        if applies(&self.model) {
            (url, key_name) = (self.model_url.clone(), self.api_key_env.clone());
        }
        if applies(role_model) {
            if role.model_url.is_some() && role.model_url != url {
                (url, key_name) = (role.model_url, None);
            }
            key_name = role.api_key_env.or(key_name);
        }
        let own_url = own.and_then(|(url, _)| Url::parse(url).ok());
        let url = url.map(|address| address.0).or(own_url.clone());
        let at_home = url.as_ref().map(Url::origin) == own_url.as_ref().map(Url::origin);
        let own_key = own.and_then(|(_, key)| key).filter(|_| at_home);

        let ollama = matches!(model, Model::Ollama(_));
        // Ollama passes such a model's calls on to its paid service.
        let cloud = ollama && model.name().is_some_and(|name| name.ends_with("cloud"));
        let local = !cloud && (ollama || url.as_ref().is_some_and(net::is_loopback));
        let tokens = |set: Option<NonZeroU32>| set.map(|tokens| tokens.get() as usize);
        let seconds = role.model_timeout_seconds.or(self.model_timeout_seconds);
        let price = self.prices.iter().find(|(priced, _)| {
            let mut names = model.name().map(str::to_owned).into_iter().chain([model.to_string()]);
            names.any(|name| name.eq_ignore_ascii_case(priced))
        });
        Some(Endpoint {
            model: model.clone(),
            url,
            key_name: key_name.map(|name| name.0).or(own_key.map(str::to_owned)),
            local,
            context_tokens: tokens(role.context_tokens.or(self.context_tokens)).unwrap_or(
                match (ollama, local) {
                    (true, _) => 16_384,
                    (_, true) => 32_768,
                    _ => 120_000,
                },
            ),
            max_output_tokens: tokens(role.max_output_tokens.or(self.max_output_tokens)),
            timeout: Duration::from_secs(seconds.map_or(300, NonZeroU64::get).min(86_400)),
            thinking: role.thinking.or(self.thinking),
            price: price.map(|(_, price)| *price),
        })
    }

    /// A budget in dollars cannot hold for a paid model whose price is unknown.
    pub(super) fn check_priced(&self, endpoint: &Endpoint) -> Result<()> {
        let paid = endpoint.url.is_some() && (!endpoint.local || endpoint.key_name.is_some());
        if self.budget.usd_per_day.is_none() || endpoint.price.is_some() || !paid {
            return Ok(());
        }
        let model = &endpoint.model;
        Err(Error::attention("`budget.usd_per_day` is set, but the model has no price").hint(format!(
            "add `prices.\"{model}\" = {{ input = 3.0, output = 15.0 }}`, with its own dollars for a million tokens"
        )))
    }

    /// The longest wait for one reply that any of `roles` has.
    pub(crate) fn longest_wait(&self, roles: &[&str]) -> Duration {
        let endpoints = roles.iter().filter_map(|role| self.endpoint(role, None));
        endpoints.map(|endpoint| endpoint.timeout).max().unwrap_or_default()
    }

    pub(super) fn retries(&self) -> u32 {
        self.model_retries.map_or(2, u32::from)
    }

    pub(super) fn parallel_calls(&self, local: bool) -> usize {
        self.parallel_calls.map_or(if local { 1 } else { 8 }, |calls| calls.get().min(64))
    }

    pub(super) fn keep_calls(&self) -> Duration {
        Duration::from_secs(u64::from(self.keep_calls_days.unwrap_or(90)) * 86_400)
    }
}

/// A provider's own address, and the variable that holds its key.
fn own_address(model: &Model) -> Option<(&'static str, Option<&'static str>)> {
    match model {
        Model::Anthropic(_) => Some(("https://api.anthropic.com/v1", Some("ANTHROPIC_API_KEY"))),
        Model::OpenAi(_) => Some(("https://api.openai.com/v1", Some("OPENAI_API_KEY"))),
        Model::Ollama(_) => Some(("http://localhost:11434", None)),
        Model::None | Model::ClaudeCli(_) | Model::Command(_) | Model::Files => None,
    }
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "String")]
struct Address(Url);

impl TryFrom<String> for Address {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        net::parse_url(&text).map(Self)
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
struct VariableName(String);

impl TryFrom<String> for VariableName {
    type Error = &'static str;

    /// What was given is not repeated, since the likely mistake is to paste the key itself.
    fn try_from(text: String) -> Result<Self, Self::Error> {
        let cased = text == text.to_uppercase() || !text.contains(|c: char| c.is_ascii_digit());
        let valid = cased && crate::pattern!(r"^[A-Za-z_][A-Za-z0-9_]{0,63}$").is_match(&text);
        valid
            .then_some(Self(text))
            .ok_or("expected a variable's name, such as MY_API_KEY, not a key")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where the judge's calls go, and the key that goes with them.
    fn route(config: &str, instead: Option<&str>) -> String {
        let settings: ModelSettings = toml::from_str(&config.replace("; ", "\n")).unwrap();
        let instead = instead.map(|model| model.parse().unwrap());
        let Some(endpoint) = settings.endpoint("judge", instead.as_ref()) else {
            return "no model".to_owned();
        };
        let host = endpoint.url.as_ref().and_then(Url::host_str).unwrap_or("-");
        format!("{host} {}", endpoint.key_name.as_deref().unwrap_or("-"))
    }

    #[test]
    fn a_key_goes_only_to_the_address_that_it_belongs_to() {
        let router = "model='openai:a'; model_url='https://r.example/v1'; api_key_env='R'";
        for (config, expected) in [
            (String::new(), "no model"),
            ("model='anthropic:a'".into(), "api.anthropic.com ANTHROPIC_API_KEY"),
            ("model='openai:a'".into(), "api.openai.com OPENAI_API_KEY"),
            ("model='ollama:a'".into(), "localhost -"),
            ("model='openai:a'; api_key_env='WORK'".into(), "api.openai.com WORK"),
            (
                "model='openai:a'; model_url='https://api.openai.com/v2'".into(),
                "api.openai.com OPENAI_API_KEY",
            ),
            ("model='openai:a'; model_url='http://api.openai.com/v1'".into(), "api.openai.com -"),
            (
                "model='openai:a'; model_url='https://api.openai.com.example'".into(),
                "api.openai.com.example -",
            ),
            ("model='anthropic:a'; model_url='https://api.openai.com'".into(), "api.openai.com -"),
            (router.into(), "r.example R"),
            (format!("{router}; roles.judge.model='openai:b'"), "r.example R"),
            (
                format!("{router}; roles.judge.model='anthropic:b'"),
                "api.anthropic.com ANTHROPIC_API_KEY",
            ),
            (format!("{router}; roles.judge.model_url='https://s.example'"), "s.example -"),
            (format!("{router}; roles.judge.model='files'"), "- -"),
            (format!("{router}; roles.judge.model='none'"), "no model"),
            ("model_url='https://r.example'; roles.judge.model='openai:b'".into(), "r.example -"),
        ] {
            assert_eq!(route(&config, None), expected, "{config}");
        }
        assert_eq!(route(router, Some("openai:b")), "r.example R");
        assert_eq!(route(router, Some("ollama:b")), "localhost -");
    }

    #[test]
    fn a_pasted_key_or_password_is_refused_without_being_repeated() {
        assert!(VariableName::try_from("sk-abc123".to_owned()).is_err());
        assert!(VariableName::try_from("gsk_abc123".to_owned()).is_err());
        let error = Address::try_from("https://me:hunter2@r.example".to_owned()).unwrap_err();
        assert_eq!(error.message(), "cannot use the URL `…@r.example`: it contains a password");
    }
}
