//! Leads, orders and tasks.

pub mod commands;
mod disk;
mod order;
mod outfit;
mod tasks;
mod tools;
