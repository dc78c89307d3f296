//! Any program as a model: the prompt on stdin, the reply on stdout.

use std::path::PathBuf;

use super::{Charge, Completion, Fault};
use crate::child::{Ending, Finished, Program, locate};
use crate::model::Model;
use crate::model::call::Call;
use crate::{CommandLine, Error, Instance, Outage, Result, net};

pub(super) fn send(call: &Call, program: Program) -> Result<Completion, Fault> {
    let args = match &call.endpoint.model {
        Model::Command(words) => words.get(1..).unwrap_or_default(),
        _ => &[],
    };
    let finished = run(call, program.args(args))?;
    if !finished.ok() {
        return Err(failure(&finished));
    }
    Ok(Completion {
        text: String::from_utf8_lossy(&finished.stdout).into_owned(),
        ..Completion::default()
    })
}

/// Runs the program in an empty folder, so that it finds no project to read or change.
pub(super) fn run(call: &Call, program: Program) -> Result<Finished> {
    let folder = tempfile::tempdir()
        .map_err(|cause| Error::io("create a folder in", std::env::temp_dir(), cause))?;
    let program = program.dir(folder.path()).env("SIBLINGS_ROLE", &call.request.role);
    program.stdin(call.prompt()).timeout(call.timeout()).output_limit(net::REPLY_LIMIT).output()
}

/// A failure is an outage unless its exit code says that the set-up is wrong. It is not retried,
/// since such programs retry for themselves.
pub(super) fn failure(finished: &Finished) -> Fault {
    /// `EX_USAGE`, `EX_NOPERM`, `EX_CONFIG`, and the shell's codes for a program it cannot run.
    const SET_UP: [i32; 5] = [64, 77, 78, 126, 127];
    let error = finished.error();
    match finished.ending {
        Ending::TimedOut(limit) => {
            let seconds = limit.as_secs_f32();
            Fault::outage(Outage::TimedOut, format!("timed out after {seconds} s and was stopped"))
        }
        Ending::Overflowed(_) => Fault { charge: Charge::Most, ..error.into() },
        Ending::Exited(code) if SET_UP.contains(&code) => error.into(),
        Ending::Exited(_) | Ending::Signalled(_) => {
            let error = Error::outage(error.message()).caused_by(Outage::Failed);
            let hint = "the next run asks again; if it lasts, run the program by hand";
            Fault { this_call_only: true, ..error.hint(hint).into() }
        }
    }
}

/// Where the model's program is. A relative path starts at the home, as in every setting.
pub(in crate::model) fn program_path(cx: &Instance, model: &Model) -> Result<PathBuf> {
    let program = model.program().unwrap_or_default().to_owned();
    locate(&cx.program_path(&CommandLine { program, args: Vec::new() }).to_string_lossy())
}
