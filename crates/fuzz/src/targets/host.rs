//! What a command on a host prints.

use fleet::host::safe::{self, Form, Lines};
use fleet::text::{one_line, printable};
use serde_json::Value;

use super::assert_printable;
use crate::input::Input;

pub fn check(input: &Input) {
    let (mut lines, text) = (Lines::default(), input.text(0));
    let pieces: String = input.reads(input.part(0)).map(|read| lines.add(read)).collect();
    assert_eq!(pieces + &lines.rest(), text);

    let without_layout = |text: String| text.replace("\r\n", "").replace(['\n', '\t'], "");
    assert_printable(&without_layout(safe::numbers("box", &safe::message("box", &text))));
    let coloured = without_layout(safe::text(&text, Form::Coloured));
    for styled in coloured.split('\x1b').skip(1) {
        assert!(["[m", "[1m", "[31m", "[32m", "[36m"].iter().any(|it| styled.starts_with(it)), "{styled:?}");
    }
    assert_printable(&coloured.replace('\x1b', ""));

    if let Ok(value) = serde_json::from_str::<Value>(&text).and_then(|it| serde_json::to_string(&it)) {
        let read = |json: &str| serde_json::from_str::<Value>(json).unwrap();
        assert_eq!(read(&safe::text(&value, Form::Json)), read(&value));
    }
    assert_printable(&(printable(&text) + &one_line(&text)));
}
