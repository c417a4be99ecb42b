use std::collections::{HashMap, HashSet};
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use claude::transcript::{Finder, Hit};
use fleet::search::{LineHit, Matcher, Query};
use fleet::text::printable;
use fleet::{Kind, Session, SessionId};
use jiff::Timestamp;
use protocol::{Request, Response};
use serde::Serialize;

use crate::conversations::search::search;
use crate::conversations::{self, Transcript, local_time, short};
use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, say, usage};
use crate::table;

/// Find text in every conversation and in every session's history
///
/// This covers all of Claude Code's conversations, also those that fm never ran: prompts, replies, tool calls
/// and their output, and subagents. Case matters only if TEXT has a capital letter. The newest hits are
/// shown, oldest first.
#[derive(clap::Args)]
pub struct Args {
    /// Take TEXT as a regular expression
    #[arg(short = 'e', long)]
    regex: bool,
    /// Show at most this many hits; 0 shows all
    #[arg(short = 'n', long, value_name = "N", default_value_t = 100)]
    limit: usize,
    /// Print one JSON array
    #[arg(long)]
    json: bool,
    /// What to find; put -- before it if it starts with a dash
    text: String,
}

/// Scripts rely on these names.
#[derive(Serialize)]
struct Row<'a> {
    session: Option<SessionId>,
    name: Option<&'a str>,
    conversation: Option<&'a str>,
    subagent: Option<&'a str>,
    cwd: Option<&'a str>,
    /// History has no times, so there it is the session's start.
    at: Option<Timestamp>,
    who: &'static str,
    tool: Option<&'a str>,
    line: Option<u64>,
    snippet: &'a str,
}

pub fn run(daemon: &Daemon, Args { regex, limit, json, text }: Args) -> Outcome {
    let (query, limit) = (Query { text, is_regex: regex }, if limit == 0 { usize::MAX } else { limit });
    let finder = Matcher::new(&query).and_then(Finder::new).map_err(|error| usage(&error.to_string()))?;
    let mut is_whole = true;
    let mut fall_short = |why: String| {
        say(why);
        is_whole = false;
    };
    let sessions = conversations::sessions(daemon).unwrap_or_else(|error| {
        fall_short(format!("searching only conversations, not sessions' history: {error:#}"));
        Vec::new()
    });
    let files = transcripts(&sessions)?;

    // One more than is shown tells that there are more.
    let (found, (history, more_history)) = std::thread::scope(|scope| {
        let found = scope.spawn(|| search(&files, &finder, limit.saturating_add(1)));
        let history = search_history(daemon, &sessions, &query, limit, &mut fall_short);
        (found.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), history)
    });
    for (&file, error) in &found.failures {
        fall_short(format!("cannot read {}: {error}", printable(&files[file].path.to_string_lossy())));
    }

    // Neither kind of hit crowds out the other.
    let from_history = history.len().min((limit / 2).max(limit.saturating_sub(found.hits.len())));
    let from_files = found.hits.len().min(limit - from_history);
    let owners: HashMap<&str, &Session> = sessions
        .iter()
        .flat_map(|session| conversations::of(session).iter().map(move |it| (&*it.id, session)))
        .collect();
    let said = found.hits[found.hits.len() - from_files..].iter();
    let rows = said.map(|(file, hit)| Row::said(file, hit, owners.get(&*file.conversation).copied())).chain(
        history[history.len() - from_history..].iter().map(|(session, hit)| Row::printed(session, hit)),
    );
    write(rows, json)?;

    let (shown, total) = (from_files + from_history, found.hits.len() + history.len());
    if shown < total || more_history && shown == limit {
        say(format_args!("these are the newest {shown} hits; --limit shows more"));
    } else if more_history {
        say("a session's history has more hits than deckd gives; `fm logs` prints all of it");
    } else if total == 0 && !json {
        say(format_args!("found no \"{}\"", printable(&query.text)));
    }
    Ok(if is_whole { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Those in Claude's folder, those of sessions that use another, and their subagents'.
fn transcripts(sessions: &[Session]) -> anyhow::Result<Vec<Transcript>> {
    let mut files = conversations::all()?;
    let mut known: HashSet<String> = files.iter().map(|file| file.conversation.clone()).collect();
    let elsewhere = sessions.iter().flat_map(conversations::of).filter(|it| known.insert(it.id.clone()));
    files.extend(elsewhere.filter_map(|it| Transcript::at((&it.transcript).into())));
    let subagents: Vec<Transcript> = files.iter().flat_map(Transcript::subagents).collect();
    files.extend(subagents);
    Ok(files)
}

/// The hits of the sessions that ran last, oldest first, and whether there are more.
fn search_history<'a>(
    daemon: &Daemon,
    sessions: &'a [Session],
    query: &Query,
    limit: usize,
    fall_short: &mut impl FnMut(String),
) -> (Vec<(&'a Session, LineHit)>, bool) {
    let mut sessions: Vec<&Session> = sessions.iter().filter(|it| it.kind != Kind::Observed).collect();
    sessions.sort_by_key(|session| session.ended_at.unwrap_or(Timestamp::MAX));
    let (mut found, mut any_more) = (Vec::new(), false);
    for session in sessions.into_iter().rev() {
        let limit = limit.saturating_sub(found.len());
        if limit == 0 && any_more {
            break;
        }
        let request = Request::Search { session: session.id.to_string(), query: query.clone(), limit };
        let error = match daemon.ask(request) {
            Ok(Response::Hits { hits, more }) => {
                found.extend(hits.into_iter().rev().map(|hit| (session, hit)));
                any_more |= more;
                continue;
            }
            Ok(_) => unexpected(),
            Err(error) => error,
        };
        fall_short(format!("cannot search the history of {}: {error:#}", session.name));
        // Trouble with the connection would only repeat itself.
        if error.is::<protocol::client::Error>() {
            break;
        }
    }
    found.reverse();
    (found, any_more)
}

fn write<'a>(rows: impl Iterator<Item = Row<'a>>, json: bool) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    if json {
        serde::Serializer::collect_seq(&mut crate::json::serializer(&mut out), rows)?;
        writeln!(out)?;
        return out.flush();
    }
    let (home, mut last_place) = (std::env::home_dir(), None);
    for row in rows {
        let place = (row.session, row.conversation, row.subagent);
        match last_place.replace(place) {
            Some(last) if last == place => {}
            last => {
                let folder = table::folder(row.cwd.unwrap_or_default(), home.as_deref());
                let heading = printable(format!("{}  {folder}", row.place()).trim_end());
                writeln!(out, "{}{heading}", if last.is_some() { "\n" } else { "" })?;
            }
        }
        let snippet = printable(&row.snippet.replace('\t', " "));
        match row.line {
            Some(line) => writeln!(out, "  line {line}: {snippet}")?,
            None => writeln!(
                out,
                "  {}  {}: {snippet}",
                local_time(row.at),
                printable(row.tool.unwrap_or(row.who))
            )?,
        }
    }
    out.flush()
}

impl<'a> Row<'a> {
    fn said(file: &'a Transcript, hit: &'a Hit, session: Option<&'a Session>) -> Row<'a> {
        Row {
            session: session.map(|it| it.id),
            name: session.map(|it| &*it.name),
            conversation: Some(&file.conversation),
            subagent: file.subagent.as_deref(),
            cwd: hit.cwd.as_deref(),
            at: hit.at,
            who: hit.speaker.word(),
            tool: hit.tool.as_deref(),
            line: None,
            snippet: &hit.snippet,
        }
    }

    fn printed(session: &'a Session, hit: &'a LineHit) -> Row<'a> {
        Row {
            session: Some(session.id),
            name: Some(&session.name),
            conversation: None,
            subagent: None,
            cwd: Some(&session.cwd),
            at: Some(session.started_at),
            who: "history",
            tool: None,
            line: Some(hit.line),
            snippet: &hit.snippet,
        }
    }

    fn place(&self) -> String {
        let part = match self.conversation {
            Some(id) => format!("conversation {}", short(id)),
            None => format!("history since {}", local_time(self.at)),
        };
        let subagent = self.subagent.map(|id| format!("subagent {}", short(id)));
        self.name.map(String::from).into_iter().chain([part]).chain(subagent).collect::<Vec<_>>().join(", ")
    }
}
