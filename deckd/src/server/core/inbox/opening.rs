//! How requests come to be, and what hooks then say of them.

use claude::dialog::Dialog;
use claude::hooks::{Allowed, Hook};
use fleet::audit::{Action, Row};
use fleet::request::route::Via;
use fleet::request::standing::Standing;
use fleet::request::{Call, Closing, Content, Kind, Request, RequestId};
use fleet::rules::Ledger;
use fleet::tier::Verdict;
use fleet::{Session, SessionId};
use jiff::{SignedDuration, Timestamp};
use protocol::offer::Offer;

use super::Open;
use crate::server::core::Core;
use crate::server::history::tables::{LAST_REQUEST, ONLY};
use crate::server::offers::Line;

/// A subagent in the foreground shows its dialog within this time, hook or no hook.
const TRIAL: SignedDuration = SignedDuration::from_millis(400);
/// Closings, and announced commands.
const MAX_REMEMBERED: usize = 256;
/// For one session. Any more are answered in its terminal.
const MAX_OPEN: usize = 100;

impl Core {
    pub(in crate::server::core) fn take_offer(&mut self, offer: Offer, content: Content, hook: Option<Line>) {
        // The hook wrote there first.
        self.read_spool();
        let Some(session) = self.present.values().find(|record| is_from(&offer, record)).map(|it| it.id)
        else {
            return;
        };
        let is_on_trial = !offer.call.agent.is_empty() && !offer.is_staying && hook.is_some();
        let known = self.inbox.by_nonce(offer.call.nonce).map(|open| open.request.id);
        let Some(id) = known.or_else(|| self.open_call(session, offer.call, content)) else { return };
        if let Some(open) = self.inbox.open.get_mut(&id) {
            (open.hook, open.on_trial_until) = (hook, is_on_trial.then(|| Timestamp::now() + TRIAL));
        }
        self.allow_if_agreed(id);
        self.refresh(session);
    }

    fn open_call(&mut self, session: SessionId, call: Call, content: Content) -> Option<RequestId> {
        let tiers = self.reload_tiers();
        let verdict = self.classify(&tiers, session, &content.kind, &call);
        let request = self.next_request(session, content, verdict, Some(call));
        let mut closings = self.inbox.closings.iter().filter(|(of, ..)| *of == session);
        let is_over = closings.any(|(_, at, it)| {
            !matches!(it, Closing::Call { .. }) && !it.ends(*at, [&request].into_iter()).is_empty()
        });
        if is_over || self.inbox.of(session).count() >= MAX_OPEN {
            return None;
        }
        let name = |request: &Request| request.call.as_ref().map(|call| call.name.clone());
        let is_same =
            |it: &&Open| it.is_guess && (it.request.call.is_none() || name(&it.request) == name(&request));
        let guess = self.inbox.of(session).find(is_same).map(|it| it.request.id);
        guess.into_iter().for_each(|id| self.close_request(id, Action::Expired, "its hook came late"));
        Some(self.open_request(request))
    }

    /// Opens a request for the command that `dialog` shows whole, if a hook has announced that one.
    pub(super) fn open_announced(&mut self, session: SessionId, dialog: &Dialog) -> Option<RequestId> {
        let mut calls = self.inbox.announced.iter().filter(|(of, _)| *of == session).map(|(_, call)| call);
        let call = calls.find(|call| dialog.shows(call))?.clone();
        let content = claude::asking::content(&call, None);
        let id = self.open_call(session, call, content)?;
        self.inbox.open.get_mut(&id)?.is_guess = true;
        Some(id)
    }

    pub(super) fn next_request(
        &self,
        session: SessionId,
        content: Content,
        verdict: Verdict,
        call: Option<Call>,
    ) -> Request {
        let (id, opened_at) = (RequestId(self.inbox.last_id + 1), Timestamp::now());
        Request { id, session, opened_at, content, verdict, call, options: Vec::new(), miss: None }
    }

    pub(super) fn open_request(&mut self, request: Request) -> RequestId {
        let id = request.id;
        self.inbox.last_id = id.0;
        self.inbox.open.insert(id, Open::new(request, false, Standing::default()));
        self.shared.archive.put(LAST_REQUEST, ONLY, Some(id.0));
        self.save_request(id);
        // With a full disk it is better shown than hidden.
        self.after_commit(move |core, _| core.request_stored(id));
        id
    }

    fn request_stored(&mut self, id: RequestId) {
        self.inbox.open.entry(id).and_modify(|open| open.is_stored = true);
        self.watchers.touch_inbox();
        self.inbox
            .open
            .get(&id)
            .into_iter()
            .for_each(|open| self.announce_request(&open.request, "open".into()));
        self.trust_if_guest(id);
    }

    pub(in crate::server::core) fn inbox_hears(&mut self, session: SessionId, at: Timestamp, hook: &Hook) {
        if let Some(Allowed { ground, tier, command }) = &hook.allowed {
            let mut row =
                Row::new(at, Action::Allow, (*ground).into(), command.as_ref().unwrap_or(&hook.summary()));
            (row.session, row.tier, row.tool) = (Some(session), Some(*tier), Some(hook.tool.clone()));
            (row.kind, row.via) = (Some(Kind::Permission.word().into()), Some(Via::Hook));
            self.audit(row);
        }
        hook.announced_command(at)
            .into_iter()
            .for_each(|call| self.inbox.announced.push_front((session, call)));
        self.inbox.announced.truncate(MAX_REMEMBERED);
        let Some(closing) = hook.closing() else { return };
        for id in closing.ends(at, self.inbox.of(session).map(|it| &it.request)) {
            match closing {
                Closing::All => self.close_request(id, Action::Expired, "its conversation ended"),
                _ => self.close_request(id, Action::Closed, ""),
            }
        }
        self.inbox.closings.push_front((session, at, closing));
        self.inbox.closings.truncate(MAX_REMEMBERED);
    }

    pub(in crate::server::core) fn take_up_inbox(
        &mut self,
        requests: Vec<Request>,
        last_id: u64,
        ledger: Ledger,
    ) {
        self.inbox.last_id = self.inbox.last_id.max(last_id);
        if self.inbox.ledger == Ledger::default() {
            self.inbox.ledger = ledger;
        }
        // The store may be a new one.
        if self.inbox.last_id > last_id {
            self.shared.archive.put(LAST_REQUEST, ONLY, Some(self.inbox.last_id));
            self.inbox.open.keys().for_each(|&id| self.save_request(id));
            self.save_ledger();
        }
        for request in requests {
            self.refresh_later(request.session);
            let is_old = request.opened_at + SignedDuration::from_secs(2) < Timestamp::now();
            let standing = if is_old { Standing::recovered() } else { Standing::default() };
            self.inbox.open.entry(request.id).or_insert(Open::new(request, true, standing));
        }
        self.reload_tiers();
    }
}

/// A Claude that the session's own has started may inherit its hooks.
fn is_from(offer: &Offer, record: &Session) -> bool {
    let is_named = offer
        .session
        .map_or(record.kind == fleet::Kind::Observed && record.pid == offer.pid, |id| id == record.id);
    is_named
        && record.pid.is_some()
        && record.conversation() == Some(&offer.conversation)
        && record
            .agent
            .as_ref()
            .and_then(|agent| agent.pid)
            .zip(offer.pid)
            .is_none_or(|(own, theirs)| own == theirs)
}
