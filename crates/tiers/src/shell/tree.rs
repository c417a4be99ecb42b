//! Running the parser within limits. On some broken scripts its time would grow with the square of their length.

use std::cell::Cell;
use std::ops::ControlFlow;

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

/// The parser reports once in a hundred steps.
const MAX_REPORTS: usize = 500;
/// It is given the source in pieces of this many bytes, to count how much it reads again.
const PIECE: usize = 256;
const MAX_PASSES: usize = 32;

pub fn parse(source: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    // Its C code indexes a table by a character, and so must see only ASCII, and it takes a NUL for the end.
    // Each byte keeps its place.
    let ascii: Vec<u8> = source.bytes().map(|it| if (1..0x80).contains(&it) { it } else { b'x' }).collect();
    let (reads, mut reports) = (Cell::new(0), 0);
    let is_spent = || reads.get() > MAX_PASSES * (source.len() / PIECE + 16);
    let mut read = |at: usize, _| {
        let rest = ascii.get(at..).filter(|_| !is_spent()).unwrap_or_default();
        reads.set(reads.get() + usize::from(!rest.is_empty()));
        &rest[..rest.len().min(PIECE)]
    };
    let mut go_on = |_: &ParseState| {
        reports += 1;
        if reports > MAX_REPORTS || is_spent() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut go_on);
    parser.parse_with_options(&mut read, None, Some(options)).filter(|_| !is_spent())
}
