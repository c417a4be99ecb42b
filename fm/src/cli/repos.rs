use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use protocol::{Request, Response};
use serde_json::json;
use walkdir::WalkDir;

use crate::daemon::Daemon;
use crate::failure::Outcome;
use crate::table;

const DEPTH: usize = 3;
/// The scan ends after this many folders.
const MAX_FOLDERS: usize = 20_000;

/// List the repositories that a session could start in
///
/// First comes the one that you are in, then those of recent sessions, then those under `board.scan_root`.
#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON array
    #[arg(long)]
    json: bool,
    /// The list is always whole, so this changes nothing
    #[arg(short, long, hide = true)]
    all: bool,
}

pub fn run(daemon: &Daemon, Args { json, .. }: Args) -> Outcome {
    let folders =
        if let Ok(Response::Folders(all)) = daemon.ask(Request::Folders) { all } else { Vec::new() };
    let mut known = HashSet::new();
    let folders = folders.iter().map(|it| it.as_path()).filter(|folder| known.insert(*folder));
    let recent = folders.filter_map(repo::main_path).map(|path| (path, "recent"));
    let current = repo::top(Path::new(".")).map(|path| (path, "current"));
    let scanned = scan(&daemon.settings.scan_root).into_iter().map(|path| (path, "scanned"));
    let (mut repos, mut listed): (Vec<_>, _) =
        (current.into_iter().chain(recent).chain(scanned).collect(), HashSet::new());
    repos.retain(|(path, _)| listed.insert(path.clone()));
    let rows = repos.iter().map(|(path, source)| [path.to_string_lossy().into_owned(), source.to_string()]);
    match json {
        true => table::print_json(rows.map(|[path, source]| json!({"path": path, "source": source})))?,
        false => table::print(["PATH", "SOURCE"], rows)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn scan(root: &str) -> Vec<PathBuf> {
    let root = Path::new(root)
        .strip_prefix("~")
        .map_or(root.into(), |rest| std::env::home_dir().unwrap_or_default().join(rest));
    let walk = WalkDir::new(root).max_depth(DEPTH).same_file_system(true).into_iter();
    let is_wanted = |name: &[u8]| !name.starts_with(b".") && name != b"node_modules";
    let mut walk = walk.filter_entry(|it| {
        it.depth() == 0 || it.file_type().is_dir() && is_wanted(it.file_name().as_encoded_bytes())
    });
    let mut found = Vec::new();
    for _ in 0..MAX_FOLDERS {
        match walk.next() {
            // The root may be a repository of dotfiles.
            Some(Ok(folder)) if folder.depth() > 0 && folder.path().join(".git").exists() => {
                walk.skip_current_dir();
                found.push(folder.into_path());
            }
            Some(_) => {}
            None => break,
        }
    }
    found.sort();
    found
}
