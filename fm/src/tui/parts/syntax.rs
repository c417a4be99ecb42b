//! Colouring code, in the terminal's own colours. Loading takes a while, so it is for a job's thread.

use std::ops::Range;
use std::sync::LazyLock;

use ratatui::style::Style;
use syntect::easy::ScopeRangeIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use super::look;

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(SyntaxSet::load_defaults_nonewlines);
/// A longer line is not read by a person, and can take the parser seconds.
const MAX_LINE: usize = 500;

pub struct Highlighter {
    state: ParseState,
    stack: ScopeStack,
    styles: Vec<(Scope, Style)>,
}

impl Highlighter {
    pub fn for_file(path: &str) -> Option<Highlighter> {
        let name = match path.rsplit(['.', '/']).next()? {
            "ts" | "tsx" | "jsx" | "mjs" | "cjs" => "js",
            "kt" | "swift" | "dart" => "java",
            name => name,
        };
        let styles = [
            ("comment", look::DIM),
            ("string", look::WARN),
            ("constant", look::ACCENT),
            ("keyword.operator", Style::new()),
            ("keyword", look::ASK),
            ("storage", look::ASK),
            ("entity.name", Style::new().bold()),
            ("markup.heading", Style::new().bold()),
        ];
        let styles =
            styles.iter().filter_map(|(scope, style)| Some((Scope::new(scope).ok()?, *style))).collect();
        Some(Highlighter {
            state: ParseState::new(SYNTAXES.find_syntax_by_extension(name)?),
            stack: ScopeStack::new(),
            styles,
        })
    }

    /// The next line.
    pub fn line(&mut self, text: &str) -> Vec<(Range<usize>, Style)> {
        let steps = (text.len() <= MAX_LINE)
            .then(|| self.state.parse_line(text, &SYNTAXES).ok())
            .flatten()
            .unwrap_or_default();
        let styled = ScopeRangeIterator::new(&steps, text).filter_map(|(range, step)| {
            self.stack.apply(step).ok()?;
            let style_of =
                |scope: &Scope| self.styles.iter().find(|(it, _)| it.is_prefix_of(*scope)).map(|it| it.1);
            Some((range, self.stack.scopes.iter().rev().find_map(style_of)?))
        });
        styled.collect()
    }
}
