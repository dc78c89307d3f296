//! A model that answers from a closure, served in the OpenAI format on loopback.

use serde_json::{Value, json};

use super::{Received, Response, Server};

/// It serves until it is dropped.
pub struct ScriptedModel {
    server: Server,
}

/// One call, as the model saw it.
#[derive(Debug, Clone)]
pub struct Asked {
    /// The role that asked.
    pub role: String,
    /// The system and user messages, joined.
    pub prompt: String,
}

/// The model's answer. Text and JSON convert to a reply, a [`Response`] to a fault.
#[derive(Debug, Clone)]
pub enum Say {
    /// A whole reply.
    Reply(String),
    /// A reply that ran into the output limit.
    CutOff(String),
    /// An HTTP reply of the test's own.
    Fault(Response),
}

impl ScriptedModel {
    /// Every reply reports 100 tokens in and 20 out.
    pub fn start(script: impl Fn(&Asked) -> Say + Send + Sync + 'static) -> Self {
        let server = Server::start(move |request| {
            let (text, finish) = match script(&Asked::from(request)) {
                Say::Reply(text) => (text, "stop"),
                Say::CutOff(text) => (text, "length"),
                Say::Fault(response) => return response,
            };
            let choice = json!({"message": {"content": text}, "finish_reason": finish});
            let usage = json!({"prompt_tokens": 100, "completion_tokens": 20});
            Response::json(200, json!({"choices": [choice], "usage": usage}))
        });
        Self { server }
    }

    fn settings(&self) -> [String; 5] {
        [
            "model=\"openai:scripted\"".to_owned(),
            format!("model_url=\"{}/v1\"", self.server.url()),
            "model_retries=0".to_owned(),
            "parallel_calls=8".to_owned(),
            "context_tokens=100000".to_owned(),
        ]
    }

    /// The lines that select this model, for the top of `config.toml`.
    pub fn config(&self) -> String {
        self.settings().map(|line| line + "\n").concat()
    }

    /// The `--set` flags that select this model.
    pub fn args(&self) -> Vec<String> {
        self.settings().into_iter().flat_map(|pair| ["--set".to_owned(), pair]).collect()
    }

    /// Every call so far.
    pub fn asked(&self) -> Vec<Asked> {
        self.server.requests().iter().map(Asked::from).collect()
    }

    /// How many calls `role` has made.
    pub fn count(&self, role: &str) -> usize {
        self.asked().iter().filter(|asked| asked.role == role).count()
    }

    /// The server behind it.
    pub fn server(&self) -> &Server {
        &self.server
    }
}

impl From<&Received> for Asked {
    fn from(request: &Received) -> Self {
        let body = request.json();
        let messages = body["messages"].as_array().into_iter().flatten();
        let texts: Vec<_> = messages.filter_map(|message| message["content"].as_str()).collect();
        let role = request.header("x-siblings-role").unwrap_or_default().to_owned();
        Self { role, prompt: texts.join("\n\n") }
    }
}

impl From<String> for Say {
    fn from(text: String) -> Self {
        Self::Reply(text)
    }
}

impl From<&str> for Say {
    fn from(text: &str) -> Self {
        Self::Reply(text.to_owned())
    }
}

impl From<Value> for Say {
    fn from(value: Value) -> Self {
        Self::Reply(value.to_string())
    }
}

impl From<Response> for Say {
    fn from(response: Response) -> Self {
        Self::Fault(response)
    }
}
