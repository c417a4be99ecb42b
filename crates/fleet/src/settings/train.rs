//! A project's settings for reviews and the train.

use jiff::SignedDuration;

use super::{duration, normal};
use crate::train::{ReviewMode, Style};

pub(super) const REVIEWS: [(&str, ReviewMode); 4] = [
    ("agent", ReviewMode::Agent),
    ("qa", ReviewMode::Qa),
    ("lead", ReviewMode::Lead),
    ("none", ReviewMode::None),
];
pub(super) const STYLES: [(&str, Style); 3] =
    [("merge", Style::Merge), ("squash", Style::Squash), ("rebase", Style::Rebase)];

#[derive(Clone, Debug, PartialEq)]
pub struct Policy {
    pub review: ReviewMode,
    pub rounds: u32,
    pub check_time: SignedDuration,
    pub style: Style,
    pub may_push: bool,
}

impl Default for Policy {
    fn default() -> Policy {
        let (review, style) = Default::default();
        Policy { review, rounds: 3, check_time: SignedDuration::from_mins(30), style, may_push: false }
    }
}

pub(super) fn word<T: PartialEq>(all: &[(&'static str, T)], value: T) -> &'static str {
    all.iter().find(|(_, it)| *it == value).map_or("", |(word, _)| word)
}

pub(super) fn choose<T: Copy>(all: &[(&str, T)], text: &str) -> Result<T, String> {
    let words = || all.iter().map(|(word, _)| *word).collect::<Vec<_>>().join(", ");
    all.iter()
        .find(|(word, _)| *word == normal(text))
        .map(|(_, it)| *it)
        .ok_or_else(|| format!("use one of {}", words()))
}

pub(super) fn time_limit(text: &str) -> Result<SignedDuration, String> {
    Some(duration(text, 60)?)
        .filter(|it| !it.is_zero())
        .ok_or("a check needs some time; use a number above 0".into())
}
