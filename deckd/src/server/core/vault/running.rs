//! Running a gated command once. Its confirmation is committed first, and a new server only ever finds out what
//! became of it.

use std::sync::LazyLock;

use anyhow::ensure;
use fleet::audit::{By, Row};
use fleet::request::RequestId;
use fleet::text::shorten;
use fleet::tier::Tier;
use fleet::vault::{Gated, Outcome, Secret, words};
use fleet::{Kind, Recipe, Session, SessionId, names};
use jiff::{SignedDuration, Timestamp};
use protocol::vault::job::{Job, Masked, Ticket};
use terminal::Size;

use super::gated::Run;
use crate::server::core::Core;
use crate::server::{history, tree};

/// How long a request waits. The variable is for tests.
static EXPIRY: LazyLock<SignedDuration> = LazyLock::new(|| {
    let set = std::env::var("FM_GATED_EXPIRY_MS").ok().and_then(|it| it.parse::<u32>().ok());
    set.map_or(SignedDuration::from_hours(24), |it| SignedDuration::from_millis(it.into()))
});
/// `fm gated` keeps the time limit. deckd steps in this much later, in case that process is stuck.
const BACKSTOP: SignedDuration = SignedDuration::from_secs(30);
/// For finding a session's processes by their environment alone.
const NO_PID: u32 = u32::MAX;

impl Core {
    pub(super) fn confirm_run(&mut self, id: RequestId) {
        let session = self.free_id();
        let Some(run) = self.vault.runs.get_mut(&id).filter(|it| it.session.is_none()) else { return };
        run.session = Some(session);
        self.save_run(id);
        self.vault.busy.insert(id);
        self.after_commit(move |core, stored| {
            core.vault.busy.remove(&id);
            let stored = stored.map_err(|why| anyhow::anyhow!("its confirmation could not be stored: {why}"));
            if let Err(why) = stored.and_then(|()| core.start_run(id, session)) {
                core.note_stop(session, Outcome::NotRun(format!("{why:#}")));
            }
        });
    }

    fn start_run(&mut self, id: RequestId, session: SessionId) -> anyhow::Result<()> {
        let Some(Run { gated, mut launch, stamp, .. }) = self.vault.runs.get(&id).cloned() else {
            return Ok(());
        };
        let (secrets, command) = (self.secrets_to_mask(&gated)?, shorten(&gated.command(), 300));
        let (Gated { project, program, cwd, seconds, argv, .. }, state) =
            (gated, self.shared.paths.state.clone());
        let name = names::default_name("gated", self.present.values().chain(self.ended.highest_numbered()));
        let record = Session {
            repo: repo::name(&project),
            cwd: cwd.to_string_lossy().into_owned(),
            command,
            gated: Some(id),
            ..Session::new(session, name, Kind::Program, Timestamp::now())
        };
        Ticket::of(&state, session).issue()?;
        let job = Job { state, session, program, stamp, cwd, seconds, argv, secrets }.to_args()?;
        launch.program = self.shared.paths.fm().into();
        launch.args = ["fm".to_owned(), "gated".to_owned()].into_iter().chain(job).map(Into::into).collect();
        self.present.insert(session, record);
        let recipe = Recipe { launch, command_words: 1, size: Size::DEFAULT };
        self.spawn(session, recipe).inspect_err(|_| drop(self.present.remove(&session)))
    }

    /// All that the project has, as a command can print a file that it was not given.
    fn secrets_to_mask(&self, gated: &Gated) -> anyhow::Result<Vec<Masked>> {
        for passed in &gated.secrets {
            let is_there =
                self.secrets_of(&gated.project).any(|it| it.key == passed.key && it.sink == passed.sink);
            ensure!(is_there, "the secret {} has been removed", passed.key);
        }
        let masked = |Secret { key, sink, .. }: &Secret| {
            let names =
                gated.secrets.iter().filter(|it| it.sink == *sink).map(|it| it.name.clone()).collect();
            Masked { key: key.clone(), sink: sink.clone(), names }
        };
        Ok(self.secrets_of(&gated.project).map(masked).collect())
    }

    /// For any session that deckd ends or cannot start.
    pub(in crate::server::core) fn note_stop(&mut self, session: SessionId, why: Outcome) {
        let run = self.vault.runs.values_mut().find(|it| it.session == Some(session) && it.stopped.is_none());
        if let Some(run) = run {
            run.stopped = Some(why);
            let id = run.id;
            self.save_run(id);
        }
    }

    /// After each event. Returns when to look again unprompted.
    pub(in crate::server::core) fn settle_vault(&mut self, now: Timestamp) -> Option<Timestamp> {
        let ids: Vec<_> =
            self.vault.runs.keys().copied().filter(|id| !self.vault.busy.contains(id)).collect();
        ids.into_iter().filter_map(|id| self.follow_run(id, now)).min()
    }

    fn follow_run(&mut self, id: RequestId, now: Timestamp) -> Option<Timestamp> {
        let run = self.vault.runs.get(&id)?;
        let limit = SignedDuration::from_secs(run.gated.seconds.into());
        let due = match run.session.map(|session| (session, self.present.get(&session))) {
            None => self.inbox.request(id).ok()?.opened_at + *EXPIRY,
            Some((_, Some(record))) => record.started_at + limit + BACKSTOP,
            Some((session, None)) => {
                self.read_outcome(id, session);
                return None;
            }
        };
        match run.session {
            _ if now < due => return Some(due),
            None => self.expire(id, "it was not answered within a day"),
            Some(session) => {
                self.note_stop(session, Outcome::TimedOut);
                self.end_process(session);
            }
        }
        None
    }

    fn read_outcome(&mut self, id: RequestId, session: SessionId) {
        self.vault.busy.insert(id);
        let ticket = Ticket::of(&self.shared.paths.state, session);
        let has_status = self.record(session).is_some_and(|it| it.exit_code.is_some_and(|code| code < 128));
        let tail = self.record(session).map(|_| self.tail_of(session));
        let read = move || {
            // `fm gated` may have been killed before it could end the rest, or have outlived its terminal.
            if ticket.settle().is_some() && !has_status {
                tree::end(&[(session, NO_PID)]);
            }
            Ok((ticket.settle(), tail.map(|tail| tail()).unwrap_or_default()))
        };
        self.on_thread(read, move |core, read| {
            let (reported, tail) = read.unwrap_or((Some(Outcome::Unknown), String::new()));
            core.finish_run(id, session, reported, &tail);
        });
    }

    fn finish_run(&mut self, id: RequestId, session: SessionId, reported: Option<Outcome>, tail: &str) {
        self.vault.busy.remove(&id);
        let Some(Run { gated, stopped, .. }) = self.vault.runs.remove(&id) else { return };
        let outcome = Outcome::judge(reported, stopped);
        let mut row = Row::new(Timestamp::now(), outcome.action(), By::Deckd, &gated.command());
        (row.request, row.session, row.repo) = (Some(id), Some(session), repo::name(&gated.project));
        (row.kind, row.tier) = (Some("gated".into()), Some(Tier::Destructive));
        self.audit(row.saying(&outcome.words()));
        self.wake_for_request(&gated.project, id, words::ended(id, &gated, &outcome, tail));
        self.save_run(id);
        self.shared.archive.send(history::Job::Discard(Ticket::of(&self.shared.paths.state, session).report));
    }
}
