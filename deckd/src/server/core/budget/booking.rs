//! Taking in what agents spend and do. A cost is booked in the commit that adds it to its session, so it counts once.

use std::path::Path;

use claude::hooks::Hook;
use fleet::SessionId;
use fleet::agent::Tokens;
use fleet::budget::{Scope, Word, named, words};
use fleet::team::desk::{Topic, Wake};
use fleet::team::{Changed, OrderId, Post, Role, TaskId};
use jiff::Timestamp;

use super::Crew;
use crate::server::core::{Core, Phase};

/// The tool that opens an order.
const BRIEF: &str = "mcp__fm__brief";

impl Core {
    fn post_of(&self, session: SessionId) -> Option<Post> {
        self.record(session)?.post.clone()
    }

    /// The orders that pay for what this agent does now.
    pub(super) fn payers(&self, post: &Post) -> Vec<OrderId> {
        let of_lead =
            || Some(self.budget.crews.get(&post.project)?.turn.payers(|id| self.order_hold(id).is_some()));
        post.order.map(|id| vec![id]).or_else(of_lead).unwrap_or_default()
    }

    /// For what has just been added to a session's own figures.
    pub(in crate::server::core) fn book_spend(
        &mut self,
        session: SessionId,
        at: Timestamp,
        usd: f64,
        tokens: Tokens,
    ) {
        let Some(post) = self.post_of(session).filter(|_| usd > 0.0 || tokens != Tokens::default()) else {
            return;
        };
        if !self.guest_spends(session, usd, tokens) {
            self.book_for(post, at, usd, tokens);
        }
    }

    pub(in crate::server::core) fn book_for(&mut self, post: Post, at: Timestamp, usd: f64, tokens: Tokens) {
        let (day, payers) = (protocol::local(at).date(), self.payers(&post));
        for scope in [Scope::All, Scope::Project(post.project)].iter().filter(|_| usd > 0.0) {
            self.edit_account(scope, |it| it.book(day, usd, Tokens::default()));
        }
        let shares = payers.len() as u64;
        for scope in payers.iter().flat_map(|&id| self.scopes_of_order(id)).collect::<Vec<_>>() {
            self.edit_account(&scope, |it| it.book(day, usd / shares as f64, tokens.share(shares)));
            if matches!(scope, Scope::Automation(_)) {
                self.touch_automations();
            }
        }
    }

    /// `usd` is what the hook has added to its session's cost.
    pub(in crate::server::core) fn budget_hears(
        &mut self,
        session: SessionId,
        at: Timestamp,
        hook: &Hook,
        usd: f64,
    ) {
        let Some(post) = self.post_of(session) else { return };
        self.book_spend(session, at, usd, Tokens::default());
        self.meter(session, &post, at, hook, usd > 0.0);
        let is_lead = post.role == Role::Lead;
        if hook.is_held && is_lead && self.is_held_only_by_orders(&post) {
            self.leave_orders(&post.project);
        } else if hook.is_held {
            self.stopped_by_hold(session, at);
        }
        if hook.is_prompt() && post.role != Role::Navi && self.guests.stay_in(session).is_none() {
            self.take_prompt(&post, at, Word::of_prompt(&hook.text));
        } else if is_lead && (hook.ends_step() || hook.event == "PreToolUse" && hook.tool == BRIEF) {
            self.edit_crew(&post.project, |_, crew| crew.turn.is_briefing = !hook.ends_step());
        }
    }

    fn is_held_only_by_orders(&self, lead: &Post) -> bool {
        self.hold_for(&lead.project, None).is_none()
            && self.payers(lead).first().is_some_and(|&id| self.order_hold(id).is_some())
    }

    fn take_prompt(&mut self, post: &Post, at: Timestamp, word: Word) {
        self.edit_crew(&post.project, |core, crew| {
            crew.breaker.hear(word, at);
            if let Some(task) = post.task {
                return core.look_for_commit(crew, task, at);
            }
            let is_likely = |&id: &OrderId| {
                let order = core.team.roster.order(id);
                order.is_some_and(|it| it.project == post.project)
                    && core.automation_of(id).is_none()
                    && core.order_hold(id).is_none()
            };
            let own = || core.budget.open_orders.iter().copied().filter(is_likely).collect();
            crew.turn.begin(at, (word == Word::Person).then(own));
        });
    }

    fn look_for_commit(&self, crew: &mut Crew, task: TaskId, now: Timestamp) {
        let task = self.team.roster.task(task).filter(|_| self.settings.breaker_wakes > 0);
        let tip = task.and_then(|it| repo::train::branch_tip(&it.repo, it.branch()?));
        task.zip(tip).into_iter().for_each(|(task, tip)| crew.breaker.see_commit(task, tip, now));
    }

    /// A lead has been stopped for the orders that it was at, and is not held itself.
    fn leave_orders(&mut self, project: &Path) {
        let mut has_other_work = false;
        self.edit_crew(project, |_, crew| {
            crew.left.extend(&crew.turn.orders);
            has_other_work = std::mem::take(&mut crew.turn.has_other_work);
        });
        self.budget.stale.extend(
            self.budget.crews.get(project).into_iter().flat_map(|it| &it.left).map(|&id| Scope::Order(id)),
        );
        if has_other_work {
            self.tell_lead(project, words::OTHER_WORK.into());
        }
    }

    /// The project's lead has been given these, in one message or as a tool's result.
    pub(in crate::server::core) fn budget_hears_of_wakes(&mut self, project: &Path, wakes: &[Wake]) {
        if wakes.is_empty() || project == self.shared.paths.navi() {
            return;
        }
        self.edit_crew(project, |core, crew| {
            let (now, roster) = (Timestamp::now(), &core.team.roster);
            let is_free = |id| core.order_hold(id).is_none();
            let is_open = |id| core.budget.open_orders.contains(&id);
            let is_own =
                |id| roster.order(id).is_some_and(|it| it.project == project) && (is_open(id) || is_free(id));
            wakes.iter().for_each(|wake| crew.breaker.hear(Word::of_wake(wake), now));
            for wake in wakes {
                let is_ask = matches!(wake.topic, Topic::Ask(_));
                match named(wake, roster).filter(|&(order, _)| !is_ask && is_own(order)) {
                    Some((order, task)) => {
                        crew.turn.take_up(order);
                        task.into_iter().for_each(|task| core.look_for_commit(crew, task, now));
                    }
                    None => {
                        crew.turn.narrow_guess(|id| !is_ask && is_open(id) && is_free(id));
                        crew.turn.has_other_work |= is_ask || matches!(wake.topic, Topic::Answer(_));
                    }
                }
            }
        });
    }

    /// At the end of each event, with the records that it has changed.
    pub(in crate::server::core) fn budget_hears_of_team(&mut self, changed: &Changed) {
        let now = Timestamp::now();
        for &id in &changed.tasks {
            let task = self.team.roster.task(id).filter(|it| self.budget.open_orders.contains(&it.order));
            if let Some(task) = task.cloned() {
                self.edit_crew(&task.project, |_, crew| crew.breaker.see_task(&task, now));
            }
        }
        changed.orders.iter().for_each(|&id| self.follow_order_for_budget(id, now));
        if !self.budget.stale.is_empty() && matches!(self.phase, Phase::Serving) && self.has_store {
            self.due = Some(now);
        }
    }

    fn follow_order_for_budget(&mut self, id: OrderId, now: Timestamp) {
        let Some(order) = self.team.roster.order(id) else { return };
        let (project, is_open, is_run) = (order.project.clone(), order.is_open(), order.charter.is_some());
        let open = &mut self.budget.open_orders;
        if !(if is_open { open.insert(id) } else { open.remove(&id) }) {
            return;
        }
        let turn = self.budget.crews.get(&project).map(|it| &it.turn);
        let turn = turn.filter(|it| is_open && !is_run && it.is_briefing);
        let is_leads = turn.is_some();
        if let Some(automation) = turn.and_then(|it| it.sponsor(|id| self.automation_of(id))) {
            self.edit_account(&Scope::Order(id), |it| it.sponsor = Some(automation));
        }
        let scopes = self.scopes_of_order(id);
        self.budget.stale.extend(scopes.chain([Scope::Project(project.clone())]));
        self.edit_crew(&project, |core, crew| match (is_open, is_leads) {
            // The lead has yet to hear of it.
            (true, false) => {}
            (true, true) => crew.turn.take_up(id),
            (false, _) => {
                crew.left.remove(&id);
                crew.breaker.reset(now);
                core.team.roster.tasks_of(id).for_each(|it| crew.breaker.forget(it.id));
            }
        });
    }
}
