//! Which queued tasks may start, and what the others wait for.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use super::{Gate, Roster, Task, TaskId, TaskKind, TaskState};

const GB: u64 = 1 << 30;
const MAX_FITTING: u64 = 64;
const MEMORY_EACH: u64 = 2 * GB;
/// No agent starts into less free memory than this, unless it is the only one.
const MEMORY_FLOOR: u64 = GB;
const DISK_FLOOR: u64 = GB;

/// In bytes.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub cores: u64,
    pub memory: u64,
    pub free_memory: u64,
    pub free_disk: u64,
}

impl Machine {
    /// One agent for each core but every eighth, and 2 GB for each once the system has had its share.
    pub fn fits(&self) -> usize {
        let spare = self.memory.saturating_sub((self.memory / 4).clamp(4 * GB, 16 * GB));
        (self.cores - self.cores / 8).min(spare / MEMORY_EACH).clamp(1, MAX_FITTING) as usize
    }

    /// What keeps one more from starting beside `running` agents, of which `unsettled` have yet to fill
    /// their worktrees.
    fn shortage(&self, running: usize, unsettled: usize, disk_gb: u32) -> Option<String> {
        let needed = match (disk_gb, running) {
            (0, _) => 0,
            (_, 0) => DISK_FLOOR,
            _ => DISK_FLOOR + u64::from(disk_gb) * GB * (unsettled as u64 + 1),
        };
        if self.free_disk < needed {
            return Some(format!(
                "waits for {} GB of free disk; see `fm gc` and agents.disk_gb",
                needed / GB
            ));
        }
        (running > 0 && self.free_memory < MEMORY_FLOOR).then(|| "waits for 1 GB of free memory".to_owned())
    }
}

pub struct Room<'a> {
    pub machine: Machine,
    /// Zero is what the machine fits, here and for a project.
    pub max_agents: u32,
    pub project_max: &'a dyn Fn(&Path) -> u32,
    pub disk_gb: u32,
    /// What says that a task is held, if it is.
    pub hold: &'a dyn Fn(&Task) -> Option<String>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Plan {
    /// In the order in which they are to.
    pub start: Vec<TaskId>,
    pub waiting: Vec<(TaskId, String)>,
    /// One waits for memory or disk, of which no event tells.
    pub is_short: bool,
}

/// It looks only at open tasks.
pub fn plan(roster: &Roster, room: &Room) -> Plan {
    let mut held: HashMap<&Path, usize> = HashMap::new();
    let (mut running, mut unsettled) = (0, 0);
    for task in roster.open_tasks().filter(|it| it.state.holds_slot()) {
        *held.entry(&task.project).or_default() += 1;
        (running, unsettled) = (running + 1, unsettled + usize::from(task.run.is_starting));
    }
    let machine_max = if room.max_agents == 0 { room.machine.fits() } else { room.max_agents as usize };
    let mut queued: Vec<&Task> = roster.open_tasks().filter(|it| it.state == TaskState::Queued).collect();
    queued.sort_by_key(|it| (it.kind != TaskKind::Review, Reverse(it.priority), it.session.is_none(), it.id));

    let (mut plan, mut caps) = (Plan::default(), HashMap::new());
    for task in queued {
        let own = held.entry(&task.project).or_default();
        let cap = *caps.entry(&task.project).or_insert_with(|| (room.project_max)(&task.project) as usize);
        let why = match blocker(roster, task).or_else(|| (room.hold)(task)) {
            Some(why) => Some(why),
            None if cap > 0 && *own >= cap => {
                Some(format!("waits for a slot: the project's max_agents is {cap}"))
            }
            None if running >= machine_max => {
                Some(format!("waits for a slot: this machine's max_agents is {machine_max}"))
            }
            None => room.machine.shortage(running, unsettled, room.disk_gb).inspect(|_| plan.is_short = true),
        };
        match why {
            Some(why) => plan.waiting.push((task.id, why)),
            None => {
                (*own, running, unsettled) = (*own + 1, running + 1, unsettled + 1);
                plan.start.push(task.id);
            }
        }
    }
    plan
}

impl Roster {
    /// Whether it depends, at any remove, on a task that will not be done unless somebody acts.
    pub fn is_stuck(&self, task: &Task) -> bool {
        let mut next: BTreeSet<TaskId> =
            task.depends_on.iter().copied().filter(|_| task.session.is_none()).collect();
        while let Some(needed) = next.pop_last().and_then(|id| self.task(id)) {
            match needed.state {
                TaskState::Queued => next.extend(&needed.depends_on),
                TaskState::Done if needed.unlanded().is_some_and(|(_, it)| !it.is_moving()) => return true,
                TaskState::Running | TaskState::Done => {}
                TaskState::Idle | TaskState::Failed | TaskState::Cancelled => return true,
            }
        }
        false
    }
}

/// What it would wait for even with a slot.
pub fn blocker(roster: &Roster, task: &Task) -> Option<String> {
    match roster.order(task.order).map(|it| &it.gate).filter(|_| task.kind == TaskKind::Write) {
        Some(Gate::Waiting(request)) => return Some(format!("waits for the plan's approval ({request})")),
        Some(Gate::Needed) => return Some("waits for its order to have a plan".to_owned()),
        Some(Gate::Denied) => return Some("waits for a new plan, as the last was refused".to_owned()),
        _ => {}
    }
    let needed = task.depends_on.iter().filter(|_| task.session.is_none()).filter_map(|&id| roster.task(id));
    let undone = needed.filter_map(|it| {
        match (it.state, it.unlanded().filter(|_| task.reviewed_task() != Some(it.id))) {
            (TaskState::Done, None) => None,
            (TaskState::Done, Some((change, state))) => {
                Some(format!("{} to land ({change} {})", it.id, state.word()))
            }
            (state, _) if state.is_open() => Some(it.id.to_string()),
            (state, _) => Some(format!("{} ({})", it.id, state.word())),
        }
    });
    let undone: Vec<String> = undone.collect();
    (!undone.is_empty()).then(|| format!("waits for {}", undone.join(", ")))
}
