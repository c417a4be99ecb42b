//! Starting a session's process.

use std::ffi::OsString;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, ensure};
use claude::args::Resumes;
use fleet::message::{self, Form};
use fleet::text::printable;
use fleet::vault::Outcome;
use fleet::{Kind, Recipe, Session, SessionId, State, names};
use jiff::Timestamp;
use protocol::{HOOKED_VARIABLE, Launch, OsText, Response, SESSION_VARIABLE, Start};
use terminal::Terminal;

use super::control::Phase;
use super::requests::Step;
use super::waiters::Until;
use super::{Core, Running};
use crate::link::Message;
use crate::log::log;
use crate::server::history::{Job, Journal, Source};
use crate::server::session::{Live, Pty};
use crate::server::wire::Wire;
use crate::server::{agent_link, hooking, outfitting};

/// Half of the PTYs that Linux allows a machine by default.
const MAX_SESSIONS: usize = 2000;

/// What is ready for a process that the keeper has been asked to start.
pub struct Starting {
    pty: Pty,
    journal: Journal,
    terminal: Terminal,
}

impl Core {
    pub(super) fn start(&mut self, start: Start, wire: &Rc<Wire>) -> anyhow::Result<Step> {
        let task = start.task.as_deref().map(message::clean).transpose()?;
        self.note_ssh_agent(start.launch.variable("SSH_AUTH_SOCK"));
        if let Some(fm) = start.fm.as_ref().filter(|_| start.kind == Kind::Claude) {
            crate::kept::ensure(&self.shared.paths, fm.as_path());
            self.reload_settings();
        }
        let earlier = self.present.values().chain(self.ended.values()).take_while(|_| start.again);
        let earlier =
            earlier.filter(|record| record.started_at == start.asked_at).map(|record| record.id).next();
        if let Some(id) = earlier.map_or_else(|| self.holder_of_conversation(&start), |id| Ok(Some(id)))? {
            if let Some(task) = task.filter(|_| earlier.is_none()) {
                self.send(id, &task, false, start.asked_at)?;
            }
            return match start.attach {
                Some(attach) => self.attach(id, attach, wire),
                None if earlier.is_some() => Ok(Response::Started(id).into()),
                None => self.resume(id).map(|()| Step::Wait(id, Until::Started(None))),
            };
        }

        let record = self.new_record(&start)?;
        let recipe = Recipe { launch: start.launch, command_words: start.command_words, size: start.size };
        Ok(Step::Wait(self.begin(record, recipe, task)?, Until::Started(start.attach)))
    }

    /// Starts a new session's first process. `task` is Claude Code's first prompt.
    pub(super) fn begin(
        &mut self,
        record: Session,
        mut recipe: Recipe,
        task: Option<String>,
    ) -> anyhow::Result<SessionId> {
        let (id, Launch { args, cwd, .. }) = (record.id, &recipe.launch);
        let record = Session {
            cwd: cwd.to_string_lossy().into_owned(),
            command: Session::describe_command(args.iter().map(|arg| arg.to_string_lossy())),
            recipe: (record.kind == Kind::Claude).then(|| Arc::new(recipe.clone())),
            ..record
        };
        self.present.insert(id, record);
        if let Some(task) = &task {
            let has_dashes = recipe.launch.args.iter().skip(recipe.command_words).any(|word| **word == *"--");
            let prompt = claude::typing::prompt(task, Form::Task).into();
            recipe.launch.args.extend((!has_dashes).then(|| "--".into()).into_iter().chain([prompt]));
        }
        self.spawn(id, recipe).inspect_err(|_| drop(self.present.remove(&id)))?;
        task.filter(|_| self.has_store).into_iter().for_each(|task| self.add_task(id, task));
        Ok(id)
    }

    /// The managed session that has the conversation which `start` would resume.
    fn holder_of_conversation(&self, start: &Start) -> anyhow::Result<Option<SessionId>> {
        let args: Vec<OsString> =
            start.launch.args.iter().skip(start.command_words).map(|word| word.to_os_string()).collect();
        let Some(resumes) = claude::args::resumes(&args).filter(|_| start.kind == Kind::Claude) else {
            return Ok(None);
        };
        if let Resumes::Conversation(conversation) = &resumes {
            self.check_not_observed(conversation)?;
        }
        let holds = |record: &&Session| match (
            &resumes,
            record.agent.as_ref().and_then(|agent| agent.conversation()),
        ) {
            (Resumes::Conversation(wanted), Some(own)) => own.id == *wanted,
            // It has been asked to resume that one, and has not got as far as saying so.
            (Resumes::Conversation(wanted), None) => record
                .recipe
                .iter()
                .flat_map(|it| &it.launch.args)
                .any(|word| !wanted.is_empty() && **word == **wanted),
            (Resumes::Latest, own) => own.is_some_and(|own| {
                *start.launch.cwd == *record.cwd && is_newest_in_folder(own.transcript.as_ref())
            }),
        };
        Ok(self
            .present
            .values()
            .filter(|record| record.kind == Kind::Claude)
            .find(holds)
            .map(|record| record.id))
    }

    fn new_record(&self, start: &Start) -> anyhow::Result<Session> {
        let Launch { program, cwd, .. } = &start.launch;
        let subject = if start.kind == Kind::Claude { cwd } else { program };
        let mut record = self.blank_record(start.kind, start.repo.clone(), subject.as_path(), start.asked_at);
        if let Some(name) = &start.name {
            names::check_name(name, self.present.values())?;
            record.name = name.clone();
        }
        Ok(Session { worktree: start.worktree.clone(), ..record })
    }

    /// A record with a free id, named after `subject`'s last part or, for Claude Code, the repository.
    pub(super) fn blank_record(
        &self,
        kind: Kind,
        repo: Option<String>,
        subject: &Path,
        at: Timestamp,
    ) -> Session {
        let last_part = subject.file_name().unwrap_or_default().to_string_lossy();
        let subject = repo.as_deref().filter(|_| kind != Kind::Program).unwrap_or(&last_part);
        let name = names::default_name(subject, self.present.values().chain(self.ended.highest_numbered()));
        Session { repo, ..Session::new(self.free_id(), name, kind, at) }
    }

    pub(super) fn free_id(&self) -> SessionId {
        let mut id = SessionId(fastrand::u32(..).into());
        while self.record(id).is_some() {
            id.0 = (id.0 as u32).wrapping_add(1).into();
        }
        id
    }

    /// Asks the keeper to start a process for a session that is present.
    pub(super) fn spawn(
        &mut self,
        id: SessionId,
        Recipe { mut launch, command_words, size }: Recipe,
    ) -> anyhow::Result<()> {
        ensure!(matches!(self.phase, Phase::Serving), "deckd is stopping or restarting; try again");
        ensure!(
            self.running.len() + self.starting.len() < MAX_SESSIONS,
            "deckd is at its limit of {MAX_SESSIONS} sessions; end or park some"
        );
        let pty = Pty::open(size)
            .context("cannot open a PTY; end some sessions, or raise the limit on open files")?;
        self.set_environment(id, &mut launch);
        let charter = self.take_up_terms(id);
        let record = self.present.get(&id).context("the session has ended")?;
        if let Some(post) = &record.post {
            if let Some(charter) = &charter {
                self.add_run_secrets(&post.project, charter, &mut launch)?;
            }
            outfitting::add(
                &self.shared.paths,
                record,
                post,
                (charter, self.guests.kit_for(record)),
                &mut launch,
                command_words,
            )
            .map_err(|why| anyhow::anyhow!("cannot start {}: {why:#}", record.name))?;
        } else if record.kind == Kind::Claude
            && let Err(error) = hooking::add(&self.shared.paths, id, &mut launch, command_words, None)
        {
            // Claude Code says best what is wrong with its own settings. Otherwise it would run with no guard.
            ensure!(
                error.kind() == std::io::ErrorKind::InvalidData,
                "cannot start {}, as its hooks cannot be written in {}: {error}; see `fm doctor`",
                record.name,
                self.shared.paths.state.display()
            );
            log!("session {id} starts without hooks: {error}");
        }
        if let Some(order) = record.post.as_ref().and_then(|post| post.order) {
            self.add_order_secrets(order, &mut launch)?;
        }
        // A check and a gated command run what agents have written.
        if record.kind == Kind::Claude || record.lane.is_some() || record.gated.is_some() {
            crate::mark::apply(&self.shared.paths, &mut launch);
        }
        let state = if record.kind == Kind::Claude { State::Starting } else { State::Running };
        let next = Session { run: record.run + 1, state, ..record.clone() };
        self.keeper
            .send(Message::Spawn { id, record: serde_json::to_string(&next)?, launch }, vec![pty.share()]);

        let mut terminal = Terminal::new(size);
        terminal.statuses.is_declined = !self.settings.program_status;
        let last_block = (record.run > 0)
            .then(|| Source::new(&self.shared, id).range(0))
            .flatten()
            .map(|(_, last)| (last, ""));
        let journal = Journal::create(&self.shared, &next, &mut terminal, last_block);
        self.starting.insert(id, Starting { pty, journal, terminal });
        Ok(())
    }

    pub(super) fn note_ssh_agent(&mut self, agent: Option<&OsText>) {
        let agent = agent.and_then(|agent| agent_link::lasting(&self.shared.paths, agent.as_path()).ok());
        self.ssh_agent = agent.or(self.ssh_agent.take());
    }

    /// The caller's environment, but for what has to hold from one terminal to the next.
    fn set_environment(&self, id: SessionId, launch: &mut Launch) {
        // Programs pick features by the terminal's name, and the next terminal to attach may be another.
        let mut ours: Vec<(&str, OsText)> = vec![
            (SESSION_VARIABLE, id.to_string().into()),
            ("TERM_PROGRAM", "fm".into()),
            ("TERM_PROGRAM_VERSION", protocol::handshake::VERSION.into()),
        ];
        let worktree = self.record(id).and_then(|record| record.worktree.as_ref());
        ours.extend(
            worktree.into_iter().flat_map(|it| it.variables()).map(|(name, value)| (name, value.into())),
        );
        if launch.variable("TERM").is_none_or(|term| term.is_empty() || **term == *"dumb") {
            ours.push(("TERM", "xterm-256color".into()));
        }
        if self.record(id).is_some_and(|record| record.kind == Kind::Claude)
            && launch.variable(claude::NO_AGENT_VIEW).is_none()
        {
            ours.push((claude::NO_AGENT_VIEW, "1".into()));
        }
        // The agent that a resumed session first had may have gone with its login.
        let latest = self
            .ssh_agent
            .as_deref()
            .filter(|_| self.record(id).is_some_and(|record| record.run > 0 || record.ended_at.is_some()));
        let (paths, own) = (&self.shared.paths, launch.variable("SSH_AUTH_SOCK").map(OsText::as_path));
        // So may the one that a task has from its lead.
        let forwarded =
            own.and(launch.variable(protocol::logins::SSH_VARIABLE)).map(|_| agent_link::forwarded(paths));
        if [latest, own, forwarded.as_deref()]
            .into_iter()
            .flatten()
            .any(|it| agent_link::point(paths, id, it).is_ok())
        {
            ours.push(("SSH_AUTH_SOCK", agent_link::path(paths, id).into()));
        }
        let is_ours =
            |name: &OsText| **name == *HOOKED_VARIABLE || ours.iter().any(|(set, _)| **name == **set);
        launch.env.retain(|(name, value)| !claude::is_session_variable(name, value) && !is_ours(name));
        launch.env.extend(ours.into_iter().map(|(name, value)| (name.into(), value)));
    }

    /// Takes the keeper's word on a process that it was asked to start.
    pub(super) fn spawned(&mut self, id: SessionId, outcome: Result<u32, String>) {
        let Some((Starting { pty, mut journal, terminal }, record)) =
            self.starting.remove(&id).zip(self.present.get_mut(&id))
        else {
            return;
        };
        match outcome {
            Ok(pid) => {
                (record.pid, record.run, record.exit_code, record.ended_at) =
                    (Some(pid), record.run + 1, None, None);
                let live = Live::new(self.shared.clone(), record, pty, journal, terminal);
                self.running.insert(id, Running { live, parent: self.shared.keeper_pid.get() });
                self.settle_waiters(id);
                // The keeper and the journal have the record already, so nothing waits for this commit.
                self.announce_state(id);
                self.survey(id);
                log!("session {id} started as process {pid}");
            }
            Err(why) => {
                journal.close(&self.shared);
                let why = format!(
                    "cannot start {} in {}: {why}",
                    printable(&record.command),
                    printable(&record.cwd)
                );
                self.not_started(id, &why);
            }
        }
    }

    /// A new session is forgotten, and one that was being resumed is as it was.
    pub(super) fn not_started(&mut self, id: SessionId, why: &str) {
        self.refuse_waiters(id, why, |until| matches!(until, Until::Started(_) | Until::Replaced(_)));
        self.fail_messages(id, why);
        self.task_not_started(id, why);
        self.guest_not_started(id, why);
        self.check_not_started(id, why);
        self.note_stop(id, Outcome::NotRun(why.to_owned()));
        self.remove_launch_files(id);
        match self.present.get(&id) {
            Some(Session { ended_at: Some(_), exit_code, .. }) => self.end(id, *exit_code),
            Some(record @ Session { run: 0, .. }) => {
                self.shared.archive.send(Job::Remove(id, fleet::event::Event::keys_of(record)));
                self.present.remove(&id);
                self.drop_messages(|message| message.session == id);
            }
            _ => self.set_state(id, State::Parked),
        }
        self.settle_waiters(id);
        self.finish_stop_if_ready();
    }

    pub(super) fn remove_launch_files(&self, id: SessionId) {
        let _ = std::fs::remove_file(agent_link::path(&self.shared.paths, id));
        hooking::remove(&self.shared.paths, id);
    }
}

/// Whether `claude --continue` would pick this transcript.
fn is_newest_in_folder(transcript: &Path) -> bool {
    let all = transcript.parent().and_then(|dir| dir.read_dir().ok()).into_iter().flatten().flatten();
    let transcripts =
        all.filter(|entry| entry.path().extension().is_some_and(|extension| extension == "jsonl"));
    transcripts
        .max_by_key(|entry| entry.metadata().and_then(|file| file.modified()).ok())
        .is_some_and(|newest| newest.path() == transcript)
}
