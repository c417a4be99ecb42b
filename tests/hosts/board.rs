//! The board over several hosts.
