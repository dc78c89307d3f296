//! `roadmap.json`: the list of topics, which the engine and the operator both edit.
//!
//! The file is kept as the JSON that was read, and a change touches only its own keys, so a
//! person's order, spelling, extra keys, indentation and line ends survive.

mod entry;
mod slug;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json, ser::PrettyFormatter};
use substrate::text::{Decoded, TEXT_LIMIT};
use substrate::{Error, Result, Transaction, View, files};

pub use entry::{DEFAULT_PRIORITY, Entry, Status, Tier, WORDS, length, tidy, web_address};
pub use slug::Slug;

pub const FILE: &str = "roadmap.json";
const VERSION: u64 = 1;

pub struct Roadmap {
    path: PathBuf,
    bytes: Option<Vec<u8>>,
    decoded: Decoded,
    root: Value,
    /// Each readable entry, with its place in the file's list.
    entries: Vec<(usize, Entry)>,
    /// One line for each entry that is skipped.
    pub problems: Vec<String>,
}

impl Roadmap {
    /// Call this inside `update` when the result is to be saved.
    pub fn load(cx: &View) -> Result<Self> {
        let path = cx.dir().join(FILE);
        Self::parse(&path, files::read_if_present(&path, TEXT_LIMIT)?)
    }

    fn parse(path: &Path, bytes: Option<Vec<u8>>) -> Result<Self> {
        let refuse = |cause: String| Error::attention(format!("{} {cause}", path.display()));
        let decoded = bytes
            .as_deref()
            .map(|bytes| files::decode_file(path, bytes))
            .transpose()?
            .unwrap_or_default();
        let mut root = match &bytes {
            None => json!({ "version": VERSION, "topics": [] }),
            Some(_) => serde_json::from_str(&decoded.text).map_err(|cause| {
                refuse(format!("is not valid JSON: {cause}")).hint("it was left untouched; correct that place (JSON has straight quotes, and no comments or trailing commas)")
            })?,
        };
        if let Some(version) = field(&mut root, "version")
            .filter(|version| !matches!(version.to_string().trim_matches('"'), "1" | "1.0"))
        {
            return Err(refuse(format!(
                "has format version {version}, and this program reads version {VERSION}"
            ))
            .hint("it was left untouched; upgrade this program"));
        }
        let listed = topics(&mut root).ok_or_else(|| {
            refuse("has no list of topics".to_owned())
                .hint(r#"give it the form {"version": 1, "topics": [{"title": "…"}]}"#)
        })?;
        let (mut entries, mut problems, mut slugs) = (Vec::new(), Vec::new(), HashSet::new());
        for (index, value) in listed.iter().enumerate() {
            let fresh = Entry::read(value).and_then(|entry| {
                let is_new = slugs.insert(entry.slug.clone());
                if is_new { Ok(entry) } else { Err(entry::EntryError::Repeated(entry.slug)) }
            });
            match fresh {
                Ok(entry) => entries.push((index, entry)),
                Err(cause) => {
                    problems.push(format!("topic {} of {FILE} is skipped: {cause}", index + 1))
                }
            }
        }
        Ok(Self { path: path.to_owned(), bytes, decoded, root, entries, problems })
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().map(|(_, entry)| entry)
    }

    /// Those with this status, in the order of work: tier, then priority, then age.
    pub fn queue(&self, status: Status) -> Vec<&Entry> {
        let mut queue: Vec<&Entry> =
            self.entries().filter(|entry| entry.status == status).collect();
        queue.sort_by_key(|entry| (entry.tier, entry.priority, entry.added.is_none(), entry.added));
        queue
    }

    pub fn get(&self, slug: &Slug) -> Option<&Entry> {
        self.entries().find(|entry| entry.slug == *slug)
    }

    /// The entry that the operator named, by slug or by title.
    pub fn require(&self, name: &str) -> Result<&Entry> {
        let slug = name.parse().unwrap_or_else(|_| Slug::from_title(name));
        self.get(&slug).ok_or_else(|| {
            let known = self.entries().map(|entry| entry.slug.as_str());
            let nearest = substrate::text::nearest(slug.as_str(), known);
            let error = Error::usage(format!("the roadmap has no topic `{name}`"));
            match nearest {
                Some(nearest) => error.hint(format!("did you mean `{nearest}`?")),
                None => error.hint("list the topics with `research roadmap`"),
            }
        })
    }

    pub fn push(&mut self, entry: Entry) {
        if let Some(listed) = topics(&mut self.root) {
            listed.push(json!(entry));
            self.entries.push((listed.len() - 1, entry));
        }
    }

    /// Changes one entry, writing only the keys that differ.
    pub fn change(&mut self, slug: &Slug, change: impl FnOnce(&mut Entry)) {
        let Some((index, entry)) = self.entries.iter_mut().find(|(_, entry)| entry.slug == *slug)
        else {
            return;
        };
        let before = json!(entry);
        change(entry);
        let after = json!(entry);
        let Some(stored) =
            topics(&mut self.root).and_then(|listed| listed.get_mut(*index)?.as_object_mut())
        else {
            return;
        };
        let keys = [&before, &after]
            .into_iter()
            .filter_map(Value::as_object)
            .flat_map(|fields| fields.keys());
        // The slug is pinned, so that rewording the title later does not orphan the paper.
        for key in keys.filter(|key| before.get(key) != after.get(key) || *key == "slug") {
            let name = stored.keys().find(|name| is_key(name, key)).unwrap_or(key).clone();
            match after.get(key) {
                Some(value) => stored.insert(name, value.clone()),
                None => stored.shift_remove(&name),
            };
        }
    }

    /// Refused, with the rest of the change, if the file was edited since it was read.
    pub fn save(&self, tx: &mut Transaction) -> Result<()> {
        tx.replace(&self.path, self.bytes.as_deref(), self.to_bytes()?);
        Ok(())
    }

    fn to_bytes(&self) -> Result<Vec<u8>> {
        let indents = self
            .decoded
            .text
            .lines()
            .map(|line| &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]);
        let indent = indents.into_iter().find(|indent| !indent.is_empty()).unwrap_or("  ");
        let mut json = Vec::new();
        let mut writer = serde_json::Serializer::with_formatter(
            &mut json,
            PrettyFormatter::with_indent(indent.as_bytes()),
        );
        self.root
            .serialize(&mut writer)
            .map_err(|cause| Error::io("write", &self.path, cause.into()))?;
        Ok(self.decoded.form.encode(&format!("{}\n", String::from_utf8_lossy(&json))))
    }
}

/// The file is an object with `topics`, or just the list.
fn topics(root: &mut Value) -> Option<&mut Vec<Value>> {
    if root.is_array() { root } else { field(root, "topics")? }.as_array_mut()
}

fn field<'a>(object: &'a mut Value, key: &str) -> Option<&'a mut Value> {
    object.as_object_mut()?.iter_mut().find(|(name, _)| is_key(name, key)).map(|(_, value)| value)
}

fn is_key(typed: &str, key: &str) -> bool {
    typed.trim().replace(['-', ' '], "_").eq_ignore_ascii_case(key)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Roadmap> {
        Roadmap::parse(Path::new(FILE), Some(text.into()))
    }

    #[test]
    fn the_order_is_tier_then_priority_then_age() {
        let roadmap = parse(
            r#"[{"title": "undated"}, {"title": "new", "added": "2026-02-01"}, {"title": "old", "added": "1 January 2026"},
                {"title": "urgent", "priority": "9"}, {"title": "best", "tier": "s", "priority": 500.0},
                {"title": "done", "tier": "S", "status": "Shipped"}]"#,
        );
        let roadmap = roadmap.unwrap();
        let titles: Vec<_> =
            roadmap.queue(Status::Backlog).iter().map(|entry| &entry.title).collect();
        assert_eq!(titles, ["best", "urgent", "old", "new", "undated"]);
    }

    #[test]
    fn a_change_keeps_what_a_person_wrote() {
        let typed = "\u{feff}{\r\n\t\"Topics\": [\r\n\t\t{\r\n\t\t\t\"Title\": \"Tides\",\r\n\t\t\t\"STATUS\": \"backlog\",\r\n\t\t\t\"mine\": \"é\"\r\n\t\t},\r\n\t\t7\r\n\t]\r\n}\r\n";
        let mut roadmap = parse(typed).unwrap();
        roadmap.change(&"tides".parse().unwrap(), |entry| entry.status = Status::Rejected);
        let expected = typed
            .replace("backlog", "rejected")
            .replace("\"é\"", "\"é\",\r\n\t\t\t\"slug\": \"tides\"");
        assert_eq!(String::from_utf8(roadmap.to_bytes().unwrap()).unwrap(), expected);
    }

    #[test]
    fn a_bad_entry_is_named_and_the_others_stand() {
        let cases = [
            (r#"{"slug": "x"}"#, "has no `title`"),
            (r#"{"title": "x", "tier": "Z"}"#, "not one of S, A, B, C"),
            (r#"{"title": "x", "staus": "rejected"}"#, "slip for `status`"),
            (r#"{"title": "x", "slug": "../x"}"#, "not a slug"),
            (r#"{"title": "x", "added": "01/02/2026"}"#, "not a date"),
            (r#"{"title": "Good!"}"#, "an earlier topic has the slug `good`"),
        ];
        for (entry, cause) in cases {
            let roadmap = parse(&format!(r#"[{{"title": "good"}}, {entry}]"#)).unwrap();
            assert_eq!(roadmap.entries().count(), 1);
            assert!(
                roadmap.problems[0].starts_with("topic 2 ") && roadmap.problems[0].contains(cause),
                "{:?}",
                roadmap.problems
            );
        }
    }

    #[test]
    fn a_damaged_or_newer_file_is_refused() {
        for (text, cause) in [
            ("", "not valid JSON"),
            ("[{},\n]", "line 2"),
            ("{}", "no list"),
            (r#"{"version": 2}"#, "version 2"),
        ] {
            let error = parse(text).err().unwrap();
            assert!(error.message().contains(cause), "{error}");
        }
    }
}
