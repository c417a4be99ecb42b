//! Risk tiers on the real file system, with the person's `tiers.json`.

use std::fs;
use std::path::{Path, PathBuf};

use fleet::request::Call;
use fleet::settings::agents::Ground;
use fleet::team::Role;
use fleet::tier::Verdict;
use fleet::{Settings, Worktree};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tiers::team::Agent;
pub use tiers::team::Ruling;
use tiers::{Files, Listed, Set, Site};

use crate::skills::Shelf;
use crate::vault::sinks;
use crate::{Paths, files, settings_file};

/// What the hooks of a lead or a task know of it, so that they can do without deckd.
#[derive(Serialize, Deserialize)]
pub struct Station {
    pub role: Role,
    pub project: PathBuf,
    pub worktree: Option<Worktree>,
    /// For a task of another machine's, whose project has no settings here.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub leave: Option<Leave>,
}

/// What a project lets its agents do unasked.
#[derive(Clone, Serialize, Deserialize)]
pub struct Leave {
    /// Its `setup` and `check`.
    pub commands: [String; 2],
    pub unasked: Vec<Ground>,
}

pub struct Tiers {
    set: Set,
    fingerprint: u64,
}

impl Tiers {
    pub fn shipped() -> Tiers {
        Tiers { set: Set::shipped(), fingerprint: 0 }
    }

    /// The shipped set, as the person's file changes it. The error names the file, the line and what to do.
    pub fn load(paths: &Paths) -> Result<Tiers, String> {
        Tiers::read(&paths.tiers()).map(|(tiers, _)| tiers)
    }

    /// The tiers in force, and what is wrong with the person's file if they are not its own. Each good
    /// version of it is copied aside.
    pub fn load_or_last_good(paths: &Paths) -> (Tiers, Option<String>) {
        let copy = paths.state.join("last-good-tiers.json");
        match Tiers::read(&paths.tiers()) {
            Ok((tiers, text)) => {
                if settings_file::read(&copy).unwrap_or_default() != text {
                    // Without the copy, a later mistake falls back on older tiers; no more than that.
                    let _ = files::replace(&copy, text.as_bytes());
                }
                (tiers, None)
            }
            Err(mistake) => (Tiers::read(&copy).map_or_else(|_| Tiers::shipped(), |it| it.0), Some(mistake)),
        }
    }

    fn read(path: &Path) -> Result<(Tiers, String), String> {
        let load = |text: String| {
            let fingerprint = match text.is_empty() {
                true => 0,
                false => twox_hash::XxHash64::oneshot(0, text.as_bytes()).max(1),
            };
            Ok((Tiers { set: Set::with_file(&text)?, fingerprint }, text))
        };
        settings_file::read(path).and_then(load).map_err(|mistake| {
            let mistake = fleet::text::one_line(&mistake.to_string());
            format!("{}: {mistake}", path.display())
        })
    }

    /// Stands for the text of the person's file, and is the same in every run. With no file it is 0.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    pub fn entries(&self) -> impl Iterator<Item = Listed<'_>> {
        self.set.all()
    }

    /// The tier of a tool call made in `cwd`, for the repository that `cwd` is in.
    pub fn classify(&self, paths: &Paths, tool: &str, input: &Value, cwd: &Path, home: &Path) -> Verdict {
        self.classify_in(paths, tool, input, cwd, cwd, home)
    }

    /// Likewise for the repository of `project`, where the session started, wherever it has moved since.
    pub fn classify_in(
        &self,
        paths: &Paths,
        tool: &str,
        input: &Value,
        cwd: &Path,
        project: &Path,
        home: &Path,
    ) -> Verdict {
        at_site(paths, cwd, &checkout(project, cwd, home), home, |site| {
            tiers::classify(&self.set, site, tool, input)
        })
    }

    /// The tier of a call of a lead's or a task's, and whether that has to ask.
    pub fn rule(
        &self,
        paths: &Paths,
        settings: &Settings,
        Station { role, project, worktree, leave }: &Station,
        call: &Call,
        home: &Path,
    ) -> (Verdict, Ruling) {
        let Leave { commands, unasked } = leave.clone().unwrap_or_else(|| {
            let own =
                worktree.as_ref().map(|it| settings_file::project(settings, &it.repo)).unwrap_or_default();
            Leave {
                commands: [own.setup, own.check],
                unasked: settings_file::project(settings, project).agents.unasked,
            }
        });
        let commands: Vec<_> = commands.iter().map(String::as_str).filter(|it| !it.is_empty()).collect();
        let agent = Agent {
            // Without a worktree it is in the person's own checkout.
            role: if worktree.is_none() && !role.leads() { Role::Lead } else { *role },
            branch: worktree.as_ref().map_or("", |it| &it.branch),
            repos: &settings_file::repos(settings, project),
            skills: &[Shelf::new(paths, None).folder()],
            commands: &commands,
            unasked: &unasked,
        };
        let repo = worktree.as_ref().map_or(project, |it| &it.path);
        at_site(paths, Path::new(&call.cwd), repo, home, |site| {
            tiers::team::rule(&self.set, site, &agent, &call.tool, &call.input)
        })
    }
}

fn at_site<T>(paths: &Paths, cwd: &Path, repo: &Path, home: &Path, judge: impl FnOnce(&Site) -> T) -> T {
    let claude = std::env::var_os("CLAUDE_CONFIG_DIR").map(PathBuf::from).filter(|it| it.is_absolute());
    let mut own = vec![paths.state.clone(), paths.settings.clone(), paths.tiers()];
    own.extend(paths.settings.parent().map(Path::to_owned));
    let mut sinks: Vec<_> =
        sinks::listed(&paths.state).iter().filter_map(|it| Some(it.path()?.to_owned())).collect();
    sinks.dedup();
    let site = Site {
        files: &Disk,
        cwd,
        repo,
        home,
        claude: &claude.unwrap_or_else(|| home.join(".claude")),
        own: &own,
        worktrees: &paths.worktrees(),
        sinks: &sinks,
    };
    judge(&site)
}

/// The top of the checkout that a session works in, or `project` itself if that is in none. A repository of
/// dotfiles in the home folder does not count.
fn checkout(project: &Path, cwd: &Path, home: &Path) -> PathBuf {
    let mut folders = project.ancestors().take_while(|folder| !home.starts_with(folder));
    let top = folders.find(|folder| folder.join(".git").exists()).unwrap_or(project);
    // Claude Code moves a session into a worktree of its own making.
    let worktrees = top.join(".claude/worktrees");
    let worktree = cwd.ancestors().find(|it| it.parent() == Some(&worktrees) && it.join(".git").is_file());
    worktree.unwrap_or(top).to_owned()
}

struct Disk;

impl Files for Disk {
    fn is_ignored(&self, path: &Path) -> bool {
        sinks::is_ignored(path, &[])
    }

    fn link(&self, path: &Path) -> Option<PathBuf> {
        fs::read_link(path).ok()
    }

    fn read(&self, path: &Path) -> Option<String> {
        let bytes = Some(path).filter(|it| it.is_file()).and_then(|it| files::read(it, 1).ok()?)?;
        Some(fleet::text::decode(&bytes).unwrap_or_else(|partly| partly))
    }

    fn list(&self, folder: &Path, max: usize) -> Vec<PathBuf> {
        fs::read_dir(folder).into_iter().flatten().flatten().take(max).map(|it| it.path()).collect()
    }
}
