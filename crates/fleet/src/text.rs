//! Text from people and programs, made fit to show.

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn dollars(amount: f64) -> String {
    if amount > 0.0 && amount < 0.005 { "<$0.01".to_owned() } else { format!("${amount:.2}") }
}

/// `text` with every character that could move the cursor, restyle or reorder a terminal spelled out.
pub fn printable(text: &str) -> String {
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
        return text.to_owned();
    }
    let (mut out, mut before) = (String::with_capacity(text.len()), ' ');
    for c in text.chars() {
        // Joiners and selectors belong in emoji and some scripts. Elsewhere they hide something.
        let is_adrift = is_selector(c) && (before.is_ascii() || is_selector(before))
            || matches!(c, '\u{200c}' | '\u{200d}') && (before.is_ascii() || before == c);
        if is_hidden(c) || is_adrift {
            out.extend(c.escape_default())
        } else {
            out.push(c)
        }
        before = c;
    }
    out
}

fn is_selector(c: char) -> bool {
    matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
}

/// Each line of `text`, [`printable`], with tabs as spaces.
pub fn printable_lines(text: &str) -> impl Iterator<Item = String> {
    text.split_terminator('\n').map(|line| printable(&line.replace('\t', "    ")))
}

/// [`printable`], with each run of white space as one space.
pub fn one_line(text: &str) -> String {
    printable(&text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Bytes as text: UTF-8, or what a byte order mark says. The error is the text as far as it could be read.
pub fn decode(bytes: &[u8]) -> Result<String, String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed { Err(text.into_owned()) } else { Ok(text.into_owned()) }
}

/// Controls, and the invisible characters that change how their neighbours are laid out.
pub fn is_hidden(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{ad}' | '\u{34f}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180e}' | '\u{206a}'..='\u{206f}' | '\u{3164}' | '\u{ffa0}' | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e007f}')
}

/// At most `max` characters, the last of them `…` if any were cut.
pub fn shorten(text: &str, max: usize) -> String {
    match text.chars().nth(max) {
        Some(_) => text.chars().take(max.saturating_sub(1)).chain(['…']).collect(),
        None => text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_are_spelled_out() {
        assert_eq!(printable("a\x1b[2J\n\u{202e}é"), "a\\u{1b}[2J\\n\\u{202e}é");
    }

    #[test]
    fn joiners_and_selectors_stay_only_where_they_belong() {
        assert_eq!(printable("r\u{200d}m ⚠\u{fe0f}\u{e0101}"), "r\\u{200d}m ⚠\u{fe0f}\\u{e0101}");
        assert_eq!(printable("🏳\u{fe0f}\u{200d}🌈"), "🏳\u{fe0f}\u{200d}🌈");
    }

    #[test]
    fn only_long_text_is_shortened() {
        assert_eq!((shorten("日本語", 3), shorten("日本語だ", 3)), ("日本語".into(), "日本…".into()));
    }
}
