//! Checking everything that fm depends on. The findings are data, for any command or screen to show.

mod daemon;
#[cfg(target_os = "linux")]
mod desktop;
mod folders;
mod installed;
mod programs;

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use fleet::Settings;
use protocol::Paths;
use serde::Serialize;

use crate::daemon::Daemon;
use crate::setup::tool;

/// A little longer than a check waits for a program or for deckd, so that it can say which was silent.
const PATIENCE: Duration = tool::PATIENCE.saturating_add(Duration::from_secs(2));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    Ok,
    /// fm works, and could do more.
    Advice,
    Problem,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    pub check: &'static str,
    pub level: Level,
    pub summary: String,
    /// Every finding that is not ok has one.
    pub fix: Option<String>,
}

/// What the checks look at.
struct Subject {
    paths: Paths,
    settings: Settings,
    mistake: Option<String>,
}

/// What one check has found.
struct Report {
    check: &'static str,
    findings: Vec<Finding>,
}

type Check = fn(&Subject, &mut Report) -> anyhow::Result<()>;

/// Each with its name, and how much it matters if it cannot be completed.
const CHECKS: &[(&str, Check, Level)] = &[
    ("claude", programs::claude, Level::Problem),
    ("git", programs::git, Level::Problem),
    ("gh", programs::gh, Level::Problem),
    ("settings", folders::settings, Level::Problem),
    ("tiers", folders::tiers, Level::Problem),
    ("data", folders::data, Level::Problem),
    ("deckd", daemon::deckd, Level::Problem),
    ("store", folders::store, Level::Advice),
    ("spool", daemon::spool, Level::Advice),
    ("hosts", daemon::hosts, Level::Advice),
    ("hooks", installed::hooks, Level::Problem),
    ("alias", installed::alias, Level::Advice),
    ("service", installed::service, Level::Advice),
    #[cfg(target_os = "linux")]
    ("logout", desktop::logout, Level::Advice),
    #[cfg(target_os = "linux")]
    ("popups", desktop::popups, Level::Advice),
];

/// Runs every check at once, without starting deckd. One that hangs, as on a dead network disk, is left behind.
pub fn examine(daemon: &Daemon) -> Vec<Finding> {
    let Daemon { paths, settings, mistake, .. } = daemon;
    let subject =
        Arc::new(Subject { paths: paths.clone(), settings: settings.clone(), mistake: mistake.clone() });
    let deadline = Instant::now() + PATIENCE;
    let start = |&(check, run, level): &(&'static str, Check, Level)| {
        let (subject, (sender, receiver)) = (subject.clone(), mpsc::channel());
        std::thread::spawn(move || {
            let mut report = Report { check, findings: Vec::new() };
            if let Err(error) = run(&subject, &mut report) {
                report.add(
                    level,
                    format!("{error:#}"),
                    Some("put that right, and run `fm doctor` again".into()),
                );
            }
            sender.send(report.findings)
        });
        (check, level, receiver)
    };
    let running: Vec<_> = CHECKS.iter().map(start).collect();
    let finish = |(check, level, receiver): (_, _, mpsc::Receiver<_>)| {
        receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())).unwrap_or_else(|_| {
            let summary = format!("this check did not finish within {} seconds", PATIENCE.as_secs());
            let fix = Some("look for a disk or program that hangs, and run `fm doctor` again".into());
            vec![Finding { check, level, summary, fix }]
        })
    };
    running.into_iter().flat_map(finish).collect()
}

impl Report {
    fn ok(&mut self, summary: impl Into<String>) {
        self.add(Level::Ok, summary.into(), None);
    }

    fn advice(&mut self, summary: impl Into<String>, fix: impl Into<String>) {
        self.add(Level::Advice, summary.into(), Some(fix.into()));
    }

    fn problem(&mut self, summary: impl Into<String>, fix: impl Into<String>) {
        self.add(Level::Problem, summary.into(), Some(fix.into()));
    }

    fn add(&mut self, level: Level, summary: String, fix: Option<String>) {
        self.findings.push(Finding { check: self.check, level, summary, fix });
    }
}

/// A path as a word of a command to copy.
fn quoted(path: &std::path::Path) -> String {
    shell_words::quote(&path.to_string_lossy()).into_owned()
}
