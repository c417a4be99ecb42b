//! Text attributes, and the SGR sequences that set them.

use vt100::Color;

use crate::put;
use crate::token::number;

/// The attributes that vt100 keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pen {
    pub fg: Color,
    pub bg: Color,
    /// Whether each of [`STYLES`] is on.
    pub styles: [bool; 5],
}

/// Bold, dim, italic, underline, inverse.
const STYLES: [u8; 5] = [1, 2, 3, 4, 7];

/// Cells and screens have the same getters but no trait in common.
macro_rules! pen_from {
    ($source:ty) => {
        impl From<&$source> for Pen {
            fn from(it: &$source) -> Pen {
                let styles = [it.bold(), it.dim(), it.italic(), it.underline(), it.inverse()];
                Pen { fg: it.fgcolor(), bg: it.bgcolor(), styles }
            }
        }
    };
}
pen_from!(vt100::Cell);
pen_from!(vt100::Screen);

impl Pen {
    /// What an erased cell keeps.
    pub fn background(self) -> Pen {
        Pen { bg: self.bg, ..Pen::default() }
    }

    /// Sets this pen, whatever was set before.
    pub fn write(self, out: &mut Vec<u8>) {
        out.extend_from_slice(b"\x1b[0");
        for (code, _) in STYLES.iter().zip(self.styles).filter(|(_, on)| *on) {
            out.extend_from_slice(&[b';', b'0' + code]);
        }
        for (base, colour) in [(30, self.fg), (40, self.bg)] {
            match colour {
                Color::Default => {}
                Color::Idx(n @ 0..8) => put!(out, ";{}", base + n),
                Color::Idx(n @ 8..16) => put!(out, ";{}", base + 52 + n),
                Color::Idx(n) => put!(out, ";{};5;{n}", base + 8),
                Color::Rgb(r, g, b) => put!(out, ";{};2;{r};{g};{b}", base + 8),
            }
        }
        out.push(b'm');
    }
}

/// Every part of a pen, in the bits that [`parts_set`] returns.
pub const WHOLE_PEN: u8 = 0b11_1111;

/// Which parts of the pen an SGR sequence sets, or `None` if vt100 needs it rewritten first.
#[inline]
pub fn parts_set(params: &[u8]) -> Option<u8> {
    let (mut parts, mut value) = (0, 0u32);
    // What follows a 38 or 48: the kind of colour, then that many numbers.
    let (mut kind_is_next, mut colour_numbers) = (false, 0);
    for &byte in params.iter().chain(b";") {
        match byte {
            b';' => {}
            b':' => return None,
            digit => {
                value = value.saturating_mul(10).saturating_add(u32::from(digit - b'0'));
                continue;
            }
        }
        match std::mem::take(&mut value) {
            ..256 if colour_numbers > 0 => colour_numbers -= 1,
            kind @ (2 | 5) if kind_is_next => {
                (kind_is_next, colour_numbers) = (false, if kind == 2 { 3 } else { 1 })
            }
            _ if kind_is_next || colour_numbers > 0 => return None,
            0 => parts = WHOLE_PEN,
            code @ (30..=39 | 90..=97) => (parts, kind_is_next) = (parts | 1, code == 38),
            code @ (40..=49 | 100..=107) => (parts, kind_is_next) = (parts | 2, code == 48),
            1 | 2 | 22 => parts |= 4,
            3 | 23 => parts |= 8,
            4 | 24 => parts |= 16,
            7 | 27 => parts |= 32,
            _ => return None,
        }
    }
    (!kind_is_next && colour_numbers == 0).then_some(parts)
}

/// The SGR codes that turn on and off what vt100 drops: blink, conceal, strikethrough, overline.
pub const EXTRA_STYLES: [(u16, u16); 4] = [(5, 25), (8, 28), (9, 29), (53, 55)];

/// Rewrites any SGR sequence as ones that vt100 reads rightly, and tracks [`EXTRA_STYLES`] in `extra`.
pub fn rewrite(params: &[u8], extra: &mut u8, out: &mut Vec<u8>) {
    let mut fields = params.split(|&b| b == b';');
    while let Some(field) = fields.next() {
        let parts: Vec<u16> = field.split(|&b| b == b':').map(number).collect();
        match parts[0] {
            code @ (38 | 48 | 58) => {
                let mut next = || fields.next().map_or(u16::MAX, number);
                let colour = match parts[1..] {
                    [] => match next() {
                        5 => vec![5, next()],
                        2 => vec![2, next(), next(), next()],
                        _ => return,
                    },
                    [5, n] => vec![5, n],
                    [2, r, g, b] | [2, _, r, g, b, ..] => vec![2, r, g, b],
                    _ => continue,
                };
                // 58 is the underline's colour, which is not kept.
                if code != 58 && colour.iter().all(|&n| n < 256) {
                    put!(out, "\x1b[{code}");
                    colour.iter().for_each(|n| put!(out, ";{n}"));
                    out.push(b'm');
                }
            }
            4 if parts.get(1) == Some(&0) => put!(out, "\x1b[24m"),
            code => {
                for (bit, (on, off)) in EXTRA_STYLES.into_iter().enumerate() {
                    if code == on {
                        *extra |= 1 << bit;
                    } else if code == off || code == 0 {
                        *extra &= !(1 << bit);
                    }
                }
                put!(out, "\x1b[{code}m");
            }
        }
    }
}
