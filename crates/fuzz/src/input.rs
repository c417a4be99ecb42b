//! One input as a target sees it. Two bytes that no UTF-8 has give it a shape.

use std::borrow::Cow;
use std::hash::{DefaultHasher, Hash, Hasher};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};

/// Divides an input into parts.
pub const NEXT: u8 = 0xf8;
/// Between two of these, what follows a first byte `n` is repeated 2ⁿ times, by the low four bits of `n`. So a
/// short input can be long or deep.
const REPEAT: u8 = 0xf9;
const MAX_BYTES: usize = 80 << 10;

/// For every target's dictionary.
pub const WORDS: &str = "%f8 %f9 %f98a%f9 %0a %0d %0d%0a %09 %00 %1b %7f %20 %c2%9b %c2%a0 %ef%bb%bf %e2%80%ae %e2%80%8d \
    %e2%80%a8 %cc%81 %ef%b8%8f é İ 日 👍 65535 4294967296 18446744073709551615 1e999 -1";

pub fn spell(bytes: &[u8]) -> String {
    const SPELLED: &AsciiSet = &CONTROLS.add(b'%');
    percent_encode(bytes, SPELLED).to_string()
}

pub fn unspell(line: &str) -> Vec<u8> {
    percent_decode_str(line).collect()
}

pub struct Input {
    bytes: Vec<u8>,
}

impl Input {
    pub fn new(raw: &[u8]) -> Input {
        let mut bytes = Vec::new();
        for (index, piece) in raw.split(|&it| it == REPEAT).enumerate() {
            match piece.split_first() {
                Some((power, text)) if index % 2 == 1 => {
                    let room = MAX_BYTES.saturating_sub(bytes.len()) / text.len().max(1);
                    bytes.extend(text.repeat(room.min(1 << (power & 15))));
                }
                _ => bytes.extend(piece),
            }
        }
        Input { bytes }
    }

    pub fn parts(&self) -> impl Iterator<Item = &[u8]> {
        self.bytes.split(|&it| it == NEXT)
    }

    /// Empty if there are fewer.
    pub fn part(&self, index: usize) -> &[u8] {
        self.parts().nth(index).unwrap_or_default()
    }

    pub fn text(&self, index: usize) -> Cow<'_, str> {
        String::from_utf8_lossy(self.part(index))
    }

    /// For the choices that a target makes. They are the same for the same input.
    pub fn rng(&self) -> fastrand::Rng {
        let mut hasher = DefaultHasher::new();
        self.bytes.hash(&mut hasher);
        fastrand::Rng::with_seed(hasher.finish())
    }

    /// `bytes` as they might come from a socket or a terminal.
    pub fn reads<'a>(&self, mut bytes: &'a [u8]) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let (mut rng, most) = (self.rng(), 2 + bytes.len() / 32);
        std::iter::from_fn(move || {
            let len = rng.usize(1..=most).min(bytes.len());
            bytes.split_off(..len).filter(|read| !read.is_empty())
        })
    }
}
