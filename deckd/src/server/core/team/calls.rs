//! Tool calls: who makes one, what it does, and that a repeated one takes effect once.

use std::rc::Rc;

use anyhow::{Context, anyhow, bail};
use fleet::caller::Caller;
use fleet::message::Sender;
use fleet::team::{Actor, Delivery, Mover, Role, TaskId, words};
use fleet::tools::Call;
use fleet::tools::args::{MessageAgent, SpawnAgent, StopAgent};
use jiff::Timestamp;
use protocol::team::{Origin, ToolCall};
use protocol::{Response, settings_file};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use crate::server::core::channel::Question;
use crate::server::core::{Answer, Core};
use crate::server::history::tables::RECEIPTS;
use crate::server::wire::Wire;

/// A call is repeated as soon as a new server is up, so only the last few can be.
const MAX_RECEIPTS: usize = 256;

/// What a call that changed something gave back. It is committed with the change.
#[derive(Clone, Serialize, Deserialize)]
pub struct Receipt {
    pub number: u64,
    key: u64,
    result: Value,
}

/// A call that has yet to be answered.
pub struct Pending {
    pub actor: Actor,
    pub key: u64,
    pub answer: Reply,
}

pub type Reply = oneshot::Sender<Answer>;

impl Core {
    /// `None` for an agent that is in no team.
    pub(in crate::server::core) fn actor(
        &mut self,
        wire: &Wire,
        origin: Option<&Origin>,
    ) -> anyhow::Result<Option<Actor>> {
        Ok(match self.caller(wire).context("deckd cannot tell who is calling")? {
            Caller::Person => Some(Actor {
                role: Role::Lead,
                session: None,
                task: None,
                project: origin.map(|it| it.project.clone()),
            }),
            Caller::Agent(session) => session.and_then(|id| self.record(id)?.post.as_ref()).map(|post| {
                Actor { role: post.role, session, task: post.task, project: Some(post.project.clone()) }
            }),
        })
    }

    pub(in crate::server::core) fn take_tool(&mut self, call: ToolCall, wire: &Rc<Wire>, answer: Reply) {
        let actor = self.actor(wire, call.origin.as_ref());
        self.run_tool(actor, call, answer)
    }

    pub(in crate::server::core) fn run_tool(
        &mut self,
        actor: anyhow::Result<Option<Actor>>,
        call: ToolCall,
        answer: Reply,
    ) {
        let ToolCall { name, arguments, key, origin } = call;
        let admitted = actor.and_then(|actor| {
            let actor = actor.context(
                "only a lead and its tasks have these tools, and this session is neither; the person starts a \
                 lead with `fm lead`",
            )?;
            self.need_store("no tool works")?;
            Ok((Call::parse(actor.role, &name, arguments.clone()).map_err(anyhow::Error::msg)?, actor))
        });
        let (call, pending) = match admitted {
            Ok((call, actor)) => (call, Pending { actor, key, answer }),
            Err(why) => return drop(answer.send(why.into())),
        };
        if let Some(guest) = pending.actor.session.filter(|&id| self.guests.stay_in(id).is_some()) {
            return self.ask_home(guest, Question::Tool { name, arguments, key }, pending.answer);
        }
        if let Some(receipt) = self.team.receipts.iter().find(|it| it.key == key) {
            return drop(pending.answer.send(Answer::Commit(Response::Tool(receipt.result.clone()))));
        }
        let (actor, now) = (&pending.actor, Timestamp::now());
        let origin = origin.filter(|_| actor.is_person());
        let result = match call {
            Call::Agents(args) => {
                let rows = self.list_agents(&args, actor);
                return pending.show(rows);
            }
            Call::BriefRead(_) => {
                let brief = self.read_brief(actor);
                return pending.show(brief);
            }
            Call::AgentTranscript(args) => return self.read_transcript(&args, pending),
            Call::Brief(args) => return self.take_brief(args, origin, pending),
            Call::WaitForAgents(args) => return self.wait_for_agents(&args, pending),
            Call::AskUser(args) => return self.ask_user(args, pending),
            Call::GetAnswer(args) => self.get_answer(actor, args.question_id),
            Call::Close(args) => self.close_order(actor, &args, now),
            Call::SpawnAgent(args) => self.spawn_agent(actor, args, origin, now),
            Call::MessageAgent(args) => self.message_agent(actor, &args, origin, now),
            Call::StopAgent(args) => self.stop_agent(actor, &args, now),
            Call::ReviewRead(args) => {
                let changes = self.review_read(actor, &args);
                return pending.show(changes);
            }
            Call::ChangeEnqueue(args) => return self.take_enqueue(args, origin, pending),
            Call::OpenPullRequest(args) => return self.open_pull_request(args, origin, pending),
            Call::ReviewAgent(args) => self.review_agent(actor, &args),
            Call::RequestReview(args) if self.is_placed(actor) => return self.review_from_afar(args, pending),
            Call::RequestReview(args) => self.request_review(actor, &args),
            Call::GatedRun(args) => return self.gated_run(args, origin, pending),
            Call::RequestSecret(args) => return self.request_secret(args, origin, pending),
            Call::RequestWithdraw(args) => return self.request_withdraw(args, pending),
            Call::Decide(args) => return self.decide(args, pending),
            Call::DecisionsSearch(args) => return self.decisions_search(args, pending),
            Call::Remember(args) => return self.remember(args, pending),
            Call::Forget(args) => return self.forget_entry(args, pending),
            Call::MemoryRead(args) => return self.memory_read(args, pending),
            Call::Checklist(args) => return self.checklist(args, pending),
            Call::Nudge(args) => return self.nudge(args, pending),
            Call::ChatImage(args) => return self.chat_image(args, pending),
            Call::SkillInstall(args) => return self.skill_install(args, origin, pending),
            Call::FactoryStatus(args) => return self.factory_status(args, pending),
            Call::ProjectMessage(args) => return self.project_message(args, pending),
            Call::ChatSearch(args) => return self.chat_search(args, pending),
            Call::ChatRead(args) => return self.chat_read(args, pending),
            Call::AutomationCreate(args) => self.automation_create(actor, args, origin),
            Call::AutomationList(_) => {
                let listed = self.automation_list(actor);
                return pending.show(listed);
            }
            Call::AutomationUpdate(args) => return self.automation_update(args, pending),
            Call::AutomationPause(args) => self.automation_pause(actor, args),
            Call::AutomationDelete(args) => self.automation_delete(actor, args),
            Call::AutomationRun(args) => self.automation_run(actor, args),
            Call::AutomationRuns(args) => return self.automation_runs(args, pending),
            Call::UsageResume(args) => self.usage_resume(actor, args),
            Call::Report(args) => self.report(actor, args),
            Call::AskLead(args) => self.team.roster.ask_lead(actor, &args, now).map_err(anyhow::Error::msg).map(|()| {
                json!({"next": "The answer comes as a message. Go on with what you can, or end your turn."})
            }),
            Call::UpdateTask(args) => self.team.roster.update(actor, &args, now).map_err(anyhow::Error::msg).map(|id| {
                json!({"taskId": id, "next": "Noted. A status takes effect when your turn ends."})
            }),
        };
        self.conclude_call(pending, result);
    }

    /// Answers a call that may have changed something, once that is stored.
    pub(in crate::server::core) fn conclude_call(&mut self, call: Pending, result: anyhow::Result<Value>) {
        let result = match result {
            Ok(result) => result,
            Err(why) => return drop(call.answer.send(why.into())),
        };
        let number = self.team.receipts.back().map_or(0, |last| last.number + 1);
        let receipt = Receipt { number, key: call.key, result: result.clone() };
        self.shared.archive.put(RECEIPTS, number % MAX_RECEIPTS as u64, Some(receipt.clone()));
        self.team.receipts.push_back(receipt);
        self.team.receipts.drain(..self.team.receipts.len().saturating_sub(MAX_RECEIPTS));
        let _ = call.answer.send(Answer::Commit(Response::Tool(result)));
    }

    fn spawn_agent(
        &mut self,
        actor: &Actor,
        args: SpawnAgent,
        origin: Option<Origin>,
        now: Timestamp,
    ) -> anyhow::Result<Value> {
        let order =
            self.team.roster.find_open_order(actor, args.workstream_id).map_err(anyhow::Error::msg)?;
        let project = order.project.clone();
        let settings = settings_file::project(&self.settings, &project);
        self.settings.profile(&settings, args.profile.as_deref()).map_err(anyhow::Error::msg)?;
        let repo = super::workshop::find_repo(&project, &settings.repos, args.repo.as_deref())?;
        if let Some(branch) =
            args.pr.as_deref().filter(|it| TaskId::spelled(it).is_none() && !repo::has_branch(&repo, it))
        {
            bail!(
                "pr: there is no branch {} there; give a task's id or a branch",
                fleet::text::one_line(branch)
            );
        }
        let recipe = self.recipe_for(&project, origin)?;
        let slots = self.slots_of(&project);
        let id = self.team.roster.spawn(actor, args, repo, slots, now).map_err(anyhow::Error::msg)?;
        self.keep_recipe(&project, recipe);
        self.tell_lead_of(actor, id, "added", "", now);
        self.team.schedule_at = self.schedule(now);
        self.describe_spawned(id)
    }

    fn message_agent(
        &mut self,
        actor: &Actor,
        args: &MessageAgent,
        origin: Option<Origin>,
        now: Timestamp,
    ) -> anyhow::Result<Value> {
        let task = self.team.roster.find_task(actor, args.task_id).map_err(anyhow::Error::msg)?;
        let (id, project) = (task.id, task.project.clone());
        let (recipe, slots) = (self.recipe_for(&project, origin)?, self.slots_of(&project));
        let delivery = self.team.roster.message(actor, args, slots, now).map_err(anyhow::Error::msg)?;
        self.keep_recipe(&project, recipe);
        self.tell_lead_of(actor, id, "sent this message", &args.message, now);
        let next = match delivery {
            Delivery::Now(session, text) => {
                let sender = if actor.is_person() { Sender::Person } else { Sender::Fm };
                self.post_from(sender, session, text, args.now)?;
                if sender == Sender::Fm && self.hold_on(session).is_some() {
                    "It is held, and gets this when it may go on."
                } else if args.now {
                    "It is being interrupted for this."
                } else {
                    "It gets this after its current step."
                }
            }
            Delivery::Later
                if self
                    .team
                    .roster
                    .task(id)
                    .is_some_and(|it| it.away().is_some() && it.state.holds_slot()) =>
            {
                self.team.roster.edit(id, |task| task.post_letters(args.now, actor.is_person()));
                "It goes to its host as soon as that is in touch."
            }
            Delivery::Later => "It gets this when it starts.",
        };
        self.team.schedule_at = self.schedule(now);
        let task = self.team.roster.task(id).context("the task has gone")?;
        Ok(json!({"taskId": id, "state": task.state, "why": task.why, "next": next}))
    }

    fn stop_agent(&mut self, actor: &Actor, args: &StopAgent, now: Timestamp) -> anyhow::Result<Value> {
        let task = self.team.roster.find_task(actor, args.task_id).map_err(anyhow::Error::msg)?;
        let (id, reason) = (task.id, args.reason.as_deref().unwrap_or_default());
        if !task.state.is_open() {
            return Err(anyhow!("{id} is {} already, so there is nothing to stop", task.state.word()));
        }
        self.stop_task(id, actor.mover(), reason, now);
        self.tell_lead_of(actor, id, "stopped", reason, now);
        Ok(json!({"taskId": id, "state": "cancelled", "heldUp": self.team.roster.held_up_by(id)}))
    }

    /// Of what the person does to its tasks.
    fn tell_lead_of(&mut self, actor: &Actor, id: TaskId, what: &str, text: &str, now: Timestamp) {
        let has_lead = self.team.roster.task(id).is_some_and(|it| self.lead_of(&it.project).is_some());
        if actor.mover() == Mover::Person && has_lead {
            self.team.roster.wake_about(id, |task| words::by_person(task, what, text, now));
        }
    }
}

impl Pending {
    /// Answers a call that changed nothing.
    pub fn show(self, result: anyhow::Result<Value>) {
        let _ = self.answer.send(result.map_or_else(Answer::from, |it| Answer::Reply(Response::Tool(it))));
    }
}
