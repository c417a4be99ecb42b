//! Reading and changing a repository's rules. Every call blocks.

use std::fs;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, ensure};
use claude::rules::{self, FILE};
use claude::user_settings::MAX_MB;
use protocol::{Paths, files};

/// For each repository.
const BACKUPS: usize = 20;

static TURN: Mutex<()> = Mutex::new(());

pub fn list(repo: &Path) -> anyhow::Result<Vec<String>> {
    let path = repo.join(FILE);
    let read = || anyhow::Ok(rules::list(&files::read(&path, MAX_MB)?.unwrap_or_default())?);
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Makes the file have the rule, or not. Returns whether that changed it.
pub fn set(paths: &Paths, repo: &Path, rule: &str, is_wanted: bool) -> anyhow::Result<bool> {
    let (_turn, path) = (TURN.lock().unwrap_or_else(PoisonError::into_inner), repo.join(FILE));
    let change = || {
        ensure!(repo.is_dir(), "the repository is not there");
        let old = files::read(&path, MAX_MB)?;
        let text = old.as_deref().unwrap_or_default();
        if rules::list(text)?.iter().any(|it| it == rule) == is_wanted {
            return Ok(false);
        }
        // A repository could point it at the settings of every other.
        let is_linked = path.ancestors().take(2).any(Path::is_symlink);
        ensure!(
            !is_linked,
            "it or its folder is a symbolic link, which fm does not write through; edit it by hand"
        );
        let new = if is_wanted { rules::add(text, rule) } else { rules::remove(text, rule) }?;
        match &old {
            Some(old) => back_up(paths, repo, old).context("cannot keep a backup")?,
            None => keep_out_of_git(repo),
        }
        // Claude Code writes it too, and takes no lock.
        ensure!(files::read(&path, MAX_MB)? == old, "something else changed it just now; try again");
        files::replace(&path, &new)?;
        Ok(true)
    };
    change().with_context(|| format!("cannot change {}", path.display()))
}

fn back_up(paths: &Paths, repo: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let name = format!("{}-{}", repo.file_name().unwrap_or_default().display(), fs::metadata(repo)?.ino());
    let folder = paths.state.join("backups/rules").join(name);
    files::replace(
        &folder.join(format!("{}.json", jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S-%6f"))),
        bytes,
    )?;
    let mut all: Vec<_> = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
    all.sort();
    Ok(all.iter().rev().skip(BACKUPS).try_for_each(fs::remove_file)?)
}

/// The file is one person's, and would otherwise be committed with the next `git add -A`.
fn keep_out_of_git(repo: &Path) {
    let (exclude, line) = (repo.join(".git/info/exclude"), format!("\n/{FILE}\n"));
    if !exclude.is_symlink() && !fs::read_to_string(&exclude).is_ok_and(|text| text.contains(&line)) {
        let _ = fs::create_dir(repo.join(".git/info"));
        let file = fs::File::options().create(true).append(true).open(exclude);
        let _ = file.and_then(|mut file| file.write_all(line.as_bytes()));
    }
}
