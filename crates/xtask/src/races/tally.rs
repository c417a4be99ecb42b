//! The races, counted by kind and by the way that the answer went.

use std::fmt;

use super::oracle::{Claim, Record};
use super::plan::{Plan, Rival, Setup};

pub struct Outcome {
    pub plan: Plan,
    pub record: Record,
    /// `keys` or `hook`, as the audit has it. Nothing is judged by it.
    pub via: Option<String>,
    pub fault: Option<String>,
}

const COLUMNS: [&str; 5] = ["by keys", "by hook", "not sent", "unsure", "wrong"];

impl Outcome {
    fn column(&self) -> &'static str {
        let claims = |claim| self.record.claims.iter().any(|it| it.1 == claim);
        match self.via.as_deref() {
            _ if self.fault.is_some() => "wrong",
            Some("keys") if claims(Claim::Landed) => "by keys",
            _ if claims(Claim::Landed) => "by hook",
            _ if claims(Claim::Unsure) => "unsure",
            _ => "not sent",
        }
    }
}

pub struct Tally(pub Vec<Outcome>);

impl Tally {
    pub fn faults(&self) -> Vec<String> {
        let describe = |it: &Outcome| {
            let Plan { number, setup, rival, answer, .. } = it.plan;
            Some(format!("race {number} ({setup:?}, {answer:?} against {rival:?}): {}", it.fault.as_ref()?))
        };
        let mut faults: Vec<String> = self.0.iter().filter_map(describe).collect();
        // Refusing everything would keep the other rules.
        let landed = self.0.iter().filter(|it| it.column().starts_with("by ")).count();
        faults.extend((landed * 3 < self.0.len()).then(|| "under a third of the answers landed".to_owned()));
        faults
    }

    fn row(&self, out: &mut fmt::Formatter, label: &str, is_in: impl Fn(&Plan) -> bool) -> fmt::Result {
        let races = || self.0.iter().filter(|it| is_in(&it.plan));
        let counts = COLUMNS.map(|column| races().filter(|it| it.column() == column).count().to_string());
        writeln!(out, "| {label} | {} | {} |", races().count(), counts.join(" | "))
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "| race | run | {} |\n|---|--:|{}", COLUMNS.join(" | "), "--:|".repeat(COLUMNS.len()))?;
        for (rival, label) in Rival::ALL {
            self.row(out, label, |plan| plan.rival == rival)?;
        }
        self.row(out, "all", |_| true)?;
        self.row(out, "managed", |plan| plan.setup == Setup::Managed)?;
        self.row(out, "managed, no status reports", |plan| plan.setup == Setup::Unreported)?;
        self.row(out, "plain claude", |plan| plan.setup == Setup::Plain)?;
        self.row(out, "background subagent", |plan| plan.by_subagent)?;
        let late = self.0.iter().filter(|it| it.record.late_key(&it.plan).is_some()).count();
        writeln!(
            out,
            "\n{late} keys of the person's came second in a plain claude, where fm cannot drop them"
        )
    }
}
