//! What a person's terminal sends, and the same bytes as a paste, a key's name and a message.

use claude::typing;
use fleet::message::{self, Form};
use terminal::{Command, InputFilter, Key, Prefix, Size, Terminal};

use crate::input::Input;

const PASTE: [&str; 2] = ["\x1b[200~", "\x1b[201~"];
/// A longer sequence is given up on, unless it comes whole.
const MAX_SEQUENCE: usize = 60;

pub fn check(input: &Input) {
    let (bytes, text) = (input.part(0), input.text(0));
    let (mut filter, sent, command) = filtered([bytes].into_iter());
    if bytes.split(|&it| it == 0x1b).skip(1).all(|it| it.len() <= MAX_SEQUENCE) {
        let (_, split, split_command) = filtered(input.reads(bytes));
        assert_eq!((&sent, command), (&split, split_command));
    }
    if !["\x1d", "93", "\x1b]1", "\x1b[?"].iter().any(|it| text.contains(it)) {
        assert_eq!(sent, bytes, "all but the prefix and replies goes through");
    }
    filter.feed(b"x");
    assert_eq!(filter.feed(b"\x1dd").command, Some(Command::Detach), "after a pause the prefix always works");
    terminal::is_suspend_key(bytes);

    let mut terminal = Terminal::new(Size::new(2, 2));
    terminal.replay(b"\x1b[?2004h");
    let paste = terminal.modes().encode_paste(&text);
    let (_, sent, command) = filtered(input.reads(&paste));
    assert_eq!((&sent, command), (&paste, None), "a paste is never a command");

    if let Some(key) = Key::named(&text) {
        let mut sent = Vec::new();
        key.encode(terminal.modes(), &mut sent);
        assert!(!sent.is_empty());
    }
    if let Ok(prefix) = text.parse::<Prefix>() {
        assert_eq!(prefix.to_string().parse().ok(), Some(prefix));
    }
    if let Ok(message) = message::clean(&text) {
        check_message(&message);
    }
}

/// What reaches the session, once the terminal has fallen silent.
fn filtered<'a>(reads: impl Iterator<Item = &'a [u8]>) -> (InputFilter, Vec<u8>, Option<Command>) {
    let (mut filter, mut sent) = (InputFilter::new(Prefix::DEFAULT), Vec::new());
    for read in reads {
        let out = filter.feed(read);
        sent.extend(out.bytes);
        if out.command.is_some() {
            return (filter, sent, out.command);
        }
    }
    // Once for a sequence, and once for a paste.
    sent.extend([filter.give_up().bytes, filter.give_up().bytes].concat());
    assert_eq!(filter.patience(), None);
    (filter, sent, None)
}

fn check_message(message: &str) {
    let prompt = typing::prompt(&typing::without_mentions(message), Form::Text);
    assert!(
        !prompt.trim_start().starts_with(['/', '!', '@']) || prompt.trim_start().starts_with("@@"),
        "{prompt:?}"
    );
    let typed = String::from_utf8(typing::pastes(&prompt)).unwrap();
    let pasted: String =
        typed.split_terminator(PASTE[1]).map(|it| it.strip_prefix(PASTE[0]).unwrap()).collect();
    assert_eq!(pasted, prompt + " ");
    assert!(!pasted.contains(|c: char| c.is_control() && c != '\n' && c != '\t'), "{pasted:?}");
}
