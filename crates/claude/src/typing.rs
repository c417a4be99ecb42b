//! Getting text into Claude Code's input box as it is.

use fleet::message::Form;

/// A paste of more than 800 characters, or of several lines, would be folded into an attachment.
const PASTE_CHARS: usize = 350;
/// In a shorter terminal a paste is folded if it has any line break.
pub const MIN_ROWS_FOR_LINES: u16 = 12;
/// Each of these, alone, ends Claude Code.
const EXIT_WORDS: &[&str] = &["exit", "quit", ":q", ":q!", ":wq", ":wq!", ":x"];

/// The prompt that says `text`. Claude Code takes a leading `/` for a command and a leading `!` for the
/// shell, unless a backslash comes first.
pub fn prompt(text: &str, form: Form) -> String {
    match text.trim_start() {
        command if form == Form::Command => command.to_owned(),
        plain
            if plain.starts_with(['/', '!'])
                || EXIT_WORDS.iter().any(|word| word.eq_ignore_ascii_case(plain)) =>
        {
            format!("\\{plain}")
        }
        _ => text.to_owned(),
    }
}

/// The pastes that put `prompt` in the box, after which Enter submits it.
pub fn pastes(prompt: &str) -> Vec<u8> {
    // The space keeps Enter from taking a completion, or a last backslash from making it a new line.
    let prompt = format!("{prompt} ");
    let mut bytes = Vec::new();
    // A paste that ends in an image's extension would be taken for that image.
    for line in prompt.split_inclusive(['\n', '.']) {
        for piece in line.chars().collect::<Vec<_>>().chunks(PASTE_CHARS) {
            bytes.extend(format!("\x1b[200~{}\x1b[201~", String::from_iter(piece)).into_bytes());
        }
    }
    bytes
}

/// Whether the box, which shows at least the end of its contents, holds `prompt` and nothing else.
pub fn is_in_box(prompt: &str, draft: &str) -> bool {
    // Terminals and Claude Code may each draw other characters in their own way.
    let plain = |text: &str| -> String {
        text.chars().filter(|c| c.is_alphanumeric() || c.is_ascii_punctuation()).collect()
    };
    !draft.trim().is_empty()
        && plain(prompt).ends_with(&plain(draft))
        && (plain(draft).len() == plain(prompt).len() || draft.contains('\n'))
}

/// For a prompt that is not the person's own. Claude Code attaches the file that an `@` at the start of a word names,
/// and asks no hook or rule.
pub fn without_mentions(text: &str) -> String {
    let (mut plain, mut from) = (String::with_capacity(text.len()), 0);
    for (at, _) in text.match_indices('@') {
        let starts_word = text[..at]
            .chars()
            .next_back()
            .is_none_or(|c| c.is_whitespace() || !c.is_ascii() && !c.is_alphanumeric());
        let word = || text[at..].split(char::is_whitespace).next().unwrap_or_default();
        // Such as a diff's `@@`, which leads to no file.
        if starts_word && (!text[at..].starts_with("@@") || word().contains("..")) {
            plain.extend([&text[from..at], "\\"]);
            from = at;
        }
    }
    plain + &text[from..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_could_name_a_file_is_escaped() {
        let text = "@a me@b.org\n@@ -1 +1 @@ @\"c d\" @@/../e。@f";
        assert_eq!(without_mentions(text), "\\@a me@b.org\n@@ -1 +1 @@ \\@\"c d\" \\@@/../e。\\@f");
    }

    #[test]
    fn text_runs_nothing_unless_it_is_meant_to() {
        assert_eq!(
            [prompt(" /clear", Form::Text), prompt("!ls", Form::Task), prompt(" !ls", Form::Command)],
            ["\\/clear", "\\!ls", "!ls"]
        );
    }

    #[test]
    fn no_paste_is_long_enough_to_be_folded() {
        let text = format!("{}\n\nend\\", "é".repeat(1000));
        let bytes = String::from_utf8(pastes(&text)).unwrap();
        let pieces: Vec<&str> =
            bytes.split("\x1b[200~").filter_map(|piece| piece.strip_suffix("\x1b[201~")).collect();
        assert!(
            pieces.iter().all(|piece| piece.chars().count() <= PASTE_CHARS && piece.lines().count() == 1)
        );
        assert_eq!(pieces.concat(), text + " ");
    }

    #[test]
    fn half_a_paste_or_one_joined_to_a_draft_is_not_the_prompt() {
        let found = ["one two\n  three", "two\n  three", "one two", "x one two three", "three", " "]
            .map(|draft| is_in_box("one two three", draft));
        assert_eq!(found, [true, true, false, false, false, false]);
    }
}
