//! fm's own files.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Context;
use rustix::fs::Access;

use super::{Report, Subject, quoted};

/// Below this, a commit or a burst of output may not fit.
const FULL_MB: u64 = 20;
/// About what one session's history can come to.
const LOW_MB: u64 = 256;
const ELSEWHERE: &str = "set FM_HOME to a folder of your own";

pub fn settings(subject: &Subject, report: &mut Report) -> anyhow::Result<()> {
    let path = &subject.paths.settings;
    match &subject.mistake {
        Some(mistake) => report.problem(mistake, "correct the file; `fm config get` lists the settings"),
        None if let Some(stray) = subject.settings.projects.keys().find(|it| !is_main_checkout(it)) => report
            .advice(
                format!(
                    "{} has settings for {}, which is no repository's main checkout, so they are not used",
                    path.display(),
                    fleet::text::printable(stray)
                ),
                "correct that path with `fm config edit`, or take its settings out",
            ),
        None if path.exists() => report.ok(path.to_string_lossy()),
        None => report.ok(format!("the defaults, as there is no {}", path.display())),
    }
    Ok(())
}

fn is_main_checkout(spelled: &str) -> bool {
    let real = protocol::settings_file::expand(spelled).and_then(|it| it.canonicalize().ok());
    real.is_some_and(|real| repo::main_path(&real).and_then(|it| it.canonicalize().ok()) == Some(real))
}

pub fn tiers(subject: &Subject, report: &mut Report) -> anyhow::Result<()> {
    let path = subject.paths.tiers();
    match protocol::tiering::Tiers::load(&subject.paths) {
        Err(mistake) => {
            report.problem(mistake, "correct the file; `fm tier --init` writes its schema, for your editor")
        }
        Ok(_) if path.exists() => report.ok(path.to_string_lossy()),
        Ok(_) => report.ok(format!("the shipped ones, as there is no {}", path.display())),
    }
    Ok(())
}

pub fn data(subject: &Subject, report: &mut Report) -> anyhow::Result<()> {
    let state = &subject.paths.state;
    // Until deckd first runs, what matters is the folder that it will be made in.
    let nearest = state.ancestors().find(|folder| folder.exists()).unwrap_or(state);
    let found = fs::metadata(nearest).with_context(|| format!("cannot read {}", nearest.display()))?;
    let can_write = found.is_dir() && rustix::fs::access(nearest, Access::WRITE_OK | Access::EXEC_OK).is_ok();
    let (shown, word) = (state.display(), quoted(state));
    if nearest == state && found.mode() & 0o1000 != 0 {
        report.problem(format!("{shown} is shared with other users"), ELSEWHERE);
    } else if let Some(foreign) = foreign_entry(state) {
        let fix = format!("run `sudo chown -R \"$USER\" {word}`, or {ELSEWHERE}");
        report.problem(format!("{} belongs to another user", foreign.display()), fix);
    } else if !can_write {
        report.problem(format!("{} is not a folder that you can write in", nearest.display()), ELSEWHERE);
    } else {
        let disk = rustix::fs::statvfs(nearest)?;
        let free = disk.f_bavail.saturating_mul(disk.f_frsize) >> 20;
        let summary = format!("{shown}, with {free} MB free");
        let fix = "free some space; `fm rm` forgets an ended session and its history";
        match free {
            ..FULL_MB => report.problem(summary, fix),
            FULL_MB..LOW_MB => report.advice(summary, fix),
            _ => report.ok(summary),
        }
    }
    Ok(())
}

/// The folder or an entry of it, if it is another user's, as after `sudo fm`.
fn foreign_entry(folder: &Path) -> Option<PathBuf> {
    let mut entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let me = rustix::process::geteuid().as_raw();
    let is_foreign = |found: fs::Metadata| found.uid() != me;
    match fs::metadata(folder).is_ok_and(is_foreign) {
        true => Some(folder.to_owned()),
        false => entries.find(|entry| fs::symlink_metadata(entry).is_ok_and(is_foreign)),
    }
}

pub fn store(subject: &Subject, report: &mut Report) -> anyhow::Result<()> {
    let prefix = subject.paths.store().with_added_extension("damaged-").into_os_string();
    for path in fs::read_dir(&subject.paths.state).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if path.as_os_str().as_encoded_bytes().starts_with(prefix.as_encoded_bytes()) {
            report.advice(
                format!("a damaged store was set aside as {}", path.display()),
                format!("fm does not read it; `rm {}` frees its space", quoted(&path)),
            );
        }
    }
    Ok(())
}
