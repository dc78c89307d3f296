//! The `research` program.

fn main() -> std::process::ExitCode {
    substrate::main::<research_engine::Research>()
}
