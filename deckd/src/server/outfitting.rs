//! Gives a lead or a task all that its post calls for.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{fs, io};

use anyhow::{Context, anyhow};
use claude::outfit::prompt::{self, Facts};
use claude::outfit::{Outfit, sandbox};
use claude::skills;
use fleet::Session;
use fleet::automation::Charter;
use fleet::settings::project::Project;
use fleet::team::{Post, Role};
use protocol::skills::Shelf;
use protocol::tiering::{Leave, Station};
use protocol::{Launch, OsText, Paths, files, roles, settings_file};
use serde::{Deserialize, Serialize};

use super::hooking;

/// What the settings and role files give an agent. A task on another host takes it along.
#[derive(Clone, Serialize, Deserialize)]
pub struct Kit {
    outfit: Outfit,
    prompt: String,
    leave: Leave,
    pub setup: String,
    pub teardown: String,
}

impl Kit {
    /// `repo` is the one that it works in, whose commands it has.
    pub fn choose(paths: &Paths, post: &Post, repo: &Path, charter: Option<Charter>) -> anyhow::Result<Kit> {
        // The person may have changed them a moment ago.
        let settings = &settings_file::peek(paths);
        let project = settings_file::project(settings, &post.project);
        let of_terms = charter.as_ref().map(|it| &*it.terms.profile).filter(|it| !it.is_empty());
        let profile = match (post.role, of_terms.or(post.profile.as_deref())) {
            (Role::Lead, None) => settings.profile_of_lead(),
            (_, name) => settings.profile(&project, name),
        };
        let outfit = Outfit::new(post.role, profile.map_err(|why| anyhow!(why))?, &project.agents);
        let outfit = charter.into_iter().fold(outfit, Outfit::under);

        let Project { check, setup, teardown, .. } = settings_file::project(settings, repo);
        let repos = settings_file::repos(settings, &post.project);
        let facts = Facts { repos: &repos, profiles: &settings.profiles(&project), check: &check };
        let own = roles::find(paths, post.role, Some(&post.project)).map_err(|why| anyhow!(why))?;
        let style = own.as_ref().map_or(prompt::shipped_style(post.role), |(_, text)| text);
        let prompt = prompt::system_prompt(post.role, &facts, style) + &prompt::terms(&outfit);
        let leave = Leave { commands: [setup.clone(), check], unasked: project.agents.unasked };
        Ok(Kit { outfit, prompt, leave, setup, teardown })
    }
}

/// In place of [`hooking::add`]. `brought` is a guest's. On an error the session must not start.
pub fn add(
    paths: &Paths,
    record: &Session,
    post: &Post,
    (charter, brought): (Option<Charter>, Option<Kit>),
    launch: &mut Launch,
    command_words: usize,
) -> anyhow::Result<()> {
    let repo = record.worktree.as_ref().map_or(&post.project, |it| &it.repo);
    let leave = brought.as_ref().map(|it| it.leave.clone());
    let Kit { outfit, prompt, .. } = brought.map_or_else(|| Kit::choose(paths, post, repo, charter), Ok)?;

    let fm = paths.fm();
    anyhow::ensure!(fm.exists(), "the fm that it would run is gone; run `fm lead` to point it at yours");
    let [prompt_file, outfit_file] = paths.outfit(record.id);
    let texts = [&fm, &paths.state, &paths.settings, &prompt_file].map(|it| it.to_str());
    let [Some(fm), Some(state), Some(config), Some(prompt_path)] = texts else {
        anyhow::bail!("fm's folders must have names in UTF-8; set FM_HOME to one that has");
    };

    let words: Vec<OsString> = launch.args.iter().map(|word| word.to_os_string()).collect();
    let (command, args) = words.split_at(command_words.min(words.len()));
    let command = outfit.command(command).map_err(|why| anyhow!(why))?;
    let (options, first_prompt) = claude::args::split_at_dashes(args);
    let mut ours = outfit.options(options, &[fm, "mcp", "--state", state, "--config", config], prompt_path);
    let shelf = Shelf::new(paths, Some(&*post.project).filter(|_| post.role != Role::Navi));
    ours.extend(plugin(&shelf).context("its skills cannot be put together")?);
    launch.args = [&command, options, &ours, first_prompt].concat().into_iter().map(OsText::from).collect();
    for (name, value) in outfit.variables(|name| launch.variable(name).is_some()) {
        launch.env.retain(|(set, _)| **set != *name);
        launch.env.extend(value.map(|value| (name.into(), value.into())));
    }

    let station =
        Station { role: post.role, project: post.project.clone(), worktree: record.worktree.clone(), leave };
    let mut write = || {
        prompt_file.parent().map(fs::create_dir_all).transpose()?;
        fs::write(&prompt_file, &prompt)?;
        fs::write(&outfit_file, serde_json::to_string(&outfit)?)?;
        let readable = shelf.readable();
        let allow = outfit.allow.iter().cloned().chain(readable.iter().map(|it| skills::reading_rule(it)));
        let outfit = Outfit { allow: allow.collect(), ..outfit.clone() };
        hooking::add(paths, record.id, launch, command.len(), Some((&outfit, &station)))?;
        if outfit.sandbox {
            hide_placeholders(&hooking::ignore_file(paths, record.id), launch)?;
        }
        protocol::loading::begin(paths, record.id)
    };
    write().context("its prompt and settings cannot be made")
}

/// Has the agent's git, and no other, ignore what the sandbox puts in its checkout. `file` takes the place of the
/// person's own ignore file, and so has a copy of that.
fn hide_placeholders(file: &Path, launch: &mut Launch) -> io::Result<()> {
    let config = launch.variable("XDG_CONFIG_HOME").filter(|it| !it.is_empty());
    let usual = config.map_or(Path::new("~/.config"), OsText::as_path).join("git/ignore");
    let mut git = Command::new("git");
    git.env_clear().envs(launch.env.iter().map(|(name, value)| (&**name, &**value))).stdin(Stdio::null());
    git.args(["config", "--path", "--default"]).arg(usual).args(["--get", "core.excludesFile"]);
    let named = git.current_dir(launch.cwd.as_path()).output()?.stdout;
    let own = launch.cwd.as_path().join(OsStr::from_bytes(named.trim_ascii_end()));
    let own = Some(own).filter(|it| it.is_file()).map(fs::read).transpose()?;
    fs::write(file, sandbox::ignored(&own.unwrap_or_default()))?;

    let count = launch.variable("GIT_CONFIG_COUNT").and_then(|it| it.to_str()?.parse::<u16>().ok());
    let at = u32::from(count.unwrap_or_default());
    for (name, value) in [
        (format!("GIT_CONFIG_KEY_{at}"), OsText::from("core.excludesFile")),
        (format!("GIT_CONFIG_VALUE_{at}"), file.to_owned().into()),
        ("GIT_CONFIG_COUNT".into(), (at + 1).to_string().into()),
    ] {
        launch.env.retain(|(set, _)| **set != *name);
        launch.env.push((name.into(), value));
    }
    Ok(())
}

/// The options that give it the skills on this shelf.
fn plugin(shelf: &Shelf) -> io::Result<Vec<OsString>> {
    let (plugin, (manifest, text)) = (shelf.plugin(), skills::MANIFEST);
    if shelf.link_into(&plugin.join(skills::FOLDER))? == 0 {
        return Ok(Vec::new());
    }
    if !fs::read(plugin.join(manifest)).is_ok_and(|it| it == text.as_bytes()) {
        files::replace(&plugin.join(manifest), text.as_bytes())?;
    }
    Ok(vec![skills::OPTION.into(), plugin.into()])
}
