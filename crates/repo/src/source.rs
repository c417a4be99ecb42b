//! One commit of somebody else's repository. It is never checked out, so none of its hooks, filters or
//! submodules come into play.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use fleet::skills::{Entry, Mode, Source, Tree};
use fleet::text::one_line;
use git2::{Oid, Repository, RepositoryInitOptions};

use crate::error::{Error, at};
use crate::worktree::programs::{leave_terminal, tail};
use crate::worktree::{POLL, Workshop, end_group};

const PATIENCE: Duration = Duration::from_secs(120);
const MAX_PACK_MB: u64 = 200;
/// Files and folders. A few small trees that repeat one another can make billions.
const MAX_ENTRIES: usize = 200_000;
const MAX_PATH: usize = 1024;
const FETCHED: &str = "refs/fm/source";

/// If this process dies the shell gets SIGTERM, and passes it on to all that git has started, such as ssh.
const GUARDED_GIT: &str = r#"trap 'trap - TERM; kill 0' TERM; git "$@" & wait $!"#;
const SETTINGS: [&str; 6] = [
    "core.fsmonitor=false",
    "core.hooksPath=/dev/null",
    "credential.interactive=false",
    "maintenance.auto=false",
    "gc.auto=0",
    // All in one pack, whose size is watched.
    "fetch.unpackLimit=1",
];
const VARIABLES: [(&str, &str); 6] = [
    ("GIT_DIR", "."),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GIT_ASKPASS", ""),
    ("SSH_ASKPASS_REQUIRE", "never"),
    ("GCM_INTERACTIVE", "never"),
    ("GIT_NO_LAZY_FETCH", "1"),
];

impl Workshop<'_> {
    /// Fetches the source's commit, with no history, into a new repository at `dir`. Returns its id.
    pub fn fetch_source(&self, source: &Source, dir: &Path) -> Result<String, Error> {
        let repository =
            Repository::init_opts(dir, RepositoryInitOptions::new().bare(true).external_template(false))
                .map_err(Error::Write)?;
        let log = tempfile::tempfile_in(dir).map_err(at(dir))?;
        let share = || log.try_clone().map_err(at(dir));
        let mut git = self.command("/bin/sh", dir);
        git.args(["-c", GUARDED_GIT, "git"]);
        // It also holds for where a redirect or an `insteadOf` leads.
        let protocols = if source.is_unencrypted() { "https:ssh:file:http:git" } else { "https:ssh:file" };
        git.envs(VARIABLES).env("GIT_ALLOW_PROTOCOL", protocols).stdout(share()?).stderr(share()?);
        git.args(SETTINGS.iter().flat_map(|it| ["-c", it]));
        git.args([
            "fetch",
            "--quiet",
            "--depth=1",
            "--no-tags",
            "--no-recurse-submodules",
            "--",
            &source.url,
        ]);
        git.arg(format!("{}:{FETCHED}", source.reference.as_deref().unwrap_or("HEAD")));
        leave_terminal(&mut git);
        crate::os::end_with_parent(&mut git);

        let cannot_run = |cause| Error::CannotRun { program: "git", cause };
        let (mut child, deadline) = (git.spawn().map_err(cannot_run)?, Instant::now() + PATIENCE);
        let why = loop {
            let status = child.try_wait().map_err(cannot_run)?;
            let packs = fs::read_dir(dir.join("objects/pack")).into_iter().flatten().flatten();
            if packs.flat_map(|it| it.metadata()).map(|it| it.len()).sum::<u64>() > MAX_PACK_MB << 20 {
                break format!(
                    "it is over the limit of {MAX_PACK_MB} MB; copy the skill to a smaller repository"
                );
            }
            match status {
                Some(status) if status.success() => {
                    return Ok(repository.find_reference(FETCHED)?.peel_to_commit()?.id().to_string());
                }
                Some(_) => {
                    let said = one_line(&tail(&log, log.metadata().map_or(0, |it| it.len())));
                    break format!(
                        "check its spelling, and that git reaches it with no prompt. git said: {said}"
                    );
                }
                None if self.go_on().is_err() => {
                    end_group(&mut child);
                    return Err(Error::Interrupted);
                }
                None if Instant::now() > deadline => {
                    break format!("it took over {} seconds; try again", PATIENCE.as_secs());
                }
                None => std::thread::sleep(POLL),
            }
        };
        end_group(&mut child);
        Err(Error::Fetch { url: source.to_string(), why })
    }
}

/// libgit2 checks each object that it reads against its id, so this gives the commit's own files or an error,
/// whatever has been done to the folder.
pub struct Fetched {
    repository: Repository,
    entries: Vec<Entry>,
}

impl Fetched {
    pub fn open(dir: &Path, commit: &str) -> Result<Fetched, Error> {
        let repository = Repository::open_bare(dir)?;
        let top = repository.find_commit(commit.parse()?)?.tree_id();
        let (mut left, mut entries, mut seen) = (vec![(String::new(), top)], Vec::new(), 0);
        while let Some((folder, tree)) = left.pop() {
            for entry in &repository.find_tree(tree)? {
                let path = format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes()));
                seen += 1;
                if seen > MAX_ENTRIES || path.len() > MAX_PATH {
                    let why = format!("it has over {MAX_ENTRIES} files, or a path of over {MAX_PATH} bytes");
                    return Err(git2::Error::from_str(&why).into());
                }
                let mode = match entry.filemode() {
                    0o040000 => {
                        left.push((path + "/", entry.id()));
                        continue;
                    }
                    0o100755 => Mode::Executable,
                    0o120000 => Mode::Link,
                    0o160000 => Mode::Submodule,
                    _ => Mode::Plain,
                };
                entries.push(Entry { path, mode, id: entry.id().to_string() });
            }
        }
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Fetched { repository, entries })
    }
}

impl Tree for Fetched {
    fn entries(&self) -> &[Entry] {
        &self.entries
    }

    fn read(&self, entry: &Entry, max: usize) -> Result<Option<Vec<u8>>, String> {
        let read = || {
            let id: Oid = entry.id.parse()?;
            let fits = self.repository.odb()?.read_header(id)?.0 <= max;
            let blob = fits.then(|| self.repository.find_blob(id)).transpose()?;
            Ok(blob.map(|it| it.content().to_vec()).filter(|it| it.len() <= max))
        };
        read().map_err(|error: Error| error.to_string())
    }
}
