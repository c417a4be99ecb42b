//! Naming sessions, and finding the one that a person means.

use crate::text::{is_hidden, printable};
use crate::{Session, SessionId};

const MAX_NAME_CHARS: usize = 64;
const MAX_CANDIDATES: usize = 10;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum NameError {
    #[error("no session matches \"{0}\"; `fm ls --all` lists them")]
    Unknown(String),
    #[error("no session matches \"{0}\"; did you mean {1}?")]
    Misspelt(String, String),
    #[error("\"{0}\" could be any of these sessions; use an id:{1}")]
    Ambiguous(String, String),
    #[error(
        "a name has 1 to {MAX_NAME_CHARS} visible characters and no `:`, and starts and ends with neither a space nor `-`"
    )]
    Invalid,
    #[error("session {1} already goes by \"{0}\"; choose another name")]
    Taken(String, SessionId),
    #[error("task {0} has no session; `fm tasks {0}` says why")]
    Unstarted(crate::team::TaskId),
    #[error("task {0} is on another host, where its session is {1}")]
    Elsewhere(crate::team::TaskId, String),
}

/// `shop-1`, `shop-2` and so on. Always numbered, so that `shop` alone still means the repository.
pub fn default_name<'a>(subject: &str, taken: impl IntoIterator<Item = &'a Session>) -> String {
    let tidy = |c: char| if c.is_alphanumeric() || "_.".contains(c) { c } else { '-' };
    let stem: String = subject.chars().map(tidy).take(MAX_NAME_CHARS / 2).collect();
    let stem = Some(stem.trim_matches(['-', '.'])).filter(|stem| !stem.is_empty()).unwrap_or("session");
    let number = |session: &Session| session.name.strip_prefix(stem)?.strip_prefix('-')?.parse::<u32>().ok();
    format!("{stem}-{}", u64::from(taken.into_iter().filter_map(number).max().unwrap_or(0)) + 1)
}

/// Whether a session may be called `name` beside these live ones.
pub fn check_name<'a>(name: &str, others: impl IntoIterator<Item = &'a Session>) -> Result<(), NameError> {
    let well_formed = (1..=MAX_NAME_CHARS).contains(&name.chars().count())
        && name.trim_matches([' ', '-']) == name
        // A colon is kept for naming a host.
        && !name.contains(|c| is_hidden(c) || c == ':');
    if !well_formed {
        return Err(NameError::Invalid);
    }
    match others.into_iter().find(|other| other.name == name || other.id.to_string() == name) {
        Some(other) => Err(NameError::Taken(name.to_owned(), other.id)),
        None => Ok(()),
    }
}

/// The session that `wanted` names: by id or name, else by id prefix or repository. At each step a
/// match in `first` hides those in `second`.
pub fn resolve<'a>(
    wanted: &str,
    first: impl Iterator<Item = &'a Session> + Clone,
    second: impl Iterator<Item = &'a Session> + Clone,
) -> Result<&'a Session, NameError> {
    let digits = wanted.len();
    let is_hex = (1..=8).contains(&digits) && wanted.bytes().all(|b| b.is_ascii_hexdigit());
    let prefix = wanted.parse::<SessionId>().ok().filter(|_| is_hex);
    let has_prefix =
        |session: &Session| prefix.is_some_and(|prefix| session.id.0 >> (4 * (8 - digits)) == prefix.0);
    let exact = |session: &&Session| session.name == wanted || digits == 8 && has_prefix(session);
    let loose = |session: &&Session| has_prefix(session) || session.repo.as_deref() == Some(wanted);

    for step in 0..4 {
        let mut found: Vec<&Session> = match step {
            0 => first.clone().filter(exact).collect(),
            1 => second.clone().filter(exact).collect(),
            2 => first.clone().filter(loose).collect(),
            _ => second.clone().filter(loose).collect(),
        };
        match found[..] {
            [] => {}
            [one] => return Ok(one),
            _ => {
                found.sort_by_key(|session| std::cmp::Reverse(session.started_at));
                let line = |it: &&Session| {
                    format!("\n  {}  {}  {}  {}", it.id, it.name, it.state.word(), printable(&it.cwd))
                };
                let mut lines: String = found.iter().take(MAX_CANDIDATES).map(line).collect();
                if found.len() > MAX_CANDIDATES {
                    lines += &format!("\n  and {} more", found.len() - MAX_CANDIDATES);
                }
                return Err(NameError::Ambiguous(printable(wanted), lines));
            }
        }
    }
    // Another number is another session, and no slip.
    let number = |name: &str| name.replace(|c: char| !c.is_ascii_digit(), "");
    let is_near = |name: &&str| {
        (4..=MAX_NAME_CHARS).contains(&wanted.len())
            && strsim::damerau_levenshtein(&name.to_lowercase(), &wanted.to_lowercase()) <= 1
            && number(name) == number(wanted)
    };
    let near = first.flat_map(|it| [Some(&*it.name), it.repo.as_deref()]).flatten().find(is_near);
    Err(near.map_or(NameError::Unknown(printable(wanted)), |it| {
        NameError::Misspelt(printable(wanted), printable(it))
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Kind;

    fn session(id: u32, name: &str, repo: &str) -> Session {
        Session {
            repo: Some(repo.into()),
            ..Session::new(SessionId(id.into()), name.into(), Kind::Claude, jiff::Timestamp::UNIX_EPOCH)
        }
    }

    #[test]
    fn a_session_is_found_by_id_name_prefix_or_repository() {
        let live = [
            session(0xab00_0001, "shop-1", "shop"),
            session(0xac00_0002, "shop-2", "shop"),
            session(0x0c00_0003, "x", "api"),
        ];
        let ended = [session(0xdd00_0004, "x", "api"), session(0xde00_0005, "ab", "old")];
        let find = |wanted| resolve(wanted, live.iter(), ended.iter()).map(|session| session.id.0 & 0xf);
        for (wanted, id) in
            [("ab000001", 1), ("shop-2", 2), ("AC", 2), ("0", 3), ("api", 3), ("x", 3), ("dd", 4), ("ab", 5)]
        {
            assert_eq!(find(wanted), Ok(id), "{wanted}");
        }
        for wanted in ["a", "shop"] {
            let message = find(wanted).unwrap_err().to_string();
            assert!(
                message.contains("ab000001  shop-1") && message.contains("ac000002  shop-2"),
                "{message}"
            );
        }
        for wanted in ["", "c", "+0", "nothing", "shop-3"] {
            assert_eq!(find(wanted), Err(NameError::Unknown(wanted.into())));
        }
        for (wanted, meant) in [("shpo", "shop"), ("Shop-2", "shop-2")] {
            assert_eq!(find(wanted), Err(NameError::Misspelt(wanted.into(), meant.into())));
        }
    }

    #[test]
    fn default_names_count_up_and_are_valid() {
        let taken = [session(1, "shop-1", ""), session(2, "shop-7", ""), session(3, "shop-front-9", "")];
        for (subject, name) in
            [("shop", "shop-8"), ("my app\x1b", "my-app-1"), ("", "session-1"), (".vim", "vim-1")]
        {
            assert_eq!(default_name(subject, &taken), name);
            assert_eq!(check_name(name, &taken), Ok(()));
        }
    }

    #[test]
    fn names_that_would_mislead_are_refused() {
        let live = [session(1, "taken", "")];
        for name in ["", " x", "-x", "box:x", "a\nb", "taken", "00000001", &"x".repeat(65)] {
            assert!(check_name(name, &live).is_err(), "{name:?}");
        }
    }
}
