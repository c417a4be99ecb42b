//! Leads, orders and tasks.

pub mod commands;
mod disk;
mod order;
mod outfit;
pub mod tasks;
pub mod tools;
