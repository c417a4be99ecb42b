//! The merge train, worked from the board.

use super::*;

#[test]
fn a_worktree_session_is_finished_reviewed_and_landed_by_keys_alone() {
    let world = claude_world();
    let gate = world.path("gate");
    let check = format!("echo under way; until test -e {}; do sleep 0.1; done", gate.display());
    world.ok(&["config", "set", "--project", "review", "lead"]);
    world.ok(&["config", "set", "--project", "check", &check]);
    world.ok(&["new", "--worktree", "--name", "shed", &scripted("go", json!([say("alpha")]))]);
    let cwd = || Some(world.json::<Value>(&["ls", "--json"])[0]["cwd"].as_str()?.to_owned());
    let work = |script: &str| shell(&world, &format!("cd {} && {script}", cwd().unwrap())).success();
    let board = open(&world);
    board.wait_for_text("alpha");
    press(&board, "F", "has committed nothing that main lacks");
    work("echo oak > wall.txt && git add . && git commit -qm wall && touch draft.txt");
    press(&board, "nF", "stays behind: draft.txt");
    board.wait_for_text("Onto  main");
    board.write("y");

    read(&board, "land C1 on main");
    press(&board, "c", "1 +oak");
    press(&board, "r", "Comment on wall.txt:1");
    board.paste(&scripted("Why oak?", json!([say("beta")])));
    board.write("\r");
    wait_until("the comment", || told(&world).contains("Review comment on wall.txt:1"));
    wait_for_no(&board, "Comment on");
    press(&board, "d", "Reject C1");
    work("echo pine > wall.txt && git commit -qam pine");
    board.paste(&scripted("Use pine", json!([say("gamma")])));
    press(&board, "\r", "1 +pine");
    press(&board, "a", "lands on main if the check passes");
    press(&board, "yM", "under way");
    assert!(!shell(&world, "ls").stdout.contains("wall.txt"));
    world.write("gate", "");
    board.wait_for_text("checked and merged");
    assert_eq!(world.read("repo/wall.txt"), "pine\n");
}
