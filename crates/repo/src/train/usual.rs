//! A repository's usual test command.

use std::fs;
use std::path::Path;

/// A larger file is not read.
const MAX_BYTES: u64 = 1 << 20;

/// Commands that a file's presence is enough for.
const BY_FILE: &str = "\
go.mod go test ./...
mix.exs mix test
gradlew ./gradlew check
mvnw ./mvnw verify
pom.xml mvn verify
Package.swift swift test
build.zig zig build test
deno.json deno test
.rspec bundle exec rspec";

/// The command that the files in the checkout at `repo` suggest. The project's own recipe comes first.
pub fn usual_check(repo: &Path) -> Option<String> {
    let has = |name: &str| repo.join(name).is_file();
    let read = |name: &str| {
        let path = repo.join(name);
        path.metadata().ok().filter(|it| it.is_file() && it.len() <= MAX_BYTES)?;
        Some(fleet::text::decode(&fs::read(path).ok()?).ok()?.to_string())
    };
    let recipe = |program: &str, files: [&str; 3]| {
        let text = files.into_iter().find_map(read)?;
        let name =
            ["check", "test"].into_iter().find(|name| text.lines().any(|line| is_rule_for(line, name)))?;
        Some(format!("{program} {name}"))
    };
    let cargo = || {
        let is_workspace =
            read("Cargo.toml")?.lines().any(|line| line.trim_start().starts_with("[workspace"));
        Some(if is_workspace { "cargo test --workspace" } else { "cargo test" }.to_owned())
    };
    let node = || {
        let package: serde_json::Value = serde_json::from_str(&read("package.json")?).ok()?;
        // `npm init` writes one that only fails.
        package["scripts"]["test"]
            .as_str()
            .filter(|it| !it.trim().is_empty() && !it.contains("no test specified"))?;
        let named = package["packageManager"].as_str().unwrap_or_default();
        let managers =
            [("pnpm", "pnpm-lock.yaml"), ("yarn", "yarn.lock"), ("bun", "bun.lock"), ("bun", "bun.lockb")];
        Some(match managers.into_iter().find(|(name, lock)| named.starts_with(name) || has(lock)) {
            // `bun test` is bun's own runner, and not the script.
            Some(("bun", _)) => "bun run test".to_owned(),
            found => format!("{} test", found.map_or("npm", |it| it.0)),
        })
    };
    let python = || {
        let mentions = ["pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"];
        let uses_pytest = ["pytest.ini", "conftest.py", "tests/conftest.py"].into_iter().any(has)
            || mentions.into_iter().filter_map(read).any(|text| text.contains("pytest"));
        let runner =
            [("uv.lock", "uv run "), ("poetry.lock", "poetry run ")].into_iter().find(|it| has(it.0));
        uses_pytest.then(|| format!("{}pytest", runner.map_or("", |it| it.1)))
    };
    let by_file =
        || BY_FILE.lines().filter_map(|it| it.split_once(' ')).find(|it| has(it.0)).map(|it| it.1.into());
    recipe("make", ["GNUmakefile", "makefile", "Makefile"])
        .or_else(|| recipe("just", ["justfile", "Justfile", ".justfile"]))
        .or_else(cargo)
        .or_else(node)
        .or_else(python)
        .or_else(by_file)
}

fn is_rule_for(line: &str, name: &str) -> bool {
    let Some((targets, rest)) = line.split_once(':') else { return false };
    !line.starts_with(['\t', ' ', '#'])
        && !targets.contains('=')
        && !rest.trim_start_matches(':').starts_with('=')
        && targets.split_whitespace().any(|it| it == name)
}
