//! Installed skills. They are plain files, which `fm` and deckd both change, under one lock.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use fleet::skills::{Installed, Skill, Source, is_name};
use fleet::text::printable;
use rustix::fs::{CWD, RenameFlags, renameat_with};
pub use tiers::lint::skills as lint;

use crate::Paths;
use crate::paths::make_private;

/// In a skill's folder.
const RECORD: &str = "installed.json";
const FILES: &str = "files";

/// Where the commits of open requests are.
pub fn staging(paths: &Paths) -> PathBuf {
    paths.state.join("skills/staged")
}

/// The skills of one project, or the global ones.
pub struct Shelf<'a> {
    root: PathBuf,
    pub project: Option<&'a Path>,
}

impl<'a> Shelf<'a> {
    pub fn new(paths: &Paths, project: Option<&'a Path>) -> Shelf<'a> {
        Shelf { root: paths.state.join("skills"), project }
    }

    pub fn global(&self) -> Shelf<'static> {
        Shelf { root: self.root.clone(), project: None }
    }

    fn key(&self) -> String {
        let hash = |path: &Path| twox_hash::XxHash64::oneshot(0, path.as_os_str().as_encoded_bytes());
        self.project.map_or("global".into(), |it| format!("{:016x}", hash(it)))
    }

    pub fn folder(&self) -> PathBuf {
        self.root.join("installed").join(self.key())
    }

    pub fn files(&self, name: &str) -> PathBuf {
        self.folder().join(name).join(FILES)
    }

    /// The folder of the plugin that its agents get.
    pub fn plugin(&self) -> PathBuf {
        self.root.join("plugins").join(self.key())
    }

    /// The folders that its agents may read, also as they are with links followed.
    pub fn readable(&self) -> Vec<PathBuf> {
        let real = self.root.parent().and_then(|it| Some(it.canonicalize().ok()?.join("skills")));
        let shelves = real.into_iter().chain([self.root.clone()]).map(|root| Shelf { root, ..*self });
        let mut all: Vec<_> =
            shelves.flat_map(|it| [it.plugin(), it.folder(), it.global().folder()]).collect();
        all.sort();
        all.dedup();
        all
    }

    pub fn own(&self) -> Vec<Installed> {
        list(&self.folder())
    }

    /// Those that its agents get, by name: its own, and the other global ones.
    pub fn offered(&self) -> BTreeMap<String, Installed> {
        self.global().own().into_iter().chain(self.own()).map(|it| (it.name.clone(), it)).collect()
    }

    /// Those of every shelf.
    pub fn all(&self) -> Vec<Installed> {
        inside(&self.root.join("installed")).iter().flat_map(|it| list(it)).collect()
    }

    /// Refuses a name that would stand for skills from two repositories for some agent.
    pub fn check_names(&self, source: &Source, skills: &[Skill]) -> io::Result<()> {
        let others = if self.project.is_some() { self.offered().into_values().collect() } else { self.all() };
        let clashes = |it: &&Installed| {
            !it.source.is_same_repository(source) && skills.iter().any(|skill| skill.name == it.name)
        };
        let Some(Installed { name, source, project, .. }) = others.iter().find(clashes) else {
            return Ok(());
        };
        let place = project.as_ref().map_or("--global".into(), |it| format!("--repo {}", it.display()));
        Err(io::Error::other(printable(&format!(
            "{name} is installed already, from {source}; name another skill, or have that one removed with \
             `fm skill rm {place} {name}`"
        ))))
    }

    /// Each skill is put in place whole or not at all, and doing it again does no harm.
    pub fn install(&self, source: &Source, commit: &str, skills: &[Skill]) -> io::Result<()> {
        let (_lock, spare) = self.lock()?;
        self.check_names(source, skills)?;
        fs::create_dir_all(self.folder())?;
        for Skill { name, description, files, .. } in skills {
            for file in files {
                let path = spare.join(name).join(FILES).join(&file.path);
                path.parent().map(fs::create_dir_all).transpose()?;
                let mode = if file.is_executable { 0o700 } else { 0o600 };
                File::options().write(true).create_new(true).mode(mode).open(path)?.write_all(&file.bytes)?;
            }
            let record = Installed {
                name: name.clone(),
                description: description.clone(),
                project: self.project.map(Path::to_owned),
                source: Source { skill: Some(name.clone()), ..source.clone() },
                commit: commit.to_owned(),
            };
            fs::write(spare.join(name).join(RECORD), serde_json::to_vec(&record)?)?;
        }
        for Skill { name, .. } in skills {
            let place = self.folder().join(name);
            let flags = if place.exists() { RenameFlags::EXCHANGE } else { RenameFlags::empty() };
            renameat_with(CWD, spare.join(name), CWD, place, flags)?;
        }
        fs::remove_dir_all(spare)
    }

    /// Returns whether it was there.
    pub fn remove(&self, name: &str) -> io::Result<bool> {
        if !is_name(name) || !self.folder().join(name).exists() {
            return Ok(false);
        }
        let (_lock, spare) = self.lock()?;
        fs::rename(self.folder().join(name), &spare)?;
        fs::remove_dir_all(spare).map(|()| true)
    }

    /// With the name of a folder that is its holder's alone, and is not there.
    fn lock(&self) -> io::Result<(File, PathBuf)> {
        self.root.parent().map(make_private).transpose()?;
        fs::create_dir_all(&self.root)?;
        let (lock, spare) = (File::open(&self.root)?, self.root.join("spare"));
        lock.lock()?;
        if spare.exists() {
            fs::remove_dir_all(&spare)?;
        }
        Ok((lock, spare))
    }

    /// Makes `folder` hold a link to each skill that is offered, and no other. Returns how many.
    pub fn link_into(&self, folder: &Path) -> io::Result<usize> {
        let link = |it: Installed| {
            let files =
                if it.project.is_some() { self.files(&it.name) } else { self.global().files(&it.name) };
            (folder.join(it.name), files)
        };
        let wanted: BTreeMap<_, _> = self.offered().into_values().map(link).collect();
        for old in inside(folder) {
            match fs::read_link(&old) {
                Ok(target) if wanted.get(&old) == Some(&target) => {}
                Err(_) if old.is_dir() => fs::remove_dir_all(old)?,
                _ => fs::remove_file(old)?,
            }
        }
        for (link, files) in wanted.iter().filter(|(link, _)| !link.is_symlink()) {
            fs::create_dir_all(folder)?;
            symlink(files, link)?;
        }
        Ok(wanted.len())
    }
}

fn inside(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.sort();
    paths
}

fn list(folder: &Path) -> Vec<Installed> {
    let read = |dir: &PathBuf| {
        let record: Installed =
            serde_json::from_slice(&crate::files::read(&dir.join(RECORD), 1).ok()??).ok()?;
        (dir.file_name()? == &*record.name).then_some(record)
    };
    inside(folder).iter().filter_map(read).collect()
}
