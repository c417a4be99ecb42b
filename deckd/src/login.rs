//! Outliving the login under systemd, which ends processes by their control group.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use crate::os;

/// Starts a program in a scope of the user's own, which no terminal or login takes down with it.
pub const OWN_SCOPE: [&str; 6] =
    ["systemd-run", "--user", "--scope", "--quiet", "--collect", "--description=deckd"];

const MAY_END: &str =
    "systemd may end your sessions when you log out; run `loginctl enable-linger` to keep them";
const WILL_END: &str =
    "systemd will end your sessions when you log out; run `loginctl enable-linger` to keep them";

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Plan {
    pub leave_scope: bool,
    pub warning: Option<&'static str>,
}

pub fn plan() -> Plan {
    let user = std::env::var_os("USER")
        .or_else(|| std::env::var_os("LOGNAME"))
        .unwrap_or_else(|| OsString::from("?"));
    decide(&os::control_group(), Path::new("/var/lib/systemd/linger").join(user).exists(), kills_on_logout())
}

/// logind's `KillUserProcesses`, whose default differs between distributions.
fn kills_on_logout() -> bool {
    let ask = || Command::new("loginctl").args(["show-session", "--property=KillUserProcesses"]).output();
    std::env::var_os("XDG_SESSION_ID").is_some()
        && ask().is_ok_and(|output| output.stdout.trim_ascii() == b"KillUserProcesses=yes")
}

/// Whether [`logout_warning`] is a certainty.
pub fn logout_ends_sessions() -> bool {
    logout_warning() == Some(WILL_END)
}

/// What to tell the person if logging out may end a deckd that was started from here.
pub fn logout_warning() -> Option<&'static str> {
    plan().warning
}

fn decide(control_group: &str, lingers: bool, kills: bool) -> Plan {
    if kills {
        // The login's scope ends even with lingering. Outside it, turning that on later is enough.
        return Plan { leave_scope: true, warning: (!lingers).then_some(WILL_END) };
    }
    if !control_group.starts_with("/user.slice/") {
        return Plan::default();
    }
    // Without lingering, the user's own scopes end with the last login, while on most systems a
    // login's scope lasts as long as anything runs in it. There it is safer to stay.
    let in_login_scope = !control_group.contains("/user@");
    Plan { leave_scope: lingers || !in_login_scope, warning: (!lingers).then_some(MAY_END) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deckd_goes_where_it_lasts_longest() {
        let ssh = "/user.slice/user-1000.slice/session-4.scope";
        let desktop = "/user.slice/user-1000.slice/user@1000.service/app.slice/vte-spawn-1.scope";
        for (group, lingers, leaves, warns) in [
            (ssh, true, true, false),
            (ssh, false, false, true),
            (desktop, false, true, true),
            ("/", false, false, false),
        ] {
            let plan = decide(group, lingers, false);
            assert_eq!((plan.leave_scope, plan.warning.is_some()), (leaves, warns), "{group} {lingers}");
        }
        assert_eq!(decide(ssh, false, true), Plan { leave_scope: true, warning: Some(WILL_END) });
        assert_eq!(decide(ssh, true, true), Plan { leave_scope: true, warning: None });
    }
}
