//! Reviews and the merge train.

mod commands;
mod crashes;
mod forge;
mod landing;
mod order;
mod verdicts;
mod yard;
