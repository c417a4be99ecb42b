//! Which queued tasks may start, and what the others wait for.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use serde::{Deserialize, Serialize};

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
    pub fn shortage(&self, running: usize, unsettled: usize, disk_gb: u32) -> Option<String> {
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

/// What a host has for this machine's tasks, those that it runs already among them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    pub slots: usize,
    /// Why it can start none just now.
    pub trouble: Option<String>,
}

pub struct Room<'a> {
    pub machine: Machine,
    /// Zero is what the machine fits, here and for a project.
    pub max_agents: u32,
    pub project_max: &'a dyn Fn(&Path) -> u32,
    pub disk_gb: u32,
    /// What says that a task is held, if it is.
    pub hold: &'a dyn Fn(&Task) -> Option<String>,
    /// On all hosts together. Zero is no limit.
    pub fleet_max: u32,
    /// The slots here that other machines' tasks have.
    pub guests: usize,
    /// Where a task may start. `None` is this machine.
    pub places: &'a dyn Fn(&Task) -> Vec<Option<String>>,
    pub offer: &'a dyn Fn(&str) -> Offer,
}

#[derive(Debug, Default, PartialEq)]
pub struct Plan {
    /// In the order in which they are to.
    pub start: Vec<TaskId>,
    /// Of those that are to start on another host.
    pub hosts: HashMap<TaskId, String>,
    pub waiting: Vec<(TaskId, String)>,
    /// One waits for memory or disk, of which no event tells.
    pub is_short: bool,
}

/// How many tasks a machine runs at once.
pub fn most(machine: &Machine, max_agents: u32) -> usize {
    if max_agents == 0 { machine.fits() } else { max_agents as usize }
}

/// The slots that are taken.
#[derive(Default)]
struct Load {
    /// `None` is this machine.
    places: HashMap<Option<String>, usize>,
    /// Of those here, the ones that have yet to fill their worktrees.
    unsettled: usize,
}

impl Load {
    fn add(&mut self, place: Option<String>, is_starting: bool) {
        self.unsettled += usize::from(place.is_none() && is_starting);
        *self.places.entry(place).or_default() += 1;
    }

    /// How many slots are free there, or else what a task waits for. `is_short` is set for memory or disk.
    fn free(&self, room: &Room, place: &Option<String>, is_short: &mut bool) -> Result<usize, String> {
        let taken = self.places.get(place).copied().unwrap_or_default();
        let Some(host) = place else {
            let (max, running) = (most(&room.machine, room.max_agents), taken + room.guests);
            if running >= max {
                return Err(format!("waits for a slot: this machine's max_agents is {max}"));
            }
            let shortage = room.machine.shortage(running, self.unsettled, room.disk_gb);
            return shortage.inspect(|_| *is_short = true).map_or(Ok(max - running), Err);
        };
        match (room.offer)(host) {
            Offer { trouble: Some(why), .. } => Err(why),
            Offer { slots, .. } if taken >= slots => Err(format!("{host} has no free slot")),
            Offer { slots, .. } => Ok(slots - taken),
        }
    }

    /// The first of the task's places with the most free slots.
    fn choose(&self, room: &Room, task: &Task, is_short: &mut bool) -> Result<Option<String>, String> {
        let (mut best, mut whys) = (None, Vec::new());
        for place in (room.places)(task) {
            match self.free(room, &place, is_short) {
                Ok(free) if best.as_ref().is_none_or(|(most, _)| free > *most) => best = Some((free, place)),
                Ok(_) => {}
                Err(why) if whys.is_empty() && place.is_some() => {
                    whys.push(format!("waits for a slot: {why}"))
                }
                Err(why) => whys.push(why),
            }
        }
        best.map(|(_, place)| place).ok_or_else(|| whys.join("; "))
    }
}

/// It looks only at open tasks.
pub fn plan(roster: &Roster, room: &Room) -> Plan {
    let (mut held, mut load) = (HashMap::<&Path, usize>::new(), Load::default());
    for task in roster.open_tasks().filter(|it| it.state.holds_slot()) {
        *held.entry(&task.project).or_default() += 1;
        load.add(task.host.clone(), task.run.is_starting);
    }
    let mut queued: Vec<&Task> = roster.open_tasks().filter(|it| it.state == TaskState::Queued).collect();
    queued.sort_by_key(|it| (it.kind != TaskKind::Review, Reverse(it.priority), it.session.is_none(), it.id));

    let (mut plan, mut caps, fleet_max) = (Plan::default(), HashMap::new(), room.fleet_max as usize);
    for task in queued {
        let own = held.entry(&task.project).or_default();
        let cap = *caps.entry(&task.project).or_insert_with(|| (room.project_max)(&task.project) as usize);
        let place = match blocker(roster, task).or_else(|| (room.hold)(task)) {
            Some(why) => Err(why),
            None if cap > 0 && *own >= cap => {
                Err(format!("waits for a slot: the project's max_agents is {cap}"))
            }
            None if fleet_max > 0 && load.places.values().sum::<usize>() >= fleet_max => {
                Err(format!("waits for a slot: agents.fleet_max is {fleet_max}"))
            }
            None => load.choose(room, task, &mut plan.is_short),
        };
        match place {
            Err(why) => plan.waiting.push((task.id, why)),
            Ok(place) => {
                *own += 1;
                plan.start.push(task.id);
                plan.hosts.extend(place.clone().map(|host| (task.id, host)));
                load.add(place, true);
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
