use super::*;

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(1_800_000_000 + second).unwrap()
}

fn window(used_percent: f64, resets: i64) -> Option<Window> {
    Some(Window { used_percent, resets_at: at(resets) })
}

fn used(percent: f64, resets: i64) -> Option<Reading> {
    Some(Reading { five_hour: window(percent, resets), seven_day: None })
}

#[test]
fn the_login_has_room_when_its_last_full_window_resets() {
    let until = |five_hour, seven_day| Reading { five_hour, seven_day }.full_until(at(50));
    assert_eq!(until(window(100.0, 60), window(99.0, 900)), Some(at(61)));
    assert_eq!(until(window(100.0, 60), window(100.0, 900)), Some(at(901)));
    assert_eq!(until(window(100.0, 40), None), None);
}

#[test]
fn the_pause_grows_with_each_try_up_to_a_limit_and_is_told_of_once() {
    let (mut usage, mut now, mut pauses, mut told) = (Usage::default(), at(0), Vec::new(), Vec::new());
    for round in 0..40 {
        assert!(usage.hit(now, None, round > 0, now));
        assert!(!usage.hit(now, None, false, now), "another agent's failure adds nothing");
        told.extend(usage.take_news().map(|_| round));
        let until = usage.limit().unwrap().until();
        pauses.push(now.duration_until(until).as_secs());
        now = until;
    }
    assert_eq!(
        (&pauses[..9], pauses[39], told),
        (&[5, 10, 20, 40, 80, 160, 320, 600, 600][..], 600, vec![1])
    );

    usage.lift(now);
    assert!(!usage.hit(now, None, false, now), "a failure from before the lift");
    let later = now + RELAPSE;
    usage.hit(later, None, false, later);
    assert_eq!(usage.limit(), Some(Hold::Pause(later + FIRST_PAUSE)));
}

#[test]
fn a_reset_replaces_a_pause_and_only_ever_moves_later() {
    let mut usage = Usage::default();
    for reset in [None, Some(at(500)), Some(at(400)), None] {
        usage.hit(at(0), reset, false, at(0));
    }
    assert_eq!((usage.take_news(), usage.take_news()), (Some(Hold::Reset(at(500))), None));

    assert_eq!(usage.lift_for_lead(0, at(10)), Ok(()));
    usage.hit(at(11), Some(at(900)), false, at(11));
    assert_eq!((usage.limit(), usage.take_news()), (Some(Hold::Reset(at(900))), None));
    assert!(usage.lift_for_lead(0, at(609)).unwrap_err().contains("once in 10 minutes"));
    assert_eq!(usage.lift_for_lead(0, at(610)), Ok(()));
}

#[test]
fn the_reserve_holds_until_its_window_resets_or_the_person_gives_it_up() {
    let mut usage = Usage::default();
    usage.read(used(79.0, 100));
    assert_eq!(usage.hold(20, at(0)), None);
    usage.read(used(80.0, 100));
    usage.read(used(79.0, 100));
    assert_eq!(usage.hold(20, at(0)), Some(Hold::Reserve(at(100))));
    assert_eq!((usage.hold(0, at(0)), usage.hold(20, at(100))), (None, None));
    assert!(usage.lift_for_lead(20, at(1)).unwrap_err().contains("only the person"));

    usage.lift_for_person(20, at(2));
    usage.read(used(95.0, 100));
    assert_eq!(usage.hold(20, at(3)), None);
    usage.read(used(95.0, 200));
    assert_eq!(usage.hold(20, at(101)), Some(Hold::Reserve(at(200))));
    usage.read(None);
    assert_eq!(usage.standing(None, at(101)), Standing::default());
}
