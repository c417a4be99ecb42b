//! Opening, changing and closing orders, and the gate that their plans pass.

use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use fleet::audit::Action;
use fleet::navi::AskId;
use fleet::navi::words::Event;
use fleet::request::{Content, RequestId};
use fleet::team::desk::Desk;
use fleet::team::{Actor, Cut, Gate, Mover, Order, OrderId, TaskId, TaskKind, words};
use fleet::text::{one_line, shorten};
use fleet::tools::args::{Close, SetBrief};
use jiff::Timestamp;
use protocol::settings_file;
use protocol::team::Origin;
use serde_json::{Value, json};

use super::calls::Pending;
use super::rows::heading;
use crate::server::core::Core;

/// For one project.
const MAX_OPEN_ORDERS: usize = 100;
const TITLE_CHARS: usize = 80;
const NEEDS_PLAN: &str = "plan is needed, as the person approves it before any writer starts; give it in Markdown: \
                          the tasks, the files that each owns, their order, and how the whole is checked";

/// An order whose branch is being cut.
struct Draft {
    id: OrderId,
    project: PathBuf,
    args: SetBrief,
    asked: Option<AskId>,
    is_gated: bool,
}

fn title_of(args: &SetBrief) -> String {
    let first_line = args.text.as_deref().and_then(|text| text.lines().find(|it| !it.trim().is_empty()));
    let words = first_line.filter(|it| it.chars().count() <= TITLE_CHARS).unwrap_or(&args.brief.goal);
    shorten(&one_line(words), TITLE_CHARS)
}

impl Core {
    pub(super) fn take_brief(&mut self, mut args: SetBrief, origin: Option<Origin>, call: Pending) {
        args.plan = args.plan.filter(|it| !it.trim().is_empty());
        if let Err(why) = self.check_stays_in_run(&call.actor, args.workstream_id) {
            return call.show(Err(why));
        }
        if let Some(id) = args.workstream_id {
            let result = self.change_order(&call.actor, id, args);
            return self.conclude_call(call, result);
        }
        let draft = match self.draft_order(&call.actor, args) {
            Ok(draft) => draft,
            Err(why) => return self.conclude_call(call, Err(why)),
        };
        let recipe = self.environment_for(&draft.project, origin);
        let (bench, subject) = (
            self.bench(&draft.project, recipe.as_deref()),
            format!("{} {}", draft.id, title_of(&draft.args)),
        );
        let cut = move || bench.cut(&subject).map_err(anyhow::Error::msg);
        self.on_thread(cut, |core, cut| core.open_order(draft, cut, call));
    }

    /// A run's plan gate or sandbox would mean little if its lead could open or reopen an order that has neither.
    fn check_stays_in_run(&self, actor: &Actor, id: Option<OrderId>) -> anyhow::Result<()> {
        let opens = id.and_then(|id| self.team.roster.order(id)).is_none_or(|it| !it.is_open());
        let project = actor.project.as_deref().filter(|_| opens && !actor.is_person());
        match project.and_then(|it| self.confined_run_of_turn(it)) {
            Some(run) => anyhow::bail!(
                "this turn is for {run}, an automation's run with terms of its own, so it opens no other order; do the \
                 work in {run}, or propose more in the reason that you close it with"
            ),
            None => Ok(()),
        }
    }

    /// `--no-plan` does not reach back to a plan that waits or was refused, nor to what the Navi asked for.
    fn is_gated(&self, project: &Path, gate: &Gate, is_for_navi: bool) -> bool {
        let is_waived = matches!(gate, Gate::Off | Gate::Approved)
            && !is_for_navi
            && self.team.roster.desk(project).is_some_and(|it| it.skips_plan)
            && self.lead_of(project).is_some();
        !is_waived && !settings_file::project(&self.settings, project).skips_plan
    }

    fn ask_in(&self, project: &Path, args: &SetBrief) -> anyhow::Result<Option<AskId>> {
        args.asked
            .as_deref()
            .map(|it| self.navi.asks.find(project, it))
            .transpose()
            .map_err(anyhow::Error::msg)
    }

    fn draft_order(&mut self, actor: &Actor, args: SetBrief) -> anyhow::Result<Draft> {
        let project = actor.project().map_err(anyhow::Error::msg)?.to_owned();
        let asked = self.ask_in(&project, &args)?;
        let is_gated = self.is_gated(&project, &Gate::Off, asked.is_some());
        ensure!(args.plan.is_some() || !is_gated, NEEDS_PLAN);
        self.check_room_for_order(&project)?;
        Ok(Draft { id: self.team.roster.next_order(), project, args, asked, is_gated })
    }

    pub(in crate::server::core) fn check_room_for_order(&self, project: &Path) -> anyhow::Result<()> {
        ensure!(
            self.team.roster.open_orders().filter(|it| it.project == project).count() < MAX_OPEN_ORDERS,
            "the project has {MAX_OPEN_ORDERS} open orders, its limit; close those that are finished"
        );
        Ok(())
    }

    fn open_order(&mut self, draft: Draft, cut: anyhow::Result<Cut>, call: Pending) {
        let Draft { id, project, args, asked, is_gated } = draft;
        let result = cut.and_then(|cut| {
            let (title, SetBrief { brief, plan, text, .. }) = (title_of(&args), args);
            let (text, blank) = (text.unwrap_or_default(), Order::new(id, project, title, Timestamp::now()));
            self.team.roster.add_order(Order { text, brief, plan, cuts: vec![cut], ..blank });
            is_gated.then(|| self.submit_plan(id));
            self.tell_lead_of_order(&call.actor, id, "opened");
            self.open_for_ask(id, asked);
            self.tell_navi_of(id, Event::Opened);
            self.describe_order(id)
        });
        self.conclude_call(call, result);
    }

    fn change_order(&mut self, actor: &Actor, id: OrderId, args: SetBrief) -> anyhow::Result<Value> {
        let order = self.team.roster.find_order(actor, id).map_err(anyhow::Error::msg)?;
        let (asked, was_for_navi) = (self.ask_in(&order.project, &args)?, self.is_for_navi(id));
        let was_closed = !order.is_open();
        // An automation's terms are for its run, which ends when its order is closed.
        let is_gated = match order.charter.as_ref().filter(|_| !was_closed && asked.is_none()) {
            Some(charter) => charter.terms.plan_gate,
            None => self.is_gated(&order.project, &order.gate, was_for_navi || asked.is_some()),
        };
        // An approval is for the work that was planned, and a lead that reopens an order or changes its goal has
        // other work in mind.
        let has_new_goal = args.brief.goal != order.brief.goal;
        let loses_waiver = asked.is_some() && !was_for_navi && order.gate == Gate::Off;
        let is_lapsed = (was_closed || loses_waiver || has_new_goal && order.gate == Gate::Approved)
            && !actor.is_person();
        ensure!(args.plan.is_some() || !(is_gated && is_lapsed), NEEDS_PLAN);
        let is_refused =
            matches!(order.gate, Gate::Needed | Gate::Denied) && (args.plan.is_some() || was_closed);
        // The request shows the goal.
        let is_outdated = matches!(order.gate, Gate::Waiting(_)) && has_new_goal;
        let is_new_plan =
            is_lapsed || is_refused || is_outdated || args.plan.is_some() && args.plan != order.plan;
        let order = self.team.roster.order_mut(id).context("the order has gone")?;
        (order.brief, order.plan, order.closed) = (args.brief, args.plan.or(order.plan.take()), None);
        order.charter.take_if(|_| was_closed);
        args.text.into_iter().for_each(|text| order.text = text);
        if !is_gated {
            self.set_gate(id, Gate::Off, "the plan needs no approval any more");
        } else if is_new_plan {
            self.submit_plan(id);
        }
        self.tell_lead_of_order(actor, id, if was_closed { "reopened" } else { "changed the brief of" });
        if self.open_for_ask(id, asked) || was_closed {
            self.tell_navi_of(id, Event::Opened);
        }
        self.describe_order(id)
    }

    fn submit_plan(&mut self, id: OrderId) {
        let Some(Order { title, plan, cuts, project, brief, .. }) = self.team.roster.order(id) else {
            return;
        };
        let mut content = Content::plan(plan.clone().unwrap_or_default());
        content.summary = format!("{id} {title}");
        content.notes = [format!("goal: {}", brief.goal)]
            .into_iter()
            .chain(cuts.iter().flat_map(|it| it.notes.clone()))
            .collect();
        let request = self.open_tool_request(self.lead_of(project).map(|it| it.id), content);
        self.set_gate(id, Gate::Waiting(request), "a new plan replaced it");
    }

    /// `why` is what the audit says of a plan that was still waiting.
    fn set_gate(&mut self, id: OrderId, gate: Gate, why: &str) {
        let before = self.team.roster.order_mut(id).map(|order| std::mem::replace(&mut order.gate, gate));
        if let Some(Gate::Waiting(request)) = before {
            self.withdraw_request(request, Action::Expired, why);
        }
    }

    pub(super) fn order_awaiting(&self, request: RequestId) -> Option<&Order> {
        self.team.roster.orders().rfind(|it| it.gate == Gate::Waiting(request))
    }

    /// `refusal` is the person's reason, which may be empty.
    pub(super) fn plan_answered(&mut self, request: RequestId, refusal: Option<&str>) {
        let id = self.order_awaiting(request).map(|it| it.id);
        let Some(order) = id.and_then(|id| self.team.roster.order_mut(id)) else { return };
        order.gate = if refusal.is_some() { Gate::Denied } else { Gate::Approved };
        let (wake, project) =
            (words::plan(order.id, request, refusal, Timestamp::now()), order.project.clone());
        self.team.roster.desk_mut(&project).add(wake);
        id.zip(refusal).into_iter().for_each(|(id, why)| self.tell_navi_of(id, Event::PlanRefused(why)));
    }

    fn describe_order(&self, id: OrderId) -> anyhow::Result<Value> {
        let order = self.team.roster.order(id).context("the order has gone")?;
        let mut result = heading(order);
        result["notes"] = order.cuts.iter().flat_map(|it| it.notes.clone()).collect();
        result["next"] = match order.gate {
            Gate::Waiting(request) => {
                result["requestId"] = json!(request);
                "The plan is with the person, and a message will bring their answer. Writers wait until then."
            }
            Gate::Needed => "Writers wait until you give a plan, and it is approved.",
            Gate::Denied => "The last plan was refused. Writers wait until you give one that is approved.",
            Gate::Off | Gate::Approved => "Start its tasks with spawn_agent.",
        }
        .into();
        Ok(result)
    }

    pub(super) fn close_order(
        &mut self,
        actor: &Actor,
        args: &Close,
        now: Timestamp,
    ) -> anyhow::Result<Value> {
        let order = self.team.roster.find_order(actor, args.workstream_id).map_err(anyhow::Error::msg)?;
        let id = order.id;
        ensure!(order.is_open(), "{id} is closed already");
        self.take_verdict_on_run(args, now);
        let stopped = self.end_order(id, actor.mover(), &args.why, now);
        self.tell_lead_of_order(actor, id, "closed");
        let left = self.yard.train.open().filter(|it| it.order == Some(id)).map(|it| it.id);
        let branch = self
            .team
            .roster
            .order(id)
            .filter(|it| !self.is_empty_run(it))
            .and_then(|it| it.cuts.first())
            .filter(|it| repo::has_branch(&it.repo, &it.branch));
        let branch = branch.map(|it| &it.branch);
        Ok(
            json!({"workstreamId": id, "state": "closed", "stopped": stopped, "stillOnTheTrain": left.collect::<Vec<_>>(), "branch": branch}),
        )
    }

    /// For the person, who has done so by other means than `close`.
    pub(in crate::server::core) fn call_off_order(&mut self, id: OrderId, why: &str, now: Timestamp) {
        self.end_order(id, Mover::Person, why, now);
        self.tell_lead_of_order(
            &Actor { role: fleet::team::Role::Lead, session: None, task: None, project: None },
            id,
            "closed",
        );
    }

    /// Returns the tasks that it stopped. The train's reviewers are left to the train.
    pub(in crate::server::core) fn end_order(
        &mut self,
        id: OrderId,
        by: Mover,
        why: &str,
        now: Timestamp,
    ) -> Vec<TaskId> {
        let Some(order) = self.team.roster.order_mut(id).filter(|it| it.is_open()) else { return Vec::new() };
        order.closed = Some((now, why.to_owned()));
        if matches!(order.gate, Gate::Waiting(_)) {
            self.set_gate(id, Gate::Denied, "its order was closed");
        }
        self.tell_navi_of(id, Event::Closed(why));
        self.end_run_of(id, by, why, now);
        self.end_order_grants(id, None);
        self.vault_order_closed(id);
        let open = self.team.roster.open_tasks().filter(|it| it.order == id && it.run.judges.is_none());
        let stopped: Vec<_> = open.map(|it| it.id).collect();
        stopped.iter().for_each(|&task| self.stop_task(task, by, "its order was closed", now));
        let own =
            self.present.values().filter(|it| it.post.as_ref().is_some_and(|post| post.order == Some(id)));
        own.map(|it| it.id).collect::<Vec<_>>().into_iter().for_each(|session| self.refresh_later(session));
        self.clear_order(id);
        stopped
    }

    /// Its branch goes, or a schedule would leave one each time that there is nothing to do.
    pub(in crate::server::core) fn is_empty_run(&self, order: &Order) -> bool {
        order.charter.is_some()
            && !self.team.roster.tasks_of(order.id).any(|it| it.kind == TaskKind::Write)
            && !self
                .yard
                .train
                .open()
                .any(|it| order.cut(&it.repo).is_some_and(|cut| cut.branch == it.target))
    }

    fn tell_lead_of_order(&mut self, actor: &Actor, id: OrderId, what: &str) {
        // The next lead would otherwise hear only that a run has opened it.
        let is_heard = |it: &&Order| {
            self.lead_of(&it.project).is_some()
                || it.charter.is_some() && self.team.roster.desk(&it.project).is_some_and(Desk::has_wakes)
        };
        let order = self.team.roster.order(id).filter(|it| actor.is_person() && is_heard(it));
        if let Some(project) = order.map(|it| it.project.clone()) {
            self.team.roster.desk_mut(&project).add(words::order_by_person(id, what, Timestamp::now()));
        }
    }
}
