//! Reviews and the merge train.

mod crashes;
mod landing;
mod forge;
mod order;
mod verdicts;
mod yard;
