//! The login's usage limits: when agents are held for them, and when they may try again.

#[cfg(test)]
mod tests;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// After a reset, as the two clocks may differ.
const MARGIN: SignedDuration = SignedDuration::from_secs(1);
const FIRST_PAUSE: SignedDuration = SignedDuration::from_secs(5);
const MAX_PAUSE: SignedDuration = SignedDuration::from_mins(10);
/// A limit that is back this soon is the same one: its pause goes on growing, and it is no news.
const RELAPSE: SignedDuration = SignedDuration::from_mins(5);
/// Between two early lifts by leads.
const LIFT_PACE: SignedDuration = SignedDuration::from_mins(10);
/// Sessions that work side by side report a little out of order.
const JITTER_PERCENT: f64 = 3.0;

/// What the person is shown of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Standing {
    /// Why agents are held, in a few words, and until when.
    pub held: Option<(String, Timestamp)>,
    /// How much of the five-hour limit is used, and when that starts over.
    pub five_hour: Option<(f64, Timestamp)>,
    /// Dollars are then only a measure.
    pub is_subscription: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub used_percent: f64,
    pub resets_at: Timestamp,
}

/// A subscription's limits, as one session last heard of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    pub five_hour: Option<Window>,
    pub seven_day: Option<Window>,
}

impl Reading {
    /// When the login has room again, if this says that it has none.
    pub fn full_until(&self, now: Timestamp) -> Option<Timestamp> {
        let full =
            [self.five_hour, self.seven_day].into_iter().flatten().filter(|it| it.used_percent >= 100.0);
        full.filter_map(|it| it.resets_at.checked_add(MARGIN).ok()).max().filter(|&until| now < until)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hold {
    Reset(Timestamp),
    /// No reset is known. One agent tries again then.
    Pause(Timestamp),
    /// The rest of the five-hour limit is the person's.
    Reserve(Timestamp),
}

impl Hold {
    pub fn until(self) -> Timestamp {
        let (Hold::Reset(until) | Hold::Pause(until) | Hold::Reserve(until)) = self;
        until
    }

    /// Completes "held, as".
    pub fn why(self) -> &'static str {
        match self {
            Hold::Reset(_) => "the usage limit is reached",
            Hold::Pause(_) => "the login is limited, with no known reset",
            Hold::Reserve(_) => "the rest of the five-hour limit is kept in reserve",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Usage {
    limit: Option<Hold>,
    /// How often this limit has been hit anew.
    tries: u32,
    is_told: bool,
    /// A turn that failed before this says nothing of the present.
    lifted_at: Timestamp,
    five_hour: Option<Window>,
    is_subscription: bool,
    /// The end of the window in which the person has given up their reserve.
    waived_until: Timestamp,
    lifted_by_lead_at: Timestamp,
}

impl Usage {
    /// `None` from a session that has had a reply, and no word of limits with it.
    pub fn read(&mut self, reading: Option<Reading>) {
        self.is_subscription = reading.is_some();
        let is_news = |new: &Window| {
            self.five_hour.is_none_or(|old| {
                old.resets_at != new.resets_at
                    || !(0.0..=JITTER_PERCENT).contains(&(old.used_percent - new.used_percent))
            })
        };
        self.five_hour = reading.and_then(|it| it.five_hour.filter(is_news).or(self.five_hour));
    }

    /// A turn has failed for a limit. `was_try`: it was the one that is let through after a pause. Returns whether
    /// that is news.
    pub fn hit(&mut self, at: Timestamp, reset: Option<Timestamp>, was_try: bool, now: Timestamp) -> bool {
        let limit = match (self.limit, reset) {
            _ if at <= self.lifted_at => return false,
            (Some(Hold::Reset(old)), Some(new)) if new <= old => return false,
            (_, Some(new)) => Hold::Reset(new),
            (Some(_), None) if !was_try => return false,
            (old, None) => {
                self.tries *= u32::from(old.is_some() || at < self.lifted_at + RELAPSE);
                Hold::Pause(now + (FIRST_PAUSE * (1 << self.tries.min(10))).min(MAX_PAUSE))
            }
        };
        self.is_told &= self.limit.is_some() || at < self.lifted_at + RELAPSE;
        self.tries = if reset.is_some() { 0 } else { self.tries.saturating_add(1) };
        self.limit = Some(limit);
        true
    }

    /// Says once that the person should hear of the limit. They need not of one that a single pause heals.
    pub fn take_news(&mut self) -> Option<Hold> {
        let news = self.limit.filter(|it| !self.is_told && (matches!(it, Hold::Reset(_)) || self.tries > 1));
        self.is_told |= news.is_some();
        news
    }

    pub fn lift(&mut self, now: Timestamp) {
        (self.limit, self.lifted_at) = (None, now);
    }

    /// The person's word also gives up their reserve, for this window.
    pub fn lift_for_person(&mut self, reserve_percent: u32, now: Timestamp) {
        self.waived_until = self.reserve(reserve_percent, now).map_or(self.waived_until, Hold::until);
        self.lift(now);
    }

    pub fn lift_for_lead(&mut self, reserve_percent: u32, now: Timestamp) -> Result<(), String> {
        let wait = now.duration_until(self.lifted_by_lead_at + LIFT_PACE);
        if self.limit.is_none() {
            return Err(match self.reserve(reserve_percent, now) {
                Some(hold) => format!("{}, and only the person can give that up", hold.why()),
                None => "no agent is held for a usage limit".into(),
            });
        } else if wait.is_positive() {
            return Err(format!(
                "this works once in {} minutes, and again in {} s; fm continues the agents by itself",
                LIFT_PACE.as_mins(),
                wait.as_secs() + 1
            ));
        }
        // It came from a login that was full, and is said to have room now.
        self.five_hour.take_if(|it| it.used_percent >= 100.0);
        self.lifted_by_lead_at = now;
        self.lift(now);
        Ok(())
    }

    /// It stays until it is lifted, also past its time.
    pub fn limit(&self) -> Option<Hold> {
        self.limit
    }

    fn window(&self, now: Timestamp) -> Option<Window> {
        self.five_hour.filter(|it| now < it.resets_at)
    }

    fn reserve(&self, percent: u32, now: Timestamp) -> Option<Hold> {
        let window = self.window(now).filter(|it| percent > 0 && self.waived_until < it.resets_at)?;
        (window.used_percent >= 100.0 - f64::from(percent)).then_some(Hold::Reserve(window.resets_at))
    }

    /// A pause gives way to the reserve, as nobody is to try again under that.
    pub fn hold(&self, reserve_percent: u32, now: Timestamp) -> Option<Hold> {
        let reset = self.limit.filter(|it| matches!(it, Hold::Reset(_)));
        reset.or(self.reserve(reserve_percent, now)).or(self.limit)
    }

    pub fn standing(&self, hold: Option<Hold>, now: Timestamp) -> Standing {
        Standing {
            held: hold.map(|it| (it.why().to_owned(), it.until())),
            five_hour: self.window(now).map(|it| (it.used_percent, it.resets_at)),
            is_subscription: self.is_subscription,
        }
    }
}
