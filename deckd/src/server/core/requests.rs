//! What each request does.

use std::ops::Range;
use std::pin::Pin;
use std::rc::Rc;

use anyhow::{bail, ensure};
use fleet::ended::project_folder;
use fleet::event::Event;
use fleet::names::{self, NameError};
use fleet::vault::Outcome;
use fleet::{Ending, Kind, Session, SessionId, State};
use protocol::{Attach, Listed, Request, Response};
use tokio::sync::oneshot;

use super::Core;
use super::control::Phase;
use super::waiters::{Until, Waiter};
use crate::server::history::Job;
use crate::server::hosts::Link;
use crate::server::session::Live;
use crate::server::watcher::{Audience, Watcher};
use crate::server::wire::Wire;

pub enum Answer {
    Reply(Response),
    /// Reply so once the store has the change.
    Commit(Response),
    /// The core has taken the connection over.
    Kept,
    /// The caller has been added to this session's clients.
    Attached(Rc<Live>),
    /// The session that the request is about, for the connection to work on.
    Found(Box<Session>, Option<Rc<Live>>),
    /// The events of this session, with the keys that they are among, or of all.
    Events(Option<(SessionId, Range<u64>)>),
    Watch(Rc<Watcher>),
    Tunnel(Rc<Link>, protocol::hosts::Service),
}

impl<E: std::fmt::Display> From<E> for Answer {
    fn from(why: E) -> Answer {
        Answer::Reply(Response::Refused(format!("{why:#}")))
    }
}

pub enum Step {
    Now(Answer),
    Wait(SessionId, Until),
    Later(Pin<Box<dyn Future<Output = Response>>>),
    Tool(Box<protocol::team::ToolCall>),
    Steer(protocol::train::Act, Option<Box<protocol::team::Origin>>),
}

impl From<Response> for Step {
    fn from(response: Response) -> Step {
        Step::Now(Answer::Reply(response))
    }
}

impl Core {
    pub(super) fn take_request(&mut self, request: Request, wire: Rc<Wire>, answer: oneshot::Sender<Answer>) {
        // Nobody would take a client off the session again.
        if answer.is_closed() {
            return;
        }
        let about = match request {
            Request::Answer { id, .. } | Request::Vault(protocol::vault::Ask::Give { id, .. }) => Some(id),
            _ => None,
        };
        if let Some(Err(why)) = request.privilege().map(|privilege| self.admit(privilege, about, &wire)) {
            return drop(answer.send(why.into()));
        }
        let starts = matches!(
            request,
            Request::Start(_)
                | Request::Resume { .. }
                | Request::Park { .. }
                | Request::Lead { .. }
                | Request::Steer { .. }
                | Request::Automation(protocol::automation::Ask::Act { .. })
                | Request::Navi(_)
                | Request::Tool(_)
        );
        if starts && matches!(self.phase, Phase::Restarting(_) | Phase::Quitting(_) | Phase::Leaving) {
            // Hang up in a moment, and the client asks whichever deckd there is by then.
            return drop(tokio::task::spawn_local(async move {
                tokio::time::sleep(std::time::Duration::from_millis(100)).await;
                drop(answer);
            }));
        }
        match self.step(request, &wire).unwrap_or_else(|why| Step::Now(why.into())) {
            Step::Now(now) => drop(answer.send(now)),
            Step::Later(response) => {
                tokio::task::spawn_local(async { answer.send(Answer::Reply(response.await)).ok() });
            }
            Step::Tool(call) => self.take_tool(*call, &wire, answer),
            Step::Steer(act, origin) => self.take_steer(act, origin.map(|it| *it), answer),
            Step::Wait(id, until) => {
                self.waiters.push(Waiter { id, until, wire, answer });
                self.settle_waiters(id);
            }
        }
    }

    fn step(&mut self, request: Request, wire: &Rc<Wire>) -> anyhow::Result<Step> {
        Ok(match request {
            Request::Status => {
                let clients = self.running.values().map(|it| it.live.clients()).sum();
                Response::Status { sessions: self.running.len(), clients }.into()
            }
            Request::May(_) | Request::Mcp { .. } => Response::Done.into(),
            Request::List { all } => {
                let records = self.present.values().chain(self.ended.values().take_while(|_| all));
                let mut rows: Vec<Listed> = records
                    .filter(|it| it.run > 0 || it.kind == Kind::Observed)
                    .map(|it| self.listed(it))
                    .collect();
                rows.sort_by_key(|row| row.session.started_at);
                Response::Sessions(rows).into()
            }
            Request::Folders => {
                let mut all = Vec::from_iter(self.present.values().chain(self.ended.last_in_each_folder()));
                all.sort_by_key(|it| std::cmp::Reverse(it.started_at));
                Response::Folders(all.into_iter().filter_map(project_folder).map(Into::into).collect()).into()
            }
            Request::Task(id) => self.describe_task(id).into(),
            Request::Describe { session } => {
                Response::Sessions(vec![self.listed(self.find(&session)?)]).into()
            }
            Request::DescribeEnded { session } => {
                Response::Sessions(vec![self.listed(self.find_ended_first(&session)?)]).into()
            }
            Request::Start(start) => self.start(*start, wire)?,
            Request::Attach { session, attach } => self.attach(self.find(&session)?.id, attach, wire)?,
            Request::Rename { session, name } => self.rename(self.find(&session)?.id, name)?,
            Request::Remove { session } => self.remove(&session)?,
            Request::Kill { session } => self.kill(self.find(&session)?.id),
            Request::Screen { session } | Request::Logs { session, .. } | Request::Search { session, .. } => {
                self.found(self.find_managed(&session)?.id)
            }
            Request::Keys { session, .. } => self.found(self.find_managed(&session)?.id),
            Request::Stop { session } => self.found(self.find_claude(&session)?.id),
            Request::Wait { session, states } => Step::Wait(self.find(&session)?.id, Until::State(states)),
            Request::Send { session, text, is_command, sent_at } => {
                self.send(self.find_claude(&session)?.id, &text, is_command, sent_at)?
            }
            Request::Messages { session, all } => {
                self.list_messages(self.find_optional(session)?, all).into()
            }
            Request::AwaitMessage { id, why } => {
                Step::Wait(self.message(id)?.session, Until::Message(id, why))
            }
            Request::Resend(id) => self.resend(id)?,
            Request::Cancel(id) => self.cancel(id)?,
            Request::Park { session, force, relaunch } => self.park(
                self.find_claude(&session)?.id,
                if relaunch { Ending::Relaunch } else { Ending::Park },
                force,
            )?,
            Request::Resume { session, ssh_agent } => {
                let id = self.find(&session)?.id;
                self.note_ssh_agent(ssh_agent.as_ref());
                self.resume(id)?;
                Step::Wait(id, Until::Started(None))
            }
            Request::Review { session } => self.review(self.find(&session)?.id)?,
            Request::Events { session, .. } => {
                let record = session.map(|wanted| self.find(&wanted)).transpose()?;
                Step::Now(Answer::Events(record.map(|it| (it.id, Event::keys_of(it)))))
            }
            Request::Inbox { only } => self.list_inbox(only).map_err(anyhow::Error::msg)?,
            Request::Answer { id, answer } => self.take_answer(id, answer),
            Request::Audit { repo, since, before, limit } => self.list_audit(repo, since..before, limit),
            Request::Rules { repo } => self.list_rules(repo),
            Request::AddRule { repo, command } => self.add_rule(repo, &command)?,
            Request::RevokeRule { repo, rule } => self.revoke_rule(repo, rule),
            Request::Hosts(ask) => self.take_hosts_ask(ask, wire)?,
            Request::Watch => {
                let audience = if self.sees_hosts(wire) { Audience::Board } else { Audience::Agent };
                Step::Now(Answer::Watch(self.add_watcher(audience)))
            }
            Request::Mirror => {
                let audience = if self.sees_hosts(wire) { Audience::Mirror } else { Audience::Agent };
                Step::Now(Answer::Watch(self.add_watcher(audience)))
            }
            Request::Screens => Step::Now(Answer::Watch(self.add_watcher(Audience::Screens))),
            Request::Seen { session } => {
                self.mark_seen(self.find(&session)?.id);
                Response::Done.into()
            }
            Request::Role => Response::Role(self.actor(wire, None)?.map(|it| it.role)).into(),
            Request::Team { only, all, after } => self.list_team(only, all, after).into(),
            Request::Lead { origin, text, skips_plan, asked_at } => {
                self.take_lead(*origin, text, skips_plan, asked_at)?
            }
            Request::Guests(visit) => self.take_visit(*visit, wire)?,
            Request::Tool(call) => Step::Tool(call),
            Request::Train { only, all } => self.list_train(only, all)?.into(),
            Request::Steer { act, origin } => Step::Steer(act, origin),
            Request::Recall(part) => self.recall(wire, part)?,
            Request::Vault(ask) => self.take_vault_ask(ask)?,
            Request::Memory(ask) => self.take_memory_ask(ask)?,
            Request::Navi(ask) => self.take_navi_ask(ask)?,
            Request::Notes(ask) => self.take_notes_ask(ask, wire)?,
            Request::Automation(ask) => self.take_automation_ask(ask)?,
            Request::Budget(ask) => self.take_budget_ask(ask)?,
            Request::Usage(ask) => self.take_usage_ask(ask)?,
            Request::Web(ask) => self.take_web_ask(ask)?,
            Request::Quiet { until } => self.set_quiet(until).map(|()| Response::Done)?.into(),
        })
    }

    pub(super) fn find(&self, wanted: &str) -> Result<&Session, NameError> {
        let wanted = self.unalias(wanted)?;
        names::resolve(&wanted, self.present.values(), self.ended.candidates(&wanted))
    }

    fn find_optional(&self, wanted: Option<String>) -> Result<Option<SessionId>, NameError> {
        wanted.map(|wanted| self.find(&wanted).map(|record| record.id)).transpose()
    }

    fn find_managed(&self, wanted: &str) -> anyhow::Result<&Session> {
        self.find(wanted).map_err(Into::into).and_then(managed)
    }

    fn find_claude(&self, wanted: &str) -> anyhow::Result<&Session> {
        let record = self.find_managed(wanted)?;
        ensure!(
            record.kind == Kind::Claude,
            "{} is not Claude Code; `fm keys` types into any program, and `fm kill` ends it",
            record.name
        );
        Ok(record)
    }

    fn found(&self, id: SessionId) -> Step {
        let found =
            self.record(id).map(|record| Answer::Found(record.public().into(), self.live(id).cloned()));
        Step::Now(found.unwrap_or_else(|| NameError::Unknown(id.to_string()).into()))
    }

    pub(super) fn listed(&self, record: &Session) -> Listed {
        let live = self.live(record.id);
        Listed {
            session: record.public(),
            clients: live.map_or(0, |live| live.clients()),
            size: live.map(|live| live.size()),
        }
    }

    pub(super) fn attach(&mut self, id: SessionId, attach: Attach, wire: &Rc<Wire>) -> anyhow::Result<Step> {
        ensure!(attach.inside != Some(id), "this terminal is inside that session, so it cannot show it");
        self.note_ssh_agent(attach.ssh_agent.as_ref().filter(|_| !attach.seat.read_only));
        (!attach.seat.read_only).then(|| self.mark_seen(id));
        self.watchers.touch(id);
        let Some(Session { name, state, ending, .. }) = self.present.get(&id).map(managed).transpose()?
        else {
            return Ok(self.found(id));
        };
        Ok(match self.live(id) {
            Some(live) if ending.is_none() || attach.again => {
                live.attach(wire.clone(), attach, name.clone(), false);
                Step::Now(Answer::Attached(live.clone()))
            }
            None if *state == State::Parked && attach.again => Response::Parked.into(),
            // One who only looks brings nothing back.
            _ if attach.seat.read_only && (*state == State::Parked || *ending == Some(Ending::Park)) => {
                bail!("{name} is parked; `fm resume {id}` brings it back")
            }
            _ if attach.seat.read_only => Step::Wait(id, Until::Started(Some(attach))),
            _ => {
                self.fit_recipe(id, attach.seat.size);
                self.resume(id)?;
                Step::Wait(id, Until::Started(Some(attach)))
            }
        })
    }

    fn rename(&mut self, id: SessionId, name: String) -> Result<Step, NameError> {
        names::check_name(&name, self.present.values().filter(|other| other.id != id))?;
        self.edit_record(id, |record| record.name = name);
        self.save(id);
        Ok(Step::Now(Answer::Commit(Response::Done)))
    }

    fn kill(&mut self, id: SessionId) -> Step {
        self.abandon_check(id);
        self.live(id).is_some().then(|| self.note_stop(id, Outcome::Interrupted));
        match self.present.get_mut(&id) {
            Some(record) if record.state == State::Parked => {
                self.end(id, None);
                Step::Now(Answer::Commit(Response::Done))
            }
            Some(Session { kind: Kind::Observed, pid: Some(pid), .. }) => {
                crate::os::signal(*pid, rustix::process::Signal::TERM);
                Step::Wait(id, Until::Ended)
            }
            Some(_) if self.starting.contains_key(&id) => Step::Now("it is just starting; try again".into()),
            record => {
                record.into_iter().for_each(|record| record.ending = None);
                self.found(id)
            }
        }
    }

    fn find_ended_first(&self, wanted: &str) -> Result<&Session, NameError> {
        let wanted = self.unalias(wanted)?;
        names::resolve(&wanted, self.ended.candidates(&wanted), self.present.values())
    }

    fn remove(&mut self, wanted: &str) -> anyhow::Result<Step> {
        let Session { id, name, state, .. } = self.find_ended_first(wanted)?;
        let how = if *state == State::Parked { "parked" } else { "still running" };
        ensure!(*state == State::Exited, "{name} is {how}; end it first with `fm kill {id}`");
        self.forget(*id);
        Ok(Step::Now(Answer::Commit(Response::Done)))
    }

    /// An ended session, with its history.
    pub(super) fn forget(&mut self, id: SessionId) {
        let Some(record) = self.ended.remove(id) else { return };
        self.shared.archive.send(Job::Remove(id, Event::keys_of(&record)));
        self.watchers.touch(id);
        self.drop_messages(|message| message.session == id);
        let baseline = self.shared.paths.baseline(id);
        tokio::task::spawn_blocking(|| std::fs::remove_dir_all(baseline));
    }
}

fn managed(record: &Session) -> anyhow::Result<&Session> {
    let Session { id, name, kind, .. } = record;
    ensure!(
        *kind != Kind::Observed,
        "{name} is a plain `claude`, which fm only watches; `fm adopt {id}` takes it over"
    );
    Ok(record)
}
