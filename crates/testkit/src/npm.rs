//! Programs from npm, installed under the workspace's `target/` on first use.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

/// `target/FOLDER/NAME`, which `make` must put there in one step if it is not there yet.
pub(crate) fn once(folder: &str, name: &str, make: impl FnOnce(&Path, &Path)) -> PathBuf {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the workspace");
    let folder = workspace.join("target").join(folder);
    let (download, made) = (folder.join("download"), folder.join(name));
    fs::create_dir_all(&folder).expect("create a folder under target");
    // Each caller opens the file anew, so the lock holds between threads as well as processes.
    let lock = File::create(folder.join("lock")).expect("create the lock file");
    lock.lock().expect("take the lock");
    if !made.exists() {
        make(&download, &made);
    }
    made
}

/// Into a fresh `download`, running no install script.
pub(crate) fn install(download: &Path, args: &[&str]) {
    let _ = fs::remove_dir_all(download);
    fs::create_dir_all(download).expect("create the download folder");
    let npm = Command::new("npm")
        .args(["install", "--ignore-scripts", "--include=optional", "--no-audit", "--no-fund", "--prefix"])
        .arg(download)
        .args(args)
        .output()
        .expect("npm is needed to install programs for the tests");
    assert!(npm.status.success(), "npm cannot install {args:?}:\n{}", String::from_utf8_lossy(&npm.stderr));
}

/// The version of `package` that has this tag.
pub(crate) fn tagged(package: &str, tag: &str) -> Option<String> {
    let npm = Command::new("npm").args(["view", package, "dist-tags", "--json"]).output();
    let npm = npm.expect("npm is needed to install programs for the tests");
    assert!(npm.status.success(), "npm cannot look {package} up:\n{}", String::from_utf8_lossy(&npm.stderr));
    serde_json::from_slice::<serde_json::Value>(&npm.stdout).ok()?[tag].as_str().map(String::from)
}

/// The MCP project's own client. Version 2 needs a newer Node than 20.
pub fn mcp_inspector() -> PathBuf {
    pinned("mcp-inspector", "@modelcontextprotocol/inspector", "1.0.5").join("mcp-inspector")
}

/// The MCP project's tests of a server. Later versions need a newer Node than 20.
pub fn mcp_conformance() -> PathBuf {
    pinned("mcp-conformance", "@modelcontextprotocol/conformance", "0.1.13").join("conformance")
}

/// The folder with the package's programs.
fn pinned(folder: &str, package: &str, version: &str) -> PathBuf {
    let installed = once(&format!("{folder}/{version}"), "installed", |download, installed| {
        // The date pins what it depends on.
        install(download, &["--before=2027-01-01", &format!("{package}@{version}")]);
        fs::rename(download, installed).expect("move it in place");
    });
    installed.join("node_modules/.bin")
}
