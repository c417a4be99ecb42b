//! The files behind an argument: those that its program finds by a pattern, or in a folder.

use fleet::tier::Verdict;

use super::{Judge, too_much};
use crate::entry::Mark;
use crate::globs;
use crate::site::Access;
use crate::verdict::{caution, highest, part};

/// How many of a folder's files are looked at for links.
const MAX_WALKED: usize = 1000;

impl Judge<'_> {
    /// An argument may hold a path after a prefix, as in `HEAD:.env`, `@list` and `json=/tmp/out`.
    pub(super) fn named_file(&mut self, text: &str, access: Access) -> Option<Verdict> {
        let pieces =
            text.split([':', '=', ',', '@', ' ']).filter(|it| !it.is_empty() && it.len() < text.len());
        highest([text].into_iter().chain(pieces).filter_map(|path| self.pattern(path, access)))
    }

    /// The verdict on a path as it is written, and on what it is aimed at if it is a pattern.
    pub(super) fn pattern(&mut self, text: &str, access: Access) -> Option<Verdict> {
        let written = self.check(text, access);
        if !globs::is_glob(text) {
            return written;
        }
        let entries = self.set.paths().filter(|it| access == Access::Write || it.mark == Some(Mark::Secret));
        let names = entries.flat_map(|it| it.path.split(['|', '/'])).chain([".."]);
        let mut names: Vec<_> = names.map(|it| it.replace('*', "")).filter(|it| !it.is_empty()).collect();
        names.sort_unstable();
        names.dedup();
        let has_room = self.spend(names.len() + 16 * text.len());
        let Some(aims) = has_room.then(|| globs::aims(text, &names)).flatten() else {
            return highest(written.into_iter().chain([too_much()]));
        };
        highest(written.into_iter().chain(aims.iter().filter_map(|it| self.check(it, access))))
    }

    /// The verdict on the first link under a folder that leads to no ordinary file.
    pub(super) fn links_under(&mut self, text: &str) -> Option<Verdict> {
        let files = self.places.site.files;
        let mut left: Vec<_> = self.folders.iter().map(|it| self.places.locate(it, text)).collect();
        let mut count = 0;
        while let Some(folder) = left.pop() {
            for path in files.list(&folder, MAX_WALKED + 1) {
                count += 1;
                if count > MAX_WALKED || !self.spend(100) {
                    return Some(caution(format!(
                        "follows links in too many files to check: {}",
                        part(text)
                    )));
                }
                if files.link(&path).is_some() {
                    let Some(name) = path.to_str() else { return Some(too_much()) };
                    if let Some(verdict) = self.check(name, Access::Read) {
                        return Some(verdict);
                    }
                }
                left.push(path);
            }
        }
        None
    }

    /// A name such as `owner/name` is fetched, unless there is such a folder.
    pub(super) fn fetched(&self, text: &str) -> Option<Verdict> {
        let mut paths = self.folders.iter().map(|it| self.places.locate(it, text));
        let is_remote = text.contains('/')
            && !text.starts_with("./")
            && paths.any(|it| self.places.site.files.list(&it, 1).is_empty());
        is_remote.then(|| caution(format!("may download what is no folder here: {}", part(text))))
    }
}
