//! Searching what was said, at the speed of searching the bytes.
//!
//! The pattern is turned into a looser one for the same text inside a JSON string. That runs over the raw
//! file, and only the lines that it finds are parsed and held against the real pattern.

use fleet::search::{Matcher, QueryError};
use jiff::Timestamp;
use regex_automata::Input;
use regex_automata::meta::Regex;
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Repetition};

use super::{Record, Speaker, line_around};

/// A class of up to this many characters is spelled out, which lets the regex skip ahead by its literals.
const SMALL_CLASS: usize = 8;
/// A longer word is no quicker to find.
const LONG_WORD: usize = 16;

#[derive(Clone)]
pub struct Finder {
    matcher: Matcher,
    encoded: Regex,
}

#[derive(Debug)]
pub struct Hit {
    pub at: Option<Timestamp>,
    pub cwd: Option<String>,
    pub speaker: Speaker,
    pub tool: Option<String>,
    pub snippet: String,
}

impl Finder {
    pub fn new(matcher: Matcher) -> Result<Finder, QueryError> {
        let encoded = Regex::builder()
            .configure(Regex::config().utf8_empty(false))
            .build_from_hir(&encode(&from_longest_word(matcher.pattern())))
            .map_err(|_| QueryError::TooLarge)?;
        Ok(Finder { matcher, encoded })
    }

    /// Adds a hit for each entry that matches, in these whole lines.
    pub fn find(&self, lines: &[u8], hits: &mut Vec<Hit>) {
        let mut from = 0;
        while from < lines.len()
            && let Some(end) = self.encoded.search_half(&Input::new(lines).range(from..).earliest(true))
        {
            let line = line_around(lines, end.offset());
            from = line.end + 1;
            let Some(Record { at, cwd, entries }) = Record::parse(&lines[line]) else { continue };
            hits.extend(entries.into_iter().filter_map(|entry| {
                let snippet = self.matcher.snippet(&entry.text)?;
                let (cwd, tool) = (cwd.as_deref().map(Into::into), entry.tool.map(Into::into));
                Some(Hit { at, cwd, speaker: entry.speaker, tool, snippet })
            }));
        }
    }
}

/// The end of `pattern`, from its longest stretch of known characters on. Whatever holds a match of the whole
/// holds one of that, and a regex that starts with a word skips ahead to it.
fn from_longest_word(pattern: &Hir) -> Hir {
    let HirKind::Concat(parts) = pattern.kind() else { return pattern.clone() };
    let known = |part: &Hir| match part.kind() {
        HirKind::Literal(literal) => Some(literal.0.len()),
        HirKind::Class(Class::Unicode(class)) if is_small(class) => Some(1),
        _ => None,
    };
    let stretch = |start: &usize| parts[*start..].iter().map_while(known).take(LONG_WORD).sum::<usize>();
    let start = (0..parts.len()).rev().max_by_key(stretch).unwrap_or(0);
    Hir::concat(parts[start..].to_vec())
}

fn members(class: &ClassUnicode) -> impl Iterator<Item = char> {
    class.iter().flat_map(|range| range.start()..=range.end())
}

fn is_small(class: &ClassUnicode) -> bool {
    members(class).nth(SMALL_CLASS).is_none()
}

/// A pattern that matches at least the JSON for whatever `pattern` matches, and never a raw newline.
fn encode(pattern: &Hir) -> Hir {
    match pattern.kind() {
        // The neighbours of a match are not the same in JSON.
        HirKind::Empty | HirKind::Look(_) => Hir::empty(),
        HirKind::Literal(literal) => {
            let one = |c| encode_class(ClassUnicode::new([ClassUnicodeRange::new(c, c)]));
            Hir::concat(String::from_utf8_lossy(&literal.0).chars().map(one).collect())
        }
        HirKind::Class(Class::Unicode(class)) => encode_class(class.clone()),
        HirKind::Class(Class::Bytes(class)) => class.to_unicode_class().map_or_else(Hir::fail, encode_class),
        HirKind::Repetition(it) => Hir::repetition(it.with(encode(&it.sub))),
        HirKind::Capture(it) => encode(&it.sub),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(encode).collect()),
        HirKind::Alternation(parts) => Hir::alternation(parts.iter().map(encode).collect()),
    }
}

fn encode_class(mut class: ClassUnicode) -> Hir {
    let mut ways: Vec<Hir> = match is_small(&class) {
        true => members(&class).flat_map(escapes).map(|escape| Hir::literal(escape.into_bytes())).collect(),
        false => vec![any_escape()],
    };
    class.difference(&ranges(&[('\0', '\x1f'), ('"', '"'), ('\\', '\\')]));
    if !class.ranges().is_empty() {
        ways.push(Hir::class(Class::Unicode(class)));
    }
    Hir::alternation(ways)
}

/// How JSON may escape `c`. Claude Code writes what is beyond ASCII as it is, but other tools may not.
fn escapes(c: char) -> Vec<String> {
    let json = serde_json::Value::from(c.to_string()).to_string();
    let short = Some(&json[1..json.len() - 1]).filter(|short| short.starts_with('\\')).map(String::from);
    let long = (!c.is_ascii())
        .then(|| c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect());
    short.into_iter().chain(long).collect()
}

/// A backslash and up to eleven more characters, which is enough for a surrogate pair.
fn any_escape() -> Hir {
    let rest = Hir::class(Class::Unicode(ranges(&[('"', 'u')])));
    let rest = Hir::repetition(Repetition { min: 1, max: Some(11), greedy: false, sub: rest.into() });
    Hir::concat(vec![Hir::literal(*b"\\"), rest])
}

fn ranges(ranges: &[(char, char)]) -> ClassUnicode {
    ClassUnicode::new(ranges.iter().map(|&(first, last)| ClassUnicodeRange::new(first, last)))
}

#[cfg(test)]
mod tests {
    use fleet::search::Query;
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn matcher(text: &str, is_regex: bool) -> Matcher {
        Matcher::new(&Query { text: text.into(), is_regex }).unwrap()
    }

    fn snippets(matcher: Matcher, lines: &str) -> Vec<String> {
        let mut hits = Vec::new();
        Finder::new(matcher).unwrap().find(lines.as_bytes(), &mut hits);
        hits.into_iter().map(|hit| hit.snippet).collect()
    }

    fn prompt(text: &str) -> String {
        format!("{}\n", json!({"type": "user", "message": {"content": text}}))
    }

    #[test]
    fn keys_and_escapes_are_not_what_was_said() {
        for wanted in ["message", "user", r"\n", "ntwo", "\""] {
            assert!(snippets(matcher(wanted, false), &prompt("one\ntwo")).is_empty(), "{wanted}");
        }
    }

    const TEXT: &str = "[abkKéÉ😀 \"\\\\/\n\t\x1b]";

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_first_pass_loses_nothing(
            texts in prop::collection::vec(prop::string::string_regex(&format!("x{TEXT}{{0,12}}")).unwrap(), 1..6),
            literal in prop::string::string_regex(&format!("{TEXT}{{1,2}}")).unwrap(),
            regex in r#"(a|é|😀|"|\\\\|\\n|\\s|\\S|\\w|\\b|\^|\$|\.|\[\^a\]|b\*|\(k\|\\t\)\+){1,3}"#,
            is_ascii: bool,
        ) {
            let escape = |c: char| if is_ascii && !c.is_ascii() { escapes(c).concat() } else { c.into() };
            let lines: String = texts.iter().map(|text| prompt(text)).collect::<String>().chars().map(escape).collect();
            for matcher in [matcher(&literal, false), matcher(&regex, true)] {
                let expected: Vec<String> = texts.iter().filter_map(|text| matcher.snippet(text)).collect();
                prop_assert_eq!(snippets(matcher, &lines), expected);
            }
        }
    }
}
