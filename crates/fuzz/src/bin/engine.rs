//! libFuzzer on the target that `FUZZ_TARGET` names. It goes on after a fault, and prints each as a line
//! `fault: INPUT`, with its place and message.
//!
//! With `FUZZ_FOLDER` it only writes each target's dictionary and seeds there, and prints the targets' names.

#![no_main]

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{LazyLock, Mutex};
use std::{env, fs, io};

use fuzz::{Fault, Target};
use libfuzzer_sys::{Corpus, fuzz_target};

/// How many faults in one place are looked at. They may have several causes.
const MAX_ALIKE: usize = 8;

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    env::var("FUZZ_TARGET").ok().and_then(|name| Target::named(&name)).expect("FUZZ_TARGET names a target")
});
/// For each place: how many faults it has had, and the inputs that were printed.
static SEEN: LazyLock<Mutex<HashMap<String, Tally>>> = LazyLock::new(Mutex::default);
type Tally = (usize, HashSet<Vec<u8>>);

fuzz_target!(init: start(), |input: &[u8]| -> Corpus {
    TARGET.fault(input).map_or(Corpus::Keep, |fault| {
        report(input, fault);
        Corpus::Reject
    })
});

fn start() {
    if let Some(folder) = env::var_os("FUZZ_FOLDER") {
        fuzz::ALL.iter().try_for_each(|it| prepare(it, folder.as_ref())).expect("the folder can be written");
        std::process::exit(0);
    }
    fuzz::watch_panics();
}

fn prepare(target: &Target, folder: &Path) -> io::Result<()> {
    let folder = folder.join(target.name);
    fs::create_dir_all(folder.join("corpus"))?;
    for (number, seed) in target.seeds().iter().enumerate() {
        fs::write(folder.join(format!("corpus/seed-{number}")), seed)?;
    }
    let quoted = |word: &Vec<u8>| {
        format!("\"{}\"\n", word.iter().map(|byte| format!("\\x{byte:02x}")).collect::<String>())
    };
    println!("{}", target.name);
    fs::write(folder.join("words"), target.words().iter().map(quoted).collect::<String>())
}

fn report(input: &[u8], fault: Fault) {
    let mut seen = SEEN.lock().expect("nothing panics with it");
    let (count, printed) = seen.entry(fault.place.clone()).or_default();
    *count += 1;
    if *count <= MAX_ALIKE {
        let (input, Fault { place, message }) = TARGET.shrink(input, fault);
        if printed.insert(input.clone()) {
            println!("fault: {}\n  {place}: {}", fuzz::spell(&input), fleet::text::one_line(&message));
        }
    }
}
