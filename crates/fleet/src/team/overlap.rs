//! Writers that would do the same work, or have come to change the same files.

use std::collections::BTreeSet;

use jiff::Timestamp;

use super::{Roster, Task, TaskId, TaskKind, TaskState, words};

/// What is kept of the files that a task has changed.
pub const MAX_FILES: usize = 1000;
/// How far back in its order a finished writer still counts.
const MAX_FINISHED: usize = 100;
/// Words are compared by this many letters, so that "limiter" is "limits".
const STEM: usize = 5;
#[rustfmt::skip]
const FILLER: &[&str] = &[
    "an", "the", "to", "of", "in", "on", "for", "and", "or", "with", "by", "is", "are", "it", "its", "that", "this",
    "be", "at", "as", "from", "so", "add", "adds", "make", "implement", "create", "new",
];

fn stems(text: &str) -> BTreeSet<String> {
    let lower = text.to_lowercase();
    let words =
        lower.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty() && !FILLER.contains(it));
    let stem = |word: &str| match word.contains(char::is_numeric) || !word.is_ascii() {
        true => word.to_owned(),
        false => {
            word.strip_suffix('s').filter(|it| it.len() > 2).unwrap_or(word).chars().take(STEM).collect()
        }
    };
    words.map(stem).collect()
}

/// The share of their words that two texts have in common.
fn likeness(one: &str, other: &str) -> f64 {
    let (one, other) = (stems(one), stems(other));
    one.intersection(&other).count() as f64 / one.union(&other).count().max(1) as f64
}

/// Whether two paths or globs could name one file, going by what stands before and after their wildcards.
fn may_meet(one: &str, other: &str) -> bool {
    const WILD: [char; 6] = ['*', '?', '[', ']', '{', '}'];
    let ends = |path: &str| {
        let path = path.trim().trim_start_matches("./").trim_matches('/');
        let is_file = path.rsplit('/').next().is_some_and(|name| name.contains('.'));
        match path.find(WILD).zip(path.rfind(WILD)) {
            Some((first, last)) => (path[..first].to_owned(), path[last + 1..].to_owned()),
            None if matches!(path, "" | ".") => Default::default(),
            None => (format!("{path}/"), if is_file { path.to_owned() } else { String::new() }),
        }
    };
    let ((head, tail), (other_head, other_tail)) = (ends(one), ends(other));
    (head.starts_with(&other_head) || other_head.starts_with(&head))
        && (tail.ends_with(&other_tail) || other_tail.ends_with(&tail))
}

/// `None` if nothing is known of the files of one of them.
pub fn shares_paths(new: &Task, other: &Task) -> Option<bool> {
    let theirs = || other.paths.iter().chain(&other.files);
    (!new.paths.is_empty() && theirs().next().is_some())
        .then(|| new.paths.iter().any(|own| theirs().any(|it| may_meet(own, it))))
}

/// Why `new` seems to be the work that `other` is doing.
pub fn repeats(new: &Task, other: &Task) -> Option<&'static str> {
    let titles = likeness(&new.title, &other.title);
    match shares_paths(new, other) {
        _ if titles == 1.0 || new.title == other.title => Some("the same title"),
        _ if new.depends_on.contains(&other.id) => None,
        Some(true) if titles >= 0.4 || likeness(&new.prompt, &other.prompt) >= 0.5 => {
            Some("the same files and similar wording")
        }
        None if titles >= 0.7 => Some("similar wording"),
        _ => None,
    }
}

impl Roster {
    /// The other writers that are open in this one's repository.
    pub fn writers_beside<'a>(&'a self, task: &'a Task) -> impl Iterator<Item = &'a Task> {
        self.open_tasks().filter(|it| it.kind == TaskKind::Write && it.repo == task.repo && it.id != task.id)
    }

    /// Whether `later` started from the work of `earlier`, at any remove.
    fn builds_on(&self, later: TaskId, earlier: TaskId) -> bool {
        let mut next = BTreeSet::from([later]);
        while let Some(id) = next.pop_last().filter(|&id| id >= earlier) {
            if id == earlier {
                return true;
            }
            next.extend(self.task(id).into_iter().flat_map(|it| &it.depends_on));
        }
        false
    }

    /// Takes what a writer has really changed. The lead hears of each pair that comes to overlap.
    pub fn note_files(&mut self, id: TaskId, mut files: Vec<String>, now: Timestamp) {
        files.sort();
        files.truncate(MAX_FILES);
        let Some(task) = self.task(id).filter(|it| it.kind == TaskKind::Write && it.files != files) else {
            return;
        };
        let finished = self.tasks_of(task.order).rev().take(MAX_FINISHED);
        let finished = finished.filter(|it| {
            it.state == TaskState::Done && it.unlanded().is_some() && it.repo == task.repo && it.id != id
        });
        let mut found: Vec<(TaskId, Vec<String>)> = Vec::new();
        for other in self.writers_beside(task).chain(finished) {
            let shared: Vec<String> =
                other.files.iter().filter(|it| files.binary_search(it).is_ok()).cloned().collect();
            if !shared.is_empty() && !self.builds_on(id.max(other.id), id.min(other.id)) {
                found.push((other.id, shared));
            }
        }
        let (before, overlaps) = (task.overlaps.clone(), found.iter().map(|it| it.0).collect::<Vec<_>>());
        for &gone in before.iter().filter(|it| !overlaps.contains(it)) {
            self.edit(gone, |other| other.overlaps.retain(|&it| it != id));
        }
        for (other, shared) in found.into_iter().filter(|it| !before.contains(&it.0)) {
            self.edit(other, |other| other.overlaps.push(id));
            self.wake_about(id, |task| words::overlap(task, other, &shared, now));
        }
        self.edit(id, |task| (task.files, task.overlaps) = (files, overlaps));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_meet_by_folder_and_by_glob() {
        for (one, other, meet) in [
            ("app/theme.ts", "./app/theme.ts", true),
            ("app/settings/**", "app/settings/page.ts", true),
            ("app", "app/theme.ts", true),
            ("**/*.md", "docs/", true),
            ("src/*.rs", "src/main.rs", true),
            ("src/*.rs", "src/page.css", false),
            ("app/set", "app/settings/page.ts", false),
            ("api/**", "app/**", false),
            ("a.txt", "b.txt", false),
        ] {
            assert_eq!((may_meet(one, other), may_meet(other, one)), (meet, meet), "{one} {other}");
        }
    }
}
