//! Columns of text, for listings.

use fleet::text::printable;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Aligns the rows. With a `width`, longer lines are cut to it.
pub fn render<const N: usize>(rows: impl IntoIterator<Item = [String; N]>, width: Option<usize>) -> String {
    let rows: Vec<[String; N]> = rows.into_iter().map(|row| row.map(|cell| printable(&cell))).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    let mut text = String::new();
    for row in &rows {
        let line: String = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell}{:1$}", "", width + 2 - cell.width()))
            .collect();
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
