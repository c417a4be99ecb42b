//! A terminal's cells as an SVG. Each character has its own place, and lines and blocks are shapes, so that
//! the picture holds together in whichever font the reader has.

use anstyle::{Ansi256Color, RgbColor};
use anstyle_lossy::palette::Palette;
use testkit::{Cell, Color};

const WIDTH: usize = 9;
const HEIGHT: usize = 20;
const BASELINE: usize = 15;
const MARGIN: usize = 14;
const FONT: &str = "ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace";

const FOREGROUND: u32 = 0xd8dce3;
const BACKGROUND: u32 = 0x16181d;
const ANSI: [u32; 16] = [
    0x23262e, 0xf0717a, 0x8fce7b, 0xe8c272, 0x6cb2f5, 0xc792ea, 0x5fc8d3, 0xc5cad3, //
    0x6b7280, 0xff8f96, 0xa9e298, 0xf5d78e, 0x8fc7ff, 0xdab0f7, 0x85dde6, 0xffffff,
];

pub fn draw(rows: &[Vec<Cell>]) -> String {
    let width = rows.first().map_or(0, Vec::len) * WIDTH + 2 * MARGIN;
    let height = rows.len() * HEIGHT + 2 * MARGIN;
    let body: String = rows.iter().enumerate().map(|(at, cells)| row(cells, MARGIN + at * HEIGHT)).collect();
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"{FONT}\" font-size=\"15\">\n\
         <rect width=\"{width}\" height=\"{height}\" rx=\"8\" fill=\"#{BACKGROUND:06x}\"/>\n{body}</svg>\n"
    )
}

#[derive(PartialEq)]
struct Look {
    ink: u32,
    paper: u32,
    attributes: String,
}

fn row(cells: &[Cell], y: usize) -> String {
    let placed: Vec<_> =
        cells.iter().enumerate().map(|(at, it)| (MARGIN + at * WIDTH, it, look(it))).collect();
    let (mut back, mut front) = (String::new(), String::new());
    for run in placed.chunk_by(|a, b| a.2 == b.2) {
        let (left, _, Look { ink, paper, attributes }) = &run[0];
        if *paper != BACKGROUND {
            back += &fill(&format!("M{left} {y}{}", rectangle(run.len() * WIDTH, HEIGHT)), *paper);
        }
        let (mut lines, mut blocks, mut text, mut places) = <(String, String, String, Vec<_>)>::default();
        for (x, cell, _) in run {
            if let Some(path) = line(&cell.text) {
                lines += &format!("M{x}.5 {y}.5{path}");
            } else if let Some(path) = block(&cell.text) {
                blocks += &format!("M{x} {y}{path}");
            } else if !cell.text.trim().is_empty() {
                text += &cell.text;
                places.extend(cell.text.encode_utf16().map(|_| x.to_string()));
            }
        }
        if !lines.is_empty() {
            front += &format!(
                "<path d=\"{lines}\" fill=\"none\" stroke=\"#{ink:06x}\" stroke-linecap=\"square\"/>"
            );
        }
        if !blocks.is_empty() {
            front += &fill(&blocks, *ink);
        }
        if !text.is_empty() {
            let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
            let (x, y) = (places.join(" "), y + BASELINE);
            front += &format!("<text x=\"{x}\" y=\"{y}\" fill=\"#{ink:06x}\"{attributes}>{text}</text>");
        }
    }
    back + &front + "\n"
}

fn fill(path: &str, colour: u32) -> String {
    format!("<path d=\"{path}\" fill=\"#{colour:06x}\" shape-rendering=\"crispEdges\"/>")
}

fn rectangle(width: usize, height: usize) -> String {
    format!("h{width}v{height}h-{width}z")
}

/// A box-drawing character's strokes, from the corner of its cell.
fn line(text: &str) -> Option<&'static str> {
    Some(match text {
        "─" => "m0 10h8",
        "╌" => "m0 10h2m3 0h1",
        "│" => "m4 0v19",
        "┌" => "m8 10h-4v9",
        "┐" => "m0 10h4v9",
        "└" => "m4 0v10h4",
        "⎿" => "m2 3v12h6",
        "┘" => "m4 0v10h-4",
        "╭" => "m8 10q-4 0-4 4v5",
        "╮" => "m0 10q4 0 4 4v5",
        "╰" => "m4 0v6q0 4 4 4",
        "╯" => "m4 0v6q0 4-4 4",
        "├" => "m4 0v19m0-9h4",
        "┤" => "m4 0v19m0-9h-4",
        "┬" => "m0 10h8m-4 0v9",
        "┴" => "m0 10h8m-4 0v-10",
        "┼" => "m0 10h8m-4-10v19",
        _ => return None,
    })
}

/// A block element's outline, from the corner of its cell.
fn block(text: &str) -> Option<&'static str> {
    Some(match text {
        "█" => "h9v20h-9z",
        "▌" => "h4v20h-4z",
        "▎" => "h2v20h-2z",
        "▐" => "m4 0h5v20h-5z",
        "▀" => "h9v10h-9z",
        "▄" => "m0 10h9v10h-9z",
        "▘" => "h4v10h-4z",
        "▝" => "m4 0h5v10h-5z",
        "▛" => "h9v10h-5v10h-4z",
        "▜" => "h9v20h-5v-10h-4z",
        _ => return None,
    })
}

fn look(cell: &Cell) -> Look {
    let (mut ink, mut paper) = (rgb(cell.foreground, FOREGROUND), rgb(cell.background, BACKGROUND));
    if cell.inverse {
        (ink, paper) = (paper, ink);
    }
    if cell.dim {
        let halfway = |a: u32, b: u32| (a >> 1 & 0x7f7f7f) + (b >> 1 & 0x7f7f7f);
        let half = halfway(ink, paper);
        ink = halfway(half, halfway(half, ink));
    }
    let attributes = [
        (cell.bold, " font-weight=\"bold\""),
        (cell.italic, " font-style=\"italic\""),
        (cell.underline, " text-decoration=\"underline\""),
    ];
    Look { ink, paper, attributes: attributes.iter().filter(|it| it.0).map(|it| it.1).collect() }
}

fn rgb(colour: Color, default: u32) -> u32 {
    let RgbColor(red, green, blue) = match colour {
        Color::Default => return default,
        Color::Idx(index @ ..16) => return ANSI[usize::from(index)],
        Color::Idx(index) => anstyle_lossy::xterm_to_rgb(Ansi256Color(index), Palette::default()),
        Color::Rgb(red, green, blue) => RgbColor(red, green, blue),
    };
    u32::from_be_bytes([0, red, green, blue])
}

#[cfg(test)]
mod tests {
    use testkit::{Screen, Size};

    #[test]
    fn text_is_escaped_and_keeps_its_columns_and_colour() {
        let mut screen = Screen::new(Size { rows: 1, cols: 8 });
        screen.feed("\x1b[31m<a│ &".as_bytes());
        let svg = super::draw(&screen.appearance().cells);
        assert!(svg.contains(r##"<text x="14 23 50" y="29" fill="#f0717a">&lt;a&amp;</text>"##), "{svg}");
        assert!(svg.contains("M32.5 14.5m4 0v19"), "{svg}");
    }
}
