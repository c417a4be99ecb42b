//! The JSON schema of a tool's parameters. It is flat and small, as it is sent with every request to a model.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use crate::automation::{AutomationId, RunId};
use crate::notes::ItemState;
use crate::request::RequestId;
use crate::team::{OrderId, Outcome, Priority, TaskId, TaskKind, TaskState};
use crate::train::ChangeId;
use crate::vault::Class;

/// The patterns that a parameter may have. [`form`] knows each without a regex engine.
pub const LINE: &str = r"^[^\n]*$";
/// Text that is taken exactly as it is given.
pub const VERBATIM: &str = r"^[^\x00]*$";
pub const SLUG: &str = "^[a-z0-9][a-z0-9._-]{0,31}$";
pub const KEY: &str = r"^[a-z0-9]+(\.[a-z0-9_-]+)*$";
pub const TOPIC: &str = "^[a-z0-9][a-z0-9-]{0,47}$";
pub const VARIABLE: &str = "^[A-Za-z_][A-Za-z0-9_]{0,127}$";
const ORDER: &str = "^W[0-9]+$";
const AUTOMATION: &str = "^A[0-9]+$";
const RUN: &str = "^R[0-9]+$";
const TASK: &str = "^T[0-9]+$";
const CHANGE: &str = "^C[0-9]+$";
const REQUEST: &str = "^Q[0-9]+$";

/// What a pattern asks for, in words and as a test.
pub struct Form {
    pub words: &'static str,
    pub fits: fn(&str) -> bool,
}

pub fn form(schema: &Value) -> Option<Form> {
    let (words, fits): (_, fn(&str) -> bool) = match schema["pattern"].as_str()? {
        LINE => ("one line", |text| !text.contains('\n')),
        VERBATIM => ("any NUL-free text", |text| !text.contains('\0')),
        SLUG => ("a name of up to 32 small letters, digits, dots, dashes and underscores", is_slug),
        KEY => ("small words and digits joined by dots, such as api.page_size,", is_key),
        TOPIC => ("a name of up to 48 small letters, digits and dashes", is_topic),
        VARIABLE => ("a variable's name, such as API_KEY", is_variable),
        ORDER => ("an order's id, such as W3", |text| text.parse::<OrderId>().is_ok()),
        AUTOMATION => ("an automation's id, such as A1", |text| text.parse::<AutomationId>().is_ok()),
        RUN => ("a run's id, such as R7", |text| text.parse::<RunId>().is_ok()),
        TASK => ("a task's id, such as T7", |text| text.parse::<TaskId>().is_ok()),
        CHANGE => ("a change's id, such as C2", |text| text.parse::<ChangeId>().is_ok()),
        REQUEST => ("a request's id, such as Q4", |text| text.parse::<RequestId>().is_ok()),
        _ => return None,
    };
    Some(Form { words, fits })
}

fn is_plain(c: char) -> bool {
    c.is_ascii_lowercase() || c.is_ascii_digit()
}

/// Whether it is not empty, and has only small letters, digits and `others`.
fn is_made_of(text: &str, others: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| is_plain(c) || others.contains(c))
}

fn is_slug(text: &str) -> bool {
    text.len() <= 32 && text.starts_with(is_plain) && is_made_of(text, "._-")
}

pub fn is_key(text: &str) -> bool {
    text.split('.').enumerate().all(|(index, part)| is_made_of(part, if index == 0 { "" } else { "_-" }))
}

pub fn is_topic(text: &str) -> bool {
    text.len() <= 48 && text.starts_with(is_plain) && is_made_of(text, "-")
}

pub fn is_variable(text: &str) -> bool {
    text.len() <= 128
        && !text.starts_with(|c: char| c.is_ascii_digit())
        && is_made_of(&text.to_ascii_lowercase(), "_")
}

pub fn of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::default().with(|it| it.inline_subschemas = true);
    let mut schema = T::json_schema(&mut settings.into_generator());
    RecursiveTransform(trim).transform(&mut schema);
    schema.ensure_object().entry("properties").or_insert(json!({}));
    schema.into()
}

/// Takes out what tells a model nothing.
fn trim(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    schema.retain(|keyword, value| match (keyword.as_str(), &mut *value) {
        ("format", _) => false,
        ("default", _) => ![json!(null), json!(false), json!(""), json!([])].contains(value),
        ("description", Value::String(text)) => {
            *text = text.replace('\n', " ");
            true
        }
        // An optional parameter is left out, not null.
        ("type", Value::Array(types)) => {
            *value = types.swap_remove(0);
            true
        }
        ("enum", Value::Array(words)) => {
            words.retain(Value::is_string);
            true
        }
        _ => true,
    });
}

/// The elements of a keyword that is a list, if it is there.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// An object's parameters: the name and schema of each, and whether it is required.
pub fn parameters(schema: &Value) -> impl Iterator<Item = (&str, &Value, bool)> {
    let all = schema["properties"].as_object().into_iter().flatten();
    all.map(|(name, inner)| (name.as_str(), inner, list(&schema["required"]).iter().any(|it| it == name)))
}

macro_rules! strings {
    ($($name:ident: $keyword:literal = $value:expr;)*) => {$(
        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({"type": "string", $keyword: $value})
            }
        }
    )*};
}

/// Every variant of an enum. It does not compile if one is missing.
macro_rules! variants {
    ($name:ident: $($variant:ident)*) => {
        [$($name::$variant),*].map(|it| match it { $($name::$variant)|* => it })
    };
}

strings! {
    OrderId: "pattern" = ORDER;
    AutomationId: "pattern" = AUTOMATION;
    RunId: "pattern" = RUN;
    TaskId: "pattern" = TASK;
    ChangeId: "pattern" = CHANGE;
    RequestId: "pattern" = REQUEST;
    TaskKind: "enum" = variants!(TaskKind: Write Read Review);
    TaskState: "enum" = variants!(TaskState: Queued Running Idle Done Failed Cancelled);
    ItemState: "enum" = variants!(ItemState: Todo Doing Done);
    Class: "enum" = variants!(Class: Irreversible Money Credential);
    Priority: "enum" = variants!(Priority: Low Normal High Critical);
    Outcome: "enum" = variants!(Outcome: Running Idle Done Failed);
}
