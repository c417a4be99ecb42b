//! Editing one of Claude Code's settings files. Edits are splices at the positions that a parser reports, so
//! every other byte stays. (The parser's own editor would spread a one-line object over several.)

use jsonc_parser::ast::{self, Object, ObjectProp};
use jsonc_parser::common::{Range, Ranged};
use serde::Serialize;
use serde::de::IgnoredAny;
use serde_json::ser::PrettyFormatter;
use serde_json::{Value, json};

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("it is not UTF-8; save it as UTF-8")]
    Encoding,
    #[error("it is not valid JSON ({0}), so Claude Code ignores it")]
    Syntax(String),
    #[error("{0} must be {1}")]
    Shape(String, &'static str),
}

/// The byte order mark and the text. A blank file means no settings.
pub(crate) fn decode(file: &[u8]) -> Result<(&str, &str), Error> {
    let whole = str::from_utf8(file).map_err(|_| Error::Encoding)?;
    let (mark, text) = whole.split_at(if whole.starts_with('\u{feff}') { 3 } else { 0 });
    Ok((mark, if text.trim().is_empty() { "{}\n" } else { text }))
}

pub(crate) fn parse(text: &str) -> Result<Object<'_>, Error> {
    // Claude Code takes plain JSON only: no comments, no trailing commas.
    serde_json::from_str::<IgnoredAny>(text).map_err(|error| Error::Syntax(error.to_string()))?;
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
    match parsed.map_err(|error| Error::Syntax(error.to_string()))?.value {
        Some(ast::Value::Object(root)) => Ok(root),
        _ => Err(Error::Shape("the file".into(), "a JSON object")),
    }
}

/// Of two keys with one name, Claude Code takes the last.
pub(crate) fn property<'a>(object: &'a Object<'a>, name: &str) -> Option<&'a ObjectProp<'a>> {
    object.properties.iter().rfind(|property| property.name.as_str() == name)
}

/// How a file is laid out, for what is added to match.
pub(crate) struct Layout<'a> {
    is_one_line: bool,
    line_end: &'static str,
    indent: &'a str,
}

impl<'a> Layout<'a> {
    pub fn of(text: &'a str, root: &Object) -> Layout<'a> {
        let first = root.properties.first().map(|first| first.start());
        Layout {
            is_one_line: first.is_some_and(|first| !text[root.start()..first].contains(['\r', '\n'])),
            line_end: ["\r\n", "\n", "\r"].into_iter().find(|end| text.contains(end)).unwrap_or("\n"),
            indent: first.map_or("  ", |first| indentation(text, first)),
        }
    }

    /// A member of a list: on one line, or on several that start with `margin`.
    fn render(&self, key: Option<&str>, value: &Value, margin: Option<&str>) -> String {
        let colon = if margin.is_some() { ": " } else { ":" };
        let key = key.map(|key| format!("{}{colon}", json!(key))).unwrap_or_default();
        let Some(margin) = margin else { return format!("{key}{value}") };
        let formatter = PrettyFormatter::with_indent(self.indent.as_bytes());
        let mut writer = serde_json::Serializer::with_formatter(Vec::new(), formatter);
        value.serialize(&mut writer).expect("a JSON value can be written to memory");
        key + &String::from_utf8_lossy(&writer.into_inner()).replace('\n', &[self.line_end, margin].concat())
    }
}

/// The blanks that start the line on which `at` is.
fn indentation(text: &str, at: usize) -> &str {
    let line = text[..at].rsplit(['\r', '\n']).next().unwrap_or_default();
    &line[..line.len() - line.trim_start().len()]
}

/// Where an object or array is in the text, brackets included, and where its members are.
pub(crate) struct List {
    whole: Range,
    pub members: Vec<Range>,
}

impl List {
    pub fn object(object: &Object) -> List {
        List { whole: object.range, members: object.properties.iter().map(Ranged::range).collect() }
    }

    pub fn array(array: &ast::Array) -> List {
        List { whole: array.range, members: array.elements.iter().map(Ranged::range).collect() }
    }

    pub fn append(&self, text: &str, layout: &Layout, key: Option<&str>, value: &Value) -> String {
        let Some(last) = self.members.last() else {
            let (end, outer) = (layout.line_end, indentation(text, self.whole.start));
            let inner = [outer, layout.indent].concat();
            let new = match layout.is_one_line {
                true => layout.render(key, value, None),
                false => format!("{end}{inner}{}{end}{outer}", layout.render(key, value, Some(&inner))),
            };
            return [&text[..=self.whole.start], &new, &text[self.whole.end - 1..]].concat();
        };
        let gap = &text[text[..last.start].trim_end().len()..last.start];
        let (gap, margin) = match gap.contains(['\r', '\n']) {
            true => (layout.line_end, Some(indentation(text, last.start))),
            false => (gap, None),
        };
        let new = layout.render(key, value, margin);
        [&text[..last.end], ",", gap, margin.unwrap_or_default(), &new, &text[last.end..]].concat()
    }

    /// Removes the member that holds the position `at`, with one comma.
    pub fn remove_at(&self, text: &str, at: usize) -> String {
        let index = self.members.partition_point(|member| member.end <= at);
        let (from, to) = match (&self.members[..index], &self.members[index..]) {
            ([.., before], [member, ..]) => (before.end, member.end),
            ([], [member, after, ..]) => (member.start, after.start),
            _ => (self.whole.start + 1, self.whole.end - 1),
        };
        [&text[..from], &text[to..]].concat()
    }
}

/// `text` with `value` at the end of the list `section.list`, either of which may be new.
pub(crate) fn push(text: &str, section: &str, list: &str, value: &Value) -> Result<String, Error> {
    let root = parse(text)?;
    let layout = Layout::of(text, &root);
    let Some(outer) = property(&root, section) else {
        return Ok(List::object(&root).append(text, &layout, Some(section), &json!({list: [value]})));
    };
    let outer = outer.value.as_object().ok_or(Error::Shape(format!("\"{section}\""), "an object"))?;
    let Some(inner) = property(outer, list) else {
        return Ok(List::object(outer).append(text, &layout, Some(list), &json!([value])));
    };
    let inner = inner.value.as_array().ok_or(Error::Shape(format!("\"{section}.{list}\""), "an array"))?;
    Ok(List::array(inner).append(text, &layout, None, value))
}
