//! Runs a program in a process group that ends with it, with its timeout, or with the engine.

use std::{
    io::{self, Read, Write},
    os::unix::process::{CommandExt, ExitStatusExt},
    process::{Child, Command, Stdio},
    sync::{
        Arc, Mutex, PoisonError,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};

use super::{Ending, Finished, Program};

const STDERR_KEPT: usize = 64 * 1024;
/// How long a stopped program has to tidy up, and a stray process to let go of the pipes.
const GRACE: Duration = Duration::from_secs(2);

enum Notice {
    Ended,
    Overflowed(usize),
}

pub(super) fn supervise(
    program: &Program,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<Finished> {
    let leader = if program.outlives { None } else { Some(Leader::start()?) };
    let mut child = program
        .command()
        .process_group(leader.as_ref().map_or(0, |leader| Pid::from_child(&leader.0).as_raw_pid()))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let group = Pid::from_child(leader.as_ref().map_or(&child, |leader| &leader.0));

    let (notices, inbox) = mpsc::channel();
    let stdout = Drain::start(child.stdout.take(), program.output_limit, Some(notices.clone()));
    let stderr = Drain::start(child.stderr.take(), STDERR_KEPT, None);
    let timeout = program.timeout;
    let timer = thread::spawn(move || enforce(group, timeout, &inbox));

    let mut fed = Ok(());
    if let Some(mut stdin) = child.stdin.take() {
        // A program may well exit without reading; its own status then tells the story.
        fed = write(&mut stdin).or_else(|cause| match cause.kind() {
            io::ErrorKind::BrokenPipe => Ok(()),
            _ => Err(cause),
        });
        if fed.is_err() {
            let _ = kill_process_group(group, Signal::KILL);
        }
    }
    let status = child.wait();
    let _ = notices.send(Notice::Ended);
    let stopped = timer.join().ok().flatten();
    let ended = Instant::now();
    while ended.elapsed() < program.group_wait && test_kill_process_group(group).is_ok() {
        thread::sleep(Duration::from_millis(20));
    }
    drop(leader);
    let status = fed.and(status)?;

    let stdout = stdout.finish();
    let ending = match (stopped, status.code()) {
        (Some(ending), _) => ending,
        _ if stdout.len() > program.output_limit => Ending::Overflowed(program.output_limit),
        (None, Some(code)) => Ending::Exited(code),
        (None, None) => Ending::Signalled(status.signal().unwrap_or(0)),
    };
    Ok(Finished {
        name: program.name.to_string_lossy().into_owned(),
        ending,
        stdout,
        stderr: String::from_utf8_lossy(&stderr.finish()).into_owned(),
    })
}

/// Waits for the program's end, and stops the group if it comes too late.
fn enforce(group: Pid, timeout: Duration, inbox: &Receiver<Notice>) -> Option<Ending> {
    let ending = match inbox.recv_timeout(timeout) {
        Ok(Notice::Ended) | Err(RecvTimeoutError::Disconnected) => return None,
        Ok(Notice::Overflowed(limit)) => Ending::Overflowed(limit),
        Err(RecvTimeoutError::Timeout) => Ending::TimedOut(timeout),
    };
    let _ = kill_process_group(group, Signal::TERM);
    let _ = inbox.recv_timeout(GRACE);
    let _ = kill_process_group(group, Signal::KILL);
    Some(ending)
}

/// The group's leader: a shell that kills the group when its stdin closes. The kernel closes
/// that pipe however the engine dies, so even `kill -9` leaves no child running.
struct Leader(Child);

impl Leader {
    fn start() -> io::Result<Self> {
        Command::new("/bin/sh")
            .args(["-c", "trap '' TERM; read line; kill -s KILL 0"])
            .env_clear()
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .map(Self)
    }
}

impl Drop for Leader {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}

/// Reads a pipe on a thread of its own, so that the program never blocks on it.
struct Drain {
    bytes: Arc<Mutex<Vec<u8>>>,
    done: Receiver<()>,
}

impl Drain {
    /// Past `limit`, it tells `overflow` and stops; without one, it keeps the end.
    fn start(
        pipe: Option<impl Read + Send + 'static>,
        limit: usize,
        overflow: Option<Sender<Notice>>,
    ) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let (running, done) = mpsc::channel();
        let shared = Arc::clone(&bytes);
        thread::spawn(move || {
            let _running = running;
            let Some(mut pipe) = pipe else { return };
            let mut chunk = vec![0; 64 * 1024];
            loop {
                let length = match pipe.read(&mut chunk) {
                    Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
                    Ok(0) | Err(_) => return,
                    Ok(length) => length,
                };
                let mut bytes = shared.lock().unwrap_or_else(PoisonError::into_inner);
                bytes.extend_from_slice(&chunk[..length]);
                match (bytes.len().saturating_sub(limit), &overflow) {
                    (0, _) => {}
                    (excess, None) => drop(bytes.drain(..excess)),
                    (_, Some(overflow)) => return drop(overflow.send(Notice::Overflowed(limit))),
                }
            }
        });
        Self { bytes, done }
    }

    fn finish(self) -> Vec<u8> {
        let _ = self.done.recv_timeout(GRACE);
        std::mem::take(&mut self.bytes.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
