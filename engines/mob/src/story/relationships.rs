//! `canon/relationships.yaml`: read in its strict and its loose dialect, written in the strict.

use std::{collections::HashMap, fmt, ops::RangeInclusive};

use serde::{Deserialize, Serialize};
use serde_json::json;
use substrate::{
    Result,
    text::yaml::{Fault, Node, Value},
};

use super::{File, Story, position::Moment, slug, yaml::Shaped, yaml_edits::Edit};

pub const FILE: &str = "canon/relationships.yaml";

#[derive(Debug, Clone)]
pub struct Relationships {
    pub file: File,
    /// Empty if the file has none, and then any verb will do.
    pub verbs: Vec<String>,
    pub entities: Vec<Entity>,
    pub rows: Vec<Row>,
    /// Places in `entities`, by the slug of each id and name.
    named: HashMap<String, usize>,
    /// Places in `rows`, by id in lower case.
    numbered: HashMap<String, usize>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entity {
    pub id: String,
    pub kind: String,
    /// The label, then the aliases.
    pub names: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Row {
    pub id: Option<String>,
    pub from: String,
    pub to: String,
    pub rel: String,
    pub context: String,
    pub valid_from: Option<Moment>,
    pub valid_to: Option<Moment>,
    pub confidence: Option<String>,
    pub source: Option<String>,
    pub supersedes: Option<String>,
    pub superseded_by: Option<String>,
    #[serde(skip)]
    pub lines: RangeInclusive<usize>,
}

/// A row that is not in the file yet. Its ends are added as entities if they are new.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NewRow {
    pub from: Entity,
    pub to: Entity,
    pub rel: String,
    pub context: String,
    pub valid_from: Moment,
    pub confidence: Confidence,
    pub source: String,
    /// The id of the row that this one ends.
    pub supersedes: Option<String>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Confidence {
    High,
    Medium,
    Low,
}

impl Relationships {
    pub fn read(story: &Story) -> Result<Self> {
        let file = story.file(FILE)?;
        file.yaml(|root| {
            let items = match root.get("relationships") {
                Some(Node { value: Value::List(items), .. }) => &items[..],
                Some(other) if !other.texts().is_empty() => {
                    return Err(
                        other.fault("`relationships` is not a list", "begin each item with `- `")
                    );
                }
                _ => &[],
            };
            let (mut rows, mut numbered) = (Vec::<Row>::new(), HashMap::new());
            for node in items {
                let new = row(node)?;
                let id = new.id.as_ref().map(|id| id.to_ascii_lowercase());
                if let Some(first) = id.and_then(|id| numbered.insert(id, rows.len())) {
                    let cause =
                        format!("the row on line {} has this id too", rows[first].lines.start());
                    return Err(node.fault(cause, "give each row an id of its own"));
                }
                rows.push(new);
            }
            let entities: Vec<_> =
                root.section("entities")?.entries().map(|(id, _, node)| entity(id, node)).collect();
            // The last to be inserted wins: an id before a name, and an earlier entity.
            let all = entities.iter().enumerate().rev();
            let names = all.clone().flat_map(|(at, e)| e.names.iter().map(move |n| (slug(n), at)));
            let named = names.chain(all.map(|(at, entity)| (slug(&entity.id), at))).collect();
            let verbs = root.get("rel_vocabulary").map(Node::texts).unwrap_or_default();
            Ok(Self { file: file.clone(), verbs, entities, rows, named, numbered })
        })
    }

    /// By id, else by label or alias.
    pub fn entity(&self, name: &str) -> Option<&Entity> {
        self.entities.get(*self.named.get(&slug(name))?)
    }

    pub fn row(&self, id: &str) -> Option<&Row> {
        self.rows.get(*self.numbered.get(&id.to_ascii_lowercase())?)
    }

    /// A verb as the vocabulary spells it, if it is allowed.
    pub fn verb(&self, verb: &str) -> Option<String> {
        let free = || {
            (self.verbs.is_empty() && !slug(verb).is_empty()).then(|| slug(verb).replace('-', "_"))
        };
        self.verbs.iter().find(|known| slug(known) == slug(verb)).cloned().or_else(free)
    }

    /// Whether a row that says the same holds where `new` begins.
    pub fn has(&self, new: &NewRow) -> bool {
        let is = |end: &str, entity: &Entity| self.entity(end).map_or(end, |e| &e.id) == entity.id;
        self.rows.iter().any(|row| {
            is(&row.from, &new.from)
                && is(&row.to, &new.to)
                && slug(&row.rel) == slug(&new.rel)
                && row.holds_at(new.valid_from)
        })
    }

    /// The id that [`Self::with`] gives the new row at `index`.
    pub fn new_id(&self, index: usize) -> String {
        let number = |row: &Row| row.id.as_ref()?.rsplit('_').next()?.parse::<u32>().ok();
        let last = self.rows.iter().filter_map(number).max().unwrap_or(0);
        format!("rel_{:03}", (last as usize + 1).saturating_add(index))
    }

    /// The file's text with these entities and rows added, and the rows they supersede ended.
    pub fn with(&self, cast: &[(Entity, Moment)], rows: &[NewRow]) -> Result<String> {
        let ends =
            rows.iter().flat_map(|row| [(&row.from, row.valid_from), (&row.to, row.valid_from)]);
        let (mut edits, mut added) = (Vec::new(), std::collections::HashSet::new());
        for (entity, introduced) in cast.iter().map(|(entity, at)| (entity, *at)).chain(ends) {
            if self.entity(&entity.id).is_none() && added.insert(&entity.id) {
                let fields = json!({ "type": entity.kind, "aliases": entity.names, "introduced": introduced });
                edits.push(Edit::Set(format!("/entities/{}", entity.id), fields));
            }
        }
        let old = self.rows.iter().map(|row| (row.id.clone(), row.valid_from));
        let new =
            rows.iter().enumerate().map(|(n, row)| (Some(self.new_id(n)), Some(row.valid_from)));
        let starts: Vec<_> = old.chain(new).collect();
        let mut endings = Vec::new();
        for (row, id) in rows.iter().zip((0..).map(|n| self.new_id(n))) {
            let mut fields = json!({
                "id": id, "from": row.from.id, "to": row.to.id, "rel": row.rel,
                "context": row.context, "valid_from": row.valid_from,
                "confidence": row.confidence, "source": row.source,
            });
            if let Some(index) =
                starts.iter().position(|(id, _)| id.is_some() && *id == row.supersedes)
            {
                fields["supersedes"] = json!(row.supersedes);
                let end = starts[index].1.max(Some(row.valid_from));
                endings.push(Edit::Set(format!("/relationships/{index}/valid_to"), json!(end)));
                endings.push(Edit::Set(format!("/relationships/{index}/superseded_by"), json!(id)));
            }
            edits.push(Edit::Push("/relationships".into(), fields));
        }
        self.file.edited(&[edits, endings].concat())
    }
}

impl Entity {
    /// Its id is made from the first name.
    pub fn new(kind: &str, names: Vec<String>) -> Self {
        let id = slug(names.first().map_or("", String::as_str)).replace('-', "_");
        Self { id, kind: kind.to_owned(), names }
    }

    pub fn name(&self) -> &str {
        self.names.first().unwrap_or(&self.id)
    }

    pub fn answers_to(&self, name: &str) -> bool {
        let name = slug(name);
        self.names.iter().chain([&self.id]).any(|own| slug(own) == name)
    }
}

impl fmt::Display for NewRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.from.name(), self.rel, self.to.name())
    }
}

impl Row {
    /// The start is inclusive and the end exclusive.
    pub fn holds_at(&self, at: Moment) -> bool {
        self.valid_from.is_none_or(|start| start <= at) && self.valid_to.is_none_or(|end| at < end)
    }
}

fn entity(id: &str, node: &Node) -> Entity {
    let names = ["label", "name", "aliases"].into_iter().filter_map(|key| node.get(key));
    let kind = node.get("type").and_then(Node::text).unwrap_or_default().to_owned();
    Entity { id: id.to_owned(), kind, names: names.flat_map(Node::texts).collect() }
}

fn row(node: &Node) -> Result<Row, Fault> {
    node.map("this relationship")?;
    let needed = |key: &str| {
        node.read(key, "one name")?.ok_or_else(|| {
            node.fault(
                format!("this relationship has no `{key}`"),
                "give it `from`, `to` and `rel`",
            )
        })
    };
    let text = |key| node.get(key).map(|value| value.texts().join(", ")).filter(|t| !t.is_empty());
    let moment = |key| node.read(key, "a position such as Act1/Ch3 or L2/arc");
    Ok(Row {
        id: text("id"),
        from: needed("from")?,
        to: needed("to")?,
        rel: needed("rel")?,
        context: text("context").or_else(|| text("notes")).unwrap_or_default(),
        valid_from: moment("valid_from")?,
        valid_to: moment("valid_to")?,
        confidence: text("confidence"),
        source: text("source"),
        supersedes: text("supersedes"),
        superseded_by: text("superseded_by"),
        lines: node.line..=node.last_line,
    })
}
