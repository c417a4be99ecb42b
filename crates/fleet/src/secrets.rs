//! Finding what looks like a secret in text.

use std::sync::LazyLock;

use regex_automata::meta::Regex;
use regex_automata::util::syntax;

const MASK: &str = "***";
/// A value as a shell or JSON would have it.
const VALUE: &str = r#"("[^"]*"?|'[^']*'?|[^\s"'&;|]+)"#;
const NAME: &str = r"(?:secret|token|passw(?:or)?d|passphrase|(?:\b|_)(?:pass|auth|key|sig|signature|dsn)\b|[_;-]pwd|credential|(?:api|access|private|secret)-?key)[\w-]*";

/// Secrets that are known by their shape, with no name before them.
const SHAPES: [&str; 6] = [
    r"(-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*)",
    r#"://[^\s/:@]*:([^\s"']*[^\s/"'])@"#,
    r"://([\w.~%-]{16,})@",
    r"\b((?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|pypi-|hf_|AIza|whsec_|hv[sb]\.)[\w-]{16,})",
    r"\b((?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
    r"hooks\.slack\.com/services/([\w/]+)",
];
/// Places in [`SHAPES`].
const PRIVATE_KEY: usize = 0;
const URL_PASSWORD: usize = 1;

/// In each pattern, the first group is the secret.
static PATTERNS: LazyLock<Regex> = LazyLock::new(|| {
    let named = [
        r"(?i)\b(?:bearer|basic|authorization:\s*token)\s+([\w.~+/=-]{8,})".to_owned(),
        r#"(?i)\b(?:cookie|authorization):\s*([^"'\n]+)"#.to_owned(),
        format!(r#"(?i){NAME}\\?["']?\s*[=:]\s*\\?{VALUE}"#),
        format!(r"(?i)--[\w-]*(?:{NAME}|pass)\s+{VALUE}"),
        format!(r"(?i)\b(?:password|identified\s+by|aws_secret_access_key|_auth(?:Token)?)\s+{VALUE}"),
        format!(
            r"\b(?:echo|printf)\s+(?:-n\s+|%s\s+)?{VALUE}\s*\|[^\n|;&]*(?:-stdin|login|passwd|secret|sudo\s+-S)"
        ),
        format!(r"\b(?:sqlcmd|bcp)\s(?:[^\n|;&]*?\s)??-P\s*{VALUE}"),
        r#"(?:\s-u\s*|--user[= ])["']?[^\s:]+:([^\s"']+)"#.to_owned(),
        format!(r"\b(?:mysql\w*|mariadb)\s[^\n|;&]*?-p{VALUE}"),
        format!(r"\b(?:sshpass|login|mongosh)\s(?:[^\n|;&]*?\s)??-p\s*{VALUE}"),
        format!(r"\bredis-cli\s(?:[^\n|;&]*?\s)??-a\s+{VALUE}"),
        format!(r"\bsecrets?\s+set\s[^\n|;&]*?\s(?:-b\s*|--body[= ]|--value[= ]){VALUE}"),
    ];
    compile(&[&SHAPES.map(String::from)[..], &named].concat())
});

/// How a sentence gives a secret.
static TOLD: LazyLock<Regex> = LazyLock::new(|| {
    compile(&[format!(
        r"(?i)(?:secret|token|passw(?:or)?d|passphrase|(?:api|access|private)[ _-]?key)(?:\s+(?:for|of|on|to)(?:\s+\S+){{1,3}}?)?(?:\s+is:?|:)\s+{VALUE}"
    )])
});
/// What comes before a value that is a secret even if it is a plain word.
static ASSIGNED: LazyLock<Regex> = LazyLock::new(|| {
    compile(&[r"(?i)(?:secret|passw(?:or)?d|passphrase|pwd|_pass|_token|(?:api|access|secret)[_-]?key)=$"])
});
/// What stands for a secret, or says where one is.
static STAND_IN: LazyLock<Regex> = LazyLock::new(|| {
    compile(&[
        r"^(?:[$<{%\[*~/]|\./|[A-Z]+(?:_[A-Z]+\d?)+$)|://|\w\(",
        r"(?i)^(?:x*|pass|password|secret|token|redacted|(?:your|my)[_-].*)$|\benv(?:iron)?[.\[]",
    ])
});
/// Ordinary words that have both letters and digits.
static TERM: LazyLock<Regex> = LazyLock::new(|| {
    compile(&[
        r"(?i)^(?:oauth|argon|sha|md|base|aes|rsa|utf|ed|x|[rhep]s|pbkdf|uuidv?|u?int|ipv|http|tls|fido|pkcs|secp|chacha|poly|iso|rfc|sigv)\d+[a-z]{0,3}\d?$",
        r"(?i)^(?:1password|\d+(?:bit|byte|char|sec|second|min|minute|hour|day|week|month|k|m|ms|s)s?)$",
    ])
});

fn compile(patterns: &[impl AsRef<str>]) -> Regex {
    let ascii = syntax::Config::new().unicode(false).utf8(false);
    Regex::builder().syntax(ascii).build_many(patterns).expect("the patterns are tested")
}

/// `text` with passwords, tokens and keys as `***`, by their shape or by the name before them.
pub fn mask(text: &str) -> String {
    let (mut masked, mut from) = (Vec::new(), 0);
    for secret in PATTERNS.captures_iter(text).filter_map(|found| found.get_group(1)) {
        masked.extend([&text.as_bytes()[from..secret.start], MASK.as_bytes()]);
        from = secret.end;
    }
    masked.push(&text.as_bytes()[from..]);
    String::from_utf8_lossy(&masked.concat()).into_owned()
}

/// Whether prose holds a secret. A name before a word is not enough for that, as it is for [`mask`]: the word
/// has to look like one.
pub fn is_in_prose(text: &str) -> bool {
    let part = |range: std::ops::Range<usize>| String::from_utf8_lossy(&text.as_bytes()[range]);
    let is_known = PATTERNS.captures_iter(text).any(|found| {
        let Some((whole, secret)) = found.get_match().zip(found.get_group(1)) else { return false };
        let value = part(secret.range());
        match whole.pattern().as_usize() {
            PRIVATE_KEY => true,
            URL_PASSWORD => !STAND_IN.is_match(&*value),
            shape if shape < SHAPES.len() => {
                value.split(['-', '_', '.']).any(|run| run.len() >= 16 || is_made_up(run))
            }
            _ => {
                let is_assigned = ASSIGNED.is_match(&*part(whole.start().saturating_sub(1)..secret.start));
                words(&value).any(|word| is_assigned && word.len() >= 6 || has_made_up_part(word))
                    // The match may have swallowed another. Few are nested, and this bounds the depth.
                    || value.len() < 500 && is_in_prose(&value)
            }
        }
    });
    let mut told = TOLD.captures_iter(text).filter_map(|found| found.get_group(1));
    is_known || told.any(|secret| words(&part(secret.range())).any(has_made_up_part))
}

/// Without their quotes and punctuation, and without those that only stand for a secret.
fn words(value: &str) -> impl Iterator<Item = &str> {
    let bare = value.split_whitespace().map(|word| word.trim_matches(['"', '\'', '`', ',']));
    bare.map(|word| word.trim_end_matches(['.', ')', '`'])).filter(|word| !STAND_IN.is_match(word))
}

fn has_made_up_part(word: &str) -> bool {
    word.split(['-', '_', '.', '/', ':', '=']).any(is_made_up)
}

/// Whether a run of characters is no word and no ordinary number.
fn is_made_up(run: &str) -> bool {
    let digits = run.bytes().filter(u8::is_ascii_digit).count();
    let has_letter = run.bytes().any(|it| it.is_ascii_alphabetic());
    run.is_ascii() && (digits >= 8 || digits > 0 && has_letter && run.len() >= 6) && !TERM.is_match(run)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_holds_a_secret_only_if_a_value_looks_like_one() {
        for text in [
            "The staging password is hunter2.",
            "The API key for the billing sandbox is `9f8e7d6c5b4a`",
            "db.password: P@ssw0rd!",
            "Run it with DB_PASSWORD=swordfish",
            "Deploy with ghp_aaaaaaaaaaaaaaaaaaaaaaaa",
            "Use sk-ant-api03-Zx81Kq0PmmT4 for tests",
            "AKIAAAAAAAAAAAAAAAAA",
            "dsn: postgres://app:swordfish@db/shop",
            "Send Authorization: Bearer a1b2c3d4e5",
            "token: 123e4567-e89b-12d3-a456-426614174000",
            "-----BEGIN RSA PRIVATE KEY----- abc",
        ] {
            assert!(is_in_prose(text), "{text}");
        }
        for text in [
            "The password field is on the login page",
            "token: use cursor pagination",
            "auth: OAuth2, with basic authentication as a fallback",
            "password: argon2id; signature: ed25519; token: 15minutes; key: user_id",
            "The password is in 1Password, and the token is rotated daily.",
            "Set API_KEY=$STRIPE_KEY, or `DB_PASSWORD=<yours>`; the secret is STRIPE_KEY_V2",
            "Connect to postgres://user:password@localhost or postgres://app:$PASS@db",
            "The private key is ~/.ssh/id_ed25519, and max_tokens=100000",
            "Set npm_config_registry_url, and fetch with credentials=include",
            "Authorization: checked in the middleware, never in handlers",
            "Rows are identified by their slug since 4b825dc642cb6eb9a060e54bf8d69288fbee4904",
            "token: 有効期限は30日です",
        ] {
            assert!(!is_in_prose(text), "{text}");
        }
    }

    #[test]
    fn secrets_are_masked_by_name_or_by_shape() {
        for (text, masked) in [
            ("API_TOKEN=hunter2 make && ls", "API_TOKEN=*** make && ls"),
            ("export DB_PASS='two wörds'; x", "export DB_PASS=***; x"),
            ("deploy --password hunter2 -v", "deploy --password *** -v"),
            ("curl -H 'Authorization: Bearer abc' x", "curl -H 'Authorization: ***' x"),
            ("curl -H \"X-Api-Key: abc\" x", "curl -H \"X-Api-Key: ***\" x"),
            ("curl -u me:hunter2 -d '{\"password\": \"p\"}'", "curl -u me:*** -d '{\"password\": ***}'"),
            ("psql postgres://app:p@ss@db/shop", "psql postgres://app:***@db/shop"),
            ("PASS=a KEY=b x 'S=s;Pwd=c' -pass pass:d", "PASS=*** KEY=*** x 'S=s;Pwd=***' -pass pass:***"),
            ("git clone https://aaaaaaaaaaaaaaaaaaaa@h/x?sig=b", "git clone https://***@h/x?sig=***"),
            ("echo abc | docker login --password-stdin", "echo *** | docker login --password-stdin"),
            ("az login -u me -p abc; gh secret set A -babc", "az login -u me -p ***; gh secret set A -b***"),
            ("mysql -u root -phunter2 shop", "mysql -u root -p*** shop"),
            ("echo ghp_aaaaaaaaaaaaaaaaaaaaaaaa AKIAAAAAAAAAAAAAAAAA", "echo *** ***"),
            ("cat <<E\n-----BEGIN RSA PRIVATE KEY-----\nabc", "cat <<E\n***"),
        ] {
            assert_eq!(mask(text), masked);
        }
    }

    #[test]
    fn ordinary_commands_are_left_alone() {
        for text in [
            "git show 4b825dc642cb6eb9a060e54bf8d69288fbee4904",
            "mkdir -p src/tokens",
            "curl http://localhost:80/a",
        ] {
            assert_eq!(mask(text), text);
        }
    }
}
