//! Reviews and the merge train.

mod order;
mod verdicts;
