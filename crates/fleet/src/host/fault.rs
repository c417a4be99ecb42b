//! Why there is no link to a host, and what to do about it.

use super::Host;
use crate::text::{one_line, shorten};

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// Its command cannot be run here.
    NoCommand(String),
    NoFm,
    /// Its fm is from before there were hosts, or is another program.
    NoBridge,
    /// `both` names the versions.
    Version {
        is_older: bool,
        both: String,
    },
    /// What its fm says of its deckd.
    Deckd(String),
    Itself,
    Denied,
    UnknownKey,
    Silent,
    Garbled,
    /// With the command's errors.
    Broke(String),
}

impl Fault {
    /// For a command that ended before the bridge had greeted.
    pub fn of_exit(status: Option<i32>, errors: &str) -> Fault {
        let says = |words| errors.contains(words);
        match status {
            Some(255) if says("Host key verification failed") => Fault::UnknownKey,
            Some(255) if says("Permission denied") || says("authentication failures") => Fault::Denied,
            Some(127) => Fault::NoFm,
            // As docker and kubectl put it.
            _ if says("\"fm\": executable file not found") => Fault::NoFm,
            Some(2) if says("bridge") => Fault::NoBridge,
            _ => Fault::Broke(errors.to_owned()),
        }
    }

    /// The host has answered, and cannot be used as it is.
    pub fn is_mistake(&self) -> bool {
        use Fault::*;
        matches!(self, NoCommand(_) | NoFm | NoBridge | Version { .. } | Deckd(_) | Itself)
    }

    /// Trying again unasked would do harm, or no good.
    pub fn needs_person(&self) -> bool {
        matches!(self, Fault::Denied | Fault::UnknownKey | Fault::Itself)
    }

    pub fn words(&self, host: &Host) -> String {
        let prefix = match &host.command[..] {
            [] => format!("ssh {}", host.name),
            words => one_line(&shell_words::join(words)),
        };
        let quoted = |text: &str| shorten(&one_line(text), 300);
        let update = "install the same version of fm there (`cargo install --locked --path fm` in its source, or \
                      the .deb), and run `fm daemon restart` there, which keeps every session";
        match self {
            Fault::NoCommand(why) => {
                format!("cannot run `{prefix}`: {why}; install it, or give another command after `--`")
            }
            Fault::NoFm => format!(
                "`{prefix} fm` finds no fm; install it there (`cargo install --locked --path fm` in its source, or the \
                 .deb), or say where it is: `fm host add {} -- {prefix} env PATH=/its/folder:/usr/bin:/bin`",
                host.name
            ),
            Fault::NoBridge => format!("its fm is too old to be a host; {update}"),
            Fault::Version { is_older: true, both } => format!("its fm is too old: {both}; {update}"),
            Fault::Version { both, .. } => {
                format!("this fm is too old for it: {both}; update fm here, and run `fm daemon restart`")
            }
            Fault::Deckd(why) => format!("its fm says, of that machine: {}", quoted(why)),
            Fault::Itself => {
                format!("`{prefix} fm` leads to this machine's own deckd, whose host is `local`")
            }
            Fault::Denied => format!(
                "it refused the login, and fm cannot ask for a password; make `{prefix} true` work unasked (`ssh-add`, \
                 `ssh-copy-id`), and then add it again"
            ),
            Fault::UnknownKey => {
                format!("ssh does not trust its key; run `{prefix} true` once, and then add it again")
            }
            Fault::Silent => "it does not answer".to_owned(),
            Fault::Garbled => {
                "it sent what this fm cannot read; see that both have the same version".to_owned()
            }
            Fault::Broke(errors) => match errors.lines().rfind(|line| !line.trim().is_empty()) {
                Some(line) => quoted(line),
                None => format!("`{prefix}` has ended"),
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::Reach;
    use super::*;

    #[test]
    fn a_commands_last_words_say_what_is_wrong_and_stay_text() {
        for (status, errors, fault) in [
            (127, "bash: line 1: fm: command not found", Fault::NoFm),
            (126, "exec failed: exec: \"fm\": executable file not found in $PATH", Fault::NoFm),
            (2, "error: unrecognized subcommand 'bridge'", Fault::NoBridge),
            (255, "me@box: Permission denied (publickey).", Fault::Denied),
            (255, "Host key verification failed.\r\n", Fault::UnknownKey),
        ] {
            assert_eq!(Fault::of_exit(Some(status), errors), fault);
        }
        let (name, command) = ("box".to_owned(), Vec::new());
        let host = Host { name, command, reach: Reach::Connecting, stale_since: None, version: None };
        let words = Fault::of_exit(Some(255), "a banner\nrefused\x1b]52;c;x\x07\r\n\n").words(&host);
        assert!(words.starts_with("refused") && !words.contains(char::is_control), "{words}");
    }
}
