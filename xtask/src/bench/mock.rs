//! A model on loopback that takes a fixed time over each call, in the OpenAI format.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{SocketAddr, TcpListener, TcpStream},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
    time::Duration,
};

use anyhow::Result;
use serde_json::{Value, json};

/// Serves any number of calls at once, until xtask ends.
pub struct MockModel {
    address: SocketAddr,
    calls: Arc<AtomicUsize>,
}

impl MockModel {
    /// `script` is given the role and the prompt, and returns the reply.
    pub fn start(
        delay: Duration,
        script: impl Fn(&str, &str) -> String + Send + Sync + 'static,
    ) -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let model = Self { address: listener.local_addr()?, calls: Arc::default() };
        let calls = Arc::clone(&model.calls);
        let answer = Arc::new(move |role: &str, prompt: &str| {
            calls.fetch_add(1, Ordering::SeqCst);
            thread::sleep(delay);
            script(role, prompt)
        });
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let answer = Arc::clone(&answer);
                thread::spawn(move || serve(&stream, &*answer));
            }
        });
        Ok(model)
    }

    /// The `--set` flags that select this model, with the limits of a hosted one.
    pub fn args(&self) -> Vec<String> {
        let url = format!("model_url=http://{}/v1", self.address);
        let settings = ["model=openai:mock", &url, "parallel_calls=8", "context_tokens=120000"];
        settings.into_iter().flat_map(|setting| ["--set", setting]).map(str::to_owned).collect()
    }

    pub fn calls(&self) -> usize {
        self.calls.load(Ordering::SeqCst)
    }
}

fn serve(mut stream: &TcpStream, answer: &dyn Fn(&str, &str) -> String) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let (mut role, mut length) = (String::new(), 0);
    for line in reader.by_ref().lines() {
        match line?.split_once(' ') {
            Some(("x-siblings-role:", value)) => role = value.to_owned(),
            Some(("content-length:", value)) => length = value.parse().unwrap_or(0),
            Some(_) => {}
            None => break,
        }
    }
    let request: Value = serde_json::from_reader(reader.take(length))?;
    let messages = request["messages"].as_array().into_iter().flatten();
    let texts: Vec<_> = messages.filter_map(|message| message["content"].as_str()).collect();
    let message = json!({"content": answer(&role, &texts.join("\n\n"))});
    let body = json!({"choices": [{"message": message, "finish_reason": "stop"}]}).to_string();
    let head = format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}", body.len());
    stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes())
}
