//! Our hooks in the person's own `settings.json`.
//!
//! Edits are splices at the positions that a parser reports, so every other byte stays. (The parser's own
//! editor would spread a one-line object over several.)

use jsonc_parser::ast::{self, Object, ObjectProp};
use jsonc_parser::common::{Range, Ranged};
use serde::Serialize;
use serde::de::IgnoredAny;
use serde_json::ser::PrettyFormatter;
use serde_json::{Map, Value, json};

/// Claude Code ignores a larger file.
pub const MAX_MB: u64 = 2;

/// Ends each command that is ours, wherever fm was and whatever it was called. With it, the command says
/// nothing and succeeds after fm is gone.
const ENDING: &str = " 2>/dev/null || true # added by fm init";

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("it is not UTF-8; save it as UTF-8")]
    Encoding,
    #[error("it is not valid JSON ({0}), so Claude Code ignores it")]
    Syntax(String),
    #[error("{0} must be {1}")]
    Shape(String, &'static str),
}

/// The hook command that runs these words.
pub fn command(words: &[&str]) -> String {
    shell_words::join(words) + ENDING
}

/// What a file says about hooks.
#[derive(Debug, Default)]
pub struct Survey {
    pub disables_hooks: bool,
    /// Our entries alone, as a value for the `hooks` key.
    ours: Map<String, Value>,
}

impl Survey {
    /// The words of our command, if it is there.
    pub fn words(&self) -> Option<Vec<String>> {
        shell_words::split(self.command()?.strip_suffix(ENDING)?).ok()
    }

    pub fn command(&self) -> Option<&str> {
        self.ours.values().next()?[0]["hooks"][0]["command"].as_str()
    }

    /// Whether our entries are exactly these.
    pub fn has(&self, hooks: &Value) -> bool {
        hooks.as_object() == Some(&self.ours)
    }
}

pub fn survey(file: &[u8]) -> Result<Survey, Error> {
    let (_, text) = decode(file)?;
    let settings = Value::from(ast::Value::Object(parse(text)?));
    let mut survey = Survey { disables_hooks: settings["disableAllHooks"] == true, ours: Map::new() };
    for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
        let ours = groups.as_array().into_iter().flatten().filter_map(|group| {
            let mut group = group.clone();
            let handlers = group.get_mut("hooks")?.as_array_mut()?;
            handlers.retain(|handler| handler["command"].as_str().is_some_and(|it| it.ends_with(ENDING)));
            (!handlers.is_empty()).then_some(group)
        });
        let ours: Vec<Value> = ours.collect();
        if !ours.is_empty() {
            survey.ours.insert(event.clone(), ours.into());
        }
    }
    Ok(survey)
}

/// The file with `hooks`, whose commands come from [`command`], in place of any earlier entries of ours.
pub fn add(file: &[u8], hooks: &Value) -> Result<Vec<u8>, Error> {
    if survey(file)?.has(hooks) {
        return Ok(file.to_vec());
    }
    let bare = remove(file)?;
    let (mark, text) = decode(&bare)?;
    let mut text = text.to_owned();
    for (event, groups) in hooks.as_object().into_iter().flatten() {
        for group in groups.as_array().into_iter().flatten() {
            text = add_group(&text, event, group)?;
        }
    }
    Ok([mark, &text].concat().into())
}

/// The file without our entries, or the lists that held nothing else.
pub fn remove(file: &[u8]) -> Result<Vec<u8>, Error> {
    let (mark, text) = decode(file)?;
    let mut shorter: Option<String> = None;
    while let Some(next) = remove_one(shorter.as_deref().unwrap_or(text))? {
        shorter = Some(next);
    }
    Ok(shorter.map_or_else(|| file.to_vec(), |text| [mark, &text].concat().into()))
}

/// The byte order mark and the text. A blank file means no settings.
fn decode(file: &[u8]) -> Result<(&str, &str), Error> {
    let whole = str::from_utf8(file).map_err(|_| Error::Encoding)?;
    let (mark, text) = whole.split_at(if whole.starts_with('\u{feff}') { 3 } else { 0 });
    Ok((mark, if text.trim().is_empty() { "{}\n" } else { text }))
}

fn parse(text: &str) -> Result<Object<'_>, Error> {
    // Claude Code takes plain JSON only: no comments, no trailing commas.
    serde_json::from_str::<IgnoredAny>(text).map_err(|error| Error::Syntax(error.to_string()))?;
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
    match parsed.map_err(|error| Error::Syntax(error.to_string()))?.value {
        Some(ast::Value::Object(root)) => Ok(root),
        _ => Err(Error::Shape("the file".into(), "a JSON object")),
    }
}

/// Of two keys with one name, Claude Code takes the last.
fn property<'a>(object: &'a Object<'a>, name: &str) -> Option<&'a ObjectProp<'a>> {
    object.properties.iter().rfind(|property| property.name.as_str() == name)
}

fn add_group(text: &str, event: &str, group: &Value) -> Result<String, Error> {
    let root = parse(text)?;
    let layout = Layout::of(text, &root);
    let Some(hooks) = property(&root, "hooks") else {
        return Ok(List::object(&root).append(text, &layout, Some("hooks"), &json!({event: [group]})));
    };
    let hooks = hooks.value.as_object().ok_or(Error::Shape("\"hooks\"".into(), "an object"))?;
    let Some(groups) = property(hooks, event) else {
        return Ok(List::object(hooks).append(text, &layout, Some(event), &json!([group])));
    };
    let groups = groups.value.as_array().ok_or(Error::Shape(format!("\"hooks.{event}\""), "an array"))?;
    Ok(List::array(groups).append(text, &layout, None, group))
}

fn remove_one(text: &str) -> Result<Option<String>, Error> {
    let root = parse(text)?;
    let is_ours = |handler: &&ast::Value| {
        let command = handler.as_object().and_then(|it| property(it, "command")?.value.as_string_lit());
        command.is_some_and(|command| command.value.ends_with(ENDING))
    };
    let shorter = property(&root, "hooks").and_then(|hooks| hooks.value.as_object()).and_then(|hooks| {
        hooks.properties.iter().filter_map(|event| event.value.as_array()).find_map(|groups| {
            groups.elements.iter().find_map(|group| {
                let handlers = property(group.as_object()?, "hooks")?.value.as_array()?;
                let at = handlers.elements.iter().find(is_ours)?.start();
                let lists = [List::array(handlers), List::array(groups), List::object(hooks)];
                let shared = lists.into_iter().find(|list| list.members.len() > 1);
                Some(shared.unwrap_or(List::object(&root)).remove_at(text, at))
            })
        })
    });
    Ok(shorter)
}

/// How a file is laid out, for what is added to match.
struct Layout<'a> {
    is_one_line: bool,
    line_end: &'static str,
    indent: &'a str,
}

impl<'a> Layout<'a> {
    fn of(text: &'a str, root: &Object) -> Layout<'a> {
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
struct List {
    whole: Range,
    members: Vec<Range>,
}

impl List {
    fn object(object: &Object) -> List {
        List { whole: object.range, members: object.properties.iter().map(Ranged::range).collect() }
    }

    fn array(array: &ast::Array) -> List {
        List { whole: array.range, members: array.elements.iter().map(Ranged::range).collect() }
    }

    fn append(&self, text: &str, layout: &Layout, key: Option<&str>, value: &Value) -> String {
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
    fn remove_at(&self, text: &str, at: usize) -> String {
        let index = self.members.partition_point(|member| member.end <= at);
        let (from, to) = match (&self.members[..index], &self.members[index..]) {
            ([.., before], [member, ..]) => (before.end, member.end),
            ([], [member, after, ..]) => (member.start, after.start),
            _ => (self.whole.start + 1, self.whole.end - 1),
        };
        [&text[..from], &text[to..]].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hooks(fm: &str) -> Value {
        let groups = json!([{"hooks": [{"type": "command", "command": command(&[fm, "hook"])}]}]);
        json!({"SessionStart": groups, "Stop": groups})
    }

    fn added(text: &str) -> String {
        String::from_utf8(add(text.as_bytes(), &hooks("/a b/fm")).unwrap()).unwrap()
    }

    #[test]
    fn adding_only_inserts_and_removing_takes_just_that_out() {
        for text in [
            "{}",
            r#"{"z":1.50e3,"a":"\u00e9 日本","big":1e999}"#,
            "\u{feff}{\r\n\t\"model\" : \"x\"\r\n\r\n}\r\n",
            "{\r  \"a\": [1,2]\r}",
            r#"{ "hooks": { "Stop": [ {"hooks": [{"command": "mine"}]} ], "Other": 5 }, "b": {} }"#,
            r#"{"hooks":{"Stop":[]},"hooks":{"Setup":[]}}"#,
        ] {
            let with = added(text);
            let found = survey(with.as_bytes()).unwrap();
            assert!(found.has(&hooks("/a b/fm")), "{with}");
            assert_eq!(found.words().unwrap(), ["/a b/fm", "hook"]);
            assert_eq!(added(&with), with);
            assert_eq!(remove(with.as_bytes()).unwrap(), text.as_bytes());
            let moved = add(with.as_bytes(), &hooks("/new/fm")).unwrap();
            assert_eq!(moved, add(text.as_bytes(), &hooks("/new/fm")).unwrap());
        }
    }

    #[test]
    fn what_is_added_is_laid_out_like_the_rest() {
        let pretty = |value: Value| format!("{value:#}\n");
        assert_eq!(added(""), pretty(json!({"hooks": hooks("/a b/fm")})));
        let windows = |value| pretty(value).replace("  ", "\t").replace('\n', "\r\n");
        assert_eq!(
            added(&windows(json!({"hooks": {"SessionStart": []}, "a": 1}))),
            windows(json!({"hooks": hooks("/a b/fm"), "a": 1}))
        );
        assert_eq!(added(r#"{"hooks":{}}"#), json!({"hooks": hooks("/a b/fm")}).to_string());
    }

    #[test]
    fn a_hook_put_beside_ours_stays() {
        let (ours, theirs) = (json!({"command": command(&["fm"])}), json!({"command": "fm hook"}));
        let file = |handlers| json!({"hooks": {"Stop": [{"hooks": handlers}]}}).to_string().into_bytes();
        assert_eq!(remove(&file(json!([ours, theirs, ours]))).unwrap(), file(json!([theirs])));
    }

    #[test]
    fn what_claude_cannot_read_is_refused() {
        for (text, why) in [
            (&b"{\"model\":\"x\",}"[..], "line 1 column 14"),
            (b"// mine\n{}", "not valid JSON"),
            (b"[]", "a JSON object"),
            (b"{\"hooks\":[]}", "\"hooks\" must be an object"),
            (b"{\"hooks\":{\"Stop\":{}}}", "\"hooks.Stop\" must be an array"),
            (b"\xff\xfe{\0}\0", "UTF-8"),
        ] {
            let error = add(text, &hooks("fm")).unwrap_err().to_string();
            assert!(error.contains(why), "{error}");
        }
    }
}
