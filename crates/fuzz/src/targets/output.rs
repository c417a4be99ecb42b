//! A program's output. Each part is a block of history, whose first two bytes are the terminal's size.

use terminal::{Crop, Drawing, Output, RESET, Size, Terminal, Transcriber};

use crate::input::Input;

/// How a longer string is passed on depends on where reads end.
const MAX_WHOLE_STRING: usize = 16 * 1024;

pub fn seeds() -> Vec<Vec<u8>> {
    let recordings: [&[u8]; 2] = [
        include_bytes!("../../../../fixtures/claude/fullscreen.raw"),
        include_bytes!("../../../../fixtures/claude/inline.raw"),
    ];
    recordings.iter().flat_map(|it| it.chunks(500).step_by(12)).map(|it| [b"7_", it].concat()).collect()
}

pub fn check(input: &Input) {
    let blocks: Vec<(Size, &[u8])> = input.parts().take(8).filter_map(block).collect();
    let Some(&(size, _)) = blocks.first() else { return };
    let all: Vec<u8> = blocks.iter().flat_map(|it| it.1).copied().collect();
    let is_short = all.len() <= MAX_WHOLE_STRING;
    // The pieces of a broken character may be drawn as one or as several. U+E0100 and above are the model's marks.
    let is_text = str::from_utf8(&all).is_ok_and(|it| !it.contains(|c| c >= '\u{e0100}'));
    let [(mut whole, mut out), (mut split, mut split_out)] =
        [(); 2].map(|()| (Terminal::new(size), Output::default()));
    let (mut transcriber, mut history) = (Transcriber::default(), String::new());
    for (size, bytes) in blocks {
        let checkpoint = whole.checkpoint();
        transcriber.start_block(&checkpoint, size, &mut history);
        transcriber.write(bytes, &mut history);
        transcriber.peek(&mut history);
        whole.resize(size);
        whole.write(bytes, &mut out);
        let mut recovered = Terminal::restore(&checkpoint, Vec::new());
        recovered.resize(size);
        recovered.replay(bytes);
        if is_text {
            assert_eq!(recovered.screen_text(), whole.screen_text());
        }
        split.resize(size);
        for read in input.reads(bytes) {
            split.write(read, &mut split_out);
            split.settle();
        }
    }
    transcriber.finish(&mut history);
    assert_no_controls(&history);
    assert_no_query(&out.shown);
    assert_no_query(&split_out.shown);
    if is_short {
        assert_eq!(spelled(&out.shown), spelled(&split_out.shown));
        assert_eq!((out.replies.len(), out.copied), (split_out.replies.len(), split_out.copied));
    }
    if is_short && is_text {
        assert_eq!((whole.picture(), out.replies), (split.picture(), split_out.replies));
    }
    check_looks(&mut whole);
    check_copies(&mut whole, is_text);
}

/// `0` is 2 rows, and a space is 2 columns.
fn block(part: &[u8]) -> Option<(Size, &[u8])> {
    let (&[rows, cols], bytes) = part.split_first_chunk()?;
    Some((Size::new(2 + u16::from(rows % 8), 2 + u16::from(cols % 32)), bytes))
}

fn spelled(bytes: &[u8]) -> String {
    bytes.escape_ascii().to_string()
}

/// What the board and `fm screen` get.
fn check_looks(terminal: &mut Terminal) {
    let (picture, view) = (terminal.picture(), terminal.view());
    for run in picture.rows.iter().flatten() {
        assert!(run.col < picture.size.cols() && !run.text.contains(char::is_control), "{run:?}");
    }
    assert!(picture.cursor.0 < picture.size.rows() && picture.cursor.1 < picture.size.cols());
    assert_no_controls(&[view.rows, view.undimmed].concat().concat());
    let mut cropped = Vec::new();
    Crop::new(Size::new(3, 5), terminal, &mut cropped).update(terminal, &mut cropped);
    assert_no_query(&cropped);
}

/// What a new server and a new client get.
fn check_copies(terminal: &mut Terminal, is_text: bool) {
    let mut restored = Terminal::restore(&terminal.checkpoint(), Vec::new());
    assert!(restored.statuses.reports().eq(terminal.statuses.reports()));

    let (mut client, drawing) = (Terminal::new(terminal.size()), terminal.draw(Drawing::First));
    assert_no_query(&drawing);
    client.replay(&drawing);
    if is_text {
        let text = terminal.screen_text();
        assert_eq!([&restored.screen_text(), &client.screen_text()], [&text; 2]);
    }
    client.replay(&[RESET, &terminal.modes().undo()].concat());
    assert_eq!(spelled(&client.modes().undo()), spelled(&terminal::Modes::default().undo()));
}

#[track_caller]
fn assert_no_controls(text: &str) {
    assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
}

/// By another parser than ours, which is Alacritty's.
#[track_caller]
fn assert_no_query(bytes: &[u8]) {
    let mut asked = Asked(false);
    vte::Parser::new().advance(&mut asked, bytes);
    let has_c1 = String::from_utf8_lossy(bytes).contains(|c| ('\u{80}'..='\u{9f}').contains(&c));
    assert!(!asked.0 && !has_c1, "a terminal may answer {}", spelled(bytes));
}

struct Asked(bool);

impl vte::Perform for Asked {
    fn execute(&mut self, byte: u8) {
        self.0 |= byte == 0x05;
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], _: bool, last: u8) {
        self.0 |= intermediates.is_empty() && last == b'Z';
    }

    fn csi_dispatch(&mut self, params: &vte::Params, intermediates: &[u8], _: bool, last: char) {
        self.0 |= match (intermediates, last) {
            (b"" | b">" | b"=", 'c')
            | (b"" | b"?", 'n')
            | (b"$" | b"?$", 'p')
            | (b"?", 'u')
            | (b">", 'q') => true,
            (b"", 't') => !matches!(params.iter().next(), Some([22 | 23, ..])),
            _ => false,
        };
    }

    fn hook(&mut self, _: &vte::Params, intermediates: &[u8], _: bool, last: char) {
        self.0 |= matches!((intermediates, last), (b"$" | b"+", 'q'));
    }

    fn osc_dispatch(&mut self, params: &[&[u8]], _: bool) {
        self.0 |=
            matches!(params, [b"4" | b"10" | b"11" | b"12" | b"52", rest @ ..] if rest.contains(&&b"?"[..]));
    }
}
