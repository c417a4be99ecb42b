//! What makes a Claude Code a lead or a task: its options, settings, variables and prompt.

pub mod prompt;
pub mod sandbox;

use std::ffi::OsString;

use fleet::automation::Charter;
use fleet::settings::Profile;
use fleet::settings::agents::Policy;
use fleet::team::Role;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::args;

/// Claude Code passes over a name that it does not have. The last three come with the person's own servers
/// and plugins.
const FOR_ALL: &str = "Bash Read Glob Grep Skill ToolSearch ListMcpResourcesTool ReadMcpResourceTool LSP";
const FOR_TASKS: &str = "WebFetch WebSearch";
const FOR_WRITERS: &str = "Edit Write NotebookEdit";
/// Only for telling the person. What keeps these out, and any new one, is that they are in no list above.
const FOR_NONE: &str = "Agent Workflow ListAgents SendMessage TaskStop McpTaskCheck Monitor CronCreate CronDelete CronList \
    ScheduleWakeup EnterWorktree ExitWorktree AskUserQuestion EnterPlanMode ExitPlanMode ReportFindings";

/// A Claude that an agent started would be outside every limit. No pattern here may match a command that only
/// names a folder called `claude`.
const STARTS_CLAUDE: &str = "claude|claude *|*bin/claude|*bin/claude *|*/claude/versions/*|env claude*|exec claude*|\
    xargs claude*|sh -c 'claude*|sh -c \"claude*|bash -c 'claude*|bash -c \"claude*|npx claude*|bunx claude*|\
    npx *@anthropic-ai/claude-code*|bunx *@anthropic-ai/claude-code*|pnpm dlx *@anthropic-ai/claude-code*";

/// A little over the longest wait that one of fm's tools takes.
const CALL_TIMEOUT_MS: u32 = 3_660_000;

/// These are in the settings as well, which outrank the `env` of the person's own.
const FORCED: [(&str, &str); 12] = [
    // Work in the background would outlive the turn whose end is a task's result.
    ("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS", "1"),
    ("CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS", "0"),
    ("CLAUDE_CODE_DISABLE_WORKFLOWS", "1"),
    ("CLAUDE_CODE_DISABLE_EXPLORE_PLAN_AGENTS", "1"),
    (crate::NO_AGENT_VIEW, "1"),
    ("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS", "0"),
    ("CLAUDE_CODE_COORDINATOR_MODE", "0"),
    // It would carry one agent's unread notes to the next, and to the person's own sessions.
    ("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1"),
    ("DISABLE_AUTOUPDATER", "1"),
    // Nobody is there to take these, and two of them call the model.
    ("CLAUDE_CODE_DISABLE_FEEDBACK_SURVEY", "1"),
    ("CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION", "0"),
    ("CLAUDE_CODE_ENABLE_AWAY_SUMMARY", "0"),
];
/// With these Claude Code runs no hooks.
const HOOKLESS_VARIABLES: [&str; 2] = ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"];
const HOOKLESS_OPTIONS: [&str; 2] = ["--bare", "--safe-mode"];
const CACHE_TTL: &str = "CLAUDE_CODE_PROMPT_CACHE_TTL";
/// This one outranks `--effort`.
const EFFORT: &str = "CLAUDE_CODE_EFFORT_LEVEL";

/// It is kept beside the prompt, for `fm explain`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outfit {
    pub role: Role,
    pub profile: String,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub mode: String,
    pub sandbox: bool,
    /// Of Claude Code's own.
    pub tools: Vec<String>,
    pub lacks: Vec<String>,
    /// The project's rules, and those of a run's terms.
    pub allow: Vec<String>,
    pub ask: Vec<String>,
    pub deny: Vec<String>,
    /// For a task of an automation's run: the terms that hold for it.
    pub charter: Option<Charter>,
}

impl Outfit {
    pub fn new(role: Role, profile: Profile, policy: &Policy) -> Outfit {
        let groups = [
            (FOR_ALL, true),
            (FOR_TASKS, role != Role::Lead),
            (FOR_WRITERS, matches!(role, Role::Writer | Role::Navi)),
            (FOR_NONE, false),
        ];
        let (mut tools, mut lacks) = (Vec::new(), Vec::new());
        for (names, is_given) in groups {
            for name in names.split(' ').map(String::from) {
                if is_given && !policy.deny.contains(&name) { tools.push(name) } else { lacks.push(name) }
            }
        }
        Outfit {
            role,
            profile: profile.name,
            model: profile.model,
            effort: profile.effort.map(String::from),
            mode: policy.mode.into(),
            sandbox: policy.sandbox,
            tools,
            lacks,
            allow: policy.allow.clone(),
            ask: policy.ask.clone(),
            deny: policy.deny.clone(),
            charter: None,
        }
    }

    /// With the tools, hosts and sandbox of a run's terms.
    pub fn under(mut self, charter: Charter) -> Outfit {
        let terms = &charter.terms;
        self.allow.extend(terms.tools.iter().cloned());
        if sandbox::is_asked_by(terms) {
            self.sandbox = true;
            self.allow.retain(|it| !sandbox::opens_hosts(it));
            self.allow.extend(terms.hosts.iter().map(|it| format!("WebFetch(domain:{it})")));
            let is_shut = |tool: &mut String| match &**tool {
                "WebFetch" => terms.hosts.is_empty(),
                "WebSearch" => !self.allow.contains(tool),
                _ => false,
            };
            self.lacks.extend(self.tools.extract_if(.., is_shut));
        }
        Outfit { charter: Some(charter), ..self }
    }

    /// The only hosts that it may reach, if it is held to some.
    pub fn hosts(&self) -> Option<&[String]> {
        let terms = &self.charter.as_ref()?.terms;
        sandbox::is_asked_by(terms).then_some(&terms.hosts)
    }

    /// The options to put after the session's `own`. `server` is the command of fm's MCP server.
    pub fn options(&self, own: &[OsString], server: &[&str], prompt_file: &str) -> Vec<OsString> {
        let fm = json!({
            "type": "stdio", "command": server.first(), "args": server.get(1..), "alwaysLoad": true,
            "timeout": CALL_TIMEOUT_MS,
        });
        // A mode that the person switched the session to is kept when it is resumed.
        let has_mode = args::value(own, &["--permission-mode"]).is_some();
        let options = [
            ("--mcp-config", Some(json!({"mcpServers": {"fm": fm}}).to_string())),
            ("--tools", Some(self.tools.join(","))),
            ("--append-system-prompt-file", Some(prompt_file.to_owned())),
            // Or a resumed session would keep the prompt that it first had.
            ("--system-prompt-snapshot", Some("off".to_owned())),
            ("--permission-mode", Some(self.mode.clone()).filter(|_| !has_mode)),
            ("--model", self.model.clone()),
            ("--effort", self.effort.clone()),
        ];
        options.into_iter().filter_map(|(name, value)| Some([name.into(), value?.into()])).flatten().collect()
    }

    /// The `claude.command` setting's words, less those that would outrank these options.
    pub fn command(&self, words: &[OsString]) -> Result<Vec<OsString>, String> {
        if let Some(option) = HOOKLESS_OPTIONS.into_iter().find(|it| args::value(words, &[it]).is_some()) {
            return Err(format!(
                "with {option} it would have no hooks; take that out of the setting claude.command"
            ));
        }
        let dropped = ["--dangerously-skip-permissions", "--tools", "--append-system-prompt"];
        Ok(dropped.into_iter().fold(words.to_vec(), |words, option| args::without(&words, option)))
    }

    /// Adds to the settings that the session starts with.
    pub fn add_settings(&self, settings: &mut Value) {
        let starts_claude: Vec<_> = STARTS_CLAUDE.split('|').map(crate::rules::for_command).collect();
        let lists = [
            ("allow", [&["mcp__fm".to_owned()], &self.allow[..]].concat()),
            ("ask", self.ask.clone()),
            ("deny", [starts_claude, self.deny.clone()].concat()),
        ];
        for (name, ours) in lists {
            let list = &mut object(settings, "permissions")[name];
            let theirs = list.as_array().cloned().unwrap_or_default();
            *list = theirs.into_iter().chain(ours.into_iter().map(Value::from)).collect();
        }
        for (name, value) in FORCED {
            object(settings, "env")[name] = value.into();
        }
        settings["disableAllHooks"] = false.into();
        settings["autoMemoryEnabled"] = false.into();
        // fm continues it after a usage limit, and only if nothing else holds it.
        settings["autoContinueAtUsageLimit"] = false.into();
        if self.sandbox {
            let sandbox = object(settings, "sandbox");
            (sandbox["enabled"], sandbox["failIfUnavailable"]) = (true.into(), true.into());
        }
        if let Some(hosts) = self.hosts() {
            sandbox::fence(settings, hosts);
        }
    }

    /// The variables to set, and with `None` those to remove.
    pub fn variables(&self, is_set: impl Fn(&str) -> bool) -> Vec<(&'static str, Option<&'static str>)> {
        let removed = HOOKLESS_VARIABLES.into_iter().chain(self.effort.as_ref().map(|_| EFFORT));
        // A lead is idle for more than the usual five minutes between wakes.
        let cache = (self.role.leads() && !is_set(CACHE_TTL)).then_some((CACHE_TTL, "1h"));
        let set = FORCED.into_iter().chain(cache).map(|(name, value)| (name, Some(value)));
        set.chain(removed.map(|name| (name, None))).collect()
    }
}

fn object<'a>(settings: &'a mut Value, key: &str) -> &'a mut Value {
    if !settings[key].is_object() {
        settings[key] = json!({});
    }
    &mut settings[key]
}

#[cfg(test)]
mod tests {
    use fleet::automation::{AutomationId, RunId};

    use super::*;

    fn outfit(role: Role, policy: &Policy) -> Outfit {
        Outfit::new(role, Profile { name: "deep".into(), model: Some("opus".into()), effort: None }, policy)
    }

    fn split(line: &str) -> Vec<OsString> {
        line.split_whitespace().map(Into::into).collect()
    }

    #[test]
    fn only_a_writer_or_the_navi_can_edit_and_a_denied_tool_is_gone() {
        let policy = Policy { deny: vec!["WebSearch".into()], ..Policy::default() };
        for role in Role::ALL {
            let Outfit { tools, lacks, .. } = outfit(role, &policy);
            assert_eq!(tools.contains(&"Write".into()), matches!(role, Role::Writer | Role::Navi));
            assert!(["Agent", "WebSearch"].iter().all(|it| lacks.contains(&it.to_string())));
            assert!(tools.iter().all(|it| !lacks.contains(it)));
        }
    }

    #[test]
    fn the_persons_own_settings_stay_underneath() {
        let mut settings = json!({"permissions": {"allow": ["Read"]}, "env": 1, "disableAllHooks": true, "sandbox": {"network": {}}});
        let policy = Policy { allow: vec!["Bash(make *)".into()], sandbox: true, ..Policy::default() };
        outfit(Role::Writer, &policy).add_settings(&mut settings);
        assert_eq!(settings["permissions"]["allow"], json!(["Read", "mcp__fm", "Bash(make *)"]));
        assert_eq!(settings["sandbox"], json!({"network": {}, "enabled": true, "failIfUnavailable": true}));
        assert_eq!(
            [&settings["disableAllHooks"], &settings["env"]["DISABLE_AUTOUPDATER"]],
            [&json!(false), &json!("1")]
        );
    }

    #[test]
    fn a_sandbox_with_no_hosts_has_no_way_to_the_web_that_was_not_asked_for() {
        let policy = Policy { allow: vec!["WebFetch(domain:a.test)".into()], ..Policy::default() };
        let web = |sandbox, tools: &[&str]| {
            let tools = tools.iter().map(|it| it.to_string()).collect();
            let terms = fleet::automation::Terms { sandbox, tools, ..Default::default() };
            let charter = Charter { automation: AutomationId(1), run: RunId(1), terms };
            let Outfit { tools, allow, .. } = outfit(Role::Writer, &policy).under(charter);
            [tools, allow]
                .map(|all| Vec::from_iter(all.into_iter().filter(|it| it.starts_with("Web"))).join(" "))
        };
        assert_eq!(web(false, &[]), ["WebFetch WebSearch", "WebFetch(domain:a.test)"]);
        assert_eq!(web(true, &[]), ["", ""]);
        assert_eq!(web(true, &["WebSearch"]), ["WebSearch", "WebSearch"]);
    }

    #[test]
    fn the_mode_is_the_projects_until_the_person_switches_it() {
        let outfit = outfit(Role::Lead, &Policy::default());
        let mode = |own| args::value(&outfit.options(&split(own), &["fm"], "p"), &["--permission-mode"]);
        assert_eq!([mode(""), mode("--permission-mode auto")], [Some("manual".into()), None]);
        assert_eq!(
            outfit.command(&split("claude --dangerously-skip-permissions --ide")),
            Ok(split("claude --ide"))
        );
        assert!(outfit.command(&split("claude --bare")).unwrap_err().contains("claude.command"));
    }
}
