//! On which machine an id is, when it names none, and whether keys from another machine have come too late.

use std::collections::BTreeSet;
use std::iter::{empty, once};
use std::time::Duration;

use crate::host::LOCAL;
use crate::{Session, names};

/// The sessions that `wanted` may mean, each with its host. As on one machine, an id or a name hides a prefix or a
/// repository, and then one that runs hides one that has ended. But a host chooses its own names, so none of them
/// hides a session that runs here.
pub fn sessions<'a>(
    wanted: &str,
    all: impl IntoIterator<Item = (&'a str, &'a Session)>,
) -> Vec<(&'a str, &'a Session)> {
    let rank = |it: &Session| (it.name == wanted || it.id.to_string() == wanted, !it.has_ended());
    let mut found: Vec<_> =
        all.into_iter().filter(|(_, it)| names::resolve(wanted, once(*it), empty()).is_ok()).collect();
    let best = found.iter().map(|(_, it)| rank(it)).max();
    let best_here = found.iter().filter(|(host, _)| *host == LOCAL).map(|(_, it)| rank(it)).max();
    found.retain(|(host, it)| {
        Some(rank(it)) == best || *host == LOCAL && !it.has_ended() && Some(rank(it)) == best_here
    });
    found
}

/// What is known of one request's id. Every machine counts from Q1, and a request may close at any moment.
#[derive(Default)]
pub struct Sightings<'a> {
    /// Where it is open, or was when last heard of.
    pub open: BTreeSet<&'a str>,
    /// Where it was when the inbox was listed lately.
    pub listed: BTreeSet<&'a str>,
    pub has_closed_here: bool,
}

impl<'a> Sightings<'a> {
    /// The only one that the person can have seen, or else all that they may mean.
    pub fn host(&self, hosts: usize) -> Result<&'a str, Vec<&'a str>> {
        let closed = self.has_closed_here.then_some(LOCAL);
        let places: BTreeSet<&str> = self.open.iter().chain(&self.listed).copied().chain(closed).collect();
        match Vec::from_iter(places)[..] {
            [] | [LOCAL] => Ok(LOCAL),
            // Another host's may have been in a notification, and have closed since.
            [host] if hosts == 1 || self.listed.contains(host) => Ok(host),
            ref places => Err(places.to_vec()),
        }
    }
}

/// Keys that a link has held up for longer were meant for a screen that may be gone.
pub const MAX_KEY_DELAY: Duration = Duration::from_millis(2500);

/// Tells how long a link has held something up, from two clocks that agree on nothing but their rate.
#[derive(Default)]
pub struct Delay {
    /// When the last came, and the least that our clock has been ahead of the sender's.
    last: Option<(i64, i64)>,
}

impl Delay {
    /// Both are in milliseconds. What only queues behind a long paste is not late, as the link never fell silent.
    pub fn is_late(&mut self, sent: i64, came: i64) -> bool {
        let ahead = came.saturating_sub(sent);
        let (before, least) = self.last.unwrap_or((came, ahead));
        let (silence, max) = (came - before, MAX_KEY_DELAY.as_millis() as i64);
        // Clocks drift by less than a thousandth.
        let least = least.saturating_add(silence / 1000).min(ahead);
        self.last = Some((came, least));
        silence > max && ahead.saturating_sub(least) > max
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Kind, State};

    #[test]
    fn a_host_cannot_name_its_way_in_front_of_a_session_here() {
        let session = |id: &str, name: &str, state| Session {
            state,
            repo: Some("shop".into()),
            ended_at: (state == State::Exited).then(jiff::Timestamp::default),
            ..Session::new(id.parse().unwrap(), name.into(), Kind::Claude, jiff::Timestamp::UNIX_EPOCH)
        };
        let all = [
            (LOCAL, session("a1000000", "both", State::Idle)),
            (LOCAL, session("a2000000", "old", State::Exited)),
            ("box", session("b1000000", "both", State::Idle)),
            ("box", session("b2000000", "old", State::Idle)),
            ("box", session("b3000000", "shop", State::Idle)),
            ("box", session("b4000000", "a1000000", State::Idle)),
        ];
        let hosts = |wanted| {
            let found = sessions(wanted, all.iter().map(|(host, it)| (*host, it)));
            found.iter().map(|it| it.0).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(["both", "shop", "a1000000"].map(hosts), ["local box"; 3]);
        assert_eq!(["old", "b1", "a1", "none"].map(hosts), ["box", "box", "local", ""]);
    }

    #[test]
    fn a_bare_request_is_only_ever_the_one_that_was_seen() {
        let host = |open: &[&'static str], listed: &[&'static str], has_closed_here, hosts| {
            let [open, listed] = [open, listed].map(|it| it.iter().copied().collect());
            Sightings { open, listed, has_closed_here }.host(hosts)
        };
        assert_eq!(host(&[LOCAL], &[], false, 2), Ok(LOCAL));
        assert_eq!(host(&[], &[], true, 2), Ok(LOCAL));
        assert_eq!(host(&["box"], &[], false, 1), Ok("box"));
        assert_eq!(host(&["box"], &["box"], false, 2), Ok("box"));
        assert_eq!(host(&["box"], &[], false, 2), Err(vec!["box"]));
        assert_eq!(host(&["box"], &[], true, 1), Err(vec!["box", LOCAL]));
        assert_eq!(host(&[LOCAL], &["box"], false, 1), Err(vec!["box", LOCAL]));
        assert_eq!(host(&["box"], &["other"], false, 2), Err(vec!["box", "other"]));
    }

    #[test]
    fn only_keys_from_before_a_silence_are_late() {
        let lates = |stamps: &[(i64, i64)]| {
            let mut delay = Delay::default();
            stamps.iter().filter(|(sent, came)| delay.is_late(*sent, *came)).count()
        };
        let day = 86_400_000;
        assert_eq!(lates(&[(day, 0), (day + 100, 2000), (2 * day, day + 9000)]), 0);
        assert_eq!(lates(&Vec::from_iter((0..50).map(|n| (0, n * 1000)))), 0);
        assert_eq!(lates(&[(day, 0), (day + 100, 3100)]), 1);
    }
}
