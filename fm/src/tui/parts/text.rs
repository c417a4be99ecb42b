//! Fitting styled text into columns.

use fleet::text::printable_lines;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

pub type Lines = Vec<Line<'static>>;

/// Text from an agent or a file, made safe.
pub fn plain(text: &str, style: Style) -> Lines {
    printable_lines(text).map(|line| Line::from(Span::styled(line, style))).collect()
}

/// Breaks at spaces where it can, and loses no character. Rows after the first keep the line's indent.
pub fn wrap(line: &Line, width: u16) -> Lines {
    let (width, cells): (usize, Vec<_>) =
        (width.max(2).into(), line.styled_graphemes(Style::new()).collect());
    let indent = cells.iter().take_while(|it| it.symbol == " ").count();
    let indent = if indent > width / 2 { 0 } else { indent };
    let (mut rows, mut rest) = (Vec::new(), &cells[..]);
    while !rest.is_empty() || rows.is_empty() {
        let mut used = if rows.is_empty() { 0 } else { indent };
        let mut row = Line::from(" ".repeat(used));
        let fits = rest
            .iter()
            .take_while(|it| {
                used += it.symbol.width();
                used <= width
            })
            .count();
        let space = rest[..fits]
            .iter()
            .rposition(|it| it.symbol == " ")
            .filter(|&at| fits < rest.len() && at > fits / 3);
        let (taken, left) = rest.split_at(space.map_or(fits.max(1), |at| at + 1).min(rest.len()));
        for run in taken.chunk_by(|a, b| a.style == b.style) {
            row.push_span(Span::styled(run.iter().map(|it| it.symbol).collect::<String>(), run[0].style));
        }
        rows.push(row);
        rest = left;
    }
    rows
}

/// `text` with spaces after it, up to this width.
pub fn padded(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapping_fits_and_loses_nothing() {
        let mut rng = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let text: String = (0..rng.usize(..80)).map(|_| ['a', 'b', ' ', '日'][rng.usize(..4)]).collect();
            let (text, width) = (format!("x{text}"), rng.u16(2..30));
            let rows = wrap(&Line::from(&*text), width);
            assert!(rows.iter().all(|row| row.width() <= width.into()), "{text:?} {width}");
            assert_eq!(rows.iter().map(Line::to_string).collect::<String>(), text);
        }
    }
}
