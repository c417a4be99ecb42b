//! Reviews and the merge train.

mod crashes;
mod landing;
mod order;
mod verdicts;
mod yard;
