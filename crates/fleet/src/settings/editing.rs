//! Changing one setting in the file's text, and nothing else.

use toml_edit::{DocumentMut, Item, TableLike, Value};

use super::{Mistake, Setting, Settings, document, normal};

/// `text` with one setting changed, and its comments, order and line ends as they were.
pub fn edit(text: &str, setting: &Setting, value: &str) -> Result<String, Mistake> {
    edit_under(&[], text, setting, value)
}

/// Like [`edit`], for a setting inside the nested `tables`.
pub(super) fn edit_under<Of: Default>(
    tables: &[&str],
    text: &str,
    setting: &Setting<Of>,
    value: &str,
) -> Result<String, Mistake> {
    let mut parsed = Of::default();
    setting.apply(&mut parsed, value)?;
    let mut new = match (setting.get)(&parsed) {
        Value::String(_) => value.into(),
        typed => typed,
    };
    let mut document: DocumentMut = document(text)?.into_mut();
    let mut item = document.as_item_mut();
    for part in tables.iter().copied().chain(setting.key.split('.')) {
        if item.is_none() {
            // Implicit, so that one which holds only tables gets no header.
            let mut table = toml_edit::Table::new();
            table.set_implicit(true);
            *item = Item::Table(table);
        }
        let Some(table) = item.as_table_like_mut() else {
            return Err(Settings::parse(text)
                .err()
                .unwrap_or(Mistake { line: None, message: format!("{} has no place", setting.key) }));
        };
        let spelled = spelling(table, part).to_owned();
        item = &mut item[&spelled];
    }
    if let Some(old) = item.as_value() {
        *new.decor_mut() = old.decor().clone();
    }
    *item = Item::Value(new);
    // A file of nothing but comments has them all at its end, where they would follow the new table.
    let leading = if document.len() == 1
        && !text.lines().any(|line| !line.trim().is_empty() && !line.trim().starts_with('#'))
    {
        document.set_trailing("");
        text.lines().map(|line| format!("{line}\n")).collect()
    } else {
        String::new()
    };
    let edited = (leading + &document.to_string()).replace("\r\n", "\n");
    Ok(if text.contains("\r\n") { edited.replace('\n', "\r\n") } else { edited })
}

/// `text` without the line of a setting: a general one, or one of the repository at `project`.
pub fn unset<Of: Default>(
    text: &str,
    project: Option<&str>,
    setting: &Setting<Of>,
) -> Result<String, Mistake> {
    let (tables, document) =
        (project.map_or(Vec::new(), |path| vec![super::project::TABLE, path]), document(text)?);
    let (mut item, mut is_inline) = (document.as_item(), false);
    for part in tables.iter().copied().chain(setting.key.split('.')) {
        is_inline |= item.is_value();
        let Some(inner) = item.as_table_like().and_then(|table| table.get(spelling(table, part))) else {
            return Ok(text.to_owned());
        };
        item = inner;
    }
    // In an inline table, others share its line.
    let Some(value) = item.span().filter(|_| item.is_value() && !is_inline) else {
        return edit_under(&tables, text, setting, &setting.text(&Of::default()));
    };
    let start = text[..value.start].rfind('\n').map_or(0, |at| at + 1);
    let rest = &text[value.end..];
    let after = rest.trim_start_matches([' ', '\t']);
    // A comment beside it stays.
    let kept = if after.starts_with('#') { after } else { rest.split_once('\n').map_or("", |it| it.1) };
    Ok([&text[..start], kept].concat())
}

/// A path is taken as it is spelled.
fn spelling<'a>(table: &'a dyn TableLike, part: &'a str) -> &'a str {
    table
        .iter()
        .map(|(name, _)| name)
        .find(|name| !part.contains('/') && normal(name) == part)
        .unwrap_or(part)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_settings_own_line_goes() {
        for (before, after) in [
            ("# mine\r\n[History]\r\ndays = 7\r\nmax_mb = 9\r\n", "# mine\r\n[History]\r\nmax_mb = 9\r\n"),
            ("history.days = 7 # why\nguard = true", "# why\nguard = true"),
            ("history = { days = 7, max_mb = 9 }\n", "history = { days = 30, max_mb = 9 }\n"),
            ("guard = true\n", "guard = true\n"),
        ] {
            assert_eq!(unset(before, None, Setting::find("history.days").unwrap()).unwrap(), after);
        }
    }
}
