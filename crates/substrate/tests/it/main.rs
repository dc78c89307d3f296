//! The tick contract, tried on the `probe` example.

#![expect(clippy::unwrap_used, reason = "a test fails by panicking")]

mod contract;
mod fuzz;
mod healing;
mod model;
mod net;
mod papers;
mod settings;
mod ticks;
mod timers;
mod watch;

use std::{path::PathBuf, sync::LazyLock};

use substrate::testing::Sandbox;

/// Cargo builds the examples beside the folder of test binaries.
static PROBE: LazyLock<PathBuf> = LazyLock::new(|| {
    let tests = std::env::current_exe().unwrap();
    tests.parent().unwrap().with_file_name("examples").join("probe")
});

fn probe() -> Sandbox {
    Sandbox::new(&*PROBE)
}

/// What one command says under each of these configs, for a snapshot.
fn with_each(sandbox: &Sandbox, configs: &[&str], command: &[&str]) -> String {
    let shown = configs.iter().map(|config| {
        sandbox.config(config);
        format!("# {config:?}\n{}", sandbox.transcript(&[command]))
    });
    shown.collect::<Vec<_>>().join("\n")
}
