//! Profiles: names for a model and an effort.

use std::fmt;

use super::Settings;
use super::project::Project;

/// The profile of an agent that was given none.
pub const DEFAULT: &str = "default";
const BUILT_IN: &str = "default= quick=haiku standard=sonnet deep=opus,high";
const EFFORTS: [&str; 5] = ["low", "medium", "high", "xhigh", "max"];
const MAX_NAME: usize = 32;

/// What it leaves out is as in the person's own Claude Code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Profile {
    pub name: String,
    pub model: Option<String>,
    pub effort: Option<&'static str>,
}

impl Profile {
    /// `NAME=MODEL,EFFORT`, or with only one of those, or neither.
    fn parse(text: &str) -> Result<Profile, String> {
        let (name, choice) =
            text.split_once('=').ok_or("write each as NAME=MODEL or NAME=MODEL,EFFORT, with no spaces")?;
        let (model, effort) = choice.split_once(',').unwrap_or((choice, ""));
        if model.starts_with('-') || model.contains(char::is_control) {
            return Err(format!("{model} is not the name of a model"));
        }
        let known = EFFORTS.into_iter().find(|it| it.eq_ignore_ascii_case(effort));
        if known.is_none() && !effort.is_empty() {
            return Err(format!("an effort is one of {}", EFFORTS.join(", ")));
        }
        let model = Some(model.to_owned()).filter(|it| !it.is_empty());
        Ok(Profile { name: self::name(name)?, model, effort: known })
    }

    /// Such as "opus, high effort".
    pub fn describe(&self) -> String {
        let effort = self.effort.map(|it| format!(", {it} effort")).unwrap_or_default();
        format!("{}{effort}", self.model.as_deref().unwrap_or("the usual model"))
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}={}", self.name, self.model.as_deref().unwrap_or_default())?;
        self.effort.map_or(Ok(()), |effort| write!(f, ",{effort}"))
    }
}

pub(super) fn name(text: &str) -> Result<String, String> {
    let name = text.trim().to_lowercase();
    let is_plain = name.chars().all(|it| it.is_ascii_alphanumeric() || "._-".contains(it));
    match is_plain && name.len() <= MAX_NAME && name.starts_with(|it: char| it.is_ascii_alphanumeric()) {
        true => Ok(name),
        false => {
            Err(format!("a profile's name is 1 to {MAX_NAME} letters, digits, dots, dashes or underscores"))
        }
    }
}

pub(super) fn parse_all(text: &str) -> Result<Vec<Profile>, String> {
    let mut all: Vec<Profile> = Vec::new();
    for profile in super::words(text)?.iter().map(|it| Profile::parse(it)) {
        let profile = profile?;
        if all.iter().any(|it| it.name == profile.name) {
            return Err(format!("{} is there twice; keep one", profile.name));
        }
        all.push(profile);
    }
    Ok(all)
}

impl Settings {
    /// The built-in profiles as the person has changed them, and then the person's own.
    fn all_profiles(&self) -> Vec<Profile> {
        let mut all = parse_all(BUILT_IN).unwrap_or_default();
        for own in &self.profiles {
            match all.iter_mut().find(|it| it.name == own.name) {
                Some(built_in) => *built_in = own.clone(),
                None => all.push(own.clone()),
            }
        }
        all
    }

    /// The profiles that this project's tasks may have.
    pub fn profiles(&self, project: &Project) -> Vec<Profile> {
        let only = &project.agents.only_profiles;
        let is_offered = |it: &Profile| only.is_empty() || it.name == DEFAULT || only.contains(&it.name);
        self.all_profiles().into_iter().filter(is_offered).collect()
    }

    /// A task's profile. The error lists those that there are.
    pub fn profile(&self, project: &Project, name: Option<&str>) -> Result<Profile, String> {
        pick(self.profiles(project), name.unwrap_or(DEFAULT))
    }

    pub fn profile_of_lead(&self) -> Result<Profile, String> {
        pick(self.all_profiles(), &self.lead_profile)
            .map_err(|why| format!("the setting agents.lead_profile is wrong: {why}"))
    }
}

fn pick(all: Vec<Profile>, name: &str) -> Result<Profile, String> {
    all.iter().find(|it| it.name.eq_ignore_ascii_case(name.trim())).cloned().ok_or_else(|| {
        let names: Vec<&str> = all.iter().map(|it| it.name.as_str()).collect();
        format!("there is no profile {} here; use one of {}", crate::text::one_line(name), names.join(", "))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn own_profiles_replace_and_follow_the_built_in_ones() {
        let text = "agents.profiles = ['Deep=opus[1m],MAX', 'lazy=,low']\n\
                    [project.'/a']\nagents.only_profiles = 'deep lazy'";
        let settings = Settings::parse(text).unwrap();
        let listed = |project| settings.profiles(project).iter().map(Profile::to_string).collect::<Vec<_>>();
        let (any, narrow) = (Project::default(), &settings.projects["/a"]);
        assert_eq!(
            listed(&any),
            ["default=", "quick=haiku", "standard=sonnet", "deep=opus[1m],max", "lazy=,low"]
        );
        assert_eq!(settings.profile(narrow, None).map(|it| it.model), Ok(None));
        assert_eq!(
            settings.profile(narrow, Some("quick")).unwrap_err(),
            "there is no profile quick here; use one of default, deep, lazy"
        );
    }

    #[test]
    fn a_mistake_in_a_profile_says_how_to_write_one() {
        for (text, hint) in [
            ("opus", "NAME=MODEL"),
            ("a=opus,hard", "one of low"),
            ("a=--help", "not the name of a model"),
            ("a/b=opus", "1 to 32"),
            ("a=x A=y", "twice"),
        ] {
            assert!(parse_all(text).unwrap_err().contains(hint), "{text}");
        }
    }
}
