//! The `soma` program.

fn main() -> std::process::ExitCode {
    substrate::main::<soma_engine::Soma>()
}
