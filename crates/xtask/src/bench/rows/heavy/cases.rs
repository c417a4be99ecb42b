//! Reading `cases.txt` and `views.txt`, whose heads say what their lines mean.

use anyhow::{Context, Result, bail};

use crate::workspace;

#[derive(Clone, PartialEq)]
pub enum Kind {
    /// It shows or changes the present.
    Now,
    /// It works on the large repository.
    Files,
    /// It goes through the past's items of this sort.
    Per(String),
    /// It is not timed.
    Out,
}

pub struct Case {
    pub kind: Kind,
    pub steps: Vec<String>,
    /// The index of the step that is timed.
    pub timed: usize,
}

impl Case {
    /// The timed step, without its JSON.
    pub fn label(&self) -> String {
        let step = self.steps[self.timed].split(" {").next().unwrap_or_default();
        step.replace('$', "").replace('|', "\\|")
    }
}

pub fn all() -> Result<Vec<Case>> {
    let folder = workspace::root().join("crates/xtask/src/bench/rows/heavy");
    let read = |name| std::fs::read_to_string(folder.join(name));
    let text = read("views.txt")? + &read("cases.txt")?;
    let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let cases = lines.map(|line| parse(line).with_context(|| format!("cannot read the case `{line}`")));
    let with_key = |case: Case| {
        let key = key_in(&case);
        [case].into_iter().chain(key)
    };
    Ok(cases.collect::<Result<Vec<_>>>()?.into_iter().flat_map(with_key).collect())
}

/// For a case that opens a view, the one that presses a key in it.
fn key_in(case: &Case) -> Option<Case> {
    let label = case.label();
    let view = label.strip_prefix("view ").filter(|_| case.kind != Kind::Out)?;
    let (mut steps, timed) = (case.steps.clone(), case.timed + 1);
    steps.insert(timed, format!("key in {view}"));
    Some(Case { kind: Kind::Now, steps, timed })
}

fn parse(line: &str) -> Result<Case> {
    let (kind, steps) = line.split_once(' ').context("it has no steps")?;
    let steps = Vec::from_iter(steps.split(" ; ").map(str::trim));
    let kind = match kind {
        "now" => Kind::Now,
        "files" => Kind::Files,
        "out" if steps.len() == 2 => Kind::Out,
        "out" => bail!("give the step and the reason"),
        item => Kind::Per(item.strip_prefix('/').context("there is no such kind")?.into()),
    };
    let timed = steps.iter().position(|it| it.starts_with("> ")).unwrap_or(0);
    Ok(Case { kind, steps: steps.iter().map(|it| it.trim_start_matches("> ").into()).collect(), timed })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each one that can be run, as `fm order close`.
    fn commands(command: &clap::Command, path: &str, all: &mut Vec<String>) {
        all.extend((!command.is_subcommand_required_set()).then(|| path.to_owned()));
        for inner in command.get_subcommands().filter(|it| it.get_name() != "help") {
            commands(inner, &format!("{path} {}", inner.get_name()), all);
        }
    }

    #[test]
    fn every_command_tool_and_hook_is_timed_or_left_out_for_a_reason() {
        let (mut fm, mut wanted) = (fm::command(), Vec::new());
        fm.build();
        commands(&fm, "fm", &mut wanted);
        wanted.extend(fleet::tools::Tool::ALL.iter().map(|it| format!("tool {}", it.name)));
        let events = claude::hooks::EVENTS.iter().chain([&claude::hooks::STATUS_LINE]);
        wanted.extend(events.map(|it| format!("hook {it}")));

        let subject = |case: &Case| {
            let label = case.label() + " ";
            let label = label.strip_prefix("tty ").unwrap_or(&label);
            wanted.iter().filter(|it| label.starts_with(&format!("{it} "))).max_by_key(|it| it.len())
        };
        let cases = all().unwrap();
        let covered = Vec::from_iter(cases.iter().filter_map(subject));
        let missing = Vec::from_iter(wanted.iter().filter(|it| !covered.contains(it)));
        assert!(missing.is_empty(), "add these to cases.txt: {missing:?}");
    }
}
