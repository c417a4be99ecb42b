//! Deleting a large folder. Each deletion may wait for the disk, so several are under way at once.

use std::ffi::CStr;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::{fs, io, thread};

use rustix::fs::{AtFlags, CWD, Dir, FileType, Mode, OFlags, openat, unlinkat};

const THREADS: usize = 16;
const MAX_DEPTH: usize = 12;
const FOLDER: OFlags = OFlags::DIRECTORY.union(OFlags::NOFOLLOW).union(OFlags::CLOEXEC);

/// No link is followed.
pub fn remove_folder(path: &Path) -> io::Result<()> {
    if let Ok(folder) = openat(CWD, path, FOLDER, Mode::empty()) {
        thin_out(&folder, 0, &AtomicUsize::new(THREADS - 1));
    }
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        // Some package caches, such as Go's, are read-only.
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            make_writable(path)?;
            fs::remove_dir_all(path)
        }
        removed => removed,
    }
}

/// Deletes what it can in `folder`, with the help of any threads that are `spare`.
fn thin_out(folder: &OwnedFd, depth: usize, spare: &AtomicUsize) {
    let entries = Dir::read_from(folder).into_iter().flatten().map_while(Result::ok);
    let entries = Vec::from_iter(entries.filter(|it| ![c".", c".."].contains(&it.file_name())));
    let remove = |name: &CStr| {
        if let Ok(inner) = openat(folder, name, FOLDER, Mode::empty()) {
            thin_out(&inner, depth + 1, spare);
            let _ = unlinkat(folder, name, AtFlags::REMOVEDIR);
        }
    };
    thread::scope(|scope| {
        for entry in &entries {
            let name = entry.file_name();
            if entry.file_type() != FileType::Directory {
                let _ = unlinkat(folder, name, AtFlags::empty());
            } else if depth == MAX_DEPTH {
                continue;
            } else if spare.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1)).is_ok() {
                let _ = thread::Builder::new().spawn_scoped(scope, move || {
                    remove(name);
                    spare.fetch_add(1, Relaxed);
                });
            } else {
                remove(name);
            }
        }
    });
}

fn make_writable(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    let inside = fs::read_dir(folder)?.flatten();
    inside
        .filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir()))
        .try_for_each(|it| make_writable(&it.path()))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn all_of_it_goes_and_nothing_that_it_links_to() {
        let yard = tempfile::tempdir().unwrap();
        let [doomed, kept, link] = ["doomed", "kept", "link"].map(|name| yard.path().join(name));
        fs::create_dir_all(kept.join("inner")).unwrap();
        for depth in 1..MAX_DEPTH + 5 {
            let folder = doomed.join(format!("{depth}/").repeat(depth));
            fs::create_dir_all(&folder).unwrap();
            symlink(&kept, folder.join("link")).unwrap();
        }
        symlink(&kept, &link).unwrap();
        for path in [&doomed, &link, &doomed] {
            remove_folder(path).unwrap();
            assert!(path.symlink_metadata().is_err() && kept.join("inner").exists());
        }
    }
}
