//! Reading and replacing files that others write too.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;

use crate::paths::make_private;

/// As many links in a row as Linux follows.
const MAX_LINKS: usize = 40;

/// A file of at most `max_mb`, or `None` if there is none. A pipe in its place does not block.
pub fn read(path: &Path, max_mb: u64) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    let file = File::options().read(true).custom_flags(OFlags::NONBLOCK.bits() as i32).open(path);
    match file.and_then(|file| file.take((max_mb << 20) + 1).read_to_end(&mut bytes)) {
        Ok(len) if len as u64 > max_mb << 20 => {
            Err(io::Error::other(format!("it is over the limit of {max_mb} MB")))
        }
        Ok(_) => Ok(Some(bytes)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(error),
    }
}

/// The last `len` bytes, and as many more at most if it is growing.
pub fn tail(path: &Path, len: u64) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(len)))?;
    file.take(2 * len).read_to_end(&mut bytes).map(|_| bytes)
}

/// Where the links at `path` lead, whether or not a file is there yet.
pub fn target(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(link.with_file_name("").join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS + 1).last().unwrap_or_default()
}

/// Writes a file whole or not at all: through a link, as into a dotfiles folder, and not over it. It keeps
/// its mode and, where we may, its owner. A new file is private.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = target(path);
    let dir = path.parent().unwrap_or(Path::new("."));
    if !dir.exists() {
        make_private(dir)?;
    }
    let old = fs::symlink_metadata(&path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other(format!("{} is not a regular file", path.display())));
    }
    let mut new = tempfile::NamedTempFile::new_in(dir)?;
    new.write_all(bytes)?;
    if let Some(old) = old {
        let _ = fchown(new.as_file(), Some(old.uid()), Some(old.gid()));
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file().sync_all()?;
    new.persist(path)?;
    Ok(())
}
