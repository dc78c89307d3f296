//! Reading Word, OpenDocument, RTF and EPUB files as Markdown, by way of pandoc's syntax tree.

use std::{path::Path, time::Duration};

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};
use substrate::{
    Error, Result, View, files, pattern,
    text::{TEXT_LIMIT, yaml_quoted},
};

use super::{
    marks::{self, Mark, Remark},
    paragraphs, word,
};

pub const FORMATS: [&str; 4] = ["docx", "odt", "rtf", "epub"];
/// A file may hold pictures, and the tree is several times its text.
const LIMIT: u64 = 64 << 20;
const PATIENCE: Duration = Duration::from_secs(600);
/// Put in each paragraph of an RTF file, since pandoc would drop the empty ones.
const FILLER: char = '\u{2063}';

/// A file's text, as it is with every pending change rejected.
#[derive(Default)]
pub struct Converted {
    pub text: String,
    pub marks: Vec<Mark>,
    /// Whether empty paragraphs divide its scenes.
    pub has_empty_breaks: bool,
    pub pictures: usize,
    /// The export that it began as.
    pub draft: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Tree<Block = Value> {
    #[serde(rename = "pandoc-api-version")]
    version: Value,
    pub meta: Value,
    pub blocks: Vec<Block>,
}

/// Runs pandoc on `input`.
pub fn run(cx: &View, args: &[&str], input: impl Into<Vec<u8>>) -> Result<Vec<u8>> {
    cx.program("pandoc")
        .args(args)
        .stdin(input)
        .timeout(PATIENCE)
        .output_limit(LIMIT as usize)
        .run()
}

pub fn tree<Block: for<'a> Deserialize<'a>>(
    cx: &View,
    args: &[&str],
    input: impl Into<Vec<u8>>,
) -> Result<Tree<Block>> {
    serde_json::from_slice(&run(cx, &[args, &["--to=json"]].concat(), input)?).map_err(|cause| {
        Error::attention(format!("pandoc's output cannot be read: {cause}"))
            .hint("install pandoc 2.14.2 or later")
    })
}

pub fn read(cx: &View, path: &Path, format: &str) -> Result<Converted> {
    let mut bytes = files::read(path, LIMIT)?;
    let unread_marks = match format {
        "odt" => word::part(&bytes, "content.xml").is_ok_and(|xml| {
            xml.contains("<office:annotation") || xml.contains("<text:changed-region")
        }),
        "rtf" => {
            pattern!(r"\\(annotation|revised|deleted)\b").is_match(&String::from_utf8_lossy(&bytes))
        }
        _ => false,
    };
    if unread_marks {
        return Err(Error::attention(format!(
            "{} has tracked changes or comments, which would be lost",
            path.display()
        ))
        .hint("save it as .docx, and import that"));
    }
    if let ("rtf", Ok(text)) = (format, std::str::from_utf8(&bytes)) {
        // A backslash that ends a line is how macOS writes `\par`.
        let filled = format!("{{\\uc1\\u{}?}}\\par ", FILLER as u32);
        let pieces = text
            .split("\\\\")
            .map(|piece| pattern!(r"\\(par\b ?|\r?\n)").replace_all(piece, &*filled));
        bytes = pieces.collect::<Vec<_>>().join("\\\\").into_bytes();
    }
    let from =
        format!("--from={format}{}", if format == "docx" { "+empty_paragraphs" } else { "" });
    let parse = |changes: &str| {
        tree::<Block>(cx, &[&from, &format!("--track-changes={changes}")], bytes.clone())
    };
    let convert = || {
        let mut all = parse("all")?;
        if format == "epub" {
            // This is when the file was made, and no part of its title page.
            all.meta["date"] = Value::Null;
        }
        let remarks: Vec<_> =
            all.blocks.iter_mut().flat_map(|block| std::mem::take(&mut block.remarks)).collect();
        let draft = word::draft_name(&bytes);
        if remarks.is_empty() {
            return Ok(Converted { draft, ..markdown(cx, all)? });
        }
        // Pandoc moves spaces out of a marked change, so only these two readings are exact.
        let (rejected, accepted) =
            (markdown(cx, parse("reject")?)?, markdown(cx, parse("accept")?)?);
        let exported = word::property(&bytes, word::DATE_PROPERTY);
        let marks = marks::between(&rejected.text, &accepted.text, &remarks, exported.as_deref());
        Ok(Converted { marks, draft, ..rejected })
    };
    convert().map_err(|error: Error| error.context(format!("cannot convert {}", path.display())))
}

/// The text that an import of this Word file gives once every change in it is accepted.
pub fn accepted(cx: &View, docx: &[u8]) -> Result<String> {
    let args = ["--from=docx+empty_paragraphs", "--track-changes=accept"];
    Ok(markdown(cx, tree(cx, &args, docx)?)?.text)
}

/// One block, kept as JSON text because a whole book as a tree would take far more memory.
struct Block {
    json: String,
    shape: Shape,
    remarks: Vec<Remark>,
    pictures: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    Empty,
    Prose,
    Other,
}

impl<'de> Deserialize<'de> for Block {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        let mut blocks = Value::Array(vec![Value::deserialize(json)?]);
        let (remarks, mut pictures) = (marks::remarks(&blocks), 0);
        simplify(&mut blocks, &mut pictures);
        let shape = match marks::plain(&blocks) {
            _ if blocks[0]["t"] != "Para" && blocks[0]["t"] != "Header" => Shape::Other,
            text if text.trim().is_empty() && pictures == 0 => Shape::Empty,
            text if blocks[0]["t"] == "Header" || paragraphs::is_title(&text) => Shape::Other,
            _ => Shape::Prose,
        };
        let json = blocks.to_string();
        Ok(Self { json: json[1..json.len() - 1].replace(FILLER, ""), shape, remarks, pictures })
    }
}

/// Takes away the wrappers that would come out as HTML, and the pictures.
fn simplify(value: &mut Value, pictures: &mut usize) {
    match value {
        Value::Array(items) => {
            for mut item in std::mem::take(items) {
                simplify(&mut item, pictures);
                let is_inner_link = item["t"] == "Link"
                    && !item["c"][2][0].as_str().is_some_and(|to| to.contains(':'));
                match item["t"].as_str() {
                    Some("Image") => *pictures += 1,
                    Some("RawBlock" | "RawInline") => {}
                    Some(kind) if kind == "Span" || kind == "Div" || is_inner_link => {
                        items.extend(
                            item["c"][1].as_array_mut().map(std::mem::take).unwrap_or_default(),
                        );
                    }
                    Some("Emph" | "Strong") => push_joined(items, item),
                    _ => items.push(item),
                }
            }
        }
        Value::Object(node) => node.values_mut().for_each(|inner| simplify(inner, pictures)),
        _ => {}
    }
}

/// Word cuts a phrase in italics wherever it has been edited, and this makes it one again.
fn push_joined(items: &mut Vec<Value>, mut styled: Value) {
    let gap = usize::from(items.last().is_some_and(|last| last["t"] == "Space"));
    let Some(at) = items.len().checked_sub(gap + 1).filter(|at| items[*at]["t"] == styled["t"])
    else {
        return items.push(styled);
    };
    let mut rest = items.split_off(at + 1);
    rest.extend(styled["c"].as_array_mut().map(std::mem::take).unwrap_or_default());
    if let Some(inner) = items[at]["c"].as_array_mut() {
        inner.extend(rest);
    }
}

fn markdown(cx: &View, Tree { version, meta, blocks }: Tree<Block>) -> Result<Converted> {
    let filled: Vec<_> =
        blocks.iter().enumerate().filter(|(_, block)| block.shape != Shape::Empty).collect();
    let gap = |pair: &[(usize, &Block)]| {
        pair.iter().all(|(_, block)| block.shape == Shape::Prose).then(|| pair[1].0 - pair[0].0 - 1)
    };
    let usual = paragraphs::usual_gap(filled.windows(2).filter_map(gap));
    let (mut kept, mut converted) = (Vec::new(), Converted::default());
    for ((_, block), gap) in filled.iter().zip([None].into_iter().chain(filled.windows(2).map(gap)))
    {
        if gap.is_some_and(|gap| gap > usual) {
            kept.push(r#"{"t":"HorizontalRule"}"#);
            converted.has_empty_breaks = true;
        }
        kept.extend(Some(&*block.json).filter(|json| !json.is_empty()));
        converted.pictures += block.pictures;
    }
    let tree =
        format!(r#"{{"pandoc-api-version":{version},"meta":{{}},"blocks":[{}]}}"#, kept.join(","));
    let body = run(cx, &["--from=json", "--to=gfm", "--wrap=none"], tree)?;
    if body.len() as u64 > TEXT_LIMIT {
        return Err(Error::attention("its text is larger than the 16 MiB limit").hint("split it"));
    }
    let fields = ["title", "subtitle", "author", "date"].into_iter().filter_map(|key| {
        let value = marks::plain(&json!([meta[key]])).replace(FILLER, "");
        (!value.trim().is_empty()).then(|| format!("{key}: {}\n", yaml_quoted(value.trim())))
    });
    let fields: String = fields.collect();
    let head = if fields.is_empty() { fields } else { format!("---\n{fields}---\n\n") };
    converted.text = head + &String::from_utf8_lossy(&body);
    Ok(converted)
}
