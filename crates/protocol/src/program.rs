//! This process's program, whose file may be replaced, moved or removed while it runs.

use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use crate::paths::identity;

/// For this process to open or run. On Linux it is still there after its file was replaced or removed.
pub fn own() -> PathBuf {
    if cfg!(target_os = "linux") {
        "/proc/self/exe".into()
    } else {
        std::env::current_exe().unwrap_or_default()
    }
}

/// Where it is installed, or last was. Another version may be there by now.
pub fn installed() -> io::Result<PathBuf> {
    let path = std::env::current_exe()?;
    // How Linux names a file that has been replaced or removed.
    let former = path.as_os_str().as_bytes().strip_suffix(b" (deleted)");
    Ok(former.map_or(path.clone(), |it| std::ffi::OsStr::from_bytes(it).into()))
}

/// A path by which any process can run this very program, for as long as this process lives.
pub fn runnable() -> PathBuf {
    let in_place = installed().ok().filter(|path| identity(path) == identity(own()));
    in_place.unwrap_or_else(|| format!("/proc/{}/exe", std::process::id()).into())
}
