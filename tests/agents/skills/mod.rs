//! Skills from git sources. A folder of the world stands in for GitHub.

mod agents;
mod commands;
mod requests;

use super::prelude::*;

fn use_own_github(world: &World) {
    let key = format!("url.file://{}/.insteadOf", world.path("github").display());
    Output::of(world.command("git").args(["config", "--global", &key, "https://github.com/"])).success();
}

fn skill_text(name: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: All about {name}\n---\n{body}\n")
}

/// Commits these files to `owner/repo`, and returns the commit.
fn publish(world: &World, repo: &str, files: &[(&str, &str)]) -> String {
    files.iter().for_each(|(path, text)| drop(world.write(format!("github/{repo}/{path}"), text)));
    let script = "git init -qb main && git add -A && git commit -qm Skills && git rev-parse HEAD";
    shell(world, &format!("cd ../github/{repo} && {script}")).success().trim().to_owned()
}

/// Each as "name scope commit".
fn listed(world: &World, more: &[&str]) -> Vec<String> {
    let rows: Vec<Value> = world.json(&[&["skill", "ls", "--json"], more].concat());
    rows.iter().map(|it| ["name", "scope", "commit"].map(|key| text(&it[key])).join(" ")).collect()
}

/// All the text of the installed files.
fn installed_text(world: &World) -> String {
    shell(world, r#"find "$FM_HOME/skills/installed" -path '*/files/*' -type f -exec cat {} +"#).success()
}
