//! bash hands over a line as it was typed, and inserts a reply as it is. It also ends a word at `:` and `=`.

#[derive(Default)]
pub struct Line {
    /// Without their quoting. The cursor is at the end of the last.
    pub words: Vec<String>,
    /// The start of that word, which bash will leave in place.
    kept: String,
    /// The quote that is open at the cursor.
    quote: &'static str,
}

impl Line {
    pub fn read(typed: &str, replaced: &str) -> Line {
        let (mut before, quote) = split(typed.strip_suffix(replaced).unwrap_or(typed));
        Line { words: split(typed).0, kept: before.pop().unwrap_or_default(), quote }
    }

    /// What bash must insert for the last word to be exactly `value`.
    pub fn reply(&self, value: &str) -> String {
        let rest = value.strip_prefix(&self.kept).unwrap_or(value);
        let quoted = rest.chars().map(|c| match (self.quote, c) {
            ("'", '\'') => r"'\''".to_owned(),
            // Within double quotes, no backslash keeps it from the history and then goes away.
            ("\"", '!') => r#""\!""#.to_owned(),
            ("\"", '"' | '$' | '`' | '\\') => format!(r"\{c}"),
            ("", _) if c.is_ascii() && !c.is_alphanumeric() && !"-_.,:/@+=".contains(c) => format!(r"\{c}"),
            _ => c.to_string(),
        });
        quoted.collect()
    }
}

/// The words, of which the last may be empty, and the quote that is open. There are none in a comment.
fn split(typed: &str) -> (Vec<String>, &'static str) {
    let closed = |quote| {
        let mut words = shell_words::split(&format!("{typed}\0{quote}")).ok()?;
        words.last_mut()?.pop().filter(|it| *it == '\0')?;
        Some((words, quote))
    };
    ["", "'", "\""].into_iter().find_map(closed).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_makes_the_word_exactly_the_value_however_it_was_begun() {
        let value = r#"box:a $(b) `c` 'd' "e" !f *\;"#;
        for (typed, replaced, closer) in [
            ("", "", ""),
            ("box:", "", ""),
            (r"box:a\ ", r"a\ ", ""),
            (r"box:a\", r"a\", ""),
            ("'box:a ", "box:a ", "'"),
            ("box:\"a", "a", "\""),
        ] {
            let typed = format!("fm kill 'x y' {typed}");
            let line = Line::read(&typed, replaced);
            assert!(value.starts_with(&line.words[3]), "{typed}");
            let whole = format!("{}{}{closer}", typed.strip_suffix(replaced).unwrap(), line.reply(value));
            assert_eq!(shell_words::split(&whole).unwrap(), ["fm", "kill", "x y", value]);
        }
        assert!(Line::read("fm kill # a", "a").words.is_empty());
    }
}
