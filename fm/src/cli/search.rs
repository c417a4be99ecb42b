use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use claude::transcript::{Finder, Hit};
use fleet::search::{LineHit, Matcher, Query};
use fleet::text::printable;
use fleet::{Kind, Session, SessionId};
use jiff::Timestamp;
use protocol::{Paths, Request, Response};
use serde::{Deserialize, Serialize};

use crate::conversations::search::search;
use crate::conversations::{self, Transcript, local_time, short};
use crate::daemon::{Daemon, unexpected};
use crate::failure::{Outcome, say, usage};
use crate::progress::slow;
use crate::remote::{self, Asked};
use crate::table;

/// Sessions whose history deckd renders at one time.
const MAX_AT_ONCE: usize = 8;

/// How long a host's search is waited for.
const PATIENCE: Duration = Duration::from_secs(5);

/// Find text in every conversation and in every session's history, on this machine and every host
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
#[derive(Serialize, Deserialize)]
struct Row<'a> {
    host: Cow<'a, str>,
    session: Option<SessionId>,
    name: Option<Cow<'a, str>>,
    conversation: Option<Cow<'a, str>>,
    subagent: Option<Cow<'a, str>>,
    cwd: Option<Cow<'a, str>>,
    /// History has no times, so there it is the session's start.
    at: Option<Timestamp>,
    who: Cow<'a, str>,
    tool: Option<Cow<'a, str>>,
    line: Option<u64>,
    snippet: Cow<'a, str>,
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
    // After that, which starts the deckd that knows the hosts.
    let asked =
        Asked::new(&daemon.paths, &remote::hosts(&daemon.paths, false).unwrap_or_default(), PATIENCE, {
            let query = query.clone();
            move |paths, host| search_host(paths, host, &query, limit)
        });
    let files = transcripts(&sessions)?;

    // One more than is shown tells that there are more.
    let (found, (history, more_history)) = slow(format!("searching {} conversations", files.len()), || {
        std::thread::scope(|scope| {
            let found = scope.spawn(|| search(&files, &finder, limit.saturating_add(1)));
            let history = search_history(daemon, &sessions, &query, limit, &mut fall_short);
            (found.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), history)
        })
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
    let theirs: Vec<Row> = asked.answers("is left out").into_iter().flat_map(|it| it.1).collect();
    let total = found.hits.len() + history.len() + theirs.len();
    let rows = newest(rows.chain(theirs).collect(), limit);
    let shown = rows.len();
    write(rows.into_iter(), json)?;

    if shown < total || more_history && shown == limit {
        say(format_args!("these are the newest {shown} hits; --limit shows more"));
    } else if more_history {
        say("a session's history has more hits than deckd gives; `fm logs` prints all of it");
    } else if total == 0 && !json {
        say(format_args!("found no \"{}\"", printable(&query.text)));
    }
    Ok(if is_whole { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn search_host(paths: &Paths, host: &str, query: &Query, limit: usize) -> anyhow::Result<Vec<Row<'static>>> {
    let limit = format!("--limit={limit}");
    let regex = if query.is_regex { &["--regex"][..] } else { &[] };
    let words = [&["search", "--json", &limit], regex, &["--", &query.text]].concat();
    let rows: Vec<Row> =
        serde_json::from_str(&remote::capture(paths, host, &words)?).ok().context("it gave no hits")?;
    Ok(rows.into_iter().map(|it| Row { host: host.to_owned().into(), ..it }).collect())
}

/// In the order that they have.
fn newest(rows: Vec<Row>, limit: usize) -> Vec<Row> {
    let mut rows = Vec::from_iter(rows.into_iter().enumerate());
    if rows.len() > limit {
        rows.sort_by_key(|(index, it)| std::cmp::Reverse((it.at, *index)));
        rows.truncate(limit);
        rows.sort_by_key(|it| it.0);
    }
    rows.into_iter().map(|it| it.1).collect()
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
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_AT_ONCE);
    // Rounds grow, so that a common word ends it early and a rare one keeps every core at work.
    let mut round = threads;
    'rounds: while !sessions.is_empty() && (found.len() < limit || !any_more) {
        let newest = sessions.split_off(sessions.len().saturating_sub(round));
        let ask = |&(place, session): &(usize, &'a Session)| {
            let (id, limit) = (session.id.to_string(), limit - found.len());
            (place, session, daemon.ask(Request::Search { session: id, query: query.clone(), limit }))
        };
        let mut answers =
            repo::crew::share(&Vec::from_iter(newest.into_iter().rev().enumerate()), threads, ask);
        answers.sort_by_key(|it| it.0);
        for (_, session, answer) in answers {
            let error = match answer {
                Ok(Response::Hits { hits, more }) => {
                    let room = limit - found.len();
                    any_more |= more || hits.len() > room;
                    found.extend(hits.into_iter().rev().take(room).map(|hit| (session, hit)));
                    continue;
                }
                Ok(_) => unexpected(),
                Err(error) => error,
            };
            fall_short(format!("cannot search the history of {}: {error:#}", session.name));
            // Trouble with the connection would only repeat itself.
            if error.is::<protocol::client::Error>() {
                break 'rounds;
            }
        }
        round = (round + threads).min(16 * threads);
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
        let place = (row.host.clone(), row.session, row.conversation.clone(), row.subagent.clone());
        match last_place.replace(place.clone()) {
            Some(last) if last == place => {}
            last => {
                let home = home.as_deref().filter(|_| row.host == remote::here());
                let folder =
                    remote::qualified(&row.host, table::folder(row.cwd.as_deref().unwrap_or_default(), home));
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
                printable(row.tool.as_ref().unwrap_or(&row.who))
            )?,
        }
    }
    out.flush()
}

impl<'a> Row<'a> {
    fn said(file: &'a Transcript, hit: &'a Hit, session: Option<&'a Session>) -> Row<'a> {
        Row {
            host: remote::here().into(),
            session: session.map(|it| it.id),
            name: session.map(|it| Cow::from(&it.name)),
            conversation: Some(Cow::from(&file.conversation)),
            subagent: file.subagent.as_deref().map(Cow::from),
            cwd: hit.cwd.as_deref().map(Cow::from),
            at: hit.at,
            who: hit.speaker.word().into(),
            tool: hit.tool.as_deref().map(Cow::from),
            line: None,
            snippet: Cow::from(&hit.snippet),
        }
    }

    fn printed(session: &'a Session, hit: &'a LineHit) -> Row<'a> {
        Row {
            host: remote::here().into(),
            session: Some(session.id),
            name: Some(Cow::from(&session.name)),
            conversation: None,
            subagent: None,
            cwd: Some(Cow::from(&session.cwd)),
            at: Some(session.started_at),
            who: "history".into(),
            tool: None,
            line: Some(hit.line),
            snippet: Cow::from(&hit.snippet),
        }
    }

    fn place(&self) -> String {
        let part = match &self.conversation {
            Some(id) => format!("conversation {}", short(id)),
            None => format!("history since {}", local_time(self.at)),
        };
        let subagent = self.subagent.as_ref().map(|id| format!("subagent {}", short(id)));
        self.name
            .as_deref()
            .map(String::from)
            .into_iter()
            .chain([part])
            .chain(subagent)
            .collect::<Vec<_>>()
            .join(", ")
    }
}
