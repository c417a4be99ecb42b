//! Scripts in which all is as it is written: simple commands, redirects to named files, and heredocs that
//! expand nothing. The parser's heredocs are not exactly a shell's, so it is given none.

use std::ops::Range;

use super::{Step, parse_as};

/// How many `<<` are looked at. Each costs a parse.
const MAX_HEREDOCS: usize = 8;
/// How Claude writes an argument of several lines.
const AS_WORD: &str = "\"$(cat ";

/// `None` if there is anything else in it.
pub fn parse_plain(source: &str) -> Option<Vec<Step>> {
    let (mut text, mut from) = (source.to_owned(), 0);
    for _ in 0..MAX_HEREDOCS {
        let Some(at) = text[from..].find("<<").map(|it| from + it) else { break };
        let (range, instead) = heredoc(&text, at).unwrap_or((at..at + 2, "<<".into()));
        from = range.start + instead.len();
        text.replace_range(range, &instead);
    }
    steps(&text)
}

fn steps(source: &str) -> Option<Vec<Step>> {
    let script = parse_as(source, true);
    (script.doubt.is_none() && script.unparsed.is_empty()).then_some(script.steps)
}

/// The heredoc whose `<<` is at `at`, and what does the same but for the command's input.
fn heredoc(text: &str, at: usize) -> Option<(Range<usize>, String)> {
    let (line, below) = text[at + 2..].split_once('\n')?;
    let line = line.trim_start_matches(' ');
    let (marker, rest) = line.split_at(line.find(' ').unwrap_or(line.len()));
    let quoted = ['\'', '"'].into_iter().find_map(|it| marker.strip_prefix(it)?.strip_suffix(it));
    let name = quoted.unwrap_or(marker);
    let lines = below.split_inclusive('\n').take_while(|it| !it.starts_with(name));
    let (body, end) = below.split_at(lines.map(str::len).sum());
    let after = end.strip_prefix(name).filter(|it| it.is_empty() || it.starts_with('\n'))?;
    let is_name = !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
    if !is_name || quoted.is_none() && body.contains(['$', '`', '\\']) {
        return None;
    }
    let before = &text[..at];
    if let Some(before) = before.strip_suffix(AS_WORD) {
        let after = after.trim_start_matches(['\n', ' ']).strip_prefix(")\"")?;
        // Some versions of bash join such lines before they look for the end.
        let is_sure = rest.is_empty() && !body.contains("\\\n") && ends_between_words(before);
        let word = format!("'{}'", body.trim_end_matches('\n').replace('\'', "'\\''"));
        return is_sure.then_some((before.len()..text.len() - after.len(), word));
    }
    let is_whole_line = !rest.contains(['\\', '<']) && steps(&format!("{before}{rest}")).is_some();
    (is_whole_line && ends_between_words(before)).then(|| (at..text.len() - after.len(), rest.to_owned()))
}

/// Whether what came next would be a new argument, and not within quotes or a comment.
fn ends_between_words(before: &str) -> bool {
    const NEXT: &str = "next";
    let has_next = |step: &Step| step.words.len() > 1 && step.words.last().is_some_and(|it| it.text == NEXT);
    before.ends_with(' ')
        && before.rsplit('\n').next().is_some_and(|line| !line.contains('#'))
        && steps(&format!("{before}{NEXT}")).is_some_and(|steps| steps.last().is_some_and(has_next))
}
