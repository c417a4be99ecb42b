//! Bytes on their way to a session's program: keys, and replies to its queries.

use std::collections::VecDeque;
use std::rc::{Rc, Weak};
use std::time::Duration;

use protocol::watch::{Typist, Who};
use terminal::{Key, Palette, Reply};
use tokio::time::Instant;

use super::Live;
use crate::server::wire::{Wire, writable, write_some};

/// What may wait for a program that is not reading. Beyond it, input is refused.
const MAX_QUEUED: usize = 16 << 20;
/// A program that asks without ever reading gets no more replies than this.
const MAX_QUEUED_REPLIES: usize = 64 * 1024;
/// How long a question about colours waits for a client's terminal to tell its own.
const PROBE_PATIENCE: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Input {
    queue: VecDeque<u8>,
    /// Whether a task is waiting to write the queue.
    is_draining: bool,
    /// Replies go in order, so one that waits for colours holds up those behind it.
    replies: Vec<Reply>,
    probing_until: Option<Instant>,
    /// When a person, or a script of theirs, last typed.
    pub typed_at: Option<Instant>,
    /// When the program was last sent anything.
    pub sent_at: Option<Instant>,
    pub typists: Vec<Typist>,
    pub shielded_until: Option<Instant>,
    pub held: Option<super::answer::Held>,
    /// The client that last typed Ctrl-Z, and when.
    pub suspend_key: Option<(Weak<Wire>, Instant)>,
}

impl Input {
    pub fn add_replies(&mut self, replies: impl Iterator<Item = Reply>) {
        self.replies.extend(replies.take(MAX_QUEUED_REPLIES.saturating_sub(self.replies.len())));
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.probing_until.filter(|_| !self.replies.is_empty())
    }
}

impl Live {
    pub(super) fn note_typist(&self, Input { typists, .. }: &mut Input, who: Who) {
        typists.retain(|it| it.who != who);
        typists.insert(0, Typist { who, at: jiff::Timestamp::now() });
        typists.truncate(2);
        // The program may echo nothing.
        self.progress.send_modify(|_| {});
    }

    /// Types keys by their names, and other words as they are. Returns whether they were taken.
    pub fn type_keys(self: &Rc<Self>, words: &[String], literal: bool) -> bool {
        let state = &mut *self.state.borrow_mut();
        let mut bytes = Vec::new();
        for word in words {
            match Key::named(word).filter(|_| !literal) {
                Some(key) => key.encode(state.terminal.modes(), &mut bytes),
                None => bytes.extend_from_slice(word.as_bytes()),
            }
        }
        self.note_typist(&mut state.input, Who::Script);
        self.before_typing(&mut state.input, &bytes, Weak::new());
        self.send(&mut state.input, &bytes)
    }

    pub fn probing(&self) {
        self.state.borrow_mut().input.probing_until = Some(Instant::now() + PROBE_PATIENCE);
    }

    pub fn probed(self: &Rc<Self>, palette: Option<Palette>) {
        self.shared.palette.update(|old| palette.unwrap_or(old));
        let input = &mut self.state.borrow_mut().input;
        input.probing_until = None;
        self.send_replies(input);
    }

    pub(super) fn send_replies(self: &Rc<Self>, input: &mut Input) {
        if input.probing_until.is_some_and(|until| Instant::now() < until)
            && input.replies.iter().any(Reply::needs_palette)
        {
            return;
        }
        let palette = self.shared.palette.get();
        let text: String =
            std::mem::take(&mut input.replies).into_iter().map(|reply| reply.encode(&palette)).collect();
        if !text.is_empty() && input.queue.len() < MAX_QUEUED_REPLIES {
            self.send(input, text.as_bytes());
        }
    }

    /// Returns whether the bytes were taken.
    pub(super) fn send(self: &Rc<Self>, input: &mut Input, mut bytes: &[u8]) -> bool {
        if self.has_ended() || input.queue.len() + bytes.len() > MAX_QUEUED {
            return false;
        }
        input.sent_at = Some(Instant::now());
        if !input.is_draining {
            bytes = &bytes[write_some(&self.pty.master, bytes).unwrap_or(bytes.len())..];
        }
        input.queue.extend(bytes);
        if !input.queue.is_empty() && !std::mem::replace(&mut input.is_draining, true) {
            tokio::task::spawn_local(self.clone().drain_input());
        }
        true
    }

    /// Sends the bytes, and keeps whatever follows back for this long.
    pub(super) fn send_apart(self: &Rc<Self>, bytes: &[u8], time: Duration) {
        let input = &mut self.state.borrow_mut().input;
        if self.send(input, bytes) && !std::mem::replace(&mut input.is_draining, true) {
            let live = self.clone();
            tokio::task::spawn_local(async move {
                tokio::time::sleep(time).await;
                live.drain_input().await
            });
        }
    }

    async fn drain_input(self: Rc<Self>) {
        let mut progress = self.watch();
        loop {
            tokio::select! {
                () = writable(&self.pty.master) => {}
                _ = progress.wait_for(Option::is_some) => return,
            }
            let input = &mut self.state.borrow_mut().input;
            let written =
                write_some(&self.pty.master, input.queue.as_slices().0).unwrap_or(input.queue.len());
            input.queue.drain(..written);
            if input.queue.is_empty() {
                (input.queue, input.is_draining) = (VecDeque::new(), false);
                return;
            }
        }
    }
}
