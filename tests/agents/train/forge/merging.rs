//! Changes that are pull requests.

use super::*;
use crate::agents::team::tools::rig::Caller;

impl Shop {
    /// Somebody opens a pull request that adds a file. Gives its head.
    fn offer(&self, branch: &str, conclusion: Option<&str>) -> String {
        let head = self.push(branch, branch, "x");
        self.hub.open(branch);
        self.hub.check(branch, "test", conclusion);
        head
    }
}

#[test]
fn pull_requests_wait_for_their_checks_and_each_other_and_merge_once_through_a_crash() {
    let Some(shop) = shop() else { return };
    let Shop { world, hub, .. } = &shop;
    shop.set("merge_style", "squash");
    shop.offer("one", Some("success"));
    (0..110).for_each(|number| hub.check("one", &format!("job{number}"), Some("success")));
    hub.check("one", "slow", None);
    let head = shop.offer("two", Some("success"));
    hub.add(
        &format!("commits/{head}/status"),
        json!({"context": "old-ci", "state": "success", "target_url": null}),
    );
    assert_eq!(world.ok(&["train", "add", "#1"]), "C1");
    assert_eq!(world.ok(&["train", "add", &format!("{}/pull/1/files", GitHub::URL)]), "C1");
    world.ok(&["train", "add", "--after", "C1", "#2"]);
    shop.wait("C1", "queued", "waits for its checks on GitHub: slow");
    shop.wait("C2", "queued", "waits for C1");

    hub.fail("GET commits", Fault::RateLimit(5));
    shop.wait("C1", "queued", "rate limit is used up until");
    hub.fail("PUT pulls/1/merge", Fault::Silence);
    hub.check("one", "slow", Some("success"));
    wait_until("the merge", || hub.count("PUT") == 1);
    world.kill_server();
    assert_eq!(shop.wait("C2", "merged", "")["merged_as"], hub.git(&["rev-parse", "main"]));
    assert_eq!(shop.wait("C1", "merged", "")["merged_as"], hub.git(&["rev-parse", "main^"]));
    assert_eq!(hub.git(&["log", "--format=%s", "main"]), "Add two\nAdd one\nStart");
    assert_eq!((hub.count("PUT"), hub.count("early")), (2, 0));
    assert_contains(&world.run(&["train", "add", "#1"]).failure(1), "#1 is merged already");
}

#[test]
fn a_pull_request_that_fails_moves_or_is_refused_is_not_merged() {
    let Some(shop) = shop() else { return };
    let Shop { world, hub, .. } = &shop;
    shop.offer("one", Some("failure"));
    world.ok(&["train", "add", "#1"]);
    shop.wait("C1", "failed", "its checks failed on GitHub: test");

    let head = shop.push("one", "sneaked", "x");
    hub.check("one", "test", Some("success"));
    world.ok(&["train", "retry", "C1"]);
    assert_eq!(shop.wait("C1", "reviewing", "approval")["commit"], head);
    assert_contains(&world.ok(&["inbox", &text(&shop.request("landing")["id"])]), "sneaked");
    hub.set(1, "mergeable_state", "blocked");
    shop.answer("allow", "landing");
    shop.wait("C1", "queued", "GitHub's rules");
    assert_eq!(hub.count("PUT"), 0);

    hub.fail("PUT", Fault::Status(405, "Merge commits are not allowed on this repository."));
    hub.set(1, "mergeable_state", "clean");
    shop.wait("C1", "failed", "Merge commits are not allowed");
    let base = shop.push("main", "one", "other");
    world.ok(&["train", "retry", "C1"]);
    shop.wait("C1", "conflict", "");
    hub.set(1, "state", "closed");
    world.ok(&["train", "retry", "C1"]);
    shop.wait("C1", "withdrawn", "");
    assert_eq!((hub.git(&["rev-parse", "main"]), hub.count("PUT")), (base, 1));
}

#[test]
fn a_leads_pull_request_needs_the_setting_and_an_approval_and_a_forks_gets_no_reviewer() {
    let Some(shop) = shop() else { return };
    let (head, lead) = (shop.offer("one", Some("success")), Caller::lead(&shop.world));
    let enqueue = || lead.ok("change_enqueue", json!({"prUrl": format!("{}/pull/1", GitHub::URL)}));
    enqueue();
    shop.answer("deny", "setting");
    shop.wait("C1", "withdrawn", "");
    shop.set("review", "agent");
    shop.hub.set(1, "head", json!({"ref": "one", "repo": {"id": 2}}));
    enqueue();
    shop.wait("C2", "reviewing", "approval");
    assert_contains(&shop.request("landing").to_string(), "comes from a fork");
    assert_eq!(shop.world.ok(&["tasks", "--all", "--json"]), "[]");
    shop.answer("allow", "landing");
    shop.wait("C2", "queued", "pull_requests setting");
    shop.set("pull_requests", "true");
    shop.wait("C2", "merged", "");
    assert_eq!(shop.world.ok(&["inbox", "--json"]), "[]");
    assert_eq!(shop.hub.git(&["rev-parse", "main^2"]), head);
}

#[test]
fn one_that_cannot_be_looked_up_is_refused_with_the_next_step() {
    let Some(shop) = shop() else { return };
    let Shop { world, hub, .. } = &shop;
    shop.offer("one", None);
    let refusal = |subjects: &[&str]| world.run(&[&["train", "add"], subjects].concat()).failure(1);
    assert_contains(&refusal(&["#1", "#9"]), "has no pull request #9");
    assert_contains(&refusal(&["#one"]), "give its address or #NUMBER");
    assert_contains(&refusal(&["--onto", "main", "#1"]), "lands on its own base");
    assert_contains(
        &refusal(&["http://github.localhost/other/shop/pull/1"]),
        "no remote at github.localhost/other",
    );
    hub.log_in(world, false);
    assert_contains(&refusal(&["#1"]), "gh auth login");
    let without_gh = shell(world, r#"ln -s "$(command -v git)" ../bin; PATH=$PWD/../bin fm train add '#1'"#);
    assert_contains(&without_gh.failure(1), "gh is not installed");
    assert_eq!(world.ok(&["train", "--all", "--json"]), "[]");
    assert!(!world.run(&["doctor"]).stdout.contains("gh "));
}
