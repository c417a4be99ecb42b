//! Parking frees a session's process and keeps its conversation; resuming starts another process on it.

use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use fleet::text::printable;
use fleet::{Ending, Kind, Launch, OsText, Recipe, Session, SessionId, State};
use jiff::Timestamp;
use protocol::Response;
use terminal::Size;

use super::requests::Step;
use super::waiters::Until;
use super::{Core, Phase};
use crate::server::login_shell::{self, Environment};
use crate::server::session::Obstacle;
use crate::server::tree;

const BACKGROUND: &str = "has work running in the background";

impl Core {
    pub(super) fn park(&mut self, id: SessionId, ending: Ending, force: bool) -> anyhow::Result<Step> {
        let Session { name, run, state, .. } = self.record(id).context("that session has been removed")?;
        ensure!(*state != State::Exited, "{name} has ended; `fm resume {id}` brings its conversation back");
        let run = *run;
        match self.in_the_way(id).filter(|_| !force) {
            _ if *state == State::Parked => return Ok(Response::Done.into()),
            Some(why) => bail!(refusal(name, why)),
            None if force => self.begin_ending(id, ending),
            None => self.check_strays(id, ending, false),
        }
        Ok(Step::Wait(id, Until::Replaced(run)))
    }

    /// What ending its process would interrupt or lose.
    fn in_the_way(&self, id: SessionId) -> Option<&'static str> {
        let (record, Some(live)) = (self.present.get(&id)?, self.live(id)) else {
            return Some("is starting");
        };
        let said_so = record
            .agent
            .as_ref()
            .and_then(|agent| agent.has_background_work.as_ref())
            .is_some_and(|it| it.what);
        match live.obstacle() {
            _ if record.state.has_dialog() => Some("has a dialog open"),
            _ if !record.state.is_at_rest() => Some("is working"),
            _ if self.queues.contains_key(&id) && self.mail_hold(id).is_none() => {
                Some("has messages waiting")
            }
            _ if said_so || live.reports_background_work() => Some(BACKGROUND),
            _ if record.conversation().is_none() => {
                Some("runs without hooks, so its conversation could not be resumed")
            }
            _ if live.sight().has_stash => Some("has a stashed draft"),
            Some(Obstacle::Draft) => Some("has a draft in its input box"),
            Some(Obstacle::Dialog | Obstacle::NoBox) => Some("is not at its input box"),
            Some(Obstacle::Typing(_)) | None => None,
        }
    }

    /// Whether nobody is attached, and nothing would be lost but what it has left running.
    pub(super) fn is_free_to_park(&self, id: SessionId) -> bool {
        self.live(id).is_some_and(|live| live.clients() == 0)
            && self.in_the_way(id).is_none_or(|why| why == BACKGROUND)
    }

    fn check_strays(&self, id: SessionId, ending: Ending, is_automatic: bool) {
        if let Some(pid) = self.live(id).map(|live| live.pid) {
            self.on_thread(
                move || Ok(tree::has_strays(id, pid)),
                move |core, has_strays| {
                    core.strays_checked(id, ending, has_strays.unwrap_or(true), is_automatic)
                },
            );
        }
    }

    fn strays_checked(&mut self, id: SessionId, ending: Ending, has_strays: bool, is_automatic: bool) {
        self.read_spool();
        let Some((record, live)) = self.present.get(&id).zip(self.live(id)) else { return };
        match self.in_the_way(id).or(has_strays.then_some(BACKGROUND)) {
            _ if record.ending.is_some() => {}
            Some(why) if !is_automatic => self
                .refuse_waiters(id, &refusal(&record.name, why), |until| matches!(until, Until::Replaced(_))),
            None if !is_automatic || live.clients() == 0 => self.begin_ending(id, ending),
            _ => {}
        }
    }

    pub(super) fn begin_ending(&mut self, id: SessionId, ending: Ending) {
        self.present.entry(id).and_modify(|record| record.ending = Some(ending));
        self.save(id);
        self.end_process(id);
    }

    /// Only once the reason is stored, or the next server would take the exit for the session's end.
    pub(super) fn end_process(&mut self, id: SessionId) {
        let Some(pid) = self.live(id).map(|live| live.pid).filter(|_| !self.sweeping.contains_key(&id))
        else {
            return;
        };
        self.sweeping.insert(id, None);
        let committed = self.shared.archive.confirm(true);
        let sweep = async move {
            let _ = committed.await;
            let _ = tokio::task::spawn_blocking(move || tree::end(&[(id, pid)])).await;
        };
        self.then(sweep, move |core, ()| {
            core.sweeping.remove(&id).flatten().into_iter().for_each(|code| core.process_ended(id, code))
        });
    }

    /// Returns when to look again.
    pub(super) fn park_if_due(&mut self, id: SessionId, now: Timestamp) -> Option<Timestamp> {
        let is_on = !self.settings.park_after.is_zero() && matches!(self.phase, Phase::Serving);
        let record = self
            .present
            .get(&id)
            .filter(|it| is_on && it.kind == Kind::Claude && it.state.is_at_rest() && it.ending.is_none())?;
        let live = self.live(id).filter(|live| live.clients() == 0)?;
        let due =
            self.in_use_at.get(&id).copied().max(live.typed_at()).unwrap_or_default().max(record.state_since)
                + self.settings.park_after;
        if now < due {
            return Some(due);
        }
        if self.in_the_way(id).is_none() {
            self.check_strays(id, Ending::Park, true);
        }
        self.in_use_at.insert(id, now);
        Some(now + self.settings.park_after)
    }

    pub(super) fn note_use(&mut self, id: SessionId) {
        if self.present.get(&id).is_some_and(|record| record.kind == Kind::Claude) {
            self.in_use_at.insert(id, Timestamp::now());
            self.refresh(id);
        }
    }

    /// Whether somebody has asked for the session while it was being parked.
    pub(super) fn is_wanted(&self, id: SessionId) -> bool {
        self.waiters.iter().any(|waiter| waiter.id == id && matches!(waiter.until, Until::Started(_)))
    }

    pub(super) fn fit_recipe(&mut self, id: SessionId, size: Size) {
        self.record_mut(id)
            .and_then(|record| record.recipe.as_mut())
            .into_iter()
            .for_each(|recipe| Arc::make_mut(recipe).size = size);
    }

    /// Starts a process on the session's conversation, unless it has one or is getting one.
    pub(super) fn resume(&mut self, id: SessionId) -> anyhow::Result<()> {
        let record = self.record(id).context("that session has been removed")?;
        let Session { name, state, kind, .. } = record;
        ensure!(*kind != Kind::Program, "{name} is not Claude Code, so it has no conversation to resume");
        record.conversation().map(|conversation| self.check_not_observed(conversation)).transpose()?;
        match state {
            State::Parked => {
                if let Some(task) =
                    record.post.as_ref().and_then(|it| it.task).filter(|_| !Path::new(&record.cwd).exists())
                {
                    bail!(
                        "{name}'s worktree has been removed; `fm task send {task} TEXT` makes it again, and continues the task"
                    );
                }
                let recipe = record.recipe.as_deref().context("how it was started is not known")?.clone();
                self.spawn(id, for_resume(record, recipe)?)?;
            }
            State::Exited => {
                self.check_not_cleared(record)?;
                let is_holder = |other: &&Session| {
                    other.conversation().is_some() && other.conversation() == record.conversation()
                };
                if let Some(holder) = self.present.values().find(is_holder) {
                    bail!("{name}'s conversation has gone on in {}; use that session", holder.name);
                }
                self.check_is_only_lead(record)?;
                fleet::names::check_name(name, self.present.values()).context("rename it first")?;
                self.present.extend(self.ended.remove(id).map(|it| (id, it)));
                self.on_thread(
                    || Ok(login_shell::environment()),
                    move |core, read| match read {
                        Ok(environment) => core.resume_with(id, environment),
                        Err(why) => core.not_started(id, &format!("{why:#}")),
                    },
                );
            }
            _ if *kind == Kind::Observed => {
                bail!("{name} is a plain `claude` that is still running; `fm adopt {id}` takes it over")
            }
            _ => return Ok(()),
        }
        self.present
            .entry(id)
            .and_modify(|record| (record.state, record.state_since) = (State::Starting, Timestamp::now()));
        Ok(())
    }

    /// Resumes a parked or ended session of a team's with this recipe in place of its own.
    pub(super) fn revive(&mut self, id: SessionId, recipe: Recipe) -> anyhow::Result<()> {
        if let Some(mut record) = self.ended.remove(id) {
            if fleet::names::check_name(&record.name, self.present.values()).is_err() {
                record.name = fleet::names::default_name(&record.name, self.present.values());
            }
            (record.state, record.ended_at, record.exit_code) = (State::Parked, None, None);
            self.present.insert(id, record);
        }
        self.present.entry(id).and_modify(|record| {
            record.cwd = recipe.launch.cwd.to_string_lossy().into_owned();
            record.recipe = Some(Arc::new(recipe));
        });
        self.save(id);
        self.resume(id)
    }

    /// Resumes an ended session, which has no environment of its own any more.
    fn resume_with(&mut self, id: SessionId, environment: Environment) {
        let Some(record) = self.present.get_mut(&id) else { return };
        let mut recipe = record.recipe.as_deref().cloned().unwrap_or_else(|| {
            let args: Vec<OsText> = self.settings.claude_command.iter().map(OsText::from).collect();
            let (command_words, cwd, limits) = (args.len(), record.cwd.clone().into(), Vec::new());
            let launch =
                Launch { program: "".into(), args, cwd, env: Vec::new(), umask: 0o022, nice: 0, limits };
            Recipe { launch, command_words, size: Size::DEFAULT }
        });
        recipe.launch.env =
            environment.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        (record.kind, record.recipe) = (Kind::Claude, Some(Arc::new(recipe.clone())));
        if let Err(why) = for_resume(record, recipe).and_then(|recipe| self.spawn(id, recipe)) {
            self.not_started(id, &format!("{why:#}"));
        }
    }
}

fn refusal(name: &str, why: &str) -> String {
    format!("{name} {why}; run the command with --force to go ahead all the same")
}

/// The recipe with the arguments that go on with the session's conversation, on the newest Claude Code.
fn for_resume(record: &Session, mut recipe: Recipe) -> anyhow::Result<Recipe> {
    let conversation = record.agent.as_ref().and_then(|agent| agent.conversation()).filter(|it| it.prompted);
    if let Some(gone) = conversation.filter(|it| !Path::new(&it.transcript).exists()) {
        bail!(
            "{}'s conversation is gone: there is no {}; `fm kill {}` ends the session",
            record.name,
            printable(&gone.transcript),
            record.id
        );
    }
    let launch = &mut recipe.launch;
    let own: Vec<OsString> = launch
        .args
        .split_off(recipe.command_words.min(launch.args.len()))
        .iter()
        .map(|word| word.to_os_string())
        .collect();
    // With no hook ever heard, what it was first asked to resume is the best that is known.
    let first_asked = claude::args::value(&own, &["-r", "--resume"])
        .filter(|id| !id.is_empty() && record.conversation().is_none());
    let resumed = conversation.map(|it| it.id.as_str()).or(first_asked.as_deref());
    let args = claude::args::for_resume(&own, resumed);
    let mode = record.agent.as_ref().and_then(|agent| agent.chosen_permission_mode());
    launch.args.extend(
        mode.map(|mode| claude::args::in_mode(&args, mode)).unwrap_or(args).into_iter().map(OsText::from),
    );

    let name = launch.args.first().context("it has no command")?;
    let found = which::which_in(&**name, launch.variable("PATH").map(|path| &**path), launch.cwd.as_path());
    launch.program = found.map(OsText::from).unwrap_or(launch.program.clone());
    ensure!(
        launch.program.as_path().exists(),
        "cannot find Claude Code ({}); {}",
        name.display(),
        claude::INSTALL_HINT
    );
    Ok(recipe)
}
