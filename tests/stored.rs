//! Today's deckd opens what each version has left on disk, in `fixtures/stored`.

use std::fs;

use testkit::stored::{self, Site};
use testkit::{Value, World, wait_until};

use crate::support::*;

/// A file of `printed/` has a command, the fields that a restart or the date may change, and what it printed.
fn difference(world: &World, file: &str) -> Option<String> {
    let (command, rest) = file.split_once('\n').unwrap();
    let (changing, old) = rest.split_once('\n').unwrap();
    let new = shell(world, command).success();
    let loss = match old.parse() {
        Ok(Value::Array(mut old)) => {
            assert!(!old.is_empty(), "`{command}` had nothing to list");
            for row in old.iter_mut().filter_map(Value::as_object_mut) {
                row.retain(|key, _| !changing.split(' ').any(|it| it == key));
            }
            // The restart adds rows, and reorders them.
            let new: Vec<Value> = serde_json::from_str(&new).unwrap();
            let lost = old.iter().find(|old| new.iter().all(|new| stored::loss(old, new).is_some()))?;
            let same = new.iter().find(|it| it["id"] == lost["id"]).and_then(|it| stored::loss(lost, it));
            format!("{}, in {lost}", same.unwrap_or(" lacks a row".into()))
        }
        Ok(old) => stored::loss(&old, &new.parse().unwrap())?,
        Err(_) => stored::loss(&old.trim_end_matches('\n').into(), &new.as_str().into())?,
    };
    Some(format!("`{command}`{loss}"))
}

#[test]
fn the_commands_print_what_was_stored() {
    for archive in stored::archives() {
        let site = Site::new(FM);
        let world = &site.world;
        fs::remove_dir_all(world.repo()).unwrap();
        stored::unpack(&archive, &world.path(""));
        // deckd carries on with the work that it finds, which must reach nothing outside.
        world.script("claude", "exec sleep 3600");
        world.script("gh", "exit 1");
        world.ok(&["daemon", "start"]);
        wait_until("the spool to be taken", || {
            world.fm_home().join("spool").read_dir().unwrap().count() == 0
        });

        let files = Vec::from_iter(world.path("printed").read_dir().unwrap().map(|it| it.unwrap().path()));
        assert!(!files.is_empty());
        let differences = Vec::from_iter(files.iter().filter_map(|it| difference(world, &world.read(it))));
        assert!(differences.is_empty(), "{}:\n\n{}", archive.display(), differences.join("\n\n"));
        let log = world.read(world.fm_home().join("deckd.log"));
        assert!(!log.contains("damaged") && !log.contains("panic"), "{log}");
    }
}
