//! What only the person may give: `secrets`, and leave for a `gated` command, which `running` sees through.

mod gated;
mod places;
mod running;
mod secrets;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::{Context, ensure};
use fleet::audit::{Action, By};
use fleet::request::answer::Answer;
use fleet::request::{Content, Kind, RequestId};
use fleet::team::desk::{Topic, Wake};
use fleet::team::{Actor, OrderId};
use fleet::tools::args::RequestWithdraw;
use fleet::vault::{Secret, words};
use jiff::Timestamp;
use serde_json::{Value, json};
use store::Table;

use self::gated::Run;
use super::Core;
use super::team::Pending;
use crate::server::history::tables::sound;

/// Both are keyed by the request.
const SECRETS: Table<Secret> = Table::new("secrets", 1);
const RUNS: Table<Run> = Table::new("gated_runs", 1);
/// Requests for commands and secrets, in one project.
const MAX_UNANSWERED: usize = 20;

#[derive(Default)]
pub struct State {
    secrets: BTreeMap<RequestId, Secret>,
    /// Those that wait or run.
    runs: BTreeMap<RequestId, Run>,
    /// The runs that wait for a commit, or whose outcome is being read.
    busy: HashSet<RequestId>,
}

#[derive(Default)]
pub struct Stored {
    secrets: Vec<Secret>,
    runs: Vec<Run>,
}

impl Stored {
    pub fn read(store: &store::Store) -> store::Result<Stored> {
        Ok(Stored { secrets: sound(store, SECRETS)?, runs: sound(store, RUNS)? })
    }
}

impl Core {
    pub(super) fn take_up_vault(&mut self, stored: Stored) {
        // The store may be a new one.
        self.vault.secrets.keys().for_each(|&id| self.save_secret(id));
        self.vault.runs.keys().for_each(|&id| self.save_run(id));
        for secret in stored.secrets {
            self.vault.secrets.entry(secret.request).or_insert(secret);
        }
        for run in stored.runs {
            self.vault.runs.entry(run.id).or_insert(run);
        }
        self.has_store.then(|| self.sweep_order_secrets());
        self.mend_listing();
    }

    fn save_secret(&self, id: RequestId) {
        self.shared.archive.put(SECRETS, id.0, self.vault.secrets.get(&id).cloned());
    }

    fn save_run(&self, id: RequestId) {
        self.shared.archive.put(RUNS, id.0, self.vault.runs.get(&id).cloned());
    }

    fn wake_for_request(&mut self, project: &Path, id: RequestId, text: String) {
        self.team.roster.desk_mut(project).add(Wake { at: Timestamp::now(), topic: Topic::Answer(id), text });
    }

    fn check_order_is_open(&self, actor: &Actor, id: Option<OrderId>) -> anyhow::Result<()> {
        let Some(id) = id else { return Ok(()) };
        let order = self.team.roster.find_open_order(actor, id).map_err(anyhow::Error::msg)?;
        ensure!(
            actor.project.as_ref() == Some(&order.project),
            "{id} is another project's; run this in its folder"
        );
        Ok(())
    }

    /// Asking again for what is waiting opens no second request.
    fn ask_once(&mut self, actor: &Actor, content: Content) -> anyhow::Result<RequestId> {
        if let Some(id) = self.inbox.find_by_kind(|kind| *kind == content.kind) {
            return Ok(id);
        }
        let kinds = self.inbox.requests().map(|it| &it.content.kind);
        let own = kinds.filter(|it| matches!(it, Kind::Gated(_) | Kind::Secret(_)));
        ensure!(
            own.filter(|it| it.project() == content.kind.project()).count() < MAX_UNANSWERED,
            "{MAX_UNANSWERED} requests for commands and secrets are unanswered, which is the limit; wait, or take \
             some back with request_withdraw"
        );
        Ok(self.open_tool_request(actor.session, content))
    }

    /// For a request for a command or a secret, once it has closed with this answer.
    pub(super) fn vault_answered(&mut self, id: RequestId, kind: &Kind, answer: &Answer) {
        match answer {
            Answer::Allow(_) => self.confirm_run(id),
            _ => self.tell_unmet(id, kind, "was denied", &answer.words()),
        }
    }

    fn tell_unmet(&mut self, id: RequestId, kind: &Kind, how: &str, reason: &str) {
        self.vault.runs.remove(&id).into_iter().for_each(|_| self.save_run(id));
        if let Some(project) = kind.project() {
            self.wake_for_request(project, id, words::unmet(id, kind, how, reason));
        }
    }

    fn expire(&mut self, id: RequestId, why: &str) {
        let Ok(kind) = self.inbox.request(id).map(|it| it.content.kind.clone()) else { return };
        self.withdraw_request(id, Action::Expired, why);
        self.tell_unmet(id, &kind, &format!("expired, as {why}"), "");
    }

    pub(super) fn request_withdraw(&mut self, args: RequestWithdraw, call: Pending) {
        let result = self.take_back(args.request_id, &call.actor);
        self.conclude_call(call, result);
    }

    fn take_back(&mut self, id: RequestId, actor: &Actor) -> anyhow::Result<Value> {
        let run = self.vault.runs.get(&id).filter(|it| actor.reaches(&it.gated.project));
        if let Some(session) = run.and_then(|it| it.session) {
            anyhow::bail!(
                "{id} was confirmed, and is running; the person can end it with `fm kill {session}`"
            );
        }
        let kind = self.inbox.request(id).ok().map(|it| it.content.kind.clone());
        let desk = self.team.roster.desks().find(|desk| desk.asked().iter().any(|it| it.id == id));
        let project = kind.as_ref().and_then(Kind::project).or(desk.map(|it| &*it.project));
        let project = project.filter(|it| actor.reaches(it)).map(Path::to_owned);
        let (project, kind) = project.zip(kind).with_context(|| {
            format!("{id} is not a waiting command, secret, skill or question of this project's; it may have been answered")
        })?;
        self.take_back_request(id, if actor.is_person() { By::Person } else { By::Agent });
        matches!(kind, Kind::Skill(_)).then(|| self.sweep_stages());
        if let Some(asked) = self.team.roster.desk_mut(&project).asked_mut(id) {
            asked.reply = Some(Err("it was withdrawn".into()));
        }
        self.vault.runs.remove(&id).into_iter().for_each(|_| self.save_run(id));
        // Each gated command ends in a wake, as the lead that asked may not be the one that took it back.
        if actor.is_person() || matches!(kind, Kind::Gated(_)) {
            self.wake_for_request(&project, id, words::unmet(id, &kind, "was withdrawn", ""));
        }
        Ok(json!({"requestId": id, "state": "withdrawn"}))
    }

    /// A command that is running goes on, as half a deployment is worse than a whole one.
    pub(super) fn vault_order_closed(&mut self, id: OrderId) {
        let is_of_order = |kind: &Kind| match kind {
            Kind::Gated(it) => it.order == Some(id),
            Kind::Secret(it) => [it.order, it.sink.order()].contains(&Some(id)),
            _ => false,
        };
        while let Some(request) = self.inbox.find_by_kind(is_of_order) {
            self.expire(request, "its order was closed");
        }
        self.drop_order_secrets(id);
    }

    pub(super) fn has_gated_running(&self, project: &Path) -> bool {
        self.vault.runs.values().any(|it| it.gated.project == project && it.session.is_some())
    }

    /// The project's secrets and gated commands, a line each, for a lead that carries on.
    pub(super) fn recall_vault(&self, project: &Path) -> Vec<String> {
        let secrets =
            self.secrets_of(project).map(|it| format!("The secret {} is in {}.", it.key, it.sink.place()));
        let runs = self.vault.runs.values().filter(|it| it.gated.project == project).map(|it| {
            let state = if it.session.is_some() { "is running" } else { "waits for the person" };
            format!("The gated command {} {state}; a message will bring its outcome.", it.gated.title(it.id))
        });
        runs.chain(secrets).collect()
    }
}

fn waiting(id: RequestId) -> Value {
    let next = "It is with the person, and a message will bring the outcome. Go on with what you can, or end your turn.";
    json!({"requestId": id, "state": "waiting", "next": next})
}
