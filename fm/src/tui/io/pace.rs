//! How far the terminal is behind. ssh takes megabytes at once and queues them, so a write that succeeds says
//! nothing. Instead a question goes after the bytes, and its answer says that they have been shown.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// Primary device attributes, which every terminal answers.
pub const QUESTION: &str = "\x1b[c";
/// A question goes after this many bytes.
const STRIDE: usize = 1024;
/// No frame is drawn while this many are under way.
const WINDOW: usize = 2048;
/// An answer that has not come by then may have been lost.
const OVERDUE: Duration = Duration::from_secs(5);
/// On leaving, how long answers are waited for, lest they land in the shell.
const LAST_ANSWERS: Duration = Duration::from_secs(2);
/// The same for a terminal that has never answered.
const FIRST_ANSWER: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Pace {
    /// For each open question, how many bytes went between it and the one before.
    open: VecDeque<usize>,
    unasked: usize,
    asked_at: Option<Instant>,
    /// A terminal that never does is not waited for.
    has_answered: bool,
}

impl Pace {
    pub fn ask(&mut self, now: Instant) -> &'static str {
        self.open.push_back(std::mem::take(&mut self.unasked));
        self.asked_at = Some(now);
        QUESTION
    }

    /// Returns what to write after so many bytes.
    pub fn wrote(&mut self, bytes: usize, now: Instant) -> &'static str {
        self.unasked += bytes;
        if self.has_answered && self.unasked >= STRIDE { self.ask(now) } else { "" }
    }

    pub fn hear(&mut self) {
        self.has_answered = true;
        self.open.pop_front();
    }

    pub fn is_behind(&self) -> bool {
        self.has_answered && self.open.iter().sum::<usize>() >= WINDOW
    }

    /// Returns what to write, so that one lost answer does not stop the board for good. Any answer ends the wait.
    pub fn ask_again(&mut self, now: Instant) -> &'static str {
        if self.asked_at.is_none_or(|at| now < at + OVERDUE) {
            return "";
        }
        self.unasked += self.open.drain(..).sum::<usize>();
        self.ask(now)
    }

    /// How much longer to wait for answers before the terminal is given back.
    pub fn patience(&self, now: Instant) -> Duration {
        let patience = if self.has_answered { LAST_ANSWERS } else { FIRST_ANSWER };
        let asked_at = self.asked_at.filter(|_| !self.open.is_empty());
        asked_at.map_or(Duration::ZERO, |at| (at + patience).saturating_duration_since(now))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_terminal_that_answers_is_waited_for_and_a_lost_answer_is_made_up() {
        let (mut pace, now) = (Pace::default(), Instant::now());
        pace.ask(now);
        assert_eq!((pace.wrote(9000, now), pace.is_behind()), ("", false));
        pace.hear();
        assert_eq!((pace.wrote(1, now), pace.is_behind()), (QUESTION, true));
        pace.hear();
        assert_eq!((pace.wrote(100, now), pace.patience(now)), ("", Duration::ZERO));

        pace.wrote(WINDOW, now);
        pace.wrote(WINDOW, now);
        pace.hear();
        assert_eq!([pace.ask_again(now), pace.ask_again(now + OVERDUE)], ["", QUESTION]);
        assert!(pace.is_behind());
        pace.hear();
        assert!(!pace.is_behind());
    }
}
