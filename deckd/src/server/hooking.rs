//! Gives a Claude session fm's hooks and status line, through a settings file of its own.

use std::ffi::OsString;
use std::path::PathBuf;
use std::{fs, io};

use claude::launch::{merge, parse_settings, settings_files, status_line};
use claude::outfit::Outfit;
use fleet::SessionId;
use protocol::team::Recall;
use protocol::tiering::Station;
use protocol::{HOOKED_VARIABLE, Launch, OsText, Paths};
use serde_json::{Value, json};

/// The settings that Claude Code is given, and a copy of the person's own.
fn files(paths: &Paths, id: SessionId) -> [PathBuf; 2] {
    ["json", "own.json"].map(|ending| paths.state.join(format!("launch/{id}.{ending}")))
}

/// For the git of an agent in the sandbox.
pub fn ignore_file(paths: &Paths, id: SessionId) -> PathBuf {
    paths.state.join(format!("launch/{id}.ignore"))
}

pub fn remove(paths: &Paths, id: SessionId) {
    files(paths, id).into_iter().chain([ignore_file(paths, id)]).for_each(|file| drop(fs::remove_file(file)));
    protocol::loading::end(paths, id);
}

/// On an error `launch` is as it was. It is `InvalidData` if the fault is in the person's `--settings`.
pub fn add(
    paths: &Paths,
    id: SessionId,
    launch: &mut Launch,
    command_words: usize,
    team: Option<(&Outfit, &Station)>,
) -> io::Result<()> {
    let words: Vec<OsString> = launch.args.iter().map(|word| word.to_os_string()).collect();
    let (command, args) = words.split_at(command_words.min(words.len()));
    let cwd = launch.cwd.as_path();
    let read = |path: &PathBuf| parse_settings(&fs::read(path).ok().filter(|_| path.is_file())?);
    let (theirs, their_dir) = match claude::args::value(&words, &["--settings"]) {
        None => (Some(json!({})), None),
        Some(json) if json.trim_start().starts_with('{') => (parse_settings(json.as_bytes()), None),
        Some(file) => {
            (read(&cwd.join(&file)), cwd.join(file).parent().and_then(|dir| dir.canonicalize().ok()))
        }
    };
    let theirs: Value =
        theirs.ok_or(io::Error::new(io::ErrorKind::InvalidData, "its --settings cannot be read"))?;

    let [merged_file, own_file] = files(paths, id);
    let config_dir =
        claude::folder(|name| launch.variable(name).map(|dir| cwd.join(dir.as_path()))).unwrap_or_default();
    let line_files = [vec![own_file.clone()], settings_files(&words, cwd, &config_dir)].concat();
    fs::create_dir_all(paths.state.join("launch"))?;
    fs::write(own_file, json!({"statusLine": theirs["statusLine"]}).to_string())?;

    let quoted = |path: &PathBuf| shell_words::quote(&path.to_string_lossy()).into_owned();
    let run =
        |what| format!("{} {what} --state {} --session {id}", quoted(&paths.fm()), quoted(&paths.state));
    let line = line_files.iter().fold(run("statusline"), |line, file| format!("{line} {}", quoted(file)));
    let station = team.map(|(_, station)| serde_json::to_string(station)).transpose()?;
    let station = station.map(|it| format!(" --station {}", shell_words::quote(&it))).unwrap_or_default();
    // Silent even if that fm is gone.
    let hook = format!("{} --config {}{station} 2>/dev/null || true", run("hook"), quoted(&paths.settings));
    let their_line = status_line(line_files.iter().filter_map(read));
    let mut merged = merge(theirs, their_dir.as_deref(), their_line, &hook, &line);
    if let Some((outfit, _)) = team {
        outfit.add_settings(&mut merged);
        let recall = |part: Recall| format!("{} {} 2>/dev/null || true", run("recall"), part.word());
        claude::launch::add_context(&mut merged, Recall::ALL.map(recall));
    }
    fs::write(&merged_file, merged.to_string())?;

    // After the person's options, so that a wrapper script finds its arguments where they were.
    let args = claude::args::without(args, "--settings");
    let (options, prompt) = claude::args::split_at_dashes(&args);
    let words = [command, options, &["--settings".into(), merged_file.into()], prompt].concat();
    launch.args = words.into_iter().map(OsText::from).collect();
    launch.env.push((HOOKED_VARIABLE.into(), "1".into()));
    Ok(())
}
