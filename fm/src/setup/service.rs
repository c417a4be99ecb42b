//! The systemd user unit or launchd agent that starts deckd. Stopping or restarting it ends only
//! `fm daemon run`, never a session.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use super::tool;

pub const UNIT: &str = "fm.service";
pub const LABEL: &str = "fm.deckd";
const MARK: &str = "Written by fm init, and removed by fm uninstall.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Manager {
    Systemd,
    Launchd,
}

pub fn is_ours(file: &[u8]) -> bool {
    String::from_utf8_lossy(file).contains(MARK)
}

impl Manager {
    pub const NATIVE: Manager = if cfg!(target_os = "macos") { Manager::Launchd } else { Manager::Systemd };

    pub fn definition(self, fm: &str, variables: &[(&str, String)]) -> anyhow::Result<String> {
        match self {
            Manager::Systemd => Ok(format!("# {MARK}\n{}", unit(fm, variables)?)),
            Manager::Launchd => Ok(agent(fm, variables)),
        }
    }

    /// Fails unless this user has a manager that answers.
    pub fn reach(self) -> anyhow::Result<()> {
        match self {
            Manager::Systemd => systemctl(&["show", "--property=Version"]),
            Manager::Launchd => launchctl(&["print", &domain()]),
        }
        .context("there is no service manager for this user")
    }

    /// Has the manager read a definition that changed or went.
    pub fn reload(self) -> anyhow::Result<()> {
        match self {
            Manager::Systemd => systemctl(&["daemon-reload"]),
            // It reads the file at each login.
            Manager::Launchd => Ok(()),
        }
    }

    pub fn is_enabled(self) -> bool {
        match self {
            Manager::Systemd => systemctl(&["is-enabled", UNIT]).is_ok(),
            Manager::Launchd => launchctl(&["print", &format!("{}/{LABEL}", domain())]).is_ok(),
        }
    }

    pub fn has_failed(self) -> bool {
        self == Manager::Systemd && systemctl(&["is-failed", UNIT]).is_ok()
    }

    /// Starts it now and at each login.
    pub fn enable(self, file: &Path) -> anyhow::Result<()> {
        match self {
            Manager::Systemd => systemctl(&["enable", "--now", UNIT]),
            Manager::Launchd if self.is_enabled() => Ok(()),
            Manager::Launchd => launchctl(&["bootstrap", &domain(), &file.to_string_lossy()]),
        }
    }

    pub fn disable(self, file: &Path) -> anyhow::Result<()> {
        match self {
            Manager::Systemd if self.reach().is_ok() => systemctl(&["disable", "--now", UNIT]),
            // With no manager nothing runs, and this link is all that enabling left.
            Manager::Systemd => {
                let _ = std::fs::remove_file(file.with_file_name("default.target.wants").join(UNIT));
                Ok(())
            }
            Manager::Launchd if self.is_enabled() => {
                launchctl(&["bootout", &format!("{}/{LABEL}", domain())])
            }
            Manager::Launchd => Ok(()),
        }
    }
}

fn systemctl(args: &[&str]) -> anyhow::Result<()> {
    tool::run(Command::new("systemctl").arg("--user").args(args)).map(drop)
}

fn launchctl(args: &[&str]) -> anyhow::Result<()> {
    tool::run(Command::new("launchctl").args(args)).map(drop)
}

fn domain() -> String {
    format!("gui/{}", rustix::process::getuid().as_raw())
}

/// The unit that comes in a package. One from `fm init` takes its place.
pub fn packaged_unit(fm: &str) -> anyhow::Result<String> {
    unit(fm, &[])
}

fn unit(fm: &str, variables: &[(&str, String)]) -> anyhow::Result<String> {
    ensure!(
        !fm.contains(['"', '\'', '\\']),
        "systemd runs no program with a quote or backslash in its path; move {fm}"
    );
    let escape = |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace('%', "%%");
    let fm = escape(fm);
    let environment: String =
        variables.iter().map(|(name, value)| format!("Environment=\"{name}={}\"\n", escape(value))).collect();
    Ok(format!(
        "# Make your own changes with: systemctl --user edit {UNIT}\n\
         [Unit]\n\
         Description=deckd, which owns fm's sessions\n\
         ConditionFileIsExecutable={fm}\n\
         \n\
         [Service]\n\
         ExecStart=\"{fm}\" daemon run\n\
         {environment}\
         Restart=on-failure\n\
         # Sessions outlive a restart of this unit, and one that runs out of memory ends alone.\n\
         KillMode=process\n\
         OOMPolicy=continue\n\
         \n\
         [Install]\n\
         WantedBy=default.target\n"
    ))
}

fn agent(fm: &str, variables: &[(&str, String)]) -> String {
    let string = |text: &str| {
        format!("<string>{}</string>", text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"))
    };
    let fm = string(fm);
    let environment: String =
        variables.iter().map(|(name, value)| format!("<key>{name}</key>{}", string(value))).collect();
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<!-- {MARK} -->
<plist version="1.0">
<dict>
  <key>Label</key><string>{LABEL}</string>
  <key>ProgramArguments</key><array>{fm}<string>daemon</string><string>run</string></array>
  <key>EnvironmentVariables</key><dict>{environment}</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>AbandonProcessGroup</key><true/>
  <key>ProcessType</key><string>Interactive</string>
</dict>
</plist>
"#
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_manager_gets_paths_in_its_own_spelling() {
        let variables = [("FM_HOME", r#"/5% "a"\<b>"#.to_owned())];
        let [unit, agent] =
            [Manager::Systemd, Manager::Launchd].map(|it| it.definition("/R&D 1%/fm", &variables).unwrap());
        assert!(unit.contains("ExecStart=\"/R&D 1%%/fm\" daemon run\n"), "{unit}");
        assert!(unit.contains(r#"Environment="FM_HOME=/5%% \"a\"\\<b>""#), "{unit}");
        assert!(agent.contains("<string>/R&amp;D 1%/fm</string>") && agent.contains("&lt;b&gt;"), "{agent}");
        assert!(is_ours(unit.as_bytes()) && is_ours(agent.as_bytes()));
        assert!(Manager::Systemd.definition("/o'neil/fm", &[]).is_err());
    }
}
