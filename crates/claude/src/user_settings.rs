//! Our hooks in the person's own `settings.json`.

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde_json::{Map, Value};

pub use crate::splice::Error;
use crate::splice::{List, decode, parse, property, push};

/// Claude Code ignores a larger file.
pub const MAX_MB: u64 = 2;

/// Ends each command that is ours, wherever fm was and whatever it was called. With it, the command says
/// nothing and succeeds after fm is gone.
const ENDING: &str = " 2>/dev/null || true # added by fm init";

const OR_ELSE: &str = " 2>/dev/null || ";

/// The hook command that gives these arguments to the first program, or to the second if that is gone.
pub fn command(programs: [&str; 2], args: &[&str]) -> String {
    programs.map(|program| shell_words::join([program].iter().chain(args))).join(OR_ELSE) + ENDING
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
        shell_words::split(self.command()?.split(OR_ELSE).next()?).ok()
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
            text = push(&text, "hooks", event, group)?;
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn hooks(fm: &str) -> Value {
        let groups = json!([{"hooks": [{"type": "command", "command": command([fm, "kept"], &["hook"])}]}]);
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
        let (ours, theirs) =
            (json!({"command": command(["fm", "kept"], &[])}), json!({"command": "fm hook"}));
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
