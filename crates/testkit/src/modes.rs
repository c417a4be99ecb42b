//! Terminal modes, including those that vt100 leaves to its callbacks.

use std::collections::BTreeSet;

use vt100::{CursorStyle, MouseProtocolEncoding, MouseProtocolMode};

/// The switches that a program can leave set in a terminal. The default is a fresh terminal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Modes {
    pub alternate_screen: bool,
    pub hidden_cursor: bool,
    pub cursor_style: CursorStyle,
    pub application_cursor: bool,
    pub application_keypad: bool,
    pub bracketed_paste: bool,
    pub mouse: MouseProtocolMode,
    pub mouse_encoding: MouseProtocolEncoding,
    pub focus_reports: bool,
    pub theme_reports: bool,
    pub synchronized_output: bool,
    pub no_autowrap: bool,
    pub insert: bool,
    /// The kitty keyboard flags of the screen in use.
    pub kitty_keys: u16,
    /// xterm's modifyOtherKeys level.
    pub modify_other_keys: u16,
}

/// Follows the sequences that vt100 passes on.
#[derive(Default)]
pub(crate) struct ModeTracker {
    /// The last word on each DEC private mode is in one of these two.
    set: BTreeSet<u16>,
    reset: BTreeSet<u16>,
    insert: bool,
    /// The primary and alternate screens each have a stack.
    kitty_keys: [Vec<u16>; 2],
    modify_other_keys: u16,
}

impl ModeTracker {
    pub(crate) fn csi(&mut self, screen: &vt100::Screen, prefix: Option<u8>, params: &[u16], action: char) {
        let param = |index: usize| params.get(index).copied().unwrap_or(0);
        let kitty_keys = &mut self.kitty_keys[usize::from(screen.alternate_screen())];
        match (prefix, action) {
            (Some(b'?'), 'h') => {
                self.set.extend(params);
                self.reset.retain(|mode| !params.contains(mode));
            }
            (Some(b'?'), 'l') => {
                self.reset.extend(params);
                self.set.retain(|mode| !params.contains(mode));
            }
            (None, 'h' | 'l') if params.contains(&4) => self.insert = action == 'h',
            (Some(b'>'), 'u') => kitty_keys.push(param(0)),
            (Some(b'<'), 'u') => kitty_keys.truncate(kitty_keys.len().saturating_sub(param(0).max(1).into())),
            (Some(b'='), 'u') => {
                let old = kitty_keys.pop().unwrap_or(0);
                kitty_keys.push(match param(1) {
                    2 => old | param(0),
                    3 => old & !param(0),
                    _ => param(0),
                });
            }
            (Some(b'>'), 'm') if param(0) == 4 => self.modify_other_keys = param(1),
            _ => {}
        }
    }

    pub(crate) fn modes(&self, screen: &vt100::Screen) -> Modes {
        Modes {
            alternate_screen: screen.alternate_screen(),
            hidden_cursor: screen.hide_cursor(),
            cursor_style: screen.cursor_style(),
            application_cursor: screen.application_cursor(),
            application_keypad: screen.application_keypad(),
            bracketed_paste: screen.bracketed_paste(),
            mouse: screen.mouse_protocol_mode(),
            mouse_encoding: screen.mouse_protocol_encoding(),
            focus_reports: self.set.contains(&1004),
            theme_reports: self.set.contains(&2031),
            synchronized_output: self.set.contains(&2026),
            no_autowrap: self.reset.contains(&7),
            insert: self.insert,
            kitty_keys: self.kitty_keys[usize::from(screen.alternate_screen())].last().copied().unwrap_or(0),
            modify_other_keys: self.modify_other_keys,
        }
    }
}
