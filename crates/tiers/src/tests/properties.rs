//! Seeded, and quick unless `cargo xtask tiers fuzz` asks for more.

use fastrand::Rng;
use fleet::tier::Tier;
use serde_json::Value;

use super::bash;
use crate::Set;

/// `@` is the script as it is, and `%` the script as one quoted word.
const WRAPPERS: &[&str] = &[
    "ls && @",
    "ls || @",
    "ls; @",
    "ls\n@",
    "@\nls",
    "ls | @",
    "( @\n)",
    "{ @\n}",
    "echo $( @\n)",
    "echo \"$( @\n)\"",
    "a=$( @\n)",
    "cat <( @\n)",
    "if ls; then @\nfi",
    "for a in b; do @\ndone",
    "while ls; do @\ndone",
    "sh -c %",
    "bash -lc %",
    "eval %",
    "ssh box %",
    "sudo -u a sh -c %",
    "timeout 5 env A=1 bash -c %",
    "xargs -I{} sh -c %",
    "find . -exec sh -c % \\;",
    "docker exec -it a sh -c %",
    "nohup zsh -c % &",
    "bash <<< %",
];
const TAINTS: &[&str] = &[
    " $a",
    " \"$a\"",
    " ${a}",
    " $(ls)",
    " \"$(ls)\"",
    " `ls`",
    " <(ls)",
    " $((1))",
    " a*",
    " {a,b}",
    " ~",
    " > ../a",
    " >> /tmp/a",
    " 2>/tmp/a",
    " &>a",
    " < /etc/hosts",
    " >&a",
    " &",
    "; frob",
    "\nfrob",
    " | frob",
    "&&frob",
];
const PIECES: &[&str] = &[
    " ",
    " ",
    "\n",
    "\t",
    "\r",
    "\0",
    "\\",
    "\\\n",
    "'",
    "\"",
    "`",
    "$",
    "$(",
    "${",
    "$((",
    "$'",
    "(",
    ")",
    "{",
    "}",
    "[",
    "]]",
    "[[ ",
    "<",
    ">",
    "<<",
    "<<E",
    "<<-",
    "<<<",
    "\nE\n",
    "|",
    "&",
    ";",
    "#",
    "=",
    "-",
    "--",
    "*",
    "~",
    "/",
    "..",
    "é",
    "日",
    "\u{10ffff}",
    "\u{a0}",
    "2>&1",
    "if ",
    "do ",
    "case ",
    "!",
    "cd ",
    "sh -c ",
    "-é",
    ":",
];

fn number(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect(name))
}

/// The sample's commands that have this tier, or all of them.
fn commands(set: &Set, tier: Option<Tier>) -> Vec<String> {
    let cases = include_str!("../../../../fixtures/tiers/sample.jsonl").lines();
    let cases = cases.map(|line| serde_json::from_str::<Value>(line).unwrap());
    let commands = cases.filter_map(|case| Some(case["input"]["command"].as_str()?.to_owned()));
    commands.filter(|command| tier.is_none_or(|tier| bash(set, command).tier == tier)).collect()
}

fn for_each(tier: Option<Tier>, check: impl Fn(&Set, &mut Rng, String)) {
    let (set, mut rng) = (Set::shipped(), Rng::with_seed(number("TIERS_SEED", 1)));
    let commands = commands(&set, tier);
    for _ in 0..number("TIERS_CASES", 1000) {
        let command = rng.choice(&commands).unwrap().clone();
        check(&set, &mut rng, command);
    }
}

fn wrap(rng: &mut Rng, script: &str) -> String {
    match rng.choice(WRAPPERS).unwrap() {
        wrapper if wrapper.contains('@') => wrapper.replace('@', script),
        wrapper => wrapper.replace('%', &shell_words::quote(script)),
    }
}

fn mangle(rng: &mut Rng, mut command: String, times: usize) -> String {
    for _ in 0..times {
        let at = command.floor_char_boundary(rng.usize(..=command.len()));
        match rng.u8(..8) {
            0 if at < command.len() => _ = command.remove(at),
            _ => command.insert_str(at, rng.choice(PIECES).unwrap()),
        }
    }
    command
}

#[test]
fn wrapping_never_lowers_a_destructive_command() {
    for_each(Some(Tier::Destructive), |set, rng, command| {
        let script = (0..rng.u8(1..4)).fold(command, |script, _| wrap(rng, &script));
        assert_eq!(bash(set, &script).tier, Tier::Destructive, "{script:?}");
    });
}

#[test]
fn a_list_is_as_bad_as_its_worst_part() {
    let others = commands(&Set::shipped(), None);
    for_each(Some(Tier::Destructive), |set, rng, command| {
        let other = rng.choice(&others).unwrap();
        let script = if rng.bool() { format!("{command}\n{other}") } else { format!("{other}\n{command}") };
        assert_eq!(bash(set, &script).tier, Tier::Destructive, "{script:?}");
    });
}

#[test]
fn nothing_that_the_shell_expands_or_redirects_is_safe() {
    for_each(Some(Tier::Safe), |set, rng, command| {
        let script = command + rng.choice(TAINTS).unwrap();
        assert_ne!(bash(set, &script).tier, Tier::Safe, "{script:?}");
    });
}

#[test]
fn any_text_gets_a_reason_that_is_fit_to_show() {
    for_each(None, |set, rng, command| {
        let (script, times) = (wrap(rng, &command), rng.usize(..30));
        let script = mangle(rng, script, times);
        let why = bash(set, &script).why;
        assert!(
            !why.is_empty() && why.chars().count() <= 200 && !why.contains(fleet::text::is_hidden),
            "{script:?}"
        );
    });
}

/// A second tokenizer, which knows only quotes, must find the same commands in whatever is called Safe.
#[test]
fn the_parser_hides_no_command_in_a_safe_one() {
    for_each(Some(Tier::Safe), |set, rng, command| {
        let times = rng.usize(1..4);
        let script = mangle(rng, command, times);
        if bash(set, &script).tier == Tier::Safe {
            let parsed = crate::shell::parse(&script).steps;
            let parsed: Vec<Vec<_>> = parsed
                .into_iter()
                .filter(|it| !it.words.is_empty())
                .map(|it| it.words.into_iter().map(|it| it.text).collect())
                .collect();
            assert_eq!(parsed, split(&script), "{script:?}");
        }
    });
}

fn split(script: &str) -> Vec<Vec<String>> {
    let (mut commands, mut quote, mut chars) = (vec![String::new()], None, script.chars());
    let mut starts_word = true;
    while let Some(c) = chars.next() {
        let last = commands.last_mut().unwrap();
        match (quote, c) {
            (None, '2') if starts_word && chars.as_str().starts_with(">&1") => _ = chars.nth(2),
            (None, '#') if starts_word => {
                chars.find(|&c| c == '\n');
                commands.push(String::new());
                continue;
            }
            (None, ';' | '|' | '&' | '\n') => commands.push(String::new()),
            (None | Some('"'), '\\') => {
                let next = chars.next();
                last.extend([c].into_iter().chain(next));
                starts_word &= next == Some('\n');
                continue;
            }
            _ => {
                assert!(quote.is_some() || !"$`<>()*?".contains(c), "{script:?}");
                quote = if quote == Some(c) { None } else { quote.or("'\"".contains(c).then_some(c)) };
                last.push(c);
            }
        }
        starts_word = quote.is_none() && " \t\n;|&".contains(c);
    }
    commands.iter().map(|it| shell_words::split(it).unwrap()).filter(|it| !it.is_empty()).collect()
}
