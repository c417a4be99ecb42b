//! Other machines: their names, how the link to one stands, and when to try it again.

pub mod fault;
pub mod safe;

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::text::printable;

/// This machine.
pub const LOCAL: &str = "local";
pub const MAX_HOSTS: usize = 64;
const MAX_NAME_CHARS: usize = 64;

/// Whatever the person's configuration says of their own logins, this one asks nothing, opens no port, and is no
/// master that others would come to depend on.
#[rustfmt::skip]
const SSH: &[&str] = &[
    "ssh", "-T", "-x", "-oBatchMode=yes", "-oClearAllForwardings=yes", "-oRemoteCommand=none",
    "-oPermitLocalCommand=no", "-oControlMaster=no",
];
/// ssh runs a command without the profile that adds these. It reads the same in sh, csh and fish.
const SSH_PATH: &str =
    r#"PATH="$PATH":"$HOME"/.cargo/bin:"$HOME"/.local/bin:/usr/local/bin:/opt/homebrew/bin"#;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Host {
    pub name: String,
    /// What is put before `fm` to run it there. Empty for ssh to `name`.
    pub command: Vec<String>,
    pub reach: Reach,
    /// When it was last heard from, unless it is live. What is known of it is as old as this.
    pub stale_since: Option<Timestamp>,
    /// Of its fm, as last seen.
    pub version: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    Connecting,
    Live,
    /// Why, and what to do about it. It is one line of safe text.
    Unreachable(String),
}

impl Host {
    pub fn is_live(&self) -> bool {
        self.reach == Reach::Live
    }

    /// The program and its arguments that make a link.
    pub fn bridge_command(&self) -> Vec<String> {
        let ssh =
            SSH.iter().copied().chain([&*self.name, "env", SSH_PATH]).filter(|_| self.command.is_empty());
        ssh.chain(self.command.iter().map(String::as_str)).chain(["fm", "bridge"]).map(String::from).collect()
    }

    /// `box:Q7`.
    pub fn qualify(&self, id: impl std::fmt::Display) -> String {
        format!("{}:{id}", self.name)
    }

    /// Why it cannot be used just now.
    pub fn trouble(&self) -> Option<String> {
        match &self.reach {
            Reach::Live => None,
            Reach::Connecting => Some(format!("{} has not answered yet", self.name)),
            Reach::Unreachable(why) => Some(format!("{} is unreachable: {why}", self.name)),
        }
    }
}

impl Reach {
    pub fn word(&self) -> &'static str {
        match self {
            Reach::Connecting => "connecting",
            Reach::Live => "live",
            Reach::Unreachable(_) => "unreachable",
        }
    }
}

fn is_name(name: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "._@-".contains(c);
    name.len() <= MAX_NAME_CHARS
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(is_allowed)
}

pub fn check_name(name: &str) -> Result<(), String> {
    match name {
        _ if name.eq_ignore_ascii_case(LOCAL) => Err(format!("{LOCAL} is this machine; choose another name")),
        _ if is_name(name) => Ok(()),
        _ => Err(format!(
            "\"{}\" is no name for a host: it has up to {MAX_NAME_CHARS} letters, digits and `._@-`, and starts with \
             a letter or digit; for a port or an address, use a Host entry in ~/.ssh/config, or `-- ssh OPTIONS HOST`",
            printable(name)
        )),
    }
}

/// The host and the rest of `box:S`. No session's name has a colon, and a URL names no host.
pub fn split(text: &str) -> Option<(&str, &str)> {
    text.split_once(':').filter(|(host, rest)| is_name(host) && !rest.is_empty() && !rest.starts_with("//"))
}

pub fn unknown(name: &str) -> String {
    format!("there is no host \"{}\"; `fm host ls` lists them, and `fm host add` adds one", printable(name))
}

/// How long to wait after this many tries in a row have failed.
pub fn backoff(failures: u32) -> Duration {
    Duration::from_millis(250 << failures.min(8)).min(Duration::from_secs(60))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_can_be_neither_an_option_of_ssh_nor_this_machine() {
        for name in ["box", "me@gpu-2.example.com", "10.0.0.7"] {
            assert_eq!(check_name(name), Ok(()));
            assert_eq!(split(&format!("{name}:a:b")), Some((name, "a:b")));
        }
        for name in ["", "-oProxyCommand=x", "Local", "a b", "a:22", "a/b", "$(x)", &"x".repeat(65)] {
            assert!(check_name(name).is_err(), "{name}");
        }
        assert_eq!(["box:", "Q7", "/a:b", "a b:c", "https://example.com/pull/1"].map(split), [None; 5]);
    }

    #[test]
    fn tries_slow_down_to_one_a_minute() {
        assert_eq!(
            [0, 1, 4, 8, u32::MAX].map(|it| backoff(it).as_millis()),
            [250, 500, 4000, 60_000, 60_000]
        );
    }
}
