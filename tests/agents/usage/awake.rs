//! The sleep inhibitor, with a stand-in for the program that takes it.

use super::record_notices;
use crate::agents::prelude::*;

#[test]
fn the_machine_is_kept_awake_for_just_as_long_as_there_is_work_and_a_failure_is_told_once() {
    let world = claude_world();
    let (locks, tmp) = (|| world.read("tmp/locks"), world.path("tmp"));
    let body = r#"[ ! -e refuse ] || { echo refused >>locks; echo Access denied >&2; exit 1; }
                  echo "+$1" >>locks; shift $(($# - 1)); "$@"; echo - >>locks"#;
    world.script("systemd-inhibit", &format!("cd {}; {body}", tmp.display()));
    let (taken, released) = (|| locks().matches("+--what=sleep").count(), || locks().matches("-\n").count());
    record_notices(&world);
    let agent = Agent::start(&world, &[]);
    agent.start_streaming("one");
    assert_eq!(locks(), "");
    set(&world, "keep_awake", "true");
    wait_until("the lock", || (taken(), released()) == (1, 0));
    world.kill_server();
    wait_until("a new lock in its place", || (taken(), released()) == (2, 1));
    world.model().release("one");
    wait_until("its release", || (taken(), released()) == (2, 2));

    world.write("tmp/refuse", "");
    for (count, name) in [(1, "two"), (2, "three")] {
        agent.start_streaming(name);
        wait_until("a refusal", || locks().matches("refused").count() == count);
        world.model().release(name);
        agent.expect_turn_over("idle");
    }
    let told = || world.read("tmp/notices").matches("Access denied").count();
    wait_until("the notice", || told() > 0);
    assert_eq!(told(), 1);
}
