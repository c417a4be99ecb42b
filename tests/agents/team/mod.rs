//! Leads, orders and tasks.

pub mod commands;
mod disk;
mod tools;
