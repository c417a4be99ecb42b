//! Terminals that attach, change their size, freeze and leave.

use std::collections::VecDeque;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use testkit::{Screen, Signal, Size, Terminal};

use super::counter;
use super::lab::Lab;
use super::tally::Count;

const MOST_WINDOWS: usize = 6;
const BOARD: &str = "the board";

struct Window<'a> {
    /// A session's name, or [`BOARD`].
    shows: &'a str,
    terminal: Terminal,
    is_frozen: bool,
}

pub fn come_and_go(lab: &Lab, mut rng: Rng, sessions: &[String]) -> Result<()> {
    let mut windows: VecDeque<Window> = VecDeque::new();
    let size = |rng: &mut Rng| Size { rows: rng.u16(28..60), cols: rng.u16(70..180) };
    loop {
        let other = [BOARD, counter::NAME].get(rng.usize(..6)).copied();
        let shows = other.unwrap_or(&sessions[rng.usize(..sessions.len())]);
        // A session has one window at most, so it has that window's size.
        let leaving = windows.iter().position(|it| it.shows == shows);
        if let Some(window) =
            leaving.or((windows.len() == MOST_WINDOWS).then_some(0)).and_then(|at| windows.remove(at))
        {
            window.leave(lab, rng.bool());
        }
        let args: &[&str] = match shows {
            BOARD => &[],
            counter::NAME => &["attach", "--read-only", shows],
            _ => &["attach", shows],
        };
        let terminal = lab.world.terminal(args, size(&mut rng));
        windows.push_back(Window { shows, terminal, is_frozen: false });
        lab.tally.add(Count::Attach, 1);

        lab.pause(lab.beat().mul_f64(rng.f64() * 0.7))?;
        windows[rng.usize(..windows.len())].terminal.resize(size(&mut rng));
        lab.tally.add(Count::Resize, 1);

        lab.pause(lab.beat().mul_f64(rng.f64() * 0.7))?;
        let at = rng.usize(..windows.len());
        let window = &mut windows[at];
        window.set_frozen(!window.is_frozen);
        lab.tally.add(Count::Freeze, window.is_frozen.into());

        lab.pause(lab.beat().mul_f64(rng.f64() * 0.7))?;
        if !lab.goes_on() {
            windows.into_iter().for_each(|window| window.leave(lab, true));
            return Ok(());
        }
    }
}

impl Window<'_> {
    fn set_frozen(&mut self, is_frozen: bool) {
        self.is_frozen = is_frozen;
        if self.terminal.is_running() {
            self.terminal.signal(if is_frozen { Signal::STOP } else { Signal::CONT });
        }
    }

    /// By closing the terminal, or else by being killed.
    fn leave(mut self, lab: &Lab, hangs_up: bool) {
        let session = Some(self.shows).filter(|it| *it != BOARD);
        super::act(lab, session, || {
            self.set_frozen(false);
            let shown = self.catch_up(lab);
            shown.with_context(|| format!("a client shows\n{}\n", self.terminal.screen(Screen::text)))?;
            if hangs_up {
                self.terminal.hang_up();
                self.terminal.wait_for_exit();
            }
            Ok(())
        });
    }

    /// Whatever has happened meanwhile, a client comes to show the present.
    fn catch_up(&mut self, lab: &Lab) -> Result<()> {
        let counted = counter::last(lab);
        lab.until(&format!("a client of {} to catch up", self.shows), || {
            ensure!(self.terminal.is_running(), "the client of {} has ended", self.shows);
            let shown = || self.terminal.screen(Screen::text);
            Ok(match self.shows {
                BOARD => shown().contains("worker-"),
                counter::NAME => shown().lines().filter_map(counter::number).any(|it| it >= counted),
                session => {
                    let present = lab.world.run(&["screen", session]).stdout;
                    present
                        .trim_end()
                        .lines()
                        .map(str::trim_end)
                        .eq(shown().trim_end().lines().map(str::trim_end))
                }
            })
        })
    }
}
