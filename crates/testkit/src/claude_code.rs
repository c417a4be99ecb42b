//! The real Claude Code: the version that tests run, and how to drive it in a [`Terminal`].

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::{Screen, Terminal, npm};

/// The pinned version.
pub const VERSION: &str = "2.1.358";
const PACKAGE: &str = "@anthropic-ai/claude-code";

pub(crate) const API_KEY: &str = "sk-ant-test-only-not-a-real-key-0000";

/// The version that runs: the pinned one, unless `FM_TEST_CLAUDE` has another, or a tag of npm's such as `latest`.
pub fn version() -> &'static str {
    static CHOSEN: LazyLock<String> =
        LazyLock::new(|| match std::env::var("FM_TEST_CLAUDE").unwrap_or_default().trim() {
            "" => VERSION.to_owned(),
            exact if exact.split('.').map(|it| it.parse::<u32>().is_ok()).eq([true; 3]) => exact.to_owned(),
            tag => npm::tagged(PACKAGE, tag).unwrap_or_else(|| {
                panic!("FM_TEST_CLAUDE is {tag:?}, which npm does not know; try `latest` or `{VERSION}`")
            }),
        });
    &CHOSEN
}

/// That version's program, installed with npm under the workspace's `target/` on first use.
pub fn program() -> PathBuf {
    npm::once(&format!("claude-code/{}", version()), "claude", install)
}

/// The package's install script only copies a native program out of a per-platform dependency. Taking it
/// from there ourselves works however npm is set up, and the final rename makes the install all or nothing.
fn install(download: &Path, program: &Path) {
    npm::install(download, &[&format!("{PACKAGE}@{}", version())]);

    // An older npm fetches both the glibc and the musl build; only one of them runs.
    let runs = |candidate: &PathBuf| {
        let mut command = Command::new(candidate);
        command.arg("--version").env_clear().env("HOME", download).env("TMPDIR", download);
        command.output().is_ok_and(|output| output.stdout.starts_with(version().as_bytes()))
    };
    let packages = fs::read_dir(download.join("node_modules/@anthropic-ai")).expect("list the packages");
    let native = packages.flatten().map(|package| package.path().join("claude")).find(runs);
    fs::rename(native.expect("a build of Claude Code for this machine"), program).expect("move it in place");
    fs::remove_dir_all(download).expect("remove the download folder");
}

/// A `~/.claude.json` with which no dialog stands between the start and the input box.
pub(crate) fn onboarded(trusted: &Path) -> Value {
    json!({
        "hasCompletedOnboarding": true,
        "hasSeenAutoDefaultNudge": true,
        "customApiKeyResponses": {"approved": [&API_KEY[API_KEY.len() - 20..]], "rejected": []},
        "projects": {trusted.to_string_lossy(): {"hasTrustDialogAccepted": true}},
    })
}

/// A `~/.claude/settings.json` that leaves auto mode, which needs a real model to judge each action.
pub(crate) fn settings() -> Value {
    json!({"permissions": {"defaultMode": "default"}})
}

/// Whether the input box is shown and no turn is running.
pub fn is_idle(screen: &Screen) -> bool {
    screen.contains("❯\u{a0}") && !screen.contains("esc to interrupt") && screen.modes().bracketed_paste
}

/// The digit that picks the option with exactly this label, if `screen` shows a dialog that has one.
pub fn option_key(screen: &str, label: &str) -> Option<String> {
    screen.lines().rev().find_map(|row| {
        let (digit, rest) = row.trim_start_matches([' ', '❯']).split_once(". ")?;
        (digit.parse::<u8>().is_ok() && rest.trim_end() == label).then(|| digit.to_owned())
    })
}

#[track_caller]
pub fn wait_until_idle(terminal: &Terminal) {
    terminal.wait_until("Claude Code's input box", is_idle);
}

/// Waits for the input box, then enters `prompt`.
#[track_caller]
pub fn submit(terminal: &Terminal, prompt: &str) {
    wait_until_idle(terminal);
    terminal.paste(prompt);
    terminal.write("\r");
}

/// Completes a turn in which the model answers `word` twice over. The prompt, which is on the screen too,
/// holds it only once, so the answer cannot be mistaken for it.
#[track_caller]
pub fn complete_turn(terminal: &Terminal, word: &str) {
    submit(terminal, &crate::scripted("say", json!([{"text": word, "repeat": 2}])));
    terminal.wait_for_text(&word.repeat(2));
    wait_until_idle(terminal);
}
