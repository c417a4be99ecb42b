//! Whether a client's terminal is still there. When an ssh link dies, sshd may take hours to notice, and until
//! then its client would keep a session's size and silence its notices. So the terminal is asked, when it matters.

use std::time::{Duration, Instant};

/// A terminal that has not answered by then is taken to be gone, until it is heard again.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// Its client ends when it does.
    Local,
    HeardAt(Instant),
    /// It has until then to answer.
    Called(Instant),
    Absent,
}

impl Presence {
    pub fn hear(&mut self, now: Instant) {
        if *self != Presence::Local {
            *self = Presence::HeardAt(now);
        }
    }

    /// Returns whether to ask a terminal that may have been silent for `silence`.
    pub fn call(&mut self, silence: Duration, now: Instant) -> bool {
        let is_due = matches!(*self, Presence::HeardAt(at) if at + silence <= now);
        if is_due {
            *self = Presence::Called(now + PATIENCE);
        }
        is_due
    }

    pub fn deadline(self) -> Option<Instant> {
        if let Presence::Called(until) = self { Some(until) } else { None }
    }

    /// Returns whether it has just become absent.
    pub fn expire(&mut self, now: Instant) -> bool {
        self.deadline().filter(|&until| until <= now).map(|_| *self = Presence::Absent).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_silent_terminal_is_asked_once_and_is_absent_until_it_is_heard() {
        let (start, silence) = (Instant::now(), Duration::from_secs(10));
        let at = |seconds| start + Duration::from_secs(seconds);
        let mut far = Presence::HeardAt(at(0));
        assert_eq!([9, 10, 11].map(|now| far.call(silence, at(now))), [false, true, false]);
        assert_eq!([12, 13, 14].map(|now| far.expire(at(now))), [false, true, false]);
        assert_eq!((far.call(silence, at(99)), far.deadline()), (false, None));
        far.hear(at(100));
        assert_eq!(far, Presence::HeardAt(at(100)));

        let mut near = Presence::Local;
        near.hear(at(0));
        assert!(!near.call(silence, at(99)));
    }
}
