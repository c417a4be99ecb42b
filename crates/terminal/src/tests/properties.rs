use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::state;
use crate::grid::Keep;
use crate::{Drawing, Modes, Output, RESET, Size, Terminal, Transcriber};

const TEXT: &[&str] =
    &["a", "hello ", "0123456789abcdefghij", " ", "日本", "é", "e\u{301}", "⚠️", "👍", "\t", "\x08", "\r"];
const PENS: &[&str] = &[
    "\x1b[m",
    "\x1b[0;1m",
    "\x1b[31m",
    "\x1b[39m",
    "\x1b[44m",
    "\x1b[49m",
    "\x1b[2m",
    "\x1b[22m",
    "\x1b[7m",
    "\x1b[4;38;5;9m",
    "\x1b[48;2;1;2;3m",
    "\x1b[38:2::4:5:6m",
    "\x1b[9m",
    "\x1b[29m",
    "\x1b[58;5;31m",
    "\x1b[K",
    "\x1b[1K",
    "\x1b]8;;https://example.com\x07",
    "\x1b]8;;\x1b\\",
];
const COMMANDS: &[&str] = &[
    "\r\n",
    "\n",
    "\x1b7",
    "\x1b8",
    "\x1b[s",
    "\x1b[u",
    "\x1bM",
    "\x1bD",
    "\x1bE",
    "\x1bc",
    "\x1b[!p",
    "\x1b(0",
    "\x1b(B",
    "\x1b)0",
    "\x0e",
    "\x0f",
    "\x1b=",
    "\x1b[4h",
    "\x1b[4l",
    "\x1b[r",
    "\x1b[>5u",
    "\x1b[<u",
    "\x1b[=3u",
    "\x1b[>4;2m",
    "\x1b[5 q",
    "\x1b]0;a;title\x07",
    "\x1b[22;0t",
    "\x1b[c",
    "\x1b[6n",
    "\x1b[1;\x18",
];

fn config() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        max_global_rejects: u32::MAX,
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn size() -> impl Strategy<Value = Size> {
    (2..9u16, 2..24u16).prop_map(Size::from)
}

fn piece() -> impl Strategy<Value = String> {
    let modes = select(&[1, 7, 25, 47, 1000, 1003, 1006, 1048, 1049, 2004][..]);
    prop_oneof![
        6 => select(TEXT).prop_map(String::from),
        3 => select(PENS).prop_map(String::from),
        3 => select(COMMANDS).prop_map(String::from),
        2 => (0..12, select(&b"@ABCDEFGIJLMPSTXZbd"[..])).prop_map(|(n, last)| format!("\x1b[{n}{}", last as char)),
        2 => (0..10, 0..26, select(&['H', 'H', 'r'][..])).prop_map(|(a, b, last)| format!("\x1b[{a};{b}{last}")),
        1 => (modes, select(&['h', 'l'][..])).prop_map(|(mode, last)| format!("\x1b[?{mode}{last}")),
    ]
}

fn output() -> impl Strategy<Value = Vec<u8>> {
    vec(piece(), 0..60).prop_map(|pieces| pieces.concat().into_bytes())
}

/// A terminal after some output and resizes.
fn lived(size: Size, steps: &[(Vec<u8>, Option<Size>)]) -> Terminal {
    let mut terminal = Terminal::new(size);
    for (output, resize) in steps {
        terminal.replay(output);
        terminal.resize(resize.unwrap_or(terminal.size()));
    }
    terminal
}

/// One terminal that takes the flood whole, and one that is looked at after every line of it.
fn flooded(size: Size, before: &[u8], flood: &str, keep: Keep) -> [Terminal; 2] {
    [vec![flood], flood.split_inclusive('\n').collect()].map(|pieces| {
        let mut terminal = Terminal::keeping(size, keep);
        terminal.replay(before);
        for piece in pieces {
            terminal.replay(piece.as_bytes());
            terminal.settle();
        }
        terminal
    })
}

fn steps() -> impl Strategy<Value = Vec<(Vec<u8>, Option<Size>)>> {
    vec((output(), proptest::option::of(size())), 1..4)
}

/// Queries, their parts, and what may come between those.
#[rustfmt::skip]
const SCRAPS: &[&[u8]] = &[
    b"\x1b", b"\x1b[", b"\x1b[6", b"[", b"6n", b"n", b"c", b"Z", b"\x1b[6n", b"\x1b[21t", b"\x1b[m", b"\x1b(", b"\x1b]",
    b"\x1b]52;c;", b"\x1b]11;", b"\x1b]0;", b"52;c;", b"?", b"?\x07", b"\x07", b"\x1b\\", b"\x1bP", b"\x1bPq", b"$qm", b"+q",
    b"\x1bPtmux;\x1b", b"\x1b\x1b\\", b"\n", b"\0", b"\x7f", b"\x18", b"\x05", b"\xc2", b"\x9b", b"\xc2\x9b", b"\xc2\x9c",
    b"\xc2\x9d", &[b'0'; 300], &[b'0'; 17_000],
];

fn filtered(output: &[u8], chunk: usize) -> Output {
    let (mut terminal, mut out) = (Terminal::new(Size::DEFAULT), Output::default());
    output.chunks(chunk).for_each(|piece| terminal.write(piece, &mut out));
    out
}

/// The sequences that a terminal acts on, by the states of a VT500, and with the controls of two bytes.
fn sequences(shown: &[u8]) -> Vec<Vec<u8>> {
    let (mut found, mut open) = (Vec::new(), Vec::new());
    let text = String::from_utf8_lossy(shown);
    let spelled = text.chars().flat_map(|c| match c {
        '\u{80}'..='\u{9f}' => vec![0x1b, c as u8 - 0x40],
        _ => vec![if c.is_ascii() { c as u8 } else { b'~' }],
    });
    for byte in spelled {
        let is_string = matches!(open[..], [_, b']' | b'P', ..]);
        if is_string && (byte == 0x1b || (byte, open[1]) == (0x07, b']')) {
            found.push([&std::mem::take(&mut open)[..], b"\x1b\\"].concat());
        }
        match (byte, &open[..]) {
            (0x1b, _) => open = vec![byte],
            (0x18, _) => open.clear(),
            (..0x20 | 0x7f, _) | (_, []) => {}
            // Leading zeros.
            (b'0', [_, b'[', ..]) if open.len() == 2 => {}
            (b'[' | b']' | b'P', [_]) | (..0x30, _) | (..0x40, [_, b'[', ..]) => open.push(byte),
            _ if is_string => open.push(byte),
            _ => found.push([&std::mem::take(&mut open)[..], &[byte]].concat()),
        }
    }
    found
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, ..config() })]

    #[test]
    fn what_is_shown_holds_no_query(scraps in vec(0..SCRAPS.len(), 0..12), chunk in select(&[7, 4096, 1 << 20][..])) {
        let output: Vec<u8> = scraps.iter().flat_map(|&it| SCRAPS[it]).copied().collect();
        let shown = filtered(&output, if output.len() > 9000 { chunk.max(4096) } else { chunk }).shown;
        prop_assert!(!shown.contains(&0x05) && filtered(&shown, usize::MAX).replies.is_empty());
        for sequence in sequences(&shown).iter().filter(|it| !it.starts_with(b"\x1bPtmux;")) {
            prop_assert!(filtered(sequence, usize::MAX).shown == *sequence, "{:.80}", sequence.escape_ascii().to_string());
        }
    }
}

/// Drawn again, that cell has a space.
fn waits_to_wrap_on_an_empty_cell(terminal: &mut Terminal) -> bool {
    let screen = terminal.grid.screen();
    let (row, col) = screen.cursor_position();
    let is_empty = |cell: &vt100::Cell| !cell.has_contents() && !cell.is_wide_continuation();
    screen.cell(row, col).is_none() && screen.cell(row, col - 1).is_some_and(is_empty)
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_bytes_and_resizes_are_survived(size in size(), steps in steps(), noise in vec(any::<u8>(), 0..200), more in output()) {
        let mut terminal = lived(size, &steps);
        terminal.replay(&[&b"\x1b[?6h"[..], &noise, &more].concat());
        terminal.resize(size);
        prop_assert!(!state(&mut terminal).is_empty());
    }

    #[test]
    fn where_reads_end_does_not_matter(size in size(), output in output(), chunk in 1..9usize) {
        let [mut whole, mut split] = [output.len().max(1), chunk].map(|chunk| {
            let (mut terminal, mut out) = (Terminal::new(size), Output::default());
            output.chunks(chunk).for_each(|piece| terminal.write(piece, &mut out));
            (terminal, out)
        });
        prop_assert_eq!(state(&mut whole.0), state(&mut split.0));
        prop_assert_eq!((whole.1.shown, whole.1.replies), (split.1.shown, split.1.replies));
    }

    #[test]
    fn a_checkpoint_continues_like_the_original(size in size(), steps in steps(), more in output(), cut in any::<prop::sample::Index>()) {
        let (before, after) = more.split_at(cut.index(more.len() + 1));
        let mut original = lived(size, &steps);
        original.replay(before);
        prop_assume!(!waits_to_wrap_on_an_empty_cell(&mut original));
        let mut restored = Terminal::restore(&original.checkpoint(), Vec::new());
        for terminal in [&mut original, &mut restored] {
            terminal.replay(after);
        }
        prop_assert_eq!(state(&mut restored), state(&mut original));
    }

    #[test]
    fn folding_changes_nothing(size in size(), steps in steps(), more in output(), later in size()) {
        let [mut open, mut folded] = [(); 2].map(|()| lived(size, &steps));
        folded.fold();
        prop_assert!(!folded.can_fold());
        for terminal in [&mut open, &mut folded] {
            terminal.replay(&more);
        }
        prop_assert_eq!(state(&mut folded), state(&mut open));
        for terminal in [&mut open, &mut folded] {
            terminal.resize(later);
        }
        prop_assert_eq!(folded.screen_text(), open.screen_text());
        prop_assert_eq!(folded.recent_rows().len(), open.recent_rows().len());
    }

    #[test]
    fn a_drawing_restores_and_its_undo_cleans_up(size in size(), steps in steps()) {
        let mut session = lived(size, &steps);
        let mut client = Terminal::new(session.size());
        client.replay(b"$ fm attach\r\n");
        client.replay(&session.draw(Drawing::First));
        prop_assert_eq!(client.screen_text(), session.screen_text());
        prop_assert_eq!((client.cursor(), client.modes().clone()), (session.cursor(), session.modes().clone()));

        client.replay(&[RESET, &session.modes().undo()].concat());
        prop_assert_eq!(client.modes().undo(), Modes::default().undo());
    }

    #[test]
    fn skipping_equals_feeding_everything(
        size in size(),
        before in output(),
        lines in vec(vec(prop_oneof![select(TEXT), select(PENS)], 0..5), 230..330),
    ) {
        let flood = lines.iter().map(|line| line.concat() + "\r\n").collect::<String>();
        let [mut skipping, mut feeding] = flooded(size, &before, &flood, Keep::Recent);
        prop_assert_eq!(state(&mut skipping), state(&mut feeding));
        prop_assert_eq!(skipping.recent_rows(), feeding.recent_rows());
    }

    #[test]
    fn copying_plain_lines_equals_feeding_them(
        size in size(),
        before in output(),
        lines in vec(prop_oneof![40 => "([a-zé]|\x1b\\[3[1-9]m|\x1b\\[K| b){0,30}", 1 => piece()], 100..200),
    ) {
        let [copied, fed] = flooded(size, &before, &(lines.join("\r\n") + "\r\n"), Keep::All).map(|mut terminal| {
            let rows = terminal.recent_rows().concat() + &terminal.screen_text();
            let text: String = vt100::capture::basic_formatted_to_plain(&crate::marks::strip(&rows)).collect();
            (text.lines().map(|line| line.trim_end().to_owned()).collect::<Vec<_>>(), terminal.cursor())
        });
        prop_assert_eq!(copied, fed);
    }

    #[test]
    fn lines_come_back_whole_across_blocks_and_resizes(
        size in size(),
        lines in vec("([a-z漢] ?){0,20}[a-z]", 1..40),
        blocks in vec((1..90usize, self::size()), 0..20),
        follow in any::<bool>(),
    ) {
        let output = lines.join("\r\n") + "\r\n";
        let (mut live, mut transcriber, mut text) = (Terminal::new(size), Transcriber::default(), String::new());
        let mut rest = output.as_bytes();
        for (len, size) in blocks.into_iter().chain([(usize::MAX, size)]) {
            // A resize between CR and LF garbles the line in any terminal that rewraps.
            let len = len.min(rest.len());
            let block;
            (block, rest) = rest.split_at(len + usize::from(rest.get(len) == Some(&b'\n')));
            transcriber.start_block(&live.checkpoint(), size, &mut text);
            transcriber.write(block, &mut text);
            if follow {
                transcriber.peek(&mut text);
            }
            live.resize(size);
            live.replay(block);
        }
        transcriber.finish(&mut text);
        prop_assert_eq!(text.lines().collect::<Vec<_>>(), lines);
    }
}

#[test]
fn claude_codes_screens_fold() {
    for name in ["fullscreen", "inline"] {
        let path = format!("{}/../../fixtures/claude/{name}.raw", env!("CARGO_MANIFEST_DIR"));
        let mut terminal = Terminal::new(Size::new(40, 120));
        terminal.replay(&std::fs::read(path).unwrap());
        terminal.fold();
        assert!(terminal.grid.is_folded(), "{name}");
    }
}
