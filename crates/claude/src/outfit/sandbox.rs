//! Claude Code's sandbox: what holds a task to a list of hosts, and what git needs in there.

use fleet::automation::Terms;
use serde_json::{Value, json};

use super::object;
use crate::asking::refuse_call;

/// It guards those of these that a checkout lacks by mounting a device there, and `git add -A` fails on a device.
const PLACEHOLDERS: &str = ".bash_profile .bashrc .claude/* .gitconfig .gitmodules .idea .mcp.json .profile \
    .ripgreprc .vscode .zprofile .zshrc";

/// A command that succeeds where the sandbox can start.
pub const PROBE: &[&str] = if cfg!(target_os = "macos") {
    &["sandbox-exec", "-p", "(version 1) (allow default)", "true"]
} else {
    &["bwrap", "--ro-bind", "/", "/", "--unshare-all", "socat", "-V"]
};
/// What to do where it fails.
pub const REMEDY: &str = if cfg!(target_os = "macos") {
    "start deckd outside any other sandbox"
} else {
    "install bubblewrap and socat and allow user namespaces"
};

pub fn is_asked_by(terms: &Terms) -> bool {
    terms.sandbox || !terms.hosts.is_empty()
}

/// An ignore file for git in the sandbox: the placeholders, and then the person's `own`.
pub fn ignored(own: &[u8]) -> Vec<u8> {
    let ours: String = PLACEHOLDERS.split(' ').map(|it| format!("/{it}\n!/{it}/\n")).collect();
    [ours.as_bytes(), own.strip_prefix("\u{feff}".as_bytes()).unwrap_or(own)].concat()
}

/// Whether a rule is for WebFetch. Such a rule opens its host to commands as well.
pub fn opens_hosts(rule: &str) -> bool {
    rule.split('(').next() == Some("WebFetch")
}

/// Lets commands and WebFetch reach these hosts unasked, and refuses them any other.
pub(super) fn fence(settings: &mut Value, hosts: &[String]) {
    let sandbox = object(settings, "sandbox");
    // With this, Claude Code also passes over what a repository's settings would let out.
    sandbox["allowUnsandboxedCommands"] = false.into();
    sandbox["autoAllowBashIfSandboxed"] = true.into();
    sandbox["excludedCommands"] = json!([]);
    let network = object(sandbox, "network");
    (network["allowedDomains"], network["strictAllowlist"]) = (hosts.into(), true.into());
    if let Some(entries) = settings["hooks"]["PreToolUse"].as_array_mut().filter(|_| !hosts.is_empty()) {
        let hook = json!({"type": "command", "command": fetch_guard(hosts)});
        entries.push(json!({"matcher": "WebFetch", "hooks": [hook]}));
    }
}

/// WebFetch runs outside the sandbox, and no rule can deny it all hosts but some.
fn fetch_guard(hosts: &[String]) -> String {
    let any: Vec<_> = hosts.iter().map(|it| it.replace('.', r"\.").replace('*', "[a-z0-9.-]+")).collect();
    let listed = format!(r#""url": ?"https?://({})(:[0-9]+)?["/?#]"#, any.join("|"));
    let refusal = refuse_call(&format!("fm: this task may reach only {}", hosts.join(", "))).to_string();
    format!("LC_ALL=C grep -Eiq {} || echo {}", shell_words::quote(&listed), shell_words::quote(&refusal))
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn only_a_listed_host_passes_the_guard() {
        let guard = fetch_guard(&["docs.test".into(), "*.npm.test".into()]);
        let passes = |url: &str| {
            let call = json!({"tool_input": {"prompt": r#"See "url":"https://docs.test/""#, "url": url}});
            let script = format!(r#"printf %s "$0" | {guard}"#);
            Command::new("sh").args(["-c", &script, &call.to_string()]).output().unwrap().stdout.is_empty()
        };
        for url in ["https://docs.test", "http://Docs.test:8080/a", "https://a.b.npm.test?q"] {
            assert!(passes(url), "{url}");
        }
        for url in [
            "https://npm.test/",
            "https://docsxtest/",
            "https://a.docs.test/",
            "https://docs.test.other.test/",
            "https://docs.test:1@other.test/",
            "https://other.test/a.npm.test/?https://docs.test/",
        ] {
            assert!(!passes(url), "{url}");
        }
    }
}
