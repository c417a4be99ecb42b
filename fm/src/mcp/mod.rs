//! `fm mcp`: the bridge between an MCP client's standard streams and deckd, which does the serving.
//!
//! Every agent runs one, so it is one thread in one `poll`. It connects only when it has something to ask.

mod ledger;

use std::io::{self, BufRead, Write};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};

use anyhow::{anyhow, ensure};
use protocol::client::{self, Connection};
use protocol::frame;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use serde_json::Value;

use self::ledger::{INVALID, Ledger, NOT_JSON, error};
use crate::daemon::{Daemon, Tries};
use crate::failure::print;

/// Several times the largest call that a tool's limits allow, however it is escaped.
pub const MAX_INPUT_MB: usize = 4;
/// Far above what a tool takes, and below what deckd can read once it is wrapped in a request.
const MAX_DEPTH: usize = 64;
/// How long answers are waited for after the input has ended.
const LAST_PATIENCE: Duration = Duration::from_secs(2);

struct Bridge<'a> {
    daemon: &'a Daemon,
    ledger: Ledger,
    /// With when it was made.
    link: Option<(Connection, Instant)>,
    tries: Tries,
    /// The line so far, or `None` in the rest of one that was too long.
    line: Option<Vec<u8>>,
}

pub fn run(daemon: &Daemon) -> io::Result<()> {
    let mut bridge = Bridge {
        daemon,
        ledger: Ledger::default(),
        link: None,
        tries: Tries::default(),
        line: Some(Vec::new()),
    };
    let (mut input, output, mut deadline) = (io::stdin().lock(), io::stdout(), None::<Instant>);
    while deadline.is_none_or(|at| bridge.ledger.is_waiting() && Instant::now() < at) {
        // The output is watched only for its reader going away.
        let watched = [
            Some((output.as_fd(), PollFlags::empty())),
            deadline.is_none().then(|| (input.as_fd(), PollFlags::IN)),
            bridge.link.as_ref().map(|link| (link.0.stream.as_fd(), PollFlags::IN)),
        ];
        let [is_deserted, has_input, has_answer] = wait(watched, deadline)?;
        if is_deserted {
            break;
        }
        // First, so that a new request does not go to a server that has gone.
        if has_answer {
            bridge.read_answers()?;
        }
        if has_input && !bridge.read_requests(&mut input)? {
            deadline = Some(Instant::now() + LAST_PATIENCE);
        }
    }
    Ok(())
}

/// Which of these are ready.
fn wait<const N: usize>(
    watched: [Option<(std::os::fd::BorrowedFd, PollFlags)>; N],
    deadline: Option<Instant>,
) -> io::Result<[bool; N]> {
    let mut fds: Vec<_> = watched.iter().flatten().map(|(fd, flags)| PollFd::new(fd, *flags)).collect();
    let left = deadline.and_then(|at| Timespec::try_from(at.saturating_duration_since(Instant::now())).ok());
    rustix::io::retry_on_intr(|| poll(&mut fds, left.as_ref()))?;
    let mut ready = fds.iter().map(|fd| !fd.revents().is_empty());
    Ok(watched.map(|it| it.is_some() && ready.next() == Some(true)))
}

fn reply(message: &Value) -> io::Result<()> {
    print(format!("{message}\n"))
}

impl Bridge<'_> {
    /// Reads once, and returns whether there may be more.
    fn read_requests(&mut self, input: &mut impl BufRead) -> io::Result<bool> {
        let bytes = input.fill_buf()?;
        let count = bytes.len();
        // The last line needs no line end.
        for piece in (if count == 0 { b"\n" } else { bytes }).split_inclusive(|&byte| byte == b'\n') {
            self.line.iter_mut().for_each(|line| line.extend_from_slice(piece));
            if self.line.take_if(|line| line.len() > MAX_INPUT_MB << 20).is_some() {
                let why = format!("a line is over the limit of {MAX_INPUT_MB} MB; send less in one call");
                reply(&error(Value::Null, INVALID, &why))?;
            }
            if piece.ends_with(b"\n")
                && let Some(line) = self.line.replace(Vec::new())
                && !line.trim_ascii().is_empty()
            {
                self.pass_on(&line)?;
            }
        }
        input.consume(count);
        Ok(count > 0)
    }

    fn pass_on(&mut self, line: &[u8]) -> io::Result<()> {
        let message = parse(line)
            .map_err(|why| error(Value::Null, NOT_JSON, &format!("cannot read this line as JSON: {why}")));
        match (message.and_then(|message| self.ledger.take(message, fastrand::u64(..))), &self.link) {
            (Err(refusal), _) => reply(&refusal),
            (Ok(frames), Some((connection, _))) => {
                send(connection, &frames);
                Ok(())
            }
            (Ok(_), None) => self.connect(true),
        }
    }

    fn read_answers(&mut self) -> io::Result<()> {
        let Some((connection, since)) = &mut self.link else { return Ok(()) };
        let is_lost = connection.frames.fill(&connection.stream).is_err();
        while let Some((_, payload)) = connection.frames.take()? {
            if let Some(answer) = self.ledger.settle(frame::json(payload)?) {
                self.tries = Tries::default();
                reply(&answer)?;
                if answer["result"]["tools"].is_array()
                    && let Some(id) =
                        std::env::var(protocol::SESSION_VARIABLE).ok().and_then(|id| id.parse().ok())
                {
                    protocol::loading::end_soon(&self.daemon.paths, id);
                }
            }
        }
        if !is_lost {
            return Ok(());
        }
        let (may_retry, mismatch) = (self.tries.note(*since), connection.welcome.mismatch());
        self.link = None;
        match may_retry {
            true => self.connect(false),
            false => self.give_up(&mismatch.map_or(self.daemon.keeps_dying(), |why| anyhow!(why))),
        }
    }

    /// A deckd that went away under a call was stopped on purpose, so only a new request `may_start` one.
    fn connect(&mut self, may_start: bool) -> io::Result<()> {
        if !self.ledger.is_waiting() {
            return Ok(());
        }
        let paths = &self.daemon.paths;
        // deckd knows where an agent is.
        let origin = if deckd::is_marked(paths) { None } else { self.daemon.origin() };
        let open = || Connection::mcp(paths, origin.clone());
        let connection = match open() {
            Err(client::Error::NotRunning) if may_start => self.daemon.start().and_then(|()| Ok(open()?)),
            other => other.map_err(Into::into),
        };
        match connection {
            Ok(connection) => {
                send(&connection, &self.ledger.replay());
                self.link = Some((connection, Instant::now()));
                Ok(())
            }
            Err(why) => self.give_up(&why),
        }
    }

    fn give_up(&mut self, why: &anyhow::Error) -> io::Result<()> {
        self.tries = Tries::default();
        self.ledger.give_up(&format!("{why:#}")).iter().try_for_each(reply)
    }
}

/// A failure shows as the end of the connection, after the answers that are already on their way.
fn send(connection: &Connection, frames: &[u8]) {
    if (&connection.stream).write_all(frames).is_err() {
        let _ = connection.stream.shutdown(std::net::Shutdown::Both);
    }
}

/// JSON as a client or an editor wrote it, with or without a byte order mark.
pub fn parse(bytes: &[u8]) -> anyhow::Result<Value> {
    let value = serde_json::from_str(&fleet::text::decode(bytes).map_err(|_| anyhow!("it is not UTF-8"))?)?;
    ensure!(depth(&value) <= MAX_DEPTH, "it is nested more than {MAX_DEPTH} deep");
    Ok(value)
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
