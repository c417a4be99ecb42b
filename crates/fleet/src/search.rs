//! What a search looks for, and how a hit is shown.

use regex_automata::meta::Regex;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::Hir;
use serde::{Deserialize, Serialize};

/// A snippet has at most this many characters before the match, and this many from its start on.
const CHARS_BEFORE: usize = 40;
const CHARS_AFTER: usize = 120;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Query {
    pub text: String,
    pub is_regex: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum QueryError {
    #[error("the text to search for is empty")]
    Empty,
    #[error("{0}\nwithout --regex, the text is searched for as it is")]
    Syntax(String),
    #[error("the pattern is too large; search for a part of it")]
    TooLarge,
}

/// A hit in a session's history.
#[derive(Debug, Serialize, Deserialize)]
pub struct LineHit {
    /// Counted from 1, in what `fm logs` prints.
    pub line: u64,
    pub snippet: String,
}

#[derive(Clone)]
pub struct Matcher {
    pattern: Hir,
    regex: Regex,
}

impl Query {
    /// Case matters only if the text has a capital letter. In a regex, `\S` and the like are not letters.
    fn has_capital(&self) -> bool {
        let mut escaped = false;
        self.text.chars().any(|c| {
            let is_capital = !escaped && c.is_uppercase();
            escaped = self.is_regex && !escaped && c == '\\';
            is_capital
        })
    }
}

impl Matcher {
    pub fn new(query: &Query) -> Result<Matcher, QueryError> {
        if query.text.is_empty() {
            return Err(QueryError::Empty);
        }
        let pattern = if query.is_regex { query.text.clone() } else { regex_syntax::escape(&query.text) };
        let mut parser = ParserBuilder::new().case_insensitive(!query.has_capital()).multi_line(true).build();
        let pattern = parser.parse(&pattern).map_err(|error| QueryError::Syntax(error.to_string()))?;
        let regex = Regex::builder().build_from_hir(&pattern).map_err(|_| QueryError::TooLarge)?;
        Ok(Matcher { pattern, regex })
    }

    pub fn pattern(&self) -> &Hir {
        &self.pattern
    }

    /// The first match in `text`, with some of the line around it. It is not yet safe to print.
    pub fn snippet(&self, text: &str) -> Option<String> {
        let found = self.regex.find(text)?;
        let (before, from) = text.split_at(found.start());
        let before = before.rsplit('\n').next().unwrap_or_default().trim_start();
        let line_end = text[found.end()..].find('\n').map_or(from.len(), |rest| found.len() + rest);
        let from = from[..line_end].trim_end();
        let start = before.char_indices().nth_back(CHARS_BEFORE - 1).map_or(0, |(at, _)| at);
        let end = from.char_indices().nth(CHARS_AFTER).map_or(from.len(), |(at, _)| at);
        let mark = |is_cut| if is_cut { "…" } else { "" };
        Some([mark(start > 0), &before[start..], &from[..end], mark(end < from.len())].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn snippet(wanted: &str, is_regex: bool, text: &str) -> Option<String> {
        Matcher::new(&Query { text: wanted.into(), is_regex }).unwrap().snippet(text)
    }

    #[test]
    fn case_matters_only_with_a_capital() {
        for (wanted, is_regex, found) in [
            ("été", false, true),
            ("Été", false, false),
            (r"é\Sé", true, true),
            (r"\\N", true, false),
            (r"\N", false, false),
            ("é.é", false, false),
        ] {
            assert_eq!(snippet(wanted, is_regex, r"ÉTÉ \n").is_some(), found, "{wanted}");
        }
    }

    #[test]
    fn a_snippet_is_the_line_around_the_match() {
        assert_eq!(snippet("b", false, "x\n  a b c \ny").unwrap(), "a b c");
        let long = format!("{0}b{0}", "日".repeat(500));
        assert_eq!(
            snippet("b", false, &long).unwrap(),
            format!("…{}b{}…", "日".repeat(40), "日".repeat(119))
        );
    }
}
