//! Recording, searching and removing decisions.

use std::path::Path;

use anyhow::{Context, Error};
use fleet::decisions::{Book, Decision, DecisionId};
use fleet::memory::check_no_secret;
use fleet::team::{Actor, OrderId, Post};
use fleet::text::shorten;
use fleet::tools::args::{Decide, DecisionScope, DecisionsSearch};
use jiff::Timestamp;
use protocol::Response;
use protocol::memory::{DECISIONS_IN_A_PAGE, Reply};
use protocol::team::Recall;
use serde_json::{Value, json};

use super::DECISIONS;
use crate::server::core::Core;
use crate::server::core::team::Pending;

/// What one search gives an agent: this many decisions, with this much of each value and reason.
const MAX_FOUND: usize = 20;
const FOUND_CHARS: usize = 400;
const UNREAD: &str = "the decisions have not been read; try again";

fn row(decision: &Decision, max_chars: usize) -> Value {
    let Decision { id, at, order, key, value, why, superseded_by, .. } = decision;
    let mut row = json!({
        "id": id, "on": at.strftime("%F").to_string(), "key": key, "value": shorten(value, max_chars),
        "why": why.as_ref().map(|it| shorten(it, max_chars)), "scope": decision.scope(), "workstreamId": order,
        "supersededBy": superseded_by,
    });
    row.as_object_mut().into_iter().for_each(|row| row.retain(|_, it| !it.is_null()));
    row
}

impl Core {
    /// Goes on once the decisions have been read from the store, which is usually at once.
    pub(super) fn with_decisions(&mut self, then: impl FnOnce(&mut Core, anyhow::Result<()>) + 'static) {
        if self.memory.book.is_some() {
            return then(self, Ok(()));
        }
        let shared = self.shared.clone();
        let read = async move {
            let all = shared.archive.last(DECISIONS, 0..u64::MAX, usize::MAX, |_| true).await?;
            let index = move || {
                let mut book = Book::default();
                all.into_iter().for_each(|it| book.add(it));
                book
            };
            anyhow::Ok(tokio::task::spawn_blocking(index).await?)
        };
        self.then(read, |core, book| {
            // One that was read earlier may have been changed since.
            let read = book.map(|book| _ = core.memory.book.get_or_insert(book));
            then(core, read)
        });
    }

    fn book(&self) -> anyhow::Result<&Book> {
        self.memory.book.as_ref().context(UNREAD)
    }

    pub(in crate::server::core) fn decide(&mut self, args: Decide, call: Pending) {
        self.with_decisions(|core, read| {
            let result = read.and_then(|()| core.add_decision(&call.actor, args));
            core.conclude_call(call, result)
        });
    }

    fn add_decision(&mut self, actor: &Actor, args: Decide) -> anyhow::Result<Value> {
        let (Decide { key, value, why, scope, workstream_id }, roster) = (args, &self.team.roster);
        check_no_secret(&format!("{key}: {value}\n{}", why.as_deref().unwrap_or_default()))
            .map_err(Error::msg)?;
        let find = |id| match scope {
            DecisionScope::Project => roster.find_order(actor, id),
            DecisionScope::Workstream => roster.find_open_order(actor, id),
        };
        let named = workstream_id.map(find).transpose().map_err(Error::msg)?;
        let project =
            named.map_or_else(|| actor.project(), |it| Ok(&it.project)).map_err(Error::msg)?.to_owned();
        let open: Vec<_> = roster.open_orders().filter(|it| it.project == project).collect();
        let order = named.or(open.first().copied().filter(|_| open.len() == 1));
        let order = order.filter(|_| scope == DecisionScope::Workstream).map(|it| it.id);

        let earlier = self.book()?.current(&project, order, &key);
        let result = |it: &Decision| json!({"id": it.id, "scope": it.scope(), "workstreamId": it.order});
        if let Some(same) = earlier.filter(|it| it.value == value && (why.is_none() || it.why == why)) {
            return Ok(result(same));
        }
        let (earlier, id) = (earlier.map(|it| it.id), DecisionId(self.memory.last.decision + 1));
        let decision =
            Decision { id, at: Timestamp::now(), project, order, key, value, why, superseded_by: None };
        let mut result = result(&decision);
        earlier.into_iter().for_each(|id| result["supersedes"] = json!(id));
        if actor.is_person() {
            self.tell_present_lead(
                Some(&decision.project),
                format!("[fm] The person decided {}", decision.line()),
            );
        }
        self.memory.last.decision = id.0;
        self.save_last_ids();
        self.shared.archive.put(DECISIONS, id.0, Some(decision.clone()));
        self.memory.book.as_mut().context(UNREAD)?.add(decision);
        Ok(result)
    }

    pub(in crate::server::core) fn decisions_search(&mut self, args: DecisionsSearch, call: Pending) {
        self.with_decisions(move |core, read| {
            let result = read.and_then(|()| {
                let found =
                    core.find_decisions(call.actor.project().map_err(Error::msg)?, &args.query, false)?;
                let max_chars = if found.len() == 1 { usize::MAX } else { FOUND_CHARS };
                let rows: Value = found.iter().take(MAX_FOUND).map(|it| row(it, max_chars)).collect();
                Ok(json!({"decisions": rows, "more": found.len().saturating_sub(MAX_FOUND)}))
            });
            call.show(result)
        });
    }

    fn find_decisions(&self, project: &Path, query: &str, all: bool) -> anyhow::Result<Vec<&Decision>> {
        let (query, book) = (query.trim(), self.book()?);
        let found = book.search(project, query, all);
        Ok(match DecisionId::spelled(query) {
            // In small letters it may be a word, such as d3.
            Some(id) if query.starts_with('D') || found.is_empty() => {
                vec![book.get(project, id).map_err(Error::msg)?]
            }
            _ => found,
        })
    }

    pub(super) fn list_decisions(
        &self,
        project: &Path,
        query: &str,
        all: bool,
        skip: usize,
    ) -> anyhow::Result<Response> {
        let page = self.find_decisions(project, query, all)?.into_iter().skip(skip).take(DECISIONS_IN_A_PAGE);
        Ok(Response::Memory(Reply::Decisions(page.cloned().collect())))
    }

    pub(super) fn remove_decision(&mut self, project: &Path, id: DecisionId) -> anyhow::Result<Response> {
        let book = self.memory.book.as_mut().context(UNREAD)?;
        let gone = book.remove(project, id).with_context(|| {
            format!("there is no decision {id} in this project; `fm decisions` lists them")
        })?;
        let current = book.current(project, gone.order, &gone.key).cloned();
        self.shared.archive.put(DECISIONS, id.0, None);
        if gone.superseded_by.is_none() {
            let instead =
                current.as_ref().map(|it| format!(" This holds again: {}", it.line())).unwrap_or_default();
            let text = format!("[fm] The person removed the decision {id}, on {}.{instead}", gone.key);
            self.tell_present_lead(Some(project), text);
        }
        Ok(Response::Memory(Reply::Decisions(Vec::from_iter(current))))
    }

    pub(super) fn recall_decisions(&self, post: &Post) -> anyhow::Result<String> {
        let is_open = |id| self.team.roster.order(id).is_some_and(|it| it.is_open());
        let applies = |id: OrderId| post.order.map_or_else(|| is_open(id), |own| own == id);
        Ok(self.book()?.recall(&post.project, applies, Recall::MAX_CHARS))
    }
}
