//! Each target on its seeds, which hold every past finding, and on mutations that are the same in each run.

use fastrand::Rng;

use crate::{ALL, Fault, spell, watch_panics};

const MUTATIONS: usize = 400;

fn mutate(rng: &mut Rng, seeds: &[Vec<u8>], words: &[Vec<u8>]) -> Vec<u8> {
    let mut input = rng.choice(seeds).unwrap().clone();
    for _ in 0..rng.usize(1..5) {
        let at = rng.usize(..=input.len());
        let (gone, new) = match rng.u8(..6) {
            0 => (rng.usize(1..9), Vec::new()),
            1 => (1, vec![rng.u8(..0xf0)]),
            2 => (0, rng.choice(seeds).unwrap().iter().skip(rng.usize(..40)).take(40).copied().collect()),
            _ => (0, rng.choice(words).unwrap().clone()),
        };
        input.splice(at..input.len().min(at + gone), new);
    }
    input
}

#[test]
fn every_target_holds_for_its_seeds_and_their_mutations() {
    watch_panics();
    let mut faults = Vec::new();
    for target in ALL {
        let (mut rng, seeds, mut words) = (Rng::with_seed(1), target.seeds(), target.words());
        // Those that repeat make long inputs, which take long.
        let is_short = |it: &Vec<u8>| !it.contains(&0xf9);
        let short: Vec<_> = seeds.iter().filter(|it| is_short(it)).cloned().collect();
        words.retain(is_short);
        let mutations = (0..MUTATIONS).map(|_| mutate(&mut rng, &short, &words));
        if let Some((input, fault)) =
            seeds.into_iter().chain(mutations).find_map(|it| target.fault(&it).map(|fault| (it, fault)))
        {
            let (input, Fault { place, message }) = target.shrink(&input, fault);
            faults.push(format!("{}: {}\n{place}: {message}", target.name, spell(&input)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}
