//! Keeping each session's state true, and acting on its changes.

use fleet::activity::{Phase, Seen, Turn, Verdict};
use fleet::agent::Agent;
use fleet::event::{self, Source};
use fleet::{Ending, Kind, SessionId, State};
use jiff::Timestamp;
use protocol::Response;

use super::{Core, Running};
use crate::link::Message;
use crate::log::log;
use crate::server::history::Job;

impl Core {
    /// Decides the session's state anew, and does whatever has become possible or due.
    pub(super) fn refresh(&mut self, id: SessionId) {
        let now = Timestamp::now();
        let phase = self.active_agent(id).map(|agent| agent.witnesses.decide(now).phase);
        let requests_due =
            self.close_limit_menu(id, phase, now).or_else(|| self.tend_requests(id, phase, now));
        let (phase, until) = self.decide_state(id, now).unzip();
        self.tend_hold(id, phase, now);
        let deadlines = [
            requests_due,
            until.flatten(),
            self.deliver(id, phase, now),
            self.park_if_due(id, now),
            self.tend_task(id, now),
            self.tend_guest(id, now),
        ];
        match deadlines.into_iter().flatten().min() {
            Some(deadline) => self.deadlines.insert(id, deadline),
            None => self.deadlines.remove(&id),
        };
        self.watchers.touch(id);
        self.settle_waiters(id);
    }

    /// The session's Claude Code, if it has one that is not being ended.
    fn active_agent(&self, id: SessionId) -> Option<&Agent> {
        self.present.get(&id).filter(|it| it.pid.is_some() && it.ending.is_none())?.agent.as_deref()
    }

    /// Returns the session's phase, and how long that holds.
    fn decide_state(&mut self, id: SessionId, now: Timestamp) -> Option<(Phase, Option<Timestamp>)> {
        let (record, agent) = (self.present.get(&id)?, self.active_agent(id)?);
        let Verdict { phase, until, .. } = agent.witnesses.decide(now);
        let (mut state, needs_survey) = (agent.state(phase), agent.needs_survey());
        // A session needs the person only while the inbox says for what.
        if state.has_dialog() && !self.inbox.needs_person(id) {
            let has_turn = agent.witnesses.turn.as_ref().is_some_and(|turn| turn.what == Turn::Working);
            let stays = record.state == State::Starting || record.state.is_at_rest() && !has_turn;
            state = if stays { record.state } else { State::Running };
        }
        if !matches!(state, State::Starting | State::Limited | State::Failed) && !state.has_dialog() {
            state = self.inbox.asked_by_tool(id).unwrap_or(state);
        }
        // Claude Code says that it is ready before it shows its box, and shows that before it takes its task.
        let box_due = agent.witnesses.box_awaited_until(now).filter(|_| record.state == State::Starting);
        let is_early = state.is_at_rest() && (box_due.is_some() || self.awaits_task(id));
        self.set_state(id, if is_early { State::Starting } else { state });
        if phase == Phase::Idle && needs_survey {
            self.survey(id);
        } else if phase == Phase::Idle {
            self.present.get_mut(&id)?.agent.as_mut()?.witnesses.close_turn();
        }
        Some((phase, until.into_iter().chain(box_due).min()))
    }

    /// After the events that are waiting.
    pub(super) fn refresh_later(&mut self, id: SessionId) {
        self.deadlines.insert(id, Timestamp::now());
    }

    pub(super) fn set_state(&mut self, id: SessionId, state: State) {
        let is_in_view = self.live(id).is_some_and(|live| live.is_in_view());
        let reports_to_team = self.record(id).is_some_and(|it| it.state != state && self.reports_to_team(it));
        let Some(record) = self.record_mut(id).filter(|record| record.state != state) else { return };
        let (before, now) = (std::mem::replace(&mut record.state, state), Timestamp::now());
        record.state_since = now;
        let is_check = record.lane.is_some();
        let turn =
            record.agent.as_ref().and_then(|agent| agent.witnesses.turn.as_ref()).map(|turn| turn.what);
        let was_interrupted =
            turn == Some(Turn::Working) && matches!(state, State::Idle | State::Done) && !before.is_at_rest();
        if let Some(agent) = record.agent.as_mut().filter(|_| was_interrupted) {
            Seen::offer(&mut agent.doing, now, "interrupted".to_owned());
        }
        let finished = turn == Some(Turn::Over) && !reports_to_team;
        record.is_unseen = match state {
            State::Idle | State::Done if !before.is_at_rest() => {
                finished && before != State::Starting && !is_in_view
            }
            // One that a signal ended was most likely ended by the person.
            State::Exited if before == State::Running => record.exit_code.is_some_and(|code| code < 128),
            State::Running | State::Reviewed => false,
            _ => record.is_unseen,
        };
        record.is_unseen &= !is_check;
        // The person hears once that agents are held, and not of each.
        let told = if state == State::Limited && record.post.is_some() { State::Running } else { state };
        self.notices.changed(id, (before, told), finished, now + self.settings.notify_grace);
        self.announce_state(id);
        (is_check || matches!(state, State::Parked | State::Exited)).then(|| self.stir_train());
        if state.is_at_rest() && !before.is_at_rest() {
            self.close_queued_messages(id, None);
            self.survey(id);
        } else if matches!(state, State::Parked | State::Exited) {
            self.close_queued_messages(
                id,
                Some("it was still in Claude Code's own queue when that process ended"),
            );
        }
    }

    pub(super) fn announce_state(&self, id: SessionId) {
        let Some(record) = self.record(id) else { return };
        let status = record.exit_code.filter(|_| record.has_ended()).map(|code| format!("status {code}"));
        let detail = status.or(record.doing().map(String::from)).unwrap_or_default();
        self.emit(event::Event {
            at: Timestamp::now(),
            session: id,
            kind: Source::State,
            name: record.state.word().into(),
            detail,
        });
        self.save(id);
    }

    pub(super) fn emit(&self, event: event::Event) {
        let _ = self.shared.feed.send(event.clone());
        let end = self.ended.get(event.session).map_or(u64::MAX, |it| event::Event::keys_of(it).end);
        if event::Event::key_at(event.at) < end {
            self.shared.archive.send(Job::Event(event));
        }
    }

    pub(super) fn process_ended(&mut self, id: SessionId, exit_code: Option<i32>) {
        if let Some(exit) = self.sweeping.get_mut(&id) {
            exit.get_or_insert(exit_code);
            return;
        }
        // What its last hooks said.
        self.read_spool();
        let (is_wanted, was_attached) =
            (self.is_wanted(id), self.live(id).is_some_and(|live| live.is_in_view()));
        let Some(record) = self.present.get_mut(&id).filter(|record| record.pid.is_some()) else { return };
        let ending = record.ending.map(|ending| if is_wanted { Ending::Relaunch } else { ending });
        if let Some(Running { live, .. }) = self.running.remove(&id) {
            live.end(exit_code, || match ending {
                Some(Ending::Park) => Response::Parked,
                Some(Ending::Relaunch) => Response::Relaunching,
                None => Response::Ended { exit_code },
            });
            log!("session {id}'s process ended with status {exit_code:?}");
            record.history_gap = live.sync_history().1;
            self.fit_recipe(id, live.size());
            // Until then the keeper remembers the status, for the next server if this one dies.
            let (shared, pid) = (self.shared.clone(), live.pid);
            let saved = async move { while shared.archive.confirm(false).await.is_err() {} };
            self.then(saved, move |core, ()| core.keeper.send(Message::Forget { id, pid }, Vec::new()));
        }
        match ending {
            None => {
                self.end(id, exit_code);
                was_attached.then(|| self.mark_seen(id));
            }
            Some(ending) => {
                self.set_parked(id);
                if ending == Ending::Relaunch
                    && let Err(why) = self.resume(id)
                {
                    self.not_started(id, &format!("{why:#}"));
                }
                self.refresh(id);
            }
        }
        self.finish_stop_if_ready();
    }

    pub(super) fn set_parked(&mut self, id: SessionId) {
        self.present.get_mut(&id).into_iter().for_each(fleet::Session::lose_process);
        self.remove_launch_files(id);
        self.fail_typed_messages(id);
        self.set_state(id, State::Parked);
    }

    pub(super) fn end(&mut self, id: SessionId, exit_code: Option<i32>) {
        let Some(mut record) = self.present.remove(&id) else { return };
        let kind = record.kind;
        record.end(exit_code, Timestamp::now());
        self.ended.insert(record);
        self.remove_launch_files(id);
        self.fail_messages(id, "the session ended first");
        self.set_state(id, State::Exited);
        self.in_use_at.remove(&id);
        self.end_grants(id);
        self.survey(id);
        if kind == Kind::Observed {
            self.watch_status_folders();
        }
        self.refresh(id);
    }
}
