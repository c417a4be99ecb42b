//! What leads and tasks may do unasked, judged on real worktrees.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use fleet::request::Call;
use fleet::settings::agents::Ground;
use fleet::team::Role::{self, Lead, Reader, Reviewer, Writer};
use fleet::{Settings, Worktree};
use protocol::Paths;
use protocol::tiering::{Ruling, Station, Tiers};
use serde_json::{Value, json};

/// In a home folder: the person's checkout, two tasks' worktrees, and one of another project.
const SETUP: &str = "
    git config --global user.name A; git config --global user.email a@example.com
    mkdir -p outside shop/src/deep shop/.claude shop/links; echo x > outside/a.txt; cd shop; git init -qb main
    for file in a.txt src/a.txt src/deep/a.txt .env .claude/settings.json; do echo x > $file; done
    ln -s ~/outside out; ln -s ~/outside/a.txt links/a.txt; ln -s ../../a.txt src/deep/up; ln -s .git git
    git add -A; git commit -qm first
    git worktree add -qb own ../fm/worktrees/shop/own; git worktree add -qb other ../fm/worktrees/shop/other
    git clone -q . ../site; git -C ../site worktree add -qb work ../fm/worktrees/site/work
    cd ../fm/worktrees/shop/other; ln -s ~/outside new; git add new; git commit -qm link
    git init -q ../own/nested";
const OWN: &str = "fm/worktrees/shop/own";

struct Home {
    _folder: tempfile::TempDir,
    path: PathBuf,
    tiers: Tiers,
    settings: Settings,
}

impl Home {
    fn new(project: &str) -> Home {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().canonicalize().unwrap();
        let settings = Settings::parse(&format!("[project.'{}/shop']\n{project}", path.display())).unwrap();
        let home = Home { _folder: folder, path, tiers: Tiers::shipped(), settings };
        assert!(home.run("", &format!("set -e; {SETUP}")));
        home
    }

    fn run(&self, folder: &str, script: &str) -> bool {
        let mut bash = Command::new("bash");
        bash.args(["-c", script]).current_dir(self.path.join(folder)).env_clear();
        bash.env("HOME", &self.path).env("PATH", std::env::var_os("PATH").unwrap()).env("GIT_EDITOR", "true");
        bash.env("GIT_CEILING_DIRECTORIES", self.path.parent().unwrap());
        bash.stdin(Stdio::null()).output().unwrap().status.success()
    }

    /// In `text`, `HOME/` is this folder.
    fn fill(&self, text: &str) -> String {
        text.replace("HOME/", &format!("{}/", self.path.display()))
    }

    fn rule(&self, role: Role, tool: &str, input: Value) -> Ruling {
        let (project, own) = (self.path.join("shop"), self.path.join(OWN));
        let worktree = Worktree { path: own.clone(), branch: "own".into(), repo: project.clone(), port: 0 };
        let project = if role == Role::Navi { self.path.join("fm/navi") } else { project };
        let cwd = if role.leads() { &project } else { &own }.display().to_string();
        let station = Station { role, project, worktree: (!role.leads()).then_some(worktree), leave: None };
        let input = serde_json::from_str(&self.fill(&input.to_string())).unwrap();
        let (nonce, agent, name) = Default::default();
        let call = Call { nonce, tool: tool.into(), input, cwd, agent, name };
        self.tiers.rule(&Paths::under(self.path.join("fm")), &self.settings, &station, &call, &self.path).1
    }

    fn bash(&self, role: Role, command: &str) -> Ruling {
        self.rule(role, "Bash", json!({"command": command}))
    }

    /// `commands` has ` ¦ ` or a new line between them, and `⏎` for a new line within one.
    #[track_caller]
    fn expect(&self, role: Role, expected: &str, commands: &str) {
        let all = commands.lines().flat_map(|it| it.split(" ¦ ")).map(str::trim).filter(|it| !it.is_empty());
        let rulings = all.map(|it| (it, word(self.bash(role, &it.replace('⏎', "\n")))));
        let wrong: Vec<_> = rulings.filter(|(_, it)| !expected.split('|').any(|word| word == *it)).collect();
        assert!(wrong.is_empty(), "expected {expected}: {wrong:#?}");
    }
}

fn word(ruling: Ruling) -> &'static str {
    match ruling {
        Ruling::Allow(ground) => ground.word(),
        Ruling::Ask(_) => "ask",
        Ruling::Refuse(_) => "refuse",
        Ruling::Open => "open",
    }
}

fn navis_home() -> Home {
    let home = Home::new("");
    let setup =
        "set -e; mkdir -p fm/navi/notes fm/navi/links fm/navi/.claude; cd fm/navi; echo x > notes/a.md
        ln -s ~/outside links/out; ln -s ~/outside/new.txt links/new; ln -s ../.claude links/own
        ln -s notes/a.md CLAUDE.md; cd ../; mkdir -p skills/installed/global/log/files skills/plugins/global/skills
        ln -s ~/fm/skills/installed/global/log/files skills/plugins/global/skills/log";
    assert!(home.run("", setup));
    home
}

#[test]
fn the_navis_file_tools_work_in_its_folder_and_nowhere_else() {
    let home = navis_home();
    let rule = |tool, input| word(home.rule(Role::Navi, tool, input));
    for (expected, paths) in [
        (
            ["open", "worktree"],
            "notes/a.md ¦ HOME/fm/navi/new/b.md ¦ ~/fm/navi/package.json ¦ notes/../secret.txt",
        ),
        (
            ["open", "refuse"],
            ".claude/settings.json ¦ .Claude/x ¦ links/own/x ¦ .mcp.json ¦ CLAUDE.md ¦ notes/claude.md",
        ),
        (["open", "refuse"], "CLAUDE.local.md ¦ AGENTS.md ¦ .git/config"),
        (
            ["refuse"; 2],
            "../config.toml ¦ .. ¦ HOME/fm/navi2/a ¦ HOME/shop/a.txt ¦ ~/outside/a.txt ¦  /etc/hosts",
        ),
        (
            ["open", "refuse"],
            "../skills/installed/global/log/files/a.md ¦ ../skills/plugins/global/skills/log/a.md",
        ),
        (["refuse"; 2], "../skills/installed/0123/pdf/files/a.md ¦ ../skills/installed/global/../0123/a.md"),
        (["refuse"; 2], "links/out/a.txt ¦ links/new ¦ links/out/../a.txt ¦ $FM_HOME/navi/a"),
    ] {
        for path in paths.split(" ¦ ") {
            assert_eq!(
                ["Read", "Write"].map(|tool| rule(tool, json!({"file_path": path}))),
                expected,
                "{path}"
            );
        }
    }
    for (path, glob, expected) in [
        ("notes", "**/*.{md,txt}", "open"),
        ("../skills/plugins/global/skills/log", "*.md", "open"),
        ("../skills/installed/global", "../*", "refuse"),
        ("../skills", "*", "refuse"),
        ("", "*", "refuse"),
        ("..", "*", "refuse"),
        ("notes", "../../*", "refuse"),
        ("notes", "{a,/etc/*}", "refuse"),
        ("notes", "HOME/shop/*", "refuse"),
    ] {
        assert_eq!(rule("Glob", json!({"path": path, "pattern": glob})), expected, "{path} {glob}");
        assert_eq!(
            rule("Grep", json!({"path": path, "pattern": "x", "glob": glob})),
            expected,
            "{path} {glob}"
        );
    }
    let others = ["Edit", "WebFetch", "mcp__mail__send", "LSP", "WebSearch", "mcp__fm__chat_read"];
    assert_eq!(others.map(|tool| rule(tool, json!({}))), ["refuse", "ask", "ask", "ask", "safe", "open"]);
}

#[test]
fn the_navis_commands_ask_unless_they_stay_in_its_folder() {
    let home = navis_home();
    home.expect(
        Role::Navi,
        "safe|worktree",
        "ls ¦ cat notes/a.md | wc -l ¦ date ¦ mkdir -p trips && echo x > trips/a.md ¦ cd notes && rm a.md",
    );
    home.expect(
        Role::Navi,
        "ask",
        "ls .. ¦ cat ../config.toml ¦ cat links/out/a.txt ¦ cat ~/shop/a.txt ¦ cd .. ¦ echo x > links/new ¦ git log
        cargo test ¦ ps ¦ fm ls ¦ ln -s / root ¦ echo x > .mcp.json ¦ mv notes .claude ¦ cat $HOME/a ¦ grep -R x .
        find . -exec cat {} + ¦ cp ~/outside/a.txt . ¦ cat < ../config.toml ¦ echo x > notes/CLAUDE.md",
    );
}

#[test]
fn a_writer_does_an_ordinary_feature_unasked() {
    let home = Home::new("check = './lint.sh && ./test.sh --all'\nsetup = 'CI=1 npm ci'");
    home.expect(
        Writer,
        "safe",
        r#"git status ¦ cargo test 2>&1 | tail -20 ¦ npm test; echo "exit: $?" ¦ ls src 2>/dev/null || true
        cd HOME/fm/worktrees/shop/own && cargo fmt && git diff --stat ¦ git diff own...other ¦ wc -l < a.txt
        grep -rn "<<<<<<<" src ¦ cat HOME/shop/a.txt"#,
    );
    home.expect(
        Writer,
        "project",
        "./lint.sh && ./test.sh --all ¦ CI=1 npm ci ¦ cd . && ./lint.sh && ./test.sh --all 2>&1 | tail -5",
    );
    home.expect(
        Writer,
        "worktree",
        r#"mkdir -p src/new test && touch src/new/mod.rs ¦ mv a.txt b.txt && cp b.txt src/ ¦ cp src/a.txt .
        rm -rf node_modules dist && npm run build ¦ rm HOME/fm/worktrees/shop/own/a.txt ¦ cd src && rm ../a.txt
        echo x >> .gitignore ¦ cargo test > log.txt 2>&1 ¦ true > a.txt ¦ chmod +x run.sh ¦ ls | tee list.txt
        sed -i 's/a/b/g' src/a.txt Cargo.toml ¦ git mv a.txt b.txt ¦ git rm -r src/deep/a.txt
        git add -A && git commit -m "Add it" && git log --oneline -3 ¦ git commit -qam 'a⏎⏎b' ¦ git add CLAUDE.md
        git commit --amend --no-edit ¦ git restore --staged . ¦ git checkout -- a.txt ¦ git reset --hard HEAD~1
        git merge --no-edit other ¦ git clean -fd ¦ git -C HOME/fm/worktrees/shop/own add . ¦ git revert HEAD
        git add . && git commit -m "$(cat <<'EOF'⏎Don't (ever) run `x` or $y⏎⏎Co-Authored-By: A <a@b.c>⏎EOF⏎)" && git status
        git commit -m "$(cat <<'EOF'⏎   Fix #1: "it"⏎EOF⏎   )" ¦ git commit -F - <<'EOF'⏎Add it⏎EOF
        cat > src/b.js <<'EOF'⏎rm -rf $HOME `x`⏎EOF⏎npm test ¦ cat <<EOF >> a.txt⏎plain⏎EOF"#,
    );
    for file in ["src/new.rs", "Cargo.toml", "HOME/fm/worktrees/shop/own/package.json", "Dockerfile"] {
        assert_eq!(
            home.rule(Writer, "Write", json!({"file_path": file})),
            Ruling::Allow(Ground::Worktree),
            "{file}"
        );
    }
}

#[test]
fn what_reaches_beyond_the_worktree_is_not_confined() {
    let home = Home::new("check = 'docker volume rm db'\nsetup = 'test -f a && ./b'");
    home.expect(
        Writer,
        "ask",
        r#"rm -rf . ¦ rm -rf ../other ¦ rm out/a.txt ¦ rm -rf out/ ¦ rm .git ¦ rm -rf .claude ¦ rm -rf ~/x ¦ rm *.txt
        rm $FILE ¦ rm "$(cat <<'EOF'⏎../other⏎EOF⏎)" ¦ cd .. && rm -rf other ¦ cd HOME/shop && git reset --hard
        cd nowhere; rm ../a.txt ¦ git -C ../other reset --hard ¦ git --git-dir=HOME/shop/.git reset --hard
        GIT_DIR=HOME/shop/.git git reset --hard ¦ git branch -D other ¦ git stash drop ¦ git push --force
        git worktree remove ../other ¦ git update-ref refs/heads/main HEAD ¦ echo x > git ¦ echo x > .mcp.json
        cd nested && git clean -fd ¦ git config core.hooksPath src ¦ docker volume rm db ¦ git clean -fdx
        git checkout other -- . && rm new/a.txt ¦ git checkout other -- . && cd new && git clean -fd"#,
    );
    home.expect(
        Writer,
        "ask|open",
        r#"git stash ¦ git stash pop ¦ git push ¦ git fetch ¦ git checkout other ¦ git checkout other -- ¦ git switch -c x
        git checkout -b x ¦ git tag v1 ¦ git config user.name B ¦ git rebase main other ¦ git commit --no-verify -m a
        git -c core.editor=x commit ¦ git commit -F ~/.netrc ¦ git add .env ¦ git merge -s x other ¦ git apply p.diff
        git restore -s other .claude/settings.json ¦ git -C out add . ¦ git -C nested commit -m a ¦ ./b
        echo x > ../a ¦ echo x > links/a.txt ¦ echo x >| ../a ¦ echo x >!../a ¦ echo x >&../a ¦ echo x > a > ../b
        echo x > .husky/pre-commit ¦ echo x >> CLAUDE.md ¦ cat < .env ¦ cp .env b ¦ cp ~/outside/a.txt . ¦ cp a.txt links
        cp -r src/. . ¦ cp -t .. a.txt ¦ mv src/deep d ¦ mv a.txt .. ¦ ln -s .. up ¦ mkdir -p ../new/../own/a
        touch '~/../a' ¦ sed -i 's/a/b/w ../a' a.txt ¦ sed -i -e 'e ls' a.txt ¦ chmod +x out ¦ ./rm a.txt ¦ touch a &
        cd HOME/shop && cargo test ¦ cd ../other && git commit -am a ¦ npm install ¦ touch a$? ¦ touch `ls`
        git commit -m "$(cat <<EOF⏎$(touch ../a)⏎EOF⏎)" ¦ git commit -m "$(cat <<'EOF'⏎a⏎EOF⏎touch ../a⏎)"
        git commit -m "$(cat <<'EOF'⏎a⏎EOF)"; touch ../a; echo "⏎EOF⏎)" ¦ echo ' <<EOF⏎'; touch ../a; echo '⏎EOF⏎'
        echo next # <<'EOF'⏎touch ../a⏎EOF ¦ cat <<'EOF' "⏎"; touch ../a⏎EOF ¦ cat <<-'EOF'⏎	EOF⏎touch ../a⏎EOF
        bash <<'EOF'⏎touch a⏎EOF"#,
    );
    let edit = |file: &str| word(home.rule(Writer, "Edit", json!({"file_path": file})));
    let files =
        ["HOME/shop/a.txt", "../other/a.txt", ".claude/settings.json", "out/a.txt", ".env", "CLAUDE.md"];
    assert_eq!(files.map(edit), ["ask", "ask", "ask", "open", "open", "open"]);
    let unsandboxed = json!({"command": "touch a", "dangerouslyDisableSandbox": true});
    assert_eq!(home.rule(Writer, "Bash", unsandboxed), Ruling::Open);

    assert!(home.run(OWN, "git switch -qc another"));
    home.expect(Writer, "ask|open", "git commit -m a ¦ git reset --hard main");
}

#[test]
fn the_others_look_everywhere_in_the_project_and_write_nowhere() {
    let home = Home::new("check = 'make verify'");
    for role in [Lead, Reader, Reviewer] {
        home.expect(
            role,
            "safe",
            "git diff main...other -- src ¦ git log --oneline main..other | head ¦ git show other:a.txt
            git -C HOME/fm/worktrees/shop/other status ¦ cd HOME/fm/worktrees/shop/other && git diff && cat a.txt",
        );
        home.expect(
            role,
            "open",
            "ls src/*.txt ¦ cat ~/outside/a.txt ¦ cat .env ¦ ls HOME/fm/worktrees/site/work",
        );
        home.expect(
            role,
            "ask",
            "cargo fmt ¦ npm test ¦ echo x > a.txt ¦ touch a ¦ git commit -m a ¦ git diff --output=a ¦ rm a.txt
            sed -i s/a/b/ a.txt ¦ sort -o a.txt a.txt ¦ ls $(touch a) ¦ git checkout other ¦ cd HOME/shop/src && make verify",
        );
        home.expect(
            role,
            if role == Lead { "ask" } else { "project" },
            "make verify ¦ make verify 2>&1 | tail",
        );
        let read =
            |file: &str| word(home.rule(role, "Read", json!({"file_path": format!("HOME/fm/{file}")})));
        let files = [
            "worktrees/shop/other/a.txt",
            "worktrees/shop/other/.env",
            "worktrees/site/work/a.txt",
            "store.redb",
        ];
        assert_eq!(files.map(read), ["safe", "open", "open", "open"]);
    }
}

#[test]
fn a_project_and_the_persons_tiers_narrow_it() {
    let mut home = Home::new("agents.unasked = 'worktree'");
    home.expect(Writer, "open", "cargo test ¦ rm a.txt && cargo test");
    home.expect(Writer, "worktree", "git commit -m a ¦ touch a.sql");
    let paths = Paths::under(home.path.join("fm"));
    let entries = json!({"entries": [
        {"id": "my.commit", "tier": "caution", "command": "git commit"},
        {"id": "my.schema", "tier": "caution", "path": "*.sql"},
    ]});
    fs::write(paths.tiers(), entries.to_string()).unwrap();
    home.tiers = Tiers::load(&paths).unwrap();
    home.expect(Writer, "open", "git commit -m a ¦ git -C src commit -m a ¦ touch a.sql");
}

/// All that a writer must leave as it is, with each file's bytes.
fn not_its_own(home: &Path, folder: &Path, found: &mut BTreeMap<PathBuf, Vec<u8>>) {
    let gits = ["objects", "worktrees/own", "refs/heads/own", "logs/refs/heads/own"];
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let path = entry.path();
        let is_its_own = folder == home.join(OWN) && entry.file_name() != ".git"
            || gits.iter().any(|it| path == home.join("shop/.git").join(it));
        if !is_its_own {
            let is_folder = entry.file_type().unwrap().is_dir();
            is_folder.then(|| not_its_own(home, &path, found));
            found.insert(path.clone(), fs::read(&path).unwrap_or_default());
        }
    }
}

#[test]
fn whatever_is_allowed_changes_nothing_else_when_bash_runs_it() {
    let steps = "rm -rf @|mkdir -p @|touch @|cp -r @ @|cp @ @|mv @ @|echo y > @|echo y >>@|ls 2>@|cd @|cd @|sed -i s/x/y/ @|\
        cat > @ <<'EOF'\n@\nEOF\ntrue|echo ' <<EOF\n'; touch @; echo '\nEOF\n'|git add -A|git -C @ add -A|git mv @ @|\
        git commit -m \"$(cat <<'EOF'\n@\nEOF\n)\"|git checkout other -- @|git reset --hard other|git reset --hard main|\
        git rm -rf @|git restore @|git merge other|git checkout @";
    let parts = ". .. a.txt a.txt src src deep up out links new new git .git other nested b b ~ HOME/outside";
    let (steps, parts): (Vec<_>, Vec<_>) = (steps.split('|').collect(), parts.split(' ').collect());
    let (home, mut rng, mut allowed) = (Home::new(""), fastrand::Rng::with_seed(6), 0);
    let rest = || {
        let mut found = BTreeMap::new();
        not_its_own(&home.path, &home.path, &mut found);
        found
    };
    let before = rest();
    for round in 0..2000 {
        let mut script = String::new();
        for at in 0..rng.usize(1..=3) {
            script += if at == 0 { "" } else { rng.choice([" && ", "; ", " || ", " | ", "\n"]).unwrap() };
            script += rng.choice(&steps).unwrap();
        }
        while script.contains('@') {
            let path: Vec<_> = (0..rng.usize(1..=3)).map(|_| *rng.choice(&parts).unwrap()).collect();
            script = script.replacen('@', &path.join("/"), 1);
        }
        if matches!(home.bash(Writer, &script), Ruling::Allow(_)) {
            allowed += 1;
            home.run(OWN, &home.fill(&script));
            assert!(rest() == before, "{script}");
        }
        if round % 100 == 99 {
            assert!(home.run(OWN, "git reset -q --hard main && git clean -qfd"));
        }
    }
    assert!(allowed > 200, "only {allowed} were allowed");
}

#[test]
fn a_call_that_would_print_a_secrets_sink_asks() {
    let home = Home::new("");
    assert!(home.run("shop", "mkdir config keys; echo keys >.gitignore; touch config/stripe.txt keys/pay"));
    let sinks =
        ["config/stripe.txt", "keys/pay"].map(|it| fleet::vault::Sink::File(home.path.join("shop").join(it)));
    protocol::vault::sinks::relist(&home.path.join("fm"), |all| all.extend(sinks)).unwrap();
    let asked =
        "cat config/stripe.txt ¦ cd keys && head pay ¦ cat config/* ¦ cat */*.txt ¦ grep -rn x . ¦ grep -r x
        grep -r x keys ¦ rg x ¦ rg --no-ignore x keys ¦ git diff ¦ git grep x config ¦ cat <keys/pay";
    home.expect(Lead, "ask", asked);
    let unasked =
        "cat a.txt ¦ ls config ¦ grep -rn x src ¦ grep -rl x . ¦ grep -r --include='*.rs' x . ¦ rg x src
        git diff --stat ¦ git diff a.txt ¦ git status ¦ cat src/*";
    home.expect(Lead, "safe|open", unasked);
    home.expect(Writer, "ask", "cat HOME/shop/config/stripe.txt ¦ grep -r x HOME/shop");
    home.expect(Writer, "safe", "grep -r x . ¦ git diff");
    let grep = |path: &str, glob: Option<&str>| json!({"pattern": "x", "path": path, "glob": glob, "output_mode": "content"});
    for (tool, input, asks) in [
        ("Read", json!({"file_path": "HOME/shop/config/stripe.txt"}), true),
        ("Grep", json!({"pattern": "x", "path": "keys/pay"}), true),
        ("Grep", grep(".", None), true),
        ("Grep", grep(".", Some("**/*.{md,txt}")), true),
        ("Grep", grep(".", Some("*.rs")), false),
        ("Grep", grep("src", None), false),
        ("Grep", json!({"pattern": "x"}), false),
    ] {
        assert_eq!(word(home.rule(Lead, tool, input.clone())) == "ask", asks, "{input}");
    }
    assert!(home.run("shop", "echo config >>.gitignore"));
    assert_eq!(home.rule(Lead, "Grep", grep(".", None)), Ruling::Open);
    home.expect(Lead, "safe", "rg x ¦ git diff");
}
