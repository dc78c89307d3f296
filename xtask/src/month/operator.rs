//! The person. On each visit they decide what is theirs to decide, and leave some new work.
//! They never mend anything: no `retry`, `resume` or `run`.

use std::fs;

use substrate::{
    Stamp, pattern,
    testing::{Repo, Run},
};

use super::{DAY, ENGINES, HOUR, Life, world::town};

pub const KEEP_CALLS_DAYS: u32 = 5;
pub const STORIES: [&str; 2] = ["saga", "fable"];
pub const CONTESTS: [&str; 2] = ["ferry", "tug"];
/// For each version of a loop's brief.
pub const ROUNDS: usize = 3;

/// What they have asked for, by town, which is what the month must produce.
#[derive(Default)]
pub struct Operator {
    pub topics: Vec<String>,
    pub trends: Vec<String>,
    /// The feed's stories, which may go stale unread.
    pub news: Vec<String>,
    pub reviews: Vec<String>,
    /// With the story or the loop that each is for.
    pub scenes: Vec<(&'static str, String)>,
    pub briefs: Vec<(&'static str, String)>,
    /// The texts that they have pasted from the outbox.
    pub pasted: Vec<String>,
    /// Reviews that have no plan yet, because the model was away.
    unplanned: Vec<String>,
    /// The notes of a topic, which they will bring on their next visit.
    late_notes: Vec<(String, String)>,
    towns: usize,
    next_visit: Stamp,
    /// How far apart their visits are, in hours.
    absence: std::ops::Range<u32>,
}

impl Operator {
    pub fn new(now: Stamp, days: u32) -> Self {
        let absence = if days < 10 { 18..30 } else { 8..60 };
        Self { next_visit: now, absence, ..Self::default() }
    }

    pub fn is_due(&self, now: Stamp) -> bool {
        self.next_visit <= now
    }

    fn new_town(&mut self) -> String {
        self.towns += 1;
        town(self.towns - 1)
    }
}

pub fn set_up(life: &mut Life) {
    let (home, url) = (life.home(), life.world.url());
    let site = home.repo("site");
    let remote = site.add_remote("remote.git");
    home.allow("ffmpeg");
    home.allow("ffprobe");
    home.write("home/beep.wav", beep());
    // Like some mailers, it sends in the background.
    home.script("tell", "text=$(cat); echo \"$text\" >> told.txt &");
    for folder in ["notes", "home/vault", "home/library"] {
        fs::create_dir(home.path(folder)).unwrap();
    }
    for engine in ENGINES {
        let own = match engine {
            "research" => {
                site.setting() + "push = true\nrequire_approval = true\nsources.folder = '../notes'"
            }
            "xpost" => site.setting() + "require_approval = true",
            "reel" => format!(
                "repo = '{}'\nvoice = 'command:cat beep.wav'\nlibrary = 'library'",
                remote.url()
            ),
            "soma" => format!("vault = 'vault'\nfeeds = ['{url}/feed']\nretry_wait_seconds = 0"),
            _ => String::new(),
        };
        life.of(engine).config(format!(
            "model = 'openai:{engine}'\nmodel_url = '{url}/v1'\ncontext_tokens = 100000\n\
             keep_calls_days = {KEEP_CALLS_DAYS}\non_attention = 'tell'\n{own}\n"
        ));
    }
    for story in STORIES {
        life.of("mob").run(&["new", story]).ok();
        home.write(format!("{story}/canon/story-concept.md"), "# Concept\n\nA town has a bell.\n");
    }
    for contest in CONTESTS {
        life.of("loop").run(&["new", contest, "--yes"]).ok();
        let rules = format!("max_rounds = {ROUNDS}\ncreator_every_minutes = 360\n");
        home.write(format!("{contest}/loop.toml"), rules);
        home.write(format!("{contest}/criteria.md"), "Short names score higher.\n");
    }
}

/// A fifth of a second of sound. As the voice's reading of any sentence, it keeps the videos short.
fn beep() -> Vec<u8> {
    let samples: Vec<u8> =
        (0..3_200).flat_map(|n| [0, if n % 80 < 40 { 20 } else { 236 }]).collect();
    let size = |more: usize| ((samples.len() + more) as u32).to_le_bytes();
    // Mono, 16 bits, 16 kHz.
    let format = b"WAVEfmt \x10\0\0\0\x01\0\x01\0\x80\x3e\0\0\0\x7d\0\0\x02\0\x10\0data";
    [&b"RIFF"[..], &size(36), format, &size(0), &samples].concat()
}

pub fn visit(life: &mut Life) {
    let is_first = life.operator.towns == 0;
    attend(life);
    for engine in ENGINES {
        if is_first || life.rng.u32(..100) < 70 {
            give_work(life, engine);
        }
    }
    let away = HOUR * life.rng.u32(life.operator.absence.clone());
    life.operator.next_visit = life.now().plus(away.min(3 * DAY));
}

/// `xpost` and `reel` get theirs from `research`.
pub fn give_work(life: &mut Life, engine: &str) {
    match engine {
        "research" => add_topic(life),
        "soma" => add_trend(life),
        "sota" => add_review(life),
        "mob" => STORIES.into_iter().for_each(|story| add_scene(life, story)),
        "loop" => CONTESTS.into_iter().for_each(|contest| edit_brief(life, contest)),
        _ => {}
    }
}

/// Runs the approvals and sessions that each `status` names, and tells whether there were none.
pub fn attend(life: &mut Life) -> bool {
    let mut is_content = life.operator.unplanned.is_empty();
    plan_reviews(life);
    for (path, text) in std::mem::take(&mut life.operator.late_notes) {
        life.home().write(path, text);
        is_content = false;
    }
    for engine in ENGINES {
        let sandbox = life.of(engine);
        let status = sandbox.run(&["status", "--json"]).ok().json();
        for need in status["attention"].as_array().unwrap().iter().filter(|n| n["fault"] == false) {
            let named = pattern!(r"`\w+ ((?:--project '.+' )?(?:approve|session)\b[^`]*)`");
            let Some(words) = named.captures(need["detail"].as_str().unwrap()) else { continue };
            let mut command = sandbox.sealed("sh");
            let line = format!("\"$0\" --now {} {}", sandbox.now(), &words[1]);
            command.args(["-c", &line]).arg(sandbox.command(&[]).get_program());
            if engine == "mob" {
                command.current_dir(sandbox.path(need["subject"].as_str().unwrap()));
            }
            let run = Run::of(command, "accept\naccept\ncommit\n");
            assert!(matches!(run.code, Some(0 | 1 | 75)), "{need}: {run}");
            is_content = false;
        }
    }
    paste_posts(life) && is_content
}

/// Tells whether the queue was empty.
fn paste_posts(life: &mut Life) -> bool {
    let queue = life.of("xpost").run(&["queue", "--json"]).ok().json();
    let queue = queue.as_array().unwrap();
    for post in queue.iter().filter(|post| post["status"] == "due") {
        let (xpost, slug) = (life.of("xpost"), post["slug"].as_str().unwrap());
        let text = xpost.read(xpost.state(format!("outbox/{slug}.txt")));
        xpost.run(&["done", slug]).ok();
        life.operator.pasted.push(text);
    }
    queue.is_empty()
}

fn add_topic(life: &mut Life) {
    let town = life.operator.new_town();
    let n = life.operator.towns + 20;
    let notes = [
        format!(
            "The tide in the harbour of {town} rises by about {n} feet on a calm day in spring.\n\nA gauge on the pier at {town} has logged each high water since the year 19{n}."
        ),
        format!(
            "Storms shut the harbour of {town} on {n} days of the year, most of them in winter.\n\nThe sea wall of {town} was raised by {n} inches after the flood that broke its gate."
        ),
        format!(
            "Boats land {n} tons of fish in the harbour of {town} in each week of the season.\n\nThe ferry from {town} takes {n} minutes to reach the far shore when the wind is fair."
        ),
    ];
    for (subject, text) in ["tides", "storms", "trade"].into_iter().zip(notes) {
        let (path, text) =
            (format!("notes/{town}-{subject}.md"), format!("# {town} {subject}\n\n{text}\n"));
        if life.operator.topics.len() % 4 == 1 {
            life.operator.late_notes.push((path, text));
        } else {
            life.home().write(path, text);
        }
    }
    life.of("research").run(&["add", &town]).ok();
    life.operator.topics.push(town);
}

fn add_trend(life: &mut Life) {
    let town = life.operator.new_town();
    if life.rng.u32(..3) == 0 && !life.operator.trends.is_empty() {
        life.world.announce(&town, life.now());
        return life.operator.news.push(town);
    }
    life.of("soma").run(&["add", &format!("{town} Harbour Board cuts ferry fares by 12%")]).ok();
    life.operator.trends.push(town);
}

fn add_review(life: &mut Life) {
    let town = life.operator.new_town();
    for author in ["Adler", "Holmes", "Watson"] {
        let front = format!("title: {author} on {town}\nauthor: Jo {author}\npublished_date: 2020");
        let body = format!("{town} keeps a record. Observers check the tide in each season.");
        life.home()
            .write(format!("thesis/{town}/{author}.md"), format!("---\n{front}\n---\n\n{body}\n"));
    }
    life.operator.reviews.push(town.clone());
    life.operator.unplanned.push(town);
    if plan_reviews(life) && life.rng.bool() {
        life.of("sota")
            .run(&["approve", &life.operator.reviews.last().unwrap().to_lowercase()])
            .ok();
    }
}

/// Tells whether all have a plan now.
fn plan_reviews(life: &mut Life) -> bool {
    let mut unplanned = std::mem::take(&mut life.operator.unplanned);
    unplanned.retain(|town| {
        let corpus = format!("thesis/{town}");
        let run = life.of("sota").run(&["plan", town, "--corpus", &corpus, "--out", "thesis/sota"]);
        run.code == Some(75) || run.ok().code.is_none()
    });
    life.operator.unplanned = unplanned;
    life.operator.unplanned.is_empty()
}

/// The next scene, once the last has had its review.
fn add_scene(life: &mut Life, story: &'static str) {
    let written = life.operator.scenes.iter().filter(|(of, _)| *of == story).count();
    if traces(life, story) < written {
        return;
    }
    let (town, number) = (life.operator.new_town(), (written + 1).to_string());
    let text = format!("Odile rowed to {town} at dawn.\n\nThe bell rang twice.\n");
    life.home().write(scene_path(story, written + 1), text);
    let place = ["--act", "1", "--chapter", "1", "--scene", &number];
    life.of("mob").run(&[&["--story", story, "goto", "L5"][..], &place].concat()).ok();
    life.operator.scenes.push((story, town));
}

pub fn scene_path(story: &str, number: usize) -> String {
    format!("{story}/canon/acts/act-1/ch1/sc{number}-draft.md")
}

pub fn traces(life: &Life, story: &str) -> usize {
    let files = fs::read_dir(life.home().path(story).join("traces")).into_iter().flatten();
    files.filter(|file| file.as_ref().unwrap().path().to_string_lossy().ends_with(".json")).count()
}

/// A new brief, once the loop has done with the last.
fn edit_brief(life: &mut Life, contest: &'static str) {
    let is_new = life.operator.briefs.iter().all(|(of, _)| *of != contest);
    let state = life.of("loop").run(&["--project", contest, "show-state", "--json"]).ok().json();
    if !is_new && (state["rounds"] != ROUNDS || state["counts"]["pending"] != 0) {
        return;
    }
    let town = life.operator.new_town();
    life.home()
        .write(format!("{contest}/input.md"), format!("Name the new {contest} of {town}.\n"));
    if is_new {
        life.of("loop").run(&["--project", contest, "selftest"]).ok();
    }
    life.operator.briefs.push((contest, town));
}

pub fn remote(life: &Life) -> Repo {
    Repo::at(life.home(), "remote.git")
}
