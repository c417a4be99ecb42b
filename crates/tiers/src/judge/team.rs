//! What a lead or a task may do unasked, and what it must always ask.

use std::path::PathBuf;

use fleet::settings::agents::Ground;
use fleet::team::Role;
use fleet::tier::{Tier, Verdict};
use serde_json::Value;

use super::{Judge, MAX_COMMAND, classify};
use crate::entry::Runs;
use crate::set::Set;
use crate::shell::{self, Join, Step, Word};
use crate::site::{Access, Site};
use crate::{grammar, pattern};

/// The site's `repo` is its worktree, or for a lead the person's checkout.
pub struct Agent<'a> {
    pub role: Role,
    /// A writer's own.
    pub branch: &'a str,
    /// The project's main checkouts. It may read those, and the worktrees that fm made of them.
    pub repos: &'a [PathBuf],
    /// Where the global skills are installed, which the Navi may read. No link is ever put there.
    pub skills: &'a [PathBuf],
    /// The project's `setup` and `check`, if it has a worktree to run them in.
    pub commands: &'a [&'a str],
    pub unasked: &'a [Ground],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ruling {
    Allow(Ground),
    /// Whatever the permission mode and allow rules, for this reason.
    Ask(String),
    /// Whoever would approve it, for this reason.
    Refuse(String),
    /// It is for Claude Code to decide.
    Open,
}

/// A call's verdict, and what follows from that for this agent.
pub fn rule(set: &Set, site: &Site, agent: &Agent, tool: &str, input: &Value) -> (Verdict, Ruling) {
    let verdict = classify(set, site, tool, input);
    let (mut judge, is_writer) = (Judge::new(set, site), agent.role == Role::Writer);
    if agent.role == Role::Navi {
        return (verdict, judge.rule_navi(agent, tool, input));
    }
    if let Some(sink) = judge.sink_in_reach(tool, input) {
        let why = format!("this may print a secret that the person gave: {}", sink.display());
        let why = fleet::text::one_line(&why);
        return (verdict, Ruling::Ask(why));
    }
    let command = input["command"].as_str().filter(|it| tool == "Bash" && it.len() <= MAX_COMMAND);
    let file = input["file_path"].as_str().or(input["notebook_path"].as_str());
    let edited = file.filter(|_| matches!(tool, "Edit" | "MultiEdit" | "Write" | "NotebookEdit"));
    let is_personal = || set.tools().any(|it| it.personal && pattern::word(&it.entry.tool, tool));
    let grounds = match (command, edited) {
        _ if input.get("dangerouslyDisableSandbox").is_some_and(|it| it != false) => None,
        (Some(command), _) => judge.grounds(agent, command).or_else(|| {
            let is_projects = agent.commands.contains(&command.trim()) && judge.places.is_top(site.cwd);
            (is_projects && verdict.tier < Tier::Destructive).then(|| vec![Ground::Project])
        }),
        (_, Some(file)) => (is_writer && !is_personal() && judge.owns(file)).then(|| vec![Ground::Worktree]),
        // Claude Code asks nothing about its own folder.
        _ if matches!(tool, "Read" | "Glob" | "Grep") => (verdict.tier == Tier::Caution
            && judge.reading(agent, |it| it.tool(tool, input)).tier == Tier::Safe)
            .then(|| vec![Ground::Safe]),
        _ => (is_writer && verdict.tier == Tier::Safe && is_personal()).then(|| vec![Ground::Safe]),
    };
    let may_write = || edited.is_some() || tool == "Bash" && command.is_none_or(|it| may_write(set, it));
    let ruling = match grounds {
        Some(grounds) if grounds.iter().all(|it| agent.unasked.contains(it)) => {
            Ruling::Allow(grounds.into_iter().max().unwrap_or(Ground::Safe))
        }
        Some(_) if is_writer => Ruling::Open,
        _ if verdict.tier == Tier::Destructive => Ruling::Ask(verdict.why.clone()),
        _ if !is_writer && may_write() => {
            Ruling::Ask(format!("a {} changes no files, and this may", agent.role.word()))
        }
        _ if edited
            .is_some_and(|file| judge.reading(agent, |it| it.places.is_in_another(site.cwd, file))) =>
        {
            Ruling::Ask("this file is in another checkout than the task's own".into())
        }
        _ => Ruling::Open,
    };
    (verdict, ruling)
}

impl Judge<'_> {
    /// Judges as if the project's other checkouts were part of this one.
    fn reading<T>(&mut self, agent: &Agent, judge: impl FnOnce(&mut Self) -> T) -> T {
        self.places.admit(agent.repos);
        let judged = judge(self);
        self.places.admit(&[]);
        judged
    }

    /// Why each part of a script may run. `None` if one may not.
    pub(super) fn grounds(&mut self, agent: &Agent, source: &str) -> Option<Vec<Ground>> {
        let steps = shell::parse_plain(source).filter(|it| !it.is_empty())?;
        let projects: Vec<_> = agent.commands.iter().filter_map(|it| shell::parse_plain(it)).collect();
        let (mut visited, mut grounds, mut projects_until) = (self.folders.clone(), Vec::new(), 0);
        for (at, step) in steps.iter().enumerate() {
            if matches!(step.join, Join::Then | Join::Or) {
                self.folders.clone_from(&visited);
            }
            if self.folders.iter().all(|it| self.places.is_top(it)) {
                let found = projects.iter().filter(|it| starts_with(&steps[at..], it));
                projects_until = found.map(|it| at + it.len()).fold(projects_until, usize::max);
            }
            for file in step.writes.iter().filter(|it| it.text != "/dev/null") {
                (agent.role == Role::Writer && file.is_literal && self.owns(&file.text)).then_some(())?;
                grounds.push(Ground::Worktree);
            }
            let mut inputs = step.input.iter().filter(|it| *it != "/dev/null");
            inputs.all(|it| self.check(it, Access::Read).is_none()).then_some(())?;
            if step.words.first().is_some_and(|it| it.text == "cd") {
                let is_plain =
                    !self.has_changed_tree && step.words.iter().all(|it| !it.text.starts_with(['~', '$']));
                let verdict = self.reading(agent, |it| it.cd(step, steps.get(at + 1), &mut visited));
                (is_plain && verdict.tier == Tier::Safe).then_some(())?;
            } else if !step.words.is_empty() {
                grounds.push(self.ground(agent, &step.words, at < projects_until)?);
            }
        }
        Some(grounds)
    }

    fn ground(&mut self, agent: &Agent, words: &[Word], is_projects: bool) -> Option<Ground> {
        // All that is not literal here is `$?`, a number.
        let words = &if words[0].text == "echo" { as_literal(words) } else { words.to_vec() };
        let is_safe_here = |it: &mut Self| {
            it.command(words, &[]).tier == Tier::Safe && it.check(".", Access::Read).is_none()
        };
        let is_writer = agent.role == Role::Writer;
        if only_looks(self.set, words) && self.reading(agent, is_safe_here) {
            Some(Ground::Safe)
        } else if is_projects && self.command(words, &[]).tier < Tier::Destructive {
            Some(Ground::Project)
        } else if is_writer && is_safe_here(self) {
            Some(Ground::Safe)
        } else {
            (is_writer && self.is_confined(words, agent.branch)).then_some(Ground::Worktree)
        }
    }
}

/// Whether `steps` begin with all of `wanted`, whatever their output is sent to.
fn starts_with(steps: &[Step], wanted: &[Step]) -> bool {
    let is_same = |(at, (step, wanted)): (usize, (&Step, &Step))| {
        (at == 0 || step.join == wanted.join)
            && step
                .words
                .iter()
                .map(|it| (&it.text, it.is_literal))
                .eq(wanted.words.iter().map(|it| (&it.text, it.is_literal)))
    };
    steps.len() >= wanted.len() && steps.iter().zip(wanted).enumerate().all(is_same)
}

fn as_literal(words: &[Word]) -> Vec<Word> {
    words.iter().map(|it| Word::literal(&it.text)).collect()
}

/// Whether it is one of our Safe commands that neither write nor run the project's code.
fn only_looks(set: &Set, words: &[Word]) -> bool {
    let Some(program) = words.first() else { return true };
    let entries = set.commands(&program.text);
    let mut looking = entries.iter().filter(|it| it.enabled && !it.personal && it.entry.only_looks());
    looking.any(|it| {
        grammar::fit(set, it.entry, words).is_ok_and(|fit| {
            it.entry.runs != Some(Runs::Subcommand)
                || fit.rest.len() < MAX_WORDS && only_looks(set, &[&words[..1], fit.rest].concat())
        })
    })
}

/// Of a subcommand, which is copied.
const MAX_WORDS: usize = 200;

/// Anywhere. Wildcards and variables are taken for plain arguments: Claude Code has its own doubts of those.
fn may_write(set: &Set, source: &str) -> bool {
    let script = shell::parse(source);
    let looks = |step: &Step| {
        step.writes.iter().all(|it| it.text == "/dev/null")
            && (step.words.first().is_some_and(|it| it.text == "cd")
                || only_looks(set, &as_literal(&step.words)))
    };
    script.is_broken || !script.unparsed.is_empty() || !script.steps.iter().all(looks)
}
