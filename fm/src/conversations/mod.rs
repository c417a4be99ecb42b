//! Claude Code's conversations as they lie in its own folder, whether or not fm has a session for them.

mod lines;
pub mod running;
pub mod search;

use std::cmp::Reverse;
use std::fs::{self, DirEntry, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, anyhow, bail};
use claude::transcript::{Summary, is_project_of};
use fleet::Session;
use fleet::agent::Conversation;
use fleet::text::printable;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use protocol::client;

pub use lines::Lines;

use crate::daemon::Daemon;

/// The first prompt is looked for this far into a transcript, and the title this far from its end.
const START_BYTES: u64 = 8 << 20;
const END_BYTES: u64 = 64 << 10;

/// A shorter start of an id is more likely a mistyped name.
const MIN_PREFIX: usize = 4;
/// How much of an id is shown.
const SHORT_ID: usize = 8;

/// The file of a conversation, or of one of its subagents.
pub struct Transcript {
    pub path: PathBuf,
    pub conversation: String,
    pub subagent: Option<String>,
    pub len: u64,
    pub modified: Timestamp,
}

pub fn claude_folder() -> anyhow::Result<PathBuf> {
    let folder = claude::folder(|name| std::env::var_os(name).map(PathBuf::from));
    Ok(std::path::absolute(
        folder.context("cannot find Claude Code's folder; set HOME or CLAUDE_CONFIG_DIR")?,
    )?)
}

fn entries(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// Every conversation's own transcript, newest first.
pub fn all() -> anyhow::Result<Vec<Transcript>> {
    let projects = claude_folder()?.join("projects");
    if let Some(error) = fs::read_dir(&projects).err().filter(|error| error.kind() != io::ErrorKind::NotFound)
    {
        bail!("cannot read {}: {error}", projects.display());
    }
    let files = entries(&projects).flat_map(|project| entries(&project.path()));
    let mut found: Vec<Transcript> = files.filter_map(|file| Transcript::at(file.path())).collect();
    found.sort_by_key(|it| Reverse(it.modified));
    Ok(found)
}

fn is_id(wanted: &str) -> bool {
    wanted.len() >= MIN_PREFIX && wanted.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

/// The conversation whose id is or starts with `wanted`.
pub fn find(wanted: &str) -> anyhow::Result<Option<Transcript>> {
    if !is_id(wanted) {
        return Ok(None);
    }
    let mut found = all()?;
    let wanted = wanted.to_ascii_lowercase();
    found.retain(|it| it.conversation.starts_with(&wanted));
    if let Some(other) = found.iter().find(|it| it.conversation != found[0].conversation) {
        let [one, other] = [&found[0], other].map(|it| printable(&it.conversation));
        bail!("\"{wanted}\" starts several conversations' ids, such as {one} and {other}; give more of it");
    }
    Ok(found.into_iter().next())
}

impl Transcript {
    /// `None` unless it is a `.jsonl` file.
    pub fn at(path: PathBuf) -> Option<Transcript> {
        let conversation = path.file_name()?.to_str()?.strip_suffix(".jsonl")?.to_owned();
        let metadata = fs::metadata(&path).ok().filter(fs::Metadata::is_file)?;
        let modified = metadata.modified().ok()?.try_into().ok()?;
        Some(Transcript { path, conversation, subagent: None, len: metadata.len(), modified })
    }

    pub fn subagents(&self) -> Vec<Transcript> {
        let (mut folders, mut found) = (vec![self.path.with_extension("").join("subagents")], Vec::new());
        while let Some(folder) = folders.pop() {
            for entry in entries(&folder) {
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    folders.push(entry.path());
                } else if let Some(file) = Transcript::at(entry.path())
                    && let Some(agent) = file.conversation.strip_prefix("agent-")
                {
                    let (conversation, subagent) = (self.conversation.clone(), Some(agent.to_owned()));
                    found.push(Transcript { conversation, subagent, ..file });
                }
            }
        }
        found
    }

    /// Whether it started in `cwd`, as far as its path tells.
    pub fn is_from(&self, cwd: &Path) -> bool {
        let project = self.path.parent().and_then(Path::file_name).unwrap_or_default();
        is_project_of(&project.to_string_lossy(), cwd)
    }

    pub fn summary(&self) -> io::Result<Summary> {
        let (file, mut summary, mut buffer) = (File::open(&self.path)?, Summary::default(), Vec::new());
        let mut start = Lines::new(&file, 0..START_BYTES, &mut buffer);
        while !summary.prompted
            && let Some(lines) = start.next()?
        {
            summary.add_start(lines);
        }
        if summary.prompted {
            let mut end = Lines::new(&file, self.len.saturating_sub(END_BYTES)..self.len, &mut buffer);
            while let Some(lines) = end.next()? {
                summary.add_titles(lines);
            }
        }
        Ok(summary)
    }
}

/// Enough of a conversation's id to find it by.
pub fn short(id: &str) -> String {
    printable(&id.chars().take(SHORT_ID).collect::<String>())
}

/// Every session, oldest first. This starts deckd, which alone knows them.
pub fn sessions(daemon: &Daemon) -> anyhow::Result<Vec<Session>> {
    let listed = match daemon.list(true) {
        Err(error) if matches!(error.downcast_ref(), Some(client::Error::NotRunning)) => {
            daemon.start().and_then(|()| daemon.list(true))
        }
        listed => listed,
    }?;
    Ok(listed.into_iter().map(|listed| listed.session).collect())
}

/// A session's conversations, the current one last.
pub fn of(session: &Session) -> &[Conversation] {
    session.agent.as_ref().map_or(&[], |agent| &agent.conversations)
}

/// What a word on the command line stands for.
pub enum Named {
    Session(Box<Session>),
    Conversation(Transcript),
}

/// A session, or else a conversation.
pub fn resolve(daemon: &Daemon, wanted: &str) -> anyhow::Result<Named> {
    match daemon.describe(wanted) {
        Ok(listed) => Ok(Named::Session(listed.session.into())),
        Err(error) => match find(wanted)? {
            Some(transcript) => Ok(Named::Conversation(transcript)),
            None if is_id(wanted)
                && running::all()?.iter().any(|it| it.presence.session_id.starts_with(wanted)) =>
            {
                Err(never_prompted(&short(wanted)))
            }
            None if is_id(wanted) => {
                bail!("{error:#}\nfm: nor does a conversation; `fm adopt --list` lists them")
            }
            None => Err(error),
        },
    }
}

pub fn never_prompted(what: &str) -> anyhow::Error {
    anyhow!("{what} has had no prompt, so Claude Code has saved nothing of it; `fm claude` starts afresh")
}

/// To the minute, in this machine's time zone.
pub fn local_time(at: Option<Timestamp>) -> String {
    static ZONE: LazyLock<TimeZone> = LazyLock::new(TimeZone::system);
    at.map(|at| ZONE.to_datetime(at).strftime("%F %R").to_string()).unwrap_or_default()
}
