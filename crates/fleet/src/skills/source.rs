//! Where skills come from.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::name_from;
use crate::text::is_hidden;

const MAX_CHARS: usize = 500;
const FORMS: &str = "give owner/repo, owner/repo@skill, an https or ssh URL, or a repository's absolute path";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// What git is given. It is never an option, and names no helper program.
    pub url: String,
    /// A branch, tag or commit, in place of the default branch.
    pub reference: Option<String>,
    /// Only skills in this folder, unless it is empty.
    pub folder: String,
    pub skill: Option<String>,
}

impl Source {
    /// No error repeats `text`, which may hold a password.
    pub fn parse(text: &str, skill: Option<&str>) -> Result<Source, String> {
        let text = text.trim();
        if text.chars().count() > MAX_CHARS {
            return Err(format!("the source is over the limit of {MAX_CHARS} characters"));
        }
        let mut source = Some(text)
            .filter(|it| !it.contains(is_hidden))
            .map_or(Ok(None), Source::read)?
            .ok_or(format!("that is not a source of skills; {FORMS}"))?;
        match (&source.skill, skill.map(name_from)) {
            (Some(one), Some(other)) if *one != other => {
                return Err(format!("both {one} and {other} are named; name one skill, or none for all"));
            }
            (_, other) => source.skill = source.skill.or(other),
        }
        Ok(source)
    }

    fn read(text: &str) -> Result<Option<Source>, String> {
        let at = |url: String| Source { url, ..Source::default() };
        if text.starts_with('/') {
            return Ok(Some(at(text.into())));
        }
        if let Some(path) = on_github(text) {
            return Ok(Source::github(path.split(['?', '#']).next().unwrap_or_default()));
        }
        let Some((before, after)) = text.split_once(':') else {
            let (path, skill) = text.split_once('@').map_or((text, None), |(path, it)| (path, Some(it)));
            return Ok(Source::github(path).map(|it| Source { skill: skill.map(name_from), ..it }));
        };
        let (scheme, authority, url) = match after.strip_prefix("//") {
            Some(rest) => {
                let scheme = before.to_ascii_lowercase();
                (scheme.clone(), rest.split('/').next().unwrap_or_default(), format!("{scheme}://{rest}"))
            }
            None if after.starts_with([':', '-']) || after.is_empty() => return Ok(None),
            None => ("ssh".into(), before, text.to_owned()),
        };
        let (user, host) =
            authority.rsplit_once('@').map_or((None, authority), |(it, host)| (Some(it), host));
        let has_password = !after.starts_with("//") && user.is_none() && after.contains('@');
        if has_password || user.is_some_and(|it| scheme != "ssh" || !is_word(it)) || url.contains(['?', '#'])
        {
            return Err("a source may hold no password, token or query; leave that out, and git uses your \
                        credential helper or ssh key"
                .into());
        }
        let is_host = is_word(&host.replace([':', '[', ']'], ""));
        let is_valid = match &*scheme {
            "https" | "ssh" | "http" | "git" => is_host && !url.contains(char::is_whitespace),
            "file" => authority.is_empty(),
            _ => false,
        };
        Ok(is_valid.then(|| at(url)))
    }

    /// From `owner/repo`, which `/tree/REF/PATH` or `/blob/REF/PATH/SKILL.md` may follow.
    fn github(path: &str) -> Option<Source> {
        let parts: Vec<_> = path.trim_end_matches('/').split('/').collect();
        let [owner, repo, rest @ ..] = &parts[..] else { return None };
        let (reference, folder) = match rest {
            [] => (None, rest),
            ["tree", reference, folder @ ..] | ["blob", reference, folder @ .., _] => {
                (Some(reference.replace("%2F", "/").replace("%2f", "/")), folder)
            }
            _ => return None,
        };
        let repo = repo.strip_suffix(".git").unwrap_or(repo);
        let is_valid = is_word(owner)
            && !owner.contains('.')
            && is_word(repo)
            && reference.iter().flat_map(|it| it.split('/')).all(is_word);
        is_valid.then(|| Source {
            url: format!("https://github.com/{owner}/{repo}"),
            reference,
            folder: folder.join("/").replace("%20", " "),
            skill: None,
        })
    }

    /// Whether anybody on the way could read or change what is fetched.
    pub fn is_unencrypted(&self) -> bool {
        self.url.starts_with("http://") || self.url.starts_with("git://")
    }

    pub fn is_same_repository(&self, other: &Source) -> bool {
        let plain = |url: &str| {
            let url = url.trim_start_matches("file://").trim_end_matches('/').trim_end_matches(".git");
            on_github(url).map_or(url.to_owned(), str::to_lowercase)
        };
        plain(&self.url) == plain(&other.url)
    }

    /// For a skill at the top of the repository that gives itself no name.
    pub fn last_word(&self) -> &str {
        let url = self.url.trim_end_matches('/').trim_end_matches(".git");
        url.rsplit(['/', ':']).find(|it| !it.is_empty()).unwrap_or_default()
    }
}

/// Without the skill.
impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Some(reference) = &self.reference else { return out.write_str(&self.url) };
        let whole = format!("{}/tree/{}/{}", self.url, reference.replace('/', "%2F"), self.folder);
        out.write_str(whole.trim_end_matches('/'))
    }
}

fn on_github(text: &str) -> Option<&str> {
    let starts = ["https://github.com/", "https://www.github.com/", "github.com/"];
    starts.iter().find_map(|it| text.get(..it.len())?.eq_ignore_ascii_case(it).then(|| &text[it.len()..]))
}

fn is_word(text: &str) -> bool {
    !text.starts_with(['-', '+'])
        && !text.trim_matches('.').is_empty()
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.+@".contains(c))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn each_form_is_read() {
        let shop = "https://github.com/acme/shop";
        for (text, url, reference, folder, skill) in [
            (" acme/shop\r\n", shop, None, "", None),
            ("acme/shop@PDF Tools", shop, None, "", Some("pdf-tools")),
            ("HTTPS://GitHub.com/acme/shop.git/", shop, None, "", None),
            ("github.com/acme/shop/tree/a%2Fb/x/y%20z?tab=1", shop, Some("a/b"), "x/y z", None),
            ("https://github.com/acme/shop/blob/v1.2/x/SKILL.md", shop, Some("v1.2"), "x", None),
            ("git@example.com:a/b.git", "git@example.com:a/b.git", None, "", None),
            ("SSH://git@example.com:22/a", "ssh://git@example.com:22/a", None, "", None),
            ("file:///src/a", "file:///src/a", None, "", None),
            ("/src/my skills", "/src/my skills", None, "", None),
        ] {
            let (reference, skill) = (reference.map(String::from), skill.map(String::from));
            let expected = Source { url: url.into(), reference, folder: folder.into(), skill };
            assert_eq!(Source::parse(text, None), Ok(expected));
        }
    }

    #[test]
    fn options_helpers_and_passwords_are_refused() {
        let refusal = |text| Source::parse(text, None).expect_err(text);
        let others = "|shop|../a|./a|-a/b|--upload-pack=a:b|ext::a|ext://a|fd::3|ssh://-oa/b|-oa:b|a:-b|a/b/c|\
                      a/b\u{1b}|a/b/tree/-a|a/b/tree/a*|file://a/b|example.com/a";
        others.split('|').for_each(|it| assert!(refusal(it).contains(FORMS), "{it}"));
        for text in ["https://hunter2@a/b", "ssh://me:hunter2@a/b", "me:hunter2@a:b", "https://a/b?t=hunter2"]
        {
            assert!(refusal(text).contains("no password") && !refusal(text).contains("hunter2"));
        }
        assert!(Source::parse("a/b@one", Some("two")).unwrap_err().contains("one and two"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn git_is_never_given_an_option_or_a_helper(text in "(ext|ssh|https|a|b/|-|:|::|://|@|/tree/| ){0,7}") {
            if let Ok(Source { url, reference, .. }) = Source::parse(&text, None) {
                let is_helper = url.split_once("::").is_some_and(|it| !it.0.contains([':', '/']));
                prop_assert!(!url.starts_with('-') && !url.starts_with("ext://") && !is_helper);
                prop_assert!(reference.is_none_or(|it| !it.starts_with('-') && !it.contains(':')));
            }
        }
    }
}
