//! The tools in words: for docs/agent-tools.md, `fm tool NAME --help` and refusals.

use serde_json::Value;

use super::Tool;
use super::schema::{form, list, parameters};

/// What a parameter takes, with its limits.
pub fn expected(schema: &Value) -> String {
    let span = |least: &str, most: &str| match schema[least].as_u64() {
        Some(least) => format!("{least} to {}", schema[most]),
        None => format!("up to {}", schema[most]),
    };
    let words: Vec<_> = list(&schema["enum"]).iter().filter_map(Value::as_str).collect();
    match schema["type"].as_str().unwrap_or_default() {
        "object" => "an object".to_owned(),
        "boolean" => "true or false".to_owned(),
        "integer" => format!("a whole number from {}", span("minimum", "maximum")),
        "array" => format!("a list of {}, each {}", span("minItems", "maxItems"), expected(&schema["items"])),
        _ if !words.is_empty() => format!("one of {}", words.join(", ")),
        _ => {
            let form = form(schema).map_or("text", |form| form.words);
            schema["maxLength"]
                .as_u64()
                .map_or(form.to_owned(), |most| format!("{form} of up to {most} characters"))
        }
    }
}

/// A parameter, or one inside another.
struct Row<'a> {
    path: String,
    is_required: bool,
    takes: String,
    meaning: &'a str,
}

fn rows<'a>(prefix: &str, schema: &'a Value) -> Vec<Row<'a>> {
    let mut all = Vec::new();
    for (name, inner, is_required) in parameters(schema) {
        let default =
            inner.get("default").map(|it| format!("; default {}", it.to_string().trim_matches('"')));
        all.push(Row {
            path: format!("{prefix}{name}"),
            is_required,
            takes: expected(inner) + &default.unwrap_or_default(),
            meaning: inner["description"].as_str().unwrap_or_default(),
        });
        all.extend(rows(&format!("{prefix}{name}."), inner));
        all.extend(rows(&format!("{prefix}{name}[]."), &inner["items"]));
    }
    all
}

impl Tool {
    /// The first sentence of its description.
    pub fn summary(&self) -> &'static str {
        let description = self.description();
        description.split(". ").next().unwrap_or(description).trim_end_matches('.')
    }

    /// Who has it.
    pub(super) fn holders(&self) -> String {
        self.roles.iter().map(|role| format!("{}s", role.word())).collect::<Vec<_>>().join(", ")
    }

    /// For a terminal.
    pub fn help(&self) -> String {
        let mut out = format!("{}\n\nFor {}.\n", self.description(), self.holders());
        for Row { path, is_required, takes, meaning } in rows("", self.schema()) {
            out += &format!("\n  {path}{}: {takes}\n", if is_required { " (required)" } else { "" });
            if !meaning.is_empty() {
                out += &format!("      {meaning}\n");
            }
        }
        out + &format!("\nExample:\n  {}\n", self.example_command())
    }

    fn example_command(&self) -> String {
        shell_words::join(["fm", "tool", self.name, &self.example().to_string()])
    }

    fn section(&self) -> String {
        let mut out = format!("\n## {}\n\n{}\n", self.name, self.description());
        let rows = rows("", self.schema());
        if !rows.is_empty() {
            out += "\n| Parameter | Required | Takes | Meaning |\n|---|---|---|---|\n";
        }
        for Row { path, is_required, takes, meaning } in rows {
            out +=
                &format!("| `{path}` | {} | {takes} | {meaning} |\n", if is_required { "yes" } else { "" });
        }
        out + &format!("\n```json\n{:#}\n```\n", self.example())
    }
}

/// docs/agent-tools.md.
pub fn reference() -> String {
    let row = |it: &Tool| format!("| [`{0}`](#{0}) | {1} | {2} |\n", it.name, it.holders(), it.summary());
    let index: String = Tool::ALL.iter().map(row).collect();
    let sections: String = Tool::ALL.iter().map(Tool::section).collect();
    include_str!("manual.md").replace("{index}\n", &index) + &sections
}
