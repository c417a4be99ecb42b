//! What the person is told and asked before work is lost.

use std::io::{self, IsTerminal};

use anyhow::ensure;
use fleet::Worktree;
use fleet::text::{printable, shorten};
use repo::worktree::Losses;

/// Of files, and of commits.
const MAX_LISTED: usize = 20;

pub fn place(Worktree { path, branch, .. }: &Worktree) -> String {
    let branch = if branch.is_empty() { String::new() } else { format!(" and branch {branch}") };
    printable(&format!("{}{branch}", path.display()))
}

/// What removing `place` would lose, in words, if anything.
pub fn at_stake(place: &str, losses: &Result<Losses, repo::Error>) -> Option<String> {
    match losses {
        Ok(losses) if losses.is_empty() => None,
        Ok(losses) => Some(format!("removing {place} would lose:{}", list(losses))),
        Err(why) => {
            Some(format!("cannot tell what removing {place} would lose: {}", printable(&why.to_string())))
        }
    }
}

fn list(Losses { files, commits }: &Losses) -> String {
    let files: Vec<String> = files.iter().map(|path| path.to_string_lossy().into_owned()).collect();
    let mut text = String::new();
    for (kind, items) in [("uncommitted", &files), ("unmerged commit", commits)] {
        text.extend(
            items.iter().take(MAX_LISTED).map(|it| format!("\n  {kind} {}", printable(&shorten(it, 200)))),
        );
        if items.len() > MAX_LISTED {
            text += &format!("\n  and {} more", items.len() - MAX_LISTED);
        }
    }
    text
}

/// Asks whether to go on. With no terminal, it fails with the question and what to do `otherwise`.
pub fn agrees(question: &str, otherwise: &str) -> anyhow::Result<bool> {
    ensure!(io::stdin().is_terminal() && io::stderr().is_terminal(), "{question}\n{otherwise}");
    Ok(crate::failure::says_yes(&format!("{question}\nRemove them?"))?)
}
