//! Finding the local source of a skill, plugin or MCP server that is being installed, for the lint.

use std::collections::VecDeque;

use fleet::tier::Verdict;

use super::Judge;
use crate::lint;
use crate::pattern::{is_option, word};
use crate::verdict::{caution, highest, part};

/// How many files and folders of one source are looked at.
const MAX_FILES: usize = 200;

impl Judge<'_> {
    /// Never Safe: the lint reads instructions, and cannot vouch for the code beside them.
    pub(super) fn instructions<'a>(&mut self, name: &str, args: impl Iterator<Item = &'a str>) -> Verdict {
        let files = self.places.site.files;
        let args: Vec<_> = args.filter(|it| !is_option(it) && !it.is_empty()).collect();
        let mut left: VecDeque<_> = args.iter().map(|it| self.places.locate(&self.folders[0], it)).collect();
        let mut findings: Vec<_> = lint::check("the command", &args.join(" ")).into_iter().collect();
        let (mut read, mut is_whole) = (0, true);
        for _ in 0..MAX_FILES {
            let Some(path) = left.pop_front().filter(|_| self.spend(100)) else { break };
            let file = path.file_name().unwrap_or_default().to_string_lossy();
            if word(lint::TEXT, &file) {
                match files.read(&path).filter(|text| self.spend(text.len())) {
                    Some(text) => {
                        read += 1;
                        findings.extend(lint::check(&file, &text));
                    }
                    None => is_whole = false,
                }
            } else if !word(".git|node_modules", &file) {
                left.extend(files.list(&path, MAX_FILES));
            }
        }
        let state = match (read, is_whole && left.is_empty()) {
            (0, _) => "from a source that is not here to check",
            (_, false) => "that could be checked only in part",
            (_, true) => "in which the lint found nothing",
        };
        let why = format!("{name} installs an extension {state}: {}", part(&args.join(" ")));
        self.linted.insert(highest(findings).unwrap_or_else(|| caution(why))).clone()
    }
}
