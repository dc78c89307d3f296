//! `init`: writes a commented `config.toml`, or changes some values in an existing one.

use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, Item, TableLike};

use super::{config, settings};
use crate::{
    Context, Error, Event, Reply, Result, Setting, files,
    store::{EventKind, home},
    text::{Decoded, TEXT_LIMIT},
};

/// `own` are the settings from the engine's part of `init`.
pub(super) fn write(cx: &Context, own: Vec<Setting>) -> Result<Reply> {
    let path = cx.dir().join(config::FILE);
    let mut settings: Vec<_> = cx.globals.set.iter().cloned().chain(own).collect();
    settings.iter_mut().try_for_each(|setting| setting.resolve_paths(&cx.profile))?;
    let name = cx.name();
    let detail = cx.update(|change| {
        let was = files::read_if_present(&path, TEXT_LIMIT)?;
        let file = match &was {
            Some(bytes) => files::decode_file(&path, bytes)?,
            None => Decoded { text: settings::template(&cx.profile), ..Decoded::default() },
        };
        if was.is_none() && cx.profile.papers && settings.iter().all(|set| set.key() != "repo") {
            settings.extend(
                repository_here()?.map(|repo| Setting::text("repo", repo.to_string_lossy())),
            );
        }
        let (before, _) = config::parse(&path, &file)?;
        let text = settings
            .iter()
            .try_fold(before.clone(), |text, set| store(&text, set))
            .ok_or_else(|| {
                Error::attention(format!("cannot store that value in {}", path.display()))
                    .hint("edit the file")
            })?;
        if was.is_some() && text == before {
            return Ok(format!("{} is unchanged", path.display()));
        }
        let values: String = settings.iter().map(|setting| format!("\n  {setting}")).collect();
        let (verb, event) = if was.is_some() {
            ("Changed", EventKind::Configured)
        } else {
            ("Wrote", EventKind::Initialised)
        };
        change.replace(&path, was.as_deref(), file.form.encode(&text));
        change.log(Event::new(
            event,
            "",
            format!("{} {}{values}", verb.to_lowercase(), config::FILE),
        ));
        Ok(format!("{verb} {}{values}", path.display()))
    })?;
    let next =
        format!("Next: `{name} doctor` checks the settings, and `{name} tick` does the work.");
    let advice = crate::model::health::advice(&cx.models())
        .map(|line| format!("No model is set. To use one, {line}.\n"));
    Ok(Reply::done(format!("{detail}\n{}{next}", advice.unwrap_or_default())))
}

/// The git work tree that holds the current folder, unless it is Siblings' own.
fn repository_here() -> Result<Option<PathBuf>> {
    let is_siblings = |root: &Path| {
        std::fs::read_to_string(root.join("crates/substrate/Cargo.toml"))
            .is_ok_and(|manifest| manifest.contains(env!("CARGO_PKG_NAME")))
    };
    let here = home::current_dir()?;
    let root = here.ancestors().find(|folder| folder.join(".git").exists());
    Ok(root.filter(|root| !is_siblings(root)).map(Path::to_owned))
}

/// `text` with one value set: where the key stands, else on its commented line, else at the end
/// of its table.
fn store(text: &str, setting: &Setting) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    let value = setting.value.to_string().parse().ok()?;
    let is_new = put(document.as_table_mut(), &setting.path, value)?;
    let edited = document.to_string();

    let key = setting.toml_key();
    let commented = format!("# {key} = ");
    let uncommented = text
        .lines()
        .find(|line| is_new && line.starts_with(&commented))
        .map(|line| text.replacen(line, &format!("{key} = {}", setting.value), 1));
    // Under a [table] heading that a person has added, the line would mean something else.
    let same = |other: &String| other.parse::<toml::Table>().ok() == edited.parse().ok();
    Some(uncommented.filter(same).unwrap_or(edited))
}

/// Tells whether the key is new.
fn put(table: &mut dyn TableLike, path: &[String], mut value: toml_edit::Value) -> Option<bool> {
    let (key, deeper) = path.split_first()?;
    let spelled = table.iter().map(|(name, _)| name).find(|name| config::lower_key(name) == *key);
    let key = spelled.unwrap_or(key).to_owned();
    if !deeper.is_empty() {
        let mut dotted = toml_edit::Table::new();
        dotted.set_dotted(true);
        return put(
            table.entry(&key).or_insert(Item::Table(dotted)).as_table_like_mut()?,
            deeper,
            value,
        );
    }
    let Some(item) = table.get_mut(&key) else {
        table.insert(&key, Item::Value(value));
        return Some(true);
    };
    if let Some(old) = item.as_value() {
        *value.decor_mut() = old.decor().clone();
    }
    *item = Item::Value(value);
    Some(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fuzz_settings() {
        let samples = ["t.k=[\"x\"]\n# a = 1\nB = “two” # mine\n[t]\nk = { j = 1 }\n"];
        crate::testing::fuzz(&samples, |text| {
            let (setting, file) = text.split_once('\n').unwrap_or((text, ""));
            let file = Decoded { text: file.to_owned(), ..Decoded::default() };
            if let (Ok(setting), Ok((text, _))) =
                (setting.parse(), config::parse(Path::new("c"), &file))
            {
                store(&text, &setting);
            }
        });
    }

    #[test]
    fn a_stored_value_changes_nothing_else() {
        for (before, set, after) in [
            ("# Why.\n# a = 1\n# b = 2\n", "a=5", "# Why.\na = 5\n# b = 2\n"),
            ("# x.y = 1\n", "X.y=two words", "x.y = \"two words\"\n"),
            ("# Top.\nA  = 1 # mine\nb = 2\n", "a=5", "# Top.\nA  = 5 # mine\nb = 2\n"),
            ("[t]\nk = 1\n# a = 1\n", "a=5", "a = 5\n[t]\nk = 1\n# a = 1\n"),
            ("[t]\nk = 1\n", "t.j=[\"x\"]", "[t]\nk = 1\nj = [\"x\"]\n"),
            ("", "slot=14:00", "slot = \"14:00\"\n"),
        ] {
            assert_eq!(store(before, &set.parse().unwrap()).unwrap(), after);
        }
    }
}
