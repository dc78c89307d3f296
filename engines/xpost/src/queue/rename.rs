//! Carrying a paper's posts, with all that a person has put into them, over to its new name.

use substrate::{Result, papers};

use super::files::PostFile;
use super::undo::Undo;
use super::{Change, Delivery, Entry, Record};
use crate::events::EventKind;
use crate::network::replace_links;
use crate::paths;

impl Change<'_> {
    /// Moves the queued posts of the paper `old` to `paper`, which inherits its history. The old
    /// records stay, since public posts still have the old link.
    pub fn rename(&mut self, old: &str, paper: &papers::Entry) -> Result<()> {
        let new = &paper.slug;
        let new_id = |id: &str| id.replacen(old, new, 1);
        let renamed =
            |entry: &Entry| Entry { id: new_id(&entry.id), slug: new.clone(), ..entry.clone() };
        let inherited = |record: &Record| Record {
            finding_of: record.finding_of.as_ref().map(|_| new.clone()),
            kept: record.kept.as_deref().map(|entry| renamed(entry).into()),
            ..record.clone()
        };
        let xpost = self.xpost;
        let relinked = |mut file: PostFile| {
            file.relink(xpost.link_to(old, old), xpost.link(paper));
            file
        };

        self.history.posts.remove(new);
        let records =
            self.history.of_paper(old).map(|(id, record)| (id.clone(), inherited(record)));
        for (id, record) in records.collect::<Vec<_>>() {
            if let Ok(file) = self.post(&id) {
                self.save_post(&new_id(&id), &if record.is_out() { file } else { relinked(file) })?;
            }
            let was = format!("it is {id} renamed, which was {}", record.describe());
            self.log(EventKind::Inherited, &new_id(&id), was);
            self.history.posts.insert(new_id(&id), record);
        }
        for entry in self.queue.of_paper(old).cloned().collect::<Vec<_>>() {
            let (id, before) = (&entry.id, self.post(&entry.id)?);
            // What is going out keeps the text by which it will be recognised.
            let file = if entry.is_unsent() { relinked(before.clone()) } else { before.clone() };
            let mut moved = renamed(&entry);
            moved.revision += u32::from(file.post != before.post);
            if moved.filed().is_some() {
                moved.delivery = Delivery::None;
                self.tx.remove(paths::outbox(id));
            }
            if let Some(unfinished) = self.tx.read(paths::editing(id))? {
                self.tx.remove(paths::editing(id));
                self.tx.write(paths::editing(&moved.id), unfinished);
            }
            self.drop_text(id)?;
            self.save_post(&moved.id, &file)?;
            self.log(
                EventKind::Renamed,
                &moved.id,
                format!("it was {id}, and keeps its text and time"),
            );
            *self.entry(id)? = moved;
        }
        for sent in &mut self.queue.recent {
            if self.queue.posts.iter().any(|entry| entry.id == new_id(&sent.id)) {
                sent.id = new_id(&sent.id);
            }
        }
        if self.history.closed.contains(old) {
            self.history.closed.insert(new.clone());
        }
        if let Some(backlog) = self.history.backlog.as_mut().filter(|all| all.contains(old)) {
            backlog.insert(new.clone());
        }

        let mut undo: Undo = self.tx.load()?;
        let earlier = undo.commands.iter_mut().flat_map(|command| &mut command.posts);
        for was in earlier.filter(|was| was.slug == old) {
            (was.id, was.slug) = (new_id(&was.id), new.clone());
            was.entry = was.entry.as_ref().map(renamed);
            was.record = was.record.as_ref().map(inherited);
            was.text = was.text.take().map(relinked);
        }
        if !undo.commands.is_empty() {
            self.tx.save(&undo)?;
        }
        self.remember(paper)
    }
}

impl PostFile {
    /// Puts the address `new` in place of the paper's old one, which is `assumed` if none is stored.
    pub fn relink(&mut self, assumed: Option<String>, new: Option<String>) {
        let (Some(old), Some(new)) = (self.link.clone().or(assumed), new) else { return };
        for part in &mut self.post.parts {
            *part = replace_links(part, |link| if link == old { new.clone() } else { link.into() });
        }
        self.link = Some(new);
    }
}
