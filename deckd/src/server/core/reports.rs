//! Taking in what hooks, status reports and screens say.

use std::collections::HashSet;

use claude::hooks::{Hook, STATUS_LINE};
use fleet::activity::{Screen, Seen, Sign, Status};
use fleet::caller::Caller;
use fleet::event::{Event, Source};
use fleet::{Kind, SessionId};
use jiff::Timestamp;
use protocol::spool::{self, Envelope};

use super::Core;
use crate::server::Shared;
use crate::server::history::Job;
use crate::server::problems::Topic;
use crate::server::wire::Wire;

impl Core {
    pub(super) fn read_spool(&mut self) {
        let names = spool::names(&self.shared.paths);
        let taken = std::mem::replace(&mut self.taken, names.iter().cloned().collect());
        let mut touched = HashSet::new();
        for name in names.into_iter().filter(|name| !taken.contains(name)) {
            let path = self.shared.paths.spool().join(&name);
            match std::fs::read(&path) {
                Ok(json) => touched
                    .extend(serde_json::from_slice(&json).ok().and_then(|envelope| self.take_hook(envelope))),
                // Out of descriptors, perhaps. It is read with the next one.
                Err(_) => {
                    self.taken.remove(&name);
                    continue;
                }
            }
            self.shared.archive.send(Job::Discard(path));
        }
        touched.into_iter().for_each(|id| self.refresh(id));
    }

    /// For an event that the spool had no room for. It lasts only as long as this server until it is stored.
    pub(super) fn hear(&mut self, envelope: serde_json::Value, wire: &Wire) {
        // A sandbox may keep an agent from the spool and not from the socket. So this is taken only while the spool
        // is of no use, and only from the session itself.
        let Shared { paths, problems, .. } = &*self.shared;
        if !(problems.has(Topic::Store) || !paths.spool().is_dir() || paths.is_full()) {
            return;
        }
        let Ok(Caller::Agent(session @ Some(_))) = self.caller(wire) else { return };
        let Ok(mut envelope) = serde_json::from_value::<Envelope<Hook>>(envelope) else { return };
        (envelope.hook.allowed, envelope.at) = (None, envelope.at.min(jiff::Timestamp::now()));
        if envelope.session.is_none_or(|it| Some(it) == session) {
            self.take_hook(Envelope { session, ..envelope }).into_iter().for_each(|id| self.refresh(id));
        }
    }

    /// Returns the session that it was about.
    fn take_hook(&mut self, Envelope { at, session, pid, hook }: Envelope<Hook>) -> Option<SessionId> {
        let id = session.or_else(|| self.observed_for(pid?, at, &hook))?;
        let (record, report) = (self.record_mut(id)?, hook.report(pid));
        let (has_process, has_ended) = (record.pid.is_some(), record.has_ended());
        let agent = record.agent.as_mut()?;
        let is_first = agent.conversations.is_empty();
        let cost_before = agent.cost_usd().unwrap_or_default();
        let is_own = agent.take(at, protocol::local(at).date(), &report);
        let spent = agent.cost_usd().unwrap_or_default() - cost_before;
        if !has_process {
            agent.forget_process();
        }
        if !is_own {
            return None;
        }
        // With its own `--worktree`, Claude Code starts in another folder, and has to be resumed there.
        let identity = protocol::paths::identity;
        if is_first
            && !has_ended
            && record.kind == Kind::Claude
            && report.opening.is_some()
            && identity(&hook.cwd).is_some_and(|it| Some(it) != identity(&record.cwd))
        {
            record.cwd = hook.cwd.clone();
            record
                .recipe
                .iter_mut()
                .for_each(|recipe| std::sync::Arc::make_mut(recipe).launch.cwd = hook.cwd.clone().into());
            (agent.baseline, agent.checkout) = (None, None);
            self.survey(id);
        }
        if hook.event != STATUS_LINE {
            self.emit(Event {
                at,
                session: id,
                kind: Source::Hook,
                name: hook.event.clone(),
                detail: hook.summary(),
            });
        }
        self.budget_hears(id, at, &hook, spent);
        report.prompt.into_iter().for_each(|prompt| self.take_receipt(id, prompt, at));
        self.usage_hears(id, at, &hook);
        self.inbox_hears(id, at, &hook);
        self.task_hears(id, at, &hook);
        self.guest_hears(id, at, &hook);
        if let Some(said) = hook.last_words() {
            self.answer_asks(id, said);
            self.turn_ended(id);
        }
        if hook.takes_queued_prompts() {
            self.close_queued_messages(id, None);
        }
        self.survey_now_and_then(id);
        self.save(id);
        Some(id)
    }

    pub(super) fn take_permission_mode(&mut self, id: SessionId, mode: &str) {
        let agent = self.present.get_mut(&id).and_then(|record| record.agent.as_mut());
        agent.into_iter().for_each(|agent| agent.note_permission_mode(Timestamp::now(), mode));
        self.save(id);
    }

    pub(super) fn take_sign(&mut self, id: SessionId, at: Timestamp, sign: Sign, words: Option<String>) {
        // Claude Code runs a hook before it shows what the hook is about, so its words are there to be had.
        if !matches!(sign, Sign::Screen(Screen::Working | Screen::Other)) {
            self.read_spool();
        }
        let Some(agent) = self.present.get_mut(&id).and_then(|record| record.agent.as_mut()) else { return };
        let has_own_words = agent.witnesses.open_ask().is_some()
            || agent.witnesses.status.as_ref().is_some_and(|it| matches!(it.what, Status::Blocked(_)));
        let words = match &sign {
            Sign::Screen(Screen::Dialog(_)) if !has_own_words => Some("a dialog is open".to_owned()),
            _ => words,
        };
        if let Some(words) = words {
            Seen::offer(&mut agent.doing, at, words);
        }
        // No hook says that a dialog was answered until its tool has ended.
        if agent.witnesses.is_end_of_dialog(&sign) {
            agent.witnesses.hear(at, Sign::Closed(None));
        }
        agent.witnesses.hear(at, sign);
        self.refresh(id);
    }
}
