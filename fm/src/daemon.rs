//! How commands reach deckd.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, bail};
use fleet::Settings;
use fleet::caller::Privilege;
use fleet::request::RequestId;
use fleet::team::{OrderId, Task, TaskId};
use fleet::train::{Change, ChangeId};
use protocol::client::{self, Connection};
use protocol::team::{Origin, ToolCall};
use protocol::train::Act;
use protocol::{Listed, Paths, Request, Response, Waiting, settings_file};
use serde_json::Value;

use crate::failure::say;
use crate::team::Teams;
use crate::train::Train;

/// How many times in a row the server may die under one request.
pub const TRIES: usize = 20;

const UNSURE: &str = "deckd's server restarted just then; look whether this took effect before you repeat it";

/// Counts the connections that were lost under a request.
#[derive(Default)]
pub struct Tries(usize);

impl Tries {
    /// Notes the end of a connection that was made at `began`, and returns whether to try again. A long wait
    /// may see many restarts, but not one straight after another.
    pub fn note(&mut self, began: Instant) -> bool {
        self.0 = if began.elapsed() > Duration::from_secs(1) { 0 } else { self.0 + 1 };
        self.0 < TRIES
    }
}

pub struct Daemon {
    pub paths: Paths,
    pub settings: Settings,
    /// What is wrong with the settings file.
    pub mistake: Option<String>,
    /// Once it has been reached, a deckd that is gone was stopped on purpose.
    was_reached: AtomicBool,
}

impl Daemon {
    /// Finds deckd's folder and reads the settings. It does not connect yet.
    pub fn locate() -> anyhow::Result<Daemon> {
        Ok(Daemon::at(Paths::from_env()?))
    }

    pub fn at(paths: Paths) -> Daemon {
        let (settings, mistake) = settings_file::load(&paths);
        let mistake = mistake.map(|mistake| format!("{mistake} (using the last good settings)"));
        Daemon { paths, settings, mistake, was_reached: false.into() }
    }

    /// For asking on the way to a command. It reads no settings, and starts and says nothing by itself.
    pub fn quiet(paths: Paths) -> Daemon {
        Daemon { paths, settings: Settings::default(), mistake: None, was_reached: true.into() }
    }

    pub fn start(&self) -> anyhow::Result<()> {
        deckd::start(&self.paths).context("cannot start deckd")?.inspect(|warning| say(warning));
        Ok(())
    }

    /// Sends a request, first starting deckd unless the request only lists or attaches.
    pub fn open(&self, request: &Request) -> anyhow::Result<Connection> {
        let starts = request.handling().starts_deckd;
        let connection = match Connection::request(&self.paths, request) {
            Err(client::Error::NotRunning | client::Error::Io(..))
                if starts && !self.was_reached.load(Ordering::Relaxed) =>
            {
                self.start()?;
                Connection::request(&self.paths, request)?
            }
            connection => connection?,
        };
        // `fm status` shows these as part of its answer.
        if !matches!(request, Request::Status) && !self.was_reached.swap(true, Ordering::Relaxed) {
            connection.welcome.problems.iter().for_each(say);
            crate::outdated::notice(&self.paths).inspect(|notice| say(notice));
        }
        Ok(connection)
    }

    /// Sends a request and takes its first response. A refusal is an error.
    pub fn converse(&self, request: Request) -> anyhow::Result<(Response, Connection)> {
        self.converse_until(request, None)?.ok_or_else(unexpected)
    }

    /// As [`Daemon::ask`], with `None` if the time runs out first.
    pub fn ask_within(&self, request: Request, time: Option<Duration>) -> anyhow::Result<Option<Response>> {
        Ok(self
            .converse_until(request, time.map(|time| Instant::now() + time))?
            .map(|(response, _)| response))
    }

    fn converse_until(
        &self,
        mut request: Request,
        deadline: Option<Instant>,
    ) -> anyhow::Result<Option<(Response, Connection)>> {
        let (mut tries, mut may_try) = (Tries::default(), true);
        while may_try {
            let (mut connection, began) = (self.open(&request)?, Instant::now());
            // Always long enough for an answer that is ready.
            let left = deadline
                .map(|deadline| deadline.saturating_duration_since(began).max(Duration::from_millis(100)));
            protocol::socket::set_read_timeout(&connection.stream, left)?;
            let received = connection.receive();
            may_try = tries.note(began);
            match received {
                Err(error) if error.kind() == std::io::ErrorKind::WouldBlock => return Ok(None),
                Ok(Response::Refused(why)) => bail!(why),
                Ok(response) => return Ok(Some((response, connection))),
                Err(error) if !client::is_lost(&error) => bail!("cannot read deckd's answer: {error}"),
                Err(_) if !request.handling().can_repeat => bail!(UNSURE),
                Err(_) => {
                    if let Request::Start(start) = &mut request {
                        start.again = true;
                    }
                }
            }
        }
        Err(self.keeps_dying())
    }

    pub fn ask(&self, request: Request) -> anyhow::Result<Response> {
        Ok(self.converse(request)?.0)
    }

    /// Refuses an agent, before a command does by itself what only the person may. It starts no deckd, and
    /// works without one.
    pub fn ensure_person(&self, privilege: Privilege) -> anyhow::Result<()> {
        let asked = Connection::request(&self.paths, &Request::May(privilege));
        match asked.ok().and_then(|mut connection| connection.receive().ok()) {
            Some(Response::Refused(why)) => bail!(why),
            None if deckd::is_marked(&self.paths) => bail!(privilege.refusal(None)),
            _ => Ok(()),
        }
    }

    pub fn list(&self, all: bool) -> anyhow::Result<Vec<Listed>> {
        let Response::Sessions(sessions) = self.ask(Request::List { all })? else { return Err(unexpected()) };
        Ok(sessions)
    }

    pub fn inbox(&self, only: Option<RequestId>) -> anyhow::Result<Vec<Waiting>> {
        let Response::Inbox(waiting) = self.ask(Request::Inbox { only })? else { return Err(unexpected()) };
        Ok(waiting)
    }

    pub fn describe(&self, session: &str) -> anyhow::Result<Listed> {
        only_session(self.ask(Request::Describe { session: session.to_owned() })?)
    }

    /// The open orders, or all, or only this one, with their tasks.
    pub fn teams(&self, only: Option<OrderId>, all: bool) -> anyhow::Result<Teams> {
        let (mut teams, mut after) = (Teams::default(), None);
        loop {
            let Response::Team { orders, tasks, guests } = self.ask(Request::Team { only, all, after })?
            else {
                return Err(unexpected());
            };
            after = tasks.get(protocol::team::TASKS_IN_A_PAGE - 1).map(|it| it.id);
            teams.extend(orders, tasks);
            teams.guests = guests;
            if after.is_none() {
                return Ok(teams);
            }
        }
    }

    pub fn task(&self, id: TaskId) -> anyhow::Result<Task> {
        let Response::Task(task) = self.ask(Request::Task(id))? else { return Err(unexpected()) };
        Ok(*task)
    }

    /// The changes that have not ended, or all, or only this one.
    pub fn train(&self, only: Option<ChangeId>, all: bool) -> anyhow::Result<Train> {
        let train = train_in(self.ask(Request::Train { only, all })?)?;
        match only.filter(|id| !train.changes.contains_key(id)) {
            Some(id) => bail!("there is no change {id}; `fm train --all` lists them"),
            None => Ok(train),
        }
    }

    pub fn change(&self, id: ChangeId) -> anyhow::Result<Change> {
        self.train(Some(id), true)?.changes.remove(&id).ok_or_else(unexpected)
    }

    /// Those of one project, or of all.
    pub fn notes(&self, project: Option<std::path::PathBuf>) -> anyhow::Result<Vec<fleet::notes::Notes>> {
        let ask = Request::Notes(protocol::notes::Ask::List(project));
        let Response::Notes(notes) = self.ask(ask)? else { return Err(unexpected()) };
        Ok(notes)
    }

    /// From the current folder. The answer has the changes that it was about.
    pub fn steer(&self, act: Act) -> anyhow::Result<Train> {
        train_in(self.ask(Request::Steer { act, origin: self.origin().map(Box::new) })?)
    }

    /// Calls a tool from the current folder. A refusal is an error.
    pub fn tool(&self, name: &str, arguments: Value) -> anyhow::Result<Value> {
        // The key makes it safe to ask again if the server dies meanwhile.
        let call =
            ToolCall { name: name.to_owned(), arguments, key: fastrand::u64(..), origin: self.origin() };
        let Response::Tool(result) = self.ask(Request::Tool(call.into()))? else { return Err(unexpected()) };
        Ok(result)
    }

    /// The project of the current folder.
    pub fn origin(&self) -> Option<Origin> {
        crate::launch::origin(&self.settings, &std::env::current_dir().ok()?)
    }

    pub fn keeps_dying(&self) -> anyhow::Error {
        anyhow!("deckd's server keeps hanging up; see {}", self.paths.log().display())
    }
}

pub fn unexpected() -> anyhow::Error {
    anyhow!("deckd gave an answer that this fm did not expect; try `fm daemon restart`")
}

fn train_in(response: Response) -> anyhow::Result<Train> {
    let Response::Train { changes, lanes } = response else { return Err(unexpected()) };
    let mut train = Train::default();
    train.extend(changes, Some(lanes));
    Ok(train)
}

pub fn only_session(response: Response) -> anyhow::Result<Listed> {
    let Response::Sessions(mut sessions) = response else { return Err(unexpected()) };
    sessions.pop().ok_or_else(unexpected)
}
