//! The programs that fm runs.

use std::process::Command;

use anyhow::Context;
use claude::TESTED_VERSION;
use fleet::text::shorten;

use super::{Report, Subject};
use crate::launch;
use crate::setup::tool;

pub fn claude(subject: &Subject, report: &mut Report) -> anyhow::Result<()> {
    let (name, args) = subject.settings.claude_command.split_first().context("claude.command is empty")?;
    let Some((program, login)) = launch::find_claude(name.as_ref()) else {
        report.problem(format!("cannot find Claude Code (\"{name}\")"), claude::INSTALL_HINT);
        return Ok(());
    };
    let answer = tool::run(
        Command::new(&program).args(args).arg("--version").envs(login).envs([launch::next_depth()?]),
    );
    let program = program.display();
    match answer.as_deref().map(|answer| (version(answer), answer)) {
        Ok((Some(TESTED_VERSION), _)) => report.ok(format!("{TESTED_VERSION} at {program}")),
        Ok((Some(version), _)) => report.advice(
            format!("{version} at {program} is untested; this fm was tested with {TESTED_VERSION}"),
            format!("if a state or a message goes wrong, update fm or run `claude install {TESTED_VERSION}`"),
        ),
        Ok((None, answer)) => report.advice(
            format!("{program} gave no version of Claude Code, but \"{}\"", shorten(answer, 80)),
            "check that `fm config get claude.command` runs Claude Code and passes its arguments on",
        ),
        Err(error) => report.problem(format!("{error:#}"), claude::INSTALL_HINT),
    }
    Ok(())
}

/// A wrapper may print lines of its own.
fn version(answer: &str) -> Option<&str> {
    answer.lines().find_map(|line| line.trim().strip_suffix(" (Claude Code)"))
}

pub fn git(_: &Subject, report: &mut Report) -> anyhow::Result<()> {
    const FIX: &str = "install git 2.38 or later";
    let version = match tool::run(Command::new("git").arg("--version")) {
        Ok(answer) => shorten(answer.trim_start_matches("git version "), 80),
        Err(error) => {
            report.problem(format!("{error:#}"), format!("{FIX}, which worktrees and the train need"));
            return Ok(());
        }
    };
    match version.split(['.', ' ']).map_while(|it| it.parse().ok()).collect::<Vec<u32>>()[..] {
        // It passes over the settings in `GIT_CONFIG_COUNT`.
        [major, minor, ..] if (major, minor) < (2, 31) => {
            report.problem(format!("{version} is too old"), FIX)
        }
        // It has no `merge-tree --write-tree`.
        [2, ..38, ..] => report.advice(format!("{version} is too old for the train to merge a change"), FIX),
        _ => report.ok(version),
    }
    Ok(())
}

pub fn gh(subject: &Subject, report: &mut Report) -> anyhow::Result<()> {
    if !subject.settings.projects.values().any(|it| it.train.may_push) {
        return Ok(());
    }
    let gh = |args: &[&str]| tool::run(Command::new("gh").args(args));
    match (gh(&["--version"]), gh(&["auth", "status"])) {
        (Err(error), _) => report.problem(format!("{error:#}"), "install gh, which pull requests need"),
        (_, Err(error)) => {
            report.advice(format!("{error:#}"), "run `gh auth login`, which pull requests need")
        }
        (Ok(version), _) => {
            report.ok(format!("{:.20}, logged in", version.split(' ').nth(2).unwrap_or_default()))
        }
    }
    Ok(())
}
