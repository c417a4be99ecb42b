//! Finding out where a sink really is, and what the person should know about it. This blocks.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, ensure};
use fleet::vault::{Sink, Wanted, listing};
use protocol::Paths;
use protocol::vault::sinks;

/// Gives the sink's path in full and with no link in it, and sets the warnings. `env` is the project's.
pub fn look_at(mut wanted: Wanted, paths: &Paths, env: &[(OsString, OsString)]) -> anyhow::Result<Wanted> {
    if let Sink::Env { path, .. } | Sink::File(path) = &mut wanted.sink {
        let at_home =
            path.strip_prefix("~").ok().zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
        *path = resolve(&at_home.unwrap_or(wanted.project.join(&path)))
            .context("sink: that is no file's path; give one such as .env")?;
        let is_gits = |part: Component| part.as_os_str().eq_ignore_ascii_case(".git");
        let mut ours = [&paths.state, &paths.settings.with_file_name("")]
            .map(|it| it.canonicalize())
            .into_iter()
            .flatten();
        ensure!(
            !path.components().any(is_gits)
                && !path.ends_with(listing::DRAFT)
                && !ours.any(|it| path.starts_with(it)),
            "sink: that is among git's or fm's own files; use a file of the project's, or an order: sink for tasks"
        );
        wanted.is_tracked =
            path.ancestors().skip(1).any(|it| repo::top(it).is_some()) && !sinks::is_ignored(path, env);
    }
    let old = sinks::read(&paths.state, &wanted.sink);
    wanted.replaces = old.with_context(|| format!("sink: {} cannot be used", wanted.sink.place()))?.is_some();
    Ok(wanted)
}

/// The file itself is not followed, and its folders need not be there yet.
fn resolve(path: &Path) -> Option<PathBuf> {
    let (known, real) = path.parent()?.ancestors().find_map(|it| Some((it, it.canonicalize().ok()?)))?;
    let rest = path.strip_prefix(known).ok()?;
    let is_plain = rest.components().all(|it| matches!(it, Component::Normal(_)));
    Some(real.join(rest)).filter(|it| is_plain && it.to_str().is_some())
}
