//! To the terminal: what deckd's frames say.

use std::io;
use std::time::Instant;

use anyhow::bail;
use fleet::text::one_line;
use protocol::{Response, frame};

use super::{Parting, Relay};
use crate::attach::far::Far;
use crate::attach::tty::Tty;

/// Output goes to the terminal in pieces of this size, with a look at the keyboard between them.
const WRITE_PIECE: usize = 32 * 1024;

impl Relay<'_> {
    /// Takes frames until one has output to show.
    pub(super) fn take_frames(&mut self, tty: &mut Tty) -> anyhow::Result<Option<Parting>> {
        while let Some(link) = self.link.as_mut().filter(|_| self.output.is_empty()) {
            let Some((kind, payload)) = link.frames.take()? else { break };
            match kind {
                frame::JSON if !link.is_greeted => {
                    let welcome = frame::json(payload)?;
                    link.is_greeted = true;
                    self.meet(&welcome, tty)?;
                }
                frame::JSON => match frame::json(payload)? {
                    Response::Attached { name, .. } => {
                        (self.name, self.attach.again) = (one_line(&name), true)
                    }
                    Response::Ended { exit_code } => return Ok(Some(Parting::Ended(exit_code))),
                    Response::Parked => return Ok(Some(Parting::Parked)),
                    Response::RollCall => self.probe(tty)?,
                    Response::Relaunching => self.hang_up(),
                    // A host cannot stop this job unasked.
                    Response::Suspended if self.far.is_some() && self.attach.seat.typed_at.is_none() => {
                        self.hang_up()
                    }
                    Response::Suspended => return Ok(Some(Parting::Suspended)),
                    Response::Refused(why) => match self.far.as_ref() {
                        Some(far) => bail!(crate::remote::words_of(&far.host, &why)),
                        None => bail!(why),
                    },
                    _ => {}
                },
                frame::UNDO if self.far.is_some() => self.next_undo = Some(Far::filtered(payload)),
                frame::UNDO => self.next_undo = Some(payload.to_vec()),
                _ => {
                    if kind == frame::DRAWING {
                        // In one synchronized update with the drawing, so that the undoing is not seen.
                        self.output = [terminal::RESET, b"\x1b[?2026h", &tty.undo].concat();
                        if self.far.as_mut().is_some_and(Far::regain) {
                            self.moved_at = Some(Instant::now());
                        }
                    }
                    match &mut self.far {
                        Some(far) => far.filter(payload, &mut self.output),
                        None => self.output.extend_from_slice(payload),
                    }
                    if let Some(undo) = self.next_undo.take() {
                        tty.undo = undo;
                    }
                }
            }
        }
        Ok(None)
    }

    pub(super) fn show_piece(&mut self, tty: &Tty) -> io::Result<()> {
        let end = self.output.len().min(self.shown + WRITE_PIECE);
        tty.write(&self.output[std::mem::replace(&mut self.shown, end)..end])?;
        if end == self.output.len() {
            self.output.clear();
            self.shown = 0;
        }
        Ok(())
    }

    pub(super) fn show_rest(&mut self, tty: &Tty) -> io::Result<()> {
        tty.write(&std::mem::take(&mut self.output)[std::mem::take(&mut self.shown)..])
    }

    /// Says that the link is down, if it is time to. Otherwise returns when it will be.
    pub(super) fn show_banner(&mut self, tty: &Tty) -> io::Result<Option<Instant>> {
        let Some(far) = &mut self.far else { return Ok(None) };
        if far.banner_at.take_if(|at| self.output.is_empty() && *at <= Instant::now()).is_some() {
            tty.write(&far.banner(self.attach.seat.size))?;
        }
        Ok(far.banner_at)
    }
}
