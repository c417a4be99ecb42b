//! An env file, and a secret to put in it.

use fleet::vault::dotenv::{get, set};

use crate::input::Input;

pub fn check(input: &Input) {
    let (text, secret) = (input.text(0), input.text(1));
    let edited = set(&text, "KEY", Some(&secret));
    // After a quote that is not closed on its line, readers differ on where a value ends.
    let opens_quote = |line: &str| {
        let value = line.split_once('=').unwrap_or_default().1.trim_start();
        value.starts_with(['\'', '"'])
            && !shell_words::split(value).is_ok_and(|it| it.len() == 1 && value.ends_with(&value[..1]))
    };
    if !text.lines().any(opens_quote) {
        assert_eq!(get(&edited, "KEY").as_deref(), Some(&*secret));
        assert_eq!(get(&set(&edited, "KEY", None), "KEY"), None);
        assert_eq!(get(&edited, "OTHER"), get(&text, "OTHER"));
    }
}
