//! The `mob` program.

fn main() -> std::process::ExitCode {
    substrate::main::<mob_engine::Mob>()
}
