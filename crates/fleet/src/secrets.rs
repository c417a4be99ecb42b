//! Finding what looks like a secret in text.

use std::sync::LazyLock;

use regex_automata::meta::Regex;
use regex_automata::util::syntax;

const MASK: &str = "***";
/// A value as a shell or JSON would have it.
const VALUE: &str = r#"("[^"]*"?|'[^']*'?|[^\s"'&;|]+)"#;
const NAME: &str = r"(?:secret|token|passw(?:or)?d|passphrase|(?:\b|_)(?:pass|auth|key|sig|signature|dsn)\b|[_;-]pwd|credential|(?:api|access|private|secret)-?key)[\w-]*";

/// In each pattern, the first group is the secret.
static PATTERNS: LazyLock<Regex> = LazyLock::new(|| {
    let patterns = [
        r"(-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*)".to_owned(),
        r"(?i)\b(?:bearer|basic|authorization:\s*token)\s+([\w.~+/=-]{8,})".to_owned(),
        r#"(?i)\b(?:cookie|authorization):\s*([^"'\n]+)"#.to_owned(),
        format!(r#"(?i){NAME}\\?["']?\s*[=:]\s*\\?{VALUE}"#),
        format!(r"(?i)--[\w-]*(?:{NAME}|pass)\s+{VALUE}"),
        format!(r"(?i)\b(?:password|identified\s+by|aws_secret_access_key|_auth(?:Token)?)\s+{VALUE}"),
        r#"://[^\s/:@]*:([^\s"']*[^\s/"'])@"#.to_owned(),
        r"://([\w.~%-]{16,})@".to_owned(),
        format!(r"\b(?:echo|printf)\s+(?:-n\s+|%s\s+)?{VALUE}\s*\|[^\n|;&]*(?:-stdin|login|passwd|secret|sudo\s+-S)"),
        format!(r"\b(?:sqlcmd|bcp)\s(?:[^\n|;&]*?\s)??-P\s*{VALUE}"),
        r#"(?:\s-u\s*|--user[= ])["']?[^\s:]+:([^\s"']+)"#.to_owned(),
        format!(r"\b(?:mysql\w*|mariadb)\s[^\n|;&]*?-p{VALUE}"),
        format!(r"\b(?:sshpass|login|mongosh)\s(?:[^\n|;&]*?\s)??-p\s*{VALUE}"),
        format!(r"\bredis-cli\s(?:[^\n|;&]*?\s)??-a\s+{VALUE}"),
        format!(r"\bsecrets?\s+set\s[^\n|;&]*?\s(?:-b\s*|--body[= ]|--value[= ]){VALUE}"),
        r"\b((?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|pypi-|hf_|AIza|whsec_|hv[sb]\.)[\w-]{16,})".to_owned(),
        r"\b((?:AKIA|ASIA)[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)".to_owned(),
        r"hooks\.slack\.com/services/([\w/]+)".to_owned(),
    ];
    let ascii = syntax::Config::new().unicode(false).utf8(false);
    Regex::builder().syntax(ascii).build_many(&patterns).expect("the patterns are tested")
});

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

#[cfg(test)]
mod tests {
    use super::*;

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
