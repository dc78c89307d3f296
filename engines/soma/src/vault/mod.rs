//! The Obsidian folder: its fixed paths, and writing to it while a person may be editing.

mod house;
mod notes;
mod posted;
pub mod read;
mod rows;

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use substrate::{Context, Error, Event, Result, Transaction, View, files};

use crate::agent::Agent;
use crate::events::EventKind;
pub use house::{House, Niche};
pub use notes::{RunNote, Section};
pub use posted::{Figures, Posted};
pub use rows::{Log, escaped, row};

const RUN_NOTES: &str = "soma/runs";
const TEMP: &str = "temp";

#[derive(Debug, Clone)]
pub struct Vault {
    root: PathBuf,
    /// It is the one in the state folder, which moves with the home.
    is_default: bool,
}

impl Vault {
    pub fn at(cx: &View, setting: Option<&Path>) -> Self {
        Self {
            root: setting.map_or_else(|| cx.dir().join("vault"), Path::to_owned),
            is_default: setting.is_none(),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// What [`Self::at`] needs to find it again.
    pub fn setting(&self) -> Option<PathBuf> {
        (!self.is_default).then(|| self.root.clone())
    }

    /// Makes sure that a run can write all it must, creating and registering a new vault.
    pub fn open(&self, cx: &Context) -> Result<()> {
        self.check(cx)?;
        fs::create_dir_all(&self.root).map_err(|cause| Error::io("create", &self.root, cause))?;
        if self.is_default {
            return Ok(());
        }
        // A known vault that holds nothing is taken for a mount point, so this one must not be bare.
        let notes = self.root.join(RUN_NOTES);
        fs::create_dir_all(&notes).map_err(|cause| Error::io("create", &notes, cause))?;
        cx.register(&self.root).map(drop)
    }

    /// The same checks, with nothing changed.
    pub fn check(&self, cx: &View) -> Result<()> {
        let is_bare =
            fs::read_dir(&self.root).map_or(!self.root.exists(), |mut all| all.next().is_none());
        if !self.is_default && is_bare {
            // An empty vault in the place of an unmounted one would hide every row written to it.
            let was_known = cx.folders()?.contains(&self.root);
            if was_known || !self.root.parent().is_some_and(Path::is_dir) {
                return Err(Error::attention(format!(
                    "the vault {} is missing or empty",
                    self.root.display()
                ))
                .hint("mount it, correct `vault`, or create it with `soma init`"));
            }
        }
        let logs = Log::ALL.map(|log| self.log(log));
        let mut paths =
            [self.root.clone(), self.root.join(RUN_NOTES)].into_iter().chain(logs.clone());
        paths.try_for_each(|path| writable(&path, !logs.contains(&path))).map_err(|error| {
            error
                .context("the vault is not writable")
                .hint("give this user write access, or set `vault` to another folder")
        })
    }

    /// Adds the two system notes, where they are missing.
    pub fn furnish(&self, cx: &Context) -> Result<()> {
        cx.update(|change| {
            for (name, text) in
                house::TEMPLATES.iter().filter(|(name, _)| !self.root.join(name).exists())
            {
                change.replace(self.root.join(name), None, *text);
                change.log(Event::new(EventKind::Created, "", self.root.join(name).display()));
            }
            Ok(())
        })?;
        if self.is_default { Ok(()) } else { cx.register(&self.root).map(drop) }
    }

    /// The note that `typed` names, as `[[name]]` or as a path. `None` if it is ordinary text.
    pub fn note(&self, typed: &str) -> Result<Option<PathBuf>> {
        let missing = || {
            Error::usage(format!("there is no note {typed}, here or in {}", self.root.display()))
                .hint("check its name")
        };
        let link = typed.strip_prefix("[[").and_then(|rest| rest.strip_suffix("]]"));
        if let Some(link) = link.filter(|link| !link.contains("]]")) {
            let name = link.split(['|', '#']).next().unwrap_or(link).trim().to_lowercase();
            let found = self.find(&format!("{}.md", name.trim_end_matches(".md")));
            return found.map(Some).ok_or_else(missing);
        }
        let places =
            [PathBuf::from(typed), self.root.join(typed), self.root.join(format!("{typed}.md"))];
        let is_path = [".md", ".txt"].iter().any(|ending| typed.ends_with(ending))
            && !typed.contains("://")
            && typed
                .split_whitespace()
                .next()
                .is_some_and(|first| first == typed || first.contains('/'));
        match places.into_iter().find(|path| path.is_file()) {
            None if is_path => Err(missing()),
            found => Ok(found),
        }
    }

    /// As Obsidian does: in any letter case, and nearest the root first.
    fn find(&self, lower_name: &str) -> Option<PathBuf> {
        let mut folders = std::collections::VecDeque::from([self.root.clone()]);
        while let Some(folder) = folders.pop_front() {
            let mut entries: Vec<_> =
                fs::read_dir(folder).into_iter().flatten().flatten().collect();
            entries.sort_by_key(fs::DirEntry::file_name);
            for entry in
                entries.iter().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
            {
                let path = entry.path();
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push_back(path);
                } else if Path::new(&substrate::text::fold_lower(&path.to_string_lossy()))
                    .ends_with(substrate::text::fold(lower_name))
                {
                    return Some(path);
                }
            }
        }
        None
    }

    pub fn run_note(&self, id: &str) -> PathBuf {
        self.root.join(RUN_NOTES).join(format!("{id}.md"))
    }

    pub fn temp_note(&self, id: &str, agent: Agent) -> PathBuf {
        self.root.join(TEMP).join(format!("soma-run-{id}-{}.md", agent.role()))
    }

    /// Whether a run with this id, perhaps from another home, has left a note.
    pub fn knows(&self, id: &str) -> bool {
        self.run_note(id).exists() || self.temp_note(id, Agent::Ti).exists()
    }

    pub fn check_temp(&self) -> Result<()> {
        writable(&self.root.join(TEMP), true)
    }

    pub fn write_temp_note(&self, change: &mut Transaction, id: &str, agent: Agent, reply: &str) {
        change.write(
            self.temp_note(id, agent),
            format!("# {agent} Output — soma-run {id}\n\n{reply}"),
        );
    }

    /// The reply in a temp note.
    pub fn read_temp_note(&self, id: &str, agent: Agent) -> Result<Option<String>> {
        let path = self.temp_note(id, agent);
        let text =
            path.is_file().then(|| files::read_text(&path)).transpose()?.map(|file| file.text);
        Ok(text.map(|text| {
            let titled =
                text.trim_start().split_once('\n').filter(|(title, _)| title.contains("soma-run"));
            titled.map_or(text.as_str(), |(_, reply)| reply).trim().to_owned()
        }))
    }

    pub fn remove_temp_notes(&self, change: &mut Transaction, id: &str) -> Result<()> {
        let notes = Agent::ALL.map(|agent| self.temp_note(id, agent));
        if notes.iter().any(|note| note.is_file()) {
            self.check_temp()?;
        }
        notes.iter().filter(|note| note.is_file()).for_each(|note| change.remove(note));
        Ok(())
    }
}

/// Whether `path` can be written, or created. The mode is obeyed even by root, who could ignore it.
fn writable(path: &Path, is_folder: bool) -> Result<()> {
    let Some((nearest, facts)) = path.ancestors().find_map(|at| Some((at, fs::metadata(at).ok()?)))
    else {
        return Ok(());
    };
    let tried = match facts.is_dir() {
        _ if facts.permissions().readonly() => {
            Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"))
        }
        _ if is_folder || nearest != path => tempfile::tempfile_in(nearest),
        _ => fs::OpenOptions::new().append(true).open(path),
    };
    tried.map(drop).map_err(|cause| Error::io("write", nearest, cause))
}
