//! A fault of the service passes with no command typed.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use substrate::testing::{Response, Say};

use crate::fixture::*;

const HOUR: Duration = Duration::from_secs(60 * 60);

/// A model that gives the fault to `role`, or to all, for as long as it is set.
fn stricken(role: Option<&'static str>, fault: Response) -> (Rig, Arc<Mutex<Option<Response>>>) {
    let fault = Arc::new(Mutex::new(Some(fault)));
    let shared = Arc::clone(&fault);
    let rig = Rig::new(move |asked| {
        let fault =
            shared.lock().unwrap().clone().filter(|_| role.is_none_or(|it| it == asked.role));
        fault.map_or_else(|| sound(asked), Say::from)
    });
    rig.configure("runs_per_day = 9\ntimeout_seconds.ti = 0.2\ntimeout_seconds.retry_extra = 0");
    (rig, fault)
}

fn failed_rows(rig: &Rig) -> usize {
    let rows = [TI_LOG, HW_LOG, CR_LOG].map(|log| rig.rows(log)).concat();
    rows.iter().filter(|row| row.contains("FAILED")).count()
}

#[test]
fn a_days_outage_with_five_trends_queued_ends_with_five_finished_runs() {
    let error = |status| Response::json(status, serde_json::json!({"error": {"message": "no"}}));
    let login = Response::bytes(200, "text/html", "<h1>Sign in to Harbour Wi-Fi</h1>");
    for (role, fault, failed) in [
        (None, error(500), 1),
        (Some("cr"), error(500), 1),
        (Some("scorer"), error(500), 0),
        (None, error(529), 0),
        (None, login, 0),
    ] {
        let (rig, fault) = stricken(role, fault);
        (1..=5)
            .for_each(|route| drop(rig.run(&["add", &format!("{INPUT} on route {route}")]).ok()));
        for _ in 0..8 {
            rig.tick().exits(75);
            rig.advance(3 * HOUR - Duration::from_secs(1));
        }
        assert_eq!((rig.events("started").len(), failed_rows(&rig)), (1, failed), "{role:?}");
        *fault.lock().unwrap() = None;
        rig.configure("runs_per_day = 9");
        assert_eq!(rig.settle(), 5);
        let clean = rig.rows(CR_LOG).into_iter().filter(|row| row.contains("CLEAN RUN"));
        assert_eq!((clean.count(), failed_rows(&rig)), (5, failed), "{role:?}");
        assert!(!rig.note(HW_LOG).contains("UNSCORED"));
        rig.run(&["status", "--check"]).ok();
    }
}

#[test]
fn a_run_that_fails_while_the_service_answers_others_waits_for_its_owner() {
    let rig = Rig::new(|asked| match asked.prompt.contains("route 1") {
        true => Response::json(500, serde_json::json!({"error": {"message": "no"}})).into(),
        false => sound(asked),
    });
    (1..=2).for_each(|route| drop(rig.run(&["add", &format!("{INPUT} on route {route}")]).ok()));
    let codes = [(); 5].map(|()| (rig.advance(HOUR), rig.tick().code.unwrap()).1);
    assert_eq!((codes, failed_rows(&rig)), ([75, 75, 75, 1, 0], 1));
    rig.run(&["status", "--check"]).exits(1).says("soma resume");
}
