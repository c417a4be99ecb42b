//! Which way an answer goes: by keys, by the waiting hook, or not at all.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// Claude Code ignores keys for a moment after it draws a dialog.
const SETTLE: SignedDuration = SignedDuration::from_millis(350);
/// No key is pressed this soon after somebody else's.
const QUIET: SignedDuration = SignedDuration::from_secs(1);
/// How long a key that answered in the terminal may take to show. Claude Code would drop a later answer unsaid.
const ECHO: SignedDuration = SignedDuration::from_millis(250);
/// A dialog may be painted this long after its hook has started.
const PAINT: SignedDuration = SignedDuration::from_secs(1);
/// How long an answer waits for keys to become possible.
const PATIENCE: SignedDuration = SignedDuration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Via {
    Keys,
    Hook,
}

impl Via {
    pub fn word(self) -> &'static str {
        match self {
            Via::Keys => "keys",
            Via::Hook => "hook",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keys {
    /// Its dialog is on the screen, enabled, no other request's, and has a key for this answer. It has been
    /// as it is since then.
    Ready(Timestamp),
    /// The screen has no dialog, for a request opened then.
    Unpainted(Timestamp),
    No,
}

#[derive(Clone, Copy, Debug)]
pub struct Facts {
    pub asked_at: Timestamp,
    pub keys: Keys,
    /// A hook waits, and can carry this answer.
    pub has_hook: bool,
    /// Nobody is asked, or the session has other dialogs, which a hook cannot be mistaken about.
    pub prefers_hook: bool,
    pub typed_at: Option<Timestamp>,
    pub is_fading: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    Now(Via),
    Wait(Timestamp),
    Neither(&'static str),
}

pub fn choose(facts: Facts, now: Timestamp) -> Route {
    let Facts { asked_at, keys, has_hook, prefers_hook, typed_at, is_fading } = facts;
    let give_up = asked_at + PATIENCE;
    let after_typing = |pause| typed_at.map(|at| at + pause).filter(|&until| now < until);
    let wait = |until: Timestamp| (now < until.min(give_up)).then(|| Route::Wait(until.min(give_up)));
    if is_fading {
        return wait(give_up).unwrap_or(Route::Neither("its dialog is closing"));
    }
    let typing = after_typing(QUIET);
    let keys_at = match keys {
        _ if has_hook && (prefers_hook || typing.is_some()) => None,
        Keys::Ready(since) if typing.is_none() && now >= since + SETTLE => return Route::Now(Via::Keys),
        Keys::Ready(since) => typing.max(Some(since + SETTLE)),
        Keys::Unpainted(opened_at) => Some(if has_hook { opened_at + PAINT } else { give_up }),
        Keys::No => None,
    };
    keys_at.or(after_typing(ECHO).filter(|_| has_hook)).and_then(wait).unwrap_or(match keys {
        _ if has_hook => Route::Now(Via::Hook),
        Keys::Ready(_) if typing.is_some() => Route::Neither("someone is typing in it"),
        Keys::Ready(_) => Route::Neither("its dialog keeps changing"),
        _ => Route::Neither("no hook waits for this answer, and fm cannot be sure of a key for it"),
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::tests::at;
    use super::*;

    fn facts() -> impl Strategy<Value = Facts> {
        let time = || (0..5000i64).prop_map(at);
        let keys =
            prop_oneof![time().prop_map(Keys::Ready), time().prop_map(Keys::Unpainted), Just(Keys::No)];
        (keys, any::<[bool; 3]>(), proptest::option::of(time())).prop_map(
            |(keys, [has_hook, prefers_hook, is_fading], typed_at)| Facts {
                asked_at: at(5000),
                keys,
                has_hook,
                prefers_hook,
                typed_at,
                is_fading,
            },
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(7),
            failure_persistence: None,
            cases: 2000,
            ..ProptestConfig::default()
        })]

        #[test]
        fn keys_go_only_to_a_settled_dialog_in_a_quiet_session_and_every_wait_ends(facts in facts()) {
            let mut now = facts.asked_at;
            while let Route::Wait(until) = choose(facts, now) {
                prop_assert!(now < until && until <= at(8000));
                now = until;
            }
            match choose(facts, now) {
                Route::Now(Via::Keys) => {
                    prop_assert!(matches!(facts.keys, Keys::Ready(since) if since + SETTLE <= now));
                    prop_assert!(facts.typed_at.is_none_or(|at| at + QUIET <= now) && !facts.is_fading);
                }
                Route::Now(Via::Hook) => prop_assert!(facts.has_hook && !facts.is_fading),
                _ => prop_assert!(facts.is_fading || !facts.has_hook && !matches!(facts.keys, Keys::Ready(_))),
            }
        }
    }
}
