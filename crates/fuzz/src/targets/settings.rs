//! `config.toml`, then a key and a value for `fm config set`.

use fleet::Settings;
use fleet::settings::{self, ALL, Mistake, Setting, project};

use super::{assert_printable, seed};
use crate::input::Input;

const PROJECT: &str = "/app";

pub fn seeds() -> Vec<Vec<u8>> {
    let (all, own) = (Settings::default(), project::Project::default());
    let general = ALL.iter().map(|it| (format!("{} = {}\n", it.key, it.toml(&all)), it.key, it.text(&all)));
    let of_project = project::ALL.iter().map(|it| {
        (format!("[project.'{PROJECT}']\n{} = {}\n", it.key, it.toml(&own)), it.key, it.text(&own))
    });
    general.chain(of_project).map(|(file, key, value)| seed(&[&file, key, &value])).collect()
}

/// A mistake is fit to show, and names a line that there is.
pub fn unless_mistaken<T>(text: &str, result: Result<T, Mistake>) -> Option<T> {
    let check = |mistake: &Mistake| {
        assert_printable(&mistake.to_string());
        assert!(mistake.line <= Some(1 + text.matches('\n').count()));
    };
    result.inspect_err(check).ok()
}

pub fn check(input: &Input) {
    let Ok(text) = settings::decode(input.part(0)) else { return };
    let read = |text: &str| unless_mistaken(text, Settings::parse(text));
    let before = read(&text);
    if !text.contains(['\r', '\u{feff}']) && !text.contains("'''") && !text.contains(r#"""""#) {
        let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(read(&settings::decode(saved.as_bytes()).unwrap()), before);
    }

    // An edit leaves a good file good, and changes one setting.
    let (key, value) = (input.text(1), input.text(2));
    let edited = |edit: Result<String, Mistake>| {
        let (file, before) = (unless_mistaken(&text, edit)?, before.clone()?);
        Some((Settings::parse(&file).unwrap_or_else(|mistake| panic!("{mistake} in {file:?}")), before))
    };
    if let Ok(setting) = Setting::find(&key)
        && let Some((after, before)) = edited(settings::edit(&text, setting, &value))
    {
        let alone = read(&settings::edit("", setting, &value).unwrap()).unwrap();
        assert_changes_only(ALL, setting, [&before, &after, &alone]);
        assert_eq!(after.projects, before.projects);
    }
    if let Ok(setting) = project::find(&key)
        && let Some((after, before)) = edited(project::edit(&text, PROJECT, setting, &value))
    {
        let alone = read(&project::edit("", PROJECT, setting, &value).unwrap()).unwrap();
        let all = [before, after, alone].map(|mut it| it.projects.remove(PROJECT).unwrap_or_default());
        assert_changes_only(project::ALL, setting, all.each_ref());
    }
}

/// `alone` has nothing but the new value.
fn assert_changes_only<Of>(all: &[Setting<Of>], changed: &Setting<Of>, [before, after, alone]: [&Of; 3]) {
    for it in all {
        assert_eq!(it.text(after), it.text(if it.key == changed.key { alone } else { before }), "{}", it.key);
    }
}
