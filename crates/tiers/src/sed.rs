//! The sed scripts that cannot write a file, read another or run a command.

/// Addresses with `p`, `d`, `q`, `=` or `s///`, separated by `;`.
pub fn only_prints(script: &str) -> bool {
    let mut rest = script;
    while !rest.is_empty() {
        match command(rest) {
            Some(after) if after.is_empty() || after.starts_with([';', '}']) => {
                rest = after.trim_start_matches([';', '}', ' ']);
            }
            _ => return false,
        }
    }
    true
}

fn command(mut text: &str) -> Option<&str> {
    loop {
        text = text.trim_start_matches(|c: char| c.is_ascii_digit() || ",$+~! {".contains(c));
        match text.strip_prefix('/') {
            Some(regex) => text = past(regex, '/', true)?,
            None => break,
        }
    }
    let Some(substitution) = text.strip_prefix('s') else {
        return text.strip_prefix(['p', 'd', 'q', '=']).map(str::trim_start);
    };
    let delimiter = substitution.chars().next().filter(|&c| "/|#,:@".contains(c))?;
    let flags = past(past(&substitution[1..], delimiter, true)?, delimiter, false)?;
    Some(flags.trim_start_matches(|c: char| c.is_ascii_digit() || "gpiI ".contains(c)))
}

/// What follows the next delimiter. Versions of sed differ on one inside brackets, so that is refused.
fn past(text: &str, delimiter: char, is_regex: bool) -> Option<&str> {
    let (mut chars, mut open) = (text.char_indices(), Vec::new());
    while let Some((at, c)) = chars.next() {
        match c {
            '\n' => return None,
            _ if c == delimiter => return open.is_empty().then(|| &text[at + 1..]),
            '\\' if open.is_empty() => _ = chars.next(),
            '[' if is_regex && (open.is_empty() || text[at + 1..].starts_with([':', '.', '='])) => {
                open.push(at)
            }
            ']' if open.last().is_some_and(|&start| !matches!(&text[start + 1..at], "" | "^")) => {
                _ = open.pop()
            }
            _ => {}
        }
    }
    None
}
