//! Callers whose answer is still to come.

use std::rc::Rc;

use fleet::message::MessageId;
use fleet::{SessionId, State};
use jiff::Timestamp;
use protocol::{Attach, Response};
use tokio::sync::oneshot;

use super::{Answer, Core};
use crate::server::wire::Wire;

pub enum Until {
    /// The session has a process that is not being ended. The caller may be attached to it from its start.
    Started(Option<Attach>),
    /// As [`protocol::Request::Wait`] has it.
    State(Vec<State>),
    /// It is no longer open, or waits for another reason than this.
    Message(MessageId, Option<String>),
    /// The process of this run is gone, and the next has started if one is to.
    Replaced(u32),
    Ended,
    ReviewedSince(Timestamp),
}

pub struct Waiter {
    pub id: SessionId,
    pub until: Until,
    pub wire: Rc<Wire>,
    pub answer: oneshot::Sender<Answer>,
}

impl Core {
    /// Answers those who wait on this session, if they can be.
    pub(super) fn settle_waiters(&mut self, id: SessionId) {
        for waiter in
            std::mem::take(&mut self.waiters).into_iter().filter(|waiter| !waiter.answer.is_closed())
        {
            match (waiter.id == id).then(|| self.answer_for(&waiter)).flatten() {
                Some(answer) => drop(waiter.answer.send(answer)),
                None => self.waiters.push(waiter),
            }
        }
    }

    /// Tells those who wait on this session for one of these things that it will not happen.
    pub(super) fn refuse_waiters(&mut self, id: SessionId, why: &str, is_affected: fn(&Until) -> bool) {
        self.waiters
            .extract_if(.., |waiter| waiter.id == id && is_affected(&waiter.until))
            .for_each(|waiter| drop(waiter.answer.send(why.into())));
    }

    fn answer_for(&self, Waiter { id, until, wire, .. }: &Waiter) -> Option<Answer> {
        let Some(record) = self.record(*id) else { return Some("that session has been removed".into()) };
        let is_starting =
            self.starting.contains_key(id) || record.state == State::Starting && record.pid.is_none();
        let reply = match until {
            Until::Started(attach) => match (self.live(*id).filter(|_| record.ending.is_none()), attach) {
                (Some(live), Some(attach)) => {
                    live.attach(wire.clone(), attach.clone(), record.name.clone(), live.is_silent());
                    return Some(Answer::Attached(live.clone()));
                }
                (None, _) if !record.has_ended() => return None,
                _ => Response::Started(*id),
            },
            Until::State(states) => {
                let expects_a_turn = self.queues.contains_key(id)
                    && (record.state.is_at_rest() || record.state == State::Parked)
                    && !self.is_held_by_draft(*id);
                let is_over = !matches!(record.state, State::Starting | State::Running) && !expects_a_turn;
                let is_met = if states.is_empty() { is_over } else { states.contains(&record.state) };
                (is_met || record.has_ended()).then(|| Response::Sessions(vec![self.listed(record)]))?
            }
            Until::Message(message, known) => {
                let message = self.explained(self.messages.get(message)?);
                (!message.delivery.is_open() || message.why.is_some() && message.why != *known)
                    .then(|| Response::Messages(vec![message]))?
            }
            Until::Replaced(run) => {
                ((record.run != *run || record.pid.is_none()) && !is_starting).then_some(Response::Done)?
            }
            Until::Ended => record.has_ended().then_some(Response::Done)?,
            Until::ReviewedSince(at) => {
                return (record.agent.as_ref()?.reviewed_at >= Some(*at))
                    .then_some(Answer::Commit(Response::Done));
            }
        };
        Some(Answer::Reply(reply))
    }
}
