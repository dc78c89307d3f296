//! The `reel` program.

fn main() -> std::process::ExitCode {
    substrate::main::<reel_engine::Reel>()
}
