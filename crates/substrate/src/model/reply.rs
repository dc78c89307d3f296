//! Reading a reply: dropping the model's thinking and finding its JSON. Nothing is repaired.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{net::excerpt, pattern};

/// What a request asks for: [`Text`], or any type that has a JSON schema.
pub trait Shape: Sized {
    /// The JSON schema that the model is shown, if the reply is JSON.
    fn schema() -> Option<Value>;

    /// Reads a reply whose thinking has been removed, keeping to the bounds in `schema`.
    fn read(reply: &str, schema: &Value) -> Result<Self, Flaw>;
}

/// A reply in plain text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Text(pub String);

/// Why a reply cannot be used, in words fit for the log and for asking again.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    /// It stops short. From a person, that means that it is still being written.
    #[error("{0}")]
    Unfinished(&'static str),
    /// It is whole, and not what was asked for.
    #[error("{0}")]
    Wrong(String),
}

impl Shape for Text {
    fn schema() -> Option<Value> {
        None
    }

    fn read(reply: &str, _: &Value) -> Result<Self, Flaw> {
        Ok(Self(reply.to_owned()))
    }
}

impl<T: DeserializeOwned + JsonSchema> Shape for T {
    fn schema() -> Option<Value> {
        Some(super::schema::of::<T>())
    }

    fn read(reply: &str, schema: &Value) -> Result<Self, Flaw> {
        find_json(reply, schema)
    }
}

/// Finds a `T` in a reply: bare, fenced, wrapped in prose or after a closed block of thinking.
pub fn parse_json<T: DeserializeOwned>(reply: &str) -> Result<T, Flaw> {
    find_json(without_thinking(reply)?, &Value::Null)
}

/// The reply proper, after any thinking in the tags that its model was trained to use: those of
/// any bracket whose name speaks of thought. A tag further in is the reply's own text.
pub(super) fn without_thinking(reply: &str) -> Result<&str, Flaw> {
    let tag = pattern!(
        r"(?ix) (?:<\|?|◁) (/|end_of_)? (?:begin_of_|\w+:)?
                (think(?:ing)?|thoughts?|reason(?:ing)?|reflection|scratchpad|analysis) (?:\|?>|▷)
              | \[ (/)? ((?-i:THINK)) \]
              | <\|channel\|?> (?:analysis|thought) | (<\|channel\|>final<\|message\|>|<channel\|>)"
    );
    let closes = |tag: &regex::Captures| [1, 3, 5].iter().any(|&group| tag.get(group).is_some());
    let name = |tag: &regex::Captures| Some(tag.get(2).or(tag.get(4))?.as_str().to_lowercase());
    let mut rest = reply.trim_start_matches('\u{feff}').trim();
    loop {
        let mut tags = tag.captures_iter(rest);
        let Some(first) = tags.next() else { break };
        let place = first.get_match();
        let end = if closes(&first) {
            // Some chat templates put the opening tag in the prompt, so only the closing one is seen.
            let opens_line = place.start() == 0 || rest[..place.start()].ends_with('\n');
            opens_line.then_some(place.end())
        } else if place.start() == 0 {
            let closing = tags.find(|tag| closes(tag) && name(tag) == name(&first));
            Some(
                closing
                    .ok_or(Flaw::Unfinished("its <think> block is never closed"))?
                    .get_match()
                    .end(),
            )
        } else {
            None
        };
        let Some(end) = end else { break };
        rest = rest[end..].trim_start();
    }
    if rest.is_empty() { Err(Flaw::Unfinished("it is empty")) } else { Ok(rest) }
}

/// Takes the last outermost value that is a `T`, since a model that corrects itself does so at
/// the end. A value inside a broken one is never taken: it would be a guess at the answer.
fn find_json<T: DeserializeOwned>(reply: &str, schema: &Value) -> Result<T, Flaw> {
    if let Ok(whole) = serde_json::from_str(reply) {
        return convert(&whole, schema);
    }
    let (mut found, mut flaw, mut flawed_length) = (None, None, 0);
    let mut rest = reply;
    while let Some(start) = rest.find(['{', '[']) {
        let text = &rest[start..];
        let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
        let (length, outcome) = match values.next() {
            Some(Ok(value)) => (values.byte_offset(), convert(&value, schema)),
            Some(Err(error)) if error.is_eof() => {
                return Err(Flaw::Unfinished("its JSON stops before the end"));
            }
            Some(Err(error)) if opens_json(text) => {
                let flaw = Flaw::Wrong(format!("its JSON is not valid: {error}"));
                (extent(text), Err(flaw))
            }
            _ => {
                rest = &text[1..];
                continue;
            }
        };
        match outcome {
            Ok(value) => found = Some(value),
            // The longest candidate is the one that was meant, not a `[1]` in the prose.
            Err(reason) if length > flawed_length => (flaw, flawed_length) = (Some(reason), length),
            Err(_) => {}
        }
        rest = &text[length..];
    }
    found.ok_or_else(|| match flaw {
        Some(flaw) => flaw,
        None if reply.matches("```").count() == 1 => Flaw::Unfinished("its fence is never closed"),
        None => Flaw::Wrong(format!("it has no JSON, only “{}”", excerpt(reply))),
    })
}

fn convert<T: DeserializeOwned>(value: &Value, schema: &Value) -> Result<T, Flaw> {
    let wrong = |cause: &str| Flaw::Wrong(format!("its JSON does not match the schema: {cause}"));
    // Serde would read `[1]` as a struct of one field, so a footnote could pass for an answer.
    if value.is_array() && !wants_list::<T>() {
        return Err(wrong("expected an object, found a list"));
    }
    let read = serde_path_to_error::deserialize(value);
    let read = read.map_err(|error| wrong(&excerpt(&error.to_string())))?;
    super::schema::check_bounds(schema, value, "").map_err(|cause| wrong(&cause.to_string()))?;
    Ok(read)
}

fn wants_list<T: DeserializeOwned>() -> bool {
    let error = T::deserialize(&Value::Null).err();
    error.is_none_or(|error| !error.to_string().contains("expected struct"))
}

/// Tells the start of JSON from a bracket in prose.
fn opens_json(text: &str) -> bool {
    text[1..].trim_start().starts_with(['"', '“', '\'', '{', '['])
}

/// The length of the bracketed text at the start of `text`, or of all of it if it never closes.
fn extent(text: &str) -> usize {
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = in_string,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth <= 1 => return index + 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, serde::Deserialize)]
    struct Score {
        score: u8,
    }

    #[test]
    fn json_is_found_however_it_is_wrapped() {
        for reply in [
            r#"{"score": 7}"#,
            "\u{feff}```json\r\n{\"score\": 7}\r\n```\r\n",
            r#"As [1] and {this} show: {"score": 7}. See [2]."#,
            r#"<think>Perhaps {"score": 1}, or {"sco</think> {"score": 7}"#,
            "Perhaps {\"sco\n</think>\n{\"score\": 7}",
            r#"{"score": 1} No, on reflection: {"score": 7}"#,
            r#"{"score": 7, "why": "it explains <think> and a lone } well"}"#,
        ] {
            assert_eq!(parse_json::<Score>(reply).map(|s| s.score), Ok(7), "{reply}");
        }
        assert_eq!(parse_json::<Vec<u8>>("These: [1, 2]"), Ok(vec![1, 2]));
    }

    #[test]
    fn thinking_goes_in_any_tags_and_other_tags_stay() {
        for thinking in [
            "[THINK]Perhaps rain.[/THINK]",
            "<thinking>\nPerhaps </think> rain.\n</thinking>\n\n",
            "<Thought>Rain?</Thought> <reflection>No.</reflection>",
            "<seed:think>Rain?</seed:think>",
            "◁think▷Rain?◁/think▷",
            "<|begin_of_thought|>Rain?<|end_of_thought|>",
            "<|channel|>analysis<|message|>Rain?<|end|><|start|>assistant<|channel|>final<|message|>",
            "<|channel>thought\nRain?<channel|>",
            "Rain?\n</reasoning>\n",
        ] {
            assert_eq!(without_thinking(&format!("{thinking}Sun.")), Ok("Sun."), "{thinking}");
        }
        for own in [
            "[Analysis] Sun.",
            "[think] big",
            "<b>Sun.</b>",
            "Close it with </think>.",
            "A <thought>\n</thought> tag.",
        ] {
            assert_eq!(without_thinking(own), Ok(own));
        }
        assert!(matches!(without_thinking("[THINK]Rain?"), Err(Flaw::Unfinished(_))));
    }

    #[test]
    fn nothing_is_repaired_or_guessed() {
        for (reply, reason) in [
            (" \n", "empty"),
            ("<think>done</think>", "empty"),
            (r#"<think>{"score": 7}"#, "never closed"),
            ("```json\n", "never closed"),
            (r#"{"score": 1"#, "stops before the end"),
            (r#"{"score": 1} or rather {"score": "#, "stops before the end"),
            (r#"{"draft": {"score": 7}, "score": "#, "stops before the end"),
            (r#"{"a": 1,, "draft": {"score": 7}}"#, "not valid"),
            (r#"{"score": 7,}"#, "not valid"),
            (r#"{“score”: 7}"#, "not valid"),
            (r#"See [1]. {"score": 700}"#, "score: invalid value"),
            (r#"{"points": 7}"#, "missing field `score`"),
            ("As [7] says.", "expected an object"),
            ("I cannot help with that.", "no JSON"),
        ] {
            let error = parse_json::<Score>(reply).unwrap_err().to_string();
            assert!(error.contains(reason), "{reply}: {error}");
        }
    }

    proptest::proptest! {
        #[test]
        fn any_text_is_read_without_a_panic(reply in r#"([\[\]{}",:\\ é1\n]|<think>|</think>)*"#) {
            proptest::prop_assert!(parse_json::<Score>(&reply).is_err());
        }
    }
}
