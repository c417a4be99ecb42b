//! Where a repository or a pull request is.

use std::fmt;

use http::Uri;

/// Its parts are safe in a path and as an argument.
#[derive(Clone, Debug)]
pub struct Address {
    pub host: String,
    pub owner: String,
    pub name: String,
}

/// A pull request as somebody names it.
#[derive(Clone, Debug, PartialEq)]
pub struct Subject {
    /// `None` for `#12`.
    pub address: Option<Address>,
    pub number: u64,
}

fn is_plain(part: &str) -> bool {
    let is_fit = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    part.chars().all(is_fit) && part.chars().any(|c| c != '.')
}

/// With the parts of the path that follow the repository's name.
fn split(url: &str) -> Option<(Address, Vec<String>)> {
    let uri: Uri = url.parse().ok()?;
    let host =
        uri.host().filter(|it| uri.scheme_str() != Some("file") && !it.starts_with('-'))?.to_lowercase();
    let host = if matches!(&*host, "www.github.com" | "ssh.github.com") { "github.com".into() } else { host };
    let mut parts = uri.path().split('/').filter(|it| !it.is_empty());
    let (owner, name) = (parts.next()?, parts.next()?);
    let name = name.strip_suffix(".git").unwrap_or(name);
    (is_plain(&host) && is_plain(owner) && is_plain(name)).then(|| {
        (Address { host, owner: owner.into(), name: name.into() }, parts.map(String::from).collect())
    })
}

impl Address {
    /// From a git remote's URL, which may be in scp's style.
    pub fn of_remote(url: &str) -> Option<Address> {
        let url = match url.split_once(':')? {
            (_, rest) if rest.starts_with("//") => url.to_owned(),
            (host, path) if !host.contains('/') => format!("ssh://{host}/{path}"),
            _ => return None,
        };
        split(&url).filter(|(_, rest)| rest.is_empty()).map(|(address, _)| address)
    }

    /// Whether gh takes its host for GitHub's with no setting.
    pub fn is_github(&self) -> bool {
        matches!(&*self.host, "github.com" | "github.localhost") || self.host.ends_with(".ghe.com")
    }
}

impl PartialEq for Address {
    fn eq(&self, other: &Address) -> bool {
        self.to_string().eq_ignore_ascii_case(&other.to_string())
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}/{}", self.host, self.owner, self.name)
    }
}

impl Subject {
    /// `#12`, or the address of any of its pages.
    pub fn parse(text: &str) -> Option<Subject> {
        let number = |text: &str| text.parse().ok().filter(|&it| it > 0);
        if let Some(digits) = text.trim().strip_prefix('#') {
            return Some(Subject { address: None, number: number(digits)? });
        }
        let (address, rest) = split(text.trim())?;
        let digits = rest.get(1).filter(|_| rest[0] == "pull")?;
        Some(Subject { address: Some(address), number: number(digits)? })
    }
}
