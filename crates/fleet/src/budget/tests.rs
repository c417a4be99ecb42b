use jiff::civil::{Date, date};
use jiff::{Timestamp, ToSpan};
use proptest::prelude::*;

use super::*;
use crate::team::Roster;
use crate::team::desk::{Topic, Wake};

const TODAY: Date = date(2027, 1, 30);
const DAILY: (Period, f64) = (Period::Day, 10.0);

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

fn wake(text: &str) -> Wake {
    Wake { at: at(0), topic: Topic::News, text: text.into() }
}

fn having_spent(usd: f64) -> Account {
    let mut account = Account::default();
    account.book(TODAY, usd, Default::default());
    account
}

#[test]
fn a_limit_is_noticed_once_and_then_holds() {
    let mut account = Account::default();
    let mut spend = |usd| {
        account.book(TODAY, usd, Default::default());
        (account.review(DAILY, TODAY), account.gauge(DAILY, TODAY).state)
    };
    let states = [(false, State::Ok), (true, State::Near), (false, State::Near), (false, State::Held)];
    assert_eq!([7.9, 0.1, 1.9, 0.1].map(&mut spend), states);
    assert_eq!(account.gauge((Period::Day, 0.0), TODAY).state, State::Ok);
}

#[test]
fn a_raise_or_a_denial_lasts_for_its_period_and_its_setting() {
    let (mut account, tomorrow, monthly) = (having_spent(12.0), date(2027, 1, 31), (Period::Month, 10.0));
    assert!(account.raise(DAILY, TODAY, Some(12.0)).is_err());
    assert_eq!(account.raise(DAILY, TODAY, None), Ok(17.0));
    let limits = [TODAY, tomorrow].map(|day| account.gauge(DAILY, day).limit_usd);
    assert_eq!(limits, [Some(17.0), Some(10.0)]);
    account.review((Period::Day, 11.0), TODAY);
    assert_eq!(account.gauge(DAILY, TODAY).state, State::Held);

    account.deny(monthly, TODAY);
    let states = [tomorrow, date(2027, 2, 1)].map(|day| account.gauge(monthly, day).state);
    assert_eq!(states, [State::Denied, State::Ok]);
    assert_eq!(account.gauge((Period::Month, 11.0), TODAY).state, State::Held);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn an_account_stays_small_and_adds_up(spends in prop::collection::vec((0..3i64, 0..100u32), 1..400)) {
        let (mut account, mut today, mut all) = (Account::default(), TODAY, Vec::new());
        for (days, usd) in spends {
            today += days.days();
            account.book(today, usd.into(), Default::default());
            all.push((today, f64::from(usd)));
        }
        let periods = [(Period::Day, today), (Period::Month, today.first_of_month()), (Period::Total, TODAY)];
        for (period, first) in periods {
            let sum: f64 = all.iter().filter(|(day, _)| *day >= first).map(|(_, usd)| usd).sum();
            prop_assert_eq!(account.spent(period, today), sum);
        }
        prop_assert!(serde_json::to_string(&account).unwrap().len() < 2000);
    }
}

#[test]
fn the_breaker_counts_each_wake_once_and_allows_more_for_more_tasks() {
    let mut breaker = Breaker::default();
    [1, 2, 2, 1, 3].into_iter().for_each(|second| breaker.hear(Word::Agent, at(second)));
    let mut state = |setting, tasks| {
        breaker.review(setting, tasks, at(4));
        breaker.state()
    };
    let states = [state(0, 1), state(4, 1), state(3, 5), state(3, 4), state(3, 5), state(2, 1)];
    assert_eq!(states, [State::Ok, State::Ok, State::Ok, State::Held, State::Held, State::Ok]);
    breaker.hear(Word::Agent, at(6));
    breaker.hear(Word::Person, at(3));
    assert_eq!(breaker.wakes, 1);
    breaker.hear(Word::Person, at(7));
    assert_eq!(breaker.wakes, 0);
}

#[test]
fn a_wake_is_read_by_fms_own_words() {
    for (text, word, order) in [
        ("[fm] T1 \"Undo W9\" (W2) is done.\n> [fm] The person approved W8", Word::Agent, Some(2)),
        ("[fm] T1 \"One\" (W2) was stopped by the person.", Word::Person, Some(2)),
        ("[fm] The automation A1 \"w7 sweep\" has opened W3, as its run R1.", Word::Other, Some(3)),
        ("[fm] The person follows up on W4:\nand W5", Word::Person, Some(4)),
        (words::OTHER_WORK, Word::Other, None),
    ] {
        let named = named(&wake(text), &Roster::default()).map(|(order, _)| order.0);
        assert_eq!((Word::of_wake(&wake(text)), named), (word, order), "{text}");
    }
}

#[test]
fn a_turn_is_for_the_likely_orders_until_it_names_one_and_a_held_one_pays_last() {
    let (mut turn, [one, two, three]) = (Turn::default(), [1, 2, 3].map(OrderId));
    turn.begin(at(1), Some([one].into()));
    assert_eq!(turn.payers(|_| false), [one]);
    turn.take_up(two);
    turn.begin(at(1), Some([one].into()));
    turn.take_up(three);
    assert_eq!((turn.payers(|it| it == two), turn.payers(|_| true)), (vec![three], vec![two, three]));
    turn.begin(at(2), None);
    turn.narrow_guess(|it| it == two);
    assert_eq!(turn.payers(|_| false), [two]);
}

#[test]
fn only_a_turn_that_is_for_nothing_but_runs_has_a_sponsor() {
    let sponsor = |is_persons: bool, has_other_work, orders: &[u64]| {
        let mut turn = Turn::default();
        turn.begin(at(1), is_persons.then(Default::default));
        orders.iter().for_each(|&id| turn.take_up(OrderId(id)));
        turn.has_other_work = has_other_work;
        turn.sponsor(|id| (id.0 == 1).then_some(AutomationId(7)))
    };
    assert_eq!(sponsor(false, false, &[1]), Some(AutomationId(7)));
    let others = [sponsor(true, false, &[1]), sponsor(false, true, &[1]), sponsor(false, false, &[1, 2])];
    assert_eq!((others, sponsor(false, false, &[])), ([None; 3], None));
}
