//! A script is as bad as its worst part.

use std::path::PathBuf;

use fleet::tier::Verdict;

use super::{Judge, MAX_COMMAND, too_much};
use crate::pattern::is_option;
use crate::shell::{self, Join, Step, Word};
use crate::site::{Access, tidy};
use crate::verdict::{caution, destructive, highest, is_destructive, part, safe};

/// How many folders a command is checked from, when it is not certain which `cd` worked.
const MAX_FOLDERS: usize = 8;
/// How many commands back in a pipe text is taken to come from.
const MAX_PIPED: usize = 4;

impl Judge<'_> {
    /// `input` is the text that it may be given on standard input.
    pub(super) fn script(&mut self, source: &str, input: &[String]) -> Verdict {
        if source.len() > MAX_COMMAND || !self.spend(100 + source.len()) {
            return too_much();
        }
        let script = shell::parse(source);
        let (start, mut visited) = (self.folders.clone(), self.folders.clone());
        let (mut outer, mut nested, mut piped) = (Vec::new(), Vec::new(), input.to_vec());
        for (at, step) in script.steps.iter().enumerate() {
            if matches!(step.join, Join::Then | Join::Or) && !step.is_nested {
                self.folders.clone_from(&visited);
            }
            let from_pipe = step.join == Join::Pipe || at == 0;
            let mut input = if from_pipe { std::mem::take(&mut piped) } else { Vec::new() };
            input.extend(step.input.iter().cloned());
            let verdicts = if step.is_nested { &mut nested } else { &mut outer };
            verdicts.extend(step.writes.iter().filter_map(|file| self.redirect(&file.text, &input)));
            verdicts.extend(emptied(step));
            verdicts.extend(match step.words.first().map(|word| word.text.as_str()) {
                Some("cd" | "pushd") => Some(self.cd(step, script.steps.get(at + 1), &mut visited)),
                Some(_) => Some(self.command(&step.words, &input)),
                None => None,
            });
            if verdicts.iter().rev().take(2 + step.writes.len()).any(is_destructive) {
                break;
            }
            if script.steps.get(at + 1).is_some_and(|next| next.join == Join::Pipe || next.is_nested) {
                // What echo or cat would print. It is never empty, which tells a pipe from no input.
                let args = &step.words[step.words.len().min(1)..];
                input.push(
                    shell::join(&args[args.iter().take_while(|it| is_option(&it.text)).count()..])
                        .replace("\\n", "\n"),
                );
                piped = input.split_off(input.len().saturating_sub(MAX_PIPED));
            }
        }
        for piece in &script.unparsed {
            nested.push(self.deeper(|judge| judge.script(piece, &[])));
        }
        self.folders = start;
        let all = outer.into_iter().chain(nested).chain(script.doubt.map(caution));
        highest(all).unwrap_or_else(|| caution("there is no command"))
    }

    fn redirect(&mut self, file: &str, input: &[String]) -> Option<Verdict> {
        if file == "/dev/null" {
            return None;
        }
        let holds_instructions = self.places.holds_instructions(&self.folders[0], file);
        let texts = input.iter().filter(|text| holds_instructions && self.spend(text.len()));
        let findings: Vec<_> = texts.filter_map(|text| crate::lint::check(file, text)).collect();
        highest(findings.into_iter().chain(self.check(file, Access::Write)))
    }

    pub(super) fn cd(&mut self, step: &Step, next: Option<&Step>, visited: &mut Vec<PathBuf>) -> Verdict {
        let args = &step.words[1..];
        let target = args.iter().find(|it| !is_option(&it.text)).map_or("~", |it| &it.text);
        let before = self.folders.clone();
        let mut verdict = self.enter(target).unwrap_or_else(|| safe(""));
        if !matches!(args, [Word { is_literal: true, text, .. }] if !text.starts_with(['-', '+'])) {
            verdict = caution("cd goes to a folder that is not plainly named");
        }
        // After `||` it may not run, and in a pipe it moves only itself.
        if matches!(step.join, Join::Or | Join::Pipe) || next.is_some_and(|it| it.join == Join::Pipe) {
            self.folders.extend(before);
        }
        visited.retain(|it| !self.folders.contains(it));
        visited.splice(..0, self.folders.iter().cloned());
        if visited.len().max(self.folders.len()) > MAX_FOLDERS {
            visited.truncate(MAX_FOLDERS);
            self.folders.truncate(MAX_FOLDERS);
            return caution("cd is used too often to follow");
        }
        verdict
    }

    /// Moves to a folder, and says what is wrong with it.
    pub(super) fn enter(&mut self, target: &str) -> Option<Verdict> {
        let verdict = self.check(target, Access::Read);
        self.folders = self.folders.iter().map(|folder| tidy(&self.places.locate(folder, target))).collect();
        verdict.map(|it| Verdict {
            why: format!("leaves the repository's ordinary folders: {}", part(target)),
            ..it
        })
    }
}

/// A command that prints nothing, such as `: > file`, is there only to empty the file.
fn emptied(step: &Step) -> Option<Verdict> {
    let file = step.writes.iter().find(|it| step.overwrites && !it.text.starts_with("/dev/"))?;
    let is_silent =
        matches!(shell::join(&step.words).trim(), "" | ":" | "true" | "cat /dev/null" | "echo -n" | "printf");
    is_silent.then(|| destructive(format!("> empties a file: {}", part(&file.text))))
}
