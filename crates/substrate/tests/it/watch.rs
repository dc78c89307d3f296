//! The daemon.

use std::process::{Child, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use substrate::testing::{Sandbox, eventually};

use crate::{
    probe,
    ticks::{BLOCKING, wait_for_step, with_step},
};

/// Ends the daemon even if the test fails.
struct Daemon(Child);

impl Daemon {
    fn start(sandbox: &Sandbox) -> Self {
        let mut watch = sandbox.command(&["watch", "--set", "interval_minutes=600"]);
        Self(watch.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }

    fn terminate(&self) {
        kill_process(Pid::from_child(&self.0), Signal::TERM).unwrap();
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn it_ticks_early_for_a_changed_input_and_outlives_a_broken_config() {
    let sandbox = probe();
    let mut daemon = Daemon::start(&sandbox);
    eventually("the first tick", || !sandbox.events("idle").is_empty());
    sandbox.run(&["add", "first"]).ok();
    eventually("the item is done", || sandbox.events("stepped").len() == 2);

    sandbox.config("nonsense");
    eventually("the fault is logged", || !sandbox.events("failed").is_empty());
    sandbox.config("out.folder = \"new\"");
    sandbox.run(&["add", "second"]).ok();
    eventually("the new settings are used", || sandbox.home().join("new/second.txt").exists());

    daemon.terminate();
    assert!(daemon.0.wait().unwrap().success());
    assert_eq!(sandbox.events("stopped watching").len(), 1);
}

#[test]
fn sigterm_lets_the_step_finish() {
    let sandbox = with_step(BLOCKING);
    let mut daemon = Daemon::start(&sandbox);
    wait_for_step(&sandbox);
    daemon.terminate();
    sandbox.write("user/go", "");
    assert!(daemon.0.wait().unwrap().success());
    assert!(sandbox.read(sandbox.state("first.txt")).starts_with("step 1\n"));
    assert_eq!(sandbox.events("failed"), []);
}

#[test]
fn a_change_made_while_the_lock_is_held_is_not_missed() {
    let sandbox = probe();
    let lock = sandbox.hold_lock();
    let _daemon = Daemon::start(&sandbox);
    eventually("it has started", || !sandbox.events("watching").is_empty());
    sandbox.run(&["add", "first"]).ok();
    drop(lock);
    eventually("the item is done", || sandbox.events("stepped").len() == 2);
}
