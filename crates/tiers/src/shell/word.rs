//! A word of a command, as the program will get it.

#[derive(Clone, Debug, Default)]
pub struct Word {
    /// Without quotes. What the shell would expand is left as it is written.
    pub text: String,
    /// The shell expands nothing in it.
    pub is_literal: bool,
    /// Some of it is the output of a command.
    pub is_output: bool,
}

impl Word {
    pub fn literal(text: &str) -> Word {
        Word { text: text.to_owned(), is_literal: true, is_output: false }
    }
}

pub fn join(words: &[Word]) -> String {
    words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}

/// The text of one word, or of a part of one, without its quotes and escapes.
pub fn unquote(source: &str) -> Option<String> {
    // After a letter, so that a `#` starts no comment.
    let [word] = <[String; 1]>::try_from(shell_words::split(&format!("x{source}")).ok()?).ok()?;
    Some(word[1..].to_owned())
}

/// Whether bash and zsh both take the source of a word as it stands. This does not rely on the parser.
pub fn is_literal(source: &str) -> bool {
    let (mut chars, mut quote, mut bare) = (source.chars().peekable(), None, String::new());
    while let Some(c) = chars.next() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (Some('\''), _) => {}
            (_, '\\') => {
                chars.next();
                bare.push('_');
            }
            (Some(_), '$')
                if chars.peek().is_some_and(|next| "\"|)/ \\".contains(*next)) && !ends_in_splice(&chars) => {
            }
            (_, '$' | '`') => return false,
            (Some(_), _) => {}
            (None, '\'' | '"') => {
                quote = Some(c);
                bare.push('_');
            }
            (None, _) => bare.push(c),
        }
    }
    let has_braces = bare.split_once('{').is_some_and(|(_, rest)| rest.contains(',') || rest.contains(".."));
    let has_home = bare.starts_with('~') || bare.contains("=~") || bare.contains(":~");
    let is_special = |c: char| "*?[;&|<>()".contains(c) || c.is_whitespace();
    let starts_oddly = bare.starts_with('#') || bare.starts_with('=') && bare.contains(|c| c != '=');
    quote.is_none() && !(has_braces || has_home || starts_oddly || bare.contains(is_special))
}

/// A backslash and a new line vanish, which would join a `$` to what follows them.
fn ends_in_splice(rest: &(impl Iterator<Item = char> + Clone)) -> bool {
    rest.clone().take(2).eq(['\\', '\n'])
}
