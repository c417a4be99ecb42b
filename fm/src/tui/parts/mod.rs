//! What views are made of.

pub mod canvas;
pub mod diff;
pub mod feed;
pub mod field;
pub mod keys;
pub mod list;
pub mod look;
pub mod markdown;
pub mod notes;
pub mod picker;
pub mod place;
pub mod preview;
pub mod row;
pub mod scroll;
pub mod sheet;
pub mod spend;
pub mod syntax;
pub mod text;
pub mod wording;
