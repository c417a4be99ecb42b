//! Commands that change nothing but a writer's own worktree and branch. As with Safe, the only way in is a listed
//! command with listed options and literal words.

use std::path::Path;

use fleet::tier::Tier;

use super::Judge;
use crate::entry::{Entry, Writes};
use crate::grammar::{self, Fit};
use crate::pattern::{self, file_name};
use crate::shell::Word;
use crate::site::Access;

/// An id that starts with `tree.` is of a command by which git may put any file of any commit in place.
const CONFINED: &str = include_str!("../../data/confined.jsonl");
/// How many of a folder's files are looked at for links.
const MAX_WALKED: usize = 2000;

impl Judge<'_> {
    pub(super) fn is_confined(&mut self, words: &[Word], branch: &str) -> bool {
        let before = self.folders.clone();
        let is_confined = words.iter().all(|it| it.is_literal)
            && match words {
                [git, option, folder, rest @ ..] if git.text == "git" && option.text == "-C" => {
                    // git follows links before `..`, where a shell's `cd` does not.
                    !self.has_changed_tree
                        && (self.places.is_top(Path::new(&folder.text)) || self.owns(&folder.text))
                        && !folder.text.contains("..")
                        && self.enter(&folder.text).is_none()
                        && self.fits(&[std::slice::from_ref(git), rest].concat(), branch)
                }
                _ => self.fits(words, branch),
            };
        self.folders = before;
        is_confined
    }

    fn fits(&mut self, words: &[Word], branch: &str) -> bool {
        let mut entries = CONFINED.lines().filter_map(|line| serde_json::from_str::<Entry>(line).ok());
        let found = entries.find_map(|entry| Some((grammar::fit(self.set, &entry, words).ok()?, entry)));
        let Some((Fit { paths, values, .. }, entry)) = found else { return false };
        let is_raised = self.set.commands(&words[0].text).iter().any(|it| {
            it.personal
                && it.enabled
                && it.entry.tier > Tier::Safe
                && pattern::find(it.entry, &words[1..], &[]).is_some()
        });
        let is_git = words[0].text == "git";
        if is_raised
            || !entry.program().split('|').any(|it| it == words[0].text)
            || is_git && !self.folders.iter().all(|it| self.places.is_on_branch(it, branch))
            || entry.id == "tree.checkout" && !names_files(&words[2..])
            || values.iter().any(|it| self.check(it, Access::Read).is_some())
        {
            return false;
        }
        let changes_tree = entry.id.starts_with("tree.");
        let is_confined = match entry.writes {
            Some(Writes::All) => paths.iter().all(|it| self.owns(it)),
            Some(writes) => self.may_place(&paths, writes),
            // git itself keeps these within the worktree.
            None if changes_tree => paths
                .iter()
                .all(|it| self.folders.iter().all(|from| *it == "." || self.places.is_own_file(from, it))),
            None => paths.iter().all(|it| self.check(it, Access::Read).is_none()),
        };
        self.has_changed_tree |= changes_tree;
        is_confined
    }

    /// Whether a path leads to a file or folder that a writer may change. Once git has changed the tree, where it
    /// leads is not known.
    pub(super) fn owns(&mut self, path: &str) -> bool {
        !self.has_changed_tree
            && self.spend((200 + 4 * path.len()) * self.folders.len())
            && self.folders.iter().all(|folder| self.places.is_own_file(folder, path))
    }

    /// A link that is copied or moved may come to lead elsewhere, and one at the destination is written through.
    fn may_place(&mut self, paths: &[&str], writes: Writes) -> bool {
        let Some((last, sources)) = paths.split_last().filter(|(_, sources)| !sources.is_empty()) else {
            return false;
        };
        let is_top = self.folders.iter().all(|it| self.places.is_top(&it.join(last)));
        (is_top || self.owns(last))
            && sources.iter().all(|source| {
                let placed = format!("{last}/{}", file_name(source.trim_end_matches('/')));
                let may_take = match writes {
                    Writes::Last => {
                        !source.starts_with(['~', '$']) && self.check(source, Access::Read).is_none()
                    }
                    _ => self.owns(source),
                };
                may_take && self.owns(&placed) && !self.has_links(source) && !self.has_links(&placed)
            })
    }

    /// Or too many files to tell.
    fn has_links(&mut self, path: &str) -> bool {
        let files = self.places.site.files;
        let mut left: Vec<_> = self.folders.iter().map(|it| it.join(path.trim_end_matches('/'))).collect();
        for _ in 0..MAX_WALKED {
            let Some(path) = left.pop() else { return false };
            if files.link(&path).is_some() || !self.spend(20) {
                break;
            }
            left.extend(files.list(&path, MAX_WALKED));
        }
        true
    }
}

/// With any other arguments, `git checkout` may go to another branch.
fn names_files(args: &[Word]) -> bool {
    matches!(args, [only] if only.text == ".") || args.iter().rev().skip(1).any(|it| it.text == "--")
}
