//! Making and removing worktrees from the command line.

pub mod removal;
pub mod uses;

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use fleet::text::printable;
use protocol::settings_file;
use repo::worktree::{Progress, Workshop};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag;

use crate::daemon::Daemon;
use crate::failure::say;

/// Catches the signals that end a command, while there would be something to clear up.
pub struct Interrupts {
    caught: Arc<AtomicBool>,
    /// Whether such a signal simply ends the command.
    fatal: Arc<AtomicBool>,
}

impl Interrupts {
    pub fn watch() -> io::Result<Interrupts> {
        let interrupts = Interrupts { caught: Arc::default(), fatal: Arc::new(true.into()) };
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            flag::register_conditional_default(signal, interrupts.fatal.clone())?;
            flag::register(signal, interrupts.caught.clone())?;
        }
        Ok(interrupts)
    }
}

/// Does `work` with the workshop of the repository whose main checkout is at `repo`.
pub fn with_workshop<T>(
    daemon: &Daemon,
    interrupts: &Interrupts,
    repo: &Path,
    work: impl FnOnce(&Workshop) -> T,
) -> T {
    let project = settings_file::project(&daemon.settings, repo);
    interrupts.fatal.store(false, Ordering::Relaxed);
    let outcome = work(&Workshop {
        home: &daemon.paths.worktrees(),
        env: std::env::vars_os().collect(),
        setup: &project.setup,
        teardown: &project.teardown,
        mark: None,
        interrupt: &interrupts.caught,
        report: &report,
    });
    interrupts.fatal.store(true, Ordering::Relaxed);
    outcome
}

fn report(progress: Progress) {
    match progress {
        Progress::Running(key) => say(format_args!("running the project's {key} command")),
        Progress::Output(bytes) => drop(io::stderr().write_all(bytes)),
        Progress::Skipped(path, why) => {
            say(format_args!("not copying {}: {why}", printable(&path.to_string_lossy())));
        }
        Progress::Despite(error) => say(printable(&error.to_string())),
    }
}
