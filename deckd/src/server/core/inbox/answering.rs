//! One pipeline for every answer: check the tier, commit, deliver, verify, audit. Nothing is sent twice.

use claude::transcript::Receipt;
use fleet::SessionId;
use fleet::audit::{Action, By, Row};
use fleet::request::answer::{Answer, Manner};
use fleet::request::route::{self, Facts, Keys, Route, Via};
use fleet::request::{Request, RequestId};
use fleet::text::one_line;
use jiff::{SignedDuration, Timestamp};
use protocol::Response;
use protocol::offer::Order;

use super::Reply;
use super::confirming::await_receipt;
use crate::server::core::Core;
use crate::server::core::control::Phase;
use crate::server::core::requests::Step;

/// How long a key or a hook's answer may take to show its effect.
const EFFECT: SignedDuration = SignedDuration::from_secs(5);
/// More keys than any dialog needs.
const MAX_STEPS: u8 = 8;

pub struct Answering {
    answer: Answer,
    pub by: By,
    /// The time of its row in the audit.
    at: Timestamp,
    stage: Stage,
    steps: u8,
    reply: Option<Reply>,
}

/// An answer that was sent, and whose request has closed.
struct Concluded {
    request: Request,
    answering: Answering,
    via: Via,
    /// It denies by hook, and a Yes in the terminal would have gone unseen, as another dialog took its place.
    is_blind: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// The audit is to have it before the session does.
    Committing,
    /// Since then.
    Routing(Timestamp),
    /// A key that moves towards the answer was pressed then.
    Stepped(Timestamp),
    Sent(Via, Timestamp),
}

impl Answering {
    pub fn is_sent(&self) -> bool {
        matches!(self.stage, Stage::Sent(..))
    }

    fn action(&self) -> Action {
        Action::of(&self.answer)
    }

    fn row(&self, action: Action, request: &Request) -> Row {
        let mut row = Row::about(self.at, action, self.by, request);
        row.via = if let Stage::Sent(via, _) = self.stage { Some(via) } else { None };
        row
    }

    fn respond(self, response: Response) {
        self.reply.map(|reply| reply.send(response));
    }
}

impl Core {
    pub(in crate::server::core) fn take_answer(&mut self, id: RequestId, answer: Answer) -> Step {
        self.reply_later(|core, reply| core.begin_answer(id, answer, By::Person, Some(reply)))
    }

    pub(in crate::server::core) fn begin_answer(
        &mut self,
        id: RequestId,
        answer: Answer,
        by: By,
        reply: Option<Reply>,
    ) {
        let at = Timestamp::now();
        let checked = self.inbox.find(id).and_then(|open| match open.answering {
            Some(_) => Err(format!("{id} is being answered by someone else, and the first answer wins")),
            None => Ok(()),
        });
        let answer = match checked.and_then(|()| self.check_answer(id, &answer)) {
            Ok(answer) => answer,
            Err(why) => {
                let mut row = match self.inbox.open.get(&id).map(|it| &it.request) {
                    Some(request) => Row::about(at, Action::Refused, by, request).saying_of(request, &why),
                    None => Row::new(at, Action::Refused, by, "").saying(&why),
                };
                row.request = Some(id);
                self.audit(row);
                return drop(reply.map(|reply| reply.send(Response::Refused(why))));
            }
        };
        let Some(open) = self.inbox.open.get(&id) else { return };
        if open.request.is_offer() {
            return self.answer_rule_offer(id, answer, reply);
        } else if open.request.is_from_tool() {
            return self.answer_tool_request(id, answer, reply);
        }
        let answering = Answering { answer, by, at, stage: Stage::Committing, steps: 0, reply };
        self.audit(answering.row(Action::Sending, &open.request).saying(answering.answer.word()));
        self.inbox.open.entry(id).and_modify(|open| open.answering = Some(answering));
        // A full disk is reported elsewhere, and must not leave sessions stuck.
        self.after_commit(move |core, _| core.answer_committed(id));
    }

    /// Against the request's tier as it is now. Files and the person's tiers may have changed since it opened.
    fn check_answer(&mut self, id: RequestId, answer: &Answer) -> Result<Answer, String> {
        let before = self.inbox.find(id)?.request.verdict.tier;
        let tiers = self.reload_tiers();
        self.retier(&tiers, id);
        let request = &self.inbox.find(id)?.request;
        if request.verdict.tier > before && !matches!(answer, Answer::Deny(_)) {
            let (tier, why) = (request.verdict.tier.word(), one_line(&request.verdict.why));
            return Err(format!("{id} has become {tier} ({why}); look at it again with `fm inbox {id}`"));
        }
        let answer = answer.checked(request)?;
        if matches!(answer, Answer::Allow(Manner { for_order: true, .. }))
            && self.order_grant(request).is_none()
        {
            return Err(format!(
                "{id} is not from a task in its own worktree; use `fm allow --session {id}`"
            ));
        }
        Ok(answer)
    }

    fn answer_committed(&mut self, id: RequestId) {
        let Some(open) = self.inbox.open.get_mut(&id) else { return };
        let session = open.request.session;
        open.answering.iter_mut().for_each(|it| it.stage = Stage::Routing(Timestamp::now()));
        self.read_spool();
        self.refresh(session);
    }

    /// A session takes one answer at a time, as each changes what is on its screen.
    pub(super) fn advance_answer(&mut self, session: SessionId, now: Timestamp) -> Option<Timestamp> {
        let ready =
            self.inbox.of(session).filter_map(|open| Some((open.request.id, open.answering.as_ref()?)));
        let ready = ready.filter(|(_, it)| it.stage != Stage::Committing);
        let (id, Answering { stage, .. }) =
            ready.min_by_key(|(_, it)| (!it.is_sent() && it.steps == 0, it.at))?;
        let has_changed = |at| self.look(session).dialog.is_some_and(|(_, since)| since > at);
        match *stage {
            Stage::Routing(since) => return self.route_answer(id, since, now),
            Stage::Stepped(at) if has_changed(at) => return self.route_answer(id, at, now),
            Stage::Stepped(at) | Stage::Sent(_, at) if now < at + EFFECT => return Some(at + EFFECT),
            _ => self.miss(id, "it was sent, but the dialog is still open"),
        }
        Some(now)
    }

    /// Looks at the screen and delivers in one step.
    fn route_answer(&mut self, id: RequestId, asked_at: Timestamp, now: Timestamp) -> Option<Timestamp> {
        let open = self.inbox.open.get(&id).filter(|_| matches!(self.phase, Phase::Serving))?;
        let (request, answering) = (&open.request, open.answering.as_ref()?);
        let (session, kind, answer) = (request.session, &request.content.kind, answering.answer.clone());
        let (live, look) = (self.live(session).cloned(), self.look(session));
        let own = look.dialog.as_ref().filter(|_| look.fits == [id] && !self.is_typing_message(session));
        let press =
            own.and_then(|(dialog, _)| dialog.press(kind, &answer)).filter(|_| answering.steps < MAX_STEPS);
        let call = request.call.as_ref().filter(|_| open.hook.is_some());
        let decision = call.and_then(|call| claude::asking::decision(kind, call, &answer));
        let answered_at = self.inbox.answered_at.get(&session).copied().unwrap_or(request.opened_at);
        let keys = match (own, &press) {
            (Some((_, since)), Some(_)) => Keys::Ready(request.opened_at.max(*since).max(answered_at)),
            _ if live.is_some() && look.dialog.is_none() => Keys::Unpainted(request.opened_at),
            _ => Keys::No,
        };
        let is_automatic = answering.by.is_automatic();
        let facts = Facts {
            asked_at,
            keys,
            has_hook: decision.is_some(),
            prefers_hook: is_automatic
                || matches!(answer, Answer::Deny(Some(_)))
                || self.inbox.of(session).count() > 1,
            typed_at: live.as_ref().and_then(|live| live.typed_at()),
            is_fading: open.standing.is_fading() && !is_automatic,
        };
        let via = match route::choose(facts, now) {
            Route::Wait(until) => return Some(until),
            Route::Now(via) => self.check_answer(id, &answer).map(|_| via),
            Route::Neither(why) => Err(why.to_owned()),
        };
        let stage = match (via, press, &live) {
            (Err(why), ..) => {
                self.miss(id, &why);
                return Some(now);
            }
            (Ok(Via::Keys), Some(press), Some(live)) => {
                live.press(&press);
                if press.is_last { Stage::Sent(Via::Keys, now) } else { Stage::Stepped(Timestamp::now()) }
            }
            _ => {
                let _ = self.inbox.open.get_mut(&id)?.hook.take()?.send(Order::Leave(decision));
                live.filter(|_| look.fits.contains(&id)).inspect(|live| live.shield());
                Stage::Sent(Via::Hook, now)
            }
        };
        self.inbox.answered_at.insert(session, Timestamp::now());
        let answering = self.inbox.open.get_mut(&id)?.answering.as_mut()?;
        (answering.stage, answering.steps) = (stage, answering.steps + 1);
        Some(now + EFFECT)
    }

    /// For a hook that has gone without giving an answer. Returns whether it had one to give.
    pub(super) fn miss_if_by_hook(&mut self, id: RequestId) -> bool {
        let Some(answering) = self.inbox.open.get_mut(&id).and_then(|it| it.answering.as_mut()) else {
            return false;
        };
        let was_by_hook = matches!(answering.stage, Stage::Sent(Via::Hook, _));
        if was_by_hook {
            self.miss(id, "its hook ended first");
        }
        was_by_hook
    }

    /// The request stays open.
    fn miss(&mut self, id: RequestId, why: &str) {
        let Some(open) = self.inbox.open.get_mut(&id) else { return };
        let Some(answering) = open.answering.take() else { return };
        open.request.miss = Some(why.to_owned());
        let request = open.request.clone();
        let name = self.record(request.session).map_or("its session", |it| &it.name);
        let refusal =
            format!("your answer did not reach {name}: {why}. {id} is still open; answer in its terminal");
        self.audit(
            answering
                .row(Action::Missed, &request)
                .saying_of(&request, &format!("{}: {why}", answering.answer.word())),
        );
        self.announce_request(&request, Action::Missed.word());
        self.save_request(id);
        answering.respond(Response::Refused(refusal));
    }

    /// For a request that has closed. Returns what the audit says of it, if this answer is what closed it.
    pub(super) fn conclude(&mut self, request: &Request, answering: Answering) -> Option<Action> {
        let Stage::Sent(via, _) = answering.stage else {
            let why = format!("{} was answered elsewhere first, or is moot; nothing was sent", request.id);
            self.audit(answering.row(Action::Refused, request).saying(&why));
            answering.respond(Response::Refused(why));
            return None;
        };
        let (action, request) = (answering.action(), request.clone());
        let is_contested = self.may_be_second(&request, &answering);
        let is_alone = self.inbox.of(request.session).next().is_none();
        let is_blind = is_contested && action == Action::Deny && !is_alone;
        let transcript = self.transcript_of(&request).filter(|_| is_contested);
        let (witness, answer) = (transcript.zip(request.call.clone()), answering.answer.clone());
        let concluded = Concluded { request, answering, via, is_blind };
        match witness {
            Some((transcript, call)) => self.on_thread(
                move || Ok(await_receipt(&transcript, &call, &answer, is_alone)),
                |core, receipt| core.answer_concluded(concluded, receipt.unwrap_or(Receipt::Pending)),
            ),
            None => self.answer_concluded(concluded, Receipt::Missing),
        }
        Some(action)
    }

    /// Whether the person's own key may have closed the dialog. fm sees none of those in a plain `claude`.
    fn may_be_second(&self, request: &Request, answering: &Answering) -> bool {
        let was_keyed =
            self.live(request.session).is_none_or(|live| live.typed_at() > Some(request.opened_at));
        matches!(answering.stage, Stage::Sent(Via::Hook, _)) && was_keyed && !answering.by.is_automatic()
    }

    /// The transcript that has the request's call. A subagent's is not known.
    fn transcript_of(&self, request: &Request) -> Option<String> {
        let conversation = self.record(request.session)?.agent.as_ref()?.conversation()?;
        request.call.as_ref()?.agent.is_empty().then(|| conversation.transcript.clone())
    }

    fn answer_concluded(&mut self, concluded: Concluded, receipt: Receipt) {
        let Concluded { request, answering, via, is_blind } = concluded;
        let id = request.id;
        let (action, why) = match receipt {
            Receipt::Differs => {
                (Action::Refused, format!("{id} was answered in its terminal first, and that answer stands"))
            }
            Receipt::Pending => (
                Action::Missed,
                format!("{id} may have been allowed in its terminal first; look whether this took effect"),
            ),
            Receipt::Missing if is_blind => {
                let doubt = "its session has several dialogs, so fm cannot see whether this one was allowed in \
                             the terminal first; if it was, that stands";
                self.audit(answering.row(Action::Unverified, &request).saying(&format!("deny: {doubt}")));
                return answering
                    .respond(Response::Unverified(format!("the denial of {id} was sent, but {doubt}")));
            }
            Receipt::Agrees | Receipt::Missing => {
                self.audit(answering.row(answering.action(), &request).saying(&answering.answer.words()));
                if let (Answer::Allow(manner), false) = (&answering.answer, answering.by.is_automatic()) {
                    self.note_allow(&request, *manner);
                }
                return answering.respond(Response::Answered(Some(via)));
            }
        };
        self.audit(answering.row(action, &request).saying(&why));
        self.announce_request(&request, action.word());
        answering.respond(Response::Refused(why));
    }
}
