//! Commands across hosts. `route` decides where a command runs before any does, `call` has a host's own fm run it, and
//! `serve` is that fm's side. The listings that cover all hosts get them from here.

mod call;
mod habits;
mod line;
mod resolve;
mod route;
pub mod serve;

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{OnceLock, mpsc};
use std::time::{Duration, Instant};

use anyhow::bail;
use fleet::host::safe;
use fleet::host::{Host, LOCAL, Reach};
use fleet::text::one_line;
use jiff::Timestamp;
use protocol::call::Caller;
use protocol::client::Connection;
use protocol::hosts::{Ask, Known};
use protocol::{Listed, Paths, Request, Response};

pub use self::call::{Remote, capture};
pub use self::line::{HOST as HOST_OPTION, host_option};
pub use self::resolve::Listings;
pub use self::route::{BARE_IS_LOCAL, route};
use crate::daemon::{Daemon, unexpected};
use crate::failure::say;
pub use fleet::host::safe::message as words_of;

/// How long a listing waits for a live host.
pub const PATIENCE: Duration = Duration::from_secs(3);

static CALLER: OnceLock<Caller> = OnceLock::new();
/// `--host local` was given.
static STAYS_HERE: AtomicBool = AtomicBool::new(false);

/// The machine that this command is run for, if that is another.
pub fn caller() -> Option<&'static Caller> {
    CALLER.get()
}

/// What the person calls this machine.
pub fn here() -> &'static str {
    caller().map_or(LOCAL, |it| &it.host)
}

/// One of this machine's ids, as the person would give it.
pub fn own(id: impl std::fmt::Display) -> String {
    qualified(here(), id)
}

/// `box:S`, and on the person's own machine `S`.
pub fn qualified(host: &str, id: impl std::fmt::Display) -> String {
    if host == LOCAL { id.to_string() } else { format!("{host}:{id}") }
}

pub fn prints_to_terminal() -> bool {
    caller().map_or_else(|| io::stdout().is_terminal(), |it| it.prints_to_terminal)
}

/// Whether this command covers other hosts. An agent's never does.
fn fans_out(paths: &Paths) -> bool {
    caller().is_none()
        && !STAYS_HERE.load(Ordering::Relaxed)
        && paths.has_hosts().exists()
        && !deckd::is_marked(paths)
}

/// What is known of the hosts that this command covers. It waits for none of them, and starts no deckd.
pub fn hosts(paths: &Paths, with_rows: bool) -> anyhow::Result<Vec<Known>> {
    if fans_out(paths) { known(paths, with_rows) } else { Ok(Vec::new()) }
}

fn known(paths: &Paths, with_rows: bool) -> anyhow::Result<Vec<Known>> {
    let daemon = Daemon::quiet(paths.clone());
    let Response::Hosts(known) = daemon.ask(Request::Hosts(Ask::List { with_rows }))? else {
        return Err(unexpected());
    };
    Ok(known)
}

/// Why each of the hosts that cannot be used cannot.
pub fn troubles(paths: &Paths) -> Vec<String> {
    hosts(paths, false).unwrap_or_default().iter().filter_map(|it| it.host.trouble()).collect()
}

/// Whether our deckd has heard from it lately.
pub fn is_live(paths: &Paths, host: &str) -> bool {
    known(paths, false).is_ok_and(|all| all.iter().any(|it| it.host.name == host && it.host.is_live()))
}

/// `box`, or `box (stale 5m)`.
pub fn label(name: &str, stale_since: Option<Timestamp>, now: Timestamp) -> String {
    stale_since.map_or(name.to_owned(), |at| format!("{name} (stale {})", crate::table::age(at, now)))
}

/// A host's deckd's first response. A refusal is an error.
pub fn converse(paths: &Paths, host: &str, request: &Request) -> anyhow::Result<(Response, Connection)> {
    let mut connection = Connection::request_at(paths, Some(host), request)?;
    match connection.receive() {
        Ok(Response::Refused(why)) => bail!("{host}: {}", safe::message(host, &why)),
        Ok(response) => Ok((response, connection)),
        Err(_) => bail!("the link to {host} broke; `fm host ls` shows how it stands"),
    }
}

/// A host's answer, or why it was not asked.
type Coming<T> = Result<mpsc::Receiver<anyhow::Result<T>>, String>;

/// Has a thread ask each host, while this one does its own part. A deckd that has just started waits for its links.
pub struct Asked<T> {
    answers: Vec<(String, Coming<T>)>,
    deadline: Instant,
}

impl<T: Send + 'static> Asked<T> {
    pub fn new(
        paths: &Paths,
        hosts: &[Known],
        time: Duration,
        ask: impl Fn(&Paths, &str) -> anyhow::Result<T> + Clone + Send + 'static,
    ) -> Asked<T> {
        let start = |host: &Host| {
            let ((sender, answer), paths, name, ask) =
                (mpsc::channel(), paths.clone(), host.name.clone(), ask.clone());
            std::thread::spawn(move || sender.send(ask(&paths, &name)).is_ok());
            answer
        };
        let answers = hosts.iter().map(|Known { host, .. }| {
            let trouble = host.trouble().filter(|_| host.reach != Reach::Connecting);
            (host.name.clone(), trouble.map_or_else(|| Ok(start(host)), Err))
        });
        Asked { answers: answers.collect(), deadline: Instant::now() + time }
    }

    /// Those that came in time. It names the other hosts, with what `follows` from that.
    pub fn answers(self, follows: &str) -> Vec<(String, T)> {
        let take = |(name, answer): (String, Coming<T>)| {
            let left = self.deadline.saturating_duration_since(Instant::now());
            let answer = answer.and_then(|it| match it.recv_timeout(left) {
                Ok(answer) => answer.map_err(|error| one_line(&format!("{error:#}"))),
                Err(_) => Err(format!("{name} did not answer in time")),
            });
            let answer = answer.inspect_err(|why| say(format_args!("{name} {follows}: {why}")));
            answer.ok().map(|it| (name, it))
        };
        self.answers.into_iter().filter_map(take).collect()
    }
}

/// Every session of each host, also those that ended long ago.
pub fn all_sessions(paths: &Paths, hosts: &[Known]) -> Asked<Vec<Listed>> {
    Asked::new(paths, hosts, PATIENCE, |paths, host| {
        match converse(paths, host, &Request::List { all: true })?.0 {
            Response::Sessions(sessions) => Ok(sessions),
            _ => bail!("its answer was not understood"),
        }
    })
}
