//! The edge: the terminal, the socket and other programs.

pub mod console;
mod keyboard;
pub mod link;
mod pace;
pub mod paint;
pub mod programs;
