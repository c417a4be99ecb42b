//! Nearly all output is text, colours, in-line erases and cursor moves, which vt100 takes as they are.
//! This finds how far that goes 64 bytes at a time, with one bit a byte, instead of sequence by sequence.

use wide::u8x16;

use crate::token::ESC;

const BLOCK: usize = 64;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Stretch {
    /// It ends between sequences, though perhaps inside a character, and may end early.
    pub len: usize,
    /// Where its last cursor move ends.
    pub last_move: Option<usize>,
}

struct Block([u8x16; BLOCK / 16]);

impl Block {
    #[inline(always)]
    fn new(bytes: &[u8; BLOCK]) -> Block {
        Block(std::array::from_fn(|part| u8x16::from_array(bytes.as_chunks().0[part])))
    }

    /// Bit `n` is set if byte `n` is in the range.
    #[inline(always)]
    fn within(&self, first: u8, last: u8) -> u64 {
        self.bits(|lanes| {
            let offset = lanes - u8x16::splat(first);
            offset.min(u8x16::splat(last - first)).simd_eq(offset)
        })
    }

    #[inline(always)]
    fn is(&self, byte: u8) -> u64 {
        self.bits(|lanes| lanes.simd_eq(u8x16::splat(byte)))
    }

    #[inline(always)]
    fn bits(&self, test: impl Fn(u8x16) -> u8x16) -> u64 {
        self.0.iter().rev().fold(0, |bits, &lanes| bits << 16 | u64::from(test(lanes).to_bitmask()))
    }
}

/// The stretch that starts `bytes`.
pub fn find(bytes: &[u8]) -> Stretch {
    let mut stretch = Stretch::default();
    while let Some(block) = bytes[stretch.len..].first_chunk::<BLOCK>() {
        let block = Block::new(block);
        let (escapes, shifts) = (block.is(ESC), block.within(0x0e, 0x0f));
        if escapes | shifts == 0 {
            stretch.len += BLOCK;
            continue;
        }
        let (digits, semicolons) = (block.within(b'0', b'9'), block.is(b';'));
        let (params, brackets) = (digits | semicolons, escapes << 1 & block.is(b'['));
        // Adding a bit at the start of a run of parameters carries it to the byte after the run.
        let carried = (brackets << 1).wrapping_add(params);
        let (finals, in_params) = (carried & !params, params & !carried);
        let moves = finals & (block.within(b'A', b'H') | block.is(b'd') | block.is(b'X'));
        let others = finals & !(moves | block.is(b'm') | block.is(b'K'));

        // A parameter of 5, 8, 9, 53 or 58 may be a style that needs more than vt100, unless it is the 5 of 38;5.
        let (threes, fives, eights) = (block.within(b'3', b'4'), block.is(b'5'), block.is(b'8'));
        let (starts, ends) = (in_params & (brackets | semicolons) << 1, !digits >> 1);
        let palette = (((starts & threes) << 1 & eights) << 1 & semicolons) << 1;
        let styles = ends
            & (starts & (fives & !palette | eights | block.is(b'9'))
                | (starts & fives) << 1 & (threes | eights));

        let stop = (shifts | escapes << 1 & !brackets | others | styles).trailing_zeros() as usize;
        // Back up to the start of the sequence that this is in, or that the block ends in.
        let before = |limit: usize, bits: u64| {
            (bits & u64::MAX.unbounded_shr((BLOCK - limit) as u32)).checked_ilog2().map(|at| at as usize)
        };
        let open = before(stop, escapes).filter(|&escape| before(stop, finals) < Some(escape));
        let len = open.unwrap_or(stop);
        if let Some(last) = before(len, moves) {
            stretch.last_move = Some(stretch.len + last + 1);
        }
        stretch.len += len;
        if stop < BLOCK || len == 0 {
            break;
        }
    }
    stretch
}

/// Calls `visit` with the offset of each character of three or four bytes, but for box drawing.
pub fn for_each_unusual_char(bytes: &[u8], mut visit: impl FnMut(usize)) {
    let (blocks, rest) = bytes.as_chunks::<BLOCK>();
    for (index, block) in blocks.iter().enumerate() {
        let block = Block::new(block);
        let mut found = block.within(0xe1, 0xf4);
        if found != 0 {
            found &= !(block.is(0xe2) & block.within(0x94, 0x96) >> 1);
        }
        while found != 0 {
            visit(index * BLOCK + found.trailing_zeros() as usize);
            found &= found - 1;
        }
    }
    (bytes.len() - rest.len()..bytes.len()).filter(|&at| bytes[at] >= 0xe1).for_each(visit);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stretch_ends_before_the_first_sequence_that_needs_more() {
        let plain = "a 5;9 \x1b[0;38;5;196m\x1b[12;40Hb\x1b[K".repeat(7);
        for other in [
            "\x1b[9m",
            "\x1b[1;58;5;1m",
            "\x1b[4:3m",
            "\x1b[?25l",
            "\x1b[2J",
            "\x1b7",
            "\x1b]0;x\x07",
            "\x0e",
        ] {
            for padding in 0..BLOCK {
                let start = " ".repeat(padding) + &plain;
                let found = find(format!("{start}{other}{plain}").as_bytes());
                assert_eq!(
                    found,
                    Stretch { len: start.len(), last_move: Some(start.len() - 4) },
                    "{other:?} {padding}"
                );
            }
        }
    }
}
