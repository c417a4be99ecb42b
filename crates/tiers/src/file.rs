//! The person's `tiers.json`.

use fleet::settings::Mistake;
use jsonc_parser::ast::{ObjectProp, Value};
use jsonc_parser::common::Ranged;

use crate::entry::Entry;
use crate::set::Set;
use crate::verdict::part;

/// Written by `cargo xtask generate`.
pub const SCHEMA: &str = include_str!("../tiers.schema.json");
pub const SCHEMA_NAME: &str = "tiers.schema.json";
pub const STUB: &str =
    "{\n  \"$schema\": \"./tiers.schema.json\",\n  \"entries\": [],\n  \"disable\": []\n}\n";

/// Each is tried against every command.
const MAX_ENTRIES: usize = 2000;
const LIST: &str = "`fm tier --list` shows the ids";

#[cfg(feature = "schema")]
pub fn schema() -> String {
    /// Your own risk tiers for fm, on top of those that it ships.
    #[derive(schemars::JsonSchema)]
    #[schemars(title = "tiers.json", deny_unknown_fields)]
    #[expect(dead_code)]
    struct File {
        #[schemars(rename = "$schema")]
        schema: Option<String>,
        /// Entries to add.
        entries: Option<Vec<Entry>>,
        /// The ids of entries to turn off, as `fm tier --list` shows them. Floors cannot be.
        disable: Option<Vec<String>>,
    }
    let settings = schemars::generate::SchemaSettings::draft07();
    format!("{:#}\n", settings.into_generator().into_root_schema_for::<File>().as_value())
}

/// A mistake at a byte of the file.
type Fault = (usize, String);

impl Set {
    /// Ours, as changed by the text of a `tiers.json`. Comments and trailing commas are allowed.
    pub fn with_file(text: &str) -> Result<Set, Mistake> {
        let mut set = Set::shipped();
        set.read(text).map_err(|(at, message)| Mistake::at(text, at, message))?;
        Ok(set)
    }

    fn read(&mut self, text: &str) -> Result<(), Fault> {
        let parsed =
            jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).map_err(|error| {
                (error.range().start, format!("this is not JSON ({}); correct it", error.kind()))
            })?;
        let Some(value) = parsed.value else { return Ok(()) };
        let mut disabled = Vec::new();
        for (key, field) in fields(&value)? {
            match key.as_str() {
                "$schema" => {}
                "entries" => list(field)?.iter().try_for_each(|entry| self.add(entry))?,
                "disable" => disabled.extend(list(field)?),
                _ => {
                    let message = format!("\"{}\" is not known; use \"entries\" or \"disable\"", part(&key));
                    return Err((field.start(), message));
                }
            }
        }
        disabled.into_iter().try_for_each(|id| self.disable(id).map_err(|message| (id.start(), message)))
    }

    fn add(&mut self, value: &Value) -> Result<(), Fault> {
        let mut object = serde_json::Map::new();
        for (key, field) in fields(value)? {
            let value = match serde_json::Value::from(field.value.clone()) {
                serde_json::Value::String(text) => tidy(&key, &text).into(),
                other => other,
            };
            // Tried alone, so that a mistake has the line of its field.
            let mut alone = serde_json::json!({"id": "", "tier": "safe"});
            alone[&key] = value.clone();
            serde_json::from_value::<Entry>(alone).map_err(|error| {
                (
                    field.start(),
                    format!("\"{}\": {}", part(&key), fleet::text::shorten(&error.to_string(), 240)),
                )
            })?;
            object.insert(key, value);
        }
        let entry: Entry = serde_json::from_value(object.into())
            .map_err(|error| (value.start(), format!("this entry has a {error}; add it")))?;
        let fault = |message: &str| Err((value.start(), format!("\"{}\": {message}", part(&entry.id))));
        let mut borrowed = entry.options.split(' ').filter_map(|it| it.strip_prefix('@'));
        if let Some(message) = entry.fault() {
            return fault(message);
        } else if self.has(&entry.id) || entry.is_floor() {
            return fault("that id is taken; choose another, such as one that starts with \"my.\"");
        } else if let Some(id) = borrowed.find(|id| self.find(id).is_none()) {
            return fault(&format!("fm has no entry \"{}\" to take options from; {LIST}", part(id)));
        } else if self.personal.len() == MAX_ENTRIES {
            return fault(&format!("the limit is {MAX_ENTRIES} entries; join some with `|`"));
        }
        self.personal.push(entry);
        Ok(())
    }

    fn disable(&mut self, value: &Value) -> Result<(), String> {
        let id = value.as_string_lit().ok_or(format!("put an id here, in quotes; {LIST}"))?;
        let id = tidy("id", &id.value);
        if !self.has(&id) {
            return Err(format!("no entry has the id \"{}\"; {LIST}", part(&id)));
        } else if self.find(&id).is_some_and(Entry::is_floor) {
            return Err(format!("\"{id}\" is a floor, which cannot be disabled; take it out"));
        } else if !self.disabled.contains(&id) {
            self.disabled.push(id);
        }
        Ok(())
    }

    fn has(&self, id: &str) -> bool {
        self.personal.iter().any(|it| it.id == id) || self.find(id).is_some()
    }
}

/// With single spaces, none around `|`, and keywords in lower case.
fn tidy(key: &str, text: &str) -> String {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match key {
        "id" | "tier" | "args" | "runs" | "writes" | "mark" => text.to_lowercase(),
        "why" => text,
        _ => text.split('|').map(str::trim).collect::<Vec<_>>().join("|"),
    }
}

/// An object's fields, by their names in lower case.
fn fields<'a>(value: &'a Value) -> Result<Vec<(String, &'a ObjectProp<'a>)>, Fault> {
    let object = value.as_object().ok_or((value.start(), "put an object here, in { }".to_owned()))?;
    let mut seen = std::collections::HashSet::new();
    let named = |field: &'a ObjectProp<'a>| {
        let key = field.name.as_str().trim().to_lowercase();
        match seen.insert(key.clone()) {
            true => Ok((key, field)),
            false => Err((field.start(), format!("\"{}\" is here twice; keep one", part(&key)))),
        }
    };
    object.properties.iter().map(named).collect()
}

fn list<'a>(field: &'a ObjectProp) -> Result<&'a [Value<'a>], Fault> {
    match &field.value {
        Value::Array(array) => Ok(&array.elements),
        Value::NullKeyword(_) => Ok(&[]),
        other => Err((other.start(), format!("\"{}\" is a list; put it in [ ]", field.name.as_str()))),
    }
}
