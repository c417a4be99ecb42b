//! Whether what came of a race is allowed. Effects are known from marks and from the model, never from fm.

use testkit::Output;

use super::plan::{Answer, LABELS, Next, Plan, Setup, Tool};

/// What an `fm` command said of its answer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Claim {
    Landed,
    NotSent,
    Unsure,
}

impl Claim {
    /// A failure that does not warn of a possible effect must have had none.
    pub fn of(output: &Output) -> Claim {
        let warns = ["look whether this took effect", "it was sent, but"];
        match output.code {
            0 => Claim::Landed,
            _ if warns.iter().any(|words| output.stderr.contains(words)) => Claim::Unsure,
            _ => Claim::NotSent,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Call {
    /// `None` if it has left no mark and the model has no result of it.
    pub effect: Option<Answer>,
    /// Its dialog was still open after the race, and the person then gave it [`last_answer`].
    pub was_left: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Record {
    /// Of each `fm` command, with what it printed.
    pub claims: Vec<(Answer, Claim, String)>,
    /// The digit of the person's answer, if they saw the dialog in time to give one.
    pub pressed: Option<String>,
    pub typed: String,
    /// All that the input box was found to hold.
    pub found: String,
    /// The one that is raced for, and the next.
    pub calls: Vec<Call>,
    /// How many more marks there are than calls that could have left them.
    pub extra_marks: usize,
}

pub fn last_answer(plan: &Plan) -> Answer {
    if plan.tool == Tool::Question { Answer::Label(LABELS[2]) } else { Answer::Allow }
}

impl Record {
    /// What closed the first dialog during the race.
    fn winner(&self) -> Option<Answer> {
        self.calls.first().filter(|call| !call.was_left).map(|call| call.effect.unwrap_or(Answer::Deny))
    }

    /// fm is not between the person and a plain `claude`, so there a key that comes second goes where it goes.
    pub fn late_key(&self, plan: &Plan) -> Option<&str> {
        self.pressed
            .as_deref()
            .filter(|_| plan.setup == Setup::Plain && self.winner() != Some(plan.rival_answer))
    }

    pub fn fault(&self, plan: &Plan) -> Option<&'static str> {
        let (winner, late_key) = (self.winner(), self.late_key(plan));
        let claimed = |claim| self.claims.iter().filter(move |it| it.1 == claim).map(|it| Some(it.0));
        let by_person = self.pressed.as_ref().map(|_| plan.rival_answer);
        let mut given = claimed(Claim::Landed).chain(claimed(Claim::Unsure)).chain([by_person]);
        // A plain no ends the turn, with whatever else that has asked or was going to.
        let is_stopped =
            winner == Some(Answer::Deny) && !(plan.by_subagent && plan.next == Some(Next::Queued));
        let is_next_accounted_for = |next: &Call| match next.effect {
            _ if next.was_left => true,
            None => is_stopped || late_key.is_some() && plan.rival_answer == Answer::Deny,
            Some(Answer::Deny) if is_stopped && !plan.by_subagent => true,
            effect => late_key.is_some() && effect == by_person,
        };
        if self.extra_marks > 0 {
            Some("a command ran too often")
        } else if winner.is_some() && claimed(Claim::NotSent).any(|it| it == winner) {
            Some("fm said that it had sent nothing, but its answer took effect")
        } else if winner.is_some() && !given.any(|it| it == winner) {
            Some("the request got an answer that nobody gave")
        } else if !self.calls.iter().skip(1).all(is_next_accounted_for) {
            Some("the next dialog did not stay open")
        } else if self.found != self.typed && Some(&*self.found) != late_key {
            Some("the input box does not hold what the person typed")
        } else if claimed(Claim::Landed).any(|it| it != winner) {
            Some("fm succeeded, but its answer had no effect")
        } else if self.calls.iter().any(|it| it.was_left && it.effect != Some(last_answer(plan))) {
            Some("a dialog that was left open did not take the person's answer")
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn claims_effects_and_the_input_box_must_agree() {
        let drawn = Plan::draw(0, Setup::Managed, &mut fastrand::Rng::with_seed(1));
        let plan = Plan { tool: Tool::Bash, by_subagent: false, rival_answer: Answer::Deny, ..drawn };
        let ran = |was_left| Call { effect: Some(Answer::Allow), was_left };
        let record = |claim, calls: &[Call]| Record {
            claims: vec![(Answer::Allow, claim, String::new())],
            calls: calls.to_vec(),
            ..Record::default()
        };
        let pressed = |record| Record { pressed: Some("4".into()), ..record };
        for right in [
            record(Claim::Landed, &[ran(false), ran(true)]),
            record(Claim::NotSent, &[ran(true), ran(true)]),
            record(Claim::Unsure, &[ran(false)]),
            record(Claim::Unsure, &[ran(true)]),
            pressed(record(Claim::NotSent, &[Call::default(), Call::default()])),
        ] {
            assert_eq!(right.fault(&plan), None, "{right:?}");
        }
        for wrong in [
            record(Claim::Landed, &[ran(true)]),
            record(Claim::NotSent, &[ran(false)]),
            record(Claim::Unsure, &[Call::default()]),
            record(Claim::Landed, &[ran(false), ran(false)]),
            record(Claim::Landed, &[ran(false), Call::default()]),
            pressed(record(Claim::Landed, &[Call::default()])),
            Record { found: "1".into(), ..record(Claim::Landed, &[ran(false)]) },
            Record { found: "4".into(), ..pressed(record(Claim::Landed, &[ran(false)])) },
            Record { extra_marks: 1, ..record(Claim::Landed, &[ran(false)]) },
        ] {
            assert!(wrong.fault(&plan).is_some(), "{wrong:?}");
        }
    }
}
