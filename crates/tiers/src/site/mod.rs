//! Where a request is made, and what its paths lead to.

mod checkouts;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use fleet::tier::Verdict;

use crate::entry::{Entry, Mark};
use crate::pattern::glob;
use crate::set::Set;
use crate::verdict::{caution, destructive, highest, part};

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;
/// Linux opens no longer path.
const MAX_PATH: usize = 4096;

/// The file system, as far as a tier depends on it. Paths are absolute.
pub trait Files {
    /// Where a symbolic link points, or `None` for anything else.
    fn link(&self, path: &Path) -> Option<PathBuf>;
    /// The text of a small regular file.
    fn read(&self, path: &Path) -> Option<String>;
    /// At most `max` of the things in a folder.
    fn list(&self, folder: &Path, max: usize) -> Vec<PathBuf>;
    /// Whether git ignores a file.
    fn is_ignored(&self, _: &Path) -> bool {
        false
    }
}

/// Every path is absolute.
pub struct Site<'a> {
    pub files: &'a dyn Files,
    pub cwd: &'a Path,
    /// The top of the session's checkout.
    pub repo: &'a Path,
    pub home: &'a Path,
    /// Claude Code's folder, which is `~/.claude` unless the person moved it.
    pub claude: &'a Path,
    /// fm's own files and folders.
    pub own: &'a [PathBuf],
    /// Among those, the folder of checkouts, whose files are not fm's.
    pub worktrees: &'a Path,
    /// The files that hold secrets that the person gave.
    pub sinks: &'a [PathBuf],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
}

pub struct Places<'a> {
    pub site: &'a Site<'a>,
    set: &'a Set,
    repo: PathBuf,
    home: PathBuf,
    /// Main checkouts that count as the repository too, with fm's worktrees of them.
    others: Vec<PathBuf>,
    links: RefCell<HashMap<PathBuf, Option<PathBuf>>>,
}

impl<'a> Places<'a> {
    pub fn new(site: &'a Site<'a>, set: &'a Set) -> Places<'a> {
        let blank = Places {
            site,
            set,
            repo: PathBuf::new(),
            home: PathBuf::new(),
            others: Vec::new(),
            links: RefCell::default(),
        };
        let real = |path: &Path| blank.resolve(path).unwrap_or_else(|| path.to_owned());
        Places { repo: real(site.repo), home: real(site.home), ..blank }
    }

    /// `text` as an absolute path, with `~` and the variables that name known folders filled in.
    pub fn locate(&self, folder: &Path, text: &str) -> PathBuf {
        let Site { home, claude, own, .. } = *self.site;
        let (first, rest) = text.split_once('/').unwrap_or((text, ""));
        let start = match first.strip_prefix('$').map(|name| name.trim_matches(['{', '}'])) {
            None if first == "~" => home.to_owned(),
            None if first.starts_with('~') => home.with_file_name(&first[1..]),
            Some("HOME" | "ZDOTDIR") => home.to_owned(),
            Some("XDG_CONFIG_HOME") => home.join(".config"),
            Some("XDG_STATE_HOME") => home.join(".local/state"),
            Some("CLAUDE_CONFIG_DIR") => claude.to_owned(),
            Some("FM_HOME") if !own.is_empty() => own[0].clone(),
            _ => return folder.join(text),
        };
        start.join(rest.trim_start_matches('/'))
    }

    /// With every link followed, whether or not the file is there. `None` if they go round.
    pub fn resolve(&self, path: &Path) -> Option<PathBuf> {
        let (mut real, mut left, mut links) = (PathBuf::new(), path.to_owned(), 0);
        'path: loop {
            let mut components = left.components();
            while let Some(component) = components.next() {
                step(&mut real, component);
                if let Some(target) = self.link(&real) {
                    links += 1;
                    real.pop();
                    left = Some(target.join(components.as_path())).filter(|_| links <= MAX_LINKS)?;
                    continue 'path;
                }
            }
            return Some(real);
        }
    }

    fn link(&self, path: &Path) -> Option<PathBuf> {
        // To remember each start of a longer one would take the square of its length.
        if path.as_os_str().len() >= MAX_PATH {
            return None;
        }
        self.links.borrow_mut().entry(path.to_owned()).or_insert_with(|| self.site.files.link(path)).clone()
    }

    /// A session that started in the home folder, or above it, has no repository.
    fn inside<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let own = path.strip_prefix(&self.repo).ok().filter(|_| !self.home.starts_with(&self.repo));
        own.or_else(|| self.inside_another(path))
    }

    /// The verdict on reading or writing `text` from `folder`, or `None` for an ordinary file of the repository.
    pub fn check(&self, folder: &Path, text: &str, access: Access) -> Option<Verdict> {
        let verb = if access == Access::Read { "reads" } else { "changes" };
        let why = |what: &str| format!("{verb} {what}: {}", part(text));
        let path = self.locate(folder, text);
        let Some(real) = Some(&path).filter(|_| text.len() < MAX_PATH).and_then(|it| self.resolve(it)) else {
            return Some(caution(why("a path that cannot be followed")));
        };
        if self.site.sinks.contains(&real) {
            return Some(destructive(why("a secret that you gave")));
        }
        let written = tidy(&path);
        let forms = if written == real { vec![&real] } else { vec![&real, &written] };
        let names: Vec<_> = forms.iter().map(|form| self.names(form)).collect();
        let entries = self.set.paths().filter(|it| access == Access::Write || it.mark == Some(Mark::Secret));
        let hits = entries
            .filter(|entry| names.iter().any(|it| is_named(entry, it)) || self.is_linked(entry, &real));
        let hits = hits.map(|entry| Verdict {
            tier: entry.tier,
            why: why(if entry.why.is_empty() { "a file that tiers.json lists" } else { &entry.why }),
        });
        let is_own = access == Access::Write && self.is_own(&real);
        // Some programs tidy a path before they open it, which after a link leads elsewhere.
        let is_inside = |path: &Path| self.inside(path).is_some();
        let is_inside = is_inside(&real) && self.resolve(&written).is_some_and(|it| is_inside(&it));
        let own = is_own.then(|| destructive(why("fm's own files")));
        highest(
            own.into_iter().chain(hits).chain((!is_inside).then(|| caution(why("outside the repository")))),
        )
    }

    /// Whether what is written there are instructions for an agent.
    pub fn holds_instructions(&self, folder: &Path, text: &str) -> bool {
        let path = tidy(&self.locate(folder, text));
        let names = self.names(&self.resolve(&path).unwrap_or(path));
        self.set.paths().any(|entry| entry.mark == Some(Mark::Instructions) && is_named(entry, &names))
    }

    fn is_own(&self, real: &Path) -> bool {
        let real_of = |path: &Path| self.resolve(path).unwrap_or_else(|| path.to_owned());
        let holds_repo =
            |own: &Path| self.repo.starts_with(own) && self.repo != own && self.inside(real).is_some();
        let is_checkout = real.parent().is_some_and(|it| it.starts_with(real_of(self.site.worktrees)));
        !is_checkout
            && self
                .site
                .own
                .iter()
                .map(|it| real_of(it))
                .any(|own| is_within(real, &own) && !holds_repo(&own))
    }

    /// Whether a floor in the home folder is a link to `real`, as into a repository of dotfiles.
    fn is_linked(&self, entry: &Entry, real: &Path) -> bool {
        let named =
            entry.path.split('|').filter_map(|it| it.strip_prefix("~/")).filter(|it| !it.contains('*'));
        let leads_here = |name: &str| {
            let target = self.resolve(&self.home.join(name));
            target.is_some_and(|it| real == it || name.ends_with('/') && real.starts_with(it))
        };
        entry.is_floor() && named.into_iter().any(leads_here)
    }

    fn names(&self, path: &Path) -> Names {
        let split = |path: &Path| -> Vec<String> {
            let names = path.components().filter(|it| matches!(it, Component::Normal(_)));
            names.map(|it| it.as_os_str().to_string_lossy().into_owned()).collect()
        };
        let under_claude =
            path.strip_prefix(self.site.claude).ok().map(|rest| Path::new(".claude").join(rest));
        let under_home = path.strip_prefix(&self.home).or(path.strip_prefix(self.site.home)).ok();
        let near = self.inside(path).or(path.strip_prefix(self.site.repo).ok()).or(under_claude.as_deref());
        Names {
            near: split(near.unwrap_or(path)),
            home: under_claude.as_deref().or(under_home).map(split).unwrap_or_default(),
            // On macOS `/etc`, `/tmp` and `/var` are links into this folder.
            root: split(path.strip_prefix("/private").unwrap_or(path)),
        }
    }
}

/// On macOS in any letter case, as that names the same folder there.
fn is_within(path: &Path, folder: &Path) -> bool {
    let mut names = path.iter();
    match cfg!(target_os = "macos") {
        true => folder.iter().all(|name| names.next().is_some_and(|it| it.eq_ignore_ascii_case(name))),
        false => path.starts_with(folder),
    }
}

/// The names along a path, from each place that a pattern can start.
struct Names {
    /// From the repository if it is in there, so that where that is kept counts for nothing.
    near: Vec<String>,
    home: Vec<String>,
    root: Vec<String>,
}

fn is_named(entry: &Entry, names: &Names) -> bool {
    let starts = |pattern: &str, names: &[String]| {
        let mut names = names.iter();
        let mut parts = pattern.trim_end_matches('/').split('/');
        parts.all(|part| names.next().is_some_and(|name| glob(part, name, true)))
            && (pattern.ends_with('/') || names.next().is_none())
    };
    let matches = |pattern: &str| match (pattern.strip_prefix("~/"), pattern.strip_prefix('/')) {
        (Some(pattern), _) => starts(pattern, &names.home),
        (_, Some(pattern)) => starts(pattern, &names.root),
        _ if !pattern.contains('/') => names.near.last().is_some_and(|name| glob(pattern, name, true)),
        _ => (0..names.near.len()).any(|at| starts(pattern, &names.near[at..])),
    };
    entry.path.split('|').any(matches) && !entry.unless.split('|').any(matches)
}

/// Without `.` and `..`, by its text alone.
pub fn tidy(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut tidy, component| {
        step(&mut tidy, component);
        tidy
    })
}

fn step(path: &mut PathBuf, component: Component) {
    match component {
        Component::CurDir => {}
        Component::ParentDir => _ = path.pop(),
        other => path.push(other),
    }
}
