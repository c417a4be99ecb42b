//! The settings of one repository: each defined once in [`ALL`], and kept under `[project."PATH"]`.

use std::collections::BTreeMap;

use toml_edit::Table;

use super::{
    Budget, Mistake, Setting, agents, count, dollars, line_at, list, normal, number, profile, read_table,
    switch, train, whole_number, words,
};
use crate::host;

pub(super) const TABLE: &str = "project";

pub(super) const HOW: &str = "use `fm config --project`, or put it under [project.\"/path/to/repository\"]";

/// By the path of the main checkout, as the file spells it.
pub type Projects = BTreeMap<String, Project>;

/// An empty command is none.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Project {
    pub agents: agents::Policy,
    pub allow_safe: bool,
    pub budget: Budget,
    pub check: String,
    pub hosts: Vec<String>,
    pub hosts_only: bool,
    pub lead_automations: bool,
    /// Empty is the default branch.
    pub base: String,
    /// Zero is the machine's.
    pub max_agents: u32,
    pub skips_plan: bool,
    /// Full paths, or ones that start with `~/`.
    pub repos: Vec<String>,
    pub setup: String,
    pub train: train::Policy,
    pub teardown: String,
}

pub const ALL: &[Setting<Project>] = &[
    Setting {
        key: "agents.allow",
        help: "More that its [agents](agents.md#permissions) may do unasked, as Claude Code's rules: `Bash(npm run *)`.",
        get: |it| list(&it.agents.allow),
        set: |it, text| agents::rules(text).map(|rules| it.agents.allow = rules),
    },
    Setting {
        key: "agents.ask",
        help: "Rules for what its agents must always ask you, such as `Bash(git commit *)`.",
        get: |it| list(&it.agents.ask),
        set: |it, text| agents::rules(text).map(|rules| it.agents.ask = rules),
    },
    Setting {
        key: "agents.deny",
        help: "Rules for what its agents may never do. A tool's bare name takes that tool away.",
        get: |it| list(&it.agents.deny),
        set: |it, text| agents::rules(text).map(|rules| it.agents.deny = rules),
    },
    Setting {
        key: "agents.mode",
        help: "The permission mode of its agents: `manual`, `acceptEdits`, `auto` or `bypassPermissions`.",
        get: |it| it.agents.mode.into(),
        set: |it, text| agents::mode(text).map(|mode| it.agents.mode = mode),
    },
    Setting {
        key: "agents.only_profiles",
        help: "The profiles that its tasks may have besides `default`. Empty is all.",
        get: |it| list(&it.agents.only_profiles),
        set: |it, text| {
            let names: Result<_, _> = words(text)?.iter().map(|it| profile::name(it)).collect();
            names.map(|names| it.agents.only_profiles = names)
        },
    },
    Setting {
        key: "agents.sandbox",
        help: "Whether its agents' commands run in Claude Code's own sandbox.",
        get: |it| it.agents.sandbox.into(),
        set: |it, text| switch(text).map(|on| it.agents.sandbox = on),
    },
    Setting {
        key: "agents.unasked",
        help: "What fm allows its agents unasked: Safe requests, the project's `setup` and `check`, and a writer's \
               work in its own worktree.",
        get: |it| list(it.agents.unasked.iter().map(|it| it.word())),
        set: |it, text| agents::grounds(text).map(|grounds| it.agents.unasked = grounds),
    },
    Setting {
        key: "allow_safe",
        help: "Whether [Safe](tiers.md) requests are allowed without asking you. Each is in `fm audit`.",
        get: |it| it.allow_safe.into(),
        set: |it, text| switch(text).map(|on| it.allow_safe = on),
    },
    Setting {
        key: "budget.daily_usd",
        help: "What its lead and tasks may [spend](budgets.md) in a day. 0 is no limit.",
        get: |it| number(it.budget.daily_usd),
        set: |it, text| dollars(text).map(|usd| it.budget.daily_usd = usd),
    },
    Setting {
        key: "budget.monthly_usd",
        help: "Likewise in a month. 0 is no limit.",
        get: |it| number(it.budget.monthly_usd),
        set: |it, text| dollars(text).map(|usd| it.budget.monthly_usd = usd),
    },
    Setting {
        key: "budget.order_usd",
        help: "What one of its orders may cost. With 0, the cap for all projects holds.",
        get: |it| number(it.budget.order_usd),
        set: |it, text| dollars(text).map(|usd| it.budget.order_usd = usd),
    },
    Setting {
        key: "check",
        help: "The command that tells whether the work is good, such as `npm test`. Tasks are told to run it, and \
               may do so unasked.",
        get: |it| it.check.as_str().into(),
        set: |it, text| command(text).map(|command| it.check = command),
    },
    Setting {
        key: "base",
        help: "The branch that [orders](leads.md#branches) start from. Empty is the repository's default branch.",
        get: |it| it.base.as_str().into(),
        set: |it, text| command(text).map(|branch| it.base = branch),
    },
    Setting {
        key: "check_minutes",
        help: "How long the [train](train.md#the-check) lets `check` run before it counts as failed.",
        get: |it| super::amount(it.train.check_time, 60),
        set: |it, text| train::time_limit(text).map(|time| it.train.check_time = time),
    },
    Setting {
        key: "hosts",
        help: "The [hosts](hosts.md) that its tasks may run on besides this machine, such as `box gpu`.",
        get: |it| list(&it.hosts),
        set: |it, text| hosts(text).map(|names| it.hosts = names),
    },
    Setting {
        key: "hosts_only",
        help: "Whether its tasks keep off this machine, if it has `hosts` and they can run there.",
        get: |it| it.hosts_only.into(),
        set: |it, text| switch(text).map(|on| it.hosts_only = on),
    },
    Setting {
        key: "lead_automations",
        help: "Whether its lead may make, change and run [automations](automations.md#a-leads-own).",
        get: |it| it.lead_automations.into(),
        set: |it, text| switch(text).map(|on| it.lead_automations = on),
    },
    Setting {
        key: "max_agents",
        help: "How many of its [tasks](leads.md#slots) run at once. 0 is as many as the machine and its hosts take.",
        get: |it| i64::from(it.max_agents).into(),
        set: |it, text| count(text).map(|number| it.max_agents = number),
    },
    Setting {
        key: "merge_style",
        help: "How a change [lands](train.md#landing) on a branch that is not an order's: `merge`, `squash` or `rebase`.",
        get: |it| train::word(&train::STYLES, it.train.style).into(),
        set: |it, text| train::choose(&train::STYLES, text).map(|style| it.train.style = style),
    },
    Setting {
        key: "plan_gate",
        help: "Whether writers wait until you have approved their order's [plan](leads.md#the-plan).",
        get: |it| (!it.skips_plan).into(),
        set: |it, text| switch(text).map(|on| it.skips_plan = !on),
    },
    Setting {
        key: "pull_requests",
        help: "Whether fm may push its orders' branches, and open and merge [pull requests](pull-requests.md).",
        get: |it| it.train.may_push.into(),
        set: |it, text| switch(text).map(|on| it.train.may_push = on),
    },
    Setting {
        key: "repos",
        help: "Further repositories that its lead may give tasks in, as full paths split as a shell would.",
        get: |it| list(&it.repos),
        set: |it, text| match words(text)? {
            repos if repos.iter().all(|it| it.starts_with('/') || it.starts_with("~/")) => {
                it.repos = repos;
                Ok(())
            }
            _ => Err("give full paths, or ones that start with ~/".into()),
        },
    },
    Setting {
        key: "review",
        help: "Who [reviews](train.md#review) a change: `agent`, `qa` (an agent that runs it too), `lead` or `none`.",
        get: |it| train::word(&train::REVIEWS, it.train.review).into(),
        set: |it, text| train::choose(&train::REVIEWS, text).map(|mode| it.train.review = mode),
    },
    Setting {
        key: "review_rounds",
        help: "How often a review may send a change back before the verdict is left to you.",
        get: |it| i64::from(it.train.rounds).into(),
        set: |it, text| whole_number(text, 10).map(|rounds| it.train.rounds = rounds),
    },
    Setting {
        key: "setup",
        help: "A command that `sh` runs in each new [worktree](worktrees.md) before its session starts. If it \
               fails, the launch does.",
        get: |it| it.setup.as_str().into(),
        set: |it, text| command(text).map(|command| it.setup = command),
    },
    Setting {
        key: "teardown",
        help: "A command that `sh` runs in a worktree before fm removes it.",
        get: |it| it.teardown.as_str().into(),
        set: |it, text| command(text).map(|command| it.teardown = command),
    },
];

fn hosts(text: &str) -> Result<Vec<String>, String> {
    let mut names = Vec::new();
    for name in words(&text.replace(',', " "))? {
        let name = match name.eq_ignore_ascii_case(host::LOCAL) {
            true => host::LOCAL.to_owned(),
            false => host::check_name(&name).map(|()| name)?,
        };
        if !names.contains(&name) {
            names.push(name);
        }
    }
    Ok(names)
}

fn command(text: &str) -> Result<String, String> {
    if text.contains('\0') {
        return Err("a command cannot hold a NUL".into());
    }
    // A command of several lines in a file saved with CRLF.
    Ok(text.trim().replace("\r\n", "\n"))
}

/// The project setting with this key.
pub fn find(key: &str) -> Result<&'static Setting<Project>, Mistake> {
    Setting::among(ALL, key, "fm config get --project").map_err(|mistake| {
        match Setting::among(super::ALL, key, "") {
            Ok(_) => Mistake {
                line: None,
                message: format!("{key} is not set for each project; leave out --project"),
            },
            Err(_) => mistake,
        }
    })
}

/// `text` with one setting changed for the repository at `path`.
pub fn edit(text: &str, path: &str, setting: &Setting<Project>, value: &str) -> Result<String, Mistake> {
    super::editing::edit_under(&[TABLE, path], text, setting, value)
}

/// Takes the projects out of `top`, the outermost table of `text`.
pub(super) fn take(top: &mut Table, text: &str) -> Result<Projects, Mistake> {
    let mut projects = Projects::new();
    let is_ours = |name: &str, item: &toml_edit::Item| normal(name) == TABLE && item.is_table_like();
    for all in top.iter().filter(|(name, item)| is_ours(name, item)).filter_map(|(_, it)| it.as_table_like())
    {
        for (path, item) in all.iter() {
            let Some(table) =
                item.as_table_like().filter(|_| path.starts_with('/') || path.starts_with("~/"))
            else {
                return Err(Mistake {
                    line: all.key(path).and_then(|key| key.span()).map(|span| line_at(text, span.start)),
                    message: format!(
                        "\"{path}\" is not a repository's full path; write [project.\"/path/to/it\"]"
                    ),
                });
            };
            projects.insert(path.to_owned(), read_table(table, text, find)?);
        }
    }
    top.retain(|name, item| !is_ours(name, item));
    Ok(projects)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Settings;

    #[test]
    fn each_path_has_its_own_table() {
        let set = |text: &str, path, value| edit(text, path, find("setup").unwrap(), value).unwrap();
        let text = set(&set("history.days = 2\n", "/src/My.app", "make"), "/src/my.app", "npm ci");
        assert_eq!(
            text,
            "history.days = 2\n\n[project.\"/src/My.app\"]\nsetup = \"make\"\n\n\
             [project.\"/src/my.app\"]\nsetup = \"npm ci\"\n"
        );
        let settings = Settings::parse(&text).unwrap();
        assert_eq!((settings.history_days, settings.projects["/src/My.app"].setup.as_str()), (2, "make"));
    }

    #[test]
    fn a_mistake_names_its_line_and_the_fix() {
        for (text, message) in [
            ("[project.'/a']\nsetpu = 'x'", "line 2: there is no setting setpu; did you mean setup?"),
            ("\n[project.shop]\nsetup = 'x'", "line 2: \"shop\" is not a repository's full path"),
            ("setup = 'x'", "line 1: setup belongs to a project; use `fm config --project`"),
        ] {
            let mistake = Settings::parse(text).unwrap_err().to_string();
            assert!(mistake.starts_with(message), "{mistake}");
        }
    }
}
