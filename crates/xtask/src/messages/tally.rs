//! What became of each message, and whether that is allowed.

use std::fmt;

/// What a session was doing just before a message was sent to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Situation {
    Idle,
    Busy,
    Blocked,
    Parked,
}

impl Situation {
    pub const ALL: [Self; 4] = [Self::Idle, Self::Busy, Self::Blocked, Self::Parked];

    pub fn of(state: &str) -> Self {
        match state {
            "starting" | "running" | "no_activity" => Self::Busy,
            "needs_approval" | "asked_you" => Self::Blocked,
            "parked" => Self::Parked,
            _ => Self::Idle,
        }
    }
}

pub struct Outcome {
    pub name: String,
    pub situation: Situation,
    /// How often the model was told it.
    pub arrivals: usize,
    /// Whether `fm send` succeeded, and what it said.
    pub confirmed: bool,
    pub said: String,
    /// The state of each row that `fm messages` has for it.
    pub stored_as: Vec<String>,
}

impl Outcome {
    fn fault(&self) -> Option<&'static str> {
        let stored: Vec<&str> = self.stored_as.iter().map(String::as_str).collect();
        match (self.arrivals, self.confirmed, &stored[..]) {
            (1, true, ["delivered"]) | (0, false, [] | ["failed" | "cancelled"]) => None,
            (2.., ..) => Some("arrived more than once"),
            (0, true, _) => Some("was confirmed, but never arrived"),
            (1, false, _) => Some("arrived, but was reported as not delivered"),
            _ => Some("is listed wrongly"),
        }
    }
}

#[derive(Default)]
pub struct Tally {
    pub outcomes: Vec<Outcome>,
    pub server_kills: usize,
    pub keeper_kills: usize,
    pub dismissed: usize,
    /// Whether any dialog was answered.
    pub answered: bool,
    /// How many sessions have exited.
    pub ended: usize,
}

impl Tally {
    pub fn faults(&self) -> Vec<String> {
        let describe = |outcome: &Outcome| {
            let Outcome { name, situation, stored_as, said, .. } = outcome;
            Some(format!("{name} ({situation:?}) {}: stored as {stored_as:?}; {said:?}", outcome.fault()?))
        };
        let mut faults: Vec<String> = self.outcomes.iter().filter_map(describe).collect();
        faults.extend(self.answered.then(|| "a message answered a dialog".to_owned()));
        faults.extend((self.ended > 0).then(|| format!("{} sessions ended", self.ended)));
        // Refusing everything would keep the other rules.
        let arrived = self.outcomes.iter().filter(|outcome| outcome.arrivals > 0).count();
        faults.extend((arrived * 2 < self.outcomes.len()).then(|| "most messages did not arrive".to_owned()));
        faults
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "| session | sent | arrived once | reported as not delivered | wrong |")?;
        writeln!(out, "|---|--:|--:|--:|--:|")?;
        for only in Situation::ALL.map(Some).into_iter().chain([None]) {
            let sent = || self.outcomes.iter().filter(|it| only.is_none_or(|only| only == it.situation));
            let right =
                |confirmed| sent().filter(|it| it.fault().is_none() && it.confirmed == confirmed).count();
            let label = only.map_or("all".to_owned(), |situation| format!("{situation:?}").to_lowercase());
            let (all, once, reported) = (sent().count(), right(true), right(false));
            writeln!(out, "| {label} | {all} | {once} | {reported} | {} |", all - once - reported)?;
        }
        writeln!(out)?;
        for outcome in self.outcomes.iter().filter(|it| !it.confirmed && it.fault().is_none()) {
            writeln!(out, "{}: {}", outcome.name, outcome.said.lines().last().unwrap_or_default())?;
        }
        let Tally { server_kills, keeper_kills, dismissed, .. } = self;
        let answered = if self.answered { "some" } else { "none" };
        writeln!(out, "{server_kills} server kills, {keeper_kills} keeper kills")?;
        writeln!(out, "{dismissed} dialogs dismissed, {answered} answered by a message")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_right(arrivals: usize, confirmed: bool, stored_as: &[&str]) -> bool {
        let stored_as = stored_as.iter().map(|&state| state.to_owned()).collect();
        let (name, said) = Default::default();
        Outcome { name, situation: Situation::Idle, arrivals, confirmed, said, stored_as }.fault().is_none()
    }

    #[test]
    fn the_sender_the_list_and_the_model_must_agree() {
        assert!(
            is_right(1, true, &["delivered"]) && is_right(0, false, &["failed"]) && is_right(0, false, &[])
        );
        assert!(!is_right(2, true, &["delivered"]) && !is_right(0, true, &["delivered"]));
        assert!(!is_right(1, false, &["failed"]) && !is_right(0, false, &["waiting"]));
    }
}
