//! The targets. Each says what the parts of its input are.

mod automations;
mod claude_settings;
mod dotenv;
mod hooks;
mod host;
mod keys;
mod memory;
mod output;
mod screens;
mod settings;
mod shell;
mod skills;
mod tier_file;
mod tools;
mod transcripts;
mod wire;

use fleet::text::is_hidden;
use jiff::Timestamp;

use crate::Target;
use crate::input::NEXT;

macro_rules! target {
    ($name:ident) => {
        target!($name, Vec::new)
    };
    ($name:ident, $more_seeds:expr) => {
        Target {
            name: stringify!($name),
            check: $name::check,
            lines: include_str!(concat!("../../seeds/", stringify!($name), ".txt")),
            more_seeds: $more_seeds,
        }
    };
}

pub static ALL: &[Target] = &[
    target!(output, output::seeds),
    target!(keys),
    target!(wire, wire::seeds),
    target!(host),
    target!(hooks),
    target!(screens),
    target!(transcripts),
    target!(shell, shell::seeds),
    target!(tools, tools::seeds),
    target!(settings, settings::seeds),
    target!(automations, automations::seeds),
    target!(tier_file),
    target!(memory),
    target!(skills),
    target!(claude_settings),
    target!(dotenv),
];

/// Early in 2027.
const NOW: Timestamp = Timestamp::constant(1_800_000_000, 0);

fn seed(parts: &[&str]) -> Vec<u8> {
    parts.iter().map(|it| it.as_bytes()).collect::<Vec<_>>().join(&NEXT)
}

#[track_caller]
fn assert_printable(text: &str) {
    assert!(!text.contains(is_hidden), "this would act on a terminal: {text:?}");
}

#[track_caller]
fn assert_printable_lines(text: &str) {
    assert!(!text.contains(|c| is_hidden(c) && c != '\n'), "this would act on a terminal: {text:?}");
}

/// JavaScript leaves half a surrogate pair where it cuts text. This is `json` with one for each `\ufffd`.
fn with_half_pairs(json: &str) -> Option<String> {
    let is_plain = json.contains(r"\ufffd") && !json.contains(r"\\") && !json.to_lowercase().contains(r"\ud");
    is_plain.then(|| json.replace(r"\ufffd", r"\ud83d"))
}
