//! All that fm knows about Claude Code.

pub mod args;
pub mod asking;
pub mod dialog;
pub mod hooks;
mod json;
pub mod launch;
pub mod limits;
pub mod outfit;
pub mod presence;
pub mod rules;
pub mod screen;
pub mod skills;
mod splice;
pub mod status;
pub mod transcript;
pub mod trust;
pub mod typing;
pub mod user_settings;

use std::ffi::OsStr;
use std::path::PathBuf;

/// The version that the tests run against.
pub const TESTED_VERSION: &str = "2.1.358";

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

/// Set to 1, this turns off Claude Code's own list of sessions. Opening that moves the conversation into a
/// background process which all sessions share, where fm could neither follow nor safely end it.
pub const NO_AGENT_VIEW: &str = "CLAUDE_CODE_DISABLE_AGENT_VIEW";

/// Where Claude Code keeps its settings and transcripts, for a process with these variables.
pub fn folder(variable: impl Fn(&str) -> Option<PathBuf>) -> Option<PathBuf> {
    let set = |name| variable(name).filter(|value| !value.as_os_str().is_empty());
    set("CLAUDE_CONFIG_DIR").or_else(|| Some(set("HOME")?.join(".claude")))
}

/// Whether a hook with this `CLAUDE_CODE_ENTRYPOINT` is from `claude -p` or an SDK, which nobody sits at.
pub fn is_headless(entry_point: &str) -> bool {
    entry_point.starts_with("sdk")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_claudes_own_variables_are_per_session() {
        let check = |name: &str, value: &str| is_session_variable(name.as_ref(), value.as_ref());
        assert!(check("CLAUDECODE", "1") && check("AI_AGENT", "claude-code_2-1-358_agent"));
        assert!(!check("CLAUDE_CODE_USE_BEDROCK", "1") && !check("AI_AGENT", "mine"));
    }
}
