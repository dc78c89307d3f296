//! The engine that `new-engine` wrote in release 0.1.0, which must go on compiling as it is.

#[path = "../upgrade/newcomer/lib.rs"]
mod newcomer_engine;

fn main() -> std::process::ExitCode {
    substrate::main::<newcomer_engine::Sibling>()
}
