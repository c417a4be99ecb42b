//! The views, a file for each. `pages` has those that are only text.

pub mod adopt;
pub mod automations;
pub mod board;
pub mod changes;
pub mod cost;
pub mod dialog;
pub mod form;
pub mod grid;
pub mod hosts;
pub mod inbox;
pub mod lead;
pub mod new;
pub mod order;
pub mod pager;
pub mod pages;
pub mod palette;
pub mod project;
mod request;
pub mod secret;
pub mod settings;
pub mod train;
