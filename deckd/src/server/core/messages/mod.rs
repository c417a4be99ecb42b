//! The stored messages, and each session's queue of them.

mod delivering;

use anyhow::{Context, ensure};
use claude::typing;
use fleet::event::{self, Source};
use fleet::message::{self, Delivery, Form, MAX_WAITING, Message, MessageId, Sender};
use fleet::text::shorten;
use fleet::{Session, SessionId, State};
use jiff::Timestamp;
use protocol::Response;

use super::requests::Step;
use super::{Answer, Core};
use crate::server::history::tables::MESSAGES;

/// What is kept of a message that has arrived. The transcript has the rest.
const KEPT_CHARS: usize = 300;
const DRAFT: &str = "there is a draft in its input box";

impl Core {
    pub(super) fn send(
        &mut self,
        session: SessionId,
        text: &str,
        is_command: bool,
        sent_at: Timestamp,
    ) -> anyhow::Result<Step> {
        let text = message::clean(text)?;
        self.need_store("messages cannot be sent or looked up")?;
        let repeated = self
            .messages
            .values()
            .rev()
            .take(MAX_WAITING)
            .find(|it| it.sent_at == sent_at && it.session == session)
            .map(|it| it.id);
        let id = match repeated {
            Some(id) => id,
            None => {
                self.check_can_take(session)?;
                let form = if is_command { Form::Command } else { Form::Text };
                self.add_message(Message::new(session, text, form, sent_at))
            }
        };
        self.refresh(session);
        self.stored(id)
    }

    pub(super) fn add_task(&mut self, session: SessionId, text: String) {
        let (now, form) = (Timestamp::now(), Form::Task);
        let started_at = self.record(session).map_or(now, |record| record.started_at);
        let message = Message::new(session, text, form, now);
        self.add_message(Message { delivery: Delivery::Typing, typed_at: Some(started_at), ..message });
    }

    /// Stores a message from within a team. An urgent one interrupts the turn.
    pub(super) fn post(
        &mut self,
        session: SessionId,
        text: String,
        is_urgent: bool,
    ) -> anyhow::Result<MessageId> {
        self.post_from(Sender::Fm, session, text, is_urgent)
    }

    pub(super) fn post_from(
        &mut self,
        sender: Sender,
        session: SessionId,
        text: String,
        is_urgent: bool,
    ) -> anyhow::Result<MessageId> {
        self.check_can_take(session)?;
        let text = claude::typing::without_mentions(&message::clean(&text)?);
        let message = Message::new(session, text, Form::Text, Timestamp::now());
        self.refresh_later(session);
        Ok(self.add_message(Message { is_urgent, sender, ..message }))
    }

    pub(super) fn cancel_messages(&mut self, session: SessionId, why: &str) {
        for id in self.queues.get(&session).cloned().unwrap_or_default() {
            self.set_delivery(id, Delivery::Cancelled, Some(why.to_owned()));
        }
    }

    /// Its open messages, in order.
    pub(super) fn mail(&self, session: SessionId) -> impl Iterator<Item = &Message> {
        self.queues.get(&session).into_iter().flatten().filter_map(|id| self.messages.get(id))
    }

    /// The message that waits to continue a turn that was cut short.
    pub(super) fn continuation(&self, session: SessionId) -> Option<&Message> {
        self.mail(session).find(|it| it.sender == Sender::Hold && it.delivery == Delivery::Waiting)
    }

    /// Whether one that was typed during the turn is still in Claude Code's own queue.
    pub(super) fn has_queued_message(&self, session: SessionId) -> bool {
        self.messages.values().rev().take(MAX_WAITING).any(|it| it.session == session && it.is_queued)
    }

    pub(super) fn resend(&mut self, id: MessageId) -> anyhow::Result<Step> {
        let Message { session, delivery, .. } = *self.message(id)?;
        ensure!(
            matches!(delivery, Delivery::Failed | Delivery::Cancelled),
            "{id} is {}, so it is not sent again",
            delivery.word()
        );
        self.check_can_take(session)?;
        self.messages
            .entry(id)
            .and_modify(|it| it.form = if it.form == Form::Task { Form::Text } else { it.form });
        self.set_delivery(id, Delivery::Waiting, None);
        self.refresh(session);
        self.stored(id)
    }

    pub(super) fn cancel(&mut self, id: MessageId) -> anyhow::Result<Step> {
        let Message { session, delivery, .. } = *self.message(id)?;
        ensure!(
            !matches!(delivery, Delivery::Typing | Delivery::Delivered),
            "{id} is {}, so it is too late to cancel it",
            delivery.word()
        );
        self.set_delivery(id, Delivery::Cancelled, self.explained(self.message(id)?).why);
        self.refresh(session);
        self.stored(id)
    }

    pub(super) fn message(&self, id: MessageId) -> anyhow::Result<&Message> {
        self.need_store("messages cannot be sent or looked up")?;
        self.messages
            .get(&id)
            .with_context(|| format!("there is no message {id}; `fm messages --all` lists them"))
    }

    pub(super) fn list_messages(&self, session: Option<SessionId>, all: bool) -> Response {
        let is_wanted = |it: &&Message| {
            session.is_none_or(|id| id == it.session)
                && (all || it.delivery.is_open() || it.delivery == Delivery::Failed)
        };
        Response::Messages(self.messages.values().filter(is_wanted).map(|it| self.explained(it)).collect())
    }

    /// A waiting message waits for whatever the first in its queue does.
    pub(super) fn explained(&self, message: &Message) -> Message {
        let first = self.next_message(message.session).filter(|_| message.delivery == Delivery::Waiting);
        Message { why: first.unwrap_or(message).why.clone(), ..message.clone() }
    }

    fn stored(&self, id: MessageId) -> anyhow::Result<Step> {
        Ok(Step::Now(Answer::Commit(Response::Messages(vec![self.explained(self.message(id)?)]))))
    }

    fn check_can_take(&self, id: SessionId) -> anyhow::Result<()> {
        let name = self.record(id).map_or("that session", |record| &record.name);
        ensure!(
            self.present.contains_key(&id),
            "{name} has ended; `fm resume {id}` brings its conversation back"
        );
        ensure!(
            self.queues.get(&id).map_or(0, Vec::len) < MAX_WAITING,
            "{name} has {MAX_WAITING} messages waiting; see `fm messages {id}`"
        );
        Ok(())
    }

    fn add_message(&mut self, message: Message) -> MessageId {
        let (id, delivery) =
            (MessageId(self.messages.keys().next_back().map_or(1, |last| last.0 + 1)), message.delivery);
        self.messages.insert(id, Message { id, ..message });
        self.set_delivery(id, delivery, None);
        id
    }

    pub(super) fn set_delivery(&mut self, id: MessageId, delivery: Delivery, why: Option<String>) {
        let Some(message) = self.messages.get_mut(&id) else { return };
        (message.delivery, message.why) = (delivery, why);
        match delivery {
            Delivery::Waiting => message.typed_at = None,
            Delivery::Typing => message.typed_at = message.typed_at.or(Some(Timestamp::now())),
            Delivery::Delivered if message.is_queued => {}
            Delivery::Delivered => message.text = shorten(&message.text, KEPT_CHARS),
            Delivery::Failed | Delivery::Cancelled => {}
        }
        let message = message.clone();
        if delivery == Delivery::Failed {
            self.task_missed(&message);
        }
        let queue = self.queues.entry(message.session).or_default();
        if !delivery.is_open() {
            queue.retain(|&other| other != id);
        } else if !queue.contains(&id) {
            queue.push(id);
        }
        self.queues.retain(|_, queue| !queue.is_empty());
        self.receipts_due.remove(&id);
        let detail = format!("{id} {}", message.why.clone().unwrap_or_else(|| shorten(&message.text, 80)));
        self.emit(event::Event {
            at: Timestamp::now(),
            session: message.session,
            kind: Source::Message,
            name: delivery.word().into(),
            detail,
        });
        self.shared.archive.put(MESSAGES, id.0, Some(message));
    }

    fn next_message(&self, session: SessionId) -> Option<&Message> {
        self.messages.get(self.queues.get(&session)?.first()?)
    }

    pub(super) fn awaits_task(&self, session: SessionId) -> bool {
        self.next_message(session).is_some_and(|message| message.form == Form::Task)
    }

    pub(super) fn is_typing_message(&self, session: SessionId) -> bool {
        self.next_message(session).is_some_and(|it| it.delivery == Delivery::Typing && it.form != Form::Task)
    }

    pub(super) fn is_held_by_draft(&self, session: SessionId) -> bool {
        self.next_message(session).is_some_and(|message| message.why.as_deref() == Some(DRAFT))
    }

    /// Claude Code has taken what was in its own queue or, if there is a reason, lost it.
    pub(super) fn close_queued_messages(&mut self, session: SessionId, lost: Option<&str>) {
        let recent = self
            .messages
            .values_mut()
            .rev()
            .take(MAX_WAITING)
            .filter(|it| it.session == session && it.is_queued);
        let mut queued = Vec::new();
        for message in recent {
            message.is_queued = false;
            if message.delivery == Delivery::Delivered {
                queued.push(message.id);
                if lost.is_none() {
                    message.text = shorten(&message.text, KEPT_CHARS);
                }
                message.typed_at = None;
            }
        }
        for id in queued {
            match lost {
                Some(why) => self.set_delivery(id, Delivery::Failed, Some(why.to_owned())),
                None => self.shared.archive.put(MESSAGES, id.0, self.messages.get(&id).cloned()),
            }
        }
    }

    pub(super) fn fail_messages(&mut self, session: SessionId, why: &str) {
        for id in self.queues.get(&session).cloned().unwrap_or_default() {
            self.set_delivery(id, Delivery::Failed, Some(why.to_owned()));
        }
    }

    /// The process has gone, and with it whatever was being typed.
    pub(super) fn fail_typed_messages(&mut self, session: SessionId) {
        if let Some(id) =
            self.next_message(session).filter(|it| it.delivery == Delivery::Typing).map(|it| it.id)
        {
            self.set_delivery(id, Delivery::Failed, Some("its process ended before confirming it".into()));
        }
    }

    pub(super) fn drop_messages(&mut self, unwanted: impl Fn(&Message) -> bool) {
        for (id, _) in
            self.messages.extract_if(.., |_, message| !message.delivery.is_open() && unwanted(message))
        {
            self.shared.archive.put(MESSAGES, id.0, None);
        }
    }

    pub(super) fn take_up_messages(&mut self, stored: Vec<Message>) {
        self.messages
            .values()
            .for_each(|message| self.shared.archive.put(MESSAGES, message.id.0, Some(message.clone())));
        for message in stored {
            let Message { id, session, delivery, form, .. } = message;
            let prompt = typing::prompt(&message.text, form);
            if self.messages.contains_key(&id) {
                continue;
            }
            self.messages.insert(id, message);
            if delivery.is_open() {
                // It may have passed some that were held.
                let queue = self.queues.entry(session).or_default();
                queue.insert(if delivery == Delivery::Typing { 0 } else { queue.len() }, id);
            }
            if let Some(live) =
                self.live(session).filter(|_| delivery == Delivery::Typing && form != Form::Task).cloned()
            {
                self.follow_typing(id, async move { live.finish_prompt(prompt).await });
            }
        }
        for session in self.queues.keys().copied().collect::<Vec<_>>() {
            match self.present.get(&session) {
                None => self.fail_messages(session, "the session ended first"),
                Some(Session { state: State::Parked, .. }) => self.fail_typed_messages(session),
                Some(_) => {}
            }
        }
        let oldest = self.settings.oldest_kept(Timestamp::now());
        self.drop_messages(|message| message.sent_at < oldest);
    }
}
