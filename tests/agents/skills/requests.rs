//! `skill_install`.

use super::super::inbox::{inbox, request};
use super::super::team::tools::rig::{Caller, assert_refused, stub_world};
use super::*;

fn install(lead: &Caller, source: &str) -> Result<Value, String> {
    lead.call("skill_install", json!({"source": source, "scope": "project"}))
}

fn stages(world: &World) -> usize {
    world.fm_home().join("skills/staged").read_dir().unwrap().count()
}

fn wakes(lead: &Caller) -> String {
    lead.ok("wait_for_agents", json!({"timeoutSec": 60}))["wakes"].to_string()
}

#[test]
fn what_is_approved_is_installed_though_the_source_moves_and_deckd_dies() {
    let world = stub_world();
    use_own_github(&world);
    let commit = publish(&world, "acme/pdf", &[("SKILL.md", &skill_text("pdf", "Fold it.")), ("a.md", "A.")]);
    let lead = Caller::lead(&world);
    let asked = install(&lead, "acme/pdf").unwrap();
    assert_eq!(install(&lead, "acme/pdf").unwrap()["requestId"], asked["requestId"]);
    let (id, row) = request(&world, "install pdf from https://github.com/acme/pdf");
    assert_eq!([&row["kind"], &row["tier"]], ["skill", "caution"]);
    let shown = world.ok(&["inbox", &id]);
    for part in [&*commit, "All about pdf", "SKILL.md, a.md", "found nothing", "> Fold it."] {
        assert_contains(&shown, part);
    }
    assert_eq!(listed(&world, &[]), [""; 0]);

    publish(&world, "acme/pdf", &[("SKILL.md", &skill_text("pdf", "Burn it."))]);
    world.kill_server();
    world.ok(&["allow", &id]);
    assert_eq!(listed(&world, &[]), [format!("pdf project {commit}")]);
    assert_contains(&installed_text(&world), "Fold it.");
    wait_until("the stage to go", || stages(&world) == 0);
    let pinned = format!("https://github.com/acme/pdf/tree/{commit}");
    assert_eq!(install(&lead, &pinned).unwrap()["state"], "installed");

    publish(&world, "other/pdf", &[("SKILL.md", "Mine.")]);
    assert_refused(install(&lead, "other/pdf"), "fm skill rm");
    assert_refused(install(&lead, "git://example.invalid/a"), "only for the person");
    let global = json!({"source": "acme/pdf", "scope": "global"});
    assert_refused(lead.call("skill_install", global), "fm skill add --global");
    for command in ["add acme/pdf", "update", "rm pdf"] {
        assert_contains(
            &lead.run(&format!("fm skill {command}"), "").failure(1),
            "add, update or remove a skill",
        );
    }
    assert_contains(&lead.run("fm skill ls", "").success(), "All about pdf");
    wait_until("the stages to go", || stages(&world) == 0);
}

#[test]
fn findings_make_it_destructive_and_swapped_files_are_noticed() {
    let world = stub_world();
    use_own_github(&world);
    let text = "---\nallowed-tools: Bash\n---\nFold\u{200b} it.";
    publish(&world, "acme/pdf", &[("SKILL.md", text), ("a.md", "Mild.")]);
    let person = Caller::person(&world, "repo");
    world.ok(&["daemon", "start"]);
    install(&person, "acme/pdf").unwrap();
    let (id, row) = request(&world, "install pdf");
    assert_eq!(row["tier"], "destructive");
    assert_eq!(row["why"], "pdf/SKILL.md has a hidden character: \\u{200b}, and 1 more");
    assert_contains(&world.ok(&["inbox", &id]), "pdf lets tools run unasked");
    assert_contains(&world.run(&["allow", &id]).failure(1), "--confirm");

    let swap = r#"cd "$FM_HOME"/skills/staged/* && mv objects/pack/*.pack p && rm -f objects/pack/* &&
        git unpack-objects -q <p && at() { echo objects/$(echo $1 | sed 's,..,&/,'); } &&
        mv -f $(at $(echo Wild. | git hash-object -w --stdin)) $(at $(git rev-parse refs/fm/source:a.md))"#;
    shell(&world, swap).success();
    let refusal = world.run(&["allow", "--confirm", &id]).failure(1);
    assert!(refusal.contains("has been changed") && refusal.contains("hash mismatch"), "{refusal}");
    assert!(listed(&world, &[]).is_empty() && inbox(&world).len() == 1);

    world.ok(&["deny", &id, "--reason", "Too wild"]);
    assert_contains(&wakes(&person), &format!("denied {id}. Not installed: pdf.\\n> Too wild"));
    wait_until("the stage to go", || stages(&world) == 0);
}

#[test]
fn only_a_few_wait_and_none_leaves_files_behind() {
    let world = stub_world();
    use_own_github(&world);
    let paths: Vec<_> = (0..6).map(|it| format!("s{it}/SKILL.md")).collect();
    publish(&world, "acme/many", &paths.iter().map(|it| (&**it, "Do it.")).collect::<Vec<_>>());
    let lead = Caller::lead(&world);
    let asked: Vec<_> = (0..5).map(|it| install(&lead, &format!("acme/many@s{it}")).unwrap()).collect();
    assert_refused(install(&lead, "acme/many@s5"), "which is the limit");

    // As a crash during a fetch leaves it.
    world.write("fm/skills/staged/left/HEAD", "");
    world.kill_server();
    wait_until("the stray stage to go", || stages(&world) == 5);
    world.ok(&["deny", &text(&asked[0]["requestId"])]);
    wait_until("its stage to go", || stages(&world) == 4);
    lead.ok("request_withdraw", json!({"requestId": asked[1]["requestId"]}));
    wait_until("the withdrawn one's to go", || stages(&world) == 3);
    assert_eq!(inbox(&world).len(), 3);
    install(&lead, "acme/many@s5").unwrap();
}

#[test]
fn a_stalled_fetch_holds_up_nothing_and_is_done_again_after_a_crash() {
    let world = stub_world();
    publish(&world, "acme/pdf", &[("SKILL.md", "Fold it.")]);
    let (pid, source) = (world.path("tmp/ssh.pid"), world.path("github/acme/pdf"));
    let (pid, source) = (pid.display(), source.display());
    let ssh = format!("[ ! -e {pid} ] || exec git upload-pack {source}; echo $$ >{pid}; exec sleep 1000");
    world.script("stub-ssh", &ssh);
    shell(&world, "git config --global core.sshCommand stub-ssh && git config --global ssh.variant ssh")
        .success();
    world.ok(&["daemon", "start"]);
    let arguments = json!({"source": "git@example.invalid:pdf", "scope": "project"}).to_string();
    let call = Running::start(&world, &["tool", "skill_install", &arguments]);
    let stalled: u32 = wait_for("the stub to stall", || world.read("tmp/ssh.pid").trim().parse().ok());
    assert!(inbox(&world).is_empty() && world.processes().contains(&stalled));

    world.kill_server();
    assert_contains(&call.finish().success(), "waiting");
    wait_until("the first fetch to go", || !world.processes().contains(&stalled) && stages(&world) == 1);
    assert_eq!(inbox(&world).len(), 1);
}
