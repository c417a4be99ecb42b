//! Finding the skills in a commit, and taking their files.

use std::collections::{BTreeMap, HashSet};

use fleet::skills::{Entry, File, MAIN_FILE, Mode, Skill, Source, Tree, is_name, name_from};
use fleet::team::words::listed;
use fleet::text::{decode, is_hidden, printable, shorten};

use super::main_file;

/// These three are for what is installed at once.
const MAX_SKILLS: usize = 50;
const MAX_FILES: usize = 1000;
const MAX_MB: usize = 20;
/// How many skills a source may have to choose from.
const MAX_CANDIDATES: usize = 2000;
/// Of one `SKILL.md`, and of all that are installed at once: the person is shown them whole.
const MAX_MAIN_KB: usize = 256;
const MAX_SHOWN_KB: usize = 1024;
const MAX_PATH: usize = 250;
const MAX_DESCRIPTION: usize = 1024;
/// With these a skill's folder would be a plugin, a project or a repository.
const LEFT_OUT: [&str; 5] = [".claude-plugin", ".claude", ".mcp.json", ".git", ".github"];
const FEWER: &str = "name one skill at a time";

/// The skills that `source` means, by name. The same tree always gives the same.
pub fn gather(tree: &impl Tree, source: &Source) -> Result<Vec<Skill>, String> {
    let is_main = |it: &&Entry| split(&it.path).1.eq_ignore_ascii_case(MAIN_FILE);
    let mut mains: Vec<_> = tree.entries().iter().filter(is_main).collect();
    let folders: HashSet<_> = mains.iter().map(|it| split(&it.path).0).collect();
    mains.retain(|it| below(&source.folder, &it.path).is_some());
    if mains.len() > MAX_CANDIDATES {
        return Err(format!("the source has over {MAX_CANDIDATES} skills; give the URL of one's folder"));
    }
    // Sources keep copies of a skill for each kind of agent, mostly in hidden folders.
    mains.sort_by_key(|it| (it.mode == Mode::Link, it.path.starts_with('.'), it.path.matches('/').count()));

    let (mut found, mut names) = (BTreeMap::new(), Vec::new());
    for main in mains {
        let (folder, text) = (split(&main.path).0, instructions(tree, main));
        let about = text.as_deref().map(main_file::read).unwrap_or_default();
        let own = name_from(if folder.is_empty() { source.last_word() } else { split(folder).1 });
        let name = Some(name_from(&about.name)).filter(|it| is_name(it)).unwrap_or(own.clone());
        names.push(name.clone());
        if source.skill.as_ref().is_none_or(|it| [&name, &own].contains(&it)) && !found.contains_key(&name) {
            found.insert(name, (main, text, about));
        }
        if found.len() > MAX_SKILLS {
            return Err(format!("the source has over {MAX_SKILLS} skills, which is the limit; {FEWER}"));
        }
    }
    match &source.skill {
        _ if names.is_empty() => {
            return Err(format!("there is no {MAIN_FILE} in {source}; check the source"));
        }
        Some(name) if found.is_empty() => {
            return Err(format!("the source has no skill {name}, only {}", listed(&names)));
        }
        Some(name) if found.contains_key(name) => found.retain(|it, _| it == name),
        _ => {}
    }

    let (mut skills, mut count, mut room, mut shown) = (Vec::new(), 0, MAX_MB << 20, 0);
    let too_much = |limit: String| format!("the skills are over the limit of {limit}; {FEWER}");
    for (name, (main, text, about)) in found {
        let (folder, bytes) = (split(&main.path).0, text?.into_bytes());
        if !is_name(&name) {
            let path = printable(&main.path);
            return Err(format!(
                "{path} needs a name of up to 64 letters, digits and dashes in its front matter"
            ));
        }
        (count, shown) = (count + 1, shown + bytes.len());
        if shown > MAX_SHOWN_KB << 10 {
            return Err(too_much(format!("{MAX_SHOWN_KB} KB of {MAIN_FILE}")));
        }
        let mut files = vec![File { path: MAIN_FILE.into(), bytes, is_executable: false }];
        for entry in tree.entries().iter().filter(|it| it.path != main.path) {
            let Some(path) = below(folder, &entry.path) else { continue };
            let is_left_out = path.split('/').any(|it| LEFT_OUT.contains(&&*it.to_lowercase()));
            let mut above = entry.path.match_indices('/').map(|(at, _)| &entry.path[..at]);
            if is_left_out || above.any(|it| it.len() > folder.len() && folders.contains(it)) {
                continue;
            }
            check(entry, path)?;
            count += 1;
            if count > MAX_FILES {
                return Err(too_much(format!("{MAX_FILES} files")));
            }
            if files.iter().any(|it| it.path.eq_ignore_ascii_case(path)) {
                return Err(refusal(entry, "has the name of another file"));
            }
            let bytes = tree.read(entry, room)?.ok_or_else(|| too_much(format!("{MAX_MB} MB")))?;
            room -= bytes.len();
            files.push(File { path: path.into(), bytes, is_executable: entry.mode == Mode::Executable });
        }
        let description = shorten(&about.description, MAX_DESCRIPTION);
        skills.push(Skill { name, description, folder: folder.into(), files, powers: about.powers });
    }
    Ok(skills)
}

/// As a clean file would have them, which is also how they are installed.
fn instructions(tree: &impl Tree, main: &Entry) -> Result<String, String> {
    check(main, MAIN_FILE)?;
    let too_long = || refusal(main, &format!("is over the limit of {MAX_MAIN_KB} KB"));
    let bytes = tree.read(main, MAX_MAIN_KB << 10)?.ok_or_else(too_long)?;
    Ok(decode(&bytes).map_err(|_| refusal(main, "is not UTF-8"))?.trim_start().replace("\r\n", "\n"))
}

/// Whether `entry` may be written at `path` below a folder of ours.
fn check(entry: &Entry, path: &str) -> Result<(), String> {
    let is_odd = |part: &str| matches!(part, "" | "." | "..") || part.contains(|c| is_hidden(c) || c == '\\');
    match entry.mode {
        Mode::Link => Err(refusal(entry, "is a symbolic link")),
        Mode::Submodule => Err(refusal(entry, "is a submodule")),
        _ if path.len() > MAX_PATH || path.split('/').any(is_odd) => {
            Err(refusal(entry, "is not a plain path"))
        }
        _ => Ok(()),
    }
}

fn refusal(entry: &Entry, what: &str) -> String {
    let path = shorten(&printable(&entry.path), MAX_PATH);
    format!("{path} {what}, so fm does not install its skill; name another skill, or use a mended copy")
}

/// The folder and the name.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    if folder.is_empty() { Some(path) } else { path.strip_prefix(folder)?.strip_prefix('/') }
}
