//! One variable of an env file, with the other lines left as they are.

use std::ops::Range;

struct Entry<'a> {
    /// Its whole lines.
    span: Range<usize>,
    is_exported: bool,
    name: &'a str,
    value: String,
}

/// The last value that `name` is given.
pub fn get(text: &str, name: &str) -> Option<String> {
    entries(text).into_iter().rfind(|it| it.name == name).map(|it| it.value)
}

/// With `name` set once, where it first was or else at the end. `None` takes it out.
pub fn set(text: &str, name: &str, mut value: Option<&str>) -> String {
    // Never CRLF, as sh would take the CR into the value.
    let line = |export, value| format!("{}{name}={}\n", if export { "export " } else { "" }, quote(value));
    let (mut out, mut from, all) = (String::new(), 0, entries(text));
    for entry in all.iter().filter(|it| it.name == name) {
        out += &text[from..entry.span.start];
        out.extend(value.take().map(|value| line(entry.is_exported, value)));
        from = entry.span.end;
    }
    out += &text[from..];
    if let Some(value) = value {
        out.extend((!out.is_empty() && !out.ends_with('\n')).then_some('\n'));
        out += &line(all.last().is_some_and(|it| it.is_exported), value);
    }
    out
}

/// In the plainest form that holds it, as readers differ on escapes.
fn quote(value: &str) -> String {
    if value.chars().all(|c| c.is_ascii_alphanumeric() || "_-./:@%+,=".contains(c)) {
        value.to_owned()
    } else if !value.contains('\'') {
        format!("'{value}'")
    } else {
        let escaped = value.chars().flat_map(|c| is_special(c).then_some('\\').into_iter().chain([c]));
        format!("\"{}\"", escaped.collect::<String>())
    }
}

/// Within double quotes.
fn is_special(c: char) -> bool {
    "\"\\$`".contains(c)
}

fn first_line(text: &str) -> &str {
    text.split_inclusive('\n').next().unwrap_or_default()
}

fn entries(text: &str) -> Vec<Entry<'_>> {
    let (mut all, mut at) = (Vec::new(), 0);
    while at < text.len() {
        let entry = entry_at(text, at);
        at = entry.as_ref().map_or(at + first_line(&text[at..]).len(), |it| it.span.end);
        all.extend(entry);
    }
    all
}

fn entry_at(text: &str, start: usize) -> Option<Entry<'_>> {
    let (head, _) = first_line(&text[start..]).split_once('=')?;
    let (is_exported, name) = match head.split_whitespace().collect::<Vec<_>>()[..] {
        ["export", name] => (true, name),
        [name] if !name.starts_with('#') => (false, name),
        _ => return None,
    };
    let rest = &text[start + head.len() + 1..];
    let (value, after) = unquote(rest.trim_start_matches([' ', '\t'])).unwrap_or_else(|| {
        let line = first_line(rest);
        (line.split(" #").next().unwrap_or(line).trim().to_owned(), &rest[line.len()..])
    });
    Some(Entry { span: start..text.len() - after.len(), is_exported, name, value })
}

/// A value in quotes, which may span lines, and what follows its last line.
fn unquote(text: &str) -> Option<(String, &str)> {
    let (mut chars, mut value) = (text.chars(), String::new());
    let quote = chars.next().filter(|c| ['"', '\''].contains(c))?;
    loop {
        match chars.next()? {
            c if c == quote => break,
            '\\' if quote == '"' && chars.as_str().starts_with(is_special) => value.extend(chars.next()),
            c => value.push(c),
        }
    }
    let rest = first_line(chars.as_str());
    (rest.trim().is_empty() || rest.trim().starts_with('#')).then(|| (value, &chars.as_str()[rest.len()..]))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const OTHERS: &str = "# K=old\r\nA='one\nK=inside'\n\nB=\"x\" # note\r\n";

    #[test]
    fn only_its_own_lines_change() {
        let text = format!("export K = \"a\r\nb\"\r\n{OTHERS}K=last # note\r\nZ=1");
        assert_eq!(get(&text, "K").as_deref(), Some("last"));
        assert_eq!(set(&text, "K", Some("a b")), format!("export K='a b'\n{OTHERS}Z=1"));
        assert_eq!(set(&text, "K", None), format!("{OTHERS}Z=1"));
        assert_eq!(set("Z=1", "K", Some("it's $5")), "Z=1\nK=\"it's \\$5\"\n");
        assert_eq!(set("K='open\nA='b'\n", "K", Some("v")), "K=v\nA='b'\n");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_value_reads_back_and_goes_without_a_trace(value in "[aK=é'\"\\\\$`# \r\n]{1,12}") {
            let text = set(OTHERS, "K", Some(&value));
            prop_assert_eq!(get(&text, "K"), Some(value));
            prop_assert_eq!(set(&text, "K", None), OTHERS);
        }
    }
}
