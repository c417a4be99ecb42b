//! The allow rules in a repository's own settings file.

use fleet::rules::MAX_COMMAND;
use jsonc_parser::ast::{Array, Object};
use jsonc_parser::common::Ranged;

use crate::splice::{Error, List, decode, parse, property, push};

/// In the main checkout. Sessions in its worktrees read it too.
pub const FILE: &str = ".claude/settings.local.json";

/// The rule that allows this command and no other, or why there is none.
pub fn exact(command: &str) -> Result<String, &'static str> {
    if command.trim().is_empty() {
        Err("it is empty")
    } else if is_for_another_tool(command) {
        Err("fm adds rules only for shell commands; use /permissions in Claude Code for other tools")
    } else if command.contains('*') {
        Err("Claude Code reads its * as any text, which would allow other commands too")
    } else if command.contains(['(', ')', '\\']) || fleet::text::printable(command) != command {
        Err("a rule cannot hold parentheses, backslashes, line breaks or hidden characters as they are")
    } else if command.len() > MAX_COMMAND {
        Err("it is too long")
    } else {
        Ok(for_command(command.trim()))
    }
}

/// Such as `WebFetch`, `Read(src)` or `mcp__docs`.
fn is_for_another_tool(text: &str) -> bool {
    let name = text.split('(').next().unwrap_or_default();
    let is_capitalized = matches!(name.as_bytes(), [b'A'..=b'Z', b'a'..=b'z', ..]);
    is_capitalized && name.chars().all(char::is_alphabetic) || name.starts_with("mcp__")
}

pub fn for_command(command: &str) -> String {
    format!("Bash({command})")
}

/// The command in `Bash(COMMAND)`, and any other text as it is.
pub fn command_of(text: &str) -> &str {
    text.trim().strip_prefix("Bash(").and_then(|rest| rest.strip_suffix(')')).unwrap_or(text.trim())
}

fn allowed<'a>(root: &'a Object<'a>) -> Option<&'a Array<'a>> {
    property(property(root, "permissions")?.value.as_object()?, "allow")?.value.as_array()
}

pub fn list(file: &[u8]) -> Result<Vec<String>, Error> {
    let root = parse(decode(file)?.1)?;
    let rules = allowed(&root).into_iter().flat_map(|list| &list.elements);
    Ok(rules.filter_map(|rule| Some(rule.as_string_lit()?.value.to_string())).collect())
}

pub fn add(file: &[u8], rule: &str) -> Result<Vec<u8>, Error> {
    let (mark, text) = decode(file)?;
    Ok([mark, &push(text, "permissions", "allow", &rule.into())?].concat().into())
}

/// The file without any copy of `rule`.
pub fn remove(file: &[u8], rule: &str) -> Result<Vec<u8>, Error> {
    let (mark, text) = decode(file)?;
    let mut text = text.to_owned();
    let without_one = |text: &str, root: &Object| {
        let list = allowed(root)?;
        let found = list.elements.iter().find(|it| it.as_string_lit().is_some_and(|it| it.value == rule))?;
        Some(List::array(list).remove_at(text, found.start()))
    };
    while let Some(shorter) = { without_one(&text, &parse(&text)?) } {
        text = shorter;
    }
    Ok([mark, &text].concat().into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_rule_that_means_one_command_is_made() {
        assert_eq!(exact("cargo test --all").as_deref(), Ok("Bash(cargo test --all)"));
        for command in ["npm test:*", "ls *", "echo a) Bash(b", "ls\nrm a", " ", "WebFetch"] {
            assert!(exact(command).is_err(), "{command}");
        }
    }

    #[test]
    fn adding_and_removing_leave_every_other_byte() {
        let file =
            "\u{feff}{\r\n\t\"z\": 1.0,\r\n\t\"permissions\": {\"allow\": [\"Read\"], \"deny\": []}\r\n}\r\n";
        let added = add(file.as_bytes(), "Bash(ls)").unwrap();
        assert_eq!(list(&added).unwrap(), ["Read", "Bash(ls)"]);
        assert_eq!(remove(&add(&added, "Bash(ls)").unwrap(), "Bash(ls)").unwrap(), file.as_bytes());
    }
}
