use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use claude::transcript::{Entry, Record, Speaker};
use fleet::text::{printable, shorten};
use fleet::{Kind, Session};
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use crate::conversations::{self, Lines, Named, local_time};
use crate::daemon::Daemon;
use crate::failure::{Outcome, say};

const MAX_CALL_CHARS: usize = 160;

/// Claude Code writes its transcript a moment after it reports a turn's end, which `fm wait` returns on.
const WRITE_DELAY: SignedDuration = SignedDuration::from_millis(300);

/// Print a Claude session's conversation, as plain text
///
/// It shows prompts, replies and a line for each tool call, and leaves out what tools gave back. This works
/// after the session has ended, too, and for conversations that fm has no session for.
#[derive(clap::Args)]
pub struct Args {
    /// Also the session's earlier conversations, from before a /clear
    #[arg(short, long)]
    all: bool,
    /// Print one JSON array
    #[arg(long)]
    json: bool,
    /// A session's id, name or repository, or a conversation's id
    session: String,
}

/// Scripts rely on these names.
#[derive(Serialize)]
struct Row<'a> {
    conversation: &'a str,
    at: Option<Timestamp>,
    who: Speaker,
    tool: Option<&'a str>,
    text: &'a str,
}

pub fn run(daemon: &Daemon, Args { all, json, session }: Args) -> Outcome {
    let files = match conversations::resolve(daemon, &session)? {
        Named::Conversation(transcript) => vec![(transcript.conversation, transcript.path)],
        Named::Session(session) => files_of(&session, all)?,
    };
    let mut printer = Printer { out: BufWriter::new(io::stdout().lock()), json, last: None };
    for (id, path) in &files {
        if files.len() > 1 && !json {
            let gap = if printer.last.take().is_some() { "\n" } else { "" };
            writeln!(printer.out, "{gap}=== conversation {}", printable(id))?;
        }
        printer.conversation(id, path)?;
    }
    if json {
        printer.out.write_all(if printer.last.is_some() { b"]\n" } else { b"[]\n" })?;
    }
    printer.out.flush()?;
    Ok(ExitCode::SUCCESS)
}

fn files_of(session: &Session, all: bool) -> anyhow::Result<Vec<(String, PathBuf)>> {
    let Session { id, name, kind, .. } = session;
    ensure!(*kind != Kind::Program, "{name} is not a Claude session; `fm logs {id}` shows its output");
    if session.pid.is_some() {
        let since = Timestamp::now().duration_since(session.state_since).abs();
        std::thread::sleep((WRITE_DELAY - since).try_into().unwrap_or_default());
    }
    let every = conversations::of(session);
    let wanted = &every[if all { 0 } else { every.len().saturating_sub(1) }..];
    let (kept, missing): (Vec<_>, Vec<_>) = wanted.iter().partition(|it| Path::new(&it.transcript).exists());
    if let Some(lost) = missing.iter().find(|it| it.prompted) {
        let path = printable(&lost.transcript);
        let why = format!("{path} is not there; Claude Code deletes transcripts after its cleanupPeriodDays");
        match session.pid.is_some() && session.conversation() == Some(&lost.id) {
            true => say(format_args!("Claude Code has not written {path} yet")),
            false if kept.is_empty() => bail!(why),
            false => say(why),
        }
    } else if !wanted.iter().any(|it| it.prompted) {
        let hint = if wanted.len() < every.len() { "; --all shows the earlier ones" } else { "" };
        say(format_args!("{name} has had no prompt in this conversation{hint}"));
    }
    Ok(kept.into_iter().map(|it| (it.id.clone(), PathBuf::from(&it.transcript))).collect())
}

struct Printer<W> {
    out: W,
    json: bool,
    /// Whose heading the last entry is under.
    last: Option<Speaker>,
}

impl<W: Write> Printer<W> {
    fn conversation(&mut self, conversation: &str, path: &Path) -> anyhow::Result<()> {
        let cannot_read = || format!("cannot read {}", printable(&path.to_string_lossy()));
        let (file, mut buffer) = (File::open(path).with_context(cannot_read)?, Vec::new());
        let mut lines = Lines::new(&file, 0..u64::MAX, &mut buffer);
        while let Some(lines) = lines.next().with_context(cannot_read)? {
            for Record { at, entries, .. } in Record::all_in(lines) {
                for Entry { speaker, tool, text } in entries.iter().filter(|it| it.speaker != Speaker::Output)
                {
                    let first_line = tool.as_ref().map(|_| shorten(first_line(text), MAX_CALL_CHARS));
                    let text = first_line.as_deref().unwrap_or(text);
                    self.entry(Row { conversation, at, who: *speaker, tool: tool.as_deref(), text })?;
                }
            }
        }
        Ok(())
    }

    fn entry(&mut self, row: Row) -> io::Result<()> {
        let heading = match row.who {
            Speaker::Tool => Speaker::Claude,
            Speaker::Command => Speaker::User,
            who => who,
        };
        let last = self.last.replace(heading);
        if self.json {
            self.out.write_all(if last.is_some() { b"," } else { b"[" })?;
            return Ok(serde::Serialize::serialize(&row, &mut crate::json::serializer(&mut self.out))?);
        }
        if last != Some(heading) || heading != Speaker::Claude {
            let gap = if last.is_some() { "\n" } else { "" };
            writeln!(self.out, "{gap}{}", format!("{}  {}", heading.word(), local_time(row.at)).trim_end())?;
        }
        let call = row.tool.map(|tool| format!("→ {tool} {}", row.text));
        // Indented, so that nothing that was said can pass for a heading.
        for line in call.as_deref().unwrap_or(row.text).trim_matches('\n').lines() {
            writeln!(self.out, "{}", format!("  {}", printable(&line.replace('\t', "    "))).trim_end())?;
        }
        Ok(())
    }
}

fn first_line(text: &str) -> &str {
    text.trim_start().lines().next().unwrap_or_default()
}
