use std::num::NonZeroU16;

use serde::{Deserialize, Serialize};

/// A terminal's size in cells, always within the limits that the screen model supports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "(u16, u16)", into = "(u16, u16)")]
pub struct Size {
    rows: u16,
    cols: u16,
}

impl Size {
    /// For sessions that start with no terminal to copy.
    pub const DEFAULT: Size = Size { rows: 40, cols: 120 };
    /// A cell takes 32 bytes, so this bounds one screen to 16 MB.
    const MAX: Size = Size { rows: 500, cols: 1000 };

    /// Clamps to the limits. A zero, which is what an unsized PTY reports, gives the default.
    pub fn new(rows: u16, cols: u16) -> Size {
        if rows == 0 || cols == 0 {
            return Size::DEFAULT;
        }
        Size { rows: rows.clamp(2, Size::MAX.rows), cols: cols.clamp(2, Size::MAX.cols) }
    }

    pub fn rows(self) -> u16 {
        self.rows
    }

    pub fn cols(self) -> u16 {
        self.cols
    }

    pub(crate) fn non_zero(self) -> (NonZeroU16, NonZeroU16) {
        let non_zero = |n| NonZeroU16::new(n).unwrap_or(NonZeroU16::MIN);
        (non_zero(self.rows), non_zero(self.cols))
    }
}

impl From<(u16, u16)> for Size {
    fn from((rows, cols): (u16, u16)) -> Size {
        Size::new(rows, cols)
    }
}

impl From<Size> for (u16, u16) {
    fn from(size: Size) -> (u16, u16) {
        (size.rows, size.cols)
    }
}
