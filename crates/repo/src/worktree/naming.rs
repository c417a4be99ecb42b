//! Names for a worktree's folder and branch.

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

/// Whether `branch` is named like those that fm makes.
pub fn is_ours(branch: &str) -> bool {
    branch.starts_with("fm/") || branch.starts_with("fm-")
}

/// The first name after `subject`, with its branch, that `fits`.
pub fn choose(git: &Repository, subject: &str, fits: impl Fn(&str, &str) -> bool) -> (String, String) {
    // git cannot have both a branch `fm` and one under `fm/`.
    let prefix = if crate::tip(git, "fm").is_some() { "fm-" } else { "fm/" };
    let stem = slug(subject);
    let mut name = stem.clone();
    for number in 2.. {
        if fits(&name, &format!("{prefix}{name}")) {
            break;
        }
        name = format!("{stem}-{number}");
    }
    let branch = format!("{prefix}{name}");
    (name, branch)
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
