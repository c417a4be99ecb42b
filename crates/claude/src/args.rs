//! Claude Code's command line: what it asks for, and the command line that resumes it.

use std::ffi::{OsStr, OsString};

/// Options with which Claude Code does its job and exits, or shows the session somewhere else.
const ONE_SHOT_OPTIONS: &[&str] = &["--print", "--version", "--help", "--bg", "--background", "--desktop"];
const ONE_SHOT_LETTERS: [char; 4] = ['p', 'v', 'V', 'h'];
/// Options that choose or make a conversation or its folder, and so must not be given again.
#[rustfmt::skip]
const FIRST_TIME_ONLY: &[&str] = &[
    "-c", "--continue", "-r", "--resume", "--session-id", "--fork-session", "--from-pr", "--teleport", "-w",
    "--worktree", "--tmux", "--file", "--cloud", "--environment",
];

#[rustfmt::skip]
const SUBCOMMANDS: &[&str] = &[
    "accept-program", "agents", "attach", "auth", "auto-mode", "config", "doctor", "gateway", "import", "install",
    "kill", "logs", "mcp", "plugin", "plugins", "purge", "respawn", "rm", "setup-token", "stop", "ultrareview",
    "update", "upgrade",
];

/// Options that take the next word whatever it looks like.
#[rustfmt::skip]
const WITH_VALUE: &[&str] = &[
    "--agent", "--agents", "--append-system-prompt", "--append-system-prompt-file", "--autocompact", "--debug-file",
    "--effort", "--environment", "--fallback-model", "--input-format", "--json-schema", "--max-budget-usd",
    "--max-turns", "--model", "-n", "--name", "--output-format", "--permission-mode", "--permission-prompts",
    "--plugin-dir", "--plugin-url", "--remote-control-session-name-prefix", "--session-id", "--setting-sources",
    "--settings", "--system-prompt", "--system-prompt-file", "--system-prompt-snapshot",
];
/// Options that take the next word unless it is an option.
#[rustfmt::skip]
const WITH_OPTIONAL_VALUE: &[&str] = &[
    "--cloud", "-d", "--debug", "--from-pr", "--prompt-suggestions", "-r", "--resume", "--remote-control",
    "--teleport", "-w", "--worktree",
];
/// Options that take every word up to the next option.
#[rustfmt::skip]
const WITH_VALUES: &[&str] = &[
    "--add-dir", "--allowedTools", "--allowed-tools", "--betas", "--disallowedTools", "--disallowed-tools", "--file",
    "--mcp-config", "--tools",
];

/// Options that take no value.
#[rustfmt::skip]
const SWITCHES: &[&str] = &[
    "--allow-dangerously-skip-permissions", "--ax-screen-reader", "--bare", "--brief", "--chrome",
    "--dangerously-skip-permissions", "--disable-slash-commands", "--exclude-dynamic-system-prompt-sections", "--ide",
    "--no-chrome", "--restricted", "--safe-mode", "--strict-mcp-config", "--verbose", "--allow-account-switch",
    "--forward-subagent-text", "--include-hook-events", "--include-partial-messages", "--no-session-persistence",
    "--replay-user-messages",
];

/// An option with its values, or a word on its own.
struct Part<'a> {
    /// The option, less any value that is joined to it. Empty for a word on its own.
    option: String,
    words: &'a [OsString],
    is_after_dashes: bool,
}

impl Part<'_> {
    fn value(&self) -> Option<String> {
        let first = self.words[0].to_string_lossy();
        let joined = first.get(self.option.len()..).filter(|it| !it.is_empty());
        let joined = joined.map(|it| it.strip_prefix('=').unwrap_or(it).to_owned());
        joined.or(self.words.get(1).map(|value| value.to_string_lossy().into_owned()))
    }
}

fn parts(mut args: &[OsString]) -> Vec<Part<'_>> {
    let is_option = |word: &OsStr| word.as_encoded_bytes().starts_with(b"-");
    let mut parts = Vec::new();
    while let [first, rest @ ..] = args {
        let text = first.to_string_lossy();
        let values = rest.iter().take_while(|word| !is_option(word)).count();
        let len = match &*text {
            "--" => rest.len(),
            option if WITH_VALUE.contains(&option) => rest.len().min(1),
            option if WITH_OPTIONAL_VALUE.contains(&option) => values.min(1),
            option if WITH_VALUES.contains(&option) => values,
            _ => 0,
        };
        let words;
        (words, args) = args.split_at(1 + len);
        // A letter's value can follow it with no space, as in `-wtopic`.
        let letter = text.get(..2).filter(|it| WITH_VALUE.contains(it) || WITH_OPTIONAL_VALUE.contains(it));
        let option = letter
            .or(text.split('=').next())
            .filter(|_| is_option(first) && text != "--")
            .unwrap_or_default()
            .to_owned();
        parts.push(Part { option, words, is_after_dashes: text == "--" });
    }
    parts
}

/// Whether these arguments open a conversation in the terminal.
pub fn is_interactive(args: &[OsString]) -> bool {
    let parts = parts(args);
    // Short options can be joined, as in `-cp`; only `-c` takes no value and may come first.
    let is_one_shot = |option: &str| {
        ONE_SHOT_OPTIONS.contains(&option)
            || option.get(1..).is_some_and(|it| it.trim_start_matches('c').starts_with(ONE_SHOT_LETTERS))
    };
    let first_word =
        parts.iter().find(|part| part.option.is_empty()).map(|part| part.words[0].to_string_lossy());
    !parts.iter().any(|part| is_one_shot(&part.option))
        && !first_word.is_some_and(|word| SUBCOMMANDS.contains(&&*word))
}

/// The value that the last use of an option gives it, or an empty one.
pub fn value(args: &[OsString], names: &[&str]) -> Option<String> {
    parts(args)
        .iter()
        .rfind(|part| names.contains(&&*part.option))
        .map(|part| part.value().unwrap_or_default())
}

pub fn without(args: &[OsString], option: &str) -> Vec<OsString> {
    parts(args)
        .iter()
        .filter(|part| part.option != option)
        .flat_map(|part| part.words.iter().cloned())
        .collect()
}

/// The options, and then any `--` with the prompt after it.
pub fn split_at_dashes(args: &[OsString]) -> (&[OsString], &[OsString]) {
    args.split_at(args.iter().position(|word| word == "--").unwrap_or(args.len()))
}

#[derive(Debug, PartialEq, Eq)]
pub enum Resumes {
    /// The newest conversation in the folder.
    Latest,
    Conversation(String),
}

/// Which conversation these arguments go on with, as against a copy of one.
pub fn resumes(args: &[OsString]) -> Option<Resumes> {
    let latest = value(args, &["-c", "--continue"]).map(|_| Resumes::Latest);
    value(args, &["-r", "--resume"])
        .map(Resumes::Conversation)
        .or(latest)
        .filter(|_| value(args, &["--fork-session"]).is_none())
}

/// The same arguments, but starting in this permission mode.
pub fn in_mode(args: &[OsString], mode: &str) -> Vec<OsString> {
    const SKIP: &str = "--dangerously-skip-permissions";
    let may_skip = value(args, &[SKIP]).map(|_| "--allow-dangerously-skip-permissions");
    let added = may_skip.into_iter().chain(["--permission-mode", mode]).map(OsString::from);
    added.chain(without(&without(args, SKIP), "--permission-mode")).collect()
}

/// The same flags, going on with `conversation` or starting afresh, and with no first prompt.
pub fn for_resume(args: &[OsString], conversation: Option<&str>) -> Vec<OsString> {
    let (mut kept, mut follows_unknown) = (Vec::new(), false);
    for Part { option, words, is_after_dashes } in parts(args) {
        // After an option that this version of fm does not know, a word may be its value.
        let is_prompt = option.is_empty() && (is_after_dashes || !follows_unknown);
        let is_known = [FIRST_TIME_ONLY, SWITCHES, WITH_VALUE, WITH_OPTIONAL_VALUE, WITH_VALUES]
            .iter()
            .any(|known| known.contains(&&*option));
        follows_unknown = !option.is_empty() && !is_known && words[0] == *option;
        if !is_prompt && !FIRST_TIME_ONLY.contains(&&*option) {
            kept.extend_from_slice(words);
        }
    }
    kept.extend(conversation.into_iter().flat_map(|id| ["--resume".into(), id.into()]));
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(line: &str) -> Vec<OsString> {
        line.split_whitespace().map(Into::into).collect()
    }

    #[test]
    fn conversations_are_told_from_one_shot_commands() {
        for line in [
            "",
            "-c",
            "fix mcp",
            "--resume doctor",
            "--name update",
            "--system-prompt -p",
            "-- -p",
            "-- mcp",
            "--add-dir a mcp",
        ] {
            assert!(is_interactive(&split(line)), "{line}");
        }
        for line in [
            "-p hi",
            "hi --print",
            "-cp",
            "--version",
            "mcp list",
            "--model opus doctor",
            "--resume -p",
            "--bg go",
        ] {
            assert!(!is_interactive(&split(line)), "{line}");
        }
    }

    #[test]
    fn resuming_keeps_the_flags_and_drops_what_was_for_the_first_time() {
        for (first, again) in [
            ("--model opus fix --verbose", "--model opus --verbose"),
            ("--verbose fix", "--verbose"),
            ("-wtopic -rold -nmine fix --cloud errand", "-nmine"),
            ("-c -w topic --session-id=1 --add-dir a b -- fix it", "--add-dir a b"),
            ("--resume old --fork-session --brand-new value", "--brand-new value"),
        ] {
            assert_eq!(for_resume(&split(first), Some("X")), split(&format!("{again} --resume X")));
            assert_eq!(for_resume(&split(first), None), split(again));
        }
    }

    #[test]
    fn a_mode_that_was_left_is_not_gone_back_to() {
        let args = in_mode(&split("--dangerously-skip-permissions --permission-mode auto --ide"), "plan");
        assert_eq!(args, split("--allow-dangerously-skip-permissions --permission-mode plan --ide"));
    }

    #[test]
    fn every_option_and_command_in_the_recorded_help_is_known() {
        let help = include_str!("../../../fixtures/claude/help.txt");
        let (options, commands) = help.split_once("Options:").unwrap().1.split_once("Commands:").unwrap();
        let entries = |text: &'static str| {
            let entries = text.lines().filter_map(|it| it.strip_prefix("  ")?.split("  ").next());
            entries.filter(|it| !it.is_empty())
        };
        assert!(entries(options).count() > 40 && entries(commands).count() > 10);
        for entry in entries(options) {
            let lists: &[&[&str]] = match entry.chars().last() {
                _ if entry.ends_with("...>") => &[WITH_VALUES],
                Some('>') => &[WITH_VALUE],
                Some(']') => &[WITH_OPTIONAL_VALUE],
                _ => &[SWITCHES, FIRST_TIME_ONLY],
            };
            for name in entry.split([' ', ',']).filter(|it| it.starts_with('-')) {
                assert!(lists.concat().contains(&name) || !is_interactive(&split(name)), "{entry}");
            }
        }
        for name in entries(commands).flat_map(|it| it.split(' ').next().unwrap().split('|')) {
            assert!(SUBCOMMANDS.contains(&name), "{name}");
        }
    }

    #[test]
    fn a_fork_resumes_nothing() {
        let found = ["--resume=a", "-c", "-r a --fork-session", "-- -c"].map(|line| resumes(&split(line)));
        assert_eq!(resumes(&split("-ra")), found[0]);
        assert_eq!(found, [Some(Resumes::Conversation("a".into())), Some(Resumes::Latest), None, None]);
    }
}
