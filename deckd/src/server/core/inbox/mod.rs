//! The inbox. `opening` takes requests in, `tending` keeps them true to their dialogs, `answering` delivers
//! answers, `confirming` checks who was first, and `rules` is for allowing a command more than once.

mod answering;
mod confirming;
mod opening;
mod rules;
mod tending;
mod tools;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::ops::Range;
use std::path::{Path, PathBuf};

use fleet::SessionId;
use fleet::audit::{Action, By, Row};
use fleet::event::{self, Source};
use fleet::request::standing::Standing;
use fleet::request::{Call, Closing, Kind, Request, RequestId};
use fleet::rules::Ledger;
use fleet::tier::Verdict;
use jiff::Timestamp;
use protocol::tiering::Tiers;
use protocol::{MAX_LISTED_BODY, Response, Waiting};
use tokio::sync::oneshot;

use self::answering::Answering;
use super::Core;
use super::requests::Step;
use crate::server::history::tables::{AUDIT, LEDGER, ONLY, REQUESTS};
use crate::server::offers::Line;
use crate::server::problems::Topic;

/// Where the outcome of something that takes a while goes.
pub type Reply = oneshot::Sender<Response>;

#[derive(Default)]
pub struct Inbox {
    open: BTreeMap<RequestId, Open>,
    last_id: u64,
    /// The newest, for an offer that comes after the end of its own call.
    closings: VecDeque<(SessionId, Timestamp, Closing)>,
    /// The newest commands, for a dialog that comes with no offer.
    announced: VecDeque<(SessionId, Call)>,
    /// Since when a session has had a dialog that is no request's.
    unclaimed_since: HashMap<SessionId, Timestamp>,
    /// When an answer of ours last went into a session.
    answered_at: HashMap<SessionId, Timestamp>,
    ledger: Ledger,
}

struct Open {
    request: Request,
    /// Until then its id is shown to nobody, as after a crash it could be another's.
    is_stored: bool,
    standing: Standing,
    /// It was made from its dialog, and gives way to a hook that comes late.
    is_guess: bool,
    hook: Option<Line>,
    /// A subagent's hook is released then, unless its dialog has shown all the same.
    on_trial_until: Option<Timestamp>,
    answering: Option<Answering>,
    /// Dropping it takes its popup down.
    popup: Option<oneshot::Sender<()>>,
}

impl Open {
    fn new(request: Request, is_stored: bool, standing: Standing) -> Open {
        let is_guess = request.content.kind == Kind::Dialog { is_known: false };
        Open {
            request,
            is_stored,
            standing,
            is_guess,
            hook: None,
            on_trial_until: None,
            answering: None,
            popup: None,
        }
    }

    /// Whether the person has to do something about it.
    fn needs_person(&self) -> bool {
        !self.answering.as_ref().is_some_and(|it| it.by.is_automatic())
    }
}

impl Inbox {
    /// The requests that stand for a session's dialogs.
    fn of(&self, session: SessionId) -> impl Iterator<Item = &Open> {
        self.open.values().filter(move |it| it.request.session == session && it.request.is_dialog())
    }

    fn ids_of(&self, session: SessionId) -> Vec<RequestId> {
        self.of(session).map(|it| it.request.id).collect()
    }

    fn by_nonce(&mut self, nonce: Timestamp) -> Option<&mut Open> {
        self.open.values_mut().find(|it| it.request.call.as_ref().is_some_and(|call| call.nonce == nonce))
    }

    pub fn needs_person(&self, session: SessionId) -> bool {
        self.of(session).any(Open::needs_person)
    }

    /// The session's one request, if a popup may offer to allow it, and what ends when the request does.
    pub fn offer_popup(&mut self, session: SessionId) -> Option<(&Request, oneshot::Receiver<()>)> {
        let [id] = self.ids_of(session)[..] else { return None };
        let open = self.open.get_mut(&id).filter(|it| it.request.is_routine() && it.is_stored)?;
        let (alive, moot) = oneshot::channel();
        open.popup = Some(alive);
        Some((&open.request, moot))
    }

    fn find(&self, id: RequestId) -> Result<&Open, String> {
        self.open.get(&id).ok_or_else(|| match (1..=self.last_id).contains(&id.0) {
            true => format!("{id} is no longer open; `fm audit` says what became of it"),
            false => format!("there is no request {id}; `fm inbox` lists them"),
        })
    }
}

impl Core {
    pub(super) fn list_inbox(&self, only: Option<RequestId>) -> Result<Step, String> {
        let open: Vec<&Open> = match only {
            Some(id) => vec![self.inbox.find(id)?],
            None => self.inbox.open.values().filter(|it| it.needs_person()).collect(),
        };
        let max_body = only.map_or(MAX_LISTED_BODY, |_| usize::MAX);
        let response = Response::Inbox(open.iter().map(|it| self.waiting(&it.request, max_body)).collect());
        Ok(if open.iter().all(|it| it.is_stored) {
            response.into()
        } else {
            self.once_stored(async { response })
        })
    }

    pub(super) fn stored_inbox(&self) -> Vec<Waiting> {
        let open = self.inbox.open.values().filter(|it| it.needs_person() && it.is_stored);
        open.map(|it| self.waiting(&it.request, MAX_LISTED_BODY)).collect()
    }

    fn waiting(&self, request: &Request, max_body: usize) -> Waiting {
        let owner = self.record(request.session).map(|it| (it.name.clone(), it.repo.clone()));
        let (name, repo) =
            owner.or_else(|| self.owner_of_request(request)).unwrap_or((request.session.to_string(), None));
        Waiting { request: request.public(max_body), name, repo }
    }

    pub(super) fn list_audit(
        &self,
        repo: Option<String>,
        when: Range<Option<Timestamp>>,
        limit: usize,
    ) -> Step {
        let (shared, key) = (self.shared.clone(), event::Event::key_at);
        let keys = when.start.map_or(0, key)..when.end.map_or(u64::MAX, key);
        let is_wanted = move |row: &Row| {
            repo.as_ref()
                .is_none_or(|wanted| row.repo.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(wanted)))
        };
        Step::Later(Box::pin(async move {
            let rows = shared.archive.last(AUDIT, keys, limit, is_wanted).await;
            rows.map_or_else(|why| Response::Refused(format!("{why:#}")), Response::Audit)
        }))
    }

    /// Gives the response once the store has all changes up to it, or has failed to take them.
    fn once_stored(&self, response: impl Future<Output = Response> + 'static) -> Step {
        let shared = self.shared.clone();
        Step::Later(Box::pin(async move {
            let response = response.await;
            let _ = shared.archive.confirm(true).await;
            response
        }))
    }

    /// As [`Core::once_stored`], for the response that `work` comes to send.
    fn reply_later(&mut self, work: impl FnOnce(&mut Core, Reply)) -> Step {
        let (reply, replied) = oneshot::channel();
        work(self, reply);
        self.once_stored(async { replied.await.unwrap_or(Response::Refused("deckd is stopping".into())) })
    }

    pub(super) fn audit(&self, row: Row) {
        let session = row.session.and_then(|id| self.record(id));
        self.shared.archive.put(AUDIT, event::Event::key_at(row.at), Some(row.in_session(session)));
    }

    /// An agent's try at something that only the person may do.
    pub(super) fn audit_intrusion(&self, session: Option<SessionId>, about: Option<RequestId>, why: &str) {
        let (now, by) = (Timestamp::now(), By::Agent);
        let row = match about.and_then(|id| self.inbox.open.get(&id)) {
            Some(open) => Row::about(now, Action::Refused, by, &open.request),
            None => Row::new(now, Action::Refused, by, "").in_session(session.and_then(|id| self.record(id))),
        };
        self.audit(row.saying(why));
    }

    fn save_request(&self, id: RequestId) {
        self.watchers.touch_inbox();
        self.shared.archive.put(REQUESTS, id.0, self.inbox.open.get(&id).map(|it| it.request.clone()));
    }

    fn save_ledger(&self) {
        self.shared.archive.put(LEDGER, ONLY, Some(self.inbox.ledger.clone()));
    }

    fn announce_request(&self, request: &Request, what: String) {
        self.emit(event::Event {
            at: Timestamp::now(),
            session: request.session,
            kind: Source::Request,
            name: what,
            detail: format!("{} {}", request.id, request.tool().unwrap_or(request.content.kind.word())),
        });
    }

    /// Reads the person's tiers, and gives each open request its tier anew if they have changed.
    pub(super) fn reload_tiers(&mut self) -> Tiers {
        let ((tiers, mistake), now) = (Tiers::load_or_last_good(&self.shared.paths), Timestamp::now());
        let file = self.shared.paths.tiers().display().to_string();
        match mistake.map(|mistake| format!("{mistake} (using the last good tiers)")) {
            Some(mistake) if self.shared.problems.all().contains(&mistake) => {}
            Some(mistake) => {
                self.audit(Row::new(now, Action::TiersRejected, By::Deckd, &file).saying(&mistake));
                self.shared.problems.set(Topic::Tiers, mistake);
            }
            None => _ = self.shared.problems.clear(Topic::Tiers),
        }
        let fingerprint = tiers.fingerprint();
        if fingerprint != self.inbox.ledger.tiers {
            self.inbox.ledger.tiers = fingerprint;
            self.audit(Row::new(Timestamp::now(), Action::TiersLoaded, By::Deckd, &file));
            self.save_ledger();
            self.inbox
                .open
                .keys()
                .copied()
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|id| self.retier(&tiers, id));
        }
        tiers
    }

    fn retier(&mut self, tiers: &Tiers, id: RequestId) {
        let Some(Request { session, content, call: Some(call), .. }) =
            self.inbox.open.get(&id).map(|it| &it.request)
        else {
            return;
        };
        let verdict = self.classify(tiers, *session, &content.kind, call);
        if let Some(open) = self.inbox.open.get_mut(&id).filter(|it| it.request.verdict != verdict) {
            open.request.verdict = verdict;
            self.save_request(id);
        }
    }

    fn classify(&self, tiers: &Tiers, session: SessionId, kind: &Kind, call: &Call) -> Verdict {
        if let Some(verdict) = kind.verdict() {
            return verdict;
        }
        let record = self.record(session);
        let own_home = record.and_then(|it| it.recipe.as_ref()?.launch.variable("HOME"));
        let home = own_home
            .map(|it| it.as_path().to_owned())
            .or_else(std::env::home_dir)
            .unwrap_or(PathBuf::from("/"));
        let project = Path::new(record.map_or(&call.cwd, |it| &it.cwd));
        tiers.classify_in(&self.shared.paths, &call.tool, &call.input, Path::new(&call.cwd), project, &home)
    }
}
