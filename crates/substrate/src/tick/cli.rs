//! The command line: the shared commands and flags, with the engine's own beside them.

use std::{path::PathBuf, process::ExitCode};

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, Subcommand};

use super::{
    config::Layers,
    doctor, init,
    run::{self, TickFlags},
    settings::{self, Settings},
    show_log::{self, LogFlags},
    show_status,
    skill::Skill,
    timer::{self, TimerCommand},
    view::{GLOBAL, Globals},
    watch,
};
use crate::{
    Context, Engine, Error, ErrorKind, Event, Profile, Reply, Report, Result, View, say,
    store::secrets::Secrets, system::trace,
};

const EXIT_CODES: &str = "\
Exit codes:
  0   worked, idle or busy
  1   failed: a person must act
  2   wrong usage
  75  waiting: an outage, a spent budget, or a reply not yet supplied";

#[derive(Debug, Subcommand)]
enum Shared {
    /// Write a commented config.toml, and store the values given with --set
    Init,
    /// Advance one unit of work, log it and exit
    Tick(TickFlags),
    /// Keep ticking: at the interval, and early when an input changes
    Watch,
    /// Show the last tick, the work queued and what needs a person
    Status {
        /// Exit 1 when unhealthy
        #[arg(long)]
        check: bool,
    },
    /// Check the settings and all that they need, and name each fix
    Doctor {
        /// Also make one small real call to each service; says first what that may cost
        #[arg(long)]
        live: bool,
    },
    /// Show the end of log.md
    Log(LogFlags),
    /// Print, install or remove a systemd or launchd timer
    #[command(subcommand)]
    Timer(TimerCommand),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// For `cargo xtask dist`
    #[command(hide = true)]
    WriteManPages { folder: PathBuf },
}

/// Runs an engine as a program. An engine's `main` is this one call.
pub fn main<E: Engine>() -> ExitCode {
    let matches = definition::<E>().get_matches();
    trace::start(E::PROFILE.name, matches.get_flag("verbose"));
    let json = matches.get_flag("json");
    let code = match dispatch::<E>(&matches) {
        Ok(reply) => reply.emit(json),
        Err(error) => {
            tracing::debug!(cause = std::error::Error::source(&error), "{error}");
            let is_tick = matches.subcommand_name() == Some("tick");
            if let (true, Ok(reply)) = (json && is_tick, run::failure(E::PROFILE.name, &error)) {
                reply.emit(true);
            }
            let label = if error.kind().exit_code() == 75 { "waiting" } else { "error" };
            say(format!("{label}: {}", error.message()));
            error.next_step().inspect(|step| say(format!("next: {step}")));
            error.kind().exit_code()
        }
    };
    ExitCode::from(code)
}

fn definition<E: Engine>() -> Command {
    let command = Shared::augment_subcommands(Command::new(E::PROFILE.name))
        .mut_subcommand("init", |init| {
            let about = init.get_about().cloned().unwrap_or_default();
            E::InitFlags::augment_args(init).about(about).long_about(None).display_order(0)
        })
        // An engine with no skill may have a command of that name.
        .subcommands(E::PROFILE.skill.map(|_| Skill::augment_args(Command::new("skill"))));
    let command =
        Globals::augment_args(E::Flags::augment_args(E::Command::augment_subcommands(command)));
    with_set_flag(command)
        .about(E::PROFILE.about)
        .long_about(None)
        .version(env!("CARGO_PKG_VERSION"))
        .after_help(EXIT_CODES)
        .subcommand_required(true)
        .arg_required_else_help(true)
}

/// A global clap flag keeps only the values of one level, so each level gets its own `--set`.
fn with_set_flag(command: Command) -> Command {
    let flag = Arg::new("set")
        .long("set")
        .value_name("KEY=VALUE")
        .action(ArgAction::Append)
        .help_heading(GLOBAL)
        .help("Override a setting; repeatable, with dots for nested keys");
    command.arg(flag).mut_subcommands(with_set_flag)
}

fn globals(matches: &ArgMatches) -> Result<Globals> {
    let levels = std::iter::successors(Some(matches), |level| Some(level.subcommand()?.1));
    let set = levels.flat_map(|level| level.get_many::<String>("set").into_iter().flatten());
    // Parsed here because clap would echo a value that may hold a password.
    let set = set.map(|text| text.parse()).collect::<Result<_, &str>>().map_err(|cause| {
        Error::usage(format!("--set: {cause}")).hint("write it like --set tick_minutes=5")
    })?;
    Ok(Globals { set, ..parsed(matches)? })
}

fn parsed<T: FromArgMatches>(matches: &ArgMatches) -> Result<T> {
    T::from_arg_matches(matches).map_err(|cause| Error::usage(cause).hint("see --help"))
}

fn dispatch<E: Engine>(matches: &ArgMatches) -> Result<Reply> {
    let Some((name, inner)) = matches.subcommand() else {
        return Err(Error::usage("no command was given").hint("see --help"));
    };
    if let ("skill", Some(text)) = (name, E::PROFILE.skill) {
        return parsed::<Skill>(inner)?.run(E::PROFILE.name, text);
    }
    let open = |read_only| open::<E>(matches, read_only);
    if !Shared::has_subcommand(name) {
        let (cx, engine, _) = open(false)?;
        let result = cx.recover().and(engine).and_then(|e| e.command(&cx, parsed(matches)?));
        return result.inspect_err(|error| log_failure(&cx, name, error));
    }
    match parsed(matches)? {
        Shared::Init => {
            let (cx, engine, _) = open(false)?;
            init::write(&cx, engine?.init(&cx, parsed(inner)?)?)
        }
        Shared::Tick(flags) => {
            let (cx, engine, _) = open(flags.dry_run)?;
            run::tick(&cx, &engine, &flags)
        }
        Shared::Watch => watch::run(|| {
            let (cx, engine, _) = open(false)?;
            let inputs = engine?.inputs(&cx);
            Ok((cx, inputs))
        }),
        Shared::Status { check } => {
            let (cx, engine, _) = open(false)?;
            match engine {
                Err(error) if error.kind() == ErrorKind::Usage || !check => Err(error),
                engine => {
                    let status = cx.recover().and(engine).and_then(|engine| engine.status(&cx));
                    show_status::show(&cx, status, check)
                }
            }
        }
        Shared::Doctor { live } => {
            let (cx, engine, _) = open(false)?;
            let mut findings = doctor::examine(&cx, &engine);
            if let (true, Ok(engine)) = (live, &engine) {
                findings.add(doctor::call_services(&cx, engine));
            }
            findings.reply()
        }
        Shared::Log(flags) => {
            show_log::show(&View::new(E::PROFILE, globals(matches)?, true)?, &flags)
        }
        Shared::Timer(command) => {
            let (cx, engine, overrides) = open(false)?;
            let refused = engine.as_ref().err().cloned();
            timer::run(&cx, command, refused, &overrides, || doctor::examine(&cx, &engine))
        }
        Shared::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut definition::<E>(), E::PROFILE.name, &mut script);
            Ok(Reply::done(String::from_utf8_lossy(&script)))
        }
        Shared::WriteManPages { folder } => clap_mangen::generate_to(definition::<E>(), &folder)
            .map(|()| Reply::silent())
            .map_err(|cause| Error::io("write", &folder, cause)),
    }
}

/// Refused settings still leave a context, so that the refusal can be logged and shown.
fn open<E: Engine>(
    matches: &ArgMatches,
    read_only: bool,
) -> Result<(Context, Result<E>, timer::Overrides)> {
    let mut view = View::new(E::PROFILE, globals(matches)?, read_only)?;
    let mut overrides = timer::Overrides::new();
    let engine = configure(&mut view, &E::PROFILE).and_then(|mut layers| {
        let config = layers.take_rest()?;
        let engine = E::new(config, parsed(matches)?).map_err(|error| layers.locate(error));
        overrides = layers.overrides;
        engine
    });
    Ok((Context::new(view)?, engine, overrides))
}

fn configure(view: &mut View, profile: &Profile) -> Result<Layers> {
    let secrets = Secrets::load(view.dir()).map(|secrets| view.instance.secrets = secrets);
    let mut layers =
        Layers::load(profile, settings::shared_keys(profile), view.home(), &view.globals.set)?;
    view.configure(Settings::take(profile, &mut layers).map_err(|error| layers.locate(error))?);
    secrets.map(|()| layers)
}

/// A mistyped command is no part of the engine's story; any other failure is.
fn log_failure(cx: &Context, command: &str, error: &Error) {
    if error.kind() != ErrorKind::Usage && !error.is_logged() {
        let kind = Report::of(error).outcome.event();
        let detail = format!("{command}: {error}");
        let _ = cx.log_condition(&Event::new(kind, error.subject().unwrap_or(""), detail));
    }
}
