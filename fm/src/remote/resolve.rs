//! Finding the host of an id that names none.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::bail;
use fleet::host::LOCAL;
use fleet::request::RequestId;
use fleet::team::TaskId;
use fleet::text::{one_line, printable};
use fleet::whereabouts::{self, Sightings};
use jiff::{SignedDuration, Timestamp};
use protocol::hosts::Known;
use protocol::{Paths, Request, Response, files};

use crate::daemon::Daemon;

/// For how long a request may be what the person has in mind.
const LATELY: SignedDuration = SignedDuration::from_hours(12);
const MAX_LISTED: usize = 4096;
const MAX_CANDIDATES: usize = 10;

/// The requests that `fm inbox` has shown lately, oldest first.
pub struct Listings {
    file: PathBuf,
    shown: Vec<(String, RequestId, Timestamp)>,
}

impl Listings {
    pub fn read(paths: &Paths) -> Listings {
        let file = paths.state.join("listed-requests.json");
        let bytes = files::read(&file, 1).ok().flatten().unwrap_or_default();
        let mut shown: Vec<(_, _, Timestamp)> = serde_json::from_slice(&bytes).unwrap_or_default();
        shown.retain(|it| Timestamp::now().duration_since(it.2) < LATELY);
        Listings { file, shown }
    }

    pub fn hosts(&self, id: RequestId) -> impl Iterator<Item = &str> {
        self.shown.iter().filter(move |it| it.1 == id).map(|it| &*it.0)
    }

    /// Writes only if there is something new. If that fails, more bare ids are refused.
    pub fn add<'a>(&mut self, requests: impl Iterator<Item = (&'a str, RequestId)>) {
        let now = Timestamp::now();
        let is_fresh = |at: Timestamp| now.duration_since(at) < LATELY / 2;
        let fresh: BTreeSet<_> =
            self.shown.iter().filter(|it| is_fresh(it.2)).map(|it| (&*it.0, it.1)).collect();
        let new: Vec<_> =
            requests.filter(|it| !fresh.contains(it)).map(|(host, id)| (host.to_owned(), id, now)).collect();
        if !new.is_empty() {
            self.shown.extend(new);
            self.shown.drain(..self.shown.len().saturating_sub(MAX_LISTED));
            let _ = files::replace(&self.file, &serde_json::to_vec(&self.shown).unwrap_or_default());
        }
    }
}

pub fn request(daemon: &Daemon, hosts: &[Known], id: RequestId) -> anyhow::Result<String> {
    let listings = Listings::read(&daemon.paths);
    let has_it = |it: &&Known| it.inbox.iter().any(|it| it.request.id == id);
    let mut seen = Sightings {
        open: hosts.iter().filter(has_it).map(|it| &*it.host.name).collect(),
        listed: listings
            .hosts(id)
            .filter(|name| *name == LOCAL || hosts.iter().any(|it| it.host.name == *name))
            .collect(),
        has_closed_here: false,
    };
    if seen.open.iter().chain(&seen.listed).all(|it| *it == LOCAL) {
        return Ok(LOCAL.to_owned());
    }
    // In this order, so that one that closes just now is in either.
    seen.open.extend(daemon.inbox(None)?.iter().any(|it| it.request.id == id).then_some(LOCAL));
    let since = Timestamp::now().checked_sub(LATELY).ok();
    let audit = daemon.ask(Request::Audit { repo: None, since, before: None, limit: MAX_LISTED })?;
    seen.has_closed_here =
        !matches!(audit, Response::Audit(rows) if rows.iter().all(|it| it.request != Some(id)));
    seen.host(hosts.len()).map(String::from).or_else(|places| {
        let line = |host: &&str| {
            format!("\n  {host}:{id}  {}", if seen.open.contains(host) { "open" } else { "closed" })
        };
        let lines: String = places.iter().map(line).collect();
        bail!("{id} is ambiguous, as each machine numbers its own requests; give it with its host:{lines}")
    })
}

/// The host, and what to call the session there.
pub fn session(daemon: &Daemon, hosts: &[Known], wanted: &str) -> anyhow::Result<(String, String)> {
    let theirs = || hosts.iter().flat_map(|it| it.sessions.iter().map(|row| (&*it.host.name, &row.session)));
    let here = (LOCAL.to_owned(), wanted.to_owned());
    if let Some(placed) = of_task(daemon, wanted) {
        return Ok(placed);
    } else if whereabouts::sessions(wanted, theirs()).is_empty() {
        return Ok(here);
    }
    let mut ours = daemon.list(false)?;
    // It finds one that has ended, too.
    let described = daemon.describe(wanted).ok();
    ours.extend(described.filter(|it| ours.iter().all(|other| other.session.id != it.session.id)));
    let found = whereabouts::sessions(wanted, ours.iter().map(|it| (LOCAL, &it.session)).chain(theirs()));
    match found[..] {
        _ if found.iter().all(|it| it.0 == LOCAL) => Ok(here),
        [(host, session)] => Ok((host.to_owned(), session.id.to_string())),
        _ => {
            let line = |(host, it): &(&str, &fleet::Session)| {
                format!(
                    "\n  {host}:{}  {}  {}  {}",
                    it.id,
                    one_line(&it.name),
                    it.state.word(),
                    one_line(&it.cwd)
                )
            };
            let lines: String = found.iter().take(MAX_CANDIDATES).map(line).collect();
            bail!("\"{}\" is ambiguous; give one of these sessions with its host:{lines}", printable(wanted))
        }
    }
}

/// Where the session is, if `wanted` is one of this machine's tasks.
pub fn of_task(daemon: &Daemon, wanted: &str) -> Option<(String, String)> {
    let task = daemon.task(TaskId::spelled(wanted)?).ok()?;
    let is_a_name = daemon.list(false).ok()?.iter().any(|it| it.session.name == wanted);
    let placed = task.host.zip(task.session.map(|it| it.to_string())).filter(|_| !is_a_name);
    Some(placed.unwrap_or((LOCAL.to_owned(), wanted.to_owned())))
}
