//! `--model` and `--set`: what each engine is told, and what it may see of this shell.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result};

use crate::workspace::ENGINES;

/// How a server is reached from here.
pub(super) const NETWORK: &[&str] = &[
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "no_proxy",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
];
/// Where a program finds its own login.
const LOGIN: &[&str] = &["HOME", "USER", "LOGNAME", "XDG_CONFIG_HOME"];

#[derive(Debug, Default)]
pub struct Settings(Vec<Setting>);

#[derive(Debug)]
struct Setting {
    /// `None` for every engine.
    engine: Option<&'static str>,
    key: String,
    value: String,
}

impl Settings {
    /// Reads `KEY=VALUE` and `ENGINE.KEY=VALUE`. A later one wins.
    pub fn parse(flags: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let parse = |flag: &str| {
            // The flag is not repeated, in case it is a key.
            let (key, value) = flag.split_once('=').context("--set takes KEY=VALUE")?;
            let key = key.trim();
            let own = key.split_once('.').and_then(|(first, rest)| {
                Some((ENGINES.into_iter().find(|engine| *engine == first)?, rest))
            });
            Ok(Setting {
                engine: own.map(|(engine, _)| engine),
                key: own.map_or(key, |(_, rest)| rest).to_owned(),
                value: value.to_owned(),
            })
        };
        flags.into_iter().map(|flag| parse(flag.as_ref())).collect::<Result<_>>().map(Self)
    }

    /// The flags for an engine's `init`, which stores them.
    pub(super) fn flags(&self, engine: &str) -> Vec<String> {
        let pairs = self.of(engine).map(|set| format!("{}={}", set.key, set.value));
        pairs.flat_map(|pair| ["--set".to_owned(), pair]).collect()
    }

    /// The models that an engine's roles use, each once.
    pub(super) fn models(&self, engine: &str) -> BTreeSet<String> {
        let values = self.values(engine).into_iter().filter(|(key, _)| is_model(key));
        let models = values.filter_map(|(_, value)| Some(value.as_str()?.trim().to_owned()));
        models.filter(|model| !["", "none"].contains(&provider(model).as_str())).collect()
    }

    /// The variables that an engine needs from this shell. It gets no others.
    pub(super) fn variables(&self, engine: &str) -> BTreeSet<String> {
        let values = self.values(engine);
        let mut names = Vec::new();
        for (key, value) in &values {
            let text = value.as_str().unwrap_or_default();
            if key == "pass_env" {
                names.extend(value.as_array().into_iter().flatten().filter_map(|v| v.as_str()));
            } else if key.ends_with("api_key_env") {
                names.push(text);
            } else if is_model(key) {
                let has_other_key = values.contains_key(&key.replace("model", "api_key_env"));
                let own: &[&str] = match provider(text).as_str() {
                    "claude-cli" | "command" => LOGIN,
                    "anthropic" if !has_other_key => {
                        &["ANTHROPIC_API_KEY", "ANTHROPIC_WORKSPACE_ID"]
                    }
                    "openai" if !has_other_key => &["OPENAI_API_KEY"],
                    "anthropic" | "openai" | "ollama" => &[],
                    _ => continue,
                };
                names.extend(own.iter().chain(NETWORK));
            }
        }
        names.into_iter().map(str::to_owned).collect()
    }

    fn of(&self, engine: &str) -> impl Iterator<Item = &Setting> {
        self.0.iter().filter(move |set| set.engine.is_none_or(|own| own == engine))
    }

    /// As the engine reads them: a value that is not valid TOML is a string.
    fn values(&self, engine: &str) -> BTreeMap<String, toml::Value> {
        let value = |text: &str| text.trim().parse().unwrap_or_else(|_| text.into());
        self.of(engine).map(|set| (set.key.to_lowercase(), value(&set.value))).collect()
    }
}

fn is_model(key: &str) -> bool {
    key == "model" || key.starts_with("roles.") && key.ends_with(".model")
}

fn provider(model: &str) -> String {
    model.split(':').next().unwrap_or_default().trim().to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_engine_gets_only_the_variables_that_its_provider_needs() {
        let login = "HOME LOGNAME USER XDG_CONFIG_HOME";
        for (flags, expected) in [
            ("", ""),
            ("model=files", ""),
            ("model=ollama:qwen3:8b", ""),
            ("model=Anthropic:big", "ANTHROPIC_API_KEY ANTHROPIC_WORKSPACE_ID"),
            ("model=\"openai:big\"", "OPENAI_API_KEY"),
            ("model=openai:big api_key_env=ROUTER_KEY", "ROUTER_KEY"),
            (
                "model=files xpost.roles.reviewer.model=anthropic:big",
                "ANTHROPIC_API_KEY ANTHROPIC_WORKSPACE_ID",
            ),
            ("model=anthropic:big xpost.model=none", ""),
            ("reel.model=anthropic:big", ""),
            ("model=claude-cli", login),
            ("model=command:llm pass_env=[\"A_KEY\"]", &format!("A_KEY {login}")),
        ] {
            let settings = Settings::parse(flags.split_whitespace()).unwrap();
            let mut names: Vec<_> = settings.variables("xpost").into_iter().collect();
            names.retain(|name| !NETWORK.contains(&name.as_str()));
            assert_eq!(names.join(" "), expected, "{flags}");
        }
        assert!(Settings::parse(["model=files"]).unwrap().variables("xpost").is_empty());
    }

    #[test]
    fn a_setting_goes_to_every_engine_unless_it_names_one() {
        let settings = Settings::parse(["budget.usd_per_day=2", "reel.theme=paper"]).unwrap();
        assert_eq!(settings.flags("mob"), ["--set", "budget.usd_per_day=2"]);
        assert_eq!(settings.flags("reel")[3], "theme=paper");
        assert!(!Settings::parse(["sk-123"]).unwrap_err().to_string().contains("123"));
    }
}
