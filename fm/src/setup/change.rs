//! Changing one of the person's files, after a backup, and remembering what it was before fm touched it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use claude::user_settings::MAX_MB;
use fleet::text::printable;
use jiff::Timestamp;
use protocol::paths::make_private;
use protocol::{OsText, Paths, files};
use serde::{Deserialize, Serialize};

use super::{Part, Place, Site};

/// What was at a place before `fm init`. Other versions read this, so it only ever gains fields.
#[derive(Serialize, Deserialize)]
struct Origin {
    place: Place,
    /// `None` if there was no file.
    backup: Option<OsText>,
    /// The folders that were missing too, innermost first.
    made: Vec<OsText>,
}

/// A file as it is and as it is to be. `None` is no file.
pub struct Change {
    place: Place,
    before: Option<Vec<u8>>,
    after: Option<Vec<u8>>,
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Add,
    Update,
    Remove,
}

fn backups(paths: &Paths) -> PathBuf {
    paths.state.join("backups")
}

fn origins_file(paths: &Paths) -> PathBuf {
    backups(paths).join("origins.json")
}

/// Without this record, our entries are still found in the usual places and taken out.
fn origins(paths: &Paths) -> Vec<Origin> {
    let bytes = files::read(&origins_file(paths), MAX_MB).ok().flatten();
    serde_json::from_slice(&bytes.unwrap_or_default()).unwrap_or_default()
}

pub fn recorded_places(paths: &Paths) -> impl Iterator<Item = Place> {
    origins(paths).into_iter().map(|origin| origin.place)
}

impl Change {
    /// What puts the part in its place, unless it is there and up to date.
    pub fn install(site: &Site, place: &Place) -> anyhow::Result<Option<Change>> {
        let before = place.read()?;
        let file = before.as_deref().unwrap_or_default();
        let after = place.part.add(site, file)?;
        ensure!(after.len() as u64 <= MAX_MB << 20, "it would be over the limit of {MAX_MB} MB");
        let kind = if place.part.remove(file)? == file { Kind::Add } else { Kind::Update };
        Ok((after != file).then(|| Change { place: place.clone(), before, after: Some(after), kind }))
    }

    /// What takes the part out of its place, if it is there.
    pub fn uninstall(site: &Site, place: &Place) -> anyhow::Result<Option<Change>> {
        let Some(before) = place.read()? else { return Ok(None) };
        let bare = place.part.remove(&before)?;
        if bare == before {
            return Ok(None);
        }
        let after = match place.part {
            Part::Service(_) => None,
            _ => original_if_unedited(site, place, &bare).unwrap_or(Some(bare)),
        };
        Ok(Some(Change { place: place.clone(), before: Some(before), after, kind: Kind::Remove }))
    }

    /// What would be done, with the lines that would differ.
    pub fn preview(&self) -> String {
        let [before, after] = [&self.before, &self.after]
            .map(|file| String::from_utf8_lossy(file.as_deref().unwrap_or_default()));
        let diff = similar::TextDiff::from_lines(&*before, &*after);
        let diff = diff.unified_diff().context_radius(0).missing_newline_hint(false).to_string();
        let lines: String = diff.lines().map(|line| printable(&line.replace('\t', "    ")) + "\n").collect();
        format!("Would {}\n{lines}", self.sentence(["add", "update", "remove"]))
    }

    fn sentence(&self, [add, update, remove]: [&str; 3]) -> String {
        let (verb, link) = match self.kind {
            Kind::Add => (add, "to"),
            Kind::Update => (update, "in"),
            Kind::Remove => (remove, "from"),
        };
        format!("{verb} {} {link} {}", self.place.part.noun(), self.place.path().display())
    }

    /// Makes the change, and returns what to tell the person.
    pub fn apply(&self, paths: &Paths) -> anyhow::Result<String> {
        let folder = backups(paths);
        let take_turn = || {
            make_private(&paths.state).and_then(|()| make_private(&folder))?;
            File::open(&folder).and_then(|turn| turn.lock().map(|()| turn))
        };
        let _turn = take_turn().with_context(|| format!("cannot keep a backup in {}", folder.display()))?;
        let (path, target) = (self.place.path(), files::target(self.place.path()));
        let backup = self.before.as_ref().map(|before| back_up(&folder, path, before)).transpose()?;

        let (old, mut others): (Vec<_>, Vec<_>) =
            origins(paths).into_iter().partition(|origin| origin.place.path() == path);
        let record = |origins: &[Origin]| files::replace(&origins_file(paths), &serde_json::to_vec(origins)?);
        if self.kind == Kind::Add {
            let missing = target.ancestors().skip(1).take_while(|folder| !folder.exists());
            let made = missing.map(|folder| folder.to_owned().into()).collect();
            others.push(Origin { place: self.place.clone(), backup: backup.clone().map(Into::into), made });
            record(&others)?;
        }
        // Claude Code writes its settings too, and takes no lock.
        ensure!(self.place.read()? == self.before, "something else changed it just now; try again");
        match &self.after {
            Some(after) => files::replace(path, after)?,
            None => fs::remove_file(&target)?,
        }
        if self.kind == Kind::Remove {
            // Those that hold anything by now stay.
            old.iter().flat_map(|origin| &origin.made).for_each(|made| drop(fs::remove_dir(made.as_path())));
            record(&others)?;
        }
        let backup = backup.filter(|_| self.kind != Kind::Remove);
        let backup = backup.map(|backup| format!("  backup: {}\n", backup.display())).unwrap_or_default();
        Ok(format!("{}\n{backup}", self.sentence(["Added", "Updated", "Removed"])))
    }
}

/// The file from before `fm init`, or its absence, if taking our part out has left no edit of anyone else's.
/// That brings back what removal alone cannot: an empty list, a missing final newline.
fn original_if_unedited(site: &Site, place: &Place, bare: &[u8]) -> Option<Option<Vec<u8>>> {
    let origin = origins(&site.paths).into_iter().find(|origin| origin.place.path() == place.path())?;
    let original = match origin.backup {
        Some(backup) => Some(files::read(backup.as_path(), MAX_MB).ok()??),
        None => None,
    };
    let installed = place.part.add(site, original.as_deref().unwrap_or_default()).ok()?;
    (place.part.remove(&installed).ok()? == bare).then_some(original)
}

/// The copy is kept with fm's data: settings can hold keys, and their own folder may be in a repository.
fn back_up(folder: &Path, path: &Path, bytes: &[u8]) -> anyhow::Result<PathBuf> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let time = Timestamp::now().strftime("%Y%m%d-%H%M%S%6f");
    let backup = folder.join(format!("{}.{time}", name.trim_start_matches('.')));
    files::replace(&backup, bytes).with_context(|| format!("cannot write {}", backup.display()))?;
    Ok(backup)
}
