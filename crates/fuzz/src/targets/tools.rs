//! The name of an agent's tool, and its arguments.

use fleet::team::Role;
use fleet::tools::{Call, Tool};

use super::{assert_printable, seed};
use crate::input::Input;

pub fn seeds() -> Vec<Vec<u8>> {
    Tool::ALL.iter().map(|tool| seed(&[tool.name, &tool.example().to_string()])).collect()
}

pub fn check(input: &Input) {
    let (name, arguments) = (input.text(0), serde_json::from_slice(input.part(1)).unwrap_or_default());
    let role = Tool::find(&name, None).map_or(Role::Lead, |tool| tool.roles[0]);
    if let Err(refusal) = Call::parse(role, &name, arguments) {
        assert_printable(&refusal);
        assert!(refusal.len() < 8000, "a refusal is short");
    }
}
