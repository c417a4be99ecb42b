//! Holding arguments to their tool's schema, with refusals that say how to get it right.

use serde_json::{Map, Value};

use super::manual::expected;
use super::schema::{self, LINE, VERBATIM, list, parameters};
use crate::message::{TextError, clean};
use crate::text::{printable, shorten};

/// A refusal names this many faults at most.
const MAX_FAULTS: usize = 5;
/// How much of a caller's own text a refusal repeats.
const MAX_ECHO: usize = 60;

/// Cleans each text, and takes out optional parameters that are null or blank. The error has every fault,
/// so that one more call can be enough.
pub fn arguments(schema: &Value, arguments: &mut Value) -> Result<(), String> {
    let mut faults = Faults::default();
    faults.visit("", schema, arguments);
    faults.0.truncate(MAX_FAULTS);
    if faults.0.is_empty() { Ok(()) } else { Err(faults.0.join(". ")) }
}

/// A caller's own word, fit to repeat.
pub fn echo(word: &str) -> String {
    printable(&shorten(word, MAX_ECHO))
}

/// The name that `wrong` was probably meant to be.
pub fn nearest<'a>(wrong: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let bare = |name: &str| shorten(name, MAX_ECHO).to_lowercase().replace(['_', '-'], "");
    let wrong = bare(wrong.rsplit("__").next().unwrap_or(wrong));
    let scored = names.map(|name| (strsim::jaro_winkler(&wrong, &bare(name)), name));
    scored.filter(|it| it.0 >= 0.8).max_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
}

#[derive(Default)]
struct Faults(Vec<String>);

impl Faults {
    fn visit(&mut self, path: &str, schema: &Value, value: &mut Value) {
        let fault = match (schema["type"].as_str().unwrap_or_default(), &mut *value) {
            ("object", Value::Object(given)) => return self.object(path, schema, given),
            ("array", Value::Array(items)) => self.array(path, schema, items).err(),
            ("string", Value::String(given)) => text(schema, given).err(),
            ("boolean", Value::Bool(_)) => None,
            ("integer", number) if is_in_range(schema, number) => None,
            _ => Some(mismatch(schema, value)),
        };
        let subject = if path.is_empty() { "the input" } else { path };
        self.0.extend(fault.map(|fault| format!("{subject} {fault}")));
    }

    fn object(&mut self, path: &str, schema: &Value, given: &mut Map<String, Value>) {
        let path_of = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
        let names = || parameters(schema).map(|it| it.0);
        for unknown in given.keys().filter(|key| !names().any(|name| name == *key)).take(MAX_FAULTS) {
            let hint = match (nearest(unknown, names()), names().collect::<Vec<_>>().join(", ")) {
                (Some(near), _) => format!("did you mean {}?", path_of(near)),
                (None, all) if all.is_empty() => "the tool takes none".to_owned(),
                (None, all) => format!("there are {all}"),
            };
            self.0.push(format!("{} is not a parameter ({hint})", path_of(&echo(unknown))));
        }
        for (name, inner, is_required) in parameters(schema) {
            // A blank id or choice is a mistake, and leaving it out would change what the call means.
            let is_blank = |value: &Value| {
                inner.get("maxLength").is_some() && value.as_str().is_some_and(|it| it.trim().is_empty())
            };
            match given.get_mut(name) {
                None | Some(Value::Null) if is_required => {
                    self.0.push(format!("{} is missing; give {}", path_of(name), expected(inner)))
                }
                Some(value) if is_required || !(value.is_null() || is_blank(value)) => {
                    self.visit(&path_of(name), inner, value)
                }
                _ => drop(given.shift_remove(name)),
            }
        }
    }

    fn array(&mut self, path: &str, schema: &Value, items: &mut [Value]) -> Result<(), String> {
        let count = items.len() as u64;
        if let Some(most) = schema["maxItems"].as_u64().filter(|&most| count > most) {
            return Err(format!(
                "has {count} items, and the limit is {most}; combine some or leave some out"
            ));
        }
        if let Some(least) = schema["minItems"].as_u64().filter(|&least| count < least) {
            return Err(format!("has too few items; give at least {least}"));
        }
        for (index, item) in items.iter_mut().enumerate() {
            self.visit(&format!("{path}[{index}]"), &schema["items"], item);
        }
        Ok(())
    }
}

fn is_in_range(schema: &Value, number: &Value) -> bool {
    let range = schema["minimum"].as_u64().unwrap_or(0)..=schema["maximum"].as_u64().unwrap_or(u64::MAX);
    number.as_u64().is_some_and(|number| range.contains(&number))
}

fn text(schema: &Value, text: &mut String) -> Result<(), String> {
    if let Some(most) = schema["maxLength"].as_u64() {
        let length = text.chars().count() as u64;
        if length > most {
            return Err(format!("has {length} characters, and the limit is {most}; shorten it"));
        }
    }
    if schema.get("maxLength").is_some() && schema["pattern"] != VERBATIM {
        *text = clean(text).map_err(|error| match error {
            TextError::Empty => format!("is blank; give {}", expected(schema)),
            TextError::Control { line, found } => format!(
                "has the control character {} on line {line}, which would act as a key; take it out",
                found.escape_unicode()
            ),
            TextError::TooLong => format!("is too long: {error}"),
        })?;
    }
    let words = list(&schema["enum"]);
    let is_listed = words.is_empty() || words.iter().any(|word| word == text);
    match is_listed && schema::form(schema).is_none_or(|form| (form.fits)(text)) {
        true => Ok(()),
        false if schema["pattern"] == LINE => Err("has a line break; give one line".to_owned()),
        false => Err(mismatch(schema, &text.as_str().into())),
    }
}

fn mismatch(schema: &Value, value: &Value) -> String {
    format!("is {}; give {}", echo(&value.to_string()), expected(schema))
}
