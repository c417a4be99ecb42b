//! The board with no terminal and no deckd: [`rig`] drives it, and [`fleet`] is what it is shown.

mod answering;
mod automations;
mod fleet;
mod hosts;
mod moving;
mod output;
mod project;
mod random;
mod rig;
mod scenes;
mod team;
mod train;
