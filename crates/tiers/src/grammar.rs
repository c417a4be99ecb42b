//! The only way to Safe: a command exactly as an entry lists it.

use crate::entry::{Args, Entry, Runs};
use crate::pattern::{exactly, is_option};
use crate::set::Set;
use crate::shell::Word;
use crate::verdict::part;

/// Where a project keeps the tools that it has installed.
const TOOL_FOLDERS: [&str; 4] = ["node_modules/.bin/", ".venv/bin/", "venv/bin/", "vendor/bin/"];

/// What is left to check of a command that fits.
#[derive(Default)]
pub struct Fit<'a> {
    /// Folders that it moves to first.
    pub folders: Vec<&'a str>,
    /// The values of options that name files.
    pub values: Vec<&'a str>,
    pub paths: Vec<&'a str>,
    /// What it runs.
    pub rest: &'a [Word],
    has_pattern: bool,
}

pub enum Misfit {
    /// It is another command.
    Other,
    /// It is this command, with something that is not listed.
    Unlisted(String),
    /// Likewise, of a program that runs what it is told to.
    Task(String),
}

pub fn fit<'a>(set: &Set, entry: &Entry, words: &'a [Word]) -> Result<Fit<'a>, Misfit> {
    let mut rest = lead(entry, words).ok_or(Misfit::Other)?;
    let name = entry_name(&words[..words.len() - rest.len()]);
    let unlisted = |text: &str| format!("{name} is not known to be safe with {}", part(text));
    let options =
        if rest.iter().any(|it| it.text.starts_with(['-', '+'])) { set.options(entry) } else { Vec::new() };
    let (mut fit, mut plain, mut is_past_options) = (Fit::default(), Vec::new(), false);
    let takes_pattern = matches!(entry.args, Some(Args::Pattern | Args::Sed));
    let takes_any = entry.args == Some(Args::None) || entry.args == Some(Args::Text) && entry.only.is_empty();
    let mut is_past_dashes = false;
    let misfit = if entry.only.is_empty() && entry.runs.is_none() { Misfit::Unlisted } else { Misfit::Task };
    if let Some(word) = words.iter().find(|word| !word.is_literal) {
        return Err(misfit(format!("the shell expands {}", part(&word.text))));
    }
    if let Some(word) =
        words[1..].iter().find(|word| !entry.unless.is_empty() && exactly(&entry.unless, &word.text))
    {
        return Err(misfit(unlisted(&word.text)));
    }
    while let [word, after @ ..] = rest {
        let text = word.text.as_str();
        if text == "--" && !is_past_dashes {
            // Test runners pass what follows to a program with options of its own, so those stay checked.
            is_past_options = takes_pattern || entry.runs.is_some();
            is_past_dashes = true;
            rest = after;
        } else if text.starts_with('+') && !text.contains('/') && options.iter().any(|it| exactly(it, text)) {
            rest = after;
        } else if is_option(text) && !is_past_options {
            let left = option(&options, text, after, &mut fit).ok_or_else(|| misfit(unlisted(text)))?;
            // To other programs they are files.
            if is_past_dashes && !takes_any {
                plain.extend(rest[..rest.len() - left.len()].iter().map(|it| it.text.as_str()));
            }
            rest = left;
        } else if entry.runs.is_some() && plain.len() == usize::from(entry.skip.unwrap_or(0)) {
            break;
        } else {
            plain.push(text);
            rest = after;
        }
    }
    if entry.runs.is_some() {
        fit.values.extend(plain);
        let runs = rest.first().filter(|it| entry.only.is_empty() || exactly(&entry.only, &it.text));
        let has_moved_on = rest.len() + 1 < words.len() || entry.runs == Some(Runs::Command);
        return runs.filter(|_| has_moved_on).map(|_| Fit { rest, ..fit }).ok_or(Misfit::Other);
    }
    let is_listed = |text: &&str| entry.only.is_empty() || exactly(&entry.only, text);
    let stray = match entry.args {
        Some(Args::None) => plain.first(),
        Some(Args::Path) => plain.get(1),
        Some(Args::Sed) => plain.first().filter(|script| !crate::sed::only_prints(script)),
        _ => plain.iter().find(|text| !is_listed(text)),
    };
    match stray {
        Some(text) if entry.args == Some(Args::None) => return Err(Misfit::Task(unlisted(text))),
        Some(text) => return Err(misfit(unlisted(text))),
        None if entry.args == Some(Args::Text) => {}
        None => fit.paths = plain.split_off(usize::from(takes_pattern && !fit.has_pattern).min(plain.len())),
    }
    Ok(fit)
}

/// The words after the entry's program and subcommands, if they are there with all that it requires.
fn lead<'a>(entry: &Entry, words: &'a [Word]) -> Option<&'a [Word]> {
    let path = words.first()?.text.as_str();
    let installed =
        TOOL_FOLDERS.iter().find_map(|it| path.strip_prefix("./").unwrap_or(path).strip_prefix(it));
    let program = installed.unwrap_or(path);
    let is_program = |choice: &str| choice.contains('/') == program.contains('/') && exactly(choice, program);
    let mut rest = entry.program().split('|').any(is_program).then_some(&words[1..])?;
    for choices in entry.command.split(' ').skip(1) {
        rest = rest.split_first().filter(|(word, _)| exactly(choices, &word.text))?.1;
    }
    let has = |choices| rest.iter().take_while(|it| it.text != "--").any(|word| exactly(choices, &word.text));
    entry.with.split_whitespace().all(has).then_some(rest)
}

fn entry_name(words: &[Word]) -> String {
    part(&crate::shell::join(words))
}

/// Takes one option and its values, and returns the words after them.
fn option<'a>(options: &[&str], text: &'a str, after: &'a [Word], fit: &mut Fit<'a>) -> Option<&'a [Word]> {
    let kinds = |name: &str| {
        options.iter().find_map(|option| {
            let listed = option.trim_end_matches(['=', ':', '!', '>']);
            exactly(listed, name).then(|| &option[listed.len()..])
        })
    };
    if !text.contains('=') && kinds(text) == Some("")
        || options.contains(&text) && !text.ends_with(['=', ':', '!', '>'])
    {
        return Some(after);
    }
    let (name, attached) = text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
    // With one letter, as in `-f=x`, some programs take the `=` for part of the value.
    match kinds(name) {
        Some("") if name.len() > 2 => return values("=", attached, after, fit),
        Some("") => return None,
        Some(kinds) => return values(kinds, attached, after, fit),
        None => {}
    }
    if options.contains(&"-#") && text[1..].bytes().all(|it| it.is_ascii_digit()) {
        return Some(after);
    }
    let letters = options.iter().filter_map(|it| it.strip_prefix("-[")?.strip_suffix(']'));
    let letters = letters.map(str::to_owned).reduce(|all, more| all + &more)?;
    let tail = text[1..].trim_start_matches(|it| letters.contains(it));
    let Some(letter) = tail.chars().next() else { return Some(after) };
    let kinds = kinds(&format!("-{letter}")).filter(|kinds| !kinds.is_empty() && letter != '-')?;
    values(kinds, Some(&tail[letter.len_utf8()..]).filter(|it| !it.is_empty()), after, fit)
}

fn values<'a>(
    kinds: &str,
    mut attached: Option<&'a str>,
    mut after: &'a [Word],
    fit: &mut Fit<'a>,
) -> Option<&'a [Word]> {
    for kind in kinds.chars() {
        let value = match attached.take() {
            Some(value) => value,
            None => {
                let (next, rest) = after.split_first()?;
                after = rest;
                // If the entry is wrong that it takes a value, this would be an option that nobody checked.
                let is_value =
                    kind == '!' || !is_option(&next.text) || next.text.as_bytes()[1].is_ascii_digit();
                is_value.then_some(next.text.as_str())?
            }
        };
        match kind {
            '=' => fit.values.push(value),
            '>' => fit.folders.push(value),
            '!' => fit.has_pattern = true,
            _ => {}
        }
    }
    Some(after)
}
