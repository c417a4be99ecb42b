//! Claude Code's settings, and what `fm init` added.

use claude::user_settings::{self, Error};

use super::{Report, Subject};
use crate::setup::change::Change;
use crate::setup::service::{Manager, UNIT};
use crate::setup::{Part, Place, Site};

const UPDATE: &str = "run `fm init`";

pub fn hooks(subject: &Subject, report: &mut Report) -> anyhow::Result<()> {
    let site = Site::from_env(&subject.paths)?;
    let place = site.place(Part::Hooks);
    let path = place.path().display();
    let survey = match place.read().map(|file| user_settings::survey(&file.unwrap_or_default())) {
        Ok(Ok(survey)) => survey,
        // Claude Code itself reads UTF-16, and past a stray byte.
        Ok(Err(Error::Encoding)) => {
            report.advice(format!("cannot check {path}, which is not UTF-8"), "save it as UTF-8");
            return Ok(());
        }
        Ok(Err(error)) => {
            report.problem(format!("{path}: {error}"), "correct the file");
            return Ok(());
        }
        Err(error) => {
            report.problem(format!("cannot read {path}: {error}"), "make it a file that you can read");
            return Ok(());
        }
    };
    if survey.disables_hooks {
        report.problem(
            format!("disableAllHooks is set in {path}, so fm gets no events from any session"),
            "remove that setting",
        );
    }
    let words = survey.words().unwrap_or_default();
    let Some((command, fm)) = survey.command().zip(words.first()) else {
        report.advice(format!("not in {path}, so fm sees only the sessions that it starts"), UPDATE);
        return Ok(());
    };
    if which::which(fm).is_err() {
        report.problem(format!("those in {path} run {fm}, which is gone"), UPDATE);
    } else if !survey.has(&claude::hooks::settings(command)) {
        report.problem(format!("those in {path} are incomplete or out of date"), UPDATE);
    } else if Change::install(&site, &place)?.is_some() {
        let command = shell_words::join(&words);
        report.advice(format!("those in {path} are for another fm or FM_HOME: `{command}`"), UPDATE);
    } else {
        report.ok(format!("in {path}"));
    }
    Ok(())
}

pub fn alias(subject: &Subject, report: &mut Report) -> anyhow::Result<()> {
    let site = Site::from_env(&subject.paths)?;
    for place in site.places().iter().filter(|place| matches!(place.part, Part::Alias(_))) {
        if is_current(&site, place, report) {
            report.ok(format!("in {}", place.path().display()));
        }
    }
    Ok(())
}

pub fn service(subject: &Subject, report: &mut Report) -> anyhow::Result<()> {
    let (site, manager) = (Site::from_env(&subject.paths)?, Manager::NATIVE);
    let place = site.place(Part::Service(manager));
    let path = place.path().display();
    if !is_current(&site, &place, report) {
        return Ok(());
    }
    if let Err(error) = manager.reach() {
        report.advice(format!("{error:#}"), "run `fm doctor` from a login of your own, not su or sudo");
    } else if manager.has_failed() {
        let fix = format!("see why with `journalctl --user -u {UNIT}`, then run `fm init --service`");
        report.problem(format!("{path} has failed"), fix);
    } else if !manager.is_enabled() {
        report.advice(format!("{path} is not enabled"), "run `fm init --service`");
    } else {
        report.ok(format!("{path} is enabled"));
    }
    Ok(())
}

/// Whether the part is there as this fm would write it. If it is there otherwise, that is reported.
fn is_current(site: &Site, place: &Place, report: &mut Report) -> bool {
    let path = place.path().display();
    let change = place.is_installed().and_then(|is| is.then(|| Change::install(site, place)).transpose());
    match change {
        Ok(None) => {}
        Ok(Some(None)) => return true,
        Ok(Some(Some(_))) => {
            report.advice(format!("the one in {path} is for another fm, or was edited"), UPDATE)
        }
        Err(error) => report.advice(format!("{path}: {error:#}"), format!("put that right, and {UPDATE}")),
    }
    false
}
