//! The `soma` program.

use std::process::ExitCode;

fn main() -> ExitCode {
    substrate::main::<soma_engine::Soma>()
}
