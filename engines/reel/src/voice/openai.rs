//! Speech from any server that has OpenAI's `audio/speech` endpoint.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use substrate::{Error, Result, View, net};

/// The longest that speaking one Quotable may take, with any voice.
pub const TIMEOUT: Duration = Duration::from_secs(300);
const OPENAI: &str = "https://api.openai.com/v1";

/// The day on which OpenAI itself stops serving every speech model.
pub const CLOSES: &str = "2027-01-06";
pub const ELSEWHERE: &str = "run `reel voice install kokoro` and set `voice = \"auto\"`, or set `speech.url` and `speech.model` to another server's";

/// The `[speech]` table.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Endpoint {
    url: String,
    model: String,
    voice: String,
    api_key_env: Option<String>,
}

impl Default for Endpoint {
    fn default() -> Self {
        Self {
            url: OPENAI.into(),
            model: "gpt-4o-mini-tts".into(),
            voice: "alloy".into(),
            api_key_env: None,
        }
    }
}

impl Endpoint {
    pub fn base(&self) -> Result<net::Url> {
        net::parse_url(&self.url)
            .map_err(|error| error.context("`speech.url`").in_setting("speech.url"))
    }

    pub fn is_openai(&self) -> bool {
        self.url.trim_end_matches('/') == OPENAI
    }

    /// A request with its address and key. Fails if either is unusable; nothing is sent.
    pub fn request(&self, cx: &View) -> Result<net::Request> {
        let base = self.base()?;
        let is_openai = self.is_openai();
        if is_openai && cx.now().day().as_str() >= CLOSES {
            return Err(Error::attention(format!("OpenAI closed its speech service on {CLOSES}"))
                .hint(ELSEWHERE));
        }
        let request = net::Request::post(net::join(&base, "audio/speech")).timeout(TIMEOUT);
        Ok(match self.api_key_env.as_deref().or(is_openai.then_some("OPENAI_API_KEY")) {
            Some(name) => request.bearer(cx.require_secret(name)?.expose()),
            None => request,
        })
    }

    /// WAV for `text`.
    pub fn speak(&self, cx: &View, text: &str) -> Result<Vec<u8>> {
        let body = json!({ "model": self.model, "voice": self.voice, "input": text, "response_format": "wav" });
        let response = self.request(cx)?.json(&body).send()?;
        if response.is_success() {
            return Ok(response.body);
        }
        let message =
            format!("the speech service answered {}: {}", response.status, response.excerpt());
        Err(match response.status {
            429 if response.text().contains("insufficient_quota") => {
                Error::attention(message).hint("add credit to the account")
            }
            408 | 429 | 500.. => Error::outage(message).hint("the next tick tries again"),
            401 | 403 => Error::attention(message).hint("check the key, and `speech.api_key_env`"),
            _ => Error::attention(message)
                .hint("check `speech.url`, `speech.model` and `speech.voice`"),
        })
    }
}
