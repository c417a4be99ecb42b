//! Queries are answered here, once, and never reach a client's terminal. The answers describe one
//! fixed terminal whose features are harmless on a real one that lacks them.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::Terminal;
use crate::modes::ORIGIN;
use crate::token::{Csi, Token, osc_parts};

const PRIMARY_ATTRIBUTES: &str = "\x1b[?62;22c";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    Text(String),
    /// To OSC 10, 11 or 12, ended the way that the query was.
    Colour {
        number: u16,
        bell: bool,
    },
    /// Whether the theme is dark or light.
    Theme,
}

impl Reply {
    pub fn needs_palette(&self) -> bool {
        !matches!(self, Reply::Text(_))
    }

    pub fn encode(self, palette: &Palette) -> String {
        match self {
            Reply::Text(text) => text,
            Reply::Colour { number, bell } => {
                let [r, g, b] = if number == 11 { palette.background } else { palette.foreground };
                format!("\x1b]{number};rgb:{r:04x}/{g:04x}/{b:04x}{}", if bell { "\x07" } else { "\x1b\\" })
            }
            Reply::Theme => {
                let [r, g, b] = palette.background.map(u32::from);
                let light = (2 * r + 7 * g + b) / 10 > 0x8000;
                format!("\x1b[?997;{}n", 1 + u8::from(light))
            }
        }
    }
}

/// A terminal's default colours, 16 bits a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Palette {
    pub foreground: [u16; 3],
    pub background: [u16; 3],
}

impl Default for Palette {
    fn default() -> Palette {
        Palette { foreground: [0xffff; 3], background: [0; 3] }
    }
}

/// Whether a terminal may answer this string.
pub(crate) fn asks(kind: u8, body: &[u8]) -> bool {
    // Titles, links and notifications may hold anything.
    if kind == b']' && matches!(body, [b'0'..=b'2' | b'7'..=b'9', b';', ..] | [b'7', b'7', b'7', b';', ..]) {
        return false;
    }
    // Terminals pass over these.
    let mut body = Cow::from(body);
    if body.iter().fold(false, |found, it| found | it.is_ascii_control()) {
        body.to_mut().retain(|it| !it.is_ascii_control());
    }
    match (kind, osc_parts(&body)) {
        // kitty's clipboard.
        (b']', (5522, rest)) if memchr::memmem::find(rest, b"type=read").is_some() => true,
        (b']', (1337, rest)) if rest.starts_with(b"Report") || rest.starts_with(b"Request") => true,
        (b']', _) => memchr::memchr_iter(b'?', &body).any(|at| matches!(body[..at], [.., b';' | b'='])),
        (b'P', _) => {
            matches!(body.iter().find(|it| it.is_ascii() && !(b'0'..=b'?').contains(it)), Some(b'$' | b'+'))
        }
        (b'_', _) => body
            .strip_prefix(b"G")
            .is_some_and(|keys| keys.split(|&b| b == b',' || b == b';').any(|key| key == b"a=q")),
        _ => false,
    }
}

impl Terminal {
    /// Whether `token` is a query, may be taken for one, or is meant for deckd alone. If so, its answer, if it has one, is added to `replies`.
    pub(crate) fn answer(&mut self, token: Token, raw: &[u8], replies: &mut Vec<Reply>) -> bool {
        let text = |text: &str| Some(Reply::Text(text.to_owned()));
        let reply = match token {
            Token::Csi(csi) => match (csi.private, csi.intermediate, csi.last) {
                (0, 0, b'c') => text(PRIMARY_ATTRIBUTES),
                (b'>', 0, b'c') => text("\x1b[>1;10;0c"),
                (b'>', 0, b'q') => text(concat!("\x1bP>|fm ", env!("CARGO_PKG_VERSION"), "\x1b\\")),
                (b'?', 0, b'u') => text(&format!("\x1b[?{}u", self.modes.keyboard_flags())),
                (b'?', 0, b'm') if csi.number(0) == 4 => {
                    text(&format!("\x1b[>4;{}m", self.modes.modify_other_keys))
                }
                (0 | b'?', 0, b'n') => self.status_report(csi),
                (0 | b'?', b'$', b'p') => text(&self.mode_report(csi)),
                (0, 0, b't') => match csi.number(0) {
                    18 => text(&format!("\x1b[8;{};{}t", self.size.rows(), self.size.cols())),
                    // The title stack. The rest report on, move or resize the person's window.
                    22 | 23 => return false,
                    _ => None,
                },
                (b'=', 0, b'c')
                | (b'?', 0, b'S' | b'm' | b'g')
                | (0, b'#', b'R' | b'|')
                | (0, b'"', b'v')
                | (0, b'&', b'u')
                | (0, b'\'', b'|')
                | (0, 0, b'x')
                | (0, b'$', b'w' | b'u')
                | (0, b'*', b'y') => None,
                _ => return false,
            },
            Token::Esc { intermediate: None, last: b'Z' } => text(PRIMARY_ATTRIBUTES),
            Token::Str { kind: b']', body } => match osc_parts(body) {
                (number @ 10..=12, b"?") => Some(Reply::Colour { number, bell: raw.ends_with(b"\x07") }),
                (7501, b"?") => text("\x1b]7501;?\x1b\\").filter(|_| !self.statuses.is_declined),
                (7501, report) => {
                    self.statuses.add(report);
                    None
                }
                _ if asks(b']', body) => None,
                _ => return false,
            },
            Token::Str { kind: b'P', body: [b'$', b'q', ..] } => text("\x1bP0$r\x1b\\"),
            Token::Str { kind: b'P', body: [b'+', b'q', ..] } => text("\x1bP0+r\x1b\\"),
            Token::Str { kind, body } if asks(kind, body) => None,
            Token::Broken => None,
            _ => return false,
        };
        replies.extend(reply);
        true
    }

    fn status_report(&mut self, csi: Csi) -> Option<Reply> {
        let private = if csi.private == b'?' { "?" } else { "" };
        match csi.number(0) {
            5 => Some(Reply::Text("\x1b[0n".to_owned())),
            6 => {
                self.cursor_was_reported = true;
                let (row, col) = self.cursor();
                let top = self.modes.region.filter(|_| self.modes.is_on(ORIGIN)).map_or(0, |(top, _)| top);
                Some(Reply::Text(format!("\x1b[{private}{};{}R", row.saturating_sub(top) + 1, col + 1)))
            }
            996 => Some(Reply::Theme),
            _ => None,
        }
    }

    fn mode_report(&self, csi: Csi) -> String {
        let (private, mode) = (if csi.private == b'?' { "?" } else { "" }, csi.number(0));
        let on = match (private, mode) {
            ("", 4) => Some(self.modes.insert),
            // A program would wait for pixel positions or size reports that not every terminal sends.
            ("", _) | (_, 1016 | 2048) => None,
            (_, 2026) => Some(false),
            (_, 47 | 1047 | 1049) => Some(self.modes.alternate_screen),
            _ => self.modes.private(mode),
        };
        format!("\x1b[{private}{mode};{}$y", on.map_or(0, |on| 2 - u8::from(on)))
    }
}
