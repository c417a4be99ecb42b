//! Telling those who follow the fleet what has changed, once after each event.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::{Rc, Weak};

use fleet::card::Card;
use fleet::{Kind, Session, SessionId};
use jiff::{SignedDuration, Timestamp};

use super::Core;
use crate::server::merged::Merged;
use crate::server::watcher::{Audience, Watcher};

/// An ended session is on the board this long, and for as long as it has a worktree. That covers today's spend.
const RECENT: SignedDuration = SignedDuration::from_hours(25);

#[derive(Default)]
pub struct Watchers {
    all: Vec<Weak<Watcher>>,
    /// As they were last told, each with how many clients it had.
    cards: HashMap<SessionId, (Card, usize)>,
    problems: Vec<String>,
    touched: RefCell<HashSet<SessionId>>,
    is_inbox_touched: Cell<bool>,
}

impl Watchers {
    pub fn touch(&self, id: SessionId) {
        if !self.all.is_empty() {
            self.touched.borrow_mut().insert(id);
        }
    }

    pub fn touch_inbox(&self) {
        self.is_inbox_touched.set(true);
    }

    pub fn tell(&self, change: impl Fn(&mut Merged)) {
        self.all.iter().filter_map(Weak::upgrade).for_each(|watcher| watcher.tell(&change));
    }

    pub fn of(&self, audience: Audience) -> impl Iterator<Item = Rc<Watcher>> {
        self.all.iter().filter_map(Weak::upgrade).filter(move |it| it.audience == audience)
    }
}

impl Core {
    pub(super) fn add_watcher(&mut self, audience: Audience) -> Rc<Watcher> {
        let (watcher, since) = (Watcher::new(audience), Timestamp::now() - RECENT);
        match audience {
            Audience::Screens => return watcher,
            Audience::Board => self.tell_of_hosts(&watcher),
            Audience::Mirror | Audience::Agent => {}
        }
        let ended = self.ended.since(since).chain(self.ended.tied().filter(|it| it.worktree.is_some()));
        watcher.tell(|pending| {
            (pending.rest.changes, pending.rest.lanes) = self.train_records();
            (pending.rest.orders, pending.rest.tasks) = self.team_records();
            pending.cards = self.present.values().chain(ended).map(|it| (it.id, self.card(it))).collect();
            let shown = pending.cards.values().flatten().filter(|_| audience == Audience::Mirror);
            pending.rows = shown.filter_map(|it| Some((it.id, self.listed(self.record(it.id)?)))).collect();
            pending.rest.notes = self.all_notes().cloned().collect();
            pending.rest.inbox = Some(self.stored_inbox());
            pending.rest.usage = Some(self.usage.standing().clone());
            pending.rest.problems = Some(self.shared.problems.all());
        });
        self.watchers.all.push(Rc::downgrade(&watcher));
        watcher
    }

    /// `None` for a session that has not had a process yet.
    fn card(&self, record: &Session) -> Option<Card> {
        let waiting = self.queues.get(&record.id).map_or(0, Vec::len);
        (record.run > 0 || record.kind == Kind::Observed).then(|| Card::of(record, waiting))
    }

    pub(super) fn publish(&mut self) {
        self.watchers.all.retain(|watcher| watcher.strong_count() > 0);
        let touched = self.watchers.touched.take();
        if self.watchers.all.is_empty() {
            return self.watchers.cards = HashMap::new();
        }
        for id in touched {
            let Some((record, card)) = self.record(id).and_then(|it| Some((it, self.card(it)?))) else {
                self.watchers.cards.remove(&id);
                self.watchers.tell(|pending| drop(pending.cards.insert(id, None)));
                continue;
            };
            let (now, before) =
                ((card, self.live(id).map_or(0, |it| it.clients())), self.watchers.cards.get(&id));
            if before.is_none_or(|it| it.0 != now.0) {
                self.watchers.tell(|pending| drop(pending.cards.insert(id, Some(now.0.clone()))));
            }
            if before != Some(&now) {
                for mirror in self.watchers.of(Audience::Mirror) {
                    mirror.tell(|pending| drop(pending.rows.insert(id, self.listed(record))));
                }
                self.watchers.cards.insert(id, now);
            }
        }
        if self.watchers.is_inbox_touched.take() {
            let inbox = self.stored_inbox();
            self.watchers.tell(|pending| pending.rest.inbox = Some(inbox.clone()));
        }
        let problems = self.shared.problems.all();
        if problems != self.watchers.problems {
            self.watchers.tell(|pending| pending.rest.problems = Some(problems.clone()));
            self.watchers.problems = problems;
        }
    }

    pub(super) fn mark_seen(&mut self, id: SessionId) {
        self.drop_nudges_of(id);
        if self.record_mut(id).is_some_and(|record| std::mem::take(&mut record.is_unseen)) {
            self.save(id);
        }
    }
}
