//! What deckd gives `fm gated`, and how it hears back, also across a crash.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use fleet::SessionId;
use fleet::vault::{Outcome, Sink};
use serde::{Deserialize, Serialize};

use crate::files;

/// Changes when a file is written or replaced.
pub type Stamp = (u64, i64, i64);

pub fn stamp(path: &Path) -> Option<Stamp> {
    fs::metadata(path).ok().map(|it| (it.ino(), it.ctime(), it.ctime_nsec()))
}

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub state: PathBuf,
    pub session: SessionId,
    pub program: PathBuf,
    /// The program's, when the request was made.
    pub stamp: Option<Stamp>,
    pub cwd: PathBuf,
    pub seconds: u32,
    pub argv: Vec<String>,
    pub secrets: Vec<Masked>,
}

#[derive(Serialize, Deserialize)]
pub struct Masked {
    pub key: String,
    pub sink: Sink,
    /// The variables in which the command gets it.
    pub names: Vec<String>,
}

impl Job {
    /// Its JSON, in pieces that each fit in an argument.
    pub fn to_args(&self) -> serde_json::Result<Vec<String>> {
        let json: Vec<char> = serde_json::to_string(self)?.chars().collect();
        Ok(json.chunks(16 << 10).map(String::from_iter).collect())
    }

    pub fn from_args(args: &[OsString]) -> Option<Job> {
        serde_json::from_str(&args.iter().map(|it| it.to_str()).collect::<Option<String>>()?).ok()
    }
}

/// The right to start a command. It is a file that either `fm gated` renames or deckd removes, so the command
/// starts at most once, and deckd can always tell whether it may have.
pub struct Ticket {
    unused: PathBuf,
    /// Empty until the outcome is known.
    pub report: PathBuf,
}

impl Ticket {
    pub fn of(state: &Path, session: SessionId) -> Ticket {
        let [unused, report] = ["ticket", "json"].map(|it| state.join(format!("gated/{session}.{it}")));
        Ticket { unused, report }
    }

    pub fn issue(&self) -> io::Result<()> {
        files::replace(&self.unused, b"")
    }

    pub fn claim(&self) -> io::Result<()> {
        fs::rename(&self.unused, &self.report)?;
        File::open(self.report.with_file_name(""))?.sync_all()
    }

    pub fn tell(&self, outcome: &Outcome) -> io::Result<()> {
        files::replace(&self.report, &serde_json::to_vec(outcome)?)
    }

    /// After this the command cannot start. `None` if it never did.
    pub fn settle(&self) -> Option<Outcome> {
        let _ = fs::remove_file(&self.unused);
        let report = files::read(&self.report, 1).transpose()?;
        Some(report.ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or(Outcome::Unknown))
    }
}
