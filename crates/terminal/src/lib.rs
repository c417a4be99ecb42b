//! The terminal that a session's program believes it is talking to.
//!
//! [`Terminal`] takes the program's output and splits it three ways: bytes to pass on to attached
//! clients, replies to the program's queries, and a screen model for redraws. [`Transcriber`] turns
//! stored output into lines. [`Key`] and [`InputFilter`] deal with the other direction.
//!
//! Nothing here does I/O or reads a clock.

mod clipboard;
mod crop;
mod drawing;
mod edge;
mod emulate;
mod grid;
mod input;
mod keys;
mod long_string;
mod marks;
mod modes;
mod paint;
mod pen;
mod picture;
mod pointer;
mod query;
mod resize;
mod size;
mod skip;
mod status;
mod stream;
mod stretch;
#[cfg(test)]
mod tests;
mod token;
mod transcribe;

pub use clipboard::Copied;
pub use crop::Crop;
pub use drawing::{Checkpoint, Drawing};
pub use input::{Command, Filtered, InputFilter, PROBE, focus_change, is_mouse, is_suspend_key};
pub use keys::{Key, Prefix, PrefixError};
pub use modes::{Modes, RESET};
pub use picture::{Colour, Picture, Run};
pub use pointer::Mouse;
pub use query::{Palette, Reply};
pub use size::Size;
pub use status::Statuses;
pub use stream::{Output, Terminal};
pub use transcribe::{Transcriber, View};

/// `write!` into a byte vector, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        let _ = std::io::Write::write_fmt($out, format_args!($($format)*));
    }};
}
pub(crate) use put;
