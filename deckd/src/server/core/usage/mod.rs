//! Usage limits: hearing of them, and lifting the hold that they put on agents. `own` continues the person's own
//! sessions, and `awake` keeps the machine from sleeping meanwhile.

mod awake;
mod hearing;
mod own;

use std::collections::{BTreeMap, HashMap};

use anyhow::ensure;
use fleet::team::Actor;
use fleet::tools::args::UsageResume;
use fleet::usage::{Hold, Reading, Standing, Usage};
use fleet::{Session, SessionId};
use jiff::{SignedDuration, Timestamp};
use protocol::Response;
use protocol::usage::{Ask, Reply, clock};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use store::Table;

use super::requests::Step;
use super::{Answer, Core};
use crate::server::history::tables::{ONLY, sound};

const USAGE: Table<Record> = Table::new("usage", 1);
/// For the agent that tries again to begin its turn.
const TRY_PATIENCE: SignedDuration = SignedDuration::from_secs(30);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Record {
    usage: Usage,
    /// The agent that is let through after a pause, and since when.
    trying: Option<(SessionId, Timestamp)>,
    own: BTreeMap<SessionId, own::Limited>,
}

#[derive(Default)]
pub struct State {
    record: Record,
    saved: Record,
    /// What follows from the record.
    hold: Option<Hold>,
    standing: Standing,
    /// Each session's last. An idle one repeats it, however old it is.
    readings: HashMap<SessionId, Option<Reading>>,
    /// When fm last closed the limit's menu in each.
    closed_at: HashMap<SessionId, Timestamp>,
    awake: awake::Awake,
}

impl State {
    pub fn standing(&self) -> &Standing {
        &self.standing
    }

    /// Whether agents are held for the person's reserve. Unlike a limit, that cuts no turn short by itself.
    pub fn is_in_reserve(&self) -> bool {
        matches!(self.hold, Some(Hold::Reserve(_)))
    }

    pub fn is_trying(&self, session: SessionId) -> bool {
        matches!(self.hold, Some(Hold::Pause(_))) && self.record.trying.is_some_and(|(id, _)| id == session)
    }
}

#[derive(Default)]
pub struct Stored(Option<Record>);

impl Stored {
    pub fn read(store: &store::Store) -> store::Result<Stored> {
        Ok(Stored(sound(store, USAGE)?.pop()))
    }
}

impl Core {
    pub(super) fn take_up_usage(&mut self, Stored(stored): Stored) {
        self.usage.saved = stored.unwrap_or_default();
        if self.usage.record == Record::default() {
            self.usage.record = self.usage.saved.clone();
        }
        // So that a hold from before is no news.
        self.usage.hold = self.usage.record.usage.hold(self.settings.usage_reserve_percent, Timestamp::now());
        self.usage_changed(Timestamp::now());
    }

    /// Why no agent may work. It completes "held, as".
    pub(super) fn usage_hold(&self) -> Option<String> {
        self.usage.hold.map(|hold| match hold {
            Hold::Pause(_) => hold.why().to_owned(),
            _ => format!("{}, until {}", hold.why(), clock(hold.until())),
        })
    }

    /// After each event. Returns when to look again unprompted.
    pub(super) fn settle_usage(&mut self, now: Timestamp) -> Option<Timestamp> {
        let limit_due = self.mind_limit(now);
        let own_due = self.continue_own(now);
        self.usage_changed(now);
        self.keep_awake();
        let window_due = self.usage.standing.five_hour.map(|(_, resets_at)| resets_at);
        [limit_due, own_due, window_due].into_iter().flatten().min()
    }

    fn mind_limit(&mut self, now: Timestamp) -> Option<Timestamp> {
        let limit = self.usage.record.usage.limit()?;
        match self.usage.record.trying {
            _ if now < limit.until() => return Some(limit.until()),
            // Claude Code has retries of its own, which take minutes.
            Some((id, _)) if self.present.get(&id).is_some_and(|it| it.state == fleet::State::Running) => {
                return None;
            }
            Some((_, since)) if now < since + TRY_PATIENCE => return Some(since + TRY_PATIENCE),
            None if let (Hold::Pause(_), Some(id)) = (limit, self.next_to_try()) => {
                self.usage.record.trying = Some((id, now));
                self.refresh_later(id);
                return Some(now + TRY_PATIENCE);
            }
            _ => {}
        }
        self.usage.record.trying = None;
        self.usage.record.usage.lift(now);
        None
    }

    /// The agents whose turn was cut short, and that no budget holds.
    fn awaiting_usage(&self) -> impl Iterator<Item = &Session> {
        self.queues.keys().filter_map(|id| self.present.get(id)).filter(|it| {
            self.continuation(it.id).is_some()
                && it.post.as_ref().is_some_and(|post| self.budget_hold(&post.project, post.order).is_none())
        })
    }

    /// The one that has waited longest.
    fn next_to_try(&self) -> Option<SessionId> {
        self.awaiting_usage().min_by_key(|it| it.cut_at).map(|it| it.id)
    }

    /// Stores the record, and draws what follows from it.
    fn usage_changed(&mut self, now: Timestamp) {
        let usage = &mut self.usage.record.usage;
        let (hold, news) = (usage.hold(self.settings.usage_reserve_percent, now), usage.take_news());
        let (standing, before) = (usage.standing(hold, now), std::mem::replace(&mut self.usage.hold, hold));
        if hold != before {
            self.holds_changed();
            self.gates_changed();
        }
        let has_agents = || self.agents_launches().next().is_some();
        let reserve = hold.filter(|_| before.is_none() && self.usage.is_in_reserve() && has_agents());
        if let Some(why) = news.or(reserve).and_then(|_| self.usage_hold()) {
            self.tell_person("agents are held", &format!("{why}. They go on by themselves; see `fm usage`."));
        }
        if standing != self.usage.standing {
            self.watchers.tell(|pending| pending.rest.usage = Some(standing.clone()));
            self.usage.standing = standing;
        }
        if self.usage.record != self.usage.saved {
            self.usage.saved = self.usage.record.clone();
            self.shared.archive.put(USAGE, ONLY, Some(self.usage.record.clone()));
        }
    }

    pub(super) fn take_usage_ask(&mut self, ask: Ask) -> anyhow::Result<Step> {
        let own = if self.settings.usage_continues_own { self.usage.record.own.len() } else { 0 };
        let reply =
            Reply { standing: self.usage.standing.clone(), waiting: self.awaiting_usage().count() + own };
        if matches!(ask, Ask::Show) {
            return Ok(Response::Usage(reply).into());
        }
        let (now, record) = (Timestamp::now(), &mut self.usage.record);
        record.usage.lift_for_person(self.settings.usage_reserve_percent, now);
        record.trying = None;
        record.own.values_mut().for_each(|it| it.until = now);
        self.usage_changed(now);
        Ok(Step::Now(Answer::Commit(Response::Usage(reply))))
    }

    pub(super) fn usage_resume(&mut self, _: &Actor, args: UsageResume) -> anyhow::Result<Value> {
        ensure!(
            args.machine_id.is_none_or(|it| it == "local"),
            "the only machine is `local`; leave out machineId"
        );
        let (now, reserve) = (Timestamp::now(), self.settings.usage_reserve_percent);
        self.usage.record.usage.lift_for_lead(reserve, now).map_err(anyhow::Error::msg)?;
        self.usage.record.trying = None;
        self.usage_changed(now);
        Ok(match self.usage_hold() {
            Some(why) => json!({"continued": 0, "next": format!("Agents are still held, as {why}.")}),
            None => json!({"continued": self.awaiting_usage().count()}),
        })
    }
}
