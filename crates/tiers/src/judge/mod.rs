//! From a tool call to its verdict.

mod command;
mod confined;
mod inner;
mod instructions;
mod navi;
mod paths;
mod script;
mod sinks;
pub mod team;

use std::collections::HashSet;
use std::path::PathBuf;

use fleet::text::{one_line, shorten};
use fleet::tier::{Tier, Verdict};
use serde_json::Value;

use crate::entry::Runs;
use crate::set::Set;
use crate::site::{Access, Places, Site};
use crate::verdict::{caution, destructive, highest, part, safe};
use crate::{lint, pattern, sql};

/// The longest command that is parsed, in bytes.
const MAX_COMMAND: usize = 64 << 10;
/// The work that one request may take. A byte parsed is 1.
const MAX_WORK: usize = 4 * MAX_COMMAND;
/// How many commands deep one may run another.
const MAX_DEPTH: usize = 12;
const MAX_WHY: usize = 200;

struct Judge<'a> {
    set: &'a Set,
    places: Places<'a>,
    /// The folders that the next command may run in.
    folders: Vec<PathBuf>,
    /// Whether a command so far prints what came from elsewhere.
    has_fetched: bool,
    /// The names of the files that those commands may have saved.
    downloads: HashSet<String>,
    /// What the lint said of an extension that is being installed, which tells more than another Caution.
    linted: Option<Verdict>,
    /// Whether a command so far lets git put files in place, which may be links.
    has_changed_tree: bool,
    depth: usize,
    work: usize,
}

/// The tier of a call to one of Claude Code's tools. The reason is one line that is fit to show.
pub fn classify(set: &Set, site: &Site, tool: &str, input: &Value) -> Verdict {
    let mut judge = Judge::new(set, site);
    let reached = judge
        .sink_in_reach(tool, input)
        .map(|it| part(&it.file_name().unwrap_or_default().to_string_lossy()));
    let reached = reached.map(|it| caution(format!("may print a secret that you gave: {it}")));
    let own = judge.tool(tool, input);
    let Verdict { tier, why } = reached.filter(|it| it.tier > own.tier).unwrap_or(own);
    let why = if why.is_empty() { "only changes folder, inside the repository" } else { &why };
    Verdict { tier, why: shorten(&one_line(why), MAX_WHY) }
}

impl<'a> Judge<'a> {
    fn new(set: &'a Set, site: &'a Site<'a>) -> Judge<'a> {
        Judge {
            set,
            places: Places::new(site, set),
            folders: vec![site.cwd.to_owned()],
            has_fetched: false,
            downloads: HashSet::new(),
            linted: None,
            has_changed_tree: false,
            depth: 0,
            work: 0,
        }
    }

    fn tool(&mut self, tool: &str, input: &Value) -> Verdict {
        let text = |key: &str| input.get(key).and_then(Value::as_str);
        let own = match tool {
            "Bash" | "Monitor" => text("command").map(|command| self.bash(command, input)),
            "Read" | "NotebookRead" => text("file_path").or(text("notebook_path")).map(|it| self.look(&[it])),
            "Edit" | "MultiEdit" | "Write" => text("file_path").map(|path| self.edit(path, input)),
            "NotebookEdit" => text("notebook_path").map(|path| self.edit(path, input)),
            "Glob" => text("pattern").map(|glob| self.search(text("path"), Some(glob))),
            "Grep" => text("pattern").map(|_| self.search(text("path"), text("glob"))),
            "LS" => text("path").map(|path| self.look(&[path])),
            _ => {
                return self
                    .named(tool, input)
                    .unwrap_or_else(|| caution(format!("{} is not a known tool", part(tool))));
            }
        };
        let own = own.unwrap_or_else(|| caution(format!("this call to {tool} does not say what it is for")));
        self.named(tool, input).filter(|it| it.tier > own.tier).unwrap_or(own)
    }

    fn bash(&mut self, command: &str, input: &Value) -> Verdict {
        let verdict = self.script(command, &[]);
        if verdict.tier > Tier::Safe {
            self.linted.take().filter(|it| it.tier == verdict.tier).unwrap_or(verdict)
        } else if input.get("dangerouslyDisableSandbox").is_some_and(|it| it != false) {
            caution("asks to run outside the sandbox")
        } else {
            self.check(".", Access::Read).map_or(verdict, |_| caution("runs outside the repository"))
        }
    }

    fn look(&mut self, paths: &[&str]) -> Verdict {
        let found = highest(paths.iter().filter_map(|path| self.check(path, Access::Read)));
        found.unwrap_or_else(|| safe(format!("reads inside the repository: {}", part(paths[0]))))
    }

    fn search(&mut self, path: Option<&str>, glob: Option<&str>) -> Verdict {
        let path = path.filter(|it| !it.is_empty()).unwrap_or(".");
        let Some(glob) = glob else { return self.look(&[path]) };
        // Each choice in braces could start anywhere, and `**` may stand for no folder at all.
        let glob = glob.replace("**/", "");
        let choices = glob.split(['{', ',', '}', ' ']).map(str::to_owned);
        let from_path = |(at, choice): (usize, String)| match choice.starts_with(['/', '~']) {
            true if at == 0 || !glob.contains(&format!("}}{choice}")) => choice,
            _ => format!("{path}/{choice}"),
        };
        let paths: Vec<_> = [path.to_owned()].into_iter().chain(choices.enumerate().map(from_path)).collect();
        let whole = format!("{path}/{glob}");
        let found = highest(paths.iter().chain([&whole]).filter_map(|it| self.pattern(it, Access::Read)));
        found.unwrap_or_else(|| self.look(&[path]))
    }

    fn edit(&mut self, path: &str, input: &Value) -> Verdict {
        let ordinary = || safe(format!("changes an ordinary file of the repository: {}", part(path)));
        let verdict = self.check(path, Access::Write).unwrap_or_else(ordinary);
        if verdict.tier != Tier::Caution || !self.places.holds_instructions(self.places.site.cwd, path) {
            return verdict;
        }
        let edits = input.get("edits").and_then(Value::as_array).into_iter().flatten().chain([input]);
        let texts = edits.filter_map(|edit| edit.get("content").or(edit.get("new_string"))?.as_str());
        let texts: Vec<_> = texts.filter(|text| self.spend(text.len())).collect();
        highest(texts.into_iter().filter_map(|text| lint::check(path, text))).unwrap_or(verdict)
    }

    /// By the entries for a tool's name. The person's come before ours, and guesses last.
    fn named(&mut self, tool: &str, input: &Value) -> Option<Verdict> {
        // Words in a name say something only of an MCP server's tool, and not of the server.
        let action = tool.rsplit_once("__").map_or("", |it| it.1);
        let is_named =
            |choices: &str| pattern::word(choices, if choices.starts_with('%') { action } else { tool });
        let all: Vec<_> =
            self.set.tools().filter(|it| is_named(&it.entry.tool) && !is_named(&it.entry.unless)).collect();
        let personal = all.iter().filter(|it| it.personal).max_by_key(|it| it.entry.tier);
        let entry = personal.or(all.first())?.entry;
        let texts =
            || input.as_object().into_iter().flatten().filter_map(|(key, it)| Some((key, it.as_str()?)));
        let takes_sql = all.iter().any(|it| it.entry.runs == Some(Runs::Sql));
        let mut queries =
            texts().filter(|(key, text)| (takes_sql || *key == "sql") && text.len() <= MAX_COMMAND);
        if let Some(keyword) = queries.find_map(|(_, text)| sql::write(text)) {
            return Some(destructive(format!("{} writes to a database: {keyword}", part(tool))));
        }
        let subject = texts().find(|(key, _)| matches!(key.as_str(), "url" | "query")).map(|it| part(it.1));
        Some(Verdict {
            tier: entry.tier,
            why: command::reason(&part(tool), entry, &subject.unwrap_or_default()),
        })
    }

    /// The verdict on a path from any folder that the command may be in.
    fn check(&mut self, path: &str, access: Access) -> Option<Verdict> {
        if !self.spend((200 + 4 * path.len()) * self.folders.len()) {
            return Some(too_much());
        }
        highest(self.folders.iter().filter_map(|folder| self.places.check(folder, path, access)))
    }

    /// Whether there is still room for that much work.
    fn spend(&mut self, work: usize) -> bool {
        let has_room = self.work + work <= MAX_WORK;
        self.work += if has_room { work } else { 0 };
        has_room
    }
}

fn too_much() -> Verdict {
    caution("the request is too long or too deeply nested to check")
}
