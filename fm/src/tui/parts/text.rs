//! Fitting styled text into columns.

use fleet::text::printable_lines;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

pub type Lines = Vec<Line<'static>>;

/// Marks where in a line its later rows start, as after a table's first columns.
pub const HANG: Span = Span { content: std::borrow::Cow::Borrowed(""), style: Style::new().hidden() };

/// The fewest columns that are worth filling to the right of [`HANG`].
const LEAST_BESIDE: usize = 24;

/// Text from an agent or a file, made safe.
pub fn plain(text: &str, style: Style) -> Lines {
    printable_lines(text).map(|line| Line::from(Span::styled(line, style))).collect()
}

/// Breaks at spaces where it can, and loses no character. Rows after the first start under [`HANG`], or else
/// keep the line's indent.
pub fn wrap(line: &Line, width: u16) -> Lines {
    let (width, cells): (usize, Vec<_>) =
        (width.max(2).into(), line.styled_graphemes(Style::new()).collect());
    let indent = match line.spans.iter().position(|it| *it == HANG).map(|at| line.spans.split_at(at)) {
        Some((lead, rest)) => {
            let indent: usize = lead.iter().map(Span::width).sum();
            // Too little is left beside the first columns, so the rest goes under them.
            if indent > 4 && indent + LEAST_BESIDE > width && line.width() > width {
                let part = |spans| wrap(&Line { spans, style: line.style, alignment: None }, width as u16);
                let mut rows = part(lead.to_vec());
                rows.retain(|row| !row.to_string().trim().is_empty());
                return [rows, part([&["  ".into()], &rest[1..]].concat())].concat();
            }
            indent
        }
        None => Some(cells.iter().take_while(|it| it.symbol == " ").count())
            .filter(|&it| it <= width / 2)
            .unwrap_or(0),
    };
    let indent = indent.min(width - 2);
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
        let least = (fits / 3).max(if rows.is_empty() { indent } else { 0 });
        let space = rest[..fits]
            .iter()
            .rposition(|it| it.symbol == " ")
            .filter(|&at| fits < rest.len() && at > least);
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
    fn later_rows_start_under_the_mark_or_under_it_all() {
        let line = Line::from(vec!["12:00  ".into(), HANG, "one two three four five six".into()]);
        let rows = |width| wrap(&line, width).iter().map(Line::to_string).collect::<Vec<_>>();
        assert_eq!(rows(32), ["12:00  one two three four five ", "       six"]);
        assert_eq!(rows(30), ["12:00  ", "  one two three four five six"]);
    }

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
