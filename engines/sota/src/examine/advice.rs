//! A review describes. This finds where its writer advises or ranks instead.

use substrate::pattern;

use super::finding::{Finding, Kind};
use crate::cite::scan;

/// Advice or a ranking in the writer's own voice.
pub fn prescriptive(sentence: &str) -> Option<Finding> {
    let advice = pattern!(
        r"(?xi)\b(?:(?:we|i)\ (?:\w+ly\ )?(?:recommend|suggest|advise)|it\ is\ (?:recommended|advisable|best|preferable)
        |(?:is|are|remains?)\ (?:\w+ly\ )?(?:the\ (?:best|worst|ideal|most\ promising)|superior|inferior|preferable)
        |the\ best\ (?:approach|choice|option|method|solution|way)|the\ way\ to\ go
        |(?:one|you|we|researchers|practitioners|developers|users|future\ work)\ (?:should|ought\ to)
        |should\ be\ (?:preferred|adopted|avoided|chosen)
        |recomendamos|aconsejamos|se\ (?:recomienda|aconseja)|es\ (?:recomendable|aconsejable|preferible|superior)
        |(?:es|son)\ (?:el|la|los|las)\ (?:mejor|peor)(?:es)?|(?:el|la)\ mejor\ (?:enfoque|opción|método|solución)
        |(?:se\ debería|deberíamos)\ \w+)\b"
    );
    let reported = pattern!(
        r"(?i)\b(?:argu|claim|conclud|contend|report|state[sd]|according to|sostien|afirm|concluy|argument[ae]n?\b|según)"
    );
    let unquoted: String = sentence.split(['"', '“', '”', '«', '»']).step_by(2).collect();
    let found = advice.find(&unquoted)?;
    let is_attributed =
        reported.is_match(&unquoted[..found.start()]) && !scan::forms(sentence).is_empty();
    let detail = format!("\"{}\" advises or ranks; describe instead", found.as_str());
    (!is_attributed).then(|| Finding::new(Kind::Prescriptive, detail, sentence))
}
