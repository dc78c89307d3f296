//! The `loop` program.

fn main() -> std::process::ExitCode {
    substrate::main::<loop_engine::Loop>()
}
