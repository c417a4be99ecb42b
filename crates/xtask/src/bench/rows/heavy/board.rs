//! Pressing keys on the board, and waiting for the frame that they are after.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use procfs::process::Process;
use serde::Deserialize;
use testkit::{Screen, Size};

use crate::bench::host::Host;
use crate::bench::terminal::Terminal;
use crate::bench::{COLS, ROWS};
use crate::wait::{self, Deadline};

/// In the form that no next byte can change the meaning of.
const ESCAPE: &str = "\x1b[27u";
const REDRAW: &str = "\x0c";
const CLEAR: &str = "\x1b[2J";
const FRAME_END: &str = "\x1b[?2026l";
/// What views say while they wait for a command.
const WAITING: [&str; 5] = ["Reading…", "Reading the", "Looking…", "Looking at what", "Adding up…"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Way {
    /// From the list of sessions. The last is timed.
    keys: String,
    /// Only the view's full frame has this.
    shows: String,
    /// Within the view. The last is timed.
    then: String,
}

pub struct Board {
    terminal: Terminal,
    screen: Screen,
    then: String,
}

impl Board {
    pub fn open(host: &Host) -> Result<Board> {
        let (terminal, _) = host.show(&[], "▸")?;
        Ok(Board { terminal, screen: Screen::new(Size { rows: ROWS, cols: COLS }), then: String::new() })
    }

    pub fn go(&mut self, Way { keys, shows, then }: Way) -> Result<Duration> {
        self.then = then;
        self.press(&(ESCAPE.repeat(4) + "g" + &keys), &shows)
    }

    /// Presses the keys that are within the view.
    pub fn go_on(&mut self) -> Result<Duration> {
        self.press(&self.then.clone(), "")
    }

    fn press(&mut self, keys: &str, shows: &str) -> Result<Duration> {
        let (before, key) = keys.split_at(keys.char_indices().last().context("it has no keys")?.0);
        self.terminal.send(before.as_bytes())?;
        self.redraw()?;
        let board = Process::new(self.terminal.pid())?;
        wait::until("the board's commands to end", || {
            Ok(board.tasks()?.flatten().all(|thread| thread.children().unwrap_or_default().is_empty()))
        })?;
        self.redraw()?;
        let start = Instant::now();
        self.terminal.send(key.as_bytes())?;
        let is_full = |text: &str| text.contains(shows) && !WAITING.iter().any(|it| text.contains(it));
        Ok(self.frame(|screen, _| is_full(&screen.text()))? - start)
    }

    fn redraw(&mut self) -> Result<()> {
        self.terminal.send(REDRAW.as_bytes())?;
        self.frame(|_, written| memchr::memmem::find(written, CLEAR.as_bytes()).is_some()).map(drop)
    }

    /// When the first frame came that is wanted, going by the screen and all that was written meanwhile.
    fn frame(&mut self, is_wanted: impl Fn(&Screen, &[u8]) -> bool) -> Result<Instant> {
        let (deadline, mut written) = (Deadline::start(), Vec::new());
        loop {
            deadline.check("a frame").with_context(|| format!("the board shows\n{}", self.screen))?;
            let (bytes, at) = (self.terminal.next()?, Instant::now());
            self.screen.feed(bytes);
            written.extend(bytes);
            if memchr::memmem::find(&written, FRAME_END.as_bytes()).is_some()
                && !is_within_frame(&written)
                && is_wanted(&self.screen, &written)
            {
                return Ok(at);
            }
        }
    }
}

fn is_within_frame(written: &[u8]) -> bool {
    memchr::memmem::rfind(written, b"\x1b[?2026h") > memchr::memmem::rfind(written, FRAME_END.as_bytes())
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::super::cases;

    /// The types that are views, and the pages of text.
    fn views_in(path: &Path) -> Vec<String> {
        if let Ok(folder) = path.read_dir() {
            return folder.flat_map(|it| views_in(&it.unwrap().path())).collect();
        }
        let text = std::fs::read_to_string(path).unwrap();
        let name = |line: &str| match line.strip_prefix("impl View for ") {
            Some(rest) => Some(rest.split(' ').next()?.to_owned()).filter(|it| it != "Pager"),
            None => Some(line.strip_prefix("pub fn ")?.strip_suffix("-> Pager {")?.split('(').next()?.into()),
        };
        text.lines().filter_map(name).collect()
    }

    #[test]
    fn every_view_is_timed_or_left_out_for_a_reason() {
        let mut views = views_in(&crate::workspace::root().join("fm/src/tui/views"));
        assert!(views.iter().any(|it| it == "Grid") && views.iter().any(|it| it == "audit"));
        let labels = Vec::from_iter(cases::all().unwrap().iter().map(|it| it.label() + " "));
        views.retain(|view| !labels.iter().any(|it| it.starts_with(&format!("view {view} "))));
        assert!(views.is_empty(), "add these to views.txt: {views:?}");
    }
}
