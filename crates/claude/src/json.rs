//! JSON as JavaScript writes it. Where that has cut text it leaves half a surrogate pair, which serde_json refuses.

use serde::de::DeserializeOwned;

const ESCAPE: usize = br"\ud83d".len();

pub fn read<T: DeserializeOwned>(json: &[u8]) -> Option<T> {
    serde_json::from_slice(json).ok().or_else(|| serde_json::from_slice(&mended(json)?).ok())
}

/// With U+FFFD for each half pair, which is also what a command or a file gets for it. `None` if it has none.
pub fn mended(json: &[u8]) -> Option<Vec<u8>> {
    let unit = |at: usize| {
        u16::from_str_radix(str::from_utf8(json.get(at..at + ESCAPE)?.strip_prefix(br"\u")?).ok()?, 16).ok()
    };
    let (mut copy, mut from) = (None, 0);
    while let Some(at) = json.get(from..).and_then(|rest| memchr::memchr(b'\\', rest)).map(|at| from + at) {
        from = at + 2;
        match (unit(at), unit(at + ESCAPE)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => from += ESCAPE,
            (Some(0xd800..0xe000), _) => {
                copy.get_or_insert_with(|| json.to_vec())[at..at + ESCAPE].copy_from_slice(br"\ufffd")
            }
            _ => {}
        }
    }
    copy
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_halves_are_replaced() {
        let text: Option<String> = super::read(br#""\ud83d\ud83d\udc4d \udc4d \\ud83d""#);
        assert_eq!(text.unwrap(), "\u{fffd}👍 \u{fffd} \\ud83d");
    }
}
