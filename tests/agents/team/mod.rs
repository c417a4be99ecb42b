//! Leads, orders and tasks.

mod disk;
