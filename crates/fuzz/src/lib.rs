//! What must hold of everything that fm parses, whatever the input.
//!
//! A target is a function that asserts such properties. `cargo xtask fuzz` runs the targets under libFuzzer, and this
//! crate's test runs them on their seeds and on some mutations of those.
//!
//! `seeds/NAME.txt` has an input on each line, with `%1b` for a byte. Its first line is the target's dictionary.

mod fault;
mod input;
mod targets;
#[cfg(test)]
mod tests;

pub use fault::{Fault, watch_panics};
pub use input::spell;
pub use targets::ALL;

pub struct Target {
    pub name: &'static str,
    check: fn(&input::Input),
    lines: &'static str,
    /// Seeds that are made from fixtures or from the product's own types.
    more_seeds: fn() -> Vec<Vec<u8>>,
}

impl Target {
    pub fn named(name: &str) -> Option<&'static Target> {
        ALL.iter().find(|it| it.name == name)
    }

    pub fn words(&self) -> Vec<Vec<u8>> {
        let own = self.lines.lines().take(1).flat_map(|line| line.split(' '));
        own.chain(input::WORDS.split(' ')).map(input::unspell).collect()
    }

    pub fn seeds(&self) -> Vec<Vec<u8>> {
        self.lines.lines().skip(1).map(input::unspell).chain((self.more_seeds)()).collect()
    }
}
