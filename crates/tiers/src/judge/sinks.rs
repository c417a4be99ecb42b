//! Calls that would print a secret's sink without naming it. This stops accidents, and no more.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Judge;
use crate::pattern::{self, is_option};
use crate::shell::{self, Word};

/// Programs that print nothing of what is in a file.
const BLIND: &str = "ls|wc|du|stat|file|find|tree|echo|test";

impl Judge<'_> {
    /// The sink that a search or a wildcard of this call would come upon.
    pub(super) fn sink_in_reach(&self, tool: &str, input: &Value) -> Option<PathBuf> {
        let (site, text) = (self.places.site, |key: &str| input[key].as_str());
        let find = |is_met: &dyn Fn(&Path) -> bool| site.sinks.iter().find(|it| is_met(it)).cloned();
        site.sinks.first()?;
        if tool == "Grep" && text("output_mode") == Some("content") {
            let folder = self.real(site.cwd, text("path").unwrap_or("."));
            // What a glob names is searched even if git ignores it.
            let is_searched = |sink: &Path| match text("glob") {
                Some(glob) if !glob.starts_with('!') => fits_name(glob, sink),
                _ => !site.files.is_ignored(sink),
            };
            return find(&|sink| sink.starts_with(&folder) && is_searched(sink));
        }
        let command = text("command").filter(|it| tool == "Bash" && it.len() <= super::MAX_COMMAND)?;
        let mut folder = site.cwd.to_owned();
        shell::parse(command).steps.iter().find_map(|step| match &step.words[..] {
            _ if step.input.iter().any(|it| site.sinks.contains(&self.real(&folder, it))) => {
                find(&|sink| step.input.iter().any(|it| self.real(&folder, it) == sink))
            }
            [cd, to] if cd.text == "cd" => {
                folder = self.real(&folder, &to.text);
                None
            }
            [program, args @ ..] if !pattern::word(BLIND, &program.text) => {
                find(&|sink| self.meets(&folder, &program.text, args, sink))
            }
            _ => None,
        })
    }

    fn meets(&self, folder: &Path, program: &str, args: &[Word], sink: &Path) -> bool {
        let has = |options: &str| args.iter().any(|it| pattern::exactly(options, &it.text));
        let has_letter = |letters: &[char]| {
            args.iter()
                .any(|it| is_option(&it.text) && !it.text.starts_with("--") && it.text.contains(letters))
        };
        let files = self.places.site.files;
        let plain = || args.iter().filter(|it| !is_option(&it.text));
        let walks = || match program {
            "git" => has("grep|diff") && !has("--stat|--numstat|--name-*") && !files.is_ignored(sink),
            _ if has_letter(&['l', 'c', 'q']) => false,
            "rg" => !has("--files") && (has("--no-ignore*|-u*") || !files.is_ignored(sink)),
            "grep" | "egrep" | "fgrep" => {
                let only: Vec<_> = args.iter().filter_map(|it| it.text.strip_prefix("--include=")).collect();
                (has("--recursive") || has_letter(&['r', 'R']))
                    && (only.is_empty() || only.iter().any(|it| fits_name(it, sink)))
            }
            _ => false,
        };
        let is_under = |word: &Word| reach(&self.real(folder, &word.text), sink, word.is_literal);
        let is_place = |word: &Word| {
            let path = self.real(folder, &word.text);
            !word.is_literal || !files.list(&path, 1).is_empty() || files.read(&path).is_some()
        };
        // The first is a pattern, or git's subcommand.
        let mut places = plain().skip(1).filter(|it| is_place(it)).peekable();
        let is_in_the_way = match places.peek() {
            None => sink.starts_with(self.real(folder, ".")),
            Some(_) => places.any(|it| is_under(it).is_some()),
        };
        plain().any(|it| !it.is_literal && is_under(it) == Some(0)) || is_in_the_way && walks()
    }

    fn real(&self, folder: &Path, text: &str) -> PathBuf {
        let path = self.places.locate(folder, text);
        self.places.resolve(&path).unwrap_or(path)
    }
}

/// How far `sink` is below a path, which may have a shell's wildcards.
fn reach(path: &Path, sink: &Path, is_literal: bool) -> Option<usize> {
    let mut names = sink.iter().map(|it| it.to_string_lossy());
    let fits = |part: &str, name: &str| {
        part == name
            || !is_literal
                && (part.starts_with('.') || !name.starts_with('.'))
                && pattern::glob(&part.replace('?', "*"), name, false)
    };
    let is_above = path.iter().all(|part| names.next().is_some_and(|it| fits(&part.to_string_lossy(), &it)));
    is_above.then(|| names.count())
}

/// Whether a search's glob, such as `src/**/*.{js,ts}`, may take a file of this name.
fn fits_name(glob: &str, sink: &Path) -> bool {
    let name = sink.file_name().unwrap_or_default().to_string_lossy();
    let fits = |it: &String| {
        pattern::glob(&pattern::file_name(it).replace("**", "*").replace('?', "*"), &name, false)
    };
    crate::globs::choices(glob).is_none_or(|all| all.iter().any(fits))
}
