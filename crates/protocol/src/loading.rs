//! Claude Code does not wait for its MCP servers before it answers a first prompt, but it does wait for hooks.
//! So a file marks a lead or a task whose tools are still loading, and its prompts' hook waits for that to go.

use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use fleet::SessionId;

use crate::Paths;

/// Within a hook's timeout. After that the agent goes ahead, and has the tools once they come.
const PATIENCE: Duration = Duration::from_secs(4);
/// For Claude Code to take in a list of tools that it has been sent. It gives no sign of that and answers no
/// ping, and on a busy machine 50 ms was too little one time in six.
const UPTAKE: Duration = Duration::from_millis(400);

fn file(paths: &Paths, id: SessionId) -> PathBuf {
    paths.state.join(format!("launch/{id}.loading"))
}

pub fn begin(paths: &Paths, id: SessionId) -> io::Result<()> {
    fs::write(file(paths, id), "")
}

pub fn end(paths: &Paths, id: SessionId) {
    let _ = fs::remove_file(file(paths, id));
}

/// The session has just been sent its tools.
pub fn end_soon(paths: &Paths, id: SessionId) {
    if file(paths, id).exists() {
        thread::sleep(UPTAKE);
        end(paths, id);
    }
}

pub fn wait(paths: &Paths, id: SessionId) {
    let start = Instant::now();
    while file(paths, id).exists() && start.elapsed() < PATIENCE {
        thread::sleep(Duration::from_millis(5));
    }
    end(paths, id);
}
