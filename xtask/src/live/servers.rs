//! Installs, starts and stops Ollama and llama-server. Everything stays under `target/live/`.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

use crate::{
    scratch::{self, Scratch},
    server::{Server, free_port, program},
    workspace,
};

/// The model's name in Ollama.
pub const MODEL: &str = "smol";
const PUBLISHER: &str = "https://huggingface.co/HuggingFaceTB";
const WEIGHTS: &str = "SmolLM2-135M-Instruct";
const FILES: [&str; 6] = [
    "config.json",
    "generation_config.json",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "model.safetensors",
];

pub struct Installed {
    folder: PathBuf,
    ollama: PathBuf,
    llama_server: PathBuf,
}

impl Installed {
    /// Finds the two programs and the weights, and with `install` fetches what is missing.
    pub fn find(install: bool) -> Result<Self> {
        let folder = workspace::target()?.join("live");
        let ollama = program(&folder, "ollama=*=cpu*", "ollama", install)?;
        let llama_server = program(&folder, "llama.cpp=*=cpu*", "llama-server", install)?;
        for name in FILES {
            let path = folder.join(WEIGHTS).join(name);
            if !path.exists() {
                ensure!(install, "{} is missing; add --install", path.display());
                let partial = path.with_extension("part");
                let mut curl = Command::new("curl");
                curl.args(["--fail", "--location", "--progress-bar", "--retry", "3"]);
                curl.args(["--create-dirs", "--output"]);
                workspace::run(
                    curl.arg(&partial).arg(format!("{PUBLISHER}/{WEIGHTS}/resolve/main/{name}")),
                )?;
                fs::rename(partial, path)?;
            }
        }
        Ok(Self { folder, ollama, llama_server })
    }

    /// Starts Ollama with the model imported. Also returns the GGUF file that the import made.
    pub fn ollama(&self, scratch: &Scratch) -> Result<(Server, PathBuf)> {
        let port = free_port()?;
        let ollama = |args: &[&str]| {
            let mut command = scratch.sealed(&self.ollama);
            command.args(args).env("OLLAMA_HOST", format!("127.0.0.1:{port}"));
            command.env("OLLAMA_MODELS", self.folder.join("models")).env("OLLAMA_NO_CLOUD", "1");
            command
        };
        let mut server = Server::start(ollama(&["serve"]), port, scratch.path("ollama.log"))?;
        server.wait_until(|| scratch::stdout(ollama(&["list"])).is_ok())?;
        let show = || scratch::stdout(ollama(&["show", MODEL, "--modelfile"]));
        if show().is_err() {
            scratch.write(
                "Modelfile",
                format!("FROM \"{}\"\n", self.folder.join(WEIGHTS).display()),
            )?;
            scratch::stdout(ollama(&["create", MODEL, "--quantize", "q8_0"]))?;
        }
        let modelfile = show()?;
        let gguf = modelfile.lines().find_map(|line| line.strip_prefix("FROM "));
        Ok((server, gguf.context("Ollama names no file for the model")?.into()))
    }

    pub fn llama_server(&self, scratch: &Scratch, gguf: &Path) -> Result<Server> {
        let (mut command, port) = (scratch.sealed(&self.llama_server), free_port()?);
        command.arg("--model").arg(gguf).args(["--host", "127.0.0.1", "--port", &port.to_string()]);
        command.args(["--ctx-size", "4096", "--parallel", "1"]);
        let mut server = Server::start(command, port, scratch.path("llama-server.log"))?;
        server.wait_until(|| {
            let mut curl = scratch.sealed("curl");
            curl.args(["--fail", "--max-time", "5", &format!("http://127.0.0.1:{port}/health")]);
            scratch::stdout(curl).is_ok()
        })?;
        Ok(server)
    }
}
