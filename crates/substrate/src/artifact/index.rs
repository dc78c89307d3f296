//! The index: what one commit says about its papers and holds, small enough to load every tick.
//!
//! It keeps what was parsed. Whether a paper is held also depends on the time.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::folder::{self, FORMS, PassedOver};
use super::git::{self, Git, Node, NodeKind};
use super::holds::HoldsError;
use super::{Entry, Fingerprint, Hold, Paper, PaperError, PaperSettings, Snapshot, Until, holds};
use crate::Result;
use crate::text::{DecodeError, decode};

/// Raise this whenever the same file would be summarised differently.
const PARSER: u32 = 5;

const COORDINATION: &str = "content/coordination";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Index {
    parser: u32,
    pub commit: String,
    pub folder: String,
    all_forms: bool,
    /// The folder is a file, a symbolic link or a submodule.
    pub folder_is_link: bool,
    /// By slug.
    pub papers: Vec<Row>,
    /// The folder's other files, by name.
    pub passed_over: BTreeMap<String, PassedOver>,
    pub holds: Vec<Hold>,
    /// Why the holds cannot be trusted.
    pub broken_holds: Option<String>,
    /// Those of the paths that holds name which are committed.
    pub present: BTreeSet<String>,
    /// The last Quotables of held papers that have left the branch.
    pub departed: BTreeMap<String, Fingerprint>,
}

/// A paper as it is at any time, and what else its file has to report.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Row {
    pub entry: Entry,
    /// The Unix time of the latest of its dates.
    pub not_before: Option<i64>,
    /// A `date` that could not be read.
    pub odd_date: Option<String>,
    pub unfilled: Vec<usize>,
}

impl Index {
    pub fn is_current(&self, commit: &str, settings: &PaperSettings) -> bool {
        self.reads_alike(settings) && self.commit == commit && self.folder == settings.papers
    }

    fn reads_alike(&self, settings: &PaperSettings) -> bool {
        self.parser == PARSER && self.all_forms == settings.all_paper_forms
    }

    fn paper_path(folder: &str, slug: &str, form: &str) -> String {
        format!("{folder}/{slug}{form}").trim_start_matches('/').to_owned()
    }

    /// Where an engine's holds are.
    pub fn holds_path(engine: &str) -> String {
        format!("{COORDINATION}/{engine}.toml")
    }

    /// The index of a commit, reading only the blobs that this one has not seen.
    pub fn advance(self, at: &Snapshot, settings: &PaperSettings, engine: &str) -> Result<Self> {
        let (git, commit) = (&*at.git, at.commit.as_str());
        let (folder, all_forms) = (settings.papers.as_str(), settings.all_paper_forms);
        let inside = if folder.is_empty() { ".".to_owned() } else { format!("{folder}/") };
        let mut index = Self {
            parser: PARSER,
            commit: commit.into(),
            folder: folder.into(),
            all_forms,
            ..Self::default()
        };
        let nodes = git::files(git, commit, &inside)?;
        if nodes.is_empty() && !folder.is_empty() {
            index.folder_is_link = !git::list(git, commit, &[folder])?.is_empty();
        }
        let (files, passed_over) = folder::sort(&nodes, folder, all_forms);
        index.passed_over = passed_over;

        let seen = if self.reads_alike(settings) { self.papers } else { Vec::new() };
        let mut seen: HashMap<_, _> =
            seen.into_iter().map(|row| (row.entry.path.clone(), row)).collect();
        let mut unseen = BTreeMap::<_, Vec<_>>::new();
        for (slug, node) in files {
            match seen.remove(&node.path).filter(|row| row.entry.blob == node.id) {
                Some(row) => index.papers.push(row),
                None => unseen.entry(node.id.as_str()).or_default().push((slug, node)),
            }
        }
        git::read_blobs(git, &Vec::from_iter(unseen.keys().copied()), |id, blob| {
            for (slug, node) in &unseen[id] {
                let mut row = summarise(slug, blob, all_forms);
                (row.entry.path, row.entry.blob) = (node.path.clone(), node.id.clone());
                index.papers.push(row);
            }
        })?;
        index.papers.sort_by(|a, b| a.entry.slug.cmp(&b.entry.slug));

        if index.papers.iter().any(|row| row.entry.date.is_none()) {
            let mut added = git::dates_added(git, commit, &inside)?;
            for Row { entry, .. } in &mut index.papers {
                entry.date = entry.date.or(added.remove(&entry.path));
            }
        }
        index.read_holds(git, engine)?;
        Ok(index)
    }

    fn read_holds(&mut self, git: &dyn Git, engine: &str) -> Result<()> {
        let wanted = Self::holds_path(engine);
        let nodes = git::list(git, &self.commit, &[COORDINATION, &format!("{COORDINATION}/")])?;
        let relevant =
            |node: &&Node| node.path == COORDINATION || node.path.eq_ignore_ascii_case(&wanted);
        for node in nodes.iter().filter(relevant) {
            let mut read = Err(HoldsError::WrongKind(node.path.clone()));
            if node.kind == NodeKind::File && node.path != COORDINATION {
                git::read_blobs(git, &[&node.id], |_, blob| {
                    read = text(blob).map_err(Into::into).and_then(|text| holds::parse(&text));
                })?;
            }
            match read {
                Ok(holds) => self.holds.extend(holds),
                Err(why) => self.broken_holds = Some(why.to_string()),
            }
        }
        for hold in &self.holds {
            let awaited = match &hold.until {
                Until::Exists(path) => Some(path),
                Until::Time(_) => None,
            };
            for path in awaited.into_iter().chain([&hold.adr]) {
                let spellings: [String; 2] = [path.nfc().collect(), path.nfd().collect()];
                if !self.present.contains(path)
                    && !git::list(git, &self.commit, &[path, &spellings[0], &spellings[1]])?
                        .is_empty()
                {
                    self.present.insert(path.clone());
                }
            }
            if !self.present.contains(&hold.adr) {
                let why =
                    format!("the ADR {} of the hold on {} is not committed", hold.adr, hold.slug);
                self.broken_holds.get_or_insert(why);
            }
            let plain = hold.slug != "*" && !hold.slug.contains(['/', '\0']);
            let paths = FORMS.map(|form| Self::paper_path(&self.folder, &hold.slug, form));
            if plain
                && !self.papers.iter().any(|row| row.entry.slug == hold.slug)
                && let Some(id) =
                    git::last_blob(git, &self.commit, &paths.each_ref().map(String::as_str))?
            {
                git::read_blobs(git, &[&id], |_, blob| {
                    self.departed
                        .insert(hold.slug.clone(), summarise("", blob, true).entry.fingerprint);
                })?;
            }
        }
        Ok(())
    }
}

/// Reads one blob as a paper.
pub(crate) fn load(
    git: &dyn Git,
    slug: &str,
    id: &str,
    all_forms: bool,
) -> Result<Result<Paper, PaperError>> {
    let mut paper = None;
    git::read_blobs(git, &[id], |_, blob| {
        paper = Some(read(blob, all_forms, |text| Paper::parse(slug, text)));
    })?;
    paper.ok_or_else(|| git.missing(id))
}

/// Loose front matter is one of the forms that count only with `all_paper_forms`.
fn read(
    blob: Option<&[u8]>,
    all_forms: bool,
    parse: impl Fn(&str) -> Result<Paper, PaperError>,
) -> Result<Paper, PaperError> {
    let paper = parse(&text(blob)?)?;
    paper
        .front_matter
        .mended
        .clone()
        .filter(|_| !all_forms)
        .map_or(Ok(paper), |why| Err(why.into()))
}

fn text(blob: Option<&[u8]>) -> Result<String, DecodeError> {
    Ok(decode(blob.ok_or(DecodeError::TooLarge)?)?.text)
}

fn summarise(slug: &str, blob: Option<&[u8]>, all_forms: bool) -> Row {
    let paper = match read(blob, all_forms, |text| Paper::skim(slug, text)) {
        _ if slug.contains(|c: char| c.is_control() || c == char::REPLACEMENT_CHARACTER) => {
            Err(PaperError::Name)
        }
        read => read,
    };
    match paper {
        Ok(paper) => Row {
            not_before: paper.not_before(),
            odd_date: paper.front_matter.text("date").filter(|_| paper.date.is_none()),
            entry: Entry::of(&paper),
            unfilled: paper.unfilled,
        },
        Err(why) => Row { entry: Entry::malformed(slug, &why), ..Row::default() },
    }
}
