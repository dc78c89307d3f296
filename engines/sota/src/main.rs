//! The `sota` program.

fn main() -> std::process::ExitCode {
    substrate::main::<sota_engine::Sota>()
}
