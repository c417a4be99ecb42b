//! Names for a worktree's folder and branch.

use std::path::{Path, PathBuf};

use git2::Repository;

const MAX_WORDS: usize = 5;
const MAX_CHARS: usize = 40;

/// The first words of `subject`, fit for a folder, a branch and a shell.
pub fn slug(subject: &str) -> String {
    let words = subject.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let joined = words.take(MAX_WORDS).collect::<Vec<_>>().join("-").to_lowercase();
    let slug: String = joined.chars().take(MAX_CHARS).collect();
    if slug.is_empty() { "work".to_owned() } else { slug.trim_end_matches('-').to_owned() }
}

pub fn has_branch(git: &Repository, branch: &str) -> bool {
    git.find_reference(&format!("refs/heads/{branch}")).is_ok()
}

/// A path in `folder` and a branch, neither of which exists. The path is not among `used`, lest removing
/// an old session take the new one's worktree.
pub fn choose(git: &Repository, folder: &Path, subject: &str, used: &[PathBuf]) -> (PathBuf, String) {
    // git cannot have both a branch `fm` and one under `fm/`.
    let prefix = if has_branch(git, "fm") { "fm-" } else { "fm/" };
    let stem = slug(subject);
    let mut name = stem.clone();
    for number in 2.. {
        let path = folder.join(&name);
        if path.symlink_metadata().is_err()
            && !used.contains(&path)
            && !has_branch(git, &format!("{prefix}{name}"))
        {
            break;
        }
        name = format!("{stem}-{number}");
    }
    (folder.join(&name), format!("{prefix}{name}"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn any_subject_gives_a_plain_name() {
        for (subject, slug) in [
            ("Fix the login page, then the tests", "fix-the-login-page-then"),
            ("../$(x).lock\n", "x-lock"),
            ("größer 日本", "größer-日本"),
            ("--", "work"),
        ] {
            assert_eq!(super::slug(subject), slug);
        }
    }
}
