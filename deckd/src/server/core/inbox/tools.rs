//! Requests that a lead makes with its tools. No dialog stands behind them, and the answer is a wake.

use fleet::audit::{Action, By};
use fleet::request::answer::Answer;
use fleet::request::{Content, Kind, RequestId};
use fleet::tier::{Tier, Verdict};
use fleet::{SessionId, State};
use protocol::Response;

use super::{Inbox, Reply};
use crate::server::core::Core;

/// For one that the person made with `fm tool`.
const NO_SESSION: SessionId = SessionId(0);

impl Inbox {
    /// Oldest first.
    pub fn requests(&self) -> impl Iterator<Item = &fleet::request::Request> {
        self.open.values().map(|it| &it.request)
    }

    pub fn request(&self, id: RequestId) -> Result<&fleet::request::Request, String> {
        self.find(id).map(|it| &it.request)
    }

    pub fn find_by_kind(&self, is_wanted: impl Fn(&Kind) -> bool) -> Option<RequestId> {
        self.open.values().find(|it| is_wanted(&it.request.content.kind)).map(|it| it.request.id)
    }

    /// The state that its oldest such request puts a session in.
    pub fn asked_by_tool(&self, session: SessionId) -> Option<State> {
        let open =
            self.open.values().find(|it| it.request.session == session && it.request.is_from_tool())?;
        Some(if matches!(open.request.content.kind, Kind::Question(_)) {
            State::AskedYou
        } else {
            State::NeedsApproval
        })
    }
}

impl Core {
    pub(in crate::server::core) fn open_tool_request(
        &mut self,
        session: Option<SessionId>,
        content: Content,
    ) -> RequestId {
        let verdict = content.kind.verdict().unwrap_or(Verdict { tier: Tier::Caution, why: String::new() });
        self.open_judged_request(session, content, verdict)
    }

    pub(in crate::server::core) fn open_judged_request(
        &mut self,
        session: Option<SessionId>,
        content: Content,
        verdict: Verdict,
    ) -> RequestId {
        match session.filter(|&id| self.live(id).is_some()) {
            Some(id) => self.refresh_later(id),
            None => self.tell_person(&format!("a {} waits for you", content.kind.word()), &content.summary),
        }
        self.open_request(self.next_request(session.unwrap_or(NO_SESSION), content, verdict, None))
    }

    pub(in crate::server::core) fn withdraw_request(&mut self, id: RequestId, action: Action, why: &str) {
        self.refresh_asker(id);
        self.close_request(id, action, why);
    }

    /// For `request_withdraw`.
    pub(in crate::server::core) fn take_back_request(&mut self, id: RequestId, by: By) {
        self.refresh_asker(id);
        self.close_request_by(id, Action::Withdrawn, by, "");
    }

    fn refresh_asker(&mut self, id: RequestId) {
        self.inbox.request(id).map(|it| it.session).into_iter().for_each(|it| self.refresh_later(it));
    }

    pub(in crate::server::core) fn revise_request(&mut self, id: RequestId, content: Content) {
        self.inbox.open.entry(id).and_modify(|open| open.request.content = content);
        self.save_request(id);
    }

    pub(super) fn answer_tool_request(&mut self, id: RequestId, answer: Answer, reply: Option<Reply>) {
        let Some(kind) = self.inbox.open.get(&id).map(|it| it.request.content.kind.clone()) else { return };
        let applied =
            self.apply_proposal(&kind, &answer).and_then(|()| self.skill_answered(id, &kind, &answer));
        if let Err(why) = applied.and_then(|()| self.budget_answered(&kind, &answer)) {
            return drop(
                reply.map(|reply| reply.send(Response::Refused(format!("{why:#}; {id} is still open")))),
            );
        }
        self.withdraw_request(id, Action::of(&answer), &answer.words());
        match kind {
            Kind::Landing(change) => self.landing_answered(change, &answer),
            Kind::Setting { .. } => self.stir_train(),
            Kind::Skill(_) | Kind::Budget(_) => {}
            Kind::Gated(_) | Kind::Secret(_) => self.vault_answered(id, &kind, &answer),
            _ => self.tool_request_answered(id, &answer),
        }
        reply.map(|reply| reply.send(Response::Answered(None)));
    }
}
