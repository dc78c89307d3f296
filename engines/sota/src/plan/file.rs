//! The plan file: reading it with a line for every fault, writing it, and changing only part of it.

use std::{collections::BTreeSet, ops::Range};

use substrate::{
    Error, Result, Stamp, files, pattern, quote,
    text::{
        Decoded, fold, front_matter, is_in, one_line,
        yaml::{self, Fault, Node, Value},
        yaml_scalar,
    },
};

use super::{Dimension, Listed, Place, Plan, WORDS, is_language_code};
use crate::{
    paths::{relative, resolve, shown},
    text::{escape, shorten},
    wording,
    work::Work,
};

const FORMAT: u32 = 1;
const DIMENSION_KEYS: &str = "id name axis why terms sources";

/// A plan file as it was on disk at one moment.
pub struct PlanFile {
    pub place: Place,
    pub bytes: Vec<u8>,
    decoded: Decoded,
}

/// One error for all the faults of a plan.
pub fn refuse(place: &Place, faults: &[Fault]) -> Error {
    let path = shown(place.path());
    let line = |Fault { line, cause, fix }: &Fault| format!("{path}, line {line}: {cause}; {fix}");
    let lines: Vec<_> = faults.iter().take(12).map(line).collect();
    Error::attention(lines.join("\n")).about(place.slug()).hint(format!(
        "the plan was left as it is; correct it, then run `sota approve {}`",
        quote(place.slug())
    ))
}

impl PlanFile {
    pub fn read(place: &Place) -> Result<Self> {
        let bytes = files::read_if_present(place.path(), substrate::text::TEXT_LIMIT)?;
        let bytes = bytes.ok_or_else(|| {
            Error::attention(format!("the plan {} is gone", shown(place.path())))
                .hint("restore it, or run `sota plan TOPIC`")
        })?;
        Self::new(place, bytes)
    }

    pub fn new(place: &Place, bytes: Vec<u8>) -> Result<Self> {
        let decoded = files::decode_file(place.path(), &bytes)?;
        Ok(Self { place: place.clone(), bytes, decoded })
    }

    /// The same however an editor saves the same words.
    pub fn digest(&self) -> String {
        digest(&self.decoded.text)
    }

    pub fn plan(&self) -> Result<Plan> {
        let refuse = |faults: &[Fault]| refuse(&self.place, faults);
        let root = self.root().map_err(|fault| refuse(&[fault]))?;
        let mut reader = Reader::default();
        let plan = reader.plan(&self.place, &root, self.closing_line());
        if reader.faults.is_empty() { Ok(plan) } else { Err(refuse(&reader.faults)) }
    }

    fn root(&self) -> Result<Node, Fault> {
        let text = &self.decoded.text;
        let yaml = front_matter::split(text).0.ok_or_else(|| {
            Fault::new(1, "the plan has no front matter", "put it between two lines of `---`")
        })?;
        let above = text.lines().take_while(|line| line.trim().is_empty()).count() + 1;
        yaml::parse(&("\n".repeat(above) + yaml))
    }

    fn closing_line(&self) -> usize {
        let text = &self.decoded.text;
        text[..text.len() - front_matter::split(text).1.len()].lines().count()
    }

    /// The file with other dimensions or another destination. Whatever did not change keeps its
    /// lines, comments included.
    pub fn revised(&self, old: &Plan, new: &Plan, works: &[Work]) -> Result<Self> {
        let mut lines: Vec<_> =
            self.decoded.text.split_inclusive('\n').map(str::to_owned).collect();
        let text_of = |range: &Range<usize>| {
            lines
                .get(range.start.saturating_sub(1)..range.end.saturating_sub(1))
                .unwrap_or(&[])
                .concat()
        };
        let blocks: Vec<_> = old.dimensions.iter().map(|old| text_of(&old.lines)).collect();
        let is_block_list = blocks.iter().all(|block| item_indent(block).is_some());
        let indent = blocks.first().and_then(|block| item_indent(block)).unwrap_or("  ");
        let block = |dimension: &Dimension| {
            let kept = old.dimensions.iter().position(|old| old.lines == dimension.lines);
            match kept.filter(|_| is_block_list) {
                Some(at) => pattern!(r#"(?mi)^([ -]*id *: *)["“]?D\d+["”]?"#)
                    .replace(&blocks[at], format!("${{1}}{}", dimension.id))
                    .into_owned(),
                None => dimension_lines(new, dimension, works, indent),
            }
        };
        let dimensions: String = new.dimensions.iter().map(block).collect();

        let root = self.root().ok();
        let spans = root.as_ref().map(|root| spans(root, self.closing_line())).unwrap_or_default();
        for (key, span) in spans.into_iter().rev() {
            let first_item =
                old.dimensions.first().filter(|_| is_block_list).map(|d| d.lines.start);
            let (start, text) = match (key.as_str(), first_item) {
                ("dimensions", Some(start)) => (start, dimensions.clone()),
                ("dimensions", None) => (span.start, format!("dimensions:\n{dimensions}")),
                ("output_destination", _) if old.destination != new.destination => {
                    (span.start, destination_line(new))
                }
                _ => continue,
            };
            if start <= span.end {
                lines.splice(start - 1..span.end - 1, [text]);
            }
        }
        self.changed(lines.concat(), new)
    }

    /// The file with other sources in its lists. A name that stays keeps its line.
    pub fn with_sources(&self, old: &Plan, new: &Plan, works: &[Work]) -> Result<Self> {
        let root = self.root().unwrap_or_default();
        let mut lines: Vec<_> =
            self.decoded.text.split_inclusive('\n').map(str::to_owned).collect();
        // Each line keeps its place, and may come to hold none or several.
        let relist = |lines: &mut [String], span: Range<usize>, was: &[Listed], now: &[Listed]| {
            let is_item = |name: &Listed| item_indent(&lines[name.line - 1]).is_some();
            if let Some(last) = was.last().filter(|_| was.iter().all(is_item)) {
                let indent = item_indent(&lines[last.line - 1]).unwrap_or_default().to_owned();
                was.iter()
                    .filter(|name| !now.contains(name))
                    .for_each(|n| lines[n.line - 1].clear());
                let added: Vec<_> =
                    now.iter().filter(|name| !was.contains(name)).cloned().collect();
                lines[last.line - 1] += &page_lines(new, &added, works, &indent);
            } else {
                let key = lines[span.start - 1].split(':').next().unwrap_or_default().to_owned();
                let indent = " ".repeat(key.len() - key.trim_start_matches([' ', '-']).len() + 2);
                lines[span.start - 1..span.end - 1].iter_mut().for_each(String::clear);
                lines[span.start - 1] = format!("{key}:\n{}", page_lines(new, now, works, &indent));
            }
        };
        let span_of = |node: &Node, end: usize, key: &str| {
            spans(node, end).into_iter().find(|(name, _)| name == key).map(|(_, span)| span)
        };
        let pages = span_of(&root, self.closing_line(), "corpus_pages");
        if let Some(span) = pages.filter(|_| old.pages != new.pages) {
            relist(&mut lines, span, &old.pages, &new.pages);
        }
        let nodes = root.get("dimensions").map_or(&[][..], Node::items);
        let is_block_list =
            old.dimensions.iter().all(|was| item_indent(&lines[was.lines.start - 1]).is_some());
        for ((was, now), node) in old.dimensions.iter().zip(&new.dimensions).zip(nodes) {
            let own = was.lines.start - 1..was.lines.end - 1;
            let indent = item_indent(&lines[own.start]).unwrap_or("  ").to_owned();
            let is_in_braces = lines[own.start].trim_start_matches([' ', '-']).starts_with('{');
            match span_of(node, was.lines.end, "sources") {
                _ if was.sources == now.sources => {}
                // In brackets, dimensions may share their lines.
                _ if !is_block_list => {
                    let span = span_of(&root, self.closing_line(), "dimensions").unwrap_or(1..1);
                    let all = new.dimensions.iter().map(|d| dimension_lines(new, d, works, "  "));
                    lines[span.start - 1..span.end - 1].iter_mut().for_each(String::clear);
                    lines[span.start - 1] = format!("dimensions:\n{}", all.collect::<String>());
                    break;
                }
                Some(span) if !is_in_braces => relist(&mut lines, span, &was.sources, &now.sources),
                _ => {
                    lines[own.clone()].iter_mut().for_each(String::clear);
                    lines[own.start] = dimension_lines(new, now, works, &indent);
                }
            }
        }
        self.changed(lines.concat(), new)
    }

    /// The file with this text, if that reads back with the lists of `plan`. YAML has layouts, such
    /// as a list that an alias shares, that cannot be changed by the line.
    fn changed(&self, text: String, plan: &Plan) -> Result<Self> {
        let decoded = Decoded { text, ..self.decoded.clone() };
        let file =
            Self { place: self.place.clone(), bytes: decoded.form.encode(&decoded.text), decoded };
        let lists = |plan: &Plan| {
            let names = |list: &Vec<Listed>| list.iter().map(|one| one_line(&one.name)).collect();
            let lists = plan.dimensions.iter().map(|dimension| &dimension.sources);
            lists.chain([&plan.pages]).map(names).collect::<Vec<BTreeSet<_>>>()
        };
        if file.plan().is_ok_and(|read| lists(&read) == lists(plan)) {
            return Ok(file);
        }
        let path = shown(self.place.path());
        Err(Error::attention(format!("the lists of {path} cannot be changed as they are laid out"))
            .hint("the plan was left as it is; give each key and each item a line of its own"))
    }
}

/// The spaces before the dash, if the text opens an item of a list.
fn item_indent(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(' ');
    rest.starts_with("- ").then(|| &text[..text.len() - rest.len()])
}

pub fn digest(text: &str) -> String {
    files::digest(text.lines().map(fold).collect::<Vec<_>>().join("\n").trim())
}

/// The lines of each key of a map, which ends above the line `end`.
fn spans(map: &Node, end: usize) -> Vec<(String, Range<usize>)> {
    let ends = map.entries().skip(1).map(|(_, line, _)| line).chain([end]);
    map.entries().zip(ends).map(|((key, line, _), end)| (key.to_lowercase(), line..end)).collect()
}

#[derive(Default)]
struct Reader {
    faults: Vec<Fault>,
}

impl Reader {
    fn plan(&mut self, place: &Place, root: &Node, closing_line: usize) -> Plan {
        if let Some(format) = root.get("format").filter(|n| n.text() != Some(&FORMAT.to_string())) {
            let cause = format!("this program reads plans of format {FORMAT} only");
            self.faults.push(Fault::new(format.line, cause, "upgrade it"));
        }
        self.faults.extend(root.repeated_keys());
        let topic = self.required(root, "topic", "the plan");
        let language = self.required(root, "language", "the plan");
        if let Some(node) =
            root.get("language").filter(|_| !language.is_empty() && !is_language_code(&language))
        {
            let cause = format!("`{language}` is not a language code");
            self.faults.push(Fault::new(node.line, cause, "write one such as `en` or `es`"));
        }
        // People also write paths from the project's folder, one level above the plan.
        let project = place.folder().parent().unwrap_or(place.folder());
        let from_here = |name: &str| {
            let (near, far) = (resolve(place.folder(), name), resolve(project, name));
            let repeats_folder = far.starts_with(place.folder())
                && !near.parent().is_some_and(|dir| dir != place.folder() && dir.is_dir());
            let is_far = !name.starts_with("..") && (far.is_dir() || repeats_folder);
            if is_far && !near.exists() { far } else { near }
        };
        let dirs = self.names(root.get("corpus_dir"));
        if dirs.is_empty() {
            self.required(root, "corpus_dir", "the plan");
        }
        for dir in dirs.iter().filter(|dir| !from_here(&dir.name).is_dir()) {
            let cause =
                format!("the corpus folder {} is not there", from_here(&dir.name).display());
            self.faults.push(Fault::new(dir.line, cause, "correct it, or mount its disk"));
        }
        let span = spans(root, closing_line).into_iter().find(|(key, _)| key == "dimensions");
        let items = root.get("dimensions").map_or(&[][..], Node::items);
        let ends = items.iter().skip(1).map(|item| item.line).chain(span.map(|(_, span)| span.end));
        let dimensions =
            items.iter().zip(ends).map(|(item, end)| self.dimension(item, end)).collect();
        if root.get("dimensions").is_none() {
            self.required(root, "dimensions", "the plan");
        }
        let destination = from_here(&self.required(root, "output_destination", "the plan"));
        let is_file = destination.extension().is_some_and(|e| e == "md" || e == "qmd");
        let usual = place.beside("md");
        let words = root.get("words").and_then(|node| {
            let words = node.text().and_then(|text| text.replace([',', '_'], "").parse().ok());
            let words = words.filter(|words| WORDS.contains(words));
            let fix = format!("write a number from {} to {}", WORDS.start(), WORDS.end());
            self.faults.extend(words.is_none().then(|| node.fault("`words` is no length", fix)));
            words
        });
        let bib = |name: &str| {
            let (near, far) = (resolve(place.folder(), name), resolve(project, name));
            if far.is_file() && !near.exists() { far } else { near }
        };
        let bibs = self.names(root.get("bibliography"));
        for named in bibs.iter().filter(|named| !bib(&named.name).is_file()) {
            let cause = format!("the bibliography {} is not there", bib(&named.name).display());
            self.faults.push(Fault::new(named.line, cause, "correct it, or mount its disk"));
        }
        Plan {
            place: place.clone(),
            topic,
            question: root.get("question").and_then(Node::text).map(one_line),
            words,
            bibs: bibs.iter().map(|named| bib(&named.name)).collect(),
            language: language.to_lowercase(),
            corpus_dirs: dirs.iter().map(|dir| from_here(&dir.name)).collect(),
            pages: self.names(root.get("corpus_pages")),
            dimensions,
            destination: match usual.file_name() {
                Some(name) if !is_file => destination.join(name),
                _ => destination,
            },
        }
    }

    fn dimension(&mut self, node: &Node, end: usize) -> Dimension {
        if !matches!(node.value, Value::Map(_)) {
            let fix = "start it with `- id: D1`, and give it a `name`, an `axis` and `sources`";
            self.faults.push(Fault::new(node.line, "this is not a dimension", fix));
            return Dimension::default();
        }
        let is_known = |key: &str| is_in(DIMENSION_KEYS, &key.to_lowercase());
        for (key, line, _) in node.entries().filter(|(key, ..)| !is_known(key)) {
            let fix = match substrate::text::nearest(key, DIMENSION_KEYS.split(' ')) {
                Some(nearest) => format!("did you mean `{nearest}`?"),
                None => format!("remove it; the keys are {}", DIMENSION_KEYS.replace(' ', ", ")),
            };
            self.faults.push(Fault::new(line, format!("a dimension has no key `{key}`"), fix));
        }
        let id = self.required(node, "id", "this dimension").to_uppercase();
        let is_number = |rest: &str| rest.len() < 3 && rest.parse::<u8>().is_ok();
        if !id.is_empty() && !id.strip_prefix('D').is_some_and(is_number) {
            let fix = "write D and a number, such as D1";
            self.faults.push(Fault::new(node.line, format!("`{id}` is not an id"), fix));
        }
        Dimension {
            id,
            name: self.required(node, "name", "this dimension"),
            axis: self.required(node, "axis", "this dimension"),
            why: node.get("why").and_then(Node::text).map(one_line).unwrap_or_default(),
            terms: self.names(node.get("terms")).into_iter().map(|term| term.name).collect(),
            sources: self.names(node.get("sources")),
            lines: node.line..end,
        }
    }

    fn required(&mut self, node: &Node, key: &str, owner: &str) -> String {
        let value = node.get(key);
        value.and_then(Node::text).map(one_line).unwrap_or_else(|| {
            let fix = format!("write `{key}:` and its value, in double quotes if it has brackets");
            self.faults.push(Fault::new(
                value.unwrap_or(node).line,
                format!("{owner} has no `{key}`"),
                fix,
            ));
            String::new()
        })
    }

    /// A list of names. YAML takes an unquoted `[[page]]` for a list in a list.
    fn names(&mut self, node: Option<&Node>) -> Vec<Listed> {
        let mut names = Vec::new();
        for item in node.map_or(&[][..], Node::items) {
            match &item.value {
                Value::Null | Value::Text(_) => names.extend(
                    item.text().map(|name| Listed { name: one_line(name), line: item.line }),
                ),
                Value::List(_) => names.extend(self.names(Some(item))),
                Value::Map(_) => {
                    let fix = "put it in double quotes, or correct its indentation";
                    self.faults.push(Fault::new(item.line, "this item is not a plain name", fix));
                }
            }
        }
        names
    }
}

/// The text of a new plan file.
pub fn render(plan: &Plan, works: &[Work], now: Stamp) -> String {
    let wording = &wording::of(&plan.language).plan;
    let dimensions =
        plan.dimensions.iter().map(|dimension| dimension_lines(plan, dimension, works, "  "));
    let bibs = plan.bibs.iter().map(|bib| relative(bib, plan.place.folder()));
    let bibs: Vec<_> = bibs.map(|bib| yaml_scalar(&bib.to_string_lossy())).collect();
    let optional = [
        plan.question.as_ref().map(|question| format!("question: {}\n", yaml_scalar(question))),
        plan.words.map(|words| format!("words: {words}\n")),
        (!bibs.is_empty()).then(|| format!("bibliography: [{}]\n", bibs.join(", "))),
    ];
    format!(
        "---\ntype: sota-artifact\nphase: plan\nformat: {FORMAT}\nslug: {}\ngenerated_at: {now}\n\
         topic: {}\n{}language: {}\ncorpus_dir: {}\ncorpus_pages:\n{}dimensions:\n{}{}---\n\n# {} — {}\n\n{}\n",
        yaml_scalar(plan.place.slug()),
        yaml_scalar(&plan.topic),
        optional.into_iter().flatten().collect::<String>(),
        yaml_scalar(&plan.language),
        corpus_dir(plan, plan.place.folder()),
        page_lines(plan, &plan.pages, works, "  "),
        dimensions.collect::<String>(),
        destination_line(plan),
        wording.title,
        escape(&plan.topic),
        wording.how_to_edit,
    )
}

/// The value of `corpus_dir` for a file in `folder`: one path, or a list.
pub fn corpus_dir(plan: &Plan, folder: &std::path::Path) -> String {
    let dirs =
        plan.corpus_dirs.iter().map(|dir| yaml_scalar(&relative(dir, folder).to_string_lossy()));
    let dirs = dirs.collect::<Vec<_>>().join(", ");
    if plan.corpus_dirs.len() == 1 { dirs } else { format!("[{dirs}]") }
}

fn destination_line(plan: &Plan) -> String {
    let path = relative(&plan.destination, plan.place.folder());
    format!("output_destination: {}\n", yaml_scalar(&path.to_string_lossy()))
}

fn dimension_lines(plan: &Plan, dimension: &Dimension, works: &[Work], indent: &str) -> String {
    let Dimension { id, name, axis, why, terms, sources, .. } = dimension;
    let terms: Vec<_> = terms.iter().map(|term| yaml_scalar(term)).collect();
    format!(
        "{indent}- id: {id}\n{indent}  name: {}\n{indent}  axis: {}\n{indent}  why: {}\n\
         {indent}  terms: [{}]\n{indent}  sources:\n{}",
        yaml_scalar(name),
        yaml_scalar(axis),
        yaml_scalar(why),
        terms.join(", "),
        page_lines(plan, sources, works, &format!("{indent}    ")),
    )
}

fn page_lines(plan: &Plan, pages: &[Listed], works: &[Work], indent: &str) -> String {
    let line = |page: &Listed| {
        let file = resolve(&plan.base(), &page.name);
        let work = works.iter().find(|work| work.files.contains(&file));
        let title = work.and_then(|work| work.details.title.as_deref());
        let note = title.map(|title| format!("  # {}", shorten(&one_line(title), 14)));
        format!("{indent}- {}{}\n", yaml_scalar(&page.name), note.unwrap_or_default())
    };
    pages.iter().map(line).collect()
}
