//! SIGTERM and SIGINT as a request to stop after the current step.

use std::sync::atomic::{AtomicBool, Ordering};

use tokio::signal::unix::{SignalKind, signal};

use crate::{Error, Result};

static STOP: AtomicBool = AtomicBool::new(false);

pub(super) fn stop_requested() -> bool {
    STOP.load(Ordering::SeqCst)
}

/// From now on either signal sets [`stop_requested`] and calls `then`, and does not kill.
pub(super) fn on_stop(then: impl Fn() + Send + 'static) -> Result<()> {
    let listen = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
        let signals = {
            let _inside = runtime.enter();
            (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?)
        };
        Ok((runtime, signals))
    };
    let (runtime, (mut terminate, mut interrupt)) =
        listen().map_err(|cause| Error::io("listen for", "signals", cause))?;
    std::thread::spawn(move || {
        runtime.block_on(async {
            loop {
                tokio::select! {
                    _ = terminate.recv() => {}
                    _ = interrupt.recv() => {}
                }
                STOP.store(true, Ordering::SeqCst);
                then();
            }
        })
    });
    Ok(())
}
