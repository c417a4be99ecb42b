//! Other machines, through a real sshd.

mod board;
mod commands;
mod links;
mod on_the_box;
mod tasks;
