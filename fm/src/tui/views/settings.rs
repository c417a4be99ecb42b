//! The settings, the rules, and what is wrong with either or with the tiers.

use std::any::Any;

use fleet::actions::Action;
use fleet::card::Card;
use fleet::rules::Rule;
use fleet::settings::{ALL, project};
use fleet::text::one_line;
use ratatui::layout::Rect;
use ratatui::style::{Style, Stylize};
use ratatui::text::Line;

use super::dialog::{Confirm, Prompt, Typed};
use crate::tui::model::{Model, is_navi};
use crate::tui::parts::canvas::{Canvas, inset, row, split};
use crate::tui::parts::list::{Item, List};
use crate::tui::parts::look;
use crate::tui::parts::scroll::MOVES;
use crate::tui::parts::text::{Lines, padded, plain, wrap};
use crate::tui::view::{Changed, Context, Hint, Input, Job, Offer, View};

#[derive(Default)]
pub struct Settings {
    list: List<Entry>,
    /// A folder of the project whose settings are listed too.
    folder: String,
    /// Each of [`project::ALL`], or none outside a repository.
    values: Vec<Value>,
    rules: Vec<Rule>,
    rules_mistake: Option<String>,
}

#[derive(Clone, PartialEq)]
enum Entry {
    /// Its place in [`ALL`].
    Setting(usize),
    /// Its place in [`project::ALL`].
    OfProject(usize),
    Rule(Rule),
    NoRules,
}

struct Rules(Result<Vec<Rule>, String>, String);

#[derive(Clone, serde::Deserialize)]
struct Value {
    value: String,
    default: String,
}

/// Without the links that the manual makes of it.
fn unlinked(help: &str) -> String {
    let unlinked = help
        .split("](")
        .enumerate()
        .map(|(part, it)| if part == 0 { it } else { it.split_once(')').map_or(it, |it| it.1) });
    unlinked.collect::<String>().replace('[', "")
}

/// A setting's key, help and values.
fn setting(
    entry: &Entry,
    of_project: &[Value],
    model: &Model,
) -> Option<(&'static str, &'static str, Value)> {
    match *entry {
        Entry::Setting(index) => {
            let it = &ALL[index];
            Some((
                it.key,
                it.help,
                Value { value: it.text(&model.settings), default: it.text(&Default::default()) },
            ))
        }
        Entry::OfProject(index) => {
            let it = project::ALL.get(index)?;
            Some((it.key, it.help, of_project.get(index)?.clone()))
        }
        _ => None,
    }
}

impl Settings {
    /// With the settings of the session's project, or else of the board's own folder.
    pub fn near(card: Option<&Card>) -> Settings {
        let card = card.filter(|it| it.id.host().is_local() && !is_navi(it));
        Settings { folder: card.map_or(".".into(), |it| it.cwd.clone()), ..Settings::default() }
    }

    fn about(&self, model: &Model) -> String {
        match self.list.selected() {
            Some(entry) if let Some((_, help, _)) = setting(entry, &self.values, model) => unlinked(help),
            Some(Entry::Rule(Rule { rule, repo, .. })) => format!("{} runs without asking in {}.", one_line(rule), model.folder(&repo.to_string_lossy())),
            _ => "A rule lets one exact command run without asking. The inbox offers one for a Safe command that you keep allowing.".into(),
        }
    }
}

impl View for Settings {
    fn title(&self) -> &str {
        "Settings"
    }

    fn open(&mut self, context: &mut Context) {
        let values = Job::new(["config", "--json", "--repo", &self.folder]);
        context.run(values.then(|printed| printed.json::<Vec<Value>>().unwrap_or_default()));
        context.run(Job::new(["rules", "--all", "--json"]).then(|printed| {
            let said = if printed.is_ok { String::new() } else { printed.said.clone() };
            Rules(printed.json(), said)
        }));
    }

    fn take(&mut self, digest: Box<dyn Any>, context: &mut Context) {
        if digest.is::<Changed>() || digest.is::<Typed>() {
            self.open(context);
        } else if let Some(values) = digest.downcast_ref::<Vec<Value>>() {
            self.values = values.clone();
        } else if let Ok(rules) = digest.downcast::<Rules>() {
            let Rules(rules, said) = *rules;
            (self.rules, self.rules_mistake) =
                (rules.unwrap_or_default(), Some(said).filter(|it| !it.is_empty()));
        }
    }

    fn refresh(&mut self, context: &mut Context) {
        let item = |key, heading: &str| Item { key, heading: heading.into(), height: 1 };
        let rules = self
            .rules
            .iter()
            .cloned()
            .map(Entry::Rule)
            .chain(self.rules.is_empty().then_some(Entry::NoRules));
        let settings = (0..ALL.len()).map(|index| item(Entry::Setting(index), "Settings"));
        let heading = match &*self.folder {
            "." => "Project".to_owned(),
            folder => format!("Project ({})", context.model.folder(folder)),
        };
        let of_project = (0..self.values.len()).map(|index| item(Entry::OfProject(index), &heading));
        self.list.set(settings.chain(of_project).chain(rules.map(|it| item(it, "Rules"))).collect());
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let (model, width) = (canvas.model, area.width.saturating_sub(2));
        let wrapped = |text: &str, style| {
            plain(text, style).iter().flat_map(|line| wrap(line, width)).collect::<Lines>()
        };
        let mistakes = model.settings_mistake.iter().chain(&model.problems).chain(&self.rules_mistake);
        let (mistakes, about): (Lines, _) = (
            mistakes.flat_map(|it| wrapped(it, look::BAD)).collect(),
            wrapped(&self.about(model), Style::new()),
        );
        let (top, rest) = split(area, (mistakes.len() as u16).min(area.height / 3));
        let (list, bottom) = split(rest, rest.height.saturating_sub(if area.width < 80 { 6 } else { 4 }));
        (0..).zip(mistakes).for_each(|(index, line)| canvas.line(row(inset(top), index), line));
        canvas.rule(row(bottom, 0), Line::default(), Line::default());
        (1..).zip(about).for_each(|(index, line)| canvas.line(row(inset(bottom), index), line));
        self.list.draw(canvas, list, |canvas, area, entry| match entry {
            Entry::Setting(_) | Entry::OfProject(_) => {
                let Some((key, _, Value { value, default })) = setting(entry, &self.values, model) else {
                    return;
                };
                let value = if value.is_empty() {
                    "not set".dim().italic()
                } else if value == default {
                    one_line(&value).dim()
                } else {
                    one_line(&value).bold()
                };
                canvas.line(area, Line::from(vec![padded(&format!(" {key}"), 24).into(), value]));
            }
            Entry::Rule(Rule { repo, rule, by_hand, session, order }) => {
                let origin = if session.is_some() {
                    "for a session"
                } else if order.is_some() {
                    "for an order"
                } else if *by_hand {
                    "by hand"
                } else {
                    "by fm"
                };
                let repo = one_line(&repo.file_name().unwrap_or_default().to_string_lossy());
                canvas.sides(
                    area,
                    Line::from(vec![format!(" {}", one_line(rule)).into(), format!("  {repo}").dim()]),
                    origin.dim().into(),
                );
            }
            Entry::NoRules => canvas.line(area, " There are none".dim().into()),
        });
    }

    fn input(&mut self, input: &Input, _: &mut Context) -> bool {
        self.list.click(input).is_some()
    }

    fn offer(&self, action: Action, _: &Model) -> Offer {
        match action {
            Action::Open => Offer::when(
                matches!(self.list.selected(), Some(Entry::Setting(_) | Entry::OfProject(_))),
                "a rule cannot be changed, only revoked",
            ),
            Action::Remove => {
                Offer::when(matches!(self.list.selected(), Some(Entry::Rule(_))), "no rule is selected")
            }
            _ => Offer::among(action, &MOVES),
        }
    }

    fn act(&mut self, action: Action, context: &mut Context) {
        match (action, self.list.selected()) {
            (Action::Open, Some(entry))
                if let Some((key, help, Value { value, default })) =
                    setting(entry, &self.values, context.model) =>
            {
                let repo = matches!(entry, Entry::OfProject(_)).then(|| format!("--repo={}", self.folder));
                let set = move |value: String| {
                    let words =
                        ["config", "set"].into_iter().chain(repo.as_deref()).chain([key, "--", &value]);
                    Job::new(words).saying(format!("{key} is set")).then(|_| Changed)
                };
                // A command may be `true` too.
                match default.parse::<bool>().and(value.parse::<bool>()) {
                    Ok(is_on) => context.run(set((!is_on).to_string())),
                    Err(_) => {
                        let prompt =
                            Prompt::new(key.into(), &value, "set", set).or_empty().about(&unlinked(help));
                        context.open(prompt.for_view(context.owner))
                    }
                }
            }
            (Action::Remove, Some(Entry::Rule(Rule { repo, rule, .. }))) => {
                let job = Job::new(["rules", "revoke", "--repo", &repo.to_string_lossy(), "--", rule])
                    .saying("revoked");
                let body = format!("{}\n\nClaude Code will ask about it again.", one_line(rule));
                context.open(
                    Confirm::new("Revoke this rule?".into(), body, "revoke", job.then(|_| Changed))
                        .for_view(context.owner),
                );
            }
            _ => self.list.go(action),
        }
    }

    fn footer(&self, _: &Model) -> Vec<Hint> {
        vec![
            Hint::As(Action::Open, "change"),
            Hint::As(Action::Remove, "revoke"),
            Hint::Action(Action::Doctor),
            Hint::Action(Action::Help),
            Hint::Action(Action::Back),
        ]
    }
}
