//! The bytes that turn one frame into the next, in what the terminal can show. ratatui's own backend writes even
//! the first 16 colours in the 256-colour form, and something for a frame with no change.

use std::fmt::Write;

use anstyle::{Ansi256Color, AnsiColor, Effects, RgbColor};
use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};
use unicode_width::UnicodeWidthStr;

use crate::tui::app::Frame;

/// What stands for the board's signs, and Claude Code's, in ASCII.
const ASCII: [(&str, char); 14] = [
    ("─━╌▔−–—", '-'),
    ("│┃▏▕", '|'),
    ("┌┐└┘├┤┬┴┼╭╮╰╯", '+'),
    ("▸❯→›", '>'),
    ("←", '<'),
    ("●•◆✻✢✳✶✽", '*'),
    ("○◌◇", 'o'),
    ("✓✔", '+'),
    ("✗×", 'x'),
    ("·…", '.'),
    ("↑", '^'),
    ("↓", 'v'),
    ("█▇▆▅▄▃▂▁", '#'),
    ("⏎⎿", '\\'),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    None,
    Sixteen,
    Indexed,
    Rgb,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Abilities {
    pub depth: Depth,
    pub is_ascii: bool,
}

impl Abilities {
    pub fn of(variable: impl Fn(&str) -> Option<String>, wants_ascii: bool) -> Abilities {
        let term = variable("TERM").unwrap_or_default();
        let depth = match variable("COLORTERM").as_deref() {
            _ if variable("NO_COLOR").is_some() || term == "dumb" || term.starts_with("vt") => Depth::None,
            Some("truecolor" | "24bit") => Depth::Rgb,
            _ if ["kitty", "ghostty", "alacritty", "wezterm", "foot", "direct"]
                .iter()
                .any(|it| term.contains(it)) =>
            {
                Depth::Rgb
            }
            _ if term.contains("256") => Depth::Indexed,
            _ => Depth::Sixteen,
        };
        // With no locale at all, as in many containers, the terminal is still most likely UTF-8.
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(variable);
        Abilities {
            depth,
            is_ascii: wants_ascii || locale.is_some_and(|it| !it.to_lowercase().contains("utf")),
        }
    }

    fn colour(self, colour: Color) -> Option<anstyle::Color> {
        let colour: anstyle::Color = match colour {
            Color::Indexed(index) => {
                Ansi256Color(index).into_ansi().map_or(Ansi256Color(index).into(), Into::into)
            }
            Color::Rgb(r, g, b) => RgbColor(r, g, b).into(),
            Color::Red => AnsiColor::Red.into(),
            Color::Green => AnsiColor::Green.into(),
            Color::Yellow => AnsiColor::Yellow.into(),
            Color::Blue => AnsiColor::Blue.into(),
            Color::Magenta => AnsiColor::Magenta.into(),
            Color::Cyan => AnsiColor::Cyan.into(),
            // The board uses no black, white or grey: each is unreadable on some background.
            _ => return None,
        };
        match (self.depth, colour) {
            (Depth::None, _) => None,
            (Depth::Sixteen, _) => Some(anstyle_lossy::color_to_ansi(colour, Default::default()).into()),
            (Depth::Indexed, anstyle::Color::Rgb(rgb)) => Some(anstyle_lossy::rgb_to_xterm(rgb).into()),
            _ => Some(colour),
        }
    }

    fn style(self, cell: &Cell) -> anstyle::Style {
        let pairs = [
            (Modifier::BOLD, Effects::BOLD),
            (Modifier::DIM, Effects::DIMMED),
            (Modifier::ITALIC, Effects::ITALIC),
            (Modifier::UNDERLINED, Effects::UNDERLINE),
            (Modifier::REVERSED, Effects::INVERT),
            (Modifier::CROSSED_OUT, Effects::STRIKETHROUGH),
        ];
        let effects = pairs
            .iter()
            .filter(|(it, _)| cell.modifier.contains(*it))
            .fold(Effects::new(), |all, it| all | it.1);
        anstyle::Style::new().fg_color(self.colour(cell.fg)).bg_color(self.colour(cell.bg)).effects(effects)
    }

    fn write(self, text: &str, out: &mut String) {
        if !self.is_ascii || text.is_ascii() {
            return out.push_str(text);
        }
        let stand_in = ASCII.iter().find(|(signs, _)| signs.contains(text)).map(|(_, it)| *it);
        out.extend(std::iter::repeat_n(
            stand_in.unwrap_or(if text.trim().is_empty() { ' ' } else { '?' }),
            text.width(),
        ));
    }
}

pub fn paint(
    old: Option<(&Buffer, &Frame)>,
    (buffer, frame): (&Buffer, &Frame),
    abilities: Abilities,
) -> String {
    let old = old.filter(|(old, _)| old.area == buffer.area);
    let blank = old.is_none().then(|| Buffer::empty(buffer.area));
    let mut out = String::from(if old.is_none() { "\x1b[m\x1b[2J" } else { "" });
    let (mut at, mut pen) = (None, anstyle::Style::new());
    for (x, y, cell) in
        old.map(|it| it.0).or(blank.as_ref()).into_iter().flat_map(|old| old.diff_iter(buffer))
    {
        if at != Some((x, y)) {
            let _ = write!(out, "\x1b[{};{}H", y + 1, x + 1);
        }
        let style = abilities.style(cell);
        if style != pen {
            let _ = write!(out, "{pen:#}{style}");
        }
        abilities.write(cell.symbol(), &mut out);
        // Terminals differ on the width of wide characters.
        (at, pen) = ((cell.symbol().width() == 1).then_some((x + 1, y)), style);
    }
    if old.is_none_or(|(_, old)| old.title != frame.title) {
        out += "\x1b]2;";
        frame.title.chars().for_each(|c| abilities.write(c.encode_utf8(&mut [0; 4]), &mut out));
        out += "\x07";
    }
    if out.is_empty() && old.is_some_and(|(_, old)| old.cursor == frame.cursor) {
        return out;
    }
    let cursor =
        frame.cursor.map(|at| format!("\x1b[{};{}H\x1b[?25h", at.y + 1, at.x + 1)).unwrap_or_default();
    format!("\x1b[?2026h\x1b[?25l{out}{pen:#}{cursor}\x1b[?2026l")
}

#[cfg(test)]
mod tests {
    use ratatui::style::Stylize;

    use super::*;

    fn painted(variables: &[(&str, &str)]) -> String {
        let variable = |name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
        let buffer = Buffer::with_lines([ratatui::text::Line::from(vec![
            "✓".green(),
            "日".fg(Color::Rgb(255, 0, 0)),
        ])]);
        let (frame, abilities) = (Frame::default(), Abilities::of(variable, false));
        assert_eq!(paint(Some((&buffer, &frame)), (&buffer, &frame), abilities), "");
        paint(None, (&buffer, &frame), abilities)
    }

    #[test]
    fn a_terminal_gets_only_what_it_can_show_and_nothing_when_nothing_changes() {
        assert!(painted(&[("COLORTERM", "truecolor")]).contains("\x1b[32m✓\x1b[0m\x1b[38;2;255;0;0m日"));
        assert!(painted(&[("TERM", "xterm-256color")]).contains("\x1b[38;5;196m日"));
        assert!(!painted(&[("TERM", "linux")]).contains("38;"));
        assert!(painted(&[("NO_COLOR", "1"), ("LANG", "C")]).contains("\x1b[1;1H+??"));
    }
}
