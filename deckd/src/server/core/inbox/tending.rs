//! Keeping a session's requests true to its dialogs.

use claude::dialog::Dialog;
use fleet::SessionId;
use fleet::activity::{Phase, Screen, Sign, Status, Turn};
use fleet::audit::{Action, By, Row};
use fleet::request::standing::{Fate, Scene, Shown, Standing};
use fleet::request::{Kind, RequestId};
use jiff::{SignedDuration, Timestamp};
use protocol::offer::Order;

use crate::server::core::Core;

/// How long a dialog may wait for the hook that tells what it is, and how long where none can be coming.
const HOOK_GRACE: SignedDuration = SignedDuration::from_secs(1);
const PAINT_GRACE: SignedDuration = SignedDuration::from_millis(300);

/// A session's screen, just now.
#[derive(Default)]
pub struct Look {
    /// With since when it has been as it is.
    pub dialog: Option<(Dialog, Timestamp)>,
    /// The requests that it could be.
    pub fits: Vec<RequestId>,
}

impl Core {
    pub(super) fn look(&self, session: SessionId) -> Look {
        let Some((dialog, since)) = self.live(session).and_then(|live| live.dialog()) else {
            return Look::default();
        };
        let fits =
            self.inbox.of(session).filter(|it| dialog.fits(&it.request)).map(|it| it.request.id).collect();
        Look { dialog: Some((dialog, since)), fits }
    }

    /// Whether Claude Code itself tells of a dialog, as against a hook that expects one.
    pub(super) fn shows_dialog(&self, session: SessionId) -> bool {
        self.record(session).and_then(|it| it.agent.as_ref()).is_some_and(|agent| {
            agent.witnesses.status.as_ref().is_some_and(|it| matches!(it.what, Status::Blocked(_)))
                || agent.witnesses.screen.as_ref().is_some_and(|it| matches!(it.what, Screen::Dialog(_)))
        })
    }

    /// Closes, opens and answers what is due. Returns when to do so again unprompted.
    pub(in crate::server::core) fn tend_requests(
        &mut self,
        session: SessionId,
        phase: Option<Phase>,
        now: Timestamp,
    ) -> Option<Timestamp> {
        let (ids, has_dialog) = (self.inbox.ids_of(session), matches!(phase, Some(Phase::Needs(_))));
        let unclaimed_since = self.inbox.unclaimed_since.remove(&session);
        if phase.is_none() {
            ids.into_iter().for_each(|id| self.close_request(id, Action::Expired, "its process ended"));
            self.inbox.answered_at.remove(&session);
            return None;
        }
        if ids.is_empty() && !has_dialog {
            return None;
        }
        let look = self.look(session);
        let due = ids.into_iter().filter_map(|id| self.review_request(id, &look, has_dialog, now)).min();
        if has_dialog && self.inbox.of(session).next().is_none() {
            return self.claim_dialog(session, look, unclaimed_since.unwrap_or(now), now);
        }
        look.fits.iter().for_each(|&id| self.trust_if_guest(id));
        due.into_iter().chain(self.advance_answer(session, now)).min()
    }

    fn review_request(
        &mut self,
        id: RequestId,
        look: &Look,
        has_dialog: bool,
        now: Timestamp,
    ) -> Option<Timestamp> {
        let session = self.inbox.open.get(&id)?.request.session;
        let live = self.live(session);
        let keyed_at =
            live.and_then(|live| live.typed_at()).max(self.inbox.answered_at.get(&session).copied());
        let shown = match &look.dialog {
            _ if look.fits.contains(&id) => Shown::This,
            Some((dialog, _)) if !dialog.options().is_empty() || dialog.is_known() => Shown::Another,
            _ => Shown::Nothing,
        };
        let scene = Scene { has_dialog, shown, size: live.map(|live| live.size()), keyed_at };
        let is_in_front = match live {
            Some(_) => look.fits == [id],
            None => self.shows_dialog(session) && self.inbox.of(session).count() == 1,
        };
        let open = self.inbox.open.get_mut(&id)?;
        match open.on_trial_until.filter(|_| open.needs_person()) {
            Some(until) if now < until => return Some(until),
            Some(_) if is_in_front => open.hook.iter().for_each(|hook| drop(hook.send(Order::Stay(None)))),
            Some(_) => (open.hook, open.standing) = (None, Standing::default()),
            None => {}
        }
        open.on_trial_until = open.on_trial_until.filter(|_| !open.needs_person());
        if let Some((dialog, _)) = look.dialog.as_ref().filter(|_| look.fits == [id]) {
            if std::mem::replace(&mut open.request.options, dialog.options().to_vec()) != dialog.options() {
                self.watchers.touch_inbox();
            }
            if open.request.content.kind == (Kind::Dialog { is_known: false }) {
                open.request.content.body = dialog.content().body;
            }
        }
        let is_replaced = open.request.call.is_none() && shown == Shown::Another;
        let has_landed =
            open.answering.as_ref().is_some_and(|it| it.is_sent()) && !has_dialog && shown != Shown::This;
        match open.standing.review(scene, now) {
            Fate::Open(until) if !is_replaced && !has_landed => until,
            _ => {
                self.close_request(id, Action::Closed, "");
                None
            }
        }
    }

    /// Makes a request of a dialog that no hook has told of, once it is clear that none will.
    fn claim_dialog(
        &mut self,
        session: SessionId,
        look: Look,
        since: Timestamp,
        now: Timestamp,
    ) -> Option<Timestamp> {
        let record = self.present.get(&session)?;
        let turn = record.agent.as_ref()?.witnesses.turn.as_ref().map(|turn| turn.what);
        let grace =
            if matches!(turn, Some(Turn::Working | Turn::Delegated)) { HOOK_GRACE } else { PAINT_GRACE };
        let dialog = look.dialog.map(|(dialog, _)| dialog).unwrap_or_default();
        if !dialog.is_known() && now < since + grace {
            self.inbox.unclaimed_since.insert(session, since);
            return Some(since + grace);
        }
        let doing = record.doing().unwrap_or("a dialog is open").to_owned();
        if self.open_announced(session, &dialog).is_some() {
            return Some(now);
        }
        let mut content = dialog.content();
        if content.summary.is_empty() {
            content.summary = doing;
        }
        let verdict = content.kind.verdict()?;
        self.open_request(self.next_request(session, content, verdict, None));
        Some(now)
    }

    /// Claude Code ends a hook when the person says no, and a hook ends itself once it has given an answer.
    pub(in crate::server::core) fn hook_left(&mut self, nonce: Timestamp, has_answered: bool) {
        let Some(open) = self.inbox.by_nonce(nonce) else { return };
        let (id, session) = (open.request.id, open.request.session);
        let was_on_trial = open.on_trial_until.take().is_some();
        open.hook = None;
        let is_on_screen = self.look(session).fits.contains(&id);
        if has_answered {
            // Where nothing could show that its dialog has closed, this has to do.
            if !is_on_screen && (self.inbox.of(session).count() > 1 || !self.shows_dialog(session)) {
                self.close_request(id, Action::Closed, "");
            }
        } else if !self.miss_if_by_hook(id) && !is_on_screen && !was_on_trial {
            self.close_request(id, Action::Closed, "");
        }
        self.refresh(session);
    }

    /// `action` is what the audit says, unless an answer of ours has been sent to it. This releases its hook.
    pub(super) fn close_request(&mut self, id: RequestId, action: Action, why: &str) {
        self.close_request_by(
            id,
            action,
            if action == Action::Expired { By::Deckd } else { By::Person },
            why,
        );
    }

    pub(super) fn close_request_by(&mut self, id: RequestId, action: Action, by: By, why: &str) {
        let Some(open) = self.inbox.open.remove(&id) else { return };
        let (request, now) = (open.request, Timestamp::now());
        self.save_request(id);
        let agent = self.record_mut(request.session).and_then(|record| record.agent.as_mut());
        if let Some((agent, call)) = agent.zip(request.call.as_ref()) {
            agent.witnesses.hear(now, Sign::Closed(Some(call.name.clone())));
        }
        let landed = open.answering.and_then(|answering| self.conclude(&request, answering));
        // The person's own menus are among the unknown ones.
        if landed.is_none() && request.content.kind != (Kind::Dialog { is_known: false }) {
            let mut row = Row::about(now, action, by, &request).saying(why);
            row.repo = request.content.kind.project().and_then(repo::name);
            self.audit(row);
        }
        self.announce_request(&request, landed.unwrap_or(action).word());
    }
}
