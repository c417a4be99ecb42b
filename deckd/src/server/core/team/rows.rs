//! What the tools that only look give back.

use anyhow::Context;
use claude::transcript::{Entry, Record, Speaker};
use fleet::team::{Actor, Order, Task, TaskId, TaskKind, overlap};
use fleet::text::shorten;
use fleet::tools::args::{AgentTranscript, Agents};
use serde_json::{Value, json};

use super::calls::Pending;
use crate::server::core::Core;

const MAX_ROWS: usize = 50;
/// In a list. One task by itself is given whole.
const MAX_RESULT_CHARS: usize = 600;
const MAX_FILES: usize = 20;
const ENTRIES: usize = 40;
/// How much of a transcript's end is read, and how much text of it is given.
const TRANSCRIPT_BYTES: u64 = 8 << 20;
const MAX_TEXT_BYTES: usize = 60_000;

impl Core {
    pub(super) fn list_agents(&self, args: &Agents, actor: &Actor) -> anyhow::Result<Value> {
        let roster = &self.team.roster;
        if let Some(id) = args.task_id {
            return Ok(
                json!({"tasks": [self.row(roster.find_task(actor, id).map_err(anyhow::Error::msg)?, true)]}),
            );
        }
        let order = args
            .workstream_id
            .map(|id| roster.find_order(actor, id))
            .transpose()
            .map_err(anyhow::Error::msg)?;
        let project =
            order.map_or_else(|| actor.project(), |it| Ok(&*it.project)).map_err(anyhow::Error::msg)?;
        let newest_first: Box<dyn Iterator<Item = &Task>> = match order {
            _ if args.state.is_some_and(|it| it.is_open()) => Box::new(roster.open_tasks().rev()),
            Some(order) => Box::new(roster.tasks_of(order.id).rev()),
            None => Box::new(roster.tasks().rev()),
        };
        let mut found = newest_first.filter(|it| {
            args.state.is_none_or(|state| state == it.state)
                && order.map_or_else(|| it.project == project, |order| order.id == it.order)
        });
        let tasks: Vec<Value> = found.by_ref().take(MAX_ROWS).map(|it| self.row(it, false)).collect();
        let orders = roster.open_orders().filter(|it| it.project == project);
        let more = found.next().map(|_| "There are older ones; filter by workstreamId or state.");
        Ok(lean(
            json!({"tasks": tasks, "more": more, "orders": orders.map(heading).collect::<Vec<_>>()}),
            "tasks",
        ))
    }

    fn row(&self, task: &Task, is_whole: bool) -> Value {
        let record = task.local_session().and_then(|id| self.record(id));
        let card = task.host.as_ref().and_then(|host| self.mirror(host)?.cards.get(&task.session?)?.as_ref());
        let limit = |max| if is_whole { usize::MAX } else { max };
        let row = json!({
            "taskId": task.id,
            "workstreamId": task.order,
            "title": task.title,
            "kind": task.kind,
            "state": task.state,
            "why": task.why,
            "dependsOn": task.depends_on,
            "host": task.host,
            "session": task.session,
            "sessionState": record.map(|it| it.state).or(card.map(|it| it.state)).filter(|_| task.state.holds_slot()),
            "doing": record.and_then(|it| it.doing()).filter(|_| task.state.holds_slot()),
            "repo": repo::name(&task.repo).filter(|_| task.repo != task.project),
            "branch": task.branch(),
            "change": task.change.and_then(|(id, _)| self.yard.train.get(id)).map(crate::server::core::train::heading),
            "worktree": task.worktree.as_ref().map(|it| it.path.to_string_lossy()),
            "startedAt": Some(&task.run.since).filter(|it| is_whole && !it.is_empty()),
            "costUsd": record.and_then(|it| it.agent.as_ref()?.cost_usd()).or(task.cost_usd),
            "files": task.files.iter().take(limit(MAX_FILES)).collect::<Vec<_>>(),
            "overlaps": task.overlaps,
            "result": task.result.as_ref().map(|it| shorten(it, limit(MAX_RESULT_CHARS))),
            "history": is_whole.then_some(&task.history),
        });
        lean(row, "")
    }

    pub(super) fn describe_spawned(&self, id: TaskId) -> anyhow::Result<Value> {
        let task = self.team.roster.task(id).context("the task has gone")?;
        let writers = || self.team.roster.writers_beside(task).filter(|_| task.kind == TaskKind::Write);
        let may_overlap = writers()
            .filter(|it| !task.depends_on.contains(&it.id) && overlap::shares_paths(task, it) == Some(true));
        Ok(json!({
            "taskId": id,
            "state": task.state,
            "why": task.why,
            "writers": writers().map(|it| it.id).collect::<Vec<_>>(),
            "mayOverlap": may_overlap.map(|it| it.id).collect::<Vec<_>>(),
            "next": "Its result comes as a message. End your turn when you have nothing else to do.",
        }))
    }

    pub(super) fn read_brief(&self, actor: &Actor) -> anyhow::Result<Value> {
        let own = self.team.roster.own_task(actor).map_err(anyhow::Error::msg)?;
        let order = self.team.roster.find_order(actor, own.order).map_err(anyhow::Error::msg)?;
        let peer = |it: &Task| {
            lean(json!({"taskId": it.id, "title": it.title, "state": it.state, "paths": it.paths}), "")
        };
        let peers: Vec<Value> = self.team.roster.tasks_of(order.id).rev().take(MAX_ROWS).map(peer).collect();
        Ok(json!({
            "workstreamId": order.id,
            "taskId": own.id,
            "text": order.text,
            "brief": order.brief,
            "plan": order.plan,
            "branch": order.cut(&own.repo).map(|it| &it.branch),
            "tasks": peers,
        }))
    }

    pub(in crate::server::core) fn transcript_file(&self, session: fleet::SessionId) -> Option<String> {
        let conversation = self.record(session)?.agent.as_ref()?.conversation();
        conversation.filter(|it| it.prompted).map(|it| it.transcript.clone())
    }

    pub(super) fn read_transcript(&mut self, args: &AgentTranscript, call: Pending) {
        let (task, last) =
            (self.team.roster.find_task(&call.actor, args.task_id), args.last.unwrap_or(ENTRIES));
        if let Some(host) = task.as_ref().ok().and_then(|it| it.host.clone()) {
            return self.read_transcript_on(&host, args.task_id, last, call);
        }
        let found = task.map_err(anyhow::Error::msg).and_then(|task| {
            let unheard = || format!("{} has no conversation; it is {}", task.id, task.state.word());
            Ok((task.id, task.session.and_then(|id| self.transcript_file(id)).with_context(unheard)?))
        });
        tokio::task::spawn_local(async move {
            let read = async {
                let (id, path) = found?;
                let entries = tokio::task::spawn_blocking(move || last_entries(&path, last)).await?;
                let entries = entries
                    .with_context(|| format!("{id}'s transcript cannot be read; `agents` has its result"))?;
                Ok(json!({"taskId": id, "entries": entries}))
            };
            call.show(read.await)
        });
    }
}

pub fn heading(order: &Order) -> Value {
    json!({"workstreamId": order.id, "title": order.title, "state": order.state(), "branch": order.branch()})
}

/// Without what is null or empty, but for `kept`. A model pays for each word.
pub fn lean(mut row: Value, kept: &str) -> Value {
    let is_empty = |it: &Value| it.is_null() || it.as_array().is_some_and(Vec::is_empty);
    row.as_object_mut()
        .into_iter()
        .for_each(|fields| fields.retain(|name, it| name == kept || !is_empty(it)));
    row
}

pub fn last_entries(path: &str, count: usize) -> std::io::Result<Vec<Value>> {
    let bytes = protocol::files::tail(path.as_ref(), TRANSCRIPT_BYTES)?;
    let records = bytes.rsplit(|&byte| byte == b'\n').filter_map(Record::parse);
    let (mut entries, mut size) = (Vec::new(), 0);
    for Entry { speaker, tool, text } in records.flat_map(|it| it.entries.into_iter().rev()).take(count) {
        let text =
            shorten(&text, if matches!(speaker, Speaker::Tool | Speaker::Output) { 600 } else { 8000 });
        size += text.len();
        if size > MAX_TEXT_BYTES {
            break;
        }
        entries.push(lean(json!({"who": speaker, "tool": tool, "text": text}), ""));
    }
    entries.reverse();
    Ok(entries)
}
