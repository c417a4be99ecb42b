//! What the measured programs print: three seeded streams and two recordings of Claude Code.
//!
//! Lines end in a bare `\n`, as programs write them; the PTY adds the `\r`.

use std::fmt::Write;

use anyhow::{Context, Result};
use fastrand::Rng;

use super::{COLS, ROWS};

const SEED: u64 = 0x666d;

#[rustfmt::skip]
pub const WORDS: &[&str] = &[
    "request", "cache", "worker", "shard", "retry", "commit", "index", "queue", "lease", "batch", "token",
    "socket", "flush", "snapshot", "upstream", "timeout", "handler", "schema", "replica", "cursor", "open",
    "closed", "accepted", "compiling", "resolved", "skipped", "for", "in", "to", "of", "after", "with", "a",
    "configuration", "authentication", "src/main.rs", "/api/v2/orders", "GET", "POST", "ok",
];

#[derive(Clone, Copy)]
pub enum Stream {
    Plain,
    Colour,
    Redraw,
    ClaudeFullscreen,
    ClaudeInline,
}

impl Stream {
    pub const ALL: [Self; 5] =
        [Self::Plain, Self::Colour, Self::Redraw, Self::ClaudeFullscreen, Self::ClaudeInline];

    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Colour => "colour",
            Self::Redraw => "redraw",
            Self::ClaudeFullscreen => "Claude Code, full screen",
            Self::ClaudeInline => "Claude Code, inline",
        }
    }

    /// At least `size` bytes, ending after a whole line, frame or recording.
    pub fn bytes(self, size: usize) -> Result<Vec<u8>> {
        Ok(match self {
            Self::Plain => fill(size, log_line),
            Self::Colour => fill(size, |rng, out| colour_line(rng, out, true)),
            Self::Redraw => ["\x1b[?1049h".as_bytes(), &fill(size, frame)].concat(),
            Self::ClaudeFullscreen => repeat_recording("fullscreen", size)?,
            Self::ClaudeInline => repeat_recording("inline", size)?,
        })
    }
}

/// Lines that each fit one row. They use no true colour, for which tmux would need several times the memory.
pub fn coloured_lines(count: usize) -> Vec<u8> {
    let (mut rng, mut out) = (Rng::with_seed(SEED), String::new());
    for _ in 0..count {
        colour_line(&mut rng, &mut out, false);
    }
    out.into_bytes()
}

fn fill(size: usize, mut piece: impl FnMut(&mut Rng, &mut String)) -> Vec<u8> {
    let (mut rng, mut out) = (Rng::with_seed(SEED), String::new());
    while out.len() < size {
        piece(&mut rng, &mut out);
    }
    out.into_bytes()
}

fn repeat_recording(name: &str, size: usize) -> Result<Vec<u8>> {
    let path = crate::workspace::root().join(format!("fixtures/claude/{name}.raw"));
    let recorded = std::fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    // The recording has been through a PTY once: take off the `\r` that it is about to get again.
    let lines: Vec<_> =
        recorded.split(|&byte| byte == b'\n').map(|line| line.strip_suffix(b"\r").unwrap_or(line)).collect();
    let once = lines.join(&b'\n');
    Ok(once.repeat(size.div_ceil(once.len().max(1))))
}

/// A word, number or hash. The last two keep the streams from compressing better than real output.
fn word(rng: &mut Rng) -> String {
    match rng.u8(..10) {
        0 => format!("{:08x}", rng.u32(..)),
        1 => rng.u32(..100_000).to_string(),
        _ => WORDS[rng.usize(..WORDS.len())].to_owned(),
    }
}

/// A service's log line. One in twenty is long enough to wrap.
fn log_line(rng: &mut Rng, out: &mut String) {
    let start = out.len();
    let width = if rng.u8(..20) == 0 { rng.usize(130..300) } else { rng.usize(50..105) };
    let (seconds, millis) = (start / 20_000, rng.u16(..1000));
    let level = ["INFO ", "INFO ", "INFO ", "DEBUG", "DEBUG", "WARN ", "ERROR"][rng.usize(..7)];
    let _ = write!(out, "2026-01-15T09:{:02}:{:02}.{millis:03}Z {level}", seconds / 60 % 60, seconds % 60);
    while out.len() - start < width {
        let _ = write!(out, " {}", word(rng));
    }
    out.push('\n');
}

fn pen(rng: &mut Rng, out: &mut String, true_colour: bool) {
    let _ = match rng.u8(..if true_colour { 10 } else { 8 }) {
        0..=2 => write!(out, "\x1b[{}m", rng.u8(31..38)),
        3 => write!(out, "\x1b[1;{}m", rng.u8(91..98)),
        4..=6 => write!(out, "\x1b[38;5;{}m", rng.u8(16..)),
        7 => write!(out, "\x1b[4;38;5;{};48;5;{}m", rng.u8(16..), rng.u8(232..)),
        _ => write!(out, "\x1b[38;2;{};{};{}m", rng.u8(..), rng.u8(..), rng.u8(..)),
    };
}

/// Words in a colour each, as from a syntax highlighter, in at most `width` columns.
fn coloured_words(rng: &mut Rng, out: &mut String, mut width: usize, true_colour: bool) {
    loop {
        let word = word(rng);
        let Some(left) = width.checked_sub(word.len() + 1) else { return };
        width = left;
        pen(rng, out, true_colour);
        let _ = write!(out, "{word}\x1b[0m ");
    }
}

fn colour_line(rng: &mut Rng, out: &mut String, true_colour: bool) {
    let width = rng.usize(60..COLS.into());
    coloured_words(rng, out, width, true_colour);
    out.push('\n');
}

/// One frame of a full-screen program: mostly whole repaints, some scattered updates and scrolled regions.
fn frame(rng: &mut Rng, out: &mut String) {
    out.push_str("\x1b[?25l");
    match rng.u8(..10) {
        0..=5 => {
            let _ = write!(out, "\x1b[H\x1b[7m {:<1$}\x1b[0m", word(rng), usize::from(COLS) - 1);
            for row in 2..ROWS {
                table_row(rng, out, row);
            }
            let _ = write!(out, "\x1b[{ROWS};1H└{}┘", "─".repeat(usize::from(COLS) - 3));
        }
        6..=7 => {
            for _ in 0..rng.u8(10..60) {
                let _ = write!(out, "\x1b[{};{}H", rng.u16(2..ROWS), rng.u16(2..COLS - 20));
                coloured_words(rng, out, 16, false);
            }
        }
        _ => {
            let last = ROWS - 1;
            let _ = write!(out, "\x1b[2;{last}r");
            for _ in 0..rng.u8(1..10) {
                let _ = writeln!(out, "\x1b[{last};1H");
                table_row(rng, out, last);
            }
            out.push_str("\x1b[r");
        }
    }
    let _ = write!(out, "\x1b[{};{}H\x1b[?25h", rng.u16(1..=ROWS), rng.u16(1..=COLS));
}

/// A row like a process monitor's: a number, a meter and some text, between borders.
fn table_row(rng: &mut Rng, out: &mut String, row: u16) {
    let (id, load) = (rng.u32(..4_000_000), rng.usize(..=10));
    let _ = write!(out, "\x1b[{row};1H│{id:>8} ");
    pen(rng, out, true);
    let _ = write!(out, "{:<10}\x1b[0m {:5.1}% ", "█".repeat(load), rng.f32() * 100.0);
    coloured_words(rng, out, 20, false);
    for _ in 0..rng.u8(1..5) {
        let _ = write!(out, "{} ", word(rng));
    }
    let _ = write!(out, "\x1b[K\x1b[{row};{}H│", COLS - 1);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn streams_are_the_same_every_time_and_of_the_size_asked_for() {
        for stream in [Stream::Plain, Stream::Colour, Stream::Redraw] {
            let bytes = stream.bytes(100_000).unwrap();
            assert!((100_000..110_000).contains(&bytes.len()), "{}", stream.name());
            assert_eq!(bytes, stream.bytes(100_000).unwrap());
        }
    }
}
