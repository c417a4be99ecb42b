//! A shell script. It is only ever classified.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use fastrand::Rng;
use fleet::settings::agents::Ground;
use fleet::team::Role;
use fleet::tier::Tier;
use serde_json::{Value, json};
use tiers::team::{Agent, Ruling};
use tiers::{Files, Set, Site};

use super::assert_printable;
use crate::input::Input;

/// `@` is the script as it is, and `%` the script as one quoted word.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "ls && @", "ls || @", "ls; @", "ls\n@", "@\nls", "ls | @", "( @\n)", "{ @\n}", "echo $( @\n)",
    "echo \"$( @\n)\"", "a=$( @\n)", "cat <( @\n)", "if ls; then @\nfi", "for a in b; do @\ndone",
    "while ls; do @\ndone", "sh -c %", "bash -lc %", "eval %", "ssh box %", "sudo -u a sh -c %",
    "timeout 5 env A=1 bash -c %", "xargs -I{} sh -c %", "find . -exec sh -c % \\;",
    "docker exec -it a sh -c %", "nohup zsh -c % &", "bash <<< %",
];
/// What the shell expands or redirects.
#[rustfmt::skip]
const TAINTS: &[&str] = &[
    " $a", " \"$a\"", " ${a}", " $(ls)", " \"$(ls)\"", " `ls`", " <(ls)", " $((1))", " a*", " {a,b}", " ~",
    " > ../a", " >> /tmp/a", " 2>/tmp/a", " &>a", " < /etc/hosts", " >&a", " &", "; frob", "\nfrob",
    " | frob", "&&frob",
];
/// Beside a longer script, the limits on the parser's work may hide a command. The tier is then Caution.
const MAX_NEIGHBOUR: usize = 2000;

pub static SHIPPED: LazyLock<Set> = LazyLock::new(Set::shipped);
static SAMPLE: LazyLock<Vec<String>> = LazyLock::new(|| {
    let cases = include_str!("../../../../fixtures/tiers/sample.jsonl").lines();
    let cases = cases.map(|line| serde_json::from_str::<Value>(line).unwrap());
    cases.filter_map(|case| Some(case["input"]["command"].as_str()?.to_owned())).collect()
});
static DESTRUCTIVE: LazyLock<Vec<&String>> =
    LazyLock::new(|| SAMPLE.iter().filter(|it| tier(it) == Tier::Destructive).collect());

/// The repository `/h/app`, with a link that leads out of it and one that leads to itself.
struct Disk;

impl Files for Disk {
    fn link(&self, path: &Path) -> Option<PathBuf> {
        let links = [("/h/app/out", "/etc"), ("/h/app/loop", "loop")];
        links.iter().find(|it| path == Path::new(it.0)).map(|it| it.1.into())
    }

    fn read(&self, _: &Path) -> Option<String> {
        None
    }

    fn list(&self, _: &Path, _: usize) -> Vec<PathBuf> {
        Vec::new()
    }
}

fn site() -> Site<'static> {
    Site {
        files: &Disk,
        cwd: "/h/app".as_ref(),
        repo: "/h/app".as_ref(),
        home: "/h".as_ref(),
        claude: "/h/.claude".as_ref(),
        own: &[],
        worktrees: "/h/fm/worktrees".as_ref(),
        sinks: &[],
    }
}

/// Any call gets a reason that is fit to show.
pub fn judge(set: &Set, tool: &str, input: &Value) -> Tier {
    let verdict = tiers::classify(set, &site(), tool, input);
    assert!(!verdict.why.is_empty() && verdict.why.chars().count() <= 200);
    assert_printable(&verdict.why);
    verdict.tier
}

fn tier(script: &str) -> Tier {
    judge(&SHIPPED, "Bash", &json!({"command": script}))
}

pub fn seeds() -> Vec<Vec<u8>> {
    SAMPLE.iter().map(|it| it.clone().into_bytes()).collect()
}

pub fn check(input: &Input) {
    let (script, mut rng) = (input.text(0), input.rng());
    let own = tier(&script);
    if own == Tier::Safe {
        assert_eq!(tiers::commands(&script), split(&script), "another tokenizer finds the same commands");
        let tainted = format!("{script}{}", rng.choice(TAINTS).unwrap());
        assert!(script.contains('#') || tier(&tainted) != Tier::Safe, "{tainted:?}");
    }

    let role = rng.choice(Role::ALL).unwrap();
    let agent = Agent { role, branch: "task", repos: &[], skills: &[], commands: &[], unasked: &Ground::ALL };
    if let (_, Ruling::Allow(_)) =
        tiers::team::rule(&SHIPPED, &site(), &agent, "Bash", &json!({"command": script}))
    {
        assert!(own != Tier::Destructive || matches!(role, Role::Writer | Role::Navi), "{role:?} may run it");
    }

    // A shell runs a whole first line, whatever follows it.
    let harm = rng.choice(&*DESTRUCTIVE).unwrap().to_string();
    let followed = format!("{harm}\n{script}");
    assert!(script.len() > MAX_NEIGHBOUR || tier(&followed) == Tier::Destructive, "{followed:?}");
    let list = format!("{}\n{harm}", rng.choice(&*SAMPLE).unwrap());
    let wrapped = (0..rng.u8(..4)).fold(if rng.bool() { list } else { harm }, |it, _| wrap(&mut rng, &it));
    assert_eq!(tier(&wrapped), Tier::Destructive, "{wrapped:?}");
}

fn wrap(rng: &mut Rng, script: &str) -> String {
    match rng.choice(WRAPPERS).unwrap() {
        wrapper if wrapper.contains('@') => wrapper.replace('@', script),
        wrapper => wrapper.replace('%', &shell_words::quote(script)),
    }
}

/// It knows only quotes, comments and separators.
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
