//! What the Navi may do. The site's `repo` is its folder.

use std::path::Path;

use fleet::settings::agents::Ground;
use fleet::team::Role;
use serde_json::Value;

use super::team::{Agent, Ruling};
use super::{Judge, MAX_COMMAND};
use crate::shell;
use crate::site::Access;

/// These touch only the files that they are given. git would find a repository above the folder, and other
/// Safe commands run what is in it, or look at the machine.
const PROGRAMS: &str = "basename cat cd chmod cp cut date diff dirname du echo file find grep head jq ls mkdir mv \
    printf pwd rg rm rmdir sed sort stat tail tee test touch tr tree true uniq wc";

impl Judge<'_> {
    pub(super) fn rule_navi(&mut self, agent: &Agent, tool: &str, input: &Value) -> Ruling {
        let text = |key: &str| input[key].as_str();
        let (site, file) = (self.places.site, text("file_path").or(text("notebook_path")));
        let reaches = |access| file.is_some_and(|it| self.places.is_navis(site.cwd, it, access));
        let outside = |more: &str| {
            Ruling::Refuse(format!("the Navi's files are those in {}{more}", site.repo.display()))
        };
        match tool {
            "Read" if reaches(Access::Read) || file.is_some_and(|it| self.is_of_skill(agent, it)) => {
                Ruling::Open
            }
            "Read" => outside("; ask a project's lead about that project's"),
            "Edit" | "MultiEdit" | "Write" | "NotebookEdit" if reaches(Access::Write) => {
                Ruling::Allow(Ground::Worktree)
            }
            "Edit" | "MultiEdit" | "Write" | "NotebookEdit" => {
                outside(", less any that gives settings or instructions to Claude Code or git")
            }
            "Glob" if self.searches_inside(agent, text("path"), text("pattern")) => Ruling::Open,
            "Grep" if self.searches_inside(agent, text("path"), text("glob")) => Ruling::Open,
            "Glob" | "Grep" => {
                outside("; search a part of it with no link that leads out, and at most 1,000 files")
            }
            "Bash" => match self.stays_inside(input) {
                Some(ground) => Ruling::Allow(ground),
                None => Ruling::Ask("this may reach outside the Navi's folder".into()),
            },
            "WebSearch" => Ruling::Allow(Ground::Safe),
            "Skill" | "ToolSearch" => Ruling::Open,
            _ if tool.starts_with("mcp__fm__") => Ruling::Open,
            _ => Ruling::Ask("this reaches outside the Navi's folder".into()),
        }
    }

    fn is_of_skill(&self, agent: &Agent, path: &str) -> bool {
        agent.skills.iter().any(|it| self.places.is_below(self.places.site.cwd, path, it))
    }

    fn searches_inside(&mut self, agent: &Agent, path: Option<&str>, glob: Option<&str>) -> bool {
        let (site, glob) = (self.places.site, glob.unwrap_or_default());
        let (path, glob) = match Path::new(glob).strip_prefix(site.repo) {
            Ok(rest) => (site.repo.to_str(), rest.to_str().unwrap_or(glob)),
            Err(_) => (path, glob),
        };
        let path = path.filter(|it| !it.is_empty()).unwrap_or(".");
        // Each choice in braces could start anywhere.
        !glob.split(['{', ',', ' ']).any(|it| it.starts_with(['/', '~']))
            && !glob.replace(['{', '}', '\\'], "").contains("..")
            && (self.is_of_skill(agent, path)
                || self.places.is_navis(site.cwd, path, Access::Read) && self.links_under(path).is_none())
    }

    /// As for a writer in its worktree, with fewer programs.
    fn stays_inside(&mut self, input: &Value) -> Option<Ground> {
        let command = input["command"].as_str().filter(|it| it.len() <= MAX_COMMAND)?;
        let steps = shell::parse_plain(command)?;
        let mut programs = steps.iter().filter_map(|it| it.words.first());
        (programs.all(|it| PROGRAMS.split(' ').any(|known| known == it.text))
            && input.get("dangerouslyDisableSandbox").is_none_or(|it| it == false))
        .then_some(())?;
        let writer =
            Agent { role: Role::Writer, branch: "", repos: &[], skills: &[], commands: &[], unasked: &[] };
        Some(self.grounds(&writer, command)?.into_iter().max().unwrap_or(Ground::Safe))
    }
}
