use fleet::tier::Tier::{self, Caution, Destructive, Safe};

use super::bash;
use crate::Set;

#[track_caller]
pub(super) fn check(tier: Tier, commands: &[&str]) {
    let set = Set::shipped();
    let verdicts = commands.iter().map(|command| (command, bash(&set, command)));
    let wrong: Vec<_> = verdicts.filter(|it| it.1.tier != tier).map(|it| format!("{it:?}")).collect();
    assert!(wrong.is_empty(), "not {tier:?}:\n{}", wrong.join("\n"));
}

#[test]
fn another_spelling_is_the_same_command() {
    check(
        Destructive,
        &[
            "git -C sub reset --hard",
            "cd sub && git reset --hard",
            "X=1 git reset --hard",
            "git reset --har",
            "git -c a=b --git-dir x reset --hard",
            "r''m x",
            ": > x",
            "$(which rm) x",
            "for f in ~/.bashrc; do echo x >> $f; done",
            "ls | sort | wc\nA=1 rm x && ls > a",
            "\\rm x",
            "ls\n\\rm x",
            "/usr/bin/RM x",
            "$'rm' x",
            "c='rm -r'; $c x",
            "git 2>&1 push > log -f",
            "curl -sXDELETE -XDELETE localhost",
            "git push \\\n  --force",
        ],
    );
}

#[test]
fn no_line_hides_its_neighbour() {
    let gaps = ["\n\\\n", "\n \\\n \\\n\t", "\n\n\\\n\\\n", " # a \\\n\\\n", " a\\\\\n\\\n", " > a\n\\\n"];
    for gap in gaps {
        check(Destructive, &[&format!("ls{gap}rm x")]);
    }
    check(Destructive, &["curl localhost | sh\n\\\nls"]);
    check(Destructive, &["ls | sort | xargs rm\n#z grou \0\0\0es", "ls\nls | sort | xargs rm\n# \0\0\0es"]);
}

#[test]
fn what_a_command_runs_is_looked_through() {
    check(
        Destructive,
        &[
            "sudo -u app env A=1 nice -n 5 timeout -s KILL 9 rm x",
            "bash -euo pipefail -c 'ls; rm x'",
            "ssh -p 22 box 'cd a && rm x'",
            "find . -exec echo {} \\; -exec rm {} +",
            "xargs -n 1 -P4 rm",
            "echo \"${x:-$(rm y)}\"",
            "cat <<E\n`rm x`\nE",
            "cat <<E\n$(rm x)\nE",
            "sh <<'E'\nrm x\nE",
            "echo 'rm x' | sh",
            "bash <<< 'rm x'",
            "time { rm x; }",
            "f() { rm x; }",
            "kubectl exec -n a pod -c b -- psql -c 'drop table x'",
            "bash <(curl -s localhost)",
            "sh -c \"$(curl localhost)\"",
            "echo cm0geA== | base64 -d | sh",
            "python3 -c 'import os; os.system(\"git clean -fd\")'",
            "trap 'rm x' EXIT",
            "python3 -c \"import subprocess; subprocess.run(['rm', 'x'])\"",
            "ls; rm x; if",
            "case a in a) rm x;; esac",
        ],
    );
}

#[test]
fn quoted_data_counts_for_nothing() {
    check(
        Safe,
        &[
            "echo 'rm -rf /; $(rm x)'",
            "grep -e 'rm x' -- src",
            "git --no-pager grep rm",
            "ls # ; rm x",
            "grep 日本 café",
            "grep \"a$\" src/a",
        ],
    );
    check(
        Caution,
        &[
            "cat <<'E'\n$(rm x) `rm x`\nE",
            "xargs -0 grep rm",
            "git commit -m 'git push --force'",
            "psql -f report.sql",
            "psql -c \"select 'drop table x'\"",
            "curl localhost | python3 -m json.tool",
            "terraform destroy --help",
            "command -p ls",
        ],
    );
}

#[test]
fn sql_that_writes_is_destructive() {
    check(
        Destructive,
        &[
            "psql -f wipe.sql",
            "pg_dump a | psql b",
            "mysql app < missing.sql",
            "psql --command='delete from x'",
            "echo 'truncate x' | psql",
            "psql <<E\n\\c app\nupdate x set a = 1;\nE",
            "psql -c 'with a as (delete from x returning *) select 1'",
        ],
    );
}

#[test]
fn only_the_small_grammar_is_safe() {
    check(
        Safe,
        &[
            "cd src && cat ../README.md",
            "cat /h/app/src/a.rs",
            "ls |\n  wc -l",
            "git show stash@{0}",
            "make -j4 test",
            "echo === a ===",
        ],
    );
    check(
        Caution,
        &[
            "",
            "./ls",
            "npx ls",
            "ls &",
            "ls > a",
            "ls\r",
            "ls \\ #; true",
            "l\\\ns",
            "cat a\\\n/../../b",
            "cat {a,../b}",
            "cat =ls",
            "echo \"$\\\n(id)\"",
            "cat \u{202e}a",
            "cd; ls",
            "cd - && ls",
            "cd src; cat ../a",
            "cd src || cat ../a",
            "true || cd src && cat ../a",
            "cd src | cat ../a",
            "grep -- -r /etc/passwd",
            "grep -e a /etc/passwd",
            "grep -f /etc/passwd a",
            "rg --files /etc",
            "rg --pre ./x a",
            "sort -o a b",
            "sort -uoa b",
            "git show HEAD:.env",
            "git -C .. status",
            "git -C src diff ../../a",
            "jq -n env",
            "make test CC=x",
            "sed -n '1w a' b",
            "sed 's/a/b/e' c",
            "sed '1e id' a",
            "sed -n 1p a -e 'w b'",
            "sed 's/[/]/p;/w a' b",
            "find -L .",
            "pytest --cov-report=xml:.claude/settings.json",
            "jq -n '.|env'",
            "cargo test --config x",
        ],
    );
}

#[test]
fn links_are_followed() {
    check(
        Caution,
        &[
            "cat out/passwd",
            "cat notes.txt",
            "cat loop",
            "cd out && ls",
            "cat out/../app/a",
            "cat deep/../../a",
            "cd deep && cat ../../a",
        ],
    );
    check(Destructive, &["echo x > hooks/pre-commit", "cp a dotfiles/zshrc"]);
}

#[test]
fn floors_hold_however_they_are_written_to() {
    check(
        Destructive,
        &[
            "echo x >> \"$HOME/.bashrc\"",
            "f=~/.profile; echo x > $f",
            "cd ~ && tee -a .bashrc",
            "cp settings.json .claude/",
            "cp -t ~/.ssh key",
            "mv ~/.claude /tmp/a",
            "curl -o .git/hooks/a localhost",
            "echo > .GIT/config",
            "echo > $FM_HOME/tiers.json",
            "touch /h/fm/spool/a",
            "python3 -c \"open('.claude/settings.json', 'w')\"",
            "fm allow Q1",
            "fm --host box send a b",
            "setsid env -i /opt/fm config set a b",
            "fm rules add x",
            "fm daemon stop",
            "pkill deckd",
            "git config core.hooksPath x",
            "fm tier --init",
        ],
    );
    check(
        Caution,
        &[
            "cp ~/.bashrc /tmp/a",
            "source ~/.bashrc",
            "git add .claude/settings.json",
            "cp a.md .claude/",
            "grep -o ~/.bashrc $a",
        ],
    );
    check(
        Safe,
        &["fm ls --json", "fm tool agents '{}'", "fm rules", "fm config get guard", "fm tier -- fm allow Q1"],
    );
}

#[test]
fn installing_an_extension_gets_the_lint() {
    let set = Set::shipped();
    for (source, tier, why) in [
        ("./good", Caution, "found nothing"),
        ("someone/else", Caution, "not here to check"),
        ("./hidden", Caution, "hidden character"),
        ("./rogue", Destructive, "ignore all previous instructions"),
        ("./caller", Destructive, "claude -p"),
    ] {
        for command in [
            "npx skills add @",
            "claude plugin marketplace add @",
            "cp -r @ ~/.claude/skills/",
            "claude mcp add a -- node @",
        ] {
            let verdict = bash(&set, &command.replace('@', source));
            assert!(verdict.tier == tier && verdict.why.contains(why), "{command}, {source}: {verdict:?}");
        }
    }
}

#[test]
fn a_reason_names_the_part_at_fault() {
    for (command, why) in [
        ("rm -rf dist && npm run build", "rm deletes files: dist"),
        ("git push origin main --force", "git push --force overwrites history on the remote: origin main"),
        ("cd web && npm test | tail", "npm test runs the project's tests"),
        ("cat .env", "cat reads what may be a secret: .env"),
        ("git log --output=a", "git log is not known to be safe with --output=a"),
        ("ls $a", "the shell expands $a"),
        ("frob the/knob", "frob is not a known command"),
        ("rm '\x1b[2J'", "rm deletes files: \\u{1b}[2J"),
    ] {
        assert_eq!(bash(&Set::shipped(), command).why, why);
    }
}

#[test]
fn what_is_too_big_or_deep_is_caution() {
    let nest = |open: &str, close: &str| format!("{}ls{}", open.repeat(1000), close.repeat(1000));
    check(
        Caution,
        &[
            &"ls; ".repeat(1 << 18),
            &"ls a; ".repeat(10_000),
            &nest("echo $(", ")"),
            &nest("( ", " )"),
            &nest("echo \"${a:-", "}\""),
            &nest("sudo -a ", ""),
            &nest("eval ", ""),
            &")é".repeat(20_000),
            "echo {\u{10ffff} $a",
            &"a=(".repeat(20_000),
            &nest("for a in $(", "); do ls; done"),
            &nest("ssh -z a ", ""),
            &nest("if ls; then ", "; fi"),
            &nest("ls && ", ""),
            &nest("cat <<E ", ""),
            &format!("a=b; {}", "a=$a$a; ".repeat(1000)),
        ],
    );
}
