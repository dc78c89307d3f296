//! The `research` program.

use std::process::ExitCode;

fn main() -> ExitCode {
    substrate::main::<research_engine::Research>()
}
