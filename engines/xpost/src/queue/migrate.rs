//! Reading the first version of `queue.json`, which also held the history.

use serde_json::{Map, Value, json};

/// Rewrites a queue of version 1 as version 2. What has the wrong shape is left to be refused.
pub fn from_first_version(queue: &mut Value) {
    let Some(queue) = queue.as_object_mut() else { return };
    let mut take = |key: &str| queue.remove(key).unwrap_or_default();
    let (history, backlog, last_sent) = (take("history"), take("backlog"), take("last_sent"));
    let posts = queue.get_mut("posts").and_then(Value::as_array_mut);
    for post in posts.into_iter().flatten().filter_map(Value::as_object_mut) {
        entry(post, &backlog);
    }
    let sent = |sent: &Value| json!({ "id": sent["slug"], "at": sent["at"], "late": sent["late"] });
    let recent = Some(&last_sent).filter(|sent| !sent.is_null()).map(sent);
    queue.insert("recent".into(), recent.into_iter().collect());
    queue.insert("unsplit".into(), json!({ "posts": history, "backlog": backlog }));
}

fn entry(post: &mut Map<String, Value>, backlog: &Value) {
    let mut take = |key: &str| post.remove(key).filter(|value| !value.is_null());
    let delivery = match (take("copy"), take("sent"), take("after"), take("filed")) {
        (Some(copy), ..) => json!({ "copy": copy }),
        (_, None, _, Some(revision)) => json!({ "filed": revision }),
        (_, None, None, None) => json!("none"),
        (_, sent, after, _) => {
            json!({ "parts": { "sent": sent.unwrap_or(json!([])), "bookmark": after } })
        }
    };
    let slug = post.get("slug").cloned().unwrap_or_default();
    let yields = backlog.as_array().is_none_or(|backlog| backlog.contains(&slug));
    // A post that was moved cannot be told from one that was news, so both keep their time.
    let edited = post.get("revision").and_then(Value::as_u64) > Some(1);
    let added = json!({
        "id": slug, "delivery": delivery, "yields": yields, "timed": !yields, "edited": edited,
    });
    post.extend(added.as_object().cloned().unwrap_or_default());
}
