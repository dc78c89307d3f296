//! The tick contract: the commands, settings and behaviour that every engine shares.

mod attempts;
mod attention;
mod cli;
pub(crate) mod config;
mod context;
mod doctor;
mod engine;
mod folders;
mod heartbeat;
mod home;
mod init;
mod report;
mod run;
pub(crate) mod settings;
mod show_log;
mod signals;
mod status;
mod timer;
mod view;
mod watch;

pub use attempts::SetAside;
pub use cli::main;
pub use context::{Context, Locked};
pub use doctor::Check;
pub use engine::{Engine, NoCommand, NoFlags, Pick, Profile};
pub use init::Setting;
pub use report::{Outcome, Reply, Report};
pub use status::Status;
pub use view::View;
