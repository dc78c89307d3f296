//! Timer files against real parsers, and `install` and `remove` against stand-in schedulers.

use std::{fs, path::PathBuf, process::Command};

use substrate::testing::{Run, Sandbox};

use crate::probe;

const HOMES: [&str; 3] = ["plain", "100% déjà vu %h $HOME", "it's \"odd\" <&> \\ ; "];

fn print(sandbox: &Sandbox, home: &str, format: &str, interval: u32) -> Vec<PathBuf> {
    let set = format!("interval_minutes={interval}");
    sandbox.run(&["--home", home, "init", "--set", &set]).ok();
    sandbox.run(&["--home", home, "add", "first"]).ok();
    let args = ["--home", home, "timer", "print", "--format", format, "--dir", "units"];
    sandbox.run(&args).ok().stdout.lines().map(PathBuf::from).collect()
}

/// Runs a job with nothing but what its file gives it, and checks that it did the work.
fn run_job(words: &[String], folder: &str, environment: Vec<(String, String)>, home: PathBuf) {
    let mut job = Command::new(&words[0]);
    job.args(&words[1..]).current_dir(folder).env_clear().envs(environment);
    Run::of(job, "").ok().says("probe worked: first");
    assert!(home.join("state/probe/first.txt").exists());
}

#[test]
fn systemd_accepts_the_units_and_their_command_does_a_tick() {
    for (home, interval) in HOMES.into_iter().cycle().zip([5, 120, 7, 1440, 60]) {
        let sandbox = probe();
        let files = print(&sandbox, home, "systemd", interval);
        if cfg!(target_os = "linux") {
            sandbox.allow("systemd-analyze");
            let mut verify = sandbox.sealed("systemd-analyze");
            verify.args(["verify", "--man=no"]).args(&files);
            let run = Run::of(verify, "").ok();
            assert!(!run.stderr.contains("siblings-probe"), "{run}");
        }
        let service = sandbox.read(&files[0]).replace("%%", "%");
        let values = |key: &'static str| service.lines().filter_map(move |l| l.strip_prefix(key));
        let words = shlex::split(&values("ExecStart=").next().unwrap().replace("$$", "$"));
        let environment = values("Environment=").map(|value| {
            let pair = shlex::split(value).unwrap().remove(0);
            pair.split_once('=').map(|(key, value)| (key.to_owned(), value.to_owned())).unwrap()
        });
        let folder = values("WorkingDirectory=").next().unwrap();
        run_job(&words.unwrap(), folder, environment.collect(), sandbox.path(home));
        assert!(service.contains("TimeoutStartSec=1080\nSuccessExitStatus=75\n"));
    }
}

#[test]
fn a_plist_parser_accepts_the_agent_and_its_command_does_a_tick() {
    let times = [(5, Some(12)), (120, Some(12)), (7, None)];
    for (home, (interval, times_listed)) in HOMES.into_iter().zip(times) {
        let sandbox = probe();
        let plist = plist::Value::from_file(&print(&sandbox, home, "launchd", interval)[0]);
        let agent = plist.unwrap().into_dictionary().unwrap();
        let text = |value: &plist::Value| value.as_string().unwrap().to_owned();
        let words: Vec<_> =
            agent["ProgramArguments"].as_array().unwrap().iter().map(text).collect();
        let variables = agent["EnvironmentVariables"].as_dictionary().unwrap();
        let environment = variables.iter().map(|(key, value)| (key.clone(), text(value)));
        run_job(
            &words,
            &text(&agent["WorkingDirectory"]),
            environment.collect(),
            sandbox.path(home),
        );

        let calendar = agent.get("StartCalendarInterval").and_then(plist::Value::as_array);
        assert_eq!(calendar.map(Vec::len), times_listed);
        assert_eq!(agent.contains_key("StartInterval"), times_listed.is_none());
    }
}

/// Schedulers that remember only whether the timer is on.
fn with_schedulers() -> Sandbox {
    let sandbox = probe();
    let on = "\"$HOME/timer-on\"";
    let script = |word, start, stop, ask| {
        format!(
            "case ${word} in {start}) touch {on};; {stop}) rm {on};; {ask}) [ -e {on} ] || exit 3;; esac"
        )
    };
    sandbox.script("systemctl", &script(2, "enable", "disable", "is-active"));
    sandbox.script("launchctl", &script(1, "bootstrap", "bootout", "print"));
    sandbox
}

fn files_of_the_user(sandbox: &Sandbox) -> Vec<String> {
    let mut find = Command::new("find");
    find.arg(sandbox.path("user")).args(["-type", "f", "!", "-name", ".gitconfig"]);
    Run::of(find, "").ok().stdout.lines().map(str::to_owned).collect()
}

#[test]
fn install_copies_a_built_binary_and_remove_undoes_it() {
    for (format, unit) in [("systemd", ".service"), ("launchd", ".plist")] {
        let sandbox = with_schedulers();
        for _ in 0..2 {
            sandbox.run(&["timer", "install", "--format", format]).ok().says("every 5 minutes");
        }
        let files = files_of_the_user(&sandbox);
        let copy = files.iter().find(|file| file.contains("/.local/share/siblings/bin/")).unwrap();
        assert!(sandbox.read(files.iter().find(|f| f.ends_with(unit)).unwrap()).contains(copy));
        let mut tick = sandbox.sealed(copy);
        tick.arg("tick");
        Run::of(tick, "").ok().says("probe idle");
        sandbox.run(&["status", "--check"]).ok().says(", active");

        fs::remove_file(sandbox.path("user/timer-on")).unwrap();
        sandbox.run(&["status", "--check"]).exits(1).says("is stopped");
        sandbox.write("user/timer-on", "");

        sandbox.run(&["timer", "remove"]).ok().says("Removed");
        assert_eq!(files_of_the_user(&sandbox), [""; 0]);
        sandbox.run(&["timer", "remove"]).ok().says("No timer is installed");
    }
}

#[test]
fn a_timer_can_be_removed_after_its_state_is_deleted() {
    let sandbox = with_schedulers();
    sandbox.run(&["timer", "install"]).ok();
    fs::remove_dir_all(sandbox.state("")).unwrap();
    sandbox.run(&["timer", "remove"]).ok();
    assert_eq!(files_of_the_user(&sandbox), [""; 0]);
}

#[test]
fn a_scheduler_that_refuses_leaves_nothing_behind() {
    let sandbox = probe();
    sandbox.script("systemctl", "echo Failed to connect to bus >&2; exit 1");
    sandbox.run(&["timer", "install", "--format", "systemd"]).exits(1).says("`probe watch`");
    assert_eq!(files_of_the_user(&sandbox), [""; 0]);
}

#[test]
fn a_timer_that_would_differ_from_the_shell_is_refused_with_the_fix() {
    let sandbox = with_schedulers();
    let install = |variables: &[(&str, &str)]| {
        let mut install = sandbox.command(&["timer", "install"]);
        install.envs(variables.iter().copied());
        Run::of(install, "")
    };
    let variable = [("SIBLINGS_PROBE_TICK_MINUTES", "3")];
    install(&variable).exits(1).says("init --set tick_minutes=3");
    sandbox.run(&["timer", "install", "--set", "tick_minutes=3"]).exits(1).says("from --set");

    sandbox.config("key = \"THE_KEY\"\ntick_minutes = 3");
    install(&[]).exits(1).says("THE_KEY is not set");
    install(&[("THE_KEY", "shell-secret")]).exits(1).says("THE_KEY=… in").says("secrets.env");
    sandbox.secrets("THE_KEY=file-secret");
    let run = install(&[("THE_KEY", "shell-secret")]).exits(1).says("another value");
    assert!(!run.to_string().contains("-secret"));

    // A relative entry finds a program only from the current folder.
    sandbox.config("key = \"THE_KEY\"\ntick_minutes = 3\nstep = \"helper\"");
    fs::create_dir(sandbox.path("tools")).unwrap();
    fs::rename(sandbox.script("helper", "true"), sandbox.path("tools/helper")).unwrap();
    let bin = sandbox.path("bin").display().to_string();
    install(&[("PATH", &format!("tools:{bin}"))]).exits(1).says("by its absolute path");
    assert_eq!(files_of_the_user(&sandbox), [""; 0]);

    let path = format!("{}:{bin}", sandbox.path("tools").display());
    install(&[variable[0], ("THE_KEY", "file-secret"), ("PATH", &path)]).ok();
    let units = files_of_the_user(&sandbox).into_iter().filter(|file| !file.contains("/bin/"));
    let units: String = units.map(|file| sandbox.read(file)).collect();
    assert!(units.contains(&path) && !units.contains("-secret"));
}

#[test]
fn launchd_is_given_time_to_end_the_old_job_and_its_first_tick_is_reported() {
    let sandbox = probe();
    // The old job is seen twice more after `bootout`, and cannot be replaced until it has gone.
    let script = r#"cd; case $1 in
        print) if [ -e new ]; then echo 'last exit code = 78: EX_CONFIG'; else echo >> asked; [ $(wc -l < asked) -le 2 ]; fi;;
        bootstrap) [ $(wc -l < asked) -gt 2 ] && touch new;;
    esac"#;
    sandbox.script("launchctl", script);
    let home = sandbox.path("user/Documents/work");
    let run =
        sandbox.run(&["--home", home.to_str().unwrap(), "timer", "install", "--format", "launchd"]);
    run.ok()
        .says("keeps timers out of")
        .says("exited with 78; see")
        .says("Library/Logs/siblings-probe");
}
