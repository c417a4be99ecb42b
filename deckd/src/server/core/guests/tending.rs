//! Keeping a guest's report true to its session.

use claude::hooks::Hook;
use fleet::agent::Tokens;
use fleet::team::placing::Told;
use fleet::team::progress::Next;
use fleet::team::stay::Stay;
use fleet::team::{TaskState, words};
use fleet::text::shorten;
use fleet::{Ending, SessionId};
use jiff::Timestamp;

use crate::server::core::Core;
use crate::server::core::team::{detail_of, findings_of};

impl Core {
    /// Returns whether it is a guest's session.
    fn edit_guest_in(&mut self, session: SessionId, change: impl FnOnce(&mut Stay)) -> bool {
        self.guests
            .stay_in(session)
            .map(|it| it.report.key)
            .and_then(|key| self.guests.edit(key, change))
            .is_some()
    }

    pub(in crate::server::core) fn guest_hears(&mut self, session: SessionId, at: Timestamp, hook: &Hook) {
        let is_news = self.guests.stay_in(session).is_some_and(|it| at > it.task.run.judged_at);
        if let Some(words) = hook.last_words().filter(|_| is_news) {
            let has_queue = self.has_queued_message(session);
            self.edit_guest_in(session, |stay| stay.task.run.hear(at, words, has_queue));
        }
    }

    pub(in crate::server::core) fn guest_has_changed(&mut self, session: SessionId, files: &[String]) {
        if self
            .guests
            .stay_in(session)
            .is_some_and(|it| it.task.state.holds_slot() && it.report.files != files)
        {
            self.edit_guest_in(session, |stay| stay.report.files = files.to_vec());
        }
    }

    /// Returns whether it is a guest's, which is booked at its home and not here.
    pub(in crate::server::core) fn guest_spends(
        &mut self,
        session: SessionId,
        usd: f64,
        tokens: Tokens,
    ) -> bool {
        self.edit_guest_in(session, |stay| stay.report.spent.add(usd, tokens))
    }

    /// Whether its home is yet to say what its last step means for the budgets there.
    pub(in crate::server::core) fn awaits_booking(&self, session: SessionId) -> bool {
        let guest = self.guests.of(session).filter(|it| self.guests.links.contains_key(&it.home));
        guest.is_some_and(|it| {
            it.stay.placement.booked.is_some_and(|usd| usd < it.stay.report.spent.micro_usd)
        })
    }

    pub(in crate::server::core) fn guest_is_held(&mut self, session: SessionId, why: Option<String>) {
        if self.guests.stay_in(session).is_some_and(|it| it.report.why != why) {
            self.edit_guest_in(session, |stay| stay.report.why = why);
        }
    }

    pub(in crate::server::core) fn guest_missed(&mut self, session: SessionId, why: &str, text: &str) {
        if let Some(text) = text.strip_prefix(words::FROM_LEAD) {
            let told = Told::Missed { why: why.to_owned(), text: shorten(text, 400) };
            self.edit_guest_in(session, |stay| {
                _ = stay.task.state.holds_slot() && stay.keep(fastrand::u64(..), told)
            });
        }
    }

    pub(super) fn note_tip(&mut self, key: u64) {
        self.guests.edit(key, |stay| {
            stay.report.tip = stay.task.branch().and_then(|it| repo::train::branch_tip(&stay.task.repo, it))
        });
    }

    /// Returns when to look again unprompted.
    pub(in crate::server::core) fn tend_guest(
        &mut self,
        session: SessionId,
        now: Timestamp,
    ) -> Option<Timestamp> {
        let (Stay { task, report, .. }, record) = (self.guests.stay_in(session)?, self.record(session)?);
        let (key, is_stopped) = (report.key, task.state == TaskState::Cancelled);
        match self.next_for(task, now)? {
            Next::LookAgain(at) => return Some(at),
            Next::Check => self.check_guest(key, session),
            Next::Resume => _ = self.guests.edit(key, |stay| stay.resumed(now)),
            Next::Trouble(trouble) => {
                let detail = detail_of(record);
                self.guests.edit(key, |stay| stay.troubled(trouble, detail, now));
                self.note_tip(key);
                return Some(now);
            }
            Next::Park if self.live(session).is_some() && (is_stopped || self.is_free_to_park(session)) => {
                self.begin_ending(session, Ending::Park)
            }
            Next::Nothing if record.pid.is_none() => self.guests.stir(),
            Next::Nothing | Next::Park => {}
        }
        None
    }

    fn check_guest(&mut self, key: u64, session: SessionId) {
        let Some(stay) = self.guests.stay_in(session).filter(|_| !self.guests.busy.contains_key(&key)) else {
            return;
        };
        let (task, said) = (stay.task.clone(), stay.task.run.said.clone());
        self.work_for(
            key,
            move |_| Ok(findings_of(&task)),
            move |core, findings| {
                // It may have been given more to do meanwhile.
                core.read_spool();
                let now = Timestamp::now();
                let is_current = core.guests.stay_in(session).is_some_and(|it| {
                    it.task.run.said == said && core.next_for(&it.task, now) == Some(Next::Check)
                });
                if is_current {
                    core.guests.edit(key, |stay| stay.turn_over(findings.flatten(), now));
                    core.note_tip(key);
                }
                core.refresh_later(session);
            },
        );
    }
}
