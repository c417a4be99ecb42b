//! What of a team's checkouts is whose.

use std::path::{Component, Path, PathBuf};

use super::{Access, MAX_PATH, Places, is_named, tidy};
use crate::entry::Mark;

/// Files that raise a tier, and that a writer may change all the same: its tests run whatever it writes anyway.
const BUILD_FILES: [&str; 6] =
    ["file.build", "file.rust", "file.javascript", "file.python", "file.languages", "file.automation"];
/// Of those, the ones that tell git what to run.
const GITS: &str = ".husky|.githooks|.pre-commit-config.yaml|lefthook.y*ml|.gitattributes|.gitmodules";

impl Places<'_> {
    /// From now on these repositories count as part of this one, and no others.
    pub fn admit(&mut self, repos: &[PathBuf]) {
        let real = repos.iter().filter_map(|it| self.resolve(it));
        self.others = real.filter(|it| !self.home.starts_with(it)).collect();
    }

    pub(super) fn inside_another<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        self.others.first()?;
        let worktrees = self.resolve(self.site.worktrees)?;
        let is_admitted = |git: PathBuf| self.others.iter().any(|repo| git.starts_with(repo));
        let is_top = |top: &&Path| match top.starts_with(&worktrees) {
            true => self.git_folder(top).is_some_and(is_admitted),
            false => self.others.iter().any(|repo| repo == top),
        };
        path.strip_prefix(path.ancestors().find(is_top)?).ok()
    }

    /// Whether `text` leads into an admitted checkout.
    pub fn is_in_another(&self, folder: &Path, text: &str) -> bool {
        let real = self.resolve(&self.locate(folder, text));
        real.is_some_and(|it| !it.starts_with(&self.repo) && self.inside_another(&it).is_some())
    }

    pub fn is_top(&self, folder: &Path) -> bool {
        folder.is_absolute() && self.resolve(folder).is_some_and(|it| it == self.repo)
    }

    /// Whether `text`, as it is written, leads from `folder` to below the top of this checkout, and to nothing
    /// there that is protected.
    pub fn is_own_file(&self, folder: &Path, text: &str) -> bool {
        // `mkdir -p` makes the folders that a path passes through, too.
        let mut parts = Path::new(text).components().skip_while(|it| !matches!(it, Component::Normal(_)));
        if text.len() >= MAX_PATH
            || text.starts_with(['~', '$'])
            || parts.any(|it| it == Component::ParentDir)
        {
            return false;
        }
        let path = folder.join(text);
        let is_ordinary = |path: &Path| {
            let names = self.names(path);
            let mut entries = self.set.paths().filter(|it| !BUILD_FILES.contains(&&*it.id));
            !names.near.iter().any(|it| crate::pattern::word(GITS, it))
                && !entries.any(|it| is_named(it, &names) || self.is_linked(it, path))
        };
        let is_own = |real: PathBuf| {
            self.inside(&real).is_some() && real != self.repo && !self.is_own(&real) && is_ordinary(&real)
        };
        // A link is itself a file, which `rm` and `mv` take in place of what it leads to.
        let entry =
            path.parent().zip(path.file_name()).and_then(|(it, name)| Some(self.resolve(it)?.join(name)));
        self.resolve(&path).is_some_and(is_own)
            && self.resolve(&tidy(&path)).is_some_and(is_own)
            && entry.is_none_or(is_own)
    }

    /// Whether `text` leads from `folder` into the Navi's own, however it is read. To be written, it must also be
    /// nothing that Claude Code or git takes settings or instructions from.
    pub fn is_navis(&self, folder: &Path, text: &str, access: Access) -> bool {
        let widens = |path: &Path| {
            let names = self.names(path);
            let mut entries =
                self.set.paths().filter(|it| it.is_floor() || it.mark == Some(Mark::Instructions));
            names.near.iter().any(|it| it.eq_ignore_ascii_case(".claude"))
                || entries.any(|it| is_named(it, &names) || self.is_linked(it, path))
        };
        let is_own = |real: PathBuf| {
            self.inside(&real).is_some() && !self.is_own(&real) && (access == Access::Read || !widens(&real))
        };
        self.leads_only(folder, text, is_own)
            && (access == Access::Read || !widens(&tidy(&self.locate(folder, text))))
    }

    /// Whether `text` leads from `folder` into `top`, however it is read.
    pub fn is_below(&self, folder: &Path, text: &str, top: &Path) -> bool {
        self.resolve(top).is_some_and(|top| self.leads_only(folder, text, |real| real.starts_with(&top)))
    }

    fn leads_only(&self, folder: &Path, text: &str, is_wanted: impl Fn(PathBuf) -> bool) -> bool {
        let path = self.locate(folder, text);
        text.len() < MAX_PATH
            && text == text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
            && !text.starts_with('$')
            && [&path, &tidy(&path)].iter().all(|it| self.resolve(it).is_some_and(&is_wanted))
    }

    /// Whether git, run in `folder`, finds this worktree, on this branch or on none.
    pub fn is_on_branch(&self, folder: &Path, branch: &str) -> bool {
        let files = self.site.files;
        let Some(real) = self.resolve(folder).filter(|it| it.starts_with(&self.repo)) else { return false };
        let is_repository =
            |it: &Path| [".git", ".git/HEAD", "HEAD"].iter().any(|name| files.read(&it.join(name)).is_some());
        let head = self.git_folder(&self.repo).and_then(|it| files.read(&it.join("HEAD")));
        !real.ancestors().take_while(|it| *it != self.repo).any(is_repository)
            && head.is_some_and(|head| {
                head.trim_end()
                    .strip_prefix("ref: ")
                    .is_none_or(|it| it.strip_prefix("refs/heads/") == Some(branch))
            })
    }

    /// Where git keeps what belongs to the worktree at `top`.
    fn git_folder(&self, top: &Path) -> Option<PathBuf> {
        let pointer = self.site.files.read(&top.join(".git"))?;
        self.resolve(&top.join(pointer.strip_prefix("gitdir: ")?.trim_end()))
    }
}
