//! `claude -p`, with no tools, settings or session.

use serde_json::Value;

use super::{Completion, Fault, Stop, anthropic, command};
use crate::child::{Ending, Program};
use crate::model::call::Call;
use crate::net::excerpt;
use crate::{Outage, pattern};

/// Replaces the program's own brief as a coding agent. The role's brief goes on stdin with the
/// rest of the prompt, where it has no length limit and is not shown by `ps`.
const SYSTEM: &str =
    "Follow the brief at the start of the message, and reply with only what it asks for.";

pub(super) fn send(call: &Call, program: Program) -> Result<Completion, Fault> {
    let mut program = program
        .args([
            "-p",
            "--output-format",
            "json",
            "--no-session-persistence",
            "--system-prompt",
            SYSTEM,
        ])
        .args(["--tools", "", "--strict-mcp-config", "--setting-sources", ""]);
    if let Some(name) = call.endpoint.model.name() {
        program = program.args(["--model", name]);
    }
    if let Some(thinking) = call.endpoint.thinking {
        program = program.args(["--effort", thinking.name("low")]);
    }
    if let Some(schema) = call.strict_schema() {
        program = program.args(["--json-schema", &schema.to_string()]);
    }
    let finished = command::run(call, program)?;
    let reply: Value = serde_json::from_slice(&finished.stdout).unwrap_or_default();
    if reply["type"] != "result" || !matches!(finished.ending, Ending::Exited(_)) {
        if !finished.ok() {
            return Err(command::failure(&finished));
        }
        let printed = excerpt(&String::from_utf8_lossy(&finished.stdout));
        return Err(Fault {
            passing: false,
            ..Fault::lost(format!("`claude` printed no result: {printed}"))
        });
    }
    let text = match &reply["structured_output"] {
        Value::Null => reply["result"].as_str().unwrap_or_default().to_owned(),
        structured => structured.to_string(),
    };
    let stop = match anthropic::stop(&reply) {
        _ if reply["subtype"] == "error_max_structured_output_retries" => Stop::OffSchema,
        Stop::Done if reply["subtype"] != "success" || reply["is_error"] != false => {
            return Err(failure(call, &reply, &text));
        }
        stop => stop,
    };
    let usd = reply["total_cost_usd"].as_f64().filter(|usd| *usd >= 0.0);
    Ok(Completion {
        text,
        stop,
        tokens: anthropic::tokens(&reply["usage"]),
        usd,
        notes: Vec::new(),
    })
}

fn failure(call: &Call, reply: &Value, text: &str) -> Fault {
    let errors = reply["errors"].as_array().into_iter().flatten().chain([&reply["subtype"]]);
    let said = errors.filter_map(Value::as_str).next().filter(|_| text.is_empty()).unwrap_or(text);
    let status = match reply["api_error_status"].as_u64().and_then(|status| status.try_into().ok())
    {
        Some(status) => status,
        None if pattern!(
            r"(?i)/login|not logged in|invalid api key|failed to authenticate|oauth"
        )
        .is_match(said) =>
        {
            401
        }
        None if said.to_lowercase().contains("prompt is too long") => 413,
        None => {
            let message = format!("`claude` failed: {}", excerpt(said));
            return Fault { passing: false, ..Fault::outage(Outage::Failed, message) };
        }
    };
    // The program has already retried what was worth retrying.
    Fault { passing: false, ..Fault::refusal(&call.endpoint, status, said, said) }
}
