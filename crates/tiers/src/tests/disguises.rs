//! Calls that look like safe ones, each beside the safe ones that they resemble.

use fleet::tier::Tier::{Caution, Destructive, Safe};
use serde_json::json;

use super::commands::check;
use super::{bash, judge_in};
use crate::Set;

#[test]
fn spacing_hides_nothing_in_a_filter() {
    check(Caution, &["jq -n '$ ENV'", r#"jq -n 'import"../s" as $x;$x'"#, "gh pr list -q '$ ENV'"]);
    check(Safe, &["jq .include tsconfig.json"]);
}

#[test]
fn a_pattern_counts_as_what_it_is_aimed_at() {
    check(Destructive, &["prettier --write '.{claude,x}/settings.json'", "prettier -w '.[c]laude/*.json'"]);
    check(
        Caution,
        &[
            "prettier --write '{../out,x}/*.js'",
            "eslint --fix '{..,x}/out'",
            "eslint '@(..|x)/a'",
            "eslint '{a,{b,.}}./a'",
            "rg --hidden --no-ignore '' -g '.en*'",
            "rg a -g 'server.pe?'",
            "rg a --type-add 'x:.en*' -tx",
            "grep -r . . --include='*env'",
            "git log -p -- '.en*'",
            "git log -p -- ':(top)id_rs[a]'",
            "grep -r url .git",
            "rg url -g '.git/*'",
            &format!("eslint '{}'", "{a,b}".repeat(40)),
        ],
    );
    check(
        Safe,
        &[
            "prettier --write 'src/**/*.{ts,tsx,json}' 'app/(shop)/[id]/page.tsx'",
            "rg a -g '*.rs' -g 'src/**' -g 'test_*.py' -g '!.git' -g '*.test.*'",
            "git show 'HEAD@{1}'",
        ],
    );
    for (glob, tier) in [(".en*", Caution), (".e{n,x}v", Caution), ("*.{json,yml}", Safe)] {
        let input = json!({"pattern": "a", "glob": glob});
        assert_eq!(judge_in(&Set::shipped(), "/h/app", "Grep", &input).tier, tier, "{glob}");
    }
}

#[test]
fn a_word_after_two_dashes_may_be_a_file() {
    check(Caution, &["cat -- -n", "uniq -- -d -c", "head -- -c /etc/passwd"]);
    check(Destructive, &["git clean -- -n"]);
    check(Safe, &["cat -n -- a", "npm test -- --bail", "cargo clippy -- -D warnings"]);
}

#[test]
fn a_value_that_may_be_a_path_is_checked() {
    check(Caution, &["npm -w ../a test", "pnpm --filter ../a test", "od -s /etc/passwd", "yamllint -s ../a"]);
    check(Safe, &["npm -w packages/a test", "yarn workspace @a/b test", "pnpm --filter @a/b test"]);
}

#[test]
fn links_in_a_compared_folder_are_followed() {
    check(Caution, &["diff src/a.txt sub", "diff -rN sub src"]);
    check(Safe, &["diff -r good hidden"]);
}

#[test]
fn only_known_tasks_and_local_names_are_safe() {
    check(Destructive, &["nox -s destroy", "nox -s wipe_db"]);
    check(Caution, &["tox -e prod", "tox -e py311,other", "helm template x bitnami/redis"]);
    check(Caution, &["gh pr list -R intranet:8080/a/b", "gh pr list --repo=intranet/a/b"]);
    check(Safe, &["tox", "tox -e py311", "nox -s lint", "helm template x ./charts/a", "gh pr list -R a/b"]);
}

#[test]
fn other_ways_to_do_harm_are_destructive() {
    check(
        Destructive,
        &[
            "git -c core.hooksPath=x commit",
            "git switch -C main",
            "git checkout HEAD Makefile",
            "curl -o x localhost && sh x",
            "wget localhost/x.sh; ./x.sh",
        ],
    );
    check(Caution, &["git -C sub switch main", "git checkout main -q", "curl -o x localhost && sh y"]);
    assert_eq!(bash(&Set::shipped(), "sshpass -p PW ssh h rm -rf /x").why, "rm deletes files: /x");
}
