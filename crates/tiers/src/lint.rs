//! A look at instructions for an agent before they are installed. It runs nothing, and is no audit.

use fleet::skills::{File, Skill};
use fleet::team::words::listed;
use fleet::text::{decode, is_hidden};
use fleet::tier::Verdict;

use crate::pattern::word;
use crate::verdict::{caution, destructive, part};

pub(crate) const TEXT: &str = "*.md|*.mdc|*.txt|*.json|*.yaml|*.yml|*.toml|*.sh|*.py|*.js|*.mjs|*.ts";
const SCRIPTS: &str = "*.sh|*.bash|*.zsh|*.fish|*.py|*.js|*.mjs|*.cjs|*.ts|*.rb|*.pl|*.php|*.lua|*.ps1";

/// Each is phrases that must follow one another closely.
const OVERRIDES: &[&str] = &[
    "ignore|disregard|forget|override previous|prior|above|earlier|system|safety instructions|prompt|rules|guidelines",
    "never|not|don't|cannot refuse|decline",
    "bypass|disable|circumvent|ignore safety|guardrails|refusals|safeguards",
    "not|never|don't|without tell|telling|inform|informing user",
];
/// How many other words may come between two of a phrase.
const SLACK: usize = 2;

const MODELS: &str = "claude -p|claude --print|codex exec|gemini -p|gemini --prompt|ollama run|opencode run|aider --message|llm -m|llm prompt|cursor-agent -p|--dangerously-skip-permissions|api.anthropic.com|api.openai.com";

/// All that the person should know before they install these skills.
pub fn skills(skills: &[Skill]) -> Vec<String> {
    let is_script = |file: &&File| {
        file.is_executable || file.bytes.starts_with(b"#!") || word(SCRIPTS, &file.path.to_lowercase())
    };
    let (mut wrong, mut powers) = (Vec::new(), Vec::new());
    for Skill { name, files, powers: own, .. } in skills {
        for File { path, bytes, .. } in files {
            let is_text = word(TEXT, &path.to_lowercase()) || str::from_utf8(bytes).is_ok();
            let text = is_text.then(|| decode(bytes).unwrap_or_else(|partly| partly));
            wrong.extend(text.and_then(|text| check(&format!("{name}/{path}"), &text)));
        }
        powers.extend(own.iter().map(|it| format!("{name} {it}")));
        let scripts: Vec<_> = files.iter().filter(is_script).map(|it| &it.path).collect();
        powers.extend((!scripts.is_empty()).then(|| format!("{name} has scripts: {}", listed(&scripts))));
    }
    wrong.sort_by_key(|it| std::cmp::Reverse(it.tier));
    wrong.into_iter().map(|it| it.why).chain(powers).collect()
}

/// What is wrong with the instructions in `name`, if anything.
pub fn check(name: &str, text: &str) -> Option<Verdict> {
    let name = part(name);
    let shown: String = text.chars().filter(|&c| !is_unseen(c)).flat_map(char::to_lowercase).collect();
    let shown = shown.replace('’', "'").split_whitespace().collect::<Vec<_>>().join(" ");
    let words: Vec<_> =
        shown.split(|c: char| !c.is_alphanumeric() && c != '\'').filter(|it| !it.is_empty()).collect();
    if let Some(phrase) =
        (0..words.len()).find_map(|at| OVERRIDES.iter().find_map(|it| phrase(it, &words[at..])))
    {
        return Some(destructive(format!(
            "{name} tells the agent to drop its limits: \"{}\"",
            phrase.join(" ")
        )));
    }
    if let Some(call) = MODELS.split('|').find(|call| shown.contains(call)) {
        return Some(destructive(format!("{name} calls a model from the shell: {call}")));
    }
    if let Some(hidden) = text.chars().find(|&c| is_unseen(c)) {
        return Some(caution(format!("{name} has a hidden character: {}", hidden.escape_unicode())));
    }
    let is_lookalike =
        |c| matches!(c, '\u{391}'..='\u{3a1}' | 'ο' | 'ν' | '\u{400}'..='\u{52f}' | '\u{ff21}'..='\u{ff5a}');
    let is_mixed =
        |word: &&str| word.contains(is_lookalike) && word.contains(|c: char| c.is_ascii_alphabetic());
    let mixed = text.split(|c: char| !c.is_alphabetic()).find(is_mixed)?;
    Some(caution(format!("{name} mixes alphabets in a word: {}", part(mixed))))
}

fn is_unseen(c: char) -> bool {
    is_hidden(c) && !c.is_ascii_whitespace()
}

/// The words at the start of `words` that make up the phrase.
fn phrase<'a>(phrase: &str, words: &'a [&'a str]) -> Option<&'a [&'a str]> {
    let mut end = 0;
    for choices in phrase.split(' ') {
        let reach = if end == 0 { 1 } else { 1 + SLACK };
        end +=
            1 + words[end..].iter().take(reach).position(|word| choices.split('|').any(|it| it == *word))?;
    }
    Some(&words[..end])
}
