//! The `xpost` program.

fn main() -> std::process::ExitCode {
    substrate::main::<xpost_engine::Xpost>()
}
