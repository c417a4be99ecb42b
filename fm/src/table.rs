//! Columns of text, for listings.

use std::io;
use std::path::Path;

pub use fleet::text::dollars;
use fleet::text::printable;
use jiff::Timestamp;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Prints a listing, cut to the width of the terminal if that is where it goes.
pub fn print<const N: usize>(
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> io::Result<()> {
    let width = crate::attach::terminal_size()
        .filter(|_| crate::remote::prints_to_terminal())
        .map(|size| size.cols().into());
    crate::failure::print(render([header.map(String::from)].into_iter().chain(rows), width))
}

/// As [`print`], without the column `HOST` unless there are hosts.
pub fn print_by_host<const N: usize>(
    has_hosts: bool,
    header: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> io::Result<()> {
    /// An empty last column takes no room.
    fn without<T: Default, const N: usize>(mut row: [T; N], column: Option<usize>) -> [T; N] {
        if let Some(column) = column {
            row[column] = T::default();
            row[column..].rotate_left(1);
        }
        row
    }
    let hidden = header.iter().position(|it| *it == "HOST" && !has_hosts);
    print(without(header, hidden), rows.into_iter().map(|row| without(row, hidden)))
}

/// Prints a listing as one JSON array.
pub fn print_json(rows: impl IntoIterator<Item = impl serde::Serialize>) -> io::Result<()> {
    crate::json::print(&Vec::from_iter(rows))
}

pub fn age(since: Timestamp, now: Timestamp) -> String {
    match now.duration_since(since).as_secs().max(0) {
        seconds @ ..60 => format!("{seconds}s"),
        seconds @ ..3600 => format!("{}m", seconds / 60),
        seconds @ ..172_800 => format!("{}h", seconds / 3600),
        seconds => format!("{}d", seconds / 86_400),
    }
}

/// A folder's path, with `~` for the home folder.
pub fn folder(path: &str, home: Option<&Path>) -> String {
    match home.and_then(|home| Path::new(path).strip_prefix(home).ok()) {
        Some(inside) => format!("~/{}", inside.display()).trim_end_matches('/').to_owned(),
        None => path.to_owned(),
    }
}

/// Aligns the rows. With a `width`, longer lines are cut to it.
pub fn render<const N: usize>(rows: impl IntoIterator<Item = [String; N]>, width: Option<usize>) -> String {
    let measured = |cell: String| {
        let cell = printable(&cell);
        (cell.width(), cell)
    };
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(measured)).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].0).max().unwrap_or(0));
    let (mut text, mut line) = (String::new(), String::new());
    for row in &rows {
        line.clear();
        for ((used, cell), width) in row.iter().zip(widths) {
            line.push_str(cell);
            line.extend(std::iter::repeat_n(' ', width + 2 - used));
        }
        let line = line.trim_end();
        match width.filter(|&width| line.width() > width) {
            Some(width) => {
                let mut used = 0;
                text.extend(line.chars().take_while(|c| {
                    used += c.width().unwrap_or(0);
                    used < width
                }));
                text.push('…');
            }
            None => text.push_str(line),
        }
        text.push('\n');
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn columns_align_by_width_and_text_stays_text() {
        let rows = [["日本", "a\x1b"], ["x", "longer than fits"]].map(|row| row.map(String::from));
        assert_eq!(super::render(rows, Some(14)), "日本  a\\u{1b}\nx     longer …\n");
    }
}
