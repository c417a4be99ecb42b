//! Making verdicts, and choosing among them.

use fleet::text::shorten;
use fleet::tier::{Tier, Verdict};

pub fn safe(why: impl Into<String>) -> Verdict {
    Verdict { tier: Tier::Safe, why: why.into() }
}

pub fn caution(why: impl Into<String>) -> Verdict {
    Verdict { tier: Tier::Caution, why: why.into() }
}

pub fn destructive(why: impl Into<String>) -> Verdict {
    Verdict { tier: Tier::Destructive, why: why.into() }
}

/// The first of the highest tier, preferring one that has a reason.
pub fn highest(verdicts: impl IntoIterator<Item = Verdict>) -> Option<Verdict> {
    let rank = |it: &Verdict| (it.tier, !it.why.is_empty());
    verdicts.into_iter().reduce(|first, next| if rank(&next) > rank(&first) { next } else { first })
}

pub fn is_destructive(verdict: &Verdict) -> bool {
    verdict.tier == Tier::Destructive
}

/// A part of a request, short enough to name in a reason.
pub fn part(text: &str) -> String {
    shorten(text, 60)
}
