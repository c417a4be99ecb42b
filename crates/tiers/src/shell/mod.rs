//! A Bash script as a flat list of simple commands, however they are nested.

mod plain;
mod tree;
mod word;

use std::collections::HashMap;
use std::ops::Range;

use tree_sitter::Node;

pub use self::plain::parse_plain;
pub use self::word::{Word, join};
use crate::verdict::part;

/// Levels of the syntax tree that are looked at. Each `&&` of a list is one.
const MAX_DEPTH: usize = 300;
/// The longest value that is remembered of a variable.
const MAX_VALUE: usize = 256;
const UNREADABLE: &str = "the command could not be parsed";

/// How a command follows the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Join {
    #[default]
    Then,
    And,
    Or,
    Pipe,
}

#[derive(Debug, Default)]
pub struct Step {
    pub join: Join,
    /// It is inside a word of the next step that is not.
    pub is_nested: bool,
    pub words: Vec<Word>,
    /// The files that its output is sent to.
    pub writes: Vec<Word>,
    /// One of those is with `>`, and not `>>`.
    pub overwrites: bool,
    /// Its heredocs, and the names of files that it is given as input.
    pub input: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Script {
    pub steps: Vec<Step>,
    /// Pieces that the shell would run and the parser left as text.
    pub unparsed: Vec<String>,
    /// Why it is more than simple commands joined by pipes and lists.
    pub doubt: Option<String>,
    /// Its steps may not be all that it runs.
    pub is_broken: bool,
}

pub fn parse(source: &str) -> Script {
    parse_as(source, false)
}

/// The words of each simple command that the parser finds, to hold against another tokenizer's.
pub fn commands(source: &str) -> Vec<Vec<String>> {
    let steps = parse(source).steps.into_iter().filter(|it| !it.words.is_empty());
    steps.map(|step| step.words.into_iter().map(|it| it.text).collect()).collect()
}

fn parse_as(source: &str, is_lenient: bool) -> Script {
    let tree = tree::parse(source);
    let mut walk = Walk { source, is_lenient, ..Walk::default() };
    if tree.as_ref().is_none_or(|tree| tree.root_node().has_error()) {
        walk.script.is_broken = true;
        walk.doubt(UNREADABLE);
        // A shell runs a whole first line, whatever follows it. The parser's recovery may take that apart.
        walk.script.unparsed.extend(source.split_once('\n').map(|(first, _)| first.to_owned()));
    }
    if let Some(hidden) = source.chars().find(|&c| fleet::text::is_hidden(c) && c != '\n' && c != '\t') {
        walk.doubt(format!("the command has a hidden character: {}", hidden.escape_unicode()));
    }
    if let Some(tree) = &tree {
        walk.node(tree.root_node());
    }
    walk.account(source.len()..source.len(), true);
    walk.script
}

#[derive(Default)]
struct Walk<'a> {
    source: &'a str,
    /// A redirect to or from a named file raises no doubt, and neither does `$?`.
    is_lenient: bool,
    script: Script,
    join: Join,
    depth: usize,
    nesting: usize,
    /// The step that a redirect belongs to.
    last: Option<usize>,
    /// The source up to here is all words, operators and space.
    accounted: usize,
    variables: HashMap<&'a str, String>,
}

impl<'a> Walk<'a> {
    fn text(&self, node: Node) -> &'a str {
        self.source.get(node.byte_range()).unwrap_or_default()
    }

    fn doubt(&mut self, why: impl Into<String>) {
        self.script.doubt.get_or_insert_with(|| why.into());
    }

    /// The parser skips some things that a shell does not, so nothing but space may lie between two tokens.
    /// A new line may only where a command starts.
    fn account(&mut self, token: Range<usize>, starts: bool) {
        let gap = self.source.get(self.accounted..token.start).map(|gap| gap.replace(" \\\n", " "));
        if !gap.is_some_and(|gap| gap.chars().all(|c| c == ' ' || c == '\t' || c == '\n' && starts)) {
            self.doubt(UNREADABLE);
        }
        self.accounted = token.end;
    }

    fn follows_space(&self, node: Node) -> bool {
        self.source
            .get(..node.start_byte())
            .is_some_and(|it| it.is_empty() || it.ends_with([' ', '\t', '\n']))
    }

    /// Also tells `visit` whether a child starts a line. The parser runs a line into the one before after some pipes,
    /// and if it starts with a backslash.
    fn each_in_lines(&mut self, node: Node<'a>, mut visit: impl FnMut(&mut Self, Node<'a>, bool)) {
        let mut end = node.start_byte();
        self.each(node, |walk, child| {
            let gap = walk.source.get(end..child.start_byte()).unwrap_or_default().replace("\\\n", "");
            end = child.end_byte();
            visit(walk, child, gap.contains('\n') || walk.text(child).starts_with('\n'));
        });
    }

    /// Calls `visit` for each child, unless they lie too deep.
    fn each(&mut self, node: Node<'a>, mut visit: impl FnMut(&mut Self, Node<'a>)) {
        if self.depth == MAX_DEPTH {
            self.script.is_broken = true;
            return self.doubt("the command is nested too deeply to check");
        }
        self.depth += 1;
        node.children(&mut node.walk()).for_each(|child| visit(self, child));
        self.depth -= 1;
    }

    fn node(&mut self, node: Node<'a>) {
        match node.kind() {
            "program" | "list" | "pipeline" => self.each(node, Self::node),
            "redirected_statement" => {
                self.last = None;
                self.each(node, Self::node);
            }
            "command" => self.command(node),
            "file_redirect" | "heredoc_redirect" | "herestring_redirect" => self.redirect(node),
            "variable_assignment" => self.assign(node),
            "&&" => self.operator(node, Join::And),
            "||" => self.operator(node, Join::Or),
            "|" | "|&" => self.operator(node, Join::Pipe),
            ";" => self.operator(node, Join::Then),
            "&" => self.doubt("& leaves a command running"),
            "comment" if self.follows_space(node) => self.account(node.byte_range(), true),
            "command_substitution" | "process_substitution" => self.substitution(node),
            "ERROR" => self.salvage(node),
            "for_statement" => {
                self.doubt("more than a plain command: for");
                self.remember(node, "variable");
                // Not the first value again, or each loop inside it would double the work.
                let first = node.child_by_field_name("value");
                self.each(node, |walk, child| {
                    if Some(child) != first {
                        walk.node(child)
                    }
                });
            }
            _ => {
                let start = self.text(node).split_whitespace().next().unwrap_or_default();
                self.doubt(format!("more than a plain command: {}", part(start)));
                self.each(node, Self::node);
            }
        }
    }

    fn operator(&mut self, node: Node, join: Join) {
        self.account(node.byte_range(), false);
        self.join = join;
    }

    fn substitution(&mut self, node: Node<'a>) {
        self.doubt(format!("the shell expands {}", part(self.text(node))));
        let outer = (std::mem::take(&mut self.join), self.last);
        self.nesting += 1;
        self.each(node, Self::node);
        self.nesting -= 1;
        (self.join, self.last) = outer;
    }

    fn assign(&mut self, node: Node<'a>) {
        self.doubt(format!(
            "sets a variable: {}",
            part(self.text(node).split('=').next().unwrap_or_default())
        ));
        self.remember(node, "name");
    }

    /// Keeps a variable's value, or a loop's first, to fill in where it is used.
    fn remember(&mut self, node: Node<'a>, field: &str) {
        let name = node.child_by_field_name(field).map_or("", |it| self.text(it));
        let value = node.child_by_field_name("value").map(|it| self.word(it).text).unwrap_or_default();
        if value.len() <= MAX_VALUE {
            self.variables.insert(name, value);
        }
    }

    fn push(&mut self, words: Vec<Word>) -> usize {
        let step = Step {
            join: std::mem::take(&mut self.join),
            is_nested: self.nesting > 0,
            words,
            ..Step::default()
        };
        self.script.steps.push(step);
        *self.last.insert(self.script.steps.len() - 1)
    }

    fn command(&mut self, node: Node<'a>) {
        let (mut words, mut redirects) = (Vec::new(), Vec::new());
        self.each_in_lines(node, |walk, child, starts_line| match child.kind() {
            "variable_assignment" => walk.assign(child),
            "file_redirect" | "herestring_redirect" => redirects.push(child),
            "subshell" | "comment" | "ERROR" => {
                walk.doubt(UNREADABLE);
                walk.node(child);
            }
            _ => {
                if !words.is_empty() && starts_line {
                    walk.push(std::mem::take(&mut words));
                }
                let word = walk.argument(child, words.is_empty());
                match words.is_empty() && walk.text(child).starts_with('$') && !word.is_output {
                    true => words.extend(
                        word.text.split_whitespace().map(|it| Word { text: it.into(), ..Word::default() }),
                    ),
                    false => words.push(word),
                }
            }
        });
        self.push(words);
        redirects.into_iter().for_each(|redirect| self.redirect(redirect));
    }

    fn argument(&mut self, node: Node<'a>, starts: bool) -> Word {
        if !starts && !self.follows_space(node) {
            self.doubt(UNREADABLE);
        }
        self.account(node.byte_range(), starts);
        self.word(node)
    }

    fn redirect(&mut self, node: Node<'a>) {
        let owner = self.last.unwrap_or_else(|| self.push(Vec::new()));
        let mut step = owner;
        let text = self.text(node);
        if (text == "2>&1" || self.is_lenient && text == ">&2") && self.follows_space(node) {
            return self.account(node.byte_range(), false);
        }
        if self.is_lenient && node.kind() == "file_redirect" {
            return self.plain_redirect(node, owner);
        }
        self.doubt(format!("has a redirect: {}", part(text.lines().next().unwrap_or_default())));
        let (mut operator, mut is_quoted) = (None, false);
        self.each_in_lines(node, |walk, child, starts_line| match child.kind() {
            "file_descriptor" | "heredoc_end" => {}
            "heredoc_start" => (operator, is_quoted) = (None, walk.text(child).contains(['\'', '"', '\\'])),
            "heredoc_body" => {
                let body = walk.text(child);
                walk.script.steps[owner].input.push(body.to_owned());
                if !is_quoted {
                    walk.each(child, Self::node);
                    let body = body.replace("\\`", "");
                    walk.script.unparsed.extend(body.split('`').skip(1).step_by(2).map(str::to_owned));
                }
            }
            kind if !child.is_named() && kind.contains(['<', '>']) => operator = Some(kind),
            kind if is_word(kind) => {
                let word = walk.word(child);
                if operator.is_none() && starts_line {
                    step = walk.push(Vec::new());
                }
                let step = &mut walk.script.steps[step];
                match operator.take() {
                    Some(">&") if kind == "number" => {}
                    Some(operator) if operator.contains('>') => {
                        step.overwrites |= operator == ">";
                        step.writes.push(word);
                    }
                    Some(_) => step.input.push(word.text),
                    None => step.words.push(word),
                }
            }
            _ => walk.node(child),
        });
    }

    /// The parser puts the arguments that follow a redirect inside it.
    fn plain_redirect(&mut self, node: Node<'a>, owner: usize) {
        let mut operator = None;
        self.each(node, |walk, child| match child.kind() {
            "file_descriptor" if walk.follows_space(child) && matches!(walk.text(child), "1" | "2") => {
                walk.account(child.byte_range(), false)
            }
            kind @ (">" | ">>" | "&>" | "<") => {
                walk.account(child.byte_range(), false);
                operator = Some(kind);
            }
            kind if is_word(kind) && operator.is_none() => {
                let word = walk.argument(child, false);
                walk.script.steps[owner].words.push(word);
            }
            // To zsh, `>!` is one operator.
            kind if is_word(kind)
                && !walk.text(child).starts_with('!')
                && word::is_literal(walk.text(child)) =>
            {
                walk.account(child.byte_range(), false);
                let (word, step) = (walk.word(child), &mut walk.script.steps[owner]);
                if operator.take() == Some("<") { step.input.push(word.text) } else { step.writes.push(word) }
            }
            _ => walk.doubt(UNREADABLE),
        });
    }

    /// Takes each run of words that the parser could not place as a command.
    fn salvage(&mut self, node: Node<'a>) {
        let mut words = Vec::new();
        self.each(node, |walk, child| {
            if is_word(child.kind()) {
                return words.push(walk.word(child));
            } else if !words.is_empty() {
                walk.push(std::mem::take(&mut words));
            }
            walk.node(child);
        });
        self.push(words);
    }

    fn word(&mut self, node: Node<'a>) -> Word {
        let source = self.text(node);
        if let Some(text) = Some(source).filter(|it| word::is_literal(it)).and_then(word::unquote) {
            return Word { text, is_literal: true, is_output: false };
        }
        if self.is_lenient && !source.contains('\\') && word::is_literal(&source.replace("$?", "0")) {
            return Word { text: source.to_owned(), ..Word::default() };
        }
        let mut word = Word::default();
        self.gather(node, &mut word);
        self.doubt(format!("the shell expands {}", part(source)));
        word
    }

    /// Adds the parts of a word that is not literal.
    fn gather(&mut self, node: Node<'a>, word: &mut Word) {
        let source = self.text(node);
        match node.kind() {
            "command_name" | "concatenation" | "translated_string" => {
                self.each(node, |walk, it| walk.gather(it, word))
            }
            "string" => {
                let mut end = node.start_byte();
                self.each(node, |walk, child| {
                    word.text += walk.source.get(end..child.start_byte()).unwrap_or_default();
                    end = child.end_byte();
                    walk.gather(child, word);
                });
            }
            "\"" => word.text += source.trim_end_matches('"'),
            "string_content" => word.text += &word::unquote(&format!("\"{source}\"")).unwrap_or_default(),
            "word" | "raw_string" => word.text += &word::unquote(source.trim_start()).unwrap_or_default(),
            "ansi_c_string" => {
                word.text += &source.trim_start_matches('$').trim_matches('\'').replace("\\n", "\n")
            }
            kind => {
                let name = source.strip_prefix('$').map(|it| it.trim_matches(['{', '}']));
                word.text += name.and_then(|it| self.variables.get(it)).map_or(source, String::as_str);
                word.is_output |= kind.ends_with("_substitution");
                if node.child_count() > 0 && kind != "simple_expansion" {
                    self.node(node);
                }
            }
        }
    }
}

fn is_word(kind: &str) -> bool {
    matches!(kind, "word" | "number" | "concatenation" | "command_name")
        || kind.ends_with("string")
        || kind.ends_with("expansion")
        || kind.ends_with("_substitution")
}
