//! Matching entries loosely, as is right for raising a tier: in any letter case, past options that are not
//! known, and with options abbreviated or run together.

use wildcard::WildcardBuilder;

use crate::entry::Entry;
use crate::shell::Word;

/// Subcommands are looked for among this many words.
const MAX_LEAD: usize = 64;

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// `*` is any text.
pub fn glob(pattern: &str, text: &str, any_case: bool) -> bool {
    if !pattern.contains('*') {
        return if any_case { pattern.eq_ignore_ascii_case(text) } else { pattern == text };
    }
    let builder = WildcardBuilder::new(pattern.as_bytes()).without_one_metasymbol().without_escape();
    builder.case_insensitive(any_case).build().is_ok_and(|it| it.is_match(text.as_bytes()))
}

/// One of `a|b*`, in its own letter case.
pub fn exactly(choices: &str, text: &str) -> bool {
    choices.split('|').any(|choice| glob(choice, text, false))
}

/// One of `a|b*`, or for `%a|b` a name that has one of them as a word. Only in options does letter case count.
pub fn word(choices: &str, text: &str) -> bool {
    match choices.strip_prefix('%') {
        Some(choices) => is_name(text) && names(text).any(|name| word(choices, name)),
        None => choices.split('|').any(|choice| glob(choice, text, !choice.starts_with('-'))),
    }
}

/// Like `db:drop` or `reset-db.sh`, and not an option, a path, a setting or a sentence.
fn is_name(text: &str) -> bool {
    text.len() < 80 && !text.starts_with('-') && !text.contains(['/', ' ', '=', '\n'])
}

/// The words of `db:drop`, `drop_all` or `dropAll`.
fn names(text: &str) -> impl Iterator<Item = &str> {
    let is_joined = |a: &u8, b: &u8| {
        a.is_ascii_alphanumeric()
            && (b.is_ascii_lowercase()
                || b.is_ascii_digit()
                || a.is_ascii_uppercase() && b.is_ascii_uppercase())
    };
    text.as_bytes().chunk_by(is_joined).filter_map(|name| str::from_utf8(name).ok())
}

/// Whether a program's file name is among the choices, which may have folders.
pub fn program(choices: &str, name: &str) -> bool {
    match choices.starts_with('%') {
        true => word(choices, name),
        false => !choices.is_empty() && choices.split('|').any(|choice| glob(file_name(choice), name, true)),
    }
}

pub fn is_option(text: &str) -> bool {
    text.len() > 1 && text.starts_with('-')
}

/// As in `NAME=value`.
pub fn is_setting(text: &str) -> bool {
    text.split_once('=').is_some_and(|(name, _)| !name.contains([' ', '/']))
}

/// Whether the word after this one may be its value.
pub fn may_take_value(text: &str) -> bool {
    is_option(text) && text != "--" && !text.contains('=')
}

/// Where an entry's command was found among a program's arguments.
#[derive(Clone, Copy)]
pub struct Found {
    /// The first argument after it.
    pub end: usize,
    /// A bit for each argument that it names.
    named: u64,
}

impl Found {
    pub fn names(&self, at: usize) -> bool {
        at < MAX_LEAD && self.named >> at & 1 == 1
    }

    fn and(self, at: usize) -> Found {
        Found { end: self.end, named: self.named | 1u64.checked_shl(at as u32).unwrap_or(0) }
    }
}

/// Finds an entry's subcommands and `with` among `args`, and its `contains` there or in `input`.
pub fn find(entry: &Entry, args: &[Word], input: &[String]) -> Option<Found> {
    let mut found = subcommands(&entry.command, &args[..args.len().min(MAX_LEAD)])?;
    for choices in entry.with.split_whitespace() {
        let at = (0..args.len()).find(|&at| !found.names(at) && argument(choices, &args[at..]))?;
        found = found.and(at);
    }
    let has_piece = |text: &String| {
        let text = text.to_ascii_lowercase();
        entry.contains.split('|').any(|piece| text.contains(&piece.to_ascii_lowercase()))
    };
    let has_text = entry.contains.is_empty() || args.iter().map(|it| &it.text).chain(input).any(has_piece);
    (has_text && !is_excused(entry, args)).then_some(found)
}

fn is_excused(entry: &Entry, args: &[Word]) -> bool {
    let excuses =
        |choice: &str, arg: &str| glob(choice, arg, false) || in_cluster(choice, arg) && arg.len() < 6;
    !entry.unless.is_empty()
        && entry.unless.split('|').any(|choice| args.iter().any(|arg| excuses(choice, &arg.text)))
}

fn subcommands(command: &str, args: &[Word]) -> Option<Found> {
    let mut ways = vec![Found { end: 0, named: 0 }];
    for choices in command.split(' ').skip(1) {
        let mut next: Vec<Found> = Vec::new();
        for way in ways {
            let mut go = |found: Found| {
                if next.iter().all(|it| it.end != found.end) {
                    next.push(found);
                }
            };
            if choices == "?" || choices == "**" {
                go(way);
            }
            for (at, Word { text, .. }) in args.iter().enumerate().skip(way.end) {
                let is_plain = !is_option(text) && !text.starts_with('+');
                match choices {
                    "**" => go(Found { end: at + 1, ..way }),
                    "?" if is_plain => go(Found { end: at + 1, ..way }),
                    _ if word(choices, text) => go(Found { end: at + 1, ..way }.and(at)),
                    _ => {}
                }
                if is_plain && choices != "**" && !(at > way.end && may_take_value(&args[at - 1].text)) {
                    break;
                }
            }
        }
        ways = next;
    }
    ways.first().copied()
}

/// Whether the first of `args` is one of the choices. `-X=DELETE` is that option with that value.
fn argument(choices: &str, args: &[Word]) -> bool {
    let arg = args[0].text.as_str();
    if choices.starts_with('%') {
        return word(choices, arg);
    }
    let (name, attached) = arg.split_once('=').map_or((arg, None), |(name, value)| (name, Some(value)));
    let is = |option: &str| {
        glob(option, name, false)
            || in_cluster(option, name)
            || name.len() > 3 && name.starts_with("--") && option.starts_with(name)
    };
    choices.split('|').any(|choice| match choice.split_once('=') {
        _ if !choice.starts_with('-') => !is_option(arg) && glob(choice, arg, true),
        None => is(choice),
        Some((option, wanted)) => {
            let value = attached.or(args.get(1).map(|it| it.text.as_str())).filter(|_| is(option));
            value.into_iter().chain(arg.strip_prefix(option)).any(|value| glob(wanted, value, true))
        }
    })
}

/// As `-f` is in `-uf`.
fn in_cluster(option: &str, arg: &str) -> bool {
    let (&[b'-', letter], Some(letters)) = (option.as_bytes(), arg.strip_prefix('-')) else { return false };
    letters.bytes().take_while(u8::is_ascii_alphanumeric).any(|it| it == letter)
}
