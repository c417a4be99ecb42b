//! All that fm knows about Claude Code.

pub mod transcript;
pub mod user_settings;

use std::ffi::OsStr;

pub const INSTALL_HINT: &str = "install it with `npm install -g @anthropic-ai/claude-code` \
    (other ways: https://code.claude.com/docs/en/setup), or point fm at it with `fm config set claude.command PATH`";

/// What a running Claude Code sets for its own children. A new session that inherited these would take
/// itself for part of that one. Variables that people set, such as `CLAUDE_CODE_USE_BEDROCK`, are not here.
const SESSION_VARIABLES: &[&str] = &[
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_NOTES_DIR",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_EXECPATH",
    "CLAUDE_CODE_MESSAGING_SOCKET",
    "CLAUDE_CODE_MESSAGING_TOKEN",
    "CLAUDE_CODE_PERSONS_COREDUMP_FILTER",
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS",
    "CLAUDE_EFFORT",
    "CLAUDE_PID",
    "CLAUDE_PROJECT_DIR",
];

pub fn is_session_variable(name: &OsStr, value: &OsStr) -> bool {
    SESSION_VARIABLES.iter().any(|known| name == *known)
        || name == "AI_AGENT" && value.as_encoded_bytes().starts_with(b"claude-code")
}

/// Options with which Claude Code does its job and exits, or shows the session somewhere else.
const ONE_SHOT_OPTIONS: &[&str] = &["--print", "--version", "--help", "--bg", "--background", "--desktop"];
const ONE_SHOT_LETTERS: [char; 4] = ['p', 'v', 'V', 'h'];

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

/// Whether these arguments open a conversation in the terminal.
pub fn is_interactive(args: &[impl AsRef<OsStr>]) -> bool {
    let mut args = args.iter().map(|arg| arg.as_ref().to_string_lossy()).peekable();
    let mut seen_prompt = false;
    while let Some(arg) = args.next() {
        let mut value = || args.next_if(|next| !next.starts_with('-'));
        match &*arg {
            "--" => break,
            option if ONE_SHOT_OPTIONS.contains(&option) => return false,
            option if WITH_VALUE.contains(&option) => drop(args.next()),
            option if WITH_OPTIONAL_VALUE.contains(&option) => drop(value()),
            option if WITH_VALUES.contains(&option) => while value().is_some() {},
            // Short options can be joined, as in `-cp`; only `-c` takes no value and may come first.
            option if option.starts_with('-') => {
                if option[1..].trim_start_matches('c').starts_with(ONE_SHOT_LETTERS) {
                    return false;
                }
            }
            word if !seen_prompt && SUBCOMMANDS.contains(&word) => return false,
            _ => seen_prompt = true,
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conversations_are_told_from_one_shot_commands() {
        let check = |line: &str| is_interactive(&line.split_whitespace().collect::<Vec<_>>());
        for line in [
            "",
            "-c",
            "fix mcp",
            "--resume doctor",
            "--name update",
            "--system-prompt -p",
            "-- -p",
            "--add-dir a mcp",
        ] {
            assert!(check(line), "{line}");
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
            assert!(!check(line), "{line}");
        }
    }

    #[test]
    fn only_claudes_own_variables_are_per_session() {
        let check = |name: &str, value: &str| is_session_variable(name.as_ref(), value.as_ref());
        assert!(check("CLAUDECODE", "1") && check("AI_AGENT", "claude-code_2-1-358_agent"));
        assert!(!check("CLAUDE_CODE_USE_BEDROCK", "1") && !check("AI_AGENT", "mine"));
    }
}
