//! The edge: the terminal, the socket and other programs.

pub mod console;
pub mod link;
pub mod paint;
pub mod programs;
