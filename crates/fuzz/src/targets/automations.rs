//! An automation's definition, a key and a value to set in it, a schedule, and a webhook's body.

use fleet::automation::Definition;
use fleet::automation::schedule::Schedule;
use fleet::settings::automation::{self, ALL};
use fleet::web::delivery::Delivery;
use jiff::SignedDuration;

use super::settings::unless_mistaken;
use super::{NOW, assert_printable, seed};
use crate::input::Input;

/// With changes of the clocks of an hour, of half an hour, and at midnight.
const ZONES: [&str; 4] = ["UTC", "Europe/Berlin", "Australia/Lord_Howe", "America/Santiago"];

pub fn seeds() -> Vec<Vec<u8>> {
    let default = Definition::default();
    ALL.iter().map(|it| seed(&["name = 'deps'\nprompt = 'Update'\n", it.key, &it.text(&default)])).collect()
}

pub fn check(input: &Input) {
    let (text, key, mut rng) = (input.text(0), input.text(1), input.rng());
    if let Some(before) = unless_mistaken(&text, Definition::parse(&text)) {
        before.schedule().unwrap();
        before.stops_at();
        let edited = unless_mistaken(&text, automation::edit(&text, &key, &input.text(2)));
        if let Some(after) = edited.and_then(|it| unless_mistaken(&it, Definition::parse(&it))) {
            let changed = automation::find(&key).unwrap().key;
            assert!(ALL.iter().all(|it| it.key == changed || it.text(&after) == it.text(&before)));
        }
    }

    let zone = rng.choice(ZONES).unwrap();
    if let Ok(schedule) = Schedule::new(&input.text(3), zone) {
        assert_printable(&schedule.words());
        // No moment is passed over, and none comes twice.
        let at = NOW + SignedDuration::from_secs(rng.i64(0..366 * 86_400));
        if let Some(next) = schedule.after(at) {
            assert!(next > at && schedule.until(next) == Some(next), "{zone}: {at}, then {next}");
            let last = schedule.until(next - SignedDuration::from_secs(1));
            assert!(last <= Some(at), "{zone}: {at}, then {last:?} before {next}");
        }
    }

    for kind in ["application/json", "application/x-www-form-urlencoded"] {
        let delivery = Delivery::new(&key, &key, [None; 2], kind, input.part(4));
        assert_printable(&[delivery.event, delivery.action, delivery.id].concat());
    }
}
