//! What a Claude session is doing, decided from what its witnesses last said.
//!
//! Each witness has a slot that keeps only its newest word, by the time at the source, and the verdict is
//! a function of those slots. So the order in which reports arrive, and how often, cannot matter.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// A turn that a hook announced is believed this long against a status or a screen that shows none.
/// Esc and "No" end a turn with no hook at all.
const HOOK_LEAD: SignedDuration = SignedDuration::from_millis(1500);
/// A turn can fail before its first frame is painted. For this long, such a frame starts no new one.
/// Not so after a `Stop`, as the person's own hook may keep that turn going.
const LATE_FRAME: SignedDuration = SignedDuration::from_millis(500);
const NO_ACTIVITY: SignedDuration = SignedDuration::from_mins(20);
const MAX_CLOSINGS: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Seen<T> {
    pub at: Timestamp,
    pub what: T,
}

impl<T: PartialOrd> Seen<T> {
    /// Keeps the newer of the two, and returns whether that is the one offered.
    pub fn offer(slot: &mut Option<Seen<T>>, at: Timestamp, what: T) -> bool {
        let offered = Some(Seen { at, what });
        let is_newer = offered > *slot;
        if is_newer {
            *slot = offered;
        }
        is_newer
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Need {
    Approval,
    Answer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Failure {
    Other,
    /// A rate, usage or spending limit.
    Limit,
}

/// What the program says of itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Idle,
    /// The turn is over, and a shell that it started runs on.
    Background,
    Working,
    Blocked(Need),
    Failed(Failure),
}

/// Where hooks say that the turn is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Turn {
    Ready,
    Working,
    /// The main agent has stopped, and goes on when its subagents have.
    Delegated,
    Over,
    /// The other witnesses say that it has ended, and no hook did.
    Interrupted,
    Failed(Failure),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Screen {
    /// The input box, and no sign of work.
    Prompt,
    Working,
    Dialog(Need),
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sign {
    Status(Status),
    Turn(Turn),
    Screen(Screen),
    /// A dialog is about to open for this tool call.
    Asked(Need, String),
    /// This tool call is over or, with `None`, all are.
    Closed(Option<String>),
    /// Nothing but that.
    Alive,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Witnesses {
    pub status: Option<Seen<Status>>,
    pub turn: Option<Seen<Turn>>,
    pub screen: Option<Seen<Screen>>,
    asked: Option<Seen<(Need, String)>>,
    closed: Vec<Seen<Option<String>>>,
    pub alive_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Starting,
    Running,
    Silent,
    Needs(Need),
    Idle,
    Failed(Failure),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub phase: Phase,
    pub why: &'static str,
    /// When it would change with no further word.
    pub until: Option<Timestamp>,
}

impl Witnesses {
    pub fn hear(&mut self, at: Timestamp, sign: Sign) {
        self.alive_at = self.alive_at.max(Some(at));
        match sign {
            Sign::Status(status) => _ = Seen::offer(&mut self.status, at, status),
            Sign::Turn(turn) => _ = Seen::offer(&mut self.turn, at, turn),
            Sign::Screen(screen) => _ = Seen::offer(&mut self.screen, at, screen),
            Sign::Asked(need, call) => _ = Seen::offer(&mut self.asked, at, (need, call)),
            Sign::Closed(call) => {
                let closing = Seen { at, what: call };
                if let Err(place) = self.closed.binary_search(&closing) {
                    self.closed.insert(place, closing);
                    self.closed.drain(..self.closed.len().saturating_sub(MAX_CLOSINGS));
                }
            }
            Sign::Alive => {}
        }
    }

    /// The dialog that hooks announced, unless they or the status have since said that it is gone.
    pub fn open_ask(&self) -> Option<Need> {
        let Seen { at, what: (need, call) } = self.asked.as_ref()?;
        let closes = |closed: &Seen<Option<String>>| {
            closed.at > *at && closed.what.as_ref().is_none_or(|it| it == call)
        };
        let turn_ended = self
            .turn
            .as_ref()
            .is_some_and(|turn| turn.at > *at && !matches!(turn.what, Turn::Working | Turn::Delegated));
        let moved_on = self.status.as_ref().is_some_and(|status| {
            status.at > *at && !matches!(status.what, Status::Blocked(_) | Status::Working)
        });
        (!self.closed.iter().any(closes) && !turn_ended && !moved_on).then_some(*need)
    }

    /// Whether this sign is from a witness that last told of a dialog, and now tells of none.
    pub fn is_end_of_dialog(&self, sign: &Sign) -> bool {
        match (sign, what(&self.status), what(&self.screen)) {
            (Sign::Status(new), Some(Status::Blocked(_)), _) => !matches!(new, Status::Blocked(_)),
            (Sign::Screen(Screen::Prompt | Screen::Working), None, Some(Screen::Dialog(_))) => true,
            _ => false,
        }
    }

    /// Call when the verdict is idle. A turn that ended with no hook then stays ended, whatever is painted next.
    pub fn close_turn(&mut self) {
        self.turn
            .iter_mut()
            .filter(|turn| turn.what == Turn::Working)
            .for_each(|turn| turn.what = Turn::Interrupted);
    }

    /// Whether its last turn was interrupted, or ended by a limit.
    pub fn was_cut_short(&self, phase: Phase) -> bool {
        phase == Phase::Failed(Failure::Limit)
            || phase == Phase::Idle && matches!(what(&self.turn), Some(Turn::Working | Turn::Interrupted))
    }

    /// Until when a session that has just started is waited for to show its input box.
    pub fn box_awaited_until(&self, now: Timestamp) -> Option<Timestamp> {
        let until = self.alive_at.filter(|_| what(&self.screen) == Some(Screen::Other))? + 2 * HOOK_LEAD;
        (now < until).then_some(until)
    }

    pub fn decide(&self, now: Timestamp) -> Verdict {
        let verdict = self.weigh(now);
        match self.alive_at.map(|at| at + NO_ACTIVITY).filter(|_| verdict.phase == Phase::Running) {
            Some(limit) if now >= limit => Verdict {
                phase: Phase::Silent,
                why: "it is running, with no sign of life for 20 minutes",
                until: None,
            },
            Some(limit) => Verdict { until: verdict.until.or(Some(limit)), ..verdict },
            None => verdict,
        }
    }

    fn weigh(&self, now: Timestamp) -> Verdict {
        let settled = |phase, why| Verdict { phase, why, until: None };
        let (status, turn, screen) = (what(&self.status), what(&self.turn), what(&self.screen));
        let turn_at = self.turn.as_ref().map(|turn| turn.at);
        // What a hook announced, against a witness that has shown no turn since `since`.
        let lead = |since: Option<Timestamp>| {
            let until = since
                .filter(|_| turn == Some(Turn::Working))
                .map(|since| since + HOOK_LEAD)
                .filter(|&until| now < until)?;
            Some(Verdict {
                phase: Phase::Running,
                why: "a hook says that a turn is running",
                until: Some(until),
            })
        };
        let newer_turn = turn_at.filter(|&at| self.status.as_ref().is_some_and(|status| at > status.at));
        let late_frame = turn_at
            .filter(|&at| self.screen.as_ref().is_some_and(|screen| screen.at > at))
            .map(|at| at + LATE_FRAME)
            .filter(|&until| now < until);

        match (status, screen, turn) {
            (Some(Status::Blocked(need)), ..) => {
                settled(Phase::Needs(need), "its status says that a dialog waits")
            }
            (_, Some(Screen::Dialog(need)), _) => settled(Phase::Needs(need), "a dialog is on its screen"),
            (Some(Status::Working), ..) => settled(Phase::Running, "its status says that it is working"),
            (Some(_), _, Some(Turn::Failed(failure))) => {
                let reported = if let Some(Status::Failed(reported)) = status { reported } else { failure };
                settled(Phase::Failed(failure.max(reported)), "a hook says that the turn failed")
            }
            (Some(Status::Failed(failure)), ..) => lead(newer_turn)
                .unwrap_or(settled(Phase::Failed(failure), "its status says that the turn failed")),
            (Some(_), ..) => {
                lead(newer_turn).unwrap_or(settled(Phase::Idle, "its status says that no turn is running"))
            }

            (None, Some(Screen::Working), Some(Turn::Failed(failure))) if late_frame.is_some() => Verdict {
                phase: Phase::Failed(failure),
                why: "a hook says that the turn failed",
                until: late_frame,
            },
            (None, Some(Screen::Working), _) => settled(Phase::Running, "its screen shows it working"),
            (None, None | Some(Screen::Other), _) if let Some(need) = self.open_ask() => {
                settled(Phase::Needs(need), "a hook says that a dialog waits")
            }
            (None, _, Some(Turn::Failed(failure))) => {
                settled(Phase::Failed(failure), "a hook says that the turn failed")
            }
            (None, _, Some(Turn::Delegated)) => {
                settled(Phase::Running, "a hook says that subagents are at work")
            }
            (None, Some(Screen::Prompt), _) => {
                lead(turn_at.max(self.screen.as_ref().map(|screen| screen.at)))
                    .unwrap_or(settled(Phase::Idle, "its screen shows the input box, at rest"))
            }
            (None, _, Some(Turn::Working)) => settled(Phase::Running, "a hook says that a turn is running"),
            (None, _, Some(Turn::Ready | Turn::Over | Turn::Interrupted)) => {
                settled(Phase::Idle, "a hook says that no turn is running")
            }
            (None, _, None) => settled(Phase::Starting, "it has shown nothing yet"),
        }
    }
}

fn what<T: Copy>(slot: &Option<Seen<T>>) -> Option<T> {
    slot.as_ref().map(|seen| seen.what)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    fn at(millis: i64) -> Timestamp {
        Timestamp::from_millisecond(millis).unwrap()
    }

    fn heard(signs: &[(i64, Sign)]) -> Witnesses {
        let mut witnesses = Witnesses::default();
        signs.iter().for_each(|(millis, sign)| witnesses.hear(at(*millis), sign.clone()));
        witnesses
    }

    /// Signs a second apart, and the phase this long after the last.
    fn phase(signs: &[Sign], millis_later: i64) -> Phase {
        let timed: Vec<_> = (0..).step_by(1000).zip(signs.iter().cloned()).collect();
        heard(&timed).decide(at(1000 * (signs.len() as i64 - 1) + millis_later)).phase
    }

    const WORKING: Sign = Sign::Turn(Turn::Working);
    const PROMPT: Sign = Sign::Screen(Screen::Prompt);

    #[test]
    fn esc_ends_a_turn_at_once_by_status_and_soon_by_the_screen() {
        assert_eq!(phase(&[WORKING, Sign::Status(Status::Idle)], 0), Phase::Idle);
        assert_eq!(
            (phase(&[WORKING, PROMPT], 0), phase(&[WORKING, PROMPT], 2000)),
            (Phase::Running, Phase::Idle)
        );
    }

    #[test]
    fn a_prompt_is_running_before_the_status_says_so() {
        let signs = [Sign::Status(Status::Idle), WORKING];
        assert_eq!((phase(&signs, 0), phase(&signs, 2000)), (Phase::Running, Phase::Idle));
    }

    #[test]
    fn a_frame_painted_after_its_turn_has_failed_starts_no_other() {
        let failed = Sign::Turn(Turn::Failed(Failure::Limit));
        let witnesses = heard(&[(0, WORKING), (50, failed), (80, Sign::Screen(Screen::Working))]);
        let phases = [80, 600].map(|now| witnesses.decide(at(now)).phase);
        assert_eq!(phases, [Phase::Failed(Failure::Limit), Phase::Running]);
    }

    #[test]
    fn subagents_keep_it_running_between_their_hooks() {
        assert_eq!(phase(&[Sign::Turn(Turn::Delegated), PROMPT, Sign::Alive], 8000), Phase::Running);
    }

    #[test]
    fn a_request_is_closed_only_by_its_own_call() {
        let (asked, closed) =
            (Sign::Asked(Need::Approval, "a".into()), |call: &str| Sign::Closed(Some(call.into())));
        assert_eq!(phase(&[asked.clone(), WORKING, closed("b")], 0), Phase::Needs(Need::Approval));
        assert_eq!(phase(&[asked, WORKING, closed("a")], 0), Phase::Running);
    }

    #[test]
    fn an_unfamiliar_dialog_is_never_idle() {
        let signs = [Sign::Status(Status::Idle), Sign::Screen(Screen::Dialog(Need::Approval))];
        assert_eq!(phase(&signs, 60_000), Phase::Needs(Need::Approval));
    }

    #[test]
    fn twenty_silent_minutes_of_running_are_no_activity() {
        let witnesses = heard(&[(0, Sign::Status(Status::Working)), (60_000, Sign::Alive)]);
        let limit = witnesses.decide(at(60_000)).until.unwrap();
        assert_eq!((limit, witnesses.decide(limit).phase), (at(21 * 60_000), Phase::Silent));
        assert_eq!(
            phase(&[Sign::Status(Status::Blocked(Need::Answer))], 3_600_000),
            Phase::Needs(Need::Answer)
        );
    }

    fn sign() -> impl Strategy<Value = (i64, Sign)> {
        let (limit, approval) = (Failure::Limit, Need::Approval);
        let statuses = [
            Status::Idle,
            Status::Background,
            Status::Working,
            Status::Blocked(approval),
            Status::Failed(limit),
        ];
        let turns = [Turn::Ready, Turn::Working, Turn::Delegated, Turn::Over, Turn::Failed(Failure::Other)];
        let screens = [Screen::Prompt, Screen::Working, Screen::Dialog(Need::Answer), Screen::Other];
        let mut signs = vec![Sign::Alive, Sign::Closed(None)];
        signs.extend(
            ["a", "b"]
                .into_iter()
                .flat_map(|call| [Sign::Asked(approval, call.into()), Sign::Closed(Some(call.into()))]),
        );
        signs.extend(
            statuses
                .map(Sign::Status)
                .into_iter()
                .chain(turns.map(Sign::Turn))
                .chain(screens.map(Sign::Screen)),
        );
        ((0..40i64).prop_map(|tenths| tenths * 100), select(signs))
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn late_or_repeated_signs_never_rewind_a_state(
            (mut signs, shuffled) in proptest::collection::vec(sign(), 0..120)
                .prop_flat_map(|signs| (Just(signs.clone()), Just([signs.clone(), signs].concat()).prop_shuffle())),
            now in 4000..8000i64,
        ) {
            signs.sort_by_key(|(at, _)| *at);
            prop_assert_eq!(heard(&shuffled), heard(&signs));
            prop_assert_eq!(heard(&shuffled).decide(at(now)), heard(&signs).decide(at(now)));
        }

        #[test]
        fn a_verdict_holds_until_the_time_it_names(signs in proptest::collection::vec(sign(), 0..12), later in 0..2_000_000i64) {
            let (witnesses, later) = (heard(&signs), at(4000 + later));
            let verdict = witnesses.decide(at(4000));
            if verdict.until.is_none_or(|until| later < until) {
                prop_assert_eq!(witnesses.decide(later).phase, verdict.phase);
            }
        }
    }
}
