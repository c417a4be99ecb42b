//! Leads, orders and tasks.

pub mod commands;
mod disk;
mod order;
mod tasks;
mod tools;
