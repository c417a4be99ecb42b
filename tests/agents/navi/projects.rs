//! Finding projects, their state, and what a message may not do.

use super::super::inbox::request;
use super::super::prelude::*;
use super::super::team::tools::rig::{Caller, Outcome, assert_refused, example, stub_world};

/// With the id of its session, whose stub runs each line that it is handed.
struct Navi<'w>(&'w World, String);

impl Navi<'_> {
    fn call(&self, tool: &str, arguments: Value) -> Outcome {
        let at = self.0.write(format!("tmp/call-{}", fastrand::u64(..)), arguments.to_string());
        let (at, orders) = (at.display(), self.0.path("tmp").join(&self.1));
        wait_until("the stub", || orders.exists());
        std::fs::write(orders, format!("fm tool {tool} - <{at} >{at}.out 2>&1; echo $? >{at}.code\n"))
            .unwrap();
        let code: u8 = wait_for("the call to end", || self.0.read(format!("{at}.code")).trim().parse().ok());
        let said = self.0.read(format!("{at}.out"));
        if code == 0 { Ok(said.parse().unwrap()) } else { Err(said) }
    }

    fn send(&self, project: &str) -> Outcome {
        self.call("project_message", json!({"project": project, "text": "Build a shed"}))
    }
}

fn navi(world: &World) -> Navi<'_> {
    Navi(world, world.ok(&["navi", "--detach"]))
}

#[test]
fn a_project_is_named_without_doubt_and_gets_a_lead() {
    let world = stub_world();
    let navi = navi(&world);
    assert_eq!(world.ok(&["navi", "--detach"]), navi.1);
    assert_refused(navi.send("repo"), "fm knows no project yet");
    shell(&world, "git clone -q . ../other/repo").success();
    let other = world.path("other/repo").display().to_string();
    world.ok(&["new", "--name", "here", "Look"]);
    world.ok(&["new", "--name", "there", "--repo", &other, "Look"]);
    assert_refused(navi.send("Repo"), &other);
    assert_refused(navi.send("shed"), "fm knows no project shed");
    assert_eq!(navi.send(&format!("{other}/")).unwrap()["askId"], "N1");
    wait_until("a lead", || !world.ok(&["lead", "--find", "--repo", &other]).is_empty());
    assert_eq!(world.ok(&["lead", "--find"]), "");
    (1..10).for_each(|_| drop(navi.send(&other).unwrap()));
    assert_refused(navi.send(&other), "10 messages from you in 10 minutes");
    world.kill_server();
    assert_eq!(world.json::<Vec<Value>>(&["navi", "--asks", "--json"]).len(), 10);
    assert_contains(&world.ok(&["navi", "--asks"]), "unread");
    assert_refused(navi.call("agents", json!({})), "agents is for leads");
}

#[test]
fn an_order_for_the_navi_needs_its_plan_approved_despite_no_plan() {
    let world = stub_world();
    let (navi, lead) = (navi(&world), Caller::lead(&world));
    let brief = |more| lead.call("brief", example("brief", more));
    assert_refused(lead.call("project_message", example("project_message", json!({}))), "not leads");
    assert_refused(brief(json!({"asked": "N1"})), "no message N1");
    world.ok(&["lead", "--detach", "--no-plan"]);
    navi.send("repo").unwrap();
    assert_eq!(brief(json!({})).unwrap()["state"], "planning");
    world.ok(&["lead", "--detach", "--no-plan"]);
    assert_eq!(brief(json!({"asked": "n1"})).unwrap()["state"], "planning");
    assert_eq!(brief(json!({})).unwrap()["state"], "open");
    assert_eq!(brief(json!({"workstreamId": "W3", "asked": "N1"})).unwrap()["state"], "planning");
    request(&world, "W3");

    let wakes = lead.ok("wait_for_agents", json!({}))["wakes"].to_string();
    assert_contains(&wakes, "It is not the person's word");
    let items = json!([{"text": "Dig", "state": "done"}, {"text": "Roof", "state": "doing"}]);
    lead.ok("checklist", json!({"items": items}));
    let project = navi.call("factory_status", json!({"project": "repo"})).unwrap()["projects"][0].take();
    assert_eq!([&project["state"], &project["asks"][0]["state"]], ["waiting_on_person", "read"]);
    assert_eq!(
        [&project["openOrders"], &project["asks"][0]["orders"]].map(|it| it.as_array().unwrap().len()),
        [3, 2]
    );
    assert_eq!(project["checklist"], json!([{"text": "Roof", "state": "doing"}]));
    let asked = navi.call("ask_user", example("ask_user", json!({}))).unwrap();
    world.ok(&["answer", &text(&asked["questionId"]), "Yes"]);
    assert_eq!(
        navi.call("get_answer", json!({"questionId": asked["questionId"]})).unwrap()["state"],
        "answered"
    );
}

#[test]
fn its_folder_names_its_memory_and_decisions_even_below_a_repository() {
    let world = stub_world();
    let (navi, folder) = (navi(&world), world.fm_home().join("navi").display().to_string());
    shell(&world, "git init -q ..").success();
    navi.call("remember", json!({"scope": "project", "text": "The dentist is on Saturday."})).unwrap();
    navi.call("decide", json!({"key": "reports", "value": "On Mondays"})).unwrap();
    assert_contains(&world.ok(&["memory", "--repo", &folder]), "The dentist");
    assert_contains(&world.ok(&["decisions", "--repo", &folder]), "On Mondays");
    assert_eq!([world.ok(&["memory"]), world.ok(&["decisions"])], ["", ""]);
    assert_contains(&world.run(&["skill", "add", "--repo", &folder, "/nowhere"]).failure(1), "--global");
}
