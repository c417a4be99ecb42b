//! deckd, and the hook events that wait for it.

use std::ffi::OsString;
use std::fs;
use std::time::Duration;

use protocol::Request;
use protocol::client::{self, Connection};
use protocol::handshake::{VERSION, Welcome};
use protocol::paths::identity;

use super::{Report, Subject};

/// A running deckd takes an event within milliseconds.
const STUCK_AFTER: Duration = Duration::from_secs(60);
/// A tenth of what the spool keeps.
const PILE: usize = 1000;
const RESTART: &str = "run `fm daemon restart`, which keeps every session";

pub fn deckd(subject: &Subject, report: &mut Report) -> anyhow::Result<()> {
    let log = subject.paths.log();
    match Connection::request(&subject.paths, &Request::Status) {
        Ok(connection) => running(connection.welcome, &log.to_string_lossy(), report),
        Err(client::Error::NotRunning) => report.ok("not running; it starts when it is needed"),
        Err(client::Error::Mismatch(why)) => {
            let (both, fix) = why.split_once("; ").unwrap_or((&why, RESTART));
            report.problem(both, fix);
        }
        Err(error @ client::Error::Silent(_)) => report.problem(
            error.to_string(),
            "kill -9 the process `deckd --server`; the keeper starts another, and no session ends",
        ),
        Err(error) => report.problem(error.to_string(), "set FM_HOME to a folder of your own"),
    }
    Ok(())
}

fn running(welcome: Welcome, log: &str, report: &mut Report) {
    let Welcome { version, server_pid, program, .. } = &welcome;
    if version != VERSION {
        report.advice(format!("this fm is {VERSION} and deckd is {version}"), RESTART);
    } else if identity(program.as_path()) != welcome.program_identity {
        report
            .advice(format!("{} has been replaced or moved since deckd started", program.display()), RESTART);
    } else {
        report.ok(format!("{version}, server {server_pid}"));
    }
    for problem in welcome.problems {
        report.problem(problem, format!("remove the cause, which {log} gives; then {RESTART}"));
    }
}

pub fn hosts(subject: &Subject, report: &mut Report) -> anyhow::Result<()> {
    for trouble in crate::remote::troubles(&subject.paths) {
        report.advice(trouble, "deckd keeps trying; `fm host rm` forgets a host");
    }
    Ok(())
}

pub fn spool(subject: &Subject, report: &mut Report) -> anyhow::Result<()> {
    let spool = subject.paths.spool();
    let waiting = protocol::spool::names(&subject.paths);
    let age = |name: &OsString| fs::metadata(spool.join(name)).ok()?.modified().ok()?.elapsed().ok();
    let summary = format!("{} hook event(s) wait in {}", waiting.len(), spool.display());
    if client::connect(&subject.paths).is_err() {
        if waiting.len() >= PILE {
            report.advice(summary, "run `fm daemon start`; `fm init --service` starts deckd at each login");
        }
    } else if waiting.iter().filter_map(age).any(|age| age > STUCK_AFTER) {
        let fix = format!("see {}, and {RESTART}", subject.paths.log().display());
        report.problem(format!("{summary}, and deckd is not taking them"), fix);
    }
    Ok(())
}
