//! Where a secret is kept.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::team::OrderId;

/// Variables that choose which code a program runs, or where it finds its settings. A `*` stands for any ending.
const STEERING: &str = "PATH HOME SHELL USER PWD TMPDIR TERM IFS ENV BASH_* SHELLOPTS BASHOPTS PS4 CDPATH ZDOTDIR \
    PROMPT_COMMAND EDITOR VISUAL PAGER LD_* DYLD_* GCONV_PATH GLIBC_TUNABLES XDG_* FM_* GIT_CONFIG* GIT_SSH* GIT_DIR \
    GIT_WORK_TREE GIT_EXEC_PATH GIT_ASKPASS GIT_EDITOR GIT_PAGER GIT_EXTERNAL_DIFF GIT_PROXY_COMMAND SSH_ASKPASS \
    SSH_AUTH_SOCK NODE_OPTIONS NODE_PATH BUN_OPTIONS PYTHONPATH PYTHONHOME PYTHONSTARTUP PERL5* RUBYOPT RUBYLIB \
    JAVA_TOOL_OPTIONS RUSTC_WRAPPER";
/// Those that change whom Claude Code talks to, or as whom.
const OF_CLAUDE: &str =
    "CLAUDE* ANTHROPIC_* HTTP_PROXY HTTPS_PROXY ALL_PROXY NODE_EXTRA_CA_CERTS NODE_TLS_* SSL_CERT_*";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sink {
    /// One variable of an env file.
    Env {
        path: PathBuf,
        name: String,
    },
    File(PathBuf),
    /// One variable of an order's agents.
    Order {
        order: OrderId,
        name: String,
    },
}

impl Default for Sink {
    fn default() -> Sink {
        Sink::File(PathBuf::new())
    }
}

impl std::fmt::Display for Sink {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Sink::Env { path, .. } => write!(f, "env:local:{}", path.display()),
            Sink::File(path) => write!(f, "file:local:{}", path.display()),
            Sink::Order { order, .. } => write!(f, "order:local:{order}"),
        }
    }
}

impl Sink {
    /// From the parameters of `request_secret`. A path is left as it was given.
    pub fn parse(text: &str, key: &str, env_name: Option<&str>) -> Result<Sink, String> {
        const FORMS: &str = "sink: give env:local:FILE, file:local:PATH or order:local:W3";
        let [kind, machine, place] = text.splitn(3, ':').map(str::trim).collect::<Vec<_>>()[..] else {
            return Err(FORMS.into());
        };
        let name = env_name.map_or_else(|| key.to_uppercase().replace(['.', '-'], "_"), String::from);
        match &*kind.to_lowercase() {
            _ if !machine.eq_ignore_ascii_case("local") => Err(format!("{FORMS}; the one machine is local")),
            _ if place.is_empty() || place.ends_with('/') => Err(FORMS.into()),
            "file" if env_name.is_some() => {
                Err("envName: a file: sink has no variable; leave it out, or use an env: sink".into())
            }
            "file" => Ok(Sink::File(place.into())),
            "env" | "order" if name.starts_with(|c: char| c.is_ascii_digit()) => {
                Err(format!("envName is needed, as {name} cannot be a variable's name"))
            }
            "env" => Ok(Sink::Env { path: place.into(), name }),
            "order" if is_among(OF_CLAUDE, &name) => {
                Err(format!("{name} would change how the agents' own Claude Code runs; give another envName"))
            }
            "order" => {
                check_variable(&name).map_err(|why| format!("envName: {why}"))?;
                Ok(Sink::Order { order: place.parse().map_err(|_| FORMS)?, name })
            }
            _ => Err(FORMS.into()),
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match self {
            Sink::Env { path, .. } | Sink::File(path) => Some(path),
            Sink::Order { .. } => None,
        }
    }

    pub fn variable(&self) -> Option<&str> {
        match self {
            Sink::Env { name, .. } | Sink::Order { name, .. } => Some(name),
            Sink::File(_) => None,
        }
    }

    pub fn order(&self) -> Option<OrderId> {
        if let Sink::Order { order, .. } = self { Some(*order) } else { None }
    }

    /// Whether one takes as a whole the file that the other has a line of.
    pub fn clashes_with(&self, other: &Sink) -> bool {
        self.path() == other.path() && self.variable().is_some() != other.variable().is_some()
    }
}

/// For a variable that fm is to give a process.
pub fn check_variable(name: &str) -> Result<(), String> {
    match is_among(STEERING, name) {
        true => {
            Err(format!("{name} decides what programs run or load, so it cannot hold a secret; use another"))
        }
        false => Ok(()),
    }
}

fn is_among(names: &str, name: &str) -> bool {
    let name = name.to_uppercase();
    names.split(' ').any(|it| it.strip_suffix('*').map_or(it == name, |start| name.starts_with(start)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sink_is_read_or_refused_with_the_way_out() {
        let env = Sink::Env { path: "a:b/.env".into(), name: "MAIL_API_KEY".into() };
        assert_eq!(Sink::parse("Env:Local:a:b/.env", "mail.api-key", None), Ok(env));
        for (text, key, name, why) in [
            ("env:.env", "a", None, "give env:local:FILE"),
            ("env:box:.env", "a", None, "the one machine is local"),
            ("file:local:keys/", "a", None, "give env:local:FILE"),
            ("file:local:key", "a", Some("A"), "has no variable"),
            ("env:local:.env", "2fa", None, "envName is needed"),
            ("order:local:T3", "a", None, "order:local:W3"),
            ("order:local:W3", "path", None, "PATH decides"),
            ("order:local:W3", "a", Some("LD_PRELOAD"), "LD_PRELOAD decides"),
            ("order:local:W3", "a", Some("https_proxy"), "own Claude Code"),
        ] {
            assert!(Sink::parse(text, key, name).is_err_and(|it| it.contains(why)), "{text}");
        }
    }
}
