//! The stand-in's records, and its answers.

use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;
use std::time::UNIX_EPOCH;

use axum::http::{Response, Uri};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::{Fault, GitHub};

const MAX_PER_PAGE: usize = 100;

#[derive(Default)]
pub struct Hub {
    bare: PathBuf,
    home: PathBuf,
    pub pulls: Vec<Value>,
    pub lists: HashMap<String, Vec<Value>>,
    pub last_id: u64,
    pub faults: Vec<(String, Fault)>,
    pub log: Vec<String>,
    /// When the rate limit ends, in seconds since the epoch.
    reset: u64,
}

fn refusal(status: u16, message: &str) -> (u16, Value) {
    (status, json!({"message": message}))
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl Hub {
    pub fn new(bare: PathBuf, home: PathBuf) -> Hub {
        Hub { bare, home, ..Hub::default() }
    }

    pub fn git(&self, args: &[&str]) -> Option<String> {
        let mut git = Command::new(which::which("git").expect("git"));
        git.env_clear().env("HOME", &self.home).env("GIT_CONFIG_NOSYSTEM", "1").current_dir(&self.bare);
        let output = git.args(args).output().expect("run git");
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    pub fn open(&mut self, head: &str, base: &str, given: Value) -> u64 {
        let number = self.pulls.len() as u64 + 1;
        let label = given["head"].as_str().map_or(format!("acme:{head}"), String::from);
        self.pulls.push(json!({
            "number": number, "html_url": format!("{}/pull/{number}", GitHub::URL), "state": "open", "draft": false,
            "title": given["title"], "body": given["body"], "merged_at": null, "merge_commit_sha": null,
            "mergeable_state": "clean",
            "head": {"ref": head, "label": label, "repo": {"id": 1}},
            "base": {"ref": base, "repo": {"id": 1}},
        }));
        self.pull(number as usize - 1);
        number
    }

    pub fn pulls(&mut self) -> Vec<Value> {
        (0..self.pulls.len()).map(|index| self.pull(index)).collect()
    }

    /// An open one follows its branches.
    fn pull(&mut self, index: usize) -> Value {
        let mut pull = self.pulls[index].clone();
        if pull["state"] == "open" {
            for end in ["head", "base"] {
                pull[end]["sha"] = self.git(&["rev-parse", text(&pull[end]["ref"])]).into();
            }
            self.git(&["update-ref", &format!("refs/pull/{}/head", index + 1), text(&pull["head"]["sha"])]);
            pull["mergeable"] = self.merged_tree(&pull).is_some().into();
            self.pulls[index] = pull.clone();
        }
        pull
    }

    fn merged_tree(&self, pull: &Value) -> Option<String> {
        self.git(&["merge-tree", "--write-tree", text(&pull["base"]["sha"]), text(&pull["head"]["sha"])])
    }

    /// A rebase is made as a squash.
    pub fn merge(&mut self, index: usize, body: &Value) -> (u16, Value) {
        let pull = self.pull(index);
        let Some(tree) = self.merged_tree(&pull).filter(|_| pull["state"] == "open") else {
            return refusal(405, "Pull Request is not mergeable");
        };
        if !body["sha"].is_null() && body["sha"] != pull["head"]["sha"] {
            return refusal(409, "Head branch was modified. Review and try the merge again.");
        }
        let mut args =
            vec!["commit-tree", &tree, "-m", text(&pull["title"]), "-p", text(&pull["base"]["sha"])];
        if matches!(text(&body["merge_method"]), "" | "merge") {
            args.extend(["-p", text(&pull["head"]["sha"])]);
        }
        let commit = self.git(&args).expect("a commit");
        self.git(&["update-ref", &format!("refs/heads/{}", text(&pull["base"]["ref"])), &commit]);
        let pull = &mut self.pulls[index];
        (pull["state"], pull["merged_at"]) = ("closed".into(), "2027-01-01T00:00:00Z".into());
        pull["merge_commit_sha"] = commit.as_str().into();
        (200, json!({"sha": commit, "merged": true}))
    }

    /// `None` for silence.
    pub fn answer(
        &mut self,
        method: &str,
        uri: &Uri,
        is_known: bool,
        body: &Value,
    ) -> Option<Response<String>> {
        let path = uri.path().strip_prefix("/repos/acme/shop/").unwrap_or(uri.path());
        let pairs = uri.query().unwrap_or_default().split('&').filter_map(|it| it.split_once('='));
        let query: HashMap<_, _> =
            pairs.map(|(name, it)| (name, percent_decode_str(it).decode_utf8_lossy())).collect();
        let (request, now) = (format!("{method} {path}"), UNIX_EPOCH.elapsed().expect("a clock").as_secs());
        let fault =
            self.faults.iter().position(|it| request.starts_with(&it.0)).map(|it| self.faults.remove(it).1);
        self.log.push(if now < self.reset { format!("early {request}") } else { request });
        if let Some(Fault::RateLimit(seconds)) = fault {
            self.reset = now + seconds;
        }
        let (status, mut body) = match fault {
            _ if !is_known => refusal(401, "Bad credentials"),
            _ if now < self.reset => refusal(403, "API rate limit exceeded for user ID 1."),
            Some(Fault::Status(status, message)) => refusal(status, message),
            _ => self.route(method, path, query.get("head").map(|it| &**it), body),
        };
        let mut response = Response::builder()
            .status(status)
            .header("content-type", "application/json; charset=utf-8")
            .header("x-ratelimit-remaining", if now < self.reset { 0 } else { 4999 })
            .header("x-ratelimit-reset", if now < self.reset { self.reset } else { now + 3600 });
        if let Value::Array(all) = &body {
            let number =
                |name, usual: usize| query.get(name).map_or(usual, |it| it.parse().expect("a number"));
            let (size, page) = (number("per_page", 30).min(MAX_PER_PAGE), number("page", 1));
            if all.len() > size * page {
                let next =
                    format!("http://api.github.localhost{}?per_page={size}&page={}", uri.path(), page + 1);
                response = response.header("link", format!("<{next}>; rel=\"next\""));
            }
            let part: Value = all.iter().skip(size * (page - 1)).take(size).cloned().collect();
            body = match path.rsplit('/').next() {
                Some("check-runs") => json!({"total_count": all.len(), "check_runs": part}),
                Some("status") => json!({"total_count": all.len(), "statuses": part}),
                _ => part,
            };
        }
        (!matches!(fault, Some(Fault::Silence))).then(|| response.body(body.to_string()).expect("a response"))
    }

    /// A list is given whole.
    fn route(&mut self, method: &str, path: &str, head: Option<&str>, body: &Value) -> (u16, Value) {
        let parts: Vec<&str> = path.split('/').collect();
        let index = parts.get(1).and_then(|it| it.parse::<usize>().ok()?.checked_sub(1));
        let is_from = |pull: &Value, head: &str| pull["state"] == "open" && pull["head"]["label"] == head;
        match (method, &parts[..], index.filter(|&it| it < self.pulls.len())) {
            ("GET", ["pulls"], _) => (
                200,
                self.pulls().into_iter().filter(|it| head.is_none_or(|head| is_from(it, head))).collect(),
            ),
            ("POST", ["pulls"], _) => {
                let branch = text(&body["head"]).rsplit(':').next().unwrap_or_default();
                let is_taken = self.pulls.iter().any(|it| is_from(it, text(&body["head"])));
                if is_taken || self.git(&["rev-parse", "--verify", branch]).is_none() {
                    return refusal(422, "Validation Failed");
                }
                let number = self.open(branch, text(&body["base"]), body.clone());
                (201, self.pull(number as usize - 1))
            }
            ("GET", ["pulls", _], Some(index)) => (200, self.pull(index)),
            ("PATCH", ["pulls", _], Some(index)) => {
                ["title", "body"].into_iter().for_each(|it| self.pulls[index][it] = body[it].clone());
                (200, self.pull(index))
            }
            ("PUT", ["pulls", _, "merge"], Some(index)) => self.merge(index, body),
            ("GET", ["pulls", _, "reviews" | "comments"] | ["issues", _, "comments"], Some(_))
            | ("GET", ["commits", _, "check-runs" | "status"], _) => {
                (200, self.lists.get(path).cloned().unwrap_or_default().into())
            }
            // For `gh auth status`.
            ("GET", ["", ""], _) | ("POST", ["", "graphql"], _) => {
                (200, json!({"data": {"viewer": {"login": "me"}}}))
            }
            _ => refusal(404, "Not Found"),
        }
    }
}
