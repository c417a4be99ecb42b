//! Delivering messages. One is committed as being typed before its first byte is, and counts as delivered
//! only on Claude Code's own receipt, so none arrives twice and none is lost without a word.

use claude::typing;
use fleet::activity::Phase;
use fleet::message::{Delivery, Form, MAX_WAITING, Message, MessageId, Sender};
use fleet::{SessionId, State};
use jiff::{SignedDuration, Timestamp};

use super::DRAFT;
use crate::server::core::{self, Core};
use crate::server::history::tables::MESSAGES;
use crate::server::session::Obstacle;

/// How long after a prompt was submitted its receipt may take. The person's own hooks can be slow.
const RECEIPT_PATIENCE: SignedDuration = SignedDuration::from_secs(20);
/// Nobody would send a message of fm's again, so it outwaits a full disk.
const SAVE_RETRY: SignedDuration = SignedDuration::from_secs(5);

enum Progress {
    /// The store has it as being typed, or could not take that.
    Committed(Result<(), String>),
    Submitted(Result<(), &'static str>),
}

impl Core {
    /// Takes the session's next message a step further if it can. Returns when to try again unprompted.
    pub(in crate::server::core) fn deliver(
        &mut self,
        session: SessionId,
        phase: Option<Phase>,
        now: Timestamp,
    ) -> Option<Timestamp> {
        if self.queues.contains_key(&session) && self.hold_on(session).is_some() {
            let is_held = |id: &MessageId| self.messages.get(id).is_some_and(Message::can_be_held);
            self.queues.get_mut(&session)?.sort_by_key(is_held);
        }
        let Message { id, delivery, form, sender, .. } =
            *self.next_message(session).filter(|_| matches!(self.phase, core::Phase::Serving))?;
        if delivery == Delivery::Typing {
            let witnesses = &self.present.get(&session)?.agent.as_ref()?.witnesses;
            // A task waits for as long as a start-up dialog does.
            let task_due = witnesses
                .alive_at
                .filter(|_| form == Form::Task && phase == Some(Phase::Idle))
                .map(|at| at + RECEIPT_PATIENCE);
            let due = self.receipts_due.get(&id).copied().or(task_due);
            if form == Form::Task && phase == Some(Phase::Running) && witnesses.turn.is_none() {
                self.set_delivery(id, Delivery::Delivered, None);
            } else if due? <= now {
                self.set_delivery(id, Delivery::Failed, Some("Claude Code has not confirmed it".into()));
            } else {
                return due;
            }
            return Some(now);
        }
        if let Some((why, retry)) = self.keep_back(session, now) {
            self.messages.entry(id).and_modify(|message| message.why = Some(why));
            return retry;
        }
        let is_parked = self.present.get(&session)?.state == State::Parked;
        if sender != Sender::Person {
            if is_parked && now >= self.unsaved_until && self.shared.paths.is_full() {
                self.unsaved_until = now + SAVE_RETRY;
            }
            if now < self.unsaved_until {
                self.messages.entry(id).and_modify(|it| it.why = Some("it cannot be saved".into()));
                return Some(self.unsaved_until);
            }
        }
        if is_parked && let Err(why) = self.resume(session) {
            self.fail_messages(session, &format!("{why:#}"));
            return None;
        }
        self.interrupt_if_urgent(session, phase);
        if let Some((why, retry)) = self.obstacle(session) {
            self.messages.entry(id).and_modify(|message| message.why = Some(why.to_owned()));
            return retry;
        }
        let is_queued =
            form == Form::Text && phase.is_some_and(|phase| matches!(phase, Phase::Running | Phase::Silent));
        self.messages.entry(id).and_modify(|message| message.is_queued = is_queued);
        self.set_delivery(id, Delivery::Typing, None);
        self.after_commit(move |core, stored| core.message_progress(id, Progress::Committed(stored)));
        None
    }

    /// What keeps a message from being typed, and when that will pass if time alone is the cure.
    fn obstacle(&self, id: SessionId) -> Option<(&'static str, Option<Timestamp>)> {
        let (record, dialog) = (self.present.get(&id)?, Some(("a dialog is open", None)));
        let Some(live) = self.live(id).filter(|_| record.ending.is_none() && record.state != State::Starting)
        else {
            return Some(("it is starting", None));
        };
        let witnesses = &record.agent.as_ref()?.witnesses;
        // Hooks run before a dialog shows.
        let expects_dialog = witnesses.open_ask().is_some() && !record.state.is_at_rest();
        // Claude Code shows its box a moment before it has loaded the conversation.
        let loading_until = witnesses
            .screen
            .as_ref()
            .filter(|_| witnesses.turn.is_none())
            .map(|screen| screen.at + SignedDuration::from_secs(3));
        let is_too_short = live.size().rows() < typing::MIN_ROWS_FOR_LINES
            && self.next_message(id).is_some_and(|it| it.text.contains('\n'));
        match live.obstacle() {
            _ if self.interrupting.contains(&id) => Some(("its turn is being interrupted", None)),
            // A lead whose plan or question waits has no dialog open.
            _ if record.state.has_dialog() && self.inbox.needs_person(id) || expects_dialog => dialog,
            Some(Obstacle::Dialog) => dialog,
            Some(Obstacle::Draft) => Some((DRAFT, None)),
            Some(Obstacle::NoBox) => Some(("its own input box is not showing", None)),
            _ if is_too_short => Some(("its terminal is too short for a message of several lines", None)),
            Some(Obstacle::Typing(left)) => {
                Some(("someone is typing in it", Timestamp::now().checked_add(left).ok()))
            }
            None => loading_until
                .filter(|&until| Timestamp::now() < until)
                .map(|until| ("it is starting", Some(until))),
        }
    }

    pub(super) fn follow_typing(
        &self,
        id: MessageId,
        typing: impl Future<Output = Result<(), &'static str>> + 'static,
    ) {
        self.then(typing, move |core, outcome| core.message_progress(id, Progress::Submitted(outcome)));
    }

    fn message_progress(&mut self, id: MessageId, progress: Progress) {
        // A hook that announces a dialog, or the receipt, may be waiting there.
        self.read_spool();
        let Some(Message { session, text, form, sender, .. }) =
            self.messages.get(&id).filter(|it| it.delivery == Delivery::Typing).cloned()
        else {
            return;
        };
        let has_hooks = self
            .record(session)
            .and_then(|record| record.agent.as_ref())
            .is_some_and(|agent| agent.witnesses.turn.is_some());
        match progress {
            Progress::Committed(Err(_)) if sender != Sender::Person => {
                self.unsaved_until = Timestamp::now() + SAVE_RETRY;
                self.set_delivery(id, Delivery::Waiting, None)
            }
            Progress::Committed(Err(why)) => {
                self.set_delivery(id, Delivery::Failed, Some(format!("it was not typed, as {why}")))
            }
            Progress::Committed(Ok(())) => {
                match self.live(session).filter(|_| self.obstacle(session).is_none()) {
                    Some(live) => {
                        self.follow_typing(id, live.type_prompt(typing::prompt(&text, form)));
                    }
                    None => self.set_delivery(id, Delivery::Waiting, None),
                }
            }
            Progress::Submitted(Err(why)) => self.set_delivery(id, Delivery::Failed, Some(why.into())),
            // No receipt comes for a command, or with hooks turned off. That the box took it has to do.
            Progress::Submitted(Ok(()))
                if !has_hooks || form == Form::Command && text.trim_start().starts_with(['/', '!']) =>
            {
                self.set_delivery(id, Delivery::Delivered, None);
            }
            Progress::Submitted(Ok(())) => {
                self.receipts_due.insert(id, Timestamp::now() + RECEIPT_PATIENCE);
            }
        }
        self.refresh(session);
    }

    pub(in crate::server::core) fn take_receipt(&mut self, session: SessionId, prompt: u64, at: Timestamp) {
        let is_confirmed = |it: &&Message| it.session == session && it.is_confirmed_by(prompt, at);
        let recent = self.messages.values().rev().take(MAX_WAITING);
        if let Some(id) =
            self.next_message(session).into_iter().chain(recent).find(is_confirmed).map(|message| message.id)
        {
            self.set_delivery(id, Delivery::Delivered, None);
        }
    }

    /// Interrupts the turn once for the urgent messages that wait.
    fn interrupt_if_urgent(&mut self, session: SessionId, phase: Option<Phase>) {
        let mut is_urgent = false;
        for id in self.queues.get(&session).into_iter().flatten() {
            if let Some(message) = self.messages.get_mut(id).filter(|it| it.is_urgent) {
                (message.is_urgent, is_urgent) = (false, true);
                self.shared.archive.put(MESSAGES, id.0, Some(message.clone()));
            }
        }
        let is_in_turn =
            self.record(session).zip(phase).is_some_and(|(record, phase)| record.is_in_turn(phase));
        if let Some(live) = self.live(session).filter(|_| is_urgent && is_in_turn).cloned() {
            self.interrupting.insert(session);
            self.then(async move { live.interrupt().await }, move |core, _| {
                core.interrupting.remove(&session);
                core.refresh(session);
            });
        }
    }
}
