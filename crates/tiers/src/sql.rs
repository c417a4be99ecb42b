//! Finding a write in SQL of any dialect, by the words outside its strings and comments.

const WRITES: &str = "drop|truncate|delete|update|insert|alter|create|replace|merge|upsert|grant|revoke|rename|load|import|restore|flush|purge|shutdown|kill|reassign|remove|.import|.restore";
/// These hold other statements.
const HOLDERS: &str = "with|do|begin|explain|if|match";
const HELD: &str = "drop|truncate|delete|update|insert|alter|merge";

/// The keyword of the first statement that writes.
pub fn write(text: &str) -> Option<String> {
    let is = crate::pattern::word;
    let bare = bare(text);
    let keyword = bare.split(';').find_map(|statement| {
        let words: Vec<_> = statement
            .split(|c: char| c.is_whitespace() || "(),$".contains(c))
            .filter(|it| !it.is_empty())
            .collect();
        let has = |choices| words.iter().copied().find(|word| is(choices, word));
        match *words.first().filter(|_| words.len() > 1)? {
            first if is(WRITES, first) => Some(first),
            first if is("explain", first) && has("analyze").is_none() => None,
            first if is(HOLDERS, first) => has(HELD),
            first if is("copy|\\copy", first) && has("to").is_none() => Some(first),
            _ => has("pg_terminate_backend|setval"),
        }
    });
    keyword.map(str::to_uppercase)
}

/// With each string as `_`, no comments, and a client's own commands as statements.
fn bare(mut text: &str) -> String {
    let mut out = String::new();
    while let Some(c) = text.chars().next() {
        let starts_line = out.is_empty() || out.ends_with('\n');
        let past = |from: usize, end: &str| text[from..].split_once(end).map_or("", |it| it.1);
        text = match c {
            '\'' | '"' | '`' => {
                out.push_str(" _ ");
                past(1, &text[..1])
            }
            '-' if text.starts_with("--") => {
                out.push('\n');
                past(2, "\n")
            }
            '/' if text.starts_with("/*") => {
                out.push(' ');
                past(2, "*/")
            }
            '\\' | '.' if starts_line => {
                out.extend([";", text.lines().next().unwrap_or_default(), ";\n"]);
                past(1, "\n")
            }
            _ => {
                out.push(c);
                &text[c.len_utf8()..]
            }
        };
    }
    out
}
