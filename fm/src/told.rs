//! What a lead or a task was given and told.

use std::fs::{self, File};

use claude::outfit::Outfit;
use claude::transcript::{Record, Speaker};
use fleet::Session;
use fleet::text::{one_line, printable_lines};
use protocol::Paths;
use serde::Serialize;

use crate::conversations::{self, Lines};

/// Scripts rely on these names.
#[derive(Serialize)]
pub struct Told {
    #[serde(flatten)]
    outfit: Outfit,
    /// Of fm's own.
    fm_tools: Vec<&'static str>,
    /// What fm added to Claude Code's own.
    system_prompt: String,
    first_message: Option<String>,
}

impl Told {
    /// As of its last start. `None` for a session that is in no team.
    pub fn of(paths: &Paths, session: &Session) -> Option<Told> {
        let [prompt, outfit] = paths.outfit(session.id).map(fs::read_to_string);
        let outfit: Outfit = serde_json::from_str(&outfit.ok()?).ok()?;
        let fm_tools = fleet::tools::Tool::of(outfit.role).map(|it| it.name).collect();
        Some(Told { outfit, fm_tools, system_prompt: prompt.ok()?, first_message: first_message(session) })
    }

    pub fn rows(&self) -> impl Iterator<Item = (&'static str, String)> {
        let Outfit { role, profile, sandbox, tools, lacks, allow, ask, deny, charter, .. } = &self.outfit;
        let chosen = [&self.outfit.model, &self.outfit.effort].into_iter().flatten();
        let secrets = charter.iter().flat_map(|it| &it.terms.secrets);
        let hosts =
            self.outfit.hosts().map(|all| if all.is_empty() { "none".into() } else { all.join(", ") });
        let rows = [
            ("role", role.word().to_owned()),
            ("terms", charter.iter().map(|it| format!("of {}, run {}", it.automation, it.run)).collect()),
            ("profile", chosen.fold(profile.clone(), |text, it| format!("{text}, {it}"))),
            ("sandbox", if *sandbox { "on" } else { "" }.to_owned()),
            ("hosts", hosts.unwrap_or_default()),
            ("secrets", secrets.map(|(name, key)| format!("{name}={key}")).collect::<Vec<_>>().join(", ")),
            ("fm's tools", self.fm_tools.join(" ")),
            ("has", format!("{}, and your own MCP servers", tools.join(" "))),
            ("lacks", format!("{}, and every other built-in tool", lacks.join(" "))),
            ("allowed", allow.join(", ")),
            ("must ask", ask.join(", ")),
            ("denied", deny.iter().fold("starting claude".to_owned(), |text, it| format!("{text}, {it}"))),
        ];
        rows.into_iter()
            .filter(|(_, value)| !value.is_empty())
            .map(|(label, value)| (label, one_line(&value)))
    }

    pub fn texts(&self) -> String {
        let part = |title: &str, text: &str| {
            format!(
                "\n{title}:\n{}",
                printable_lines(text).map(|line| format!("  │ {line}\n")).collect::<String>()
            )
        };
        let first = self.first_message.as_deref().map(|text| part("Its first message", text));
        part("Added to its system prompt", &self.system_prompt)
            + first.as_deref().unwrap_or("\nIts transcript has no first message.\n")
    }
}

fn first_message(session: &Session) -> Option<String> {
    let every = conversations::of(session);
    let (file, mut buffer) = (File::open(&every.iter().find(|it| it.prompted)?.transcript).ok()?, Vec::new());
    let mut lines = Lines::new(&file, 0..u64::MAX, &mut buffer);
    while let Some(lines) = lines.next().ok()? {
        let mut entries = Record::all_in(lines).flat_map(|it| it.entries);
        if let Some(first) = entries.find(|it| it.speaker == Speaker::User) {
            return Some(first.text.into_owned());
        }
    }
    None
}
