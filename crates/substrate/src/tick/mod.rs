//! The tick contract: the commands, settings and behaviour that every engine shares.

mod attempts;
mod attention;
mod calls;
mod cli;
mod config;
mod context;
mod doctor;
#[cfg(feature = "document")]
mod documents;
mod engine;
mod folders;
mod heartbeat;
mod init;
mod listing;
mod profile;
mod report;
mod run;
mod settings;
mod show_log;
mod show_status;
mod signals;
mod skill;
mod status;
mod timer;
mod view;
mod watch;

pub use attempts::SetAside;
pub use cli::main;
pub use config::Setting;
pub use context::{Context, Locked};
pub use engine::{Engine, NoCommand, NoFlags};
pub use profile::Profile;
pub use report::{Outcome, Pick, Reply, Report};
pub use status::Status;
pub use view::View;
