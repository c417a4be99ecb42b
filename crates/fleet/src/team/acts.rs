//! What leads, tasks and the person may do to tasks. Each refusal says what to do instead.

use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::{Mover, Order, OrderId, Role, Roster, Task, TaskId, TaskKind, TaskState, overlap, words};
use crate::tools::args::{AskLead, MessageAgent, SpawnAgent, UpdateTask};
use crate::{SessionId, message};

/// For a project; or twice its slots, if that is more.
pub const MIN_OPEN_TASKS: usize = 32;
/// From one task to others and to its lead, within [`RATE_SPAN`].
pub const MAX_SENT: usize = 10;
const RATE_SPAN: SignedDuration = SignedDuration::from_mins(10);
/// Of the messages for a task that has no slot. They are given to it as one.
const MAX_MAIL_BYTES: usize = 60_000;

/// Who calls a tool.
#[derive(Clone, Debug, PartialEq)]
pub struct Actor {
    pub role: Role,
    /// `None` for the person.
    pub session: Option<SessionId>,
    pub task: Option<TaskId>,
    /// `None` for the person outside a repository.
    pub project: Option<PathBuf>,
}

impl Actor {
    pub fn is_person(&self) -> bool {
        self.session.is_none()
    }

    pub fn mover(&self) -> Mover {
        match self.role {
            _ if self.is_person() => Mover::Person,
            Role::Lead => Mover::Lead,
            _ => Mover::Task,
        }
    }

    pub fn project(&self) -> Result<&Path, String> {
        self.project
            .as_deref()
            .ok_or("this folder is not in a git repository; change to the project's".into())
    }

    pub fn reaches(&self, project: &Path) -> bool {
        self.is_person() || self.project.as_deref() == Some(project)
    }
}

/// How a message gets to its task.
#[derive(Debug, PartialEq)]
pub enum Delivery {
    Now(SessionId, String),
    /// When it has a slot.
    Later,
}

impl Roster {
    pub fn find_order(&self, actor: &Actor, id: OrderId) -> Result<&Order, String> {
        self.order(id).filter(|it| actor.reaches(&it.project)).ok_or_else(|| {
            let open = self.open_orders().filter(|it| actor.reaches(&it.project));
            match &open.map(|it| it.id).collect::<Vec<_>>()[..] {
                [] => format!("there is no order {id} in this project; brief opens one"),
                open => format!(
                    "there is no order {id} in this project; the open ones are {}",
                    words::listed(open)
                ),
            }
        })
    }

    pub fn find_open_order(&self, actor: &Actor, id: OrderId) -> Result<&Order, String> {
        Some(self.find_order(actor, id)?).filter(|it| it.is_open()).ok_or(format!(
            "{id} is closed; brief with its workstreamId, or `fm order reopen {id}`, reopens it"
        ))
    }

    pub fn find_task(&self, actor: &Actor, id: TaskId) -> Result<&Task, String> {
        let task = self.task(id).filter(|it| actor.reaches(&it.project));
        task.ok_or_else(|| format!("there is no task {id} in this project; `fm tasks` lists them"))
    }

    pub fn own_task(&self, actor: &Actor) -> Result<&Task, String> {
        actor
            .task
            .and_then(|id| self.task(id))
            .ok_or("deckd has no record of your task; tell the person".into())
    }

    fn check_room(&self, project: &Path, slots: usize) -> Result<(), String> {
        let max = MIN_OPEN_TASKS.max(2 * slots);
        match self.open_tasks().filter(|it| it.project == project).count() < max {
            true => Ok(()),
            false => Err(format!(
                "the project has {max} open tasks, its limit; wait for some to end, or stop some"
            )),
        }
    }

    /// Queues a task in `repo`. `slots` is how many the project may run at once.
    pub fn spawn(
        &mut self,
        actor: &Actor,
        args: SpawnAgent,
        repo: PathBuf,
        slots: usize,
        now: Timestamp,
    ) -> Result<TaskId, String> {
        let order = self.find_open_order(actor, args.workstream_id)?;
        self.check_room(&order.project, slots)?;
        let mut task = Task {
            repo,
            prompt: message::clean(&args.prompt).map_err(|why| format!("prompt: {why}"))?,
            kind: args.kind,
            profile: args.profile,
            priority: args.priority,
            depends_on: args.depends_on,
            paths: args.paths,
            ..Task::new(self.next_task(), order.id, order.project.clone(), args.title.trim(), now)
        };
        (task.run.reviews, task.run.is_qa) = (args.pr, args.qa);
        match (task.kind, &task.run.reviews) {
            (TaskKind::Review, None) => return Err("a review needs pr: the task or branch to review".into()),
            (TaskKind::Write | TaskKind::Read, reviews) if reviews.is_some() || args.qa => {
                return Err(
                    "pr and qa are for kind review; dependsOn starts a task from another's work".into()
                );
            }
            _ => {}
        }
        if let Some(id) = task.reviewed_task() {
            let subject = self.find_task(actor, id)?;
            if subject.kind != TaskKind::Write {
                return Err(format!(
                    "{id} is no writer, so it has no branch to review; `agents` has its result"
                ));
            }
            task.repo = subject.repo.clone();
            task.depends_on.push(id);
        }
        task.depends_on.sort();
        task.depends_on.dedup();
        if let Some(id) =
            task.depends_on.iter().find(|&&id| self.task(id).is_none_or(|it| it.project != task.project))
        {
            return Err(format!("dependsOn: there is no task {id} in this project; spawn that one first"));
        }
        let note = self.check_is_new(&task, &args.not_duplicate_of, args.not_duplicate_why.as_deref())?;
        let id = task.id;
        self.queue(task, actor.mover(), &note, now);
        Ok(id)
    }

    /// Returns what its history is to say.
    fn check_is_new(&self, task: &Task, excused: &[TaskId], why: Option<&str>) -> Result<String, String> {
        let why = why.map(str::trim).filter(|it| !it.is_empty());
        if !excused.is_empty() && why.is_none() {
            return Err("notDuplicateOf needs notDuplicateWhy: say in a line how this work differs".into());
        }
        let others =
            self.writers_beside(task).filter(|it| task.kind == TaskKind::Write && !excused.contains(&it.id));
        let alike: Vec<String> = others
            .filter_map(|it| Some(format!("{} \"{}\" ({})", it.id, it.title, overlap::repeats(task, it)?)))
            .collect();
        if !alike.is_empty() {
            return Err(format!(
                "this may be a duplicate of {}. Steer that task with message_agent; if this is different work, \
                 call again with notDuplicateOf and notDuplicateWhy",
                words::listed(&alike)
            ));
        }
        let why = why.filter(|_| !excused.is_empty());
        Ok(why.map(|why| format!("differs from {}: {why}", words::listed(excused))).unwrap_or_default())
    }

    /// Counts one message from a task.
    fn count_sent(&mut self, id: TaskId, now: Timestamp) -> Result<(), String> {
        let Some(sent) = self.task_mut(id).map(|it| &mut it.run.sent) else { return Ok(()) };
        sent.retain(|&at| at + RATE_SPAN > now);
        if sent.len() >= MAX_SENT {
            return Err(format!(
                "a task may send {MAX_SENT} messages and questions in {} minutes; carry on, and put the rest in \
                 your result",
                RATE_SPAN.as_mins()
            ));
        }
        sent.push(now);
        Ok(())
    }

    pub fn message(
        &mut self,
        actor: &Actor,
        args: &MessageAgent,
        slots: usize,
        now: Timestamp,
    ) -> Result<Delivery, String> {
        let (id, task) = (args.task_id, self.find_task(actor, args.task_id)?);
        self.find_open_order(actor, task.order)?;
        let text = message::clean(&args.message).map_err(|why| format!("message: {why}"))?;
        let text = match actor.mover() {
            Mover::Task => {
                let own = self.own_task(actor)?;
                check_peers(own, task, args.now)?;
                format!("[fm] Task {} of your order says:{}", own.id, words::quoted(&text))
            }
            Mover::Lead => format!("{}{text}", words::FROM_LEAD),
            _ => text,
        };
        if !task.state.is_open() {
            self.check_room(&task.project, slots)?;
        }
        let letters = task.away().into_iter().flat_map(|it| &it.letters).map(|it| &it.text);
        let waiting = task.run.mail.iter().chain(letters).map(String::len).sum::<usize>();
        let is_prompt = task.listener().is_some() || task.away().is_some() && waiting == 0;
        if !is_prompt && waiting + text.len() > MAX_MAIL_BYTES {
            return Err(format!(
                "{id} has {} KB of messages waiting; let it start first",
                MAX_MAIL_BYTES / 1000
            ));
        }
        actor.task.map(|own| self.count_sent(own, now)).transpose()?;
        Ok(self.hand(id, text, actor.mover(), "a message continues it", now))
    }

    /// A message sets a task to work, or queues it if it has no slot.
    pub fn hand(&mut self, id: TaskId, text: String, by: Mover, note: &str, now: Timestamp) -> Delivery {
        let Some((state, session)) = self.task(id).map(|it| (it.state, it.listener())) else {
            return Delivery::Later;
        };
        let to = if state.holds_slot() { TaskState::Running } else { TaskState::Queued };
        if to != state {
            self.move_task(id, to, by, note, now);
        }
        self.edit(id, |task| {
            task.run.has_asked &= matches!(by, Mover::Task | Mover::Deckd);
            task.run.outcome = None;
            task.run.mail.extend(session.is_none().then(|| text.clone()));
        });
        session.map_or(Delivery::Later, |session| Delivery::Now(session, text))
    }

    pub fn stop(&mut self, id: TaskId, by: Mover, reason: &str, now: Timestamp) {
        self.edit(id, |task| {
            task.result =
                Some(if reason.is_empty() { "stopped".into() } else { format!("stopped: {reason}") });
            (task.run.mail, task.run.said, task.run.outcome) = Default::default();
            (task.run.has_asked, task.run.was_sent_back) = (false, false);
            if let Some(away) = &mut task.run.away {
                (away.asked.stops, away.letters) = (away.asked.stops + 1, Vec::new());
            }
        });
        self.move_task(id, TaskState::Cancelled, by, reason, now);
    }

    pub fn ask_lead(&mut self, actor: &Actor, args: &AskLead, now: Timestamp) -> Result<(), String> {
        let id = self.own_task(actor)?.id;
        self.count_sent(id, now)?;
        self.edit(id, |task| task.run.has_asked = true);
        self.note(id, &format!("asked: {}", args.question), now);
        self.wake_about(id, |task| words::question(task, &args.question, now));
        Ok(())
    }

    pub fn update(&mut self, actor: &Actor, args: &UpdateTask, now: Timestamp) -> Result<TaskId, String> {
        let id = self.own_task(actor)?.id;
        if args.task_id.is_some_and(|it| it != id) {
            return Err(format!(
                "a task updates only itself, and you are {id}; tell others with message_agent"
            ));
        }
        if args.status.is_none() && args.notes.is_none() {
            return Err("give status, notes or both".into());
        }
        self.edit(id, |task| task.run.outcome = args.status.or(task.run.outcome));
        args.notes.iter().for_each(|notes| self.note(id, notes, now));
        Ok(id)
    }

    pub fn note(&mut self, id: TaskId, note: &str, now: Timestamp) {
        if let Some(state) = self.task(id).map(|it| it.state) {
            self.move_task(id, state, Mover::Task, note, now);
        }
    }
}

fn check_peers(own: &Task, other: &Task, is_urgent: bool) -> Result<(), String> {
    let why = match other.id {
        id if id == own.id => "that is your own task".to_owned(),
        id if other.order != own.order => format!("{id} is not of your order, {}", own.order),
        id if !other.state.is_open() => {
            format!("{id} is {}, and only the lead continues it", other.state.word())
        }
        id if other.state == TaskState::Idle
            && other.history.last().is_some_and(|it| it.by == Mover::Person) =>
        {
            format!("the person has interrupted {id}, and only they or the lead continue it")
        }
        _ if is_urgent => return Err("only the lead may interrupt a task; leave out now".into()),
        _ => return Ok(()),
    };
    Err(format!("{why}; use ask_lead"))
}

impl Task {
    /// Its session, if a message may go straight there.
    fn listener(&self) -> Option<SessionId> {
        self.local_session().filter(|_| self.state.holds_slot() && !self.run.is_starting)
    }

    /// The task that this one reviews, unless that is a branch.
    pub fn reviewed_task(&self) -> Option<TaskId> {
        TaskId::spelled(self.run.reviews.as_deref()?)
    }
}
