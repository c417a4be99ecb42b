//! What an agent is told: fm's fixed half, the project's facts, and the role file.

use std::path::PathBuf;

use fleet::settings::Profile;
use fleet::team::Role;
use fleet::text::printable;

use super::Outfit;

pub struct Facts<'a> {
    /// Main checkouts, the project's own first.
    pub repos: &'a [PathBuf],
    pub profiles: &'a [Profile],
    /// Empty if the project has none.
    pub check: &'a str,
}

/// The role file of a person who has written none.
pub fn shipped_style(role: Role) -> &'static str {
    match role {
        Role::Lead => include_str!("text/lead.style.md"),
        Role::Navi => include_str!("text/navi.style.md"),
        Role::Writer => include_str!("text/writer.style.md"),
        Role::Reader => include_str!("text/reader.style.md"),
        Role::Reviewer => include_str!("text/reviewer.style.md"),
    }
}

/// What is added to Claude Code's own system prompt.
pub fn system_prompt(role: Role, facts: &Facts, style: &str) -> String {
    let as_task = |own| format!("# You are a {}\n\n{}{own}", role.word(), include_str!("text/task.md"));
    let fixed = match role {
        Role::Lead => include_str!("text/lead.md").to_owned(),
        Role::Navi => include_str!("text/navi.md").to_owned(),
        Role::Writer => as_task(include_str!("text/writer.md")),
        Role::Reader | Role::Reviewer => as_task(include_str!("text/looker.md")),
    };
    let check = match (facts.check, role) {
        ("", _) | (_, Role::Reader | Role::Navi) => String::new(),
        (check, Role::Lead) => {
            format!("Writers and reviewers are told to run the project's check:\n\n{}", code(check))
        }
        (check, _) => {
            format!(
                "Before you finish, run the project's check, as it is, at the top of your worktree:\n\n{}",
                code(check)
            )
        }
    };
    let team = if role == Role::Lead { team(facts) } else { String::new() };
    let parts = [&fixed, &team, &check, style].map(str::trim);
    parts.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n"
}

/// What a task of an automation's run is told after that. Claude Code describes the sandbox itself.
pub fn terms(outfit: &Outfit) -> String {
    let secrets = outfit.charter.iter().flat_map(|it| &it.terms.secrets);
    let names = secrets.map(|(name, _)| format!("`${name}`")).collect::<Vec<_>>().join(", ");
    let secrets = (!names.is_empty()).then(|| {
        format!("\nYour commands have these secrets: {names}. Never print or commit their values.\n")
    });
    let hosts = outfit.hosts().map(|_| {
        "\nThe person has chosen your sandbox and its hosts. If the job needs more, say what in your result.\n".into()
    });
    secrets.into_iter().chain(hosts).collect()
}

fn code(command: &str) -> String {
    format!("```sh\n{command}\n```")
}

fn team(Facts { repos, profiles, .. }: &Facts) -> String {
    let repos: String = repos.iter().map(|it| format!("- {}\n", printable(&it.to_string_lossy()))).collect();
    let profiles: String =
        profiles.iter().map(|it| format!("- `{}`: {}\n", it.name, it.describe())).collect();
    format!(
        "## This project\n\nIts repositories. A task works in the first, unless `repo` names another.\n\n{repos}\n\
         The profiles that a task may have. Leave `profile` out unless the task is plainly mechanical, or plainly \
         hard.\n\n{profiles}"
    )
}
