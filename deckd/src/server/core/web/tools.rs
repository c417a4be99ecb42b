//! All that a client with a token can see and do.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use fleet::card::Card;
use fleet::navi::projects;
use fleet::team::{Order, OrderId, Task};
use fleet::text::shorten;
use fleet::train::Change;
use fleet::web::Token;
use fleet::web::tools::{self, Call};
use fleet::{Kind, Session};
use jiff::Timestamp;
use protocol::{Response, Waiting, automation};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use crate::server::core::requests::Step;
use crate::server::core::team::lean;
use crate::server::core::{Answer, Core};

const MAX_ROWS: usize = 100;
const MAX_TEXT_CHARS: usize = 1000;

impl Core {
    pub(super) fn take_client_call(
        &mut self,
        key: u64,
        call: Call,
        reply: oneshot::Sender<Result<Value, String>>,
    ) {
        let changes = matches!(call, Call::GiveOrder { .. });
        let result = self.use_token(key).and_then(|token| self.call_for_client(&token, call));
        match result.map_err(|why| format!("{why:#}")) {
            Ok(result) if changes => self.after_commit(|_, stored| {
                let unsaved = |why| format!("the lead has the order, but it could not be stored: {why}");
                let _ = reply.send(stored.map(|()| result).map_err(unsaved));
            }),
            result => drop(reply.send(result)),
        }
    }

    fn call_for_client(&mut self, token: &Token, call: Call) -> anyhow::Result<Value> {
        Ok(match call {
            Call::Projects {} => {
                json!({"projects": rows(self.projects_for(token).iter().map(|it| self.project_row(it)))})
            }
            Call::Sessions {} => {
                let started = self.present.values().filter(|it| it.run > 0 || it.kind == Kind::Observed);
                json!({"sessions": rows(started.map(session_row))})
            }
            Call::Inbox {} => json!({"requests": rows(self.stored_inbox().iter().map(request_row))}),
            Call::Orders { order_id } => self.orders_for_client(order_id)?,
            Call::Train {} => json!({"changes": rows(self.yard.train.open().map(change_row))}),
            Call::Automations {} => match self.take_automation_ask(automation::Ask::List { all: false })? {
                Step::Now(Answer::Reply(Response::Automation(automation::Reply::Automations(all)))) => {
                    json!({"automations": rows(all.iter().map(|it| json!(it)))})
                }
                _ => bail!("the automations cannot be listed"),
            },
            Call::GiveOrder { project, text } => self.give_order(token, &project, &text)?,
        })
    }

    /// Those in which the person has had a lead, an order or an automation, or made this token.
    fn projects_for(&self, token: &Token) -> BTreeSet<PathBuf> {
        let (roster, navi) = (&self.team.roster, self.shared.paths.navi());
        let all = roster.desks().map(|it| &it.project).chain(&token.project);
        let of_sessions = self.present.values().filter_map(|it| it.post.as_ref());
        // A guest has neither, and its project is only a copy.
        let of_sessions =
            of_sessions.filter(|it| it.role.leads() || it.order.is_some()).map(|it| &it.project);
        all.chain(of_sessions).filter(|it| **it != navi).cloned().collect()
    }

    fn project_row(&self, project: &Path) -> Value {
        json!({"name": projects::name(project), "path": project.to_string_lossy(), "lead": self.lead_of(project).map(session_row)})
    }

    fn orders_for_client(&self, only: Option<OrderId>) -> anyhow::Result<Value> {
        match self.list_team(only, false, None) {
            Response::Team { orders, tasks, .. } => Ok(json!({
                "orders": rows(orders.iter().rev().map(order_row)),
                "tasks": rows(tasks.iter().rev().map(task_row)),
            })),
            _ => bail!("there is no such order; leave orderId out for those that are open"),
        }
    }

    fn give_order(&mut self, token: &Token, wanted: &str, text: &str) -> anyhow::Result<Value> {
        let known = self.projects_for(token);
        let project = projects::find(&Vec::from_iter(&known), wanted, Some(Path::new(wanted.trim())));
        let project = project.map_err(anyhow::Error::msg)?;
        ensure!(project.is_dir(), "{} is gone; projects lists the others", project.display());
        if let Some(why) = self.budget_refusal(project, None) {
            bail!(why);
        }
        let wake = tools::for_lead(&token.name, text, Timestamp::now());
        // A client that got no answer asks again.
        if !(self.lead_of(project).is_some()
            && self.team.roster.desk(project).is_some_and(|it| it.holds(&wake.text)))
        {
            self.summon_lead(project, wake, token.recipe.clone())?;
        }
        let next =
            "Its lead gets this as a message. orders shows what it opens, and projects its last words.";
        Ok(json!({"project": project.to_string_lossy(), "next": next}))
    }
}

/// With a last element that says so if some are left out.
fn rows(mut all: impl Iterator<Item = Value>) -> Vec<Value> {
    let mut shown: Vec<Value> = all.by_ref().take(MAX_ROWS).map(|it| lean(it, "")).collect();
    shown.extend(all.next().map(|_| "There are more, which the person can list with fm.".into()));
    shown
}

fn brief(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| shorten(text, MAX_TEXT_CHARS))
}

fn session_row(session: &Session) -> Value {
    let Card { id, name, kind, repo, state, state_since, cost_usd, post, .. } = Card::of(session, 0);
    // A program's command line may hold a secret, so it is not given.
    json!({
        "id": id, "name": name, "kind": kind, "repo": repo, "role": post.map(|it| it.role), "state": state,
        "since": state_since, "doing": session.agent.as_ref().and(session.doing()).and_then(brief), "costUsd": cost_usd,
    })
}

fn request_row(Waiting { request, name, repo }: &Waiting) -> Value {
    json!({
        "id": request.id, "from": name, "repo": repo, "since": request.opened_at, "tier": request.verdict.tier,
        "summary": request.content.summary, "body": brief(&request.content.body),
    })
}

fn order_row(order: &Order) -> Value {
    json!({
        "orderId": order.id, "project": projects::name(&order.project), "title": order.title,
        "state": order.state(), "branch": order.branch(),
    })
}

fn task_row(task: &Task) -> Value {
    json!({
        "taskId": task.id, "orderId": task.order, "title": task.title, "kind": task.kind, "state": task.state,
        "why": task.why, "result": task.result.as_deref().and_then(brief), "costUsd": task.cost_usd,
    })
}

fn change_row(change: &Change) -> Value {
    json!({
        "changeId": change.id, "orderId": change.order, "project": projects::name(&change.project),
        "title": change.title, "state": change.state, "target": change.target, "why": change.why,
    })
}
